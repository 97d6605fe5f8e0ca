import StudioWorker.Requests.Calls
/-! How many steps an API takes as its inputs grow. -/
open Lean Meta
namespace StudioWorker

structure PaceRequest where
  projection : Name
  /-- Sizes to try, each with the steps after which the call is aborted and no larger one is tried. -/
  limits : Array (Nat × Nat)
  deriving FromJson

/-- Longer lists and texts would take more time to make than to use. -/
private def longest := 8192

/-- A number near `size`, or a value of about that many parts. -/
private partial def grown (shape : ShapeId) (size : Nat) (enclosing : List ShapeId := []) : OptionT Sampler Value := do
  let count : OptionT Sampler Nat := if size > longest then failure else pure size
  match ← shapeOf shape with
  | .nat | .int => return .number (size - (← below (size / 4)) : Nat)
  | .bounded low high _ _ => return .number (max low (min high size))
  | .string => return .text (.ofList (← (List.range (← count)).mapM fun _ => return Char.ofNat (97 + (← below 26))))
  | .list item | .array item =>
    let isNumber := (← shapeOf item) matches .nat | .int
    let one : Sampler Value := if isNumber then (.number ·) <$> below size else generate item 2
    return .list (← (Array.range (← count)).mapM fun _ => one)
  | .data constructors _ _ =>
    let recursive (index : Nat) := (constructors[index]!.fields.filter (· == shape)).size
    let richest := (Array.range constructors.size).qsort fun a b =>
      (recursive a, constructors[a]!.fields.size).lexLt (recursive b, constructors[b]!.fields.size)
    let some index := richest.back? | failure
    if size < 2 || enclosing.contains shape then return ← generate shape 0
    .node index <$> constructors[index]!.fields.mapM fun field => do
      if field == shape then grown field (((← count) - 1) / recursive index) enclosing
      else if recursive index > 0 then generate field 2
      else grown field size (shape :: enclosing)
  | _ => generate shape 2

/-- Each size that was tried, with the steps that its call took. -/
unsafe def pace (request : PaceRequest) : WorkerM (Array (Nat × Nat)) := do
  let some api := (← findHarness).apis.find? (·.projection == request.projection) | throwError "there is no such API"
  let { code, parameters, .. } ← callableOf api.reference ``Nat
  let parameters ← parameters.mapM shapeFor
  let call ← load (Array Obj → Obj) code
  (← samplerFor {} #[]) 0 #[] do
    let mut counts := #[]
    for (size, limit) in request.limits do
      modify ({ · with random := size.toUInt64 })
      let some (some arguments) ← Sampler.attempt do
          startSample (fuel := 10000) (breadth := 24)
          (parameters.mapM fun shape => do decode shape (← grown shape size)).run
        | break
      let start ← Steps.taken.get
      Steps.allow limit
      let finished ← Sampler.attempt (IO.lazyPure fun _ => call arguments)
      let steps := (← Steps.taken.get) - start
      counts := counts.push (size, if finished.isSome then steps else limit + 1)
      if finished.isNone || parameters.isEmpty then break
    return counts

end StudioWorker
