import StudioWorker.Sampling.Generate
/-! Values of a given length, for code that changes its ways at some constant: fuel, a capacity, a chunk size. -/
namespace StudioWorker

/-- A value for each `n`, distinct and ascending as far as the type allows, so that premises on order are met. -/
partial def numbered (shape : ShapeId) (n : Nat) (depth : Nat := 3) : Sampler Value := do
  match ← shapeOf shape, depth with
  | .nat, _ | .int, _ => return .number n
  | .bounded low high _ _, _ => return .number (low + (n - low) % (high - low + 1))
  | .float _, _ => return .float n.toFloat.toBits
  | .char, _ => return .number (97 + n % 26 : Nat)
  | .string, _ => return .text (toString n)
  | .list item, depth + 1 | .array item, depth + 1 => return .list #[← numbered item n depth]
  | .data #[only] _ _, depth + 1 => .node 0 <$> only.fields.mapM (numbered · n depth)
  | _, _ => generate shape 1

def Shapes.canBeLong (shapes : Shapes) (shape : ShapeId) : (depth : Nat := 3) → Bool
  | 0 => false
  | depth + 1 =>
    match shapes[shape]! with
    | .list _ | .array _ | .string => true
    | .data constructors _ _ =>
      constructors.any (·.fields.any fun field => field == shape || canBeLong shapes field depth)
    | _ => false

private def filled (length : Nat) (filling : Filling) (nth : Nat → Sampler Value) (any : Sampler Value) :
    Sampler (Array Value) := do
  match filling with
  | .ascending => (Array.range length).mapM fun index => nth (index + 1)
  | .descending => (Array.range length).mapM fun index => nth (length - index)
  | .constant => return .replicate length (← bif ← chance 50 then nth 1 else any)
  | .random => (Array.range length).mapM fun _ => any

/-- The text of a deeper tree could not be elaborated. -/
private def deepestTree : Nat := 300

/-- A value with one part of this length. A recursive type gets a spine of that depth. -/
partial def generateLong (shape : ShapeId) (length : Nat) (filling : Filling) (depth : Nat := 3) : Sampler Value := do
  let shapes ← getShapes
  match shapes[shape]! with
  | .string =>
    let letter (n : Nat) : Sampler Value := return .number (97 + n % 26 : Nat)
    let letters ← filled length filling letter (return .number (← generateChar).toNat)
    return .text (.ofList (letters.toList.map (Char.ofNat ·.key)))
  | .list item | .array item =>
    if filling matches .constant && depth > 1 && shapes.canBeLong item then
      return .list #[← generateLong item length .ascending (depth - 1)]
    countWork length
    .list <$> filled length filling (numbered item ·) (generate item 1)
  | .data constructors _ _ =>
    let places := constructors.zipIdx.flatMap fun (constructor, index) =>
      constructor.fields.zipIdx.filterMap fun (field, position) =>
        if field == shape || shapes.canBeLong field (depth - 1) then some (index, position) else none
    if places.isEmpty then return ← generate shape 2
    let (index, position) ← pick places
    let fields := constructors[index]!.fields
    let around (part : Value) (other : ShapeId → Sampler Value) : Sampler Value :=
      .node index <$> fields.mapIdxM fun place field => if place == position then pure part else other field
    if fields[position]! == shape then
      (List.range (min length deepestTree)).foldlM (init := ← generate shape 0) fun inner n =>
        around inner fun field => if field == shape then generate field 0 else numbered field (n + 1)
    else
      -- A number beside a sequence is often its size or its capacity.
      around (← generateLong fields[position]! length filling (depth - 1)) fun field => do
        if shapes[field]! matches .nat && (← chance 70) then return .number length else generate field 1
  | _ => generate shape 2

/-- A value for a variable of a sample that is aimed at a length. Numbers go to the far end, where they may index it. -/
def drawLong? (aim : LengthAim) (shape : ShapeId) (domain : Domain) : Sampler (Option Value) := do
  match domain, ← shapeOf shape with
  | .between low high, _ => if ← chance 60 then return some (.number (max low (high - (← below 2)))) else return none
  | .any, .nat | .any, .int =>
    if ← chance 30 then return some (.number (aim.length - (← below 2) : Nat)) else return none
  | .any, _ =>
    unless (← getShapes).canBeLong shape && (← chance aim.percent) do return none
    generateLong shape aim.length aim.filling
  | _, _ => return none

end StudioWorker
