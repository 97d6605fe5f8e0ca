import StudioWorker.Mutation.Parameters
/-! Wrong implementations made from the outside: constants, arguments, and changes to what the reference returns. -/
open Lean Meta
namespace StudioWorker

structure Mutant where
  /-- What waivers and random seeds know it by. Its wording must not change. -/
  key : String
  label : String := key
  /-- A term of the API's type. -/
  term : Expr
  /-- Lean text for the curator to read. -/
  text : MetaM String
  /-- For one that changes a definition, that definition before the change, printed as `text` is. -/
  reference : MetaM String := pure ""
  /-- It computes nothing: it gives a constant, or hands back an argument. -/
  isDegenerate : Bool := false
  /-- It was made with a purpose, so its difference from the reference is worth looking for among large inputs too. -/
  isAimed : Bool := false

abbrev Labelled := Array (String × Expr)

/-- Apply Lean text such as `· + 1` to a value, if that gives the expected type. -/
private def applied? (text : String) (value type : Expr) : WorkerM (Option Expr) := do
  let function ← bounded 2000 do elaborateText text (← mkArrow (← inferType value) type)
  return function.toOption.map (·.beta #[value])

private def changesFor (typeName : Name) : List (String × String) :=
  let sequence := [("drop the first", "(·.drop 1)"), ("reverse", "(·.reverse)"), ("repeat", "fun y => y ++ y")]
  match typeName with
  | ``Nat => [("add one", "(· + 1)"), ("subtract one", "(· - 1)"), ("double", "(2 * ·)")]
  | ``Int => [("add one", "(· + 1)"), ("subtract one", "(· - 1)"), ("negate", "(- ·)")]
  | ``UInt8 | ``UInt16 | ``UInt32 | ``UInt64 | ``BitVec | ``Int8 | ``Int16 | ``Int32 | ``Int64 => [("add one", "(· + 1)")]
  | ``Bool => [("negate", "(!·)")]
  | ``Ordering => [("swap", "(·.swap)")]
  | ``List => ("drop the last", "(·.dropLast)") :: sequence ++ [("append", "(· ++ [default])")]
  | ``Array => ("drop the last", "(·.pop)") :: sequence ++ [("append", "(·.push default)")]
  | ``String => [("append", "(· ++ \"a\")"), ("reverse", "fun y => String.ofList y.toList.reverse")]
  | _ => []

private def typeNameOf (type : Expr) : MetaM Name := return (← whnfD type).getAppFn.constName?.getD .anonymous

/-- Values that are a little off from `value`, at its top or in one of its parts. -/
private def changed (value : Expr) : (depth : Nat) → WorkerM Labelled
  | 0 => return #[]
  | depth + 1 => do
    let type ← whnfD (← inferType value)
    let name ← typeNameOf type
    let own ← (changesFor name).toArray.filterMapM fun (label, text) => return (← applied? text value type).map (label, ·)
    if [``List, ``Array, ``Option, ``Except].contains name then
      let inner ← withLocalDeclD `item type.appArg! fun item => do
        ((← changed item depth).take (if own.isEmpty then 3 else 1)).mapM fun (label, new) =>
          return (s!"{label}, inside", ← mkAppM (name ++ `map) #[← mkLambdaFVars #[item] new, value])
      return own ++ inner
    let env ← getEnv
    unless own.isEmpty && isStructure env name do return own
    let constructor := mkAppN (mkConst (getStructureCtor env name).name type.getAppFn.constLevels!) type.getAppArgs
    let names := getStructureFields env name
    let fields ← names.mapM (mkProjection value ·)
    (Array.range (min fields.size 5)).flatMapM fun index => do
      ((← changed fields[index]! depth).take 2).filterMapM fun (label, new) => do
        let whole := mkAppN constructor (fields.set! index new)
        return if ← isTypeCorrect whole then some (s!"{label}, in {names[index]!}", whole) else none

private def constantsOf (type : Expr) : WorkerM Labelled := do
  let texts ← match ← typeNameOf type with
    | ``List => pure ["[]"] | ``Array => pure ["#[]"] | ``String => pure ["\"\""] | ``Option => pure ["none"]
    | ``Nat | ``Int => pure ["0", "1"]
    | name => do
      let some (.inductInfo info) := (← getEnv).find? name | pure []
      let bare ← info.ctors.filterM fun constructor => return (← getConstInfoCtor constructor).numFields == 0
      pure (if bare.isEmpty then ["default"] else (bare.take 3).map toString)
  texts.toArray.filterMapM fun text => return (← bounded 2000 (elaborateText text type)).toOption.map (text, ·)

/-- Tests that hold for some inputs only. -/
private def conditionsOn (typeName : Name) : List (String × String) :=
  match typeName with
  | ``Nat => [("large", "fun x => decide (9 < x)"), ("zero", "(· == 0)")]
  | ``Int => [("negative", "fun x => decide (x < 0)"), ("large", "fun x => decide (9 < x)")]
  | ``List | ``String => [("long", "fun x => decide (3 < x.length)"), ("empty", "(·.isEmpty)")]
  | ``Array => [("long", "fun x => decide (3 < x.size)"), ("empty", "(·.isEmpty)")]
  | _ => []

private structure Output where
  key : String
  label : String := key
  body : Expr
  isDegenerate : Bool := false

def outputMutants (reference type : Expr) : WorkerM (Array Mutant) := withParameters type fun parameters result => do
  let output := mkAppN reference parameters
  let readable ← contextWithSourceNames reference type parameters
  let naming (x : Expr) (sentence : String → String) : MetaM (String × String) :=
    return (sentence (← oneLine x), sentence (← withLCtx' readable (oneLine x)))
  let data ← parameters.filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit && !(← isProof x) && !(← isType x)
  let mut degenerate : Array Output := (← constantsOf result).map fun (text, body) =>
    { key := s!"always {text}", label := s!"always {(text.splitOn ".").getLast!}", body, isDegenerate := true }
  for x in data do
    for (verb, text) in [("return", "fun x => x"), ("return some", "fun x => some x"), ("return the head of", "fun x => List.headD x default")] do
      let some body ← applied? text x result | continue
      let (key, label) ← naming x (s!"{verb} {·}")
      degenerate := degenerate.push { key, label, body, isDegenerate := true }
      break
  let changes : Array Output := (← changed output 3).map fun (key, body) => { key, body }
  let partly : Array Output ← data.flatMapM fun x => do
    (conditionsOn (← typeNameOf (← inferType x))).toArray.filterMapM fun (when, text) => do
      let some test ← applied? text x (mkConst ``Bool) | return none
      -- Emptying an empty input's output would often change nothing.
      let some wrong := (if when == "empty" then changes.back? else changes[0]?) <|> degenerate[0]? | return none
      let (key, label) ← naming x (s!", when {·} is {when}")
      return some { key := wrong.key ++ key, label := wrong.label ++ label, body := ← mkAppM ``cond #[test, wrong.body, output] }
  (degenerate ++ changes.take 10 ++ partly.take 4).mapM fun { key, label, body, isDegenerate } =>
    return { key, label, isDegenerate, term := ← mkLambdaFVars parameters body, text := withLCtx' readable (functionText parameters body) }

end StudioWorker
