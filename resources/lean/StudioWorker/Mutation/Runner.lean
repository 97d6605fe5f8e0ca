import StudioWorker.Mutation.OutputSearch
/-! Run the specs that use an API against one other implementation of it. -/
namespace StudioWorker

structure MutantRunner where
  options : SamplingOptions
  /-- `none` where a spec cannot be run. -/
  specs : Array (Option LoadedSpec)
  /-- That an implementation agrees with the reference, within the declared precondition. -/
  agreement : Program × (Obj → Formula)
  /-- The same within the precondition that the specs assume, if they assume one. -/
  assumedAgreement : Option (Obj → Formula)
  /-- The names of the API's data parameters. Empty if their types depend on values. -/
  parameters : Array String
  /-- Inputs from the guards, and those that take rare branches. -/
  seeds : Array Input
  states : Array Typed
  implOf : Obj → Obj
  reference : Obj
  /-- Present if the API's calls can be watched, and every spec can be run and holds of the reference. -/
  watched : Option Watched
  /-- The same, if it has parameters. -/
  outputs : Option OutputSearch

structure MutantOutcome where
  /-- For each spec, whether its tests were passed. `none` where it could not be run. -/
  passes : Array (Option Bool)
  /-- An input on which it differs from the reference. -/
  difference : Input
  /-- It differs on small inputs, and passes the tests that are not aimed at a call. -/
  passesPlainTests : Bool := false
  /-- It differs only outside the precondition that the specs assume, or in the layout of a state. -/
  isWithinRoom : Bool := false

/-- The spec's variables, given the values of `input` in order wherever the types agree. -/
private def aimedAt (input : Input) (program : Program) : Input :=
  (program.variables.foldl (init := (#[], input.toList)) fun (plan, left) (name, shape) =>
    match left.find? (·.shape == shape) with
    | some binding => (plan.push { binding with name }, left.erase binding)
    | none => (plan, left)).1

private def quickStages : Array Stage := #[⟨3, 2, 6⟩, ⟨12, 4, 10⟩]

namespace MutantRunner
variable (runner : MutantRunner)

/-- Whether an implementation passes a spec's tests, with special attention to where it differs from the reference.
Nothing if it is too slow even for small inputs. -/
private unsafe def passes (spec : LoadedSpec) (impl : Obj) (difference : Input) (stages : Array Stage) (effort : Nat) :
    Sampler (Option Bool) := do
  let first := spec.known.toArray.push (aimedAt difference spec.program)
  let result ← { runner.options.search fun _ => spec.formula impl with stages, effort, first, careful := false }.run
  if result.counterexample.isSome || result.suspect.isSome then return false
  return if result.unfinished.isSome && result.affordable.any (· < min 2 spec.stages) then none else true

unsafe def row (impl : Obj) (difference : Input) : Sampler (Array (Option Bool)) := do
  let (shapes, effort) := (← getShapes, runner.options.effort)
  modify ({ · with focus := difference.foldl (shapes.addParts · ·.toTyped) #[] })
  let mut row ← runner.specs.mapM (·.bindM (runner.passes · impl difference quickStages (effort / 80)))
  -- A few inputs are enough to see a spec fail. Before saying that it passes, look as hard as at the reference.
  for spec in runner.specs, index in [0:runner.specs.size] do
    let some spec := spec | continue
    if row[index]! == some true && (spec.known.isSome || !row.contains (some false)) then
      row := row.set! index (← runner.passes spec impl difference (allStages.take spec.stages) (effort / 2))
  modify ({ · with focus := #[] })
  return row

/-- An input on which an implementation differs from the reference, and whether a search of small ones found it. -/
unsafe def difference? (agrees : Unit → Formula) (isAimed : Bool) : Sampler (Option (Input × Bool)) := do
  let effort := runner.options.effort / 8
  let whole := { runner.options.search agrees with careful := false }
  let small ← (if isAimed then whole else { whole with stages := allStages.take 3, effort }).run
  -- A mutant that only moves a fault to larger inputs would pass for a repair of a refuted spec.
  let stops := small.counterexample.isSome || small.unfinished.isSome || runner.specs.any (·.any (·.known.isSome))
  let found ← if stops then pure small.counterexample else
    let stages := (allStages.take (runner.specs.reduceOption.foldl (min · ·.stages) allStages.size)).extract 3
    let aims ← runner.agreement.1.aims runner.states
    let large := { whole with stages, effort, aims, first := runner.seeds, sampleSteps := (4 * effort, 4 * effort) }
    (·.counterexample) <$> large.run
  found.mapM fun input => return (← shrink agrees (·.truth == .no) false effort input, small.counterexample.isSome)

def argumentsOf (input : Input) : Array Value :=
  runner.parameters.filterMap fun name => (input.find? (·.name == name)).map (·.value)

/-- Tests that are aimed at the call on which `code` differs from the reference. -/
private unsafe def probe (code : Obj) (difference : Input) : Sampler (Option Probed) := do
  let (arguments, specs) := (runner.argumentsOf difference, runner.specs.reduceOption)
  if arguments.isEmpty then return none
  let probe ← match runner.outputs with
    | some { watched, reference, .. } => do
      let results ← #[reference, code].filterMapM (watched.observe? · runner.agreement.2 difference 1)
      watched.probe code arguments (results.map (·.2))
    | none => do
      let nearby := difference.foldl ((← getShapes).addParts · ·.toTyped) #[]
      pure { arguments, nearby, impl := runner.implOf code, wasCalled := ← IO.mkRef true }
  modify ({ · with sampleSteps := runner.options.effort })
  probing (probe.run specs (.range specs.size) 60 (rejects := (· == .no)) (sweeps := true))

/-- Whether the result is the reference's in another layout. With no invariant, none can be called a valid one. -/
private unsafe def onlyInLayout (code : Obj) (difference : Input) : Sampler Bool := do
  let some watched := runner.watched.filter (·.views.any (·.isInvariant)) | return false
  let calls ← #[runner.reference, code].filterMapM (watched.observe? · runner.agreement.2 difference 1)
  let some #[right, own] ← probing (calls.mapM (watched.contents ⟨watched.result, ·.2⟩)) | return false
  return own == right

/-- Nothing if no input shows that the code differs from the reference, or none on which the tests can be trusted. -/
unsafe def run (code : Obj) (isAimed : Bool) : Sampler (Option MutantOutcome) := do
  let impl := runner.implOf code
  let some (difference, isSmall) ← runner.difference? (fun _ => runner.agreement.2 impl) isAimed | return none
  let passes ← runner.row impl difference
  unless passes.all (· == some true) do return some { passes, difference }
  let outcome : MutantOutcome := { passes, difference, passesPlainTests := isSmall }
  let inside ← runner.assumedAgreement.elim (pure (some (difference, isSmall))) fun agrees =>
    runner.difference? (fun _ => agrees impl) isAimed
  let some (difference, isSmall) := inside | return some { outcome with isWithinRoom := true }
  if ← runner.onlyInLayout code difference then return some { outcome with isWithinRoom := true }
  let probed ← runner.probe code difference
  if let some (index, _) := probed.bind (·.rejection) then
    return some { outcome with difference, passes := passes.set! index false }
  if isSmall || probed.any (·.isTrusted (runner.argumentsOf difference)) then return some { outcome with difference }
  return if outcome.passesPlainTests then some { outcome with isWithinRoom := true } else none

end MutantRunner
end StudioWorker
