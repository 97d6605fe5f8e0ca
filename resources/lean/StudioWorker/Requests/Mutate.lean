import StudioWorker.Mutation.Agreement
import StudioWorker.Mutation.Causes
import StudioWorker.Mutation.Code
import StudioWorker.Mutation.Runner
import StudioWorker.Mutation.Suggested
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
  /-- No mutant is started after this many steps. -/
  steps : Nat
  /-- For the search over results, which runs if no mutant has survived. -/
  outputSteps : Nat
  guarded : Calls
  rare : Calls
  states : Examples
  /-- The keys of the mutants to run, if not all. -/
  only : Option (Array String)
  /-- Other results at one input that an earlier search found. Each is the arguments, and then the result. -/
  planted : Calls
  deriving FromJson

structure MutantRow where
  key : String
  label : String
  isDegenerate : Bool := false
  /-- For each spec, whether the mutant passed its tests. Null where the spec could not be run. -/
  passes : Array (Option Bool)
  passesPlainTests : Bool := false
  isWithinRoom : Bool := false
  /-- Present if it passes every spec, or one that the reference breaks. -/
  text : Option String := none
  reference : String := ""
  input : Assignment := []
  /-- Its own on that input, and the reference's. -/
  results : Array String := #[]
  cause : Option Cause := none
  /-- The input as values, and for another result at one input, that result. -/
  arguments : Array Value := #[]
  result : Option Value := none
  deriving ToJson

structure MutateReply where
  rows : Array MutantRow := #[]
  /-- The steps ran out before the mutants did. -/
  cutShort : Bool := false
  /-- The premises that were taken for the API's precondition. -/
  assumed : Array String := #[]
  deriving ToJson

/-- The name to show each variable of `agreement` under. -/
def sourceNames (api : ApiField) : WorkerM (String → String) := withParameters api.type fun parameters _ => do
  let readable ← contextWithSourceNames api.reference api.type parameters
  let names ← parameters.toList.mapM fun x => return (← oneLine x, ← withLCtx' readable (oneLine x))
  return fun name => (names.lookup name).getD name

/-- Every mutant, or those with some keys. Making them is slow, so it stops once those are made. -/
private def makeMutants (harness : Harness) (api : ApiField) (refuted : Array Name) (only : Option (Array String)) :
    WorkerM (Array Mutant) := do
  let orNone (make : WorkerM (Array Mutant)) := return (← bounded 60000 make).toOption.getD #[]
  let mut mutants := #[]
  for make in [curatorMutants api, refuted.filterMapM (mutantFromEquation? harness api),
      orNone (outputMutants api.reference api.type), orNone (codeMutants api.reference 6)] do
    if only.any (·.all fun key => mutants.any (Mutant.key · == key)) then break
    mutants := mutants ++ (← make).filter fun mutant => only.all (·.contains mutant.key)
  return mutants

private def ifPossible {α : Type} (action : WorkerM α) : WorkerM (Option α) := (·.toOption) <$> bounded 200000 action

/-- Compile and load all that is to be run. Also gives the code of the mutants. -/
unsafe def prepareRunner (request : MutateRequest) (harness : Harness) (position : Nat)
    (parameters : Option Parameters) (assumed : Array Expr) (mutants : Array Mutant) :
    WorkerM (MutantRunner × Array Obj) := do
  let api := harness.apis[position]!
  let programs ← request.specs.mapM fun spec => ifPossible (harness.compileSpec spec)
  let known ← (request.specs.zip programs).mapM fun (spec, program) =>
    (program.bind fun program => (request.refuted.find? (·.1 == spec)).map (program, ·.2)).mapM fun (program, values) =>
      pinnedInput program values
  let sites ← request.specs.mapM fun spec => parameters.elim (pure #[]) (harness.callSites api · spec)
  let claim ← harness.agreement api
  let agreement ← harness.compileClaim claim #[position]
  let assumedAgreement ← if assumed.isEmpty then pure none
    else ifPossible do harness.compileClaim (← restricted claim assumed) #[position]
  let canWatch := request.refuted.isEmpty && programs.all (·.isSome) && sites.all (·.all (·.isAtNat))
  let support ← reachable (← request.specs.flatMapM harness.supportOf)
  let watched ← (parameters.filter fun _ => canWatch).bindM (ifPossible <| compileWatched api · support)
  let compiled ← compile (← mkArrayLit objType (← mutants.toList.mapM (boxed ·.term)))
  let reference ← harness.compileReference (programs.reduceOption.flatMap (·.apis) |>.push position)
  let (apis, assemble) ← reference.load
  let implOf (code : Obj) := assemble (apis.set! position code)
  let specs ← (programs.zip (known.zip (request.stages.zip sites))).mapM fun (program, known, stages, sites) =>
    program.mapM fun program => return { program, known, stages, sites, formula := ← program.load : LoadedSpec }
  let (agrees, assumedAgreement) := (← agreement.load, ← assumedAgreement.mapM (·.load))
  let (states, seeds) := (← typedExamples request.states, request.guarded ++ request.rare)
  let names := parameters.elim #[] (·.names)
  let shownNames := names.map (← sourceNames api)
  let (watched, reference) := (← watched.mapM (·.load implOf), objAt apis position)
  let outputs ← (watched.filter (!·.parameters.isEmpty)).mapM fun watched => return {
    watched, reference, specs := specs.reduceOption, seeds, states
    guarded := request.guarded.size, shownNames, agrees := assumedAgreement.getD agrees : OutputSearch }
  let planOf (call : Array Value) : Input := (names.zip call).filterMap fun (name, value) =>
    (agreement.variables.find? (·.1 == name)).map ({ name, shape := ·.2, value })
  return ({ options := request.options, specs, agreement := (agreement, agrees), assumedAgreement, parameters := names
            seeds := seeds.map planOf, states, implOf, reference, watched, outputs }, ← load (Array Obj) compiled)

/-- The row of an implementation that is wrong at one input, and that every spec accepts. -/
private unsafe def otherResultRow? (request : MutateRequest) (api : ApiField) (runner : MutantRunner)
    (search : OutputSearch) : Sampler (Option MutantRow) := do
  let confirms (found : OtherResult) :=
    return (← runner.row found.impl (search.watched.plan found.arguments)).all (· == some true)
  let some { arguments, right, wrong, .. } ← search.run request.outputSteps confirms | return none
  let shapes ← getShapes
  let input := (search.shownNames.zip ((search.watched.typed arguments).map shapes.render)).toList
  let results := #[wrong, right].map (shapes.render ⟨search.watched.result, ·⟩)
  let names := " ".intercalate search.shownNames.toList
  let test := " ∧ ".intercalate (input.map fun (name, value) => s!"{name} = {value}")
  return some {
    key := "another result", label := "another result at one input", passes := runner.specs.map fun _ => some true
    text := s!"fun {names} => if {test} then {results[0]!} else {api.field} {names}", input, results
    arguments, result := wrong
    cause := ← search.causeOf (← IO.mkRef #[]) request.options.effort arguments right wrong }

/-- Which specs reject a result that was planted at one input. -/
private unsafe def plantedRow (search : OutputSearch) (call : Array Value) (index : Nat) : Sampler MutantRow := do
  let (arguments, wrong) := (call.pop, call.back!)
  let passes ← (Array.range search.specs.size).mapM fun spec => Option.join <$> probing do
    startSample (fuel := 10000) (breadth := 24)
    let some object ← (decode search.watched.result wrong).run | return none
    let probe ← search.watched.probe search.reference arguments #[wrong] object
    return some (← probe.run search.specs #[spec] 60 (rejects := (· == .no)) (sweeps := true)).rejection.isNone
  return { key := s!"planted {index}", label := s!"planted {index}", passes }

/-- Why the specs accept `code`, which differs from the reference at this input. -/
private unsafe def causeAt? (runner : MutantRunner) (regions : IO.Ref (Array Condition)) (code : Obj)
    (difference : Input) : Sampler (Option Cause) := OptionT.run do
  let some search := runner.outputs | failure
  let observe (code : Obj) := OptionT.mk (search.watched.observe? code runner.agreement.2 difference 1)
  let ((arguments, right), (_, wrong)) := (← observe search.reference, ← observe code)
  search.causeOf regions runner.options.effort arguments right wrong

/-- The results of an implementation and of the reference, on an input where they differ. -/
unsafe def resultsAt (harness : Harness) (position : Nat) (options : SamplingOptions) (impl : Obj)
    (input : Input) : WorkerM (Array String) := do
  let claim ← harness.agreement harness.apis[position]!
  let explained ← (← harness.compileClaim claim #[position] (explain := true)).load
  let facts ← (← samplerFor options #[]) 0 #[] (explain (fun _ => explained impl) input)
  let sides := (facts.take 1).flatMap (·.values.map (·.2))
  return if sides.size < 2 then #[] else sides.extract (sides.size - 2)

unsafe def mutate (request : MutateRequest) : WorkerM MutateReply := do
  let harness ← findHarness
  let position := harness.apis.findIdx (·.projection == request.projection)
  let some api := harness.apis[position]? | throwError "no API is `{request.projection}`"
  if ← isTypeFormerType api.type then throwError "it is a type or a predicate, which has no code to run"
  let { specs, options, refuted, .. } := request
  let (shownName, parameters) := (← sourceNames api, (← bounded 2000 api.parameters?).toOption.join)
  let assumed ← (parameters.filter fun _ => refuted.isEmpty).toArray.flatMapM fun parameters =>
    (·.getD #[]) <$> ifPossible (harness.assumedPrecondition api parameters specs request.guarded options)
  let mutants ← makeMutants harness api (refuted.map (·.1)) request.only
  let (runner, codes) ← prepareRunner request harness position parameters assumed mutants
  let support ← reachable (specs ++ api.reference.getUsedConstants)
  let runMutant ← samplerFor options support
  let runCause ← samplerFor options support
  let runSearch ← samplerFor options support
  let (limit, regions) := ((← Steps.taken.get) + request.steps, ← IO.mkRef #[])
  let mut reply : MutateReply := { assumed := ← assumed.mapM (premiseText harness shownName ·) }
  for mutant in mutants, index in [0:mutants.size] do
    if (← Steps.taken.get) > limit then return { reply with cutShort := true }
    let code := objAt codes index
    let some outcome ← runMutant (hash mutant.key) #[] (runner.run code mutant.isAimed) | continue
    let { key, label, isDegenerate, .. } := mutant
    let mut row : MutantRow := { outcome with key, label, isDegenerate }
    let meetsRefutedSpec := (runner.specs.zip row.passes).any fun (spec, passed) =>
      spec.any (·.known.isSome) && passed == some true
    if meetsRefutedSpec || !row.passes.contains (some false) then
      let cause ← if outcome.isWithinRoom then pure none
        else runCause 0 #[] (causeAt? runner regions code outcome.difference)
      let results ← bounded 100000 (resultsAt harness position options (runner.implOf code) outcome.difference)
      let input := ((← (← read).shapes.get).assignment outcome.difference).map (·.map shownName id)
      row := { row with text := ← mutant.text, reference := ← mutant.reference, input, cause
                        results := results.toOption.getD #[], arguments := runner.argumentsOf outcome.difference }
    reply := { reply with rows := reply.rows.push row }
  for search in runner.outputs do
    let planted ← request.planted.zipIdx.filterMapM fun (call, index) =>
      runSearch 0 #[] (some <$> plantedRow search call index)
    reply := { reply with rows := reply.rows ++ planted }
  let hasSurvivor := reply.rows.any fun row => !row.isWithinRoom && row.passes.all (· == some true)
  if hasSurvivor || request.outputSteps == 0 then return reply
  let found ← runner.outputs.bindM fun search => runSearch 0 #[] (otherResultRow? request api runner search)
  return { reply with rows := reply.rows ++ found.toArray }

end StudioWorker
