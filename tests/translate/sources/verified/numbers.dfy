module Numbers {
  newtype percent = n: int | 0 <= n <= 100
  datatype Reading = Missing | Reading(level: percent)

  function Gap(a: nat, b: nat): int { a - b }
  function Remainder(a: int, b: int): (r: int) requires b != 0 ensures 0 <= r { a % b }
  function Level(r: Reading): int { if r.Reading? then r.level as int else 0 }
  function Wrapped(x: bv8): bv8 { x + 1 }
  function Any(s: set<int>): int requires s != {} { var x :| x in s; x }
  function Unknown(n: int): int
  function Rest(s: seq<int>): seq<int> requires |s| > 0 { s[1..] }
  predicate AllZero(s: seq<int>) { if |s| == 0 then true else s[0] == 0 && AllZero(Rest(s)) }
  method Negate(a: array<int>) modifies a ensures forall i | 0 <= i < a.Length :: a[i] == -old(a[i]) {
    for i := 0 to a.Length invariant forall j | 0 <= j < a.Length :: a[j] == if j < i then -old(a[j]) else old(a[j]) {
      a[i] := -a[i];
    }
  }

  lemma GapUndoes(a: nat, b: nat) ensures Gap(a, b) + b == a {}
  lemma LevelsAreSmall(rs: seq<Reading>) ensures forall r | r in rs :: Level(r) <= 100 {}
  lemma ZeroInFront(s: seq<int>) ensures AllZero([0] + s) == AllZero(s) {}
  lemma WrapsAround() ensures Wrapped(255) == 0 {}
  lemma SetsIgnoreOrder(a: nat, b: nat) ensures {Gap(a, 0), b} == {b, a, b} {}
  lemma {:axiom} Anything(b: bool) ensures b
  lemma AboutUnknown() ensures Unknown(0) == Unknown(0) {}
}
