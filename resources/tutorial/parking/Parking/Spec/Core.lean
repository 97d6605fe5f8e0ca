import Parking.Harness

open Parking

/-- A short stop is free. -/
def spec_short_stop (impl : RepoImpl) : Prop :=
  ∀ (minutes : Nat), minutes ≤ 15 → impl.parking.fee minutes = 0

/-- Up to the cap, each hour begun costs 2. -/
def spec_hourly (impl : RepoImpl) : Prop :=
  ∀ (hours minutes : Nat),
    hours < 10 → 15 < minutes → 60 * hours < minutes → minutes ≤ 60 * hours + 60 → impl.parking.fee minutes = 2 * hours + 2

/-- A stay of over ten hours costs the cap. -/
def spec_capped (impl : RepoImpl) : Prop :=
  ∀ (minutes : Nat), 600 < minutes → impl.parking.fee minutes = 20

/-- Staying longer is never cheaper. -/
def spec_never_cheaper (impl : RepoImpl) : Prop :=
  ∀ (shorter longer : Nat), shorter < longer → impl.parking.fee shorter < impl.parking.fee longer
