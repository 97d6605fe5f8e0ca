module Numbers {
  newtype percent = n: int | 0 <= n <= 100
  datatype Reading = Missing | Reading(level: percent)

  function Gap(a: nat, b: nat): int { a - b }
  function Remainder(a: int, b: int): (r: int) requires b != 0 ensures 0 <= r { a % b }
  function Level(r: Reading): int { if r.Reading? then r.level as int else 0 }
  function Wrapped(x: bv8): bv8 { x + 1 }
  function Any(s: set<int>): int requires s != {} { var x :| x in s; x }
  function Unknown(n: int): int

  lemma GapUndoes(a: nat, b: nat) ensures Gap(a, b) + b == a {}
  lemma LevelsAreSmall(rs: seq<Reading>) ensures forall r | r in rs :: Level(r) <= 100 {}
  lemma WrapsAround() ensures Wrapped(255) == 0 {}
  lemma SetsIgnoreOrder(a: nat, b: nat) ensures {Gap(a, 0), b} == {b, a, b} {}
  lemma {:axiom} Anything(b: bool) ensures b
  lemma AboutUnknown() ensures Unknown(0) == Unknown(0) {}
}
