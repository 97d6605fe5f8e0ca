"""Satisfiability, emptiness, strength and leaks, on faults other than those in tests/cases."""

from studio.analysis.checking import check_task
from studio.checks.verdicts import KEPT
from studio.operations.validate.saved_proofs import keep_proofs
from studio.task.curation import PROOFS, TESTING, set_pinned_inputs
from tests.support import SPEC, case, demo_task, faults, replaced

NAT = "Nat → Nat"


def finding(report, code):
    return next(each for each in report.findings if each.code == code)


def test_a_sort_that_is_only_ordered_accepts_the_empty_list():
    report = check_task(case("weak-sort"))
    assert finding(report, "api.weak").evidence.startswith(
        "fun _ => []\n-- At xs = [0] it gives [], and the reference [0]"
    )
    (grid,) = report.grids
    assert {mutant.label: mutant.passes for mutant in grid.mutants}["reverse"] == (False,)
    assert report.satisfiable == "tested"


def test_the_smallest_conflict_is_found_among_three():
    specs = {
        "spec_step": "∀ n, impl.demo.f (n + 1) = impl.demo.f n + 2",
        "spec_bystander": "∀ n, n ≤ impl.demo.f n",
        "spec_start": "impl.demo.f 0 = 0",
        "spec_odd": "impl.demo.f 1 = 3",
    }
    report = check_task(demo_task({"f": (NAT, "fun n => 2 * n")}, specs))
    conflict = finding(report, "spec.conflict")
    assert (conflict.subject, conflict.message) == (
        "spec_step",
        "no implementation meets it together with `spec_start`, `spec_odd`",
    )
    assert report.satisfiable == "impossible"


def test_a_wrong_reference_is_told_from_a_wrong_spec():
    specs = {"spec_f": "∀ n, impl.demo.f n = n * n", "spec_g": "∀ n, impl.demo.g n < n"}
    report = check_task(demo_task({"f": (NAT, "fun n => n + n"), "g": (NAT, "fun n => n / 2")}, specs))
    assert "the reference may be what is wrong" in report.spec("spec_f").blame
    assert "fun n => n * n" in report.spec("spec_f").witness
    assert (report.spec("spec_g").verdict, report.spec("spec_g").certified) == ("unsatisfiable", True)


def test_a_witness_is_found_though_it_differs_only_for_a_large_input():
    report = check_task(demo_task({"f": (NAT, "fun n => n % 1000")}, {"spec_f": "∀ n, n ≤ 1000 → impl.demo.f n = n"}))
    assert "if n ≤ 1000 then n" in report.spec("spec_f").witness


def test_specs_that_say_nothing():
    specs = {
        "spec_f": "∀ n, impl.demo.f n = n",
        "spec_no_list": "∀ xs : List Nat, xs = [] → 0 < xs.length → impl.demo.f xs.length = 7",
        "spec_no_index": "∀ i : Fin 0, impl.demo.f i = 7",
        "spec_denial": "∀ n, impl.demo.f n = n + 1 → False",
        "spec_ignores": "∀ n : Nat, n * 1 = n",
        "spec_reflexive": "∀ n, impl.demo.f n ≤ impl.demo.f n + n",
        "spec_indirect": "∀ n, fixed n",
    }
    report = check_task(
        demo_task({"f": (NAT, "fun n => n")}, specs, spec_prelude="def fixed (n : Nat) : Prop := Demo.f n = n")
    )
    assert faults(report) == {
        *(("spec.vacuous", name) for name in ("spec_no_list", "spec_no_index")),
        *(("spec.trivial", name) for name in ("spec_ignores", "spec_reflexive")),
        ("spec.bypass", "spec_indirect"),
    }
    assert "by way of `fixed`" in finding(report, "spec.bypass").message


def test_axioms_that_give_false_alone_or_together():
    prelude = "axiom anything : ∀ A : Type, A\nopaque size : Nat\naxiom small : size < 2\naxiom fine : 0 ≤ size\naxiom big : 5 < size"
    task = demo_task(
        {"f": (NAT, "id")},
        {"spec_f": "∀ n, impl.demo.f n = n"},
        prelude=prelude,
        trusted=["anything", "small", "fine", "big"],
    )
    cheat = "theorem prove_f : spec_f canonical := (anything Empty).elim"
    report = check_task(task.with_texts({PROOFS: cheat}))
    assert faults(report) == {
        ("axiom.inconsistent", "anything"),
        ("axiom.inconsistent", "small"),
        ("proof.broken", "prove_f"),
    }


def test_a_copy_of_the_algorithm_leaks_but_an_equation_does_not():
    body = "| [] => 0\n  | x :: rest => x * x + {} rest + rest.length"
    apis = {"f": ("List Nat → Nat", "fun xs => go xs"), "g": (NAT, "fun n => n * n * n + 3 * n * n + 3 * n + 1 - n")}
    specs = {
        "spec_f": "∀ xs, impl.demo.f xs = model xs",
        "spec_g": "∀ n, impl.demo.g n = n * n * n + 3 * n * n + 2 * n + 1",
    }
    task = demo_task(
        apis,
        specs,
        helpers=f"def go : List Nat → Nat\n  {body.format('go')}",
        spec_prelude=f"def model : List Nat → Nat\n  {body.format('model')}",
    )
    assert faults(check_task(task)) == {("leak.reference", "f")}
    notes = task.with_texts({"Old.lean": "def cube (n : Nat) := n * n * n + 3 * n * n + 3 * n + 1 - n"})
    assert ("leak.reference", "g") in faults(check_task(notes))


def test_the_curators_generators_preconditions_and_wrong_implementations_are_used():
    apis = {"f": ("List Nat → Nat", "fun xs => xs.length"), "g": (NAT, "fun n => n - 1")}
    specs = {
        "spec_f": "∀ xs, (xs.map (· ^ 3)).sum % 1000003 = 999983 → xs.head? = xs.getLast? → 0 < impl.demo.f xs * xs.sum",
        "spec_g": "∀ n, impl.demo.g (n + 1) = n",
    }
    task = demo_task(apis, specs)
    before = check_task(task)
    assert before.spec("spec_f").verdict == "unknown"
    assert ("api.weak", "g") in faults(before)
    aids = (
        "import Demo.Spec.Core\n"
        "def generator.spec_f.xs (n : Nat) : List Nat := [0, 99, 30, 13, 7, 5, 2, 2, 1, 1, 1, 1000003 * n, 0]\n"
        "def precondition.g (n : Nat) : Prop := 0 < n\n"
        "def wrong.g.sneaky : GSig := fun n => if n = 2 then 5 else n - 1\n"
    )
    after = check_task(task.with_texts({TESTING: aids}))
    assert after.spec("spec_f").verdict == "tested"
    assert ("api.weak", "g") not in faults(after)
    assert (after.grids[1].mutants[0].label, after.grids[1].mutants[0].passes) == ("sneaky", (False,))
    assert (
        finding(check_task(task.with_texts({TESTING: aids + "def broken : Nat := true"})), "curation.invalid").line == 5
    )


def test_a_pinned_input_finds_what_chance_does_not():
    task = demo_task(
        {"f": (NAT, "fun n => n")},
        {"spec_f": "∀ n, impl.demo.f n * n % 1000003 ≠ 123457 * 123457 % 1000003 ∨ n < 200000"},
    )
    assert check_task(task).spec("spec_f").verdict == "tested"
    pinned = task.apply(set_pinned_inputs(task, "spec_f", [[["n", "1123460"]]]))
    assert check_task(pinned).spec("spec_f").verdict == "refuted"


def test_kept_proofs_are_rechecked():
    specs = {"spec_f": "∀ n, impl.demo.f n = 2 * n", "spec_hard": "∀ n, Nat.gcd (impl.demo.f n) n = n"}
    task = demo_task({"f": (NAT, "fun n => n + n")}, specs)
    task = task.apply(keep_proofs(task, check_task(task), ["spec_f"]))
    written = (
        "theorem prove_hard : spec_hard canonical := fun n => by rw [prove_f n]; exact Nat.gcd_mul_left_left 2 n\n"
    )
    task = task.with_texts({PROOFS: task.text(PROOFS) + written})
    report = check_task(task)
    assert ([spec.proof for spec in report.specs], report.satisfiable) == ([KEPT, KEPT], "proved")
    changed = check_task(replaced(task, SPEC, "2 * n", "3 * n"))
    assert changed.spec("spec_f").verdict == "refuted"
    assert ("proof.broken", PROOFS) in faults(changed)


def test_editing_one_spec_retests_only_that_spec(caplog):
    task = demo_task(
        {"f": (NAT, "fun n => n + 41")}, {"spec_a": "∀ n, n < impl.demo.f n", "spec_b": "∀ n, 1 < impl.demo.f n"}
    )
    check_task(task)
    with caplog.at_level("DEBUG", "studio.analysis.scheduler"):
        check_task(replaced(task, SPEC, "1 <", "2 <"))
    asked = {record.args for record in caplog.records if record.args[1].startswith("spec_")}
    assert asked == {("Sample", "spec_b"), ("FindProof", "spec_b"), ("CheckProof", "spec_b")}
