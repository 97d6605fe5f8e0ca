/-- Coq's `/`, `mod` and `^`. On `Z`, division rounds down, and a negative power is 0. -/
class Coq.Arithmetic (α : Type) where
  div : α → α → α
  mod : α → α → α
  pow : α → α → α
instance : Coq.Arithmetic Nat := ⟨Nat.div, Nat.mod, Nat.pow⟩
instance : Coq.Arithmetic Int := ⟨Int.fdiv, Int.fmod, fun a b => if b < 0 then 0 else a ^ b.toNat⟩

/-- Coq's `Nat.sqrt`. -/
def Coq.sqrt : Nat → Nat
  | 0 => 0
  | n + 1 => let root := sqrt n; if (root + 1) ^ 2 ≤ n + 1 then root + 1 else root
