import errno
import shutil
from pathlib import Path

import pytest

from studio.errors import StudioError
from studio.task import reading, saving
from studio.task.model import Task
from studio.task.reading import find_tasks, read_task
from studio.task.saving import ChangedOutsideError, save_edit
from studio.task.scaffold import add_module
from tests.support import CORPUS, bytes_in, copy_case, needs_corpus


@pytest.fixture
def folder(tmp_path):
    return copy_case("sound-sort", tmp_path, windows=True)


def test_a_save_changes_only_the_edited_lines(folder):
    before, task = bytes_in(folder), read_task(folder)
    edit = add_module(task, "Extra")
    save_edit(folder, edit)
    assert (
        bytes_in(folder)["SoundSort.lean"]
        == before["SoundSort.lean"] + b"import SoundSort.Impl.Extra\r\nimport SoundSort.Spec.Extra\r\n"
    )
    save_edit(folder, edit.inverse())
    assert bytes_in(folder) == before


def test_a_change_made_outside_stops_the_whole_save(folder):
    edit = add_module(read_task(folder), "Extra")
    (folder / "manifest.json").write_text("{}")
    before = bytes_in(folder)
    with pytest.raises(ChangedOutsideError, match=r"manifest\.json"):
        save_edit(folder, edit)
    assert bytes_in(folder) == before


def test_a_full_disk_leaves_everything_as_it_was(folder, monkeypatch):
    before, write = bytes_in(folder), saving._write_durably

    def fill_up(file, data):
        if "manifest" in file.name:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(file, data)

    monkeypatch.setattr(saving, "_write_durably", fill_up)
    with pytest.raises(StudioError, match="No space left"):
        save_edit(folder, add_module(read_task(folder), "Extra"))
    assert bytes_in(folder) == before


@pytest.mark.parametrize("renames", range(7))
def test_a_save_that_dies_is_found_whole_or_not_at_all(folder, monkeypatch, renames):
    task = read_task(folder)
    edit, done, rename = add_module(task, "Extra"), [], Path.replace

    def die_in_time(source, target):
        if len(done) == renames:
            raise SystemExit
        done.append(target)
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", die_in_time)
        save_edit(folder, edit)
    assert read_task(folder).documents == (task.apply(edit) if renames else task).documents


def test_links_out_of_the_task_and_huge_files_are_named_and_not_read(folder, tmp_path, monkeypatch):
    (tmp_path / "secret").write_text("x")
    (folder / "link").symlink_to(tmp_path / "secret")
    (folder / "big.txt").write_bytes(b"x" * 6000)
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 5000)
    task = read_task(folder)
    assert {error.file for error in task.unreadable} == {"link", "big.txt"}
    assert not {"link", "big.txt"} & set(task.documents)


def test_tasks_are_found_below_a_folder_but_run_folders_are_not(folder, tmp_path):
    (tmp_path / "run").mkdir()
    for name in ("manifest.json", "run.yaml"):
        (tmp_path / "run" / name).touch()
    assert find_tasks(tmp_path) == [folder]


@needs_corpus
@pytest.mark.parametrize("source", CORPUS, ids=lambda folder: folder.name)
def test_published_tasks_open_and_save_byte_for_byte(source, tmp_path):
    task = read_task(source)
    assert task.manifest_violations == []
    fresh = tmp_path / "fresh"
    save_edit(fresh, Task(fresh, {}).edit_to(task, "Copy"))
    assert bytes_in(fresh) == bytes_in(source)
    edited = shutil.copytree(source, tmp_path / "edited")
    edit = add_module(read_task(edited), "Added")
    save_edit(edited, edit)
    saved = read_task(edited)
    manifest = saved.manifest.source.remove(saved.manifest.modules[-1].pointer)
    assert (
        saved.with_texts({"manifest.json": manifest.text}).documents["manifest.json"] == task.documents["manifest.json"]
    )
    save_edit(edited, edit.inverse())
    assert bytes_in(edited) == bytes_in(source)
