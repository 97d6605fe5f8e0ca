import RingSlots.Spec.Ring

abbrev precondition.room := @RingSlots.pre_room

abbrev precondition.slot := @RingSlots.pre_slot
