import StudioWorker.Conjecture.Order
import StudioWorker.Proof.Tactics
/-! A lemma as text, and as a rule for `simp` and `grind`. -/
open Lean Meta
namespace StudioWorker
open Conjecture

/-- A statement that is proved, or for now assumed. It is an axiom while the search runs. -/
structure Rule where
  name : Name
  statement : Expr
  /-- It can only be of use in a goal that leads to all of these. -/
  triggers : Array Name
  forSimp : Option String
  forGrind : Option String
  deriving Inhabited

private def reads (text : String) (statement : Expr) : WorkerM Bool := do
  let .ok again ← bounded 2000 (elaborateText text none) | return false
  let env ← getEnv
  -- A `match` that is elaborated again is another constant, at which rewriting would stop.
  let matchers (term : Expr) := term.getUsedConstants.filter (isMatcherCore env)
  return matchers again == matchers statement && (← bounded 2000 (isDefEq again statement)).toOption.getD false

/-- The plainest text that elaborates to a closed statement. -/
def statementText? (statement : Expr) : WorkerM (Option String) := withLCtx {} {} do
  let typed := [(`pp.funBinderTypes, true), (`pp.numericTypes, true), (`pp.coercions.types, true)]
  let exact := (`pp.match, false) :: (`pp.motives.all, true) :: typed
  [[], typed.take 1, typed, exact, (`pp.analyze, true) :: exact].findSomeM? fun settings => do
    let set (options : Options) := settings.foldl (fun options (name, value) => options.setBool name value) options
    let text ← withOptions (set · |>.setBool `pp.proofs true |>.setBool `pp.deepTerms true) do
      return (← ppExpr statement).pretty 110
    return if text.length < 2000 && (← reads text statement) then some text else none

private def firstThatGrindTakes (options : List String) : WorkerM (Option String) := withLCtx {} {} do
  options.findM? fun option => return (← runTactic? (← freshGoal (mkConst ``True)) s!"grind only [{option}]" 500).isSome

private def isPermutation (left right : Conjecture.Term) : Bool :=
  left.size == right.size && left.heads == right.heads && right.variables.all left.variables.contains &&
    (left.parts.map (·.isVar)) == (right.parts.map (·.isVar))

def Rule.assume (name : Name) (statement : Expr) : WorkerM Rule := do
  addDecl (.axiomDecl { name, levelParams := [], type := statement, isUnsafe := false })
  forallTelescope statement fun binders conclusion => do
    let premises ← (← binders.filterM (isProof ·)).mapM (inferType ·)
    let (claims, values) ← ((#[conclusion] ++ premises).mapM termOf).run #[]
    let claim := claims[0]!
    let covers (term : Conjecture.Term) := term.variables.size == values.size
    let symbols (term : Conjecture.Term) := (term.heads.flatMap (·.code.getUsedConstants)).filterM fun name =>
      pure ([``List.eraseDups, ``HShiftLeft.hShiftLeft].contains name) <||> needsLemmas name
    let rule (trigger : Conjecture.Term) (forSimp : Option String) (forGrind : List String) : WorkerM Rule := return {
      name, statement, triggers := ← symbols trigger, forSimp := forSimp.filter fun _ => covers trigger
      forGrind := ← firstThatGrindTakes (forGrind ++ [s!"{name}"]) }
    let heaviest ← claims.foldlM (init := claim) fun best other =>
      return if !(← symbols other).isEmpty && (other.size > best.size || !covers best) && covers other
        then other else best
    if heaviest != claim then return ← rule heaviest none [s!"→ {name}"]
    let some (left, right) := claim.sides? | rule claim s!"{name}" []
    if isPermutation left right || (← rewritesTo left right) then rule left s!"{name}" [s!"= {name}"]
    else if ← rewritesTo right left then rule right s!"← {name}" [s!"=_ {name}"]
    else rule left none [s!"= {name}"]

/-- What a rule without premises says of the calls in some terms. -/
def Rule.instancesIn (rule : Rule) (calls : Array Call) : MetaM (Array Expr) :=
  calls.filterMapM fun call => withNewMCtxDepth do
    let (arguments, _, conclusion) ← forallMetaTelescope rule.statement
    if call.term.hasLooseBVars || (← arguments.anyM (isProof ·)) then return none
    let own := partsWhere (fun part => part.isAppOf call.name && !part.hasLooseBVars) conclusion
    unless ← own.anyM (withReducible <| isDefEq · call.term) do return none
    return some (← instantiateMVars conclusion) |>.filter (!·.hasExprMVar)

end StudioWorker
