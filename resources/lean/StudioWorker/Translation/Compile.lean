import StudioWorker.Session
/-! Compile closed terms and get hold of their values. -/
open Lean Meta
namespace StudioWorker

def objType : Expr := mkConst ``Obj
def objArrayType : Expr := mkApp (mkConst ``Array [0]) objType
def formulaType : Expr := mkConst ``Formula
def boxed (term : Expr) : MetaM Expr := mkAppM ``toObj #[term]
def unboxedAt (type values : Expr) (index : Nat) : MetaM Expr := mkAppOptM ``objAt #[type, values, toExpr index]
def delayed (term : Expr) : Expr := .lam `_ (mkConst ``Unit) term .default

/-- A stand-in proof. Code that holds one runs only after the proposition was checked. -/
def assumed (proposition : Expr) : Expr := mkApp (mkConst ``lcProof) proposition

def freshDefinitionName : CoreM Name := mkFreshUserName `_studio

/-- The name of a new definition with this value, compiled once per worker. -/
def compile (term : Expr) : WorkerM Name := do
  let value ← instantiateMVars term
  if let some name := (← (← read).compiled.get)[value]? then
    if (← getEnv).contains name then return name
  let name ← freshDefinitionName
  let declaration := Declaration.defnDecl
    { name, levelParams := [], type := ← inferType value, value, hints := .opaque, safety := .unsafe }
  Core.resetMessageLog
  addDecl declaration
  compileDecl declaration
  throwLoggedErrors
  (← read).compiled.modify (·.insert value name)
  return name

unsafe def valueOf (α : Type) (term : Expr) : WorkerM α := do evalConst α (← compile term)

/-- Each call from native into interpreted code starts an interpreter with empty caches, unless one is running for the
same environment. This keeps one running, so `load` should fetch the compiled values that the action calls. -/
unsafe def inInterpreter {α : Type} (load : WorkerM (IO α)) : WorkerM α := do
  let action ← mkArrow (mkConst ``Unit) (mkApp (mkConst ``IO) objType)
  let enter ← valueOf ((Unit → IO α) → IO α) (.lam `action action (mkApp (.bvar 0) (mkConst ``Unit.unit)) .default)
  let run ← load
  enter fun _ => run

end StudioWorker
