import StudioWorker.Mutation.Code
import StudioWorker.Mutation.Suggested
import StudioWorker.Requests.Test
/-! Run the specs that use one API against other implementations of it. -/
open Lean Meta
namespace StudioWorker

structure MutateRequest where
  projection : Name
  specs : Array Name
  /-- For each spec, how many stages of testing the reference could afford. -/
  stages : Array Nat
  /-- Those of the specs that the reference breaks, with the values that break them. -/
  refuted : Array (Name × Assignment)
  options : SamplingOptions
  /-- Mutants that cost an earlier worker its life. -/
  without : Array Nat
  /-- The safety net: no mutant is started after this long. -/
  milliseconds : Nat
  deriving FromJson

structure MutantRow where
  index : Nat
  label : String
  /-- For each spec, whether the mutant passed its tests. Null where the spec could not be run. -/
  passes : Array (Option Bool)
  /-- Present if it passes every spec, or one that the reference breaks. -/
  text : Option String := none
  input : Assignment := []
  facts : Array Fact := #[]
  deriving ToJson

/-- That `impl`'s version of an API agrees with the reference, where the curator's `precondition.API` holds. -/
private def agreement (harness : Harness) (api : ApiField) : WorkerM Expr :=
  withLocalDeclD `impl harness.repoImpl fun impl => withParameters api.type fun parameters _ => do
    let field ← mkProjection (← mkProjection impl api.package) api.field
    let mut claim ← mkEq (mkAppN field parameters) (mkAppN api.reference parameters)
    let precondition := `precondition ++ api.field
    if (← getEnv).contains precondition then
      let explicit ← parameters.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit
      let holds ← mkAppM precondition explicit
      claim ← mkArrow (← if ← isProp holds then pure holds else mkEq holds (toExpr true)) claim
    mkLambdaFVars #[impl] (← mkForallFVars parameters claim)

/-- The spec's variables, given the values of `input` in order wherever the types agree. -/
private def aimedAt (input : Input) (program : Program) : Input :=
  (program.variables.foldl (init := (#[], input.toList)) fun (plan, left) (name, shape) =>
    match left.find? (·.shape == shape) with
    | some binding => (plan.push { binding with name }, left.erase binding)
    | none => (plan, left)).1

private def glance : Array Stage := #[⟨3, 2, 6⟩, ⟨12, 4, 10⟩]

private structure Trial where
  program : Program
  formula : Obj → Formula
  stages : Nat
  /-- Its counterexample, if the reference breaks it. -/
  known : Option Input

/-- Whether an implementation passes a spec's tests, with special attention to where it differs from the reference. -/
private unsafe def passes (trial : Trial) (impl : Obj) (difference : Input) (stages : Array Stage) (effort : Nat) :
    Sampler Bool := do
  let first := trial.known.toArray.push (aimedAt difference trial.program)
  let found ← Search.run { formula := fun _ => trial.formula impl, stages, effort, first, careful := false }
  return found.counterexample.isNone && found.suspect.isNone

/-- Nothing if the mutant does not differ from the reference. The flag says whether it deserves to be shown. -/
private unsafe def judge (agrees : Obj → Formula) (trials : Array (Option Trial)) (impl : Obj) (isAimed : Bool)
    (effort : Nat) : Sampler (Option (Array (Option Bool) × Input × Bool)) := do
  let stages := if isAimed then allStages else allStages.take 3
  let search : Search :=
    { formula := fun _ => agrees impl, stages, effort := effort / (if isAimed then 1 else 8), careful := false }
  let some difference := (← search.run).counterexample | return none
  let difference ← shrink search.formula (·.truth == .no) false ((← IO.getNumHeartbeats) + effort / 8) difference
  let shapes ← getShapes
  modify ({ · with focus := difference.foldl (shapes.addParts · ·.toTyped) #[] })
  let mut row ← trials.mapM (·.mapM (passes · impl difference glance (effort / 80)))
  -- A glance is enough to see a spec fail. Before saying that it passes, look as hard as at the reference.
  for trial in trials, index in [0:trials.size] do
    let some trial := trial | continue
    if row[index]! == some true && (trial.known.isSome || !row.contains (some false)) then
      row := row.set! index (← passes trial impl difference (allStages.take trial.stages) (effort / 2))
  let mendsASpec := (trials.zip row).any fun (trial, passed) => trial.any (·.known.isSome) && passed == some true
  return some (row, difference, mendsASpec || !row.contains (some false))

private def allMutants (harness : Harness) (api : ApiField) (refuted : Array Name) : WorkerM (Array Mutant) := do
  let orNone (make : WorkerM (Array Mutant)) := return (← bounded 60000 make).toOption.getD #[]
  let suggested ← refuted.filterMapM (mutantFromEquation? harness api)
  return (← curatorMutants api) ++
    suggested ++ (← orNone (outputMutants api.reference api.type)) ++ (← orNone (codeMutants api.reference 6))

unsafe def mutate (request : MutateRequest) : WorkerM Json := do
  let harness ← findHarness
  let position := harness.apis.findIdx (·.projection == request.projection)
  let some api := harness.apis[position]? | throwError "no API is `{request.projection}`"
  if ← isTypeFormerType api.type then throwError "it is a type or a predicate, which has no code to run"
  let programs ← request.specs.mapM fun spec => return (← bounded 200000 (harness.compileSpec spec)).toOption
  let known ← (request.specs.zip programs).mapM fun (spec, program) =>
    (program.bind fun program => (request.refuted.find? (·.1 == spec)).map (program, ·.2)).mapM fun (program, values) =>
      pinnedInput program values
  let claim ← agreement harness api
  let agreement ← harness.compileClaim claim #[position]
  let mutants ← allMutants harness api (request.refuted.map (·.1))
  let compiled ← compile (← mkArrayLit objType (← mutants.toList.mapM (boxed ·.term)))
  let reference ← harness.compileReference (programs.reduceOption.flatMap (·.apis) |>.push position)
  let support ← reachable (request.specs ++ api.reference.getUsedConstants)
  let session ← read
  let rows : IO.Ref (Array MutantRow) ← IO.mkRef #[]
  let (current, cutShort) := (← IO.mkRef 0, ← IO.mkRef false)
  let deadline := (← IO.monoMsNow) + request.milliseconds
  let progress : IO (Unit → Json) := do
    let running ← current.get
    return fun _ => json% { running: $(running) }
  let notable ← inInterpreter do
    let (apis, assemble) ← reference.load
    let (objects, agrees) := (← evalConst (Array Obj) compiled, ← agreement.load)
    let trials ← (programs.zip (known.zip request.stages)).mapM fun (program, known, stages) =>
      program.mapM fun program => return { program, known, stages, formula := ← program.load : Trial }
    let run ← samplerFor request.options support progress
    return (Array.range mutants.size).filterMapM fun index => do
      let (some mutant, true) := (mutants[index]?, !request.without.contains index) | return none
      if (← IO.monoMsNow) > deadline then cutShort.set true; return none
      current.set index
      session.emit ((← progress) ())
      let impl := assemble (apis.set! position (objAt objects index))
      let some (passes, input, isNotable) ← run (hash mutant.label) #[] (judge agrees trials impl mutant.isAimed (request.options.effort * 1000)) | return none
      rows.modify (·.push { index, label := mutant.label, passes })
      return if isNotable then some (index, mutant, input) else none
  for (index, mutant, input) in notable do
    let text ← mutant.text
    let facts ← bounded 100000 do
      let explained ← harness.compileClaim claim #[position] (explain := true)
      let (apis, assemble) ← reference.load
      let (formula, objects) := (← explained.load, ← evalConst (Array Obj) compiled)
      (← samplerFor request.options support progress) 0 #[] (explain (fun _ => formula (assemble (apis.set! position (objAt objects index)))) input)
    let input := (← session.shapes.get).assignment input
    rows.modify (·.map fun row => if row.index == index then { row with text, input, facts := facts.toOption.getD #[] } else row)
  return json% { rows: $(← rows.get), cutShort: $(← cutShort.get) }

end StudioWorker
