import StudioWorker.Examples
import StudioWorker.Program
import StudioWorker.Sampling.Aims
import StudioWorker.Sampling.Explain
import StudioWorker.Proof.Replay
/-! Run a spec against the reference. -/
open Lean Meta
namespace StudioWorker

deriving instance ToJson for Fact

structure SamplingOptions where
  seed : Nat := 0
  examples : Examples := #[]
  /-- How many of the stages to run. -/
  stages : Nat := 0
  /-- Steps for each stage. -/
  effort : Nat := 0
  /-- Steps for the first sample, and for each of the others. -/
  sampleSteps : Nat × Nat := (0, 0)
  deriving FromJson

def SamplingOptions.search (options : SamplingOptions) (formula : Unit → Formula) : Search :=
  { formula, stages := allStages.take options.stages, effort := options.effort, sampleSteps := options.sampleSteps }

def Shapes.assignment (shapes : Shapes) (input : Input) : Assignment :=
  input.toList.map fun binding =>
    (binding.name, if binding.isChoice then toString binding.value.key else shapes.render binding.toTyped)

/-- Make ready to sample. Load the code to be run after the last `compile`, so that it shares one interpreter. -/
unsafe def samplerFor {α : Type} (options : SamplingOptions) (support : Array Name) :
    WorkerM (UInt64 → Array Supplier → Sampler α → IO α) := do
  let shapes ← (← read).shapes.get
  let literals ← literalsOf support options.examples
  let pool ← poolFrom options.examples
  let completes := completes (← getEnv) (← getOptions)
  return fun salt suppliers action =>
    Sampler.start (modify ({ · with pool, sampleSteps := mostSteps }) *> action) { shapes, literals, suppliers, completes }
      (mixHash options.seed.toUInt64 salt)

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
    let (true, some type) := (← isLocal constant, ← typeOfShape shape) | return none
    let generator ← lowestConst constant
    let expected ← mkArrow (mkConst ``Nat) type
    unless ← isDefEq (← inferType generator) expected do throwError "`{constant}` must have the type `{expected}`"
    return some { name, shape, produce := ← valueOf (Nat → Obj) generator }

/-- Run `use` on a claim's formula at the reference. -/
unsafe def Harness.sampleReference {α : Type} (harness : Harness) (program : Program) (options : SamplingOptions)
    (support : Array Name) (salt : UInt64) (suppliers : Array Supplier) (use : (Unit → Formula) → Sampler α) :
    WorkerM α := do
  let (apis, assemble) ← (← harness.compileReference program.apis).load
  let (formula, impl) := (← program.load, assemble apis)
  (← samplerFor options support) salt suppliers (use fun _ => formula impl)

/-- Samples at the lengths that the code's constants suggest, and at states that its APIs have built. -/
def Program.aims (program : Program) (states : Array Typed) : Sampler (Array (Array Aim)) := do
  let { shapes, literals, .. } ← read
  let lengths := if program.variables.any (shapes.canBeLong ·.2) then literals.lengths else #[]
  return #[aimsAtStates program.variables states, aimsAtLengths lengths]

/-- Samples in which the spec makes these calls of its APIs. -/
private def aimsAtRareCalls (harness : Harness) (spec : Name) (program : Program) (rare : Array (Name × Calls)) :
    WorkerM (Array Aim) :=
  rare.flatMapM fun (projection, calls) => do
    let some api := harness.apis.find? (·.projection == projection) | return #[]
    let some parameters ← api.parameters? | return #[]
    let sites ← harness.callSites api parameters spec
    return aimsAtCalls program.variables sites (← parameters.types.mapM knownShape?) calls

structure TestRequest where
  spec : Name
  options : SamplingOptions
  pinned : Array Assignment
  states : Examples
  /-- Calls that take rare branches, by the API's projection. -/
  rare : Array (Name × Calls)
  /-- An API's projection, with a term to test in place of its reference. -/
  instead : Option (Name × String)
  deriving FromJson

/-- The largest inputs that were tried, where the code is too slow for larger ones. -/
structure SizeLimit where
  stages : Nat
  number : Nat
  length : Nat
  deriving ToJson

structure TestReply where
  samples : Nat
  tried : Nat
  exhaustive : Bool
  sizeLimit : Option SizeLimit
  unfinished : Option Assignment
  counterexample : Option Assignment
  suspect : Option Assignment
  facts : Array Fact
  /-- No sample met the premises of one of its clauses. -/
  hasIdleClause : Bool
  deriving ToJson

unsafe def testSpec (request : TestRequest) : WorkerM TestReply := do
  let { spec, options, pinned, .. } := request
  let harness ← request.instead.elim findHarness fun (projection, code) => do (← findHarness).withCode projection code
  let support ← harness.supportOf spec
  let program ← harness.compileSpec spec (numberClauses := true)
  let first ← pinned.mapM (pinnedInput program)
  let (states, atCalls) := (← typedExamples request.states, ← aimsAtRareCalls harness spec program request.rare)
  let suppliers ← suppliersFor spec program
  let (result, clausesMet) ← harness.sampleReference program options support spec.hash suppliers fun formula => do
    let result ← { options.search formula with first, aims := #[atCalls] ++ (← program.aims states) }.run
    return (result, (← get).clausesMet)
  let facts ← (result.counterexample <|> result.suspect).mapM fun input => bounded 200000 do
    let explained ← harness.compileSpec spec (explain := true)
    harness.sampleReference explained options support spec.hash #[] (explain · input)
  let shapes ← (← read).shapes.get
  return {
    samples := result.passed, tried := result.tried, exhaustive := result.exhaustive
    hasIdleClause := clausesMet + 1 != 2 ^ program.clauses
    sizeLimit := result.affordable.map fun stages =>
      let reached := allStages.take (max stages 1)
      { stages := reached.size, number := reached.back!.magnitude, length := reached.foldl (max · ·.size) 0 + 1 }
    unfinished := result.unfinished.map shapes.assignment
    counterexample := result.counterexample.map shapes.assignment
    suspect := result.suspect.map shapes.assignment
    facts := (facts.bind (·.toOption)).getD #[] }

end StudioWorker
