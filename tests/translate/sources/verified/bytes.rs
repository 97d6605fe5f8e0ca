verus! {
spec fn sum(a: u8, b: u8) -> int { a + b }
fn halve(a: i8) -> (r: i8) requires a < 0, ensures 2 * r >= a, { a / 2 }
proof fn sum_does_not_wrap(a: u8, b: u8) ensures sum(a, b) >= a, sum(a, b) <= 510, {}
fn counted(n: u8) -> (r: u8) ensures r == n, { let mut i = 0; while i < n decreases n - i { i += 1; } i }
}
