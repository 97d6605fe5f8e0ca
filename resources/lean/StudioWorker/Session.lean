import Lean.Elab.Command
import StudioWorker.Compatibility
import StudioWorker.Sampling.Value
/-! The monad that requests run in. -/
open Lean Meta
namespace StudioWorker

/-- What one request works with. Its tables start empty. -/
structure Session where
  /-- The modules that belong to the task. -/
  modules : NameSet
  harnessModule : Name
  shapes : IO.Ref Shapes
  shapeIds : IO.Ref (Std.HashMap Expr ShapeId)
  /-- The definition that each term was compiled as. -/
  compiled : IO.Ref (Std.HashMap Expr Name)

abbrev WorkerM := ReaderT Session MetaM

def moduleOf (env : Environment) (name : Name) : Option Name :=
  (env.getModuleIdxFor? name).map (env.header.modules[·.toNat]!.module)

/-- Constants that were elaborated in this process count as the task's too. -/
def Session.owns (session : Session) (env : Environment) (name : Name) : Bool :=
  (moduleOf env name).all session.modules.contains

/-- Whether text that was elaborated in this process, such as `Testing.lean`, declares it. -/
def isLocal (name : Name) : CoreM Bool := return (← getEnv).contains name && (moduleOf (← getEnv) name).isNone

def isTaskConstant (name : Name) : WorkerM Bool := return (← read).owns (← getEnv) name

def taskConstants : WorkerM (Array ConstantInfo) := do
  let header := (← getEnv).header
  let modules := (← read).modules
  return (header.modules.zip header.moduleData).flatMap fun (imported, data) =>
    if modules.contains imported.module then data.constants else #[]

/-- A constant at the lowest universe levels, where values can be generated. -/
def lowestConst (name : Name) : MetaM Expr :=
  return mkConst name ((← getConstInfo name).levelParams.map fun _ => 0)

/-- Run with a budget of `heartbeats` thousand allocations. Every failure, a spent budget included, is a value. -/
def bounded {α : Type} (heartbeats : Nat) (action : WorkerM α) : WorkerM (Except String α) := fun session =>
  withTheReader Core.Context (fun context =>
      { context with maxHeartbeats := heartbeats * 1000, options := maxHeartbeats.set context.options heartbeats }) <|
    withCurrHeartbeats <| tryCatchRuntimeEx (.ok <$> action session) fun error =>
      return .error (← error.toMessageData.toString)

/-- Some elaborators log their errors instead of throwing them. -/
def throwLoggedErrors : CoreM Unit := do
  if let some message := (← Core.getAndEmptyMessageLog).toList.find? (·.severity == .error) then
    throwError message.data

def elaborateText (text : String) (expected : Option Expr) : MetaM Expr := do
  let stx ← ofExcept (Parser.runParserCategory (← getEnv) `term text)
  Core.resetMessageLog
  let term ← Elab.Term.TermElabM.run' <| Elab.Term.withoutErrToSorry do
    let term ← Elab.Term.elabTermEnsuringType stx expected
    Elab.Term.synthesizeSyntheticMVarsNoPostponing
    instantiateMVars term
  throwLoggedErrors
  if term.hasExprMVar || term.hasSyntheticSorry then throwError "`{text}` is incomplete"
  return term

def oneLine (term : Expr) : MetaM String := do
  let text := (← ppExpr term).pretty 100000
  return " ".intercalate ((text.splitOn "\n").map (·.trimAscii.toString))

end StudioWorker
