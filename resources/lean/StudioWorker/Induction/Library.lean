import StudioWorker.Proof.Tactics
/-! What `simp` and `grind` must be told of Lean's own functions, by the constants that a goal leads to. -/
open Lean
namespace StudioWorker.Library

private def matching {α : Type} (table : Array (List Name × α)) (mentioned : Array Name) : Array α :=
  table.filterMap fun (names, entry) => if names.all mentioned.contains then some entry else none

def simpRules : Array Name → Array String := matching #[
  ([``ForIn.forIn], "← apply_ite (pure (f := Id)), ← apply_ite ForInStep.yield"),
  ([``List.Pairwise], "List.pairwise_append"),
  ([``List.Nodup], "List.nodup_append"),
  ([``List.count], "List.count_cons"),
  ([``List.filter], "List.filter_cons")]

def grindRules : Array Name → Array String := matching #[
  ([``Dvd.dvd, ``HMod.hMod], "Nat.dvd_mod_iff"),
  ([``Ord.compare, ``instOrdNat], "Nat.compare_eq_ite_lt"),
  ([``Ord.compare, ``instOrdInt], "Int.compare_eq_ite_lt"),
  ([``Ordering.swap], "Ordering.swap"),
  ([``List.dropLast], "List.dropLast_sublist"),
  ([``List.filter], "List.filter_eq_self"),
  ([``List.Nodup, ``List.filter], "List.Nodup.sublist, List.filter_sublist")]

private def byFirstOccurrences (ending : String) : String :=
  s!"intro α _ _ xs
induction h : xs.length using Nat.strongRecOn generalizing xs with | _ n ih
cases xs with
| nil => simp
| cons x xs =>
  have := ih _ (by grind) (xs.filter (!· == x)) rfl
  {ending}"

/-- Statements that the library lacks, with their proofs. -/
def missingLemmas : Array Name → Array (String × String) :=
  let ofList (claim : String) := "∀ {α : Type} [BEq α] [LawfulBEq α] (xs : List α), " ++ claim
  matching #[
    ([``List.eraseDups], ofList "xs.eraseDups.Nodup", byFirstOccurrences "simp [List.eraseDups_cons, this]"),
    ([``List.eraseDups], ofList "xs.eraseDups.Sublist xs", byFirstOccurrences "simp [List.eraseDups_cons, this.trans]"),
    ([``List.eraseDups], ofList "xs.Nodup → xs.eraseDups = xs",
      "intro α _ _ xs\ninduction xs <;> grind [List.filter_eq_self]"),
    ([``BitVec, ``HAnd.hAnd, ``HShiftLeft.hShiftLeft],
      "∀ {w : Nat} (a : BitVec w) (i : Nat), a &&& 1#w <<< i = 0#w ↔ a.getLsbD i = false",
      "intro w a i
rw [← BitVec.twoPow_eq, BitVec.and_twoPow]
split <;> simp_all
intro h
have := congrArg (·.getLsbD i) h
simp at this
grind")]

end StudioWorker.Library
