import TreeMirror.Harness

open TreeMirror

/-- A leaf has no labels. -/
def spec_labels_leaf (impl : RepoImpl) : Prop :=
  ∀ (A : Type), impl.treeMirror.labels A Tree.leaf = []

/-- A fork's label stands between those of its branches. -/
def spec_labels_fork (impl : RepoImpl) : Prop :=
  ∀ (A : Type) (l : _) (x : _) (r : _),
    impl.treeMirror.labels A (Tree.fork l x r) =
      impl.treeMirror.labels A l ++ ([x] ++ impl.treeMirror.labels A r)

/-- A mirror swaps the branches, all the way down. -/
def spec_mirror_fork (impl : RepoImpl) : Prop :=
  ∀ (A : Type) (l : _) (x : _) (r : _),
    impl.treeMirror.mirror A (Tree.fork l x r) =
      Tree.fork (impl.treeMirror.mirror A r) x (impl.treeMirror.mirror A l)

/-- The labels of the mirror image come in the opposite order. -/
def spec_labels_mirror (impl : RepoImpl) : Prop :=
  ∀ (A : Type) (t : _),
    impl.treeMirror.labels A (impl.treeMirror.mirror A t) =
      List.reverse (impl.treeMirror.labels A t)
