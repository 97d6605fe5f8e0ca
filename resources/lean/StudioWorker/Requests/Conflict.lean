import StudioWorker.Proof.Replay
/-! A proof that no implementation meets some specs together, guided by the values that break the first. -/
open Lean Meta
namespace StudioWorker

structure ConflictRequest where
  specs : Array Name
  assignment : Assignment
  /-- Thousands of heartbeats for each tactic. -/
  effort : Nat
  deriving FromJson

/-- Texts for a statement's leading variables, trying each of `values` that has the right type. -/
private partial def instancesOf (statement : Expr) (values : Name → List String) (width : Nat) :
    WorkerM (List (List String)) := do
  let statement := exposeHead statement
  if let some unfolded ← unfoldHelper? statement then return ← instancesOf unfolded values width
  let .forallE name type body _ := statement | return [[]]
  if ← isProp type then return [[]]
  let texts ← if (← fixedChoice? type).isSome then pure [if (← whnfD type).isSort then "Nat" else "inferInstance"] else pure (values name.eraseMacroScopes)
  let usable ←
    texts.eraseDups.filterMapM fun text => return (← bounded 2000 (elaborateText text type)).toOption.map (text, ·)
  if usable.isEmpty then return [[]]
  (usable.take width).flatMapM fun (text, value) =>
    return (← instancesOf (body.instantiate1 value) values (max 1 (width / 2))).map (asArgument text :: ·)

/-- The closed arguments that a statement applies APIs to, once its variables have values. -/
private def argumentsAt (harness : Harness) (statement : Expr) (texts : List String) : WorkerM (List String) := do
  let specific ← texts.foldlM (init := statement) fun statement text => do
    let .forallE _ type body _ ← whnfD statement | return statement
    return body.instantiate1 (← elaborateText text type)
  let found ← IO.mkRef []
  ((← unfoldHelper? specific).getD specific).forEach fun term => do
    if harness.apis.any (term.isAppOf ·.projection) && term.getAppNumArgs > 1 && !term.appArg!.hasLooseBVars then
      let text ← oneLine term.appArg!
      found.modify (· ++ [text])
  found.get

def proveConflict (request : ConflictRequest) : WorkerM (Option Certificate) := do
  let harness ← findHarness
  let names ← unfoldableAmong (← reachable request.specs)
  let (statement, direct, opening) ← withLocalDeclD `impl harness.repoImpl fun impl => do
    let claims ← request.specs.mapM fun spec => return mkApp (← lowestConst spec) impl
    let given (name : Name) :=
      request.assignment.filterMap fun (other, text) => if other == name.toString then some text else none
    let breaking ← instancesOf claims[0]! given 1
    let related := (← bounded 10000 (argumentsAt harness claims[0]! (breaking.headD []))).toOption.getD []
    let values := related ++
      (request.assignment.filter (·.1 != conjunctChoice)).map (·.2) ++ ["0", "1", "[]", "2", "\"\"", "true", "false"]
    let mut lines := []
    for claim in claims, index in [0:claims.size] do
      let instances := (if index == 0 then breaking else []) ++ (← instancesOf claim (fun _ => values) 4)
      lines := lines ++ (instances.eraseDups.filter (!·.isEmpty) |>.take 8).map fun texts =>
        s!"have := @h{index} {" ".intercalate texts}"
    let pattern := (List.range (claims.size - 1)).foldl (fun inner index => s!"⟨{inner}, h{index + 1}⟩") "h0"
    let together := (claims.extract 1).foldl mkAnd claims[0]!
    -- Where the failing part does not mention `impl`, the refutation serves as it is.
    let direct ← if claims.size == 1 then contradictionAt? names together request.assignment else pure none
    return (mkNot (← mkAppM ``Exists #[← mkLambdaFVars #[impl] together]), direct, s!"intro ⟨impl, {pattern}⟩" :: lines)
  if let some certificate ← (direct.bindM fun script => certify? statement s!"intro ⟨impl, h⟩\n{script}") then
    return certificate
  let opening := "\n".intercalate (opening ++ [s!"simp only {nameList names.statements} at *"])
  let some goals ← runTactic? (← freshGoal statement) opening (4 * request.effort) | return none
  let [goal] := goals | certify? statement opening
  let general := " ".intercalate ((List.range request.specs.size).map (s!"h{·}"))
  let simplify := s!"simp_all {nameList names.all} <;> omega"
  let some closer ← firstClosing? goal ["omega",
    s!"grind {nameList names.forGrind}", s!"clear {general}; {simplify}", simplify] request.effort
    | return none
  certify? statement s!"{opening}\n{closer}"

end StudioWorker
