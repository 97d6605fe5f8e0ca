import json
import os
import shutil
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from studio.grading.commands import commands
from studio.grading.counterproofs import CounterProof, Fault, cut_out
from studio.grading.lemmas import lemma_graph
from studio.grading.schedule import SlotId
from studio.grading.scores import score
from studio.grading.submission import Submission
from studio.lean.job import Job
from studio.operations.audit.grading import runs_to_score
from studio.operations.audit.importing import import_runs
from studio.task.manifest import Mode
from tests.grading.support import grade_copy, tally, write_run

FILE = "Tally/Proof/Core.lean"


def ten(missed):
    return {f"spec_{index}": "build_error" if index < missed else "passed" for index in range(10)}


def scores_of(folder, solver=None):
    runs, skipped = runs_to_score([folder], Job(), solver)
    assert not skipped
    return score(each.run for each in runs)


def test_where_the_misses_fall_decides_the_full_solves(tmp_path):
    for name, misses in {"spread": (1, 1), "together": (2, 0)}.items():
        for task, missed in zip("ab", misses, strict=True):
            write_run(tmp_path / name / task, task, ten(missed))
    figures = [
        (group.specs_passed, group.specs_total, group.full_solves, group.tasks)
        for name in ("spread", "together")
        for group in scores_of(tmp_path / name).groups
    ]
    assert figures == [(18, 20, 0, 2), (18, 20, 1, 2)]
    assert [(each.task, each.spec, each.attempted) for each in scores_of(tmp_path).suspects] == [("a", "spec_0", 2)]


def test_modes_and_solvers_are_never_merged_and_an_iterated_run_counts_once(tmp_path):
    def agent_run(name, model, mode, iterations):
        run = tmp_path / "agent_runs" / name
        for place, missed in iterations.items():
            write_run(run / place / "eval" / "first", "a", ten(missed), mode=mode, source=run / place / "source")
        (run / "manifest.json").write_text(json.dumps({"agent": {"kind": "cli", "model": model}}))
        return run

    run = agent_run("one", "small", "proof", {"iter-1": 5, "iter-2": 1, ".": 1})
    os.utime(write_run(run / "eval" / "earlier", "a", ten(9), source=run / "source") / "report.json", (0, 0))
    agent_run("two", "large", "proof", {"iter-1": 0, "iter-2": 3})
    agent_run("three", "large", "codeproof", {".": 4})
    figures = [(group.mode, group.solver, group.specs_passed, group.tasks) for group in scores_of(tmp_path).groups]
    assert figures == [("proof", "cli/large", 10, 1), ("proof", "cli/small", 9, 1), ("codeproof", "cli/large", 6, 1)]
    assert {group.solver for group in scores_of(tmp_path, "named").groups} == {"named"}


HELPERS = """-- about max
theorem left (a b : Nat) : a ≤ max a b :=
  Nat.le_max_left a b
/-- Both sides. -/
private theorem both (a b : Nat) : a ≤ max a b ∧ b ≤ max a b :=
  ⟨left a b, Nat.le_max_right a b⟩
theorem unused : True := trivial
@[simp]
theorem top_eq (a b : Nat) : canonical.tally.top a b = max a b := by cases a <;> rfl
"""
PROOFS = {
    SlotId(FILE, "global_aux"): HELPERS,
    SlotId(FILE, "proof", "prove_top_bounds"): "  exact both",
    SlotId(FILE, "proof", "prove_top_example"): "  have := left 3 4\n  have := both 3 4\n  simp [spec_top_example]",
}


def test_the_lemma_graph_has_reuse_depth_and_share_and_sees_simp_lemmas(tmp_path):
    graded = grade_copy(tally(), "proof", PROOFS, tmp_path)
    assert graded.passed == 2
    graph = lemma_graph(PROOFS, ["prove_top_bounds", "prove_top_example"], graded.uses)
    assert {each.name: (each.reuse, each.depth, each.lines) for each in graph.helpers} == {
        "left": (2, 2, 2),
        "both": (2, 1, 2),
        "top_eq": (1, 1, 2),
    }
    assert (graph.reused, graph.depth, graph.share_of_lines) == (2, 2, 6 / 10)


def test_a_counter_proof_keeps_only_what_it_may_need():
    bodies = {slot: body + "\n" for slot, body in PROOFS.items()}
    bodies[SlotId(FILE, "proof", "disprove_double_grows")] = "  have := left\n"
    proof = cut_out(Submission("tally", Mode.PROOF, bodies), Fault.DISPROVE, ("spec_double_grows",))
    assert [slot.name for slot in proof.bodies] == [None, "disprove_double_grows"]
    assert [each.theorem for each in commands(proof.bodies[SlotId(FILE, "global_aux")])] == ["left", "top_eq"]


PIECES = {
    "theorem a : True := by\n  open Nat in\n  trivial\n": "a",
    "/-- theorem no -/\n@[simp]\nprivate theorem b.c :\n    1 = 1 := rfl\n": "b.c",
    'set_option maxRecDepth 9 in\nlemma d : "\ntheorem no" = x := rfl\n': "d",
    "open Nat in\n/-- doc -/\n@[grind] theorem e : True := trivial\n": "e",
    "noncomputable section\n": None,
    "def f : Nat → Nat\n| 0 => 1\n| _ => 2\ntermination_by n => n\n": None,
    "#eval 1\n": None,
}


@given(st.lists(st.sampled_from(list(PIECES)), min_size=1))
def test_commands_are_split_where_they_begin(pieces):
    assert [(each.text, each.theorem) for each in commands("".join(pieces))] == [
        (each, PIECES[each]) for each in pieces
    ]


def test_only_plain_values_are_taken_from_a_proof_as_inputs():
    def inputs(text):
        return CounterProof(Fault.DISPROVE, ("s",), {SlotId(FILE, "proof", "disprove_s"): text}).suggested_inputs()

    assert inputs('exact absurd (h [(1, "a b")] (-3) (some .red) (by decide)) foo') == [
        ['[(1, "a b")]', "(-3)", "(some .red)"]
    ]
    for hostile in ("h (by run_tac x)", 'h s!"{x}"', "h (1.by x)", "h (true'\"' x \")", 'h (-- "\n x ")', "h (0by x)"):
        assert inputs(hostile) == []


def test_packed_runs_are_called_an_archive(tmp_path):
    write_run(tmp_path / "runs" / "one", "tally", ten(0))
    archive = Path(shutil.make_archive(tmp_path / "inbox" / "runs", "zip", tmp_path / "runs"))
    expected = [f"{archive}: it is an archive; unpack it, and give the unpacked folder"]
    for path in (archive, archive.parent):
        runs, skipped = runs_to_score([path], Job())
        assert (runs, list(map(str, skipped))) == ([], expected)
    assert list(map(str, import_runs(tmp_path, [archive.parent], Job()).skipped)) == expected
