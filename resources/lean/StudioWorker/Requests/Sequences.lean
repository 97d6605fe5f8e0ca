import StudioWorker.Requests.Calls
/-! Run sequences of calls. A value of a state type is never looked into: it goes from one call to a later one as it is. -/
open Lean Meta
namespace StudioWorker

structure StateSource where
  step : Nat
  /-- Among the states of this shape in that step's result. -/
  position : Nat
  shape : ShapeId
  deriving FromJson

structure SequenceStep where
  function : Nat
  /-- A state in them is a position in `states`. -/
  arguments : Array Json
  states : Array StateSource
  deriving FromJson

structure SequenceRequest where
  functions : Array Name
  states : Array String
  sequences : Array (Array SequenceStep)
  deriving FromJson

structure FunctionShapes where
  parameters : Array ShapeId := #[]
  result : ShapeId := 0
  typeParameters : Array Name := #[]
  /-- Why it cannot be called. -/
  problem : String := ""
  deriving ToJson

structure SequenceRun where
  /-- They end before a call whose arguments are no values of their types, or that passes the limit on steps. -/
  results : Array Json
  isTooSlow : Bool
  deriving ToJson

structure SequenceReply where
  shapes : Array Json
  functions : Array FunctionShapes
  /-- The name of each state shape's type, as the request has it. -/
  states : Array (ShapeId × String)
  runs : Array SequenceRun
  deriving ToJson

/-- A name may lack its namespace. A type with arguments is written in full. -/
private def stateTest (written : String) : WorkerM (Expr → Bool) := do
  if written.contains ' ' then return BEq.beq (← elaborateText written none)
  return fun type => type.getAppFn.constName?.any written.toName.isSuffixOf

/-- A constant API's signature abbreviates its state, which may unfold further to a function. -/
private partial def standsForState (env : Environment) (nameOf : Expr → Option String) (type : Expr) : Bool :=
  (nameOf type).isSome || match type.getAppFn.constName?.bind env.find? with
    | some (.defnInfo { value, .. }) => standsForState env nameOf (value.beta type.getAppArgs)
    | _ => false

/-- An abbreviation shares its shape with what it stands for, so each state is wrapped in a type that does not. -/
private def markStates (nameOf : Expr → Option String) (found : IO.Ref (Array (Expr × String))) (type : Expr) : MetaM Expr :=
  Meta.transform type fun part => do
    if let some name := nameOf part then
      let marked ← mkAppM ``PLift #[part]
      let isOwnType := (← whnfD part).getAppFn == part.getAppFn
      found.modify (·.push (if isOwnType then part else marked, name))
      return .done (if isOwnType then part else marked)
    unless part.getAppFn.isConst && (← isType part) do return .continue
    return (← unfoldDefinition? part).elim .continue .visit

private unsafe def addStateShape (given : IO.Ref (Array Obj)) (type : Expr) : WorkerM ShapeId := do
  let (session, type, position) := (← read, ← normalType type, ← shapeFor (mkConst ``Nat))
  if let some shape := (← session.shapeIds.get)[type]? then return shape
  let make (fields : Array Obj) : Obj := unsafeBaseIO do return objAt (← given.get) (objAt fields 0)
  let shape := (← session.shapes.get).size
  session.shapes.modify (·.push (.data #[{ template := "§", fields := #[position], make }] (fun _ => (0, #[toObj 0])) false))
  session.shapeIds.modify (·.insert type shape)
  return shape

private unsafe def statesIn (shapes : Shapes) (states : Array ShapeId) (shape : ShapeId) (object : Obj) :
    Array (ShapeId × Obj) :=
  if states.contains shape then #[(shape, object)]
  else match shapes[shape]! with
    | .list item => (ofObj object : List Obj).toArray.flatMap (statesIn shapes states item)
    | .array item => (ofObj object : Array Obj).flatMap (statesIn shapes states item)
    | .data constructors view _ =>
      let (index, fields) := view object
      (constructors[index]!.fields.zip fields).flatMap fun (shape, field) => statesIn shapes states shape field
    | _ => #[]

/-- What an aborted call has allocated is never freed, and one comparison may abort many. -/
private def stepsPerCall : Nat := 1000000

unsafe def runSequences (request : SequenceRequest) : WorkerM SequenceReply := do
  let tests ← request.states.mapM fun name => return (name, ← stateTest name)
  let nameOf (type : Expr) := (tests.find? (·.2 type)).map (·.1)
  let (found, given) := (← IO.mkRef #[], ← IO.mkRef #[])
  let callables ← request.functions.mapM fun name => bounded 200000 do
    let callable ← callableOf (← lowestConst name) ``Int (standsForState (← getEnv) nameOf)
    let parameters ← callable.parameters.mapM (markStates nameOf found ·)
    return { callable with parameters, result := ← markStates nameOf found callable.result }
  let states ← (← found.get).mapM fun (type, name) => return (← addStateShape given type, name)
  let functions : Array FunctionShapes ← callables.mapM fun callable => do
    let described ← bounded 200000 do
      let { parameters, result, typeParameters, .. } : Callable ← Lean.ofExcept (ε := String) callable
      return { parameters := ← parameters.mapM shapeFor, result := ← shapeFor result, typeParameters : FunctionShapes }
    return match described with | .ok shapes => shapes | .error problem => { problem }
  let calls ← callables.mapM (·.toOption.mapM (load (Array Obj → Obj) ·.code))
  let (shapes, stateShapes) := (← (← read).shapes.get, states.map (·.1))
  let runs ← (← samplerFor {} #[]) 0 #[] <| request.sequences.mapM fun steps => do
    let results ← IO.mkRef #[]
    let completes ← Sampler.completes do
      let mut made : Array (Array (ShapeId × Obj)) := #[]
      for step in steps do
        let (some function, some (some call)) := (functions[step.function]?, calls[step.function]?) | break
        let some objects := step.states.mapM fun source =>
          made[source.step]?.bind fun own => (own.filter (·.1 == source.shape))[source.position]?.map (·.2) | break
        given.set objects
        Steps.allow stepsPerCall
        let values ← IO.ofExcept (step.arguments.mapM valueFromJson)
        let some arguments ← ((function.parameters.zip values).mapM fun (shape, value) => decode shape value).run | break
        let result ← IO.lazyPure fun _ => call arguments
        results.modify (·.push (valueToJson (shapes.encode function.result result)))
        made := made.push (statesIn shapes stateShapes function.result result)
    return { results := ← results.get, isTooSlow := !completes }
  return { shapes := shapes.map shapeToJson, functions, states := states.toList.eraseDups.toArray, runs }

end StudioWorker
