-- !benchmark @start imports
-- !benchmark @end imports

namespace Headcount

-- !benchmark @start global_aux
-- !benchmark @end global_aux

/-- What the door of a room reports. -/
inductive Event where
  | enter (count : Nat)
  | leave (count : Nat)
  | evacuate
  deriving DecidableEq, Inhabited, Repr

abbrev AfterSig := (inside : Nat) → (event : Event) → Nat

-- !benchmark @start code_aux def=after
-- !benchmark @end code_aux def=after

/-- The number inside after one event. No more can leave than are there. -/
def after : AfterSig :=
-- !benchmark @start code def=after
  fun inside event =>
    match event with
    | .enter count => inside + count
    | .leave count => if count ≤ inside then inside - count else 0
    | .evacuate => 0
-- !benchmark @end code def=after

def eventCount (whole : Event) : Nat :=
  match whole with
  | .enter part => part
  | .leave part => part
  | _ => default

abbrev AfterAllSig := (inside : Nat) → (events : List Event) → Nat

-- !benchmark @start code_aux def=afterAll
-- !benchmark @end code_aux def=afterAll

/-- The number inside after a day's events. -/
def afterAll : AfterAllSig :=
-- !benchmark @start code def=afterAll
  fun inside events =>
    if events = [] then inside else afterAll (after inside events[0]!) (events.drop 1)
  termination_by inside events => events.length
  decreasing_by all_goals first | omega | decreasing_tactic | grind [List.length_pos_iff, after]
-- !benchmark @end code def=afterAll

end Headcount
