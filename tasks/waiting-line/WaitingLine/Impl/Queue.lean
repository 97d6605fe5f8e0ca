-- !benchmark @start imports
-- !benchmark @end imports

namespace Waiting

/-- A queue as two lists. The newest items are at the start of `back`. -/
structure Queue where
  front : List Nat
  back : List Nat
  deriving DecidableEq, Repr

/-- The items in the order in which they are served. -/
abbrev Queue.items (queue : Queue) : List Nat := queue.front ++ queue.back.reverse

-- !benchmark @start global_aux
-- !benchmark @end global_aux

abbrev JoinSig := Queue → Nat → Queue

-- !benchmark @start code_aux def=join
-- !benchmark @end code_aux def=join

/-- Add an item at the end. -/
def join : JoinSig :=
-- !benchmark @start code def=join
  fun queue item => { queue with back := item :: queue.back }
-- !benchmark @end code def=join

abbrev NextSig := Queue → Option Nat

-- !benchmark @start code_aux def=next
-- !benchmark @end code_aux def=next

/-- The first item, if there is one. -/
def next : NextSig :=
-- !benchmark @start code def=next
  fun queue =>
    match queue.front with
    | item :: _ => some item
    | [] => queue.back.getLast?
-- !benchmark @end code def=next

end Waiting
