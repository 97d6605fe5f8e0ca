import RingSlots.Harness

open RingSlots

/-- The contract of `room`. -/
def spec_room (impl : RepoImpl) : Prop :=
  ∀ (self : Ring),
    isValid self → self.len.toNat + (impl.ringSlots.room self).toNat = self.capacity.toNat

/-- The contract of `slot`. -/
def spec_slot (impl : RepoImpl) : Prop :=
  ∀ (self : Ring) (offset : UInt8),
    isValid self →
      offset < self.capacity →
        impl.ringSlots.slot self offset < self.capacity ∧
        ((impl.ringSlots.slot self offset).toNat = self.head.toNat + offset.toNat ∨
        (impl.ringSlots.slot self offset).toNat + self.capacity.toNat =
          self.head.toNat + offset.toNat)
