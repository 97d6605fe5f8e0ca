import subprocess
import sys

import psutil
import pytest

import studio
from tests.support import bytes_in, copy_case


def test_importing_is_light_and_the_interface_needs_no_qt():
    code = """
import sys, studio
assert sorted(name for name in sys.modules if name.startswith("studio")) == ["studio", "studio.moved"]
from studio import *
assert all(getattr(studio, name).__name__ == name for name in studio.__all__)
assert not {"PySide6", "mcp", "typer"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_an_open_task_follows_its_files_and_loses_no_outside_edit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = copy_case("wrong-reference", tmp_path, windows=True)
    impl, progress, others = folder / "WrongReference/Impl/Core.lean", [], set(psutil.Process().children())
    with studio.open_task("wrong_reference", on_progress=progress.append) as task:
        assert task.check().spec("spec_member").verdict == "refuted"
        repair = next(found for found in task.repairs(subject="spec_member") if found.changes_reference)
        original = impl.read_bytes()
        impl.write_bytes(original + b"def broken : Nat := nothing\r\n")
        before = bytes_in(tmp_path)
        with pytest.raises(studio.InputError, match="changed"):
            task.apply(repair)
        assert bytes_in(tmp_path) == before
        assert studio.Code.BUILD_FAILED in {finding.code for finding in task.check().findings}
        impl.write_bytes(original)
        task.apply(repair)
        assert task.check().ok and task.fix() == []
    assert progress and all(isinstance(step, studio.Progress) for step in progress)
    assert {child.name() for child in set(psutil.Process().children()) - others} <= {"sh"}


def test_a_bad_call_raises_the_studios_own_error(tmp_path):
    with pytest.raises(studio.StudioError, match="no such folder"):
        studio.open_task(tmp_path / "absent", workspace=tmp_path)
    with studio.open_task(copy_case("sound-sort", tmp_path)) as task:
        with pytest.raises(studio.StudioError, match="there are proof, codeproof"):
            task.render(tmp_path / "copy", mode="code")
        with pytest.raises(studio.StudioError, match="there is no rule `pretty`"):
            task.export(tmp_path / "release", version="1", require=["pretty"])
    with pytest.raises(AttributeError):
        studio.no_such_name  # noqa: B018
