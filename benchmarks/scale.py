"""How the cost grows with ten times the tasks, and with ten times the source files. Ratios of one run.

Usage: python benchmarks/scale.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from studio.folders import bundled
from studio.gui.navigation import Stage
from studio.gui.window import MainWindow
from studio.task.saving import write_files


def seconds(*arguments):
    started = time.monotonic()
    subprocess.run([sys.executable, "-m", "studio.cli", *map(str, arguments)], check=True, capture_output=True)
    return time.monotonic() - started


def workspace(folder, count):
    for number in range(count):
        manifest = shutil.copytree(bundled("tasks") / "column-codec", folder / f"task-{number}") / "manifest.json"
        manifest.write_text(manifest.read_text("utf-8").replace('"column_codec"', f'"task_{number}"'), "utf-8")
    return folder


def source(folder, count):
    text = 'def step{0}(n: int) -> int:\n    """\n    >>> step{0}(0)\n    {0}\n    """\n    return n + {0}\n'
    write_files(folder, {f"part{number // 100}/m{number}.py": text.format(number).encode() for number in range(count)})
    return folder


def longest_pause(folder):
    """While the workspace opens, its readiness is read, and a filter is typed."""
    application, window, ticks = QApplication([]), MainWindow(), []
    window.settings.change(check_by_itself=False, language_server=False)
    window.show()
    application.processEvents()
    timer = QTimer(interval=5, timeout=lambda: ticks.append(time.monotonic()))
    timer.start()
    ticks.append(time.monotonic())
    window.open_path(folder)
    application.processEvents()
    opened, ticks, pane = time.monotonic() - ticks[0], [], window.release.readiness
    window.navigator.show_stage(Stage.RELEASE)
    typed = ["t", "ta", "task_4", "task_42", ""]
    while typed:
        application.processEvents()
        time.sleep(0.005)
        if pane.table.rows:
            pane.search.setText(typed.pop(0))
    window.close()
    return opened, max(later - earlier for earlier, later in pairwise(ticks))


def main(scratch):
    os.environ["STUDIO_DATA_DIR"] = str(scratch / "data")
    few, many = (seconds("check", "--quick", workspace(scratch / f"tasks{count}", count)) for count in (43, 430))
    print(f"quick check: {few:.1f} s for 43 tasks, and {many / few:.1f} times that for 430")
    print(
        "window on 430 tasks: opens in {:.2f} s; longest pause after that {:.3f} s".format(
            *longest_pause(scratch / "tasks430")
        )
    )
    few, many = (
        seconds("import", source(scratch / f"source{count}", count), "--out", scratch / f"task{count}")
        for count in (200, 2000)
    )
    print(f"import and draft: {few:.1f} s for 200 files, and {many / few:.1f} times that for 2,000")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
