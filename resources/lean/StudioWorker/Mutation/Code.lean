import StudioWorker.Mutation.Outputs
import StudioWorker.Proof.Tactics
/-! Wrong implementations made from the inside: one operator, bound or branch of the reference is changed.
Nothing that termination depends on is touched, so each is a definition that a solver could write. -/
open Lean Meta Elab
namespace StudioWorker

private structure Mistake where
  term : Expr
  /-- What it does, in a few words. -/
  summary : String
  /-- The part that changes and what it becomes, where showing them says more than the summary. -/
  parts : Option (Expr × Expr) := none

private def otherConditions (condition : Expr) : MetaM (List Mistake) := do
  let instead (term : Expr) (summary : String) : Mistake := { term, summary, parts := (condition, term) }
  match_expr condition with
  | LT.lt _ _ a b => return [instead (← mkLE a b) "≤ instead of <"]
  | LE.le _ _ a b => return [instead (← mkLT a b) "< instead of ≤"]
  | GT.gt _ _ a b => return [instead (← mkLE b a) "≥ instead of >"]
  | GE.ge _ _ a b => return [instead (← mkLT b a) "> instead of ≥"]
  | And a b => return [instead a "only the left of ∧", instead b "only the right of ∧"]
  | Or a b => return [instead a "only the left of ∨", instead b "only the right of ∨"]
  | _ => return []

/-- Mistakes that could stand in place of `term`. -/
private def mistakes (steersRecursion : Bool) (term : Expr) : MetaM (List Mistake) := do
  let instead (wrong : Expr) (summary : String) : Mistake := { term := wrong, summary, parts := (term, wrong) }
  let swapped (operator : Name) (a b : Expr) (summary : String) := return [instead (← mkAppM operator #[a, b]) summary]
  match_expr term with
  | HAdd.hAdd _ _ _ _ a b => swapped ``HSub.hSub a b "- instead of +"
  | HSub.hSub _ _ _ _ a b => swapped ``HAdd.hAdd a b "+ instead of -"
  | HMul.hMul _ _ _ _ a b => swapped ``HAdd.hAdd a b "+ instead of *"
  | HDiv.hDiv _ _ _ _ a b => swapped ``HMod.hMod a b "% instead of /"
  | HMod.hMod _ _ _ _ a _ => return [instead a "without its %"]
  | HAppend.hAppend _ _ _ _ a b => swapped ``HAppend.hAppend b a "the sides of ++ swapped"
  | Max.max _ _ a b => swapped ``Min.min a b "min instead of max"
  | Min.min _ _ a b => swapped ``Max.max a b "max instead of min"
  | Bool.and a b => return [instead a "only the left of &&", instead b "only the right of &&"]
  | Bool.or a b => return [instead a "only the left of ||", instead b "only the right of ||"]
  | OfNat.ofNat type n _ => n.rawNatLit?.toList.mapM fun n => return instead (← mkNumeral type (n + 1)) "a constant one too large"
  | Decidable.decide condition _ => (← otherConditions condition).mapM fun other => return { other with term := ← mkDecide other.term }
  | ite _ condition _ yes no =>
    if steersRecursion then return []
    let others ← (← otherConditions condition).mapM fun other => return { other with term := ← mkAppM ``ite #[other.term, yes, no] }
    return others ++ [{ term := no, summary := "always the else branch" }, { term := yes, summary := "always the then branch" }]
  | _ => return []

private def Mistake.label (mistake : Mistake) : MetaM String := do
  let some (right, wrong) := mistake.parts | return mistake.summary
  let spelled := s!"{← oneLine wrong} instead of {← oneLine right}"
  return if spelled.length ≤ 36 && !spelled.contains '✝' then spelled else mistake.summary

private def keyOf (right wrong : Expr) : MetaM String := do
  let short (text : String) := if text.length > 40 then (text.take 39).toString ++ "…" else text
  return s!"{short (← oneLine right)} becomes {short (← oneLine wrong)}"

/-- Parameters that only a pattern match binds have no names, and would be printed as `x`, `x_1` and so on. -/
def withPlainNames (body : Expr) (position := 0) : Expr :=
  match body with
  | .lam name type rest binder =>
    .lam (if name.hasMacroScopes && binder.isExplicit then plainName position else name) type (withPlainNames rest (position + 1)) binder
  | _ => body

private def definitionText (name : Name) (body : Expr) : MetaM String :=
  return (f!"def {privateToUserName name} :=" ++ .nest 2 (.line ++ (← ppExpr (withPlainNames body)))).pretty 72

private structure Mutation where
  definition : Name
  body : Expr

/-- The body with its `wanted`-th mistake made. The state counts the mistakes that were passed, and gets its key and label. -/
private def mutated (name : Name) (body : Expr) (wanted : Option Nat) : StateRefT (Nat × String × String) MetaM Expr := do
  let env ← getEnv
  let group := ((Structural.eqnInfoExt.find? env name).map (·.declNames) <|> (WF.eqnInfoExt.find? env name).map (·.declNames)).getD #[]
  let byMeasure := (WF.eqnInfoExt.find? env name).isSome
  Meta.transform body (pre := fun term => do
    if term.getAppFn.constName?.any group.contains || (byMeasure && term.isLet) then return .done term
    if (← isProof term) || (← isTypeFormer term) || (← isClass? (← inferType term)).isSome then return .done term
    for mistake in ← (try mistakes byMeasure term catch _ => pure []) do
      let index ← modifyGet fun (count, texts) => (count, count + 1, texts)
      if wanted == some index then
        let texts := (← keyOf term mistake.term, ← mistake.label)
        modify fun (count, _) => (count, texts)
        return .done mistake.term
    return if term.isAppOf ``OfNat.ofNat then .done term else .continue)

/-- Compile copies of some definitions with these bodies, and return `reference` as it is with the copies. -/
def copyDefinitions (bodies : Array (Name × Expr)) (reference : Expr) : WorkerM Expr := do
  let copies ← bodies.mapM fun _ => freshDefinitionName
  let renamed (term : Expr) := term.replace fun
    | .const name levels => (bodies.findIdx? (·.1 == name)).map (.const copies[·]! levels)
    | _ => none
  let declaration := Declaration.mutualDefnDecl <| ← (bodies.zip copies).toList.mapM fun ((name, body), copy) => do
    let info ← getConstInfo name
    let value := renamed body
    return { name := copy, levelParams := info.levelParams, type := info.type, value, hints := .opaque, safety := .unsafe, all := copies.toList }
  Core.resetMessageLog
  addDecl declaration
  compileDecl declaration
  throwLoggedErrors
  return renamed reference

/-- Copy the definitions between the API and the mistake, and return the API's copy. -/
private def copyWith (reference : Expr) (definitions : Array Name) (mutation : Mutation) : WorkerM Expr := do
  let env ← getEnv
  let affected ← definitions.filterM fun name => return (← reachable #[name]).contains mutation.definition
  let bodyOf (name : Name) := if name == mutation.definition then mutation.body else (writtenBody? env name).get!
  copyDefinitions (affected.map fun name => (name, bodyOf name)) reference

/-- Up to `most` mistakes, spread evenly over the API's definition and the helpers nearest to it. -/
def codeMutants (reference : Expr) (most : Nat) : WorkerM (Array Mutant) := do
  let env ← getEnv
  let reached ← reachable reference.getUsedConstants
  let names ← unfoldableAmong reached
  let definitions := (reached.filter fun name => names.functions.contains name || names.recursive.contains name).take 6
  let sites ← definitions.flatMapM fun name => do
    let some body := writtenBody? env name | return #[]
    let .ok (_, count, _) ← bounded 3000 ((mutated name body none).run (0, "", "")) | return #[]
    return (Array.range count).map (name, body, ·)
  let count := min most sites.size
  (Array.range count).filterMapM fun position => do
    let (name, written, index) := sites[position * sites.size / count]!
    let made ← bounded 4000 do
      let (body, _, key, label) ← (mutated name written index).run (0, "", "")
      check body
      let label := if reference.isConstOf name then label else s!"{label}, in {name.componentsRev.headD name}"
      let term ← copyWith reference definitions { definition := name, body }
      return { key, label, term, text := definitionText name body, reference := definitionText name written : Mutant }
    return made.toOption

end StudioWorker
