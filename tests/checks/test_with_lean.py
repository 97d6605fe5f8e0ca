"""Faults that only the build or the elaborated code shows."""

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.lean.job import Job
from tests.support import IMPL, SPEC, case, demo_task, faults, replaced

DOUBLE = {"double": ("Nat → Nat", "fun n => n + n")}
DOUBLES = {"spec_double": "∀ n, impl.demo.double n = 2 * n"}
MATHLIB = '\n[[require]]\nname = "mathlib"\nscope = "leanprover-community"\n'


def test_a_listed_file_is_built_though_the_hub_leaves_it_out():
    task = replaced(demo_task(DOUBLE, DOUBLES), "Demo.lean", "import Demo.Spec.Core\n", "")
    report = check_task(replaced(task, SPEC, "2 * n", "2 * nonsense"))
    assert [each.place for each in report.findings if each.code == "build.failed"] == [f"{SPEC}:4"]
    assert report.spec("spec_double").verdict == "unknown"


def test_a_require_blocks_the_check_only_when_it_is_imported():
    task = demo_task(DOUBLE, DOUBLES)
    task = task.with_texts({"lakefile.toml": task.text("lakefile.toml") + MATHLIB})
    assert faults(check_task(task)) == set()
    report = check_task(task.with_texts({SPEC: "import Mathlib.Tactic\n" + task.text(SPEC)}))
    assert {("lean.unavailable", ""), ("spec.unknown", "spec_double")} <= faults(report)


def test_sorry_and_unlisted_axioms_are_named():
    prelude = "axiom listed : 1 = 1\naxiom Demo.short : 2 = 2\naxiom other : 3 = 3\ntheorem later : 4 = 4 := by admit"
    report = check_task(demo_task(DOUBLE, DOUBLES, prelude=prelude, trusted=["listed", "short"]))
    assert faults(report) == {("axiom.untrusted", name) for name in ("Demo.short", "other", "later")}


def test_the_manifest_and_the_code_are_compared_both_ways():
    apis = DOUBLE | {"twice": ("Nat → Nat", "fun n => 2 * n"), "same": ("Nat → Nat", "fun n => n")}
    extra = "def spec_forgotten (impl : RepoImpl) : Prop := impl.demo.double 1 = 2\ntheorem stray : True := trivial"
    task = demo_task(apis, DOUBLES, spec_prelude=extra)
    task = replaced(task, "Demo/Harness.lean", "twice := Demo.twice", "twice := Demo.double\n    bonus := 1")
    task = replaced(task, "Demo/Bundle.lean", "  same :", "  bonus : Nat\n  same :")
    source = task.manifest.source
    for index, text in ((0, "(n : Nat) -> Nat"), (2, "Int → Int")):
        source = source.set((*task.manifest.apis[index][1].pointer, "type"), text)
    found = faults(check_task(task.with_texts({"manifest.json": source.text})))
    assert {subject for code, subject in found if code == "manifest.mismatch"} == {
        "spec_forgotten",
        "stray",
        "twice",
        "bonus",
        "same",
    }


def test_stubs_cannot_see_a_spec_in_a_namespace():
    report = check_task(demo_task(DOUBLE, DOUBLES, spec_prelude="namespace Hidden"))
    broken = [each for each in report.findings if each.code == "render.broken"]
    assert {each.subject for each in broken} == {"proof", "codeproof"}
    assert "`Hidden.spec_double`" in broken[0].message
    assert report.spec("spec_double").verdict == "proved"


def test_a_helper_in_an_unlisted_slot_cannot_pass_through():
    task = demo_task({"double": ("Nat → Nat", "helper")}, DOUBLES, helpers="def helper (n : Nat) := n + n")
    report = check_task(replaced(task, IMPL, "global_aux", "code_aux def=helper"))
    assert any("once pasted" in each.message for each in report.findings if each.code == "render.broken")


def test_results_stream_in_before_the_check_ends():
    updates = []
    report = check_task(case("wrong-reference"), Job(), CheckOptions(use_cache=False), updates.append)
    assert any(update.specs and not update.complete for update in updates)
    assert report.complete
