import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks.findings import QuickFix
from studio.lean.job import Job
from studio.operations.author.fixes import apply_fixes
from studio.task.manifest import Mode
from studio.task.render import graded_copy
from tests.support import case, faults, replaced

IMPL, SPEC, MANIFEST = "SoundSort/Impl/Core.lean", "SoundSort/Spec/Core.lean", "manifest.json"
QUICK = CheckOptions(quick=True)
EXTRA_SLOT = "-- !benchmark @start code def=extra\n-- !benchmark @end code def=extra\n"


def test_a_quick_check_passes_nothing_that_it_skipped():
    report = check_task(case("sound-sort"), options=QUICK)
    assert (faults(report), report.complete, report.lean) == (set(), False, None)
    assert {spec.verdict for spec in report.specs} == {"unknown"}


@pytest.mark.parametrize(
    ("file", "old", "new", "code", "subject", "place"),
    [
        (MANIFEST, '"codeproof"', '"guess"', "manifest.invalid", "$.modes_supported[1]", f"{MANIFEST}:7"),
        (MANIFEST, '"4.33.0",', '"4.33.0"', "manifest.invalid", "$", f"{MANIFEST}:5"),
        (MANIFEST, '"SoundSort/Test.lean"', '"../T.lean"', "manifest.invalid", "$.files.test", f"{MANIFEST}:23"),
        (MANIFEST, '"root_package": "S', '"root_package": "X', "manifest.invalid", "$.root_package", f"{MANIFEST}:19"),
        (MANIFEST, "SoundSort/Test.lean", "Gone.lean", "manifest.mismatch", "Gone.lean", f"{MANIFEST}:23"),
        (MANIFEST, "spec_same_items", "spec_ordered", "manifest.mismatch", "spec_ordered", f"{MANIFEST}:46"),
        (SPEC, "spec_same_items", "spec_other", "manifest.mismatch", "spec_other", f"{SPEC}:6"),
        ("lean-toolchain", "4.33.0", "4.9.0", "manifest.mismatch", "lean-toolchain", "lean-toolchain:1"),
        ("lakefile.toml", "[[lean_lib]]", "[[lean_lib]", "build.failed", "lakefile.toml", "lakefile.toml:4"),
        (IMPL, "-- !benchmark @end code def=sort\n", "", "marker.invalid", "code def=sort", f"{IMPL}:20"),
        (IMPL, "end SoundSort\n", f"end SoundSort\n{EXTRA_SLOT}", "marker.invalid", "code def=extra", f"{IMPL}:9"),
        (
            IMPL,
            ":=\n-- !benchmark @start code",
            ":= -- !benchmark @start code",
            "marker.invalid",
            "code def=sort",
            f"{IMPL}:19",
        ),
        (
            IMPL,
            "-- !benchmark @start imports",
            "open Nat\n-- !benchmark @start imports",
            "marker.invalid",
            "imports",
            f"{IMPL}:2",
        ),
        (SPEC, "Harness\n", f"Harness\n{EXTRA_SLOT}", "marker.invalid", "code def=extra", f"{SPEC}:2"),
        (IMPL, "def place", "unsafe def place", "render.broken", "proof", f"{IMPL}:14"),
        (IMPL, "xs.foldr place []", "sorry", "axiom.untrusted", "sorry", f"{IMPL}:21"),
        ("SoundSort/Test.lean", "#guard", "#eval", "guard.missing", "SoundSort/Test.lean", "SoundSort/Test.lean:1"),
    ],
)
def test_each_layout_fault_is_found_at_its_line(file, old, new, code, subject, place):
    report = check_task(replaced(case("sound-sort"), file, old, new), options=QUICK)
    assert (code, subject, place) in [(each.code, each.subject, each.place) for each in report.findings]


def test_a_damaged_curation_record_is_an_error():
    task = case("sound-sort").with_texts({"../curation/curation.json": '{"format": 1,\n"waivers": [{"code": "x"}]}'})
    assert [(each.code, each.line) for each in check_task(task, options=QUICK).blockers] == [("curation.invalid", 2)]


@pytest.mark.parametrize(
    ("old", "new", "subject"),
    [
        ('"sig": "SortSig",', "", "$.packages[0].modules[0].apis[0].sig"),
        ('"root_package"', '"trusted_axioms": null, "root_package"', "$.trusted_axioms"),
    ],
)
def test_what_veros_loader_cannot_read_is_an_error_with_a_fix(old, new, subject):
    task = replaced(case("sound-sort"), MANIFEST, old, new)
    assert faults(check_task(task, options=QUICK)) == {("manifest.invalid", subject)}
    mended = task.apply(apply_fixes(task, Job(), [QuickFix.COMPLETE_MANIFEST]).edit)
    assert faults(check_task(mended, options=QUICK)) == set()


def test_the_stubs_import_the_spec_path_and_the_earlier_vero_gets_a_remark():
    task = replaced(case("sound-sort"), MANIFEST, '"name": "Core"', '"name": "Other"')
    report = check_task(task, options=QUICK)
    assert faults(report) == set() and any("ef1757d" in finding.message for finding in report.findings)
    assert "import SoundSort.Spec.Core\n" in graded_copy(task, Mode.PROOF).text("SoundSort/Proof/Other.lean")
