import StudioWorker.Induction.Search
import StudioWorker.Requests.Test
/-! The deep search for a proof of one spec, from a pool of the task's lemmas. -/
open Lean Meta
namespace StudioWorker
open Conjecture LemmaSearch

structure DiscoverRequest where
  spec : Name
  /-- The names of new lemmas end in this, so that no two specs give the same name. -/
  suffix : String
  /-- Proved already, each after those that it uses. -/
  pool : Array Lemma
  options : SamplingOptions
  /-- Thousands of heartbeats. -/
  effort : Nat
  deriving FromJson

structure Discovery where
  /-- It is only a hint until `checkProof` has given it to the kernel. -/
  script : Option String
  /-- Failing that, how far the search got: a script with `sorry` for each goal that is left. -/
  sketch : String
  /-- Those that were proved on the way, whether or not they helped. -/
  lemmas : Array Lemma
  /-- For each of those, the functions that a goal must lead to for it to help. -/
  triggers : Array (Array Name)
  deriving ToJson

private def deepest : Nat := 3

private unsafe def passesTests (harness : Harness) (options : SamplingOptions) (statement : Expr) : WorkerM Bool := do
  -- Generalising can part `xs[i]'h` from its proof, and the code would then read past the end of `xs`.
  unless ← withLCtx {} {} (isTypeCorrect statement) do return false
  let outcome ← bounded 4000 <| withLCtx {} {} do
    let program ← harness.compileClaim (.lam `impl harness.repoImpl statement .default) #[]
    let stages := (allStages.take 4).map fun stage => { stage with quota := stage.quota / 3 }
    harness.sampleReference program options (← reachable statement.getUsedConstants) 0 #[] fun formula =>
      { options.search formula with stages, effort := options.effort / 8, careful := false }.run
  return outcome.toOption.all fun result => result.counterexample.isNone && result.suspect.isNone

/-- A name from the functions that a statement is about, outermost first. -/
private def titleOf (statement : Expr) : WorkerM String := do
  let claim := statement.getForallBody
  let subject := (claim.eq?.map (·.2.1) <|> claim.iff?.map (·.1)).getD claim
  let names := (partsWhere (fun part => part.isApp && part.getAppFn.isConst) subject).map (·.getAppFn.constName!)
  let telling ← names.filterM fun name => pure (name == ``Membership.mem) <||> do
    let info ← getConstInfo name
    return !(← isProjectionFn name) && !(← isMatcher name) && (← isClass? info.type.getForallBody).isNone &&
      !info.isCtor && !(info.type.getForallBody.isSort && !info.type.getForallBody.isProp)
  let words := (telling.toList.map (·.getString!.decapitalize)).eraseDups.take 3
  return if words.isEmpty then "step" else "_".intercalate words

/-- Put lasting names for the numbered ones. -/
private def lastingNames (request : DiscoverRequest) (lemmas : Array Lemma) : WorkerM (String → String) := do
  let env ← getEnv
  let mut names : Array (Name × Name) := #[]
  for lemma in lemmas do
    let base := Name.mkSimple s!"{← titleOf (← getConstInfo lemma.name).type}_for_{request.suffix}"
    let options := base :: (List.range 200).map fun index => base.appendIndexAfter (index + 2)
    let isFree (name : Name) := !names.any (·.2 == name) && !request.pool.any (·.name == name) && !env.contains name
    names := names.push (lemma.name, (options.find? isFree).getD lemma.name)
  return fun text => names.foldl (fun text (old, new) => text.replace old.toString new.toString) text

private def addProved (name : Name) (statement : Expr) (text : Option Lemma) : LemmaM Unit := do
  if (← get).rules.contains statement then return
  for rule in ← within 3000 (return #[← Rule.assume name statement]) do
    if rule.triggers.isEmpty then return
    modify fun s => { s with proved := s.proved.push rule, rules := s.rules.insert statement rule
                             texts := s.texts ++ text.toArray }

private def addWritten (statement : Expr) (text script : String) : LemmaM Unit := do
  let name := Name.mkSimple s!"lemma{10000 + (← get).rules.size}"
  addProved name statement (some { name, statement := text, script })

private def elaborated (text : String) : LemmaM (Array Expr) := within 2000 (return #[← elaborateText text none])

/-- Take in a lemma of the pool. One that says `spec canonical` gives corollaries, with more and more unfolded. -/
private def takeIn (harness : Harness) (lemma : Lemma) : LemmaM Unit := do
  for statement in ← elaborated lemma.statement do
    unless statement.isApp && statement.appArg!.isConstOf harness.canonical.constName! do
      return ← addProved lemma.name statement none
    let names ← harness.unfoldable statement.appFn!.constName!
    let all ← names.functions.filterM (isSubstantial ·)
    let some opened := (← step (← freshGoal statement) s!"simp only {nameList names.statements}" |>.run) | return
    let inner ← innerFunctions (← opened.goals.toArray.flatMapM (claimsOf ·))
    for folded in [all, inner].eraseDupsBy (·.size == ·.size) do
      let rules := nameList (names.statements ++ (names.without folded).functions)
      let some { goals := [goal], .. } ← (step (← freshGoal statement) s!"simp {rules}" 400).run | continue
      let unfolded ← instantiateMVars (← goal.getType)
      for text in ← within 2000 (return (← statementText? unfolded).toArray) do
        addWritten unfolded text s!"simpa {rules} using {lemma.name}"

private def takeInLibrary (support : Array Name) : LemmaM Unit := do
  let env ← getEnv
  for (text, script) in Library.missingLemmas ((support.filterMap env.find?).flatMap (directDependencies env)) do
    (← elaborated text).forM (addWritten · text script)

unsafe def discover (request : DiscoverRequest) : WorkerM Discovery := do
  let harness ← findHarness
  let ofSpec ← harness.unfoldable request.spec
  let statement := mkApp (← lowestConst request.spec) harness.canonical
  let deadlineAfter (effort : Nat) : BaseIO Nat := return (← IO.getNumHeartbeats) + effort * 1000
  let context : LemmaSearch.Context := {
    canonical := harness.canonical.constName!, ofSpec, headsOfType := ← IO.mkRef {}
    table := ← Table.new (← literalsOf (← harness.supportOf request.spec) #[]) (400 * request.effort)
    passesTests := passesTests harness request.options
    state := ← IO.mkRef { deadline := ← deadlineAfter request.effort } }
  let search : LemmaM Discovery := do
    request.pool.forM (takeIn harness)
    takeInLibrary (← harness.supportOf request.spec)
    let goal ← freshGoal statement
    let attempt (depth : Nat) := after goal s!"simp only {nameList ofSpec.statements}" (proveStatement depth) 4000
    let script ← (rationed 28 (attempt 0) <|> (List.range' 1 deepest).firstM attempt).run
    let deadline ← deadlineAfter 1500
    modify ({ · with deadline })
    let sketch ← if script.isSome then pure none else withReader ({ · with admits := true }) (attempt 0).run
    let lemmas := (← get).texts
    let proved := (← get).proved
    let triggers := lemmas.map fun lemma =>
      (proved.find? (·.name == lemma.name)).elim #[] (·.triggers.filter (!isFold ·))
    let rename ← lastingNames request lemmas
    return { script := script.map rename, sketch := rename (sketch.getD "sorry"), triggers
             lemmas := lemmas.map fun lemma =>
               { lemma with name := (rename lemma.name.toString).toName, script := rename lemma.script } }
  -- The kernel will see the finished proof.
  withOptions (·.setBool `debug.skipKernelTC true) (search.run context)

end StudioWorker
