-- !benchmark @start imports
-- !benchmark @end imports

namespace TreeMirror

-- !benchmark @start global_aux
-- !benchmark @end global_aux

/-- A tree with a label at each fork. -/
inductive Tree (A : Type) where
  | leaf
  | fork (part1 : Tree A) (part2 : A) (part3 : Tree A)
  deriving DecidableEq, Repr

abbrev LabelsSig := (A : Type) → (t : Tree A) → List A

-- !benchmark @start code_aux def=labels
-- !benchmark @end code_aux def=labels

/-- The labels from left to right. -/
def labels : LabelsSig :=
-- !benchmark @start code def=labels
  fun A t =>
    match t with
    | Tree.leaf => []
    | Tree.fork l x r => labels A l ++ x :: labels A r
-- !benchmark @end code def=labels

abbrev MirrorSig := (A : Type) → (t : Tree A) → Tree A

-- !benchmark @start code_aux def=mirror
-- !benchmark @end code_aux def=mirror

/-- The tree as a mirror shows it. -/
def mirror : MirrorSig :=
-- !benchmark @start code def=mirror
  fun A t =>
    match t with
    | Tree.leaf => Tree.leaf
    | Tree.fork l x r => Tree.fork (mirror A r) x (mirror A l)
-- !benchmark @end code def=mirror

end TreeMirror
