//! Random streams, and the paths of a chain that they decide.
//!
//! Saved links depend on every detail here: the seed and a run's number fix that run's start and path for good.

mod bits;
mod normal;
mod states;
mod student;
mod uniform;

pub use bits::{ALWAYS_DRAWN, BitSampler, leaving_chances};
pub use normal::ZIGGURAT;
pub use states::Sampler;
pub use student::students;
pub use uniform::Uniform;

use bytemuck::{Pod, Zeroable};
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use wide::u64x2;

/// 2³²: probabilities are compared with 32-bit draws.
pub const DRAWS: f64 = 4_294_967_296.0;

/// What SplitMix64 adds to its state for each output.
const SPLIT_MIX_STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

/// One run's generator.
#[derive(Clone, Debug)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    pub fn new(seed: u64, run: usize) -> Self {
        // Each run takes the next four outputs of one SplitMix64 sequence as its state.
        let position = (4 * run as u64).wrapping_mul(SPLIT_MIX_STRIDE);
        Self(Xoshiro256PlusPlus::seed_from_u64(SplitMix64::seed_from_u64(seed).next_u64().wrapping_add(position)))
    }

    /// A generator for a passing job, started from another's word.
    pub fn from_word(word: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(word))
    }

    /// Lends this stream out as a tile's only pair, in both lanes.
    pub fn in_tile<T>(&mut self, work: impl FnOnce(&mut [StreamPair]) -> T) -> T {
        let mut tile = [StreamPair::new(std::slice::from_ref(self))];
        let result = work(&mut tile);
        self.0 =
            Xoshiro256PlusPlus::from_seed(bytemuck::cast(tile[0].0.map(|lanes| lanes.to_array()[0].to_le_bytes())));
        result
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn two_draws(&mut self) -> [u32; 2] {
        two_draws(self.word())
    }

    /// Uniform on [0, 1), from the 53 leading bits that a double can hold.
    pub fn uniform(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// By Box and Muller's formula, which no library release can change.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}

/// The draws in a word, in the order of their use.
#[inline(always)]
pub fn two_draws(word: u64) -> [u32; 2] {
    [(word >> 32) as u32, word as u32]
}

/// Two streams carried on in the lanes of a vector, which the library does not offer.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct StreamPair([u64x2; 4]);

impl StreamPair {
    /// From one or two streams.
    pub fn new(streams: &[Stream]) -> Self {
        let state = |stream: &Stream| bytemuck::cast::<_, [[u8; 8]; 4]>(stream.0.state()).map(u64::from_le_bytes);
        let first = state(&streams[0]);
        let last = state(&streams[streams.len() - 1]);
        Self(std::array::from_fn(|k| u64x2::from_array([first[k], last[k]])))
    }

    /// Blackman and Vigna's xoshiro256++.
    #[inline(always)]
    pub fn words(&mut self) -> u64x2 {
        let [a, b, c, d] = self.0;
        let sum = a + d;
        let left = a ^ c;
        let right = b ^ d;
        self.0 = [a ^ right, b ^ left, left ^ b << 17, right << 45 | right >> 19];
        (sum << 23 | sum >> 41) + a
    }

    /// The next word of each run of a tile.
    #[inline(never)]
    pub fn words_of(streams: &mut [Self], words: &mut [u64x2]) {
        for (streams, words) in streams.iter_mut().zip(words) {
            *words = streams.words();
        }
    }

    /// The same as `words`, but only the lanes set in `moving` move on.
    #[inline(always)]
    fn words_where(&mut self, moving: u64x2) -> u64x2 {
        let before = self.0;
        let words = self.words();
        crate::unrolled!(k < 4 => self.0[k] = before[k] ^ (before[k] ^ self.0[k]) & moving);
        words
    }
}

/// The first outcome whose cumulative probability exceeds the draw.
pub fn pick(outcomes: impl Iterator<Item = (usize, f64)>, draw: u32) -> usize {
    let mut total = 0.0;
    let mut picked = 0;
    for (outcome, p) in outcomes {
        total += p;
        picked = outcome;
        if f64::from(draw) < total * DRAWS {
            break;
        }
    }
    picked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_carries_on_the_librarys_streams() {
        let mut streams = [Stream::new(7, 0), Stream::new(7, 1)];
        let mut pair = StreamPair::new(&streams);
        for _ in 0..100 {
            assert_eq!(pair.words().to_array(), streams.each_mut().map(Stream::word));
            assert_eq!(pair.words_where(u64x2::from_array([0, u64::MAX])).to_array()[1], streams[1].word());
        }
    }
}
