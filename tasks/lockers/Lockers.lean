import Lockers.Bundle
import Lockers.Harness
import Lockers.Test
import Lockers.Impl.Hall
import Lockers.Spec.Hall
