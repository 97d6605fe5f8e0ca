import StudioWorker.Mutation.Divisors
import StudioWorker.Mutation.Premises
import StudioWorker.Requests.Test
/-! The claim that an implementation of an API agrees with the reference, on the inputs that matter. -/
open Lean Meta
namespace StudioWorker

def ApiField.declaredPrecondition? (api : ApiField) : CoreM (Option Name) :=
  return if ← isLocal (`precondition ++ api.field) then some (`precondition ++ api.field) else none

/-- That `impl`'s version of an API agrees with the reference, where the curator's `precondition.API` holds. -/
def Harness.agreement (harness : Harness) (api : ApiField) : WorkerM Expr :=
  withLocalDeclD `impl harness.repoImpl fun impl => withParameters api.type fun parameters _ => do
    let field ← mkProjection (← mkProjection impl api.package) api.field
    let (own, right) := (mkAppN field parameters, mkAppN api.reference parameters)
    let mut claim ← mkEq own right
    -- 0 and -0 are not the same float, but no spec is weak for accepting both.
    if [``Float, ``Float32].any (← whnfD (← inferType own)).isConstOf then
      claim := mkOr claim (← mkEq (← mkAppM ``BEq.beq #[own, right]) (toExpr true))
    if let some precondition ← api.declaredPrecondition? then
      let explicit ← parameters.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit
      let holds ← mkAppM precondition explicit
      claim ← mkArrow (← bif ← isProp holds then pure holds else mkEq holds (toExpr true)) claim
    mkLambdaFVars #[impl] (← mkForallFVars parameters claim)

/-- An agreement with further premises, which are functions of the API's data parameters. -/
def restricted (agreement : Expr) (premises : Array Expr) : MetaM Expr :=
  lambdaTelescope agreement fun impl claim => do mkLambdaFVars impl (← go claim #[] 64)
where go (claim : Expr) (data : Array Expr) : Nat → MetaM Expr
  | 0 => return claim
  | fuel + 1 => do
    let .forallE name type body _ := claim | mkArrowN (premises.map (·.beta data)) claim
    if let some choice ← fixedChoice? type then return ← go (body.instantiate1 choice) data fuel
    withLocalDeclD name type fun x => do
      mkForallFVars #[x] (← go (body.instantiate1 x) (if ← isProof x then data else data.push x) fuel)

/-- Whether each call meets a premise over the API's data parameters. Arguments that a call lacks are left to chance. -/
unsafe def Harness.meetPremise (harness : Harness) (parameters : Parameters) (premise : Expr) (options : SamplingOptions)
    (calls : Calls) : WorkerM (Array Bool) := do
  -- Under `¬ ¬`, the premise is run as a whole.
  let claim ← withLocalDeclsDND (parameters.names.map (·.toName) |>.zip parameters.types) fun xs =>
    mkForallFVars xs (mkNot (mkNot (premise.beta xs)))
  let formula ← (← harness.compileClaim (.lam `impl harness.repoImpl claim .default) #[]).load
  let shapes ← parameters.types.mapM knownShape?
  (← samplerFor options #[]) 0 #[] <| calls.mapM fun call => do
    let plan := (parameters.names.zip (shapes.zip call)).filterMap fun (name, shape, value) =>
      shape.map ({ name, shape := ·, value })
    modify ({ · with magnitude := 20 })
    return !(← Sampler.attempt (takeSample (fun _ => formula (toObj ())) plan 3)).any (·.truth.fails)

/-- The premises outside which the specs leave room on purpose. A declared precondition overrules them, and a premise
that a guard breaks is none: the task's own tests care about that input. -/
unsafe def Harness.assumedPrecondition (harness : Harness) (api : ApiField) (parameters : Parameters)
    (specs : Array Name) (guarded : Calls) (options : SamplingOptions) : WorkerM (Array Expr) := do
  if (← api.declaredPrecondition?).isSome then return #[]
  let guardsMeet (premise : Expr) : WorkerM Bool :=
    pure guarded.isEmpty <||> return (← harness.meetPremise parameters premise options guarded).all id
  let shared ← sharedPremises harness api parameters specs
  return (← shared.filterM guardsMeet) ++ (← (← divisorBounds api parameters shared).filterMapM (·.findM? guardsMeet))

/-- One of those premises, with the parameters under the names that `shownName` gives. -/
def premiseText (harness : Harness) (shownName : String → String) (premise : Expr) : MetaM String :=
  lambdaTelescope premise fun xs body => do
    let context ← xs.foldlM (init := ← getLCtx) fun context x =>
      return context.setUserName x.fvarId! (shownName (← x.fvarId!.getUserName).toString).toName
    withLCtx' context (harness.display body)

end StudioWorker
