import Lean.Elab.PreDefinition.Structural.Eqns
import Lean.Elab.PreDefinition.WF.Eqns
import StudioWorker.Translation.Context
/-! An API's parameters: opened under plain names, and shown under those that its source gives them. -/
open Lean Meta Elab
namespace StudioWorker

/-- A definition's body as it was written, before recursion was compiled away. -/
def writtenBody? (env : Environment) (name : Name) : Option Expr :=
  (Structural.eqnInfoExt.find? env name).map (·.value) <|> (WF.eqnInfoExt.find? env name).map (·.value) <|>
    match env.find? name with
    | some (.defnInfo info) => info.value
    | _ => none

def plainName (position : Nat) : Name := #[`x, `y, `z, `w].getD position `x

/-- Open an API's parameters under plain names. The keys of mutants hold these. -/
partial def withParameters {α : Type} (type : Expr) (use : Array Expr → Expr → WorkerM α) (opened : Array Expr := #[]) :
    WorkerM α := do
  let .forallE name domain body binder ← whnfD type | use opened type
  let name := (← getLCtx).getUnusedName (if name.hasMacroScopes then plainName opened.size else name)
  withLocalDecl name binder domain fun x => withParameters (body.instantiate1 x) use (opened.push x)

/-- The names that a function's code binds, looking through the task's definitions that it merely stands for. -/
private def boundNames (function : Expr) : (depth : Nat) → WorkerM (List Name)
  | 0 => return []
  | depth + 1 => do
    let .const name _ := function.consumeMData | lambdaTelescope function fun xs _ => xs.toList.mapM (·.fvarId!.getUserName)
    let (true, some body) := (← isTaskConstant name, writtenBody? (← getEnv) name) | return []
    boundNames body depth

/-- The local context in which each parameter that `type` leaves unnamed has its name from the reference's code. -/
def contextWithSourceNames (reference type : Expr) (parameters : Array Expr) : WorkerM LocalContext := do
  let declared ← forallTelescopeReducing type fun xs _ => xs.toList.mapM (·.fvarId!.getUserName)
  let wanted := (declared.zip (← boundNames reference 4)).map fun (own, bound) => if own.hasMacroScopes then bound else own
  let named := (parameters.toList.zip wanted).filter (!·.2.hasMacroScopes)
  let unnamed := parameters.toList.filter fun x => !named.any (·.1 == x)
  let plain ← unnamed.mapM fun x => return (x, ← x.fvarId!.getUserName)
  let blank := parameters.foldl (·.setUserName ·.fvarId! .anonymous) (← getLCtx)
  return (named ++ plain).foldl (init := blank) fun context (x, name) => context.setUserName x.fvarId! (context.getUnusedName name)

/-- `fun x _ => body`, with `_` for what the body does not use. -/
def functionText (parameters : Array Expr) (body : Expr) : MetaM String := do
  let explicit ← parameters.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit
  let names ← explicit.toList.mapM fun x => do if body.containsFVar x.fvarId! then oneLine x else return "_"
  let text ← oneLine body
  return if names.isEmpty then text else s!"fun {" ".intercalate names} => {text}"

end StudioWorker
