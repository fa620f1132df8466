//! The rows of a table as noise. They form one endless stream, of which each step takes the next `batch`.

use super::permutation::Permutations;
use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::math::random::{StreamPair, Uniform};
use crate::math::vector::{Lanes, PAIRS, both};
use wide::u64x2;

const INDEPENDENT: &str = "iid";
const SHUFFLE: &str = "shuffle";
const CYCLE: &str = "cycle";

pub const ORDER: Param = Param {
    key: "sampling",
    symbol: "",
    label: "Row order",
    help: "Whether rows are drawn independently, shuffled anew for each pass through the table, or taken in the file’s order from the first.",
    kind: Kind::Choice(|| {
        vec![(INDEPENDENT, "Independent"), (SHUFFLE, "Shuffled passes"), (CYCLE, "The file’s order")]
    }),
    default: INDEPENDENT,
};

pub const BATCH: Param = Param {
    key: "batch",
    symbol: "",
    label: "Batch size",
    help: "How many rows each step averages over. A batch that reaches the end of a pass goes on into the next.",
    kind: Kind::Number(Range::whole(1.0, 1024.0, Slider::Log(0.0, 3.0))),
    default: "1",
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Independent,
    Shuffled,
    Cyclic,
}

impl Order {
    /// Nominal nanoseconds to draw one row.
    pub(super) fn time(self) -> f64 {
        if self == Self::Shuffled { 5.0 } else { 0.7 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowSampling {
    pub rows: usize,
    pub batch: usize,
    pub order: Order,
}

impl RowSampling {
    pub fn new(rows: usize, values: &Values) -> Self {
        let order = match values.text(&ORDER) {
            SHUFFLE => Order::Shuffled,
            CYCLE => Order::Cyclic,
            _ => Order::Independent,
        };
        Self { rows, batch: values.number(&BATCH) as usize, order }
    }

    /// Whether every batch holds each row equally often, which leaves no noise.
    pub fn is_whole_table(self) -> bool {
        self.order != Order::Independent && self.batch.is_multiple_of(self.rows)
    }

    /// Batches end at the multiples of this many rows into a pass, and equally often at each.
    pub fn spacing_of_ends(self) -> usize {
        let (mut divisor, mut rest) = (self.rows, self.batch);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        divisor
    }

    /// `keys` has the runs' keys to their shuffles, or is empty if there are none.
    pub(super) fn fill(self, streams: &mut [StreamPair], before: u64, keys: &[Lanes], mut draws: &mut [&mut Lanes]) {
        if self.order == Order::Independent {
            return self.draw_independently(streams, draws);
        }
        let rows = self.rows as u64;
        let mut taken = before * self.batch as u64;
        while !draws.is_empty() {
            let first = (taken % rows) as u32;
            let (of_pass, later) = draws.split_at_mut(draws.len().min(self.rows - first as usize));
            if let [keys] = keys {
                for (pair, keys) in keys[..streams.len()].iter().enumerate() {
                    let shuffles = Permutations::new(self.rows, keys.to_array().map(f64::to_bits), taken / rows);
                    shuffles.fill(first, of_pass, pair);
                }
            } else {
                of_pass.iter_mut().zip(first..).for_each(|(draws, row)| draws.fill(both(f64::from(row))));
            }
            taken += of_pass.len() as u64;
            draws = later;
        }
    }

    #[inline(never)]
    fn draw_independently(self, streams: &mut [StreamPair], draws: &mut [&mut Lanes]) {
        let uniform = Uniform::default();
        let rows = both(self.rows as f64);
        let mut words = [u64x2::ZERO; PAIRS];
        for [first, second] in draws.as_chunks_mut().0 {
            StreamPair::words_of(streams, &mut words);
            for pair in 0..streams.len().min(PAIRS) {
                first[pair] = (uniform.of(words[pair]) * rows).floor();
                second[pair] = (uniform.of(words[pair] << 32u32) * rows).floor();
            }
        }
    }
}
