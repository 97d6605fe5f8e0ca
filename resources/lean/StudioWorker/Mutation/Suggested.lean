import StudioWorker.Mutation.Outputs
import StudioWorker.Harness
/-! Implementations that come from the curator's `Testing.lean`, or from a spec that the reference breaks. -/
open Lean Meta
namespace StudioWorker

/-- Each `def wrong.API.NAME`. -/
def curatorMutants (api : ApiField) : WorkerM (Array Mutant) := do
  let own := (localConstants (← getEnv)).filter fun name =>
    name.getPrefix == `wrong ++ api.field && !name.isInternalDetail
  (own.qsort Name.lt).mapM fun name => do
    let text := pure s!"-- In Testing.lean\n{name}"
    return { key := name.getString!, term := ← elaborateText name.toString api.type, text, isAimed := true }

/-- If a spec says `api a b = value`, the implementation that does just that, and elsewhere what the reference does. -/
def mutantFromEquation? (harness : Harness) (api : ApiField) (spec : Name) : WorkerM (Option Mutant) := do
  let outcome ← bounded 5000 <| withLocalDeclD `impl harness.repoImpl fun impl => do
    let statement := (← unfoldDefinition (mkApp (← lowestConst spec) impl))
    forallTelescope statement fun binders conclusion => withParameters api.type fun parameters _ => do
      let some (_, left, right) := conclusion.eq? | failure
      let (call, value) := if left.isAppOf api.projection then (left, right) else (right, left)
      let arguments := call.getAppArgs.extract 1
      guard (call.isAppOf api.projection && arguments.size == parameters.size)
      let pairs := arguments.zip parameters
      let (variables, fixed) := pairs.partition fun (argument, _) => argument.isFVar
      let inParameters (term : Expr) := term.replaceFVars (variables.map (·.1)) (variables.map (·.2))
      let premises ← (← binders.filterM (isProof ·)).mapM (inferType ·)
      let conditions := (premises ++ (← fixed.mapM fun (argument, parameter) => mkEq parameter argument)).map inParameters
      let body ← if conditions.isEmpty then pure (inParameters value)
        else mkAppM ``ite #[mkAndN conditions.toList, inParameters value, mkAppN api.reference parameters]
      let term ← mkLambdaFVars parameters body
      guard (!term.hasFVar)
      -- The spec's own variables would keep the parameters from taking their names.
      let outer := binders.foldl (·.erase ·.fvarId!) (← getLCtx)
      let readable ← withLCtx' outer (contextWithSourceNames api.reference api.type parameters)
      return {
        key := s!"as {spec} says", isAimed := true, isDegenerate := !parameters.isEmpty && (body.isFVar || !body.hasFVar)
        term, text := withLCtx' readable (functionText parameters body) : Mutant }
  return outcome.toOption

end StudioWorker
