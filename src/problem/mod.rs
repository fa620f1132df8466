//! A model together with its root θ*, which every answer is measured from.

pub mod flow;
pub mod linearized;
pub mod mean_field;
mod root;

use crate::math::Matrix;
use crate::math::inexact::{self, Inexact, Vector};
use crate::math::jet::Line;
use crate::math::mixing::Mixing;
use crate::math::solver::from_columns;
use crate::model::{Model, Spread};
use crate::noise::{Drawn, Scatter};
use flow::Course;
use linearized::Linearized;
use mean_field::MeanField;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::cell::OnceCell;

pub const NO_ROOT: &str = "No isolated root of the mean field was found, so there is no θ* to measure errors from.";

const IN_PASSES: &str =
    "When rows come in passes, each depends on all that came before it, and the growth of the error is not worked out.";

/// Noise within this many of its own roundings is what the rounding of θ* leaves of none.
const NOISE_ROUNDINGS: f64 = 64.0;

/// What errors are measured from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reference {
    /// The isolated root θ*.
    Root,
    /// θ = 0, which is one of a singular linear model's many roots.
    OneOfMany,
    /// Where the search began, which is no root at all.
    Hint,
}

/// Why a root has no slope A*.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoSlope {
    Kink,
    /// Two rules for the mean over z disagree on it.
    Unresolved,
}

impl NoSlope {
    /// A clause that can follow “and”.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Kink => "the field has a kink or a jump there",
            Self::Unresolved => "the field changes too quickly with z for its mean slope to be found to 1%",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Kink => {
                "The field has a kink or a jump at θ*, so it has no slope A* there and only simulation applies."
            }
            Self::Unresolved => {
                "The field changes too quickly with z for its slope A* to be found to 1%, so only simulation applies. \
                 A sudden change can be written with sign or step, which are followed exactly."
            }
        }
    }
}

pub struct Problem {
    pub model: Box<dyn Model>,
    /// θ*, or what stands in for it.
    pub theta_star: Vec<f64>,
    pub reference: Reference,
    /// The chain at θ*.
    pub mixing: Mixing,
    /// A* by columns, unless the field has no slope at θ*, or is nonlinear and has no θ*.
    pub slope: Option<Vec<Vector>>,
    /// Why there is none, although there is a root.
    pub no_slope: Option<NoSlope>,
    /// θ* with a bound on its error.
    root: Vector,
    linearized: OnceCell<Result<Linearized, String>>,
    coordinates: OnceCell<Vec<Problem>>,
}

impl Problem {
    pub fn new(model: Box<dyn Model>) -> Self {
        let hint = model.root_hint();
        let mut mixing = Mixing::new(model.chain(&hint));
        let is_linear = model.form().is_linear();
        let hint_is_root = || inexact::all_zero(&MeanField::new(&*model, &mixing, Line::at(&hint)).value());
        let (reference, root) = match root::find(&*model, &mixing) {
            Some(root) => (Reference::Root, root),
            None if is_linear && hint_is_root() => (Reference::OneOfMany, inexact::rounded(&hint)),
            None => (Reference::Hint, inexact::rounded(&hint)),
        };
        let theta_star = inexact::values(&root);
        if model.has_feedback() {
            mixing = Mixing::new(model.chain(&theta_star));
        }
        let (linearized, coordinates) = Default::default();
        let (slope, no_slope) = (None, None);
        let mut problem = Self { model, theta_star, reference, mixing, slope, no_slope, root, linearized, coordinates };
        if is_linear || reference == Reference::Root {
            match problem.find_slope() {
                Ok(slope) => problem.slope = Some(slope),
                Err(why) => problem.no_slope = Some(why),
            }
        }
        problem
    }

    fn find_slope(&self) -> Result<Vec<Vector>, NoSlope> {
        /// The share by which two rules may differ on an entry. One that is zero may be off by so many of its roundings.
        const WORST: f64 = 0.01;
        const ROUNDINGS: f64 = 1e8;
        let field = self.at_root();
        if !self.model.form().is_linear() && !field.is_smooth() {
            return Err(NoSlope::Kink);
        }
        let slope = field.slope();
        let Some(coarse) = self.model.draws().and_then(|draws| draws.coarser(&self.theta_star)) else {
            return Ok(slope);
        };
        let other = MeanField::new(&*coarse, &self.mixing, Line::at(&self.theta_star)).slope();
        let agrees = |(own, other): (&Inexact, &Inexact)| {
            (own.value - other.value).abs() <= WORST * own.value.abs() + ROUNDINGS * own.error
        };
        if slope.iter().flatten().zip(other.iter().flatten()).all(agrees) {
            Ok(slope)
        } else {
            Err(NoSlope::Unresolved)
        }
    }

    pub fn dim(&self) -> usize {
        self.theta_star.len()
    }

    pub fn has_root(&self) -> bool {
        self.reference == Reference::Root
    }

    /// The point whose error is the start of `error`.
    pub fn theta(&self, error: &[f64]) -> Vec<f64> {
        self.theta_star.iter().zip(error).map(|(star, error)| star + error).collect()
    }

    pub fn mixing_at(&self, theta: &[f64]) -> Cow<'_, Mixing> {
        if self.model.has_feedback() {
            Cow::Owned(Mixing::new(self.model.chain(theta)))
        } else {
            Cow::Borrowed(&self.mixing)
        }
    }

    /// f(θ, ·), one column a state.
    pub fn fields(&self, theta: &[f64]) -> Matrix {
        let states = self.mixing.chain.states();
        let mut fields = Vec::with_capacity(states * theta.len());
        (0..states).for_each(|state| fields.extend(self.model.field(theta, state)));
        Matrix::from_vec(theta.len(), states, fields)
    }

    /// f̄(θ), the mean field (1).
    pub fn mean_field(&self, theta: &[f64]) -> Vec<f64> {
        self.mixing_at(theta).mean(&self.fields(theta))
    }

    /// The mean field at any point, for its derivatives or its rounding.
    pub fn around(&self, theta: &[f64]) -> MeanField<'_> {
        MeanField::new(&*self.model, &self.mixing, Line::at(theta))
    }

    /// The same at θ*, allowing for how well that is known.
    pub fn at_root(&self) -> MeanField<'_> {
        MeanField::new(&*self.model, &self.mixing, Line { point: self.root.clone(), ..Line::at(&self.theta_star) })
    }

    pub fn course(&self, blur: f64, tolerance: f64) -> Course<'_> {
        Course { model: &*self.model, mixing: &self.mixing, blur, tolerance }
    }

    /// A*, with what is only rounding set to zero.
    pub fn a_star(&self) -> Option<Matrix> {
        Some(from_columns(self.slope.as_ref()?, Inexact::cleaned))
    }

    /// f(θ*, x) for each state. At a root its mean is zero, so what the rounding of θ* adds to all states is taken off.
    pub fn noise(&self) -> Vec<Vector> {
        let field = self.around(&self.theta_star);
        let values = field.along(&field.here, 0);
        let mean = self.mixing.class_mean(&values.source);
        let mut noise = values.by_state;
        for i in (0..self.dim()).filter(|_| self.reference != Reference::Hint) {
            noise.iter_mut().for_each(|g| g[i] = g[i] - mean[i]);
            if noise.iter().all(|g| g[i].value.abs() <= NOISE_ROUNDINGS * g[i].error) {
                noise.iter_mut().for_each(|g| g[i] = Inexact::ZERO);
            }
        }
        noise
    }

    /// Each coordinate as a problem of its own, if there are several and they are independent.
    pub fn coordinates(&self) -> &[Self] {
        self.coordinates.get_or_init(|| self.model.independent_coordinates().into_iter().map(Self::new).collect())
    }

    /// The model's linear part at θ*, or why it cannot be had.
    pub fn linearized(&self) -> Result<&Linearized, String> {
        self.linearized.get_or_init(|| self.linearize()).as_ref().map_err(String::clone)
    }

    fn linearize(&self) -> Result<Linearized, String> {
        let dim = self.dim();
        let states = self.mixing.chain.states();
        if self.model.has_trace() {
            return Err(
                "With λ above 0 the eligibility trace takes infinitely many values, so only simulation applies.".into(),
            );
        }
        if self.model.passes().is_some() {
            return Err(IN_PASSES.into());
        }
        if self.slope.is_none() {
            return Err(self.no_slope.map_or(NO_ROOT, NoSlope::explanation).into());
        }
        if states * dim * dim > Linearized::MOST_ENTRIES {
            return Err("This model has too many transitions for its dimension: their matrices would exceed two million entries.".into());
        }
        let here = self.at_root().here;
        let differentiated = |state| {
            let column = |axis| self.model.field_along(&axis, state).into_iter().map(|jet| jet.slope.cleaned());
            Matrix::from_vec(dim, dim, here.axes().flat_map(column).collect())
        };
        let mut slopes: Vec<Matrix> =
            (0..states).map(|state| self.model.form().slope(state).unwrap_or_else(|| differentiated(state))).collect();
        // A chain that follows θ pulls on the error too. Every state takes an equal share of that.
        if self.model.has_feedback() {
            let entry = |i: usize, j: usize| {
                let whole = self.slope.as_ref().map_or(Inexact::ZERO, |columns| columns[j][i]);
                let parts = slopes.iter().zip(&self.mixing.law.of_state);
                parts.fold(whole, |rest, (a, &p)| rest - self.mixing.derived(p) * Inexact::rounded(a[(i, j)])).cleaned()
            };
            let through_chain = Matrix::from_fn(dim, dim, entry);
            slopes.iter_mut().for_each(|slope| *slope += &through_chain);
        }
        let noise = self.noise().iter().flat_map(|g| inexact::values(g)).collect();
        let scatters: Vec<_> = (0..states).map(|state| self.scatter(state)).collect();
        Ok(Linearized::new(self.mixing.clone(), &slopes, &Matrix::from_vec(dim, states, noise), &scatters))
    }

    fn scatter(&self, state: usize) -> Option<Scatter> {
        let draws = self.model.draws()?;
        let correlation = if let Drawn::Continuous(noise) = draws.law() { noise.correlation } else { 0.0 };
        let covariance = draws.spread(&self.theta_star, state).covariance;
        Some(Scatter::new(covariance, draws.slope_scatter(&self.theta_star, state), correlation))
    }

    /// The spread of the draws beside the chain at θ*, over all its states, as a long sum of them sees it.
    pub fn long_run_spread(&self) -> Option<Spread> {
        let draws = self.model.draws()?;
        let gain = draws.law().long_run_gain();
        let mut total = Spread { covariance: Matrix::zeros(self.dim(), self.dim()), fourth_moment: 0.0 };
        for (state, &chance) in self.mixing.law.of_state.iter().enumerate().filter(|_| gain > 0.0) {
            let spread = draws.spread(&self.theta_star, state);
            total.covariance += spread.covariance * (chance * gain);
            total.fourth_moment += spread.fourth_moment * chance * gain * gain;
        }
        Some(total)
    }
}
