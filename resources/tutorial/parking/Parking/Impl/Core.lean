-- !benchmark @start imports
-- !benchmark @end imports

namespace Parking

-- !benchmark @start global_aux
-- !benchmark @end global_aux

abbrev FeeSig := Nat → Nat

-- !benchmark @start code_aux def=fee
-- !benchmark @end code_aux def=fee

/-- The fee in euros: nothing for a quarter of an hour, then 2 for each hour begun, and never more than 20. -/
def fee : FeeSig :=
-- !benchmark @start code def=fee
  fun minutes => if minutes ≤ 15 then 0 else 2 * ((minutes + 59) / 60)
-- !benchmark @end code def=fee

end Parking
