import StudioWorker.Proof.Tactics
/-! Proofs that supply a witness which owes nothing to the implementation: an empty list, an index past the end, or a
bound that is chosen after the value which it bounds. -/
open Lean Meta
namespace StudioWorker

def asksForWitness (spec : Name) : WorkerM Bool := do
  let env ← getEnv
  return (← reachable #[spec]).any fun name => (env.find? name).any fun info =>
    info.isDefinition && info.value!.getUsedConstants.contains ``Exists

/-- The data in a goal that does not depend on its bound variables, the outermost first. -/
private def closedTerms (target : Expr) : MetaM (Array (Expr × Expr)) := do
  let found ← IO.mkRef #[]
  target.forEach fun term => do
    if term.hasLooseBVars || !term.hasFVar then return
    if (← isProof term) || (← isTypeFormer term) then return
    let type ← whnfD (← inferType term)
    unless (← isClass? type).isSome do found.modify (·.push (term, type))
  return (← found.get).take 40

private def witnessesFor (type target : Expr) : MetaM (List String) := do
  let (type, terms) := (← whnfD type, ← closedTerms target)
  let textsOf (fits : Expr → MetaM Bool) : MetaM (List String) := do
    ((← terms.filterM (fits ·.2)).toList.take 3).mapM fun (term, _) => return s!"({← oneLine term})"
  let same ← textsOf (isDefEq type)
  if type.isConstOf ``Nat || type.isConstOf ``Int then
    let lengths := (← textsOf (pure <| ·.isAppOf ``List)).map (· ++ ".length")
      ++ (← textsOf (pure <| ·.isAppOf ``Array)).map (· ++ ".size")
    let largest := (← textsOf fun other => pure (other.app1? ``List == type)).map (· ++ ".max?.getD 0")
    let sizes := (← textsOf (pure <| ·.isConstOf ``Int)).map (· ++ ".natAbs")
    let notFound := (← textsOf fun other => pure (other.app1? ``Option == type)).map (· ++ ".getD 0 + 1")
    let bounds := same ++ sizes ++ largest
    let total := if bounds.length > 1 then [" + ".intercalate (bounds ++ ["1"])] else []
    return lengths ++ notFound.take 1 ++ ["0"] ++ bounds.flatMap (fun bound => [bound, s!"{bound} + 1"]) ++ total ++ ["1"]
      ++ if type.isConstOf ``Int then same.map (s!"{·} - 1") ++ ["-1"] else []
  if let some item := type.app1? ``List then return "[]" :: same ++ (← textsOf (isDefEq item)).map (s!"[{·}]")
  if type.isAppOf ``Array then return "#[]" :: same
  return same ++ ["default"] ++ if type.isConstOf ``Bool then ["true"] else []

private structure WitnessSearch where
  closers : List String
  /-- The heartbeat count at which the search gives up. -/
  deadline : Nat

/-- Apply a tactic, then solve every goal that it leaves. Nothing changes unless all are solved. -/
private def WitnessSearch.after (search : WitnessSearch) (goal : MVarId) (tactic : String)
    (solve : MVarId → OptionT WorkerM String) : OptionT WorkerM String := do
  guard ((← IO.getNumHeartbeats) < search.deadline)
  let saved ← Meta.saveState
  let attempt : OptionT WorkerM String := do
    let scripts ← (← OptionT.mk (runTactic? goal tactic 400)).mapM solve
    return "\n".intercalate (tactic :: if scripts.length > 1 then scripts.map (s!"· {indented ·}") else scripts)
  attempt <|> (do saved.restore; failure)

private partial def WitnessSearch.solve (search : WitnessSearch) (goal : MVarId) : OptionT WorkerM String := do
  let target := (← instantiateMVars (← goal.getType)).consumeMData.headBeta
  let next (tactic : String) := search.after goal tactic search.solve
  if let .forallE name type _ _ := target then
    let base ← if !name.hasMacroScopes then pure name else pure (if ← goal.withContext (isProp type) then `h else `x)
    return ← next s!"intro {(← goal.getDecl).lctx.getUnusedName base}"
  if target.isAppOf ``And then return ← next "refine ⟨?_, ?_⟩"
  if let some (type, _) := target.app2? ``Exists then
    return ← (← goal.withContext (witnessesFor type target)).eraseDups.firstM (next s!"refine ⟨{·}, ?_⟩")
  if target.isAppOf ``Or && target.getUsedConstants.contains ``Exists then return ← next "left" <|> next "right"
  search.closers.firstM (search.after goal · fun _ => failure)

/-- Look for a proof within `effort` thousand heartbeats, with the cheap closing tactics first. -/
def proveByWitness? (names : Unfoldable) (statement : Expr) (effort : Nat) : WorkerM (Option Certificate) := do
  let bounded := "have := List.le_max?_getD_of_mem (k := 0) ‹_›; omega"
  let expanded := "simp only [Nat.mul_add, Nat.add_mul]; omega"
  let missed := "have := congrArg (Option.getD · 0) ‹_ = some _›; simp only [Option.getD_some] at this; omega"
  let cheap := ["omega", "rfl", "contradiction", s!"({bounded})", s!"({expanded})", s!"({missed})"]
  let (simplify, grind) := (s!"simp_all {nameList names.all} <;> omega", s!"grind {nameList names.forGrind}")
  let script ← [cheap, ["omega", simplify], ["omega", grind]].findSomeM? fun closers => withoutModifyingEnv do
    let search : WitnessSearch := { closers, deadline := (← IO.getNumHeartbeats) + effort * 1000 / 3 }
    (search.after (← freshGoal statement) s!"simp only {nameList names.statements}" search.solve).run
  script.bindM (certify? statement ·)

end StudioWorker
