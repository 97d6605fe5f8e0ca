// A body that is refused leaves a skeleton, which the rest is drafted around.

//! Choose: `:|`
//? Choose:
//? Choose.contract: Choose
//: spec_choose := ∀ s : List Int, ¬Source.sameSet s [] → choose s ∈ s
function Choose(s: set<int>): (x: int) requires s != {} ensures x in s { var x :| x in s; x }
//? ChooseTwice: Choose
function ChooseTwice(s: set<int>): int requires s != {} { Choose(s) + Choose(s) }

//! Rough: line 15: it uses real numbers; line 16: `Elsewhere` is not in the source
//? Rough:
method Rough(n: int) returns (m: int) ensures m >= 0 {
  m := 0;
  var half := 0.5;
  m := Elsewhere(n);
}

// The syntax of its body is not known.
//! Unread: the syntax at
//? Unread:
//: spec_unread := ∀ n : Int, unread n ≥ n
function Unread(n: int): int ensures Unread(n) >= n { n + + }

// A skeleton breaks the cycle.
//! Murky: `:|`
//? Clear: Murky
function Clear(n: nat): nat { if n == 0 then 0 else Murky(n - 1) }
function Murky(n: nat): nat { var k: nat :| k == n; Clear(k) }
