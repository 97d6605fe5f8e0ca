"""The deep search for proofs, on one task so that it is built and searched once."""

from dataclasses import replace

import pytest

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions, Effort
from studio.checks.lemmas import used_by
from studio.checks.verdicts import KEPT, SpecResult, Verdict
from studio.grading.schedule import SlotId
from studio.lean.evidence import Lemma
from studio.operations.validate.saved_proofs import keep_proofs, start_proof
from studio.task.curation import PROOFS
from tests.grading.support import grade_copy, statuses
from tests.support import faults, proof_task

pytestmark = pytest.mark.xdist_group("lemmas")
HELPERS = """
def slot (x : Int) : List Int → List Int
  | [] => [x]
  | y :: ys => if y < x then y :: slot x ys else x :: y :: ys
def bitsWith : Nat → Nat → List Bool
  | 0, _ => []
  | fuel + 1, n => if n = 0 then [] else (n % 2 == 1) :: bitsWith fuel (n / 2)
def doubleOnto : Nat → Nat → Nat
  | 0, done => done
  | n + 1, done => doubleOnto n (2 * done)
"""
SUM = "fun n => Id.run do\n    let mut sum := 0\n    for i in [0:n] do\n      sum := sum + i\n    return sum"
APIS = {
    "order": ("List Int → List Int", "fun xs => xs.foldr slot []"),
    "bits": ("Nat → List Bool", "fun n => bitsWith n n"),
    "power": ("Nat → Nat", "fun n => doubleOnto n 1"),
    "below": ("Nat → Nat", SUM),
}
PROVABLE = {
    "spec_ordered": "∀ xs, (impl.demo.order xs).Pairwise (· ≤ ·)",
    "spec_same_items": "∀ xs, (impl.demo.order xs).Perm xs",
    "spec_bits": "∀ n, (impl.demo.bits n).foldr (fun bit v => 2 * v + (if bit then 1 else 0)) 0 = n",
    "spec_power": "∀ n, impl.demo.power n = 2 ^ n",
    "spec_below": "∀ n, 2 * impl.demo.below (n + 1) = n * (n + 1)",
    "spec_nothing": "impl.demo.order [] = []",
}
FERMAT = "∀ n, n.gcd 7 = 1 → impl.demo.power 0 = n ^ 6 % 7"


@pytest.fixture(scope="module")
def searched():
    task = proof_task(APIS, PROVABLE | {"spec_hard": FERMAT}, helpers=HELPERS)
    return task, check_task(task, options=CheckOptions(effort=Effort.DEEP))


def test_sorting_fuel_an_accumulator_and_a_loop_are_proved(searched):
    _, report = searched
    assert {name for name in PROVABLE if report.spec(name).verdict is not Verdict.PROVED} == set()
    assert any("∈ slot" in lemma.statement for lemma in report.spec("spec_ordered").lemmas)
    assert [name for name in PROVABLE if report.spec(name).stock_tactic] == ["spec_nothing"]


def test_proofs_are_kept_with_their_lemmas_and_a_failed_search_starts_the_curators_proof(searched):
    task, report = searched
    hard = report.spec("spec_hard")
    assert hard.verdict is Verdict.TESTED and "⊢" in hard.sketch
    task = task.apply(keep_proofs(task, report, PROVABLE))
    task = task.apply(start_proof(task, "spec_hard", hard))
    rechecked = check_task(task)
    assert {rechecked.spec(name).proof for name in PROVABLE} == {KEPT}
    assert [found.subject for found in rechecked.findings if found.code == "proof.broken"] == ["prove_hard"]


def test_found_proofs_pass_the_grader(searched, tmp_path):
    task, report = searched
    file, stated, bodies = "Demo/Proof/Core.lean", set(), {}
    for name in PROVABLE:
        result, theorem = report.spec(name), name.replace("spec_", "prove_")
        bodies[SlotId(file, "proof_aux", theorem)] = "".join(
            f"{it.text}\n" for it in result.lemmas if it.name not in stated
        )
        bodies[SlotId(file, "proof", theorem)] = "".join(f"  {line}\n" for line in result.proof.split("\n"))
        stated |= {theorem, *(lemma.name for lemma in result.lemmas)}
    graded = statuses(grade_copy(task, "proof", bodies, tmp_path))
    assert {graded[name] for name in PROVABLE} == {"passed"}


def test_a_lemma_whose_name_is_taken_gets_another(searched):
    task, report = searched
    (lemma,) = report.spec("spec_power").lemmas
    task = task.with_texts({PROOFS: f"import Demo.Spec.Core\n\n{replace(lemma, statement='True').text}\n"})
    kept = task.apply(keep_proofs(task, report, ["spec_power"])).text(PROOFS)
    assert f"theorem {lemma.name}' :" in kept and f"{lemma.name}'" in kept.partition("theorem prove_power")[2]


def test_a_spec_that_indexes_with_a_proof_is_searched_without_a_crash():
    helpers = """
def clearOf : List (Int × Int) → List (Int × Int)
  | [] => []
  | shift :: rest => shift :: (clearOf rest).filter (shift.2 < ·.1)
def proper : List (Int × Int) → List (Int × Int)
  | [] => []
  | shift :: rest => if shift.1 < shift.2 then shift :: proper rest else proper rest
"""
    apis = {"rota": ("List (Int × Int) → List (Int × Int)", "fun shifts => clearOf (proper shifts)")}
    apart = (
        "∀ shifts, let out := impl.demo.rota shifts\n"
        "  ∀ i j (hi : i < out.length) (hj : j < out.length), i < j → (out[i]'hi).2 < (out[j]'hj).1"
    )
    task = proof_task(apis, {"spec_apart": apart}, helpers=helpers)
    report = check_task(task, options=CheckOptions(effort=Effort.DEEP))
    assert faults(report) == {("api.weak", "rota")}


def test_a_proof_takes_only_the_lemmas_that_it_rests_on():
    first, spare, second = Lemma("a", "A", "rfl"), Lemma("ab", "B", "rfl"), Lemma("c", "C", "simp [a] -- not ab")
    assert used_by("grind [= c]", [first, spare, second]) == (first, second)


@pytest.mark.parametrize(
    ("proof", "tactic"),
    [
        ("intro n\ntry simp only [canonical] at *\nomega", "omega"),
        ("unfold spec_x; decide +kernel", "decide"),
        ("intro xs\ninduction xs\n· simp_all\n· simp_all", None),
    ],
)
def test_a_spec_that_one_tactic_proves_is_told(proof, tactic):
    assert SpecResult("spec_x", Verdict.PROVED, proof=proof).stock_tactic == tactic
