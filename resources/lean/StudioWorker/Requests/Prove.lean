import StudioWorker.Proof.Portfolio
import StudioWorker.Proof.Replay
/-! Certificates that the reference meets a spec, or breaks it. -/
open Lean Meta
namespace StudioWorker

structure ProveRequest where
  spec : Name
  /-- Thousands of heartbeats. -/
  effort : Nat
  /-- Testing found that the spec has finitely many cases. -/
  finite : Bool
  deriving FromJson

def proveSpec (request : ProveRequest) : WorkerM Json := do
  let harness ← findHarness
  let names ← harness.unfoldable request.spec
  let first := if request.finite then (closedTactics names).take 2 else []
  return toJson (← prove? names (mkApp (← lowestConst request.spec) harness.canonical) request.effort first)

structure RefuteRequest where
  spec : Name
  assignment : Assignment
  deriving FromJson

def refuteSpec (request : RefuteRequest) : WorkerM Json := withoutModifyingEnv do
  let harness ← findHarness
  let statement := mkApp (← lowestConst request.spec) harness.canonical
  return toJson (← refute? (← harness.unfoldable request.spec) statement request.assignment)

end StudioWorker
