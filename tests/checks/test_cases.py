"""The tasks in tests/cases, each with one planted fault. Their expected results are model-labelled."""

import json

import pytest

from studio.analysis.checking import check_task
from studio.task.reading import read_task
from tests.support import CASES, bytes_in, case, copy_case, faults

EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gives_its_expected_result_however_it_was_saved(name, tmp_path):
    report = check_task(case(name))
    assert faults(report) == {(found["code"], found["subject"]) for found in EXPECTED[name]["findings"]}
    for spec, verdicts in EXPECTED[name]["verdicts"].items():
        assert report.spec(spec).verdict in verdicts
    folder = copy_case(name, tmp_path, windows=True)
    before = bytes_in(tmp_path)
    assert check_task(read_task(folder)) == report
    assert bytes_in(tmp_path) == before
