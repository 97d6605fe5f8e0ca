import pytest

from studio.analysis.checking import check_task
from studio.lean.job import Job
from studio.operations.author.fixes import apply_fixes
from studio.task.markers import slot_text
from tests.support import IMPL, SPEC, case, demo_task, faults, replaced

APIS = {"double": ("Nat → Nat", "fun n => n + n"), "triple": ("Nat → Nat", "fun n => 3 * n")}
SPECS = {"spec_double": "∀ n, impl.demo.double n = 2 * n", "spec_triple": "∀ n, impl.demo.triple n = 3 * n"}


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
    assert (len(fixes.done), fixes.refused) == (7, ())
    fixed = task.apply(fixes.edit)
    assert faults(check_task(fixed)) == set()
    assert "import Demo.Spec.Auxiliary" in fixed.text(SPEC)
    assert "require" not in fixed.text("lakefile.toml")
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
