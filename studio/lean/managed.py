"""The Lean that the studio installs for itself, from conda-forge."""

import json
import os
import shutil
import sys
from pathlib import Path

from studio.errors import StudioError
from studio.folders import cache_dir
from studio.lean import process
from studio.lean.job import Job
from studio.lean.locking import exclusive

MANAGED_VERSION = "4.33.0"
_COMPLETE = ".complete"
_INSTALL_SECONDS = 3 * 3600


class LeanUnavailableError(StudioError):
    pass


def managed_prefix() -> Path:
    return cache_dir() / "toolchains" / f"lean-{MANAGED_VERSION}"


def is_installed() -> bool:
    return (managed_prefix() / _COMPLETE).exists()


def install(job: Job) -> None:
    """After an interruption, finished downloads are reused and the half-made prefix is not."""
    if os.environ.get("STUDIO_NO_INSTALL"):
        raise LeanUnavailableError("no usable Lean was found, and STUDIO_NO_INSTALL forbids installing one")
    prefix = managed_prefix()
    downloads = prefix.with_name("downloads")
    with exclusive(prefix, job, "Waiting for another studio to install Lean"):
        if is_installed():
            return
        shutil.rmtree(prefix, ignore_errors=True)
        channel = os.environ.get("STUDIO_CONDA_CHANNEL", "conda-forge")
        installer = Path(__file__).with_name("conda_install.py")
        outcome = process.run(
            [sys.executable, "-P", installer, f"lean4=={MANAGED_VERSION}", prefix, downloads, channel],
            job=job,
            seconds=_INSTALL_SECONDS,
            on_line=lambda line: job.report(**json.loads(line)),
        )
        if not outcome.ok:
            cause = outcome.errors or f"the installer {outcome.ending.value}"
            raise LeanUnavailableError(f"Lean {MANAGED_VERSION} could not be installed from {channel}: {cause}")
        (prefix / _COMPLETE).touch()
        shutil.rmtree(downloads, ignore_errors=True)
