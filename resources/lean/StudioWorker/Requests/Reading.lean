import StudioWorker.Requests.Test
import StudioWorker.Statement.Defaults
import StudioWorker.Statement.Duplicates
import StudioWorker.Statement.Equations
import StudioWorker.Statement.Witnesses
/-! Specs and APIs as a reader needs them: statements as Lean prints them, signatures, and the value of a call. -/
open Lean Meta
namespace StudioWorker

/-- The parts of a statement that often do not mean what their writer thought. -/
private def pitfallsIn (statement : Expr) : WorkerM (Array (String × String)) := do
  let found ← IO.mkRef #[]
  forEachExpr statement fun term => do
    let note (kind : String) := do found.modify (·.push (kind, ← oneLine term))
    if term.isAppOfArity ``Iff 2 && term.appFn!.appArg!.isArrow then note "iff"
    if term.getAppNumArgs == 6 && (← whnfR term.getAppArgs[2]!).isConstOf ``Nat then
      if term.isAppOf ``HSub.hSub then note "subtraction"
      if term.isAppOf ``HDiv.hDiv then note "division"
  found.get

structure SpecReading where
  statement : String
  pitfalls : Array (String × String)
  /-- An earlier spec that says the same. -/
  sameAs : Option Name
  equations : Array ApiEquation
  mayUseDefault : Bool
  asksForWitness : Bool
  deriving ToJson

/-- `forms` has the normal forms of the specs that were read before. -/
private def readSpec (harness : Harness) (functions : KnownFunctions) (forms : IO.Ref (Std.HashMap (Array Expr) Name))
    (spec : Name) : WorkerM SpecReading :=
  withLocalDeclD `impl harness.repoImpl fun impl => do
    let statement := (← unfoldDefinition (.app (← lowestConst spec) impl)).headBeta
    let form := (← bounded 3000 (normalForm functions impl statement)).toOption
    return {
      statement := (← ppExpr statement).pretty 64, pitfalls := ← pitfallsIn statement
      sameAs := ← form.bindM fun form => forms.modifyGet fun known => (known[form]?, known.insertIfNew form spec)
      equations := (← bounded 3000 (harness.equationsIn spec)).toOption.getD #[]
      mayUseDefault := ← mayHaveHazards spec, asksForWitness := ← asksForWitness spec }

/-- A type's text, with the name and arguments of its head. -/
structure TypeOutline where
  text : String
  head : Option Name
  arguments : Array TypeOutline
  deriving ToJson, Inhabited

structure Parameter where
  name : String
  type : TypeOutline
  /-- What is given for a type parameter. -/
  fixed : String
  deriving ToJson

structure Signature where
  parameters : Array Parameter
  result : TypeOutline
  deriving ToJson, Inhabited

private partial def outlineType (type : Expr) : WorkerM TypeOutline := do
  let type ← whnfR type
  let arguments ← (← type.getAppArgs.filterM (isType ·)).mapM outlineType
  return { text := ← oneLine type, head := if type.isProp then some `Prop else type.getAppFn.constName?, arguments }

/-- A type parameter is taken to be `Nat`. -/
private partial def outlineSignature (type : Expr) (parameters : Array Parameter := #[]) : WorkerM Signature := do
  let .forallE name domain body style ← whnfD type | return { parameters, result := ← outlineType type }
  let label := if name.hasMacroScopes then "" else name.toString
  let parameter := { name := label, type := ← outlineType domain, fixed := if domain.isSort then "Nat" else "" }
  let next (x : Expr) := outlineSignature (body.instantiate1 x) (if style.isExplicit then parameters.push parameter else parameters)
  if domain.isSort then next (mkConst ``Nat) else withLocalDecl name style domain next

structure ReadRequest where
  specs : Array Name
  /-- Definitions that specs may use. -/
  helpers : Array Name
  deriving FromJson

/-- What cannot be read is left out. APIs go by their projections. -/
structure ReadReply where
  specs : NameMap SpecReading
  apis : NameMap Signature
  helpers : NameMap Signature
  deriving ToJson

def readTask (request : ReadRequest) : WorkerM ReadReply := do
  let harness ← findHarness
  let readAll {α β : Type} (items : Array α) (name : α → Name) (read : α → WorkerM β) : WorkerM (NameMap β) :=
    items.foldlM (init := {}) fun found item => return (← bounded 20000 (read item)).toOption.elim found (found.insert (name item))
  return {
    specs := ← readAll request.specs id (readSpec harness (← IO.mkRef {}) (← IO.mkRef {}))
    apis := ← readAll harness.apis (·.projection) (outlineSignature ·.type)
    helpers := ← readAll request.helpers id fun name => do outlineSignature (← inferType (← lowestConst name)) }

structure EvaluateRequest where
  text : String
  /-- Opened, as far as they exist. -/
  namespaces : Array Name
  deriving FromJson

structure EvaluateReply where
  value : String
  type : String
  deriving ToJson

/-- A term's value as Lean text, which needs no `Repr`. -/
unsafe def evaluateText (request : EvaluateRequest) : WorkerM EvaluateReply := do
  let opened := request.namespaces.toList.filter (← getEnv).isNamespace |>.map (OpenDecl.simple · [])
  let term ← withTheReader Core.Context ({ · with openDecls := opened }) (elaborateText request.text none)
  if term.hasSorry then throwError "it holds `sorry`"
  let term ← if ← isProp term then mkDecide term else pure term
  let type ← inferType term
  if (← whnfD type).isForall then throwError "it still takes an argument"
  let shape ← (shapeIdOf translate type).run {} |>.run' #[]
  let shapes ← (← read).shapes.get
  let value := shapes.encode shape (← valueOf Obj (← boxed term))
  return { value := shapes.render { shape, value }, type := ← oneLine type }

end StudioWorker
