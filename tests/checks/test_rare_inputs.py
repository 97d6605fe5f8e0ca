"""Specs that are false only on inputs which chance seldom gives. They share one task, so that Lean starts once."""

import pytest

from studio.analysis.checking import check_task
from studio.checks.verdicts import show_assignment
from tests.support import proof_task, through_impl

PRELUDE = """
structure Stack where
  items : List Nat
  size : Nat
  total : Nat
def Stack.Ok (s : Stack) : Prop := s.size = s.items.length ∧ s.total = 7 * s.items.sum + 3 * s.size
def block : Nat := 12 * 4
"""
APIS = {
    "larger": ("Float → Float → Float", "fun a b => if a < b then b else a"),
    "middle": ("Float32 → Float32 → Float32", "fun a b => (a + b) / 2"),
    "plus": ("Float → Float", "fun a => a + 0"),
    "total": ("List Nat → Nat", "fun xs => (xs.take 24).sum"),
    "fuelled": ("List Nat → Nat", "addUp 1000"),
    "clip": ("Array Int → Array Int", "fun xs => xs.extract 0 block"),
    "shout": ("String → String", "fun s => String.ofList (s.toList.take 200)"),
    "magic": ("Nat → Nat → Nat", "fun a b => if 3 * a + 11 = 9002 ∧ b = a + 517 then 0 else a + b"),
    "idle": ("Nat → Nat", "fun n => if n * n % 4 = 2 then 0 else n"),
    "blank": ("Stack", "⟨[], 0, 0⟩"),
    "push": ("Stack → Nat → Stack", "fun s x => ⟨x :: s.items, (s.size + 1) % 40, s.total + 7 * x + 3⟩"),
}
HELPERS = "def addUp : Nat → List Nat → Nat | fuel + 1, x :: xs => x + addUp fuel xs | _, _ => 0"
# The statement, and a part of the smallest input that breaks it.
FALSE = {
    "spec_nan": ("∀ a b, a ≤ larger a b", "NaN"),
    "spec_infinite": ("∀ a b, a == a → b == b → larger a b - larger a b == 0", "∞"),
    "spec_huge": ("∀ a, a.isFinite → (middle a a).isFinite", "e38"),
    "spec_minus_zero": ("∀ a, (plus a).toBits = a.toBits", "a = -0.0"),
    "spec_taken": ("∀ xs, total xs = xs.sum", "List.replicate 24 0 ++ [1]"),
    "spec_fuel": ("∀ xs, fuelled xs = xs.sum", "List.replicate 1000 0 ++ [1]"),
    "spec_computed": ("∀ xs, (clip xs).size = xs.size", "List.replicate 49 0"),
    "spec_text": ("∀ s, (shout s).length = s.length", "List.replicate 201 'a'"),
    "spec_ordered": ("∀ xs : List Nat, xs.Pairwise (· < ·) → total xs = xs.sum", "25"),
    "spec_branch": ("∀ a b, magic a b = a + b", "a = 2997, b = 3514"),
    "spec_deep": ("∀ (s : Stack) x, s.Ok → (push s x).Ok", "size := 39"),
}
TRUE = {
    "spec_idle": "∀ n, idle n = n",
    "spec_built": "∀ (s : Stack) x, s.Ok → 3 < s.size → (push s x).items.length = s.size + 1",
}
pytestmark = pytest.mark.xdist_group("rare inputs")


@pytest.fixture(scope="module")
def report():
    statements = TRUE | {name: text for name, (text, _) in FALSE.items()}
    return check_task(proof_task(APIS, through_impl(statements, APIS), prelude=PRELUDE, helpers=HELPERS))


@pytest.mark.parametrize("name", FALSE)
def test_a_spec_that_is_false_on_a_rare_input_is_refuted_in_the_kernel(report, name):
    result = report.spec(name)
    assert result.verdict in ("refuted", "unsatisfiable")
    assert FALSE[name][1] in show_assignment(result.counterexample.assignment)
    assert result.certified


def test_states_that_the_apis_build_meet_an_invariant(report):
    assert report.spec("spec_built").samples >= 20


def test_the_branches_that_no_input_reached_are_listed(report):
    coverage = {matrix.api: matrix.coverage for matrix in report.grids}
    assert (coverage["magic"].branches, coverage["magic"].unreached) == (2, ())
    assert [(branch.definition, branch.condition) for branch in coverage["idle"].unreached] == [
        ("Demo.idle", "`n * n % 4 = 2` holds")
    ]
