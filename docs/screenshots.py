"""Make the manual's screenshots: `xvfb-run -s '-screen 0 1400x900x24' .venv/bin/python docs/screenshots.py`."""

import json
import os
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.folders import data_dir
from studio.grading.schedule import SlotId
from studio.grading.submission import pasted
from studio.gui.jobs import Lane
from studio.gui.navigation import Stage
from studio.gui.window import MainWindow
from studio.lean.job import Job
from studio.operations.audit.grading import grade_submission
from studio.operations.session import TaskSession
from studio.operations.trying.specs import ADD_SPEC
from studio.task.curation import PROOFS
from studio.task.manifest import Mode
from studio.task.render import graded_copy
from studio.task.saving import write_files
from studio.workspace.tasks import example_workspace, trust

SPECS, RUNS = "ColumnCodec/Spec/Varint.lean", "ColumnCodec/Spec/Runs.lean"
LEMMAS = """open ColumnCodec
theorem expand_cons (run : Run) (rest) : expand (run :: rest) = List.replicate run.count run.value ++ expand rest :=
  rfl
theorem expand_prepend (x : Int) (runs) : expand (prepend x runs) = x :: expand runs := by
  fun_cases prepend x runs <;> simp_all [expand_cons, List.replicate_succ]"""
SOLUTION = [
    ("Varint", "proof", "disprove_write_small", "  intro h\n  exact absurd (h 128 (by decide)) (by decide +kernel)"),
    ("Runs", "proof", "prove_expand_nil", "  rfl"),
    ("Runs", "global_aux", None, LEMMAS),
    ("Runs", "proof", "prove_expand_single", "  intro run\n  exact (expand_cons run []).trans (List.append_nil _)"),
    (
        "Runs",
        "proof",
        "prove_expand_append",
        "  intro a b\n  induction a <;> simp_all [canonical, expand_cons, expand]",
    ),
    (
        "Runs",
        "proof",
        "prove_expand_compress",
        "  intro c\n  induction c <;> simp_all [canonical, compress, expand, expand_prepend]",
    ),
]


def settle(window: MainWindow) -> None:
    language = window.language
    while window.controller.busy or window.jobs.is_busy(*Lane) or not language.is_settled(window.tabs.editor.path):
        QApplication.processEvents()
        QApplication.instance().thread().msleep(10)
    QTest.qWait(700)


def capture_goals(window: MainWindow, folder: Path) -> None:
    session = window.controller.session
    kept = "fun column => differencesFrom_length column 0"
    before, _, after = session.task.text(PROOFS).partition(kept)
    session.type_text(PROOFS, f"{before}by{after}")
    window.selection.select("spec_differences_length")
    window.navigator.go_to(PROOFS, before.count("\n") + 1)
    editor = window.tabs.editor
    editor.moveCursor(QTextCursor.MoveOperation.EndOfLine)
    editor.insertPlainText("\n  intro column\n  simp only [canonical, ColumnCodec.differences]\n  induction column")
    editor.horizontalScrollBar().setValue(0)
    settle(window)
    window.grab().save(str(folder / "goals.png"))
    while session.undo():
        pass


def capture_audit(window: MainWindow, folder: Path) -> None:
    """Grade solvers that get more or less far, and import their runs."""
    window.controller.open_task.save()
    task, audit = window.controller.task, window.audit
    runs = data_dir() / "runs"
    for solver, count in {"brief": 2, "patient": 4, "thorough": len(SOLUTION)}.items():
        bodies = {
            SlotId(f"ColumnCodec/Proof/{module}.lean", key, name): body + "\n"
            for module, key, name, body in SOLUTION[:count]
        }
        copy = pasted(graded_copy(task, Mode.PROOF), bodies)
        write_files(runs / solver / "source", {path: file.data for path, file in copy.files.items()})
        write_files(runs / solver, {"manifest.json": json.dumps({"agent": solver}).encode()})
        grade_submission(task, runs / solver / "source", Mode.PROOF, Job(), runs / solver / "eval" / "studio")
    window.navigator.show_stage(Stage.AUDIT)
    audit.auditor.import_runs([runs], None)
    settle(window)
    window.grab().save(str(folder / "inbox.png"))
    audit.setCurrentWidget(audit.scores)
    audit.scores.grid.setCurrentIndex(audit.scores.grid.model().index(0, 2))
    audit.scores.details.setCurrentIndex(2)
    window.commands.actions["theme_dark"].trigger()
    settle(window)
    window.grab().save(str(folder / "scores.png"))
    window.commands.actions["theme_light"].trigger()


def capture_repair(window: MainWindow, folder: Path) -> None:
    task = shutil.copytree(Path(__file__).parents[1] / "tests/cases/lost-premise", data_dir() / "faulty/lost-premise")
    trust(task)
    window.open_path(task)
    window.navigator.show_stage(Stage.AUTHOR)
    for action in ("next_finding", "repair"):
        settle(window)
        window.commands.actions[action].trigger()
    settle(window)
    window.grab().save(str(folder / "repair.png"))


def capture_outside_change(window: MainWindow, folder: Path) -> None:
    """What `add_spec` writes, as an agent would call it."""
    task = shutil.copytree(Path(__file__).parents[1] / "tests/cases/weak-sort", data_dir() / "agent/weak-sort")
    trust(task)
    window.open_path(task)
    window.navigator.go_to("WeakSort/Spec/Core.lean", 3)
    settle(window)
    with closing(TaskSession(task)) as session:
        spec = ("spec_permutes", "∀ xs, (impl.weakSort.sort xs).Perm xs", "It keeps every item.")
        session.save(session.run(Job(), ADD_SPEC, *spec, session.analysis))
    QTest.qWait(500)
    window.selection.select("spec_permutes")
    settle(window)
    window.notices.review_wanted.emit()
    QTest.qWait(700)
    window.grab().save(str(folder / "outside.png"))


def capture_source(window: MainWindow, folder: Path) -> None:
    window.workspace.task_chosen.emit(example_workspace() / "headcount")
    window.navigator.show_stage(Stage.SOURCE)
    source = window.source
    while source.inventory is None:
        settle(window)
    file = source.tree.topLevelItem(0)
    source.tree.setCurrentItem(file.child(file.childCount() - 1))
    settle(window)
    window.grab().save(str(folder / "source.png"))


def capture(folder: Path) -> None:
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.open_path(example_workspace())
    window.tour.hide()
    actions = window.commands.actions
    settle(window)
    window.navigator.go_to("ColumnCodec/Impl/Runs.lean", 28)
    window.selection.select("spec_expand_append")
    actions["theme_dark"].trigger()
    settle(window)
    window.grab().save(str(folder / "author.png"))
    capture_goals(window, folder)
    # An off-by-one in a premise, for the checks to find.
    session = window.controller.session
    session.type_text(SPECS, session.task.text(SPECS).replace("n < 128 →", "n ≤ 128 →"))
    actions["theme_light"].trigger()
    settle(window)
    actions["next_finding"].trigger()
    settle(window)
    window.grab().save(str(folder / "refuted.png"))
    capture_audit(window, folder)
    window.navigator.show_stage(Stage.RELEASE)
    window.release.destination.edit.setText("~/releases/1.0.0")
    settle(window)
    window.grab().save(str(folder / "release.png"))
    session.undo()
    window.controller.open_task.save()
    # Weakened like this, the specs no longer ask for the fewest runs.
    session.type_text(RUNS, session.task.text(RUNS).replace("a.value ≠ b.value", "0 < a.count + b.count"))
    window.navigator.show_stage(Stage.VALIDATE)
    settle(window)
    window.navigator.show_finding(
        next(finding for finding in window.controller.report.findings if finding.code == "api.weak")
    )
    settle(window)
    window.grab().save(str(folder / "overview.png"))
    window.navigator.show_result(window.strength)
    settle(window)
    window.grab().save(str(folder / "strength.png"))
    window.navigator.show_result(window.spec_map)
    window.spec_map.drawing.choose(window.controller.report.item("expand"))
    actions["review"].trigger()
    settle(window)
    window.grab().save(str(folder / "map.png"))
    session.undo()
    session.undo()
    capture_source(window, folder)
    capture_repair(window, folder)
    capture_outside_change(window, folder)
    window.close()


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["STUDIO_DATA_DIR"] = scratch
        capture(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("images"))
