import StudioWorker.Conjecture.Facts
import StudioWorker.Conjecture.Vocabulary
import StudioWorker.Mutation.Agreement
/-! Laws that an API's reference obeys: what it gives on special arguments, and on those that are put together. -/
open Lean Meta
namespace StudioWorker
open Conjecture

structure LawRequest where
  projection : Name
  /-- The task's definitions that a spec can name. -/
  helpers : Array Name
  deriving FromJson

structure Law where
  /-- A word for the kind of argument that it speaks of, and that kind in prose. -/
  name : String
  case : String
  statement : String
  deriving ToJson

/-- Arguments in terms of `a` and `b` of their type, and `x` of its items'. A step is left out for code that recurses:
its law would be that code. -/
private def specialCases (type : Expr) (recurses : Bool) : MetaM (List (String × String × String)) := do
  let step (case : String × String × String) := if recurses then [] else [case]
  let numbers := [("zero", "0", "0"), ("one", "1", "1"), ("add", "a sum", "a + b")] ++ step ("succ", "one more", "a + 1")
  match type.getAppFn.constName? with
  | some ``Nat => return numbers
  | some ``Int => return numbers ++ [("neg", "negated", "-a")]
  | some ``List =>
    return [("nil", "empty", "[]"), ("singleton", "one item", "[x]"), ("append", "two lists joined", "a ++ b")]
  | some ``Array =>
    return [("empty", "empty", "#[]"), ("singleton", "one item", "#[x]"), ("append", "two arrays joined", "a ++ b")]
  | some ``String => return [("empty", "empty", "\"\""), ("append", "two strings joined", "a ++ b")]
  | some name =>
    let some (.inductInfo info) := (← getEnv).find? name | return []
    let plain ← info.ctors.filterM fun constructor => return (← getConstInfoCtor constructor).numFields == 0
    return (plain.take 3).map fun constructor =>
      (constructor.getString!, s!"`.{constructor.getString!}`", s!".{constructor.getString!}")
  | none => return []

/-- A function on fresh variables, with each type taken to be `Nat`. -/
private partial def withCall {α : Type} (function : Expr) (use : Expr → Array Expr → WorkerM α) (xs : Array Expr := #[]) :
    WorkerM α := do
  let .forallE _ type _ _ ← whnfD (← inferType function) | use function xs
  if let some choice ← fixedChoice? type then return ← withCall (mkApp function choice) use xs
  if ← isProp type then throwError "it takes a proof"
  withLocalDeclD `argument type fun x => withCall (mkApp function x) use (xs.push x)

/-- The functions on the API's types: the library's plainest, other APIs, and the helpers that a spec can name. -/
private def vocabularyFor (harness : Harness) (call : Expr) (types : Array Expr) (helpers : Array Name) :
    WorkerM (Array Head) := do
  let functions := (← helpers.mapM (lowestConst ·)) ++ harness.apis.map (·.reference)
  let related ← functions.filterMapM fun function => (·.toOption.join) <$> bounded 1000 do
    withCall function fun call xs => do
      let own ← (xs.push call).mapM fun x => do normalType (← inferType x)
      unless !xs.isEmpty && xs.size ≤ 3 && own.all fun type =>
        types.contains type || type.isProp || type.isConstOf ``Bool do return none
      return some (← splitHead call).1
  let numbers ← ((types.filter fun type => [``Nat, ``Int].any type.isConstOf).flatMapM fun type =>
    #[2, 3].mapM (mkNumeral type ·))
  let nameable := helpers ++ harness.apis.filterMap (·.reference.constName?)
  let isNameable (head : Head) := head.code.getUsedConstants.allM fun name => do
    return nameable.contains name || !(← isTaskConstant name) || !(← getConstInfo name).isDefinition
      || (← isProjectionFn name) || (← isType (← lowestConst name))
  return ((← (← vocabularyOf (← IO.mkRef {}) (#[call] ++ numbers)).filterM isNameable) ++
    related.take 8).toList.eraseDups.toArray

private def throughImpl (harness : Harness) (statement : Expr) : MetaM String :=
  withLocalDeclD `impl harness.repoImpl fun impl => do
    let routes ← harness.apis.mapM fun api =>
      return (api.reference, ← mkProjection (← mkProjection impl api.package) api.field)
    oneLine (statement.replace fun part => (routes.find? (·.1 == part)).map (·.2))

private def lawSteps : Nat := 8000000

def findLaws (request : LawRequest) : WorkerM (Array Law) := do
  let harness ← findHarness
  let some api := harness.apis.find? (·.projection == request.projection) | return #[]
  let support ← reachable api.reference.getUsedConstants
  let (table, recurses) := (← Table.new (← literalsOf support #[]) lawSteps, ← support.anyM (isRecursiveDefinition ·))
  withCall api.reference fun call xs => do
    let types ← (xs.push call).mapM fun x => do normalType (← inferType x)
    let vocabulary ← vocabularyFor harness call types request.helpers
    let lawsOf (name case : String) (call : Expr) : WorkerM (Array Law) := (·.toOption.getD #[]) <$> bounded 6000 do
      let facts ← factsAbout table vocabulary (← (termOf call).run' #[])
      (facts.take 4).mapM fun fact => return { name, case, statement := ← throughImpl harness (← fact.statement) }
    let special ← ((xs.zip types).take 3).zipIdx.flatMapM fun ((x, type), position) => do
      let item := (type.app1? ``List <|> type.app1? ``Array).getD type
      withLocalDeclsDND #[(`a, type), (`b, type), (`x, item)] fun _ => do
        (← specialCases type recurses).toArray.flatMapM fun (name, case, text) => do
          let subject := if xs.size == 1 then "argument" else s!"{#["first", "second", "third"][position]!} argument"
          lawsOf name s!"its {subject} is {case}" (call.replaceFVar x (← elaborateText text type))
    return (← lawsOf "law" "" call) ++ special

end StudioWorker
