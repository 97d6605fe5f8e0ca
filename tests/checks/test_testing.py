"""Verdicts for specs of many shapes. They share one task, so that Lean starts once."""

import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks.verdicts import show_assignment
from studio.lean.job import Job
from tests.support import case, proof_task

PRELUDE = """
inductive Tree (α : Type) | leaf | node (left : Tree α) (value : α) (right : Tree α)
def Tree.size {α : Type} : Tree α → Nat | .leaf => 0 | .node l _ r => l.size + 1 + r.size
inductive Rose | mk (children : List Rose)
inductive Vec : Nat → Type | nil : Vec 0 | cons {n : Nat} (head : Nat) (tail : Vec n) : Vec (n + 1)
structure Span where
  low : Nat
  high : Nat
  ordered : low ≤ high
structure Cursor where
  size : Nat
  index : Fin size
inductive Even : Nat → Prop | zero : Even 0 | step (n : Nat) : Even n → Even (n + 2)
opaque secret : Nat → Nat
"""
APIS = {
    "same": ("Nat → Nat", "fun n => n"),
    "odd": ("Nat → Nat", "fun n => if n = 3 * 1777 then 0 else n"),
    "flip": ("{α : Type} → List α → List α", "fun xs => xs.reverse"),
    "spin": ("Nat → Nat", "forever"),
    "dive": ("Nat → Nat", "deeper"),
    "tally": ("Nat → Nat", "fun n => (List.range n).foldl (fun total k => total + 2 * k + 1) 0"),
    "climb": ("Nat → Nat", "fun n => sumTo (if n < 500 then n else 400000)"),
    "hog": ("Nat → Nat", "fun n => (List.range (n + 10 ^ 11)).length"),
}
HELPERS = """
partial def forever (n : Nat) : Nat := if n < 2 then n else forever n
def sumTo : Nat → Nat | 0 => 0 | n + 1 => sumTo n + n + 1
partial def deeper (n : Nat) : Nat := deeper (n + 1) + 1
"""
# The statement, and the smallest input that breaks it.
FALSE = {
    "spec_tree": ("∀ t : Tree Bool, same t.size = 0", "t = .node .leaf false .leaf"),
    "spec_nested": ("∀ r : Rose, match r with | .mk c => same c.length = 0", "r = .mk [.mk []]"),
    "spec_family": ("∀ (n : Nat) (_v : Vec n), same n < 1", "_v = .cons 0 .nil, n = 1"),
    "spec_invariant": ("∀ s : Span, same s.low = s.high", "s = ⟨0, 1, by decide⟩"),
    "spec_dependent": ("∀ c : Cursor, same c.index = 0", "c = { size := 2, index := ⟨1, by decide⟩ }"),
    "spec_subtype": ("∀ n : { n : Nat // 4 < n }, same n.val < 5", "n = ⟨5, by decide⟩"),
    "spec_fin": ("∀ (n : Nat) (i : Fin n), same i.val = 0", "n = 2, i = 1"),
    "spec_word": ("∀ w : UInt32, same w.toNat < (w + 1).toNat", "w = 4294967295"),
    "spec_signed": ("∀ w : Int8, same w.toInt.natAbs < 128", "w = -128"),
    "spec_text": ("∀ s : String, same s.utf8ByteSize = s.length", None),
    "spec_function": ("∀ f : Nat → Bool, f (same 0) = false", "f = fun _ => true"),
    "spec_polymorphic": ("∀ (α : Type) (xs : List α), flip xs = xs", None),
    "spec_literal": ("∀ n, odd n = n", "n = 5331"),
    "spec_conjunct": ("(∀ n, same n = n) ∧ ∀ a b, a = b + 700 → same a < 700", "b = 0, a = 700"),
    "spec_iff": ("∀ n, same n < 3 ↔ ∃ m, m < 2 ∧ n = m", "n = 2"),
}
TRUE = {
    "spec_solved": "∀ a b c, a = 1000 * b + 17 → c ∈ List.range a → same c < a",
    "spec_witness": "∀ n, ∃ k, same n * 6 = 3 * k",
    "spec_inductive": "∀ n, n < 200 → Even n → same n % 2 = 0",
    "spec_slow": "∀ n, tally n = n * n",
    "spec_deep": "∀ n, climb n * 2 % 2 = 0",
    "spec_finite": "∀ a b : Bool, flip [a, b] = [b, a]",
}
UNKNOWN = {
    "spec_loops": ("∀ n, spin n = n", "did not finish"),
    "spec_overflows": ("∀ n, dive n = n", "the reference"),
    "spec_exhausts": ("∀ n, hog n = n", "the reference"),
    "spec_opaque": ("∀ n, same (secret n) = 0", "`secret`"),
    "spec_no_witness": ("∀ n, ∃ m, same m * m * m = n * n + 1", "no witness"),
}


@pytest.fixture(scope="module")
def report():
    statements = TRUE | {name: text for name, (text, _) in (FALSE | UNKNOWN).items()}
    for api in APIS:
        statements = {name: text.replace(f"{api} ", f"impl.demo.{api} ") for name, text in statements.items()}
    return check_task(proof_task(APIS, statements, prelude=PRELUDE, helpers=HELPERS))


pytestmark = pytest.mark.xdist_group("testing")


@pytest.mark.parametrize("name", FALSE)
def test_a_false_spec_is_refuted_in_the_kernel_at_its_smallest_input(report, name):
    result = report.spec(name)
    assert result.verdict in ("refuted", "unsatisfiable")
    assert result.certified
    assert "native_decide" not in result.proof
    assert FALSE[name][1] in (None, show_assignment(result.counterexample.assignment))


@pytest.mark.parametrize("name", TRUE)
def test_a_true_spec_is_exercised(report, name):
    result = report.spec(name)
    assert result.verdict in ("proved", "tested")
    assert result.samples >= (4 if name == "spec_finite" else 20)


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_cannot_be_shown_is_unknown_with_its_reason(report, name):
    assert report.spec(name).verdict == "unknown"
    assert UNKNOWN[name][1] in report.spec(name).reason


def test_a_counterexample_shows_both_sides(report):
    assert "odd n = n\n    odd n  is  0" in report.spec("spec_literal").counterexample.describe()


def test_the_same_seed_gives_the_same_report_from_nothing_however_many_workers_share_the_work():
    task, options = case("wrong-reference"), CheckOptions(use_cache=False, seed=5)
    alone, shared = (check_task(task, Job(parallelism=workers), options) for workers in (1, 3))
    assert alone == shared


def test_a_total_reference_that_is_slow_on_large_inputs_is_tested_on_smaller_ones(report):
    result = report.spec("spec_slow")
    assert result.verdict == "tested"
    assert "tested on numbers up to" in result.reason
    assert not any(finding.subject == "spec_slow" or finding.code.startswith("check.") for finding in report.blockers)


def test_a_spent_budget_says_so():
    report = check_task(case("sound-sort"), options=CheckOptions(budget_seconds=0, seed=77))
    assert not report.complete
    assert all(spec.verdict == "proved" or spec.reason == "the time budget ran out" for spec in report.specs)
