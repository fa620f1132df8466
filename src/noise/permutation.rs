//! A shuffle that is worked out place by place, so that a run need not store the order of a large table.
//!
//! The places lie in a grid, and each turn slides every line of the grid along itself by a random amount, and then
//! every column (a Feistel network, as in Black and Rogaway, 2002). A place that lands beyond the table goes round again.

use crate::math::random::Stream;
use wide::u32x4;

/// Two places stay in step for a turn with a chance of one in the grid's side. After the first, there are enough turns
/// to take that chance down by this many bits.
const MIXING_BITS: u32 = 12;

/// Odd numbers with no pattern in their bits.
const SCRAMBLERS: [u32; 2] = [0x21f0_aaad, 0x735a_2d97];

/// Four places at once, as their columns and their lines.
type Cells = [u32x4; 2];

pub struct Permutation {
    size: u32,
    width: u32,
    height: u32,
    /// For each turn, the keys for the lines and for the columns.
    keys: Vec<[u32; 2]>,
}

/// `u32x4::splat` goes through memory in a build for size.
#[inline(always)]
fn all(value: u32) -> u32x4 {
    u32x4::from([value, value, value, value])
}

/// Moves `place` round a ring of `length` places, by an amount that depends on the key and on `across`.
#[inline(always)]
fn slide(place: u32x4, length: u32x4, key: u32, across: u32x4, [first, second]: [u32x4; 2]) -> u32x4 {
    let mixed = (across + all(key)) * first;
    let mixed = (mixed ^ mixed >> 15u32) * second;
    let moved = place + (((mixed >> 16u32) * length) >> 16u32);
    // Where it is still within the ring, the difference wraps round to a huge number.
    moved.min(moved - length)
}

impl Permutation {
    /// The shuffle of `size` places for one pass of the run that has this key.
    pub fn new(size: usize, key: u64, pass: u64) -> Self {
        let size = size as u32;
        let width = (size - 1).isqrt() + 1;
        let height = size.div_ceil(width);
        let turns = 1 + MIXING_BITS.div_ceil(height.max(2).ilog2());
        let mut stream = Stream::from_word(key ^ pass.rotate_left(32));
        Self { size, width, height, keys: (0..turns).map(|_| stream.two_draws()).collect() }
    }

    /// Writes where the places from `first` on are sent.
    pub fn fill(&self, first: u32, images: &mut [f64]) {
        let mut cells: Vec<Cells> = Vec::with_capacity(images.len() / 4 + 1);
        let mut next = [first % self.width, first / self.width];
        for _ in 0..images.len().div_ceil(4) {
            let mut four = [[0; 4]; 2];
            for lane in 0..4 {
                [four[0][lane], four[1][lane]] = next;
                next = if next[0] + 1 == self.width { [0, next[1] + 1] } else { [next[0] + 1, next[1]] };
            }
            cells.push([four[0].into(), four[1].into()]);
        }
        self.shuffle(&mut cells);
        for (images, &[columns, lines]) in images.chunks_mut(4).zip(&cells) {
            for (image, place) in images.iter_mut().zip((lines * all(self.width) + columns).to_array()) {
                *image = f64::from(if place < self.size { place } else { self.go_round(place) });
            }
        }
    }

    fn go_round(&self, mut place: u32) -> u32 {
        while place >= self.size {
            let mut cells = [[all(place % self.width), all(place / self.width)]];
            self.shuffle(&mut cells);
            let [[columns, lines]] = cells;
            place = lines.to_array()[0] * self.width + columns.to_array()[0];
        }
        place
    }

    /// One turn is taken for all cells before the next, so that a processor can overlap their work.
    fn shuffle(&self, cells: &mut [Cells]) {
        let scramblers = std::hint::black_box(SCRAMBLERS.map(all));
        for &[of_lines, of_columns] in &self.keys {
            for [column, line] in cells.iter_mut() {
                *column = slide(*column, all(self.width), of_lines, *line, scramblers);
                *line = slide(*line, all(self.height), of_columns, *column, scramblers);
            }
        }
    }
}
