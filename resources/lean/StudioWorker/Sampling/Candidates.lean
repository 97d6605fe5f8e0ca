import StudioWorker.Sampling.Generate
/-! The instances that a nested quantifier tries: witnesses for `∃`, and exceptions to `∀`. -/
namespace StudioWorker

/-- The sums, differences, products and quotients of the numbers in the sample. -/
private def combinedNumbers : Sampler (List Int) := do
  let shapes ← getShapes
  let numbers := (← get).seen.toList.reverse.filterMap fun part =>
    match shapes[part.shape]!, part.value with
    | .char, _ => none
    | _, .number n => some n
    | _, .list items => some (items.size : Int)
    | _, _ => none
  let numbers := numbers.eraseDups.take 10
  let near := numbers.flatMap fun n => [n, n + 1, n - 1, -n, n / 2, n.natAbs.log2]
  return near ++ numbers.flatMap fun a => numbers.flatMap fun b => [a / b, a - b, a + b, a % b, a * b, -(a / b)]

private def slices {α : Type} (items : List α) : List (List α) :=
  if items.length > 40 then [] else prefixes items ++ suffixes items ++ [items.reverse]

/-- Values made from the sample's own, and the smallest of the type. -/
private def derived (shape : ShapeId) (count : Nat) (thorough : Bool) : Sampler (List Value) := do
  let own := (← seenOf shape).toList.eraseDups
  let combined ← if thorough then combinedNumbers else pure []
  match ← shapeOf shape with
  | .nat => return (combined.filter (0 ≤ ·) ++ (List.range count).map Int.ofNat).map .number
  | .int => return (combined ++ (List.range count).map fun (i : Nat) => if i % 2 == 0 then (i / 2 : Int) else -((i + 1) / 2 : Int)).map .number
  | .list item | .array item =>
    if !thorough then return [.list #[]]
    let parts := (← seenOf item).toList.eraseDups.take 8
    let short := parts.map ([·]) ++ parts.flatMap fun a => parts.map ([a, ·])
    let cuts := own.flatMap fun | .list items => slices items.toList | _ => []
    return ([] :: cuts ++ short).map (.list ·.toArray)
  | .string =>
    let cuts := own.flatMap fun | .text s => slices s.toList | _ => []
    return ([] :: if thorough then cuts else []).map (.text <| .ofList ·)
  | _ => return []

structure Candidates where
  values : Array Value
  /-- No other value can matter. -/
  complete : Bool

unsafe def candidates (shape : ShapeId) (domain : Domain) (depth : Nat) : Sampler Candidates := do
  let state ← get
  let thorough := state.breadth > 24
  if let .between low high := domain then
    if high - low < (if thorough then 20000 else 1100) then return ⟨Shapes.numbersBetween low high, true⟩
  if let some values := (← getShapes).enumerate shape then return ⟨values, true⟩
  let count := max 4 (state.breadth / (if thorough then 12 else 3) ^ depth)
  let own := (← seenOf shape).toList.eraseDups.take count
  let mut values := (own ++ (← derived shape (count / 2) thorough).take (2 * count)).toArray
  if let .atLeast low := domain then values := values.push (.number low)
  for index in [0:count / 2] do
    values := values.push (← draw shape domain (1 + index % 4))
  countWork (values.size + state.seen.size)
  modify ({ · with seen := state.seen })
  return ⟨values, false⟩

end StudioWorker
