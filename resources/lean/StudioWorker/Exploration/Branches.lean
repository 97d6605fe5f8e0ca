import StudioWorker.Mutation.Code
import StudioWorker.Spelling
/-! A copy of an API's code that notes which branches it takes, and how near it came to the others. -/
open Lean Meta
namespace StudioWorker

structure Branch where
  definition : Name
  /-- What must hold for it to be taken. -/
  condition : MetaM String

private def asInt? (type term : Expr) : MetaM (Option Expr) := do
  let name := (← whnfD type).getAppFn.constName?.getD .anonymous
  if name == ``Int then return term
  if name == ``Nat then return mkApp (mkConst ``Int.ofNat) term
  unless [``UInt8, ``UInt16, ``UInt32, ``UInt64, ``Char].contains name do return none
  return mkApp (mkConst ``Int.ofNat) (mkApp (mkConst (name ++ `toNat)) term)

/-- A number that shrinks as a condition, which does not come out as `wanted`, gets nearer to doing so. -/
private partial def gapTo (wanted : Bool) (condition : Expr) : MetaM (Option Expr) := do
  let joined (needsBoth : Bool) (left right : Expr) : MetaM (Option Expr) := do
    let (left, right) := (← gapTo wanted left, ← gapTo wanted right)
    return (mkApp2 (mkConst (if needsBoth then ``Nat.add else ``Nat.min)) <$> left <*> right) <|> left <|> right
  let measured (measure : Name) (type a b : Expr) (shift : Int := 0) : MetaM (Option Expr) := do
    let (some a, some b) := (← asInt? type a, ← asInt? type b) | return none
    return mkApp2 (mkConst measure) (if shift == 0 then a else mkIntAdd a (toExpr shift)) b
  let equal (wanted : Bool) (type a b : Expr) := if wanted then measured ``Steps.apart type a b else pure none
  let below (isStrict : Bool) (type a b : Expr) :=
    if wanted then measured ``Steps.excess type a b (if isStrict then 1 else 0)
    else measured ``Steps.excess type b a (if isStrict then 0 else 1)
  match_expr condition.consumeMData with
  | And a b => joined wanted a b
  | Bool.and a b => joined wanted a b
  | Or a b => joined (!wanted) a b
  | Bool.or a b => joined (!wanted) a b
  | Not a => gapTo (!wanted) a
  | Bool.not a => gapTo (!wanted) a
  | Decidable.decide a _ => gapTo wanted a
  | Eq type a b => if b.isConstOf ``Bool.true then gapTo wanted a else equal wanted type a b
  | BEq.beq type _ a b => equal wanted type a b
  | Ne type a b => equal (!wanted) type a b
  | bne type _ a b => equal (!wanted) type a b
  | LT.lt type _ a b => below true type a b
  | LE.le type _ a b => below false type a b
  | GT.gt type _ a b => below true type b a
  | GE.ge type _ a b => below false type b a
  | _ => return none

private abbrev Marking := StateRefT (Array Branch) MetaM

private def newBranch (definition : Name) (condition : MetaM String) : Marking Nat := do
  let (context, instances) := (← getLCtx, ← getLocalInstances)
  let condition := withLCtx context instances (plain <$> condition)
  modifyGet fun known => (known.size, known.push { definition, condition })
where
  /-- Without the marks that Lean gives to variables which the source leaves unnamed. -/
  plain (text : String) := String.ofList (text.toList.filter fun letter => !"✝¹²³⁴⁵⁶⁷⁸⁹".contains letter)

/-- Put the mark inside the first `arity` binders of a branch. -/
private def marked (code : Expr) (arity branch rival : Nat) (gap : Option Expr := none) : MetaM Expr := do
  forallBoundedTelescope (← inferType code) arity fun xs type => do
    let rest := Expr.lam `_ (mkConst ``Bool) (code.beta xs) .default
    let arguments := #[type, mkRawNatLit branch, mkRawNatLit rival, gap.getD (mkRawNatLit 0), rest]
    mkLambdaFVars xs (mkAppN (mkConst ``Steps.taking [← getLevel type]) arguments)

/-- The patterns of one alternative of a `match`, which its matcher's type has. -/
private def patternsText (matcher : MatcherApp) (index : Nat) : MetaM String := do
  let type ← inferType (mkAppN (mkConst matcher.matcherName matcher.matcherLevels.toList) matcher.params)
  forallTelescope type fun xs _ => do
    forallTelescope (← inferType xs[1 + matcher.discrs.size + index]!) fun _ result => do
      let joined (terms : Array Expr) := return ", ".intercalate (← terms.toList.mapM (oneLine ·))
      return s!"`{← joined matcher.discrs}` matches `{← joined result.getAppArgs}`"

private def markBranches (name : Name) (body : Expr) : Marking Expr :=
  Meta.transform body
    (pre := fun term => return if (← isProof term) || (← isTypeFormer term) then .done term else .continue)
    (post := fun term => do
      let arguments := term.getAppArgs
      let fork (condition : Expr) (first arity : Nat) : Marking TransformStep := do
        let shown := if let some (_, test, .const ``Bool.true _) := condition.eq? then test else condition
        let yes ← newBranch name do return s!"`{← oneLine shown}` holds"
        let no ← newBranch name do return s!"`{← oneLine shown}` fails"
        -- Measuring a recursive call would repeat it.
        let gap (wanted : Bool) :=
          if condition.getUsedConstants.contains name then pure none else gapTo wanted condition
        let arguments := arguments.set! first (← marked arguments[first]! arity yes no (← gap false))
        let arguments := arguments.set! (first + 1) (← marked arguments[first + 1]! arity no yes (← gap true))
        return .done (mkAppN term.getAppFn arguments)
      if term.isAppOf ``ite && arguments.size ≥ 5 then return ← fork arguments[1]! 3 0
      if term.isAppOf ``dite && arguments.size ≥ 5 then return ← fork arguments[1]! 3 1
      if term.isAppOf ``cond && arguments.size ≥ 4 then return ← fork arguments[1]! 2 0
      let some matcher ← matchMatcherApp? term | return .done term
      if matcher.alts.size < 2 then return .done term
      let alts ← matcher.alts.mapIdxM fun index alternative => do
        let branch ← newBranch name (patternsText matcher index)
        marked alternative matcher.altNumParams[index]! branch branch
      return .done { matcher with alts }.toExpr)

/-- The marked copy of an API, and its branches. Nothing if it has none.

Instances and `partial` definitions are not copied. What they call runs unmarked, so its branches are left out. -/
def withMarkedBranches (reference : Expr) : WorkerM (Option (Expr × Array Branch)) := do
  let env ← getEnv
  let reached ← reachable reference.getUsedConstants
  let (written, others) := (← reached.filterM fun name => do
      let some (.defnInfo info) := env.find? name | return false
      return (rangesOf env name).isSome && !env.isProjectionFn name && info.safety == .safe && !(← isInstance name)
        && !(← isTypeFormerType info.type) && !(← isProp info.type) && (Compiler.getImplementedBy? env name).isNone,
    ← reached.filterM fun name => return (← isInstance name) || env.find? name matches some (.opaqueInfo _))
  let unmarked ← reachable (others ++ written.extract 30)
  let copied := written.filter (!unmarked.contains ·)
  let marking := copied.mapM fun name =>
    return (name, ← markBranches name (withPlainNames (writtenBody? env name).get!))
  let (bodies, branches) ← (marking.run #[] : MetaM _)
  if branches.isEmpty then return none
  -- The proofs in the copies still speak of the originals, which matters to the kernel and not to the compiler.
  withOptions (debug.skipKernelTC.set · true) do return (← copyDefinitions bodies reference, branches)

end StudioWorker
