Require Import List.
Import ListNotations.

Section Trees.
  Variable A : Type.

  (** A tree with a label at each fork. *)
  Inductive tree : Type :=
  | Leaf : tree
  | Fork : tree -> A -> tree -> tree.

  (** The labels from left to right. *)
  Fixpoint labels (t : tree) : list A :=
    match t with
    | Leaf => []
    | Fork l x r => labels l ++ x :: labels r
    end.

  (** The tree as a mirror shows it. *)
  Fixpoint mirror (t : tree) : tree :=
    match t with
    | Leaf => Leaf
    | Fork l x r => Fork (mirror r) x (mirror l)
    end.

  (** A leaf has no labels. *)
  Theorem labels_leaf : labels Leaf = [].
  Proof. reflexivity. Qed.

  (** A fork's label stands between those of its branches. *)
  Theorem labels_fork : forall l x r, labels (Fork l x r) = labels l ++ [x] ++ labels r.
  Proof. reflexivity. Qed.

  (** A mirror swaps the branches, all the way down. *)
  Theorem mirror_fork : forall l x r, mirror (Fork l x r) = Fork (mirror r) x (mirror l).
  Proof. reflexivity. Qed.

  (** The labels of the mirror image come in the opposite order. *)
  Theorem labels_mirror : forall t, labels (mirror t) = rev (labels t).
  Proof.
    induction t as [| l IHl x r IHr]; simpl; [reflexivity |].
    rewrite IHl, IHr, rev_app_distr. simpl. now rewrite <- app_assoc.
  Qed.
End Trees.
