"""Where the studio keeps and finds its own files."""

import hashlib
import os
from pathlib import Path

import platformdirs

_APP = "lean-task-studio"


def cache_dir() -> Path:
    """Everything here can be made again."""
    return Path(os.environ.get("STUDIO_CACHE_DIR") or platformdirs.user_cache_dir(_APP)).absolute()


def data_dir() -> Path:
    """Run history, unsaved work and settings."""
    return Path(os.environ.get("STUDIO_DATA_DIR") or platformdirs.user_data_dir(_APP)).absolute()


def bundled(name: str) -> Path:
    """`resources`, `schemas`, `tasks` or `docs`, from the wheel or from a checkout."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "_bundled" / name
    return in_wheel if in_wheel.is_dir() else package.parent / name


def folder_key(folder: Path) -> str:
    """A file name that stands for one of the curator's folders."""
    return hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:24]
