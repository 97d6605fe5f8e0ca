import ColumnCodec.Spec.Runs
import ColumnCodec.Spec.Delta
import ColumnCodec.Spec.Varint

open ColumnCodec

theorem prove_runs_maximal : spec_runs_maximal canonical := by
  intro column
  simp only [canonical, compress]
  induction column with
  | nil => simp
  | cons x xs ih =>
    rw [List.foldr_cons]
    generalize xs.foldr prepend [] = runs at ih
    intro i a b
    cases runs with
    | nil => simp [prepend]
    | cons run rest =>
      have here := ih i
      have before := ih (i - 1)
      simp only [prepend]
      split <;> cases i <;> grind

theorem differencesFrom_length (column : List Int) (previous : Int) :
    (differencesFrom previous column).length = column.length := by
  induction column generalizing previous <;> simp [differencesFrom, *]

theorem prove_differences_length : spec_differences_length canonical := fun column => differencesFrom_length column 0

theorem differencesFrom_step (column : List Int) (previous : Int) (i : Nat) (a b : Int)
    (first : column[i]? = some a) (second : column[i + 1]? = some b) :
    (differencesFrom previous column)[i + 1]? = some (b - a) := by
  induction column generalizing previous i with
  | nil => simp at first
  | cons x xs ih =>
    cases i with
    | zero => cases xs <;> simp_all [differencesFrom]
    | succ i => simpa [differencesFrom] using ih x i (by simpa using first) (by simpa using second)

theorem prove_differences_step : spec_differences_step canonical := fun column => differencesFrom_step column 0

theorem totals_differences (column : List Int) (start : Int) :
    runningTotals.go start (differencesFrom start column) = column := by
  induction column generalizing start <;> grind [differencesFrom, runningTotals.go]

theorem prove_totals_differences : spec_totals_differences canonical := fun column => totals_differences column 0

theorem differences_totals (steps : List Int) (start : Int) :
    differencesFrom start (runningTotals.go start steps) = steps := by
  induction steps generalizing start <;> grind [differencesFrom, runningTotals.go]

theorem prove_differences_totals : spec_differences_totals canonical := fun steps => differences_totals steps 0

theorem prove_read_write : spec_read_write canonical := by
  intro n rest
  simp only [canonical]
  induction n using Nat.strongRecOn with
  | ind n ih =>
    rw [writeVarint]
    split
    · have : n % 256 = n := by omega
      simp [readVarint, *]
    · have : (n % 128 + 128) % 256 = n % 128 + 128 := by omega
      simp only [List.cons_append, readVarint, UInt8.toNat_ofNat', ih (n / 128) (by omega), Option.map_some]
      grind

theorem prove_expand_nil : spec_expand_nil canonical := by
  unfold spec_expand_nil; decide +kernel

theorem prove_expand_single : spec_expand_single canonical := by
  intro run
  try simp only [spec_expand_single, canonical] at *
  simp_all [spec_expand_single, canonical, ColumnCodec.expand]

theorem prove_expand_append : spec_expand_append canonical := by
  intro front back
  try simp only [spec_expand_append, canonical] at *
  induction front generalizing back
  · simp_all [spec_expand_append, canonical, ColumnCodec.expand]
  · simp_all [spec_expand_append, canonical, ColumnCodec.expand]

theorem prove_expand_compress : spec_expand_compress canonical := by
  intro column
  try simp only [spec_expand_compress, canonical] at *
  try simp only [ColumnCodec.compress, ColumnCodec.prepend] at *
  induction column
  · simp_all [spec_expand_compress, canonical, ColumnCodec.compress, ColumnCodec.prepend, ColumnCodec.expand]
  · simp_all [spec_expand_compress, canonical, ColumnCodec.compress, ColumnCodec.prepend, ColumnCodec.expand]
    grind [ColumnCodec.expand]

theorem prove_runs_nonempty : spec_runs_nonempty canonical := by
  intro column run h
  try simp only [spec_runs_nonempty, canonical] at *
  try simp only [ColumnCodec.compress, ColumnCodec.prepend] at *
  induction column generalizing run
  · simp_all [spec_runs_nonempty, canonical, ColumnCodec.compress, ColumnCodec.prepend]
  · simp_all [spec_runs_nonempty, canonical, ColumnCodec.compress, ColumnCodec.prepend]
    grind []

theorem prove_valueAt_expand : spec_valueAt_expand canonical := by
  intro runs row
  try simp only [spec_valueAt_expand, canonical] at *
  induction runs generalizing row
  · simp_all [spec_valueAt_expand, canonical, ColumnCodec.expand, ColumnCodec.valueAt]
  · simp_all [spec_valueAt_expand, canonical, ColumnCodec.expand, ColumnCodec.valueAt]
    grind [ColumnCodec.expand, ColumnCodec.valueAt]

theorem prove_differences_first : spec_differences_first canonical := by
  intro column
  try simp only [spec_differences_first, canonical] at *
  try simp only [ColumnCodec.differences] at *
  induction column
  · simp_all [spec_differences_first, canonical, ColumnCodec.differences, ColumnCodec.differencesFrom]
  · simp_all [spec_differences_first, canonical, ColumnCodec.differences, ColumnCodec.differencesFrom]

theorem prove_zigzag_natural : spec_zigzag_natural canonical := by
  intro n
  try simp only [spec_zigzag_natural, canonical] at *
  rfl

theorem prove_zigzag_negative : spec_zigzag_negative canonical := by
  intro n
  try simp only [spec_zigzag_negative, canonical] at *
  rfl

theorem prove_unzigzag_zigzag : spec_unzigzag_zigzag canonical := by
  intro n
  try simp only [spec_unzigzag_zigzag, canonical] at *
  simp_all [spec_unzigzag_zigzag, canonical, ColumnCodec.zigzag, ColumnCodec.unzigzag]
  grind []

theorem prove_write_small : spec_write_small canonical := by
  unfold spec_write_small; decide +kernel

theorem prove_write_large : spec_write_large canonical := by
  intro low high h h_1
  try simp only [spec_write_large, canonical] at *
  grind [spec_write_large, ColumnCodec.writeVarint]

theorem prove_read_fails : spec_read_fails canonical := by
  intro bytes
  try simp only [spec_read_fails, canonical] at *
  fun_induction ColumnCodec.readVarint
  · simp_all [spec_read_fails, canonical, ColumnCodec.readVarint]
  · simp_all [spec_read_fails, canonical, ColumnCodec.readVarint]
    omega
  · simp_all [spec_read_fails, canonical, ColumnCodec.readVarint]

theorem prove_read_flagged : spec_read_flagged canonical := by
  intro low high bytes rest h h_1
  try simp only [spec_read_flagged, canonical] at *
  simp_all [spec_read_flagged, canonical, ColumnCodec.readVarint]
  grind [ColumnCodec.readVarint]
