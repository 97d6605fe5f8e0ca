import StudioWorker.Requests.Describe
import StudioWorker.Requests.Clauses
import StudioWorker.Requests.Conflict
import StudioWorker.Requests.Discover
import StudioWorker.Requests.Drafts
import StudioWorker.Requests.Emptiness
import StudioWorker.Requests.Explore
import StudioWorker.Requests.Laws
import StudioWorker.Requests.Mutate
import StudioWorker.Requests.Pace
import StudioWorker.Requests.Preconditions
import StudioWorker.Requests.Premises
import StudioWorker.Requests.Reading
import StudioWorker.Requests.Resemblance
import StudioWorker.Requests.Sequences
import StudioWorker.Requests.Signature
import StudioWorker.Requests.Variants
import StudioWorker.Source.Tree
/-! The protocol: one JSON request per line in, and one `result` or `error` per line out.
The first request names the modules to import. Each later one starts from just those, unless `declare` has added text. -/
open Lean Meta
namespace StudioWorker

structure LoadRequest where
  imports : Array Name
  /-- Those of the imported modules, direct or not, that belong to the task. -/
  modules : Array Name
  harness : Name
  options : Array (Name × String)
  deriving FromJson

structure TextRequest where
  text : String
  deriving FromJson

unsafe def answer (method : String) (request : Json) : WorkerM Json := do
  let handle {α β : Type} [FromJson α] [ToJson β] (handler : α → WorkerM β) :=
    return toJson (← handler (← ofExcept (fromJson? request)))
  -- The curator's `Testing.lean`, whose errors are reported by a request of their own.
  if let .ok prelude := request.getObjValAs? String "prelude" then discard (extendEnvironment prelude)
  match method with
  | "describe" => toJson <$> describe
  | "describeText" => handle fun (request : TextRequest) => describeText request.text
  | "resemblance" => toJson <$> resemblance
  | "sameType" => handle sameType
  | "outline" => handle outline
  | "seeds" => handle findSeeds
  | "cover" => handle coverBranches
  | "declare" => handle fun (request : TextRequest) => attemptExtension request.text
  | "signature" => handle signatureOf
  | "call" => handle callFunction
  | "sequences" => handle runSequences
  | "test" => handle testSpec
  | "findProof" => handle findProof
  | "discover" => handle discover
  | "checkProof" => handle checkProof
  | "fromLemmas" => handle proveFromLemmas
  | "refute" => handle refuteSpec
  | "trivial" => handle proveTrivial
  | "vacuous" => handle proveVacuous
  | "deadClause" => handle findDeadClause
  | "defaults" => handle findDefaults
  | "inconsistent" => handle proveInconsistent
  | "conflict" => handle proveConflict
  | "mutate" => handle mutate
  | "variants" => handle tryVariants
  | "precondition" => handle findPrecondition
  | "laws" => handle findLaws
  | "premises" => handle findPremises
  | "reach" => handle compareReach
  | "parse" => handle parseFile
  | "pace" => handle pace
  | "read" => handle readTask
  | "evaluate" => handle evaluateText
  | "recheck" => handle recheck
  | "preview" => handle preview
  | _ => throwError "unknown method `{method}`"

private def parseOptions (settings : Array (Name × String)) : Options :=
  settings.foldl (init := Elab.async.set {} false) fun options (name, text) =>
    match text, text.toNat? with
    | "true", _ | "false", _ => options.setBool name (text == "true")
    | _, some n => options.set name n
    | _, none => options.set name text

unsafe def serve : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let send (kind : String) (value : Json) := do output.putStr s!"\n{(Json.mkObj [(kind, value)]).compress}\n"; output.flush
  let load : LoadRequest ← IO.ofExcept (Json.parse (← input.getLine) >>= fromJson?)
  let options := parseOptions load.options
  let imports := (#[`Init, `StudioWorker.Formula, `StudioWorker.Steps] ++ load.imports).map ({ module := · })
  let env ← match ← (importModules imports options (loadExts := true) (leakEnv := true)).toBaseIO with
    | .ok env => pure (IR.declMapExt.addEntry (env.setMainModule `StudioSession) entryPoint)
    | .error failure => return ← send "error" (toString failure)
  send "result" .null
  let context : Core.Context := { fileName := "<studio>", fileMap := default, options, maxRecDepth := 2048 }
  let mut state : Core.State := { env }
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    let request ← IO.ofExcept (Json.parse line)
    let method ← IO.ofExcept (request.getObjValAs? String "method")
    let session : Session := {
      modules := .ofArray load.modules, harnessModule := load.harness
      shapes := ← IO.mkRef #[], shapeIds := ← IO.mkRef {}, compiled := ← IO.mkRef {} }
    Steps.taken.set 0
    let (outcome, next) ← (bounded 2000000 (answer method request) session).run'.toIO context state
    if method == "declare" then state := { next with messages := {}, infoState := {} }
    match outcome with
    | .ok result => send "result" result
    | .error message => send "error" message

end StudioWorker
