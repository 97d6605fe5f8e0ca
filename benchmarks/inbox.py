"""Import and scroll many reports in the window: `python benchmarks/inbox.py RUNS TASK [COUNT]`.

Each report in RUNS is copied until there are COUNT. Pauses of the event loop are set against those of the same
scrolling with nothing else going on.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QAbstractItemView, QApplication

from studio.gui.navigation import Stage
from studio.gui.window import MainWindow

SOLVERS = 8


def write_runs(samples: Path, folder: Path, count: int) -> None:
    originals = [report.parent for report in sorted(samples.rglob("report.json"))]
    for index in range(count):
        run, original = folder / f"run-{index}", originals[index % len(originals)]
        for name, place in (("report.json", "eval/first"), ("artifact.json", "source")):
            (run / place).mkdir(parents=True)
            shutil.copyfile(original / name, run / place / name)
        (run / "manifest.json").write_text(json.dumps({"agent": {"model": f"model-{index // 2 % SOLVERS}"}}))


def longest_pause(view: QAbstractItemView, is_done: Callable[[], bool]) -> float:
    """In milliseconds, while the view is scrolled and redrawn."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=10), [time.monotonic()]

    def tick() -> None:
        for bar in (view.verticalScrollBar(), view.horizontalScrollBar()):
            bar.setValue((bar.value() + bar.pageStep()) % (bar.maximum() + 1))
        view.viewport().repaint()
        ticks.append(time.monotonic())
        if is_done():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return 1000 * max(later - earlier for earlier, later in pairwise(ticks))


def main(samples: Path, task: Path, count: int, scratch: Path) -> None:
    os.environ["STUDIO_DATA_DIR"] = str(scratch / "data")
    window = MainWindow()
    window.show()
    window.open_path(shutil.copytree(task, scratch / "task"))
    audit = window.audit
    window.navigator.show_stage(Stage.AUDIT)
    audit.setCurrentWidget(audit.scores)
    longest_pause(audit.scores.grid, lambda: not window.controller.busy)
    seconds = []
    for size in (count // 10, count):
        write_runs(samples, scratch / f"{size}" / "runs", size)
        started = time.monotonic()
        audit.auditor.import_runs([scratch / f"{size}"], f"{size}" if size < count else None)
        importing = longest_pause(audit.scores.grid, lambda: not audit.auditor.busy)
        seconds.append(time.monotonic() - started)
    until = time.monotonic() + seconds[1]
    idle = longest_pause(audit.scores.grid, lambda: time.monotonic() > until)
    print(audit.inbox.outcome.text())
    print(f"All / a tenth as many: {seconds[1]:.1f} s / {seconds[0]:.1f} s = {seconds[1] / seconds[0]:.1f}")
    print(f"Longest pause importing / only scrolling: {importing:.0f} ms / {idle:.0f} ms = {importing / idle:.1f}")
    window.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 5000, Path(temporary))
