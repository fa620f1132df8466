//! A problem and a method as one linear recursion, on a state z that may be larger than the error of θ:
//!
//! z ← z + (B(x) + αA(x))z + h(x) + αg(x).
//!
//! Under the plain rule z is the error itself, and B and h are zero. A rule with a memory adds that to z, and
//! so does continuous noise with one. Richardson-Romberg's twin adds a second copy of everything.

use super::parts::{Part, placed};
use crate::math::mixing::Mixing;
use crate::math::{Matrix, column, largest, product};
use crate::method::rule::LinearRule;
use crate::noise::{Channel, Scatter};
use crate::problem::linearized::{ChainState, Linearized};
use std::borrow::Cow;

/// One chain state's part in the change of z: `slope` times z, plus `noise`, plus the `scatter` of any draws.
#[derive(Clone)]
struct Push {
    slope: Matrix,
    noise: Vec<f64>,
    scatter: Option<Scatter>,
}

impl Push {
    /// The Frobenius norm of the slope plus the largest entry of the noise, each with its scatter.
    fn size(&self) -> f64 {
        let of_scatter = |scatter: &Scatter| {
            scatter.slope_sizes().map_or(0.0, |sizes| sizes.norm()) + largest(&scatter.noise_sizes())
        };
        self.slope.norm() + largest(&self.noise) + self.scatter.as_ref().map_or(0.0, of_scatter)
    }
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
        let remembered = linear.states[0].scatter.as_ref().filter(|scatter| scatter.correlation != 0.0);
        let parts =
            remembered.map_or_else(|| Part::of_rule(rule), |scatter| Part::with_memory(rule, scatter.correlation));
        let [unscaled, scaled] = &parts;
        // The error comes first in z. What the rule remembers starts at zero, and the noise with its usual spread.
        let size = scaled.own.nrows();
        let readout = Matrix::identity(linear.dim, size);
        let embedding = readout.transpose();
        let mut start = StartLaw {
            mean: product(&embedding, &column(offset)).data.into(),
            covariance: product(&embedding, &readout) * (spread * spread),
        };
        if let Some(scatter) = remembered {
            let first = size - linear.dim;
            start.covariance += placed(&scatter.covariance, (size, size), (first, first));
        }
        let is_zero = |matrix: &Matrix| largest(matrix.as_slice()) == 0.0;
        let is_all_scaled = is_zero(&unscaled.own) && is_zero(&unscaled.gain);
        if is_all_scaled && is_zero(&scaled.own) && readout.is_square() && scaled.gain == readout {
            return Self { scaled: Cow::Borrowed(linear), unscaled: None, start, readout };
        }
        let pushes = |part: &Part| {
            let channel = [Channel { gain: part.gain_of_draws.clone(), readout: readout.clone() }];
            let push = |state: &ChainState| Push {
                slope: &part.own + product(&part.gain, &product(&state.slope(), &readout)),
                noise: product(&part.gain, &column(&state.noise)).data.into(),
                scatter: state.scatter.as_ref().map(|scatter| scatter.through(&channel)),
            };
            linear.states.iter().map(push).collect()
        };
        let unscaled = if is_all_scaled { Vec::new() } else { pushes(unscaled) };
        Self::from_pushes(&linear.mixing, pushes(scaled), unscaled, start, readout)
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
            let channel = |first: usize| {
                let readout = placed(&Matrix::identity(dim, dim), (dim, 2 * dim), (0, first));
                Channel { gain: readout.transpose() * factor(first), readout }
            };
            let scatter = push.scatter.as_ref().map(|scatter| scatter.through(&[0, dim].map(channel)));
            Push { slope: Matrix::from_fn(2 * dim, 2 * dim, entry), noise, scatter }
        };
        let doubled = |state: &ChainState| {
            stacked(&Push { slope: state.slope(), noise: state.noise.clone(), scatter: state.scatter.clone() }, 2.0)
        };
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

    /// Whether a coordinate of z is something that the rule or the noise remembers, and no error of θ.
    pub fn is_memory(&self, coordinate: usize) -> bool {
        self.readout.column(coordinate).iter().all(|&weight| weight == 0.0)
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
    let scatters: Vec<_> = pushes.iter().map(|push| push.scatter.clone()).collect();
    Linearized::new(mixing.clone(), &slopes, &noise, &scatters)
}

/// Gives each channel of `scatter` the gain that `combine` makes of the two pushes' gains.
fn combine_gains(scatter: &mut Option<Scatter>, [unscaled, scaled]: &[Push; 2], combine: &dyn Fn(f64, f64) -> f64) {
    let (Some(scatter), Some(unscaled), Some(scaled)) = (scatter, &unscaled.scatter, &scaled.scatter) else { return };
    for ((channel, unscaled), scaled) in scatter.channels.iter_mut().zip(&unscaled.channels).zip(&scaled.channels) {
        channel.gain = unscaled.gain.zip_map(&scaled.gain, combine);
    }
}

impl Unscaled {
    fn new(linear: &Linearized, unscaled: Vec<Push>, scaled: Vec<Push>) -> Self {
        let pushes: Vec<[Push; 2]> = unscaled.into_iter().zip(scaled).map(Into::into).collect();
        let mut mean_slope = Matrix::zeros(linear.dim, linear.dim);
        let mut size: f64 = 0.0;
        for ([unscaled, _], state) in pushes.iter().zip(&linear.states) {
            mean_slope += &unscaled.slope * state.weight;
            size = size.max(unscaled.size());
        }
        // B has no unit and A has that of 1/α, so they are compared at the step that makes αA about 1.
        let rate = Some(largest(&linear.influence.rates)).filter(|&rate| rate > 0.0).unwrap_or(1.0);
        let together = |unscaled: f64, scaled: f64| rate * unscaled.abs() + scaled.abs();
        let sizes = |both @ [unscaled, scaled]: &[Push; 2]| {
            let mut scatter = scaled.scatter.clone();
            combine_gains(&mut scatter, both, &together);
            Push {
                slope: unscaled.slope.zip_map(&scaled.slope, together),
                noise: unscaled.noise.iter().zip(&scaled.noise).map(|(&h, &g)| together(h, g)).collect(),
                scatter,
            }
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
        for (state, both @ [unscaled, scaled]) in self.states.to_mut().iter_mut().zip(&unscaled.pushes) {
            combine_gains(&mut state.scatter, both, &|unscaled, scaled| unscaled + alpha * scaled);
            state.refill(
                |i, j| unscaled.slope[(i, j)] + alpha * scaled.slope[(i, j)],
                |i| unscaled.noise[i] + alpha * scaled.noise[i],
            );
        }
    }
}
