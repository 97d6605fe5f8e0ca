-- !benchmark @start imports
-- !benchmark @end imports

namespace ColumnCodec

-- !benchmark @start global_aux
-- !benchmark @end global_aux

abbrev ZigzagSig := Int → Nat

-- !benchmark @start code_aux def=zigzag
-- !benchmark @end code_aux def=zigzag

/-- Numbers the integers in the order 0, -1, 1, -2, 2, …, so that small ones of either sign stay small. -/
def zigzag : ZigzagSig :=
-- !benchmark @start code def=zigzag
  fun n => if 0 ≤ n then 2 * n.toNat else 2 * (-n).toNat - 1
-- !benchmark @end code def=zigzag

abbrev UnzigzagSig := Nat → Int

-- !benchmark @start code_aux def=unzigzag
-- !benchmark @end code_aux def=unzigzag

/-- The integer that `zigzag` gives this number. -/
def unzigzag : UnzigzagSig :=
-- !benchmark @start code def=unzigzag
  fun code => if code % 2 = 0 then code / 2 else -((code + 1) / 2)
-- !benchmark @end code def=unzigzag

abbrev WriteVarintSig := Nat → List UInt8

-- !benchmark @start code_aux def=writeVarint
-- !benchmark @end code_aux def=writeVarint

/-- Seven bits to a byte, lowest first. The top bit says that more bytes follow. -/
def writeVarint : WriteVarintSig :=
-- !benchmark @start code def=writeVarint
  fun n =>
    if n < 128 then [UInt8.ofNat n] else UInt8.ofNat (n % 128 + 128) :: writeVarint (n / 128)
  termination_by n => n
-- !benchmark @end code def=writeVarint

abbrev ReadVarintSig := List UInt8 → Option (Nat × List UInt8)

-- !benchmark @start code_aux def=readVarint
-- !benchmark @end code_aux def=readVarint

/-- The number at the front and the bytes after it, or nothing if the bytes end too soon. -/
def readVarint : ReadVarintSig :=
-- !benchmark @start code def=readVarint
  fun
    | [] => none
    | byte :: rest =>
      if byte.toNat < 128 then some (byte.toNat, rest)
      else (readVarint rest).map fun (high, left) => (byte.toNat - 128 + 128 * high, left)
-- !benchmark @end code def=readVarint

end ColumnCodec
