//! The rows of a table as noise. They form one endless stream, of which each step takes the next `batch`.

use super::permutation::Permutation;
use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::math::random::Stream;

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
        if self == Self::Shuffled { 7.0 } else { 1.5 }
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

    /// Batches end at the multiples of this many rows into a pass, and equally often at each.
    pub fn spacing_of_ends(self) -> usize {
        let (mut divisor, mut rest) = (self.rows, self.batch);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        divisor
    }

    /// The key to a run's shuffles.
    pub(super) fn start(self, stream: &mut Stream) -> Vec<f64> {
        if self.order == Order::Shuffled { vec![stream.uniform()] } else { Vec::new() }
    }

    pub(super) fn fill(self, mut stream: Stream, before: u64, key: &[f64], mut draws: &mut [f64]) {
        let rows = self.rows as u64;
        if self.order == Order::Independent {
            let row = |draw: u32| f64::from(((u64::from(draw) * rows) >> 32) as u32);
            for pair in draws.chunks_mut(2) {
                let [first, second] = stream.two_draws();
                // The last chunk may hold one draw.
                pair[pair.len() - 1] = row(second);
                pair[0] = row(first);
            }
            return;
        }
        let mut taken = before * self.batch as u64;
        while !draws.is_empty() {
            let first = (taken % rows) as u32;
            let (of_pass, later) = draws.split_at_mut(draws.len().min(self.rows - first as usize));
            match key {
                [key] => Permutation::new(self.rows, key.to_bits(), taken / rows).fill(first, of_pass),
                _ => of_pass.iter_mut().zip(first..).for_each(|(draw, row)| *draw = f64::from(row)),
            }
            taken += of_pass.len() as u64;
            draws = later;
        }
    }
}
