-- Python's integers.

/-- The count of a shift, or the operand of a root or a factorial. -/
def Py.natural (n : Int) : Except Py.Error Int := if n < 0 then throw .valueError else pure n

/-- `a // b`, which rounds down. -/
def Py.div (a b : Int) : Except Py.Error Int := if b = 0 then throw .zeroDivisionError else pure (a.fdiv b)

/-- `a % b`, which has the sign of `b`. -/
def Py.mod (a b : Int) : Except Py.Error Int := if b = 0 then throw .zeroDivisionError else pure (a.fmod b)

/-- `a ** b`. For a negative `b`, Python gives a float. -/
def Py.pow (a b : Int) : Except Py.Error Int :=
  if 0 ≤ b then pure (a ^ b.toNat) else throw (if a = 0 then .zeroDivisionError else .notAnInteger)

/-- An `x` and a `y` with `a * x + b * y = gcd a b`. -/
def Py.bezout (a b : Nat) : Int × Int :=
  if b = 0 then (1, 0) else let (x, y) := bezout b (a % b); (y, x - (a / b : Nat) * y)
termination_by b
decreasing_by exact Nat.mod_lt _ (by omega)

/-- `pow(a, b, modulus)` -/
def Py.powMod (a b modulus : Int) : Except Py.Error Int := do
  if modulus = 0 ∨ (b < 0 ∧ a.gcd modulus ≠ 1) then throw .valueError
  let mut result := (1 : Int).fmod modulus
  let mut base := if b < 0 then (Py.bezout (a % modulus).toNat modulus.natAbs).1 else a
  for bit in List.range (b.natAbs.log2 + 1) do
    if b.natAbs.testBit bit then result := (result * base).fmod modulus
    base := (base * base).fmod modulus
  return result

/-- `a & b`, in two's complement. -/
def Py.and : Int → Int → Int
  | .ofNat a, .ofNat b => .ofNat (a &&& b)
  | .ofNat a, .negSucc b | .negSucc b, .ofNat a => .ofNat (a ^^^ (a &&& b))
  | .negSucc a, .negSucc b => .negSucc (a ||| b)

/-- `a | b` -/
def Py.or (a b : Int) : Int := a + b - Py.and a b

/-- `a ^ b` -/
def Py.xor (a b : Int) : Int := a + b - 2 * Py.and a b

/-- `n.bit_length()` -/
def Py.bitLength (n : Int) : Int := if n = 0 then 0 else n.natAbs.log2 + 1

/-- `math.factorial` -/
def Py.factorial : Nat → Int
  | 0 => 1
  | n + 1 => (n + 1) * factorial n

/-- `math.comb` -/
def Py.choose (n k : Nat) : Int := if n < k then 0 else Py.factorial n / (Py.factorial k * Py.factorial (n - k))

/-- `math.isqrt`, from the highest bit down. -/
def Py.isqrt (n : Nat) : Nat :=
  (List.range (n.log2 / 2 + 1)).foldr (fun bit root => if (root + 2 ^ bit) ^ 2 ≤ n then root + 2 ^ bit else root) 0

/-- `int(math.sqrt(n))`, as far as a float is exact. Python raises `negative` below 0. -/
def Py.floorSqrt (n : Int) (negative : Py.Error) : Except Py.Error Int :=
  if n < 0 then throw negative else if 2 ^ 52 ≤ n then throw .outOfRange else pure (Py.isqrt n.toNat)

/-- `math.ceil(math.sqrt(n))` -/
def Py.ceilSqrt (n : Int) (negative : Py.Error) : Except Py.Error Int :=
  (Py.floorSqrt n negative).map fun root => if root * root = n then root else root + 1

/-- `a / b` and then a rounding, as far as a float is exact. -/
def Py.quotient (rounded : Int → Int → Int) (a b : Int) : Except Py.Error Int :=
  if b = 0 then throw .zeroDivisionError
  else if 2 ^ 53 ≤ max a.natAbs b.natAbs then throw .outOfRange else pure (rounded a b)

/-- `int(math.log2(n))` or `int(math.log10(n))`, as far as a float is exact. -/
def Py.floorLog (n : Int) (base : Nat) : Except Py.Error Int :=
  if n ≤ 0 then throw .valueError
  else if 2 ^ 40 ≤ n then throw .outOfRange else pure ((Nat.toDigits base n.toNat).length - 1)
