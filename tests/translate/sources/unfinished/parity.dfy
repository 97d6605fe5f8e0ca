module Parity {
  function Up(n: nat): (r: nat) ensures r == n { if n == 0 then 0 else Down(n - 1) + 1 }
  function Down(n: nat): (r: nat) ensures r == n { if n == 0 then 0 else Up(n - 1) + 1 }

  // Two helpers that call each other and an API, which calls them back.
  function Walk(n: nat): nat decreases n, 2 { if Left(n) then n else 0 }
  predicate Left(n: nat) decreases n, 1 { n == 0 || Right(n - 1) }
  predicate Right(n: nat) decreases n, 3 { if n % 2 == 0 then Left(n) else Walk(n) == n }
  lemma AlwaysLeft(n: nat) ensures Left(n) && Right(n) {}

  function Any(s: seq<int>): (x: int) requires |s| > 0 ensures x in s { var x :| x in s; x }
  function Double(s: seq<int>): (x: int) requires |s| > 0 ensures x % 2 == 0 { 2 * Any(s) }
  lemma AnyIsAny(s: seq<int>) requires |s| > 0 ensures Any(s) == Any(s) {}
}
