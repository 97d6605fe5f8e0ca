import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.lean.job import Job
from studio.operations.source import importing
from studio.operations.source.comparison import compare_task
from studio.sources.fetching import Origin
from studio.task.links import BRIDGE
from studio.task.saving import write_files
from studio.task.skeletons import settled, with_body
from tests.support import demo_task, faults, replaced

pytestmark = pytest.mark.xdist_group("skeletons")
IMPL, TEST = "Marks/Impl/Marks.lean", "Marks/Test.lean"
SOURCE = """\
import absent_package


def _rounded_half(n):
    return round(n * 0.5)


def grade(points: int) -> int:
    '''Half the points, and at least one.

    >>> grade(8)
    4
    '''
    half = _rounded_half(points)
    return max(half, 1)


def mean(marks):
    '''The mean, rounded down.

    >>> mean([2, 5])
    3
    '''
    print(marks)
    return int(sum(marks) * 1.0 // len(marks))


if True:
    def scale(n: int):
        return n
else:
    def scale(n: int):
        return 2 * n


class Register:
    def __init__(self, formatter=absent_package):
        self._seen = {}
        self._count = lambda: len(self._seen)

    def enter(self, names: set[str]):
        self._seen.update({name: object() for name in names})

    def __len__(self):
        return self._count()
"""


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skeletons")
    write_files(folder / "source", {"marks.py": SOURCE.encode()})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STUDIO_DATA_DIR", str(folder / "data"))
        return importing.import_source(Origin(str(folder / "source")), folder / "marks", Job())


def pending(task):
    report = check_task(task, options=CheckOptions(quick=True))
    return {name for code, name in faults(report) if code == "source.pending"}


def test_a_skeleton_has_its_types_its_doc_its_obstacles_and_guards_that_wait(imported):
    links, task = {link.name: link for link in imported.links}, imported.task
    assert {api.name: api.type for _, api in task.manifest.apis}["mean"] == "(marks : List Int) → Except Py.Error Int"
    assert "/-- The mean, rounded down. -/" in task.text(IMPL) and "@todo" not in task.text(IMPL)
    assert links["mean"].refusal == "line 24: it does input or output; line 25: it uses a `float`"
    assert "-- !curation @waits #guard Marks.mean [2, 5] == .ok 3\n" in task.text(TEST)
    assert not links["scale"].refusal and len([link for link in imported.links if link.name == "scale"]) == 1


def test_the_rest_is_drafted_around_a_helper_and_waits_for_it(imported):
    links, task = {link.name: link for link in imported.links}, imported.task
    assert not links["grade"].refusal and links["_rounded_half"].is_skeleton
    assert "_rounded_half" in pending(task) and "grade" not in pending(task)
    written = with_body(task, "roundedHalf", "def roundedHalf (n : Int) : Int := n / 2\n")
    assert "_rounded_half" not in pending(written)
    assert "\n#guard Marks.grade 8 == 4\n" in settled(written).text(TEST)
    assert "@waits #guard Marks.mean" in settled(written).text(TEST)


def test_a_check_runs_the_guards_of_a_body_once_it_is_written(imported):
    task = replaced(imported.task, IMPL, "fun marks => sorry", "fun _ => .ok 0")
    report = check_task(replaced(task, "manifest.json", ',\n    "codeproof"', ""))
    line = task.text(TEST).split("\n").index("-- !curation @waits #guard Marks.mean [2, 5] == .ok 3") + 1
    assert [each.line for each in report.blockers if each.file == TEST] == [line]
    assert ("source.pending", "mean") not in faults(report) and ("source.mismatch", "mean") in faults(report)


def test_a_model_of_a_class_is_compared_through_the_first_bridge_and_survives_a_new_draft(imported):
    task = replaced(
        imported.task, IMPL, "structure Register where\n", "structure Register where\n  names : List String\n"
    )
    for old, new in (
        ("  sorry\n-- !benchmark @end code def=makeRegister", "  ⟨[]⟩\n-- !benchmark @end code def=makeRegister"),
        ("fun self names => sorry", "fun self names => ⟨self.names ++ names⟩"),
        ("fun self => sorry", "fun self => self.names.length"),
    ):
        task = replaced(task, IMPL, old, new)
    task = importing.draft(task, Job()).task
    assert not {name for name in pending(task) if name.startswith("Register")}
    assert "self.enter({*names})" in task.text(BRIDGE)
    (mismatch,) = next(
        each.comparison for each in compare_task(task, Job()) if each.comparison.name == "len"
    ).mismatches
    assert (mismatch.source, mismatch.lean) == ("1", "2") and len(mismatch.calls) <= 4


def test_a_bridge_is_completed_with_the_apis_that_it_lacks(imported):
    task = imported.task.with_texts({BRIDGE: "def grade(points):\n    return 1\n"})
    text = task.apply(importing.write_bridge(task, Job())).text(BRIDGE)
    assert text.startswith("def grade(points):\n    return 1\n\n\nimport marks\n") and text.count("def grade") == 1
    assert "def mean(marks_):\n    return marks.mean(marks_)\n" in text


def test_an_api_without_a_link_gets_a_stub_of_its_arity():
    apis = {"both": ("(a b : Nat) → List (Nat → Nat) → Nat", "fun a _ _ => a"), "zero": ("Nat", "0")}
    task = demo_task(apis, {})
    text = task.apply(importing.write_bridge(task, Job())).text(BRIDGE)
    assert "def both(argument1, argument2, argument3):  # (a b : Nat)" in text and "def zero():" in text
