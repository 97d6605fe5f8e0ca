verus! {

spec fn evens() -> Set<int> { Set::new(|n: int| n % 2 == 0) }
proof fn evens_are_many() ensures !evens().finite() {}
//: spec_evens_are_many := ¬Source.IsFinite evens
spec fn halves() -> Map<int, int> { Map::new(|n: int| n % 2 == 0, |n: int| n / 2) }
//= (halves 4, halves 5) = (some 2, none)

global size_of usize == 4;
proof fn fits(n: usize) ensures n <= u32::MAX {}
//! fits: 32 bits

}
