//! Random streams, and the paths of a chain that they decide.
//!
//! Saved links depend on every detail here: the seed and a run's number fix that run's start and path for good.

use super::chain::Chain;
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};
use std::convert::identity;

/// 2³²: probabilities are compared with 32-bit draws.
pub const DRAWS: f64 = 4_294_967_296.0;

/// One run's generator.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    pub fn new(seed: u64, run: usize) -> Self {
        // Each run takes the next four outputs of one SplitMix64 sequence as its state.
        let position = (4 * run as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(Xoshiro256PlusPlus::seed_from_u64(SplitMix64::seed_from_u64(seed).next_u64().wrapping_add(position)))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    #[inline(always)]
    pub fn two_draws(&mut self) -> [u32; 2] {
        let bits = self.bits();
        [(bits >> 32) as u32, bits as u32]
    }

    /// Uniform on [0, 1).
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// By Box and Muller's formula, which no library release can change.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}

/// The first outcome whose cumulative probability exceeds the draw.
pub fn pick(outcomes: impl Iterator<Item = (usize, f64)>, draw: u32) -> usize {
    let (mut total, mut picked) = (0.0, 0);
    for (outcome, p) in outcomes {
        (total, picked) = (total + p, outcome);
        if f64::from(draw) < total * DRAWS {
            break;
        }
    }
    picked
}

/// `pick` for a fixed chain, in constant time: the draw's leading bits say where to start looking.
pub struct Sampler {
    shift: u32,
    guide: Vec<u32>,
    outcomes: Vec<Outcome>,
}

struct Outcome {
    last_draw: u32,
    state: u32,
    class: u32,
}

impl Sampler {
    pub fn new(chain: &Chain) -> Self {
        let widest = chain.rows.iter().map(Vec::len).max().unwrap_or(1);
        let slots = (widest * 16).next_power_of_two().clamp(256, (1 << 18) / chain.classes().next_power_of_two());
        let mut sampler = Self { shift: 32 - slots.ilog2(), guide: Vec::new(), outcomes: Vec::new() };
        for row in &chain.rows {
            let (mut total, mut slot) = (0.0, 0);
            for (index, &(state, p)) in row.iter().enumerate() {
                total += p;
                let last_draw = if index + 1 == row.len() { u32::MAX } else { ((total * DRAWS).ceil() - 1.0) as u32 };
                while slot <= last_draw >> sampler.shift {
                    sampler.guide.push(sampler.outcomes.len() as u32);
                    slot += 1;
                }
                sampler.outcomes.push(Outcome { last_draw, state: state as u32, class: chain.class_of[state] as u32 });
            }
        }
        sampler
    }

    /// The next state. Moves `class` on to that state's.
    #[inline(always)]
    pub fn next(&self, class: &mut u32, draw: u32) -> u32 {
        let mut index = self.guide[(*class << (32 - self.shift) | draw >> self.shift) as usize] as usize;
        while draw > self.outcomes[index].last_draw {
            index += 1;
        }
        *class = self.outcomes[index].class;
        self.outcomes[index].state
    }
}

/// A two-state chain, sampled 64 steps at a time with one step in each bit.
pub struct BitSampler {
    /// The chance of leaving each state, in units of 2⁻⁶⁴.
    leave: [u64; 2],
    /// The leading binary digits of those chances, each spread over a word.
    digits: [[u64; 2]; 8],
    /// A state of each class.
    state_of: [u64; 2],
    class_of: [u32; 2],
}

impl BitSampler {
    pub fn new(chain: &Chain) -> Self {
        let leave = [0, 1].map(|state| (chain.dense_row(chain.class_of[state])[1 - state] * DRAWS * DRAWS) as u64);
        Self {
            leave,
            digits: std::array::from_fn(|place| leave.map(|chance| spread(chance, place))),
            state_of: [0, 1].map(|class| u64::from(chain.class_of[0] != class)),
            class_of: [0, 1].map(|state| chain.class_of[state] as u32),
        }
    }

    /// The next 64 states, the earliest in the lowest bit. Moves `class` on to the last one's.
    #[inline(always)]
    pub fn next(&self, class: &mut u32, stream: &mut Stream) -> u64 {
        // Each step's state is an affine function over GF(2) of the one before; a prefix scan composes them.
        let mut path;
        let mut carries = u64::MAX;
        if self.leave[0] == self.leave[1] {
            [path] = self.compare(stream);
            path ^= path << 1;
            path ^= path << 2;
            path ^= path << 4;
            path ^= path << 8;
            path ^= path << 16;
            path ^= path << 32;
        } else {
            let [leaves_zero, leaves_one] = self.compare(stream);
            (path, carries) = (leaves_zero, !(leaves_zero ^ leaves_one));
            for shift in [1, 2, 4, 8, 16, 32] {
                path ^= carries & path << shift;
                carries &= !(!carries << shift);
            }
        }
        path ^= carries & self.state_of[*class as usize & 1].wrapping_neg();
        *class = self.class_of[(path >> 63) as usize];
        path
    }

    /// Compares 64 uniform numbers with the chances of leaving, drawing their binary digits until all are decided.
    #[inline(always)]
    fn compare<const N: usize>(&self, stream: &mut Stream) -> [u64; N] {
        let (mut below, mut open) = ([0; N], [u64::MAX; N]);
        let mut generator = stream.clone();
        let mut draw_digit = identity(
            #[inline(always)]
            |digits: [u64; 2]| {
                let zeros = generator.bits();
                let mut any_open = 0;
                crate::unrolled!(i < N => {
                    below[i] |= open[i] & zeros & digits[i];
                    open[i] &= zeros ^ digits[i];
                    any_open |= open[i];
                });
                any_open != 0
            },
        );
        // Eight digits settle most words, and drawing them regardless saves mispredicted branches.
        let mut undecided = true;
        crate::unrolled!(place < 8 => undecided = draw_digit(self.digits[place]));
        let mut place = self.digits.len();
        while undecided && place < 64 {
            undecided = draw_digit([spread(self.leave[0], place), spread(self.leave[1], place)]);
            place += 1;
        }
        *stream = generator;
        below
    }
}

/// All ones if the binary digit of `fraction` at `place` after the point is one.
#[inline(always)]
fn spread(fraction: u64, place: usize) -> u64 {
    ((fraction << place) as i64 >> 63) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_sampler_picks_what_the_plain_one_does() {
        let chain = Chain::from_matrix(&vec![vec![0.3, 0.0, 0.7], vec![1e-9, 0.5, 0.5 - 1e-9], vec![0.25, 0.25, 0.5]]);
        let (sampler, mut stream) = (Sampler::new(&chain), Stream::new(1, 0));
        for draw in (0..20_000).map(|_| stream.two_draws()[0]).chain([0, 4, 5, (1 << 30) - 1, 1 << 30, u32::MAX]) {
            for class in 0..3 {
                assert_eq!(
                    sampler.next(&mut (class as u32), draw) as usize,
                    pick(chain.rows[class].iter().copied(), draw)
                );
            }
        }
    }

    /// Twelve comparisons at 4.5 standard errors: a false alarm about once in 12,000 seeds.
    #[test]
    fn bit_paths_leave_each_state_at_the_right_rate() {
        for leave in [[0.3, 0.3], [0.1, 0.6], [0.4, 0.6], [0.001, 0.999], [1.0, 0.25], [0.5, 0.5]] {
            let chain = Chain::from_matrix(&vec![vec![1.0 - leave[0], leave[0]], vec![leave[1], 1.0 - leave[1]]]);
            let (sampler, mut stream) = (BitSampler::new(&chain), Stream::new(2, 0));
            let (mut class, mut state, mut counts) = (0, 0, [[0.0; 2]; 2]);
            for _ in 0..50_000 {
                let path = sampler.next(&mut class, &mut stream);
                for next in (0..64).map(|step| (path >> step & 1) as usize) {
                    counts[state][next] += 1.0;
                    state = next;
                }
            }
            for (state, p) in leave.into_iter().enumerate() {
                let visits: f64 = counts[state].iter().sum();
                assert!(
                    (counts[state][1 - state] - p * visits).abs() <= 4.5 * (visits * p * (1.0 - p)).sqrt(),
                    "{leave:?}"
                );
            }
        }
    }
}
