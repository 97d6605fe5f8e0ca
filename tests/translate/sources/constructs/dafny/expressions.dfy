function Difference(a: nat, b: nat): int { a - b }
//= difference 2 5 = -3
function Euclidean(a: int, b: int): (int, int) requires b != 0 { (a / b, a % b) }
//= euclidean (-7) (-3) = (3, 2)
function Bits(x: bv8): seq<bv8> { [x + 1, x << 4, x >> 8, !x, x & 3 * 2] }
//= bits 255 = [0, 240, 0, 0, 6]
function NextLetter(c: char): char requires c < 'z' { (c as int + 1) as char }
//= nextLetter 'a' = 'b'
predicate Between(a: int, b: int, c: int) { a < b <= c }
//= between 1 2 2 ∧ !between 1 3 2
predicate Implied(a: bool, b: bool, c: bool) { a ==> b ==> c }
//= implied false true false
predicate Explied(a: bool, b: bool) { a <== b }
//= explied true false ∧ !explied false true
predicate Ascending(s: seq<int>) { forall i, j | 0 <= i < j < |s| :: s[i] <= s[j] }
//= ascending [1, 1, 2] ∧ !ascending [1, 3, 2]
predicate HasRoot(n: nat) { exists k: nat :: k <= n && k * k == n }
//= hasRoot 1 ∧ hasRoot 9 ∧ !hasRoot 8

function Slices(s: string): seq<string> requires |s| > 2 { [s[1..], s[..1], s[1..2], s[0 := 'x'] + "\n"] }
//= (slices "abc".toList).map String.ofList = ["bc", "a", "b", "xbc\n"]
predicate Prefixes(a: seq<int>, b: seq<int>) { a < b }
//= prefixes [1] [1, 0] ∧ !prefixes [1] [1] ∧ !prefixes [0] [1, 0]
function Built(n: nat): seq<int> { seq(n, i => i - 1) }
//= built 3 = [-1, 0, 1]
function SetSizes(a: set<int>, b: set<int>): seq<int> { [|a + b|, |a * b|, |a - b|, |set x | x in a :: x % 2|] }
//= setSizes [1, 2, 3, 1] [3, 4] = [4, 1, 2, 2]
predicate Anagram(a: string, b: string) { multiset(a) == multiset(b) }
//= anagram ['a', 'b'] ['b', 'a'] ∧ !anagram ['a', 'a'] ['a']
function Overridden(m: map<int, int>): seq<int> { var n := m[1 := 5] + map[2 := 6, 2 := 7]; [n[1], n[2], |n|, |n.Values|] }
//= overridden [(1, 0), (2, 0), (3, 5)] = [5, 7, 3, 2]

datatype Tree = Leaf | Fork(left: Tree, right: Tree) { function Leaves(): nat { if Leaf? then 1 else left.Leaves() + right.Leaves() } }
//= leaves (.fork .leaf (.fork .leaf .leaf)) = 3
datatype Point = Point(x: int, y: int)
function Moved(p: Point, by_: int := 1): Point { p.(y := p.y + by_) }
function MovedOnce(): Point { Moved(Point(y := 2, x := 1)) }
//= movedOnce = ⟨1, 3⟩
function Spelt(n: int): char { match n case 0 | 1 => 's' case -1 => 'm' case _ => 'l' }
//= [1, -1, 2].map spelt = ['s', 'm', 'l']
function Twice<T>(f: T -> T, x: T): T { f(f(x)) }
//= twice (· + 2) 1 = 5

type Even = n: int | n % 2 == 0
lemma EvenHalves(n: Even) ensures n / 2 * 2 == n {}
//: spec_even_halves := ∀ n : Int, isEven n → n / 2 * 2 = n
lemma Successor(n: int) returns (m: int) ensures m > n { m := n + 1; }
//: spec_successor := ∀ n : Int, ∃ m : Int, m > n

abstract module Digits {
  function Base(): nat ensures Base() > 1
  //! Digits.Base: no body
  method DigitCount(n: nat) returns (count: nat) { count := 1; var m := n; while m >= Base() { m, count := m / Base(), count + 1; } }
}
module Decimal refines Digits { function Base(): nat { 10 } }
//= digitCount 1234 = 4

function Measured(x: real): real { x }
//! Measured: `real`
function Picked(s: set<int>): int requires s != {} { var x :| x in s; x }
//! Picked: `:|`
predicate NestedSets(a: seq<set<int>>, b: seq<set<int>>) { a == b }
//! NestedSets: the lists that stand for sets

// Deciding these by trying each `bv64` would never end.
predicate AllOdd(s: seq<bv64>) { forall x | x in s :: x & 1 == 1 }
//= allOdd [1, 3] ∧ !allOdd [1, 2]
type OddWord = x: bv64 | x & 1 == 1 witness 1
datatype OddWords = OddWords(words: seq<OddWord>)
lemma OddWordsAreOdd(w: OddWords) ensures AllOdd(w.words) {}
//= isOddWords ⟨[1, 3]⟩ ∧ !isOddWords ⟨[2]⟩
predicate WordsWithin(a: multiset<bv64>, b: multiset<bv64>) { a <= b }
//= wordsWithin [1, 1] [1, 2, 1] ∧ !wordsWithin [1, 1] [1]

// An opened module shows its imports, which hide the modules further out.
module Shop.Rates { function Rate(): int { 1 } }
module Shop.Sale.Rates { function Rate(): int { 2 } }
module Shop.Desk { import Sale.Rates }
module Shop.Till {
  import opened Desk
  //= charged = 2
  function Charged(): int { Rates.Rate() }
}

const Prices := map['a' := 1]
function PriceIn(prices: map<char, nat>): nat requires 'a' in prices { prices['a'] }
//= priceOfA = 1
function PriceOfA(): nat { PriceIn(Prices) }
