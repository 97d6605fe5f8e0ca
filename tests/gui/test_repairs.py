"""Repairs, changes and threads in the window."""

import shutil

from PySide6.QtWidgets import QApplication

from studio.gui.jobs import Lane
from tests.grading.support import CASES
from tests.review.test_changes import git
from tests.review.test_threads import held_task
from tests.support import copy_case, faults, saved


def test_a_repair_is_found_applied_undone_and_reviewed(curator, tmp_path):
    folder, window = copy_case("lost-premise", tmp_path), curator.window
    for arguments in (("init",), ("add", "."), ("commit", "-m", "First")):
        git(tmp_path, *arguments)
    curator.open(folder)
    curator.run("next_finding")
    curator.run("repair")
    curator.wait(lambda: window.repairs.repairs)
    shown = window.inspector.text.toPlainText()
    assert "1. Assume n < 256" in shown and "It gives up" in shown
    assert curator.controller.open_task.unsaved.changes == ()
    curator.follow_link(window.inspector.text, "Apply")
    curator.settle()
    assert faults(curator.controller.report) == set() and not window.jobs.is_busy(Lane.REPAIRS)

    curator.run("diff")
    curator.click(window.changes.compare_button)
    curator.wait(window.changes.copy_button.isEnabled)
    assert "spec_round_trip: weaker" in window.changes.text.toPlainText()
    curator.click(window.changes.copy_button)
    assert "**Findings lost**" in QApplication.clipboard().text()
    curator.run("undo")
    curator.settle()
    assert faults(curator.controller.report) == {("spec.refuted", "spec_round_trip")}
    assert "Stale" in window.changes.text.toPlainText()


def test_a_repair_from_the_inbox_closes_its_finding(curator, tmp_path):
    shutil.copytree(CASES / "Tally", tmp_path / "tasks" / "Tally")
    curator.open(tmp_path / "tasks")
    curator.run("stage_audit")
    curator.settle()
    inbox = curator.window.audit.inbox
    finding = next(row.value for row in inbox.table.rows if row.cells[1] == "spec_double_grows")
    inbox.table.select(finding)
    curator.settle()
    curator.run("repair_entry")
    curator.wait(lambda: curator.window.repairs.repairs or not curator.window.repairs.is_searching)
    assert curator.window.notices.text == ""
    curator.follow_link(curator.window.inspector.text, "Apply")
    curator.run("save")
    curator.settle()
    assert next(entry.state for entry in curator.window.audit.auditor.entries if entry.id == finding) == "fixed"


def test_threads_are_listed_and_answered(curator, tmp_path):
    curator.open(saved(held_task(), tmp_path / "demo"))
    curator.run("threads")
    table = curator.window.threads.table
    table.select(next(row.value for row in table.rows if row.cells[0] == "floor"))
    curator.fill("answer", {"Answer": "It is"})
    curator.settle()
    assert [finding.subject for finding in curator.controller.report.blockers] == ["same", "same"]
    assert any("<b>zero</b> allowed? · answer: It is" in row.cells[2] for row in table.rows)
