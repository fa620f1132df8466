//! `pick` for a fixed chain, in constant time: the draw's leading bits nearly always settle it.

use super::DRAWS;
use crate::math::chain::Chain;

/// Marks a slot of the guide that several outcomes share. The rest of such a slot is the index of the first.
const SHARED: u32 = 1 << 31;

/// With this many slots for each outcome of a row, at most one draw in so many falls in a shared slot.
const SLOTS_PER_OUTCOME: usize = 64;

/// A row has at least this many slots, and all rows together at most that many, which fit in the cache.
const FEWEST_SLOTS: usize = 256;
const MOST_SLOTS: usize = 1 << 17;

pub struct Sampler {
    /// How many leading bits of a draw choose its slot.
    bits: u32,
    /// For each class and slot, the `packed` of its outcome.
    guide: Vec<u32>,
    outcomes: Vec<Successor>,
}

struct Successor {
    last_draw: u32,
    /// The state, above a byte for its class.
    packed: u32,
}

impl Sampler {
    pub fn new(chain: &Chain) -> Self {
        let widest = chain.rows.iter().map(Vec::len).max().unwrap_or(1);
        let most_per_row = MOST_SLOTS / chain.classes().next_power_of_two();
        let slots = (widest * SLOTS_PER_OUTCOME).next_power_of_two().clamp(FEWEST_SLOTS, most_per_row);
        let bits = slots.ilog2();
        let mut guide = Vec::new();
        let mut outcomes = Vec::new();
        for (class, row) in chain.rows.iter().enumerate() {
            let mut total = 0.0;
            for (index, &(state, p)) in row.iter().enumerate() {
                total += p;
                let last_draw = if index + 1 == row.len() { u32::MAX } else { ((total * DRAWS).ceil() - 1.0) as u32 };
                let packed = (state << 8 | chain.class_of[state]) as u32;
                let draws = u64::from(last_draw) + 1;
                let slots_within = |draws: u64| class * slots + (draws >> (32 - bits)) as usize;
                guide.resize(slots_within(draws).max(guide.len()), packed);
                if guide.len() <= slots_within(draws - 1) {
                    guide.push(SHARED | outcomes.len() as u32);
                }
                outcomes.push(Successor { last_draw, packed });
            }
        }
        Self { bits, guide, outcomes }
    }

    /// The next state, and its class.
    #[inline(always)]
    pub fn next(&self, class: u32, draw: u32) -> (u32, u32) {
        let mut packed = self.guide[(class << self.bits | draw >> (32 - self.bits)) as usize];
        if packed >= SHARED {
            let mut index = (packed - SHARED) as usize;
            while draw > self.outcomes[index].last_draw {
                index += 1;
            }
            packed = self.outcomes[index].packed;
        }
        (packed >> 8, packed & 0xff)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Stream, pick};
    use super::*;

    #[test]
    fn picks_what_the_plain_search_does() {
        let chain = Chain::from_matrix(&vec![vec![0.3, 0.0, 0.7], vec![1e-9, 0.5, 0.5 - 1e-9], vec![0.25, 0.25, 0.5]]);
        let sampler = Sampler::new(&chain);
        let mut stream = Stream::new(1, 0);
        for draw in (0..20_000).map(|_| stream.two_draws()[0]).chain([0, 4, 5, (1 << 30) - 1, 1 << 30, u32::MAX]) {
            for (class, row) in chain.rows.iter().enumerate() {
                let state = pick(row.iter().copied(), draw) as u32;
                assert_eq!(sampler.next(class as u32, draw), (state, state));
            }
        }
    }
}
