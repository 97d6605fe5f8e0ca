import subprocess
import sys

import psutil
import pytest

from studio.errors import CancelledError, StudioError
from studio.lean import process
from studio.lean.job import Job
from studio.lean.process import Ending


def run(code, *, job=None, seconds=60, on_line=lambda _: None):
    return process.run([sys.executable, "-u", "-c", code], job=job or Job(), seconds=seconds, on_line=on_line)


def test_output_is_decoded_as_one_stream():
    lines = []
    outcome = run("import os; [os.write(1, bytes([b])) for b in '∀ 𝔸\\n'.encode()]; exit(3)", on_line=lines.append)
    assert (lines, outcome.ending, outcome.status) == (["∀ 𝔸"], Ending.EXITED, 3)


def test_each_way_of_ending_is_told_apart(monkeypatch):
    assert run("import os; os.kill(os.getpid(), 9)").ending is Ending.CRASHED
    assert run("while True: pass", seconds=0.2).ending is Ending.TIMED_OUT
    monkeypatch.setattr(process, "MEMORY_LIMIT_MB", 50)
    assert run("import time; held = b'x' * 200_000_000; time.sleep(60)").ending is Ending.OUT_OF_MEMORY
    with pytest.raises(StudioError, match="cannot start"):
        process.run(["/no/such/lake"], job=Job(), seconds=1, on_line=print)


def test_cancelling_ends_the_child():
    job, pids = Job(), []
    with pytest.raises(CancelledError):
        run(
            "import os, time; print(os.getpid()); time.sleep(600)",
            job=job,
            on_line=lambda line: (pids.append(int(line)), job.cancel()),
        )
    assert not psutil.pid_exists(pids[0])


def test_a_child_dies_with_a_killed_parent():
    code = (
        "from studio.lean import process, job\n"
        "process.run(['sh', '-c', 'echo $$; exec sleep 600'], job=job.Job(), seconds=600, on_line=print)"
    )
    with subprocess.Popen([sys.executable, "-u", "-c", code], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([child], timeout=5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
