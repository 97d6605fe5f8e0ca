import shutil

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QFileDialog

from studio.gui.audit.lemma_view import LemmaView
from studio.gui.jobs import Lane
from studio.gui.navigation import Stage
from studio.workspace.tasks import trust
from tests.grading.support import CASES, SAMPLES, write_run

SPECS = "Tally/Spec/Core.lean"
GROWS, JOINT = ("disprove", "spec_double_grows"), ("joint_unsat", "spec_double_adds, spec_double_grows")
NEGATIVE = {("disprove", "spec_double_negative"): "open", ("unsat", "spec_double_negative"): "open"}


@pytest.fixture
def workspace(curator, tmp_path):
    shutil.copytree(CASES / "Tally", tmp_path / "tasks" / "Tally")
    trust(tmp_path / "tasks")
    curator.window.open_path(tmp_path / "tasks")
    curator.settle()
    return tmp_path / "tasks"


def states(curator):
    curator.settle()
    return {(row.cells[2], row.cells[1]): row.cells[0] for row in curator.window.audit.inbox.table.rows}


def choose(curator, finding):
    inbox = curator.window.audit.inbox
    curator.run("stage_audit")
    inbox.table.select(next(row.value for row in inbox.table.rows if (row.cells[2], row.cells[1]) == finding))
    curator.settle()
    return inbox


def test_from_import_through_a_fix_to_fixed_and_back(curator, workspace, tmp_path, monkeypatch):
    curator.fill("import_runs", {"Folder": SAMPLES, "Solver": "<b>sample</b>"})
    assert states(curator) == {GROWS: "open", JOINT: "open", **NEGATIVE}
    inbox = choose(curator, GROWS)
    assert inbox.chosen.sources == {"<b>sample</b>": 1, "studio": 1}
    shown = inbox.details.toPlainText()
    for part in ("n < impl.tally.double n", "fun n => 2 * n", "absurd (h 0)", "n = 0", "Counter-proof: holds"):
        assert part in shown

    curator.fill("comment", {"Comment": "<i>zero</i> does not grow"})
    inbox.details.anchorClicked.emit(QUrl("#1"))
    assert (curator.window.tabs.editor.path, curator.window.tabs.editor.line) == ("Tally/Impl/Core.lean", 15)
    choose(curator, GROWS)
    curator.run("triage_fix_spec")
    editor = curator.window.tabs.editor
    assert (curator.window.navigator.stage, editor.path, editor.line) == (Stage.AUTHOR, SPECS, 8)
    curator.put_cursor(SPECS, "n < impl").insertPlainText("n ≤ impl")
    assert states(curator)[GROWS] == "open (stale)"
    curator.run("save")
    assert states(curator) == {GROWS: "fixed", JOINT: "fixed", **NEGATIVE}

    curator.run("undo")
    curator.run("save")
    assert states(curator) == {GROWS: "open", JOINT: "open", **NEGATIVE}
    history = choose(curator, GROWS).details.toPlainText().partition("History")[2]
    order = [history.index(event) for event in ("<i>zero</i>", "triaged: fix-spec", "· fixed", "· reopened")]
    assert order == sorted(order)

    refused = curator.fill("triage_intended", {"Reason": ""})
    assert refused.problem.text().startswith("✗ say why")
    refused.reject()
    curator.fill("triage_intended", {"Reason": "a lesson"})
    assert states(curator)[GROWS] == "intended"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.json"), ""))
    curator.run("export_findings")
    curator.settle()
    assert "a lesson" in (tmp_path / "out.json").read_text()


def test_bad_reports_are_named_and_the_rest_are_scored(curator, workspace, tmp_path):
    runs = tmp_path / "runs"
    write_run(runs / "whole", "tally", {"spec_top_bounds": "passed"}, helpers="theorem step : True := trivial")
    write_run(runs / "half", "tally", {"spec_top_bounds": "passed", "spec_top_example": "build_error"})
    write_run(runs / "foreign", "another", {"spec_one": "passed"})
    (write_run(runs / "cut", "tally", {}) / "report.json").write_text('{\n"benchmark_id": "tal')
    curator.fill("import_runs", {"Folder": runs})
    curator.settle()
    inbox, scores = curator.window.audit.inbox, curator.window.audit.scores
    assert inbox.outcome.text() == "Imported 2 runs; skipped 2 files"
    assert [row.cells[1] for row in inbox.skipped.rows] == [f"{runs}/cut/report.json:2", f"{runs}/foreign/report.json"]

    curator.window.audit.setCurrentWidget(scores)
    assert "specs 2 of 3 (66%), full solves 1 of 2 (50%)" in scores.chart.accessibleDescription()
    assert [row.cells[0] for row in scores.suspects.rows] == ["spec_top_example"]
    model = scores.grid.model()
    assert [model.index(0, column).data() for column in range(2)] == ["1/2", "✓ 1/1"]
    scores.grid.setCurrentIndex(model.index(0, 1))
    curator.qtbot.waitUntil(lambda: isinstance(scores.lemmas.content, LemmaView))
    assert scores.lemma_summary.text().startswith("Helper lemmas: 1;")
    assert not scores.grab().isNull()


def test_a_trial_run_shows_its_log_and_feeds_the_inbox(curator, workspace, tmp_path):
    page = curator.window.audit.trial
    curator.run("trial")
    slot = "/@start proof def=disprove_double_negative/"
    solve = f"sed -i '{slot}{{n;s/sorry/exact Nat.not_lt_zero _/}}' Tally/Proof/Core.lean"
    page.command.setText(f"echo thinking >&2; until [ -e {tmp_path}/go ]; do sleep 0.05; done; {solve}")
    page.solver.setText("sed")
    page.start_button.click()
    curator.qtbot.waitUntil(lambda: page.log.toPlainText() == "thinking", timeout=60_000)
    (tmp_path / "go").touch()
    curator.qtbot.waitUntil(lambda: not curator.window.jobs.is_busy(Lane.TRIAL), timeout=240_000)
    assert page.outcome.text().startswith("1 of 5 specs passed. The command exited with status 0.")
    curator.settle()
    assert choose(curator, ("disprove", "spec_double_negative")).chosen.sources == {"sed": 1, "studio": 1}
    assert curator.window.audit.scores.chart.groups[0].solver == "sed"
