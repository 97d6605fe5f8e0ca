/-- What Python raises. `outOfFuel` and `notAnInteger` mark where the Lean stops following it. -/
inductive Py.Error where
  | valueError | typeError | indexError | keyError | zeroDivisionError | assertionError
  | other (name : String)
  | outOfFuel | notAnInteger
  deriving DecidableEq, Repr
deriving instance DecidableEq for Except
