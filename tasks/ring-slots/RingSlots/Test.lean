import RingSlots.Impl.Ring

open RingSlots

#guard room ⟨250, 5, 255⟩ == 250
#guard slot ⟨250, 5, 255⟩ 10 == 5
