//! Update rules: how a step of size αₙ turns the field fₙ = f(θₙ₋₁, Φₙ) into the next θ.
//!
//! Every rule is θₙ = θₙ₋₁ + αₙdₙ. A kind says only how its direction dₙ comes from fₙ and from what it remembers.

mod adam;
mod filter;
mod momentum;
mod newton;
mod per_step;
mod plain;
mod zap;

pub use filter::{Filter, LinearRule};

use super::{Chosen, Family, Recipe, menu};
use crate::input::Checked;
use crate::input::param::{Kind, Param, Values};
use crate::math::Matrix;
use crate::math::vector::{Lanes, PAIRS};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Mul};
use std::rc::Rc;

/// In the order of the menu. The first is the default.
pub const KINDS: &[&Recipe<dyn Update>] = &[&plain::KIND, &momentum::KIND, &newton::KIND, &zap::KIND, &adam::KIND];

pub const KIND: Param = Param {
    key: "rule",
    symbol: "",
    label: "Update rule",
    help: "How each step turns the field f, which is minus the gradient, into a move. Newton divides it by the true slope at θ*, Zap by an estimate of that, and Adam by its recent size.",
    kind: Kind::Choice(menu::<dyn Update>),
    default: "plain",
};

/// What a kind of rule defines.
pub trait Update {
    /// How many numbers a run remembers from step to step, in dimension `dim`. They start at zero.
    fn memory(&self, _dim: usize) -> usize {
        0
    }

    /// Nominal nanoseconds for one run's direction.
    fn time(&self, dim: usize) -> f64;

    /// The rule, ready for tiles. `gain` is that of its `Filter`, and has the model's dimension.
    fn steerer(&self, gain: Matrix) -> Box<dyn Steer>;

    fn divisor(&self) -> Divisor {
        Divisor::Nothing
    }

    /// The share of the last direction that is added to the next.
    fn carry(&self) -> f64 {
        0.0
    }

    /// For a rule that is not linear in the field: why the theory has no limits for it.
    fn why_no_limits(&self) -> Option<&'static str> {
        None
    }
}

/// What a rule divides the field by, which sets the unit of its step size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Divisor {
    Nothing,
    /// −A*. The step is then a pure number.
    TrueSlope,
    /// An estimate of −A* from the slopes ∂fₙ.
    SampledSlope,
    /// The field's own recent size. The step is then a distance in θ.
    FieldSize,
}

impl Divisor {
    pub fn is_slope(self) -> bool {
        matches!(self, Self::TrueSlope | Self::SampledSlope)
    }
}

/// A rule at work, with any room that it needs.
pub trait Steer {
    /// The direction dₙ, by coordinate. What it is for one run must not depend on the others.
    fn steer<'a>(&'a mut self, runs: Steering<'a>) -> &'a [Lanes];
}

/// A tile of runs at one step, as a rule sees it.
pub struct Steering<'a> {
    pub n: u64,
    /// How many vectors of each `Lanes` hold runs.
    pub pairs: usize,
    /// fₙ by coordinate. The rule may write over it.
    pub field: &'a mut [Lanes],
    /// ∂fₙ by rows, for a rule that divides by the sampled slope.
    pub slope: &'a [Lanes],
    pub memory: &'a mut [Lanes],
}

impl Steering<'_> {
    /// How many times four vectors hold the runs. A turn of a loop costs as much as one vector's work, so rules take
    /// four at a time, even if the last few hold no runs.
    #[inline(always)]
    fn fours(&self) -> usize {
        self.pairs.min(PAIRS).div_ceil(4)
    }
}

/// θ + αd, for one coordinate of one run or of a vector of runs. The general kernel and the plain reference both step
/// with this. It is inlined even in a build for size, where a call would cost more than the step.
#[inline(always)]
pub fn stepped<T: Add<Output = T> + Mul<Output = T>>(theta: T, alpha: T, direction: T) -> T {
    theta + alpha * direction
}

impl Family for dyn Update {
    const CHOICE: &'static Param = &KIND;
    const KINDS: &'static [&'static Recipe<Self>] = KINDS;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule(Rc<Chosen<dyn Update>>);

impl Default for Rule {
    fn default() -> Self {
        Self(Chosen { kind: KINDS[0], values: Values::default(), horizon: 0, built: Rc::new(plain::Plain) }.into())
    }
}

impl std::ops::Deref for Rule {
    type Target = dyn Update;

    fn deref(&self) -> &Self::Target {
        &*self.0.built
    }
}

impl Rule {
    /// No rule depends on the horizon, so what is known of one is kept when the horizon changes.
    pub fn new(values: &Values) -> Checked<Self> {
        Ok(Self(Chosen::new(values, 0)?.into()))
    }

    pub fn kind(&self) -> &'static Recipe<dyn Update> {
        self.0.kind
    }

    pub fn reads(&self, param: &Param) -> bool {
        self.0.reads(param)
    }

    /// Whether it is the paper's recursion (2).
    pub fn is_plain(&self) -> bool {
        self.0.kind.id == plain::KIND.id
    }

    /// Whether its direction is linear in the field. Only then are there exact moments, limits and a critical step.
    pub fn is_linear(&self) -> bool {
        self.why_no_limits().is_none()
    }

    /// The rule itself if it is linear, and otherwise the linear one that it is most like. `None` if that divides by a
    /// singular `a_star`, the slope of the mean field at θ*.
    pub fn filter(&self, a_star: &Matrix) -> Option<Filter> {
        let dim = a_star.nrows();
        let gain = if self.divisor().is_slope() { newton::gain(a_star)? } else { Matrix::identity(dim, dim) };
        Some(Filter { gain, carry: self.carry() })
    }

    /// Its form, if it is linear in the field.
    pub fn linear(&self, a_star: &Matrix) -> Option<LinearRule> {
        self.filter(a_star).filter(|_| self.is_linear()).map(|filter| filter.recursion())
    }

    /// How many entries of the sampled slope it needs: all or none.
    pub fn slope_entries(&self, dim: usize) -> usize {
        if self.divisor() == Divisor::SampledSlope { dim * dim } else { 0 }
    }

    /// Readies it for tiles. If it divides by an A* that cannot be had, every direction is undefined.
    pub fn start(&self, dim: usize, a_star: &dyn Fn() -> Option<Matrix>) -> Box<dyn Steer> {
        let undefined = || Matrix::from_element(dim, dim, f64::NAN);
        self.steerer(match self.divisor() {
            Divisor::TrueSlope => a_star().as_ref().and_then(newton::gain).unwrap_or_else(undefined),
            _ => Matrix::identity(dim, dim),
        })
    }

    /// The dimension in which a run of the plain rule would take as much memory as one of this rule in `dim`, within a
    /// factor of two.
    pub fn bulk(&self, dim: usize) -> usize {
        dim.max(self.memory(dim) / 2)
    }
}
