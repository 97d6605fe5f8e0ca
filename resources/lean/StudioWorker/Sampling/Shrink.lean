import StudioWorker.Sampling.Sample
/-! Make a failing input as small as it can be. -/
namespace StudioWorker

/-- Beyond this length, there are too many items to try each. -/
private def long : Nat := 40

private def positionsToTry (size : Nat) : Array Nat := if size > long then #[size - 1, 0] else .range size

/-- For a long sequence: all items like the first, so that it can be written briefly, or all but the last. -/
private def evened {α : Type} [BEq α] (items : Array α) (plain : Array α) : Array (Array α) := Id.run do
  let some last := items.back?.filter fun _ => items.size > 16 | return #[]
  let uniform := (plain.map (Array.replicate items.size ·)).flatMap fun all => #[all, all.set! (items.size - 1) last]
  return uniform.takeWhile (· != items)

private def shorter {α : Type} (items : Array α) : Array (Array α) :=
  if items.size > long then
    (Array.range items.size.log2).flatMap fun power =>
      let cut := items.size >>> (power + 1)
      #[items.take (items.size - cut), items.extract cut]
  else
  let halves := if items.size > 3 then #[items.extract 0 (items.size / 2), items.extract (items.size / 2)] else #[]
  halves ++ (Array.range items.size).map items.eraseIdxIfInBounds

/-- Zero and its neighbours first, then ever smaller steps down from `n`. -/
private def smallerNumbers (n : Int) : Array Int :=
  let steps := (Array.range (n.natAbs.log2 + 1)).map fun power => n - n.tdiv (2 ^ power)
  let nearer := (#[0, 1, -1, 2].filter (0 ≤ · || n < 0) ++ steps).filter (·.natAbs < n.natAbs)
  if n < 0 then nearer.push (-n) else nearer

/-- Strictly smaller values of the same type, the boldest first. -/
partial def Shapes.smaller (shapes : Shapes) (whole : Typed) : Array Value :=
  let children := shapes.children whole
  let own := match shapes[whole.shape]!, whole.value with
    | .char, .number code => if code == 97 then #[] else #[.number 97]
    | _, .number n => (smallerNumbers n).map .number
    | .float isSingle, .float bits =>
      (Floats.simpler (.ofBits bits)).map fun x => .float (Floats.rounded isSingle x).toBits
    | _, .text s =>
      let chars := s.toList.toArray
      let plainer := (positionsToTry chars.size).filterMap fun i => if chars[i]! == 'a' then none else chars.set! i 'a'
      let texts := evened chars (#['a'] ++ chars.take 1) ++ shorter chars ++ plainer
      texts.map fun (chars : Array Char) => .text (.ofList chars.toList)
    | _, .list items =>
      let plain := if items.all (· matches .number _) then #[.number 0, .number 1] else #[]
      (evened items (plain ++ items.take 1) ++ shorter items).map .list
    | _, .table outputs => if outputs.size > 1 then (shorter outputs).map .table else #[]
    | .data constructors _ _, .node index fields =>
      let constants := (Array.range constructors.size).filter fun other =>
        constructors[other]!.fields.isEmpty && (other < index || !fields.isEmpty)
      constants.map (.node · #[]) ++ (children.filter (·.shape == whole.shape)).map (·.value)
    | _, _ => #[]
  own ++ (positionsToTry children.size).flatMap fun i => (smaller shapes children[i]!).map (whole.value.withChild i)

private partial def replaced (shapes : Shapes) (old : Typed) (new : Value) (whole : Typed) : Value :=
  if whole == old then new
  else (shapes.children whole).zipIdx.foldl (init := whole.value) fun value (child, index) =>
    value.withChild index (replaced shapes old new child)

/-- Inputs to try next. A repeated number also shrinks everywhere at once, as the fault may need the collision. -/
private def smallerInputs (shapes : Shapes) (input : Input) : Array Input :=
  let oneByOne := input.zipIdx.flatMap fun (binding, index) =>
    if binding.isChoice then #[] else (shapes.smaller binding.toTyped).map fun value =>
      input.set! index { binding with value }
  let parts := (input.filter (!·.isChoice)).foldl (shapes.addParts · ·.toTyped) #[]
  let repeated := parts.toList.eraseDups.filter fun part => (shapes.children part).isEmpty && parts.count part > 1
  oneByOne ++ repeated.toArray.flatMap fun old => (shapes.smaller old).map fun new =>
    input.map fun binding =>
      if binding.isChoice then binding else { binding with value := replaced shapes old new binding.toTyped }

/-- Shrink while `stillFails`, until nothing smaller does or `steps` are spent. -/
unsafe def shrink (formula : Unit → Formula) (stillFails : Sample → Bool) (thorough : Bool) (steps : Nat) (start : Input) :
    Sampler Input := do
  let limit := (← Steps.taken.get) + steps
  let visited ← IO.mkRef #[start]
  discard <| Sampler.completes do
    repeat
      let known ← visited.get
      let best := known.back!
      for plan in smallerInputs (← getShapes) best do
        if (← Steps.taken.get) > limit then return
        let sample ← takeSample formula plan 1 thorough
        -- Variables that premises determine follow the others, so only the first change need be kept.
        let firstChange := (plan.zip best).findIdx fun (new, old) => new != old
        if stillFails sample && sample.input[firstChange]? == plan[firstChange]? && !known.contains sample.input then
          visited.modify (·.push sample.input)
          break
      if (← visited.get).size == known.size then break
  return (← visited.get).back!

end StudioWorker
