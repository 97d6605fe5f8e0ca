import RingSlots.Impl.Ring
import RingSlots.Bundle
import RingSlots.Harness
import RingSlots.Spec.Ring
import RingSlots.Test
