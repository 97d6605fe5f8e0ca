import StudioWorker.Repair.Candidates
import StudioWorker.Requests.Mutate
/-! A precondition for an API that leaves out the inputs on which wrong implementations survive. -/
open Lean Meta
namespace StudioWorker

structure PreconditionRequest where
  projection : Name
  specs : Array Name
  guarded : Calls
  options : SamplingOptions
  /-- The arguments at which survivors differ from the reference. -/
  excluded : Calls
  /-- A precondition to add to. Without one, that is the assumed one. -/
  given : Option String
  /-- Not only the specs' premises that bound a domain: their others too, these predicates, and perhaps simple bounds. -/
  predicates : Option (Array Name)
  triesBounds : Bool
  deriving FromJson

structure Precondition where
  binders : String
  claim : String
  /-- Of how many generated inputs, how many it leaves out. -/
  tried : Nat
  lost : Nat
  /-- What was added to it is a premise of some spec. -/
  isOfSpecs : Bool
  deriving ToJson

/-- Claims over the parameters `xs`, each with whether the specs have it. -/
private def optionsFor (request : PreconditionRequest) (harness : Harness) (groups : Array (Array Expr))
    (xs : Array Expr) : WorkerM (Array (Expr × Bool)) := do
  let own := (groups.flatten.map (·.beta xs)).toList.eraseDups.toArray
  let some predicates := request.predicates | return (← own.filterM boundsDomain).map (·, true)
  let opened : OpenSpec := { impl := harness.canonical, variables := xs }
  let named ← predicates.flatMapM fun name => return (← bounded 5000 (opened.fromPredicate name)).toOption.getD #[]
  let bounds ← if request.triesBounds then opened.fromBounds [] else pure #[]
  let others ← (((named.take 24) ++ bounds).map (·.claim)).filterM fun claim =>
    pure (!claim.isAppOf ``Not) <&&> boundsDomain claim
  return own.map (·, true) ++ others.map (·, false)

/-- Of those that every guard meets: first what leaves out the most survivors, then what the specs have, then the
weakest. A simple bound must keep a quarter of the inputs. -/
unsafe def findPrecondition (request : PreconditionRequest) : WorkerM (Option Precondition) := do
  let harness ← findHarness
  let some api := harness.apis.find? (·.projection == request.projection) | return none
  let some parameters := (← api.parameters?).filter fun found => found.positions.size == found.arity | return none
  let (groups, shownName) := (← premisesByCall harness api parameters request.specs, ← sourceNames api)
  let assumed ← if request.given.isSome then pure #[]
    else harness.assumedPrecondition api parameters request.specs request.guarded request.options
  withLocalDeclsDND (parameters.names.map (shownName · |>.toName) |>.zip parameters.types) fun xs => do
    let given := assumed.map (·.beta xs) ++ (← request.given.toArray.flatMapM (conjuncts <$> elaborateText · (mkSort 0)))
    let binders := " ".intercalate (← xs.toList.mapM fun x => return s!"({← oneLine x} : {← oneLine (← inferType x)})")
    let (guards, known) := (request.guarded.size, request.guarded ++ request.excluded)
    let found ← ((← optionsFor request harness groups xs).take 60).filterMapM fun (added, isOfSpecs) =>
      (·.toOption.join) <$> bounded 50000 do
        let meet (claim : Expr) (calls : Calls) := do
          harness.meetPremise parameters (← mkLambdaFVars xs claim) request.options calls
        let met ← meet added known
        unless (met.take guards).all id && met.contains false do return none
        let claim := mkAndN (given.push added).toList
        let kept ← meet claim (Array.replicate 200 #[])
        let isNamed := request.predicates.any (·.any added.getUsedConstants.contains)
        unless isOfSpecs || isNamed || 4 * kept.count true ≥ kept.size do return none
        return some (met.count false,
          { binders, claim := ← oneLine claim, tried := kept.size, lost := kept.count false, isOfSpecs : Precondition })
    let rank (entry : Nat × Precondition) := 1000 * (2 * entry.1 + entry.2.isOfSpecs.toNat) + entry.2.tried - entry.2.lost
    return (found.reverse.getMax? (rank · < rank ·)).map (·.2)

end StudioWorker
