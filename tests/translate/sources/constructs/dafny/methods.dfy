// Variables and results

method DivMod(a: int, b: int) returns (q: int, r: int) requires b != 0 ensures a == q * b + r { q := a / b; r := a % b; }
//= divMod (-7) 2 = (-4, 1)
//: spec_div_mod := ∀ a b : Int, b ≠ 0 → a = (divMod a b).1 * b + (divMod a b).2

method Rotated(a: int, b: int, c: int) returns (x: int, y: int, z: int) { x, y, z := a, b, c; x, y, z := y, z, x; }
//= rotated 1 2 3 = (2, 3, 1)

method UsesBoth(a: int) returns (r: int) { var q, m := DivMod(a, 10); return q + m; }
//= usesBoth 47 = 11

method BelowZero(s: seq<int>) returns (r: int) { var n := |s|; n := n - 3; r := n; }
//= belowZero [1] = -2

method InnerScope(n: int) returns (r: int) { var x := n; { var x := 5; x := x + 1; r := x; } r := r + x; }
//= innerScope 10 = 16

method Clamped(n: int) returns (r: int) { r := n; if n < 0 { return 0; } else if n > 9 { r := 9; return; } r := r + 1; }
//= [-4, 3, 20].map clamped = [0, 4, 9]

method Larger(a: int, b: int) returns (r: int) { if { case a <= b => r := b; case b <= a => r := a; } }
//= (larger 1 2, larger 5 3) = (2, 5)

method SomeMember(s: set<int>) returns (r: int) requires 7 in s { r :| r in s && r > 5; }
//= someMember [1, 7] = 7

datatype Shape = Dot | Box(w: nat, h: nat)
method Area(s: Shape) returns (r: nat) { match s { case Dot => r := 0; case Box(w, h) => r := 0; for i := 0 to h { r := r + w; } } }
//= (area .dot, area (.box 2 3)) = (0, 6)

datatype Attempt<T> = Done(value: T) | Failed(code: int) {
  predicate IsFailure() { Failed? }
  function PropagateFailure<U>(): Attempt<U> requires Failed? { Failed(code) }
  function Extract(): T requires Done? { value }
}
method Halved(n: int) returns (r: Attempt<int>) { if n % 2 == 1 { return Failed(n); } return Done(n / 2); }
method Quartered(n: int) returns (r: Attempt<int>) { var half :- Halved(n); r := Halved(half); }
//= [8, 6, 5].map quartered = [.done 2, .failed 3, .failed 5]

method Factorial(n: nat) returns (r: nat) { if n == 0 { return 1; } r := Factorial(n - 1); r := r * n; }
//= factorial 5 = 120

function Triangle(n: nat): nat { if n == 0 then 0 else n + Triangle(n - 1) } by method { return n * (n + 1) / 2; }
//= triangle 4 = 10

// Loops

method SumBelow(n: nat) returns (s: nat) { s := 0; var i := 0; while i < n invariant i <= n { s := s + i; i := i + 1; } }
//= (sumBelow 0, sumBelow 5) = (0, 10)
//= sumBelowLoop 5 9 100 3 = 107

method SumUpTo(n: nat) returns (s: nat) { s := 0; var i := 0; while i <= n { s, i := s + i, i + 1; } }
//= sumUpTo 4 = 10

method Meet(a: int, b: int) returns (steps: nat) {
  var x := a;
  steps := 0;
  while x != b { x := if x < b then x + 1 else x - 1; steps := steps + 1; }
}
//= (meet 2 7, meet 7 (-2)) = (5, 9)

method Euclid(a: nat, b: nat) returns (x: nat) { x := a; var y := b; while y != 0 decreases y { x, y := y, x % y; } }
//= (euclid 12 18, euclid 1 1) = (6, 1)

method Drained(s: set<int>) returns (sum: int) {
  var left := s;
  sum := 0;
  while left != {} decreases left { var x :| x in left; sum, left := sum + x, left - {x}; }
}
//= drained [1, 2, 2, 4] = 7

method Odometer(a: nat, b: nat) returns (steps: nat) {
  var x, y := a, b;
  steps := 0;
  while x > 0 || y > 0 decreases x, y { if y > 0 { y := y - 1; } else { x, y := x - 1, 10 * x; } steps := steps + 1; }
}
//= odometer 3 1 = 64

method Forever(n: nat) returns (i: nat) { i := 0; while true decreases n - i { if i >= n { break; } i := i + 1; } i := i + 100; }
//= (forever 0, forever 3) = (100, 103)

method Countdown(n: nat) returns (s: seq<int>) { s := []; for i := n downto 1 { s := s + [i]; } }
//= countdown 4 = [3, 2, 1]

method FromNegative() returns (s: seq<int>) { s := []; for i := -2 to 1 { s := s + [i]; } }
//= fromNegative = [-2, -1, 0]

method FixedEnd(n: nat) returns (m: nat) { m := n; for i := 0 to m { m := m + 1; } }
//= fixedEnd 3 = 6

method SumOdd(s: seq<int>) returns (r: int) { r := 0; for i := 0 to |s| { if s[i] % 2 == 0 { continue; } r := r + s[i]; } }
//= sumOdd [1, 2, 3] = 4

method IndexIn<T(==)>(s: seq<T>, x: T) returns (r: int) { for i := 0 to |s| { if s[i] == x { return i; } } return -1; }
//= (indexIn ['a', 'b'] 'b', indexIn [1] 2) = (1, -1)

method Labelled(n: nat) returns (r: seq<(int, int)>) {
  r := [];
  label Rows: for i := 0 to n {
    for j := 0 to n {
      if j > i { continue Rows; }
      if i == 2 { break break; }
      r := r + [(i, j)];
    }
    r := r + [(-1, -1)];
  }
}
//= labelled 4 = [(0, 0), (1, 0), (1, 1)]
//= labelled 2 = [(0, 0), (1, 0), (1, 1), (-1, -1)]

// Ghosts

lemma Obvious(n: int) ensures n == n {}
method Haunted(n: nat) returns (r: nat, ghost rounds: nat) ensures r == 2 * rounds {
  ghost var left := n;
  r, rounds := 0, 0;
  var i := 0;
  while i < n decreases left {
    assert left > 0 by { Obvious(i); }
    Obvious(i);
    if left > 0 { left := left - 1; }
    r, rounds := r + 2, rounds + 1;
    i := i + 1;
  }
}
//= haunted 3 = 6
//: spec_haunted := ∀ n : Nat, ∃ rounds : Nat, haunted n = 2 * rounds

// Arrays

method Exchange(a: array<int>, i: nat, j: nat) requires i < a.Length && j < a.Length modifies a ensures a[i] == old(a[j]) {
  a[i], a[j] := a[j], a[i];
}
//= exchange [1, 2, 3] 0 2 = [3, 2, 1]
//: spec_exchange := ∀ (a : List Int) (i j : Nat), i < a.length ∧ j < a.length → (exchange a i j).length = a.length ∧ (exchange a i j)[i]! = a[j]!

method Untouched(a: array<int>, k: int) modifies a ensures forall k: nat :: a[k] == old(a[k]) {}
//: spec_untouched := ∀ (a : List Int) (n : Int), (untouched a n).length = a.length ∧ ∀ k : Nat, (untouched a n)[k]! = a[k]!

method Mirror(a: array<int>) returns (swaps: nat) modifies a {
  swaps := a.Length / 2;
  for i := 0 to swaps { Exchange(a, i, a.Length - 1 - i); }
}
//= mirror [1, 2, 3, 4, 5] = (2, [5, 4, 3, 2, 1])

method Shifted(a: array<int>) modifies a { forall i | 0 < i < a.Length { a[i] := a[i - 1]; } }
//= shifted [1, 2, 3] = [1, 1, 2]

method Squares(n: nat) returns (a: array<int>) ensures fresh(a) { a := new int[n](i => i * i); }
method Edited() returns (s: seq<int>) { var a := Squares(3); a[0] := 9; var b := new int[] [7, 8]; s := a[..] + b[1..]; }
//= edited = [9, 1, 4, 8]

method Snapshot(a: array<int>) returns (s: seq<int>) requires a.Length > 0 modifies a { s := a[..]; a[0] := 0; }
//= snapshot [5] = ([5], [0])

method Paths(n: nat) returns (r: nat) {
  var table := new nat[n + 1, n + 1];
  for i := 0 to n + 1 { for j := 0 to n + 1 { table[i, j] := if i == 0 || j == 0 then 1 else table[i - 1, j] + table[i, j - 1]; } }
  r := table[n, n];
}
//= paths 3 = 20

// Refusals

method Aliased(a: array<int>) returns (r: int) modifies a { var b := a; b[0] := 1; r := a[0]; }
//! Aliased: another variable may hold it
method Same(a: array<int>) returns (b: array<int>) ensures b == a || fresh(b) { b := a; }
//! Same.contract: compared by their place
method AliasedByCall(a: array<int>) returns (r: int) modifies a { var b := Same(a); a[0] := 1; r := b[0]; }
//! AliasedByCall: another variable may hold it
method AliasedLate(a: array<int>) returns (r: int) modifies a { var b := new int[1]; for i := 0 to 2 { a[0] := i; r := b[0]; b := a; } }
//! AliasedLate: another variable may hold it
method CopyFirst(a: array<int>, b: array<int>) modifies a { a[0] := 0; a[1] := b[0]; }
method PassedTwice(a: array<int>) modifies a { CopyFirst(a, a); }
//! PassedTwice: passed twice
method Stale(a: array<int>) returns (b: array<int>) ensures !fresh(b) { b := a; }
//! Stale.contract: whether an array is `fresh`
method Endless(n: int) returns (r: int) decreases * { r := n; while r != 1 decreases * { r := r / 2; } }
//! Endless: may never end
method Coin() returns (r: bool) { if * { r := true; } else { r := false; } }
//! Coin: branches on `*`
method Loud() returns (r: int) { print "hello"; }
//! Loud: prints
method Halts(n: int) returns (r: int) { expect n > 0; }
//! Halts: may halt
method Trusting(n: int) returns (r: int) ensures r > 0 { assume n > 0; r := n; }
//! Trusting.contract: `assume`
method Idle(n: int) {}
//! Idle: nothing to compute
class Counter { var count: int  method Bump() modifies this { count := count + 1; } }
//! Counter: `class`
//! Counter.Bump: member of a class
