"""The studio's speed on one task, as ratios within one run: `python benchmarks/speed.py TASK`."""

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

from studio.folders import cache_dir
from studio.gui.window import MainWindow
from studio.lean.job import Job
from studio.lean.toolchain import Toolchain, toolchain_for
from studio.operations.setup.doctor import prepare_lean
from studio.task.manifest import MANIFEST
from studio.task.reading import read_task
from studio.task.saving import save_edit
from studio.workspace.tasks import example_workspace, trust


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
        started = time.monotonic()
        editor.insertPlainText(":= True →")

        def is_shown(name: str = spec.name) -> bool:
            return not controller.is_stale and any(row.cells[0] == name and not row.muted for row in window.specs.rows)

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
    print(f"{title:46}{measured:7.2f} s / {baseline:6.2f} s = {measured / baseline:5.1f}", flush=True)


def main(original: Path, scratch: Path) -> None:
    pinned = read_task(original).pinned_lean
    prepare_lean(Job(), pinned)
    toolchain = toolchain_for(pinned, Job())
    (scratch / "cache").mkdir()
    for kept in ("toolchains", "workers"):
        (scratch / "cache" / kept).symlink_to(cache_dir() / kept)
    os.environ |= {"STUDIO_CACHE_DIR": str(scratch / "cache"), "STUDIO_DATA_DIR": str(scratch / "data")}
    memory = PeakMemory()
    memory.start()
    folder = shutil.copytree(original, scratch / "task")
    lake = seconds(
        toolchain.tool("lake"), "build", cwd=shutil.copytree(original, scratch / "lake"), toolchain=toolchain
    )
    cold = check_seconds(folder)
    show("Full check / cold lake build", cold, lake)
    show("Cold check / unchanged re-check", cold, check_seconds(folder))
    (scratch / "Empty.lean").touch()
    bare = statistics.median(
        seconds(toolchain.tool("lean"), scratch / "Empty.lean", toolchain=toolchain) for _ in range(5)
    )
    show("Edited spec's verdict / bare lean start", edit_seconds(folder), bare)
    few, many = (check_seconds(with_copied_specs(scratch, copies), "--no-cache") for copies in (1, 10))
    show("Ten times the specs / the example", many, few)
    print(f"Largest process: {memory.megabytes} MB")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
