from unittest.mock import Mock

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions, Effort
from studio.analysis.task_analysis import TaskAnalysis
from studio.checks.verdicts import KEPT
from studio.errors import CancelledError
from studio.gui.dialogs import Form
from studio.gui.jobs import Lane
from studio.task.curation import PROOFS, pinned_inputs
from tests.support import SPEC, copy_case, proof_task, saved


def open_case(curator, name, tmp_path):
    curator.open(copy_case(name, tmp_path))


def test_the_grid_shows_the_survivor(curator, tmp_path):
    open_case(curator, "weak-sort", tmp_path)
    table = curator.window.strength.table
    assert (table.item(0, 0).text(), table.item(0, 1).text()) == ("▲ always []", "·")
    table.setCurrentCell(0, 0)
    assert "fun _ => []" in curator.window.inspector.text.toPlainText()


def test_a_fix_is_previewed_applied_and_undone(curator, tmp_path):
    open_case(curator, "leaked-reference", tmp_path)
    before = curator.controller.task.documents
    curator.run("next_finding")
    curator.run("fix")
    curator.settle()
    (form,) = curator.window.findChildren(Form)
    assert "+def sortAll" in form.fields[""].exact_text()
    assert curator.controller.task.documents == before
    form.accept()
    curator.settle()
    assert curator.controller.report.findings == ()
    curator.run("undo")
    assert curator.controller.task.documents == before


def test_an_input_is_pinned_and_a_proof_kept(curator, tmp_path):
    open_case(curator, "wrong-reference", tmp_path)
    curator.run("next_finding")
    curator.run("pin")
    curator.settle()
    curator.run("keep")
    curator.settle()
    assert pinned_inputs(curator.controller.task, "spec_member") == [[["xs", "[-1]"]]]
    assert "theorem disprove_member" in curator.controller.task.text(PROOFS)
    assert "kept in Proofs.lean" in curator.window.inspector.text.toPlainText()


def test_the_edited_specs_verdict_comes_before_anything_is_built(curator, qtbot, tmp_path, monkeypatch):
    open_case(curator, "sound-sort", tmp_path)
    curator.wait(lambda: not curator.window.jobs.is_busy(Lane.PREVIEW))
    with monkeypatch.context() as patch:
        patch.setattr(TaskAnalysis, "follow", Mock(side_effect=CancelledError))
        qtbot.keyClicks(curator.put_cursor("SoundSort/Spec/Core.lean", "xs.count x"), "xs.count x + 1")
        curator.wait(lambda: any(row.cells[1] == "refuted" and not row.muted for row in curator.window.specs.rows))
    curator.run("check")
    curator.settle()
    assert curator.controller.report.spec("spec_same_items").certified


def test_keeping_proofs_replaces_a_stub_and_says_when_there_is_none_to_keep(curator, tmp_path):
    task = proof_task({"one": ("Nat", "1")}, {"spec_one": "impl.demo.one = 1"})
    stub = "import Demo.Spec.Core\ntheorem prove_one : spec_one canonical := by\n  sorry\n"
    curator.open(saved(task.with_texts({PROOFS: stub}), tmp_path / "demo"))
    curator.run("keep_all")
    curator.settle()
    assert curator.controller.report.spec("spec_one").proof == KEPT
    curator.run("keep_all")
    assert "not kept already" in curator.window.notices.text


def test_an_edit_to_one_spec_leaves_the_other_verdicts_standing(curator, tmp_path):
    specs = {"spec_sum": "∀ n, impl.demo.double n = n + n", "spec_even": "∀ n, impl.demo.double n % 2 = 0"}
    curator.open(saved(proof_task({"double": ("Nat → Nat", "fun n => 2 * n")}, specs), tmp_path / "demo"))
    seen = []
    curator.controller.reported.connect(lambda: seen.append([row.cells[1] for row in curator.window.specs.rows]))
    curator.put_cursor(SPEC, "n + n").insertPlainText("n + 1")
    curator.settle()
    assert {even for _, even in seen} == {"proved, kernel-checked"}
    assert seen[-1][0] == "refuted, kernel-checked"


def test_the_window_searches_longer_while_the_curator_is_idle(curator, tmp_path):
    open_case(curator, "sound-sort", tmp_path)
    curator.wait(lambda: curator.window.jobs.is_busy(Lane.DEEP_CHECK))
    assert not curator.controller.busy
    curator.wait(lambda: not curator.window.jobs.is_busy(Lane.DEEP_CHECK))
    assert curator.controller.report == check_task(curator.controller.task, options=CheckOptions(effort=Effort.DEEP))
