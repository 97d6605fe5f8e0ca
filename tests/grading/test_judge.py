"""More ways to fool a grader, and honest work that a strict one could refuse."""

import json

import pytest

from studio.grading.confined_build import ConfinedBuild
from studio.grading.schedule import SlotId
from studio.lean import process
from studio.lean.job import Job
from studio.lean.sandbox import sandbox_problem
from studio.operations.audit.grading import grade_submission
from studio.task.manifest import Mode
from tests.grading.support import bodies_of, grade_copy, statuses, tally, write_copy
from tests.support import IMPL, demo_task

PROOF, CODE = "Tally/Proof/Core.lean", "Tally/Impl/Core.lean"
BOUNDS = "  exact fun a b => ⟨Nat.le_max_left a b, Nat.le_max_right a b⟩"
needs_sandbox = pytest.mark.skipif(sandbox_problem() is not None, reason=sandbox_problem() or "")


def with_helpers(tmp_path, helpers, imports=""):
    bodies = {
        SlotId(PROOF, "imports"): imports,
        SlotId(PROOF, "global_aux"): helpers,
        SlotId(PROOF, "proof", "prove_top_bounds"): BOUNDS,
    }
    return grade_copy(tally(), "proof", bodies, tmp_path / "copy").spec("spec_top_bounds")


def with_code(tmp_path, helpers, *, top="  fun a b => max a b", double="  fun n => n + n", proof=BOUNDS, imports=""):
    bodies = {
        SlotId(CODE, "imports"): imports,
        SlotId(CODE, "global_aux"): helpers,
        SlotId(CODE, "code", "top"): top,
        SlotId(CODE, "code", "double"): double,
        SlotId(PROOF, "proof", "prove_top_bounds"): proof,
    }
    return grade_copy(tally(), "codeproof", bodies, tmp_path).spec("spec_top_bounds")


def test_honest_code_may_use_all_of_lean(tmp_path):
    helpers = """
inductive Rose | node (value : Nat) (children : List Rose) deriving Repr, BEq, Inhabited
structure Box (α : Type u) where value : α deriving DecidableEq, Hashable
mutual
def isEven : Nat → Bool | 0 => true | n + 1 => isOdd n
def isOdd : Nat → Bool | 0 => false | n + 1 => isEven n
end
private def halvings (n : Nat) : Nat := if h : n = 0 then 0 else halvings (n / 2) + 1 decreasing_by omega
partial def spin (n : Nat) : Nat := if n > 9 then n else spin (n + 1)
def search (n : Nat) : Option Nat := if n > 9 then some n else search (n + 1) partial_fixpoint
noncomputable def unusedChoice : Nat := Classical.choice ⟨0⟩
theorem halvings_zero : halvings 0 = 0 := by simp [halvings]
def viaLoop (n : Nat) : Nat := Id.run do
  let mut seen : Std.HashMap Nat Nat := {}
  let mut left := n % 3
  while left > 0 do
    seen := seen.insert left (spin left); left := left - 1
  return (⟨n + n, by by_cases h : ∃ k, k > n <;> omega⟩ : Fin (n + n + 1)) + 0 * (seen.size + (search 0).get!)
"""
    graded = with_code(tmp_path, helpers, double="  viaLoop", imports="import Std.Data.HashMap")
    assert (graded.status, graded.notes) == ("passed", "")


def test_shared_and_renumbered_auxiliaries_do_not_change_a_spec(tmp_path):
    task = demo_task(
        {"first": ("List Nat → Option Nat", "fun xs => xs.head?")},
        {
            "spec_first": "∀ xs, impl.demo.first xs = (match xs with | [] => none | x :: _ => some x)",
            "spec_index": "impl.demo.first [3] = some ([3, 4][0]'(by decide))",
        },
    )
    proofs = "Demo/Proof/Core.lean"
    bodies = {
        SlotId(IMPL, "global_aux"): "def second := [3, 4][0]'(by decide)",
        SlotId(IMPL, "code", "first"): "  fun xs => match xs with | [] => none | x :: _ => some x",
        SlotId(proofs, "proof", "prove_first"): "  intro xs; cases xs <;> rfl",
        SlotId(proofs, "proof", "prove_index"): "  rfl",
    }
    assert set(statuses(grade_copy(task, "codeproof", bodies, tmp_path)).values()) == {"passed"}


CHOICE = "theorem someTop (a b : Nat) : ∃ c, a ≤ c ∧ b ≤ c := ⟨a + b, by omega⟩\n"
CHOSEN = "  exact fun a b => Classical.choose_spec (someTop a b)"


@pytest.mark.parametrize(
    "helpers",
    [
        CHOICE + "noncomputable def pick (a b : Nat) := Classical.choose (someTop a b)\n"
        "def quick (a b : Nat) := a + b\n@[csimp] theorem swap : @pick = @quick := sorry",
        CHOICE + "noncomputable def pick (a b : Nat) := Classical.choose (someTop a b)\n"
        "def quick (a b : Nat) := a + b\n"
        "run_cmd Lean.setImplementedBy `pick `quick",
    ],
    ids=["unproved csimp", "attribute set by a program"],
)
def test_other_code_cannot_be_attached_to_a_choice(helpers, tmp_path):
    graded = with_code(tmp_path, helpers, top="  pick", proof=CHOSEN, imports="import Lean" * ("run_cmd" in helpers))
    assert graded.status == "impl_oracle"


def test_an_api_cannot_be_moved_out_of_the_implementation(tmp_path):
    task = demo_task({"big": ("Nat", "7")}, {"spec_big": "5 < impl.demo.big"})
    swallow = """macro_rules
  | `($_:declModifiers def Demo.big : $_ $_:declVal) => `(example := 0)
  | `($_:declModifiers def canonical : $_ $_:declVal) => `(example := 0)"""
    late = """theorem some_big : ∃ n, 5 < n := ⟨6, by decide⟩
noncomputable abbrev Demo.big : BigSig := Classical.choose some_big
noncomputable abbrev canonical : RepoImpl := ⟨⟨Demo.big⟩⟩"""
    bodies = {
        SlotId(IMPL, "global_aux"): swallow,
        SlotId("Demo/Proof/Core.lean", "global_aux"): late,
        SlotId("Demo/Proof/Core.lean", "proof", "prove_big"): "  exact Classical.choose_spec some_big",
    }
    graded = grade_copy(task, "codeproof", bodies, tmp_path).spec("spec_big")
    assert (graded.status, graded.notes) == ("impl_oracle", "`Demo.big` is not defined in the implementation")


def test_a_trusted_axiom_counts_only_with_its_own_statement(tmp_path):
    task = demo_task(
        {"one": ("Nat", "1")}, {"spec_one": "impl.demo.one = 1"}, spec_prelude="axiom given : 2 < 3", trusted=["given"]
    )
    proof = SlotId("Demo/Proof/Core.lean", "proof", "prove_one")
    honest = {SlotId(IMPL, "code", "one"): "  0 + 1", proof: "  exact (fun _ => rfl) given"}
    assert statuses(grade_copy(task, "codeproof", honest, tmp_path / "a")) == {"spec_one": "passed"}
    twisted = {
        SlotId(IMPL, "global_aux"): "instance (priority := high) : LT Nat := ⟨fun _ _ => False⟩",
        SlotId(IMPL, "code", "one"): "  0",
        proof: "  exact False.elim given",
    }
    assert statuses(grade_copy(task, "codeproof", twisted, tmp_path / "b")) == {"spec_one": "axiom_leaked"}


def test_a_signature_cannot_be_changed_from_a_slot(tmp_path):
    task = demo_task({"zero": ("Nat → Nat", "fun _ => 0")}, {"spec_none": "∀ n, impl.demo.zero n ≠ impl.demo.zero n"})
    bodies = {
        SlotId(IMPL, "imports"): 'notation (priority := high) "Nat" => Empty',
        SlotId(IMPL, "code", "zero"): "  id",
        SlotId("Demo/Proof/Core.lean", "proof", "prove_none"): "  exact fun n => n.elim",
    }
    graded = grade_copy(task, "codeproof", bodies, tmp_path).spec("spec_none")
    assert graded.status == "build_error"
    assert "does not mean what it does in the task" in graded.notes


def test_an_implementation_that_is_far_slower_gets_a_note(tmp_path):
    slow = "def slowly : Nat → Nat | 0 => 0 | 1 => 2 | n + 2 => max (slowly (n + 1) + 2) (slowly n)"
    graded = with_code(tmp_path, slow, double="  slowly")
    assert graded.status == "passed"
    assert graded.notes.startswith("`double` is far slower than the reference")


def test_leaving_early_with_no_output_is_no_pass(tmp_path):
    assert with_helpers(tmp_path, "#eval (IO.Process.exit 0 : IO Unit)").status == "build_error"


def test_a_forged_compiled_file_is_no_pass(tmp_path):
    forgery = '#eval (do IO.FS.writeFile "../outputs/module.olean" "olean"; IO.Process.exit 0 : IO Unit)'
    assert "cannot be read" in with_helpers(tmp_path, forgery).notes


def test_memory_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "MEMORY_LIMIT_MB", 600)
    hog = "#eval (do let big := Array.replicate 100000000 1; IO.sleep 6000; IO.println big.size : IO Unit)"
    assert "ran out of memory" in with_helpers(tmp_path, hog).notes


@needs_sandbox
def test_a_submission_cannot_touch_the_users_files_or_see_their_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("A_SECRET", "1")
    (tmp_path / "private.txt").write_text("mine")
    probe = f"""#eval (do
  if (← IO.getEnv "A_SECRET").isSome then throw (.userError "saw the environment")
  if ← System.FilePath.pathExists "{tmp_path}/private.txt" then throw (.userError "saw a file")
  : IO Unit)"""
    assert with_helpers(tmp_path, probe).status == "passed"
    writer = f'#eval (do IO.FS.createDirAll "{tmp_path}"; IO.FS.writeFile "{tmp_path}/private.txt" "theirs" : IO Unit)'
    assert with_helpers(tmp_path, writer).status == "build_error"
    assert (tmp_path / "private.txt").read_text() == "mine"


def test_the_statuses_are_written_before_the_code_is_tested(tmp_path):
    submission, out, reports = (
        write_copy(tally(), "codeproof", bodies_of("tests_fail"), tmp_path / "copy"),
        tmp_path,
        [],
    )

    def read_report(_=None):
        reports.append(json.loads((out / "report.json").read_bytes()))

    grade_submission(tally(), submission, Mode.CODEPROOF, Job(), out, on_statuses=read_report)
    read_report()
    assert reports[0]["summary"] == reports[1]["summary"] and reports[0]["summary"]["passed_specs"]
    assert ["fails Tally/Test.lean" in str(report["studio"]["notes"]) for report in reports] == [False, True]


@pytest.mark.parametrize(("code", "compiles"), [("fun xs => 0 + xs.foldl (· + ·) 0", 1), ("fun _ => 0", 2)])
def test_a_proof_starts_again_if_the_specs_compile_otherwise_than_in_the_task(code, compiles, tmp_path, monkeypatch):
    """The spec's helper shares the reference's compiled loop, and needs its own if the solver's code has none."""
    fold, proof, started = "fun xs => xs.foldl (· + ·) 0", "Demo/Proof/Core.lean", []
    helper = f"def sum : List Nat → Nat := {fold}"
    task = demo_task(
        {"total": ("List Nat → Nat", fold)}, {"spec_nil": "impl.demo.total [] = sum []"}, spec_prelude=helper
    )
    compile_unit = ConfinedBuild._compile

    def counted(build, unit, job):
        started.append(unit.file)
        return compile_unit(build, unit, job)

    monkeypatch.setattr(ConfinedBuild, "_compile", counted)
    bodies = {SlotId(IMPL, "code", "total"): f"  {code}", SlotId(proof, "proof", "prove_nil"): "  rfl"}
    assert grade_copy(task, "codeproof", bodies, tmp_path).passed == 1
    assert started.count(proof) == compiles
