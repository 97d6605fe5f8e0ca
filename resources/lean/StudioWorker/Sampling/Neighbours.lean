import StudioWorker.Sampling.Generate
/-! Values that are one slip away from a given one. -/
namespace StudioWorker

/-- The first, the last and one other. -/
private def somePositions (size : Nat) : Sampler (Array Nat) := do
  let other ← below size
  return if size == 0 then #[] else [size - 1, 0, other].eraseDups.toArray

/-- Items dropped, repeated or moved, and the stretches of `sources` that have the same length. -/
private def rearranged {α : Type} [Inhabited α] (items : Array α) (sources : Array (Array α)) :
    Sampler (Array (Array α)) := do
  let positions ← somePositions items.size
  let stretches := sources.flatMap fun source =>
    (Array.range (min 8 (source.size + 1 - items.size))).map fun start => source.extract start (start + items.size)
  let swaps := (Array.range (min 5 (items.size - 1))).map fun index => items.swapIfInBounds index (index + 1)
  return stretches ++ positions.map items.eraseIdxIfInBounds ++ swaps ++ #[items.reverse, #[]]
    ++ positions.map fun index => items.insertIdxIfInBounds index items[index]!

/-- 0 and -0 count as one. -/
private def isAlike : Value → Value → Bool
  | .float a, .float b => a == b || Float.ofBits a == Float.ofBits b
  | a, b => a == b

/-- `nearby` has the values that a slip is likely to bring in, such as the parts of a call's arguments. -/
partial def neighbours (nearby : Array Typed) (whole : Typed) (depth : Nat := 4) : Sampler (Array Value) := do
  if depth == 0 then return #[]
  let shapes ← getShapes
  let peers := (nearby.filter (·.shape == whole.shape)).map (·.value)
  let children := shapes.children whole
  let inside (positions : Array Nat) (most : Nat) := positions.flatMapM fun index => do
    let all ← neighbours nearby children[index]! (depth - 1)
    return (all.take 2 ++ (← shuffle (all.extract 2)).take (most - 2)).map (whole.value.withChild index)
  let own ← match shapes[whole.shape]!, whole.value with
    | .char, .number code => pure #[.number (if code == 97 then 98 else 97)]
    | _, .number n =>
      let lasts := nearby.filterMap fun part =>
        if let .list items := part.value then some (items.size - 1 : Int) else none
      pure ((#[n + 1, n - 1, 0, -n, n + 2, 2 * n] ++ lasts.take 2).map Value.number)
    | .float _, .float bits => pure #[.float (Float.ofBits bits + 1).toBits, .float 0]
    | _, .text s =>
      let letters := s.toList.toArray
      let sources := peers.filterMap fun | .text source => some source.toList.toArray | _ => none
      let letter ← pick (if letters.isEmpty then #['a'] else letters)
      let replaced := (← somePositions letters.size).map (letters.set! · letter)
      let texts := (← rearranged letters sources) ++ replaced.push (letters.push letter)
      pure (texts.map (Value.text <| .ofList ·.toList))
    | .list item, .list items | .array item, .list items =>
      let sources := peers.filterMap fun | .list source => some source | _ => none
      let longer := items.push (← generate item 1)
      pure ((#[longer] ++ (← rearranged items sources)).map Value.list ++ (← inside (← somePositions items.size) 4))
    | .data constructors _ _, .node index _ =>
      let others ← ((Array.range (min constructors.size 8)).erase index).mapM fun other =>
        Value.node other <$> constructors[other]!.fields.mapM (generate · 1)
      -- Specs that say when a call fails mostly leave open on purpose how the error is worded.
      let isError := constructors[index]!.name == "Except.error"
      pure (others ++ (← inside (if isError then #[] else .range children.size) 16))
    | _, _ => pure #[]
  let isNatural := shapes[whole.shape]! matches .nat
  return ((own ++ peers.take 5).toList.eraseDups.filter fun value =>
    !isAlike value whole.value && !(isNatural && value matches .number (.negSucc _))).toArray

/-- A value with one slip, at its top or in one of its parts. -/
partial def withSlip (nearby : Array Typed) (whole : Typed) : Sampler Value := do
  let children := (← getShapes).children whole
  if !children.isEmpty && (← chance 60) then
    let index ← below children.size
    return whole.value.withChild index (← withSlip nearby children[index]!)
  let near ← neighbours nearby whole (depth := 1)
  if near.isEmpty then return whole.value else pick near

end StudioWorker
