"""The studio's speed as ratios within one run, with their medians: `python benchmarks/speed.py TASK...`."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks.report import Report
from studio.errors import CancelledError
from studio.folders import cache_dir
from studio.gui.jobs import Lane
from studio.gui.window import MainWindow
from studio.lean.job import Job
from studio.lean.toolchain import Toolchain, toolchain_for
from studio.operations.setup.doctor import prepare_lean
from studio.task.manifest import MANIFEST
from studio.task.reading import read_task
from studio.task.saving import save_edit
from studio.workspace.tasks import example_workspace, trust

RATIOS: dict[str, list[float]] = {}


class PeakMemory(threading.Thread):
    """The largest resident size of any one child, mapped libraries included."""

    daemon = True
    megabytes = 0

    def run(self) -> None:
        while True:
            with suppress(psutil.Error):
                sizes = [child.memory_info().rss >> 20 for child in psutil.Process().children(recursive=True)]
                self.megabytes = max([self.megabytes, *sizes])
            time.sleep(0.2)


def seconds(*command: str | Path, cwd: Path | None = None, toolchain: Toolchain | None = None) -> float:
    started = time.monotonic()
    done = subprocess.run(command, cwd=cwd, env=toolchain.environment() if toolchain else None, capture_output=True)
    if done.returncode > (0 if toolchain else 1):
        sys.exit((done.stdout + done.stderr).decode())
    return time.monotonic() - started


def check_seconds(folder: Path, *options: str) -> float:
    return seconds(sys.executable, "-m", "studio.cli", "check", folder, *options)


def testing_seconds(folder: Path) -> float:
    """From nothing, until every spec has the result of its tests."""
    started, job, task = time.monotonic(), Job(), read_task(folder)
    times = []

    def note(report: Report) -> None:
        if len(report.specs) == len(task.manifest.specs):
            times.append(time.monotonic() - started)
            job.cancel()

    with suppress(CancelledError):
        check_task(task, job, CheckOptions(use_cache=False), note)
    return times[0]


def median_seconds(*command: str | Path, cwd: Path | None = None, toolchain: Toolchain | None = None) -> float:
    return statistics.median(seconds(*command, cwd=cwd, toolchain=toolchain) for _ in range(5))


def wait_until(condition: Callable[[], bool]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.005)


def edit_seconds(folder: Path) -> float:
    """From the keystroke that changes a spec to its verdict in the window, the typing pause included."""
    trust(folder)
    window = MainWindow()
    window.show()
    window.open_path(folder)
    controller = window.controller
    wait_until(lambda: not controller.busy)
    report = controller.report
    specs = [spec for spec in report.specs if spec.verdict != "unknown" and spec.file == report.specs[0].file]
    times = []
    for spec in specs[:: max(1, len(specs) // 5)][:5]:
        editor = window.tabs.open_file(spec.file, spec.line)
        editor.find(":=")
        wait_until(lambda: not window.jobs.is_busy(Lane.PREVIEW))
        started = time.monotonic()
        editor.insertPlainText(":= (2 : Nat) < 1 ∧")

        def is_shown(name: str = spec.name) -> bool:
            return any(row.cells[0] == name and row.cells[1].startswith("refuted") for row in window.specs.rows)

        wait_until(is_shown)
        times.append(time.monotonic() - started)
        wait_until(lambda: not controller.busy)
    controller.open_task.save()
    window.close()
    return statistics.median(times)


def with_copied_specs(scratch: Path, copies: int) -> Path:
    """The bundled example, with each spec stated `copies` times under other names."""
    folder = shutil.copytree(example_workspace() / "column-codec", scratch / f"copies-{copies}")
    task = read_task(folder)
    source, texts = task.manifest.source, {}
    for module in task.manifest.modules:
        header, doc, rest = task.text(module.spec).partition("/--")
        texts[module.spec] = header + "\n".join(
            (doc + rest).replace("def spec_", f"def spec_{n}_") for n in range(copies)
        )
        names = [spec.name.replace("spec_", f"spec_{n}_") for n in range(copies) for spec in module.specs]
        source = source.set((*module.pointer, "specs"), names)
    save_edit(folder, task.edit_to(task.with_texts(texts | {MANIFEST: source.text}), "Copy the specs"))
    return folder


def show(title: str, measured: float, baseline: float) -> None:
    RATIOS.setdefault(title, []).append(measured / baseline)
    print(f"  {title:46}{measured:7.2f} s / {baseline:6.2f} s = {measured / baseline:5.1f}", flush=True)


def measure(original: Path, scratch: Path) -> None:
    print(original.name)
    toolchain = toolchain_for(read_task(original).pinned_lean, Job())
    folder = shutil.copytree(original, scratch / "task")
    lake = (toolchain.tool("lake"), "build")
    copies = [shutil.copytree(original, scratch / f"lake-{number}") for number in range(3)]
    build = statistics.median(seconds(*lake, cwd=copy, toolchain=toolchain) for copy in copies)
    show("Cold check / cold lake build", check_seconds(folder), build)
    recheck = median_seconds(sys.executable, "-m", "studio.cli", "check", folder)
    show("Unchanged re-check / idle lake build", recheck, median_seconds(*lake, cwd=copies[0], toolchain=toolchain))
    show("Every spec tested / cold lake build", testing_seconds(folder), build)
    (scratch / "Empty.lean").touch()
    bare = median_seconds(toolchain.tool("lean"), scratch / "Empty.lean", toolchain=toolchain)
    show("Edited spec's verdict / bare lean start", edit_seconds(folder), bare)


def main(originals: list[Path], scratch: Path) -> None:
    for original in originals:
        prepare_lean(Job(), read_task(original).pinned_lean)
    (scratch / "cache").mkdir()
    for kept in ("toolchains", "workers"):
        (scratch / "cache" / kept).symlink_to(cache_dir() / kept)
    os.environ |= {"STUDIO_CACHE_DIR": str(scratch / "cache"), "STUDIO_DATA_DIR": str(scratch / "data")}
    memory = PeakMemory()
    memory.start()
    for number, original in enumerate(originals):
        measure(original, scratch / str(number))
    print("The bundled example")
    few, many = (check_seconds(with_copied_specs(scratch, copies), "--no-cache") for copies in (1, 10))
    show("Ten times the specs / the example", many, few)
    print("Medians", *(f"  {title:46}{statistics.median(found):5.1f}" for title, found in RATIOS.items()), sep="\n")
    print(f"Largest process: {memory.megabytes} MB")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    with tempfile.TemporaryDirectory() as temporary:
        main([Path(argument) for argument in sys.argv[1:]], Path(temporary))
