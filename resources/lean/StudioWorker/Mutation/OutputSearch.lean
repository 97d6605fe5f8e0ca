import StudioWorker.Mutation.Watched
import StudioWorker.Sampling.Neighbours
/-! The search for another result at one input that every spec accepts, while the API is right everywhere else. -/
namespace StudioWorker

structure OutputSearch where
  watched : Watched
  /-- Of its data parameters, as the source has them. -/
  shownNames : Array String
  reference : Obj
  specs : Array LoadedSpec
  /-- That an implementation agrees with the reference. Its premises say which inputs matter. -/
  agrees : Obj → Formula
  /-- The guards' inputs, and those that take rare branches. -/
  seeds : Array (Array Value)
  /-- States that the APIs have built. No other value of such a type is tried, as it might never arise. -/
  states : Array Typed
  /-- Whether to try results that are unlike the reference's. For the task's own types they would mostly be other
  layouts of the same contents. -/
  triesFreshResults : Bool

structure OtherResult where
  arguments : Array Value
  right : Value
  wrong : Value
  impl : Obj

namespace OutputSearch
variable (search : OutputSearch)

private def everySpec : Array Nat := .range search.specs.size

/-- Values for some parameters, near those of an earlier input if there is one. The rest are left to chance. -/
def nextPlan (earlier : Option (Array Value)) : Sampler Input := do
  let changed ← below search.watched.parameters.size
  let shapes ← getShapes
  search.watched.parameters.zipIdx.filterMapM fun ((name, shape), index) => do
    let states := search.states.filter (·.shape == shape)
    let old := earlier.bind (·[index]?)
    if let (some value, true) := (old, index != changed && (← chance 85)) then return some { name, shape, value }
    unless states.isEmpty do
      let (one, other) := (← pick states, ← pick states)
      return some { name, shape, value := if one.value.weight ≤ other.value.weight then one.value else other.value }
    let some value := old | return none
    let whole : Typed := ⟨shape, value⟩
    return some { name, shape, value := ← if ← chance 65 then withSlip (shapes.addParts #[] whole) whole else perturb whole 3 }

private unsafe def alternatives (arguments : Array Value) (right : Value) : Sampler (Array Value) := do
  let (shapes, shape) := (← getShapes, search.watched.result)
  let near ← neighbours ((search.watched.typed arguments).foldl shapes.addParts #[]) ⟨shape, right⟩
  let fresh ← (Array.range (if search.triesFreshResults then 6 else 0)).mapM fun _ => generate shape 2
  let fresh := if right matches .node .. && (shapes.children ⟨shape, right⟩).size > 1 then fresh else #[]
  let near ← if near.size > 28 then (·.take 28) <$> shuffle near else pure near
  return ((near ++ fresh).toList.eraseDups.filter (· != right)).toArray

/-- `order` has the specs, the last to reject a result first. `none` gives up on the input. -/
private unsafe def tryInput (order : IO.Ref (Array Nat)) (arguments : Array Value) (right : Value) (limit : Nat) :
    OptionT Sampler (Option OtherResult) := do
  let shape := search.watched.result
  let contents (value : Value) := OptionT.mk (Sampler.attempt (search.watched.contents ⟨shape, value⟩))
  let rightContents ← contents right
  let mut rejections : List (Nat × Input) := []
  for wrong in ← search.alternatives arguments right do
    if (← Steps.taken.get) > limit then break
    let some object ← OptionT.mk (Sampler.attempt do startSample 10000 24; (decode shape wrong).run) | continue
    -- Some types have several pictures of one value, as a hash map has.
    if (← getShapes).encode shape object == right || (← contents wrong) == rightContents then continue
    let probe ← search.watched.probe search.reference arguments #[right, wrong] object
    let isRejected ← OptionT.mk <| Sampler.attempt <| rejections.anyM fun (index, input) =>
      return (← takeSample (fun _ => search.specs[index]!.formula probe.impl) input 1).truth.fails
    if isRejected then continue
    for tries in [2, 12, 60, 400] do
      let probed ← OptionT.mk (probe.run search.specs (← order.get) tries)
      if let some (index, input) := probed.rejection then
        rejections := (index, input) :: rejections
        order.modify fun order => #[index] ++ order.erase index
        break
      guard (tries < 12 || probed.isTrusted arguments)
      if tries == 400 then return some { arguments, right, wrong, impl := probe.impl }
  return none

/-- The same at a smaller input, as far as `limit` allows. A state stays as the APIs built it. -/
private unsafe def shrunk (order : IO.Ref (Array Nat)) (limit : Nat) (found : OtherResult) : Sampler OtherResult := do
  for whole in search.watched.typed found.arguments, index in [0:found.arguments.size] do
    if search.states.any (·.shape == whole.shape) then continue
    for value in ((← getShapes).smaller whole).take 24 do
      if (← Steps.taken.get) > limit then return found
      let plan := search.watched.plan (found.arguments.set! index value)
      let some (arguments, right) ← search.watched.observe? search.reference search.agrees plan 1 | continue
      unless arguments == plan.map (·.value) do continue
      if let some (some smaller) ← (search.tryInput order arguments right limit).run then return ← shrunk order limit smaller
  return found

/-- The seeds first, with up to half of the steps, and then inputs that grow. `confirms` has the last word. -/
unsafe def run (steps : Nat) (confirms : OtherResult → Sampler Bool) : Sampler (Option OtherResult) := do
  let (start, order) := (← Steps.taken.get, ← IO.mkRef search.everySpec)
  let stages := search.specs.foldl (min · ·.stages) allStages.size
  let mut tried : Array (Array Value) := #[]
  let mut (abandoned, refused) := (0, 0)
  for turn in [0:search.seeds.size + 1500] do
    let spent := (← Steps.taken.get) - start
    if spent > steps || tried.size ≥ 300 || refused ≥ 3 then break
    if turn < search.seeds.size && 2 * spent > steps then continue
    let stage := allStages[min (if turn < search.seeds.size + 30 then 0 else #[1, 1, 2, 1, 3, 2, 4, 1, 3, 5][turn % 10]!) (stages - 1)]!
    modify ({ · with magnitude := stage.magnitude, sampleSteps := steps / 8 })
    let plan ← match search.seeds[turn]? with
      | some seed => pure (search.watched.plan seed)
      | none => do
        -- Where few inputs meet the precondition, those that did are the best place to start from.
        let varies := !tried.isEmpty && (← chance (if 3 * tried.size < turn then 85 else 45))
        let sources := if turn % 2 == 0 then tried else tried.take 8
        search.nextPlan (← if varies then some <$> pick sources else pure none)
    let some (arguments, right) ← search.watched.observe? search.reference search.agrees plan (1 + turn % min stage.size 4) | continue
    if tried.contains arguments || right.weight > 200 || (abandoned ≥ 4 && !areSmall arguments) then continue
    tried := tried.push arguments
    match ← (search.tryInput order arguments right (start + steps)).run with
    | none => abandoned := abandoned + 1
    | some none => pure ()
    | some (some found) =>
      unless ← confirms found do refused := refused + 1; continue
      if turn < search.seeds.size then return found
      let smaller ← search.shrunk order ((← Steps.taken.get) + steps / 4) found
      if smaller.arguments != arguments then
        if ← confirms smaller then return smaller
      return found
  return none

/-- Whether some spec calls the API with these arguments. Nothing if the search for such a call cannot be trusted. -/
unsafe def isCovered? (arguments : Array Value) (result : Value) (tries : Nat) : Sampler (Option Bool) := do
  let probe ← search.watched.probe search.reference arguments #[result]
  let probed ← probe.run search.specs search.everySpec tries (rejects := fun _ => false) (untilCovered := true)
  return (probed.filter fun probed => probed.isCovered || probed.isTrusted arguments).map (·.isCovered)

end OutputSearch
end StudioWorker
