import os
import subprocess
import sys

import pytest

from studio.task.reading import read_task
from studio.task.saving import ChangedOutsideError
from studio.task.scaffold import add_module
from studio.workspace.open_task import OpenTask
from tests.support import bytes_in, copy_case

TEST = "SoundSort/Test.lean"


@pytest.fixture
def folder(tmp_path):
    return copy_case("sound-sort", tmp_path)


@pytest.fixture
def session(folder):
    opened = OpenTask(folder)
    yield opened
    opened.close(discard=True)


def crash_while_editing(folder):
    code = (
        "import os, sys, pathlib; from studio.workspace.open_task import OpenTask\n"
        "session = OpenTask(pathlib.Path(sys.argv[1]))\n"
        f"session.type_text({TEST!r}, 'unsaved'); session.protect_unsaved_work(); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code, folder], env=os.environ).returncode == -9


def test_an_edit_of_many_files_is_one_undo_step(session, folder):
    before = bytes_in(folder)
    session.apply(add_module(session.task, "Extra"))
    session.save()
    assert session.undo_label == "New module Extra"
    session.undo()
    session.save()
    assert bytes_in(folder) == before
    session.redo()
    assert len(session.task.manifest.modules) == 2


def test_a_change_outside_is_taken_in(session, folder):
    (folder / TEST).write_text("theirs")
    session.notice_outside_changes()
    assert (session.task.text(TEST), session.unsaved.changes) == ("theirs", ())


@pytest.mark.parametrize("keep_mine", [True, False])
def test_a_conflict_is_the_curators_to_settle_and_loses_neither_side(session, folder, keep_mine):
    session.type_text(TEST, "mine")
    (folder / TEST).write_text("theirs")
    with pytest.raises(ChangedOutsideError):
        session.save()
    assert (folder / TEST).read_text() == "theirs"
    session.resolve_conflict(TEST, keep_mine=keep_mine)
    session.save()
    session.undo()
    assert [(folder / TEST).read_text(), session.task.text(TEST)] == (
        ["mine", "theirs"] if keep_mine else ["theirs", "mine"]
    )


def test_unsaved_work_survives_a_crash(folder):
    crash_while_editing(folder)
    session = OpenTask(folder)
    assert (session.recovered, session.task.text(TEST)) == (True, "unsaved")
    assert read_task(folder).text(TEST) != "unsaved"
    session.close(discard=True)
    session = OpenTask(folder)
    assert not session.recovered
    session.close(discard=True)


def test_restored_work_does_not_overwrite_what_changed_since(folder):
    crash_while_editing(folder)
    (folder / TEST).write_text("theirs")
    session = OpenTask(folder)
    assert (list(session.conflicts), session.task.text(TEST)) == ([TEST], "unsaved")
    session.close(discard=True)


def test_a_second_window_does_not_take_the_unsaved_work_of_the_first(session, folder):
    session.type_text(TEST, "mine")
    session.protect_unsaved_work()
    other = OpenTask(folder)
    assert not other.recovered
    other.close(discard=True)
