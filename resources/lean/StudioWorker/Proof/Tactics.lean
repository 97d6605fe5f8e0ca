import Lean.Elab.Tactic.Meta
import Lean.Util.CollectAxioms
import StudioWorker.Dependencies
/-! Run tactic text within a budget, and have the kernel check a finished proof. -/
open Lean Meta Elab
namespace StudioWorker

/-- A proof that the kernel accepted, as the text after `by`. -/
structure Certificate where
  script : String
  axioms : Array Name
  deriving ToJson

/-- A theorem that a proof rests on, as text. -/
structure Lemma where
  name : Name
  statement : String
  script : String
  deriving FromJson, ToJson

/-- The names and keywords in a script. -/
def wordsOf (script : String) : List String :=
  (script.split fun (c : Char) => !isIdRest c && c != '.').toList.map (·.toString)

def indented (text : String) : String := text.replace "\n" "\n  "

/-- A `grind` that fails would spend longer on its report than on its search. -/
private def quiet (tactic : String) : String :=
  if tactic.startsWith "grind" then s!"grind -verbose{tactic.drop 5}" else tactic

/-- The goals that are left, or nothing (and no change) if the tactic fails or runs out of heartbeats. -/
def runTactic? (goal : MVarId) (tactic : String) (heartbeats : Nat) : WorkerM (Option (List MVarId)) := do
  let saved ← Meta.saveState
  let outcome ← bounded heartbeats do
    let stx ← ofExcept (Parser.runParserCategory (← getEnv) `tactic s!"({(quiet tactic).replace "\n" "\n "})")
    Core.resetMessageLog
    let (goals, _) ← Elab.runTactic goal stx { errToSorry := false }
    throwLoggedErrors
    return goals
  unless outcome.isOk do saved.restore
  return outcome.toOption

/-- The first of `tactics` that closes the goal. -/
def firstClosing? (goal : MVarId) (tactics : List String) (heartbeats : Nat) : WorkerM (Option String) :=
  tactics.findM? fun tactic => do
    let saved ← Meta.saveState
    if (← runTactic? goal tactic heartbeats).any (·.isEmpty) then return true
    saved.restore
    return false

def freshGoal (statement : Expr) : MetaM MVarId := return (← mkFreshExprSyntheticOpaqueMVar statement).mvarId!

/-- Elaborate a script from nothing and give the result to the kernel. Local variables are taken as hypotheses. -/
def certify? (statement : Expr) (script : String) (heartbeats : Nat := 40000) : WorkerM (Option Certificate) :=
  withoutModifyingEnv do
    let checked ← bounded heartbeats do
      let hypotheses ← getLocalHyps
      let proof ← mkLambdaFVars hypotheses (← elaborateText s!"by\n  {indented script}" statement)
      let name ← mkFreshUserName `certificate
      addDecl (.thmDecl { name, levelParams := [], type := ← mkForallFVars hypotheses statement, value := proof })
      throwLoggedErrors
      return { script, axioms := ← collectAxioms name : Certificate }
    return checked.toOption.filter (!·.axioms.contains ``sorryAx)

/-- Names for the leading binders of a goal: their own where they have one. -/
partial def binderNames (statement : Expr) (taken : Array Name := #[]) : MetaM (Array Name) := do
  let .forallE name type body _ ← whnfCore statement | return taken
  let base ← if !name.hasMacroScopes && name.isAtomic then pure name else pure (if ← isProp type then `h else `x)
  let name := (← getLCtx).getUnusedName base
  withLocalDeclD name type fun x => binderNames (body.instantiate1 x) (taken.push name)

/-- The task's definitions that a proof may have to unfold, nearest to the spec first. -/
structure Unfoldable where
  /-- Non-recursive predicates, and `canonical`. -/
  statements : Array Name := #[]
  /-- Non-recursive functions. -/
  functions : Array Name := #[]
  recursive : Array Name := #[]
  /-- All of the above that `grind` accepts: it refuses abbreviations. -/
  forGrind : Array Name := #[]

def Unfoldable.all (names : Unfoldable) : Array Name := names.statements ++ names.functions ++ names.recursive

def nameList (names : Array Name) : String := s!"[{", ".intercalate (names.toList.map toString)}]"

def unfoldableAmong (names : Array Name) : WorkerM Unfoldable := do
  let env ← getEnv
  names.foldlM (init := {}) fun found name => do
    let some (.defnInfo info) := env.find? name | return found
    let isPredicate ← isPropFormerType info.type
    let isWritten := (declRangeExt.find? env name).isSome && !name.isInternalDetail && !isPrivateName name
    if !isWritten || info.safety != .safe || env.isProjectionFn name || (← isClass? info.type.getForallBody).isSome
      || (!isPredicate && (← isTypeFormerType info.type)) || name.getPrefix.components.any (·.toString.startsWith "inst") then
      return found
    let found ← if ← isReducible name then pure found else pure { found with forGrind := found.forGrind.push name }
    if ← isRecursiveDefinition name then return { found with recursive := found.recursive.push name }
    if isPredicate then return { found with statements := found.statements.push name }
    return { found with functions := found.functions.push name }

/-- What a proof about `spec canonical` may unfold. -/
def Harness.unfoldable (harness : Harness) (spec : Name) : WorkerM Unfoldable := do
  let names ← unfoldableAmong (← harness.supportOf spec)
  let env ← getEnv
  let wiring := (← reachable #[harness.canonical.constName!]).filter fun name =>
    moduleOf env name == moduleOf env harness.canonical.constName! &&
      (env.find? name).any (·.isDefinition) && !env.isProjectionFn name
  return { names with statements := names.statements ++ wiring.filter (!·.isInternalDetail) }

end StudioWorker
