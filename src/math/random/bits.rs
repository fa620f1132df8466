//! A two-state chain, sampled 64 steps at a time with one step in each bit, for two runs at once.

use super::{DRAWS, StreamPair};
use crate::math::chain::Chain;
use crate::unrolled;
use wide::u64x2;

/// This many digits settle most words, and are drawn regardless.
pub const ALWAYS_DRAWN: usize = 8;

/// The pairs of runs that are drawn together.
const BATCH: usize = 64;

/// The chance of leaving each state, as a share of 2⁶⁴.
pub fn leaving_chances(chain: &Chain) -> [u64; 2] {
    [0, 1].map(|state| (chain.dense_row(chain.class_of[state])[1 - state] * DRAWS * DRAWS) as u64)
}

pub struct BitSampler {
    /// The binary digits of the chance of leaving each state, each spread over a vector.
    digits: Box<[[u64x2; 2]; 64]>,
    is_symmetric: bool,
    /// 1 if the states are separate classes, and 0 if they form one.
    remembers: u64x2,
    /// The class of state 0.
    first_class: u64x2,
}

impl BitSampler {
    pub fn new(chain: &Chain) -> Self {
        let leave = leaving_chances(chain);
        let spread = |chance: u64, place: usize| u64x2::splat(((chance << place) as i64 >> 63) as u64);
        Self {
            digits: Box::new(std::array::from_fn(|place| leave.map(|chance| spread(chance, place)))),
            is_symmetric: leave[0] == leave[1],
            remembers: u64x2::splat(chain.classes() as u64 - 1),
            first_class: u64x2::splat(chain.class_of[0] as u64),
        }
    }

    /// Each run's next 64 states, the earliest in the lowest bit. Moves its class on to the last one's.
    pub fn draw(&self, streams: &mut [StreamPair], classes: &mut [u64x2], paths: &mut [u64x2]) {
        for ((streams, classes), paths) in
            streams.chunks_mut(BATCH).zip(classes.chunks_mut(BATCH)).zip(paths.chunks_mut(BATCH))
        {
            if self.is_symmetric {
                self.draw_batch::<1>(streams, classes, paths);
            } else {
                self.draw_batch::<2>(streams, classes, paths);
            }
        }
    }

    /// Compares 64 uniform numbers with the `N` chances of leaving, drawing their binary digits until all are decided.
    /// It is never inlined, so that a browser gives its loops all the registers.
    #[inline(never)]
    fn draw_batch<const N: usize>(&self, streams: &mut [StreamPair], classes: &mut [u64x2], paths: &mut [u64x2]) {
        let fresh = Comparison::<N> { below: [u64x2::ZERO; N], open: [u64x2::MAX; N] };
        let mut comparisons = [fresh; BATCH];
        // Listing the pairs that are still undecided, and not branching on each, saves mispredictions. The remainders
        // by `BATCH` change no index, but spare its bounds check.
        let mut undecided = [0; BATCH];
        let mut count = 0;
        for (pair, (streams, out)) in streams.iter_mut().zip(&mut comparisons).enumerate() {
            // Local copies stay in registers.
            let mut generator = *streams;
            let mut comparison = *out;
            for digits in self.digits[..ALWAYS_DRAWN].as_chunks::<4>().0 {
                unrolled!(k < 4 => comparison.take_digit(generator.words(), &digits[k]));
            }
            *streams = generator;
            *out = comparison;
            undecided[count % BATCH] = pair;
            count += usize::from(!comparison.decided().all());
        }
        for digits in &self.digits[ALWAYS_DRAWN..] {
            if count == 0 {
                break;
            }
            for index in 0..std::mem::take(&mut count) {
                let pair = undecided[index % BATCH];
                let comparison = &mut comparisons[pair % BATCH];
                comparison.take_digit(streams[pair].words_where(!comparison.decided()), digits);
                undecided[count % BATCH] = pair;
                count += usize::from(!comparison.decided().all());
            }
        }
        for ((path, classes), comparison) in paths.iter_mut().zip(classes).zip(&comparisons) {
            *path = comparison.path(*classes ^ self.first_class);
            *classes = *path >> 63 & self.remembers ^ self.first_class;
        }
    }
}

/// For each chance of leaving: the steps whose numbers are known to lie below it, and those still undecided.
#[derive(Clone, Copy)]
struct Comparison<const N: usize> {
    below: [u64x2; N],
    open: [u64x2; N],
}

impl<const N: usize> Comparison<N> {
    /// `zeros` has a bit set for each number whose next digit is 0.
    #[inline(always)]
    fn take_digit(&mut self, zeros: u64x2, digits: &[u64x2; 2]) {
        unrolled!(i < N => {
            self.below[i] |= self.open[i] & zeros & digits[i];
            self.open[i] &= zeros ^ digits[i];
        });
    }

    #[inline(always)]
    fn decided(&self) -> u64x2 {
        (self.open[0] | self.open[N - 1]).simd_eq(u64x2::ZERO)
    }

    /// Each step's state is an affine function over GF(2) of the one before; a prefix scan composes them.
    #[inline(always)]
    fn path(&self, start: u64x2) -> u64x2 {
        let mut forgets = self.below[0] ^ self.below[N - 1];
        let mut states = self.below[0] ^ start & !forgets;
        unrolled!(k < 6 => {
            states ^= !forgets & states << (1u32 << k);
            forgets |= forgets << (1u32 << k);
        });
        states
    }
}

#[cfg(test)]
mod tests {
    use super::super::Stream;
    use super::*;

    /// Twelve comparisons at 4.5 standard errors: a false alarm about once in 12,000 seeds.
    #[test]
    fn paths_leave_each_state_at_the_right_rate() {
        for leave in [[0.3, 0.3], [0.1, 0.6], [0.4, 0.6], [0.001, 0.999], [1.0, 0.25], [0.5, 0.5]] {
            let chain = Chain::from_matrix(&vec![vec![1.0 - leave[0], leave[0]], vec![leave[1], 1.0 - leave[1]]]);
            let sampler = BitSampler::new(&chain);
            let mut streams = [StreamPair::new(&[Stream::new(2, 0)])];
            let mut classes = [u64x2::ZERO];
            let mut paths = [u64x2::ZERO];
            let mut state = 0;
            let mut counts = [[0.0; 2]; 2];
            for _ in 0..50_000 {
                sampler.draw(&mut streams, &mut classes, &mut paths);
                for next in (0..64).map(|step| (paths[0].to_array()[0] >> step & 1) as usize) {
                    counts[state][next] += 1.0;
                    state = next;
                }
            }
            for (state, p) in leave.into_iter().enumerate() {
                let visits: f64 = counts[state].iter().sum();
                let deviation = (visits * p * (1.0 - p)).sqrt();
                assert!((counts[state][1 - state] - p * visits).abs() <= 4.5 * deviation, "{leave:?}");
            }
        }
    }
}
