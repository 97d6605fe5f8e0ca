import StudioWorker.Session
/-! `RepoImpl`, `canonical`, and the APIs that they hold. -/
open Lean Meta
namespace StudioWorker

/-- One field of a package's bundle. -/
structure ApiField where
  package : Name
  bundle : Name
  field : Name
  projection : Name
  /-- What `canonical` puts there. -/
  reference : Expr
  type : Expr
  deriving Inhabited

structure Harness where
  repoImpl : Expr
  canonical : Expr
  apis : Array ApiField

/-- The field of a structure value, looking through the definitions that build it. -/
def fieldValue (value : Expr) (field : Name) : MetaM Expr := do
  let projected ← mkProjection (← whnfD value) field
  let some unfolded ← unfoldDefinition? projected | return projected
  let .proj _ index whole := unfolded.headBeta | return projected
  return ((← projectCore? whole index).getD projected).eta

def structureName? (type : Expr) : MetaM (Option Name) := do
  let env ← getEnv
  return (← whnfD type).getAppFn.constName?.filter (isStructure env)

def findHarness : WorkerM Harness := do
  let env ← getEnv
  let inHarness := (← taskConstants).filter (moduleOf env ·.name == (← read).harnessModule)
  let some info := inHarness.find? (·.name matches .str _ "canonical") | throwError "the harness defines no `canonical`"
  let canonical ← lowestConst info.name
  let repoImpl ← inferType canonical
  let some repoName ← structureName? repoImpl | throwError "`canonical` is not a `RepoImpl` structure"
  let mut apis := #[]
  for package in getStructureFields env repoName do
    let bundleValue ← fieldValue canonical package
    let some bundle ← structureName? (← inferType bundleValue) | continue
    for field in getStructureFields env bundle do
      let type ← inferType (← mkProjection (← mkProjection canonical package) field)
      let projection := (getProjFnForField? env bundle field).getD (bundle ++ field)
      apis := apis.push { package, bundle, field, projection, type, reference := ← fieldValue bundleValue field }
  return { repoImpl, canonical, apis }

/-- The harness with other code for one API. -/
def Harness.withCode (harness : Harness) (projection : Name) (code : String) : MetaM Harness := do
  let apis ← harness.apis.mapM fun api => do
    if api.projection == projection then return { api with reference := ← elaborateText code api.type } else return api
  return { harness with apis }

/-- A `RepoImpl` whose APIs are `values`, in the order of `harness.apis`. -/
def Harness.assemble (harness : Harness) (values : Array Expr) : MetaM Expr := do
  let rebuild (original : Expr) (valueOf : Name → MetaM Expr) : MetaM Expr := do
    let type ← whnfD (← inferType original)
    let some name ← structureName? type | return original
    let env ← getEnv
    let constructor := mkAppN (mkConst (getStructureCtor env name).name type.getAppFn.constLevels!) type.getAppArgs
    return mkAppN constructor (← (getStructureFields env name).mapM valueOf)
  rebuild harness.canonical fun package => do
    rebuild (← fieldValue harness.canonical package) fun field =>
      return values[harness.apis.findIdx fun api => api.package == package && api.field == field]!

end StudioWorker
