import Lean.Meta.Tactic.Util
import Lean.Util.FoldConsts
/-! Tactics for what `simp_all` and `grind` do not know: bitwise operations, and division by a variable. -/
open Lean Meta
namespace StudioWorker

private def wordWidths : List (Name × Nat) := [(``UInt8, 8), (``UInt16, 16), (``UInt32, 32), (``UInt64, 64)]

/-- Compare the two sides of an equation between words bit by bit. -/
private def bitByBit? (target : Expr) : MetaM (Option String) := do
  let some (type, _, _) := target.eq? | return none
  unless [``HAnd.hAnd, ``HOr.hOr, ``HXor.hXor].any target.getUsedConstants.contains do return none
  let name := (← whnfR type).constName?.getD .anonymous
  return wordWidths.lookup name |>.map fun width =>
    let ones := s!"show {2 ^ width - 1}#{width} = .allOnes {width} from rfl"
    s!"(apply {name}.eq_of_toBitVec_eq; ext; simp [-BitVec.reduceAllOnes, {ones}] <;> grind)"

private def integerLemmas : List Name := [``Int.mul_emod, ``Int.emod_nonneg, ``Int.emod_lt_of_pos, ``Int.mul_ediv_cancel,
  ``Int.mul_ediv_cancel_left, ``Int.ediv_lt_iff_lt_mul, ``Int.le_ediv_iff_mul_le, ``Int.ediv_mul_le,
  ``Int.add_ediv_of_dvd_left, ``Int.add_ediv_of_dvd_right, ``Int.ediv_self, ``Int.ediv_eq_zero_of_lt]

private def naturalLemmas : List Name := [``Nat.mod_lt, ``Nat.mul_div_cancel, ``Nat.mul_div_cancel_left,
  ``Nat.div_lt_iff_lt_mul, ``Nat.le_div_iff_mul_le, ``Nat.div_mul_le_self, ``Nat.div_self, ``Nat.div_eq_of_lt]

/-- Rewrite with the library's lemmas on division, whose side conditions `omega` can mostly show. -/
private def byDivision? (target : Expr) : Option String := do
  let division ← target.find? fun term =>
    (term.isAppOfArity ``HDiv.hDiv 6 || term.isAppOfArity ``HMod.hMod 6) && term.appArg!.isFVar
  let lemmas ← [(``Int, integerLemmas), (``Nat, naturalLemmas)].lookup (← (division.getArg! 0).constName?)
  s!"(simp (disch := first | omega | simp) {lemmas} <;> grind)"

def theoryTactics (goal : MVarId) : MetaM (List String) := goal.withContext do
  let target ← instantiateMVars (← goal.getType)
  return (← bitByBit? target.consumeMData).toList ++ (byDivision? target).toList

end StudioWorker
