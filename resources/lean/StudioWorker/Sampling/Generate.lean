import StudioWorker.Sampling.Floats
import StudioWorker.Sampling.Sampler
/-! Fresh values. They favour collisions, the bounds of types, non-ASCII text and the task's own literals. -/
namespace StudioWorker

private def nearby (n : Nat) : Sampler Nat := return n + (← pick #[0, 1, 1, 1, 2]) - 1

def generateNat (size : Nat) : Sampler Nat := do
  let magnitude := (← get).magnitude
  let literal : Sampler Nat := do
    let usable := (← read).literals.numbers.filter (· ≤ magnitude)
    pick (if ← chance 50 then usable else usable.filter (· * 64 > magnitude) |>.push 2)
  let roll ← below (if magnitude > 20 then 28 else 20)
  let n ←
    if roll < 8 then below (min (size + 2) 4)
    else if roll < 15 then below (2 * size + 3)
    else if roll < 17 then nearby (← literal)
    else if roll < 20 then below (magnitude + 1)
    else if roll < 23 then nearby (← literal)
    else if roll < 25 then nearby ((← literal) * (← bif ← chance 50 then below 12 else literal))
    else nearby (2 ^ (← pick (#[3, 4, 5, 6, 7, 8, 8, 10, 15, 16, 31, 32, 63, 64].filter (2 ^ · ≤ magnitude))))
  if n > magnitude then below (min magnitude 12 + 1) else return n

def generateChar : Sampler Char := do
  let roll ← below 20
  if roll < 6 then pick #['a', 'b', ' ', '1']
  else if roll < 15 then pick ((← pick (← read).literals.strings).toList.toArray.push 'a')
  else if roll < 18 then return Char.ofNat (32 + (← below 95))
  else pick #['\n', '\t', '0', '9', 'A', 'Z', 'z', 'é', 'ß', '€', '😀', '\x00', '\x7f', '\x80', 'ÿ', 'Ā']

private def generateFloat (isSingle : Bool) (size : Nat) : Sampler Float := do
  let roll ← below (if (← get).magnitude > 8 then 12 else 8)
  if roll < 2 then return ← pick Floats.notable
  let n := (← generateNat size).toFloat
  let x ← if roll < 5 then pure (n / 4)
    else if roll < 7 then pure (n / 10)
    else if roll < 9 then pick (← read).literals.floats
    else pick (Floats.extreme isSingle)
  return Floats.rounded isSingle (if ← chance 30 then -x else x)

private def generateLength (size : Nat) : Sampler Nat := do
  if size ≥ 7 && (← chance 25) then
    let lengths := (← read).literals.numbers.filter (· ≤ 130) ++ #[12, 16, 20, 32]
    nearby (← pick lengths)
  else below (size + 2)

private def generateString (size : Nat) : Sampler String := do
  let literal : Sampler String := do pick (← read).literals.strings
  match ← below 8 with
  | 0 | 1 => literal
  | 2 => return (← literal) ++ (← generateChar).toString ++ (← literal)
  | _ => return .ofList (← (List.range (← generateLength size)).mapM fun _ => generateChar)

private def generateBounded (low high : Int) (size : Nat) : Sampler Int := do
  let width := (high - low + 1).toNat
  if width ≤ max 256 (← get).magnitude then
    match ← below 8 with
    | 0 => return ← pick #[high, high, high - 1, low, low + width / 2] <&> max low
    | 1 | 2 => return low + (← below width)
    | _ => pure ()
  let n : Int ← generateNat size
  let n ← if low < 0 && (← chance 30) then pure (-n) else pure n
  return low + (n - low) % width

/-- When no size is left, prefer a constructor that ends the recursion. -/
private def chooseConstructor (shape : ShapeId) (constructors : Array Constructor) (size : Nat) : Sampler Nat := do
  let index ← below constructors.size
  if size > 0 then return index
  let leaves := (Array.range constructors.size).filter (!constructors[·]!.fields.contains shape)
  let simple := leaves.filter (constructors[·]!.fields.size ≤ 1)
  let preferred := if simple.isEmpty then leaves else simple
  if preferred.isEmpty || (leaves.contains index && (← chance 25)) then return index else pick preferred

private def reuse (shape : ShapeId) (size : Nat) : Sampler (Option Value) := do
  let favoured := (← get).focus.filter (·.shape == shape)
  if !favoured.isEmpty then
    if ← chance 30 then return (← pick favoured).value
  let roll ← below 20
  let known ← if roll < 4 then seenOf shape else if roll < 7 && size > 0 then pure (← get).pool[shape]! else pure #[]
  if known.isEmpty then return none
  let value ← pick known
  return if roll < 4 || value.magnitude ≤ max (← get).magnitude 12 then some value else none

partial def generate (shape : ShapeId) (size : Nat) (depth : Nat := 0) : Sampler Value := do
  -- A type whose every constructor recurses has no values.
  if depth > 24 then return .hidden
  countWork 2
  if let some value ← reuse shape size then return value
  let several (item count : Nat) := (Array.range count).mapM fun _ => generate item (min 4 (size * 2 / 3)) (depth + 1)
  let value ← match ← shapeOf shape with
    | .nat => do pure (Value.number (← generateNat size))
    | .int => do
      let n ← generateNat size
      pure (.number (if ← chance 30 then -n else n))
    | .bounded low high _ _ => .number <$> generateBounded low high size
    | .float isSingle => do pure (.float (← generateFloat isSingle size).toBits)
    | .char => do pure (.number (← generateChar).toNat)
    | .string => .text <$> generateString size
    | .list item | .array item => do
      let items ← several item (← generateLength size)
      match ← below 8 with
      | 0 => pure (.list items.toList.eraseDups.toArray)
      | 1 => pure (.list (items.qsort (·.key < ·.key)))
      | _ => pure (.list items)
    | .function _ codomain familiar => do
      if !familiar.isEmpty && (← chance 40) then .familiar <$> below familiar.size
      else .table <$> several codomain (1 + (← below 4))
    | .data constructors _ _ => do
      if constructors.isEmpty then return .hidden
      let index ← chooseConstructor shape constructors size
      let fieldSize (field : ShapeId) :=
        if field == shape then size / 2 else if constructors.size > 1 then size - 1 else size
      .node index <$> constructors[index]!.fields.mapM fun field => generate field (fieldSize field) (depth + 1)
    | .pending => pure .hidden
  modify fun s => if s.seen.size < 60 then { s with seen := s.seen.push ⟨shape, value⟩ } else s
  return value

/-- A value for a variable, inside its domain where that is known. -/
unsafe def draw (shape : ShapeId) (domain : Domain) (size : Nat) : Sampler Value := do
  let within (low : Int) (width : Option Nat) : Sampler Value := do
    if let .number n ← generate shape size then
      if low ≤ n && width.all (n < low + ·) then return .number n
    let offset ← generateNat size
    return .number (low + (width.elim offset (offset % ·) : Nat))
  match domain, ← shapeOf shape with
  | .between low high, _ =>
    let width := (high - low + 1).toNat
    let roll ← below 8
    if width > max (← get).magnitude 300 || roll ≥ 4 then within low width
    else return .number (← bif roll == 0 then pure high else do pure (low + (← below width)))
  | .atLeast low, _ => within low none
  | .permutationOf list, _ =>
    let .list items := (← getShapes).encode shape list | return .hidden
    .list <$> shuffle items
  | .ofLength length, .list item | .ofLength length, .array item =>
    if length > 1024 then generate shape size
    else .list <$> (Array.range length).mapM fun _ => generate item (min 4 (size * 2 / 3))
  | _, _ => generate shape size

/-- A small change to a value, to explore around one that got far. -/
partial def perturb (whole : Typed) (size : Nat) : Sampler Value := do
  let roll ← below 10
  match ← shapeOf whole.shape, whole.value with
  | .nat, .number n => if roll < 6 then return .number (if roll < 4 then n + 1 else (n - 1).toNat)
  | .int, .number n => if roll < 5 then return .number (n + (← pick #[1, -1]))
  | .string, .text s =>
    let cut ← below (s.length + 1)
    if roll < 5 then return .text (.ofList (s.toList.take cut ++ [← generateChar] ++ s.toList.drop (cut + roll % 2)))
  | .list item, .list items | .array item, .list items =>
    let cut ← below (items.size + 1)
    if roll < 4 && items.size < 2 * size + 2 then
      return .list (items.insertIdxIfInBounds cut (← generate item (size * 2 / 3)))
    if roll == 4 then return .list (items.eraseIdxIfInBounds cut)
  | _, _ => pure ()
  let children := (← getShapes).children whole
  if roll == 9 || children.isEmpty then return ← generate whole.shape size
  let index ← below children.size
  return whole.value.withChild index (← perturb children[index]! size)

end StudioWorker
