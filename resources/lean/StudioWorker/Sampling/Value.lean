import StudioWorker.Formula
/-! Untyped pictures of values, and the shapes that tie them to Lean types. -/
namespace StudioWorker

inductive Value where
  | number (n : Int)
  | float (bits : UInt64)
  | text (s : String)
  | list (items : Array Value)
  | node (constructor : Nat) (fields : Array Value)
  /-- A function that picks an output by its argument's `key`. -/
  | table (outputs : Array Value)
  /-- One of a function shape's familiar functions. -/
  | familiar (index : Nat)
  /-- Something that cannot be looked into. -/
  | hidden
  deriving Inhabited, BEq, Hashable

structure Constructor where
  /-- Lean text with `§` for each field. -/
  template : String
  fields : Array ShapeId
  make : Array Obj → Obj
  /-- What the constructor's proof fields ask of the others. -/
  invariant : Array Obj → Formula := fun _ => .trivial
  name : String := ""
  /-- The names of `fields`. -/
  labels : Array String := #[]

instance : Inhabited Constructor := ⟨{ template := "", fields := #[], make := fun _ => ⟨0⟩ }⟩

inductive Shape where
  | nat
  | int
  | bounded (low high : Int) (make : Int → Obj) (read : Obj → Int)
  | float (isSingle : Bool)
  | char
  | string
  | list (item : ShapeId)
  | array (item : ShapeId)
  | function (domain codomain : ShapeId) (familiar : Array (String × Obj))
  /-- Unless `faithful`, different values may look the same through `view`, as hash maps do through `toList`. -/
  | data (constructors : Array Constructor) (view : Obj → Nat × Array Obj) (faithful : Bool)
  | pending
  deriving Inhabited

abbrev Shapes := Array Shape

structure Typed where
  shape : ShapeId
  value : Value
  deriving Inhabited, BEq

namespace Value

def key : Value → Nat
  | number n => n.natAbs
  | text s => s.length
  | list items => items.size
  | node constructor _ => constructor
  | _ => 0

partial def magnitude : Value → Nat
  | number n => n.natAbs
  | list parts | node _ parts | table parts => parts.foldl (max · ·.magnitude) 0
  | _ => 0

/-- How many parts it has. -/
partial def weight : Value → Nat
  | list parts | node _ parts | table parts => parts.foldl (· + ·.weight) 1
  | text s => 1 + s.length / 8
  | _ => 1

partial def isVisible : Value → Bool
  | hidden => false
  | list parts | node _ parts | table parts => parts.all isVisible
  | _ => true

def withChild (whole : Value) (index : Nat) (child : Value) : Value :=
  match whole with
  | list items => list (items.set! index child)
  | table outputs => table (outputs.set! index child)
  | node constructor fields => node constructor (fields.set! index child)
  | value => value

end Value

namespace Shapes
variable (shapes : Shapes)

unsafe def encode (shape : ShapeId) (object : Obj) : Value :=
  match shapes[shape]! with
  | .nat => .number (ofObj object : Nat)
  | .int => .number (ofObj object)
  | .bounded _ _ _ read => .number (read object)
  | .float isSingle => .float (if isSingle then (ofObj object : Float32).toFloat else ofObj object).toBits
  | .char => .number (ofObj object : Char).toNat
  | .string => .text (ofObj object)
  | .list item => .list ((ofObj object : List Obj).toArray.map (encode item))
  | .array item => .list ((ofObj object : Array Obj).map (encode item))
  | .data constructors view _ =>
    let (index, fields) := view object
    .node index (Array.zipWith encode constructors[index]!.fields fields)
  | _ => .hidden

def children (whole : Typed) : Array Typed :=
  match shapes[whole.shape]!, whole.value with
  | .list item, .list items | .array item, .list items | .function _ item _, .table items => items.map (⟨item, ·⟩)
  | .data constructors _ _, .node index fields => Array.zipWith Typed.mk constructors[index]!.fields fields
  | _, _ => #[]

/-- Add a value and what it is made of, up to a bound that keeps sampling fast. -/
partial def addParts (found : Array Typed) (whole : Typed) : Array Typed :=
  if found.size > 150 then found
  else (shapes.children whole).foldl addParts (if whole.value.isVisible then found.push whole else found)

unsafe def follow (shape : ShapeId) (object : Obj) : Path → Option Obj
  | [] => some object
  | (constructor, field) :: rest =>
    match shapes[shape]! with
    | .list item =>
      match (ofObj object : List Obj) with
      | head :: tail => if field == 0 then follow item head rest else follow shape (toObj tail) rest
      | [] => none
    | .data constructors view _ =>
      let (index, fields) := view object
      if index == constructor then follow constructors[index]!.fields[field]! (objAt fields field) rest else none
    | _ => none

def numbersBetween (low high : Int) : Array Value :=
  (Array.range (high - low + 1).toNat).map fun (offset : Nat) => .number (low + offset)

/-- Every value of a type that has at most 256. -/
def enumerate (shape : ShapeId) : (depth : Nat := 4) → Option (Array Value)
  | 0 => none
  | depth + 1 =>
    match shapes[shape]! with
    | .bounded low high _ _ => if high - low < 256 then numbersBetween low high else none
    | .data constructors _ true => do
      let mut values := #[]
      for constructor in constructors, index in [0:constructors.size] do
        let mut rows := #[#[]]
        for field in constructor.fields do
          let choices ← enumerate field depth
          guard (values.size + rows.size * choices.size ≤ 256)
          rows := rows.flatMap fun row => choices.map row.push
        values := values ++ rows.map (.node index)
      return values
    | _ => none

end Shapes
end StudioWorker
