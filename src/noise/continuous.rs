//! Continuous noise with memory: ξₙ = cξₙ₋₁ + √(1 − c²)zₙ, where each coordinate of z has mean 0 and variance 1.

use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::math::random::{StreamPair, Uniform, ZIGGURAT, students, two_draws};
use crate::math::vector::{Lanes, PAIRS, both, by_run_mut, held, in_fours};
use wide::u64x2;

const GAUSSIAN: &str = "gaussian";
pub const STUDENT: &str = "student";
const SKEWED: &str = "skewed";

pub const LAW: Param = Param {
    key: "noise",
    symbol: "",
    label: "Noise law",
    help: "Each has mean 0 and variance 1. Student’s has heavy tails; the skewed one is 3 one time in ten, and otherwise −⅓.",
    kind: Kind::Choice(|| vec![(GAUSSIAN, "Gaussian"), (STUDENT, "Student (heavy tails)"), (SKEWED, "Skewed")]),
    default: GAUSSIAN,
};

pub const FREEDOM: Param = Param {
    key: "dof",
    symbol: "ν",
    label: "Degrees of freedom",
    help: "The fewer, the heavier the tails. At 2 the variance would be infinite, and up to 4 the fourth moment is.",
    kind: Kind::Number(Range::real(2.01, 1e6, Slider::Log(0.4, 2.0))),
    default: "5",
};

pub const CORRELATION: Param = Param {
    key: "correlation",
    symbol: "c",
    label: "Noise memory",
    help: "The correlation of each noise with the one before. Near 1 it lingers; near −1 it keeps changing sign.",
    kind: Kind::Number(Range::linear(-0.999, 0.999, 0.001)),
    default: "0",
};

/// The skewed law: its rare value, that value's chance, and its usual value.
const JUMP: f64 = 3.0;
const JUMP_CHANCE: f64 = 0.1;
const NO_JUMP: f64 = -1.0 / 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Gaussian,
    /// With its degrees of freedom, which are above 2.
    Student(f64),
    Skewed,
}

impl Law {
    /// E[z⁴].
    pub fn fourth_moment(self) -> f64 {
        match self {
            Self::Gaussian => 3.0,
            Self::Student(..=4.0) => f64::INFINITY,
            Self::Student(freedom) => 3.0 * (freedom - 2.0) / (freedom - 4.0),
            Self::Skewed => JUMP_CHANCE * JUMP.powi(4) + (1.0 - JUMP_CHANCE) * NO_JUMP.powi(4),
        }
    }

    /// Nominal nanoseconds for one draw.
    pub(super) fn time(self) -> f64 {
        match self {
            Self::Gaussian => 1.5,
            Self::Student(_) => 5.0,
            Self::Skewed => 0.7,
        }
    }

    /// Two draws for each run of a tile.
    #[inline(never)]
    pub(super) fn fill(self, streams: &mut [StreamPair], [first, second]: [&mut Lanes; 2]) {
        let mut words = [u64x2::ZERO; PAIRS];
        let words = &mut words[..streams.len().min(PAIRS)];
        StreamPair::words_of(streams, words);
        match self {
            Self::Gaussian => normals(bytemuck::cast_slice(words), by_run_mut(first), by_run_mut(second)),
            Self::Student(freedom) => {
                students(freedom, words, &mut first[..words.len()]);
                StreamPair::words_of(streams, words);
                students(freedom, words, &mut second[..words.len()]);
            }
            Self::Skewed => {
                let uniform = Uniform::default();
                let (jump, chance, no_jump) = (held(JUMP), held(JUMP_CHANCE), held(NO_JUMP));
                for (pair, &words) in words.iter().enumerate() {
                    first[pair] = uniform.of(words).simd_lt(chance).select(jump, no_jump);
                    second[pair] = uniform.of(words << 32u32).simd_lt(chance).select(jump, no_jump);
                }
            }
        }
    }
}

#[inline(never)]
fn normals(words: &[u64], first: &mut [f64], second: &mut [f64]) {
    ZIGGURAT.with(|ziggurat| {
        for ((&word, first), second) in words.iter().zip(first).zip(second) {
            let draws = two_draws(word);
            *first = ziggurat.normal(draws[0], word);
            *second = ziggurat.normal(draws[1], !word);
        }
    });
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Continuous {
    pub law: Law,
    /// c.
    pub correlation: f64,
    /// The coordinates of ξ, which are independent.
    pub count: usize,
}

impl Continuous {
    pub fn new(count: usize, values: &Values) -> Self {
        let law = match values.text(&LAW) {
            STUDENT => Law::Student(values.number(&FREEDOM)),
            SKEWED => Law::Skewed,
            _ => Law::Gaussian,
        };
        Self { law, correlation: values.number(&CORRELATION), count }
    }

    /// Fresh standard normals at each step.
    pub fn normal(count: usize) -> Self {
        Self { law: Law::Gaussian, correlation: 0.0, count }
    }

    /// `last` is ξ before the first step, or empty if it is not remembered.
    pub(super) fn fill(self, streams: &mut [StreamPair], last: &mut [Lanes], draws: &mut [&mut Lanes]) {
        for [first, second] in draws.as_chunks_mut().0 {
            self.law.fill(streams, [first, second]);
        }
        let kept_share = both(self.correlation);
        let fresh_share = both((1.0 - self.correlation * self.correlation).sqrt());
        for (i, last) in last.iter_mut().enumerate() {
            let mut earlier = &*last;
            for draws in draws[i..].iter_mut().step_by(self.count) {
                in_fours(
                    &mut draws[..streams.len()],
                    [earlier, earlier, earlier],
                    #[inline(always)]
                    |fresh, [earlier, ..]| kept_share * earlier + fresh_share * fresh,
                );
                earlier = draws;
            }
            *last = *earlier;
        }
    }
}
