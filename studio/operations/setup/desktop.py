"""The studio's entry in a Linux desktop's menu."""

import re
import sys
from pathlib import Path

import platformdirs

from studio.folders import bundled
from studio.task.saving import write_atomically
from studio.task.templates import template

DESKTOP_NAME = "lean-task-studio"


def install_desktop_entry() -> Path:
    share = platformdirs.user_data_path()
    # The entry's own escapes are read first, and then those of the command.
    python = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    entry = share / "applications" / f"{DESKTOP_NAME}.desktop"
    write_atomically(entry, template("studio.desktop", command=f'"{python}" -I -m studio.cli %f').encode())
    icon = (bundled("resources") / "icons" / "studio.svg").read_bytes()
    write_atomically(share / "icons" / "hicolor" / "scalable" / "apps" / f"{DESKTOP_NAME}.svg", icon)
    return entry
