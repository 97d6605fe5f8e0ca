import StudioWorker.Translation.Context
/-! Recursive and inductive predicates, as local fixpoints. -/
open Lean Meta
namespace StudioWorker

private def isStatic (argument : Expr) : MetaM Bool := do
  let type ← inferType argument
  return (← isTypeFormerType type) || (← isClass? type).isSome

/-- Apply `head` to the static arguments as they are, and to a new variable for each of the others. -/
private def generalise (head : Expr) (variables : Array Expr) (next : Expr → Array Expr → TranslateM Expr) :
    List (Expr × Bool) → TranslateM Expr
  | [] => next head variables
  | (argument, true) :: rest => generalise (mkApp head argument) variables next rest
  | (_, false) :: rest => do
    withLocalDeclD `x (← whnfD (← inferType head)).bindingDomain! fun x =>
      generalise (mkApp head x) (variables.push x) next rest

/-- Translate an application of a predicate whose definition, given by `unfold`, may mention it again. -/
def recursivePredicate (translate : Translator) (proposition : Expr) (unfold : Expr → MetaM Expr) : TranslateM Expr := do
  let name := proposition.getAppFn.constName!
  let arguments ← proposition.getAppArgs.mapM fun argument => return (argument, ← isStatic argument)
  let (static, dynamic) := arguments.partition (·.2)
  let staticArguments := static.map (·.1)
  let call (f : Expr) := mkApp (mkConst ``Formula.unfold) (delayed (mkAppN f (dynamic.map (·.1))))
  for known in (← read).predicates do
    if known.name == name then
      if ← (known.staticArguments.zip staticArguments).allM fun (a, b) => isDefEq a b then
        return call (mkApp known.self (mkConst ``Unit.unit))
  if (← read).predicates.length > 8 then throwError "the predicate `{name}` recurses at ever new types"
  call <$> generalise proposition.getAppFn #[] (next := fun applied variables => do
    let type ← mkForallFVars variables formulaType
    withLocalDeclD `self (← mkArrow (mkConst ``Unit) type) fun self => do
      let body ← withReader (fun context => { context with predicates := { name, staticArguments, self } :: context.predicates }) do
        translate (← unfold applied)
      return mkApp2 (mkConst ``fixpoint) type (← mkLambdaFVars (#[self] ++ variables) body)) arguments.toList

/-- An inductive predicate holds when one of its constructors applies. -/
def inversion (info : InductiveVal) (proposition : Expr) : MetaM Expr := do
  let arguments := proposition.getAppArgs
  let cases ← info.ctors.mapM fun name => do
    let constructor := mkAppN (mkConst name proposition.getAppFn.constLevels!) (arguments.extract 0 info.numParams)
    forallTelescope (← inferType constructor) fun fields result => do
      let equations ← ((arguments.zip result.getAppArgs).extract info.numParams).toList.mapM fun (a, b) => mkEq a b
      -- Equations first: they are cheap, and they stop a recursion that cannot succeed.
      let (proofs, data) := (← fields.filterM (isProof ·), ← fields.filterM (not <$> isProof ·))
      let premises ← proofs.toList.mapM inferType
      let independent := !(equations ++ premises).any (·.hasAnyFVar (proofs.contains <| .fvar ·))
      let (bound, body) := if independent then (data, equations ++ premises) else (fields, equations)
      bound.foldrM (init := mkAndN body) fun field body => do mkAppM ``Exists #[← mkLambdaFVars #[field] body]
  return cases.foldr mkOr (mkConst ``False)

end StudioWorker
