-- !benchmark @start imports
-- !benchmark @end imports

namespace ColumnCodec

/-- `count` copies of `value`. -/
structure Run where
  value : Int
  count : Nat
  deriving DecidableEq, Repr

-- !benchmark @start global_aux
-- !benchmark @end global_aux

abbrev CompressSig := List Int → List Run

-- !benchmark @start code_aux def=compress
def prepend (x : Int) : List Run → List Run
  | [] => [⟨x, 1⟩]
  | run :: rest => if run.value = x then ⟨x, run.count + 1⟩ :: rest else ⟨x, 1⟩ :: run :: rest
-- !benchmark @end code_aux def=compress

/-- The fewest runs that stand for a column. -/
def compress : CompressSig :=
-- !benchmark @start code def=compress
  fun column => column.foldr prepend []
-- !benchmark @end code def=compress

abbrev ExpandSig := List Run → List Int

-- !benchmark @start code_aux def=expand
-- !benchmark @end code_aux def=expand

/-- The column that some runs stand for. -/
def expand : ExpandSig :=
-- !benchmark @start code def=expand
  fun
    | [] => []
    | run :: rest => List.replicate run.count run.value ++ expand rest
-- !benchmark @end code def=expand

abbrev ValueAtSig := List Run → Nat → Option Int

-- !benchmark @start code_aux def=valueAt
-- !benchmark @end code_aux def=valueAt

/-- The value in one row, found without expanding the runs. -/
def valueAt : ValueAtSig :=
-- !benchmark @start code def=valueAt
  fun runs row =>
    match runs with
    | [] => none
    | run :: rest => if row < run.count then some run.value else valueAt rest (row - run.count)
-- !benchmark @end code def=valueAt

end ColumnCodec
