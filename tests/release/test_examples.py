import pytest

from studio.analysis.checking import check_task
from studio.folders import bundled
from studio.grading.schedule import SlotId, schedule
from studio.task.curation import PROOFS
from studio.task.manifest import Mode
from studio.task.reading import find_tasks, read_task
from studio.task.source_text import without_imports
from tests.grading.support import grade_copy

EXAMPLES = find_tasks(bundled("tasks"))


def solution(task, mode):
    """The reference, with the private proofs pasted into each proof file."""
    slots = [slot for slot in schedule(task.manifest, mode) if slot.file in task.manifest.impl_files]
    bodies = {
        slot: task.markup(slot.file).find(slot.key, slot.name).body(task.text(slot.file)).rstrip("\n") for slot in slots
    }
    for module in task.manifest.modules:
        proofs = without_imports(task.text(PROOFS)).replace("prove_", f"kept_{module.name}_")
        # Each file gets all the lemmas, so with several they need namespaces.
        own = f"Kept{module.name}" if len(task.manifest.modules) > 1 else ""
        bodies[SlotId(module.proof_file, "imports", None)] = "\n".join(
            f"import {each.spec_import}" for each in task.manifest.modules
        )
        bodies[SlotId(module.proof_file, "global_aux", None)] = (
            f"namespace {own}\n{proofs}\nend {own}" if own else proofs
        )
        for spec in module.specs:
            bodies[SlotId(module.proof_file, "proof", spec.theorem("prove"))] = (
                "  exact " + f"{own}.{spec.theorem(f'kept_{module.name}')}".lstrip(".")
            )
    return bodies


def test_there_is_an_example_for_each_source_language():
    languages = {read_task(each).manifest.source.value["source"]["language"] for each in EXAMPLES}
    assert languages == {"python", "dafny", "verus", "coq", "lean"}


@pytest.mark.parametrize(
    "folder",
    EXAMPLES,
    ids=lambda folder: folder.name,
)
def test_an_example_has_every_spec_proved_and_no_surviving_mutant(folder):
    report = check_task(read_task(folder))
    assert {finding.code for finding in report.findings} <= {"spec.gives_code"}
    assert {(each.verdict, each.proof) for each in report.specs} == {("proved", report.specs[0].proof)}
    assert all(grid.mutants and not any(each.survives for each in grid.mutants) for grid in report.grids)


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("folder", EXAMPLES, ids=lambda folder: folder.name)
def test_an_example_is_fully_solved_by_its_private_proofs(folder, mode, tmp_path):
    task = read_task(folder)
    assert grade_copy(task, mode, solution(task, mode), tmp_path).passed == len(task.manifest.specs)
