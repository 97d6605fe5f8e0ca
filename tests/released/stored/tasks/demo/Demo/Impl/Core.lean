-- !benchmark @start imports
-- !benchmark @end imports
opaque salt : Nat → Nat

abbrev DoubleSig := Nat → Nat
abbrev TrimSig := List Nat → List Nat
abbrev IdleSig := Nat → Nat
-- !benchmark @start global_aux

-- !benchmark @end global_aux
-- !benchmark @start code_aux def=double
-- !benchmark @end code_aux def=double
def Demo.double : DoubleSig :=
-- !benchmark @start code def=double
  fun n => 2 * n
-- !benchmark @end code def=double
-- !benchmark @start code_aux def=trim
-- !benchmark @end code_aux def=trim
def Demo.trim : TrimSig :=
-- !benchmark @start code def=trim
  fun xs => xs.filter (· ≠ 0)
-- !benchmark @end code def=trim
-- !benchmark @start code_aux def=idle
-- !benchmark @end code_aux def=idle
def Demo.idle : IdleSig :=
-- !benchmark @start code def=idle
  fun n => n + 7
-- !benchmark @end code def=idle
