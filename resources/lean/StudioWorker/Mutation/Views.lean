import StudioWorker.Requests.Calls
/-! What the specs can see of a state: two that look the same differ only in how they are laid out. -/
open Lean Meta
namespace StudioWorker

/-- A function of a state, such as a queue's items. -/
structure View (Code : Type) where
  state : ShapeId
  contents : ShapeId
  call : Code
  isInvariant : Bool

/-- A definition of one data argument, with the types of that and of its result. -/
private def unary? (name : Name) : WorkerM (Option (Expr × Expr × Expr)) := do
  let some (.defnInfo _) := (← getEnv).find? name | return none
  if (← isProjectionFn name) || name.isInternalDetail then return none
  (·.toOption) <$> bounded 5000 do
    let mut function ← lowestConst name
    while (← whnfD (← inferType function)).isForall do
      let some choice ← fixedChoice? (← whnfD (← inferType function)).bindingDomain! | break
      function := mkApp function choice
    let some (argument, result) := (← normalType (← inferType function)).arrow? | failure
    return (function, argument, result)

private def decided? (predicate state : Expr) : MetaM (Option Expr) := withLocalDeclD `state state fun x => do
  let claim := mkApp predicate x
  if (← inferType claim).isConstOf ``Bool then return predicate
  let some body ← unfoldDefinition? claim | return none
  (← decisionProcedure? body).mapM fun procedure => mkLambdaFVars #[x] (mkApp2 (mkConst ``Decidable.decide) body procedure)

/-- The fields that play no part in a state's contents, such as a counter. -/
private def unreadFields (state : Expr) (listings : Array Expr) : WorkerM (Array Expr) := do
  let (env, name) := (← getEnv, state.getAppFn.constName!)
  unless isStructure env name do return #[]
  let code := (← reachable (listings.flatMap (·.getUsedConstants))).filterMap fun name => (env.find? name).bind (·.value?)
  let fields := getStructureFields env name
  let unread := fields.filter fun field => !code.any (·.getUsedConstants.contains (name ++ field))
  -- Code that names no field takes the state apart by a pattern.
  if unread.size == fields.size then return #[]
  withLocalDeclD `state state fun x => unread.mapM fun field => do mkLambdaFVars #[x] (← mkProjection x field)

/-- For each tuple or type of the task's within `result` that a function among `used` turns into a list or an array:
those functions, the fields that they ignore, and the type's invariants. -/
unsafe def compileViews (result : Expr) (used : Array Name) : WorkerM (Array (View Name)) := do
  let functions ← (← used.filterMapM unary?).filterM fun (_, state, _) => pure (result.find? (· == state)).isSome <&&>
    (pure (state.isAppOf ``Prod) <||> state.getAppFn.constName?.toArray.anyM isTaskConstant)
  let listings := functions.filter fun (_, _, contents) => contents.isAppOf ``List || contents.isAppOf ``Array
  (listings.map (·.2.1)).toList.eraseDups.toArray.flatMapM fun state => do
    let view? (isInvariant : Bool) (function : Expr) : WorkerM (Option (View Name)) := (·.toOption) <$> bounded 5000 do
      let contents := (← normalType (← inferType function)).bindingBody!
      return ⟨← shapeFor state, ← shapeFor contents, ← compile (← boxed function), isInvariant⟩
    let own := (listings.filter (·.2.1 == state)).map (·.1)
    let invariants ← functions.filterMapM fun (function, argument, result) =>
      if argument == state && (result.isProp || result.isConstOf ``Bool) then decided? function state else pure none
    return (← (own ++ (← unreadFields state own)).filterMapM (view? false)) ++ (← invariants.filterMapM (view? true))

end StudioWorker
