import StudioWorker.Requests.Test
import StudioWorker.Requests.Prove
/-! Requests about Lean text that is not built: the curator's kept proofs, and a spec that is being edited. -/
open Lean Meta Elab
namespace StudioWorker

structure RecheckRequest where
  text : String
  /-- Theorems to look for, each with the statement that it must have. -/
  claims : Array (Name × String)
  deriving FromJson

structure RecheckReply where
  problems : Array Problem
  /-- The axioms of each claimed theorem that the text proves. -/
  proved : Array (Name × Array Name)
  deriving ToJson

def recheck (request : RecheckRequest) : WorkerM RecheckReply := do
  -- Read first, so that nothing in the text can change what the statements mean.
  let statements ← request.claims.mapM fun (_, text) => return (← bounded 20000 (elaborateText text (mkSort 0))).toOption
  let problems ← extendEnvironment request.text
  let proved ← (request.claims.zip statements).filterMapM fun ((name, _), statement) => do
    let (some (.thmInfo _), some statement) := ((← getEnv).find? name, statement) | return none
    let .ok true ← bounded 20000 do withReducible (isDefEq (← inferType (← mkConstWithFreshMVarLevels name)) statement) | return none
    return some (name, ← collectAxioms name)
  return { problems, proved }

structure PreviewRequest where
  text : String
  /-- Declarations that the spec does not need. -/
  skip : Array Name
  test : TestRequest
  deriving FromJson

/-- Test one spec of a Spec file's text, in a worker that has loaded the file's imports. -/
unsafe def preview (request : PreviewRequest) : WorkerM TestReply := do
  let steps ← elaborateSource request.text fun command =>
    let isSkipped := command.isOfKind ``Parser.Command.declaration && request.skip.contains command[1][1][0].getId
    if isSkipped then pure () else Command.elabCommandTopLevel command
  unless (← steps.flatMapM (problemsIn ·.state.messages)).isEmpty do throwError "the text has errors"
  if let some last := steps.back? then setEnv last.state.env
  let env ← getEnv
  -- The manifest may leave out the spec's namespace.
  let some spec := ((localConstants env).filter request.test.spec.isSuffixOf).qsort Name.lt |>.toList.head?
    | throwError "the text does not define the spec"
  let support ← (← findHarness).supportOf spec
  if support.any fun name => (env.find? name).any fun info => info matches .opaqueInfo _ | .axiomInfo _ || info.value?.any (·.hasSorry) then
    throwError "the spec rests on something without a definition"
  testSpec { request.test with spec }

end StudioWorker
