import ColumnCodec.Harness

open ColumnCodec

/-- The natural numbers get the even codes. -/
def spec_zigzag_natural (impl : RepoImpl) : Prop :=
  ∀ (n : Nat), impl.columnCodec.zigzag n = 2 * n

/-- The negative numbers get the odd codes. -/
def spec_zigzag_negative (impl : RepoImpl) : Prop :=
  ∀ (n : Nat), impl.columnCodec.zigzag (-(n + 1)) = 2 * n + 1

/-- Decoding undoes encoding. -/
def spec_unzigzag_zigzag (impl : RepoImpl) : Prop :=
  ∀ (n : Int), impl.columnCodec.unzigzag (impl.columnCodec.zigzag n) = n

/-- A small number takes one byte. -/
def spec_write_small (impl : RepoImpl) : Prop :=
  ∀ (n : Nat), n < 128 → impl.columnCodec.writeVarint n = [UInt8.ofNat n]

/-- A large number starts with its lowest seven bits, flagged. -/
def spec_write_large (impl : RepoImpl) : Prop :=
  ∀ (low high : Nat),
    low < 128 → 0 < high →
      impl.columnCodec.writeVarint (low + 128 * high) = UInt8.ofNat (low + 128) :: impl.columnCodec.writeVarint high

/-- Reading finds the number that was written, and leaves what follows. -/
def spec_read_write (impl : RepoImpl) : Prop :=
  ∀ (n : Nat) (rest : List UInt8),
    impl.columnCodec.readVarint (impl.columnCodec.writeVarint n ++ rest) = some (n, rest)

/-- Reading fails just when no byte ends the number. -/
def spec_read_fails (impl : RepoImpl) : Prop :=
  ∀ (bytes : List UInt8), impl.columnCodec.readVarint bytes = none ↔ ∀ byte ∈ bytes, 128 ≤ byte.toNat

/-- A flagged byte holds the lowest seven bits of what follows it. -/
def spec_read_flagged (impl : RepoImpl) : Prop :=
  ∀ (low high : Nat) (bytes rest : List UInt8),
    low < 128 → impl.columnCodec.readVarint bytes = some (high, rest) →
      impl.columnCodec.readVarint (UInt8.ofNat (low + 128) :: bytes) = some (low + 128 * high, rest)
