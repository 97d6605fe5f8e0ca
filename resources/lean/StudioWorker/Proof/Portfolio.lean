import Lean.Meta.Tactic.LibrarySearch
import StudioWorker.Proof.Tactics
import StudioWorker.Proof.Theories
import StudioWorker.Translation.Context
/-! The cheap proof search: open the goal in a few ways, and try a few closing tactics on each part. -/
open Lean Meta
namespace StudioWorker

structure ProofSearch where
  names : Unfoldable
  /-- Thousands of heartbeats, of which each tactic may take a share. -/
  effort : Nat
  /-- The heartbeat count at which the search gives up. -/
  deadline : Nat

def ProofSearch.start (names : Unfoldable) (effort total : Nat) : BaseIO ProofSearch :=
  return { names, effort, deadline := (← IO.getNumHeartbeats) + total * 1000 }

namespace ProofSearch
variable (search : ProofSearch)

/-- The percentage of the effort that one tactic may take: about what its costlier successes have needed.
Most of a search that fails goes to tactics that run into their limit. -/
private def shareOf (tactic : String) : Nat :=
  let shares := [("rfl", 3), ("try simp only", 12), ("simp only", 10), ("omega", 12), ("simp_all", 60), ("grind", 50)]
  (shares.find? (tactic.startsWith ·.1)).elim 75 (·.2)

/-- For what is tried late, when the likelier ways have failed. -/
private def frugal : ProofSearch := { search with effort := search.effort / 2 }

private def run? (goal : MVarId) (tactic : String) : OptionT WorkerM (List MVarId) := do
  let left := (search.deadline - (← IO.getNumHeartbeats)) / 1000
  guard (left > 0)
  OptionT.mk (runTactic? goal tactic (min left (search.effort * shareOf tactic / 100)))

/-- Apply `opener`, then solve every goal that it leaves. Nothing changes unless all are solved. -/
private def after (goal : MVarId) (opener : String) (solve : MVarId → OptionT WorkerM String) : OptionT WorkerM String := do
  let saved ← Meta.saveState
  let attempt : OptionT WorkerM String := do
    let scripts ← (← search.run? goal opener).mapM solve
    let lines := if scripts.length > 1 then scripts.map (s!"· {indented ·}") else scripts
    return "\n".intercalate (opener :: lines)
  attempt <|> (do saved.restore; failure)

private def closeWith (goal : MVarId) (tactics : List String) : OptionT WorkerM String :=
  tactics.firstM (search.after goal · fun _ => failure)

/-- With many definitions to unfold, `grind` only spends the budget. -/
private def fullGrind :
    List String := if search.names.forGrind.size ≤ 7 then [s!"grind {nameList search.names.forGrind}"] else []
private def lightGrind : String := s!"grind {nameList (search.names.recursive.filter search.names.forGrind.contains)}"

private def mentionsWords (goal : MVarId) : MetaM Bool := goal.withContext do
  (← getLCtx).anyM fun entry => do
    let name := (← whnfD entry.type).getAppFn.constName?.getD .anonymous
    return [``BitVec, ``UInt8, ``UInt16, ``UInt32, ``UInt64].contains name

/-- Simplify with every definition, and finish what is left by arithmetic or `grind`. -/
private def simplify (goal : MVarId) : OptionT WorkerM String := do
  let arithmetic := if ← mentionsWords goal then ["omega", "bv_omega"] else ["omega"]
  search.after goal s!"simp_all {nameList search.names.all}" fun goal => do
    search.closeWith goal (arithmetic ++ (← theoryTactics goal) ++ [search.lightGrind])

/-- The variables that induction could be on, recursive data before numbers. -/
private def inductionTargets (goal : MVarId) : MetaM (List String) := goal.withContext do
  let data ← (← getLocalHyps).filterM fun x =>
    return !(← isProof x) && !(← isTypeFormer x) && !(← x.fvarId!.getUserName).hasMacroScopes
  let typeOf (x : Expr) : MetaM Name := return (← whnfD (← inferType x)).getAppFn.constName?.getD .anonymous
  let recursive ← data.filterM fun x => do
    let some (.inductInfo info) := (← getEnv).find? (← typeOf x) | return false
    return info.isRec && !info.isNested && info.all.length == 1
  let ordered := (← recursive.filterM fun x => return (← typeOf x) != ``Nat) ++
    (← recursive.filterM fun x => return (← typeOf x) == ``Nat)
  (ordered.toList.take 2).mapM fun x => do
    let others ← data.filterM fun y => return y != x && !(← localDeclDependsOn (← x.fvarId!.getDecl) y.fvarId!)
      && !(← localDeclDependsOn (← y.fvarId!.getDecl) x.fvarId!) && (← isClass? (← inferType y)).isNone
    let names ← others.toList.mapM fun y => return (← y.fvarId!.getUserName).toString
    return s!"induction {← x.fvarId!.getUserName}{if names.isEmpty then "" else " generalizing "}{" ".intercalate names}"

private def byInduction (goal : MVarId) : OptionT WorkerM String := do
  let attempt (goal : MVarId) : OptionT WorkerM String := do
    let target ← instantiateMVars (← goal.getType)
    let calls := search.names.recursive.filter target.getUsedConstants.contains
    ((calls.toList.take 1).map (s!"fun_induction {·}") ++ (← inductionTargets goal)).firstM (search.after goal · search.frugal.simplify)
  if search.names.functions.isEmpty then attempt goal
  else search.after goal s!"try simp only {nameList search.names.functions} at *" attempt

/-- Follow the code's own case distinctions. -/
private def byCases (goal : MVarId) : OptionT WorkerM String := do
  guard !search.names.functions.isEmpty
  search.after goal s!"simp only {nameList search.names.functions} at * <;> split" search.frugal.simplify

/-- A goal about Lean's own functions alone may be a library lemma. -/
private def fromLibrary (goal : MVarId) : OptionT WorkerM String := do
  guard (search.names.functions.isEmpty && search.names.recursive.isEmpty)
  let repoImpl := (← OptionT.lift findHarness).repoImpl
  guard !((← goal.getDecl).lctx.any (·.type == repoImpl))
  let lookUp (goal : MVarId) : OptionT WorkerM String := search.closeWith goal ["omega"] <|> do
    -- The library's index is filled in on demand, once for each process, so that work must not count.
    let heartbeats ← IO.getNumHeartbeats
    discard <| OptionT.lift <| bounded 200000 <| withoutModifyingState (m := MetaM) <| goal.withContext do
      LibrarySearch.librarySearchSymm LibrarySearch.libSearchFindDecls goal
    IO.setNumHeartbeats heartbeats
    let copy ← goal.withContext do freshGoal (← goal.getType)
    let [] ← OptionT.mk (runTactic? copy "exact?" search.effort) | failure
    let found ← copy.withContext <| withOptions (·.setBool `pp.proofs true) do
      oneLine (← instantiateMVars (.mvar copy)).headBeta
    search.closeWith goal [s!"exact {found}"]
  search.after goal "repeat' cases ‹_ ∧ _›" (search.after · "expose_names" lookUp)

/-- Introduce variables, unfold the statement and split conjunctions; then prove each part. -/
partial def solve (goal : MVarId) (unfolded := false) : OptionT WorkerM String := do
  let target ← instantiateMVars (← goal.getType)
  let shape := (← OptionT.lift (goal.withContext (unfoldHelper? target))).getD target
  let names ← goal.withContext (binderNames shape)
  if !names.isEmpty then
    return ← search.after goal s!"intro {" ".intercalate (names.toList.map toString)}" (solve · unfolded)
  if !unfolded && !search.names.statements.isEmpty then
    return ← search.after goal s!"try simp only {nameList search.names.statements} at *" (solve · true)
  if target.isAppOf ``And then return ← search.after goal "refine ⟨?_, ?_⟩" (solve · true)
  search.closeWith goal (if target.hasFVar then ["rfl"] else ["decide +kernel"])
    <|> (do search.closeWith goal (← theoryTactics goal))
    <|> search.simplify goal
    <|> search.frugal.closeWith goal search.fullGrind
    <|> search.fromLibrary goal
    <|> search.byInduction goal
    <|> search.byCases goal

end ProofSearch

/-- Look for a proof within `total` thousand heartbeats. `first` are whole proofs to try before searching. -/
def findScript? (names : Unfoldable) (statement : Expr) (effort : Nat) (first : List String) (total := effort) :
    WorkerM (Option String) :=
  withoutModifyingEnv do
    let search ← ProofSearch.start names effort total
    let goal ← freshGoal statement
    (search.closeWith goal first <|> search.solve goal).run

def prove? (names : Unfoldable) (statement : Expr) (effort : Nat) (first : List String := []) :
    WorkerM (Option Certificate) := do
  (← findScript? names statement effort first).bindM (certify? statement ·)

end StudioWorker
