Require Import ZArith.
Definition less (a b : nat) := a - b.
Lemma less_stops : forall a b, a <= b -> less a b = 0. Proof. Admitted.
Open Scope Z_scope.
Section Dividing.
  Variable d : Z.
  Hypothesis negative : d < 0.
  Definition rest (a : Z) : Z := a mod d.
  Lemma rest_follows_divisor : forall a, rest a <= 0. Proof. Admitted.
End Dividing.
Definition decided (n : nat) : {n = n} + {n <> n}. Proof. now left. Defined.
