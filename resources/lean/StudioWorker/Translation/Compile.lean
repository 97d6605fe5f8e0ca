import StudioWorker.Session
import StudioWorker.Translation.Counting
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

/-- Compile a closed term to code that counts its steps. Returns the name to `load`. -/
def compile (term : Expr) : WorkerM Name := do
  let value ← instantiateMVars term
  if let some name := (← (← read).compiled.get)[value]? then
    if (IR.findEnvDecl (← getEnv) name).isSome then return name
  let name ← freshDefinitionName
  let declaration := Declaration.defnDecl
    { name, levelParams := [], type := ← inferType value, value, hints := .opaque, safety := .unsafe }
  Core.resetMessageLog
  addDecl declaration
  compileDecl declaration
  throwLoggedErrors
  discard (addCounted (.str name "_boxed"))
  let name ← addCounted name
  (← read).compiled.modify (·.insert value name)
  return name

/-- The steps that one closed term or one call may take: a few seconds' worth. -/
def mostSteps : Nat := 10000000

unsafe def load (α : Type) (name : Name) : MetaM α := do
  Steps.allow mostSteps
  try evalConst α name (checkMeta := false)
  catch error =>
    if (← Steps.taken.get) > (← Steps.limit.get) then throwError "it does not finish within {mostSteps} steps"
    throw error
  finally Steps.limit.set Steps.unlimited

unsafe def valueOf (α : Type) (term : Expr) : WorkerM α := do load α (← compile term)

end StudioWorker
