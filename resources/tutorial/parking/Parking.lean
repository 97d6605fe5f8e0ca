import Parking.Bundle
import Parking.Harness
import Parking.Test
import Parking.Impl.Core
import Parking.Spec.Core
