import Headcount.Impl.Headcount
import Headcount.Bundle
import Headcount.Harness
import Headcount.Spec.Headcount
import Headcount.Test
