-- !benchmark @start imports
-- !benchmark @end imports

namespace ColumnCodec

-- !benchmark @start global_aux
-- !benchmark @end global_aux

abbrev DifferencesSig := List Int → List Int

-- !benchmark @start code_aux def=differences
def differencesFrom (previous : Int) : List Int → List Int
  | [] => []
  | x :: xs => (x - previous) :: differencesFrom x xs
-- !benchmark @end code_aux def=differences

/-- The first value, and then each value less the one before it. -/
def differences : DifferencesSig :=
-- !benchmark @start code def=differences
  fun column => differencesFrom 0 column
-- !benchmark @end code def=differences

abbrev RunningTotalsSig := List Int → List Int

-- !benchmark @start code_aux def=runningTotals
-- !benchmark @end code_aux def=runningTotals

/-- The running total after each step. -/
def runningTotals : RunningTotalsSig :=
-- !benchmark @start code def=runningTotals
  fun steps => go 0 steps
  where
    go (total : Int) : List Int → List Int
      | [] => []
      | step :: rest => (total + step) :: go (total + step) rest
-- !benchmark @end code def=runningTotals

end ColumnCodec
