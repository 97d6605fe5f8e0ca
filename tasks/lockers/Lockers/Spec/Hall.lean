import Lockers.Harness

open Lockers

/-- A new hall has the size that was asked for, and nothing in it is rented. -/
def spec_create_free (impl : RepoImpl) : Prop :=
  ∀ (size : Nat), (impl.lockers.create size).rented.length = size ∧
    ∀ (number : Nat), impl.lockers.isRented (impl.lockers.create size) number = false

/-- A locker is reported as rented if its flag is set, and is not if it is free or does not exist. -/
def spec_rented_flag (impl : RepoImpl) : Prop :=
  ∀ (hall : Hall) (number : Nat),
    (hall.rented[number]? = some true → impl.lockers.isRented hall number = true) ∧
    (impl.lockers.isRented hall number = true → hall.rented[number]? = some true)

/-- The locker that is handed out was free, and none below it was. -/
def spec_rent_lowest (impl : RepoImpl) : Prop :=
  ∀ (hall : Hall), ∀ result ∈ impl.lockers.rent hall,
    hall.rented[result.1]? = some false ∧ ∀ lower < result.1, impl.lockers.isRented hall lower = true

/-- Renting takes that locker and no other, and leaves one vacancy fewer. -/
def spec_rent_takes_one (impl : RepoImpl) : Prop :=
  ∀ (hall : Hall), ∀ result ∈ impl.lockers.rent hall,
    result.2.rented = hall.rented.set result.1 true ∧
    impl.lockers.vacancies result.2 + 1 = impl.lockers.vacancies hall

/-- Renting fails only when every locker is rented, and then there is no vacancy. -/
def spec_rent_full (impl : RepoImpl) : Prop :=
  ∀ (hall : Hall), impl.lockers.rent hall = none → false ∉ hall.rented ∧ impl.lockers.vacancies hall = 0

/-- Just the rented lockers can be given back. -/
def spec_release_rented (impl : RepoImpl) : Prop :=
  ∀ (hall : Hall) (number : Nat), (impl.lockers.release hall number).isSome = impl.lockers.isRented hall number

/-- Giving a locker back frees it, and changes nothing else. -/
def spec_release_frees_one (impl : RepoImpl) : Prop :=
  ∀ (hall : Hall) (number : Nat), ∀ after ∈ impl.lockers.release hall number,
    after.rented.length = hall.rented.length ∧
    ∀ (other : Nat), impl.lockers.isRented after other = (other != number && impl.lockers.isRented hall other)

/-- To rent a locker and give it back leaves the hall as it was. -/
def spec_release_undoes_rent (impl : RepoImpl) : Prop :=
  ∀ (hall : Hall), ∀ result ∈ impl.lockers.rent hall, impl.lockers.release result.2 result.1 = some hall
