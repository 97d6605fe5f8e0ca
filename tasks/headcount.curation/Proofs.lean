import Headcount.Spec.Headcount

open Headcount

theorem afterAll_cons (inside : Nat) (event : Event) (rest : List Event) :
    afterAll inside (event :: rest) = afterAll (after inside event) rest := by
  rw [afterAll]; simp

theorem afterAll_nil (inside : Nat) : afterAll inside [] = inside := by
  rw [afterAll]; simp

theorem prove_two_shifts : spec_two_shifts canonical := by
  intro inside morning afternoon
  show afterAll inside (morning ++ afternoon) = afterAll (afterAll inside morning) afternoon
  induction morning generalizing inside with
  | nil => simp [afterAll_nil]
  | cons event rest ih => simp [afterAll_cons, ih]

theorem prove_after : spec_after canonical := by
  intro inside event
  try simp only [spec_after, canonical] at *
  refine ⟨?_, ?_⟩
  · intro h
    simp_all [spec_after, canonical, Headcount.after, Headcount.eventCount]
    grind []
  · refine ⟨?_, ?_⟩
    · intro h
      simp_all [spec_after, canonical, Headcount.after, Headcount.eventCount]
      grind []
    · refine ⟨?_, ?_⟩
      · intro h
        simp_all [spec_after, canonical, Headcount.after, Headcount.eventCount]
        grind []
      · intro h
        simp_all [spec_after, canonical, Headcount.after, Headcount.eventCount]
        grind []

theorem prove_no_events : spec_no_events canonical := by
  intro inside
  try simp only [spec_no_events, canonical] at *
  simp_all [spec_no_events, canonical, Headcount.after, Headcount.afterAll]

theorem prove_one_event : spec_one_event canonical := by
  intro inside event
  try simp only [spec_one_event, canonical] at *
  simp_all [spec_one_event, canonical, Headcount.after, Headcount.afterAll]
