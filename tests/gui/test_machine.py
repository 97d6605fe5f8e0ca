"""The window with a task's packages, and without a sandbox."""

from PySide6.QtWidgets import QPushButton

from studio.lean import sandbox
from studio.lean.job import Job
from studio.operations.source.importing import import_source
from studio.sources.fetching import Origin
from studio.task.saving import write_files
from tests.lean.test_lake import task_with_git_package
from tests.support import IMPL, faults


def test_packages_are_fetched_from_the_menu_and_the_editor_shows_goals_about_them(curator, tmp_path):
    curator.open(task_with_git_package(tmp_path), with_server=True)
    assert ("lean.unavailable", "") in faults(curator.controller.report)
    curator.run("packages")
    curator.wait(lambda: curator.controller.report.spec("spec_two").verdict == "proved")
    editor = curator.window.tabs.open_file(IMPL)
    proof = "example : Support.two = 2 := by\n  skip\n  exact Support.two_eq\n"
    curator.window.tabs.rewrite(f"import Support.Facts\n{editor.exact_text()}{proof}", "Prove")
    curator.elaborated(IMPL, "skip")
    curator.wait(lambda: "⊢ Support.two = 2" in curator.window.goals.toPlainText())
    curator.elaborated(IMPL, "exact Support.two_eq")
    curator.wait(lambda: "No goals" in curator.window.goals.toPlainText())


def test_without_a_sandbox_the_window_asks_before_it_runs_a_source(curator, tmp_path, monkeypatch):
    write_files(tmp_path, {"source/parts.py": b"def twice(n: int) -> int:\n    return 2 * n\n"})
    import_source(Origin(str(tmp_path / "source")), tmp_path / "parts", Job())
    monkeypatch.setattr(sandbox, "sandbox_problem", lambda: "bubblewrap is not installed")
    monkeypatch.setenv(sandbox.NO_SANDBOX_VARIABLE, "")
    curator.open(tmp_path / "parts")
    notices = curator.window.notices
    assert "was not run" in notices.text and ("source.uncompared", "twice") in faults(curator.controller.report)
    curator.click(next(it for it in notices.findChildren(QPushButton) if it.text() == "Run Without a Sandbox"))
    curator.settle()
    assert notices.text == "" and ("source.uncompared", "twice") not in faults(curator.controller.report)
