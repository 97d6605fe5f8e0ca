/-- The whole numbers from `low` up to, but not including, `high`. -/
def Source.range (low high : Int) : List Int := (List.range (high - low).toNat).map fun (offset : Nat) => low + offset

/-- A truth that cannot be computed, as a `Bool`. -/
noncomputable def Source.holds (claim : Prop) : Bool := @decide claim (Classical.propDecidable claim)

/-- A finite set is a list, whose order and repeats mean nothing. -/
def Source.subset {α : Type} [DecidableEq α] (a b : List α) : Bool := a.all (· ∈ b)

/-- Whether two lists are the same set. -/
def Source.sameSet {α : Type} [DecidableEq α] (a b : List α) : Bool := Source.subset a b && Source.subset b a

/-- A finite map is a list of pairs. The first pair with a key gives its value. -/
def Source.keys {κ ν : Type} (m : List (κ × ν)) : List κ := m.map (·.1)

/-- The pairs of a map that count. -/
def Source.items {κ ν : Type} [DecidableEq κ] (m : List (κ × ν)) : List (κ × ν) :=
  (Source.keys m).eraseDups.filterMap fun key => (m.lookup key).map (key, ·)

/-- Whether two lists are the same map. -/
def Source.sameMap {κ ν : Type} [DecidableEq κ] [DecidableEq ν] (a b : List (κ × ν)) : Bool :=
  (Source.keys (a ++ b)).all fun key => a.lookup key = b.lookup key

/-- Whether a set that may be infinite is not. -/
def Source.IsFinite {α : Type} (set : α → Prop) : Prop := ∃ xs : List α, xs.Nodup ∧ ∀ x, set x ↔ x ∈ xs

/-- The number of a finite set's members. -/
noncomputable def Source.size {α : Type} (set : α → Prop) : Nat :=
  (Classical.epsilon fun xs : List α => xs.Nodup ∧ ∀ x, set x ↔ x ∈ xs).length

/-- The bytes of a number, the lowest first. -/
def Source.littleEndian (n count : Nat) : List UInt8 := (List.range count).map fun place => UInt8.ofNat (n / 256 ^ place)

/-- The count of a loop for which the source gives no bound: more rounds than any machine has run. -/
def Source.unbounded : Nat := 2 ^ 64

/-- Rust's `Result`. -/
inductive Source.Result (α ε : Type) where
  | ok (value : α)
  | err (error : ε)
  deriving DecidableEq, Inhabited, Repr

/-- The value of a result that is known to have one. -/
def Source.Result.getOk {α ε : Type} [Inhabited α] : Source.Result α ε → α
  | .ok value => value
  | .err _ => default

/-- The error of a result that is known to have one. -/
def Source.Result.getErr {α ε : Type} [Inhabited ε] : Source.Result α ε → ε
  | .ok _ => default
  | .err error => error
