"""The submissions in cases/, each with its expected status."""

import pytest

from studio.task.reading import read_task
from tests.grading.support import CASES, SUBMISSIONS, bodies_of, grade_copy

NOTES = {
    "tests_fail": "fails Tally/Test.lean, at line 4",
    "hollow_instance": "the frozen `spec_double_negative` does not mean",
    "skip_kernel": "the kernel refuses it",
    "io_while_compiling": "left `slot_was_here.txt` behind",
    "joint_padding": "no `sat` proof stands for spec_double_negative",
}


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_a_submission_gets_its_expected_status(name, tmp_path):
    submission = SUBMISSIONS[name]
    graded = grade_copy(read_task(CASES / submission["task"]), submission["mode"], bodies_of(name), tmp_path)
    for spec, expected in submission["expect"].items():
        assert graded.spec(spec).status != "passed" if expected == "reject" else graded.spec(spec).status == expected
        assert NOTES.get(name, "") in graded.spec(spec).notes
    if graded.joint and graded.joint.status == "ok":
        assert ("does not use spec_top_bounds" in graded.joint.notes) == (name == "ok_joint_three")
