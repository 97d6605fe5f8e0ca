"""The first repair of each kind of fault. The faults share one task, so that most of each check is in the cache."""

import pytest

from studio.analysis.checking import check_task
from studio.checks.findings import Code
from studio.errors import CancelledError
from studio.lean.job import Job
from studio.operations.validate.repairs import Wanted, best_repairs, find_repairs
from studio.repairs.checking import Comparison
from tests.support import SPEC, faults, proof_task, replaced, through_impl

PRELUDE = """
structure Entry where
  key : Nat
  value : Nat
def Sorted (xs : List Nat) : Prop := xs.Pairwise (· ≤ ·)
"""
APIS = {
    "least": ("List Nat → Nat", "fun xs => xs.headD 0"),
    "lookup": (
        "List Entry → Nat → Option Nat",
        "fun entries k => (entries.find? (·.key == k)).map (·.value)",
    ),
    "clip": ("Nat → Nat", "fun n => if n ≤ 10 then n else 9"),
    "half": ("Nat → Nat", "fun n => n / 2"),
    "pages": ("Nat → Nat → Nat", "fun n w => (n + w - 1) / w"),
    "bump": ("List Nat → List Nat", "fun xs => xs.map (· + 1)"),
}
SPECS = {
    "spec_first": "∀ xs : List Nat, Sorted xs → (xs ≠ [] → least xs ∈ xs) ∧ (xs = [] → least xs = 0)",
    "spec_least": "∀ (xs : List Nat) x, x ∈ xs → least xs ≤ x",
    "spec_found": "∀ es k v, lookup es k = some v → ∃ e ∈ es, e.key = k ∧ e.value = v",
    "spec_finds": "(∀ k, lookup [] k = none) ∧\n  ∀ (es : List Entry) e, e ∈ es → lookup es e.key = some e.value",
    "spec_clip": "∀ n, (n < 10 → clip n = n) ∧ (10 ≤ n → clip n = 9)",
    "spec_clip_grows": "∀ a b, a ≤ b → clip a ≤ clip b",
    "spec_half": "∀ n, 2 * half n < n ∧ n < 2 * half n + 2",
    "spec_half_odd": "∀ n, half (2 * n + 1) = n ∧ half (2 * n) = n",
    "spec_pages": "∀ n w, 1 < w → n ≤ pages n w * w ∧ pages n w * w < n + w",
    "spec_bump": "∀ (xs : List Nat) (i : Nat), (bump xs)[i]? = xs[i]?.map (· + 1)",
    "spec_has": "∀ xs : List Nat, 3 ∈ xs → ∃ i, i < xs.length → (bump xs)[i]? = some 4",
    "spec_next": "∀ (xs : List Nat) i, i < xs.length → xs[i + 1]! ≤ (bump xs)[i + 1]!",
}
FIRST = {
    "spec_least": "∀ (xs : List Nat) x, Sorted xs → x ∈ xs →",
    "spec_finds": "∀ (es : List Entry) e, (es.map (·.key)).Nodup → e ∈ es →",
    "spec_clip": "if n < 10 then n else 9",
    "spec_half": "2 * impl.demo.half n ≤ n ∧",
    "pages": "∀ n w, 0 < w →",
    "spec_has": "∃ i, i < xs.length ∧ ",
    "spec_next": "i + 1 < xs.length →",
}
pytestmark = pytest.mark.xdist_group("kinds of repair")


def mended(task, wanted):
    return task.apply(best_repairs(task, Job(), wanted).edit)


def texts(task):
    return "\n".join(map(task.text, task.documents))


@pytest.fixture(scope="module")
def task():
    made = proof_task(APIS, through_impl(SPECS, APIS), prelude=PRELUDE)
    return made.with_texts({made.manifest.test: made.text(made.manifest.test) + "#guard Demo.pages 5 1 == 5\n"})


@pytest.mark.parametrize("subject", FIRST)
def test_the_first_repair_is_the_one_that_was_meant(task, subject):
    assert FIRST[subject] in texts(mended(task, Wanted(subjects=[subject])))


def test_a_search_can_be_cancelled_at_its_first_repair(task):
    job, found = Job(), []

    def take(repair):
        found.append(repair)
        job.cancel()

    with pytest.raises(CancelledError):
        find_repairs(task, job, Wanted(subjects=["spec_least", "spec_half"]), take)
    assert len(found) == 1


@pytest.mark.parametrize(
    ("new", "objection"),
    [("x ∈ xs → x < 0 →", "it brings spec.vacuous"), ("x ∈ xs → xs.length ≠ 7 →", "the finding on `spec_least` stays")],
)
def test_an_edit_that_hides_a_fault_or_leaves_it_is_refused(task, new, objection):
    before = check_task(task)
    after = check_task(replaced(task, SPEC, "x ∈ xs → impl.demo.least xs ≤", f"{new} impl.demo.least xs ≤"))
    findings = [finding for finding in before.findings if finding.subject == "spec_least"]
    assert Comparison(before, after).objection(findings).startswith(objection)


def test_findings_with_one_cause_are_mended_by_one_edit():
    specs = {f"spec_sum{k}": f"∀ n : Nat, n + {k} = {k} + n" for k in range(5)} | {
        "spec_id": "∀ n, impl.demo.same n = n"
    }
    task = proof_task({"same": ("Nat → Nat", "fun n => n")}, specs)
    (repair,) = find_repairs(task, Job())
    assert (repair.title, len(repair.findings)) == ("Remove 5 specs", 5)
    assert faults(check_task(task.apply(repair.edit))) == set()


def test_a_helper_that_names_an_api_is_given_impl():
    apis = {"double": ("Nat → Nat", "fun n => n + n")}
    helper = "def Doubles (n m : Nat) : Prop := Demo.double n = m\n"
    task = proof_task(apis, {"spec_double": "∀ n, Doubles n (2 * n)"}, spec_prelude=helper)
    text = mended(task, Wanted([Code.SPEC_BYPASS])).text(SPEC)
    assert "def Doubles (impl : RepoImpl) (n m : Nat) : Prop := impl.demo.double n = m" in text
    assert "∀ n, Doubles impl n (2 * n)" in text


def test_room_that_the_specs_leave_on_purpose_is_declared():
    apis = {"inverse": ("Nat → Nat", "fun a => ((List.range 10).find? (a * · % 10 == 1)).getD (a * a % 7)")}
    specs = {"spec_inverse": "∀ a, Nat.gcd a 10 = 1 → a * inverse a % 10 = 1", "spec_small": "∀ a, inverse a < 10"}
    task = mended(proof_task(apis, through_impl(specs, apis)), Wanted())
    assert "def precondition.inverse (a : Nat) : Prop :=\n  a.gcd 10 = 1" in texts(task)


def test_loops_become_recursion_that_agrees_with_them():
    helpers = """partial def upTo (i n : Nat) : List Nat := if i ≤ n then i :: upTo (i + 1) n else []
partial def halvings (n : Nat) : Nat :=
  if n == 0 then 0
  else 1 + halvings (n.log2 * (n.log2 % 2))"""
    apis = {"count": ("Nat → Nat", "fun n => (upTo 1 (n % 50)).length + 0 * halvings n")}
    task = proof_task(apis, {"spec_count": "∀ n, impl.demo.count n = n % 50"}, helpers=helpers)
    after = mended(task, Wanted([Code.SPEC_OPAQUE]))
    assert "partial" not in after.text("Demo/Impl/Core.lean")
    assert "def halvingsFueled (fuel : Nat) (n : Nat) : Nat :=" in texts(after)


@pytest.mark.parametrize(
    ("api", "spec", "added"),
    [
        (
            ("Entry → Entry", "fun e => { e with value := e.value + 1 }"),
            "∀ e, (impl.demo.f e).value = e.value + 1",
            "(impl.demo.f x).key = x.key",
        ),
        (
            ("List (Nat × Bool) → List Bool", "fun xs => xs.map (·.2)"),
            "∀ xs, (impl.demo.f xs).length = xs.length",
            "(impl.demo.f xs)[i]? = xs[i]?.map (·.2)",
        ),
    ],
)
def test_a_weak_api_gets_the_law_of_its_fields_or_items(api, spec, added):
    weak = proof_task({"f": api}, {"spec_f": spec}, prelude=PRELUDE)
    assert added in mended(weak, Wanted([Code.API_WEAK])).text(SPEC)
