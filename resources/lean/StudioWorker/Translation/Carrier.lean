import StudioWorker.Translation.Context
/-! A type that depends on a value, such as `Fin n`, is generated as a plain type with conditions. -/
open Lean Meta
namespace StudioWorker

/-- How a proof field is written in a value's text. -/
def proofText : String := "by decide"

structure Carrier where
  /-- The plain type. -/
  type : Expr
  toValue : Expr → MetaM Expr := pure
  ofValue : Expr → MetaM Expr := pure
  conditions : Expr → MetaM (List Expr) := fun _ => pure []
  /-- The text of the value, with `§` for that of the plain one. -/
  template : String := "§"
  deriving Inhabited

/-- An inductive family with one index: its name, the family as a function, and the index. -/
def indexedFamily? (type : Expr) : MetaM (Option (InductiveVal × Expr × Expr)) := do
  let some (.inductInfo info) := type.getAppFn.constName?.bind (← getEnv).find? | return none
  return if info.numIndices == 1 && type.isApp && !(← isProp type) then some (info, type.appFn!, type.appArg!) else none

/-- A structure with one data field, which its other fields constrain. -/
private def refinement? (type : Expr) (inner : Expr → MetaM Carrier) : MetaM (Option Carrier) := do
  let .const name levels := type.getAppFn | return none
  unless isStructure (← getEnv) name do return none
  let constructor := mkAppN (mkConst (getStructureCtor (← getEnv) name).name levels) type.getAppArgs
  let some (base, invariants) ← forallTelescope (← inferType constructor) fun fields _ => do
      let some first := fields[0]? | return none
      let others := fields.extract 1
      if (← isProof first) || !(← others.allM isProof) then return none
      let invariants ← others.mapM fun field => do mkLambdaFVars #[first] (← inferType field)
      if invariants.any (·.hasAnyFVar (others.contains <| .fvar ·)) then return none
      return some (← inferType first, invariants)
    | return none
  let base ← inner base
  return some {
    type := base.type
    toValue := fun plain => do
      let value ← base.toValue plain
      return mkAppN (mkApp constructor value) (invariants.map (assumed <| ·.beta #[value]))
    ofValue := fun value => base.ofValue (.proj name 0 value)
    conditions := fun plain => do
      let value ← base.toValue plain
      return (← base.conditions plain) ++ invariants.toList.map (·.beta #[value])
    template := s!"⟨{", ".intercalate (base.template :: invariants.toList.map fun _ => proofText)}⟩" }

private def collection (name : Name) (itemType : Expr) (item : Carrier) : MetaM Carrier := do
  let mapped (source : Expr) (convert : Expr → MetaM Expr) (items : Expr) := do
    mkAppM (name ++ `map) #[← withLocalDeclD `item source fun x => do mkLambdaFVars #[x] (← convert x), items]
  return {
    type := ← mkAppM name #[item.type]
    toValue := mapped item.type item.toValue
    ofValue := mapped itemType item.ofValue
    conditions := fun items => withLocalDeclD `item item.type fun x => do
      return [← mkForallFVars #[x] (← mkArrow (← mkAppM ``Membership.mem #[items, x]) (mkAndN (← item.conditions x)))] }

partial def carrierOf (original : Expr) : MetaM Carrier := do
  let type ← normalType original
  if let some (_, family, index) ← indexedFamily? type then
    return {
      type := ← mkAppM ``Sigma #[family]
      toValue := fun pair => return mkApp2 (mkConst ``ofObj) type (← boxed (.proj ``Sigma 1 pair))
      ofValue := fun value => mkAppOptM ``Sigma.mk #[none, family, index, value]
      conditions := fun pair => return [← mkEq index (.proj ``Sigma 0 pair)] }
  unless type.hasFVar do return { type := original }
  if let some width := type.app1? ``BitVec then
    return { type := mkConst ``Nat, toValue := (return mkApp2 (mkConst ``BitVec.ofNat) width ·)
             ofValue := (mkAppM ``BitVec.toNat #[·]), template := "BitVec.ofNat _ §" }
  for name in [``List, ``Array, ``Option] do
    if let some itemType := type.app1? name then return ← collection name itemType (← carrierOf itemType)
  if let some carrier ← refinement? type carrierOf then return carrier
  if let some (domain, codomain) := type.arrow? then
    let (source, target) := (← carrierOf domain, ← carrierOf codomain)
    unless codomain.hasFVar do
      return { type := ← mkArrow source.type target.type
               toValue := fun f => withLocalDeclD `x domain fun x => do mkLambdaFVars #[x] (mkApp f (← source.ofValue x))
               ofValue := fun _ => throwError "a function of type `{type}` cannot be looked into" }
  throwError "no values can be generated for the dependent type `{type}`"

end StudioWorker
