import Lean
import StudioWorker

/-- `LEAN_SYSROOT` and `LEAN_PATH` say where the compiled modules are. -/
unsafe def main : IO Unit := do
  Lean.initSearchPath (← Lean.findSysroot)
  Lean.enableInitializersExecution
  StudioWorker.serve
  -- The watchdog's thread would keep the process alive.
  IO.Process.forceExit 0
