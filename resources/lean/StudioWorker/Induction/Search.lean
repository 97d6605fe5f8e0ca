import StudioWorker.Conjecture.Facts
import StudioWorker.Conjecture.Generalise
import StudioWorker.Conjecture.Vocabulary
import StudioWorker.Induction.Products
import StudioWorker.Induction.Steps
/-! Proof by induction that finds its own lemmas.

Where a case is stuck, facts about its calls and stronger forms of it are conjectured, and tested. A fact is proved only
once it is seen to help. `depth` is how many lemmas may be under way, one inside the other. -/
open Lean Meta
namespace StudioWorker.LemmaSearch
open Conjecture

private def mostFacts : Nat := 14

/-- The rule for a statement, unless it is known to be false. Its name has a fixed width, to be replaced at the end. -/
private def ruleFor (statement : Expr) : OptionT LemmaM Rule := OptionT.mk do
  if let some known := (← get).rules[statement]? then return known
  let name := Name.mkSimple s!"lemma{10000 + (← get).rules.size}"
  let rule := (← within 3000 (return #[← withLCtx {} {} (Rule.assume name statement)]))[0]?
  modify fun s => { s with rules := s.rules.insert statement rule }
  return rule

private def isProved (rule : Rule) : LemmaM Bool := return (← get).proved.any (·.name == rule.name)

/-- A rule's text, if it passes the tests that a spec would have to. -/
private def testedText (rule : Rule) : OptionT LemmaM String := OptionT.mk do
  if let some text := (← get).tested[rule.statement]? then return text
  if ((← get).rules[rule.statement]?.join).isNone || (← effortLeft) < 300 then return none
  let passesTests := (← read).passesTests
  let passes := (← within 6000 (return #[← passesTests rule.statement])).contains true
  let text := (← within 6000 do if passes then return (← statementText? rule.statement).toArray else return #[])[0]?
  modify fun s => match text with
    | some text => { s with tested := s.tested.insert rule.statement text }
    | none => { s with rules := s.rules.insert rule.statement none }
  return text

private def factsFor (goal : MVarId) : LemmaM (Array Rule) := goal.withContext do
  unless (← get).factsOf.contains goal.name do
    let { table, headsOfType, .. } ← read
    let patterns ← within 1000 do let sequent ← sequentOf goal; patternsIn (#[sequent.conclusion] ++ sequent.premises)
    let vocabulary ← if patterns.isEmpty then pure #[] else within 3000 do vocabularyOf headsOfType (← claimsOf goal)
    let mut (facts, settled) : Array Conjecture.Term × Array Conjecture.Term := (#[], #[])
    for pattern in patterns do
      -- What is said of `f (g x)` follows, if `g x` can be rewritten.
      if pattern.parts.any fun part => settled.any part.isInstanceOf then continue
      unless (← get).facts.contains pattern do
        let found ← within 4000 (factsAbout table vocabulary pattern)
        modify fun s => { s with facts := s.facts.insert pattern found }
      let found := (← get).facts.getD pattern #[]
      facts := facts ++ found
      if let some (left, right) := found[0]?.bind (·.sides?) then
        if left == pattern && (← rewritesTo left right) then settled := settled.push pattern
    let statements ← within 1000 (return (← facts.toList.mapM (·.statement)).eraseDups.toArray)
    modify fun s => { s with factsOf := s.factsOf.insert goal.name statements }
  let ancestors := (← read).ancestors
  let statements := (((← get).factsOf.getD goal.name #[]).filter (!ancestors.contains ·)).take mostFacts
  (← statements.filterMapM (ruleFor · |>.run)).filterM (notM <| isProved ·)

private def strongerThan (goal : MVarId) (atStart : Bool) : LemmaM (Array Sequent) := goal.withContext do
  if let some known := (← get).strongerThan[(goal.name, atStart)]? then return known
  let table := (← read).table
  let rules := (← rulesFor goal).filter fun rule =>
    !rule.statement.getForallBody.isEq || rule.statement.getForallBody.appArg! == toExpr true
  let found ← within 5000 do
    let sequent ← sequentOf goal
    let calls ← callsIn (← claimsOf goal)
    let (known, values) ← ((← rules.flatMapM (·.instancesIn calls)).mapM termOf).run sequent.values
    let general ← generalisations table { sequent with values } known
    unless atStart do return general.take 3
    return (← strengthenings table goal).take 3 ++ (general.filter (·.values.size > values.size)).take 1
  modify fun s => { s with strongerThan := s.strongerThan.insert (goal.name, atStart) found }
  return found

/-- Close a goal with a lemma of which it is an instance. -/
private def conclude (goal : MVarId) (rule : Rule) (sequent : Sequent) : Script :=
  let byApplying := closeWith goal [s!"apply {rule.name}", s!"apply {rule.name} <;> assumption"]
  byApplying <|> (·.1) <$> finishWith goal #[rule] <|> do
    let values ← goal.withContext (sequent.claim.variables.mapM (oneLine <| sequent.exprOf ·))
    let use := " ".intercalate (s!"have := {rule.name}" :: values.toList.map asArgument)
    after goal use fun goal => closeWith goal ["grind"] <|> finish goal

private def admitted (goal : MVarId) : Script := do
  guard (← read).admits
  let lines := ((← ppGoal goal).pretty 100).splitOn "\n"
  return "\n".intercalate (lines.map (s!"-- {·}") ++ ["sorry"])

private def introduction? (goal : MVarId) : LemmaM (Option String) := goal.withContext do
  let target ← instantiateMVars (← goal.getType)
  if target.consumeMData.isForall then return s!"intro {" ".intercalate ((← binderNames target).toList.map toString)}"
  return none

/-- Go on from what a tactic leaves, or from the goal itself if the tactic does nothing. -/
private def afterTrying (goal : MVarId) (tactic : String) (solve : MVarId → Script) (most : Nat := 1200) : Script := do
  match ← OptionT.lift (step goal tactic most).run with
  | some outcome => if outcome.goals == [goal] then solve goal else after goal tactic solve
  | none => solve goal

private def byWitness (goal : MVarId) (solve : MVarId → Script) : Script := do
  guard ((← instantiateMVars (← goal.getType)).isAppOf ``Exists)
  let { table, headsOfType, .. } ← read
  let found ← within 3000 <| goal.withContext do
    (← witnesses table goal (← vocabularyOf headsOfType (← claimsOf goal))).mapM (oneLine ·)
  found.toList.firstM fun witness => after goal s!"refine ⟨{witness}, ?_⟩" solve

private def byProducts (goal : MVarId) : Script := do
  let withFacts (goal : MVarId) : Script := do
    let some facts := (← within 500 (return (← nonlinearFacts? goal).toArray))[0]? | failure
    after goal facts fun goal => closeWith goal ["omega", "grind"]
  let some naming := (← within 500 (return (← namedPowers? goal).toArray))[0]? | withFacts goal
  after goal naming withFacts

mutual
/-- Prove a conjecture, and add it to the pool. -/
partial def establish (depth : Nat) (rule : Rule) : OptionT LemmaM Unit := do
  if ← isProved rule then return
  guard (!(← read).ancestors.contains rule.statement)
  let statement ← testedText rule
  let goal ← shared (← withLCtx {} {} (freshGoal rule.statement))
  let script ← withReader (fun context => { context with ancestors := rule.statement :: context.ancestors })
    (rationed 60 ((List.range (depth + 1)).firstM (proveStatement · goal)))
  modify fun s =>
    { s with proved := s.proved.push rule, texts := s.texts.push { name := rule.name, statement, script } }

/-- Prove a spec or a lemma: from other lemmas alone, or with the code of the functions that it is about. -/
partial def proveStatement (depth : Nat) (goal : MVarId) : Script := do
  let claims ← claimsOf goal
  let (all, inner) := (← foldable claims, ← innerFunctions claims)
  let byPool : Script := withFolded all do
    guard (all.size > inner.size && (← rulesFor goal).any (·.triggers.any all.contains))
    finish goal
  byPool <|> withFolded inner (prove depth goal)

/-- Prove a statement, by induction if need be. -/
partial def prove (depth : Nat) (goal : MVarId) (isSimplified := false) : Script := do
  if let some tactic ← OptionT.lift (introduction? goal) then return ← after goal tactic (prove depth · isSimplified)
  if let some tactic ← unpacking? goal isSimplified then
    if (← OptionT.lift (step goal tactic).run).any (·.goals != [goal]) then return ← after goal tactic (prove depth)
  unless isSimplified do return ← afterTrying goal (← simpText goal #[] (recurses := false)) (prove depth · true) 4000
  let target := (← instantiateMVars (← goal.getType)).consumeMData
  let isPair := target.isAppOf ``And ||
    (target.isAppOf ``Iff && (target.find? fun part => part.isForall || part.isConstOf ``Exists).isSome)
  let schemes ← within 1000 (inductions goal)
  let own ← within 500 <| goal.withContext do
    let sequent ← sequentOf goal
    let mirrored := sequent.conclusion.sides?.map fun (left, right) => { sequent with conclusion := right.equal left }
    (mirrored.toArray.push sequent).mapM (·.claim.statement)
  -- A stronger statement is the same theorem, so it is given the same depth.
  let stronger : Script := rationed 45 do guard (depth > 0); byStrengthening depth goal true
  let byLemmas : Script := do guard (depth > 0); byFacts (depth - 1) goal
  let byInduction := (schemes.take (if depth == 0 then 3 else 2)).toList.firstM fun scheme =>
    rationed 70 (after goal scheme (settle depth 3) 3000)
  let lemmasFirst := depth > 0 && (← hasComputedStart goal)
  let share := if ← hasFolded goal then 70 else 100
  -- The recursion may be in a function that is folded.
  let byUnfolding : Script := do guard (← hasFolded goal); withFolded #[] (prove depth goal)
  finish goal
    <|> rationed 85 (do guard isPair; after goal "refine ⟨?_, ?_⟩" (prove depth · true))
    <|> byWitness goal (prove depth)
    <|> withReader (fun context => { context with ancestors := own.toList ++ context.ancestors }) do
      stronger <|> if schemes.isEmpty then rationed share (settle depth 6 goal) <|> byUnfolding else
        rationed 55 (do guard lemmasFirst; byLemmas) <|> byInduction <|> byLemmas <|>
          do guard (depth == 1); settle 0 3 goal

/-- Prove a case of an induction, with at most `splits` more case splits. -/
partial def settle (depth splits : Nat) (goal : MVarId) : Script :=
  finish goal <|> do
    let script ← afterTrying goal (← simpText goal (← rulesFor goal)) fun goal =>
      admitted goal <|> unstick depth splits goal
    -- With the lemmas that were found on the way, the first steps may not be needed.
    finish goal <|> pure script

partial def unstick (depth splits : Nat) (goal : MVarId) : Script := withNames goal fun goal => do
  if let some tactic ← OptionT.lift (introduction? goal) then return ← after goal tactic (unstick depth splits)
  if [``And, ``Iff].any (← instantiateMVars (← goal.getType)).consumeMData.isAppOf then
    return ← after goal "refine ⟨?_, ?_⟩" (settle depth splits)
  let bySplitting (tactic : String) : Script := do guard (splits > 0); after goal tactic (settle depth (splits - 1))
  let byLemmas (find : Nat → MVarId → Script) : Script := do guard (depth > 0); find (depth - 1) goal
  let byCases (depth : Nat) : Script := do
    guard (splits > 1)
    ((← within 500 (caseSplits goal)).take (2 - min depth 1)).toList.firstM (after goal · (settle depth (splits - 2)))
  let byUnfolding (depth : Nat) : Script := do guard (← hasFolded goal); withFolded #[] (settle depth splits goal)
  let quickly := byCases 0 <|> byUnfolding 0
  byWitness goal (settle depth splits) <|> byProducts goal <|> rationed (if depth == 0 then 100 else 25) quickly <|> do
    if splits > 0 && (← OptionT.lift (step goal "split").run).isSome then
      return ← rationed 50 (byLemmas byFacts) <|> bySplitting "split"
    rationed 70 (byLemmas byFacts) <|> byLemmas (byStrengthening · · false) <|> bySplitting "split at *" <|>
      byCases depth <|> byUnfolding depth

partial def byStrengthening (depth : Nat) (goal : MVarId) (atStart : Bool) : Script := do
  (← strongerThan goal atStart).toList.firstM fun sequent => do
    let rule ← ruleFor (← goal.withContext sequent.claim.statement)
    establish depth rule
    conclude goal rule sequent

/-- Assume the facts, and prove those that then close the goal. Failing that, prove the equations, which may
get further. -/
partial def byFacts (depth : Nat) (goal : MVarId) : Script := do
  let mut facts ← factsFor goal
  let before := (← get).proved.size
  -- `Pairwise`, `Nodup` and the like unfold to claims about members, so other facts will need these.
  let isAboutMembers (rule : Rule) := rule.triggers.size == 1 && !rule.triggers.any isFold &&
    rule.statement.getForallBody.iff?.any (·.1.isAppOf ``Membership.mem)
  for rule in (facts.filter isAboutMembers).take 2 do discard (OptionT.lift (rationed 30 (establish 0 rule)).run)
  facts ← facts.filterM (notM <| isProved ·)
  for _ in [0:4] do
    if (← effortLeft) == 0 || facts.isEmpty then break
    let some (script, used) ← OptionT.lift (finishWith goal facts).run | break
    let some failed ← used.findM? fun rule => return (← OptionT.lift (establish depth rule).run).isNone | return script
    facts ← facts.filterM fun rule => return rule.name != failed.name && !(← isProved rule)
  let some { used, .. } ← OptionT.lift (step goal (← simpText goal (← rulesFor goal facts))).run | failure
  for rule in (facts.filter (used.contains ·.name)).take 3 do discard (OptionT.lift (establish depth rule).run)
  guard ((← get).proved.size > before)
  settle (depth + 1) 2 goal
end

end StudioWorker.LemmaSearch
