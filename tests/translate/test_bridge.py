import codecs
import json
import shutil

import pytest

from studio.authoring.workbench import Workbench
from studio.errors import InputError, StudioError
from studio.folders import bundled
from studio.lean.job import Job
from studio.operations.source.comparison import compare_task, pin_mismatch
from studio.task.links import BRIDGE
from studio.task.reading import read_task
from tests.support import replaced

pytestmark = pytest.mark.xdist_group("bridge")
IMPL, TEST = "Lockers/Impl/Hall.lean", "Lockers/Test.lean"


@pytest.fixture
def lockers():
    return read_task(bundled("tasks") / "lockers")


def comparisons(task):
    return {compared.comparison.name: compared.comparison for compared in compare_task(task, Job())}


def line_of(task, text):
    return task.text(BRIDGE).partition(text)[0].count("\n") + 1


def test_the_example_agrees_as_notepad_saves_it_and_with_sizes_too_large_for_lean(studio, tmp_path):
    parent = tmp_path / "mes tâches"
    for name in ("lockers", "lockers.curation"):
        shutil.copytree(bundled("tasks") / name, parent / name)
    for file in parent.rglob("*.py"):
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    apis = json.loads(studio("compare", parent / "lockers", "--json").out)["apis"]
    assert [(api["mismatches"], api["reason"], api["unrun"]) for api in apis] == [([], "", [])] * 5
    assert min(api["inputs"] for api in apis) >= 200 and apis[0]["skipped"]


def test_a_slip_is_shrunk_and_its_pinned_guards_fail_until_it_is_mended(lockers):
    right, wrong = "set number false", "set 0 false"
    task = replaced(lockers, IMPL, right, wrong).with_texts({TEST: "import Lockers.Impl.Hall\n"})
    found = {compared.comparison.name: compared for compared in compare_task(task, Job())}
    (mismatch,) = found["rent"].comparison.mismatches
    assert mismatch.calls == (
        "let hall1 := Lockers.create 2",
        "let some (_, hall2) := Lockers.rent hall1",
        "let some (_, hall3) := Lockers.rent hall2",
        "let some hall4 := Lockers.release hall3 1",
        "Lockers.rent hall4",
    )
    assert (mismatch.source, mismatch.lean) == ("some (1, _)", "some (0, _)")

    findings = [finding for compared in found.values() for finding in compared.findings]
    for finding in findings:
        task = task.apply(pin_mismatch(task, finding))
    assert task.text(TEST).count("#guard") == len(findings) > 2
    with pytest.raises(StudioError, match="did not evaluate to `true`"):
        Workbench(task, Job()).require_built([TEST])
    Workbench(replaced(task, IMPL, wrong, right), Job()).require_built([TEST])


def test_requires_sets_inputs_aside_and_too_few_inputs_are_no_agreement(lockers):
    task = replaced(lockers, BRIDGE, "return Lockers(size)", "return Lockers(min(size, 5))")
    task = replaced(task, BRIDGE, "return number in hall", "while number:\n        pass\n    return 0 in hall")
    task = replaced(task, BRIDGE, "hall.release(number)", "hall.relase(number)")
    requires = (
        "def requires_create(size):\n    return size <= 5\n"
        "def requires_isRented(hall, number):\n    return hall.vacancies == 2\n"
    )
    found = comparisons(task.with_texts({BRIDGE: task.text(BRIDGE) + requires}))
    assert not any(comparison.mismatches for comparison in found.values())
    assert found["vacancies"].agrees and found["rent"].agrees
    assert not found["isRented"].agrees and "inputs passed a limit" in found["isRented"].reason
    # A slip of the bridge must not pass for the `none` that raising stands for.
    assert found["release"].reason.startswith(f"bridge.py:{line_of(task, 'relase')}: AttributeError")


def test_an_api_that_cannot_be_compared_says_why(lockers):
    bridge = (
        "STATES = ['Hall']\n"
        "def create(size): return size\n"
        "def isRented(hall): return False\n"
        "def vacancies(hall): return hall\n"
        "def requires_vacancies(hall): return hall == 1\n"
        "def release(hall, number): return None\n"
        "def requires_release(hall, number): return False\n"
    )
    found = comparisons(lockers.with_texts({BRIDGE: bridge}))
    assert {name: found[name].reason for name in ("isRented", "rent", "release", "vacancies")} == {
        "isRented": "the number of its arguments is 1 in bridge.py, and 2 in Lean",
        "rent": "bridge.py has no function `rent`",
        "release": "`requires_release` held for no input",
        "vacancies": "`requires_vacancies` held for only 1 of the inputs tried",
    }


def test_a_package_that_the_source_lacks_is_named(tmp_path):
    for name in ("lockers", "lockers.curation"):
        shutil.copytree(bundled("tasks") / name, tmp_path / name)
    source = tmp_path / "lockers.curation/source/lockers.py"
    source.write_text(source.read_text().replace("import heapq", "import absent_heaps as heapq"))
    task = read_task(tmp_path / "lockers")
    task = task.with_texts({BRIDGE: task.text(BRIDGE) + "def requires_create(size):\n    return size < 9\n"})
    assert (
        "failed at line 3: ModuleNotFoundError: No module named 'absent_heaps'" in comparisons(task)["release"].reason
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def rent(hall):", "def rent(hall)", "SyntaxError"),
        ("from lockers import", "from locker import", "No module named 'locker'"),
        ('STATES = ["Hall"]', 'STATES = ["Hal"]', "`STATES` has `Hal`"),
        ('STATES = ["Hall"]', 'STATES = "Hall"', "must be a list"),
    ],
)
def test_a_bridge_that_does_not_load_is_an_error_at_its_line(lockers, old, new, cause):
    with pytest.raises(InputError, match=cause) as error:
        compare_task(replaced(lockers, BRIDGE, old, new), Job())
    assert (error.value.file, error.value.line) == (BRIDGE, line_of(lockers, old))
