import Paging.Impl.Paging
import Paging.Bundle
import Paging.Harness
import Paging.Spec.Paging
import Paging.Test
