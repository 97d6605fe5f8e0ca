"""Cancel, in the question about unsaved changes, leaves the window as it was."""

import pytest
from PySide6.QtWidgets import QMessageBox

from studio.task.saving import write_files
from tests.support import copy_case


def open_workspace(curator, tmp_path):
    for name in ("weak-sort", "wrong-reference"):
        copy_case(name, tmp_path / "others")
    curator.window.open_path(tmp_path / "others")


def import_source(curator, tmp_path):
    write_files(tmp_path / "source", {"one.py": b"def one(): return 1\n"})
    curator.fill("import", {"Source": tmp_path / "source", "Task folder": tmp_path / "imported"})


@pytest.mark.parametrize(
    ("leave", "makes_something"),
    [
        (open_workspace, False),
        (lambda curator, _: curator.run("tour"), False),
        (lambda curator, folder: curator.fill("tutorial", {"Folder": folder / "tutorial"}), True),
        (lambda curator, folder: curator.fill("new_task", {"Name": "new", "In folder": folder}), True),
        (import_source, True),
    ],
    ids=["workspace", "tour", "tutorial", "new task", "import"],
)
def test_cancel_stays(curator, tmp_path, monkeypatch, leave, makes_something):
    window = curator.window
    window.settings.change(check_by_itself=False)
    window.open_path(copy_case("sound-sort", tmp_path))
    curator.put_cursor("SoundSort/Impl/Core.lean", "foldr").insertPlainText("mine")
    curator.run("stage_validate")

    def state():
        workspace = window.workspace
        return (
            curator.controller.task,
            workspace.root,
            workspace.folders,
            window.navigator.stage,
            window.tour.isHidden(),
        )

    before = state()
    with monkeypatch.context() as patch:
        patch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
        leave(curator, tmp_path)
        curator.settle()
    assert state() == before
    assert ("made, but not opened" in window.notices.text) == makes_something
