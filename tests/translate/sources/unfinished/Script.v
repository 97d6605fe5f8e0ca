Definition scripted (n : nat) : nat.
Proof. exact (S n). Defined.

Lemma scripted_grows : forall n, n < scripted n.
Proof. auto. Qed.
