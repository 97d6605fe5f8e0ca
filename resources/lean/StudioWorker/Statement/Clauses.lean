import StudioWorker.Statement.Matches
import StudioWorker.Translation.Context
/-! The clauses within a spec that have premises of their own. -/
open Lean Meta
namespace StudioWorker

structure Clause where
  /-- Its own premises, with their local context, for printing. -/
  premises : Array Expr
  context : LocalContext
  /-- That nothing meets them, together with the premises around the clause. -/
  isDead : Expr

private def Clause.restate (clause : Clause) (wrap : Expr → MetaM Expr) : MetaM Clause :=
  return { clause with isDead := ← wrap clause.isDead }

/-- The outermost first. The spec's leading premises are no clause: if nothing meets those, all of it is vacuous. -/
partial def clausesIn (statement : Expr) (isInner := false) (premises : Array Expr := #[]) :
    WorkerM (Array Clause) := do
  let statement := exposeHead statement
  let over (x : Expr) (found : Array Clause) : WorkerM _ := found.mapM (·.restate (mkForallFVars #[x] ·))
  let inEach (parts : Array Expr) := parts.flatMapM (clausesIn · true)
  if let .forallE name type body _ := statement then
    let isPremise ← isProp type
    -- In `P → False`, `P` is what is denied.
    if isPremise && body.isFalse then return #[]
    return ← withLocalDeclD name type fun x => do
      over x (← clausesIn (body.instantiate1 x) isInner (if isPremise then premises.push type else premises))
  if let some unfolded ← unfoldHelper? statement then return ← clausesIn unfolded isInner premises
  let context ← getLCtx
  let own : Array Clause :=
    if isInner && !premises.isEmpty then #[{ premises, context, isDead := mkConst ``False }] else #[]
  let branches (test yes no : Expr) := do inEach #[← mkArrow test yes, ← mkArrow (mkNot test) no]
  (own ++ ·) <$> match_expr statement with
    | And a b => inEach #[a, b]
    | Or a b => inEach #[a, b]
    | Iff a b => inEach #[a, b]
    | ite _ test _ yes no => branches test yes no
    | Exists type body => withLocalDeclD `w type fun x => do over x (← inEach #[body.beta #[x]])
    | _ => do
      let some matcher ← matchMatcherApp? statement | return #[]
      inAlternatives matcher (clausesIn · true) Clause.restate

end StudioWorker
