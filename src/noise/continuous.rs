//! Continuous noise with memory: ξₙ = cξₙ₋₁ + √(1 − c²)zₙ, where each coordinate of z has mean 0 and variance 1.

use crate::input::param::{Kind, Param, Range, Slider, Values};
use crate::math::random::Stream;
use rand_distr::{StandardNormal, StudentT};

const GAUSSIAN: &str = "gaussian";
pub const STUDENT: &str = "student";
const SKEWED: &str = "skewed";

pub const LAW: Param = Param {
    key: "noise",
    symbol: "",
    label: "Law of the noise",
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
            Self::Gaussian => 4.0,
            Self::Student(_) => 20.0,
            Self::Skewed => 2.0,
        }
    }

    fn fill(self, stream: &mut Stream, draws: &mut [f64]) {
        match self {
            Self::Gaussian => draws.fill_with(|| stream.sample(&StandardNormal)),
            Self::Student(freedom) => {
                let law = StudentT::new(freedom).expect("the degrees of freedom are above 2");
                let to_unit_variance = ((freedom - 2.0) / freedom).sqrt();
                draws.fill_with(|| to_unit_variance * stream.sample(&law));
            }
            Self::Skewed => draws.fill_with(|| [NO_JUMP, JUMP][usize::from(stream.uniform() < JUMP_CHANCE)]),
        }
    }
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

    /// ξ₀, if it is remembered.
    pub(super) fn start(self, stream: &mut Stream) -> Vec<f64> {
        let mut first = vec![0.0; if self.correlation == 0.0 { 0 } else { self.count }];
        self.law.fill(stream, &mut first);
        first
    }

    pub(super) fn fill(self, mut stream: Stream, last: &mut [f64], draws: &mut [f64]) {
        self.law.fill(&mut stream, draws);
        let fresh_share = (1.0 - self.correlation * self.correlation).sqrt();
        for (i, last) in last.iter_mut().enumerate() {
            let mut value = *last;
            for draw in draws[i..].iter_mut().step_by(self.count) {
                value = self.correlation * value + fresh_share * *draw;
                *draw = value;
            }
            *last = value;
        }
    }
}
