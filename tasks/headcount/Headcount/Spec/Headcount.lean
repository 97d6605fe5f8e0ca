import Headcount.Harness

open Headcount

/-- The contract of `after`. -/
def spec_after (impl : RepoImpl) : Prop :=
  ∀ (inside : Nat) (event : Event),
    ((event matches .enter ..) → impl.headcount.after inside event = inside + eventCount event) ∧
    ((event matches .leave ..) ∧ eventCount event ≤ inside →
      (impl.headcount.after inside event : Int) = (inside : Int) - (eventCount event : Int)) ∧
    ((event matches .leave ..) ∧ eventCount event > inside → impl.headcount.after inside event = 0) ∧
    ((event matches .evacuate) → impl.headcount.after inside event = 0)

/-- A quiet day changes nothing. -/
def spec_no_events (impl : RepoImpl) : Prop :=
  ∀ (inside : Nat), impl.headcount.afterAll inside [] = inside

/-- One event counts as it does alone. -/
def spec_one_event (impl : RepoImpl) : Prop :=
  ∀ (inside : Nat) (event : Event),
    impl.headcount.afterAll inside [event] = impl.headcount.after inside event

/-- The afternoon starts where the morning ended. -/
def spec_two_shifts (impl : RepoImpl) : Prop :=
  ∀ (inside : Nat) (morning afternoon : List Event),
    impl.headcount.afterAll inside (morning ++ afternoon) =
      impl.headcount.afterAll (impl.headcount.afterAll inside morning) afternoon
