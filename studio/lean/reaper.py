"""Ends our children if we die, even by SIGKILL: a small shell notices that its input has closed."""

import atexit
import subprocess
import threading
from contextlib import suppress

# Each line replaces the list of process groups.
_SCRIPT = 'trap "" INT HUP; while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done'

_lock = threading.Lock()
_groups: set[int] = set()
_shell: subprocess.Popen[bytes] | None = None


def watch(group: int) -> None:
    with _lock:
        _groups.add(group)
        _tell_shell()


def forget(group: int) -> None:
    with _lock:
        _groups.discard(group)
        _tell_shell()


def _tell_shell() -> None:
    global _shell
    if _shell is None:
        quiet = subprocess.DEVNULL
        _shell = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            bufsize=0,
            start_new_session=True,
        )
        atexit.register(_shell.communicate)
    if _shell.stdin and not _shell.stdin.closed:
        with suppress(BrokenPipeError):
            _shell.stdin.write(" ".join(map(str, _groups)).encode() + b"\n")
