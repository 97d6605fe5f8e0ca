import Lean.Compiler.ImplementedByAttr
import StudioWorker.Harness
/-! Which of the task's constants a term rests on. -/
open Lean Meta
namespace StudioWorker

/-- The constants in a term, with a raw projection counted as its projection function. -/
def constantsIn (env : Environment) (term : Expr) : Array Name := runST fun σ => do
  let found : ST.Ref σ (Array Name) ← ST.mkRef term.getUsedConstants
  term.forEachWhere (ω := σ) (m := ST σ) Expr.isProj fun
    | .proj name index _ => found.modify (· ++ ((getStructureInfo? env name).bind (·.getProjFn? index)).toArray)
    | _ => pure ()
  found.get

/-- The code that runs in place of a `partial` or `implemented_by` definition. -/
def runtimeTwin? (env : Environment) (name : Name) : Option Name :=
  Compiler.getImplementedBy? env name <|> (some (Compiler.mkUnsafeRecName name)).filter env.contains

def directDependencies (env : Environment) (info : ConstantInfo) : Array Name :=
  let own := match info with
    | .inductInfo type => type.ctors.toArray
    | _ => ((info.value? (allowOpaque := true)).map (constantsIn env)).getD #[]
  constantsIn env info.type ++ own ++ (runtimeTwin? env info.name).toArray

/-- The task's constants that `roots` lead to, nearest first. Proofs are not looked into. -/
def reachable (roots : Array Name) : WorkerM (Array Name) := do
  let env ← getEnv
  let session ← read
  let mut found := #[]
  let mut seen : NameSet := {}
  let mut frontier := roots
  while !frontier.isEmpty do
    let mut next := #[]
    for name in frontier do
      if seen.contains name || !session.owns env name then continue
      seen := seen.insert name
      let some info := env.find? name | continue
      found := found.push name
      unless info matches .thmInfo _ do next := next ++ directDependencies env info
    frontier := next
  return found

/-- The positions of the APIs that a spec reaches through its `impl`. -/
def Harness.apisOf (harness : Harness) (spec : Name) : WorkerM (Array Nat) := do
  let reached ← reachable #[spec]
  return (Array.range harness.apis.size).filter fun index =>
    let api := harness.apis[index]!
    reached.contains api.projection || reached.contains (mkCasesOnName api.bundle)

/-- Everything that `spec canonical` rests on, leaving out the APIs that it does not use. -/
def Harness.supportOf (harness : Harness) (spec : Name) : WorkerM (Array Name) := do
  let references := (← harness.apisOf spec).flatMap (harness.apis[·]!.reference.getUsedConstants)
  reachable (#[spec] ++ references)

end StudioWorker
