-- !benchmark @start imports
-- !benchmark @end imports

namespace RingSlots

-- !benchmark @start global_aux
-- !benchmark @end global_aux

/-- The used slots of a ring buffer: `len` of them, from `head` on. -/
structure Ring where
  head : UInt8
  len : UInt8
  capacity : UInt8
  deriving DecidableEq, Inhabited, Repr

def isValid (self : Ring) : Bool :=
  decide (self.head < self.capacity ∧ self.len ≤ self.capacity)

abbrev RoomSig := (self : Ring) → UInt8

-- !benchmark @start code_aux def=room
-- !benchmark @end code_aux def=room

/-- How many more items fit. -/
def room : RoomSig :=
-- !benchmark @start code def=room
  fun self => self.capacity - self.len
-- !benchmark @end code def=room

/-- What `room` requires. -/
def pre_room (self : Ring) : Prop :=
  isValid self = true

abbrev SlotSig := (self : Ring) → (offset : UInt8) → UInt8

-- !benchmark @start code_aux def=slot
-- !benchmark @end code_aux def=slot

/-- The slot of the item that is `offset` places after the first. No sum may overflow on the way. -/
def slot : SlotSig :=
-- !benchmark @start code def=slot
  fun self offset =>
    let untilEnd : UInt8 := self.capacity - self.head
    if offset < untilEnd then self.head + offset else offset - untilEnd
-- !benchmark @end code def=slot

/-- What `slot` requires. -/
def pre_slot (self : Ring) (offset : UInt8) : Prop :=
  isValid self ∧ offset < self.capacity

end RingSlots
