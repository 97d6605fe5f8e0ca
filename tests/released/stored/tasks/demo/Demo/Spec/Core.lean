import Demo.Harness

def spec_double (impl : RepoImpl) : Prop :=
  ∀ n, impl.demo.double n = n + n
def spec_small (impl : RepoImpl) : Prop :=
  ∀ n, impl.demo.double n < 40
def spec_shorter (impl : RepoImpl) : Prop :=
  ∀ xs, (impl.demo.trim xs).length ≤ xs.length
def spec_natural (impl : RepoImpl) : Prop :=
  ∀ n, 0 ≤ impl.demo.double n
def spec_salted (impl : RepoImpl) : Prop :=
  ∀ n, impl.demo.double (salt n) ≠ 2 * n
