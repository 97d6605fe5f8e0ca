"""Holes in the specs, and room that they leave on purpose. The APIs share one task, so that Lean starts once."""

import pytest

from studio.analysis.checking import check_task
from tests.support import TEST, proof_task, through_impl

PRELUDE = """
structure Line where
  front : List Nat
  back : List Nat
  size : Nat
def Line.items (q : Line) : List Nat := q.front ++ q.back.reverse
def Line.Ok (q : Line) : Prop := q.size = q.items.length ∧ (q.front = [] → q.back = [])
structure Ring where
  cells : Array Nat
  head : Nat
  count : Nat
def Ring.items (r : Ring) : List Nat := (List.range r.count).map fun i => r.cells.getD ((r.head + i) % 4) 0
def Ring.Ok (r : Ring) : Prop := r.cells.size = 4 ∧ r.head < 4 ∧ r.count ≤ 4
"""
WEAK = {
    "pairs": ("Nat → Nat", "fun n => n / 2", "∀ n, n % 2 = 0 → 2 * pairs n = n"),
    "pages": (
        "Nat → Nat → Nat",
        "fun items width => (items + width - 1) / width",
        "∀ n w, 1 < w → n ≤ pages n w * w ∧ pages n w * w < n + w",
    ),
    "cube": ("Nat → Nat", "fun n => n * n * n", "∀ n, n < 100 → cube n = n ^ 3"),
    "before": (
        "Nat × Nat → Nat → Bool",
        "fun (a, b) c => max a b < c",
        "∀ a b c, (c ≤ max a b → before (a, b) c = false) ∧ (a ≤ b → b < c → before (a, b) c = true)",
    ),
    "peak": (
        "List Nat → Nat",
        "fun xs => xs.idxOf (xs.foldl max 0)",
        "∀ xs : List Nat, xs ≠ [] → xs[peak xs]? = xs.max?",
    ),
    "rejoin": (
        "Line → Nat → Line",
        "fun q x => if q.front = [] then ⟨[x], [], 1⟩ else ⟨q.front, x :: q.back, q.size + 1⟩",
        "∀ (q : Line) x, q.Ok → (rejoin q x).items = q.items ++ [x] ∧ (rejoin q x).size = q.size + 1",
    ),
    "stamp": (
        "Array Nat → Array Nat",
        "fun xs => xs.set! 7 516",
        "∀ (xs : Array Nat) i, 8 ≤ xs.size → i < xs.size → (stamp xs)[i]? = if i = 7 then some 516 else xs[i]?",
    ),
}
SOUND = {
    "fresh": ("Ring", "⟨Array.replicate 4 0, 0, 0⟩", "(fresh).Ok ∧ (fresh).items = []"),
    "skip": (
        "Ring → Ring",
        "fun r => if r.count = 0 then r else ⟨r.cells, (r.head + 1) % 4, r.count - 1⟩",
        "∀ r : Ring, r.Ok → (skip r).Ok ∧ (skip r).items = r.items.tail",
    ),
    "join": (
        "Line → Nat → Line",
        "fun q x => if q.front = [] then ⟨[x], [], 1⟩ else ⟨q.front, x :: q.back, q.size + 1⟩",
        "∀ (q : Line) x, q.Ok → (join q x).Ok ∧ (join q x).items = q.items ++ [x]",
    ),
    "top": (
        "List Int → Int",
        "fun xs => xs.foldl max (xs.headD 0)",
        "(∀ xs : List Int, xs ≠ [] → top xs ∈ xs) ∧ ∀ (xs : List Int) x, x ∈ xs → x ≤ top xs",
    ),
    "share": (
        "Nat → Nat → Nat",
        "fun a b => a / b",
        "∀ a b, b ≠ 0 → share a b * b ≤ a ∧ a < share a b * b + b",
    ),
    "wrap": (
        "Nat → Nat → Nat",
        "fun a m => (a + 1) % m",
        "∀ a m, wrap (a + m) m = wrap a m ∧ (1 < m → a < m → wrap a m = if a + 1 = m then 0 else a + 1)",
    ),
    "sort": (
        "List Nat → List Nat",
        "fun xs => xs.mergeSort",
        "(∀ xs x, (sort xs).count x = xs.count x) ∧ ∀ xs i j, i < j → j < xs.length → (sort xs)[i]! ≤ (sort xs)[j]!",
    ),
    "bucket": ("Nat → Nat", "fun n => n % 16", "∀ n, (n < 16 → bucket n = n) ∧ bucket (n + 16) = bucket n"),
    "mirror": (
        "List Nat → List Nat",
        "fun xs => xs.reverse",
        "(∀ x, mirror [x] = [x]) ∧ ∀ xs ys, mirror (xs ++ ys) = mirror ys ++ mirror xs",
    ),
}
GUARDS = "open Demo\n#guard pages 5 1 == 5\n#guard bucket 3500 == 12\n#guard mirror [5, 1, 9, 7] == [7, 9, 1, 5]\n"
pytestmark = pytest.mark.xdist_group("weakness")


@pytest.fixture(scope="module")
def report():
    apis = {name: (type_, code) for name, (type_, code, _) in (WEAK | SOUND).items()}
    specs = {f"spec_{name}": statement for name, (_, _, statement) in (WEAK | SOUND).items()}
    task = proof_task(apis, through_impl(specs, apis), prelude=PRELUDE)
    return check_task(task.with_texts({TEST: task.text(TEST) + GUARDS}))


def weakness(report, api):
    return next((found for found in report.findings if (found.code, found.subject) == ("api.weak", api)), None)


def matrix_of(report, api):
    return next(matrix for matrix in report.grids if matrix.api == api)


@pytest.mark.parametrize("api", WEAK | SOUND)
def test_a_hole_is_reported_and_room_is_not(report, api):
    assert (weakness(report, api) is not None) == (api in WEAK)


@pytest.mark.parametrize(("api", "region"), [("pairs", "on odd numbers"), ("pages", "where `width < 2`")])
def test_inputs_that_no_spec_covers_are_described(report, api, region):
    assert weakness(report, api).message.startswith(f"nothing constrains `{api}` {region}")


def test_survivors_are_given_their_cause(report):
    (survivors,) = matrix_of(report, "stamp").survivors_by_cause
    assert survivors[0].cause == "the specs leave open the length of the result"


def test_the_premises_that_were_taken_for_a_precondition_are_shown(report):
    assert [matrix_of(report, api).assumed for api in ("join", "share", "pages")] == [("q.Ok",), ("b ≠ 0",), ()]
    assert any(mutant.is_within_room for mutant in matrix_of(report, "share").mutants)
