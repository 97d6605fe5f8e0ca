import StudioWorker.Dependencies
/-! A declaration's meaning as text, for the studio to take a cryptographic digest of. `Expr.hash` has only 32 bits.

Each distinct subterm is a line that refers to earlier lines. The names of variables are left out, and so are proofs. -/
open Lean Meta
namespace StudioWorker

/-- Matchers, recursors and the like have no place in the source; they count as part of whatever uses them. -/
def rangesOf (env : Environment) (name : Name) : Option DeclarationRanges :=
  if (privateToUserName name).isInternal then none
  else declRangeExt.find? env name <|> declRangeExt.find? (level := .server) env name

private structure Spelling where
  text : String := ""
  lineOf : Std.HashMap Expr Nat := {}
  /-- The constants without a place that have been entered, some of which call themselves. -/
  entered : Array Name := #[]

mutual
private partial def spellTerm (term : Expr) : StateRefT Spelling WorkerM Nat := do
  if let some line := (← get).lineOf[term]? then return line
  let line ← match term with
    | .mdata _ inner => return ← spellTerm inner
    | .app f argument => do pure s!"@ {← spellTerm f} {← spellTerm argument}"
    | .lam _ type body _ => do pure s!"λ {← spellTerm type} {← spellTerm body}"
    | .forallE _ type body style => do pure s!"∀ {style.toUInt64} {← spellTerm type} {← spellTerm body}"
    | .letE _ type value body _ => do pure s!"let {← spellTerm type} {← spellTerm value} {← spellTerm body}"
    | .proj name index whole => do pure s!". {name} {index} {← spellTerm whole}"
    | .const name levels => do pure s!"const {levels} {← spellConstant name}"
    | .lit (.strVal text) => pure text.quote
    | other => pure (toString other)
  modifyGet fun s => (s.lineOf.size, { s with text := s.text ++ s!"{s.lineOf.size} {line}\n", lineOf := s.lineOf.insert term s.lineOf.size })

/-- Lean shares a matcher between declarations under the name of the first, so such a name means nothing. -/
private partial def spellConstant (name : Name) : StateRefT Spelling WorkerM String := do
  if (rangesOf (← getEnv) name).isSome || !(← isTaskConstant name) then return name.toString
  if let some index := (← get).entered.idxOf? name then return s!"#{index}"
  modify fun s => { s with entered := s.entered.push name }
  spellParts (← getConstInfo name)

private partial def spellParts (info : ConstantInfo) : StateRefT Spelling WorkerM String := do
  let value := if info matches .thmInfo _ then none else info.value? (allowOpaque := true)
  let constructors := if let .inductInfo type := info then type.ctors else []
  let twin ← (runtimeTwin? (← getEnv) info.name).mapM spellConstant
  return s!"({← spellTerm info.type} {← value.mapM spellTerm} {constructors} {twin})"
end

def spell (info : ConstantInfo) : WorkerM String := do
  let (parts, spelling) ← (spellParts info).run {}
  return spelling.text ++ parts

end StudioWorker
