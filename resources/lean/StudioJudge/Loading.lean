import Lean.Replay
import StudioJudge.Transcript
/-! Environments for the judge. No extension is loaded, so no imported code runs. -/
open Lean
namespace StudioJudge

structure Loader where
  /-- By the libraries that were read. Lean can map a file only once, and would copy it the next time. -/
  libraries : List (Array Name × ImportState) := []
  imported : List (Array Name × Environment) := []
  /-- By the imports and the transcripts that were added to them. -/
  replayed : List ((Array Name × List String) × Environment) := []

abbrev LoadM := StateRefT Loader IO

private def asImports (modules : Array Name) : Array Import := (#[`Init] ++ modules).map ({ module := · })

private def readLibraries (wanted : Array Name) : LoadM ImportState := do
  let start := ((← get).libraries.find? (·.1.all wanted.contains)).elim default (·.2)
  let (_, state) ← (importModulesCore (asImports wanted)).run start
  modify fun loader => { loader with libraries := (wanted, state) :: loader.libraries }
  return state

def importTrusted (libraries modules : Array Name) : LoadM Environment := do
  if let some env := (← get).imported.lookup (libraries ++ modules) then return env
  let (_, state) ← (importModulesCore (asImports modules)).run (← readLibraries libraries)
  let env ← finalizeImport state (asImports (libraries ++ modules)) {} (leakEnv := false) (loadExts := false)
  modify fun loader => { loader with imported := (libraries ++ modules, env) :: loader.imported.take 1 }
  return env

def readTranscript (file : String) : IO Transcript := do
  let some transcript := Transcript.ofBytes (← IO.FS.readBinFile file) | throw (.userError "its compiled form is malformed")
  return transcript

/-- Send the transcripts, in order, through the kernel. `imports` names `base`. -/
def replayAll (imports : Array Name) (base : Environment) (files : List String) : LoadM Environment := do
  let mut env := base
  for file in files, count in [1:files.length + 1] do
    let key := (imports, files.take count)
    if let some known := (← get).replayed.lookup key then env := known; continue
    let constants := (← readTranscript file).constants.map fun info => (info.name, info)
    env ← env.replay (.ofArray constants)
    if count < files.length then modify fun loader => { loader with replayed := (key, env) :: loader.replayed }
  return env

end StudioJudge
