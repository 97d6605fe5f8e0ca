import StudioWorker.Mutation.Code
/-! Which definitions repeat each other, and which only hand their work on. -/
open Lean Meta
namespace StudioWorker

private def isFunction (name : Name) : WorkerM Bool := do
  let env ← getEnv
  let some (.defnInfo info) := env.find? name | return false
  return (← isTaskConstant name) && !env.isProjectionFn name && !(← isTypeFormerType info.type)

/-- A hash of a definition's code that ignores its name, and the names of its helpers and variables. -/
private partial def codeHash (name : Name) (enclosing : List Name) : StateRefT (NameMap UInt64) WorkerM UInt64 := do
  if let some depth := enclosing.idxOf? name then return hash depth
  if let some known := (← get).find? name then return known
  let some body := writtenBody? (← getEnv) name | return name.hash
  let env ← getEnv
  let used := body.getUsedConstants
  let standIns ← used.mapM fun constant => do
    if ← isFunction constant then return mkRawNatLit (← codeHash constant (name :: enclosing)).toNat
    return mkConst (if env.find? constant matches some (.thmInfo _) then .anonymous else constant)
  let plain ← Core.transform body (pre := fun term => return if let .mdata _ inner := term then .visit inner else .continue)
  let code := (plain.replace fun term => term.constName?.bind used.idxOf? |>.map (standIns[·]!)).eta.hash
  modify (·.insert name code)
  return code

/-- A variable, a literal, or a field or constructor of such. -/
private partial def isPlain (term : Expr) : MetaM Bool := do
  if (← isProof term) || (← isTypeFormer term) || (← isClass? (← inferType term)).isSome then return true
  match term.consumeMData with
  | .fvar _ | .lit _ => return true
  | .proj _ _ whole => isPlain whole
  | term =>
    let .const name _ := term.getAppFn | return false
    let isSimple := name == ``OfNat.ofNat || (← isConstructorApp term) || ((← getProjectionFnInfo? name).any (!·.fromClass))
    if isSimple then term.getAppArgs.allM isPlain else return false

/-- The function of the task that does a body's work. A conversion on the way in or out does not hide it. -/
private partial def delegate? (body : Expr) (conversions : Nat := 2) : WorkerM (Option Name) := do
  let body := exposeHead body
  if let (.proj _ _ whole, left + 1) := (body, conversions) then return ← delegate? whole left
  let .const name _ := body.getAppFn | return none
  let busy ← body.getAppArgs.filterM (not <$> isPlain ·)
  let isConversion (term : Expr) : WorkerM Bool := do
    let .const inner _ := term.getAppFn | return false
    return !(← isFunction inner) && (← term.getAppArgs.filterM (not <$> isPlain ·)).isEmpty
  if ← isMatcher name then return none
  if ← isFunction name then return if ← busy.allM isConversion then name else none
  let (#[inner], left + 1) := (busy, conversions) | return none
  let isUnary := (← body.getAppArgs.filterM fun argument => return argument.hasFVar && !(← isTypeFormer argument) && (← isClass? (← inferType argument)).isNone).size ≤ 1
  if isUnary && !(← whnfD (← inferType inner)).isForall then delegate? inner left else return none

structure Resemblance where
  /-- A hash of its code, unless that is too plain to matter. -/
  code : Option String
  handsTo : Option Name
  deriving ToJson

def resemblance : WorkerM (NameMap Resemblance) := do
  let env ← getEnv
  let names ← ((← taskConstants).map (·.name)).filterM fun name => do
    return (declRangeExt.find? env name).isSome &&
      (← isFunction name) && (← isClass? (← getConstInfo name).type.getForallBody).isNone
  let hashes ← IO.mkRef {}
  names.foldlM (init := {}) fun found name => (·.toOption.getD found) <$> bounded 20000 do
    let some body := writtenBody? env name | failure
    let (code, known) ← (codeHash name []).run (← hashes.get)
    hashes.set known
    lambdaTelescope body fun _ inner => do
      let code := if ← isPlain inner then none else some (toString code)
      return found.insert name { code, handsTo := (← delegate? inner).filter (· != name) }

end StudioWorker
