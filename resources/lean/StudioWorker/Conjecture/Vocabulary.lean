import StudioWorker.Conjecture.Term
import StudioWorker.Dependencies
import StudioWorker.Induction.Recursion
/-! The functions that conjectures about a goal are made of. -/
open Lean Meta
namespace StudioWorker.Conjecture

private def mostHeads : Nat := 24

private def headsIn (term : Expr) : WorkerM (Array Head) := do
  let found ← IO.mkRef #[]
  discard <| Meta.transform term (skipConstInApp := true) (pre := fun part => do
    if part.isLambda || part.isForall then return .continue
    unless (← isProp part) || (← isData part) do return .done part
    let some name := part.getAppFn.constName? | return .continue
    let isLogic := [``And, ``Or, ``Not, ``Iff, ``Eq, ``Ne, ``Exists, ``True, ``False, ``ite, ``dite,
      ``Decidable.decide].contains name
    unless isLogic || (← isMatcher name) || (← whnfD (← inferType part)).isForall do
      let (head, _) ← splitHead part
      if head.inputs.size ≤ 3 then found.modify (·.push head)
    return .continue)
  let context ← getLCtx
  return (← found.get).filter (!·.code.hasAnyFVar (!context.contains ·))

/-- What a call of one of the task's functions unfolds to. -/
private def unfolded? (call : Call) : WorkerM (Option Expr) := do
  if call.term.hasLooseBVars || !(← isTaskConstant call.name) then return none
  let some equation ← getUnfoldEqnFor? call.name | return none
  let statement ← inferType (mkConst equation call.term.getAppFn.constLevels!)
  observing? (m := MetaM) do
    return (← instantiateForall statement (call.term.getAppArgs.take statement.getForallArity)).appArg!

/-- A constant as a head whose result has the given type. -/
private def headOfConstant? (name : Name) (output : Expr) : MetaM (Option Head) := withNewMCtxDepth do
  let constant ← mkConstWithFreshMVarLevels name
  let (arguments, binders, result) ← forallMetaTelescope (← inferType constant)
  unless ← isDefEq result output do return none
  let function ← instantiateMVars (mkAppN constant (arguments.take (binders.findIdx (·.isExplicit))))
  if function.hasMVar then return none
  forallTelescope (← inferType function) fun inputs _ => do
    if inputs.size > 3 || !(← inputs.allM isData) then return none
    return (← splitHead (mkAppN function inputs)).1

/-- The library's plainest functions on a type, as terms in `a` and `b` of that type, `x` of its items' and
`n : Nat`. -/
private def staples (type : Expr) : List String :=
  match type.getAppFn.constName? with
  | some ``Nat | some ``Int => ["a + b", "a * b", "a ^ n", "a ≤ b", "a + 0", "a + 1", "max a b"]
  | some ``List => ["a ++ b", "a.reverse", "a.length", "a.sum", "x ∈ a", "a.Sublist b", "a.drop n"]
  | some ``Bool => ["a || b", "a && b", "!a"]
  | _ => []

private def stapleHeads (type : Expr) : WorkerM (Array Head) := do
  let variables := #[(`a, type), (`b, type), (`x, (type.app1? ``List).getD type), (`n, mkConst ``Nat)]
  let heads ← withLocalDeclsDND variables fun _ => (staples type).toArray.flatMapM fun text => do
    return (← bounded 500 do headsIn (← elaborateText text none)).toOption.getD #[]
  let some (.inductInfo info) := type.getAppFn.constName?.bind (← getEnv).find? | return heads
  if [``Nat, ``Int, ``Array, ``String, ``Char].contains info.name || info.ctors.length > 4 then return heads
  return (← info.ctors.toArray.filterMapM (headOfConstant? · type)) ++ heads

/-- The task's operations on a type that its other functions use most, such as its own `append`. -/
private def commonOperations (type : Expr) : WorkerM (Array Head) := do
  let constants ← taskConstants
  let candidates ← constants.filterMapM fun info => do
    unless info.isDefinition && (← isRecursiveDefinition info.name) do return none
    let some head ← headOfConstant? info.name type | return none
    let users := constants.countP fun other => other.value?.any (·.getUsedConstants.contains info.name)
    return if head.inputs == #[type, type] then some (head, users) else none
  return ((candidates.toList.mergeSort (·.2 ≥ ·.2)).take 3).toArray.map (·.1)

/-- The heads of a goal, of the definitions that it calls, and the usual ones for its types, which `ofType` keeps. -/
def vocabularyOf (ofType : IO.Ref (Std.HashMap Expr (Array Head))) (terms : Array Expr) : WorkerM (Array Head) := do
  let bodies ← (← callsIn terms).filterMapM unfolded?
  let own ← (terms ++ bodies).flatMapM headsIn
  let types := (own.flatMap fun head => head.inputs.push head.output).toList.eraseDups.filter (!·.isProp)
  let usual ← (types.take 5).toArray.flatMapM fun type => do
    if let some known := (← ofType.get)[type]? then return known
    let heads := (← commonOperations type) ++ (← stapleHeads type)
    ofType.modify (·.insert type heads)
    return heads
  return (own.toList.eraseDups.take mostHeads ++ usual.toList).eraseDups.toArray

end StudioWorker.Conjecture
