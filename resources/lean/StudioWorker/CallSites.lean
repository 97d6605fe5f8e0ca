import StudioWorker.Dependencies
import StudioWorker.Mutation.Parameters
import StudioWorker.Sampling.Pattern
import StudioWorker.Translation.Quantifiers
/-! Where a spec calls an API, with what arguments, and under what premises. -/
open Lean Meta
namespace StudioWorker

/-- An API's parameters, with each type parameter taken to be `Nat`. -/
structure Parameters where
  /-- The places of those that are data, and not types, instances or proofs. -/
  positions : Array Nat := #[]
  names : Array String := #[]
  types : Array Expr := #[]
  typePositions : Array Nat := #[]
  arity : Nat
  result : Expr

/-- Nothing if a type depends on a value. -/
def ApiField.parameters? (api : ApiField) : WorkerM (Option Parameters) := withParameters api.type fun xs result => do
  let mut found : Parameters := { arity := xs.size, result }
  let mut (fixed, choices) := (#[], #[])
  for x in xs, position in [0:xs.size] do
    if ← isProof x then continue
    let type := (← inferType x).replaceFVars fixed choices
    if let some choice ← fixedChoice? type then
      (fixed, choices) := (fixed.push x, choices.push choice)
      if ← isType x then found := { found with typePositions := found.typePositions.push position }
    else
      found := { found with
        positions := found.positions.push position, names := found.names.push (← x.fvarId!.getUserName).toString
        types := found.types.push (← normalType type) }
  let result ← normalType (result.replaceFVars fixed choices)
  return if (found.types.push result).any (·.hasFVar) then none else some { found with result }

def Parameters.areAtNat (parameters : Parameters) (arguments : Array Expr) : Bool :=
  parameters.typePositions.all (arguments[·]!.isConstOf ``Nat)

/-- The shape of a type, if this request has had a use for it. -/
def knownShape? (type : Expr) : WorkerM (Option ShapeId) := return (← (← read).shapeIds.get)[← normalType type]?

partial def conjuncts (proposition : Expr) : Array Expr :=
  let proposition := exposeHead proposition
  proposition.and?.elim #[proposition] fun (left, right) => conjuncts left ++ conjuncts right

/-- Visit each outer clause of a statement, with its premises. Its variables are in the local context. -/
partial def forEachClause (statement : Expr) (visit : Array Expr → Expr → WorkerM Unit) (premises : Array Expr := #[]) :
    WorkerM Unit := do
  let statement := exposeHead statement
  if let .forallE name type body _ := statement then
    if ← isProp type then return ← forEachClause (body.instantiate1 (assumed type)) visit (premises ++ conjuncts type)
    if let some choice ← fixedChoice? type then return ← forEachClause (body.instantiate1 choice) visit premises
    return ← withLocalDeclD name type fun x => forEachClause (body.instantiate1 x) visit premises
  if let some (left, right) := statement.and? then
    forEachClause left visit premises
    return ← forEachClause right visit premises
  if let some unfolded ← unfoldHelper? statement then return ← forEachClause unfolded visit premises
  visit premises statement

/-- The arguments of each call of an API in a term. `none` stands for a use whose arguments cannot be seen. -/
private partial def apiCallsIn (api : ApiField) (arity : Nat) (impl term : Expr) :
    WorkerM (Array (Option (Array Expr))) := do
  let term := exposeHead term
  unless term.containsFVar impl.fvarId! do return #[]
  let inParts (parts : Array Expr) := parts.flatMapM (apiCallsIn api arity impl)
  match term with
  | .forallE _ type body _ | .lam _ type body _ => inParts #[type, body]
  | .proj _ _ whole => inParts #[whole]
  | .app .. =>
    let arguments := term.getAppArgs
    let some name := term.getAppFn.constName? | inParts (arguments.push term.getAppFn)
    if name == api.projection then
      let own := arguments.extract 1
      return #[if own.size == arity then some own else none] ++ (← inParts own)
    if (← isProjectionFn name) && (← isTaskConstant name) then
      if arguments[0]!.isApp && arguments[0]!.appArg! == impl then return ← inParts (arguments.extract 1)
    else if !term.hasLooseBVars then
      if let some unfolded ← unfoldHelper? term then return ← apiCallsIn api arity impl unfolded
    inParts arguments
  | _ => return #[none]

private partial def patternOf (term : Expr) : WorkerM Pattern := do
  let term := exposeHead term
  if let .fvar id := term then
    return (← knownShape? (← id.getType)).elim .computed (.variable (← id.getUserName).eraseMacroScopes.toString)
  if let some n := term.int? then return .number n
  let isNumber (type : Expr) := type.isConstOf ``Nat || type.isConstOf ``Int
  match_expr term with
  | List.nil _ => return .nil
  | List.cons _ head tail => return .cons (← patternOf head) (← patternOf tail)
  | List.toArray _ list => patternOf list
  | Array.push _ front last => return .append (← patternOf front) (.cons (← patternOf last) .nil)
  | HAppend.hAppend _ _ _ _ front back => return .append (← patternOf front) (← patternOf back)
  | Nat.cast type _ n => if isNumber type then patternOf n else return .computed
  | Int.ofNat n => patternOf n
  | Nat.succ n => return .add (← patternOf n) (.number 1)
  | Neg.neg type _ n => if isNumber type then .times (-1) <$> patternOf n else return .computed
  | HAdd.hAdd type _ _ _ left right =>
    if isNumber type then return .add (← patternOf left) (← patternOf right) else return .computed
  | HMul.hMul type _ _ _ left right =>
    match isNumber type, left.int?, right.int? with
    | true, some factor, _ => .times factor <$> patternOf right
    | true, _, some factor => .times factor <$> patternOf left
    | _, _, _ => return .computed
  | _ =>
    let some (.ctorInfo info) := term.getAppFn.constName?.bind (← getEnv).find? | return .computed
    let isData := [``Prod, ``Option, ``Bool, ``Sum, ``Except].contains info.induct || (← isTaskConstant info.induct)
    if !isData || term.hasLooseBVars then return .computed
    let fields ← (term.getAppArgs.extract info.numParams).filterM (not <$> isProof ·)
    .node info.cidx <$> fields.toList.mapM patternOf

/-- Visit each call of an API in a spec, with the premises of its clause. -/
def Harness.forEachCall (harness : Harness) (api : ApiField) (arity : Nat) (spec : Name)
    (visit : (impl : Expr) → (premises : Array Expr) → (arguments : Option (Array Expr)) → WorkerM Unit) :
    WorkerM Unit :=
  withLocalDeclD `impl harness.repoImpl fun impl => do
    forEachClause (mkApp (← lowestConst spec) impl) fun premises conclusion => do
      for call in ← (premises.push conclusion).flatMapM (apiCallsIn api arity impl) do visit impl premises call

/-- The spec must have been compiled, so that its variables have shapes. -/
def Harness.callSites (harness : Harness) (api : ApiField) (parameters : Parameters) (spec : Name) :
    WorkerM (Array CallSite) := do
  let unseen : CallSite :=
    { arguments := parameters.positions.map fun _ => .computed, isAtNat := parameters.typePositions.isEmpty }
  let sites ← IO.mkRef #[]
  let outcome ← bounded 5000 <| harness.forEachCall api parameters.arity spec fun _ _ call => do
    let site ← call.elim (pure unseen) fun arguments =>
      return { arguments := ← parameters.positions.mapM (patternOf arguments[·]!)
               isAtNat := parameters.areAtNat arguments }
    sites.modify fun known => if known.contains site then known else known.push site
  let found ← sites.get
  return if outcome.isOk && !found.isEmpty then found else #[unseen]

end StudioWorker
