import Lean
import StudioJudge
import StudioWorker

/-- `LEAN_SYSROOT` and `LEAN_PATH` say where the compiled modules are. -/
unsafe def main (arguments : List String) : IO Unit := StudioWorker.onOwnStack do
  Lean.initSearchPath (← Lean.findSysroot)
  match arguments with
  | ["transcribe", compiled, target] => StudioJudge.transcribe compiled target
  | ["judge"] => StudioJudge.serve
  | _ =>
    Lean.enableInitializersExecution
    StudioWorker.serve
  -- Tasks that Lean has left running would keep the process alive.
  IO.Process.forceExit 0
