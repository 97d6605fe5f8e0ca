import StudioWorker.Proof.Portfolio
import StudioWorker.Requests.Test
import StudioWorker.Statement.Clauses
import StudioWorker.Statement.Defaults
/-! Faults within a spec that holds: a clause that never applies, and a value that is only a default. -/
open Lean Meta
namespace StudioWorker

structure ClauseRequest where
  spec : Name
  options : SamplingOptions
  deriving FromJson

/-- An input that shows a claim about the reference to be false, from a short search. -/
private unsafe def counterexample? (harness : Harness) (request : ClauseRequest) (claim : Expr) (shrinks : Bool) :
    WorkerM (Option Assignment) := do
  let program ← harness.compileClaim claim (← harness.apisOf request.spec)
  let effort := request.options.effort / 8
  let input ← harness.sampleReference program request.options (← harness.supportOf request.spec) 0 #[] fun formula => do
    let aims ← program.aims #[]
    let search := { request.options.search formula with stages := allStages.take 3, effort, aims, careful := false }
    let found := (← search.run).counterexample
    if shrinks then found.mapM (shrink formula (·.truth == .no) false (4 * effort)) else pure found
  return input.map (← (← read).shapes.get).assignment

private def holdsByArithmetic (claim : Expr) : WorkerM Bool := withoutModifyingEnv do
  return (← firstClosing? (← freshGoal claim) ["intros; first | assumption | omega"] 200).isSome

structure DefaultUse where
  isDivision : Bool
  term : String
  input : Assignment
  deriving ToJson

/-- The first read past the end, or else the first division by zero. -/
unsafe def findDefaults (request : ClauseRequest) : WorkerM (Option DefaultUse) := do
  let harness ← findHarness
  withLocalDeclD `impl harness.repoImpl fun impl => do
    let hazards ← hazardsIn request.spec (mkApp (← lowestConst request.spec) impl) true
    let breaking (claim : Expr) (shrinks : Bool) := do
      counterexample? harness request (← mkLambdaFVars #[impl] claim) shrinks
    #[false, true].findSomeM? fun isDivision => do
      let distinct := (hazards.filter (·.isDivision == isDivision)).toList.eraseDupsBy (·.isSafe == ·.isSafe)
      let doubtful ← (distinct.take 24).filterM (not <$> holdsByArithmetic ·.isSafe)
      (doubtful.take 6).findSomeM? fun hazard => (·.toOption) <$> bounded 50000 do
        let some input ← breaking hazard.isSafe true | failure
        if (← hazard.isNearlySafe.bindM (breaking · false)).isSome then failure
        return { isDivision, input, term := ← withLCtx' hazard.context (harness.display hazard.term) }

structure DeadClause where
  premises : String
  certificate : Certificate
  deriving ToJson

/-- The first clause of which the kernel accepts that nothing meets its premises, whatever the implementation. -/
unsafe def findDeadClause (request : ClauseRequest) : WorkerM (Option DeadClause) := do
  let harness ← findHarness
  let names ← unfoldableAmong (← reachable #[request.spec])
  let clauses ← withLocalDeclD `impl harness.repoImpl fun impl => do
    (← clausesIn (mkApp (← lowestConst request.spec) impl)).mapM fun clause =>
      return (clause, ← mkForallFVars #[impl] clause.isDead)
  let searches ← IO.mkRef 0
  let certify (statement : Expr) : WorkerM (Option Certificate) := do
    let byArithmetic := ["intros; omega", "intros; contradiction"]
    if let some script ← withoutModifyingEnv do firstClosing? (← freshGoal statement) byArithmetic 200 then
      return ← certify? statement script
    let claim := Expr.lam `impl harness.repoImpl statement.bindingBody! .default
    if (← counterexample? harness request claim false).isSome then
      return none
    if (← searches.modifyGet fun n => (n, n + 1)) < 2 then prove? names statement 1000 else return none
  (clauses.take 16).findSomeM? fun (clause, statement) => (·.toOption) <$> bounded 50000 do
    let some certificate ← certify statement | failure
    let texts ← withLCtx' clause.context (clause.premises.toList.mapM (harness.display ·))
    return { premises := " ∧ ".intercalate texts, certificate }

end StudioWorker
