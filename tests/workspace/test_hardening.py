"""The studio is killed, or its disk fills up, at each of a job's writes in turn."""

import errno
import os
from itertools import count
from pathlib import Path

import pytest

from studio.analysis.checking import check_task
from studio.errors import StudioError
from studio.lean.job import Job
from studio.operations.source.importing import import_source
from studio.release.bundle import write_release
from studio.sources.fetching import Origin
from studio.task.reading import read_task
from studio.task.saving import save_edit, write_files
from studio.workspace.open_task import OpenTask
from tests.support import case, copy_case

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def interrupted(job, at, how):
    """Run it in a child whose `at`th write ends as told. Whether it got that far."""
    if (child := os.fork()) == 0:
        steps = count()

        def failing(real):
            def call(*arguments):
                if next(steps) == at:
                    if how == "killed":
                        os.kill(os.getpid(), 9)
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                return real(*arguments)

            return call

        os.fsync, Path.write_bytes, Path.replace, Path.rename = map(
            failing, (os.fsync, Path.write_bytes, Path.replace, Path.rename)
        )
        try:
            job()
            os._exit(0)
        except StudioError as error:
            os._exit(1 if "No space left" in str(error) else 3)
        finally:
            os._exit(3)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 1, -9)
    return status != 0


@pytest.mark.parametrize("how", ["killed", "disk full"])
def test_a_save_lands_whole_or_not_at_all(tmp_path, how):
    for at in count():
        task = read_task(copy_case("sound-sort", tmp_path / str(at)))
        changed = task.with_texts({path: task.text(path) + "\n" for path in task.manifest.lean_files[:2]})
        was_cut = interrupted(lambda: save_edit(task.folder, task.edit_to(changed, "Save")), at, how)  # noqa: B023
        assert read_task(task.folder).revision in (task.revision, changed.revision)
        if not was_cut:
            break
    assert at > 3


@pytest.mark.parametrize("how", ["killed", "disk full"])
def test_an_export_or_import_leaves_nothing_in_the_way_of_another_try(tmp_path, how):
    task = case("sound-sort")
    checked = [(task, check_task(task))]
    write_files(tmp_path, {"source/a.py": b"def f(): pass"})
    jobs = {
        "release": lambda out: write_release(checked, "1", out),
        "task": lambda out: import_source(Origin(str(tmp_path / "source")), out, Job(), select=[]),
    }
    for name, job in jobs.items():
        out = tmp_path / name
        for at in count():
            if not interrupted(lambda: job(out), at, how) or out.exists():  # noqa: B023
                break
        assert at > 5
    assert read_task(tmp_path / "task").manifest and (tmp_path / "release" / "SHA256SUMS").exists()


def test_of_two_windows_on_one_task_the_second_cannot_save_over_the_first(tmp_path):
    folder = copy_case("sound-sort", tmp_path)
    first, second = OpenTask(folder), OpenTask(folder)
    path = first.task.manifest.hub
    for window, note in ((first, "-- one\n"), (second, "-- two\n")):
        window.apply(window.task.edit_to(window.task.with_texts({path: window.task.text(path) + note}), "Note"))
    first.save()
    with pytest.raises(StudioError, match="outside"):
        second.save()
    assert read_task(folder).text(path).endswith("-- one\n") and second.task.text(path).endswith("-- two\n")
    for window in (first, second):
        window.close(discard=True)


@pytest.mark.skipif(os.getuid() == 0, reason="root may write anywhere")
def test_a_read_only_task_opens_and_a_save_says_why_it_fails_and_keeps_the_text(tmp_path):
    folder = copy_case("sound-sort", tmp_path)
    folder.chmod(0o555)
    window = OpenTask(folder)
    path = window.task.manifest.hub
    window.apply(window.task.edit_to(window.task.with_texts({path: "-- mine\n"}), "Note"))
    with pytest.raises(StudioError, match="read-only; nothing was saved"):
        window.save()
    assert window.task.text(path) == "-- mine\n" != read_task(folder).text(path)
    window.close(discard=True)
    folder.chmod(0o755)
