import Lean.Meta.Match.MatcherApp.Basic
import StudioWorker.Conjecture.Term
import StudioWorker.Induction.Recursion
import StudioWorker.Proof.Tactics
/-! The tactics that take a goal apart: introductions, case splits and inductions, the likeliest first. -/
open Lean Meta
namespace StudioWorker
open Conjecture

/-- A goal's target, and then its premises. -/
def claimsOf (goal : MVarId) : MetaM (Array Expr) :=
  return #[← instantiateMVars (← goal.getType)] ++ (← premisesOf goal)

private def nameOf (x : Expr) : MetaM String := return (← x.fvarId!.getUserName).toString
private def isNamed (x : Expr) : MetaM Bool := pure x.isFVar <&&> return !(← x.fvarId!.getUserName).hasMacroScopes

private def inductiveOf? (x : Expr) : MetaM (Option InductiveVal) := do
  let some name := (← whnfD (← inferType x)).getAppFn.constName? | return none
  let .inductInfo info ← getConstInfo name | return none
  return info

/-- A value of a type such as `Bool` or `Option`, with several constructors and no recursion. -/
private def isChoice (x : Expr) : MetaM Bool := isData x <&&>
  return (← inductiveOf? x).any fun info => !info.isRec && info.ctors.length > 1 && info.name != ``Int

private def namedData : MetaM (Array Expr) := do (← getLocalHyps).filterM fun x => isNamed x <&&> isData x

private def unusedNames (wanted : List Name) : MetaM String := do
  let context ← getLCtx
  let taken := wanted.foldl (init := []) fun taken name =>
    let options := name :: (List.range 20).map fun index => name.appendIndexAfter (index + 1)
    taken ++ (options.find? fun option => !context.usesUserName option && !taken.contains option).toList
  return ", ".intercalate (taken.map toString)

/-- A step that loses nothing: it names a premise's parts, substitutes, or puts a structure's fields in its place. -/
def unpacking? (goal : MVarId) (structures : Bool) : MetaM (Option String) := goal.withContext do
  for premise in (← getPropHyps).map Expr.fvar do
    let (claim, name) := (← instantiateMVars (← inferType premise), ← nameOf premise)
    if let some (_, left, right) := claim.eq? then
      if (left.isFVar && !left.occurs right) || (right.isFVar && !right.occurs left) then return "subst_vars"
    unless ← isNamed premise do continue
    if let some (_, left, right) := claim.eq? then
      if left.isAppOfArity ``List.getLast? 2 && left.appArg!.isFVar && right.isAppOf ``Option.some then
        return s!"obtain ⟨{← unusedNames [`front]}, rfl⟩ := List.getLast?_eq_some_iff.mp {name}"
    if claim.isAppOf ``And then return s!"obtain ⟨{← unusedNames [`h, `h]}⟩ := {name}"
    if claim.isAppOf ``Exists then return s!"obtain ⟨{← unusedNames [`w, `h]}⟩ := {name}"
  unless structures do return none
  let (env, claims) := (← getEnv, ← claimsOf goal)
  for x in ← namedData do
    let some info ← inductiveOf? x | continue
    let isField (part : Expr) := part.isApp && part.appArg! == x && part.getAppFn.constName?.any env.isProjectionFn
    let isUsedWhole := claims.any fun claim =>
      x.occurs (claim.replace fun part => if isField part then propType else none)
    let isOwn := (moduleOf env info.name).all (![`Init, `Std].contains ·.getRoot)
    let isUsedByFields := isOwn && isStructure env info.name && !isUsedWhole && claims.any x.occurs
    if [``Prod, ``Array].contains info.name || isUsedByFields then
      let fields := if info.name == ``Array then [`items] else (getStructureFields env info.name).toList
      return s!"obtain ⟨{← unusedNames fields}⟩ := {← nameOf x}"
  return none

/-- Splits on the variables that keep a call from unfolding. A call of one variable that a premise speaks of is left
alone: it is what an induction hypothesis is about. -/
def caseSplits (goal : MVarId) : WorkerM (Array String) := goal.withContext do
  let premises ← premisesOf goal
  let blocking ← (← callsIn (← claimsOf goal)).flatMapM fun call => do
    let arguments := (call.argumentsAt call.matched).filter (!·.hasLooseBVars)
    let built ← arguments.filterM (isConstructorApp' ·)
    let inside ← built.flatMapM fun whole => whole.getAppArgs.filterM fun part => do
      pure part.isFVar <&&> do isDefEq (← inferType part) (← inferType whole) <||> isChoice part
    unless ← needsLemmas call.name do return if built.isEmpty then #[] else arguments
    return inside ++ arguments.filter fun x => arguments.size > 1 || !premises.any (x.occurs ·)
  let env ← getEnv
  let applied := (← claimsOf goal).flatMap (partsWhere fun part => part.isApp && part.getAppFn.isConst)
  let inspected ← applied.flatMapM fun part => return (← matchMatcherApp? part).elim #[] (·.discrs)
  let defined ← applied.filterM fun part => isTaskConstant part.getAppFn.constName! <&&>
    pure ((env.find? part.getAppFn.constName!).any (·.isDefinition))
  let choices ← (defined.flatMap (·.getAppArgs)).filterM fun x => isNamed x <&&> isChoice x
  ((← (inspected ++ blocking ++ choices).filterM (isNamed ·)).toList.eraseDups.take 2).toArray.mapM fun x =>
    return s!"cases {← nameOf x}"

/-- Whether a call has an accumulator or fuel that starts at some value, or folds over a list that is computed.
Induction on a variable cannot follow such a call, so facts about it come first. -/
def hasComputedStart (goal : MVarId) : WorkerM Bool := goal.withContext do
  (← callsIn (← claimsOf goal)).anyM fun call => needsLemmas call.name <&&> do
    let arguments := call.argumentsAt call.varying
    return arguments.size > 1 && (arguments.zip call.varying).any fun (argument, position) =>
      let isStart := !call.matched.contains position || argument.isAppOf ``HAdd.hAdd || isFold call.name
      (isStart && !argument.isFVar) || arguments.count argument > 1

/-- The variables that some call changes as it recurses, or that stand for its result.
An induction hypothesis must hold for all their values. -/
private def generalising (calls : Array Call) (claims targets : Array Expr) : MetaM String := do
  let results := (claims.extract 1).filterMap fun claim => claim.eq?.bind fun (_, left, right) =>
    if calls.any (·.term == left) then some right else none
  let lookups := claims.flatMap (partsWhere fun part => [``GetElem?.getElem?, ``GetElem?.getElem!].any part.isAppOf)
  let changed := (calls.filter (·.varying.size > 1)).flatMap (fun call => call.argumentsAt call.varying) ++
    lookups.map (·.appArg!) ++ results
  let others ← (← namedData).filterM fun y => do
    if targets.contains y || !changed.any (·.containsFVar y.fvarId!) then return false
    targets.allM fun x => return !(← localDeclDependsOn (← x.fvarId!.getDecl) y.fvarId!) &&
      !(← localDeclDependsOn (← y.fvarId!.getDecl) x.fvarId!)
  if others.isEmpty then return "" else return s!" generalizing {" ".intercalate (← others.toList.mapM nameOf)}"

/-- A variable suits induction where calls take it apart, and not where they pass it on. -/
private def suitability (calls : Array Call) (x : Expr) : Int :=
  calls.foldl (init := 0) fun score call =>
    if (call.argumentsAt call.matched).contains x then score + 2
    else if call.term.getAppArgs.contains x then score - 1 else score

private def byFunction (calls : Array Call) (claims : Array Expr) : WorkerM (Array (Int × String)) :=
  calls.filterMapM fun call => do
    let targets := call.argumentsAt call.varying
    if call.term.hasLooseBVars || call.term.getAppNumArgs != call.arity || !(← isTaskConstant call.name) then
      return none
    let fixed := call.term.getAppArgs.filter fun argument => targets.any (·.occurs argument)
    unless (← targets.allM (isNamed ·)) && targets.toList.eraseDups.length == fixed.size do return none
    let score := (targets.map (suitability calls)).foldl max 1 + if call.term.occurs claims[0]! then 1 else 0
    return some (2 * score + 1, s!"fun_induction {← oneLine call.term}{← generalising calls claims targets}")

private def byStructure (calls : Array Call) (claims : Array Expr) : MetaM (Array (Int × String)) := do
  (← namedData).flatMapM fun x => do
    let some info ← inductiveOf? x | return #[]
    let counts := claims.any fun claim => claim.find? (fun part =>
      (part.isAppOf ``HPow.hPow && part.getAppArgs.back? == x) ||
        ([``List.range, ``List.range'].any part.isAppOf && x.occurs part)) |>.isSome
    let isMatched := counts || calls.any fun call => (call.argumentsAt call.matched).contains x
    let isFolded := calls.any fun call => isFold call.name && (call.argumentsAt call.matched).contains x
    unless info.isRec && !info.isNested && info.all.length == 1 && (x.occurs claims[0]! || isFolded) do return #[]
    unless isMatched || info.name != ``Nat do return #[]
    let (name, score) := (← nameOf x, 2 * suitability calls x + (if isMatched then 2 else 0))
    let forwards := (score, s!"induction {name}{← generalising calls claims #[x]}")
    -- A left fold over `xs ++ [x]` is one more step, so from that end its accumulator needs no generalising.
    unless calls.any fun call => call.name == ``List.foldl && call.term.appArg! == x do return #[forwards]
    let reversal := s!"obtain ⟨{name}, rfl⟩ : ∃ reversed, {name} = List.reverse reversed := ⟨{name}.reverse, by simp⟩"
    let others ← generalising (calls.map ({ · with varying := #[] })) claims #[x]
    return #[forwards, (score + 1, s!"{reversal}\ninduction {name}{others}")]

/-- Induction on a premise such as `xs.Perm ys`. -/
private def byDerivation : MetaM (Array (Int × String)) := do
  ((← getPropHyps).map Expr.fvar).filterMapM fun premise => do
    let some info ← inductiveOf? premise | return none
    let indices := (← whnfD (← inferType premise)).getAppArgs.extract info.numParams
    let suits := info.isRec && !indices.isEmpty && indices.all (·.isFVar) &&
      ![``List.Mem, ``Nat.le, ``List.Pairwise].contains info.name
    if suits && (← isNamed premise) then return some (6, s!"induction {← nameOf premise}") else return none

def inductions (goal : MVarId) : WorkerM (Array String) := goal.withContext do
  let claims ← claimsOf goal
  let calls ← callsIn claims
  let ranked (found : Array (Int × String)) := (found.toList.eraseDups.mergeSort (·.1 ≥ ·.1)).toArray
  let all := (ranked (← byFunction calls claims)).take 2 ++ (ranked (← byStructure calls claims)).take 2 ++
    (← byDerivation)
  -- A variable that the calls only pass on is no use.
  return ((ranked all).filter (·.1 ≥ 0)).map (·.2)

end StudioWorker
