"""Specs that hold, and yet say nothing, say it twice, or say it of a default. They share one task."""

import pytest

from studio.analysis.checking import check_task
from tests.support import proof_task, through_impl

PRELUDE = """
def Keeps (s t : List Nat) (slot : Nat) : Prop := slot ≠ 0 → t[slot]? = s[slot]?
def Above (a b : Nat) : Prop := b ≤ a
"""
SPEC_PRELUDE = "def mean (xs : List Nat) : Nat := xs.sum / xs.length"
APIS = {
    "least": ("List Nat → Nat", "fun xs => xs.foldl min (xs.headD 0)"),
    "bump": ("List Nat → List Nat", "fun xs => xs.map (· + 1)"),
    "shift": ("Array Int → Array Int", "fun xs => xs.extract 1 ++ #[0]"),
    "scale": ("Nat → Nat → Nat", "fun a b => a * b + a"),
    "twice": ("List Nat → List Nat", "fun xs => xs.flatMap fun x => [x, x]"),
    "place": ("List Nat → Option Nat", "fun xs => xs.idxOf? 0"),
    "origin": ("Nat × List Nat", "(0, [])"),
    "small": ("Nat → Bool", "fun n => n * n < 50"),
}
# By the finding that each should have. None has any other.
SPECS = {
    "spec.trivial": {
        "spec_arrow": "∀ xs : List Nat, xs ≠ [] → ∃ i, i < xs.length → xs[i]? = some (least xs)",
        "spec_late_bound": "∀ a b, ∃ top, scale a b < top",
        "spec_late_factor": "∀ xs, ∃ c, (bump xs).length ≤ c + xs.length",
        "spec_late_range": "∀ xs, ∃ low high, low ≤ least xs ∧ least xs < high",
        "spec_late_ceiling": "∀ xs, ∃ top, ∀ y ∈ bump xs, y ≤ top",
        "spec_empty_run": "∃ run : List Nat, ∀ n ∈ run, small n = true",
        "spec_elsewhere": "∀ xs, ∃ i, place xs = some i → xs[i]? = some 0",
        "spec_itself": "∀ xs, ∃ ys, bump xs = ys",
    },
    "spec.partly_vacuous": {
        "spec_helper": "∀ xs, (bump xs).length = xs.length ∧ Keeps xs (bump xs) 0",
        "spec_against_outer": "∀ a b, 0 < b → a ≤ scale a b ∧ (b = 0 → scale a b = 7)",
        "spec_no_member": "∀ xs : List Nat, least xs ≤ xs.sum ∧ (xs = [] → ∀ x ∈ xs, least xs = x)",
        "spec_dead_branch": "∀ n : Nat, if n < 0 then small n = false else (small n = true → n < 8)",
    },
    "spec.default_value": {
        "spec_next": "∀ (xs : Array Int) i, i < xs.size → (shift xs)[i]! = xs[i + 1]!",
        "spec_own_default": "∀ (xs : Array Int) i, i < xs.size → (shift xs)[i]? = some (xs.getD (i + 1) 0)",
        "spec_head": "∀ xs : List Nat, least xs ≤ xs.head!",
        "spec_in_all": "∀ xs : List Nat, (List.range (xs.length + 1)).all fun i => xs[i]! ≤ (bump xs)[i]!",
        "spec_mean": "∀ xs, least xs ≤ mean xs",
    },
    "spec.gives_code": {
        "spec_map": "∀ xs : List Nat, xs.map (· + 1) = bump xs",
        "spec_flat": "∀ xs : List Nat, twice xs = xs.flatMap fun y => [y, y]",
        "spec_test": "∀ n, small n = true ↔ n * n < 50",
    },
    "": {
        "spec_grows": "∀ a b, 0 < a → 1 < b → Above (scale a b) b",
        "spec_occurs": "∀ xs : List Nat, xs ≠ [] → ∃ i, i < xs.length ∧ xs[i]! = least xs",
        "spec_guarded": "∀ (xs : List Nat) i, xs[i]! = 3 → i < xs.length → (bump xs)[i]! = 4",
        "spec_padded": "∀ (xs : List Nat) i, xs.getD i 0 ≤ (bump xs).getD i 0",
        "spec_by_cases": "∀ a b, match b with | 0 => scale a b = a | c => scale a b / c ≥ a",
        "spec_rare_clause": "∀ a b, a ≤ scale a b ∧ (a * a = 1234321 → 0 < scale a b)",
    },
    "spec.duplicate": {
        "spec_renamed": "∀ x y, 0 < x → 1 < y → Above (scale x y) y",
        "spec_reordered": "∀ y x, y > 1 ∧ x > 0 → scale x y ≥ y",
    },
}
pytestmark = pytest.mark.xdist_group("statements")


@pytest.fixture(scope="module")
def report():
    statements = {name: text for specs in SPECS.values() for name, text in specs.items()}
    return check_task(proof_task(APIS, through_impl(statements, APIS), prelude=PRELUDE, spec_prelude=SPEC_PRELUDE))


def findings_of(report, name):
    return [finding for finding in report.findings if finding.subject == name]


@pytest.mark.parametrize(("code", "name"), [(code, name) for code, specs in SPECS.items() for name in specs])
def test_a_spec_has_the_finding_of_its_kind_and_no_other(report, code, name):
    assert " ".join(finding.code for finding in findings_of(report, name)) == code


def test_a_zero_divisor_is_a_remark_and_a_read_past_the_end_a_warning(report):
    (division,), (read,) = findings_of(report, "spec_mean"), findings_of(report, "spec_next")
    assert (division.severity, read.severity) == ("info", "warning")
    assert read.message.startswith("`xs[i + 1]!` reads past the end at xs = #[0], i = 0")


def test_a_finding_names_its_cause(report):
    assert "`spec_grows`" in findings_of(report, "spec_reordered")[0].message
    assert "`0 ≠ 0`" in findings_of(report, "spec_helper")[0].message
    assert "refine ⟨[], ?_⟩" in findings_of(report, "spec_empty_run")[0].evidence
