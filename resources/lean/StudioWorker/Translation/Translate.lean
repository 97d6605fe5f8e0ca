import StudioWorker.Translation.Quantifiers
import StudioWorker.Translation.Predicates
/-! Turn a proposition into a term of type `Formula`. -/
open Lean Meta
namespace StudioWorker

/-- Whether a formula has variables that deserve samples of their own. -/
private partial def hasOpenVariables (formula : Expr) : Bool :=
  match_expr formula with
  | Formula.forAll _ _ _ domain body =>
    !(domain.isAppOf ``Domain.among || domain.isAppOf ``Domain.between) || hasOpenVariables body.bindingBody!
  | Formula.and separately _ _ => separately == toExpr true
  | Formula.implies _ conclusion => hasOpenVariables conclusion.bindingBody!
  | Formula.instance _ => true
  | Formula.clause _ body => hasOpenVariables body
  | _ => false

/-- The data that a comparison is about: its sides, and the arguments of a side that is just a test. -/
private partial def comparedTerms (proposition : Expr) : MetaM (Array Expr) := do
  if let some (_, test, outcome) := proposition.eq? then
    if outcome.isConstOf ``Bool.true || outcome.isConstOf ``Bool.false then return #[test] ++ (← comparedTerms test)
  proposition.getAppArgs.filterM fun argument => do
    if !argument.hasFVar && argument.getAppFn.isConst && (← isConstructorApp argument) then return false
    if argument.isFVar || (← isTypeFormer argument) || (← isProof argument) then return false
    let type ← inferType argument
    return (← isClass? type).isNone && !(← whnfD type).isForall

mutual
unsafe def translate (proposition : Expr) : TranslateM Expr := withIncRecDepth do
  let proposition := exposeHead proposition
  let later (part : Expr) := delayed <$> translate part
  let branch (part : Expr) := do delayed <$> asClause (← translate part)
  if proposition.isForall then return ← quantify translate false {} [] proposition
  match_expr proposition with
  | True => return mkConst ``Formula.trivial
  | And left right =>
    let (left, right) := (← translate left, ← translate right)
    let separately := hasOpenVariables left || hasOpenVariables right
    return mkApp3 (mkConst ``Formula.and) (toExpr separately) (delayed left) (delayed right)
  | Or left right => return mkApp2 (mkConst ``Formula.or) (← later left) (← later right)
  | Not body => return mkApp (mkConst ``Formula.not) (← translate body)
  | Ne _ left right => translate (mkNot (← mkEq left right))
  | Iff left right => return mkApp2 (mkConst ``Formula.iff) (← translate left) (← translate right)
  | Exists _ _ => return mkApp (mkConst ``Formula.not) (← quantify translate true {} [proposition] (mkConst ``False))
  | ite _ condition _ yes no =>
    return mkApp3 (mkConst ``Formula.ite) (← translate condition) (← branch yes) (← branch no)
  | dite _ condition _ yes no =>
    let (yes, no) := (yes.beta #[assumed condition], no.beta #[assumed (mkNot condition)])
    return mkApp3 (mkConst ``Formula.ite) (← translate condition) (← branch yes) (← branch no)
  | _ => translateAtom proposition

private unsafe def translateAtom (proposition : Expr) : TranslateM Expr := do
  if let some (type, left, right) := proposition.eq? then
    if ← isPropFormerType type then
      return ← translate (← forallTelescopeReducing type fun xs _ => mkForallFVars xs (mkIff (left.beta xs) (right.beta xs)))
  if let some matcher ← matchMatcherApp? proposition (alsoCasesOn := true) then
    if matcher.remaining.isEmpty then return ← translateMatch matcher
  if let some unfolded ← unfoldHelper? proposition then return ← translate unfolded
  if let some procedure ← decisionProcedure? proposition then
    return ← explained proposition (mkApp (mkConst ``Formula.decided) (mkApp2 (mkConst ``Decidable.decide) proposition procedure))
  if let some (type, left, right) := proposition.eq? then
    let carrier ← carrierOf type
    let shape ← shapeIdOf translate carrier.type
    let (left, right) := (← boxed (← carrier.ofValue left), ← boxed (← carrier.ofValue right))
    return ← explained proposition (mkApp3 (mkConst ``Formula.equal) (toExpr shape) left right)
  explained proposition (← translateDefinition proposition)

private unsafe def translateMatch (matcher : MatcherApp) : TranslateM Expr := do
  let motive ← lambdaTelescope matcher.motive fun xs _ => mkLambdaFVars xs formulaType
  let alts ← (matcher.alts.zip matcher.altNumParams).mapM fun (alternative, arity) => do
    forallBoundedTelescope (← inferType alternative) arity fun xs _ =>
      do mkLambdaFVars xs (← translate (alternative.beta xs))
  return { matcher with motive, alts }.toExpr

private unsafe def translateDefinition (proposition : Expr) : TranslateM Expr := do
  if let .const name levels := proposition.getAppFn then
    if let .inductInfo info ← getConstInfo name then return ← recursivePredicate translate proposition (inversion info)
    if ← isRecursiveDefinition name then
      if let some equation ← getUnfoldEqnFor? name then
        return ← recursivePredicate translate proposition fun applied =>
          return (← instantiateForall (← inferType (mkConst equation levels)) applied.getAppArgs).appArg!
    if let some unfolded ← unfoldDefinition? proposition then return ← translate unfolded
  let reduced ← whnfCore proposition
  if reduced != proposition then return ← translate reduced
  if let some field ← reduceProj? proposition.getAppFn then return ← translate (field.beta proposition.getAppArgs)
  throwError "the predicate `{proposition.getAppFn}` cannot be run"

private unsafe def explained (proposition formula : Expr) : TranslateM Expr := do
  unless (← read).explain do return formula
  let isWiring := (← read).isWiring
  let parts ← observations translate ((← comparedTerms proposition).filter (!isWiring ·))
  return mkApp3 (mkConst ``Formula.explained) (toExpr (← (← read).display proposition)) parts formula
end

end StudioWorker
