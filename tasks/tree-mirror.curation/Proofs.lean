import TreeMirror.Spec.Trees

theorem prove_labels_leaf : spec_labels_leaf canonical := by
  intro A
  try simp only [spec_labels_leaf, canonical] at *
  rfl

theorem prove_labels_fork : spec_labels_fork canonical := by
  intro A l x r
  try simp only [spec_labels_fork, canonical] at *
  rfl

theorem prove_mirror_fork : spec_mirror_fork canonical := by
  intro A l x r
  try simp only [spec_mirror_fork, canonical] at *
  rfl

theorem prove_labels_mirror : spec_labels_mirror canonical := by
  intro A t
  try simp only [spec_labels_mirror, canonical] at *
  fun_induction TreeMirror.labels
  · simp_all [spec_labels_mirror, canonical, TreeMirror.labels, TreeMirror.mirror]
  · simp_all [spec_labels_mirror, canonical, TreeMirror.labels, TreeMirror.mirror]
