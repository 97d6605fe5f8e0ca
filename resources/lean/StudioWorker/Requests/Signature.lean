import StudioWorker.Session
/-! The types that Lean inferred for a definition, as trees of names. -/
open Lean Meta
namespace StudioWorker

structure SignatureRequest where
  name : Name
  arity : Nat
  deriving FromJson

/-- Null for a type that is no such tree. -/
private partial def typeTree (type : Expr) : MetaM Json := do
  let node (head : String) (parts : Array Expr) := return Json.arr (#[.str head] ++ (← parts.mapM typeTree))
  match type.consumeMData with
  | .sort level => node (if level.isZero then "Prop" else "Type") #[]
  | .forallE _ domain body _ => if body.hasLooseBVars then return .null else node "→" #[domain, body]
  | other =>
    match other.getAppFn with
    | .const name _ => node name.toString other.getAppArgs
    | .fvar id => node (← id.getUserName).toString other.getAppArgs
    | _ => return .null

/-- The type of each parameter, and then that of the result. -/
def signatureOf (request : SignatureRequest) : WorkerM Json := do
  forallBoundedTelescope (← getConstInfo request.name).type request.arity fun parameters result => do
    return .arr ((← parameters.mapM fun parameter => do typeTree (← inferType parameter)).push (← typeTree result))

end StudioWorker
