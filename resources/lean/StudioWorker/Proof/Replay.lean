import StudioWorker.Proof.Tactics
import StudioWorker.Translation.Quantifiers
import StudioWorker.Sampling.Sample
/-! Turn a counterexample into a proof, which the kernel checks without running compiled code. -/
open Lean Meta
namespace StudioWorker

/-- Variables and the Lean text of their values. -/
abbrev Assignment := List (String × String)

/-- Ways to settle a proposition that has no variables left. -/
def closedTactics (names : Unfoldable) : List String :=
  let unfold := s!"simp only {nameList names.statements}"
  let compute := s!"simp {nameList names.all}"
  ["decide +kernel", s!"{unfold} <;> decide +kernel", s!"{compute} <;> omega", s!"{compute} <;> decide +kernel",
   s!"{unfold} <;> grind {nameList names.forGrind}"]

/-- The length of a list that is written out, or made of runs. -/
private partial def writtenLength (list : Expr) : Nat :=
  match_expr list with
  | List.cons _ _ rest => 1 + writtenLength rest
  | List.replicate _ count _ => count.nat?.getD 0
  | List.range' _ count _ => count.nat?.getD 0
  | List.reverse _ inner => writtenLength inner
  | HAppend.hAppend _ _ _ _ front back => writtenLength front + writtenLength back
  | _ => if list.isLet then writtenLength list.letValue! + writtenLength list.letBody! else 0

/-- The kernel takes minutes over a long array or string, and no count of heartbeats stops it, so these need lemmas. -/
private def closersFor (names : Unfoldable) (proposition : Expr) : List String :=
  let isLong (term : Expr) := match term with
    | .lit (.strVal text) => text.length > 64
    | _ =>
      (term.isAppOfArity ``List.toArray 2 || term.isAppOfArity ``String.ofList 1) && writtenLength term.appArg! > 64
  if (proposition.find? isLong).isNone then closedTactics names
  else [s!"simp [{", ".intercalate ("-List.reduceReplicate" :: names.all.toList.map toString)}] <;> omega"]

/-- The text of the value for a binder, made as `bindVariable` made the value. -/
partial def argumentText (name : Name) (type : Expr) : StateT Assignment (OptionT MetaM) String := do
  if let some _ ← fixedChoice? type then return if (← whnfD type).isSort then "Nat" else "inferInstance"
  if let some constructor ← splitConstructor? type then
    return ← forallTelescope (← inferType constructor) fun fields _ => do
      let texts ← fields.toList.mapM fun field => do
        if ← isProof field then return proofText else argumentText (name ++ (← field.fvarId!.getUserName)) (← inferType field)
      return s!"⟨{", ".intercalate texts}⟩"
  let some entry := (← get).find? (·.1 == name.toString) | failure
  modify (·.erase entry)
  if ← isPropFormerType type then
    let (decider, arguments) ← forallTelescopeReducing type fun xs _ => do
      return (← oneLine (← mkForallFVars xs (mkConst ``Bool)), " ".intercalate ((List.range xs.size).map (s!"x{·}")))
    return s!"fun {arguments} => ({entry.2} : {decider}) {arguments} = true"
  return fillTemplate (← carrierOf type).template [entry.2]

/-- Tactic lines that specialise `h : general` to the assignment, and what `h` then says.
`specific` is `general` with the values so far put in; the two are kept apart because a binder's text depends on which
variables its type mentions. -/
private partial def specialise (names : Unfoldable) (general specific : Expr) (assignment : Assignment) :
    OptionT WorkerM (List String × Expr) := do
  let (general, specific) := (exposeHead general, exposeHead specific)
  let continueWith (line : String) (general specific : Expr) (assignment : Assignment) : OptionT WorkerM _ := do
    let (lines, rest) ← specialise names general specific assignment
    return (line :: lines, rest)
  if let (.forallE name type body _, .forallE _ specificType specificBody _) := (general, specific) then
    let isPremise ← isProp type
    let found : Option (String × Assignment) ← OptionT.lift do
      let closers := closersFor names specificType
      if isPremise then return (← firstClosing? (← freshGoal specificType) closers 5000).map fun tactic =>
        (s!"by {tactic}", assignment)
      else (argumentText name.eraseMacroScopes type).run assignment |>.run
    let some (text, assignment) := found | return ([], specific)
    let text :=
      if isPremise then text
      else text.replace proofText s!"by first | {" | ".intercalate ((closedTactics names).map (s!"({·})"))}"
    let value ← if isPremise then pure (assumed specificType) else elaborateText text specificType
    let next (x : Expr) := continueWith s!"replace h := @h {asArgument text}" (body.instantiate1 x) (specificBody.instantiate1 value) assignment
    return ← bif (← fixedChoice? type).isSome then next value else withLocalDeclD name type next
  if let (some (left, right), some (specificLeft, specificRight), (name, side) :: rest) := (general.and?, specific.and?, assignment) then
    if name == conjunctChoice then
      return ← bif side == "0" then continueWith "replace h := And.left h" left specificLeft rest
        else continueWith "replace h := And.right h" right specificRight rest
  let unfold (statement : Expr) := OptionT.lift (unfoldHelper? statement)
  if let (some general, some unfolded) := (← unfold general, ← unfold specific) then
    -- Unless a line has taken it apart, `h` still has the predicate folded.
    let (lines, rest) ← specialise names general unfolded assignment
    unless lines.isEmpty do return (lines, rest)
  return ([], specific)

/-- Tactic lines that derive `False` from `h : statement`. -/
def contradictionAt? (names : Unfoldable) (statement : Expr) (assignment : Assignment) : WorkerM (Option String) := do
  let .ok (some (lines, rest)) ← bounded 60000 (specialise names statement statement assignment).run | return none
  let some closer ← firstClosing? (← freshGoal (mkNot rest)) (closersFor names rest) 10000 | return none
  return "\n".intercalate (lines ++ [s!"exact absurd h (by {closer})"])

/-- A proof of `¬ statement` from the values that break it. -/
def refute? (names : Unfoldable) (statement : Expr) (assignment : Assignment) : WorkerM (Option Certificate) := do
  let some script ← contradictionAt? names statement assignment | return none
  certify? (mkNot statement) s!"intro h\n{script}"

end StudioWorker
