import Lean.Compiler.Old
import StudioJudge.Axioms
import StudioJudge.Transcribe
/-! Whether the APIs that were proved about are the code that would run. -/
open Lean
namespace StudioJudge

/-- Whether running a term would need `Classical.choice`. Lean's compiler answers for library code that it compiled. -/
private partial def needsChoice (library : Environment) (env : Kernel.Environment) (term : Expr) :
    StateM (Std.HashSet Expr) Bool := do
  if ← modifyGet (·.containsThenInsert term) then return false
  if isProof env term || isType env term then return false
  let any (parts : List Expr) := parts.anyM (needsChoice library env)
  match term with
  | .const name _ =>
    if name == ``Classical.choice then return true
    -- `partial_fixpoint` rests on these, and is compiled from its equation.
    if library.contains name && (!isNoncomputable library name || (`Lean.Order).isPrefixOf name) then return false
    any ((env.find? name).bind (·.value? (allowOpaque := true))).toList
  | .app f argument => any [f, argument]
  | .letE _ _ value body _ => any [value, body]
  | .lam _ _ body _ | .mdata _ body | .proj _ _ body => any [body]
  | _ => return false

private def isEquationOfConstants (statement : Expr) : Bool :=
  statement.isAppOfArity ``Eq 3 && statement.appFn!.appArg!.isConst && statement.appArg!.isConst

/-- Each way in which the submitted APIs are less computable than the reference. -/
def Sides.oracles (sides : Sides) (allowed : Array String) (code : Array Transcript) : AxiomsM (Array String) := do
  let mut found := #[]
  for name in code.flatMap (·.replaced) do
    unless hasOtherCode sides.trusted name && !sides.holes.contains name do
      found := found.push s!"{shown name} has other code attached for running"
  for info in code.flatMap (·.constants) do
    -- Lean's own twins of recursive definitions are not safe, so they are in no transcript.
    if let some original := Compiler.isUnsafeRecName? info.name then
      found := found.push s!"{shown info.name} would run in place of {shown original}"
    -- `local csimp` leaves no other trace.
    if isEquationOfConstants info.type && !(sides.untrusted allowed (← axiomsOf sides.judged info.name)).isEmpty then
      found := found.push s!"{shown info.name} is not proved, and could make the compiler swap one definition for another"
  for api in sides.holes do
    if isNoncomputable sides.trusted api then continue
    let usesChoice (library : Environment) (env : Kernel.Environment) : Bool :=
      ((env.find? api).bind (·.value? (allowOpaque := true))).any fun value => (needsChoice library env value).run' {} |>.run
    -- A macro could swallow the frozen header, and leave the API to be declared beside the proofs.
    if (sides.judged.find? api).isNone then
      found := found.push s!"{shown api} is not defined in the implementation"
    else if code.any (·.uncompiled.contains api) then
      found := found.push s!"{shown api} is noncomputable, and the reference is not"
    else if usesChoice sides.base sides.judged && !usesChoice sides.base sides.trusted.toKernelEnv then
      found := found.push s!"{shown api} takes its result from `Classical.choice`"
  return found

end StudioJudge
