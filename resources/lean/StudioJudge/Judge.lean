import Lean.Data.Json
import StudioJudge.Computability
import StudioJudge.Joint
import StudioJudge.Loading
/-! The judge. Its first line of input describes the task. Each further line is a case, and gets one line in reply. -/
open Lean
namespace StudioJudge

structure Brief where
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
structure Case where
  libraries : Array Name
  unchanged : Array Name
  /-- In import order. -/
  transcripts : List String
  claims : Array Claim
  /-- Whether these modules are the implementation. -/
  isCode : Bool
  deriving FromJson

structure Ruling where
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

def Sides.rule (sides : Sides) (allowed : Array String) (claim : Claim) : AxiomsM Ruling := do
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

def hear (brief : Brief) (trusted : Environment) (case : Case) : LoadM Json := do
  let base ← importTrusted case.libraries case.unchanged
  let judged := (← replayAll (case.libraries ++ case.unchanged) base case.transcripts).toKernelEnv
  let sides : Sides := { trusted, base, judged, holes := .ofArray brief.holes }
  let transcripts ← case.transcripts.toArray.mapM (readTranscript ·)
  let answer : AxiomsM Json := do
    let rulings ← case.claims.mapM (sides.rule brief.allowedAxioms)
    let oracles ← if case.isCode then sides.oracles brief.allowedAxioms transcripts else pure #[]
    return json% { rulings: $rulings, oracles: $oracles, uses: $(theoremUses judged (transcripts.flatMap (·.constants))) }
  return answer.run' {} |>.run

def serve : IO Unit := StateRefT'.run' (ω := IO.RealWorld) (σ := Loader) (s := {}) do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let parse {α : Type} [FromJson α] (line : String) : IO α := IO.ofExcept (Json.parse line >>= fromJson?)
  let send (kind : String) (value : Json) : IO Unit := do output.putStrLn (Json.mkObj [(kind, value)]).compress; output.flush
  let brief : Brief ← parse (← input.getLine)
  let trusted ← importTrusted brief.libraries brief.modules
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    try send "result" (← hear brief trusted (← parse line)) catch failure => send "error" (toString failure)

end StudioJudge
