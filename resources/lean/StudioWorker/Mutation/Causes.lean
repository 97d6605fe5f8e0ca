import StudioWorker.Mutation.OutputSearch
import StudioWorker.Sampling.Region
/-! Why the specs accept a wrong result. -/
namespace StudioWorker

structure Cause where
  /-- No spec calls the API there, and `words` say where, if that could be put in words. Otherwise they say what the
  specs leave open. -/
  isUncovered : Bool
  words : String
  deriving Lean.ToJson

/-- Words for the inputs around `arguments` at which no spec calls the API. -/
private unsafe def uncoveredRegion? (search : OutputSearch) (arguments : Array Value) (steps : Nat) :
    Sampler (Option Condition) := do
  let limit := (← Steps.taken.get) + steps
  let mut (inside, outside) := (#[arguments], #[])
  for turn in [0:300] do
    if (← Steps.taken.get) > limit then break
    modify ({ · with magnitude := if turn % 4 == 3 then 300 else 20, sampleSteps := steps / 8 })
    let plan ← search.nextPlan (← bif turn % 2 == 0 then some <$> pick inside else pure none)
    let some (other, result) ← search.watched.observe? search.reference search.agrees plan (1 + turn % 5) | continue
    if inside.contains other || outside.contains other then continue
    match ← search.isCovered? other result 40 with
    | some true => outside := outside.push other
    | some false => inside := inside.push other
    | none => pure ()
  let parameters := search.shownNames.zip (search.watched.parameters.map (·.2))
  return (← getShapes).describeRegion? parameters (← read).literals.lengths arguments inside outside

/-- `regions` has those that were described before, since several survivors mostly share one. -/
unsafe def OutputSearch.causeOf (search : OutputSearch) (regions : IO.Ref (Array Condition)) (effort : Nat)
    (arguments : Array Value) (right wrong : Value) : Sampler Cause := do
  modify ({ · with sampleSteps := effort })
  if (← search.isCovered? arguments right 100) != some false then
    return { isUncovered := false, words := (← getShapes).describeDifference ⟨search.watched.result, right⟩ wrong }
  if let some region := (← regions.get).find? (·.holds arguments) then
    return { isUncovered := true, words := region.words }
  let region := (← uncoveredRegion? search arguments effort).getD { words := "", holds := fun _ => true }
  regions.modify (·.push region)
  return { isUncovered := true, words := region.words }

end StudioWorker
