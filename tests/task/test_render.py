from studio.task.manifest import Mode
from studio.task.render import solver_files, with_reference_pasted
from tests.support import case, replaced

IMPL = "SoundSort/Impl/Core.lean"


def test_codeproof_hides_the_reference_and_private_notes():
    task = replaced(
        case("sound-sort"), IMPL, "namespace SoundSort\n", "-- !curation @note private\nnamespace SoundSort\n"
    )
    files = solver_files(task.with_texts({"../curation/notes.txt": "private"}), Mode.CODEPROOF)
    shown = "".join(document.text for document in files.values())
    assert "private" not in shown
    assert "place" not in shown
    assert "def=sort\n  sorry\n" in files[IMPL].text
    assert "theorem unsat_ordered : ¬ ∃ impl : RepoImpl, spec_ordered impl := by" in shown
    assert {"INSTRUCTION.md", "SoundSort/Proof/Joint.lean"} <= set(files)
    assert "manifest.json" not in files


def test_proof_mode_keeps_the_reference():
    task = case("sound-sort")
    files = solver_files(task, Mode.PROOF)
    assert files[IMPL] == task.documents[IMPL]
    assert "theorem disprove_ordered : ¬ spec_ordered canonical := by" in files["SoundSort/Proof/Core.lean"].text
    assert "SoundSort/Proof/Joint.lean" not in files


def test_only_listed_slots_are_pasted():
    task = case("sound-sort")
    assert with_reference_pasted(task).text(IMPL) == task.text(IMPL)
    assert "def place" not in with_reference_pasted(
        replaced(task, IMPL, "code_aux def=sort", "code_aux def=other")
    ).text(IMPL)
