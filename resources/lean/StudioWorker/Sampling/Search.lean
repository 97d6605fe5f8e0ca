import Std.Data.HashSet
import StudioWorker.Sampling.Shrink
/-! The search for a counterexample. It is bounded by samples and heartbeats, so it repeats.
Heartbeats miss loops that allocate nothing, so the clock is a safety net, and the findings say when it was needed. -/
namespace StudioWorker

/-- Inputs grow by stages, so that a reference too slow for large ones is still tested on small ones. -/
structure Stage where
  magnitude : Nat
  size : Nat
  /-- How many distinct inputs should meet the premises. -/
  quota : Nat
  deriving Inhabited

def allStages : Array Stage :=
  #[⟨3, 2, 40⟩, ⟨8, 3, 100⟩, ⟨20, 5, 100⟩, ⟨300, 7, 120⟩, ⟨5000, 4, 50⟩, ⟨70000, 3, 40⟩, ⟨2 ^ 64 + 1, 3, 50⟩]

/-- Fewer inputs than this say nothing about a spec. -/
def enoughSamples : Nat := 20

/-- The clock ends a stage that spends its heartbeats more slowly than this. Most spend them ten times as fast. -/
def heartbeatsPerMs : Nat := 1000

structure Findings where
  tried : Nat := 0
  /-- Distinct inputs that met the premises and the conclusion. -/
  passed : Nat := 0
  /-- The stage that was running, or the last that ran. -/
  stage : Nat := 0
  /-- There are no other inputs to try. -/
  exhaustive : Bool := false
  cutShort : Bool := false
  counterexample : Option Input := none
  /-- An input that seems to fail, though a bounded search cannot show it. -/
  suspect : Option Input := none
  deriving Inhabited

structure Search where
  formula : Unit → Formula
  stages : Array Stage := allStages
  /-- Heartbeats per stage. -/
  effort : Nat
  /-- Inputs to try before any other. -/
  first : Array Input := #[]
  /-- Shrink what fails, and work harder when few inputs meet the premises. -/
  careful : Bool := true
  onProgress : Findings → IO Unit := fun _ => pure ()

private structure Progress extends Findings where
  known : Std.HashSet UInt64 := {}
  /-- The inputs that met the most premises. -/
  promising : Array Input := #[]
  bestScore : Nat := 0
  /-- The cost of the dearest sample in this stage. -/
  dearest : Nat := 0

private abbrev Searching := ReaderT Search (StateT Progress Sampler)

private def Progress.isSettled (progress : Progress) : Bool := progress.counterexample.isSome || progress.suspect.isSome

private def learnFrom (sample : Sample) : Searching Unit := do
  let score := if sample.conclusion.isSome then 1000 else sample.premisesMet
  let victim ← below 64
  modify fun p =>
    if score > p.bestScore then { p with bestScore := score, promising := #[sample.input] }
    else if score < p.bestScore || score == 0 then p
    else { p with promising := if p.promising.size < 64 then p.promising.push sample.input else p.promising.set! victim sample.input }
  if sample.conclusion.isSome && sample.premisesMet > 0 && (← chance 12) then
    for binding in sample.input do
      unless binding.value matches .number _ do remember binding.toTyped

private unsafe def attempt (plan : Input) (size : Nat) : Searching Unit := do
  let search ← read
  let start ← IO.getNumHeartbeats
  let mut sample ← takeSample search.formula plan size
  let cost := (← IO.getNumHeartbeats) - start
  let key := hash (sample.input.map (·.value))
  modify fun p => { p with tried := p.tried + 1, dearest := max p.dearest cost }
  if sample.truth != .no && (← get).known.contains key then return
  modify fun p => { p with known := p.known.insert key }
  if sample.truth == .unlikely then sample ← takeSample search.formula sample.input size (thorough := true)
  if sample.truth == .no then modify ({ · with counterexample := sample.input })
  else if sample.truth == .unlikely then modify ({ · with suspect := sample.input })
  else
    if sample.conclusion.isSome && sample.truth.passes then modify fun p => { p with passed := p.passed + 1 }
    learnFrom sample

/-- Vary a promising input, and do so more often the fewer samples meet the premises. -/
private def nextPlan (size : Nat) : Searching Input := do
  let progress ← get
  if progress.promising.isEmpty || !(← chance (if progress.passed * 3 > progress.tried then 20 else 70)) then return #[]
  let mut plan ← pick progress.promising
  if plan.isEmpty then return plan
  modifyThe Sampler.State ({ · with seen := #[] })
  for binding in plan do
    unless binding.isChoice do see binding.toTyped
  for _ in [0:1 + (← below 2)] do
    let index ← below plan.size
    let binding := plan[index]!
    let value ← if binding.isChoice || (← chance 20) then pure .hidden else perturb binding.toTyped size
    plan := plan.set! index { binding with value }
  return plan

private unsafe def runStage (index : Nat) (quota tries effort : Nat) : Searching Unit := do
  let search ← read
  let stage := search.stages[index]!
  modifyThe Sampler.State ({ · with magnitude := stage.magnitude })
  modify ({ · with stage := index, dearest := 0 })
  let goal := (← get).passed + quota
  let limit := (← IO.getNumHeartbeats) + effort
  let deadline := (← IO.monoMsNow) + effort / heartbeatsPerMs
  for _ in [0:tries] do
    if (← IO.monoMsNow) > deadline then modify ({ · with cutShort := true }); break
    let progress ← get
    if progress.isSettled || progress.passed ≥ goal || (← IO.getNumHeartbeats) > limit then break
    search.onProgress progress.toFindings
    let size := 1 + (← below stage.size)
    attempt (← nextPlan size) size

/-- A formula with no variables, or with few values for them, can be settled outright. -/
private unsafe def tryEverything : Searching Unit := do
  modifyThe Sampler.State ({ · with seen := #[], fuel := 3000, breadth := 4, magnitude := 3 })
  (← readThe Sampler.Context).onRun #[]
  if (← evaluate 1 ((← read).formula ())) == .yes then modify ({ · with exhaustive := true })

private unsafe def explore : Searching Unit := do
  let search ← read
  for plan in search.first do
    unless (← get).isSettled do attempt plan 1
  let mut affordable := 0
  for stage in search.stages, index in [0:search.stages.size] do
    runStage index stage.quota (8 * stage.quota) search.effort
    let progress ← get
    if progress.isSettled then return
    if progress.known.size == 1 && progress.promising == #[#[]] then break
    affordable := index
    -- The next stage multiplies the cost of whatever grows with its input.
    if progress.cutShort && (progress.passed ≥ enoughSamples || index ≥ 2) then break
    if progress.dearest * (if stage.magnitude ≥ 5000 then 40 else 4) > search.effort then break
  if !search.careful || (← get).passed ≥ enoughSamples then return
  tryEverything
  for index in [2, 3, 1] do
    let progress ← get
    if progress.exhaustive || progress.passed ≥ enoughSamples || (progress.cutShort && index != 2) then break
    runStage (min index affordable) (2 * enoughSamples) 6000 (4 * search.effort)

unsafe def Search.run (search : Search) : Sampler Findings := do
  let (_, progress) ← (explore.run search).run {}
  let findings := progress.toFindings
  search.onProgress findings
  unless search.careful do return findings
  let limit := (← IO.getNumHeartbeats) + 8 * search.effort
  if let some input := findings.counterexample then
    return { findings with counterexample := ← shrink search.formula (·.truth == .no) false limit input }
  let some input := findings.suspect | return findings
  let input ← shrink search.formula (·.truth.fails) true limit input
  let refutes := (← takeSample search.formula input 1 (thorough := true)).truth == .no
  return if refutes then { findings with counterexample := input, suspect := none } else { findings with suspect := input }

end StudioWorker
