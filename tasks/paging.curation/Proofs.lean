import Paging.Spec.Paging

open Paging

theorem prove_count_fits : spec_count_fits canonical := by
  intro total size enough positive
  refine ⟨(total + size - 1) / size, ?_, ?_, ?_⟩
  · have : ¬(size ≤ 0 ∨ total < 0) := by omega
    simp [canonical, pageCount, this, pure, Except.pure]
  · have := Int.lt_ediv_add_one_mul_self (total + size - 1) positive
    rw [Int.add_mul] at this
    omega
  · have := Int.ediv_mul_le (total + size - 1) (Int.ne_of_gt positive)
    omega

theorem prove_count_refuses : spec_count_refuses canonical := by
  intro total size wrong
  have : size ≤ 0 ∨ total < 0 := by omega
  simp only [canonical, pageCount, this, if_true]
  rfl

theorem prove_page_window : spec_page_window canonical := by
  intro items number size
  simp only [canonical, page]
  split
  · have : size = 0 := by omega
    simp [this]
  · rw [← Int.natCast_mul, ← Int.natCast_add, Int.toNat_natCast, Int.toNat_natCast, List.drop_take]
    simp

theorem prove_page_missing : spec_page_missing canonical := by
  intro items number size h
  try simp only [spec_page_missing, canonical] at *
  simp_all [spec_page_missing, canonical, Paging.page]
  omega
