import StudioWorker.Requests.Test
/-! Call a function on values that come as data, and give its results as data. -/
open Lean Meta
namespace StudioWorker

structure Callable where
  /-- A definition that takes the boxed arguments. -/
  code : Name
  parameters : Array Expr
  result : Expr
  typeParameters : Array Name

/-- A type argument is `anyType`. A type that `isWhole` is a result, though it may unfold to a function. -/
unsafe def callableOf (function : Expr) (anyType : Name) (isWhole : Expr → Bool := fun _ => false) : WorkerM Callable :=
  withLocalDeclD `arguments objArrayType fun arguments => do
    let mut (call, parameters, typeParameters) := (function, #[], #[])
    repeat
      let rest ← inferType call
      if isWhole rest then break
      let .forallE name type _ style ← whnfD rest | break
      if type.isSort then (call, typeParameters) := (.app call (mkConst anyType), typeParameters.push name)
      else if style.isInstImplicit then call := .app call (← synthInstance type)
      else
        if type.hasFVar then throwError "no values can be generated for the dependent type `{type}`"
        call := .app call (← unboxedAt type arguments parameters.size)
        parameters := parameters.push type
    let code ← compile (← mkLambdaFVars #[arguments] (← boxed call))
    return { code, parameters, result := ← inferType call, typeParameters }

unsafe def shapeFor (type : Expr) : WorkerM ShapeId := (shapeIdOf translate type).run {} |>.run' #[]

def shapeToJson : Shape → Json
  | .nat => json% { kind: "number", low: 0 }
  | .int => json% { kind: "number" }
  | .bounded low high _ _ => json% { kind: "number", low: $low, high: $high }
  | .char => json% { kind: "char" }
  | .string => json% { kind: "string" }
  | .list item => json% { kind: "list", item: $item }
  | .array item => json% { kind: "array", item: $item }
  | .data constructors _ _ =>
    let each : Constructor → Json := fun { template, fields, name, labels, .. } =>
      json% { template: $template, fields: $fields, name: $name, labels: $labels }
    json% { kind: "data", constructors: $(constructors.map each) }
  | _ => json% { kind: "hidden" }

/-- Python refuses to read longer numbers. -/
private def mostBits := 14000

partial def valueToJson : Value → Json
  | .number n => if n.natAbs.log2 < mostBits then toJson n else .null
  | .text s => toJson s
  | .list items => .arr (items.map valueToJson)
  | .node constructor fields => json% { constructor: $constructor, fields: $(fields.map valueToJson) }
  | _ => .null

partial def valueFromJson : Json → Except String Value
  | .str s => pure (.text s)
  | .arr items => .list <$> items.mapM valueFromJson
  | node@(.obj _) => do
    return .node (← node.getObjValAs? Nat "constructor") (← (← node.getObjValAs? (Array Json) "fields").mapM valueFromJson)
  | other => .number <$> other.getInt?

structure CallRequest where
  function : Name
  inputs : Array (Array Json)
  deriving FromJson

structure CallResult where
  value : Json
  deriving ToJson

structure CallReply where
  shapes : Array Json
  parameters : Array ShapeId
  result : ShapeId
  /-- Null where the input is no value of its type. They end before the first call that passes the limit on steps. -/
  results : Array (Option CallResult)
  deriving ToJson

unsafe def callFunction (request : CallRequest) : WorkerM CallReply := do
  let { code, parameters, result, .. } ← callableOf (← lowestConst request.function) ``Int
  let (parameters, result) := (← parameters.mapM shapeFor, ← shapeFor result)
  let inputs ← ofExcept (request.inputs.mapM (·.mapM valueFromJson))
  let shapes ← (← read).shapes.get
  let (call, results) := (← load (Array Obj → Obj) code, ← IO.mkRef #[])
  discard <| (← samplerFor {} #[]) 0 #[] <| Sampler.completes <| inputs.forM fun input => do
    startSample (fuel := 10000) (breadth := 24)
    let arguments ← ((parameters.zip input).mapM fun (shape, value) => decode shape value).run
    let value ← IO.lazyPure fun _ => arguments.map fun arguments => ⟨valueToJson (shapes.encode result (call arguments))⟩
    results.modify (·.push value)
  return { shapes := shapes.map shapeToJson, parameters, result, results := ← results.get }

end StudioWorker
