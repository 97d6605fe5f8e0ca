import StudioWorker.Induction.Moves
/-! Nonlinear arithmetic, as `nlinarith` does it: multiply the premises, and take each product of variables as an atom.
A quotient by a variable is such a product too, once its remainder is known. -/
open Lean Meta
namespace StudioWorker
open Conjecture

/-- A premise about numbers of a type, as the sides of a `≤`. -/
private def asBound? (type : Name) (premise : Expr) : MetaM (Option (String × String)) := do
  let side (term : Expr) := return s!"({← oneLine term} : {type})"
  match_expr premise with
  | LE.le of _ low high => if of.isConstOf type then return (← side low, ← side high) else return none
  | LT.lt of _ low high => if of.isConstOf type then return (s!"{← side low} + 1", ← side high) else return none
  | _ => return none

private def productFacts (goal : MVarId) : MetaM (List String) := do
  let products := (← claimsOf goal).flatMap <| partsWhere fun part =>
    part.isAppOfArity ``HMul.hMul 6 && !part.hasLooseBVars && part.appArg!.hasFVar && part.appFn!.appArg!.hasFVar
  let some type := (products[0]?.bind (·.getArg! 0 |>.constName?)).filter [``Nat, ``Int].contains | return []
  let factors := (products.flatMap fun product => #[product.appFn!.appArg!, product.appArg!]).toList.eraseDups.take 3
  let premises := (← premisesOf goal).filter fun premise => factors.any (·.occurs premise)
  let bounds := (← premises.filterMapM (asBound? type)).toList.take 4
  let shown (low high : String) := s!"(show {low} ≤ {high} by omega)"
  if type == ``Nat then
    let bounds := bounds ++ (← factors.mapM fun x => return ("1", ← oneLine x)).take (if bounds.isEmpty then 0 else 2)
    bounds.flatMapM fun (low, high) => factors.mapM fun x => return s!"@Nat.mul_le_mul_right ({low}) ({high}) ({← oneLine x})"
  else pure <| bounds.zipIdx.flatMap fun ((a, b), index) => (bounds.drop (index + 1)).map fun (c, d) =>
      s!"Int.mul_nonneg {shown "0" s!"{b} - ({a})"} {shown "0" s!"{d} - ({c})"}"

private def quotientFacts (goal : MVarId) : MetaM (List String) := do
  let quotients := (← claimsOf goal).flatMap <| partsWhere fun part =>
    [``HDiv.hDiv, ``HMod.hMod].any (part.isAppOfArity · 6) && !part.hasLooseBVars && part.appArg!.hasFVar
  let operands := (quotients.toList.map fun part => (part.getArg! 0, part.appFn!.appArg!, part.appArg!)).eraseDups.take 3
  operands.flatMapM fun (type, a, b) => do
    let lemmas := if type.isConstOf ``Nat then [``Nat.div_add_mod, ``Nat.mod_lt]
      else if type.isConstOf ``Int then [``Int.mul_ediv_add_emod, ``Int.emod_nonneg, ``Int.emod_lt_of_pos] else []
    lemmas.mapM fun name => return s!"@{name} ({← oneLine a}) ({← oneLine b})"

/-- Tactic lines with what linear arithmetic must be told of a goal that multiplies or divides two unknowns. -/
def nonlinearFacts? (goal : MVarId) : MetaM (Option String) := goal.withContext do
  let facts := (← quotientFacts goal) ++ (← productFacts goal)
  return if facts.isEmpty then none else "\n".intercalate (facts.map (s!"have := {·}"))

end StudioWorker
