import StudioWorker.Requests.Describe
import StudioWorker.Requests.Conflict
import StudioWorker.Requests.Drafts
import StudioWorker.Requests.Emptiness
import StudioWorker.Requests.Mutate
import StudioWorker.Requests.Pace
import StudioWorker.Requests.Reading
import StudioWorker.Requests.Resemblance
import StudioWorker.Requests.Signature
import StudioWorker.Source.Outline
/-! The protocol: one JSON request per line in; events, then one `result` or `error`, per line out.
The first request names the modules to import. -/
open Lean Meta
namespace StudioWorker

structure LoadRequest where
  imports : Array Name
  /-- Those of the imported modules, direct or not, that belong to the task. -/
  modules : Array Name
  harness : Name
  options : Array (Name × String)
  /-- How long one sample may run. -/
  patienceMs : Nat
  deriving FromJson

unsafe def answer (method : String) (request : Json) : WorkerM Json := do
  let handle {α : Type} [FromJson α] (handler : α → WorkerM Json) := do handler (← ofExcept (fromJson? request))
  match method with
  | "describe" => describe
  | "sameType" => handle sameType
  | "outline" => handle outline
  | "examples" => toJson <$> mineExamples (← ofExcept (request.getObjValAs? String "text"))
  | "extend" => toJson <$> extendEnvironment (← ofExcept (request.getObjValAs? String "text"))
  | "attempt" => toJson <$> attemptExtension (← ofExcept (request.getObjValAs? String "text"))
  | "signature" => handle signatureOf
  | "call" => handle callFunction
  | "test" => handle testSpec
  | "prove" => handle proveSpec
  | "fromLemmas" => handle proveFromLemmas
  | "refute" => handle refuteSpec
  | "trivial" => handle proveTrivial
  | "vacuous" => handle proveVacuous
  | "inconsistent" => handle proveInconsistent
  | "conflict" => handle proveConflict
  | "mutate" => handle mutate
  | "pace" => handle pace
  | "read" => handle readTask
  | "evaluate" => handle evaluateText
  | "resemblance" => resemblance
  | "recheck" => handle recheck
  | "preview" => handle preview
  | _ => throwError "unknown method `{method}`"

private def parseOptions (settings : Array (Name × String)) : Options :=
  settings.foldl (init := Elab.async.set {} false) fun options (name, text) =>
    match text, text.toNat? with
    | "true", _ | "false", _ => options.setBool name (text == "true")
    | _, some n => options.set name n
    | _, none => options.set name text

/-- Compiled code cannot be interrupted, so a sample that overruns ends the process. The caller starts another. -/
private def watch (vigil : IO.Ref (Option Vigil)) (patienceMs : Nat) (send : String → Json → IO Unit) : IO Unit := do
  repeat
    IO.sleep 50
    let some { since, report } ← vigil.get | continue
    if (← IO.monoMsNow) > since + patienceMs then
      send "stuck" (report ())
      IO.Process.forceExit 3

unsafe def serve : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let send (kind : String) (value : Json) := do output.putStr s!"\n{(Json.mkObj [(kind, value)]).compress}\n"; output.flush
  let load : LoadRequest ← IO.ofExcept (Json.parse (← input.getLine) >>= fromJson?)
  let options := parseOptions load.options
  let imports := (#[`Init, `StudioWorker.Formula] ++ load.imports).map ({ module := · })
  let env ← match ← (importModules imports options (loadExts := true) (leakEnv := true)).toBaseIO with
    | .ok env => pure (env.setMainModule `StudioSession)
    | .error failure => return ← send "error" (toString failure)
  let session : Session := {
    modules := .ofArray load.modules, harnessModule := load.harness, emit := send "event"
    shapes := ← IO.mkRef #[], shapeIds := ← IO.mkRef {}, compiled := ← IO.mkRef {}, vigil := ← IO.mkRef none }
  discard <| IO.asTask (prio := .dedicated) (watch session.vigil load.patienceMs send)
  send "result" .null
  let context : Core.Context := { fileName := "<studio>", fileMap := default, options, maxRecDepth := 2048 }
  let mut state : Core.State := { env }
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    let request ← IO.ofExcept (Json.parse line)
    let method ← IO.ofExcept (request.getObjValAs? String "method")
    let (outcome, next) ← (bounded 2000000 (answer method request) session).run'.toIO context state
    state := { next with messages := {}, infoState := {} }
    match outcome with
    | .ok result => send "result" result
    | .error message => send "error" message

end StudioWorker
