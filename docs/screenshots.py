"""Make the manual's screenshots: `xvfb-run -s '-screen 0 1400x900x24' .venv/bin/python docs/screenshots.py`."""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.gui.layout import Stage
from studio.gui.window import MainWindow
from studio.workspace.tasks import example_workspace

SPECS, RUNS = "ColumnCodec/Spec/Varint.lean", "ColumnCodec/Spec/Runs.lean"


def settle(window: MainWindow) -> None:
    while window.controller.busy:
        QApplication.processEvents()
        QApplication.instance().thread().msleep(10)
    QTest.qWait(300)


def capture(folder: Path) -> None:
    window = MainWindow()
    window.resize(1280, 800)
    window.show()
    window.open_path(example_workspace())
    panes, actions = window.panes, window.commands.actions
    settle(window)
    panes.go_to("ColumnCodec/Impl/Runs.lean", 28)
    panes.inspector.show_spec("spec_expand_append")
    actions["theme_dark"].trigger()
    settle(window)
    window.grab().save(str(folder / "author.png"))
    # An off-by-one in a premise, for the checks to find.
    session = window.controller.session
    session.type_text(SPECS, session.task.text(SPECS).replace("n < 128 →", "n ≤ 128 →"))
    actions["theme_light"].trigger()
    settle(window)
    panes.next_finding()
    settle(window)
    window.grab().save(str(folder / "refuted.png"))
    panes.show_stage(Stage.RELEASE)
    panes.release.destination.edit.setText("~/releases/1.0.0")
    settle(window)
    window.grab().save(str(folder / "release.png"))
    session.undo()
    # Weakened like this, the specs no longer ask for the fewest runs.
    session.type_text(RUNS, session.task.text(RUNS).replace("a.value ≠ b.value", "0 < a.count + b.count"))
    panes.show_stage(Stage.VALIDATE)
    settle(window)
    panes.next_finding()
    panes.results.setCurrentWidget(panes.strength)
    settle(window)
    window.grab().save(str(folder / "strength.png"))
    session.undo()
    window.close()


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["STUDIO_DATA_DIR"] = scratch
        capture(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("images"))
