import ColumnCodec.Harness

open ColumnCodec

/-- There is one difference for each row. -/
def spec_differences_length (impl : RepoImpl) : Prop :=
  ∀ (column : List Int), (impl.columnCodec.differences column).length = column.length

/-- The first value is kept. -/
def spec_differences_first (impl : RepoImpl) : Prop :=
  ∀ (column : List Int), (impl.columnCodec.differences column).head? = column.head?

/-- Every later entry is the step from the row before. -/
def spec_differences_step (impl : RepoImpl) : Prop :=
  ∀ (column : List Int) (i : Nat) (a b : Int),
    column[i]? = some a → column[i + 1]? = some b → (impl.columnCodec.differences column)[i + 1]? = some (b - a)

/-- Adding the steps up gives the column back. -/
def spec_totals_differences (impl : RepoImpl) : Prop :=
  ∀ (column : List Int), impl.columnCodec.runningTotals (impl.columnCodec.differences column) = column

/-- Every list of steps comes from some column. -/
def spec_differences_totals (impl : RepoImpl) : Prop :=
  ∀ (steps : List Int), impl.columnCodec.differences (impl.columnCodec.runningTotals steps) = steps
