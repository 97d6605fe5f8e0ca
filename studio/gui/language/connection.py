"""One server process, with its pipes joined to an endpoint."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

from studio.gui.widgets import timer
from studio.lean import process, reaper
from studio.lean.client.endpoint import Endpoint

_MEMORY_CHECK_MS = 5000
_KEPT_ERROR_BYTES = 2000


class Connection(QObject):
    ended = Signal(str)  # not after `stop`

    def __init__(self, parent: QObject, command: Sequence[str], env: Mapping[str, str], cwd: Path) -> None:
        super().__init__(parent)
        self.pid = 0
        self._errors = b""
        self._process = QProcess(self)
        self.endpoint = Endpoint(self._write)
        environment = QProcessEnvironment()
        for name, value in env.items():
            environment.insert(name, value)
        self._process.setProcessEnvironment(environment)
        self._process.setWorkingDirectory(str(cwd))
        self._process.setUnixProcessParameters(QProcess.UnixProcessFlag.CreateNewSession)
        self._process.started.connect(self._on_started)
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.readyReadStandardError.connect(self._keep_errors)
        self._process.finished.connect(self._on_end)
        self._process.errorOccurred.connect(self._on_error)
        self._process.start(command[0], command[1:])
        watch = timer(self, _MEMORY_CHECK_MS, self._restrain, repeats=True)
        watch.start()

    def stop(self) -> None:
        self._process.blockSignals(True)
        self.endpoint.close()
        # Each file's worker has a session of its own.
        for member in self._family():
            with suppress(psutil.Error):
                member.kill()
        with suppress(ProcessLookupError, PermissionError):
            if self.pid:
                os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()
        self._process.waitForFinished(2000)
        reaper.forget(self.pid)
        self.pid = 0
        self.deleteLater()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return psutil.Process(self.pid).children(recursive=True) if self.pid else []
        return []

    def _restrain(self) -> None:
        for member in self._family():
            with suppress(psutil.Error, OSError):
                if os.getsid(member.pid) == member.pid:
                    process.lower_priority(member.pid)
                if process.private_megabytes(member.pid) > process.MEMORY_LIMIT_MB:
                    member.kill()

    def _on_started(self) -> None:
        self.pid = self._process.processId()
        reaper.watch(self.pid)
        process.lower_priority(self.pid)

    def _write(self, data: bytes) -> None:
        self._process.write(data)
        if self._process.state() is QProcess.ProcessState.Running:
            self._process.waitForBytesWritten(0)  # or Qt would send it only after the window has redrawn

    def _read(self) -> None:
        self.endpoint.feed(bytes(self._process.readAllStandardOutput().data()))

    def _keep_errors(self) -> None:
        self._errors = (self._errors + bytes(self._process.readAllStandardError().data()))[-_KEPT_ERROR_BYTES:]

    def _on_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.ended.emit(self._process.errorString())

    def _on_end(self) -> None:
        self.ended.emit(self._errors.decode("utf-8", "replace").strip() or "it ended unexpectedly")
