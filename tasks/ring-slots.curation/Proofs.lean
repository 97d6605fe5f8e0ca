import RingSlots.Spec.Ring

open RingSlots

theorem prove_room : spec_room canonical := by
  intro ring valid
  have := ring.capacity.toNat_lt
  simp [canonical, room, isValid, UInt8.le_iff_toNat_le, UInt8.toNat_sub] at *
  omega

theorem prove_slot : spec_slot canonical := by
  intro ring offset valid inside
  have := ring.capacity.toNat_lt
  simp only [canonical, slot]
  split <;> simp [isValid, UInt8.lt_iff_toNat_lt, UInt8.le_iff_toNat_le, UInt8.toNat_sub] at * <;> omega
