import StudioWorker.Source.Frontend
import StudioWorker.Translation.Translate
import StudioWorker.Sampling.Sampler
/-! What a task's own text suggests as inputs: its literals, and the arguments in its `#guard`s. -/
open Lean Meta Elab
namespace StudioWorker

deriving instance ToJson, FromJson for Value

/-- Values by the text of their type, which unlike a `ShapeId` means the same in every worker. -/
abbrev Examples := Array (String × Array Value)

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
  let found := (bodies.forM literalsIn).run {} |>.2
  let texts := examples.flatMap fun (_, values) => values.filterMap fun | .text s => some s | _ => none
  return { found with strings := found.strings ++ texts }

/-- Start each shape's pool from the examples of its type. -/
def poolFrom (examples : Examples) : WorkerM (Array (Array Value)) := do
  let empty := (← (← read).shapes.get).map fun _ => #[]
  return (← (← read).shapeIds.get).fold (init := empty) fun pool type shape =>
    (examples.find? (·.1 == toString type)).elim pool (pool.set! shape ·.2)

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

unsafe def mineExamples (text : String) : WorkerM Examples := do
  let mut byType : Array (Expr × Array Expr) := #[]
  for argument in ← (← guardTerms text).flatMapM argumentsIn do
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
      return objects.toArray.flatMap fun object => shapes.addParts #[] ⟨shape, shapes.encode shape object⟩
    parts := parts ++ found.toOption.getD #[]
  let examples := (← (← read).shapeIds.get).toArray.map fun (type, shape) =>
    let values := parts.toList.filterMap fun part =>
      if part.shape == shape && part.value.weight ≤ 150 then some part.value else none
    (toString type, (values.eraseDups.take 64).toArray)
  return (examples.filter (!·.2.isEmpty)).qsort (·.1 < ·.1)

end StudioWorker
