"""Find a Lean: through elan, on PATH, or the managed one."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from studio.errors import StudioError
from studio.lean import managed, process
from studio.lean.cache import Cache
from studio.lean.job import Job
from studio.task.document import digest


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str
    origin: str
    identity: str  # differs between any two builds whose output cannot be shared

    def tool(self, name: str) -> Path:
        return self.prefix / "bin" / name

    @property
    def library(self) -> Path:
        return self.prefix / "lib" / "lean"

    def environment(self, search_path: Sequence[Path] = ()) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("LEAN_", "LAKE_"))}
        return inherited | {
            "PATH": os.pathsep.join([str(self.prefix / "bin"), os.environ.get("PATH", os.defpath)]),
            "LEAN_SYSROOT": str(self.prefix),
            "LEAN_PATH": os.pathsep.join(map(str, search_path)),
            "LEAN_BACKTRACE": "0",
        }


def installed_toolchains() -> list[Toolchain]:
    """In order of preference, for a task whose pinned version is not among them."""
    found = [toolchain for prefix, origin in _candidates() if (toolchain := _inspect(prefix, origin))]
    return sorted(found, key=lambda toolchain: toolchain.version != managed.MANAGED_VERSION)


def toolchain_for(pinned: str, job: Job | None = None) -> Toolchain:
    """Without a job, none is installed."""
    installed = installed_toolchains()
    exact = [toolchain for toolchain in installed if toolchain.version == pinned]
    # Any Lean on PATH was put there on purpose. Elan's other versions belong to other projects.
    usable = [toolchain for toolchain in installed if toolchain.origin == "PATH"]
    standard = [toolchain for toolchain in installed if toolchain.version == managed.MANAGED_VERSION]
    return next(iter(exact + standard + usable), None) or managed_toolchain(job)


def managed_toolchain(job: Job | None) -> Toolchain:
    if job and not managed.is_installed():
        managed.install(job)
    toolchain = _inspect(managed.managed_prefix(), "managed")
    if toolchain is None:
        raise managed.LeanUnavailableError(f"the Lean in {managed.managed_prefix()} does not run; delete that folder")
    return toolchain


def _candidates() -> Iterator[tuple[Path, str]]:
    elan_home = Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")
    for prefix in sorted((elan_home / "toolchains").glob("*/")):
        yield prefix, "elan"
    on_path = shutil.which("lean")
    # Elan's `lean` is a proxy that would start a download.
    if on_path and not _is_elan_proxy(Path(on_path)) and (prefix_line := _ask(Path(on_path), "--print-prefix")):
        yield Path(prefix_line), "PATH"
    if managed.is_installed():
        yield managed.managed_prefix(), "managed"


def _is_elan_proxy(lean: Path) -> bool:
    elan = lean.with_name("elan")
    return elan.exists() and elan.stat().st_size == lean.stat().st_size


def _inspect(prefix: Path, origin: str) -> Toolchain | None:
    banner = _banner(prefix)
    found = re.search(r"version (\d[^\s,)]*)", banner)
    return Toolchain(prefix, found[1], origin, digest(banner, str(prefix.resolve()))[:16]) if found else None


def _banner(prefix: Path) -> str:
    """What `lean --version` says. Asking takes as long as the rest of a re-check, so the answer is stored."""
    lean, files = prefix / "bin" / "lean", sorted((prefix / "lib" / "lean").glob("libleanshared*"))
    try:
        key = digest("banner", *(f"{file} {file.stat().st_ctime_ns}" for file in (lean, *files)))
    except OSError:
        return ""
    if not (banner := Cache().read(key, str)) and (banner := _ask(lean, "--version")):
        Cache().write(key, banner)
    return banner or ""


def _ask(lean: Path, flag: str) -> str:
    try:
        return _answer(lean, flag, lean.stat().st_mtime_ns)
    except (OSError, StudioError):
        return ""


@cache
def _answer(lean: Path, flag: str, _modified: int) -> str:
    lines: list[str] = []
    outcome = process.run([lean, flag], job=Job(), seconds=30, on_line=lines.append)
    return lines[0] if outcome.ok and lines else ""
