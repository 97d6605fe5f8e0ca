import Demo.Spec.Core

theorem prove_double : spec_double canonical := by
  intro n
  try simp only [spec_double, canonical] at *
  simp_all [spec_double, canonical, Demo.double]
  omega
