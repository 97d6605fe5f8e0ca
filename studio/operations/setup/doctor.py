"""What the studio has to work with on this machine, and how to fix what it lacks."""

import os
import platform
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata

from studio import __version__
from studio.errors import StudioError
from studio.folders import cache_dir, data_dir
from studio.lean.job import Job
from studio.lean.managed import MANAGED_VERSION
from studio.lean.program import program_for, ready_program
from studio.lean.sandbox import sandbox_problem
from studio.lean.toolchain import installed_toolchains, toolchain_for
from studio.operations.setup.system_libraries import SANDBOX, install_command, missing_libraries
from studio.store.database import database_file, open_database

_LIBRARIES = ("PySide6-Essentials", "Pygments", "sqlmodel", "alembic", "jsonschema", "tomlkit", "typer", "py-rattler")


@dataclass(frozen=True)
class Diagnosis:
    topic: str
    state: str
    remedy: str | None = None
    essential: bool = False  # checks cannot run until it is fixed


def prepare_lean(job: Job, pinned: str = MANAGED_VERSION) -> str:
    """Do the slow first-time set-up for a task that pins this version. Returns the version that will be used."""
    toolchain = toolchain_for(pinned, job)
    ready_program(toolchain, job)
    return toolchain.version


def diagnose() -> Iterator[Diagnosis]:
    yield Diagnosis("Studio", f"{__version__} on Python {platform.python_version()} ({sys.executable})")
    yield Diagnosis("Libraries", ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES))
    yield from _lean()
    missing = missing_libraries()
    if missing:
        yield Diagnosis("Window", f"Qt lacks {', '.join(missing)}", install_command(missing))
    else:
        yield Diagnosis("Window", "Qt has its system libraries")
    yield _sandbox()
    for topic, folder in (("Cache", cache_dir()), ("Data", data_dir())):
        nearest = next(parent for parent in (folder, *folder.parents) if parent.exists())
        remedy = None if os.access(nearest, os.W_OK) else f"make it writable, or set STUDIO_{topic.upper()}_DIR"
        state = f"{folder} ({shutil.disk_usage(nearest).free >> 30} GB free)"
        yield Diagnosis(topic, state, remedy, essential=bool(remedy))
    try:
        with open_database():
            yield Diagnosis("History", str(database_file()))
    except StudioError as error:
        yield Diagnosis("History", "cannot be opened", str(error))


def _lean() -> Iterator[Diagnosis]:
    toolchains = installed_toolchains()
    prepare = "run `studio doctor --install`; the first check does the same"
    if not toolchains:
        state = f"not found; {MANAGED_VERSION} can be installed (about 800 MB)"
        yield Diagnosis("Lean", state, prepare, essential=True)
    for toolchain in toolchains:
        ready = program_for(toolchain).is_ready
        checker = "ready" if ready else "not compiled yet"
        state = f"{toolchain.version} ({toolchain.origin}) in {toolchain.prefix}; checker {checker}"
        yield Diagnosis("Lean", state, prepare if not ready and toolchain is toolchains[0] else None)


def _sandbox() -> Diagnosis:
    if problem := sandbox_problem():
        remedy = "allow unprivileged user namespaces" if shutil.which(SANDBOX) else install_command([SANDBOX])
        return Diagnosis("Sandbox", f"{problem}, so submissions are graded with your rights", remedy)
    return Diagnosis("Sandbox", "bubblewrap confines submissions; a task's own code runs with your rights")
