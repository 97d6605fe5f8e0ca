import StudioWorker.Conjecture.Table
import StudioWorker.Induction.Recursion
/-! Stronger statements of a goal, which induction may prove where it cannot prove the goal. -/
open Lean Meta
namespace StudioWorker.Conjecture

private def Sequent.mapTerms (sequent : Sequent) (change : Term → Term) : Sequent :=
  { sequent with premises := sequent.premises.map change, conclusion := change sequent.conclusion }

/-- A new variable that stands for a term. -/
private def Sequent.name (sequent : Sequent) (term : Term) : Sequent × Term :=
  let x := Term.fresh term.type (sequent.values.map (·.1))
  ({ sequent with values := sequent.values.push (x, sequent.exprOf term) }, x)

private def isAbsurd (term : Term) : Bool := term.heads.map (·.code) == #[mkConst ``False]

private def Sequent.passes (sequent : Sequent) (table : Table) : WorkerM Bool := do
  -- Only a lemma that derives `False` may have premises that no row meets.
  return (← table.supports #[sequent.claim])[0]!.any (· ≥ 2 || isAbsurd sequent.conclusion)

/-- Drop each premise that is not needed, the largest first. -/
private def Sequent.trimmed (sequent : Sequent) (table : Table) : WorkerM Sequent := do
  let weight (premise : Term) := premise.heads.foldl (· + ·.code.approxDepth.toNat) 0
  (sequent.premises.qsort (weight · > weight ·)).foldlM (init := sequent) fun kept premise => do
    let shorter := { kept with premises := kept.premises.erase premise }
    return if ← table.holds shorter.claim then shorter else kept

/-- Put a variable for each compound part where the goal stays true, as ACL2 and Zeno do.
`known` gives what lemmas say of a part, which the variable may have to keep. -/
private def Sequent.abstracted (sequent : Sequent) (table : Table) (known : Array Term) : WorkerM Sequent := do
  let parts := sequent.conclusion.parts.filter fun part =>
    !part.isVar && !part.type.isProp && !part.type.isConstOf ``Bool && !part.variables.isEmpty
  let repeats (part : Term) := sequent.claim.parts.count part
  let ordered := parts.toList.eraseDups.mergeSort fun a b =>
    (min 2 (repeats a), a.size).lexLt (min 2 (repeats b), b.size) |> not
  (ordered.take 10).foldlM (init := sequent) fun current part => do
    unless current.conclusion.parts.contains part do return current
    let (named, x) := current.name part
    let general := named.mapTerms (·.replace part x)
    let kept := (known.filter (·.parts.contains part)).map (·.replace part x)
    let informed := { general with premises := general.premises ++ kept }
    if ← general.passes table then return general
    return if informed.premises.size > general.premises.size && (← informed.passes table) then informed else current

/-- The goal with an equation among its premises used from right to left, or from left to right, on one side. -/
private def Sequent.fertilised (sequent : Sequent) : Array Sequent := Id.run do
  let mut found := #[]
  for premise in sequent.premises do
    let some (left, right) := premise.sides? | continue
    if right.variables.isEmpty then continue
    for (old, new) in [(left, right), (right, left)] do
      for side in sequent.conclusion.arguments, position in [0:2] do
        if side.parts.contains old && !side.parts.contains new then
          let conclusion :=
            sequent.conclusion.withArguments (sequent.conclusion.arguments.set! position (side.replace old new))
          found := found.push { sequent with conclusion, premises := sequent.premises.erase premise }
  return found

/-- From `f a b = f a c`, the claim `b = c`. -/
private partial def Sequent.cancelled (sequent : Sequent) : Array Sequent := Id.run do
  let some (.app f as, .app g bs) := sequent.conclusion.sides? | return #[]
  let #[(a, b)] := (as.zip bs).filter fun (a, b) => a != b | return #[]
  let inner := { sequent with conclusion := a.equal b }
  return if f == g then inner.cancelled.push inner else #[]

/-- Where the table can say nothing: a variable for the largest part that the conclusion shares with a premise. -/
private def Sequent.guessed (sequent : Sequent) : Option Sequent := do
  let part ← sequent.conclusion.parts.find? fun part =>
    !part.isVar && !part.type.isProp && !part.variables.isEmpty && sequent.premises.any (·.parts.contains part)
  let (named, x) := sequent.name part
  named.mapTerms (·.replace part x)

private def distinctBySize (sequents : Array Sequent) : Array Sequent :=
  ((sequents.toList.eraseDupsBy (·.claim == ·.claim)).mergeSort (·.claim.size ≤ ·.claim.size)).toArray

/-- Lemmas of which a goal is an instance, the smallest first. -/
def generalisations (table : Table) (goal : Sequent) (known : Array Term) : WorkerM (Array Sequent) := do
  unless ← table.canRun goal.conclusion do return goal.guessed.toArray
  let goal := { goal with premises := ← goal.premises.filterM table.canRun }
  let variants := (#[goal] ++ goal.fertilised.take 3).flatMap fun variant => variant.cancelled.push variant
  distinctBySize <$> variants.filterMapM fun variant => do
    unless ← table.holds variant.claim do return none
    let general ← variant.abstracted table known
    let lemma ← (← general.trimmed table).abstracted table #[]
    return if lemma.conclusion.conjuncts.all lemma.premises.contains then none else some lemma

/-- What may be true of accumulators throughout a loop: bounds by the call's other numbers and by the measures of its
lists, and what the claims say of other variables of their type. -/
private def invariantCandidates (accumulators others claims : Array Expr) : MetaM (Array Expr) := do
  let typeOf (x : Expr) := do normalType (← inferType x)
  let numbers ← (accumulators ++ others).filterM fun x => return (← typeOf x).isConstOf ``Nat
  let measures ← accumulators.flatMapM fun x => do
    unless (← typeOf x).isAppOf ``List do return #[]
    let measures := if (← typeOf x).appArg!.isConstOf ``Nat then #[``List.length, ``List.sum] else #[``List.length]
    measures.mapM (mkAppM · #[x])
  let bounds ← (numbers.filter accumulators.contains).flatMapM fun x =>
    (numbers.erase x ++ measures).flatMapM fun y => return #[← mkLE x y, ← mkLE y x]
  let inherited ← accumulators.flatMapM fun x => claims.flatMapM fun claim => do
    let alike ← ((collectFVars {} claim).fvarIds.map Expr.fvar).filterM fun y => return (← typeOf y) == (← typeOf x)
    return alike.map (claim.replaceFVar · x)
  return bounds ++ inherited

/-- The sequent with the fewest of `options` as further premises that make it true, and among those the weakest. -/
private def Sequent.assuming (sequent : Sequent) (table : Table) (options : Array Term) : WorkerM (Option Sequent) := do
  let extended (groups : Array (Array Nat)) := groups.flatMap fun group =>
    ((Array.range options.size).filter fun index => group.all (· < index)).map group.push
  [extended #[#[]], extended (extended #[#[]]), extended (extended (extended #[#[]]))].findSomeM? fun groups => do
    let variants := groups.map fun group => { sequent with premises := sequent.premises ++ group.map (options[·]!) }
    let met := (← table.supports (variants.map (·.claim))).map (·.getD 0)
    return ((variants.zip met).filter (·.2 ≥ 3) |>.getMax? (·.2 < ·.2)).map (·.1)

/-- Put a variable for the fuel or the first accumulator of a call. The goal may then need enough fuel, or need to hold
of the accumulator already, which makes it an invariant. -/
def strengthenings (table : Table) (goal : MVarId) : WorkerM (Array Sequent) := goal.withContext do
  let target ← instantiateMVars (← goal.getType)
  let premises ← premisesOf goal
  let calls ← (← callsIn (#[target] ++ premises)).filterM fun call =>
    pure !call.term.hasLooseBVars <&&> needsLemmas call.name
  distinctBySize <$> (calls.take 3).flatMapM fun call => do
    let arguments := call.term.getAppArgs
    let positions ← call.varying.filterM fun position => isData arguments[position]! <&&>
      pure (!arguments[position]!.isFVar ||
        (arguments.extract (position + 1)).any (·.containsFVar arguments[position]!.fvarId!))
    let groups := positions.map (#[·]) ++ if positions.size > 1 then #[positions] else #[]
    groups.flatMapM fun group => do
      let starts := call.argumentsAt group
      withLocalDeclsDND (← starts.mapM fun start => return (`start, ← inferType start)) fun xs => do
        let general :=
          mkAppN call.term.getAppFn ((group.zip xs).foldl (fun all (position, x) => all.set! position x) arguments)
        unless ← isTypeCorrect general do return #[]
        let put (new claim : Expr) := claim.replace fun part => if part == call.term then new else none
        let mut extra := #[]
        for x in xs, start in starts do
          if (← whnfD (← inferType x)).isConstOf ``Nat then extra := extra.push (← mkLE start x)
          if call.term.occurs target && (← isDefEq (← inferType x) (← inferType general)) then
            extra := extra.push (put x target)
        let (claims, named) ← ((#[target] ++ premises).map (put general) ++ extra).mapM termOf |>.run #[]
        let values := named.map fun (x, value) => (x, value.replaceFVars xs starts)
        let (own, added) := (claims.extract 1 (premises.size + 1), claims.extract (premises.size + 1))
        let own ← (own.flatMap (·.conjuncts)).filterM table.canRun
        let options : Array Sequent := (#[#[]] ++ added.map (#[·])).map fun more =>
          { premises := own ++ more, conclusion := claims[0]!, values }
        -- Where the table can say nothing, the full tests will.
        unless ← table.canRun claims[0]! do return options.take 1
        if let some found ← options.findM? (Sequent.passes · table) then return #[← found.trimmed table]
        unless group == positions do return #[]
        let others := arguments.filter fun argument => argument.isFVar && !starts.contains argument
        let candidates ← invariantCandidates xs others ((#[target] ++ premises).filter (!call.term.occurs ·))
        let atStart := (#[target] ++ premises ++ candidates.map (·.replaceFVars xs starts))
        let (candidates, named) ← (candidates.mapM termOf).run named
        let (atStart, _) ← (atStart.mapM termOf).run named
        let given ← (atStart.extract 1 (premises.size + 1)).filterM table.canRun
        let holdsAtStart ← table.supports ((atStart.extract (premises.size + 1)).map (given.foldr .implies ·))
        let invariants := (((candidates.zip holdsAtStart).filter (·.2.isSome)).map (·.1)).filter (· != claims[0]!)
        return (← (← options[0]!.assuming table (invariants.take 9)).mapM (·.trimmed table)).toArray

/-- Terms that are a witness of an existential goal in every row that meets its premises. -/
def witnesses (table : Table) (goal : MVarId) (vocabulary : Array Head) : WorkerM (Array Expr) := goal.withContext do
  let target ← instantiateMVars (← goal.getType)
  let some (type, body) := target.app2? ``Exists | return #[]
  withLocalDeclD `witness type fun witness => do
    let sequent ← sequentOf goal
    let locals ← (← getLCtx).getFVars.filterM fun x => pure (x != witness) <&&> isData x
    let (terms, values) ← ((#[body.beta #[witness], witness] ++ locals).mapM termOf).run sequent.values
    let (claim, x, locals) := (terms[0]!, terms[1]!, terms.extract 2)
    let sequent := { sequent with values, premises := ← sequent.premises.filterM table.canRun }
    let parts := locals ++ (sequent.premises.push claim).flatMap (·.parts)
    let atoms := parts.toList.eraseDups.toArray.filter (!·.parts.contains x)
    let made := (vocabulary.filter fun head => head.output == x.type && head.inputs.size ≤ 2).flatMap fun head =>
      (head.inputs.foldl (init := #[#[]]) fun rows type =>
        rows.flatMap fun row => ((atoms.filter (·.type == type)).take 8).map row.push).map (Term.app head)
    let candidates := atoms.filter (·.type == x.type) ++ made
    let supports ← table.supports (candidates.map fun term => { sequent with conclusion := claim.replace x term }.claim)
    return ((candidates.zip supports).filter (·.2.isSome) |>.take 2).map (sequent.exprOf ·.1)

end StudioWorker.Conjecture
