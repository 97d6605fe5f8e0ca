namespace Waiting

/-- A queue as two lists. The newest items are at the start of `back`. -/
structure Queue where
  front : List Nat
  back : List Nat
  deriving DecidableEq, Repr

/-- The items in the order in which they are served. -/
abbrev Queue.items (queue : Queue) : List Nat := queue.front ++ queue.back.reverse

/-- Add an item at the end. -/
def join (queue : Queue) (item : Nat) : Queue := { queue with back := item :: queue.back }

/-- The first item, if there is one. -/
def next (queue : Queue) : Option Nat :=
  match queue.front with
  | item :: _ => some item
  | [] => queue.back.getLast?

/-- A newcomer is served last. -/
theorem join_last (queue : Queue) (item : Nat) : (join queue item).items = queue.items ++ [item] := by
  simp [join, Queue.items]

/-- Joining takes one step: nothing is moved to the front. -/
theorem join_front (queue : Queue) (item : Nat) : (join queue item).front = queue.front := rfl

/-- Whoever has waited longest is next. -/
theorem next_first (queue : Queue) : next queue = queue.items.head? := by
  cases h : queue.front <;> simp [next, Queue.items, h]

#guard next (join (join ⟨[], []⟩ 1) 2) == some 1

end Waiting
