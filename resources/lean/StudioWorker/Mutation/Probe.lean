import StudioWorker.Program
import StudioWorker.Sampling.Aims
/-! Tests that are aimed at one call of an API: do the specs notice what it returns there? -/
namespace StudioWorker

structure LoadedSpec where
  program : Program
  formula : Obj → Formula
  /-- How many stages of testing the reference could afford. -/
  stages : Nat
  /-- Its counterexample, if the reference breaks it. -/
  known : Option Input
  sites : Array CallSite

instance : Inhabited LoadedSpec :=
  ⟨⟨{ formula := .anonymous, variables := #[], apis := #[] }, fun _ => .trivial, 0, none, #[]⟩⟩

structure Probe where
  arguments : Array Value
  impl : Obj
  /-- Set whenever `impl` is called with the arguments. -/
  wasCalled : IO.Ref Bool
  /-- The arguments and results, with their parts. The instance that decides is mostly made of these. -/
  nearby : Array Typed

/-- What the tests at one call have shown. -/
structure Probed where
  /-- A spec's position, and the input on which it fails. -/
  rejection : Option (Nat × Input) := none
  /-- Some spec made the call. -/
  isCovered : Bool := false
  /-- No luck was needed: each site was solved for, and no other structured value had to be guessed. -/
  isSettled : Bool := true

/-- A rough count of the choices that a search must get right to come upon a value. -/
partial def Value.rarity : Value → Nat
  | .number n => if n.natAbs ≤ 4 then 1 else if n.natAbs ≤ 20 then 2 else if n.natAbs ≤ 128 then 4 else 9
  | .text s => 1 + 2 * s.length
  | .list items => items.foldl (· + ·.rarity) 1
  | .node _ fields => max 1 (fields.foldl (· + ·.rarity) 0)
  | _ => 3

def areSmall (arguments : Array Value) : Bool := arguments.foldl (· + ·.rarity) 0 ≤ 8

/-- That nothing rejected the call means something only if the tests could hardly have missed the instance that does. -/
def Probed.isTrusted (probed : Probed) (arguments : Array Value) : Bool := probed.isSettled || areSmall arguments

private def isNumeric : Shape → Bool
  | .nat | .int | .bounded .. => true
  | _ => false

/-- Likely values for a variable that the call does not determine. -/
private def Probe.guessesFor (probe : Probe) (shape : ShapeId) : Sampler (Array Value) := do
  let shapes ← getShapes
  if isNumeric shapes[shape]! then
    let hasNumber (part : Typed) := isNumeric shapes[part.shape]! || part.value matches .list _ | .text _
    let numbers := (probe.nearby.filter hasNumber).map fun
      | ⟨_, .number n⟩ => n
      | part => part.value.key
    return (numbers ++ numbers.flatMap fun n => #[n, n - 1, n + 1]).map .number
  let own := probe.nearby.filter (·.shape == shape)
  let smaller := (own.take 3).flatMap fun part => (shapes.smaller part).take 12
  return (Array.replicate 3 (own.map (·.value))).flatten ++ smaller

private unsafe def Probe.atSite (probe : Probe) (spec : LoadedSpec) (site : CallSite) (tries : Nat)
    (rejects : Truth → Bool) : Sampler (Option Input × Probed) := do
  let shapes ← getShapes
  let variables := spec.program.variables.toList.eraseDups.toArray
  let isEasy (shape : ShapeId) := isNumeric shapes[shape]! || (shapes.enumerate shape).isSome
  let guesses ← IO.mkRef (none : Option (Array (Array Value)))
  let mut found : Probed := {}
  let mut calling : Array Input := #[]
  let mut known : Std.HashSet UInt64 := {}
  let mut repeats := 0
  let mut isSolvable := false
  for turn in [0:tries] do
    let some solved ← site.plan? probe.arguments | if site.isExact then break else continue
    isSolvable := true
    let mut plan := solved
    -- What made the call before is kept in part, while the rest varies.
    let earlier ← if !calling.isEmpty && (← chance 50) then pick calling else pure #[]
    for (name, shape) in variables, index in [0:variables.size] do
      if solved.any (·.name == name) then continue
      if let (some binding, true) := (earlier.find? (·.name == name), ← chance 70) then plan := plan.push binding
      else if ← chance (if turn < 4 then 90 else 60) then
        if (← guesses.get).isNone then guesses.set (← variables.mapM (probe.guessesFor ·.2))
        let choices := (← guesses.get).get![index]!
        unless choices.isEmpty do plan := plan.push { name, shape, value := ← pick choices }
    probe.wasCalled.set false
    let sample ← takeSample (fun _ => spec.formula probe.impl) plan (1 + turn % 3)
    let wasCalled ← probe.wasCalled.get
    if rejects sample.truth then return (sample.input, { found with isCovered := true })
    let free := sample.input.filter (!solved.contains ·)
    let isGuess (binding : Binding) := !binding.isChoice && (solved.any (·.name == binding.name)
      || !(sample.listed.contains binding.name || isEasy binding.shape))
    let isVague := free.any isGuess || (wasCalled && (sample.truth != .yes || sample.premiseTruth != .yes))
    found := { found with isCovered := found.isCovered || wasCalled, isSettled := found.isSettled && !isVague }
    if wasCalled && calling.size < 16 then calling := calling.push sample.input
    let key := hash (sample.input.map (·.value))
    repeats := if known.contains key then repeats + 1 else 0
    known := known.insert key
    if (free.isEmpty && site.isExact) || repeats ≥ max 16 (tries / 3) then break
  return (none, { found with isSettled := found.isSettled && (site.isExact || found.isCovered || !isSolvable) })

/-- The formula with these outer variables held at one value each. -/
private partial def pinned (values : Array (String × ShapeId × Obj)) : Formula → Formula
  | .all name shape domain body =>
    match values.find? fun (other, otherShape, _) => other == name && otherShape == shape with
    | some (_, _, value) => .all name shape (.among shape [value] []) (pinned (values.filter (·.1 != name)) <| body ·)
    | none => .all name shape domain (pinned values <| body ·)
  | .implies premise conclusion => .implies premise (pinned values <| conclusion ·)
  | .and separately left right => .and separately (pinned values <| left ·) (pinned values <| right ·)
  | .instance body => pinned values body
  | other => other

/-- Hold the variables that make the call, and run through the others: all indices, and all parts of both results.
Samples alone would now and then miss the one instance that rejects a result. -/
private unsafe def Probe.sweep (probe : Probe) (spec : LoadedSpec) (site : CallSite) : Sampler (Input × Truth) := do
  let some solved := (← site.plan? probe.arguments).filter (!·.isEmpty) | return (#[], .yes)
  startSample (fuel := 3000) (breadth := 288)
  Steps.allow 600000
  modify ({ · with seen := probe.nearby })
  let values ← solved.filterMapM fun { name, shape, value } => return (← (decode shape value).run).map (name, shape, ·)
  if values.size < solved.size then return (solved, .yes)
  return (solved, ← evaluate 0 (pinned values (spec.formula probe.impl)))

/-- Try the specs in this order, with up to `tries` samples at each site. It must run within `probing`. -/
unsafe def Probe.run (probe : Probe) (specs : Array LoadedSpec) (order : Array Nat) (tries : Nat)
    (rejects : Truth → Bool := (·.fails)) (untilCovered sweeps := false) : Sampler Probed := do
  modify ({ · with hints := probe.nearby.take 40, focus := probe.nearby, magnitude := 8 })
  let mut all : Probed := {}
  for index in order do
    for site in specs[index]!.sites do
      if sweeps then
        let (input, truth) ← probe.sweep specs[index]! site
        if rejects truth then return { rejection := (index, input), isCovered := true }
      let (failing, found) ← probe.atSite specs[index]! site tries rejects
      all := { rejection := failing.map (index, ·), isCovered := all.isCovered || found.isCovered
               isSettled := all.isSettled && found.isSettled }
      if failing.isSome || (untilCovered && all.isCovered) then return all
  return all

/-- Run probes, and put the sampler back as it was. Nothing if a sample is too slow. Each use starts an interpreter
with empty caches, which costs more than most samples do. -/
def probing {α : Type} (action : Sampler α) : Sampler (Option α) := do
  let before ← get
  let outcome ← Sampler.attempt action
  modify ({ · with hints := #[], focus := before.focus, magnitude := before.magnitude })
  return outcome

end StudioWorker
