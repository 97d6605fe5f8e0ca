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
  /-- How many of them are the guards'. -/
  guarded : Nat
  /-- States that the APIs have built. No other value of such a type is tried, as it might never arise. -/
  states : Array Typed

structure OtherResult where
  arguments : Array Value
  right : Value
  wrong : Value
  impl : Obj
  isCovered : Bool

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
    let value ← if ← chance 65 then withSlip (shapes.addParts #[] whole) whole else perturb whole 3
    return some { name, shape, value }

private unsafe def alternatives (arguments : Array Value) (right : Value) : Sampler (Array Value) := do
  let (shapes, shape) := (← getShapes, search.watched.result)
  let near ← neighbours ((search.watched.typed arguments).foldl shapes.addParts #[]) ⟨shape, right⟩
  -- Numbers that go together, such as a pair of indices, may all have to change. Other results that are unlike the
  -- right one would mostly be its contents in another layout.
  let parts := (shapes.addParts #[] ⟨shape, right⟩).map (·.value)
  let isNumbers := parts.all (· matches .node .. | .number _) && parts.countP (· matches .number _) == 2
  let fresh ← (Array.range (if isNumbers then 8 else 0)).mapM fun _ => generate shape 2
  let near ← if near.size > 28 then (·.take 28) <$> shuffle near else pure near
  return ((near ++ fresh).toList.eraseDups.filter (· != right)).toArray

/-- `order` has the specs, the last to reject a result first. `none` gives up on the input. -/
private unsafe def tryInput (order : IO.Ref (Array Nat)) (arguments : Array Value) (right : Value) (limit : Nat) :
    Sampler (Option (Option OtherResult)) := (Option.join <$> probing ·) <| OptionT.run do
  let shape := search.watched.result
  let contents (value : Value) : Sampler Value := search.watched.contents ⟨shape, value⟩
  startSample (fuel := 10000) (breadth := 24)
  let rightContents ← contents right
  let mut rejections : List (Nat × Input) := []
  for wrong in ← search.alternatives arguments right do
    if (← Steps.taken.get) > limit then break
    startSample (fuel := 10000) (breadth := 24)
    let some object ← OptionT.lift (decode shape wrong).run | continue
    -- Some types have several pictures of one value, as a hash map has.
    if (← getShapes).encode shape object == right || (← contents wrong) == rightContents then continue
    let probe ← search.watched.probe search.reference arguments #[right, wrong] object
    let isRejected ← OptionT.lift <| rejections.anyM fun (index, input) =>
      return (← takeSample (fun _ => search.specs[index]!.formula probe.impl) input 1).truth.fails
    if isRejected then continue
    for tries in [2, 12, 60, 400] do
      let probed ← probe.run search.specs (← order.get) tries (sweeps := tries == 60)
      if let some (index, input) := probed.rejection then
        rejections := (index, input) :: rejections
        order.modify fun order => #[index] ++ order.erase index
        break
      guard (tries < 12 || probed.isTrusted arguments)
      if tries == 400 then return some { arguments, right, wrong, impl := probe.impl, isCovered := probed.isCovered }
  return none

/-- Whether some spec calls the API with these arguments. Nothing if the search for such a call cannot be trusted. -/
unsafe def isCovered? (arguments : Array Value) (result : Value) (tries : Nat) : Sampler (Option Bool) := do
  let probe ← search.watched.probe search.reference arguments #[result]
  let probed ← probing (probe.run search.specs search.everySpec tries (fun _ => false) (untilCovered := true))
  return (probed.filter fun probed => probed.isCovered || probed.isTrusted arguments).map (·.isCovered)

/-- A number up to 1, or an empty sequence, with the values that lie at or below it. -/
private def lowValues : Value → Array Value
  | .number n => if n ≤ 1 then #[n, n, n - 1, n - 2].map .number else #[]
  | .list items => if items.isEmpty then #[.list items] else #[]
  | .text s => if s.isEmpty then #[.text s] else #[]
  | _ => #[]

/-- An argument that is below all that the specs speak of, as a modulus of 0 is. Such room is left on purpose. -/
private unsafe def belowDomain? (arguments : Array Value) : Sampler (Option Nat) :=
  (Array.range arguments.size).findM? fun index => do
    let (low, (name, shape)) := (lowValues arguments[index]!, search.watched.parameters[index]!)
    if low.isEmpty then return false
    modify ({ · with magnitude := 8 })
    (List.range 32).allM fun turn => do
      let plan := #[{ name, shape, value := low[turn % low.size]! }] ++ (← search.nextPlan none)
      let some (other, result) ← search.watched.observe? search.reference search.agrees plan 2 | return true
      return other[index]! != low[turn % low.size]! || (← search.isCovered? other result 12) != some true

/-- The same at a smaller input, as far as `limit` allows. A state stays as the APIs built it. -/
private unsafe def shrunk (order : IO.Ref (Array Nat)) (limit : Nat) (found : OtherResult) : Sampler OtherResult := do
  for whole in search.watched.typed found.arguments, index in [0:found.arguments.size] do
    if search.states.any (·.shape == whole.shape) then continue
    for value in ((← getShapes).smaller whole).take 24 do
      if (← Steps.taken.get) > limit then return found
      let plan := search.watched.plan (found.arguments.set! index value)
      let some (arguments, right) ← search.watched.observe? search.reference search.agrees plan 1 | continue
      unless arguments == plan.map (·.value) do continue
      let some (some smaller) ← search.tryInput order arguments right limit | continue
      if smaller.isCovered || (← search.belowDomain? arguments).isNone then
        return ← shrunk order limit smaller
  return found

/-- The seeds first, with up to half of the steps, and then inputs that grow. `confirms` has the last word. -/
unsafe def run (steps : Nat) (confirms : OtherResult → Sampler Bool) : Sampler (Option OtherResult) := do
  let (start, order) := (← Steps.taken.get, ← IO.mkRef search.everySpec)
  let stages := search.specs.foldl (min · ·.stages) allStages.size
  let mut tried : Array (Array Value) := #[]
  let mut (abandoned, refused) := (0, 0)
  let mut excluded : Array (Nat × Value) := #[]
  for turn in [0:search.seeds.size + 1500] do
    let spent := (← Steps.taken.get) - start
    if spent > steps || tried.size ≥ 300 || refused ≥ 3 then break
    if turn < search.seeds.size && 2 * spent > steps then continue
    let wanted := if turn < search.seeds.size + 30 then 0 else #[1, 1, 2, 1, 3, 2, 4, 1, 3, 5][turn % 10]!
    let stage := allStages[min wanted (stages - 1)]!
    modify ({ · with magnitude := stage.magnitude, sampleSteps := steps / 8 })
    let plan ← match search.seeds[turn]? with
      | some seed => pure (search.watched.plan seed)
      | none => do
        -- Where few inputs meet the precondition, those that did are the best place to start from.
        let varies := !tried.isEmpty && (← chance (if 3 * tried.size < turn then 85 else 45))
        let sources := if turn % 2 == 0 then tried else tried.take 8
        search.nextPlan (← bif varies then some <$> pick sources else pure none)
    let size := 1 + turn % min stage.size 4
    let some (arguments, right) ← search.watched.observe? search.reference search.agrees plan size | continue
    if tried.contains arguments || right.weight > 200 || (abandoned ≥ 4 && !areSmall arguments) then continue
    if excluded.any fun (index, value) => arguments[index]! == value then continue
    tried := tried.push arguments
    match ← search.tryInput order arguments right (start + steps) with
    | none => abandoned := abandoned + 1
    | some none => pure ()
    | some (some found) =>
      let isGuarded := turn < search.guarded
      if let some index ← (if found.isCovered || isGuarded then pure none else search.belowDomain? arguments) then
        excluded := excluded.push (index, arguments[index]!)
        continue
      unless ← confirms found do refused := refused + 1; continue
      if isGuarded then return found
      let smaller ← search.shrunk order ((← Steps.taken.get) + steps / 8) found
      if smaller.arguments != arguments then
        if ← confirms smaller then return smaller
      return found
  return none

end OutputSearch
end StudioWorker
