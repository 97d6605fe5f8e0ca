import Lockers.Spec.Hall

open Lockers

theorem rent_some {hall : Hall} {result : Nat × Hall} (h : result ∈ rent hall) :
    ∃ inside : result.1 < hall.rented.length, hall.rented[result.1] = false ∧
      (∀ lower (below : lower < result.1), hall.rented[lower] = true) ∧ result.2 = ⟨hall.rented.set result.1 true⟩ := by
  obtain ⟨number, found, rfl⟩ := Option.map_eq_some_iff.mp h
  obtain ⟨inside, free, lowest⟩ := List.findIdx?_eq_some_iff_getElem.mp found
  exact ⟨inside, by simpa using free, by simpa using lowest, rfl⟩

theorem prove_create_free : spec_create_free canonical := by
  intro size
  simp only [canonical, create, isRented]
  grind

theorem prove_rented_flag : spec_rented_flag canonical := by
  intro hall number
  simp only [canonical, isRented]
  grind

theorem prove_rent_lowest : spec_rent_lowest canonical := by
  intro hall result h
  obtain ⟨inside, free, lowest, _⟩ := rent_some h
  simp only [canonical, isRented]
  grind

theorem prove_rent_takes_one : spec_rent_takes_one canonical := by
  intro hall result h
  obtain ⟨inside, free, _, after⟩ := rent_some h
  have : 0 < hall.rented.count false := List.count_pos_iff.mpr (free ▸ List.getElem_mem inside)
  simp [canonical, vacancies, after, List.count_set inside, free]
  omega

theorem prove_rent_full : spec_rent_full canonical := by
  intro hall h
  have : false ∉ hall.rented := by simpa [canonical, rent] using h
  exact ⟨this, List.count_eq_zero.mpr this⟩

theorem prove_release_rented : spec_release_rented canonical := by
  intro hall number
  simp only [canonical, release, isRented]
  grind

theorem prove_release_frees_one : spec_release_frees_one canonical := by
  intro hall number after h
  simp only [canonical, release, isRented, Option.mem_def] at *
  grind

theorem prove_release_undoes_rent : spec_release_undoes_rent canonical := by
  intro hall result h
  obtain ⟨inside, free, _, after⟩ := rent_some h
  have : hall.rented.set result.1 false = hall.rented := free ▸ List.set_getElem_self inside
  simp [canonical, release, after, inside, this]
