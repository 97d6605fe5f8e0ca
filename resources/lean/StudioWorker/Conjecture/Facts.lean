import StudioWorker.Conjecture.Order
import StudioWorker.Conjecture.Table
/-! Small facts about the calls that a goal is stuck on: what each equals, and what bounds it.

Each call is cut down to a *pattern*, with variables for its arguments. The pattern is then
  compared with small terms. -/
open Lean Meta
namespace StudioWorker.Conjecture

private def mostPatterns : Nat := 14
private def mostCandidates : Nat := 2500

private def choices {α : Type} (options : Array (Array α)) : Array (Array α) :=
  options.foldl (fun rows option => rows.flatMap fun row => option.map row.push) #[#[]]

/-- A term's top few heads. What is cut off is wrapped in `hole`. -/
private inductive Cut where
  | hole (term : Term)
  | kept (head : Head) (arguments : Array Cut)
  deriving Inhabited

private def cuts (term : Term) : Nat → Array Cut
  | 0 => #[]
  | depth + 1 => match term with
    | .var .. => #[]
    | .app head arguments =>
      if head.connective.isSome then #[] else
      let holes := arguments.map Cut.hole
      let oneKept := (Array.range arguments.size).flatMap fun i => (cuts arguments[i]! depth).map (holes.set! i ·)
      let allKept := arguments.map fun argument => (cuts argument depth)[0]?.getD (.hole argument)
      ((#[holes] ++ oneKept).push allKept).map (.kept head)

/-- With `shares`, equal parts become one variable. -/
private partial def Cut.pattern (shares : Bool) : Cut → StateM (Array (Term × Term)) Term
  | .kept head arguments => .app head <$> arguments.mapM (pattern shares)
  | .hole term => do
    if let (true, some (_, x)) := (shares, (← get).find? (·.1 == term)) then return x
    let x := Term.fresh term.type ((← get).map (·.2))
    modify (·.push (term, x))
    return x

private def isConstructor (env : Environment) : Term → Bool
  | .app head _ => head.isConstructor env
  | _ => false

/-- The patterns of some terms' parts that have a function without lemmas, smallest first. -/
def patternsIn (terms : Array Term) : WorkerM (Array Term) := do
  let env ← getEnv
  let parts := (terms.flatMap (·.parts)).toList.eraseDups.filter (!isConstructor env ·)
  let all := parts.flatMap fun part =>
    (cuts part 3).toList.flatMap fun cut => [false, true].map fun shares => (cut.pattern shares).run' #[] |>.run
  let wanted ← all.eraseDups.filterM fun pattern =>
    pure (pattern.variables.size ≤ 4 && pattern.size ≤ 7) <&&> pattern.heads.anyM (needsLemmas ·.name)
  return ((wanted.mergeSort (·.size ≤ ·.size)).take mostPatterns).toArray

private def applications (head : Head) (terms : Array Term) : Array Term :=
  (choices (head.inputs.map fun type => terms.filter (·.type == type))).filterMap fun arguments =>
    if arguments.toList.eraseDups.length == arguments.size && arguments.any (!·.variables.isEmpty) then
      Term.app head arguments
    else none

/-- A pattern with one of its inner heads taken out, or with a constant for a variable: a fact often speaks of that. -/
private def skeletons (pattern : Term) (constants : Array Term) : Array Term :=
  let inner := pattern.parts.extract 1
  let stripped := inner.flatMap fun part => (part.arguments.filter (·.type == part.type)).map (pattern.replace part ·)
  let started := if pattern.heads.size > 1 then #[] else pattern.variables.flatMap fun x =>
    (constants.filter (·.type == x.type)).map (pattern.replace x ·)
  (inner.filter (!·.isVar) ++ stripped ++ started).filter (!·.variables.isEmpty)

/-- Terms to compare a pattern with. -/
private structure Stock where
  atoms : Array Term
  /-- One head over atoms. -/
  simple : Array Term
  /-- Two levels of heads, of the pattern's type, with each of its variables once. -/
  nested : Array Term

private def stockFor (pattern : Term) (variables : Array Term) (vocabulary : Array Head) : Stock := Id.run do
  let functions := vocabulary.filter fun head => !head.inputs.isEmpty && !head.output.isProp
  let constants := (vocabulary.filter (·.inputs.isEmpty)).map (Term.app · #[])
  let suffixes := (functions.filter (·.name == ``List.drop)).flatMap (applications · variables)
  let atoms := variables ++ constants ++ skeletons pattern constants
  let plain := functions.flatMap (applications · (variables ++ constants ++ suffixes))
  let occurrences (term : Term) := term.parts.countP (·.isVar)
  let inner := plain.filter fun term => occurrences term == term.variables.size
  let unary := inner.filter (·.arguments.size == 1)
  let nested := (functions.filter (·.output == pattern.type)).flatMap fun head =>
    let having (terms : Array Term) := head.inputs.map fun type => terms.filter (·.type == type)
    let withOne := (Array.range head.inputs.size).flatMap fun i =>
      choices ((having variables).set! i (having inner)[i]!)
    (withOne ++ if head.inputs.size == 2 then choices (having (unary ++ variables)) else #[]).filterMap fun arguments =>
      let term := Term.app head arguments
      if occurrences term == variables.size && term.variables.size == variables.size then some term else none
  let isNew (term : Term) := !term.parts.contains pattern
  return { atoms, simple := (functions.flatMap (applications · atoms)).filter isNew, nested := nested.filter isNew }

private def bySize (terms : Array Term) : Array Term :=
  (((terms.toList.map fun term => (term.size, term)).mergeSort (·.1 ≤ ·.1)).map (·.2)).toArray

private def loops (term : Term) : WorkerM Nat := return (← term.heads.filterM (needsLemmas ·.name)).size

/-- The smallest term that a pattern equals, and the smallest that it rewrites to. -/
private def equations (table : Table) (pattern : Term) (stock : Stock) : WorkerM (Array Term) := do
  let among (terms : Array Term) :=
    table.plausible ((bySize (terms.filter (·.type == pattern.type)) |>.take mostCandidates).map pattern.equal)
  let mut found := #[]
  for terms in [stock.atoms, stock.simple, stock.nested] do
    let holding ← among terms
    if let some rule ← (holding.take 8).findM? (rewritesTo pattern ·.arguments[1]!) then return #[rule]
    -- Any other must be no larger, or have another head: `f x = f (x + 0)` says nothing of `f`.
    let isTelling (other : Term) := return (← loops other) ≤ (← loops pattern) &&
      (other.size ≤ pattern.size || other.heads[0]? != pattern.heads[0]?)
    if found.isEmpty then found := (← holding.filterM (isTelling ·.arguments[1]!)).take 2
  return found

/-- What a relation says of a pattern, where it does not say that of every value. -/
private def bounds (table : Table) (pattern : Term) (stock : Stock) (relations : Array Term → Array (Array Term)) :
    WorkerM (Array Term) := do
  let anything := Term.fresh pattern.type pattern.variables
  let telling (claims : Array Term) : WorkerM (Array Term) := do
    let holding := (← table.plausible (claims.take mostCandidates)).take 12
    holding.filterM fun claim => notM (table.holds (claim.replace pattern anything))
  let plain ← (bySize stock.simple).filterM fun term =>
    return (← loops term) == 0 && term.variables.size == pattern.variables.size
  ((relations stock.atoms).zip (relations plain)).flatMapM fun (near, far) => do
    let found ← telling near
    if found.isEmpty then return (← telling far).take 1 else return found.take 2

/-- The tests of a vocabulary as propositions: its relations, and its functions to `Bool`. -/
private def testsOf (vocabulary : Array Head) : Array (Head × (Array Term → Term)) :=
  let truth := Term.app { code := toExpr true, inputs := #[], output := mkConst ``Bool } #[]
  vocabulary.filterMap fun head =>
    if head.inputs.all (·.isConstOf ``Bool) then none
    else if head.output.isProp then some (head, .app head)
    else if head.output.isConstOf ``Bool then some (head, fun arguments => (Term.app head arguments).equal truth)
    else none

/-- How a proposition follows from, or amounts to, one or two simpler ones. -/
private def logicalFacts (table : Table) (subject : Term) (simpler : Array Term) : WorkerM (Array Term) := do
  if let some fact := (← table.plausible #[subject, subject.not])[0]? then return #[fact]
  let atoms ← (simpler.toList.eraseDups.take 14).toArray.filterM fun atom =>
    return atom != subject && (← table.plausible #[atom, atom.not]).isEmpty
  let pairs := atoms.zipIdx.flatMap fun (a, index) => (atoms.extract (index + 1)).map (a, ·)
  let joined := pairs.flatMap fun (a, b) => #[a.or b, a.and b, a.and b.not, a.not.and b]
  if let some fact := (← table.plausible ((atoms ++ atoms.map (·.not) ++ joined).map subject.iff))[0]? then
    return #[fact]
  let sufficient ← table.plausible (atoms.map (·.implies subject))
  let necessary ← table.plausible (atoms.map subject.implies)
  let either ← if necessary.isEmpty then table.plausible (pairs.map fun (a, b) => subject.implies (a.or b))
    else pure #[]
  let either ← (either.take 4).filterM fun fact => notM (table.holds fact.arguments[1]!)
  let otherwise ← table.plausible (atoms.map subject.not.implies)
  return sufficient.take 3 ++ necessary.take 2 ++ either.take 1 ++ otherwise.take 1

/-- The facts about one pattern that pass the table. -/
partial def factsAbout (table : Table) (vocabulary : Array Head) (pattern : Term) : WorkerM (Array Term) := do
  let (tests, variables) := (testsOf vocabulary, pattern.variables)
  let matters (x : Term) := notM (table.holds (pattern.equal (pattern.replace x (.fresh x.type variables))))
  let stock := stockFor pattern (← variables.filterM matters) vocabulary
  let asClaim (term : Term) : Option Term := do
    let .app head arguments := term | none
    if head.output.isProp then term else (← testsOf #[head] |>.back?).2 arguments
  let found ← if pattern.type.isProp then pure #[] else equations table pattern stock
  if ← found.anyM (rewritesTo pattern ·.arguments[1]!) then return found
  let claimsAbout (subject : Term) (related : Array Term) :=
    let variables := subject.variables
    let equalities := variables.zipIdx.flatMap fun (x, index) =>
      ((variables.extract (index + 1)).filter (·.type == x.type)).map x.equal
    let basic := tests.flatMap fun (head, make) => (applications head variables).map (make ·.arguments)
    let empty := variables.flatMap fun x =>
      (vocabulary.filter fun head => head.name == ``List.nil && head.output == x.type).map (x.equal <| .app · #[])
    logicalFacts table subject (related ++ equalities ++ empty ++ basic)
  if let some subject := asClaim pattern then return found ++ (← claimsAbout subject (stock.atoms.filterMap asClaim))
  if [``Option, ``Except].any pattern.type.isAppOf then
    let env ← getEnv
    let constructors := vocabulary.filter fun head => head.output == pattern.type && head.isConstructor env
    return found ++ (← constructors.flatMapM fun head =>
      let outcome := Term.app head (head.inputs.map (Term.fresh · variables))
      claimsAbout (pattern.equal outcome) #[])
  -- Bounds are for one call, or for a measure of one.
  let heads := pattern.heads.filter (!·.inputs.isEmpty)
  unless heads.size == 1 || (heads.size == 2 && pattern.arguments.size == 1) do return found
  let relations (others : Array Term) := tests.flatMap fun (head, make) =>
    (Array.range head.inputs.size).filterMap fun position =>
      let options := head.inputs.map fun type => others.filter (·.type == type)
      if head.inputs[position]! == pattern.type && head.inputs.size ≤ 2 then
        (choices (options.set! position #[pattern])).map make
      else none
  -- Most of what is said of a list is said of its length or of its members.
  let observers := vocabulary.filter fun head => head.name == ``List.length || head.name == ``Membership.mem
  let observed ← (observers.filter (·.inputs[0]? == pattern.type)).flatMapM fun head =>
    factsAbout table vocabulary (.app head (#[pattern] ++ (head.inputs.extract 1).map (Term.fresh · variables)))
  return found ++ (← bounds table pattern stock relations) ++ observed

end StudioWorker.Conjecture
