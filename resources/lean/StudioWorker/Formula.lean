/-! What a proposition is compiled to so that it can be run.

This module is imported beside a task, so it imports nothing. -/
namespace StudioWorker

/-- A run-time value of any type. -/
abbrev Obj := NonScalar

@[noinline] unsafe def toObj.{u} {α : Sort u} (value : α) : Obj := unsafeCast value
@[noinline] unsafe def ofObj {α : Type} (value : Obj) : α := unsafeCast value
@[noinline] unsafe def objAt.{u} {α : Sort u} (values : Array Obj) (index : Nat) : α :=
  unsafeCast (values.getD index (unsafeCast ()))

/-- An index into the table of types whose values can be generated. -/
abbrev ShapeId := Nat

/-- The way down to a part of a value, as (constructor, field) steps. -/
abbrev Path := List (Nat × Nat)

/-- Where a bound variable's values come from. `among` and `between` hold all that matter. -/
inductive Domain where
  | any
  | among (shape : ShapeId) (wholes : List Obj) (path : Path)
  | between (low high : Int)
  | atLeast (low : Int)
  | permutationOf (list : Obj)
  | ofLength (length : Nat)

/-- The value of a term in a formula, with the term's text. -/
structure Observation where
  label : String
  shape : ShapeId
  value : Obj

inductive Formula where
  | decided (holds : Bool)
  /-- The literal `True`: a sample that ends here has tested nothing. -/
  | trivial
  | equal (shape : ShapeId) (left right : Obj)
  | not (body : Formula)
  /-- With `separately`, each side has variables of its own and is sampled by itself. -/
  | and (separately : Bool) (left right : Unit → Formula)
  | or (left right : Unit → Formula)
  | implies (premise : Formula) (conclusion : Unit → Formula)
  | iff (left right : Formula)
  | ite (condition : Formula) (yes no : Unit → Formula)
  /-- One step of a recursive predicate. It costs fuel. -/
  | unfold (body : Unit → Formula)
  /-- A quantifier over types or instances, tried at one of them. -/
  | instance (body : Formula)
  | all (name : String) (shape : ShapeId) (domain : Domain) (body : Obj → Formula)
  /-- Values that a witness for `body` is likely to be made of. -/
  | hinted (hints : Unit → List Observation) (body : Formula)
  /-- What a numbered clause claims once its premises are met. -/
  | clause (index : Nat) (body : Formula)
  | explained (text : String) (parts : Unit → List Observation) (body : Formula)
  deriving Inhabited

@[noinline] unsafe def Formula.forAll {α : Type} (name : String) (shape : ShapeId) (domain : Domain)
    (body : α → Formula) : Formula :=
  .all name shape domain (unsafeCast body)

@[noinline] unsafe def fixpoint {α : Type} (step : (Unit → α) → α) : α := step fun _ => fixpoint step

def prefixes {α : Type} (list : List α) : List (List α) := (List.range (list.length + 1)).map (list.take ·)
def suffixes {α : Type} (list : List α) : List (List α) := (List.range (list.length + 1)).map (list.drop ·)

end StudioWorker
