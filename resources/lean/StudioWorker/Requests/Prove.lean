import StudioWorker.Proof.Portfolio
import StudioWorker.Proof.Replay
import StudioWorker.Source.Frontend
/-! Certificates that the reference meets a spec, or breaks it. -/
open Lean Meta
namespace StudioWorker

structure ProveRequest where
  spec : Name
  /-- Thousands of heartbeats. -/
  effort : Nat
  /-- Spend more where a proof is likely, and less where it is not. -/
  thrifty : Bool
  deriving FromJson

/-- How often a term has the variable with this index. -/
private def occurrences (index : Nat) : Expr → Nat
  | .bvar i => if i == index then 1 else 0
  | .app f x => occurrences index f + occurrences index x
  | .lam _ type body _ | .forallE _ type body _ => occurrences index type + occurrences (index + 1) body
  | .letE _ _ value body _ => occurrences index value + occurrences (index + 1) body
  | .mdata _ inner | .proj _ _ inner => occurrences index inner
  | _ => 0

/-- Without recursion, about half of all searches succeed. With it, few do, and fewer the more calls a spec relates. -/
private def thriftyTotal (names : Unfoldable) (spec : Expr) (effort : Nat) : Nat :=
  let calls := if spec.isLambda then occurrences 0 spec.bindingBody! else 1
  if names.recursive.isEmpty then effort * 3 / 2 else effort * 5 / 6 / min (max calls 1) 4

/-- A script that seems to prove `spec canonical`. It is only a hint until `checkProof` has given it to the kernel. -/
def findProof (request : ProveRequest) : WorkerM (Option String) := do
  let harness ← findHarness
  let names ← harness.unfoldable request.spec
  -- Bounded quantifiers are decidable as they stand, but not once their variables are introduced.
  let first := [s!"unfold {request.spec}; decide +kernel"]
  let definition := (← getConstInfo request.spec).value?.getD default
  let total := if request.thrifty then thriftyTotal names definition request.effort else request.effort
  findScript? names (mkApp (← lowestConst request.spec) harness.canonical) request.effort first total

structure CheckProofRequest where
  spec : Name
  script : String
  /-- The theorems that it uses, as a file would have them. -/
  lemmas : String
  deriving FromJson

def checkProof (request : CheckProofRequest) : WorkerM (Option Certificate) := do
  unless request.lemmas.isEmpty || (← attemptExtension request.lemmas).isEmpty do return none
  certify? (mkApp (← lowestConst request.spec) (← findHarness).canonical) request.script

structure LemmaRequest where
  spec : Name
  /-- Specs that are proved already, each with the name of its theorem. -/
  lemmas : Array (Name × Name)
  effort : Nat
  deriving FromJson

/-- A proof from other specs, which leaves the reference's code folded. The lemmas are taken as hypotheses. -/
def proveFromLemmas (request : LemmaRequest) : WorkerM (Option Certificate) := do
  let harness ← findHarness
  let claim (spec : Name) := return mkApp (← lowestConst spec) harness.canonical
  let names ← unfoldableAmong (← reachable (request.lemmas.map (·.1) |>.push request.spec))
  let introductions := request.lemmas.toList.map fun (_, name) => s!"have := {name}"
  let opening := "\n".intercalate (introductions ++ [s!"simp only {nameList names.statements} at *"])
  let attempts := [s!"grind {nameList names.forGrind}", s!"intros; simp_all {nameList names.all}"].map (s!"{opening}\n{·}")
  withLocalDeclsDND (← request.lemmas.mapM fun (spec, name) => return (name, ← claim spec)) fun _ => withoutModifyingEnv do
    let statement ← claim request.spec
    let some script ← firstClosing? (← freshGoal statement) attempts request.effort | return none
    certify? statement script

structure RefuteRequest where
  spec : Name
  assignment : Assignment
  deriving FromJson

def refuteSpec (request : RefuteRequest) : WorkerM (Option Certificate) := do
  let harness ← findHarness
  let statement := mkApp (← lowestConst request.spec) harness.canonical
  refute? (← harness.unfoldable request.spec) statement request.assignment

end StudioWorker
