import StudioWorker.Requests.Mutate
import StudioWorker.Source.Frontend
/-! Other code for an API, written out as text. -/
open Lean Meta
namespace StudioWorker

structure VariantRequest where
  /-- The API, and the specs that a variant is to meet. -/
  tests : MutateRequest
  /-- Each with the text that declares it. -/
  variants : Array (Name × String)
  deriving FromJson

structure VariantRow where
  name : Name
  /-- An input on which it differs from the reference. -/
  input : Option Assignment := none
  /-- Its own on that input, and the reference's. -/
  results : Array String := #[]
  deriving ToJson

private def declares (name : Name) (text : String) : WorkerM Bool := do
  unless (← attemptExtension text).isEmpty do return false
  let env ← getEnv
  return env.contains name && (← reachable #[name]).all fun used => (env.find? used).all (·.value?.all (!·.hasSorry))

/-- Whether it passes the inputs that broke the reference, and agrees with the reference on the guards'. -/
private unsafe def isPlausible (runner : MutantRunner) (guarded : Nat) (impl : Obj) : Sampler Bool := do
  let meets (formula : Obj → Formula) (input : Input) :=
    return (← takeSample (fun _ => formula impl) input 1).truth.passes
  let mends := runner.specs.reduceOption.allM fun spec => spec.known.toArray.allM (meets spec.formula)
  return (← Sampler.attempt (mends <&&> (runner.seeds.take guarded).allM (meets runner.agreement.2))).getD false

/-- The variants that build, and pass the guards and the specs. -/
unsafe def tryVariants (request : VariantRequest) : WorkerM (Array VariantRow) := do
  let (harness, tests) := (← findHarness, request.tests)
  let position := harness.apis.findIdx (·.projection == tests.projection)
  let some api := harness.apis[position]? | throwError "no API is `{tests.projection}`"
  let mutants ← (← request.variants.filterM fun (name, text) => declares name text).filterMapM fun (name, _) =>
    (·.toOption) <$> bounded 5000 do
      return { key := name.toString, term := ← elaborateText s!"@{name}" api.type, text := pure "" : Mutant }
  if mutants.isEmpty then return #[]
  let (runner, codes) ← prepareRunner tests harness position (← api.parameters?) #[] mutants
  let run ← samplerFor tests.options (← reachable (tests.specs ++ api.reference.getUsedConstants))
  let shownName ← sourceNames api
  mutants.zipIdx.filterMapM fun (mutant, index) => do
    let (name, impl) := (mutant.key.toName, runner.implOf (objAt codes index))
    let outcome ← run 0 #[] do
      unless ← isPlausible runner tests.guarded.size impl do return none
      let difference := (← runner.difference? (fun _ => runner.agreement.2 impl) (isAimed := true)).map (·.1)
      return if (← runner.row impl (difference.getD #[])).all (· == some true) then some difference else none
    outcome.mapM fun
      | none => return { name }
      | some difference => do
        let results := (← bounded 100000 (resultsAt harness position tests.options impl difference)).toOption.getD #[]
        return { name, results, input := ((← (← read).shapes.get).assignment difference).map (·.map shownName id) }

end StudioWorker
