verus! {

// Numbers

fn towards_zero(a: i32, b: i32) -> (i32, i32) requires b > 0 { (a / b, a % b) }
//= towardsZero (-7) 3 = (-2, -1)
fn untyped() -> bool { let a = -7; a / 2 == -3 }
//= untyped
fn careful(a: u8, b: u8) -> (u8, u8, Option<u8>) { (a.wrapping_add(b), a.saturating_sub(b), a.checked_mul(b)) }
//= careful 100 200 = (44, 0, none) ∧ careful 3 2 = (5, 1, some 6)
fn high_half(a: u64, b: u64) -> u64 { ((a as u128 * b as u128) >> 64) as u64 }
//= highHalf (2 ^ 63) 6 = 3
fn wide_half(a: i64) -> i128 { let mut n: i128 = 0; n -= a as i128; n / 2 }
//= wideHalf 7 = -3
fn doubled(n: u8) -> u8 requires n < 100 returns (2 * n) as u8 { let mut n = n; n *= 2; n }
//= doubled 4 = 8
fn by_value(mut n: u8) -> (r: u8) requires n < 9 ensures r > n { n += 1; n }
//: spec_by_value := ∀ n : UInt8, n < 9 → byValue n > n

// Loops

fn count_bits(mut n: u32) -> u32 { let mut count = 0; while n != 0 invariant true, decreases n, { count += n & 1; n >>= 1; } count }
//= (countBits 0, countBits 1, countBits 0xff00) = (0, 1, 8)
fn find(v: &Vec<u8>, x: u8) -> (r: Option<usize>) ensures r matches Some(i) ==> v[i as int] == x {
    let mut i = 0;
    while i < v.len() { if v[i] == x { return Some(i); } i += 1; }
    None
}
//= (find [4, 5] 5, find [4] 5) = (some 1, none)
fn root(n: u64) -> u64 { let mut r = 0; loop invariant_except_break r <= n ensures r * r >= n decreases n - r { if r * r >= n { break; } r += 1; } r }
//= (root 0, root 1, root 10) = (0, 1, 4)
fn collatz(mut n: u64) -> u64 { let mut steps = 0; while n != 1 { n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 }; steps += 1; } steps }
//= collatz 27 = 111
fn ranges() -> Vec<u8> {
    let mut v = Vec::new();
    for i in iter: 0..2 invariant true { v.push(i); }
    for i in 254..=255 { v.push(i); }
    for i in (3..5).rev() { v.push(i); }
    for i in 9..7 { v.push(i); }
    v
}
//= ranges = [0, 1, 254, 255, 4, 3]
fn dot(pairs: &[(u32, u32)]) -> u32 { let mut sum = 0; for (a, b) in pairs.iter() { sum += *a * *b; } sum }
//= dot [(1, 2), (3, 4)] = 14
fn labelled(n: u8) -> u8 {
    let mut seen = 0;
    'rows: for i in 0..n { for j in 0..n { if j > i { continue 'rows; } if i == 3 { break 'rows; } seen += 1; } }
    seen
}
//= labelled 9 = 6
fn emptied(v: &mut Vec<u8>) -> u8 { let mut r = 0; while let Some(x) = v.pop() decreases v.len() { r = r * 10 + x; } r }
//= emptied [1, 2] = (21, [])

// Changes

fn bump(n: &mut u8) requires *old(n) < 255 ensures *final(n) == *old(n) + 1 { *n += 1; }
//= bump 1 = 2
//: spec_bump := ∀ n : UInt8, n < 255 → (bump n).toNat = n.toNat + 1
struct Tally { counts: Vec<u8>, last: (u8, u8) }
impl Tally {
    fn note(&mut self, at: usize) -> u8 { bump(&mut self.counts[at]); self.last.1 = 7; self.counts[at] }
}
//= note ⟨[0, 4], (1, 1)⟩ 1 = (5, ⟨[0, 5], (1, 7)⟩)
fn shuffled() -> Vec<u8> { let mut v = vec![1, 2, 3]; v.set(0, 9); v.insert(1, 8); let x = v.remove(2); v[2] = x; v.swap_remove(0); v }
//= shuffled = [2, 8]
fn grid() -> Vec<Vec<u8>> { let mut g = vec![vec![0; 2]; 2]; g[1][0] = 5; g }
//= grid = [[0, 0], [5, 0]]
fn ticked(n: &mut u8) -> bool { *n += 1; true }
fn lazy(b: bool) -> u8 { let mut n = 0; if b && ticked(&mut n) { n += 10; } n }
//= (lazy false, lazy true) = (0, 11)
fn shadowed(n: u8) -> u8 { let mut x = n; { let mut x = x + 1; x += 1; } let x = x + 10; x }
//= shadowed 1 = 11
fn block_value(n: u8) -> u8 { let mut a = 0; let b = if n > 0 { a = 5; 1 } else { return 99; }; let c; c = a + b; c }
//= (blockValue 1, blockValue 0) = (6, 99)
fn summed(a: Option<u8>, b: Option<u8>) -> Option<u8> { let Some(x) = a else { return Some(0); }; Some(x + b?) }
//= [summed none none, summed (some 1) none, summed (some 1) (some 2)] = [some 0, none, some 3]
fn passed_on(r: Result<u8, bool>) -> Result<u8, bool> { let n = r?; Ok(n + 1) }
//= (passedOn (.ok 1), passedOn (.err true)) = (.ok 2, .err true)
fn sorted_out(x: Option<u8>) -> u8 { let mut r = 0; match x { Some(n) if n > 5 => r = n, Some(0) | None => { r = 1; } _ => {} } r }
//= [some 6, some 0, none, some 3].map sortedOut = [6, 1, 1, 0]

fn haunted(n: u8) -> u8 {
    let ghost mut rounds = 0int;
    proof { rounds = rounds + 1; }
    assert(n * n >= 0) by (nonlinear_arith) requires n >= 0 {}
    assert forall|i: int| i > 0 implies i >= 0 by {}
    n
}
//= haunted 3 = 3

// Signatures

exec const WEEK: u8 ensures WEEK == 7 { 3 + 4 }
//= week = 7
#[verus_spec(half => requires n > 1, ensures half > 0)]
fn halved(n: u8) -> u8 { #[verus_spec(invariant true)] for _ in 0..1 {} n / 2 }
//: spec_halved := ∀ n : UInt8, n > 1 → halved n > 0
#[cfg_attr(verus_keep_ghost, verus_spec(returns n))]
fn echoed(n: u8) -> u8 { n }
//: spec_echoed := ∀ n : UInt8, echoed n = n

// Refusals

#[verus_spec(with Ghost(g): Ghost<u8> requires g == n)]
fn escorted(n: u8) -> u8 { n }
//! escorted: starts with `with`

fn renamed(a: &mut u8, b: &mut u8, c: bool) { let mut r = if c { a } else { b }; *r = 0; }
//! renamed: second name
fn borrowed() -> u8 { let mut n = 0; let r = &mut n; *r = 1; n }
//! borrowed: `&mut`
fn through_match(x: &mut Option<u8>) { match x { Some(n) => *n = 0, None => {} } }
//! through_match: reference
fn read_then_changed(n: &mut u8) -> (u8, bool) { (*n, ticked(n)) }
//! read_then_changed: reads a variable and then changes it
struct Loose(u8);
impl PartialEq for Loose { fn eq(&self, other: &Loose) -> bool { true } }
fn alike(a: Loose, b: Loose) -> bool { a == b }
//! alike: own `eq`
fn higher(f: impl Fn(u8) -> u8) -> u8 { f(0) }
//! higher: executable code as a value
#[verifier::external_body]
fn trusted() -> (r: u8) ensures r == 1 { 2 }
//! trusted: no body
fn trusting(n: u8) -> (r: u8) ensures r > 0 { assume(n > 0); n }
//! trusting.contract: `assume`

}
