import StudioWorker.Requests.Test
/-! Call a function on values that come as data, and give its results as data. -/
open Lean Meta
namespace StudioWorker

structure Callable where
  /-- A definition that takes the boxed arguments. -/
  code : Name
  parameters : Array ShapeId
  result : Expr

/-- A type argument is `anyType`. -/
unsafe def callableOf (function : Expr) (anyType : Name) : WorkerM Callable :=
  withLocalDeclD `arguments objArrayType fun arguments => do
    let mut (call, parameters) := (function, #[])
    repeat
      let .forallE _ type _ style ← whnfD (← inferType call) | break
      if type.isSort then call := .app call (mkConst anyType)
      else if style.isInstImplicit then call := .app call (← synthInstance type)
      else
        call := .app call (← unboxedAt type arguments parameters.size)
        parameters := parameters.push (← (shapeIdOf translate type).run {} |>.run' #[])
    return { code := ← compile (← mkLambdaFVars #[arguments] (← boxed call)), parameters, result := ← inferType call }

private def shapeToJson : Shape → Json
  | .nat => json% { kind: "number", low: 0 }
  | .int => json% { kind: "number" }
  | .bounded low high _ _ => json% { kind: "number", low: $low, high: $high }
  | .char => json% { kind: "char" }
  | .string => json% { kind: "string" }
  | .list item => json% { kind: "list", item: $item }
  | .array item => json% { kind: "array", item: $item }
  | .data constructors _ _ =>
    let each (constructor : Constructor) := json% { template: $(constructor.template), fields: $(constructor.fields) }
    json% { kind: "data", constructors: $(constructors.map each) }
  | _ => json% { kind: "hidden" }

/-- Python refuses to read longer numbers. -/
private def mostBits := 14000

private partial def valueToJson : Value → Json
  | .number n => if n.natAbs.log2 < mostBits then toJson n else .null
  | .text s => toJson s
  | .list items => .arr (items.map valueToJson)
  | .node constructor fields => json% { constructor: $constructor, fields: $(fields.map valueToJson) }
  | _ => .null

private partial def valueFromJson : Json → Except String Value
  | .str s => pure (.text s)
  | .arr items => .list <$> items.mapM valueFromJson
  | node@(.obj _) => do
    return .node (← node.getObjValAs? Nat "constructor") (← (← node.getObjValAs? (Array Json) "fields").mapM valueFromJson)
  | other => .number <$> other.getInt?

structure CallRequest where
  function : Name
  inputs : Array (Array Json)
  /-- How much longer than a sample each call may run. -/
  graceMs : Nat
  deriving FromJson

/-- The function's shapes, and its result for each input: null where the input is no value of its type.
The event before a call is its position. -/
unsafe def callFunction (request : CallRequest) : WorkerM Json := do
  let { code, parameters, result } ← callableOf (← lowestConst request.function) ``Int
  let result ← (shapeIdOf translate result).run {} |>.run' #[]
  let inputs ← ofExcept (request.inputs.mapM (·.mapM valueFromJson))
  let session ← read
  let shapes ← session.shapes.get
  let sample ← samplerFor { seed := 0, examples := #[], stages := 0, effort := 0 } #[] (pure fun _ => .null)
  let results ← inInterpreter do
    let call ← evalConst (Array Obj → Obj) code
    return sample 0 #[] <| inputs.mapIdxM fun position input => do
      modify ({ · with fuel := 10000 })
      let some arguments ← ((parameters.zip input).mapM fun (shape, value) => decode shape value).run | return Json.null
      session.emit (toJson position)
      let report _ := json% { input: null, progress: $position }
      session.vigil.set (some { since := (← IO.monoMsNow) + request.graceMs, report })
      return json% { value: $(valueToJson (shapes.encode result (← IO.lazyPure fun _ => call arguments))) }
  return json% { shapes: $(shapes.map shapeToJson), parameters: $parameters, result: $result, results: $results }

end StudioWorker
