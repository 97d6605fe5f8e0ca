import StudioWorker.Exploration.Branches
import StudioWorker.Exploration.States
import StudioWorker.Exploration.Steering
/-! Inputs that are worth testing, found before any spec is run: from the guards, and the APIs' results and branches. -/
open Lean Meta
namespace StudioWorker

structure SeedsRequest where
  /-- The test file. -/
  text : String
  options : SamplingOptions
  deriving FromJson

structure Seeds where
  examples : Examples
  /-- The guards' calls, by the API's projection. -/
  calls : Array (Name × Calls)
  states : Array BuiltStates
  deriving ToJson

unsafe def findSeeds (request : SeedsRequest) : WorkerM Seeds := do
  let harness := (← bounded 200000 findHarness).toOption
  let (examples, calls) ← mineExamples request.text (harness.elim #[] (·.apis))
  return { examples, calls, states := ← harness.elim (pure #[]) (buildStates · { request.options with examples }) }

structure CoverRequest where
  projection : Name
  options : SamplingOptions
  guarded : Calls
  states : Examples
  deriving FromJson

structure CoverReply where
  branches : Nat := 0
  /-- Each with its definition and its condition. -/
  unreached : Array (Name × String) := #[]
  rare : Calls := #[]
  deriving ToJson

unsafe def coverBranches (request : CoverRequest) : WorkerM CoverReply := do
  let some api := (← findHarness).apis.find? (·.projection == request.projection) | throwError "there is no such API"
  let some (copy, branches) ← withMarkedBranches api.reference | return {}
  let { code, parameters, .. } ← callableOf copy ``Nat
  let parameters ← parameters.mapM shapeFor
  let call ← load (Array Obj → Obj) code
  let states ← typedExamples request.states
  let run ← samplerFor request.options (← reachable api.reference.getUsedConstants)
  let steered ← run request.projection.hash #[] do
    states.forM remember
    steer parameters call branches.size request.guarded request.options.effort
  if steered.finished == 0 then throwError "no call of it could be made"
  let unreached := (branches.zipIdx.filter (!steered.hasTaken ·.2)).map (·.1)
  return { branches := branches.size, rare := (steered.rare.filter (·.all (·.weight ≤ 2100))).take 16
           unreached := ← unreached.mapM fun branch => return (branch.definition, ← branch.condition) }

end StudioWorker
