import pytest

from studio.analysis.task_analysis import TaskAnalysis
from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.trying.implementations import try_implementation
from studio.operations.trying.specs import add_spec, try_spec
from tests.support import SPEC, proof_task

TASK = proof_task(
    {"half": ("Nat → Nat", "fun n => n / 2"), "succ": ("Nat → Nat", "fun n => n + 1")},
    {"spec_small": "∀ n, impl.demo.half n ≤ n", "spec_even": "∀ n, impl.demo.half (double n) = n"},
    spec_prelude="def Arithmetic.double (n : Nat) := 2 * n\nopen Arithmetic",
)
pytestmark = pytest.mark.xdist_group("trying")


@pytest.fixture(scope="module")
def analysis():
    with TaskAnalysis() as warm:
        yield warm


@pytest.mark.parametrize(
    ("statement", "proves", "verdict", "codes"),
    [
        ("∀ n, impl.demo.half (double n + 1) = n", False, "tested", []),
        ("∀ n, impl.demo.half (double n + 1) = n", True, "proved", []),
        ("∀ n, impl.demo.half n < n", False, "refuted", []),
        ("∀ n, impl.demo.half n < n", True, "unsatisfiable", []),
        ("∀ n : Nat, n < 0 → impl.demo.half n = 7", False, "vacuous", []),
        ("∀ n, Demo.half n ≤ n", False, "tested", ["spec.bypass"]),
        ("∀ n : Nat, n ≤ n", False, "tested", ["spec.trivial"]),
        ("∀ n, 0 ≤ impl.demo.half n", True, "proved", ["spec.trivial"]),
        ("impl.demo.half 2 = sorry", True, "unknown", []),
    ],
)
def test_a_statement_gets_the_verdict_that_a_check_would_give(analysis, statement, proves, verdict, codes):
    tried = try_spec(TASK, Job(), statement, analysis, proves=proves)
    assert (tried.result.verdict, [finding.code for finding in tried.findings]) == (verdict, codes)
    assert tried.result.certified == (verdict not in ("tested", "unknown"))


def test_it_says_which_survivors_it_kills(analysis):
    def kills(statement):
        return {survivor.is_killed for survivor in try_spec(TASK, Job(), statement, analysis).survivors}

    assert kills("∀ n, impl.demo.half (double n + 1) = n") == {True}
    assert kills("impl.demo.half 0 = 0") == {False}
    assert kills("∀ n, impl.demo.half n < n") == set()
    assert kills("∀ n, n < impl.demo.succ n") == {True, False}  # no spec of the task speaks of this API


def test_an_axiom_among_the_helpers_certifies_nothing(analysis):
    tried = try_spec(TASK, Job(), "∀ n, impl.demo.half n ≤ oracle n", analysis, "axiom oracle : Nat → Nat", proves=True)
    assert (tried.result.verdict, tried.result.certified) == ("unknown", False)


@pytest.mark.parametrize(
    ("statement", "helpers", "message"),
    [
        ("True ∧\r\n  nope", "", "statement:2: Unknown identifier `nope`"),
        ("f = 1", "def g := 1\ndef f : Nat := nope", "helpers:2: Unknown identifier `nope`"),
        ("(True", "", "statement:1: unexpected end of the text"),
        ("def spec_x (impl : RepoImpl) : Prop := True", "", "statement: give only a term"),
        ("True\nend Open", "namespace Open", "helpers: they must close"),
    ],
)
def test_an_error_is_placed_in_the_callers_own_text(analysis, statement, helpers, message):
    with pytest.raises(InputError) as raised:
        try_spec(TASK, Job(), statement, analysis, helpers)
    assert str(raised.value).startswith(message)


def test_an_added_spec_stands_outside_a_namespace_that_its_file_leaves_open(analysis):
    task = TASK.with_texts({SPEC: TASK.text(SPEC) + "namespace Late\ndef odd (n : Nat) := 2 * n + 1\n"})
    added = task.apply(
        add_spec(task, Job(), "spec_odd", "∀ n, impl.demo.half (odd n) = n", "It rounds down.", analysis)
    )
    assert [spec.name for _, spec in added.manifest.specs][-1] == "spec_odd"
    assert try_spec(added, Job(), "_root_.spec_odd impl", analysis).result.verdict == "tested"


def test_other_code_is_run_against_the_specs(analysis):
    def tried(code, helpers=""):
        return try_implementation(TASK, Job(), "half", code, analysis, helpers)

    rounding_up = tried("fun n => (n + 1) / 2")
    assert rounding_up.survives and rounding_up.difference == "At n = 1 it gives 1, and the reference 0"
    (rejection,) = tried("id").rejections
    assert (rejection.spec, rejection.counterexample.assignment) == ("spec_even", (("n", "1"),))
    same = tried("slowly", "def slowly : Nat → Nat\n  | n + 2 => slowly n + 1\n  | _ => 0")
    assert (same.survives, same.difference, same.rejections) == (False, "", ())
    with pytest.raises(InputError, match="sorry"):
        tried("fun _ => sorry")
