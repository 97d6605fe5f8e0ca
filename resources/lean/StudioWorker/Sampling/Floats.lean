/-! Floating-point numbers: those at which arithmetic's laws fail, and their exact text.

A `Float32` is held as the `Float` of the same value, and `isSingle` says that it is one. -/
namespace StudioWorker.Floats

/-- The plainest first, which is the order that shrinking follows. -/
def notable : Array Float := #[0, 1, -1, 2, 0.5, 0 / 0, 1 / 0, -1 / 0, -0.0]

/-- The largest and the smallest, the first to which adding 1 does nothing, and some whose squares leave the range. -/
def extreme (isSingle : Bool) : Array Float :=
  if isSingle then #[3.4028234663852886e38, 1.401298464324817e-45, 16777216, 1e30, 1e-30, 1e20]
  else #[1.7976931348623157e308, 5e-324, 9007199254740992, 1e200, 1e-200, 1e20]

def rounded (isSingle : Bool) (x : Float) : Float := if isSingle then x.toFloat32.toFloat else x

def simpler (x : Float) : Array Float :=
  match notable.findIdx? (·.toBits == x.toBits) with
  | some rank => notable.take rank
  | none => notable ++ #[x.abs, x.round, (x / 1024).round, (x / 2).round].filter fun y => y != x && y.abs ≤ x.abs + 1

private def decimal (digits : Nat) (exponent : Int) : String :=
  let text := toString digits
  let point := text.length + exponent
  if 0 ≤ exponent && point ≤ 16 then s!"{digits * 10 ^ exponent.toNat}.0"
  else if exponent < 0 && 0 < point then s!"{text.take point.toNat}.{text.drop point.toNat}"
  else if exponent < 0 && -5 < point then s!"0.{"".pushn '0' point.natAbs}{text}"
  else if text.length == 1 then s!"{text}e{exponent}"
  else s!"{text.take 1}.{text.drop 1}e{point - 1}"

/-- The shortest literal that Lean reads as a positive, finite `x`. -/
private def shortestLiteral? (isSingle : Bool) (x : Float) : Option String :=
  let (fraction, power) := x.frExp
  let mantissa := (fraction.scaleB 53).toUInt64.toNat
  (List.range 19).findSome? fun (count : Nat) =>
    let exponent := x.log10.floor.toInt64.toInt - count
    let numerator := mantissa * 2 ^ (power - 53).toNat * 10 ^ (-exponent).toNat
    let denominator := 2 ^ (53 - power).toNat * 10 ^ exponent.toNat
    let digits := (2 * numerator + denominator) / (2 * denominator)
    let read := if isSingle then (Float32.ofScientific digits (exponent < 0) exponent.natAbs).toFloat
      else Float.ofScientific digits (exponent < 0) exponent.natAbs
    if read == x then decimal digits exponent else none

def text (isSingle : Bool) (x : Float) : String :=
  let sign := if x.toBits >>> 63 == 1 then "-" else ""
  if x.isNaN then "0 / 0 /- NaN -/"
  else if x.isInf then s!"{sign}1 / 0 /- {sign}∞ -/"
  else if x == 0 then s!"{sign}0.0"
  else match shortestLiteral? isSingle x.abs with
    | some literal => sign ++ literal
    | none => if isSingle then s!"Float32.ofBits {x.toFloat32.toBits}" else s!"Float.ofBits {x.toBits}"

end StudioWorker.Floats
