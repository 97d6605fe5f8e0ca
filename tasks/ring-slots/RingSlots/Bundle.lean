import RingSlots.Impl.Ring

structure RingSlotsBundle where
  room : RingSlots.RoomSig
  slot : RingSlots.SlotSig
