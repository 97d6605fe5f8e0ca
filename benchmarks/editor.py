"""The editor's speed, as ratios within one run: `python benchmarks/editor.py`."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.folders import bundled
from studio.gui.jobs import Lane
from studio.gui.window import MainWindow
from studio.lean.job import Job
from studio.lean.lsp import Unframer, framed
from studio.lean.toolchain import toolchain_for
from studio.task.reading import read_task
from studio.workspace.tasks import trust

ROUNDS, LINES = 9, 5000
FILE = "ColumnCodec/Impl/Runs.lean"
TYPED = "/- note -/ theorem typed (xs : List Nat) : xs.length \\le xs.length + 1 := by\romega\r" * 3
BARE_WINDOW = """
import alembic, fastjsonschema, filelock, jsonschema, platformdirs, psutil, pygments.lexers, rich.console, sqlmodel
import msgspec, qtawesome, superqt, tomlkit, typer
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([]); window = QMainWindow(); window.show(); application.processEvents()
"""
# The whole command, up to the first turn of the event loop with the task's editor on screen.
STUDIO_WINDOW = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from studio.cli.app import main
run = QApplication.exec
def leave():
    next(widget for widget in QApplication.topLevelWidgets() if widget.isVisible()).tabs.editor.repaint()
    os._exit(0)
QApplication.exec = lambda *_: (QTimer.singleShot(0, leave), run())
main(sys.argv[1:])
"""


def wait_until(condition: Callable[[], object], each_turn: Callable[[], object] = lambda: None) -> None:
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if condition() else each_turn())
    timer.start()
    loop.exec()
    timer.stop()


def pause(seconds: float) -> None:
    until = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > until)


class BareServer:
    """`lake serve` in a copy of the task, with a client that only waits."""

    def __init__(self, folder: Path) -> None:
        toolchain = toolchain_for(read_task(folder).pinned_lean, Job())
        pipe, command = subprocess.PIPE, [toolchain.tool("lake"), "serve"]
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=toolchain.environment(),
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.uri, self.version, self.unframer = (folder / FILE).as_uri(), 1, Unframer()
        self.send("initialize", {"capabilities": {}}, id=1)
        self.send("initialized", {})
        document = {"uri": self.uri, "languageId": "lean4", "version": 1, "text": (folder / FILE).read_text("utf-8")}
        self.send("textDocument/didOpen", {"textDocument": document, "dependencyBuildMode": "never"})

    def send(self, method: str, parameters: object, **more: int) -> None:
        self.process.stdin.write(framed({"method": method, "params": parameters, **more}))

    def seconds_to_report(self, text: str, word: str) -> float:
        started, self.version = time.monotonic(), self.version + 1
        document = {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        while not any(word in str(message) for message in self.unframer.feed(self.process.stdout.read(2**16))):
            pass
        return time.monotonic() - started


def diagnostics(window: MainWindow, bare_folder: Path) -> tuple[float, float]:
    """From an edit to its squiggle, with the check that the edit starts; and the bare server's time for that edit."""
    editor, bare = window.tabs.open_file(FILE, 10_000), BareServer(bare_folder)
    editor.moveCursor(editor.textCursor().MoveOperation.End)
    pause(20)  # both servers first read the index of Lean's own library
    times = []
    for index in range(ROUNDS):
        word, started = f"missing{index}", time.monotonic()
        editor.insertPlainText(f"\nexample (xs : List Nat) : xs.length + {index} ≥ {index} := by simp [{word}]\n")
        wait_until(lambda word=word: word in [cursor.selectedText() for cursor in editor.layer("messages")])
        ours = time.monotonic() - started
        wait_until(lambda: not window.controller.busy)
        times.append((ours, bare.seconds_to_report(editor.exact_text(), word)))
    bare.process.terminate()
    return statistics.median(seconds[0] for seconds in times), statistics.median(seconds[1] for seconds in times)


def longest_stalls(window: MainWindow) -> tuple[float, float]:
    """While typing ten keys a second in the middle of a long file, with pauses that let checks start; and when idle."""
    editor = window.tabs.open_file(FILE, 10_000)
    block = "/-- Step {0}. -/\ndef step{0} (xs : List Nat) : Nat :=\n  xs.length + {0}\n\n"
    editor.selectAll()
    editor.insertPlainText(window.controller.session.saved.text(FILE) + "".join(map(block.format, range(LINES // 4))))
    editor.go_to_line(editor.blockCount() // 2)
    editor.find("xs.length")
    editor.go_to_line(editor.line + 1)
    wait_until(lambda: window.jobs.is_busy(Lane.CHECK))
    keys, ticks, due, checking = list(TYPED), [time.monotonic()], 0.0, []

    def turn() -> None:
        nonlocal due
        ticks.append(time.monotonic())
        checking.append(window.jobs.is_busy(Lane.CHECK))
        if ticks[-1] > due:
            key = keys.pop(0)
            QTest.keyClick(editor, key)
            due = ticks[-1] + (1.5 if key in "\r:" else 0.1)

    wait_until(lambda: not keys, turn)
    print(f"A check was running for {statistics.mean(checking):.0%} of the typing, in {editor.blockCount():,} lines")
    typing = max(later - earlier for earlier, later in pairwise(ticks))
    ticks, until = [time.monotonic()], time.monotonic() + 10
    wait_until(lambda: time.monotonic() > until, lambda: ticks.append(time.monotonic()))
    return typing, max(later - earlier for earlier, later in pairwise(ticks))


def start_seconds(*arguments: str | Path) -> float:
    started = time.monotonic()
    subprocess.run([sys.executable, "-c", *arguments], check=True, capture_output=True)
    return time.monotonic() - started


def show(title: str, measured: float, baseline: float) -> None:
    print(f"{title:58}{measured * 1000:6.0f} ms / {baseline * 1000:5.0f} ms = {measured / baseline:4.2f}", flush=True)


def main(scratch: Path) -> None:
    os.environ["STUDIO_DATA_DIR"] = str(scratch / "data")
    folder, bare_folder = (shutil.copytree(bundled("tasks") / "column-codec", scratch / name) for name in "ab")
    starts = [(start_seconds(STUDIO_WINDOW, folder), start_seconds(BARE_WINDOW)) for _ in range(5)]
    show("Usable window / bare Qt window with the libraries", *map(statistics.median, zip(*starts, strict=True)))
    trust(folder)
    window = MainWindow()
    window.show()
    window.open_path(folder)
    wait_until(lambda: not window.controller.busy)
    show("An edit's diagnostics / the bare server's", *diagnostics(window, bare_folder))
    show("Longest stall while typing / with the check alone", *longest_stalls(window))
    window.controller.close(discard=True)
    window.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
