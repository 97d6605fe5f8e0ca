import StudioWorker.Translation.Compile
/-! What the parts of the translation share. -/
open Lean Meta
namespace StudioWorker

/-- A recursive predicate that is being turned into a local fixpoint. -/
structure OpenPredicate where
  name : Name
  /-- Its type, instance and predicate arguments. -/
  staticArguments : Array Expr
  self : Expr

structure Translation.Context where
  predicates : List OpenPredicate := []
  /-- Keep the text and the sides of each comparison, to show why a counterexample fails. -/
  explain : Bool := false
  display : Expr → MetaM String := oneLine
  /-- Whether a term is the implementation or one of its bundles. Their unused fields hold no real values. -/
  isWiring : Expr → Bool := fun _ => false
  /-- Counts the clauses, if they are to be numbered. -/
  clauses : Option (IO.Ref Nat) := none

/-- The state lists the variables that were bound, with their shapes. -/
abbrev TranslateM := ReaderT Translation.Context (StateRefT (Array (String × ShapeId)) WorkerM)

/-- The translation of a whole proposition. The parts take it as an argument, since it calls them. -/
abbrev Translator := Expr → TranslateM Expr

/-- Mark what is claimed under premises, so that a test can tell whether they were ever met. -/
def asClause (formula : Expr) : TranslateM Expr := do
  let (some count, []) := ((← read).clauses, (← read).predicates) | return formula
  return mkApp2 (mkConst ``Formula.clause) (toExpr (← count.modifyGet fun n => (n, n + 1))) formula

/-- Beta, zeta and metadata removal, at the head only. -/
partial def exposeHead (term : Expr) : Expr :=
  match term.consumeMData.headBeta with
  | .letE _ _ value body _ => exposeHead (body.instantiate1 value)
  | term => if term.isMData then exposeHead term else term

/-- An instance that really computes, unlike the classical one. -/
def decisionProcedure? (proposition : Expr) : MetaM (Option Expr) := do
  let .some procedure ← (try trySynthInstance (mkApp (mkConst ``Decidable) proposition) catch _ => pure .none) | return none
  let env ← getEnv
  let given := proposition.getUsedConstants
  let isClassical (name : Name) := name == ``Classical.propDecidable || (isNoncomputable env name && !given.contains name)
  return if procedure.getUsedConstants.any isClassical then none else procedure

/-- One unfolding of a non-recursive predicate of the task. -/
def unfoldHelper? (proposition : Expr) : WorkerM (Option Expr) := do
  let .const name levels := proposition.getAppFn | return none
  let some (.defnInfo info) := (← getEnv).find? name | return none
  if !(← isTaskConstant name) || (← isRecursiveDefinition name) || (← isMatcher name) || (← isProjectionFn name) then
    return none
  -- The task's own way to decide a quantified predicate beats sampling it.
  if (info.value.find? fun part => part.isForall || part.isConstOf ``Exists).isSome then
    if (← getReducibilityStatus name) != .reducible && (← decisionProcedure? proposition).isSome then return none
  return exposeHead ((info.value.instantiateLevelParams info.levelParams levels).beta proposition.getAppArgs)

/-- A type with its abbreviations unfolded, so that equal types share one shape. -/
partial def normalType (type : Expr) : MetaM Expr := do
  match ← whnfD type with
  | arrow@(.forallE _ domain body _) =>
    if body.hasLooseBVars then return arrow else return .forallE `a (← normalType domain) (← normalType body) .default
  | type =>
    let arguments ← type.getAppArgs.mapM fun argument => do
      if (← isType argument) && !(← isProp argument) then normalType argument else pure argument
    return mkAppN type.getAppFn arguments

end StudioWorker
