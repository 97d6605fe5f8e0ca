import StudioWorker.Requests.Calls
/-! How long an API takes as its inputs grow. -/
open Lean Meta
namespace StudioWorker

structure PaceRequest where
  projection : Name
  /-- Sizes to try, each with the microseconds after which no larger one is tried. -/
  steps : Array (Nat × Nat)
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

@[noinline] private def microseconds (call : Array Obj → Obj) (arguments : Array Obj) : IO Nat := do
  let start ← IO.monoNanosNow
  discard <| IO.mkRef (← IO.lazyPure fun _ => call arguments)
  return ((← IO.monoNanosNow) - start) / 1000

/-- Each size that was tried, with the microseconds of its fastest run. The event before a run names its size. -/
unsafe def pace (request : PaceRequest) : WorkerM Json := do
  let some api := (← findHarness).apis.find? (·.projection == request.projection) | throwError "there is no such API"
  let { code := name, parameters := shapes, .. } ← callableOf api.reference ``Nat
  let session ← read
  let sample ← samplerFor { seed := 0, examples := #[], stages := 0, effort := 0 } #[] (pure fun _ => .null)
  inInterpreter do
    let call ← evalConst (Array Obj → Obj) name
    return toJson <$> sample 0 #[] do
      let mut times := #[]
      for (size, limit) in request.steps do
        modify ({ · with random := size.toUInt64, seen := #[], fuel := 10000 })
        let some arguments ← (shapes.mapM fun shape => do decode shape (← grown shape size)).run | break
        session.emit (toJson size)
        let timed : IO Nat := do
          session.vigil.set (some { since := ← IO.monoMsNow, report := fun _ => json% { input: null, progress: $size } })
          microseconds call arguments <* session.vigil.set none
        let mut time ← timed
        -- The first run also loads the code, and any run may have waited for a core.
        for _ in [0:2] do
          if time > limit / 4 then time := min time (← timed)
        times := times.push (size, time)
        if time > limit || shapes.isEmpty then break
      return times

end StudioWorker
