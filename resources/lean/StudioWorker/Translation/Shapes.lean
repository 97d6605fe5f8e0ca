import Lean.Meta.Reduce
import StudioWorker.Translation.Carrier
import StudioWorker.Sampling.Render
/-! Derive a generator for a type from its definition. No instances are asked for. -/
open Lean Meta
namespace StudioWorker

private def machineNumbers : List (Name × Int × Int) :=
  [(``UInt8, 0, 2 ^ 8), (``UInt16, 0, 2 ^ 16), (``UInt32, 0, 2 ^ 32), (``UInt64, 0, 2 ^ 64), (``USize, 0, 2 ^ 64),
   (``Int8, -2 ^ 7, 2 ^ 7), (``Int16, -2 ^ 15, 2 ^ 15), (``Int32, -2 ^ 31, 2 ^ 31), (``Int64, -2 ^ 63, 2 ^ 63),
   (``ISize, -2 ^ 63, 2 ^ 63)]

/-- Random tables rarely make an order or a bijection, which premises often ask for. -/
private def familiarFunctions : List String :=
  ["fun x => x", "fun x => x + 1", "fun x => 2 * x", "fun x => [x]", "fun x => some x", "fun x => x.1",
   "fun x y => decide (x ≤ y)", "fun x y => decide (x < y)", "fun x y => decide (y ≤ x)", "fun x y => x == y",
   "fun x y => compare x y", "fun x y => x + y", "fun x y => max x y", "fun x _ => x", "fun _ y => y"]

private unsafe def boundedShape (low limit : Int) (make read : Expr) : WorkerM Shape := do
  let (make, read) ← valueOf ((Obj → Obj) × (Obj → Obj)) (← mkAppM ``Prod.mk #[make, read])
  -- Natural numbers and integers differ at run time once they are large.
  return if low < 0 then .bounded low (limit - 1) (make <| toObj ·) (ofObj <| read ·)
    else .bounded low (limit - 1) (make <| toObj ·.toNat) fun object => (ofObj (read object) : Nat)

private unsafe def functionShape (type : Expr) (domain codomain : ShapeId) : WorkerM Shape := do
  let usable ← familiarFunctions.filterMapM fun text => do
    return (← bounded 2000 (elaborateText text type)).toOption.map (text, ·)
  if usable.isEmpty then return .function domain codomain #[]
  let functions ← valueOf (List Obj) (← mkListLit type (usable.map (·.2)))
  return .function domain codomain ((usable.map (·.1)).zip functions).toArray

/-- Library types whose insides are not meant to be built by hand: how to write one, and how to view it. -/
private def standIn? (name : Name) : Option (String × String) :=
  if [`Std.HashMap, `Std.HashSet].contains name then some (s!"{name}.ofList §", s!"{name}.toList")
  else if [`Std.TreeMap, `Std.TreeSet].contains name then some (s!"{name}.ofList § _", s!"{name}.toList")
  else none

private def templateOf (info : ConstructorVal) (holes : List (Name × BinderInfo × String)) : CoreM String := do
  let env ← getEnv
  let explicit := holes.filter (·.2.1.isExplicit)
  let texts := explicit.map (·.2.2)
  let short := (Name.mkSimple info.name.getString!).toString
  if info.induct == ``Prod then return s!"({", ".intercalate texts})"
  if info.induct == ``PUnit then return "()"
  if isStructure env info.induct then
    if holes.length < 2 || holes.any (!·.2.2.contains '§') || !(getStructureParentInfo env info.induct).isEmpty then
      return s!"⟨{", ".intercalate texts}⟩"
    return "{ " ++ ", ".intercalate (holes.map fun (name, _, text) => s!"{name} := {text}") ++ " }"
  let head := if [``Bool, ``Option].contains info.induct then short else "." ++ short
  let argument (name : Name) (binder : BinderInfo) (text : String) :=
    if binder.isExplicit then some (asArgument text)
    else if text.contains '§' then some s!"({name.eraseMacroScopes} := {text})" else none
  return " ".intercalate (head :: holes.filterMap fun (name, binder, text) => argument name binder text)

private structure ConstructorCode where
  template : String
  fields : Array ShapeId
  name : String
  labels : Array String
  /-- A pair of `Constructor.make` and `Constructor.invariant`. -/
  functions : Expr
  /-- This constructor's branch of the `view`. -/
  branch : Expr

variable (translate : Translator)

mutual
unsafe def shapeIdOf (original : Expr) : TranslateM ShapeId := do
  let type ← normalType (← instantiateMVars original)
  let session ← readThe Session
  if let some id := (← session.shapeIds.get)[type]? then return id
  if type.hasFVar then throwError "no values can be generated for the dependent type `{type}`"
  let id := (← session.shapes.get).size
  session.shapes.modify (·.push .pending)
  session.shapeIds.modify (·.insert type id)
  try
    let shape ← withIncRecDepth <| withReader (fun _ => {}) (deriveShape type)
    session.shapes.modify (·.set! id shape)
    return id
  catch error =>
    -- Shapes made since may refer to this one.
    session.shapeIds.modify (·.filter fun _ other => other < id)
    throw error

private unsafe def deriveShape (type : Expr) : TranslateM Shape := do
  if let some (domain, codomain) := type.arrow? then
    return ← functionShape type (← shapeIdOf domain) (← shapeIdOf codomain)
  let literal (size : Expr) : MetaM Nat := do
    let some n :=
      (← whnfD size).rawNatLit? <|> (← reduce size).rawNatLit? | throwError "the size of `{type}` is not a number"
    return n
  let natural (limit : Nat) := Shape.bounded 0 (limit - 1 : Int) (toObj ·.toNat) fun object => (ofObj object : Nat)
  match_expr type with
  | Nat => return .nat
  | Int => return .int
  | Float => return .float (isSingle := false)
  | Float32 => return .float (isSingle := true)
  | Char => return .char
  | String => return .string
  | List item => .list <$> shapeIdOf item
  | Array item => .array <$> shapeIdOf item
  | Fin size => return natural (← literal size)
  | BitVec width => return natural (2 ^ (← literal width))
  | _ =>
    let name := type.getAppFn.constName?.getD .anonymous
    if let some (low, limit) := machineNumbers.lookup name then
      let (make, read) := if low < 0 then (`ofInt, `toInt) else (`ofNat, `toNat)
      return ← boundedShape low limit (mkConst (name ++ make)) (mkConst (name ++ read))
    if let some (template, view) := standIn? name then return ← standInShape type template view
    let some (.inductInfo info) := (← getEnv).find? name | throwError "no values can be generated for the type `{type}`"
    if let some (_, family) := type.app2? ``Sigma then
      if let some (.inductInfo inner) := family.getAppFn.constName?.bind (← getEnv).find? then
        if inner.numIndices == 1 then return ← dataShape type inner family
    if info.numIndices > 0 then throwError "no values can be generated for the indexed family `{name}`"
    dataShape type info type

private unsafe def standInShape (type : Expr) (template viewText : String) : TranslateM Shape := do
  let view ← withLocalDeclD `value type fun value => do mkLambdaFVars #[value] (← elaborateText s!"({viewText}) value" none)
  let plain := (← inferType view).bindingBody!
  let make ← elaborateText s!"fun plain => {template.replace "§" "plain"}" (← mkArrow plain type)
  let (make, view) ← valueOf ((Obj → Obj) × (Obj → Obj)) (← mkAppM ``Prod.mk #[make, view])
  let name := type.getAppFn.constName!.toString
  let constructor := { template, fields := #[← shapeIdOf plain], make := (make <| objAt · 0), name }
  return .data #[constructor] (fun object => (0, #[view object])) (faithful := false)

/-- `family` is the inductive type with its parameters. If it has an index, `type` pairs it with one. -/
private unsafe def dataShape (type : Expr) (info : InductiveVal) (family : Expr) : TranslateM Shape := do
  let levels := family.getAppFn.constLevels!
  let codes ← info.ctors.mapM fun name => do
    constructorCode (← getConstInfoCtor name) (mkAppN (mkConst name levels) family.getAppArgs) (info.numIndices > 0)
  let some first := codes.head? | return .data #[] (fun _ => (0, #[])) true
  let view ← withLocalDeclD `value type fun value => do
    let result ← mkAppM ``Prod #[mkConst ``Nat, objArrayType]
    let majors := if info.numIndices > 0 then #[.proj ``Sigma 0 value, .proj ``Sigma 1 value] else #[value]
    let motive ← forallTelescope (← inferType family) fun indices _ => do
      mkLambdaFVars indices (.lam `value (mkAppN family indices) result .default)
    let casesOn := mkAppN (mkConst (mkCasesOnName info.name) (1 :: levels)) family.getAppArgs
    mkLambdaFVars #[value] (mkAppN casesOn (#[motive] ++ majors ++ codes.toArray.map (·.branch)))
  let code ← mkAppM ``Prod.mk #[view, ← mkListLit (← inferType first.functions) (codes.map (·.functions))]
  let (view, functions) ← valueOf ((Obj → Nat × Array Obj) × List ((Array Obj → Obj) × (Array Obj → Formula))) code
  let constructors := codes.zipWith (fun code (make, invariant) => { code with make, invariant }) functions
  return .data constructors.toArray view (faithful := true)

private unsafe def constructorCode (info : ConstructorVal) (constructor : Expr) (indexed : Bool) :
    TranslateM ConstructorCode := do
  forallTelescope (← inferType constructor) fun fields result => withLocalDeclD `plain objArrayType fun plain => do
    let types ← fields.mapM (inferType ·)
    let indices ← types.mapM fun type => return (← indexedFamily? (← normalType type)).map (·.2.2)
    -- A field that is the index of a later one is read off that one, not guessed.
    let indexSource (field : Expr) := indices.findIdx? (· == some field)
    let data ← fields.filterM fun field => return !(← isProof field) && (indexSource field).isNone
    let carriers ← data.mapM fun field => do carrierOf (← inferType field)
    let plainValues ← carriers.mapIdxM fun index carrier => unboxedAt carrier.type plain index
    let plainValue (field : Expr) := plainValues[data.idxOf field]!
    let mut values := #[]
    let mut conditions := []
    let mut holes := []
    for field in fields, type in types do
      let known (term : Expr) := term.replaceFVars (fields.extract 0 values.size) values
      let hole (text : String) : MetaM _ := return (← field.fvarId!.getUserName, ← field.fvarId!.getBinderInfo, text)
      if let some carrier := carriers[data.idxOf field]? then
        conditions := conditions ++ (← carrier.conditions (plainValue field)).map known
        holes := holes ++ [← hole carrier.template]
        values := values.push (known (← carrier.toValue (plainValue field)))
      else if let some source := indexSource field then
        holes := holes ++ [← hole "_"]
        values := values.push (.proj ``Sigma 0 (plainValue fields[source]!))
      else
        conditions := conditions ++ [known type]
        holes := holes ++ [← hole proofText]
        values := values.push (assumed (known type))
    let mut made := mkAppN constructor values
    if indexed then made ← (← carrierOf (result.replaceFVars fields values)).ofValue made
    let viewed ← (data.zip carriers).toList.mapM fun (field, carrier) => do boxed (← carrier.ofValue field)
    return {
      template := ← templateOf info holes
      fields := ← carriers.mapM (shapeIdOf ·.type)
      name := info.name.toString
      labels := ← data.mapM fun field => return (← field.fvarId!.getUserName).eraseMacroScopes.toString (escape := false)
      functions := ← mkAppM ``Prod.mk
        #[← mkLambdaFVars #[plain] (← boxed made), ← mkLambdaFVars #[plain] (← translate (mkAndN conditions))]
      branch := ← mkLambdaFVars fields (← mkAppM ``Prod.mk #[toExpr info.cidx, ← mkArrayLit objType viewed]) }
end

/-- Terms with their values, as a delayed `List Observation`. Terms of types that have no shape are left out. -/
unsafe def observations (terms : Array Expr) : TranslateM Expr := do
  let entries ← terms.toList.filterMapM fun term => do
    try
      let shape ← shapeIdOf translate (← inferType term)
      let label ← if (← read).explain then (← read).display term else pure ""
      return some (mkApp3 (mkConst ``Observation.mk) (toExpr label) (toExpr shape) (← boxed term))
    catch _ => return none
  return delayed (← mkListLit (mkConst ``Observation) entries)

end StudioWorker
