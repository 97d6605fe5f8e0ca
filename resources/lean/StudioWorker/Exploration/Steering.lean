import StudioWorker.Sampling.Search
/-! The search for inputs that take each branch. It climbs from the input that came nearest to one not yet taken. -/
namespace StudioWorker

/-- So many small random inputs come first. Any spec's tests would reach what they do. -/
private def warmUp : Nat := 40

structure Steered where
  /-- For each branch, the least gap so far, and the input that gave it. -/
  nearest : Array (Option (Nat × Array Value))
  /-- Inputs that were the first to take a branch which small random ones had not. -/
  rare : Array (Array Value) := #[]
  turn : Nat := 0
  finished : Nat := 0
  /-- The inputs since one came nearer to any branch. -/
  stalled : Nat := 0

def Steered.hasTaken (steered : Steered) (branch : Nat) : Bool := steered.nearest[branch]!.any (·.1 == 0)

/-- Move one number or one length in a value by about `gap`, or to one of the task's constants. -/
private partial def nudge (whole : Typed) (gap : Nat) : Sampler Value := do
  let literals := (← read).literals
  let divisor ← pick #[1, 1, 1, 2, 2 + (← below 15), max 1 (← pick literals.numbers)]
  let step : Int := (max 1 (gap / divisor) : Nat) * (← pick #[1, 1, -1])
  let children := (← getShapes).children whole
  let resized {α : Type} (items : Array α) (fresh : Sampler α) : Sampler (Array α) := do
    if step < 0 || step > 2000 then return items.take (items.size - step.natAbs)
    return items ++ (← (Array.range step.toNat).mapM fun _ => fresh)
  match ← shapeOf whole.shape, whole.value with
  | .nat, .number n => return .number (← bif ← chance 85 then pure (n + step).toNat else pick literals.numbers)
  | .int, .number n | .bounded .., .number n => return .number (n + step)
  | .string, .text s => if ← chance 50 then return .text (.ofList (← resized s.toList.toArray generateChar).toList)
  | .list item, .list items | .array item, .list items =>
    if items.isEmpty || (← chance 35) then return .list (← resized items (generate item 1))
  | _, _ => pure ()
  if children.isEmpty then return ← perturb whole 3
  let index ← below children.size
  return whole.value.withChild index (← nudge children[index]! gap)

/-- Take in the gaps that a call has left, and keep its input for each branch that it came as near to as any before. -/
private def Steered.afterCall (steered : Steered) (input : Array Value) (isFinished : Bool) : BaseIO Steered := do
  let gaps ← Steps.gaps.get
  let isNew := (Array.range gaps.size).any fun branch => gaps[branch]! == some 0 && !steered.hasTaken branch
  let nearest := (steered.nearest.zip gaps).map fun (old, gap) =>
    if gap.any fun gap => old.all fun (least, _) => least > 0 && gap ≤ least then gap.map (·, input) else old
  let isNearer := (steered.nearest.zip gaps).any fun (old, gap) => gap.any fun gap => old.all (gap < ·.1)
  return { nearest, turn := steered.turn + 1, finished := steered.finished + isFinished.toNat
           stalled := if isNearer then 0 else steered.stalled + 1
           rare := if isNew && steered.turn ≥ warmUp && isFinished then steered.rare.push input else steered.rare }

private def randomInput (parameters : Array ShapeId) (stage : Stage) : Sampler (Array Value) := do
  modify ({ · with magnitude := stage.magnitude, seen := #[] })
  let lengths := (← read).literals.lengths.filter (· ≤ 2000)
  parameters.mapM fun shape => do
    if stage.size > 5 && !lengths.isEmpty && (← chance 10) then
      generateLong shape ((← pick lengths) + (← below 2)) (← pick #[.ascending, .random])
    else generate shape (1 + (← below stage.size))

private def Steered.missing (steered : Steered) : Array Nat :=
  (Array.range steered.nearest.size).filter (!steered.hasTaken ·)

private def Steered.nextInput (steered : Steered) (parameters : Array ShapeId) (seeds : Array (Array Value)) :
    Sampler (Array Value) := do
  let turn := steered.turn
  if turn < warmUp then return ← randomInput parameters allStages[turn % 2]!
  if let some seed := seeds[turn - warmUp]? then return seed
  let near := steered.missing.filterMap (steered.nearest[·]!)
  let known := if near.isEmpty || turn % 4 == 1 then steered.nearest.reduceOption else near
  if turn % 4 == 0 || known.isEmpty then return ← randomInput parameters (← pick (allStages.take (turn / 100 + 3)))
  let (gap, input) ← pick known
  let index ← below input.size
  let whole := ⟨parameters[index]!, input[index]!⟩
  modify ({ · with magnitude := 300 })
  return input.set! index (← bif gap > 0 && (← chance 70) then nudge whole (gap - 1) else perturb whole 3)

/-- `seeds` are the guards' inputs. The search ends when every branch was taken, it stalls, or `steps` are spent. -/
unsafe def steer (parameters : Array ShapeId) (call : Array Obj → Obj) (branches : Nat) (seeds : Array (Array Value))
    (steps : Nat) : Sampler Steered := do
  let limit := (← Steps.taken.get) + steps
  modify ({ · with sampleSteps := steps / 8 })
  let (state, running) := (← IO.mkRef ({ nearest := .replicate branches none } : Steered), ← IO.mkRef #[])
  let goesOn (steered : Steered) : Sampler Bool := return (← Steps.taken.get) ≤ limit && !steered.missing.isEmpty
    && steered.turn < (if parameters.isEmpty then 1 else 2500) && steered.stalled < 800
  -- Calls share an interpreter until one is aborted.
  repeat
    let completes ← Sampler.completes do
      while ← goesOn (← state.get) do
        let input ← (← state.get).nextInput parameters seeds
        running.set input
        Steps.gaps.set (.replicate branches none)
        startSample (fuel := 10000) (breadth := 24)
        countWork (input.foldl (· + ·.weight) 0)
        let arguments ← ((parameters.zip input).mapM fun (shape, value) => decode shape value).run
        let result ← IO.lazyPure fun _ => arguments.map call
        state.set (← (← state.get).afterCall input result.isSome)
    if completes then break
    state.set (← (← state.get).afterCall (← running.get) false)
  state.get

end StudioWorker
