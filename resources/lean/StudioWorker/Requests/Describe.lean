import Lean.Util.CollectAxioms
import StudioWorker.Source.Frontend
import StudioWorker.Spelling
/-! The task's declarations as data: where each is, what it uses, and its meaning spelled out. -/
open Lean Meta
namespace StudioWorker

def standardAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

structure DeclarationFacts where
  name : Name
  module : Name
  kind : String
  /-- Lines and columns. -/
  start : Nat × Nat
  «end» : Nat × Nat
  /-- Of its name. -/
  line : Nat
  isInstance : Bool
  isSpec : Bool
  isProof : Bool
  /-- The task's declarations that it mentions outside proofs. -/
  uses : Array Name
  /-- Axioms beyond the standard ones that it brings in itself, `sorryAx` included. -/
  axioms : Array Name
  /-- Constants of other libraries that it calls and that the kernel cannot unfold. -/
  foreignOpaques : Array Name
  /-- Those that it calls and that are opaque in an older Lean. -/
  onceOpaque : Array Name
  spelling : String
  /-- What format 1 of the curation folder and of releases took for its meaning. Two meanings can share it. -/
  weakHash : String
  deriving ToJson

private def kindOf (env : Environment) : ConstantInfo → String
  | .axiomInfo _ => "axiom"
  | .thmInfo _ => "theorem"
  | .opaqueInfo info => if env.contains (Compiler.mkUnsafeRecName info.name) then "partial" else "opaque"
  | .inductInfo _ => "type"
  | .defnInfo info => if env.isProjectionFn info.name then "field" else if info.safety == .safe then "def" else "partial"
  | _ => "constructor"

private def isCore (env : Environment) (name : Name) :
    Bool := (moduleOf env name).any ([`Init, `Std, `Lean].contains ·.getRoot)

/-- The constants behind a library constant that are opaque, or once were. Hashing, machine words and panic messages are
left out: lemmas hide them. -/
private partial def opaquesBehind (env : Environment) (name : Name) : StateM (NameMap (Array Name)) (Array Name) := do
  if let some known := (← get).find? name then return known
  modify (·.insert name #[])
  let hidden := name.getRoot == `Std || name.getRoot == `System || 
    ["hash", "panic", "internal"].any fun word => (name.toString.toLower.splitOn word).length > 1
  let found ← match env.find? name with
    | some (.opaqueInfo _) => pure (if hidden then #[] else #[name])
    | some (.defnInfo info) =>
      if wasOpaque env name then pure #[name]
      else if hidden then pure #[] else info.value.getUsedConstants.flatMapM (opaquesBehind env)
    | _ => pure #[]
  let found := found.toList.eraseDups.toArray
  modify (·.insert name found)
  return found

private def factsOf (repoImpl : Option Expr) (info : ConstantInfo) (ranges : DeclarationRanges) :
    StateT (NameMap (Array Name)) WorkerM DeclarationFacts := do
  let env ← getEnv
  let mut (uses, axioms, foreign) := (#[], #[], #[])
  let mut summary : UInt64 := 7
  let mut seen : NameSet := {info.name}
  let mut pending := #[(info, false)]
  while !pending.isEmpty do
    let (part, inProof) := pending.back!
    pending := pending.pop
    summary := mixHash summary (mixHash part.type.hash (hash (part.value? (allowOpaque := true))))
    for name in directDependencies env part do
      if seen.contains name then continue
      seen := seen.insert name
      let some used := env.find? name | continue
      let isOwn ← isTaskConstant name
      if used matches .axiomInfo _ && !part.isUnsafe then axioms := axioms.push name
      -- Taking a structure apart uses all its fields.
      if isOwn && isCasesOnRecursor env name && isStructure env name.getPrefix && !inProof then
        uses := uses ++ (getStructureFields env name.getPrefix).filterMap (getProjFnForField? env name.getPrefix)
      if isOwn && (rangesOf env name).isNone then pending := pending.push (used, inProof || used matches .thmInfo _)
      else if isOwn then uses := if inProof then uses else uses.push name
      else
        unless isCore env name do axioms := axioms ++ (← collectAxioms name)
        unless inProof do foreign := foreign ++ (← modifyGet (opaquesBehind env name).run)
  let (onceOpaque, foreignOpaques) := foreign.toList.eraseDups.toArray.partition (wasOpaque env)
  let pair (position : Position) := (position.line, position.column)
  return {
    name := info.name, module := (moduleOf env info.name).getD .anonymous, kind := kindOf env info
    start := pair ranges.range.pos, «end» := pair ranges.range.endPos, line := ranges.selectionRange.pos.line
    isInstance := ← isInstance info.name, spelling := ← spell info
    isSpec := info.type.arrow?.any fun (domain, codomain) =>
      codomain.isProp && repoImpl.any (·.getAppFn.constName? == domain.getAppFn.constName?)
    isProof := ← isProp info.type
    uses, foreignOpaques, onceOpaque, weakHash := toString summary
    axioms := axioms.toList.eraseDups.toArray.filter fun name =>
      !standardAxioms.contains name && name != ``lcProof && name != ``lcUnreachable }

structure FieldFacts where
  package : Name
  bundle : Name
  name : Name
  projection : Name
  signature : Option Name
  references : Array Name
  deriving ToJson

structure HarnessFacts where
  canonical : Name
  repoImpl : Option Name
  packages : NameMap (Option Name)
  fields : Array FieldFacts
  hasJointCommand : Bool
  deriving ToJson

structure Description where
  declarations : Array DeclarationFacts
  harness : Option HarnessFacts
  harnessProblem : Option String
  deriving ToJson

private def describeHarness (harness : Harness) : WorkerM HarnessFacts := do
  let env ← getEnv
  let repoImpl ← structureName? harness.repoImpl
  return {
    canonical := harness.canonical.constName!, repoImpl
    fields := ← harness.apis.mapM fun api => return { api with
      name := api.field, signature := api.type.getAppFn.constName?
      references := ← api.reference.getUsedConstants.filterM isTaskConstant }
    packages := ← (getStructureFields env repoImpl.get!).foldlM (init := {}) fun packages field =>
      return packages.insert field (← structureName? (← inferType (← mkProjection harness.canonical field)))
    hasJointCommand := (Parser.runParserCategory env `command "joint_unsat first second by trivial").isOk }

private def describeConstants (harness : Option Harness) (constants : Array ConstantInfo) :
    WorkerM (Array DeclarationFacts) := do
  let env ← getEnv
  let placed := constants.filterMap fun info => (rangesOf env info.name).map (info, ·)
  (placed.mapM fun (info, ranges) => factsOf (harness.map Harness.repoImpl) info ranges).run' {}

def describe : WorkerM Description := do
  let found ← bounded 200000 findHarness
  return {
    declarations := ← describeConstants found.toOption (← taskConstants)
    harness := ← found.toOption.mapM describeHarness
    harnessProblem := if let .error problem := found then problem else none }

structure TextDescription where
  problems : Array Problem
  declarations : Array DeclarationFacts
  deriving ToJson

/-- What a text that is not in the task would declare. -/
def describeText (text : String) : WorkerM TextDescription := do
  let problems ← attemptExtension text
  let env ← getEnv
  let constants := ((localConstants env).qsort Name.lt).filterMap env.find?
  return { problems, declarations := ← describeConstants (← findHarness) constants }

structure SameTypeRequest where
  signature : Name
  text : String
  deriving FromJson

/-- Whether `text` means what a signature does. Null if it cannot be read where the signature stands. -/
def sameType (request : SameTypeRequest) : WorkerM (Option Bool) := do
  let answer ← withTheReader Core.Context ({ · with currNamespace := request.signature.getPrefix }) <| bounded 20000 do
    let signature ← mkConstWithFreshMVarLevels request.signature
    -- A signature's own parameters, such as an auto-bound `α`, lead the type.
    let meaning ← forallTelescope (← inferType signature) fun xs _ => mkForallFVars xs (mkAppN signature xs)
    isDefEq meaning (← elaborateText request.text none)
  return answer.toOption

end StudioWorker
