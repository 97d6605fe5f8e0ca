import StudioWorker.CallSites
import StudioWorker.Induction.Recursion
/-! The parameters that code divides by. At 0 and 1, specs of such code mostly leave room on purpose. -/
open Lean Meta
namespace StudioWorker

def isDivision (term : Expr) : Bool := term.isAppOfArity ``HDiv.hDiv 6 || term.isAppOfArity ``HMod.hMod 6

private def withoutCast (term : Expr) : Expr :=
  if [``Nat.cast, ``Int.ofNat, ``Int.toNat].any term.isAppOf then term.appArg! else term

/-- Whether a function divides by its parameter at this position, itself or in a function of the task that it calls. -/
private def dividesBy (function : Expr) (position : Nat) : (depth : Nat := 6) → WorkerM Bool
  | 0 => return false
  | depth + 1 => do
    let code ← function.constName?.elim (pure function) fun name => do
      unless ← isTaskConstant name do return function
      return (← getConstInfo name).value?.getD function
    unless code.isLambda || code != function do return false
    lambdaTelescope code fun parameters body => do
      let some x := parameters[position]? | dividesBy body (position - parameters.size) depth
      (partsWhere (·.isApp) body).anyM fun call => do
        if isDivision call then return withoutCast call.appArg! == x
        (call.getAppArgs.findIdx? (withoutCast · == x)).toArray.anyM (dividesBy call.getAppFn · depth)

/-- For each divisor that none of `premises` speaks of, what may be assumed of it, the strongest first. Like those, they
are functions of the API's data parameters. -/
def divisorBounds (api : ApiField) (parameters : Parameters) (premises : Array Expr) : WorkerM (Array (List Expr)) :=
  withLocalDeclsDND (parameters.names.map (·.toName) |>.zip parameters.types) fun xs =>
    (xs.zip parameters.positions).filterMapM fun (x, position) => do
      let type ← whnfD (← inferType x)
      if premises.any (x.occurs <| ·.beta xs) || !(← dividesBy api.reference position) then return none
      let bounds ← if type.isConstOf ``Nat then [1, 0].mapM fun low => mkLT (mkNatLit low) x
        else if type.isConstOf ``Int then pure [← mkAppM ``Ne #[x, toExpr (0 : Int)]] else pure []
      some <$> bounds.mapM (mkLambdaFVars xs ·)

end StudioWorker
