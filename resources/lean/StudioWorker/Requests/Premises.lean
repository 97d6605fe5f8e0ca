import StudioWorker.Repair.Candidates
/-! Premises that tell the inputs on which a spec fails from the others, and what a premise costs. -/
open Lean Meta
namespace StudioWorker

/-- The samples that meet a spec's premises, whether or not they then fail. -/
private unsafe def samplesOf (options : SamplingOptions) (formula : Unit → Formula) (first : Array Input)
    (aims : Array (Array Aim)) : Sampler (Array Sample) := do
  let found ← IO.mkRef #[]
  let observe (sample : Sample) : IO Unit := found.modify (·.push sample)
  discard { options.search formula with
    stages := allStages.take (min 5 options.stages), first, aims, observe, careful := false }.run
  found.get

structure PremiseRequest where
  spec : Name
  options : SamplingOptions
  /-- Inputs that are known to break it, the smallest first. -/
  failing : Array Assignment
  states : Examples
  /-- Where to look: in these specs and the declared preconditions, or else in these predicates and simple bounds. -/
  siblings : Option (Array Name)
  predicates : Array Name
  deriving FromJson

structure Premise where
  /-- One claim, or two that are needed together. -/
  texts : Array String
  origin : String
  variables : Array String
  /-- How many of the passing samples meet it. -/
  kept : Nat
  deriving ToJson, Inhabited

private partial def numbersIn : Value → List Nat
  | .number n => [n.natAbs]
  | .text s => [s.length]
  | .list items => items.size :: items.toList.flatMap numbersIn
  | .node _ fields => fields.toList.flatMap numbersIn
  | _ => []

/-- A counterexample is as small as can be, so a limit is one of its numbers, or the size of a word just above them. -/
private def limitsFrom (failing : Array Input) : List Nat :=
  let numbers := ((failing.take 1).toList.flatMap (·.toList.flatMap (numbersIn ·.value))).filter (· > 3)
  let words := [8, 16, 32, 64].map (2 ^ ·) |>.filter fun word => numbers.any fun n => word ≤ n * n && n ≤ word
  (numbers.eraseDups.take 3 ++ words.take 2).eraseDups

private def candidatesFor (request : PremiseRequest) (harness : Harness) (opened : OpenSpec) (failing : Array Input) :
    WorkerM (Array Candidate) := do
  let orNone (find : WorkerM (Array Candidate)) := return (← bounded 20000 find).toOption.getD #[]
  let all ← match request.siblings with
    | some siblings =>
      pure ((← orNone (opened.fromPreconditions harness)) ++ (← siblings.flatMapM (orNone <| opened.fromSibling ·)))
    | none =>
      pure (((← request.predicates.flatMapM (orNone <| opened.fromPredicate ·)).take 60) ++
        (← opened.fromBounds (limitsFrom failing)))
  let distinct := (all.toList.eraseDupsBy (·.claim == ·.claim)).filter (!opened.claims.contains ·.claim)
  let counted := distinct.map fun candidate =>
    { candidate with votes := ((all.filter (·.claim == candidate.claim)).map (·.origin)).toList.eraseDups.length }
  return ((counted.mergeSort (·.votes ≥ ·.votes)).take 200).toArray

/-- A candidate, with whether each failing sample and each passing one meets it. -/
private structure Scored where
  parts : Array Candidate
  failing : Array Bool
  passing : Array Bool

private def Scored.both (a b : Scored) : Scored :=
  ⟨a.parts ++ b.parts, a.failing.zipWith (· && ·) b.failing, a.passing.zipWith (· && ·) b.passing⟩

/-- Those that keep out every failing sample, first what most specs ask for, and then the weakest.
Two are joined only if neither is enough. -/
private def separating (scored : Array Scored) : Array Scored :=
  let (enough, others) := scored.partition (!·.failing.contains true)
  let helpful := (others.filter (·.failing.contains false)).take 40
  let pairs := helpful.zipIdx.flatMap fun (a, index) => (helpful.extract (index + 1)).map a.both
  let rank (scored : Scored) := ((scored.parts.map (·.votes)).min?.getD 0, scored.passing.count true)
  let best (found : Array Scored) (most : Nat) :=
    ((found.toList.filter (·.passing.count true ≥ 3)).mergeSort fun a b => !(rank a).lexLt (rank b)).take most
  (best enough 8 ++ best (pairs.filter (!·.failing.contains true)) 2).toArray

private def Scored.premise (scored : Scored) (opened : OpenSpec) : MetaM Premise := do
  let used := opened.variables.filter fun x => scored.parts.any (x.occurs ·.claim)
  return { texts := ← scored.parts.mapM fun part => part.text.elim (oneLine part.claim) pure
           origin := (scored.parts.map (·.origin))[0]!, variables := ← used.mapM (oneLine ·), kept := scored.passing.count true }

unsafe def findPremises (request : PremiseRequest) : WorkerM (Array Premise) := do
  let harness ← findHarness
  let program ← harness.compileSpec request.spec
  let (known, states) := (← request.failing.mapM (pinnedInput program), ← typedExamples request.states)
  withOpenSpec request.spec fun opened => do
    let compiled ← (← candidatesFor request harness opened known).filterMapM fun candidate =>
      (·.toOption) <$> bounded 20000 do
      -- Under `¬ ¬`, the premise is run as a whole.
      let claim ← mkLambdaFVars #[opened.impl] (← mkForallFVars opened.binders (mkNot (mkNot candidate.claim)))
      let apis := (Array.range harness.apis.size).filter (claim.getUsedConstants.contains harness.apis[·]!.projection)
      discard (harness.compileReference apis)
      return (candidate, ← harness.compileClaim claim apis)
    let (apis, assemble) ← (← harness.compileReference (program.apis ++ compiled.flatMap (·.2.apis))).load
    let (impl, formula) := (assemble apis, ← program.load)
    let tests ← compiled.mapM fun (candidate, program) => return (candidate, ← program.load)
    let scored ← (← samplerFor request.options (← harness.supportOf request.spec)) request.spec.hash #[] do
      let samples ← samplesOf request.options (fun _ => formula impl) known (← program.aims states)
      let (failing, passing) := ((samples.filter (·.truth == .no)).take 60, samples.filter (·.truth.passes))
      tests.filterMapM fun (candidate, test) => Sampler.attempt do
        let truths (samples : Array Sample) := samples.mapM fun sample =>
          (·.truth) <$> takeSample (fun _ => test impl) sample.input 1
        -- A premise that only seems to hold, since its own search was bounded, is given the benefit of the doubt.
        let admitted := (← truths failing).map (· == .yes)
        return ⟨#[candidate], admitted,
          ← bif admitted.contains false then (·.map (·.passes)) <$> truths passing else pure #[]⟩
    (separating scored).mapM (·.premise opened)

structure ReachRequest where
  old : Name
  new : Name
  options : SamplingOptions
  states : Examples
  deriving FromJson

structure Reach where
  /-- The inputs that met the old premises, and how many of those do not meet the new ones. -/
  met : Nat
  lost : Nat
  /-- The smallest of those. -/
  input : Option Assignment
  deriving ToJson

/-- How much of what one version of a spec speaks of, another leaves out. Nothing if their variables differ. -/
unsafe def compareReach (request : ReachRequest) : WorkerM (Option Reach) := do
  let harness ← findHarness
  let (old, new) := (← harness.compileSpec request.old, ← harness.compileSpec request.new)
  let renamed ← if old.variables.all new.variables.contains then pure id
    else if old.variables.map (·.2) == new.variables.map (·.2) then
      pure fun name => (((old.variables.zip new.variables).find? (·.1.1 == name)).map (·.2.1)).getD name
    else return none
  let states ← typedExamples request.states
  let (apis, assemble) ← (← harness.compileReference (old.apis ++ new.apis)).load
  let (impl, oldFormula, newFormula) := (assemble apis, ← old.load, ← new.load)
  let found ← (← samplerFor request.options (← harness.supportOf request.old)) 0 #[] do
    let drawn ← samplesOf request.options (fun _ => oldFormula impl) #[] (← old.aims states)
    -- A search returns to an input near a failure many times.
    let samples := (drawn.toList.eraseDupsBy (·.input == ·.input)).toArray
    let lost ← samples.filterM fun sample => do
      let plan := sample.input.map fun binding => { binding with name := renamed binding.name }
      let again ← Sampler.attempt (takeSample (fun _ => newFormula impl) plan 1)
      return again.any fun again => again.conclusion.isNone || !plan.all again.input.contains
    return (samples.size, lost.map (·.input))
  let (shapes, weight) := (← (← read).shapes.get, fun (input : Input) => input.foldl (· + ·.value.weight) 0)
  let smallest := found.2.getMax? (weight · > weight ·)
  return some { met := found.1, lost := found.2.size, input := smallest.map shapes.assignment }

end StudioWorker
