import Lean.Compiler.InitAttr
import Lean.Compiler.IR.CompilerM
import StudioWorker.Steps
/-! Bound a task's code by a count of its steps, so that no clock decides a result.

Heartbeats will not do: they miss loops that allocate nothing, and compiled code never looks at them. So what runs is a
copy of the compiled functions, the library's included, in which each call is counted. -/
open Lean IR
namespace StudioWorker

def countedName (name : Name) : Name := Name.appendCore `_counted name

/-- Primitives whose work is not bounded by the size of their arguments: what to charge, and for which of those. -/
private def chargeFor? : Name → Option (Name × Array Nat)
  | ``Nat.pow => some (``Steps.power, #[0, 1])
  | ``Nat.shiftLeft => some (``Steps.shift, #[0, 1])
  | ``Nat.mul => some (``Steps.product, #[0, 1])
  | ``Int.mul => some (``Steps.signedProduct, #[0, 1])
  | ``Array.replicate | ``Array.mkEmpty | ``Array.emptyWithCapacity => some (``Steps.allocation, #[1])
  | ``ByteArray.emptyWithCapacity => some (``Steps.allocation, #[0])
  | ``String.append => some (``Steps.textCopy, #[1])
  | _ => none

private partial def largestIndex : FnBody → Nat
  | .vdecl x _ _ rest => max x.idx (largestIndex rest)
  | .jdecl _ parameters value rest => parameters.foldl (max · ·.x.idx) (max (largestIndex value) (largestIndex rest))
  | .case _ _ _ branches => branches.foldl (fun largest branch => max largest (largestIndex branch.body)) 0
  | body => if body.isTerminal then 0 else largestIndex body.body

/-- Call `charge`, and go on to `rest` only if the limit holds. The interpreter throws at `unreachable`. -/
private def charged (env : Environment) (holds : VarId) (charge : Name) (arguments : Array Arg) (rest : FnBody) : FnBody :=
  let abort := Alt.ctor { name := ``Bool.false, cidx := 0, size := 0, usize := 0, ssize := 0 } .unreachable
  let call := FnBody.vdecl holds .uint8 (.fap charge arguments) (.case ``Bool holds .uint8 #[abort, .default rest])
  (((findEnvDecl env charge).map (·.params)).getD #[] |>.zip arguments).foldl (init := call) fun
    | call, ({ borrow := false, .. }, .var x) => .inc x 1 true false call
    | call, _ => call

mutual
/-- Add the counted copy of a function, and of all that it calls. Returns the name to call. -/
partial def addCounted (name : Name) : CoreM Name := do
  let (env, copy) := (← getEnv, countedName name)
  if (declMapExt.getState env).contains copy then return copy
  let some (.fdecl _ parameters type body info) := findEnvDecl env name | return name
  if hasInitAttr env name || (`StudioWorker.Steps).isPrefixOf name then return name
  -- The unfinished entry ends a recursion.
  modifyEnv (declMapExt.addEntry · (.fdecl copy parameters type body info))
  let holds : VarId := ⟨parameters.foldl (max · ·.x.idx) (largestIndex body) + 1⟩
  let body ← countCalls holds body
  let body := if name matches .str _ "_boxed" then body else charged env holds ``Steps.call #[.erased] body
  modifyEnv (declMapExt.addEntry · (.fdecl copy parameters type body info))
  return copy

private partial def countCalls (holds : VarId) : FnBody → CoreM FnBody
  | .vdecl x type (.pap f arguments) rest => return .vdecl x type (.pap (← addCounted f) arguments) (← countCalls holds rest)
  | .vdecl x type (.fap f arguments) rest => do
    let call := FnBody.vdecl x type (.fap (← addCounted f) arguments) (← countCalls holds rest)
    let some (charge, positions) := chargeFor? f | return call
    return charged (← getEnv) holds charge (positions.map (arguments[·]!)) call
  | .jdecl j parameters value rest => return .jdecl j parameters (← countCalls holds value) (← countCalls holds rest)
  | .case name x type branches => .case name x type <$> branches.mapM (·.modifyBodyM (countCalls holds))
  | body => if body.isTerminal then pure body else body.setBody <$> countCalls holds body.body
end

/-- An interpreted constant whose evaluation runs the pending action. -/
def entryPoint : Decl :=
  .fdecl (countedName `entryPoint) #[] .tobject (.vdecl ⟨1⟩ .tobject (.fap ``Steps.runPending #[.erased]) (.ret (.var ⟨1⟩))) {}

/-- Run an action that calls counted code, and say whether it was not aborted.

Only `evalConst` catches what the interpreter throws. It also keeps one interpreter, with its caches, for all calls of
values that were loaded from this very `env`. -/
unsafe def completes (env : Environment) (options : Options) (action : IO Unit) : IO Bool := do
  -- A global reference would mark all that the action holds as shared, and so stop updates in place.
  let stdin ← IO.setStdin { (← IO.getStdin) with flush := action }
  let outcome ← IO.lazyPure fun _ => env.evalConst Unit options entryPoint.name (checkMeta := false)
  discard (IO.setStdin stdin)
  Steps.limit.set Steps.unlimited
  return outcome.isOk

end StudioWorker
