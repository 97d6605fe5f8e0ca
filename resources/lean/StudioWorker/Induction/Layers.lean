import StudioWorker.Induction.Recursion
import StudioWorker.Proof.Tactics
/-! Which of the task's functions a proof leaves folded. Most proofs need the code of few, and the rest only swells
their goals. -/
open Lean Meta
namespace StudioWorker

/-- What `roots` lead to, without looking into `folded`. Those are among the result. -/
def reachableAround (folded roots : Array Name) : WorkerM (Array Name) := do
  let env ← getEnv
  let mut found ← roots.toList.eraseDups.toArray.filterM (isTaskConstant ·)
  let mut next := 0
  while h : next < found.size do
    let name := found[next]
    next := next + 1
    let some info := env.find? name | continue
    if folded.contains name || info.isTheorem then continue
    for used in directDependencies env info do
      if !found.contains used && (← isTaskConstant used) then found := found.push used
  return found

def Unfoldable.without (names : Unfoldable) (folded : Array Name) : Unfoldable :=
  { names with functions := names.functions.filter (!folded.contains ·)
               forGrind := names.forGrind.filter (!folded.contains ·) }

/-- Every function that has code of its own, among those that some claims lead to. -/
def foldable (claims : Array Expr) : WorkerM (Array Name) := do
  (← unfoldableAmong (← reachable (claims.flatMap (·.getUsedConstants)))).functions.filterM (isSubstantial ·)

/-- Those that the claims are not about: their other functions call them, or are handed them. -/
def innerFunctions (claims : Array Expr) : WorkerM (Array Name) := do
  let (all, env) := (← foldable claims, ← getEnv)
  let recursive := (← unfoldableAmong (← reachable (claims.flatMap (·.getUsedConstants)))).recursive
  let callers := all ++ recursive
  let outer := (← reachableAround callers (claims.flatMap (·.getUsedConstants))).filter callers.contains
  let called ← outer.flatMapM fun name => return (← reachable #[name]).filter (· != name)
  let calls := claims.flatMap (partsWhere fun part => part.isApp && !(isMatcherAppCore env part))
  let handed := calls.flatMap (·.getAppArgs.filterMap (·.constName?))
  return all.filter fun name => called.contains name || handed.contains name

end StudioWorker
