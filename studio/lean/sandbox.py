"""Run code that nobody has vouched for: no network, nothing of the user's to read, and one folder to write in."""

import os
import shutil
import stat
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from studio.errors import StudioError
from studio.lean import process
from studio.lean.job import Job
from studio.lean.process import Child, Ending
from studio.lean.reaper import scratch_folder

DISK_LIMIT_MB = 1024
NO_SANDBOX_VARIABLE = "STUDIO_NO_SANDBOX"
_MOST_FILES = 20_000
_MOST_PROCESSES = 64
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/etc/alternatives", "/etc/ld.so.cache")
_PASSED_VARIABLES = ("PATH", "LEAN_", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "GLIBC_TUNABLES")
# Watching the folder would miss a file that is deleted while it is open. The unit is 512 bytes.
_WITH_FILE_LIMIT = ("/bin/sh", "-c", f'ulimit -c 0; ulimit -f {DISK_LIMIT_MB * 2048}; exec "$@"', "sh")

# Bubblewrap dies with the thread that started it, and a warm worker outlives the threads that use it.
_STARTER = ThreadPoolExecutor(1, "sandbox")

Listing = dict[Path, tuple[int, int, int]]


@cache
def sandbox_problem() -> str | None:
    """Why code cannot be confined on this machine, if it cannot."""
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed"
    with scratch_folder() as scratch:
        command = [*Sandbox(Path(scratch)).bubblewrap(Path(scratch)), "/bin/sh", "-c", ":"]
        outcome = process.run(command, job=Job(), seconds=10, on_line=lambda _: None)
    return None if outcome.ok else f"bubblewrap cannot start here ({outcome.errors or outcome.ending.value})"


class UnconfinedError(StudioError):
    """There is no sandbox, and the curator has not agreed to do without."""


def allow_unconfined() -> None:
    """Until the studio ends."""
    os.environ[NO_SANDBOX_VARIABLE] = "1"


def awaits_consent() -> bool:
    return not os.environ.get(NO_SANDBOX_VARIABLE) and sandbox_problem() is not None


def require_consent(what: str) -> None:
    if awaits_consent():
        raise UnconfinedError(
            f"{what} would run with your rights, since {sandbox_problem()}; to allow that, pass --no-sandbox"
        )


@dataclass(frozen=True)
class Sandbox:
    """Without bubblewrap, only the limits and the cleared environment hold."""

    scratch: Path
    readable: Sequence[Path] = ()

    def __post_init__(self) -> None:
        # Made now, so that bubblewrap's mount points are not taken for files that were left.
        for folder in (Path("/tmp"), self.scratch, *self._mounted):
            if folder.is_relative_to("/tmp"):
                (self._temporary / folder.relative_to("/tmp")).mkdir(parents=True, exist_ok=True)

    @property
    def _mounted(self) -> list[Path]:
        """A program finds its libraries from where it really is, not from a link to it."""
        return list(dict.fromkeys(path for folder in self.readable for path in (folder.resolve(), folder)))

    @property
    def _temporary(self) -> Path:
        return self.scratch / "tmp"

    def spawn(self, command: Sequence[str | Path], env: Mapping[str, str], cwd: Path) -> Child:
        confined = sandbox_problem() is None
        passed = {name: value for name, value in env.items() if name.startswith(_PASSED_VARIABLES)}
        temporary = "/tmp" if confined else str(self._temporary)
        started = _STARTER.submit(
            Child,
            [*(self.bubblewrap(cwd) if confined else ()), *_WITH_FILE_LIMIT, *command],
            passed | {"HOME": temporary, "TMPDIR": temporary, "LANG": "C.UTF-8"},
            cwd,
            self._excess,
        )
        return started.result()

    def bubblewrap(self, cwd: Path) -> list[str | Path]:
        mounts: list[tuple[str | Path, ...]] = [
            *(("--ro-bind-try", folder, folder) for folder in _SYSTEM),
            ("--proc", "/proc"),
            ("--dev", "/dev"),
            ("--bind", self._temporary, "/tmp"),
            *(("--ro-bind", folder, folder) for folder in self._mounted),
            ("--bind", self.scratch, self.scratch),
            *(("--remount-ro", folder) for folder in ("/proc", "/dev", "/")),
        ]
        isolation = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
        arguments = [argument for mount in mounts for argument in mount]
        return [shutil.which("bwrap") or "bwrap", *isolation, *arguments, "--chdir", cwd, "--"]

    def listing(self) -> Listing:
        """The kind, size and time of what is in the scratch folder. It stops once there is too much."""
        found: Listing = {}
        folders = [self.scratch]
        while folders and len(found) <= _MOST_FILES:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    status = entry.stat(follow_symlinks=False)
                    if is_folder := stat.S_ISDIR(status.st_mode):
                        folders.append(Path(entry))
                    found[Path(entry)] = (
                        status.st_mode,
                        *((0, 0) if is_folder else (status.st_size, status.st_ctime_ns)),
                    )
        return found

    def strays(self, before: Listing, expected: Collection[Path]) -> list[Path]:
        """What was made or changed since `before`, other than the expected plain files."""
        return sorted(
            path
            for path, facts in self.listing().items()
            if facts != before.get(path) and not (path in expected and stat.S_ISREG(facts[0]))
        )

    def _excess(self, pid: int) -> Ending | None:
        try:
            family = [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
        except psutil.Error:
            return None
        if len(family) > _MOST_PROCESSES:
            return Ending.TOO_MANY_PROCESSES
        if sum(map(process.private_megabytes, family)) > process.MEMORY_LIMIT_MB:
            return Ending.OUT_OF_MEMORY
        files = self.listing()
        if len(files) > _MOST_FILES or sum(size for _, size, _ in files.values()) >> 20 >= DISK_LIMIT_MB:
            return Ending.WROTE_TOO_MUCH
        return None
