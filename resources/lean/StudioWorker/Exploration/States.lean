import StudioWorker.Requests.Calls
/-! States made by sequences of the task's own calls. They meet invariants that generated values seldom do. -/
open Lean Meta
namespace StudioWorker

/-- An API whose result holds a state. -/
private structure Transition where
  parameters : Array ShapeId
  result : ShapeId
  call : Array Obj → Obj

instance : Inhabited Transition := ⟨⟨#[], 0, fun _ => ⟨0⟩⟩⟩

private structure Machine where
  state : ShapeId
  /-- Those that need no state. -/
  starts : Array Transition
  steps : Array Transition

private partial def firstOf (shapes : Shapes) (state : ShapeId) (whole : Typed) : Option Value :=
  if whole.shape == state then whole.value else (shapes.children whole).findSome? (firstOf shapes state)

/-- Make a call. With `number`, its other arguments are numbered, so that they differ from those of earlier calls. -/
private unsafe def Machine.apply (machine : Machine) (transition : Transition) (state : Value) (number : Option Nat) :
    Sampler (Option Value) := OptionT.run do
  let shapes ← getShapes
  startSample (fuel := 10000) (breadth := 24)
  see ⟨machine.state, state⟩
  countWork (state.weight / 4)
  let arguments ← transition.parameters.mapM fun shape => do
    decode shape (← bif shape == machine.state then pure state else number.elim (generate shape 2) (numbered shape ·))
  let result ← IO.lazyPure fun _ => shapes.encode transition.result (transition.call arguments)
  OptionT.mk (pure ((firstOf shapes machine.state ⟨transition.result, result⟩).filter (·.isVisible)))

/-- What a constructor gives, or a guard's state, or else the emptiest value of the type. -/
private unsafe def Machine.start (machine : Machine) (number : Option Nat) : Sampler Value := do
  if !machine.starts.isEmpty then
    if let some state ← machine.apply (← pick machine.starts) .hidden number then return state
  let guarded := (← get).pool[machine.state]!
  if !guarded.isEmpty && (← chance 70) then return ← pick guarded
  let shapes ← getShapes
  return (List.range 200).foldl (init := ← generate machine.state 0) fun value _ =>
    (shapes.smaller ⟨machine.state, value⟩)[0]?.getD value

private unsafe def Machine.walks (machine : Machine) (found : IO.Ref (Array Value)) : Sampler Unit := do
  let limit := (← Steps.taken.get) + 300000
  let keep (state : Value) : Sampler Unit := found.modify fun known =>
    if known.contains state || known.foldl (· + ·.weight) state.weight > 4000 then known else known.push state
  modify ({ · with magnitude := 8, sampleSteps := 30000 })
  for length in [0:20] do
    discard <| Sampler.completes do
      let (favourite, start) := (← pick machine.steps, ← machine.start none)
      let mut state := start
      for step in [0:length] do
        if (← Steps.taken.get) > limit then return
        state := (← machine.apply (← bif ← chance 40 then pure favourite else pick machine.steps) state none).getD state
        if step == length / 2 then keep state
      keep state
  -- One call over and over reaches the sizes at which the code's constants begin to matter.
  let depths := ((← read).literals.lengths.filter (· ≤ 300)).take 4 |>.push 20
  let deepest := depths.foldl max 0 + 1
  for transition in machine.steps, _ in [0:4] do
    for roomy in [true, false] do
      discard <| Sampler.completes do
        let mut state ← machine.start (if roomy then some (deepest + 2) else none)
        for step in [1:deepest + 1] do
          let some next ← machine.apply transition state step | return
          if (← Steps.taken.get) > limit || next == state then return
          state := next
          if depths.any fun depth => depth ≤ step + 1 && step ≤ depth + 1 && (roomy || step == depth) then keep state

structure BuiltStates where
  /-- As in `Examples`. -/
  type : String
  values : Array Value
  /-- The projections of the APIs that take the type. -/
  apis : Array Name
  deriving ToJson

/-- The types of which the task has a predicate of one argument, which may be an invariant. -/
private def typesWithPredicates : WorkerM (Array Expr) := do
  (← taskConstants).filterMapM fun info => do
    let .defnInfo _ := info | return none
    let some (type, result) := info.type.arrow? | return none
    if result.isProp || result.isConstOf ``Bool then normalType type else return none

private def isStateType (withPredicates : Array Expr) (type : Expr) : WorkerM Bool := do
  if type.isForall || (← isEnumType (type.getAppFn.constName?.getD ``Nat)) then return false
  return (← type.getUsedConstants.anyM isTaskConstant) || (type.isApp && withPredicates.contains type)

/-- Running `sorry` or an axiom would end the process. -/
private def lacksCode (api : ApiField) : WorkerM Bool := do
  let env ← getEnv
  return api.reference.hasSorry || (← reachable api.reference.getUsedConstants).any fun name =>
    (env.find? name).any fun info => info matches .axiomInfo _ || (info.value? (allowOpaque := true)).any (·.hasSorry)

unsafe def buildStates (harness : Harness) (options : SamplingOptions) : WorkerM (Array BuiltStates) := do
  let apis ← harness.apis.filterMapM fun api => do
    if (← isTypeFormerType api.type) || (← lacksCode api) then return none
    return (← bounded 2000 api.parameters?).toOption.join.map (api, ·)
  let gives (parameters : Parameters) (type : Expr) := (parameters.result.find? (· == type)).isSome
  let changed := apis.flatMap fun (_, parameters) => parameters.types.filter (gives parameters)
  let types ← changed.toList.eraseDups.filterM (isStateType (← typesWithPredicates))
  (types.take 4).toArray.filterMapM fun type => (·.toOption) <$> bounded 100000 do
    let state ← shapeFor type
    let makers := (apis.filter (gives ·.2 type)).take 12
    let compiled ← makers.filterMapM fun (api, _) => (·.toOption) <$> bounded 20000 do
      let { code, parameters, result, .. } ← callableOf api.reference ``Nat
      return (code, ← parameters.mapM shapeFor, ← shapeFor result)
    let transitions ← compiled.mapM fun (code, parameters, result) =>
      return { parameters, result, call := ← load (Array Obj → Obj) code : Transition }
    let (steps, starts) := transitions.partition (·.parameters.contains state)
    guard !steps.isEmpty
    let found ← IO.mkRef #[]
    let support ← reachable (makers.flatMap (·.1.reference.getUsedConstants))
    (← samplerFor options support) 0 #[] (Machine.walks { state, starts, steps } found)
    return { type := toString type, values := ← found.get
             apis := (apis.filter (·.2.types.contains type)).map (·.1.projection) }

end StudioWorker
