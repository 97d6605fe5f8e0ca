import Demo.Bundle
import Demo.Harness
import Demo.Test
import Demo.Impl.Core
import Demo.Spec.Core
