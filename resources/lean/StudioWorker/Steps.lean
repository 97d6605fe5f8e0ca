/-! The count of steps that a task's code has taken. `Translation/Counting.lean` puts calls of these into that code.

This module is imported beside a task, so it imports nothing. -/
namespace StudioWorker.Steps
set_option compiler.extract_closed false

def unlimited : Nat := 2 ^ 60

initialize taken : IO.Ref Nat ← IO.mkRef 0
/-- Counted code is aborted once `taken` would pass this. -/
initialize limit : IO.Ref Nat ← IO.mkRef unlimited

def allow (steps : Nat) : BaseIO Unit := do limit.set ((← taken.get) + steps)

/-- Count some steps, and say whether they are within the limit. -/
def spend (steps : Nat) : BaseIO Bool := do
  let (total, limit) := ((← taken.get) + steps, ← limit.get)
  taken.set (min total (limit + 1))
  return total ≤ limit

@[noinline] unsafe def charge (steps : Nat) : Bool := unsafeBaseIO (spend steps)

/-- Making a number of this many bits takes more than linear time. -/
unsafe def chargeBits (bits : Nat) : Bool := bits < 512 || charge (bits / 512 + (bits / 1024) ^ 2)

/-- The runtime's `lean::get_used_stack_size`. It counts from where the runtime first looked, and wraps around above that. -/
@[extern "_ZN4lean19get_used_stack_sizeEv", never_extract] private opaque usedStack : Unit → USize

/-- What the interpreter throws on a full stack cannot be caught, so a call near its 256 MB takes all steps that are left. -/
unsafe def call (token : Unit) : Bool :=
  let used := usedStack token
  charge (if 200000000 < used && used < 4000000000 then unlimited else 1)
/-- Lean ends the process at a huge exponent, whatever the base. -/
unsafe def power (base exponent : Nat) : Bool := chargeBits (max (base.log2 * exponent) (exponent / 256))
unsafe def shift (n places : Nat) : Bool := n == 0 || chargeBits (n.log2 + places)
unsafe def product (a b : Nat) : Bool := chargeBits (a.log2 + b.log2)
unsafe def signedProduct (a b : Int) : Bool := product a.natAbs b.natAbs
unsafe def allocation (size : Nat) : Bool := charge (size / 16)
unsafe def textCopy (text : String) : Bool := charge (text.utf8ByteSize / 64)

/-- For each branch of the code, the least gap by which its condition has missed it: 0 once it was taken. -/
initialize gaps : IO.Ref (Array (Option Nat)) ← IO.mkRef #[]

@[noinline] private unsafe def noteBranch (branch rival gap : Nat) : Bool := unsafeBaseIO do
  gaps.modify (·.modify rival fun old => some (min (gap + 1) (old.getD (gap + 1))))
  gaps.modify (·.setIfInBounds branch (some 0))
  return true

/-- Stands around a branch. `gap` is how far the condition was from choosing `rival` instead. -/
@[noinline, never_extract] unsafe def taking.{u} {α : Sort u} (branch rival gap : Nat) (rest : Bool → α) : α :=
  rest (noteBranch branch rival gap)

@[noinline] def apart (a b : Int) : Nat := (a - b).natAbs
@[noinline] def excess (a b : Int) : Nat := (a - b).toNat

/-- Run the action that `completes` has left for this thread. -/
unsafe def runPending (_ : Unit) : Unit := unsafeBaseIO do discard (← IO.getStdin).flush.toBaseIO

end StudioWorker.Steps
