import StudioWorker.Mutation.Agreement
import StudioWorker.Repair.Bounds
/-! Premises that a false spec may lack: those of other specs, declared preconditions, and the task's predicates. -/
open Lean Meta
namespace StudioWorker

/-- A spec with its outer variables in the local context. -/
structure OpenSpec where
  impl : Expr
  /-- Its types and instances too, but not its proofs. -/
  binders : Array Expr := #[]
  variables : Array Expr := #[]
  /-- Its premises, and last its conclusion. -/
  claims : Array Expr := #[]

partial def withOpenSpec {α : Type} (spec : Name) (use : OpenSpec → WorkerM α) : WorkerM α := do
  let rec go (opened : OpenSpec) (statement : Expr) : WorkerM α := do
    let .forallE name type body binder := exposeHead statement
      | use { opened with claims := opened.claims.push (exposeHead statement) }
    if ← isProp type then
      return ← go { opened with claims := opened.claims ++ conjuncts type } (body.instantiate1 (assumed type))
    withLocalDecl name binder type fun x => do
      let isData := !name.hasMacroScopes && (← fixedChoice? type).isNone && (← isClass? type).isNone
      let variables := if isData then opened.variables.push x else opened.variables
      go { opened with binders := opened.binders.push x, variables } (body.instantiate1 x)
  lambdaBoundedTelescope (← unfoldDefinition (← lowestConst spec)) 1 fun impl body => go { impl := impl[0]! } body

structure Candidate where
  claim : Expr
  /-- The spec or the API that it comes from. -/
  origin : String := ""
  /-- How many specs have it. -/
  votes : Nat := 0
  /-- As a person would write it, where that is known. -/
  text : Option String := none

/-- The ways to give distinct variables to some parameters, those that keep the most names first. -/
private def OpenSpec.choices (opened : OpenSpec) (parameters : Array Expr) : MetaM (List (Array Expr)) := do
  let all ← parameters.foldlM (init := [#[]]) fun rows parameter => do
    let fitting ← opened.variables.filterM fun x => do isDefEq (← inferType x) (← inferType parameter)
    return rows.flatMap fun row => (fitting.toList.filter (!row.contains ·)).map row.push
  let context ← getLCtx
  let kept (row : Array Expr) := (row.zip parameters).countP fun (x, y) =>
    (context.getFVar! x).userName == (context.getFVar! y).userName
  return (all.mergeSort (kept · ≥ kept ·)).take 4

def OpenSpec.fromSibling (opened : OpenSpec) (sibling : Name) : WorkerM (Array Candidate) := do
  let found ← IO.mkRef #[]
  forEachClause (mkApp (← lowestConst sibling) opened.impl) fun premises _ => do
    for premise in premises do
      let parameters := ((collectFVars {} premise).fvarIds.map Expr.fvar).erase opened.impl
      if parameters.isEmpty || parameters.size > 3 || (premise.find? (·.isConstOf ``lcProof)).isSome then continue
      for row in ← opened.choices parameters do
        found.modify (·.push { claim := premise.replaceFVars parameters row, origin := sibling.getString! })
  found.get

/-- What each API's declared precondition asks of the spec's calls. For a draft, that is the source's own. -/
def OpenSpec.fromPreconditions (opened : OpenSpec) (harness : Harness) : WorkerM (Array Candidate) :=
  harness.apis.flatMapM fun api => do
    let some precondition ← api.declaredPrecondition? | return #[]
    let calls := opened.claims.flatMap (partsWhere fun part => part.isAppOf api.projection && !part.hasLooseBVars)
    calls.filterMapM fun call => observing? (m := MetaM) do
      let claim ← unfoldDefinition (← mkAppM precondition (call.getAppArgs.extract 1))
      return { claim := ← bif ← isProp claim then pure claim else mkEq claim (toExpr true), origin := api.field.toString }

/-- A predicate or a test on the spec's variables, and its negation. -/
def OpenSpec.fromPredicate (opened : OpenSpec) (predicate : Name) : WorkerM (Array Candidate) := do
  let (arity, isTest) ← forallTelescopeReducing (← getConstInfo predicate).type fun xs result => do
    let explicit ← xs.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit
    return (if result.isProp || result.isConstOf ``Bool then explicit.size else 0, !result.isProp)
  if arity == 0 || arity > 3 then return #[]
  let rows := arity.repeat (·.flatMap fun row => (opened.variables.filter (!row.contains ·)).map row.push) #[#[]]
  let calls ← (rows.take 60).filterMapM fun row => observing? (m := MetaM) (mkAppM predicate row)
  (calls.take 4).flatMapM fun call => do
    let claims ← if isTest then #[true, false].mapM (mkEq call <| toExpr ·) else pure #[call, mkNot call]
    return claims.map ({ claim := · })

def OpenSpec.fromBounds (opened : OpenSpec) (limits : List Nat) : WorkerM (Array Candidate) := do
  (← simpleBounds opened.variables limits).toArray.filterMapM fun text =>
    return (← bounded 2000 (elaborateText text (mkSort 0))).toOption.map ({ claim := ·, text })

end StudioWorker
