import StudioWorker.Requests.Test
/-! Specs and APIs as a reader needs them: statements with nothing left implicit, signatures, and the value of a call. -/
open Lean Meta
namespace StudioWorker

private def explicitly {α : Type} (action : WorkerM α) : WorkerM α :=
  withOptions (fun options => [`pp.parens, `pp.numericTypes, `pp.funBinderTypes, `pp.coercions.types].foldl (·.setBool · true) options) action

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

private def readSpec (harness : Harness) (spec : Name) : WorkerM Json :=
  withLocalDeclD `impl harness.repoImpl fun impl => do
    let statement := (← unfoldDefinition (.app (← lowestConst spec) impl)).headBeta
    return json% { statement: $(← explicitly do return (← ppExpr statement).pretty 64), pitfalls: $(← pitfallsIn statement) }

/-- A type's text, with the name and arguments of its head. -/
private partial def outlineType (type : Expr) : WorkerM Json := do
  let type ← whnfR type
  let arguments ← (← type.getAppArgs.filterM (isType ·)).mapM outlineType
  let head := if type.isProp then some `Prop else type.getAppFn.constName?
  return json% { text: $(← oneLine type), head: $(head), arguments: $(arguments) }

/-- A type parameter is taken to be `Nat`. -/
private partial def outlineSignature (type : Expr) (parameters : Array Json := #[]) : WorkerM Json := do
  let .forallE name domain body style ← whnfD type | return json% { parameters: $(parameters), result: $(← outlineType type) }
  let label := if name.hasMacroScopes then "" else name.toString
  if domain.isSort then
    let fixed := json% { name: $(label), type: $(← outlineType domain), fixed: "Nat" }
    outlineSignature (body.instantiate1 (mkConst ``Nat)) (if style.isExplicit then parameters.push fixed else parameters)
  else withLocalDecl name style domain fun x => do
    let parameter := json% { name: $(label), type: $(← outlineType domain), fixed: "" }
    outlineSignature (body.instantiate1 x) (if style.isExplicit then parameters.push parameter else parameters)

structure ReadRequest where
  specs : Array Name
  /-- Definitions that specs may use. -/
  helpers : Array Name
  deriving FromJson

/-- What cannot be read is left out. -/
def readTask (request : ReadRequest) : WorkerM Json := do
  let harness ← findHarness
  let each {α : Type} (items : Array α) (name : α → Name) (read : α → WorkerM Json) : WorkerM Json := do
    return Json.mkObj (← items.filterMapM fun item => return (← bounded 20000 (read item)).toOption.map (toString (name item), ·)).toList
  return json% {
    specs: $(← each request.specs id (readSpec harness)),
    apis: $(← each harness.apis (·.projection) (outlineSignature ·.type)),
    helpers: $(← each request.helpers id fun name => do outlineSignature (← inferType (← lowestConst name))) }

structure EvaluateRequest where
  text : String
  /-- Opened, as far as they exist. -/
  namespaces : Array Name
  deriving FromJson

/-- A term's value as Lean text, which needs no `Repr`. -/
unsafe def evaluateText (request : EvaluateRequest) : WorkerM Json := do
  let opened := request.namespaces.toList.filter (← getEnv).isNamespace |>.map (OpenDecl.simple · [])
  let term ← withTheReader Core.Context ({ · with openDecls := opened }) (elaborateText request.text none)
  if term.hasSorry then throwError "it holds `sorry`"
  let term ← if ← isProp term then mkDecide term else pure term
  let type ← inferType term
  if (← whnfD type).isForall then throwError "it still takes an argument"
  let shape ← (shapeIdOf translate type).run {} |>.run' #[]
  let shapes ← (← read).shapes.get
  let value := shapes.encode shape (← valueOf Obj (← boxed term))
  return json% { value: $(shapes.render { shape, value }), type: $(← oneLine type) }

end StudioWorker
