import StudioWorker.Sampling.Value
import StudioWorker.Steps
/-! The state that sampling runs in. All chance comes from one seed. -/
namespace StudioWorker

/-- The value of one bound variable in a sample. -/
structure Binding extends Typed where
  name : String
  deriving Inhabited, BEq

abbrev Input := Array Binding

/-- The numbers and strings that a task's own text mentions. -/
structure Literals where
  numbers : Array Nat := #[0, 1, 2]
  strings : Array String := #["", "a", "ab"]
  floats : Array Float := #[0.1]
  /-- The constants, computed ones included, that a length could be compared with. They ascend. -/
  lengths : Array Nat := #[]

/-- How the items of a long sequence are chosen. -/
inductive Filling where
  | ascending | descending | constant | random
  deriving Inhabited

structure LengthAim where
  length : Nat
  filling : Filling
  /-- The chance of each variable to be that long. -/
  percent : Nat

/-- A curator's generator for one variable. Within a sample, all get the same number. -/
structure Supplier where
  name : String
  shape : ShapeId
  produce : Nat → Obj

structure Sampler.Context where
  shapes : Shapes
  literals : Literals := {}
  suppliers : Array Supplier := #[]
  /-- Runs an action that calls the task's code, and says whether it stayed within the limit on steps. -/
  completes : IO Unit → IO Bool := fun action => action *> pure true

structure Sampler.State where
  random : UInt64
  /-- The largest number to generate. -/
  magnitude : Nat := 8
  /-- How many instances a nested quantifier tries. -/
  breadth : Nat := 24
  fuel : Nat := 0
  /-- The steps that one sample may take. -/
  sampleSteps : Nat := Steps.unlimited
  /-- The variables of the sample that is running, so far. -/
  running : Input := #[]
  /-- The parts of the current sample, reused to make collisions likely. -/
  seen : Array Typed := #[]
  /-- Values to try far more often than chance would. -/
  focus : Array Typed := #[]
  /-- Values that each sample starts with, as if they were parts of it. -/
  hints : Array Typed := #[]
  long : Option LengthAim := none
  /-- A bit for each `Formula.clause` whose premises have been met. -/
  clausesMet : Nat := 0
  /-- Per shape: values from the task's guards, and values that met premises. -/
  pool : Array (Array Value) := #[]

abbrev Sampler := ReaderT Sampler.Context (StateRefT Sampler.State IO)

def Sampler.start {α : Type} (action : Sampler α) (context : Sampler.Context) (seed : UInt64) : IO α :=
  (action.run context).run' { random := seed, pool := context.shapes.map fun _ => #[] }

def Sampler.completes (action : Sampler Unit) : Sampler Bool := fun context state =>
  context.completes (action context state)

/-- The action's result, unless it was aborted. -/
def Sampler.attempt {α : Type} (action : Sampler α) : Sampler (Option α) := do
  let result ← IO.mkRef none
  discard <| Sampler.completes do result.set (some (← action))
  result.get

/-- Count the sampler's own work as steps too. -/
def countWork (steps : Nat) : Sampler Unit := discard (Steps.spend steps)

def getShapes : Sampler Shapes := return (← read).shapes
def shapeOf (shape : ShapeId) : Sampler Shape := return (← getShapes)[shape]!

/-- A number below `bound`, by SplitMix64. -/
def below (bound : Nat) : Sampler Nat := do
  let state ← modifyGet fun s => (s.random, { s with random := s.random + 0x9e3779b97f4a7c15 })
  let mixed := (state ^^^ (state >>> 30)) * 0xbf58476d1ce4e5b9
  let mixed := (mixed ^^^ (mixed >>> 27)) * 0x94d049bb133111eb
  let mixed := mixed ^^^ (mixed >>> 31)
  return if bound == 0 then 0 else (if bound < 1 <<< 30 then mixed >>> 2 else mixed).toNat % bound

def chance (percent : Nat) : Sampler Bool := return (← below 100) < percent

def pick {α : Type} [Inhabited α] (choices : Array α) : Sampler α := return choices[← below choices.size]!

def shuffle {α : Type} (items : Array α) : Sampler (Array α) :=
  (Array.range items.size).foldlM (fun items i => return items.swapIfInBounds i (← below (i + 1))) items

def spendFuel : Sampler Bool := do
  countWork 2
  modifyGet fun s => (s.fuel > 0, { s with fuel := s.fuel - 1 })

def meetClause (index : Nat) : Sampler Unit := modify fun s => { s with clausesMet := s.clausesMet ||| 1 <<< index }

def see (whole : Typed) : Sampler Unit := do
  let shapes ← getShapes
  modify fun s => { s with seen := shapes.addParts s.seen whole }

def seenOf (shape : ShapeId) : Sampler (Array Value) :=
  return (← get).seen.filterMap fun part => if part.shape == shape then part.value else none

def remember (found : Typed) : Sampler Unit := do
  let capacity := 128
  let victim ← below capacity
  let add (known : Array Value) :=
    if known.contains found.value then known
    else if known.size < capacity then known.push found.value else known.set! victim found.value
  modify fun s => { s with pool := s.pool.modify found.shape add }

end StudioWorker
