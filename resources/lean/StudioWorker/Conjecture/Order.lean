import StudioWorker.Conjecture.Term
import StudioWorker.Dependencies
import StudioWorker.Induction.Recursion
/-! Which way an equation may be used for rewriting: the lexicographic path order, under which rewriting ends. -/
open Lean Meta
namespace StudioWorker.Conjecture

/-- Constructors come lowest, then the library, and a function of the task stands above those that it calls.
One with an accumulator stands above those that it is defined without, and a measure such as a length above the
operations on its results. -/
private def rank (head : Head) : WorkerM (List Nat) := do
  if head.inputs.isEmpty || head.isConstructor (← getEnv) then return [0]
  let own ← (← reachable head.code.getUsedConstants).filterM needsLemmas
  let accumulators := (← recursionOf? head.name).elim 0 fun recursion =>
    recursion.varying.countP (!recursion.matched.contains ·)
  let isSum := [``HAdd.hAdd, ``HAppend.hAppend].contains head.name
  let isMeasure := !head.inputs.contains head.output
  let height := 2 * own.size + 5 * accumulators + (if isFold head.name then 1 else 0)
  return [1, height, isMeasure.toNat, (!isSum).toNat, head.code.hash.toNat]

private partial def exceeds (ranks : Std.HashMap Head (List Nat)) (s t : Term) : Bool :=
  match s, t with
  | .var .., _ => false
  | _, .var .. => s.parts.contains t
  | .app f ss, .app g ts =>
    let rankOf (head : Head) := if head.connective.isSome then [] else ranks.getD head []
    let isEarlier := ((ss.zip ts).find? fun (a, b) => a != b).any fun (a, b) => exceeds ranks a b
    ss.any (fun part => part == t || exceeds ranks part t) ||
      ((if f == g then isEarlier else rankOf g < rankOf f) && ts.all (exceeds ranks s))

def rewritesTo (s t : Term) : WorkerM Bool := do
  let ranks ← (s.heads ++ t.heads).mapM fun head => return (head, ← rank head)
  return exceeds (.ofArray ranks) s t

end StudioWorker.Conjecture
