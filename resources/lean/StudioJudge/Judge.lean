import Lean.Data.Json
import StudioJudge.Computability
import StudioJudge.Joint
import StudioJudge.Loading
/-! The judge. Its first line of input describes the task. Each further line is a module, and gets one line in reply. -/
open Lean
namespace StudioJudge

structure TrustedTask where
  libraries : Array Name
  /-- The trusted modules, those with the statements included. -/
  modules : Array Name
  holes : Array Name
  allowedAxioms : Array String
  deriving FromJson

structure Claim where
  name : Name
  /-- The trusted theorem with its statement. For a joint claim, the `sat` theorem of each member. -/
  statements : List Name
  deriving FromJson

/-- One submitted module, with all that it imports. -/
structure SubmittedModule where
  libraries : Array Name
  unchanged : Array Name
  /-- In import order. -/
  transcripts : List String
  claims : Array Claim
  /-- Whether these modules are the implementation. -/
  isCode : Bool
  deriving FromJson

structure TheoremCheck where
  axioms : List Name := []
  untrusted : List Name := []
  /-- Why this is not the theorem that was asked for. -/
  mismatch : Option String := none
  unusedMembers : List Nat := []
  deriving ToJson

private def Sides.mismatch (sides : Sides) (claim : Claim) (statement : Expr) : Option String :=
  let parts := if claim.statements.length == 1 then some [statement] else memberStatements statement claim.statements.length
  match parts, claim.statements.mapM sides.trusted.toKernelEnv.find? with
  | some parts, some wanted => (wanted.zip parts).findSome? fun (trusted, part) => sides.difference trusted.type part
  | _, _ => some "its statement is not the task's"

def Sides.checkTheorem (sides : Sides) (allowed : Array String) (claim : Claim) : AxiomsM TheoremCheck := do
  let some (.thmInfo info) := sides.judged.find? claim.name | return { mismatch := "there is no theorem of this name" }
  let axioms := ((← axiomsOf sides.judged claim.name).toArray.qsort Name.lt).toList
  let count := claim.statements.length
  return {
    axioms, untrusted := sides.untrusted allowed axioms, mismatch := sides.mismatch claim info.type
    unusedMembers := if count > 2 then unusedMembers sides.judged info.value count else [] }

/-- For each submitted theorem, the others that it uses, directly or through what Lean made for it. -/
private partial def theoremUses (env : Kernel.Environment) (submitted : Array ConstantInfo) : Json :=
  let own := Std.HashMap.ofArray (submitted.map fun info => (info.name, info))
  let isWritten (info : ConstantInfo) := info matches .thmInfo _ && !(privateToUserName info.name).isInternalDetail
  let rec follow (seen : NameSet) (user : ConstantInfo) : NameSet :=
    (constantsUsedBy env user).foldl (init := seen) fun seen name =>
      match own[name]?.filter fun _ => !seen.contains name with
      | some info => if isWritten info then seen.insert name else follow (seen.insert name) info
      | none => seen
  Json.mkObj <| (submitted.filter isWritten).toList.map fun info =>
    let used := (follow {} info).toList.filter (own[·]?.any isWritten)
    ((privateToUserName info.name).toString, toJson (used.map privateToUserName))

def checkModule (task : TrustedTask) (trusted : Environment) (submitted : SubmittedModule) : LoadM Json := do
  let base ← importTrusted submitted.libraries submitted.unchanged
  let judged := (← replayAll (submitted.libraries ++ submitted.unchanged) base submitted.transcripts).toKernelEnv
  let sides : Sides := { trusted, base, judged, holes := .ofArray task.holes }
  let transcripts ← submitted.transcripts.toArray.mapM (readTranscript ·)
  let answer : AxiomsM Json := do
    let theorems ← submitted.claims.mapM (sides.checkTheorem task.allowedAxioms)
    let oracles ← if submitted.isCode then sides.oracles task.allowedAxioms transcripts else pure #[]
    return json% { theorems: $theorems, oracles: $oracles, uses: $(theoremUses judged (transcripts.flatMap (·.constants))) }
  return answer.run' {} |>.run

def serve : IO Unit := StateRefT'.run' (ω := IO.RealWorld) (σ := Loader) (s := {}) do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let parse {α : Type} [FromJson α] (line : String) : IO α := IO.ofExcept (Json.parse line >>= fromJson?)
  let send (kind : String) (value : Json) : IO Unit := do output.putStrLn (Json.mkObj [(kind, value)]).compress; output.flush
  let task : TrustedTask ← parse (← input.getLine)
  let trusted ← importTrusted task.libraries task.modules
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    try send "result" (← checkModule task trusted (← parse line)) catch failure => send "error" (toString failure)

end StudioJudge
