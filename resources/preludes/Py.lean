/-- What Python raises. The last three mark where the Lean stops following it. -/
inductive Py.Error where
  | valueError | typeError | indexError | keyError | zeroDivisionError | assertionError
  | other (name : String)
  | outOfFuel | notAnInteger | outOfRange
  deriving DecidableEq, Repr
deriving instance DecidableEq for Except

/-- The value, where Python would raise `error` without one. -/
def Py.orRaise {α : Type} (value : Option α) (error : Py.Error) : Except Py.Error α :=
  match value with
  | some x => pure x
  | none => throw error

/-- More steps than any machine will take, and more still for larger values. -/
def Py.fuel (sizes : List Nat) : Nat := (sizes.sum + 2 ^ 30) ^ 2

/-- `range(start, stop)` -/
def Py.range (start stop : Int) : List Int :=
  (List.range (stop - start).toNat).map fun (offset : Nat) => start + offset

/-- `len(range(start, stop, step))`, for a step that is not 0. -/
def Py.rangeLength (start stop step : Int) : Nat :=
  (((if 0 < step then stop - start else start - stop) + step.natAbs - 1) / step.natAbs).toNat

/-- `range(start, stop, step)`, for a step that is not 0. -/
def Py.rangeBy (start stop step : Int) : List Int :=
  (List.range (Py.rangeLength start stop step)).map fun (count : Nat) => start + count * step

/-- `enumerate(xs, start)` -/
def Py.enumerate {α : Type} : List α → Int → List (Int × α)
  | [], _ => []
  | x :: rest, start => (start, x) :: enumerate rest (start + 1)

/-- A step of a range or a slice. -/
def Py.step (n : Int) : Except Py.Error Int := if n = 0 then throw .valueError else pure n

/-- Stands for a value whose type could not be told. Put a type of your own in its place. -/
inductive Py.Value where
  | unknown
  deriving DecidableEq, Inhabited, Repr
