-- !benchmark @start imports
-- !benchmark @end imports

/-- For each locker, whether it is rented. -/
structure Hall where
  rented : List Bool
  deriving DecidableEq, Repr

namespace Lockers

-- !benchmark @start global_aux
-- !benchmark @end global_aux

abbrev CreateSig := Nat → Hall

-- !benchmark @start code_aux def=create
-- !benchmark @end code_aux def=create

/-- A hall of `size` free lockers, numbered from 0. -/
def create : CreateSig :=
-- !benchmark @start code def=create
  fun size =>
    ⟨List.replicate size false⟩
-- !benchmark @end code def=create

abbrev IsRentedSig := Hall → Nat → Bool

-- !benchmark @start code_aux def=isRented
-- !benchmark @end code_aux def=isRented

/-- Whether there is such a locker, and it is rented. -/
def isRented : IsRentedSig :=
-- !benchmark @start code def=isRented
  fun hall number =>
    hall.rented.getD number false
-- !benchmark @end code def=isRented

abbrev RentSig := Hall → Option (Nat × Hall)

-- !benchmark @start code_aux def=rent
-- !benchmark @end code_aux def=rent

/-- Rent the free locker with the lowest number, if there is one. -/
def rent : RentSig :=
-- !benchmark @start code def=rent
  fun hall =>
    (hall.rented.findIdx? (!·)).map fun number => (number, ⟨hall.rented.set number true⟩)
-- !benchmark @end code def=rent

abbrev ReleaseSig := Hall → Nat → Option Hall

-- !benchmark @start code_aux def=release
-- !benchmark @end code_aux def=release

/-- Give back a rented locker. -/
def release : ReleaseSig :=
-- !benchmark @start code def=release
  fun hall number =>
    if hall.rented.getD number false then some ⟨hall.rented.set number false⟩ else none
-- !benchmark @end code def=release

abbrev VacanciesSig := Hall → Nat

-- !benchmark @start code_aux def=vacancies
-- !benchmark @end code_aux def=vacancies

/-- How many lockers are free. -/
def vacancies : VacanciesSig :=
-- !benchmark @start code def=vacancies
  fun hall =>
    hall.rented.count false
-- !benchmark @end code def=vacancies

end Lockers
