"""Programs written against the first release keep working."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from tests.support import CASES

HERE = Path(__file__).parent


def test_every_released_name_can_be_imported():
    names = [line.split(":") for line in (HERE / "names.txt").read_text("utf-8").split()]
    assert [name for module, name in names if not hasattr(import_module(module), name)] == []


def test_a_moved_name_is_the_same_object():
    assert import_module("studio.workspace.audit.inbox").State is import_module("studio.operations.audit.inbox").State


def test_a_program_written_against_it_runs():
    done = subprocess.run([sys.executable, HERE / "script.py", CASES / "wrong-reference"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
