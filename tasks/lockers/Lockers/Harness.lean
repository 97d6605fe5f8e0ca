import Lockers.Bundle

/-- An implementation of every API. Specs are stated about one of these. -/
structure RepoImpl where
  lockers : LockersBundle

/-- The implementation in the Impl files. -/
def canonical : RepoImpl where
  lockers := {
    create := Lockers.create
    isRented := Lockers.isRented
    rent := Lockers.rent
    release := Lockers.release
    vacancies := Lockers.vacancies
  }

/-- `joint_unsat a b … by …` proves that no implementation meets all the named specs. -/
syntax "joint_unsat " ident ident+ " by " tacticSeq : command

open Lean in
macro_rules
  | `(joint_unsat $spec:ident $others:ident* by $proof:tacticSeq) => do
    let impl := mkIdent `impl
    let mut name := `joint_unsat ++ spec.getId
    let mut claim ← `($spec $impl)
    for other in others do
      name := name ++ other.getId
      claim ← `($claim ∧ $other $impl)
    `(theorem $(mkIdent name) : ¬ ∃ $impl:ident : RepoImpl, $claim := by $proof)
