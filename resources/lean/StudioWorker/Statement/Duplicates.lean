import StudioWorker.CallSites
/-! A form of a statement that is the same for specs which differ only in names, or in the order of their parts. -/
open Lean Meta
namespace StudioWorker

/-- The functions met so far, each as its type and its code without its own name. -/
abbrev KnownFunctions := IO.Ref (Std.HashMap (Expr × Expr) Name)

/-- The first function that is this one again under another name. -/
private def original (known : KnownFunctions) (name : Name) : WorkerM Name := do
  if !(← isTaskConstant name) || (← isProjectionFn name) then return name
  let some body := writtenBody? (← getEnv) name | return name
  let plain ← Core.transform body (pre := fun term => return if term.isMData then .visit term.mdataExpr! else .continue)
  let nameless := plain.replace fun term => if term.isConstOf name then mkConst .anonymous else none
  let key := ((← getConstInfo name).type, nameless)
  known.modifyGet fun table => (table.getD key name, table.insertIfNew key name)

/-- Orders terms without regard to which variables they have. -/
private def outline (term : Expr) : UInt64 := (term.replace fun part => if part.isFVar then mkConst `x else none).hash

private def plainly (known : KnownFunctions) (statement : Expr) : WorkerM Expr :=
  Meta.transform statement (skipConstInApp := false)
    (pre := fun term => do
      if term.isLet || term.isMData || term.isHeadBetaTarget then return .visit (exposeHead term)
      if !term.isFVar && (← isProof term) then return .done (assumed (← inferType term))
      if ← isProp term then
        if let some unfolded ← unfoldHelper? term then return .visit unfolded
      match_expr term with
      | GE.ge type order a b => return .visit (mkApp4 (mkConst ``LE.le term.getAppFn.constLevels!) type order b a)
      | GT.gt type order a b => return .visit (mkApp4 (mkConst ``LT.lt term.getAppFn.constLevels!) type order b a)
      | Ne type a b => return .visit (mkNot (mkApp3 (mkConst ``Eq term.getAppFn.constLevels!) type a b))
      | _ => return .continue)
    (post := fun term => do
      if let .const name levels := term then return .done (.const (← original known name) levels)
      let isSymmetric := term.isAppOfArity ``Eq 3 || [``Iff, ``And, ``Or].any (term.isAppOfArity · 2)
      let .app (.app relation a) b := term | return .done term
      return .done (if isSymmetric && outline b < outline a then mkApp2 relation b a else term))

/-- The conclusion, the premises and the variables' types, with the variables numbered in the order of their use. -/
def normalForm (known : KnownFunctions) (impl statement : Expr) : WorkerM (Array Expr) := do
  forallTelescope (← plainly known statement) fun binders conclusion => do
    let (proofs, variables) := (← binders.filterM (isProof ·), ← binders.filterM (not <$> isProof ·))
    let premises := (← proofs.mapM (inferType ·)).flatMap conjuncts
    let parts := #[conclusion] ++ (premises.toList.mergeSort (outline · ≤ outline ·)).toArray
    let used := (parts.foldl collectFVars {}).fvarIds.map Expr.fvar |>.filter variables.contains
    let ordered := used ++ variables.filter (!used.contains ·)
    let withoutProofs (part : Expr) := part.replaceFVars proofs (proofs.map fun _ => mkConst ``lcProof)
    return (parts ++ (← ordered.mapM (inferType ·))).map (withoutProofs · |>.abstract (ordered.push impl))

end StudioWorker
