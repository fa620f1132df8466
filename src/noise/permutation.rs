//! A shuffle that is worked out place by place, so that a run need not store the order of a large table.
//!
//! The places lie in a grid, and each turn slides every line of the grid along itself by a random amount, and then
//! every column (a Feistel network, as in Black and Rogaway, 2002). A place that lands beyond the table goes round again.

use crate::math::random::Stream;
use crate::math::vector::Lanes;
use bytemuck::cast;
use wide::u32x4;

/// Two places stay in step for a turn with a chance of one in the grid's side. After the first, there are enough turns
/// to take that chance down by this many bits.
const MIXING_BITS: u32 = 12;

/// Odd numbers with no pattern in their bits.
const SCRAMBLERS: [u32; 2] = [0x21f0_aaad, 0x735a_2d97];

/// Two places in a row for each of two runs, as their columns and their lines.
type Cells = [u32x4; 2];

/// The shuffles of two runs.
pub struct Permutations {
    size: u32,
    width: u32,
    height: u32,
    /// For each turn, the keys for the lines and for the columns.
    keys: Vec<[u32x4; 2]>,
}

/// `u32x4::splat` goes through memory in a build for size.
#[inline(always)]
fn all(value: u32) -> u32x4 {
    u32x4::from([value, value, value, value])
}

/// Moves `place` round a ring of `length` places, by an amount that depends on the key and on `across`.
#[inline(always)]
fn slide(place: u32x4, length: u32x4, key: u32x4, across: u32x4, [first, second]: [u32x4; 2]) -> u32x4 {
    let mixed = (across + key) * first;
    let mixed = (mixed ^ mixed >> 15u32) * second;
    let moved = place + (((mixed >> 16u32) * length) >> 16u32);
    // Where it is still within the ring, the difference wraps round to a huge number.
    moved.min(moved - length)
}

impl Permutations {
    /// The shuffles of `size` places, for one pass of the runs that have these keys.
    pub fn new(size: usize, keys: [u64; 2], pass: u64) -> Self {
        let size = size as u32;
        let width = (size - 1).isqrt() + 1;
        let height = size.div_ceil(width);
        let turns = 1 + MIXING_BITS.div_ceil(height.max(2).ilog2());
        let mut streams = keys.map(|key| Stream::from_word(key ^ pass));
        let mut turn = || {
            let [first, second] = streams.each_mut().map(Stream::two_draws);
            [0, 1].map(|k| u32x4::from([first[k], second[k], first[k], second[k]]))
        };
        Self { size, width, height, keys: (0..turns).map(|_| turn()).collect() }
    }

    /// Writes where the places from `first` on are sent, for one `pair` of a tile.
    pub fn fill(&self, first: u32, images: &mut [&mut Lanes], pair: usize) {
        let width = all(self.width);
        let places = [first, first, first + 1, first + 1];
        let mut next: Cells =
            [places.map(|place| place % self.width).into(), places.map(|place| place / self.width).into()];
        let mut cells = vec![next; images.len().div_ceil(2)];
        for cell in &mut cells {
            *cell = next;
            let columns = next[0] + all(2);
            // All ones, which is −1, where a place has reached the next line.
            let is_over = columns.simd_ge(width);
            next = [columns - (is_over & width), next[1] - is_over];
        }
        if let (Some(last), 1) = (cells.last_mut(), images.len() % 2) {
            // The spare places may lie beyond the table, from where they need never enter it.
            *last = last.map(|lanes| lanes & u32x4::from([u32::MAX, u32::MAX, 0, 0]));
        }
        self.shuffle(&mut cells);
        for (images, cell) in images.chunks_mut(2).zip(cells) {
            for (image, [first, second]) in images.iter_mut().zip(cast::<_, [[u32; 2]; 2]>(self.within_table(cell))) {
                image[pair] = [f64::from(first), f64::from(second)].into();
            }
        }
    }

    /// Sends round again the places that lie beyond the table.
    #[inline(always)]
    fn within_table(&self, mut cell: Cells) -> u32x4 {
        let mut places = cell[1] * all(self.width) + cell[0];
        let mut is_beyond = places.simd_ge(all(self.size));
        while is_beyond.any() {
            self.shuffle(std::slice::from_mut(&mut cell));
            places = is_beyond.select(cell[1] * all(self.width) + cell[0], places);
            is_beyond = places.simd_ge(all(self.size));
        }
        places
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
