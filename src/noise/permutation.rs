//! A shuffle that is worked out place by place, so that a run need not store the order of a large table.
//!
//! The places lie in a grid, and each turn slides every line of the grid along itself by a random amount, and then
//! every column (a Feistel network, as in Black and Rogaway, 2002). A place that lands beyond the table goes round again.

use crate::math::random::Stream;

/// Two places stay in step for a turn with a chance of about one in the grid's side. There are enough turns to take
/// that down by this many bits, twice over.
const MIXING_BITS: u32 = 8;

/// An odd number with no pattern in its bits, from Stafford's mixer.
const SCRAMBLER: u64 = 0xbf58_476d_1ce4_e5b9;

pub struct Permutation {
    size: u32,
    width: u32,
    height: u32,
    /// For each turn, the keys for the lines and for the columns.
    keys: Vec<[u64; 2]>,
}

/// Moves `place` round a ring of `length` places, by an amount that depends on the key and on `across`.
#[inline(always)]
fn slide(place: u32, length: u32, key: u64, across: u32) -> u32 {
    let mixed = (key ^ u64::from(across)).wrapping_mul(SCRAMBLER);
    let mixed = (mixed ^ mixed >> 32).wrapping_mul(SCRAMBLER);
    let moved = place + (((mixed >> 32) * u64::from(length)) >> 32) as u32;
    // Arithmetic, since a branch here would be guessed wrongly half the time.
    moved - length * u32::from(moved >= length)
}

impl Permutation {
    /// The shuffle of `size` places for one pass of the run that has this key.
    pub fn new(size: usize, key: u64, pass: u64) -> Self {
        let size = size as u32;
        let width = (size - 1).isqrt() + 1;
        let height = size.div_ceil(width);
        let turns = MIXING_BITS.div_ceil(height.max(2).ilog2());
        let mut stream = Stream::from_word(key.wrapping_mul(SCRAMBLER) ^ pass);
        Self { size, width, height, keys: (0..turns).map(|_| [stream.word(), stream.word()]).collect() }
    }

    /// Writes where the places from `first` on are sent.
    pub fn fill(&self, first: u32, images: &mut [f64]) {
        let mut start = [first % self.width, first / self.width];
        for image in images {
            let mut cell = self.shuffled(start);
            while self.place(cell) >= self.size {
                cell = self.shuffled(cell);
            }
            *image = f64::from(self.place(cell));
            start = if start[0] + 1 == self.width { [0, start[1] + 1] } else { [start[0] + 1, start[1]] };
        }
    }

    #[inline(always)]
    fn place(&self, [column, line]: [u32; 2]) -> u32 {
        line * self.width + column
    }

    #[inline(always)]
    fn shuffled(&self, [mut column, mut line]: [u32; 2]) -> [u32; 2] {
        for &[of_lines, of_columns] in &self.keys {
            column = slide(column, self.width, of_lines, line);
            line = slide(line, self.height, of_columns, column);
        }
        [column, line]
    }
}
