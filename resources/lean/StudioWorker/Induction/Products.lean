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
  | LE.le of _ low high => if of.isConstOf type then return some (← side low, ← side high) else return none
  | LT.lt of _ low high => if of.isConstOf type then return some (s!"{← side low} + 1", ← side high) else return none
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
    bounds.flatMapM fun (low, high) => factors.mapM fun x =>
      return s!"@Nat.mul_le_mul_right ({low}) ({high}) ({← oneLine x})"
  else pure <| bounds.zipIdx.flatMap fun ((a, b), index) => (bounds.drop (index + 1)).map fun (c, d) =>
      s!"Int.mul_nonneg {shown "0" s!"{b} - ({a})"} {shown "0" s!"{d} - ({c})"}"

private def quotientsIn (claims : Array Expr) : Array Expr := claims.flatMap <| partsWhere fun part =>
  [``HDiv.hDiv, ``HMod.hMod].any (part.isAppOfArity · 6) && !part.hasLooseBVars && part.appArg!.hasFVar

private def quotientFacts (goal : MVarId) : MetaM (List String) := do
  let quotients := (quotientsIn (← claimsOf goal)).toList
  let operands := (quotients.map fun part => (part.getArg! 0, part.appFn!.appArg!, part.appArg!)).eraseDups.take 3
  operands.flatMapM fun (type, a, b) => do
    let lemmas := if type.isConstOf ``Nat then [``Nat.div_add_mod, ``Nat.mod_lt]
      else if type.isConstOf ``Int then [``Int.mul_ediv_add_emod, ``Int.emod_nonneg, ``Int.emod_lt_of_pos] else []
    lemmas.mapM fun name => return s!"@{name} ({← oneLine a}) ({← oneLine b})"

/-- What it means for a quotient in the target to equal or to bound something, in products. -/
private def comparisonFacts (goal : MVarId) : MetaM (List String) := do
  let compares (part : Expr) := !part.hasLooseBVars && (part.isEq || [``LE.le, ``LT.lt].any (part.isAppOfArity · 4))
  let comparisons := partsWhere compares (← instantiateMVars (← goal.getType))
  let sides := comparisons.toList.flatMap fun part =>
    [(part.appFn!.appArg!, part.appArg!), (part.appArg!, part.appFn!.appArg!)]
  let quotients := sides.filter fun (side, _) => side.isAppOfArity ``HDiv.hDiv 6 && side.appArg!.hasFVar
  (quotients.take 2).flatMapM fun (quotient, other) => do
    let (k, x, y) := (← oneLine quotient.appArg!, ← oneLine quotient.appFn!.appArg!, ← oneLine other)
    match (quotient.getArg! 0).constName? with
    | some ``Nat => return [s!"@Nat.le_div_iff_mul_le ({k}) ({y}) ({x})", s!"@Nat.div_le_iff_le_mul ({k}) ({x}) ({y})"]
    | some ``Int =>
      return [s!"@Int.le_ediv_iff_mul_le ({y}) ({x}) ({k})", s!"@Int.ediv_le_iff_le_mul ({k}) ({x}) ({y})"]
    | _ => return []

/-- Tactic lines that put a positive variable for each power that is divided by, such as `2 ^ n`. -/
def namedPowers? (goal : MVarId) : MetaM (Option String) := goal.withContext do
  let powers := ((quotientsIn (← claimsOf goal)).map (·.appArg!)).toList.eraseDups.filter fun divisor =>
    divisor.isAppOfArity ``HPow.hPow 6 && (divisor.getArg! 0).isConstOf ``Nat && divisor.appFn!.appArg!.nat?.any (· > 0)
  let lines ← (powers.take 2).zipIdx.mapM fun (power, index) => do
    let (text, name) := (← oneLine power, (← getLCtx).getUnusedName ((`power).appendIndexAfter (index + 1)))
    return s!"have : 0 < {text} := Nat.pow_pos (by omega)\ngeneralize {text} = {name} at *"
  return if lines.isEmpty then none else "\n".intercalate lines

/-- Tactic lines with what linear arithmetic must be told of a goal that multiplies or divides two unknowns. -/
def nonlinearFacts? (goal : MVarId) : MetaM (Option String) := goal.withContext do
  let facts := (← comparisonFacts goal) ++ (← quotientFacts goal) ++ (← productFacts goal)
  return if facts.isEmpty then none else "\n".intercalate (facts.map (s!"have := {·}"))

end StudioWorker
