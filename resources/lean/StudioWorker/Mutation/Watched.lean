import StudioWorker.CallSites
import StudioWorker.Mutation.Probe
import StudioWorker.Mutation.Views
/-! An API whose calls can be seen, and whose result can be replaced at one input. -/
open Lean Meta
namespace StudioWorker

/-- Gets a call's data arguments and its result, and gives the result to use. -/
abbrev Hook := Array Obj → Obj → Obj

structure Watched where
  parameters : Array (String × ShapeId)
  result : ShapeId
  /-- The implementation in which this code for the API runs through a hook. -/
  implWith : Hook → Obj → Obj
  views : Array (View (Obj → Obj))

/-- The compiled parts of a `Watched`. -/
structure WatchedCode where
  parameters : Array (String × ShapeId)
  result : ShapeId
  hooked : Name
  views : Array (View Name)

private def Shapes.hasFunctions (shapes : Shapes) (shape : ShapeId) : (depth : Nat := 6) → Bool
  | 0 => false
  | depth + 1 =>
    match shapes[shape]! with
    | .function .. | .pending => true
    | .list item | .array item => hasFunctions shapes item depth
    | .data constructors _ _ =>
      constructors.any (·.fields.any fun field => field != shape && hasFunctions shapes field depth)
    | _ => false

/-- Fails unless the arguments and the result can be looked into. The hook takes values to have their shapes at `Nat`,
so the caller must see that no spec uses the API at another type. -/
unsafe def compileWatched (api : ApiField) (parameters : Parameters) (support : Array Name) : WorkerM WatchedCode := do
  let (inputs, result) := (← parameters.types.mapM shapeFor, ← shapeFor parameters.result)
  guard (!(inputs.push result).any (← (← read).shapes.get).hasFunctions)
  let hooked ← withLocalDeclD `hook (← mkArrowN #[objArrayType, objType] objType) fun hook =>
    withLocalDeclD `code api.type fun code => withParameters api.type fun xs type => do
      let arguments ← mkArrayLit objType (← parameters.positions.toList.mapM (boxed xs[·]!))
      let body := mkApp2 (mkConst ``ofObj) type (mkApp2 hook arguments (← boxed (mkAppN code xs)))
      compile (← mkLambdaFVars #[hook, code] (← boxed (← mkLambdaFVars xs body)))
  return { parameters := parameters.names.zip inputs, result, hooked
           views := ← compileViews parameters.result support }

/-- `implOf` makes an implementation from code for the API. -/
unsafe def WatchedCode.load (code : WatchedCode) (implOf : Obj → Obj) : MetaM Watched := do
  let hooked ← StudioWorker.load (Hook → Obj → Obj) code.hooked
  let views ← code.views.mapM fun view => return { view with call := ← StudioWorker.load (Obj → Obj) view.call }
  return { code with implWith := fun hook api => implOf (hooked hook api), views }

namespace Watched
variable (watched : Watched)

def typed (arguments : Array Value) : Array Typed := watched.parameters.zipWith (⟨·.2, ·⟩) arguments

/-- The plan that gives the API's parameters these values. -/
def plan (arguments : Array Value) : Input :=
  watched.parameters.zipWith (fun (name, shape) value => { name, shape, value }) arguments

/-- A probe of `code` at some arguments, where it gives `replacement` if there is one. -/
unsafe def probe (code : Obj) (arguments results : Array Value) (replacement : Option Obj := none) : Sampler Probe := do
  let (shapes, wasCalled) := (← getShapes, ← IO.mkRef false)
  let hook : Hook := fun given result => unsafeBaseIO do
    for (_, shape) in watched.parameters, wanted in arguments, index in [0:given.size] do
      let value := shapes.encode shape (objAt given index)
      discard (Steps.spend (value.weight / 8))
      if value != wanted then return result
    wasCalled.set true
    return replacement.getD result
  let wholes := watched.typed arguments ++ results.map (⟨watched.result, ·⟩)
  let nearby := wholes ++ wholes.flatMap fun whole => (shapes.addParts #[] whole).extract 1 40
  return { arguments, wasCalled, nearby, impl := watched.implWith hook code }

/-- The arguments and result of the last call that a sample of `claim` makes, if it meets the claim's premises. -/
unsafe def observe? (code : Obj) (claim : Obj → Formula) (plan : Input) (size : Nat) :
    Sampler (Option (Array Value × Value)) := do
  let (shapes, last) := (← getShapes, ← IO.mkRef none)
  let hook : Hook := fun given result => unsafeBaseIO do
    last.set (some (watched.parameters.zipWith (shapes.encode ·.2 ·) given, shapes.encode watched.result result))
    return result
  let sample ← Sampler.attempt (takeSample (fun _ => claim (watched.implWith hook code)) plan size)
  if sample.any (·.conclusion.isSome) then last.get else return none

/-- A result with each state replaced by its contents. Two that are then equal differ only in how they are laid out. -/
unsafe def contents (whole : Typed) : Sampler Value := do
  let (shapes, views) := (← getShapes, watched.views.filter (·.state == whole.shape))
  if watched.views.isEmpty then return whole.value
  if views.isEmpty then
    return ← (shapes.children whole).zipIdx.foldlM (init := whole.value) fun value (child, index) =>
      value.withChild index <$> contents child
  let some state ← (decode whole.shape whole.value).run | return whole.value
  return .list (views.map fun view => shapes.encode view.contents (view.call state))

end Watched
end StudioWorker
