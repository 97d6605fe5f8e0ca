import StudioWorker.Translation.Context
/-! The plain premises that specs tend to forget, as text, by the types of a spec's variables. -/
open Lean Meta
namespace StudioWorker

private structure Operand where
  text : String
  type : Expr

private def Operand.isNumber (operand : Operand) : Bool := [``Nat, ``Int].any operand.type.isConstOf

private def Operand.item? (operand : Operand) : Option Expr := operand.type.app1? ``List <|> operand.type.app1? ``Array

private def Operand.length? (operand : Operand) : Option String :=
  if operand.type.isAppOf ``Array then s!"{operand.text}.size"
  else if operand.type.isAppOf ``List || operand.type.isConstOf ``String then s!"{operand.text}.length" else none

/-- The data fields of a tuple or of one of the task's structures, each as it is written after a dot. -/
private def fieldsOf (type : Expr) : WorkerM (Array Operand) := do
  if let some (first, second) := type.app2? ``Prod then return #[⟨"1", first⟩, ⟨"2", second⟩]
  let env ← getEnv
  let some name := type.getAppFn.constName?.filter (isStructure env) | return #[]
  unless ← isTaskConstant name do return #[]
  withLocalDeclD `whole type fun whole => ((getStructureFields env name).take 5).filterMapM fun field => do
    let fieldType ← normalType (← inferType (← mkProjection whole field))
    return if fieldType.containsFVar whole.fvarId! || (← isProp fieldType) then none else some ⟨s!"{field}", fieldType⟩

private def ofNumber (x : String) (isSigned : Bool) (limits : List Nat) : List String :=
  [s!"0 < {x}", s!"1 < {x}", s!"{x} % 2 = 0", s!"{x} % 2 = 1"] ++ limits.map (s!"{x} < {·}") ++
    if isSigned then [s!"0 ≤ {x}", s!"{x} ≠ 0"] else []

private def ofSequence (xs : Operand) (item : Expr) (limits : List Nat) (each : String) : WorkerM (List String) := do
  let isArray := xs.type.isAppOf ``Array
  let items := if isArray then s!"{xs.text}.toList" else xs.text
  let keys := (← fieldsOf item).toList.map fun field => s!"({items}.map (·.{field.text})).Nodup"
  let ofItems := if (Operand.mk each item).isNumber then
      [s!"{items}.Pairwise (· ≤ ·)", s!"{items}.Pairwise (· < ·)"] ++
        (ofNumber each (item.isConstOf ``Int) limits).map (s!"∀ {each} ∈ {xs.text}, {·}")
    else []
  return [s!"{xs.text} ≠ {if isArray then "#[]" else "[]"}", s!"{items}.Nodup"] ++ keys ++ ofItems

private def ofOne (x : Operand) (limits : List Nat) (each : String) : WorkerM (List String) := do
  if x.isNumber then return ofNumber x.text (x.type.isConstOf ``Int) limits
  if [``Float, ``Float32].any x.type.isConstOf then return [s!"{x.text}.isNaN = false", s!"{x.text}.isFinite = true"]
  let lengths := x.length?.toList.flatMap fun length => s!"1 < {length}" :: limits.map (s!"{length} < {·}")
  if x.type.isConstOf ``String then return s!"{x.text} ≠ \"\"" :: lengths
  return (← x.item?.toList.flatMapM (ofSequence x · limits each)) ++ lengths

/-- `isFirst` holds for one of the two orders, so that what is symmetric is said once. -/
private def ofTwo (a b : Operand) (isFirst : Bool) (limits : List Nat) : List String := Id.run do
  let (x, y) := (a.text, b.text)
  let mut found := []
  if a.type == b.type && isFirst then
    found := [s!"{x} ≠ {y}"] ++ (a.length?.toList.zip b.length?.toList).map fun (m, n) => s!"{m} = {n}"
    if a.isNumber then found := found ++ (limits.filter (·.isPowerOfTwo)).flatMap fun limit =>
      [s!"{x} + {y} < {limit}", s!"{x} * {y} < {limit}"]
  if a.type == b.type && a.isNumber then found := found ++ [s!"{x} ≤ {y}", s!"{x} < {y}", s!"{x} ∣ {y}"]
  if b.item? == some a.type then found := found ++ [s!"{x} ∈ {y}", s!"{x} ∉ {y}"]
  if let (true, some length) := (a.type.isConstOf ``Nat, b.length?) then
    found := found ++ [s!"{x} < {length}", s!"{x} ≤ {length}"]
  return found

/-- Premises over some variables and their fields. `limits` are the upper bounds to try. -/
def simpleBounds (variables : Array Expr) (limits : List Nat) : WorkerM (List String) := do
  let own ← variables.mapM fun x => return Operand.mk (← oneLine x) (← normalType (← inferType x))
  let fields ← own.flatMapM fun x =>
    return (← fieldsOf x.type).map fun field => { field with text := s!"{x.text}.{field.text}" }
  let operands := ((own ++ fields).take 8).toList.zipIdx
  let each := ((← getLCtx).getUnusedName `y).toString
  let pairs := operands.flatMap fun (a, i) =>
    operands.flatMap fun (b, j) => if i == j then [] else ofTwo a b (i < j) limits
  return (← operands.flatMapM (ofOne ·.1 limits each)) ++ pairs

end StudioWorker
