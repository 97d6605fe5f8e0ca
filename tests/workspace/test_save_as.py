from dataclasses import replace

import pytest

from studio.errors import StudioError
from studio.task.curation import set_source_folder, source_folder
from studio.task.links import Links, read_links, with_links
from studio.task.reading import read_task
from studio.task.saving import write_files
from studio.workspace.copying import save_as
from studio.workspace.tasks import is_trusted
from tests.support import bytes_in, copy_case


def test_the_copy_has_the_same_bytes_and_still_finds_its_source(tmp_path):
    task = read_task(copy_case("sound-sort", tmp_path, windows=True))
    linked = task.apply(set_source_folder(task, tmp_path))
    copy = read_task(save_as(linked, tmp_path / "far" / "away" / "copy"))
    assert (bytes_in(copy.folder), source_folder(copy)) == (bytes_in(task.folder), tmp_path)
    assert not is_trusted(copy.folder)

    write_files(task.folder.with_suffix(".curation"), {"upstream_source/abc/a.py": b"x = 1\n"})
    imported = with_links(task, replace(Links("abc"), origin="../origin"))
    copy = read_task(save_as(imported, tmp_path / "second"))
    assert bytes_in(source_folder(copy)) == {"a.py": b"x = 1\n"}
    assert (copy.folder / read_links(copy).origin).resolve() == task.folder.parent / "origin"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("sound-sort", "not empty"), ("sound-sort/in", "inside the task"), ("other", "other.curation exists")],
)
def test_nothing_is_overwritten(name, cause, tmp_path):
    task = read_task(copy_case("sound-sort", tmp_path))
    write_files(tmp_path, {"other.curation/Proofs.lean": b""})
    before = bytes_in(tmp_path)
    with pytest.raises(StudioError, match=cause):
        save_as(task, tmp_path / name)
    assert bytes_in(tmp_path) == before
