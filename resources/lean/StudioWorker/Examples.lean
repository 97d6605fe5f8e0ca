import StudioWorker.CallSites
import StudioWorker.Source.Frontend
import StudioWorker.Translation.Translate
import StudioWorker.Sampling.Sampler
/-! What a task's own text suggests as inputs: its literals, and the arguments in its `#guard`s. -/
open Lean Meta Elab
namespace StudioWorker

deriving instance ToJson, FromJson for Value

/-- Values by the text of their type, which unlike a `ShapeId` means the same in every worker. -/
abbrev Examples := Array (String × Array Value)

/-- The data arguments of some calls of one API. -/
abbrev Calls := Array (Array Value)

/-- The value of arithmetic on literals and on the task's constants, such as `4 * blockSize`, unless it is huge. -/
private def constantValue? (env : Environment) (term : Expr) : (depth : Nat) → Option Nat
  | 0 => none
  | depth + 1 => term.nat? <|> do
    if let .const name _ := term then return ← constantValue? env (← (← env.find? name).value?) depth
    guard (term.getAppNumArgs == 6 && !term.hasLooseBVars)
    let operations := [(``HAdd.hAdd, Nat.add), (``HSub.hSub, Nat.sub), (``HMul.hMul, Nat.mul), (``HDiv.hDiv, Nat.div),
      (``HPow.hPow, fun a b => a ^ min b 64), (``HShiftLeft.hShiftLeft, fun a b => a <<< min b 64)]
    let operation ← operations.lookup (← term.getAppFn.constName?)
    operation (← constantValue? env term.appFn!.appArg! depth) (← constantValue? env term.appArg! depth)

/-- The lengths at which code may change its ways, and its floating-point literals. -/
private def withConstantsIn (env : Environment) (literals : Literals) (body : Expr) : BaseIO Literals := do
  let found ← IO.mkRef literals
  body.forEach (ω := IO.RealWorld) fun term => do
    -- A length that is kept in a byte wraps around.
    let length := if term.isConstOf ``Nat.toUInt8 || term.isConstOf ``UInt8.ofNat then some 256
      else if term.isApp then constantValue? env term 6 else none
    if let some n := length.filter fun n => 6 ≤ n && n ≤ 20000 then
      found.modify fun l => if l.lengths.contains n then l else { l with lengths := l.lengths.binInsert (· < ·) n }
    if term.isAppOfArity ``OfScientific.ofScientific 5 then
      if let (some digits, some exponent) := ((term.getArg! 2).rawNatLit?, term.appArg!.rawNatLit?) then
        let x := Float.ofScientific digits ((term.getArg! 3).isConstOf ``Bool.true) exponent
        found.modify fun l => { l with floats := l.floats.push x }
  found.get

private partial def literalsIn (term : Expr) : StateM Literals Unit :=
  match term with
  | .lit (.natVal n) => modify fun l => if l.numbers.contains n then l else { l with numbers := l.numbers.push n }
  | .lit (.strVal s) => addString s
  | .app f argument =>
    match term.app1? ``Char.ofNat >>= (·.rawNatLit?) with
    | some code => addString (Char.ofNat code).toString
    | none => do literalsIn f; literalsIn argument
  | .lam _ _ body _ | .mdata _ body | .proj _ _ body => literalsIn body
  | .forallE _ first body _ | .letE _ _ first body _ => do literalsIn first; literalsIn body
  | _ => pure ()
where addString (s : String) : StateM Literals Unit :=
  modify fun l => if s.length > 60 || l.strings.contains s then l else { l with strings := l.strings.push s }

def literalsOf (definitions : Array Name) (examples : Examples) : MetaM Literals := do
  let env ← getEnv
  let bodies := definitions.filterMap fun name => do
    let .defnInfo info ← env.find? name | none
    guard (!name.components.any (·.toString.startsWith "inst") && info.value.approxDepth < 200)
    info.value
  let found ← bodies.foldlM (withConstantsIn env · ·) ((bodies.forM literalsIn).run {} |>.2)
  let texts := examples.flatMap fun (_, values) => values.filterMap fun | .text s => some s | _ => none
  return { found with strings := found.strings ++ texts }

/-- Start each shape's pool from the examples of its type. -/
def poolFrom (examples : Examples) : WorkerM (Array (Array Value)) := do
  let empty := (← (← read).shapes.get).map fun _ => #[]
  return (← (← read).shapeIds.get).fold (init := empty) fun pool type shape =>
    (examples.find? (·.1 == toString type)).elim pool (pool.set! shape ·.2)

/-- Those of the examples whose types this request has shapes for. -/
def typedExamples (examples : Examples) : WorkerM (Array Typed) :=
  return (← poolFrom examples).zipIdx.flatMap fun (values, shape) => values.map (⟨shape, ·⟩)

/-- The closed data that the task's functions are applied to in a term. -/
private def argumentsIn (term : Expr) : WorkerM (Array Expr) := do
  let found ← IO.mkRef #[]
  let session ← read
  term.forEach fun part => do
    let .app f argument := part | return
    unless f.getAppFn.constName?.any (session.owns (← getEnv)) && !argument.hasLooseBVars do return
    let type ← whnfD (← inferType argument)
    unless type.isSort || type.isForall || (← isProp type) || (← isClass? type).isSome do found.modify (·.push argument)
  found.get

/-- Elaborate a test file without running its guards, and collect their terms. -/
private def guardTerms (text : String) : CoreM (Array Expr) := do
  let terms ← IO.mkRef #[]
  let steps ← elaborateSource text fun command =>
    if command.isOfKind ``Parser.Command.guardCmd then Command.runTermElabM fun _ => do
      if (← terms.get).size ≥ 300 then return
      let term ← instantiateMVars (← Term.elabTermAndSynthesize command[1] none)
      unless term.hasMVar || term.hasFVar || term.hasSorry do terms.modify (·.push term)
    else if command[0].getAtomVal.startsWith "#" then pure () else Command.elabCommandTopLevel command
  if let some last := steps.back? then setEnv last.state.env
  terms.get

/-- The calls of an API in some terms, as far as `values` has their arguments. -/
private def guardedCalls (api : ApiField) (terms : Array Expr) (values : Std.HashMap Expr Value) : WorkerM Calls := do
  let (some name, .ok (some parameters)) := (api.reference.constName?, ← bounded 2000 api.parameters?) | return #[]
  let found ← IO.mkRef #[]
  for term in terms do
    term.forEach fun call => do
      let arguments := if call.isAppOf api.projection then call.getAppArgs.extract 1 else call.getAppArgs
      unless (call.isAppOf name || call.isAppOf api.projection) && arguments.size == parameters.arity do return
      let some data := parameters.positions.mapM (values[arguments[·]!]?) | return
      if parameters.areAtNat arguments && data.all fun value => value.isVisible && value.weight ≤ 150 then
        found.modify (·.push data)
  return ((← found.get).toList.eraseDups.take 16).toArray

/-- The values in a test file's guards, and the calls of each API there. -/
unsafe def mineExamples (text : String) (apis : Array ApiField) : WorkerM (Examples × Array (Name × Calls)) := do
  let guards ← guardTerms text
  let mut values : Std.HashMap Expr Value := {}
  let mut byType : Array (Expr × Array Expr) := #[]
  for argument in ← guards.flatMapM argumentsIn do
    let type ← normalType (← inferType argument)
    byType := match byType.findIdx? (·.1 == type) with
      | some index => byType.modify index fun (type, terms) =>
        (type, if terms.contains argument then terms else terms.push argument)
      | none => byType.push (type, #[argument])
  let mut parts : Array Typed := #[]
  for (type, terms) in byType do
    let found ← bounded 20000 do
      let shape ← (shapeIdOf translate type).run {} |>.run' #[]
      let objects ← valueOf (List Obj) (← mkListLit type (terms.toList.take 40))
      let shapes ← (← read).shapes.get
      return objects.toArray.map fun object => Typed.mk shape (shapes.encode shape object)
    let found := found.toOption.getD #[]
    values := values.insertMany (terms.zip (found.map (·.value)))
    parts := parts ++ found.flatMap ((← (← read).shapes.get).addParts #[])
  let examples := (← (← read).shapeIds.get).toArray.map fun (type, shape) =>
    let own := parts.toList.filterMap fun part =>
      if part.shape == shape && part.value.weight ≤ 150 then some part.value else none
    (toString type, (own.eraseDups.take 64).toArray)
  let calls ← apis.mapM fun api => return (api.projection, ← guardedCalls api guards values)
  return ((examples.filter (!·.2.isEmpty)).qsort (·.1 < ·.1), calls.filter (!·.2.isEmpty))

end StudioWorker
