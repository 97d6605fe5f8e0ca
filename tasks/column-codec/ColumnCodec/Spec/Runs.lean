import ColumnCodec.Harness

open ColumnCodec

/-- No runs stand for an empty column. -/
def spec_expand_nil (impl : RepoImpl) : Prop :=
  impl.columnCodec.expand [] = []

/-- A run stands for its copies. -/
def spec_expand_single (impl : RepoImpl) : Prop :=
  ∀ (run : Run), impl.columnCodec.expand [run] = List.replicate run.count run.value

/-- Runs expand independently of each other. -/
def spec_expand_append (impl : RepoImpl) : Prop :=
  ∀ (front back : List Run),
    impl.columnCodec.expand (front ++ back) = impl.columnCodec.expand front ++ impl.columnCodec.expand back

/-- Compressing loses nothing. -/
def spec_expand_compress (impl : RepoImpl) : Prop :=
  ∀ (column : List Int), impl.columnCodec.expand (impl.columnCodec.compress column) = column

/-- No run is empty. -/
def spec_runs_nonempty (impl : RepoImpl) : Prop :=
  ∀ (column : List Int), ∀ run ∈ impl.columnCodec.compress column, 0 < run.count

/-- No two runs could be merged. -/
def spec_runs_maximal (impl : RepoImpl) : Prop :=
  ∀ (column : List Int) (i : Nat) (a b : Run),
    (impl.columnCodec.compress column)[i]? = some a → (impl.columnCodec.compress column)[i + 1]? = some b → a.value ≠ b.value

/-- Looking up a row agrees with expanding first. -/
def spec_valueAt_expand (impl : RepoImpl) : Prop :=
  ∀ (runs : List Run) (row : Nat),
    impl.columnCodec.valueAt runs row = (impl.columnCodec.expand runs)[row]?
