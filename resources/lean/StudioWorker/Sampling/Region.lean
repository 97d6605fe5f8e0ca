import StudioWorker.Sampling.Value
/-! Words for a set of inputs, from examples inside and outside it. -/
namespace StudioWorker

/-- A number that can be read off a call's arguments. -/
private structure Measure where
  text : String
  read : Array Value → Option Int

structure Condition where
  words : String
  holds : Array Value → Bool

private def measuresOf (shapes : Shapes) (text : String) (shape : ShapeId) (part : Array Value → Option Value) :
    (depth : Nat) → Array Measure
  | 0 => #[]
  | depth + 1 =>
    let size (field : String) : Array Measure := #[⟨s!"{text}.{field}", (part · |>.map (·.key))⟩]
    match shapes[shape]! with
    | .nat | .int | .bounded .. =>
      #[⟨text, fun arguments => if let some (.number n) := part arguments then n else none⟩]
    | .list _ | .string => size "length"
    | .array _ => size "size"
    | .data #[only] _ _ => (only.fields.zip only.labels).zipIdx.flatMap fun ((field, label), index) =>
      let inner (arguments : Array Value) :=
        if let some (.node _ fields) := part arguments then fields[index]? else none
      measuresOf shapes s!"{text}.{label}" field inner depth
    | _ => #[]

/-- Conditions that hold of `sample`, the plainest first. -/
private def conditionsAt (measures : Array Measure) (isLoneNumber : Bool) (constants : Array Nat)
    (sample : Array Value) : Array Condition :=
  measures.flatMap fun measure => Id.run do
    let some n := measure.read sample | return #[]
    let on (words : String) (test : Int → Bool) : Condition := ⟨words, (measure.read · |>.any test)⟩
    let given (relation : String) := on s!"where `{measure.text} {relation}`"
    let parity := if n % 2 == 0 then "even" else "odd"
    let mut found := #[given s!"= {n}" (· == n),
      on (if isLoneNumber then s!"on {parity} numbers" else s!"where `{measure.text}` is {parity}") (· % 2 == n % 2)]
    if n < 0 then found := found.push (given "< 0" (· < 0))
    for bound in (Array.range 17 ++ constants.flatMap fun c => #[c, c - 1]).map Int.ofNat do
      if bound < n then found := found.push (given s!"> {bound}" (bound < ·))
      if n < bound then found := found.push (given s!"< {bound}" (· < bound))
      if 2 < bound && bound ≤ 8 then
        found := found.push (given s!"% {bound} = {n % bound}" (· % bound == n % bound))
        if n % bound != 0 then found := found.push (given s!"% {bound} ≠ 0" (· % bound != 0))
    for other in measures do
      for (symbol, order) in [("<", Ordering.lt), ("=", .eq)] do
        let holds (arguments : Array Value) :=
          (compare <$> measure.read arguments <*> other.read arguments) == some order
        if other.text != measure.text && holds sample then
          found := found.push ⟨s!"where `{measure.text} {symbol} {other.text}`", holds⟩
    return found

/-- The condition that holds of `sample`, of nothing in `outside`, and of the most in `inside`. It must account for
most of them, and `outside` must be large enough, or it may fit by accident. -/
def Shapes.describeRegion? (shapes : Shapes) (parameters : Array (String × ShapeId)) (constants : Array Nat)
    (sample : Array Value) (inside outside : Array (Array Value)) : Option Condition := do
  let measures := parameters.zipIdx.flatMap fun ((name, shape), index) => measuresOf shapes name shape (·[index]?) 3
  let isLoneNumber := parameters.size == 1 && sample.all (· matches .number _)
  let cases : Array Condition := parameters.zipIdx.filterMap fun ((name, shape), index) => do
    let (.data constructors _ _, some (.node own _)) := (shapes[shape]!, sample[index]?) | none
    guard (constructors.size > 1)
    some ⟨s!"where `{name}` is `{constructors[own]!.name}`", (·[index]?.any (·.key == own))⟩
  let fitting := (cases ++ conditionsAt (measures.take 8) isLoneNumber constants sample).filter (!outside.any ·.holds)
  let score (condition : Condition) := inside.countP condition.holds
  let best := fitting.foldl (fun best next => if score best < score next then next else best) (← fitting[0]?)
  guard (outside.size ≥ (if measures.size ≤ 1 then 1 else 10) && 4 * score best ≥ 3 * inside.size)
  return best

/-- In what respect two results differ. -/
partial def Shapes.describeDifference (shapes : Shapes) (right : Typed) (wrong : Value) (place := "the result") :
    String :=
  match shapes[right.shape]!, right.value, wrong with
  | _, .list items, .list others =>
    if items.size != others.size then s!"the length of {place}"
    else if items.all fun item => items.count item == others.count item then s!"the order of {place}"
    else s!"the items of {place}"
  | .data constructors _ _, .node index fields, .node other others =>
    let constructor := constructors[index]!
    match (Array.range fields.size).filter fun position => fields[position]? != others[position]?, index == other with
    | #[position], true =>
      let inner := if fields.size == 1 then place else s!"`{constructor.labels[position]!}` in {place}"
      describeDifference shapes ⟨constructor.fields[position]!, fields[position]!⟩ others[position]! inner
    | _, _ => s!"the value of {place}"
  | _, _, _ => s!"the value of {place}"

end StudioWorker
