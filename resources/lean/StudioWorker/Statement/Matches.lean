import StudioWorker.Session
/-! Claims about one alternative of a `match`. -/
open Lean Meta
namespace StudioWorker

/-- What `visit` finds in each alternative. `restate` gets a way to confine a claim to where that one is taken. -/
def inAlternatives {α : Type} (matcher : MatcherApp) (visit : Expr → WorkerM (Array α))
    (restate : α → (Expr → MetaM Expr) → MetaM α) : WorkerM (Array α) := do
  let opened {β : Type} (index : Nat) (use : Array Expr → WorkerM β) : WorkerM β := do
    forallBoundedTelescope (← inferType matcher.alts[index]!) matcher.altNumParams[index]! fun xs _ => use xs
  let motive ← lambdaTelescope matcher.motive fun xs _ => mkLambdaFVars xs (mkSort 0)
  let matcherLevels := matcher.uElimPos?.elim matcher.matcherLevels (matcher.matcherLevels.set! · 1)
  let idle ← (Array.range matcher.alts.size).mapM fun index => opened index (mkLambdaFVars · (mkConst ``True))
  (Array.range matcher.alts.size).flatMapM fun index => opened index fun xs => do
    (← visit (matcher.alts[index]!.beta xs)).mapM fun found => restate found fun claim => do
      let alts := idle.set! index (← mkLambdaFVars xs claim)
      return { matcher with motive, matcherLevels, alts, remaining := #[] }.toExpr

end StudioWorker
