import StudioWorker.Translation.Domains
/-! Translate `∀ variables, premises → conclusion`: check each premise as early as it can be checked. -/
open Lean Meta
namespace StudioWorker

/-- The variables and premises gathered so far. -/
structure Scope where
  variables : Array Expr := #[]
  premises : Array Expr := #[]
  /-- A type or an instance was fixed to one choice. -/
  specialised : Bool := false

/-- What stands for a type or instance variable: `Nat`, or the instance that Lean would find. -/
def fixedChoice? (type : Expr) : MetaM (Option Expr) := do
  if let .sort level ← whnfD type then
    return if level.isAlwaysZero then none else mkConst ``Nat
  if (← isClass? type).isSome then synthInstance? type else return none

/-- The constructor of a structure that depends on a value and has no carrier, so is generated field by field. -/
def splitConstructor? (type : Expr) : MetaM (Option Expr) := do
  let type ← whnfD type
  let .const name levels := type.getAppFn | return none
  if !type.hasFVar || !isStructure (← getEnv) name || (← observing? (carrierOf type)).isSome then return none
  return mkAppN (mkConst (getStructureCtor (← getEnv) name).name levels) type.getAppArgs

/-- Bind plain variables for a binder, and continue with the value that they make. -/
private partial def bindVariable (scope : Scope) (name : Name) (type : Expr) (next : Scope → Expr → TranslateM Expr) :
    TranslateM Expr := do
  if ← isProp type then return ← next { scope with premises := scope.premises.push type } (assumed type)
  if let some choice ← fixedChoice? type then return ← next { scope with specialised := true } choice
  if ← isPropFormerType type then
    let decider ← forallTelescopeReducing type fun arguments _ => mkForallFVars arguments (mkConst ``Bool)
    return ← bindVariable scope name decider fun scope f => do
      next scope (← forallTelescopeReducing type fun xs _ => do mkLambdaFVars xs (← mkEq (f.beta xs) (toExpr true)))
  if let some constructor ← splitConstructor? type then
    let rec fields (scope : Scope) (value : Expr) : TranslateM Expr := do
      let .forallE field fieldType _ _ ← inferType value | next scope value
      bindVariable scope (name.eraseMacroScopes ++ field) fieldType (fields · <| mkApp value ·)
    return ← fields scope constructor
  let carrier ← carrierOf type
  withLocalDeclD name carrier.type fun x => do
    let premises := scope.premises ++ (← carrier.conditions x)
    next { scope with variables := scope.variables.push x, premises } (← carrier.toValue x)

/-- The largest terms inside `terms` that can be computed already. A witness is often one of them, or a part of one. -/
private partial def knownTerms (ready : Expr → Bool) (found : Array Expr) (term : Expr) : MetaM (Array Expr) := do
  if found.size ≥ 8 || !term.hasFVar then return found
  let isKnown := !term.hasLooseBVars && ready term && term.isApp && (term.find? (·.isConstOf ``lcProof)).isNone
  let found ← if isKnown && !found.contains term && !(← isTypeFormer term) && !(← isProof term)
      && (← isClass? (← inferType term)).isNone && !(← whnfD (← inferType term)).isForall
    then pure (found.push term) else pure found
  match term with
  | .app .. => term.getAppArgs.foldlM (knownTerms ready) found
  | .forallE _ domain body _ | .lam _ domain body _ => #[domain, body].foldlM (knownTerms ready) found
  | .mdata _ inner => knownTerms ready found inner
  | _ => return found

/-- How much better it is to bind `x` after the others. -/
private def reluctance (premises : Array Expr) (ready : Expr → Bool) (x : Expr) : MetaM Nat := do
  if ← premises.anyM fun premise => return !(← solutions x premise).isEmpty then return 2
  let boundedNow := !(← boundsOf x premises ready).2.isEmpty
  if boundedNow then return 0
  if !(← boundsOf x premises (!·.containsFVar x.fvarId!)).2.isEmpty then return 1
  let related ← premises.toList.flatMapM (relatives x)
  return if related.isEmpty || related.any (ready ·.1) then 0 else 1

variable (translate : Translator)

private unsafe def schedule (variables premises : Array Expr) (conclusion : Expr) : TranslateM Expr := do
  let ready (term : Expr) := !term.hasAnyFVar (variables.contains <| .fvar ·)
  -- `P → False` claims `¬ P`, so an input that fails `P` counts as a test.
  if variables.isEmpty && premises.size == 1 && conclusion.isFalse then return ← translate (mkNot premises[0]!)
  if let some index := premises.findIdx? ready then
    let rest ← schedule variables (premises.eraseIdxIfInBounds index) conclusion
    return mkApp2 (mkConst ``Formula.implies) (← translate premises[index]!) (delayed rest)
  if variables.isEmpty then return ← (if conclusion.isFalse then pure else asClause) (← translate conclusion)
  let bind (x domain : Expr) : TranslateM Expr := do
    let type ← inferType x
    let name := (← x.fvarId!.getUserName).eraseMacroScopes.toString
    let shape ← shapeIdOf translate type
    modify (·.push (name, shape))
    let body ← mkLambdaFVars #[x] (← schedule (variables.erase x) premises conclusion)
    return mkAppN (mkConst ``Formula.forAll) #[type, toExpr name, toExpr shape, domain, body]
  for x in variables do
    for premise in premises do
      if let some solution := (← solutions x premise).find? (ready ·.source) then
        if let some domain ← (try some <$> solution.domain translate catch _ => pure none) then return ← bind x domain
  let ranks ← variables.mapM (reluctance premises ready ·)
  let x := variables[ranks.idxOf (ranks.foldl min 2)]!
  let domain ← sampledDomain x premises ready
  let formula ← bind x domain
  unless conclusion.isFalse && !domain.isAppOf ``Domain.between do return formula
  let isWiring := (← read).isWiring
  let hints ← premises.foldlM (knownTerms (fun term => ready term && !isWiring term) · ·) #[]
  if hints.isEmpty then return formula
  return mkApp2 (mkConst ``Formula.hinted) (← observations translate hints) formula

/-- Gather binders from `conclusion`, splitting the premises in `pending` on the way.
With `hoist`, the variables of an `∃` premise join the others. -/
unsafe def quantify (hoist : Bool) (scope : Scope) (pending : List Expr) (conclusion : Expr) : TranslateM Expr := do
  if let premise :: pending := pending then
    let premise := exposeHead premise
    if let some (left, right) := premise.and? then return ← quantify hoist scope (left :: right :: pending) conclusion
    if let (true, some (type, body)) := (hoist, premise.app2? ``Exists) then
      return ← bindVariable scope (if body.isLambda then body.bindingName! else `w) type fun scope x =>
        quantify hoist scope (body.beta #[x] :: pending) conclusion
    if let some unfolded ← unfoldHelper? premise then return ← quantify hoist scope (unfolded :: pending) conclusion
    return ← quantify hoist { scope with premises := scope.premises.push premise } pending conclusion
  let conclusion := exposeHead conclusion
  if let .forallE name type body _ := conclusion then
    if ← isProp type then return ← quantify hoist scope [type] (body.instantiate1 (assumed type))
    return ← bindVariable scope name type fun scope x => quantify hoist scope [] (body.instantiate1 x)
  if let some unfolded ← unfoldHelper? conclusion then return ← quantify hoist scope [] unfolded
  let formula ← schedule translate scope.variables scope.premises conclusion
  return if scope.specialised then mkApp (mkConst ``Formula.instance) formula else formula

end StudioWorker
