import Lean.Declaration
import Std.Data.HashMap
/-! A compiled module as plain bytes.

An `.olean` file is a memory image, which a submission could have forged. The judge reads only this format: whatever the
bytes are, they give well-formed terms or an error. Binder names and metadata mean nothing to the kernel and are left out. -/
open Lean
namespace StudioJudge

structure Transcript where
  /-- Without recursors, which the kernel makes anew, and without what is unsafe, which no proof can use. -/
  constants : Array ConstantInfo
  /-- What Lean did not compile. -/
  uncompiled : Array Name
  /-- What has an attribute that attaches other code to it. -/
  replaced : Array Name

namespace Writer

structure State where
  bytes : ByteArray := {}
  names : Std.HashMap Name Nat := {}
  terms : Std.HashMap Expr Nat := {}

abbrev M := StateM State

partial def number (n : Nat) : M Unit := do
  modify fun s => { s with bytes := s.bytes.push (if n < 128 then n else n % 128 + 128).toUInt8 }
  if n ≥ 128 then number (n / 128)

def list {α : Type} (item : α → M Unit) (items : List α) : M Unit := do number items.length; items.forM item

def text (s : String) : M Unit := list (number ·.toNat) s.toList

def name (whole : Name) : M Unit := do
  if let some index := (← get).names[whole]? then number 0; return ← number index
  match whole with
  | .anonymous => number 1
  | .str parent last => number 2; name parent; text last
  | .num parent last => number 3; name parent; number last
  modify fun s => { s with names := s.names.insert whole s.names.size }

def level : Level → M Unit
  | .zero | .mvar _ => number 0
  | .succ a => do number 1; level a
  | .max a b => do number 2; level a; level b
  | .imax a b => do number 3; level a; level b
  | .param a => do number 4; name a

def term (whole : Expr) : M Unit := do
  if let some index := (← get).terms[whole]? then number 0; return ← number index
  match whole with
  | .bvar index => number 1; number index
  | .sort u => number 2; level u
  | .const head levels => number 3; name head; list level levels
  | .app f argument => number 4; term f; term argument
  | .lam _ type body _ => number 5; term type; term body
  | .forallE _ type body _ => number 6; term type; term body
  | .letE _ type value body _ => number 7; term type; term value; term body
  | .lit (.natVal n) => number 8; number n
  | .lit (.strVal s) => number 9; text s
  | .proj type index value => number 10; name type; number index; term value
  | .mdata _ body => number 11; term body
  | .fvar _ | .mvar _ => number 12
  modify fun s => { s with terms := s.terms.insert whole s.terms.size }

def constant (info : ConstantInfo) : M Unit := do
  name info.name; list name info.levelParams; term info.type
  match info with
  | .thmInfo { value, all, .. } => number 0; term value; list name all
  | .defnInfo { value, hints, .. } =>
    number 1; term value; number (match hints with | .opaque => 0 | .abbrev => 1 | .regular height => height.toNat + 2)
  | .opaqueInfo { value, .. } => number 2; term value
  | .inductInfo { numParams, all, ctors, .. } => number 3; number numParams; list name all; list name ctors
  | .ctorInfo { induct, cidx, numParams, numFields, .. } => number 4; name induct; [cidx, numParams, numFields].forM number
  | _ => number 5

end Writer

def Transcript.toBytes (transcript : Transcript) : ByteArray :=
  let write : Writer.M Unit := do
    Writer.list Writer.constant transcript.constants.toList
    Writer.list Writer.name transcript.uncompiled.toList
    Writer.list Writer.name transcript.replaced.toList
  (write.run {}).2.bytes

namespace Reader

structure State where
  offset : Nat := 0
  names : Array Name := #[]
  terms : Array Expr := #[]

abbrev M := ReaderT ByteArray (EStateM Unit State)

partial def number : M Nat := do
  let some byte := (← read)[← modifyGet fun s => (s.offset, { s with offset := s.offset + 1 })]? | throw ()
  if byte < 128 then return byte.toNat else return byte.toNat - 128 + 128 * (← number)

def list {α : Type} (item : M α) : M (List α) := do
  let mut items := #[]
  for _ in [0:← number] do items := items.push (← item)
  return items.toList

def text : M String := String.ofList <$> list (Char.ofNat <$> number)

def earlier {α : Type} (table : State → Array α) : M α := do
  let index ← number
  let some found := (table (← get))[index]? | throw ()
  return found

partial def name : M Name := do
  let whole ← match ← number with
    | 0 => return ← earlier (·.names)
    | 1 => pure Name.anonymous
    | 2 => Name.str <$> name <*> text
    | _ => Name.num <$> name <*> number
  modifyGet fun s => (whole, { s with names := s.names.push whole })

partial def level : M Level := do
  match ← number with
  | 0 => pure .zero
  | 1 => .succ <$> level
  | 2 => .max <$> level <*> level
  | 3 => .imax <$> level <*> level
  | _ => .param <$> name

/-- The kernel keeps indices in machine words. -/
def index : M Nat := do
  let n ← number
  if n < 2 ^ 19 then return n else throw ()

partial def term : M Expr := do
  let whole ← match ← number with
    | 0 => return ← earlier (·.terms)
    | 1 => Expr.bvar <$> index
    | 2 => Expr.sort <$> level
    | 3 => Expr.const <$> name <*> list level
    | 4 => Expr.app <$> term <*> term
    | 5 => (Expr.lam `x · · .default) <$> term <*> term
    | 6 => (Expr.forallE `x · · .default) <$> term <*> term
    | 7 => (Expr.letE `x · · · false) <$> term <*> term <*> term
    | 8 => mkRawNatLit <$> number
    | 9 => mkStrLit <$> text
    | 10 => Expr.proj <$> name <*> index <*> term
    | 11 => term
    | _ => throw ()
  modifyGet fun s => (whole, { s with terms := s.terms.push whole })

def hints : M ReducibilityHints := do
  return match ← number with | 0 => .opaque | 1 => .abbrev | height + 2 => .regular height.toUInt32

def constant : M ConstantInfo := do
  let toConstantVal : ConstantVal := { name := ← name, levelParams := ← list name, type := ← term }
  match ← number with
  | 0 => return .thmInfo { toConstantVal, value := ← term, all := ← list name }
  | 1 => return .defnInfo { toConstantVal, value := ← term, hints := ← hints, safety := .safe }
  | 2 => return .opaqueInfo { toConstantVal, value := ← term, isUnsafe := false }
  -- The kernel works out the other fields.
  | 3 => return .inductInfo { (default : InductiveVal) with toConstantVal, numParams := ← index, all := ← list name, ctors := ← list name }
  | 4 => return .ctorInfo { toConstantVal, induct := ← name, cidx := ← index, numParams := ← index, numFields := ← index, isUnsafe := false }
  | _ => return .axiomInfo { toConstantVal, isUnsafe := false }

end Reader

def Transcript.ofBytes (bytes : ByteArray) : Option Transcript :=
  let read : Reader.M Transcript := return {
    constants := (← Reader.list Reader.constant).toArray
    uncompiled := (← Reader.list Reader.name).toArray
    replaced := (← Reader.list Reader.name).toArray }
  (read.run bytes).run' {}

end StudioJudge
