use vstd::prelude::*;

verus! {

/// The used slots of a ring buffer: `len` of them, from `head` on.
pub struct Ring {
    pub head: u8,
    pub len: u8,
    pub capacity: u8,
}

impl Ring {
    pub open spec fn is_valid(self) -> bool {
        self.head < self.capacity && self.len <= self.capacity
    }

    /// How many more items fit.
    pub fn room(&self) -> (free: u8)
        requires self.is_valid(),
        ensures self.len + free == self.capacity,
    {
        self.capacity - self.len
    }

    /// The slot of the item that is `offset` places after the first. No sum may overflow on the way.
    pub fn slot(&self, offset: u8) -> (index: u8)
        requires self.is_valid(), offset < self.capacity,
        ensures
            index < self.capacity,
            index == self.head + offset || index + self.capacity == self.head + offset,
    {
        let until_end = self.capacity - self.head;
        if offset < until_end { self.head + offset } else { offset - until_end }
    }
}

} // verus!
