import StudioWorker.Proof.Portfolio
import StudioWorker.Requests.Test
import StudioWorker.Statement.Witnesses
/-! Proofs that a spec says nothing, or that trusted axioms say too much. -/
open Lean Meta
namespace StudioWorker

structure SpecRequest where
  spec : Name
  /-- Thousands of heartbeats. -/
  effort : Nat
  deriving FromJson

/-- A proof that every implementation meets the spec. -/
def proveTrivial (request : SpecRequest) : WorkerM (Option Certificate) := do
  let statement ← withLocalDeclD `impl (← findHarness).repoImpl fun impl => do
    mkForallFVars #[impl] (mkApp (← lowestConst request.spec) impl)
  let names ← unfoldableAmong (← reachable #[request.spec])
  if ← asksForWitness request.spec then
    if let some certificate ← proveByWitness? names statement 1800 then return certificate
  prove? names statement request.effort

/-- The claim that no values meet a statement's premises. Nothing if some part of it has none. -/
private partial def unreachability (statement : Expr) (underBinder : Bool) : OptionT WorkerM Expr := do
  let statement := exposeHead statement
  if let .forallE name type body binder := statement then
    -- In `P → False`, `P` is what is denied.
    unless body.isFalse && (← isProp type) do
      return ← withLocalDecl name binder type fun x => do mkForallFVars #[x] (← unreachability (body.instantiate1 x) true)
  if let some unfolded ← OptionT.lift (unfoldHelper? statement) then return ← unreachability unfolded underBinder
  if let some (left, right) := statement.and? then
    if left.isForall || right.isForall || !underBinder then
      return mkAnd (← unreachability left underBinder) (← unreachability right underBinder)
  guard underBinder
  return mkConst ``False

/-- A proof that nothing meets the spec's premises, whatever the implementation. -/
def proveVacuous (request : SpecRequest) : WorkerM (Option Certificate) := do
  let statement ← withLocalDeclD `impl (← findHarness).repoImpl fun impl => do
    (← (unreachability (mkApp (← lowestConst request.spec) impl) false).run).mapM (mkForallFVars #[impl] ·)
  let some statement := statement | return none
  let names ← unfoldableAmong (← reachable statement.getUsedConstants)
  let byArithmetic := ["intros; omega", "intros; contradiction", "intro _; decide +kernel"]
  prove? names statement request.effort byArithmetic

structure AxiomsRequest where
  axioms : Array Name
  options : SamplingOptions
  effort : Nat
  deriving FromJson

/-- Values that make a statement false, and the proof that they do. -/
private unsafe def refutedByTesting (statement : Expr) (names : Unfoldable) (options : SamplingOptions) :
    WorkerM (Option Certificate) := do
  let harness ← findHarness
  let program ← harness.compileClaim (.lam `impl harness.repoImpl statement .default) #[]
  let found ← harness.sampleReference program options (← reachable statement.getUsedConstants) 0 #[] (options.search · |>.run)
  let some input := found.counterexample <|> found.suspect | return none
  refute? names statement ((← (← read).shapes.get).assignment input)

/-- A proof of `A → B → … → False`, for the types of some axioms. -/
unsafe def proveInconsistent (request : AxiomsRequest) : WorkerM (Option Certificate) := do
  let types ← request.axioms.mapM fun name => do inferType (← lowestConst name)
  let names ← unfoldableAmong (← reachable request.axioms)
  if let #[type] := types then
    if ← isProp type then
      if let .ok (some certificate) ← bounded 200000 (refutedByTesting type names request.options) then
        return certificate
  let atNothing := ["Empty", "PEmpty", "False"].flatMap fun empty =>
    [s!"intro h; exact nomatch @h {empty}",
      s!"intro h; exact (@h {empty}).elim (nomatch ·)", s!"intro h; exact nomatch (@h {empty}).default"]
  let statement ← types.foldrM (mkArrow · ·) (mkConst ``False)
  prove? names statement request.effort (if types.size == 1 then atNothing else [])

end StudioWorker
