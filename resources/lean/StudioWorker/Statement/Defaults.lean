import StudioWorker.Mutation.Divisors
import StudioWorker.Statement.Matches
import StudioWorker.Spelling
import StudioWorker.Translation.Context
/-! The places where a spec's own text may get a default value: reads past the end, and divisions by zero. -/
open Lean Meta
namespace StudioWorker

structure Hazard where
  isDivision : Bool
  /-- With its local context, for printing. -/
  term : Expr
  context : LocalContext
  /-- That it gets no default wherever its value can matter. -/
  isSafe : Expr
  /-- For a read with a default of the writer's choice: that it is never more than one past the end. Further reads show
  that the default is meant. -/
  isNearlySafe : Option Expr := none

private def Hazard.restate (hazard : Hazard) (wrap : Expr → MetaM Expr) : MetaM Hazard :=
  return { hazard with isSafe := ← wrap hazard.isSafe, isNearlySafe := ← hazard.isNearlySafe.mapM wrap }

private def partialReads : List Name :=
  [``GetElem?.getElem!, ``List.head!, ``List.getLast!, ``List.tail!, ``Array.back!, ``Option.get!, ``List.getD,
    ``Array.getD]

/-- A positive literal, or a power or a multiple of such. Most divisors are, and need no search. -/
private partial def isPositive (env : Environment) (term : Expr) (depth : Nat := 3) : Bool :=
  let term := exposeHead term
  term.nat?.any (· > 0) || match_expr term with
    | HPow.hPow _ _ _ _ base _ => isPositive env base depth
    | HShiftLeft.hShiftLeft type _ _ _ base _ => type.isConstOf ``Nat && isPositive env base depth
    | HMul.hMul type _ _ _ a b => type.isConstOf ``Nat && isPositive env a depth && isPositive env b depth
    | _ => depth > 0 && (term.getAppFn.constName?.bind env.find? |>.bind (·.value?)).any fun value =>
      isPositive env (value.beta term.getAppArgs) (depth - 1)

private def hazardAt? (term : Expr) : MetaM (Option Hazard) := do
  let context ← getLCtx
  let read (isSafe : Expr) : Hazard := { isDivision := false, term, context, isSafe }
  let lengthOf (items : Expr) := do
    mkAppM (if (← whnfD (← inferType items)).isAppOf ``Array then ``Array.size else ``List.length) #[items]
  let isFilled (items : Expr) := return some (read (← mkLT (mkNatLit 0) (← lengthOf items)))
  let withOwnDefault (items index : Expr) : MetaM (Option Hazard) := do
    unless index.hasFVar do return none
    let length ← lengthOf items
    let isSafe := mkOr (← mkEq length (mkNatLit 0)) (← mkLT index length)
    return some { read isSafe with isNearlySafe := ← mkLE index length }
  if isDivision term then
    let type ← whnfD (term.getArg! 1)
    let isWhole := [``Nat, ``Int, ``UInt8, ``UInt16, ``UInt32, ``UInt64].any type.isConstOf
    unless isWhole && term.appArg!.hasFVar && !isPositive (← getEnv) term.appArg! do return none
    return some { isDivision := true, term, context, isSafe := mkNot (← mkEq term.appArg! (← mkNumeral type 0)) }
  match_expr term with
  | GetElem?.getElem! _ _ _ isValid _ _ items index => return read (isValid.beta #[items, index])
  | List.head! _ _ items => isFilled items
  | List.getLast! _ _ items => isFilled items
  | List.tail! _ items => isFilled items
  | Array.back! _ _ items => isFilled items
  | Option.get! _ _ option => return read (← mkEq (← mkAppM ``Option.isSome #[option]) (toExpr true))
  | List.getD _ items index _ => withOwnDefault items index
  | Array.getD _ items index _ => withOwnDefault items index
  | Option.getD _ lookup _ =>
    let_expr GetElem?.getElem? container _ _ _ _ items index := lookup | return none
    if container.isAppOf ``List || container.isAppOf ``Array then withOwnDefault items index else return none
  | _ => return none

/-- A spec's own text takes in its predicates, and the functions that stand in its file. -/
private def isOwnText (spec name : Name) : WorkerM Bool := do
  let env ← getEnv
  let some (.defnInfo info) := env.find? name | return false
  if (rangesOf env name).isNone || env.isProjectionFn name || (← isRecursiveDefinition name) then return false
  return (← isTaskConstant name) && (moduleOf env name == moduleOf env spec || (← isPropFormerType info.type))

/-- A quick test, which errs towards yes. -/
def mayHaveHazards (spec : Name) : WorkerM Bool := do
  (← (← reachable #[spec]).filterM (isOwnText spec)).anyM fun name => do
    let isHazard (term : Expr) := (isDivision term && term.appArg!.hasLooseBVars)
      || term.constName?.any (``Option.getD :: partialReads).contains
    return (← getConstInfo name).value?.any (·.find? isHazard |>.isSome)

/-- The variable of `(· % p)` has no name that could be shown. -/
private def readableName (binder : Name) : MetaM Name :=
  if binder.hasMacroScopes then return (← getLCtx).getUnusedName binder.eraseMacroScopes else return binder

/-- Functions that apply their function argument to each member of their other one. -/
private def traversals : List String := ["all", "any", "map", "filter", "countP", "flatMap", "filterMap"]

/-- `holds` says that the term is known to be true, so that each of its conjuncts matters. Elsewhere, a part matters
only if the parts beside it leave the outcome open. -/
partial def hazardsIn (spec : Name) (term : Expr) (holds : Bool) : WorkerM (Array Hazard) := do
  let term := exposeHead term
  unless term.hasFVar do return #[]
  let given (facts : Array Expr) (part : Expr) (holds := false) : WorkerM (Array Hazard) := do
    (← hazardsIn spec part holds).mapM (·.restate (mkArrowN facts ·))
  let over (x : Expr) (found : Array Hazard) : WorkerM _ := found.mapM (·.restate (mkForallFVars #[x] ·))
  let isSet (test : Expr) (value := true) := mkEq test (toExpr value)
  let rec telescope (term : Expr) (premises : Array Expr) : WorkerM (Array Hazard) := do
    let .forallE name type body _ := exposeHead term
      | return (← premises.flatMapM (given premises · true)) ++ (← given premises term holds)
    if ← isProp type then telescope (body.instantiate1 (assumed type)) (premises.push type)
    else withLocalDeclD name type fun x => do over x (← telescope (body.instantiate1 x) premises)
  if term.isForall then return ← bif ← isProp term then telescope term #[] else pure #[]
  if let .proj _ _ whole := term then return ← hazardsIn spec whole false
  match_expr term with
  | And a b => if holds then #[a, b].flatMapM (given #[] · true) else return (← given #[b] a) ++ (← given #[a] b)
  | Or a b => return (← given #[mkNot b] a holds) ++ (← given #[mkNot a] b holds)
  | Bool.and a b => return (← given #[← isSet b] a) ++ (← given #[← isSet a] b)
  | Bool.or a b => return (← given #[← isSet b false] a) ++ (← given #[← isSet a false] b)
  | Decidable.decide claim _ => hazardsIn spec claim false
  | ite _ test _ yes no => return (← given #[] test) ++ (← given #[test] yes holds) ++ (← given #[mkNot test] no holds)
  | dite _ test _ yes no =>
    return (← given #[] test) ++ (← given #[test] (yes.beta #[assumed test]) holds)
      ++ (← given #[mkNot test] (no.beta #[assumed (mkNot test)]) holds)
  | cond _ test yes no =>
    return (← given #[] test) ++ (← given #[← isSet test] yes) ++ (← given #[← isSet test false] no)
  | Exists type body =>
    withLocalDeclD (if body.isLambda then body.bindingName! else `w) type fun x => do
      over x (← given #[body.beta #[x]] (body.beta #[x]) true)
  | _ =>
    if let some matcher ← matchMatcherApp? term then
      let inner ← inAlternatives matcher (hazardsIn spec · holds) Hazard.restate
      return (← matcher.discrs.flatMapM (given #[] ·)) ++ inner
    let .const name levels := term.getAppFn | return #[]
    if ← isOwnText spec name then
      return ← hazardsIn spec (((← getConstInfo name).instantiateValueLevelParams! levels).beta term.getAppArgs) holds
    let arguments ← term.getAppArgs.filterM fun argument => do
      if !argument.hasFVar || (← isProof argument) then return false
      return (← isProp argument) || !((← isTypeFormer argument) || (← isClass? (← inferType argument)).isSome)
    let inner ← arguments.flatMapM fun argument => do
      let .lam binder type body _ := argument | given #[] argument
      let (.str container operation, #[items]) := (name, arguments.filter (!·.isLambda) |>.take 1) | return #[]
      unless traversals.contains operation && (← whnfD (← inferType items)).isAppOf container do return #[]
      withLocalDeclD (← readableName binder) type fun x => do
        over x (← given #[← mkAppM ``Membership.mem #[items, x]] (body.instantiate1 x))
    return inner ++ (← hazardAt? term).toArray

end StudioWorker
