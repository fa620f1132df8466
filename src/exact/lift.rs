//! A problem and a method as one linear recursion, on a state z that may be larger than the error of θ:
//!
//! z ← z + (B(x) + αA(x))z + h(x) + αg(x).
//!
//! Under the plain rule z is the error itself, and B and h are zero. A rule with a memory adds that to z, and
//! Richardson-Romberg's twin adds a second copy of everything.

use crate::math::mixing::Mixing;
use crate::math::{Matrix, column, largest, product};
use crate::method::rule::LinearRule;
use crate::problem::linearized::{ChainState, Linearized};
use std::borrow::Cow;

/// One chain state's part in the change of z: `slope` times z, plus `noise`.
#[derive(Clone, Debug)]
struct Push {
    slope: Matrix,
    noise: Vec<f64>,
}

/// The mean and covariance of z₀.
#[derive(Clone, Debug)]
pub struct StartLaw {
    pub mean: Vec<f64>,
    pub covariance: Matrix,
}

pub struct Lift<'a> {
    /// A and g.
    scaled: Cow<'a, Linearized>,
    unscaled: Option<Unscaled>,
    pub start: StartLaw,
    /// Gives the error of the estimate from z.
    pub readout: Matrix,
}

/// What a lift keeps if B or h is not zero.
struct Unscaled {
    /// For each chain state: B and h, then A and g.
    pushes: Vec<[Push; 2]>,
    /// The mean of B.
    mean_slope: Matrix,
    /// The largest Frobenius norm of a B(x), plus the largest entry of an h(x).
    size: f64,
    /// A recursion whose entries are the sizes of both parts together.
    envelope: Linearized,
}

impl<'a> Lift<'a> {
    /// A rule on a problem, from a start whose error has the mean `offset` and the standard deviation `spread`.
    pub fn new(linear: &'a Linearized, rule: &LinearRule, offset: &[f64], spread: f64) -> Self {
        let [own_unscaled, own_scaled] = &rule.own;
        let [gain_unscaled, gain_scaled] = &rule.gain;
        // The error comes first in z, and what the rule remembers starts at zero.
        let readout = Matrix::identity(linear.dim, own_scaled.nrows());
        let embedding = readout.transpose();
        let start = StartLaw {
            mean: product(&embedding, &column(offset)).data.into(),
            covariance: product(&embedding, &readout) * (spread * spread),
        };
        let is_zero = |matrix: &Matrix| largest(matrix.as_slice()) == 0.0;
        let is_all_scaled = is_zero(own_unscaled) && is_zero(gain_unscaled);
        if is_all_scaled && is_zero(own_scaled) && readout.is_square() && *gain_scaled == readout {
            return Self { scaled: Cow::Borrowed(linear), unscaled: None, start, readout };
        }
        // The field is f = A(x)e + g(x), and the rule adds own·z + gain·f.
        let pushes = |own: &Matrix, gain: &Matrix| {
            let push = |state: &ChainState| Push {
                slope: own + product(gain, &product(&state.slope(), &readout)),
                noise: product(gain, &column(&state.noise)).data.into(),
            };
            linear.states.iter().map(push).collect()
        };
        let scaled = pushes(own_scaled, gain_scaled);
        let unscaled = if is_all_scaled { Vec::new() } else { pushes(own_unscaled, gain_unscaled) };
        Self::from_pushes(&linear.mixing, scaled, unscaled, start, readout)
    }

    /// `scaled` has A and g for each state of the chain. `unscaled` has B and h, or is empty if they are zero.
    fn from_pushes(mixing: &Mixing, scaled: Vec<Push>, unscaled: Vec<Push>, start: StartLaw, readout: Matrix) -> Self {
        let linear = recursion(mixing, &scaled);
        let unscaled = (!unscaled.is_empty()).then(|| Unscaled::new(&linear, unscaled, scaled));
        Self { scaled: Cow::Owned(linear), unscaled, start, readout }
    }

    /// This recursion and one with twice the step, from the same start and on the same noise. The estimate is
    /// Richardson-Romberg's: twice the first, less the second.
    pub fn with_twin(&self) -> Self {
        let dim = self.dim();
        let stacked = |push: &Push, gain: f64| {
            let factor = |i: usize| if i < dim { 1.0 } else { gain };
            let entry = |i, j| if i / dim == j / dim { factor(i) * push.slope[(i % dim, j % dim)] } else { 0.0 };
            let noise = (0..2 * dim).map(|i| factor(i) * push.noise[i % dim]).collect();
            Push { slope: Matrix::from_fn(2 * dim, 2 * dim, entry), noise }
        };
        let doubled = |state: &ChainState| stacked(&Push { slope: state.slope(), noise: state.noise.clone() }, 2.0);
        let scaled = self.scaled.states.iter().map(doubled).collect();
        let unscaled = self.unscaled.iter().flat_map(|part| &part.pushes).map(|[push, _]| stacked(push, 1.0)).collect();
        let start = StartLaw {
            mean: self.start.mean.repeat(2),
            covariance: Matrix::from_fn(2 * dim, 2 * dim, |i, j| self.start.covariance[(i % dim, j % dim)]),
        };
        let weight = |j: usize| if j < dim { 2.0 } else { -1.0 };
        let readout = Matrix::from_fn(self.readout.nrows(), 2 * dim, |i, j| weight(j) * self.readout[(i, j % dim)]);
        Self::from_pushes(&self.scaled.mixing, scaled, unscaled, start, readout)
    }

    pub fn dim(&self) -> usize {
        self.scaled.dim
    }

    /// A recursion on the same chain, with entries where this one has them and of like size. It says what a step
    /// costs, and how large each coordinate can become.
    pub fn outline(&self) -> &Linearized {
        self.unscaled.as_ref().map_or(&self.scaled, |unscaled| &unscaled.envelope)
    }

    /// A and g.
    pub fn scaled(&self) -> &Linearized {
        &self.scaled
    }

    /// The mean of B, unless B and h are zero.
    pub fn unscaled_mean_slope(&self) -> Option<&Matrix> {
        self.unscaled.as_ref().map(|unscaled| &unscaled.mean_slope)
    }

    /// A bound on the factor by which a step of at most `alpha` can enlarge z, taking its size as at least 1.
    pub fn most_growth(&self, alpha: f64) -> f64 {
        let unscaled = self.unscaled.as_ref().map_or(0.0, |unscaled| unscaled.size);
        1.0 + unscaled + alpha * (self.scaled.slope_size + self.scaled.noise_size)
    }

    /// How large each coordinate of the estimate can be, if those of z have these sizes.
    pub fn read_sizes(&self, sizes: &[f64]) -> Matrix {
        product(&self.readout.map(f64::abs), &column(sizes))
    }
}

fn recursion(mixing: &Mixing, pushes: &[Push]) -> Linearized {
    let slopes: Vec<Matrix> = pushes.iter().map(|push| push.slope.clone()).collect();
    let noise = Matrix::from_fn(pushes[0].noise.len(), pushes.len(), |i, state| pushes[state].noise[i]);
    Linearized::new(mixing.clone(), &slopes, &noise)
}

impl Unscaled {
    fn new(linear: &Linearized, unscaled: Vec<Push>, scaled: Vec<Push>) -> Self {
        let pushes: Vec<[Push; 2]> = unscaled.into_iter().zip(scaled).map(Into::into).collect();
        let mut mean_slope = Matrix::zeros(linear.dim, linear.dim);
        let mut size: f64 = 0.0;
        for ([unscaled, _], state) in pushes.iter().zip(&linear.states) {
            mean_slope += &unscaled.slope * state.weight;
            size = size.max(unscaled.slope.norm() + largest(&unscaled.noise));
        }
        // B has no unit and A has that of 1/α, so they are compared at the step that makes αA about 1.
        let rate = Some(largest(&linear.influence.rates)).filter(|&rate| rate > 0.0).unwrap_or(1.0);
        let together = |unscaled: f64, scaled: f64| rate * unscaled.abs() + scaled.abs();
        let sizes = |[unscaled, scaled]: &[Push; 2]| Push {
            slope: unscaled.slope.zip_map(&scaled.slope, together),
            noise: unscaled.noise.iter().zip(&scaled.noise).map(|(&h, &g)| together(h, g)).collect(),
        };
        let envelope = recursion(&linear.mixing, &pushes.iter().map(sizes).collect::<Vec<_>>());
        Self { pushes, mean_slope, size, envelope }
    }
}

/// A lift at one step size: z ← z + factor·(slope z + noise), with the slope and noise of the state that is entered.
///
/// Without B and h the factor is α and the states are the lift's own, so the plain rule pays nothing for them.
pub struct StepMap<'a> {
    unscaled: Option<&'a Unscaled>,
    pub states: Cow<'a, [ChainState]>,
    pub factor: f64,
}

impl<'a> StepMap<'a> {
    pub fn new(lift: &'a Lift, alpha: f64) -> Self {
        let states = Cow::Borrowed(&lift.outline().states[..]);
        let mut map = Self { unscaled: lift.unscaled.as_ref(), states, factor: 1.0 };
        map.set_step(alpha);
        map
    }

    #[inline(always)]
    pub fn set_step(&mut self, alpha: f64) {
        match self.unscaled {
            None => self.factor = alpha,
            Some(unscaled) => self.add_up(unscaled, alpha),
        }
    }

    fn add_up(&mut self, unscaled: &Unscaled, alpha: f64) {
        for (state, [unscaled, scaled]) in self.states.to_mut().iter_mut().zip(&unscaled.pushes) {
            state.refill(
                |i, j| unscaled.slope[(i, j)] + alpha * scaled.slope[(i, j)],
                |i| unscaled.noise[i] + alpha * scaled.noise[i],
            );
        }
    }
}
