"""Evidence says what matters, in the curator's own words."""

import json
from dataclasses import replace

import jsonschema
import pytest

from studio.analysis.checking import check_task
from studio.checks.report import report_to_json
from studio.checks.satisfiability import with_blame
from studio.checks.verdicts import KillMatrix, Mutant, SpecResult, Verdict
from studio.folders import bundled
from tests.support import proof_task

pytestmark = pytest.mark.xdist_group("presentation")


@pytest.fixture(scope="module")
def report():
    apis = {
        "below": ("Nat → Nat → Bool", "fun low high => decide (low < high)"),
        "total": ("List Nat → Nat", "fun items => sumFrom 0 items"),
    }
    specs = {
        "spec_below": "∀ a b, a ≤ 128 → impl.demo.below (a * 2) b = true",
        "spec_total": "impl.demo.total [] = 0",
    }
    helper = "def sumFrom : Nat → List Nat → Nat\n  | sum, [] => sum\n  | sum, item :: rest => sumFrom sum rest + item"
    return check_task(proof_task(apis, specs, helpers=helper))


def test_a_statement_is_shown_as_lean_prints_it(report):
    assert report.item("spec_below").statement == "∀ (a b : Nat), a ≤ 128 → impl.demo.below (a * 2) b = true"


def test_the_bundle_is_not_among_the_values_of_a_counterexample(report):
    (fact,) = report.spec("spec_below").counterexample.facts
    assert [term for term, _ in fact.values] == ["below (a * 2) b", "a * 2"]


def test_a_constant_that_passes_a_refuted_spec_casts_no_doubt_on_the_reference(report):
    blame = report.spec("spec_below").blame
    assert blame.startswith("even `fun _ _ => true` passes all the specs of `below`, so testing cannot tell")


def test_one_change_that_passes_every_spec_does_cast_doubt():
    constant = Mutant("always true", (True, False), "fun _ => true", is_degenerate=True)
    changed = Mutant("≤ instead of <", (True, True), "def f :=\n  a ≤ b", reference="def f :=\n  a < b")

    def blamed(*mutants):
        return with_blame(SpecResult("a", Verdict.REFUTED), [KillMatrix("f", ("a", "b"), mutants)], [])

    assert "cannot tell" in blamed(constant).blame
    doubt = blamed(replace(constant, passes=(True, True)), changed)
    assert "the reference may be what is wrong" in doubt.blame
    assert doubt.witness.endswith("  def f :=\n-   a < b\n+   a ≤ b")


def test_a_survivor_is_the_reference_with_one_line_changed(report):
    mutants = {mutant.label: mutant for mutant in report.grids[1].mutants}
    changed = mutants["- instead of +, in sumFrom"]
    assert changed.key == "sumFrom sum rest + item becomes sumFrom sum rest - item"
    assert changed.reference.startswith("def sumFrom :=\n  fun x y =>")
    assert changed.text == changed.reference.replace("+", "-")
    assert (changed.input, changed.results) == ((("items", "[1]"),), ("0", "1"))
    assert mutants["add one, when items is long"].key == "add one, when x is long"
    assert mutants["double"].text == "fun items => 2 * Demo.total items"


def test_the_schema_describes_all_that_a_mutant_has(report):
    schema = json.loads((bundled("schemas") / "check.schema.json").read_text("utf-8"))
    printed = json.loads(json.dumps(report_to_json(report, "demo")))
    jsonschema.validate({"tasks": [printed]}, schema)
    described = schema["$defs"]["grid"]["properties"]["mutants"]["items"]["properties"]
    assert described.keys() == printed["strength"][0]["mutants"][0].keys()
