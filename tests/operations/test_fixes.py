import pytest

from studio.analysis.checking import check_task
from studio.checks.findings import QuickFix
from studio.lean.job import Job
from studio.operations.author.fixes import apply_fixes
from studio.task.markers import slot_text
from tests.support import IMPL, SPEC, TEST, case, demo_task, faults, proof_task, replaced

APIS = {"double": ("Nat → Nat", "fun n => n + n"), "triple": ("Nat → Nat", "fun n => 3 * n")}
SPECS = {"spec_double": "∀ n, impl.demo.double n = 2 * n", "spec_triple": "∀ n, impl.demo.triple n = 3 * n"}
ONE = "  1\n"


def with_many_faults():
    task = demo_task(APIS, SPECS, spec_prelude="import Demo.Spec.Aux\nnamespace Hidden")
    start = "-- !benchmark @start code def=double\n"
    task = replaced(task, IMPL, f"def Demo.double : DoubleSig :=\n{start}", f"{start}def Demo.double : DoubleSig :=\n")
    return task.with_texts(
        {
            "Demo/Spec/Aux.lean": "def unused := 1\n",
            "manifest.json": task.manifest.source.remove(task.manifest.apis[1][1].pointer).text,
            "Demo/Harness.lean": task.text("Demo/Harness.lean").partition("\n/-- `joint_unsat")[0],
            "Demo.lean": "import Demo.Harness\n",
            "lakefile.toml": task.text("lakefile.toml") + '\n[[require]]\nname = "mathlib"\n',
        }
    )


def test_faults_of_layout_are_mended_in_one_edit():
    task = with_many_faults()
    fixes = apply_fixes(task, Job())
    assert (len(fixes.done), fixes.refused) == (6, ())
    fixed = task.apply(fixes.edit)
    assert faults(check_task(fixed)) == set()
    assert "import Demo.Spec.Auxiliary" in fixed.text(SPEC)
    assert "require" in fixed.text("lakefile.toml")
    assert apply_fixes(fixed, Job()).edit.changes == ()
    assert fixed.apply(fixes.edit.inverse()).documents == task.documents


@pytest.mark.parametrize("name", ["spec-needs-aux", "leaked-reference"])
def test_a_helper_is_moved_to_the_right_side_of_its_slot(name):
    task = case(name)
    assert faults(check_task(task.apply(apply_fixes(task, Job()).edit))) == set()


def test_a_sound_task_is_left_alone():
    assert apply_fixes(case("sound-sort"), Job()).edit.changes == ()


def test_a_slot_that_the_bundle_cannot_take_is_listed_as_a_helper():
    task = demo_task(APIS, SPECS)
    extra = "def Demo.count {α : Type} : List α → Nat :=\n" + slot_text("code", "count", "  List.length\n")
    task = task.with_texts({IMPL: task.text(IMPL) + extra})
    fixed = task.apply(apply_fixes(task, Job()).edit)
    assert [(api.name, api.has_slot) for api in fixed.manifest.modules[0].apis][-1] == ("count", False)
    assert faults(check_task(fixed)) == set()


def test_a_wrong_type_in_the_manifest_is_copied_from_its_signature():
    task = demo_task(APIS, SPECS)
    wrong = task.manifest.source.set((*task.manifest.apis[0][1].pointer, "type"), "String")
    faulty = task.with_texts({"manifest.json": wrong.text})
    assert [fix for finding in check_task(faulty).findings for fix in finding.fixes] == [QuickFix.COPY_TYPES]
    assert faulty.apply(apply_fixes(faulty, Job()).edit).documents == task.documents


def spec_needs_the_leaked_helper():
    specs = {"spec_f": "∀ n, impl.demo.f n = model n"}
    return demo_task({"f": ("Nat → Nat", "model")}, specs, prelude="def model (n : Nat) := n * n + 3 * n + 1")


def header_in_its_slot():
    start = "-- !benchmark @start code def=double\n"
    header = "def Demo.double : DoubleSig :=\n"
    return replaced(demo_task(APIS, SPECS), IMPL, header + start, start + header)


def proof_slot_of_a_listed_api():
    task = proof_task(APIS, {})
    return task.with_texts({IMPL: task.text(IMPL) + slot_text("proof", "double")})


def unlisted_slot_without_a_type():
    task = proof_task(APIS, {})
    return task.with_texts({IMPL: f"{task.text(IMPL)}def Demo.one :=\n{slot_text('code', 'one', ONE)}"})


def hub_lacks_a_file_that_does_not_build():
    task = replaced(proof_task(APIS, {}), "Demo.lean", "import Demo.Test\n", "")
    return task.with_texts({TEST: task.text(TEST) + "#guard Demo.double 1 == 3\n"})


@pytest.mark.parametrize(
    ("faulty", "code", "offered"),
    [
        (spec_needs_the_leaked_helper, "leak.reference", set()),
        (header_in_its_slot, "render.broken", {QuickFix.FREEZE_HEADERS}),
        (proof_slot_of_a_listed_api, "marker.invalid", set()),
        (unlisted_slot_without_a_type, "marker.invalid", {QuickFix.LIST_SLOTS}),
        (hub_lacks_a_file_that_does_not_build, "layout.remark", set()),
    ],
)
def test_a_fix_is_offered_only_where_it_changes_something(faulty, code, offered):
    task = faulty()
    findings = check_task(task).findings
    assert code in {finding.code for finding in findings}
    assert {fix for finding in findings for fix in finding.fixes} == offered
    assert set(apply_fixes(task, Job()).done) == offered
