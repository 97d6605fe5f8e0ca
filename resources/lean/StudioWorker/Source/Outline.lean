import Lean.Server.InfoUtils
import Lean.Parser.Command
import StudioWorker.Source.Frontend
import StudioWorker.Source.Restate
/-! Where a file's commands and their parts lie, and what its names refer to. Spans are byte offsets. -/
open Lean Meta Elab
namespace StudioWorker

abbrev Span := Nat × Nat

def spanOf (stx : Syntax) : Option Span := stx.getRange?.map fun range => (range.start.byteIdx, range.stop.byteIdx)

/-- What only a declaration that is being marked needs. -/
structure Meaning where
  type : String
  universes : List Name
  /-- Binders that the source leaves to `variable` or to automatic binding, as a `fun` would write them. -/
  unwrittenBinders : Array String
  writtenBinders : Array String
  /-- The statement through `impl`, for a proposition. -/
  restated : Option String := none
  throughHelper : Bool := false
  obstacle : Option String := none
  deriving ToJson

structure DeclarationOutline where
  name : Name
  keyword : String
  isProof : Bool
  isProposition : Bool
  /-- A type, a proposition, or a family of either. -/
  isType : Bool
  isPrivate : Bool
  takesImpl : Bool
  span : Option Span
  doc : Option Span
  keywordSpan : Option Span
  identifier : Option Span
  binders : Option Span
  type : Option Span
  /-- From `:=`, `|` or `where` to the end. -/
  value : Option Span
  measure : Option Span
  meaning : Option Meaning
  deriving ToJson

structure Reference where
  span : Span
  constant : Name
  deriving ToJson, BEq

structure CommandOutline where
  span : Span
  kind : Name
  «namespace» : String
  /-- The headers of the namespaces and sections that are open after it, innermost first. -/
  scopes : List String
  opened : List Name
  declarations : Array DeclarationOutline
  references : Array Reference
  deriving ToJson

private def termInfos (step : Step) : List TermInfo :=
  step.state.infoState.substituteLazy.get.trees.toList.flatMap fun tree =>
    tree.foldInfo (init := []) fun _ info found => if let .ofTermInfo term := info then term :: found else found

/-- Inside its own body, a recursive definition is a local variable. -/
private def constantOf (info : TermInfo) : Option Name :=
  match info.expr.consumeMData with
  | .const name _ => name
  | .fvar id => info.lctx.auxDeclToFullName.get? id
  | _ => none

private partial def declarationsIn (stx : Syntax) : Array Syntax :=
  if stx.isOfKind ``Parser.Command.declaration then #[stx] else stx.getArgs.flatMap declarationsIn

private def binderNames (binders : Syntax) : Array Name :=
  binders.getArgs.flatMap fun binder =>
    if binder.isIdent then #[binder.getId]
    else if binder.isOfKind ``Parser.Term.instBinder then #[binder[1][0].getId]
    else if binder.isOfKind ``Parser.Term.hole then #[.anonymous]
    else binder[1].getArgs.map (·.getId)

private def funBinder (x : Expr) : MetaM String := do
  let local' ← x.fvarId!.getDecl
  let name := if local'.userName.hasMacroScopes then "_" else local'.userName.toString
  match local'.binderInfo with
  | .default => return name
  | .implicit => return "{" ++ name ++ "}"
  | .strictImplicit => return s!"⦃{name}⦄"
  | .instImplicit => return s!"[{if name == "_" then "" else name ++ " : "}{← oneLine local'.type}]"

private def meaningOf (info : ConstantInfo) (written : Array Name) (scope : Command.Scope) (routes : Array ApiRoute) :
    WorkerM Meaning := do
  let inScope {α : Type} (action : MetaM α) : MetaM α :=
    withTheReader Core.Context ({ · with currNamespace := scope.currNamespace, openDecls := scope.openDecls }) action
  let (unwrittenBinders, writtenBinders) ← inScope <| forallTelescope info.type fun xs _ => do
    let names ← xs.mapM (·.fvarId!.getUserName)
    let sectionVariables := scope.varDecls.flatMap fun binder => binderNames (mkNullNode #[binder])
    let implied ← xs.mapM fun x =>
      return !(← x.fvarId!.getBinderInfo).isExplicit || sectionVariables.contains (← x.fvarId!.getUserName)
    let leading := (implied.findIdx? (!·)).getD xs.size
    let fits (skip : Nat) := skip + written.size ≤ xs.size && written.zipIdx.all fun (name, i) =>
      name.isAnonymous || names[skip + i]! == name
    let skip := ((List.range (leading + 1)).reverse.find? fits).getD 0
    let skip := if written.isEmpty && scope.varDecls.isEmpty then 0 else skip
    return (← (xs.extract 0 skip).mapM funBinder, ← (xs.extract skip (skip + written.size)).mapM funBinder)
  let meaning : Meaning :=
    { type := ← inScope (oneLine info.type), universes := info.levelParams, unwrittenBinders, writtenBinders }
  let lowest ← lowestConst info.name
  let statement ← if ← isProof lowest then some <$> inferType lowest
    else if ← isPropFormerType info.type then forallTelescopeReducing (← inferType lowest) fun xs _ => do
      mkForallFVars xs ((← unfoldDefinition? (mkAppN lowest xs)).getD (mkAppN lowest xs))
    else pure none
  let some statement := statement | return meaning
  match ← bounded 200000 (restate routes statement) with
  | .ok (text, throughHelper) => return { meaning with restated := text, throughHelper }
  | .error obstacle => return { meaning with obstacle }

private def outlineDeclaration (step : Step) (infos : List TermInfo) (focus : Name → Bool) (routes : Array ApiRoute)
    (stx : Syntax) : WorkerM (Option DeclarationOutline) := do
  let body := stx[1]
  let child (kinds : List Name) := (body.getArgs.find? (kinds.contains ·.getKind)).getD .missing
  let identifier := (child [``Parser.Command.declId])[0]
  let signature := child [``Parser.Command.optDeclSig, ``Parser.Command.declSig]
  let value := child [``Parser.Command.declValSimple, ``Parser.Command.declValEqns, ``Parser.Command.whereStructInst]
  let env ← getEnv
  let named (info : TermInfo) := if info.isBinder && spanOf info.stx == spanOf identifier then constantOf info else none
  let some info := (infos.filterMap named).findSome? env.find? | return none
  let ascription := if signature.isOfKind ``Parser.Command.declSig then signature[1] else signature[1][0]
  let keyword := (body.find? (·.isAtom)).getD .missing
  let name := privateToUserName info.name
  return some {
    name, keyword := keyword.getAtomVal
    isProof := ← isProp info.type
    isProposition := ← isPropFormerType info.type
    isType := ← isTypeFormerType info.type
    isPrivate := isPrivateName info.name
    takesImpl := info.type.isForall && info.type.bindingDomain!.getAppFn.constName?.any (· matches .str _ "RepoImpl")
    span := spanOf stx, doc := spanOf stx[0][0], keywordSpan := spanOf keyword, identifier := spanOf identifier
    binders := spanOf signature[0], type := spanOf ascription[1], value := spanOf value
    measure := (value.getArgs.reverse.findSome? (·.find? (·.isOfKind ``Parser.Termination.terminationBy))).bind spanOf
    meaning := ← bif focus name then some <$> meaningOf info (binderNames signature[0]) step.scope routes else pure none }

structure OutlineRequest where
  text : String
  /-- The ends of the names whose meanings are wanted. -/
  focus : Array String
  routes : Array (Name × String)
  deriving FromJson

structure OutlineReply where
  commands : Array CommandOutline
  problems : Array Problem
  deriving ToJson

def outline (request : OutlineRequest) : WorkerM OutlineReply := do
  let steps ← elaborateSource request.text
  let focus (name : Name) := request.focus.any fun ending => s!".{name}".endsWith s!".{ending}"
  let mut commands := #[]
  for step in steps do
    let some span := spanOf step.command | continue
    if Parser.isTerminalCommand step.command then continue
    setEnv step.state.env
    let infos := termInfos step
    let references ← infos.filterMapM fun info => do
      let (some constant, some span) := (constantOf info, spanOf info.stx) | return none
      let isWritten := info.stx.getHeadInfo matches .original .. && !info.isBinder
      let isName :=
        info.stx.isIdent || info.stx.isOfKind `Lean.Parser.Term.identProj || info.stx.isOfKind ``Parser.Term.dotIdent
      return if isWritten &&
        isName && (← isTaskConstant constant) then some (Reference.mk span (privateToUserName constant)) else none
    commands := commands.push ({
      span, kind := step.command.getKind
      «namespace» := if step.scope.currNamespace.isAnonymous then "" else step.scope.currNamespace.toString
      scopes := step.state.scopes.dropLast.map (·.header)
      opened := step.scope.openDecls.reverse.filterMap fun | .simple opened _ => some opened | _ => none
      declarations := ← (declarationsIn step.command).filterMapM (outlineDeclaration step infos focus (request.routes.map fun (constant, route) => { constant, route }))
      references := references.eraseDups.toArray } : CommandOutline)
  return { commands, problems := ← steps.flatMapM (problemsIn ·.state.messages) }

end StudioWorker
