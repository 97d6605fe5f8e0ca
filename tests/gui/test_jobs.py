import threading

import pytest
from PySide6.QtCore import QObject

from studio.errors import StudioError
from studio.gui.jobs import JobQueue, Lane


@pytest.fixture
def jobs(qapp):
    owner = QObject()
    queue = JobQueue(owner)
    yield queue
    queue.shut_down(*Lane)


def until_cancelled(job):
    while True:
        job.check_cancelled()
        threading.Event().wait(0.005)


def test_a_job_supersedes_the_earlier_one_of_its_lane_alone(jobs, qtbot):
    heard = []
    jobs.start(Lane.CHECK, "Old", lambda _: "old", heard.append)
    jobs.start(Lane.TRIAL, "Other", until_cancelled, heard.append)
    jobs.start(Lane.CHECK, "New", lambda _: "new", heard.append)
    qtbot.waitUntil(lambda: not jobs.is_busy(Lane.CHECK))
    assert (heard, jobs.progress(*Lane).label) == (["new"], "Other")


def test_a_failure_goes_to_the_jobs_own_handler_or_else_to_the_queues(jobs, qtbot):
    def fail(_):
        raise StudioError("no")

    own, general = [], []
    jobs.failed.connect(general.append)
    jobs.start(Lane.CHECK, "Work", fail, own.append, own.append)
    jobs.start(Lane.INBOX, "Delivery", lambda _: None, fail)
    qtbot.waitUntil(lambda: not jobs.is_busy(*Lane))
    assert (list(map(str, own)), list(map(str, general))) == (["no"], ["no"])


def test_cancel_stops_what_the_status_bar_shows(jobs):
    heard = []
    for lane in (Lane.IMPORT, Lane.TRIAL):
        jobs.start(lane, "Work", until_cancelled, heard.append, on_cancel=lambda lane=lane: heard.append(lane))
    jobs.cancel_shown()
    assert (heard, jobs.is_busy(Lane.IMPORT), jobs.is_busy(Lane.TRIAL)) == ([Lane.IMPORT], False, True)
