import Std.Data.HashSet
import StudioWorker.Sampling.Shrink
/-! The search for a counterexample. It is bounded by counts of samples and steps, so it repeats. -/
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

structure SearchResult where
  tried : Nat := 0
  /-- Distinct inputs that met the premises and the conclusion. -/
  passed : Nat := 0
  /-- How many of the stages the code was quick enough for, if not all. -/
  affordable : Option Nat := none
  /-- There are no other inputs to try. -/
  exhaustive : Bool := false
  /-- The first input on which the code passed the limit on steps. -/
  unfinished : Option Input := none
  counterexample : Option Input := none
  /-- An input that seems to fail, though a bounded search cannot show it. -/
  suspect : Option Input := none
  deriving Inhabited

/-- Readies the sampler for one sample, and gives its plan. -/
abbrev Aim := Sampler Input

structure Search where
  formula : Unit → Formula
  stages : Array Stage := allStages
  /-- Steps for each stage. -/
  effort : Nat
  /-- Steps for the first sample, which may be the only one, and for each of the others. -/
  sampleSteps : Nat × Nat := (Steps.unlimited, Steps.unlimited)
  /-- Inputs to try before any other. -/
  first : Array Input := #[]
  /-- Samples to take after the stages. Each series gets the steps of one stage. -/
  aims : Array (Array Aim) := #[]
  /-- Shrink what fails, and work harder when few inputs meet the premises. -/
  careful : Bool := true
  /-- Hears of each sample that meets the premises. With it, one that fails does not end the search. -/
  observe : Option (Sample → IO Unit) := none

private structure Progress extends SearchResult where
  stage : Nat := 0
  known : Std.HashSet UInt64 := {}
  /-- The inputs that met the most premises. -/
  promising : Array Input := #[]
  bestScore : Nat := 0
  /-- The steps of the costliest sample in this stage. -/
  costliest : Nat := 0

private abbrev Searching := ReaderT Search (StateRefT Progress Sampler)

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

private unsafe def attempt (plan : Input) (size : Nat) (isAimed := false) : Searching Unit := do
  let search ← read
  let start ← Steps.taken.get
  let mut sample ← takeSample search.formula plan size
  let cost := (← Steps.taken.get) - start
  let key := hash (sample.input.map (·.value))
  modify fun p => { p with tried := p.tried + 1, costliest := max p.costliest cost }
  if sample.truth != .no && (← get).known.contains key then return
  modify fun p => { p with known := p.known.insert key }
  if let some observe := search.observe then
    if sample.conclusion.isSome then
      observe sample
      modify fun p => { p with passed := p.passed + 1 }
    return ← learnFrom sample
  -- On inputs this large, a witness that is not found is no sign that there is none.
  if isAimed && sample.truth == .unlikely then return
  if sample.truth == .unlikely then sample ← takeSample search.formula sample.input size (thorough := true)
  if sample.truth == .no then modify ({ · with counterexample := sample.input })
  else if sample.truth == .unlikely then modify ({ · with suspect := sample.input })
  else
    if sample.conclusion.isSome && sample.truth.passes then modify fun p => { p with passed := p.passed + 1 }
    unless isAimed && sample.input.any (·.value.weight > 30) do learnFrom sample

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
  modify ({ · with stage := index, costliest := 0 })
  let goal := (← get).passed + quota
  let limit := (← Steps.taken.get) + effort
  for _ in [0:tries] do
    let progress ← get
    if progress.isSettled || progress.passed ≥ goal || (← Steps.taken.get) > limit then break
    -- Once an input has proved too costly, only cheap ones are worth waiting for.
    let sampleSteps := if progress.unfinished.isSome then search.effort
      else if progress.tried == 0 then search.sampleSteps.1 else search.sampleSteps.2
    modifyThe Sampler.State ({ · with magnitude := stage.magnitude, sampleSteps })
    let size := 1 + (← below stage.size)
    attempt (← nextPlan size) size

/-- Run a part of the search. If a sample passes its limit, the part ends there and the input is noted. -/
private def untilAborted (part : Searching Unit) : Searching Bool := fun search progress => do
  if ← Sampler.completes (part search progress) then return true
  let running := (← get).running
  progress.modify fun p => { p with unfinished := p.unfinished <|> running }
  return false

private unsafe def growInputs : Searching Unit := do
  let search ← read
  for stage in search.stages, index in [0:search.stages.size] do
    runStage index stage.quota (8 * stage.quota) search.effort
    let progress ← get
    if progress.isSettled || (progress.known.size == 1 && progress.promising == #[#[]]) then return
    -- The next stage multiplies the cost of whatever grows with its input.
    if index + 1 < search.stages.size && progress.costliest * (if stage.magnitude ≥ 5000 then 40 else 4) > search.effort then
      return ← modify ({ · with affordable := some (index + 1) })

/-- An aimed sample that takes too many steps ends its series, and is not held against the code. -/
private unsafe def takeAimed (series : Array Aim) : Searching Unit := fun search progress => do
  let limit := (← Steps.taken.get) + search.effort
  let magnitude := if (← progress.get).affordable.any (· < 3) then 3 else 20
  modify ({ · with magnitude, sampleSteps := min search.sampleSteps.2 (4 * search.effort) })
  discard <| Sampler.completes do
    for aim in series do
      if (← progress.get).isSettled || (← Steps.taken.get) > limit then break
      attempt (← aim) 2 (isAimed := true) search progress
  modify ({ · with long := none, hints := #[] })

/-- A formula with no variables, or with few values for them, can be settled outright. -/
private unsafe def holdsEverywhere (search : Search) : Sampler Bool := do
  modify ({ · with magnitude := 3, sampleSteps := search.sampleSteps.1 })
  startSample (fuel := 3000) (breadth := 4)
  return (← evaluate 1 (search.formula ())) == .yes

private unsafe def explore : Searching Unit := do
  let search ← read
  modifyThe Sampler.State ({ · with sampleSteps := search.sampleSteps.1 })
  for plan in search.first do
    unless (← get).isSettled do discard (untilAborted (attempt plan 1))
  if (← get).isSettled then return
  unless ← untilAborted growInputs do modify fun p => { p with affordable := p.stage }
  unless (← get).affordable.any (· < 2) do search.aims.forM takeAimed
  if !search.careful || (← get).isSettled || (← get).passed ≥ enoughSamples then return
  let largest := (← get).affordable.elim (← get).stage (· - 1)
  if (← get).unfinished.isNone && (← Sampler.attempt (holdsEverywhere search)) == some true then
    return ← modify ({ · with exhaustive := true })
  for index in [2, 3, 1] do
    for _ in [0:5] do
      if (← get).isSettled || (← get).passed ≥ enoughSamples || (← get).unfinished.any (·.isEmpty) then return
      if ← untilAborted (runStage (min index largest) enoughSamples 6000 (14 * search.effort)) then break

unsafe def Search.run (search : Search) : Sampler SearchResult := do
  let result := (← (explore.run search).run {}).2.toSearchResult
  unless search.careful do return result
  if let some input := result.counterexample then
    return { result with counterexample := ← shrink search.formula (·.truth == .no) false (8 * search.effort) input }
  let some input := result.suspect | return result
  let input ← shrink search.formula (·.truth.fails) true (8 * search.effort) input
  let refutes := (← Sampler.attempt (takeSample search.formula input 1 (thorough := true))).any (·.truth == .no)
  return if refutes then { result with counterexample := input, suspect := none } else { result with suspect := input }

end StudioWorker
