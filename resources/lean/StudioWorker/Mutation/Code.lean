import Lean.Elab.PreDefinition.Structural.Eqns
import Lean.Elab.PreDefinition.WF.Eqns
import StudioWorker.Mutation.Outputs
import StudioWorker.Proof.Tactics
/-! Wrong implementations made from the inside: one operator, bound or branch of the reference is changed.
Nothing that termination depends on is touched, so each is a definition that a solver could write. -/
open Lean Meta Elab
namespace StudioWorker

/-- A definition's body as it was written, before recursion was compiled away. -/
def writtenBody? (env : Environment) (name : Name) : Option Expr :=
  (Structural.eqnInfoExt.find? env name).map (·.value) <|> (WF.eqnInfoExt.find? env name).map (·.value) <|>
    match env.find? name with
    | some (.defnInfo info) => info.value
    | _ => none

private def otherConditions (condition : Expr) : MetaM (List Expr) :=
  match_expr condition with
  | LT.lt _ _ a b => return [← mkLE a b]
  | LE.le _ _ a b => return [← mkLT a b]
  | GT.gt _ _ a b => return [← mkLE b a]
  | GE.ge _ _ a b => return [← mkLT b a]
  | And a b => return [a, b]
  | Or a b => return [a, b]
  | _ => return []

/-- Mistakes that could stand in place of `term`. -/
private def mistakes (steersRecursion : Bool) (term : Expr) : MetaM (List Expr) := do
  let swapped (operator : Name) (a b : Expr) := return [← mkAppM operator #[a, b]]
  match_expr term with
  | HAdd.hAdd _ _ _ _ a b => swapped ``HSub.hSub a b
  | HSub.hSub _ _ _ _ a b => swapped ``HAdd.hAdd a b
  | HMul.hMul _ _ _ _ a b => swapped ``HAdd.hAdd a b
  | HDiv.hDiv _ _ _ _ a b => swapped ``HMod.hMod a b
  | HMod.hMod _ _ _ _ a _ => return [a]
  | HAppend.hAppend _ _ _ _ a b => swapped ``HAppend.hAppend b a
  | Max.max _ _ a b => swapped ``Min.min a b
  | Min.min _ _ a b => swapped ``Max.max a b
  | Bool.and a b => return [a, b]
  | Bool.or a b => return [a, b]
  | OfNat.ofNat type n _ => n.rawNatLit?.toList.mapM fun n => mkNumeral type (n + 1)
  | Decidable.decide condition _ => (← otherConditions condition).mapM mkDecide
  | ite _ condition _ yes no =>
    if steersRecursion then return []
    return (← (← otherConditions condition).mapM (mkAppM ``ite #[·, yes, no])) ++ [no, yes]
  | _ => return []

private structure Mutation where
  definition : Name
  body : Expr

/-- The body with its `wanted`-th mistake made. The state counts the mistakes that were passed. -/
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
        let texts := (← oneLine term, ← oneLine mistake)
        modify fun (count, _) => (count, texts)
        return .done mistake
    return if term.isAppOf ``OfNat.ofNat then .done term else .continue)

/-- Copy the definitions between the API and the mistake, and return the API's copy. -/
private def copyWith (reference : Expr) (definitions : Array Name) (mutation : Mutation) : WorkerM Expr := do
  let env ← getEnv
  let affected ← definitions.filterM fun name => return (← reachable #[name]).contains mutation.definition
  let copies ← affected.mapM fun _ => freshDefinitionName
  let renamed (term : Expr) := term.replace fun
    | .const name levels => (affected.idxOf? name).map (.const copies[·]! levels)
    | _ => none
  let declaration := Declaration.mutualDefnDecl <| ← (affected.zip copies).toList.mapM fun (name, copy) => do
    let info ← getConstInfo name
    let value := renamed (if name == mutation.definition then mutation.body else (writtenBody? env name).get!)
    return { name := copy, levelParams := info.levelParams, type := info.type, value, hints := .opaque, safety := .unsafe, all := copies.toList }
  Core.resetMessageLog
  addDecl declaration
  compileDecl declaration
  throwLoggedErrors
  return renamed reference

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
    let (name, body, index) := sites[position * sites.size / count]!
    let made ← bounded 4000 do
      let (body, _, before, after) ← (mutated name body index).run (0, "", "")
      check body
      let short (text : String) := if text.length > 40 then (text.take 39).toString ++ "…" else text
      let text := return s!"-- The reference, with {name} changed to\n{(← ppExpr body).pretty 100}"
      let term ← copyWith reference definitions { definition := name, body }
      return { label := s!"{short before} becomes {short after}", term, text : Mutant }
    return made.toOption

end StudioWorker
