import Lean.Util.CollectLevelParams
import StudioJudge.Sides
/-! Whether a submitted statement means what the trusted one does.

Definitions are compared by what they unfold to and not by name, since Lean shares and renumbers its auxiliary ones.
Holes are compared by type. Proofs are not compared: any two of one proposition are equal. -/
open Lean
namespace StudioJudge

/-- Pairs that are being compared or were found equal. The first difference ends the comparison. -/
private abbrev Seen := Std.HashSet (Expr × Expr) × Std.HashSet (Name × Name)

/-- The error is the trusted declaration that differs, or `.anonymous` for the statement itself. -/
private abbrev CompareM := StateT Seen (Except Name)

private def numberLevels (term : Expr) (parameters : List Name) : Expr :=
  term.instantiateLevelParams parameters (parameters.mapIdx fun index _ => .param (.num .anonymous index))

mutual
variable (sides : Sides)

private partial def sameTerm (owner : Name) (trusted judged : Expr) : CompareM Unit := do
  if ← modifyGet fun (terms, names) => let (seen, terms) := terms.containsThenInsert (trusted, judged); (seen, terms, names) then return
  match trusted.consumeMData, judged.consumeMData with
  | .const a us, .const b vs => if us == vs then sameConstant owner a b else throw owner
  | .app f a, .app g b => sameTerm owner f g; sameValue owner a b
  | .lam _ s a _, .lam _ t b _ | .forallE _ s a _, .forallE _ t b _ => sameTerm owner s t; sameTerm owner a b
  | .letE _ s v a _, .letE _ t w b _ => sameTerm owner s t; sameValue owner v w; sameTerm owner a b
  | .proj _ i a, .proj _ j b => if i == j then sameTerm owner a b else throw owner
  | a, b => unless a == b do throw owner

/-- For terms that are known to have one type. -/
private partial def sameValue (owner : Name) (trusted judged : Expr) : CompareM Unit :=
  unless isProof sides.trusted.toKernelEnv trusted || isProof sides.judged judged do sameTerm owner trusted judged

private partial def sameConstant (user trusted judged : Name) : CompareM Unit := do
  if trusted == judged && sides.share trusted then return
  if ← modifyGet fun (terms, names) => let (seen, names) := names.containsThenInsert (trusted, judged); (seen, terms, names) then return
  let owner := if trusted == judged && !trusted.isInternalDetail then trusted else user
  let (some a, some b) := (sides.trusted.toKernelEnv.find? trusted, sides.judged.find? judged) | throw owner
  let require (holds : Bool) : CompareM Unit := unless holds do throw owner
  let sameNames (these those : List Name) := do require (these == those); these.forM fun name => sameConstant owner name name
  require (a.levelParams.length == b.levelParams.length)
  sameTerm owner (numberLevels a.type a.levelParams) (numberLevels b.type b.levelParams)
  if sides.holes.contains trusted then return ← require (trusted == judged)
  match a, b with
  | .thmInfo _, _ => pure ()
  | .defnInfo a, .defnInfo b => sameValue owner (numberLevels a.value a.levelParams) (numberLevels b.value b.levelParams)
  | .axiomInfo _, .axiomInfo _ | .opaqueInfo _, .opaqueInfo _ => require (trusted == judged)
  | .inductInfo a, .inductInfo b => require (trusted == judged && a.numParams == b.numParams); sameNames (a.all ++ a.ctors) (b.all ++ b.ctors)
  | .ctorInfo a, .ctorInfo b => require (trusted == judged); sameNames [a.induct] [b.induct]
  | .recInfo a, .recInfo b => require (trusted == judged); sameNames a.all b.all
  | _, _ => throw owner
end

/-- Why a submitted statement is not the trusted one, if it is not. -/
def Sides.difference (sides : Sides) (trusted judged : Expr) : Option String :=
  let general (term : Expr) := numberLevels term (collectLevelParams {} term).params.toList
  match (sameTerm sides .anonymous (general trusted) (general judged)).run' ({}, {}) with
  | .ok _ => none
  | .error .anonymous => some "its statement is not the task's"
  | .error name => some s!"the frozen {shown name} does not mean what it does in the task"

def Sides.declareAlike (sides : Sides) (name : Name) : Bool :=
  (sameConstant sides name name name).run' ({}, {}) matches .ok _

end StudioJudge
