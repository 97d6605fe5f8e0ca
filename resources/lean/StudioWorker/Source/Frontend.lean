import StudioWorker.Session
/-! Elaborate a file's text, command by command, on top of what the worker has imported. -/
open Lean Elab Command
namespace StudioWorker

structure Step where
  command : Syntax
  /-- The scope that the command was read in. -/
  scope : Scope
  /-- The state after it, with only its own messages and info trees. -/
  state : Command.State

structure Problem where
  line : Nat
  message : String
  deriving ToJson

def problemsIn (messages : MessageLog) : IO (Array Problem) :=
  (messages.toArray.filter (·.severity == .error)).mapM fun message => return ⟨message.pos.line, ← message.data.toString⟩

/-- The last step is the end of the file. The header is skipped: its imports must be loaded already. -/
def elaborateSource (text : String) (elaborate : Syntax → CommandElabM Unit := (elabCommandTopLevel ·)) :
    CoreM (Array Step) := do
  let input := Parser.mkInputContext text "<text>"
  let mut (_, position, _) ← Parser.parseHeader input
  let mut state := { Command.mkState (← getEnv) {} (← getOptions) with infoState.enabled := true }
  let mut steps := #[]
  repeat
    let scope := state.scopes.head!
    let parserContext :=
      { env := state.env, options := scope.opts, currNamespace := scope.currNamespace, openDecls := scope.openDecls }
    let (command, next, parseErrors) := Parser.parseCommand input parserContext position {}
    let context := { cmdPos := position.pos, fileName := input.fileName, fileMap := input.fileMap, snap? := none, cancelTk? := none }
    let cell ← IO.mkRef { state with messages := {}, infoState.trees := {} }
    discard <| (withLogging (elaborate command) context cell).toBaseIO
    state ← cell.get
    steps := steps.push { command, scope, state := { state with messages := parseErrors ++ state.messages } }
    position := next
    if Parser.isTerminalCommand command then break
  return steps

/-- Elaborate a text and keep its declarations. Returns its errors. -/
def extendEnvironment (text : String) : CoreM (Array Problem) := do
  -- The section keeps the text's `open`s and local attributes to itself.
  let steps ← elaborateSource s!"section\n{text}\nend"
  if let some last := steps.back? then setEnv last.state.env
  return (← steps.flatMapM (problemsIn ·.state.messages)).map fun problem => { problem with line := problem.line - 1 }

/-- The same, but a text with errors leaves nothing behind. -/
def attemptExtension (text : String) : CoreM (Array Problem) := do
  let before ← getEnv
  let problems ← extendEnvironment text
  unless problems.isEmpty do setEnv before
  return problems

end StudioWorker
