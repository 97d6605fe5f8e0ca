"""What an open task goes on showing between an edit and the end of the next check."""

import pytest

from studio.analysis.options import CheckOptions
from studio.lean.job import Job
from studio.operations.validate.saved_proofs import KEEP
from studio.task.curation import PROOFS, TESTING, set_pinned_inputs
from studio.workspace.open_task import OpenTask
from tests.support import IMPL, SPEC, proof_task, replaced, saved

pytestmark = pytest.mark.xdist_group("standing")
APIS = {"double": ("Nat → Nat", "fun n => 2 * n"), "flip": ("List Nat → List Nat", "fun xs => xs.reverse")}
SPECS = {
    "spec_sum": "∀ n, impl.demo.double n = n + n",
    "spec_even": "∀ n, isEven (impl.demo.double n)",
    "spec_flip": "∀ xs, impl.demo.flip xs = xs.reverse",
}
PRELUDE = "def isEven (n : Nat) : Prop := n % 2 = 0\n"


@pytest.fixture
def opened(tmp_path):
    opened = OpenTask(saved(proof_task(APIS, SPECS, spec_prelude=PRELUDE), tmp_path / "demo"))
    check(opened)
    yield opened
    opened.close(discard=True)


def check(opened, on_change=lambda: None):
    opened.analysis.follow(opened.task, Job(), CheckOptions(), on_change)
    opened.take_results()


def edit(opened, path, old, new):
    opened.apply(opened.task.edit_to(replaced(opened.task, path, old, new), "Edit"))


def stale_specs(opened):
    return {spec.name for spec in opened.report.specs if opened.report.is_stale(spec)}


@pytest.mark.parametrize(
    ("path", "old", "new", "stale"),
    [
        (SPEC, "n + n", "n + n + 1", {"spec_sum"}),
        (SPEC, "n % 2 = 0", "n % 2 = 1", {"spec_even"}),
        (IMPL, "xs.reverse", "xs", {"spec_flip"}),
        (SPEC, "def spec_sum", "-- A remark.\n\ndef spec_sum", set()),
        (SPEC, "def spec_sum", "instance : Add Nat := ⟨Nat.mul⟩\ndef spec_sum", set(SPECS)),
    ],
)
def test_an_edit_turns_stale_only_what_it_may_have_changed(opened, path, old, new, stale):
    edit(opened, path, old, new)
    assert opened.is_stale
    assert stale_specs(opened) == stale
    for spec in opened.report.specs:
        assert f"def {spec.name}" in opened.task.text(SPEC).split("\n")[spec.line - 1] or spec.name in stale


def test_other_proofs_stand_all_through_the_check_of_an_edited_spec(opened):
    edit(opened, SPEC, "n + n", "n + n + 1")
    assert KEEP.refusal(opened, [opened.report.spec("spec_sum")])
    assert not KEEP.refusal(opened, [opened.report.spec("spec_flip")])
    opened.analysis.preview(opened.task, Job())
    opened.take_results()
    assert (opened.report.spec("spec_sum").verdict, stale_specs(opened)) == ("refuted", set())
    seen = []
    check(opened, lambda: seen.append(opened.analysis.current(opened.task)))
    assert {(report.spec("spec_flip").verdict, report.is_stale(report.spec("spec_flip"))) for report in seen} == {
        ("proved", False)
    }
    assert opened.report.complete
    assert not opened.report.stale


def test_the_curation_folder_counts(opened):
    opened.apply(set_pinned_inputs(opened.task, "spec_sum", [[["n", "7"]]]))
    assert stale_specs(opened) == {"spec_sum"}
    opened.undo()
    assert not opened.is_stale
    for path in (PROOFS, TESTING):
        opened.apply(opened.task.edit_to(opened.task.with_texts({path: "-- Nothing yet.\n"}), "Add"))
        assert opened.is_stale
        opened.undo()
