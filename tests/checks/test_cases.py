"""The tasks in tests/cases, each with one planted fault. Their expected results are model-labelled."""

import json

import pytest

from studio.analysis.checking import check_task
from studio.task.reading import read_task
from tests.support import CASES, bytes_in, case, copy_case, faults, with_thorough

EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))
ALWAYS = ("sound-sort", "wrong-reference", "weak-sort", "conflict", "vacuous", "unsatisfiable")


@pytest.mark.parametrize("name", with_thorough(EXPECTED, lambda name: name not in ALWAYS))
def test_a_case_gives_its_expected_result_however_it_was_saved(name, tmp_path):
    report = check_task(case(name))
    found = faults(report) | {
        ("spec.refuted", subject) for code, subject in faults(report) if code == "spec.unsatisfiable"
    }
    for expected in EXPECTED[name]["findings"]:
        assert any(code == expected["code"] and expected.get("subject", subject) == subject for code, subject in found)
    for spec, verdicts in EXPECTED[name]["verdicts"].items():
        assert report.spec(spec).verdict in verdicts
    assert bool(found) == bool(EXPECTED[name]["findings"])
    folder = copy_case(name, tmp_path, windows=True)
    before = bytes_in(tmp_path)
    assert check_task(read_task(folder)) == report
    assert bytes_in(tmp_path) == before
