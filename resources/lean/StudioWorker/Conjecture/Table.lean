import StudioWorker.Conjecture.Term
import StudioWorker.Sampling.Sample
import StudioWorker.Translation.Translate
/-! Test conjectures on a fixed table of small values, with a column for each variable. -/
open Lean Meta
namespace StudioWorker.Conjecture

structure Table where
  /-- For each head, the compiled array that holds it and its place there. -/
  compiled : IO.Ref (Std.HashMap Head (Option (Name × Nat)))
  columns : IO.Ref (Std.HashMap Term (Option (Array Obj)))
  literals : Literals
  /-- After this step no claim is run. Code that loops without allocating costs no heartbeats. -/
  lastStep : Nat

def Table.new (literals : Literals) (steps : Nat) : BaseIO Table :=
  return { compiled := ← IO.mkRef {}, columns := ← IO.mkRef {}, literals, lastStep := (← Steps.taken.get) + steps }

/-- The largest number in each row, in turn. Code that is too slow for the odd rows is run on the even ones. -/
private def magnitudes : Array Nat := #[4, 12, 2, 5, 3, 40]
private def rowCount : Nat := 150
private def stepsPerRow : Nat := 20000

/-- Types and instances take the choices that testing makes for them. -/
private def grounded (term : Expr) : MetaM Expr := do
  let used := (← (collectFVars {} term).addDependencies).fvarSet
  let mut function ← mkLambdaFVars ((← getLCtx).getFVars.filter (used.contains ·.fvarId!)) term
  for _ in [0:used.size] do
    let some choice ← fixedChoice? function.bindingDomain! | throwError "it depends on a proof"
    function := function.bindingBody!.instantiate1 choice
  return function

private unsafe def Table.sampling {α : Type} (table : Table) (seed : UInt64) (action : Sampler α) : WorkerM α := do
  let shapes ← (← read).shapes.get
  Sampler.start action { shapes, literals := table.literals, completes := completes (← getEnv) (← getOptions) } seed

/-- The dummy argument keeps a constant from being worked out when it is loaded. -/
private unsafe def codeOf (head : Head) : WorkerM Expr := do
  let code ← grounded head.code
  boxed <| delayed <| ← bif !head.output.isProp then pure code else
    lambdaBoundedTelescope code head.inputs.size fun inputs body => do
      mkLambdaFVars inputs (← ((translate body).run {}).run' #[])

private unsafe def Table.compileHeads (table : Table) (heads : Array Head) : WorkerM Unit := do
  let known ← table.compiled.get
  let new := heads.filter fun head => head.connective.isNone && !known.contains head
  table.compiled.modify (·.insertMany (new.map (·, none)))
  let add (batch : Array Head) := bounded 20000 do
    let name ← compile (← mkArrayLit objType (← batch.toList.mapM codeOf))
    table.compiled.modify (·.insertMany (batch.mapIdx fun index head => (head, some (name, index))))
  unless new.isEmpty || (← add new).isOk do
    for head in new do discard (add #[head])

/-- Give all the columns of a row the same favourite record, since records are seldom equal by chance. -/
private def favourShared (shape : ShapeId) (row : Nat) : Sampler Unit := do
  let item := match ← shapeOf shape with
    | .list item | .array item | .data #[{ fields := #[], .. }, { fields := #[item], .. }] .. => item
    | _ => shape
  let .data #[_] .. ← shapeOf item | return
  let own := (← get).random
  modify ({ · with random := mixHash item.toUInt64 row.toUInt64, seen := #[], focus := #[] })
  let value ← generate item 2
  modify ({ · with random := own, focus := #[⟨item, value⟩] })

/-- Most random values of a recursive type are tiny, so a row takes the heaviest of a few. -/
private unsafe def drawCell (shape : ShapeId) (row : Nat) : Sampler (Option Obj) := do
  let isRecursive := match ← shapeOf shape with
    | .data constructors .. => constructors.any (·.fields.contains shape)
    | _ => false
  for _ in [0:20] do
    let drawn ← (Array.range (if isRecursive then 4 - row % 4 else 1)).mapM fun _ => do
      startSample 300 8
      generate shape (if isRecursive then 8 else 4 - row % 3)
    if let some object ← (decode shape (drawn.getMax? (·.weight < ·.weight)).get!).run then return object
  return none

private unsafe def Table.column (table : Table) (x : Term) : WorkerM (Option (Array Obj)) := do
  if let some known := (← table.columns.get)[x]? then return known
  let .var type index := x | return none
  let made ← bounded 20000 do
    let type ← grounded type
    let shape ← ((shapeIdOf translate type).run {}).run' #[]
    let seed := mixHash (hash (toString type)) index.toUInt64
    table.sampling seed <| Sampler.attempt <| (Array.range rowCount).mapM fun row => do
      modify ({ · with magnitude := magnitudes[row % magnitudes.size]! })
      favourShared shape row
      drawCell shape row
  let column := made.toOption.join.bind (·.mapM id)
  table.columns.modify (·.insert x column)
  return column

private unsafe def areEqual (a b : Obj) : Bool :=
  let (a, b) := ShareCommon.shareCommon' (a, b)
  ptrEq a b

private structure Loaded where
  heads : Std.HashMap Head Obj
  columns : Std.HashMap Term (Array Obj)

private partial def Loaded.canRun (loaded : Loaded) : Term → Bool
  | .app head arguments => (head.connective.isSome || loaded.heads.contains head) && arguments.all loaded.canRun
  | x => loaded.columns.contains x

private unsafe def Loaded.value (loaded : Loaded) (row : Nat) : Term → Obj
  | .app head arguments =>
    arguments.foldl (fun f argument => (ofObj f : Obj → Obj) (loaded.value row argument))
      ((ofObj (loaded.heads.getD head ⟨0⟩) : Unit → Obj) ())
  | x => objAt (loaded.columns.getD x #[]) row

private unsafe def Loaded.holds (loaded : Loaded) (row : Nat) (claim : Term) : Sampler Bool := do
  let part (index : Nat) := loaded.holds row claim.arguments[index]!
  let .app head arguments := claim | return false
  match head.connective with
  | some .and => part 0 <&&> part 1
  | some .or => part 0 <||> part 1
  | some .not => notM (part 0)
  | some .implies => notM (part 0) <||> part 1
  | some .iff => return (← part 0) == (← part 1)
  | some .equal => IO.lazyPure fun _ => areEqual (loaded.value row arguments[0]!) (loaded.value row arguments[1]!)
  | none =>
    modify ({ · with seen := #[], fuel := 300, breadth := 12, magnitude := 4 })
    return !(← evaluate 0 (ofObj (loaded.value row claim))).fails

/-- How many rows meet the premises. Nothing if one of those breaks the conclusion. -/
private unsafe def Loaded.support (loaded : Loaded) (claim : Term) (stride := 1) : Sampler (Option Nat) := do
  let mut met : Nat := 0
  for row in List.range' 0 (rowCount / stride) stride do
    Steps.allow stepsPerRow
    let mut rest := some claim
    while let some #[premise, conclusion] := rest.bind (·.asConnective? .implies) do
      rest := if ← loaded.holds row premise then conclusion else none
    let some conclusion := rest | continue
    unless ← loaded.holds row conclusion do return none
    met := met + 1
  return met

private partial def gather (term : Term) : StateM (Std.HashSet Head × Std.HashSet Term) Unit :=
  match term with
  | .app head arguments => do modify (·.map (·.insert head) id); arguments.forM gather
  | x => modify (·.map id (·.insert x))

private unsafe def Table.supportsImpl (table : Table) (claims : Array Term) : WorkerM (Array (Option Nat)) := do
  let (heads, variables) := ((claims.forM gather).run ({}, {})).2
  table.compileHeads heads.toArray
  let columns ← variables.toArray.filterMapM fun x => return (← table.column x).map (x, ·)
  -- After the last `compile`, so that all heads share one interpreter.
  let compiled ← table.compiled.get
  let mut batches : NameMap (Array Obj) := {}
  let mut loaded : Loaded := { heads := {}, columns := .ofArray columns }
  for head in heads do
    let some (name, index) := compiled[head]?.join | continue
    unless batches.contains name do batches := batches.insert name (← load (Array Obj) name)
    loaded := { loaded with heads := loaded.heads.insert head (objAt (batches.getD name #[]) index) }
  let ready := loaded
  let results ← IO.mkRef #[]
  table.sampling 0 do
    while (← results.get).size < claims.size do
      let finished ← Sampler.completes do
        for claim in claims.extract (← results.get).size do
          let hasSteps := (← Steps.taken.get) < table.lastStep
          let support ← if hasSteps && ready.canRun claim then ready.support claim else pure none
          results.modify (·.push support)
      unless finished do
        let support ← Sampler.attempt (ready.support claims[(← results.get).size]! (stride := 2))
        results.modify (·.push support.join)
  results.get

/-- For each claim, how many rows meet its premises. Nothing if it is false, too slow, or cannot be run. -/
def Table.supports (table : Table) (claims : Array Term) : WorkerM (Array (Option Nat)) :=
  unsafe table.supportsImpl claims

/-- The claims that hold, and not just because hardly any row meets their premises. -/
def Table.plausible (table : Table) (claims : Array Term) : WorkerM (Array Term) :=
  return (claims.zip (← table.supports claims)).filterMap fun (claim, support) =>
    if support.any (· ≥ 4) then claim else none

def Table.holds (table : Table) (claim : Term) : WorkerM Bool := return (← table.supports #[claim])[0]!.isSome

def Table.canRun (table : Table) (claim : Term) : WorkerM Bool := table.holds (.iff claim claim)

end StudioWorker.Conjecture
