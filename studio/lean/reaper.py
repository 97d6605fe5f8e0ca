"""Ends our children and clears our scratch files when we end, even by SIGKILL: a small shell sees its input close."""

import atexit
import subprocess
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

# Each line replaces the list of process groups.
_SCRIPT = """trap "" INT HUP TERM
while read -r line; do groups=$line; done
for g in $groups; do kill -s KILL -- "-$g"; done
rm -rf -- "$1" || { sleep 1; chmod -R u+rwx "$1"; rm -rf -- "$1"; }"""

_lock = threading.Lock()
_groups: set[int] = set()


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder that does not outlive the studio, however that ends."""
    with _lock:
        _, root = _reaper()
    root.mkdir(mode=0o700, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=root, ignore_cleanup_errors=True)


def watch(group: int) -> None:
    with _lock:
        _groups.add(group)
        _tell_shell()


def forget(group: int) -> None:
    with _lock:
        _groups.discard(group)
        _tell_shell()


@cache
def _reaper() -> tuple[subprocess.Popen[bytes], Path]:
    root, quiet = Path(tempfile.mkdtemp(prefix="studio-")).resolve(), subprocess.DEVNULL
    command = ["/bin/sh", "-c", _SCRIPT, "sh", str(root)]
    shell = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, bufsize=0, start_new_session=True
    )
    atexit.register(shell.communicate)
    return shell, root


def _tell_shell() -> None:
    shell, _ = _reaper()
    if shell.stdin and not shell.stdin.closed:
        with suppress(BrokenPipeError):
            shell.stdin.write(" ".join(map(str, _groups)).encode() + b"\n")
