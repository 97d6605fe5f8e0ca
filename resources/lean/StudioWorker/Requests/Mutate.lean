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
  /-- No mutant is started after this many steps. -/
  steps : Nat
  deriving FromJson

structure MutantRow where
  key : String
  label : String
  isDegenerate : Bool
  /-- For each spec, whether the mutant passed its tests. Null where the spec could not be run. -/
  passes : Array (Option Bool)
  /-- Present if it passes every spec, or one that the reference breaks. -/
  text : Option String := none
  reference : String := ""
  input : Assignment := []
  facts : Array Fact := #[]
  deriving ToJson

structure MutateReply where
  rows : Array MutantRow := #[]
  /-- The steps ran out before the mutants did. -/
  cutShort : Bool := false
  deriving ToJson

/-- That `impl`'s version of an API agrees with the reference, where the curator's `precondition.API` holds. -/
private def agreement (harness : Harness) (api : ApiField) : WorkerM Expr :=
  withLocalDeclD `impl harness.repoImpl fun impl => withParameters api.type fun parameters _ => do
    let field ← mkProjection (← mkProjection impl api.package) api.field
    let mut claim ← mkEq (mkAppN field parameters) (mkAppN api.reference parameters)
    let precondition := `precondition ++ api.field
    if ← isLocal precondition then
      let explicit ← parameters.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit
      let holds ← mkAppM precondition explicit
      claim ← mkArrow (← if ← isProp holds then pure holds else mkEq holds (toExpr true)) claim
    mkLambdaFVars #[impl] (← mkForallFVars parameters claim)

/-- Each variable of `agreement`, with the name to show it under. -/
private def sourceNames (api : ApiField) : WorkerM (List (String × String)) := withParameters api.type fun parameters _ => do
  let readable ← contextWithSourceNames api.reference api.type parameters
  parameters.toList.mapM fun x => return (← oneLine x, ← withLCtx' readable (oneLine x))

/-- The spec's variables, given the values of `input` in order wherever the types agree. -/
private def aimedAt (input : Input) (program : Program) : Input :=
  (program.variables.foldl (init := (#[], input.toList)) fun (plan, left) (name, shape) =>
    match left.find? (·.shape == shape) with
    | some binding => (plan.push { binding with name }, left.erase binding)
    | none => (plan, left)).1

private def quickStages : Array Stage := #[⟨3, 2, 6⟩, ⟨12, 4, 10⟩]

private structure LoadedSpec where
  program : Program
  formula : Obj → Formula
  stages : Nat
  /-- Its counterexample, if the reference breaks it. -/
  known : Option Input

/-- Whether an implementation passes a spec's tests, with special attention to where it differs from the reference.
Nothing if it is too slow even for small inputs. -/
private unsafe def passes (options : SamplingOptions) (spec : LoadedSpec) (impl : Obj) (difference : Input)
    (stages : Array Stage) (effort : Nat) : Sampler (Option Bool) := do
  let first := spec.known.toArray.push (aimedAt difference spec.program)
  let result ← { options.search fun _ => spec.formula impl with stages, effort, first, careful := false }.run
  if result.counterexample.isSome || result.suspect.isSome then return false
  return if result.unfinished.isSome && result.affordable.any (· < min 2 spec.stages) then none else true

/-- Nothing if the mutant does not differ from the reference. The flag says whether it deserves to be shown. -/
private unsafe def runMutant (options : SamplingOptions) (agrees : Obj → Formula) (specs : Array (Option LoadedSpec))
    (impl : Obj) (isAimed : Bool) : Sampler (Option (Array (Option Bool) × Input × Bool)) := do
  let effort := options.effort
  let search := { options.search fun _ => agrees impl with careful := false }
  let search := if isAimed then search else { search with stages := allStages.take 3, effort := effort / 8 }
  let some difference := (← search.run).counterexample | return none
  let difference ← shrink search.formula (·.truth == .no) false (effort / 8) difference
  let shapes ← getShapes
  modify ({ · with focus := difference.foldl (shapes.addParts · ·.toTyped) #[] })
  let mut row ← specs.mapM (·.bindM (passes options · impl difference quickStages (effort / 80)))
  -- A few inputs are enough to see a spec fail. Before saying that it passes, look as hard as at the reference.
  for spec in specs, index in [0:specs.size] do
    let some spec := spec | continue
    if row[index]! == some true && (spec.known.isSome || !row.contains (some false)) then
      row := row.set! index (← passes options spec impl difference (allStages.take spec.stages) (effort / 2))
  let meetsRefutedSpec := (specs.zip row).any fun (spec, passed) => spec.any (·.known.isSome) && passed == some true
  return some (row, difference, meetsRefutedSpec || !row.contains (some false))

private def allMutants (harness : Harness) (api : ApiField) (refuted : Array Name) : WorkerM (Array Mutant) := do
  let orNone (make : WorkerM (Array Mutant)) := return (← bounded 60000 make).toOption.getD #[]
  let suggested ← refuted.filterMapM (mutantFromEquation? harness api)
  return (← curatorMutants api) ++
    suggested ++ (← orNone (outputMutants api.reference api.type)) ++ (← orNone (codeMutants api.reference 6))

unsafe def mutate (request : MutateRequest) : WorkerM MutateReply := do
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
  let (apis, assemble) ← reference.load
  let (objects, agrees) := (← load (Array Obj) compiled, ← agreement.load)
  let implOf (index : Nat) := assemble (apis.set! position (objAt objects index))
  let specs ← (programs.zip (known.zip request.stages)).mapM fun (program, known, stages) =>
    program.mapM fun program => return { program, known, stages, formula := ← program.load : LoadedSpec }
  let run ← samplerFor request.options support
  let names ← sourceNames api
  let limit := (← Steps.taken.get) + request.steps
  let mut reply : MutateReply := {}
  for mutant in mutants, index in [0:mutants.size] do
    if (← Steps.taken.get) > limit then return { reply with cutShort := true }
    let some (passes, input, isNotable) ← run (hash mutant.key) #[] (runMutant request.options agrees specs (implOf index) mutant.isAimed)
      | continue
    let mut row : MutantRow := { key := mutant.key, label := mutant.label, isDegenerate := mutant.isDegenerate, passes }
    if isNotable then
      let facts ← bounded 100000 do
        let explained ← (← harness.compileClaim claim #[position] (explain := true)).load
        (← samplerFor request.options support) 0 #[] (explain (fun _ => explained (implOf index)) input)
      let input := ((← (← read).shapes.get).assignment input).map fun (name, value) => ((names.lookup name).getD name, value)
      row := { row with text := ← mutant.text, reference := ← mutant.reference, input, facts := facts.toOption.getD #[] }
    reply := { reply with rows := reply.rows.push row }
  return reply

end StudioWorker
