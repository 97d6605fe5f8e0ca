import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.errors import CancelledError
from studio.folders import cache_dir
from studio.lean.job import Job
from studio.operations.validate.cluster import run_resumably
from studio.operations.validate.suite import check_suite, regrade_runs
from studio.task.reading import read_task
from tests.grading.support import SAMPLES, tally
from tests.support import CASES


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, folders = (
        f"tcp://127.0.0.1:{port}",
        [CASES / name for name in ("sound-sort", "wrong-reference", "weak-sort")],
    )
    with ExitStack() as stack:

        def start(name, *arguments):
            (scratch := tmp_path / name).mkdir()
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            child = stack.enter_context(
                subprocess.Popen(
                    command, cwd=scratch, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.DEVNULL
                )
            )
            stack.callback(child.kill)
            return child

        start("scheduler", "scheduler", "--port", str(port))
        doomed, _ = (start(name, "worker", address, "--nthreads", "1", "--no-nanny") for name in ("doomed", "other"))

        def end_one_in_a_job(_):
            if any((tmp_path / "doomed").glob("studio-*/*")):
                doomed.kill()

        reports = dict(check_suite(folders, Job(end_one_in_a_job), CheckOptions(), address))
        assert doomed.poll() == -9
    assert reports == {folder: check_task(read_task(folder)) for folder in folders}


def test_a_stopped_run_resumes_where_it_was():
    done = []

    def square(number, job):
        if (number, len(done)) == (2, 2):
            done.append("stopped")
            raise CancelledError
        done.append(number)
        return number * number

    parcels = {f"key{number}": lambda number=number: number for number in range(4)}
    with pytest.raises(CancelledError):
        list(run_resumably(square, parcels, Job(), None))
    assert [value for _, value in run_resumably(square, parcels, Job(), None)] == [0, 1, 4, 9]
    assert done == [0, 1, "stopped", 2, 3] and not list(cache_dir().glob("unfinished/*/key*"))


def test_runs_are_regraded_against_the_task_as_it_is(tmp_path):
    (folder,) = regrade_runs([SAMPLES / "proof"], [tally()], tmp_path, Job())
    assert {path.name for path in folder.iterdir()} == {"report.json", "report.md", "artifact.json"}
