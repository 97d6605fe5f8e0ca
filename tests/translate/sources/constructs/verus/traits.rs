verus! {

pub trait Shrink {
    spec fn size(&self) -> nat;
    fn cut(&self, by: u8) -> (out: u8) requires by > 0, ensures out < self.size();
    proof fn positive(&self) ensures self.size() > 0;
}
//! Shrink.size: no body
//! Shrink.cut: no body
//! Shrink.positive: assumes it

pub struct Rope { pub length: u8 }

impl Shrink for Rope {
    open spec fn size(&self) -> nat { self.length as nat + 1 }
    fn cut(&self, step: u8) -> (left: u8) ensures left == self.length / step { self.length / step }
    proof fn positive(&self) {}
}
//: spec_cut := ∀ (r : Rope) (step : UInt8), step > 0 → (cut r step).toNat < size r ∧ cut r step = r.length / step
//: spec_positive := ∀ r : Rope, size r > 0

pub trait Pick<T> {
    fn pick(&self, given: T) -> (r: T) ensures forall|other: T| other == given ==> other == r;
}
//! Pick.pick: no body
impl Pick<u8> for Rope {
    fn pick(&self, given: u8) -> (r: u8) ensures r <= given { given }
}
//! Rope.pick.contract: the trait's type parameter `T`

impl Default for Rope {
    fn default() -> (r: Rope) ensures r.length == 0 { Rope { length: 0 } }
}

}
