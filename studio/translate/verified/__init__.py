"""What the drafts from Dafny and Verus share: their syntax as one tree, and its meaning in Lean."""
