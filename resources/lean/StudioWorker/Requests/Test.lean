import StudioWorker.Examples
import StudioWorker.Program
import StudioWorker.Sampling.Search
import StudioWorker.Sampling.Explain
import StudioWorker.Proof.Replay
/-! Run a spec against the reference. -/
open Lean Meta
namespace StudioWorker

deriving instance ToJson for Fact

structure SamplingOptions where
  seed : Nat
  examples : Examples
  /-- How many of the stages to run. -/
  stages : Nat
  /-- Thousands of heartbeats per stage. -/
  effort : Nat
  deriving FromJson

def Shapes.assignment (shapes : Shapes) (input : Input) : Assignment :=
  input.toList.map fun binding =>
    (binding.name, if binding.isChoice then toString binding.value.key else shapes.render binding.toTyped)

def Findings.toJson (shapes : Shapes) (findings : Findings) : Json := json% {
  samples: $(findings.passed), tried: $(findings.tried), stage: $(findings.stage), exhaustive: $(findings.exhaustive),
  cutShort: $(findings.cutShort),
  counterexample: $(findings.counterexample.map shapes.assignment), suspect: $(findings.suspect.map shapes.assignment) }

/-- Make ready to sample, with the watchdog told of every input. `describe` says what to report if one never ends. -/
def samplerFor {α : Type} (options : SamplingOptions) (support : Array Name) (describe : IO (Unit → Json)) :
    WorkerM (UInt64 → Array Supplier → Sampler α → IO α) := do
  let session ← read
  let shapes ← session.shapes.get
  let literals ← literalsOf support options.examples
  let pool ← poolFrom options.examples
  let onRun (input : Input) : IO Unit := do
    let progress ← describe
    let report _ := json% { input: $(shapes.assignment input), progress: $(progress ()) }
    session.vigil.set (some { since := ← IO.monoMsNow, report })
  return fun salt suppliers action => do
    try Sampler.start (modify ({ · with pool }) *> action) { shapes, literals, suppliers, onRun } (mixHash options.seed.toUInt64 salt)
    finally session.vigil.set none

private def typeOfShape (shape : ShapeId) : WorkerM (Option Expr) :=
  return ((← (← read).shapeIds.get).toList.find? (·.2 == shape)).map (·.1)

private unsafe def bindText (text name : String) (shape : ShapeId) : WorkerM (Option Binding) := do
  let some type ← typeOfShape shape | return none
  let .ok object ← bounded 20000 do valueOf Obj (← boxed (← elaborateText text type)) | return none
  let session ← read
  let shapes ← session.shapes.get
  if let .function domain codomain familiar := shapes[shape]! then
    let index := familiar.findIdx (·.1 == text)
    if index == familiar.size then
      session.shapes.modify (·.set! shape (.function domain codomain (familiar.push (text, object))))
    return some { name, shape, value := .familiar index }
  return some { name, shape, value := shapes.encode shape object }

/-- The input that a pinned counterexample stands for. Values that no longer fit are left to chance.
The name `_` stands for the first variable that has no value yet, and that the value fits. -/
unsafe def pinnedInput (program : Program) (assignment : Assignment) : WorkerM Input := do
  let variables := program.variables.toList.eraseDups.toArray
  assignment.foldlM (init := #[]) fun input (name, text) => do
    if name == conjunctChoice then return input.push { name, shape := 0, value := .number text.toNat! }
    if name != "_" then return input ++ (← (variables.filter (·.1 == name)).filterMapM fun (name, shape) => bindText text name shape)
    let free := variables.filter fun (name, _) => !input.any (·.name == name)
    return input ++ (← free.findSomeM? fun (name, shape) => bindText text name shape).toArray

/-- The curator's generators for a spec: `generator.SPEC.VARIABLE : Nat → T`. -/
private unsafe def suppliersFor (spec : Name) (program : Program) : WorkerM (Array Supplier) :=
  program.variables.toList.eraseDups.toArray.filterMapM fun (name, shape) => do
    let constant := `generator ++ .mkSimple spec.getString! ++ name.toName
    let (true, some type) := ((← getEnv).contains constant, ← typeOfShape shape) | return none
    let generator ← lowestConst constant
    let expected ← mkArrow (mkConst ``Nat) type
    unless ← isDefEq (← inferType generator) expected do throwError "`{constant}` must have the type `{expected}`"
    return some { name, shape, produce := ← valueOf (Nat → Obj) generator }

/-- Run `use` on a claim's formula at the reference. -/
unsafe def Harness.sampleReference {α : Type} (harness : Harness) (program : Program) (options : SamplingOptions)
    (support : Array Name) (salt : UInt64) (suppliers : Array Supplier) (progress : IO.Ref Findings)
    (use : (Unit → Formula) → Sampler α) : WorkerM α := do
  let reference ← harness.compileReference program.apis
  inInterpreter do
    let (apis, assemble) ← reference.load
    let (formula, impl) := (← program.load, assemble apis)
    let shapes ← (← read).shapes.get
    let run ← samplerFor options support do
      let findings ← progress.get
      return fun _ => findings.toJson shapes
    return run salt suppliers (use fun _ => formula impl)

structure TestRequest where
  spec : Name
  options : SamplingOptions
  pinned : Array Assignment
  deriving FromJson

unsafe def testSpec (request : TestRequest) : WorkerM Json := do
  let { spec, options, pinned } := request
  let harness ← findHarness
  let support ← harness.supportOf spec
  let program ← harness.compileSpec spec
  let first ← pinned.mapM (pinnedInput program)
  let suppliers ← suppliersFor spec program
  let session ← read
  let shapes ← session.shapes.get
  let progress ← IO.mkRef {}
  let onProgress (findings : Findings) : IO Unit := do
    let before ← progress.modifyGet (·, findings)
    -- If the process dies of a stack overflow, this is all that the caller will have.
    if findings.stage != before.stage || findings.counterexample.isSome then session.emit (findings.toJson shapes)
  let findings ← harness.sampleReference program options support spec.hash suppliers progress fun formula =>
    Search.run { formula, stages := allStages.take options.stages, effort := options.effort * 1000, first, onProgress }
  let some input := findings.counterexample <|> findings.suspect | return findings.toJson shapes
  progress.set findings
  session.emit (findings.toJson shapes)
  let facts ← bounded 200000 do
    let explained ← harness.compileSpec spec (explain := true)
    harness.sampleReference explained options support spec.hash #[] progress (explain · input)
  return (findings.toJson shapes).setObjVal! "facts" (toJson (facts.toOption.getD #[]))

end StudioWorker
