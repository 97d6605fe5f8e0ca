import Lean.Compiler.CSimpAttr
import StudioWorker.CallSites
import StudioWorker.Program
/-! Specs that equate an API with text that runs. -/
open Lean Meta
namespace StudioWorker

/-- Both ways round. `f x = true ↔ P` equates `f x` with `decide P`. -/
private def equations (claim : Expr) : MetaM (List (Expr × Expr)) := do
  let asTest (side other : Expr) : MetaM (Option (Expr × Expr)) := do
    let some (_, call, .const ``Bool.true _) := side.eq? | return none
    return (← decisionProcedure? other).map (call, mkApp2 (mkConst ``Decidable.decide) other ·)
  if let some (left, right) := claim.iff? then return [← asTest left right, ← asTest right left].reduceOption
  let some (_, left, right) := claim.eq? | return []
  if let (true, some (_, _, a, b)) := (right.isConstOf ``Bool.true, left.app4? ``BEq.beq) then return [(a, b), (b, a)]
  return [(left, right), (right, left)]

private def isInstanceTerm (term : Expr) : MetaM Bool := return (← isClass? (← inferType term)).isSome

/-- The variables of an argument that stands for any value: a variable, or a tuple or structure of such. -/
private partial def generalVariables? (argument : Expr) : OptionT MetaM (Array Expr) := do
  if argument.isFVar then return #[argument]
  if (← isType argument) || (← isProof argument) || (← isInstanceTerm argument) then return #[]
  let some (.ctorInfo info) := argument.getAppFn.constName?.bind (← getEnv).find? | failure
  guard (isStructure (← getEnv) info.induct)
  (argument.getAppArgs.extract info.numParams).flatMapM generalVariables?

/-- A variable, a constant, or one arithmetic operation on those: a fact that any solver would think of. -/
private def isSlight (code : Expr) : Bool :=
  let isAtom (term : Expr) := term.isFVar || !term.hasFVar
  let isArithmetic := [``HAdd.hAdd, ``HSub.hSub, ``HMul.hMul, ``HDiv.hDiv, ``HMod.hMod].any (code.isAppOfArity · 6)
  isAtom code || (isArithmetic && isAtom code.appArg! && isAtom code.appFn!.appArg!)

/-- `List.flatMap` and the like are marked `noncomputable`, and run as a faster equal. -/
private def hasNoCode (env : Environment) (name : Name) : Bool :=
  isNoncomputable env name && !(Compiler.CSimp.ext.getState env).map.contains name

structure ApiEquation where
  projection : Name
  code : String
  /-- It has no premises, so it leaves the API no freedom. -/
  isTotal : Bool
  isSlight : Bool
  /-- The code is the reference's, once definitions are unfolded. -/
  isReference : Bool
  deriving ToJson

/-- The APIs that a spec equates with code over their arguments. Under premises, only the reference's own code counts:
other text gives one case, and not the API. -/
def Harness.equationsIn (harness : Harness) (spec : Name) : WorkerM (Array ApiEquation) :=
  withLocalDeclD `impl harness.repoImpl fun impl => do
    let (env, found) := (← getEnv, ← IO.mkRef #[])
    forEachClause (mkApp (← lowestConst spec) impl) fun premises claim => do
      for (call, code) in ← equations claim do
        let (call, code) := (exposeHead call, exposeHead code)
        let some api := harness.apis.find? (call.isAppOf ·.projection) | continue
        let arguments := call.getAppArgs.extract 1
        let some variables ← (arguments.flatMapM generalVariables?).run | continue
        if !variables.allDiff || code.hasAnyFVar (fun x => !variables.contains (.fvar x)) then continue
        if code.getUsedConstants.any (hasNoCode env) then continue
        let written := (api.reference.constName?.bind (writtenBody? env)).getD api.reference
        if premises.isEmpty || exposeHead (written.beta arguments) == code then
          let isSlight := isSlight code && !(← whnfD (← inferType code)).isForall
          let isReference := (← bounded 100 (isDefEq (written.beta arguments) code)).toOption.getD false
          let (code, isTotal) := (← harness.display code, premises.isEmpty)
          found.modify (·.push { api with code, isTotal, isSlight, isReference })
    found.get

end StudioWorker
