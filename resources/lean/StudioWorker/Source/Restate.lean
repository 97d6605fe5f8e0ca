import StudioWorker.Dependencies
/-! A statement about the reference, printed as a statement about `impl`. -/
open Lean Meta
namespace StudioWorker

/-- An API's definition, and the term that reaches it through `impl`, such as `impl.stack.push`. -/
structure ApiRoute where
  constant : Name
  route : String

def reachesApi (routes : Array ApiRoute) (name : Name) : WorkerM Bool :=
  return (← reachable #[name]).any fun found => routes.any (·.constant == found)

/-- Unfold the helpers that call an API, since a spec that went through one would always get the reference. -/
private def exposeApis (routes : Array ApiRoute) (statement : Expr) : WorkerM Expr :=
  Meta.transform statement (pre := fun term => do
    if ← isProof term then return .done term
    let .const name levels := term.getAppFn | return .continue
    if routes.any (·.constant == name) || !(← reachesApi routes name) then return .continue
    let info ← getConstInfo name
    if !info.isDefinition || (← isRecursiveDefinition name) then
      throwError "`{name}` calls an API and cannot be unfolded; give it the API as an argument, or mark it as an API too"
    return .visit ((← instantiateValueLevelParams info levels).beta term.getAppArgs))

/-- The text, and whether a helper had to be unfolded for it. -/
def restate (routes : Array ApiRoute) (written : Expr) : WorkerM (String × Bool) := do
  let statement ← exposeApis routes written
  let unfolded := statement != written
  let apis := statement.getUsedConstants.filterMap fun name => routes.find? (·.constant == name)
  let variables ← apis.mapM fun api => return (api.route.toName, ← inferType (← lowestConst api.constant))
  withLocalDeclsDND variables fun fields => do
    let statement := statement.replace fun term => (apis.findIdx? (term.isConstOf ·.constant)).map (fields[·]!)
    let configure (options : Options) := options.setBool `pp.funBinderTypes true |>.setBool `pp.proofs true
      |>.setBool `pp.deepTerms true |>.set `pp.maxSteps (1000000 : Nat)
    withOptions configure do return ((← ppExpr statement).pretty 100, unfolded)

end StudioWorker
