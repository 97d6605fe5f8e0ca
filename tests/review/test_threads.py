import json

from studio.task.manifest import MANIFEST
from studio.task.reading import read_task
from studio.task.threads import answered, threads
from tests.support import IMPL, proof_task, replaced, saved

NOTES = """
-- !curation @question limit: should it be 10?
-- !curation @answer: yes, as in the source
def limit := 10
/- -- !curation @question hidden: not a line of its own -/
-- !curation @v1 [x] limit — renamed [RESOLVED]




-- !curation @review v2 [ ] same — Impl/Core, reference
-- !curation @human: is <b>zero</b> allowed?
def floor := 0
"""


def held_task():
    task = proof_task({"same": ("Nat → Nat", "fun n => n")}, {"spec_id": "∀ n, impl.demo.same n = n"}, prelude=NOTES)
    role = ("packages", 0, "modules", 0, "apis", 0, "role")
    return task.with_texts({MANIFEST: task.manifest.source.set(role, "requires_human_review").text})


def test_notes_are_gathered_into_threads():
    assert [(it.subject, [note.kind for note in it.notes], it.is_open) for it in threads(held_task())] == [
        ("limit", ["question", "answer"], False),
        ("limit", ["archived"], False),
        ("same", ["review"], True),
        ("floor", ["human"], True),
        ("same", ["held"], True),
    ]


def test_an_answer_goes_to_the_question_that_is_open():
    task = replaced(held_task(), IMPL, "def floor", "-- !curation @answer: it is\ndef floor")
    assert [thread.notes[0].kind for thread in threads(task) if thread.is_open] == ["review", "held"]


def test_several_threads_are_closed_in_one_edit():
    task = held_task()
    closed = task.apply(answered(task, [thread for thread in threads(task) if thread.is_open], "Agreed,\n-/ fine"))
    assert not any(thread.is_open for thread in threads(closed))
    assert "@review v2 [x] same" in closed.text(IMPL)
    assert closed.documents[MANIFEST] == task.documents[MANIFEST]


def test_an_open_thread_blocks_export_until_it_is_answered(studio, tmp_path):
    folder = saved(held_task(), tmp_path / "demo")
    assert "thread.open" in studio("export", folder, "--out", "out", "--version", "1", status=1).err
    assert "needs some words" in studio("answer", folder, "floor", status=1).err
    studio("answer", folder, "floor", "It is")
    studio("answer", folder, "same", "Keep it")
    assert not any(thread["open"] for thread in json.loads(studio("threads", folder, "--json").out)["threads"])
    studio("export", folder, "--out", "out", "--version", "1")
    assert "-- !curation @answer: It is\n" in read_task(folder).text(IMPL)


def test_findings_with_one_cause_are_shown_and_waived_together(studio, tmp_path):
    folder = saved(
        replaced(held_task(), IMPL, "def floor", "-- !curation @human: and one?\ndef other := 1\ndef floor"),
        tmp_path / "demo",
    )
    assert "and 1 more with this cause" in studio("check", folder, "--quick", "--group").out
    waived = studio("waive", folder, "thread.open", "other", "--same-cause", "--reason", "Later").out
    assert waived.splitlines() == ["Waived thread.open other"] * 2
