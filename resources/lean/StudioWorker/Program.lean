import StudioWorker.Dependencies
import StudioWorker.Translation.Translate
/-! A spec compiled as a function of the APIs, so that another implementation needs no recompiling. -/
open Lean Meta
namespace StudioWorker

structure Program where
  /-- A definition of type `RepoImpl → Formula`. -/
  formula : Name
  variables : Array (String × ShapeId)
  /-- Positions in `Harness.apis`. -/
  apis : Array Nat
  /-- How many `Formula.clause`s it has. -/
  clauses : Nat := 0

/-- Show `impl.stack.push x` as `push x`. -/
def Harness.display (harness : Harness) (term : Expr) : MetaM String := do
  let prefixes := harness.apis.toList.flatMap fun api => [s!"impl.{api.package}.", s!"{harness.canonical}.{api.package}."]
  return prefixes.eraseDups.foldl (·.replace · "") (← oneLine term)

/-- Compile `claim impl`, a proposition about an implementation. -/
unsafe def Harness.compileClaim (harness : Harness) (claim : Expr) (apis : Array Nat) (explain := false)
    (numberClauses := false) : WorkerM Program :=
  withLocalDeclD `impl harness.repoImpl fun impl => do
    let count ← IO.mkRef 0
    let clauses := if numberClauses then some count else none
    let translateAt (subject : Expr) := do
      let bundles ← harness.apis.mapM (mkProjection subject ·.package)
      let isWiring (term : Expr) := term == subject || bundles.contains term || (term.isProj && term.projExpr! == subject)
      (translate (claim.beta #[subject])).run { explain, display := harness.display, isWiring, clauses } |>.run #[]
    -- An API that is a type or a predicate has no code to call, so it must be unfolded in the reference.
    let (formula, variables) ← if ← apis.anyM (isTypeFormerType harness.apis[·]!.type) then
        let (formula, variables) ← translateAt harness.canonical
        let general := formula.replace fun term => if term == harness.canonical then impl else none
        pure (if ← isTypeCorrect general then general else formula, variables)
      else translateAt impl
    return { formula := ← compile (← mkLambdaFVars #[impl] formula), variables, apis, clauses := ← count.get }

unsafe def Harness.compileSpec (harness : Harness) (spec : Name) (explain := false) (numberClauses := false) :
    WorkerM Program := do
  if (← getConstInfo spec).value?.any (·.hasSorry) then throwError "`{spec}` has errors"
  harness.compileClaim (← lowestConst spec) (← harness.apisOf spec) explain numberClauses

/-- Compiled parts of an implementation. One API that cannot be compiled spoils only the specs that use it. -/
structure Implementation where
  assemble : Name
  apis : Array (Option Name)

def Harness.compileReference (harness : Harness) (used : Array Nat) : WorkerM Implementation := do
  let assemble ← withLocalDeclD `apis objArrayType fun values => do
    let fields ← harness.apis.mapIdxM fun index api => do
      if (← isTypeFormerType api.type) || (← isProp api.type) then return api.reference else unboxedAt api.type values index
    compile (← mkLambdaFVars #[values] (← boxed (← harness.assemble fields)))
  let apis ← harness.apis.mapIdxM fun index api => do
    if used.contains index && !(← isTypeFormerType api.type) then some <$> compile (← boxed api.reference) else return none
  return { assemble, apis }

/-- The reference's APIs, and the function that makes a `RepoImpl` of them. -/
unsafe def Implementation.load (implementation : Implementation) : MetaM (Array Obj × (Array Obj → Obj)) := do
  -- An unused API is still unboxed if its type is a machine word, and a boxed word is safe to unbox as anything.
  let apis ← implementation.apis.mapM fun name => name.elim (pure (toObj (0 : UInt64))) (StudioWorker.load Obj ·)
  return (apis, ← StudioWorker.load (Array Obj → Obj) implementation.assemble)

unsafe def Program.load (program : Program) : MetaM (Obj → Formula) := StudioWorker.load (Obj → Formula) program.formula

end StudioWorker
