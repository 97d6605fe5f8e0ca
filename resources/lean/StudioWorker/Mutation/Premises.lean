import StudioWorker.CallSites
/-! The premises that an API's specs take for its precondition. Outside them, the specs leave room on purpose. -/
open Lean Meta
namespace StudioWorker

/-- A predicate with a name of its own, and not a comparison or a connective. -/
private def namedPredicate? (premise : Expr) : Option Expr := do
  let test := if let some (_, test, .const ``Bool.true _) := premise.eq? then test else premise
  let plain := [``Eq, ``Ne, ``LT.lt, ``LE.le, ``GT.gt, ``GE.ge, ``Not, ``Or, ``Iff, ``Exists, ``Dvd.dvd,
    ``Membership.mem, ``BEq.beq, ``bne, ``Bool.not, ``Bool.or, ``Decidable.decide, ``List.contains, ``List.elem,
    ``Array.contains, ``List.any, ``List.isEmpty, ``Array.isEmpty, ``String.isEmpty]
  if test.getAppFn.constName?.any (!plain.contains ·) then test else none

private def picksResidues (premise : Expr) : Bool := Option.isSome <| premise.find? fun term =>
  ((term.isAppOfArity ``HMod.hMod 6 || term.isAppOfArity ``HDiv.hDiv 6) && term.appArg!.nat?.isSome)
    || (term.isAppOfArity ``Dvd.dvd 4 && term.appFn!.appArg!.nat?.isSome)

/-- Whether a premise reads as the limit of an API's domain. One that picks out a case does not: a residue, one value,
a member, or all that is below a number which is not the size of a machine word. -/
partial def boundsDomain (premise : Expr) : WorkerM Bool := do
  if let some test := namedPredicate? premise then
    let isOnNumbers ← (collectFVars {} test).fvarIds.allM fun x => do return [``Nat, ``Int].any (← x.getType).isConstOf
    return !(isOnNumbers && (← unfoldDefinition? test).any picksResidues)
  if picksResidues premise then return false
  let isArbitrary (bound : Expr) := bound.nat?.any fun n =>
    [8, 16, 32, 64, 128].all fun width => n != 2 ^ width && n + 1 != 2 ^ width
  match_expr premise with
  | LT.lt _ _ _ high => return !isArbitrary high
  | LE.le _ _ _ high => return !isArbitrary high
  | GT.gt _ _ high _ => return !isArbitrary high
  | GE.ge _ _ high _ => return !isArbitrary high
  | Ne _ _ _ => return true
  | Not inner => return inner.isEq
  | Or a b => boundsDomain a <&&> boundsDomain b
  | Eq _ a b =>
    if b.isConstOf ``Bool.true then
      match_expr a with
      | Decidable.decide inner _ => boundsDomain inner
      | Bool.not _ => return true
      | bne _ _ _ _ => return true
      -- This is how a float is said not to be NaN.
      | BEq.beq _ _ x y => return x == y
      | _ => return false
    else
      let isLength (side : Expr) := side.isAppOf ``List.length || side.isAppOf ``Array.size
      return (b.isConstOf ``Bool.false && a.isApp) || isLength a || isLength b
  | _ => return premise.isForall

/-- Each variable in an argument that stands for any value, with that part of the parameter. -/
private partial def partsOf (argument parameter : Expr) : OptionT MetaM (Array (Expr × Expr)) := do
  if argument.isFVar then return #[(argument, parameter)]
  let some (_, _, first, second) := argument.app4? ``Prod.mk | failure
  return (← partsOf first (← mkAppM ``Prod.fst #[parameter])) ++ (← partsOf second (← mkAppM ``Prod.snd #[parameter]))

private structure SpecCall where
  /-- Those that speak of nothing but its arguments, restated for the API's parameters. -/
  premises : Array Expr
  /-- Some argument is a constant or a pattern, and not a variable. -/
  isSpecialCase : Bool
  /-- The parameters of which a premise takes a member. -/
  filled : Array Expr

/-- `x ∈ xs` stands for `xs ≠ []` too. -/
private def SpecCall.assumes (call : SpecCall) (premise : Expr) : Bool :=
  call.premises.contains premise ||
    premise.ne?.any fun (_, whole, other) => other.isAppOf ``List.nil && call.filled.contains whole

/-- The calls in which the spec chooses an argument. Examples and calls on the results of other calls are left out. -/
private def callsOf (harness : Harness) (api : ApiField) (parameters : Parameters) (xs : Array Expr) (spec : Name) :
    WorkerM (Array SpecCall) := do
  let calls ← IO.mkRef #[]
  harness.forEachCall api parameters.arity spec fun impl premises arguments => do
    let some arguments := arguments.filter parameters.areAtNat | return
    let data := parameters.positions.map (arguments[·]!)
    if data.all (!·.hasFVar) || data.any (·.hasLooseBVars) || data.any (·.containsFVar impl.fvarId!) then return
    let parts ← (data.zip xs).mapM fun (argument, x) => (partsOf argument x).run
    let (variables, values) := parts.reduceOption.flatten.unzip
    let own := premises.filter fun premise => !premise.getUsedConstants.contains api.projection
      && premise.hasAnyFVar (variables.contains <| .fvar ·)
      && !premise.hasAnyFVar fun x => !(variables.push impl).contains (.fvar x)
    let restated := own.map (·.replaceFVars (variables.push impl) (values.push harness.canonical))
    let wholes := (premises.filter (·.isAppOfArity ``Membership.mem 5)).map (·.appFn!.appArg!.replaceFVars variables values)
    calls.modify (·.push { premises := restated, isSpecialCase := parts.any (·.isNone), filled := wholes })
  calls.get

/-- For each call that has premises and may take any arguments, those premises, as functions of the data parameters. -/
def premisesByCall (harness : Harness) (api : ApiField) (parameters : Parameters) (specs : Array Name) :
    WorkerM (Array (Array Expr)) :=
  withLocalDeclsDND (parameters.names.map (·.toName) |>.zip parameters.types) fun xs => do
    let calls := (← specs.flatMapM (callsOf harness api parameters xs)).filter (!·.premises.isEmpty)
    (calls.filter (!·.isSpecialCase)).mapM (·.premises.mapM (mkLambdaFVars xs ·))

/-- As functions of the API's data parameters: the premises that bound its domain and stand before every call, and the
invariants of the task's own types that stand before at least half. -/
def sharedPremises (harness : Harness) (api : ApiField) (parameters : Parameters) (specs : Array Name) :
    WorkerM (Array Expr) :=
  withLocalDeclsDND (parameters.names.map (·.toName) |>.zip parameters.types) fun xs => do
    let calls ← specs.flatMapM (callsOf harness api parameters xs)
    let shared ← (calls.flatMap (·.premises)).toList.eraseDups.filterM fun premise => do
      let named := namedPredicate? premise
      let relevant := if named.isSome then calls.filter (!·.isSpecialCase) else calls
      let isInvariant ← named.toArray.anyM fun test => do
        let #[x] := (collectFVars {} test).fvarIds | return false
        (← x.getType).getAppFn.constName?.toArray.anyM isTaskConstant
      let count := relevant.countP (·.assumes premise)
      return (count == relevant.size || (isInvariant && 2 * count ≥ relevant.size)) && (← boundsDomain premise)
    shared.toArray.mapM (mkLambdaFVars xs ·)

end StudioWorker
