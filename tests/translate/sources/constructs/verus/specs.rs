verus! {

// Precedence

spec fn all_then(s: Seq<int>, b: bool) -> bool {
    &&& forall|i: int| 0 <= i < s.len() ==> s[i] > 0
    &&& b
}
//= allThen [] true ∧ !allThen [] false
spec fn some_or(s: Seq<int>, b: bool) -> bool {
    ||| exists|i: int| #![auto] 0 <= i < s.len() && s[i] > 0
    ||| b
}
//= someOr [] true ∧ !someOr [] false
spec fn all_both(s: Seq<int>, b: bool) -> bool { forall|i: int| 0 <= i < s.len() ==> { &&& #[trigger] s[i] > 0 &&& b } }
//= allBoth [] false ∧ !allBoth [1] false
spec fn loosest(a: bool, b: bool, c: bool) -> bool { &&& a ==> b &&& c }
//= !loosest false false false
spec fn implied(a: bool, b: bool, c: bool) -> bool { a ==> b ==> c }
//= implied false true false
spec fn explied(a: bool, b: bool, c: bool) -> bool { a <== b <== c }
//= explied false true false ∧ !explied false true true
spec fn same_truth(a: bool, b: bool, c: bool) -> bool { a ==> b <==> c }
//= !sameTruth false false false
spec fn chained(a: int, b: u8, c: nat) -> bool { a < b <= c }
//= chained (-1) 2 300 ∧ !chained 1 3 2
spec fn mixed_bits(a: u8) -> u8 { a | a >> 4u8 & 3 ^ 1 }
//= mixedBits 0xf0 = 0xf2
spec fn matched(x: Option<int>, b: bool) -> bool {
    &&& x matches Some(n)
    &&& n > 0
    &&& b
}
//= matched (some 1) true ∧ !matched (some 0) true ∧ !matched none true
spec fn matched_if(x: Option<int>) -> bool { x matches Some(n) ==> n > 0 }
//= matchedIf none ∧ !matchedIf (some 0)

// Numbers

spec fn widened(a: u8, b: u8) -> (int, int, int) { (a + b, b - a, a * b) }
//= widened 200 100 = (300, -100, 20000)
spec fn truncating(a: u8, b: u8) -> (u8, u8, u8) { (add(a, b), sub(b, a), mul(a, b)) }
//= truncating 200 100 = (44, 156, 32)
spec fn euclidean(a: i8, b: i8) -> (int, int) { (a / b, (a % b) as int) }
//= euclidean (-7) 3 = (-3, 2) ∧ euclidean (-128) (-1) = (128, 0)
spec fn shifts(a: u8, n: u32) -> (u8, u8) { (a << n, a >> n) }
//= [1, 8, 9, 257].map (shifts 0x81) = [(2, 0x40), (0, 0), (0, 0), (0, 0)]
spec fn signed_shifts(a: i8, n: u64) -> (i8, i8) { (a << n, a >> n) }
//= [1, 8].map (signedShifts (-4)) = [(-8, -2), (0, -1)]
spec fn far_shift(a: u64) -> u64 { a >> 64 }
//= farShift 5 = 0
spec fn mask(n: u64) -> u64 { ((1u64 << n) - 1) as u64 }
//= (mask 3, mask 64) = (7, 0xffff_ffff_ffff_ffff)
spec fn casts(n: int) -> (u8, i8, u128, i128) { (n as u8, n as i8, n as u128, (n * u128::MAX) as i128) }
//= casts (-1) = (255, -1, 2 ^ 128 - 1, 1)
spec fn negated(a: i8) -> int { -a }
//= negated (-128) = 128
spec fn wide_sum(a: u128) -> int { a + a }
proof fn wide_is_bounded(a: u128) ensures wide_sum(a) <= 2 * u128::MAX {}
//: spec_wide_is_bounded := ∀ a : Nat, a ≤ 2 ^ 128 - 1 → wideSum a ≤ 2 * (2 ^ 128 - 1)
const MAX: u8 = 3;
spec fn extremes() -> (int, int, int) { (MAX as int, u8::MAX as int, i64::BITS as int) }
//= extremes = (3, 255, 64)
spec fn abs(n: int) -> int { 0 }
spec fn distance(n: int) -> (int, nat) { (abs(n), vstd::math::abs(n)) }
//= distance (-2) = (0, 2)

// Data

enum Shape { Dot, Rect { w: nat, h: nat }, Disc(nat) }
spec fn breadth(s: Shape) -> nat { if s is Rect { s->w } else if s !is Dot { s->Disc_0 } else { 0 } }
//= [.dot, .rect 2 3, .disc 4].map breadth = [0, 2, 4]
spec fn guarded(s: Shape) -> nat { match s { Shape::Rect { h, .. } if h > 2 => h, Shape::Disc(r) => r, _ => 9 } }
//= [.rect 1 3, .rect 1 2].map guarded = [3, 9]
spec fn total(s: Seq<i64>) -> int decreases s.len() { if s.len() == 0 { 0 } else { total(s.drop_last()) + s.last() } }
spec fn never_negative(s: Seq<i64>) -> bool { forall|i: int| 0 <= i <= s.len() ==> total(s.take(i)) >= 0 }
//= neverNegative [1, -1] ∧ !neverNegative [1, -2]
spec fn down(n: int) -> int decreases n when n >= 0 { if n == 0 { 7 } else { down(n - 1) } }
//= down 3 = 7
spec fn edited(s: Seq<int>) -> Seq<int> { s.push(4).update(0, 9).subrange(0, 2) + seq![5].map(|i: int, x: int| i + x) }
//= edited [1] = [9, 4, 5]
spec fn set_size(s: Set<int>) -> nat { s.insert(1).union(set![2, 2]).remove(3).len() }
//= setSize [1, 3, 4] = 3
spec fn same_keys(m: Map<int, bool>, s: Set<int>) -> bool { m.insert(1, true).dom() =~= s && s has 1 }
//= sameKeys [(2, false)] [2, 1] ∧ !sameKeys [] [1, 2]
spec fn odd_below(n: u8) -> nat { Set::<u8>::range(0, n).filter(|i: u8| i % 2 == 1).len() }
//= oddBelow 6 = 3
spec fn within(a: Map<int, int>, b: Map<int, int>) -> bool { a.submap_of(b) }
//= within [(1, 2), (1, 3)] [(0, 0), (1, 2)] ∧ !within [(1, 3)] [(1, 2)]
spec fn left_over(a: Multiset<int>, b: Multiset<int>) -> nat { a.sub(b).count(1) }
//= leftOver [1, 1, 2] [1, 3] = 1
proof fn infinite_sets(s: ISet<int>) ensures s.insert(1).contains(1) {}
//: spec_infinite_sets := ∀ s : Int → Prop, (1 : Int) = 1 ∨ s 1

// Signatures

proof fn square_is_natural(a: int) by (nonlinear_arith) ensures a * a >= 0 {}
//: spec_square_is_natural := ∀ a : Int, a * a ≥ 0
proof fn and_shrinks(a: u8, b: u8) by (bit_vector) requires b > 0, ensures a & b <= a, {}
//: spec_and_shrinks := ∀ a b : UInt8, b > 0 → a &&& b ≤ a
pub broadcast proof fn has_successor(n: int) -> (m: int) ensures m > n { n + 1 }
//: spec_has_successor := ∀ n : Int, ∃ m : Int, m > n

pub uninterp spec fn mystery(n: int) -> int;
//! mystery: no body
axiom fn believed(n: int) ensures n > 0;
//! believed: assumes it
proof fn admitted(n: int) ensures n > 0 { admit(); }
//! admitted: assumes it
spec fn unbounded_shift(n: int) -> int { n << 1 }
//! unbounded_shift: no width

}
