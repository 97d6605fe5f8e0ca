import StudioWorker.Conjecture.Table
import StudioWorker.Induction.Layers
import StudioWorker.Induction.Lemma
import StudioWorker.Induction.Library
import StudioWorker.Induction.Moves
import StudioWorker.Proof.Theories
/-! The state of a search for lemmas, and its single steps.

A tactic runs on a copy of its goal, and its outcome is remembered. So nothing is ever undone, and going over the same
ground with a greater depth costs nothing. -/
open Lean Meta
namespace StudioWorker
open Conjecture

structure Outcome where
  goals : List MVarId
  /-- The rules that the tactic's proof term rests on. -/
  used : Array Name

structure LemmaSearch.State where
  /-- The heartbeat count at which the search gives up. -/
  deadline : Nat
  proved : Array Rule := #[]
  /-- The texts of those that this search has proved, each after those that it uses. -/
  texts : Array Lemma := #[]
  /-- Every statement that was ever assumed. Nothing for one that is false, or cannot be written. -/
  rules : Std.HashMap Expr (Option Rule) := {}
  /-- For a statement that has passed the full tests, its text. -/
  tested : Std.HashMap Expr String := {}
  outcomes : Std.HashMap (Name × String) (Option Outcome) := {}
  /-- One goal for all that have the same hypotheses, names and target. -/
  goals : Std.HashMap (Expr × Array Name) MVarId := {}
  unfoldable : Std.HashMap (Array Name × Array Name) Unfoldable := {}
  /-- For a goal that `simp_all` has left, the words of that tactic. -/
  simplifiedBy : Std.HashMap Name (List String) := {}
  facts : Std.HashMap Conjecture.Term (Array Conjecture.Term) := {}
  factsOf : Std.HashMap Name (Array Expr) := {}
  strongerThan : Std.HashMap (Name × Bool) (Array Sequent) := {}

structure LemmaSearch.Context where
  canonical : Name
  /-- What a proof of the spec may unfold. -/
  ofSpec : Unfoldable
  table : Table
  headsOfType : IO.Ref (Std.HashMap Expr (Array Head))
  /-- The full tests of a closed statement. -/
  passesTests : Expr → WorkerM Bool
  state : IO.Ref LemmaSearch.State
  /-- The lemmas that are being proved, the innermost first. -/
  ancestors : List Expr := []
  /-- The functions whose code is not to be looked at, for now. -/
  folded : Array Name := #[]
  /-- Write `sorry` for a case that cannot be closed. -/
  admits : Bool := false

abbrev LemmaM := ReaderT LemmaSearch.Context WorkerM
/-- A search for a tactic script. -/
abbrev Script := OptionT LemmaM String

instance : MonadStateOf LemmaSearch.State LemmaM where
  get := do (← read).state.get
  set state := do (← read).state.set state
  modifyGet change := do (← read).state.modifyGet change

namespace LemmaSearch

/-- Thousands of heartbeats. -/
def effortLeft : LemmaM Nat := return ((← get).deadline - (← IO.getNumHeartbeats)) / 1000

/-- Work that is not a tactic, within the budget. It gives nothing if it fails. -/
def within {α : Type} (most : Nat) (work : WorkerM (Array α)) : LemmaM (Array α) := do
  let left ← effortLeft
  if left == 0 then return #[]
  return (← bounded (min most left) work).toOption.getD #[]

/-- Spend at most a share of what is left, so that one bad guess does not take it all. -/
def rationed {α : Type} (percent : Nat) (search : OptionT LemmaM α) : OptionT LemmaM α := OptionT.mk do
  let (deadline, left) := ((← get).deadline, ← effortLeft)
  modify ({ · with deadline := deadline - left * (100 - percent) * 10 })
  let found ← search.run
  modify ({ · with deadline })
  return found

def shared (goal : MVarId) : LemmaM MVarId := goal.withContext do
  let locals ← getLocalHyps
  let names ← locals.mapM fun x => do
    let name ← x.fvarId!.getUserName
    return if name.hasMacroScopes then name.eraseMacroScopes.num 0 else name
  let key := (← instantiateMVars (← mkForallFVars locals (← goal.getType)), names)
  modifyGet fun s => let (known, goals) := s.goals.getThenInsertIfNew? key goal; (known.getD goal, { s with goals })

/-- The axioms of this process that a term leads to, through the goals that it has assigned too. -/
private partial def rulesIn (term : Expr) : StateRefT NameSet MetaM Unit := do
  let term ← instantiateMVars term
  for name in term.getUsedConstants do
    if (← isLocal name) && !(← get).contains name then
      modify (·.insert name)
      (← getConstInfo name).value? (allowOpaque := true) |>.forM rulesIn
  for open_ in (term.collectMVars {}).result do
    (← getDelayedMVarAssignment? open_).forM (rulesIn <| .mvar ·.mvarIdPending)

def step (goal : MVarId) (tactic : String) (most : Nat := 1200) : OptionT LemmaM Outcome := OptionT.mk do
  if let some known := (← get).outcomes[(goal.name, tactic)]? then return known
  let left ← effortLeft
  let simplifies := tactic.startsWith "simp_all"
  if left == 0 || (simplifies && (← get).simplifiedBy[goal.name]?.any fun old => (wordsOf tactic).all old.contains) then
    return none
  let copy ← goal.withContext do freshGoal (← goal.getType)
  let outcome ← (← runTactic? copy tactic (min most left)).mapM fun goals => do
    return { goals := ← goals.mapM shared, used := (← (rulesIn (.mvar copy)).run {}).2.toArray : Outcome }
  if let (true, some { goals := [rest], .. }) := (simplifies, outcome) then
    modify fun s => { s with simplifiedBy := s.simplifiedBy.insert rest.name ("" :: wordsOf tactic) }
  if left ≥ most || outcome.isSome then
    modify fun s => { s with outcomes := s.outcomes.insert (goal.name, tactic) outcome }
  return outcome

/-- Apply `opener`, then solve every goal that it leaves. -/
def after (goal : MVarId) (opener : String) (solve : MVarId → Script) (most : Nat := 1200) : Script := do
  match ← (← step goal opener most).goals.mapM solve with
  | [] => return opener
  | [script] => return s!"{opener}\n{script}"
  | first :: others =>
    if others.all (· == first) && !first.contains '\n' then return s!"{opener} <;> {first}"
    return "\n".intercalate (opener :: (first :: others).map (s!"· {indented ·}"))

def closeWith (goal : MVarId) (tactics : List String) : Script := tactics.firstM (after goal · fun _ => failure)

/-- Go on with names for the variables that a tactic has left without. The script says so only if it uses one. -/
def withNames (goal : MVarId) (solve : MVarId → Script) : Script := do
  let [named] := (← step goal "expose_names").goals | failure
  let before := (← goal.getDecl).lctx
  let new := (← named.getDecl).lctx.foldl (init := []) fun new entry =>
    if before.usesUserName entry.userName then new else entry.userName.toString :: new
  let script ← solve named
  return if (wordsOf script).any new.contains then s!"expose_names\n{script}" else script

private def constantsOf (goal : MVarId) : MetaM (Array Name) := return (← claimsOf goal).flatMap (·.getUsedConstants)

def unfoldableIn (goal : MVarId) : LemmaM Unfoldable := do
  let roots ← (← constantsOf goal).toList.eraseDups.toArray.filterM (isTaskConstant ·)
  let { folded, canonical, ofSpec, .. } ← read
  if let some known := (← get).unfoldable[(roots, folded)]? then return known
  let reached ← reachableAround folded roots
  let names := (← bif reached.contains canonical then pure ofSpec else unfoldableAmong reached).without folded
  modify fun s => { s with unfoldable := s.unfoldable.insert (roots, folded) names }
  return names

/-- The constants of a goal, and of the code that may be unfolded in it. -/
private def mentionedIn (goal : MVarId) : LemmaM (Array Name) := do
  let env ← getEnv
  let bodies := (← unfoldableIn goal).all.filterMap fun name => (env.find? name).bind (·.value?)
  return (← constantsOf goal) ++ bodies.flatMap (·.getUsedConstants)

def withFolded {α : Type} (folded : Array Name) (search : OptionT LemmaM α) : OptionT LemmaM α :=
  withReader ({ · with folded }) search

def hasFolded (goal : MVarId) : LemmaM Bool := return (← mentionedIn goal).any (← read).folded.contains

private def listed (tactic : String) (items : Array String) : String :=
  if items.isEmpty then tactic else s!"{tactic} [{", ".intercalate items.toList}]"

/-- The proved rules that could be of use in a goal. -/
def rulesFor (goal : MVarId) (assumed : Array Rule := #[]) : LemmaM (Array Rule) := do
  let names ← unfoldableIn goal
  let proved := (← get).proved
  let fitting (present : Array Name) := proved.filter fun rule =>
    !rule.triggers.isEmpty && rule.triggers.all present.contains
  let present := (← mentionedIn goal) ++ names.all
  let brought := (fitting present ++ assumed).flatMap (·.statement.getUsedConstants)
  let latest := ((fitting (present ++ brought)).reverse.take 16).reverse
  return latest.filter (fun rule => !assumed.any (·.name == rule.name)) ++ assumed

/-- Without `recurses`, recursive definitions stay folded. -/
def simpText (goal : MVarId) (rules : Array Rule) (recurses := true) : LemmaM String := do
  let (names, env) := (← unfoldableIn goal, ← getEnv)
  let claims ← claimsOf goal
  -- `simp` would unroll a call with fuel such as 10000.
  let isLong (part : Expr) := (part.nat?).any (· > 20)
  let unrolls := ((← callsIn claims).filter fun call => (call.argumentsAt call.matched).any isLong).map (·.name)
  let guarded ← (names.recursive.filter (!unrolls.contains ·)).filterM fun name =>
    return recurses && (← recursionOf? name).any (·.isGuarded)
  let bodies := names.functions ++ names.statements |>.flatMap fun name =>
    ((env.find? name).bind (·.value?)).elim #[] (·.getUsedConstants)
  let target ← instantiateMVars (← goal.getType)
  let counts := if target.isAppOf ``List.Perm then #["List.perm_iff_count", "List.count_cons"] else #[]
  let characters := if target.eq?.any (·.1.isConstOf ``String) then #["← String.toList_inj"] else #[]
  let grows (name : Name) (position : Nat) := claims.any fun claim => Option.isSome <| claim.find? fun part =>
    part.isAppOf name && part.getAppArgs[position]?.any fun n => n.isAppOf ``HAdd.hAdd && n.hasFVar
  let ranges := (if grows ``List.range 0 then #["List.range_succ"] else #[]) ++
    if recurses && grows ``List.range' 1 then #["List.range'_concat"] else #[]
  let library := Library.simpRules ((← constantsOf goal) ++ bodies) ++ counts ++ characters ++ ranges
  let own := (names.statements ++ names.functions ++ guarded).map toString
  return listed "simp_all" (own ++ library.toList.eraseDups.toArray ++ rules.filterMap (·.forSimp))

private def grindText (goal : MVarId) (rules : Array Rule) : LemmaM String := do
  -- A lemma may bring in a function that the goal does not have.
  let brought ← unfoldableAmong (← (rules.flatMap (·.statement.getUsedConstants)).filterM fun name =>
    isTaskConstant name <&&> isRecursiveDefinition name)
  let mentioned ← mentionedIn goal
  let predicates ← mentioned.filterM fun name => isTaskConstant name <&&> isInductivePredicate name
  let names := ((← unfoldableIn goal).forGrind ++ brought.forGrind ++ predicates).toList.eraseDups.toArray
  return listed "grind" (names.map toString ++ Library.grindRules mentioned ++ rules.filterMap (·.forGrind))

private def closeUsing (goal : MVarId) (rules : Array Rule) : OptionT LemmaM (String × Array Name) := do
  let byOne (goal : MVarId) (tactics : List String) := tactics.firstM fun tactic => do
    let { goals := [], used } ← step goal tactic 800 | failure
    return (tactic, used)
  let finishers (goal : MVarId) := return (← theoryTactics goal) ++ [← grindText goal rules]
  let simplify ← simpText goal rules
  match ← OptionT.lift (step goal simplify).run with
  | some { goals := [], used } => return (simplify, used)
  | some { goals := [rest], used } =>
    let (finisher, more) ← byOne rest (← finishers rest)
    return (s!"{simplify}\n{finisher}", used ++ more)
  | _ => byOne goal (← finishers goal)

/-- Close a goal with `simp_all` and `grind`. Gives the script, and the rules that it names. -/
def finishWith (goal : MVarId) (assumed : Array Rule) : OptionT LemmaM (String × Array Rule) := do
  let rules ← rulesFor goal assumed
  let (script, used) ← closeUsing goal rules
  let needed := rules.filter (used.contains ·.name)
  (return ((← closeUsing goal needed).1, needed)) <|> pure (script, rules)

def finish (goal : MVarId) : Script := return (← finishWith goal #[]).1

end StudioWorker.LemmaSearch
