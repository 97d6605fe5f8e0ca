import Lean.Environment
/-! The members of a joint claim, and which of them its proof does without. -/
open Lean
namespace StudioJudge

/-- The parts of a conjunction that nests to the left. -/
private def conjuncts : Nat → Expr → Option (List Expr)
  | 0, _ => none
  | 1, whole => some [whole]
  | count + 1, whole => do
    guard (whole.isAppOfArity ``And 2)
    return (← conjuncts count whole.appFn!.appArg!) ++ [whole.appArg!]

/-- From `¬ ∃ impl, (a impl ∧ b impl) ∧ …`, the statements `∃ impl, a impl`, `∃ impl, b impl`, …. -/
def memberStatements (claim : Expr) (count : Nat) : Option (List Expr) := do
  let .app (.const ``Not _) (.app exists_ (.lam name type body style)) := claim | none
  guard (exists_.isAppOfArity ``Exists 1)
  return (← conjuncts count body).map fun member => .app exists_ (.lam name type member style)

private def hypothesis (index : Nat) : Expr := .fvar ⟨.num `member index⟩
private def pair (left right : Expr) : Expr := mkApp2 (.fvar ⟨`pair⟩) left right
private def unpair : Expr → Option (Expr × Expr)
  | .app (.app (.fvar ⟨`pair⟩) left) right => some (left, right)
  | _ => none

/-- Carry out each step that takes a pair apart. The state is fuel. -/
private partial def unpack (env : Kernel.Environment) (term : Expr) : StateM Nat Expr := do
  if !term.hasFVar || (← get) == 0 then return term
  modify (· - 1)
  if term.isHeadBetaTarget then return ← unpack env term.headBeta
  match term with
  | .lam name type body style => return .lam name type (← unpack env body) style
  | .letE _ _ value body _ => unpack env (body.instantiate1 value)
  | .proj type index whole =>
    let whole ← unpack env whole
    return (unpair whole).elim (.proj type index whole) fun (left, right) => if index == 0 then left else right
  | term => term.withApp fun head arguments => do
    -- Branches are left until the pair has been put into them.
    let arguments ← arguments.mapM fun argument => if argument.isLambda then pure argument else unpack env argument
    if let .const name _ := head then
      if let (true, some (left, right)) := (name == ``And.rec || name == ``Exists.rec, arguments[4]?.bind unpair) then
        return ← unpack env (mkAppN (mkApp2 arguments[3]! left right) (arguments.extract 5))
      if let (true, some value) := (arguments.any (unpair · |>.isSome), (env.find? name).bind (·.value? (allowOpaque := true))) then
        return ← unpack env (value.beta arguments)
    let head ← if head.isFVar then pure head else unpack env head
    return mkAppN head (← arguments.mapM fun argument => if argument.isLambda then unpack env argument else pure argument)

/-- The positions of members whose hypothesis the proof never uses. It may miss some. -/
def unusedMembers (env : Kernel.Environment) (proof : Expr) (count : Nat) : List Nat :=
  let members := (List.range' 1 (count - 1)).foldl (pair · <| hypothesis ·) (hypothesis 0)
  let used := (unpack env (.app proof (pair (mkConst `impl) members))).run' 100000 |>.run
  (List.range count).filter fun index => (used.find? (· == hypothesis index)).isNone

end StudioJudge
