"""Submissions for tests. The expected statuses in cases/ are model-labelled."""

import json
from pathlib import Path

from studio.grading.artifact import read_submission
from studio.grading.grader import grade
from studio.grading.schedule import SlotId
from studio.grading.submission import pasted
from studio.task.manifest import Mode
from studio.task.reading import read_task
from studio.task.render import graded_copy
from studio.task.saving import write_files

CASES = Path(__file__).parent / "cases"
SAMPLES = CASES / "samples"
SUBMISSIONS = {each["id"]: each for each in json.loads((CASES / "submissions.json").read_text("utf-8"))}


def bodies_of(name):
    return {SlotId(slot["file"], slot["key"], slot["def"]): slot["body"] for slot in SUBMISSIONS[name]["slots"]}


def write_copy(task, mode, bodies, folder):
    copy = pasted(graded_copy(task, Mode(mode)), {slot: body + "\n" for slot, body in bodies.items()})
    write_files(folder, {path: document.data for path, document in copy.files.items()})
    return folder


def grade_copy(task, mode, bodies, folder):
    graded = grade(task, read_submission(task, write_copy(task, mode, bodies, folder), Mode(mode)))
    print(graded.errors, *(spec.notes for spec in graded.specs), sep="\n")
    return graded


def tally():
    return read_task(CASES / "Tally")


def statuses(graded):
    return {spec.spec: spec.status for spec in graded.specs}


def write_run(folder, task_id, statuses, *, mode="proof", kind="prove", proof="  exact step", helpers="", source=None):
    """A report that says what it is told to, and its artifact, in `source` if that is given."""
    file = f"{task_id.title()}/Proof/Core.lean"
    theorems = {spec: f"{kind}_{spec.removeprefix('spec_')}" for spec in statuses}
    specs = [
        {
            "spec": spec,
            "status": status,
            "kinds": [{"kind": kind, "thm_name": theorems[spec], "filled": status != "unfilled"}],
        }
        for spec, status in statuses.items()
    ]
    bodies = [
        ("global_aux", None, helpers),
        *(("proof", theorems[spec], proof) for spec in statuses if statuses[spec] != "unfilled"),
    ]
    slots = [
        {"file": file, "key": key, "def_name": name, "found": True, "body_lines": body.split("\n")}
        for key, name, body in bodies
    ]
    head = {"benchmark_id": task_id, "mode": mode}
    write_files(folder, {"report.json": json.dumps(head | {"specs": specs}).encode()})
    write_files(source or folder, {"artifact.json": json.dumps(head | {"slots": slots}).encode()})
    return folder
