"""What Linux must provide: Qt's libraries and the sandbox. Run as a module, it installs them or says how to."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys

SANDBOX = "bwrap"
_MANAGERS = {
    "apt-get": ["apt-get", "install", "-y"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
}
# Each library's package for the managers above.
_PACKAGES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util", "xcb-util"),
    **{
        f"libxcb-{name}.so.{version}": (f"libxcb-{name}{version}", "libxcb", "libxcb")
        for name, version in (
            ("randr", 0),
            ("render", 0),
            ("shape", 0),
            ("shm", 0),
            ("sync", 1),
            ("xfixes", 0),
            ("xkb", 1),
        )
    },
}


def missing_libraries() -> list[str]:
    return [name for name in _PACKAGES if not _loads(name)] if sys.platform == "linux" else []


def install_command(missing: list[str]) -> str:
    steps = _steps(missing)
    if not steps:
        return f"install the packages that hold {', '.join(missing)}"
    return " && ".join(shlex.join(step if os.geteuid() == 0 else ["sudo", *step]) for step in steps)


def install_missing() -> None:
    """Install the window's libraries, without asking for a password. A failure is only reported."""
    lacks_sandbox = sys.platform == "linux" and not shutil.which(SANDBOX)
    if not (missing := missing_libraries() + [SANDBOX] * lacks_sandbox):
        return
    rights = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not rights or (shutil.which("sudo") and subprocess.run([*rights, "true"], capture_output=True).returncode == 0):
        env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        for step in _steps(missing):
            subprocess.run([*rights, *step], stdin=subprocess.DEVNULL, stdout=sys.stderr, env=env)
    if missing := missing_libraries():
        print(f"The window needs system libraries. To get them, run:\n  {install_command(missing)}", file=sys.stderr)
    if lacks_sandbox and not shutil.which(SANDBOX):
        print(f"Grading is safer in a sandbox. To get one, run:\n  {install_command([SANDBOX])}", file=sys.stderr)


def _steps(missing: list[str]) -> list[list[str]]:
    for index, (manager, command) in enumerate(_MANAGERS.items()):
        if shutil.which(manager):
            refresh = [["apt-get", "update"]] if manager == "apt-get" else []
            packages = ("bubblewrap" if name == SANDBOX else _PACKAGES[name][index] for name in missing)
            return [*refresh, [*command, *dict.fromkeys(packages)]]
    return []


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    install_missing()
