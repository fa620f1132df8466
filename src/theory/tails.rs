//! How the second and fourth moments grow or shrink at a given step size, and the critical steps between the two.

use super::critical::{StabilityTest, critical_step};
use super::second_moment::SecondMoment;
use super::{Slope, limits::each_innovation};
use crate::math::inexact;
use crate::math::lyapunov::Lyapunov;
use crate::math::scaling::{balancing_units, block, groups};
use crate::math::{Matrix, add_scaled, dot, largest, triangle};
use crate::problem::Problem;
use crate::problem::linearized::Linearized;
use serde::{Deserialize, Serialize};
use std::cell::Cell;

/// The most multiplications in one step of the second moment. The fourth only guards intervals, so it gets fewer.
const MOST_SECOND_WORK: f64 = 4e6;
const MOST_FOURTH_WORK: f64 = 2e4;

/// Growth is tabulated at steps this far apart: closely for the first few entries, where it bends the most.
const CLOSE_SPACING: f64 = 1.6;
const CLOSE_ENTRIES: usize = 4;
const WIDE_SPACING: f64 = 3.0;

/// The table's ends, as multiples of the step at which a state overshoots. It starts at the critical step if there is
/// one. Past its end the factor grows as a power of the step.
const TABLE_START: f64 = 0.01;
const TABLE_END: f64 = 10.0;

/// The most multiplications in the search for a critical step.
const SEARCH_WORK: f64 = 2e9;

/// Lyapunov's equation only guides an iteration here, so a rough solution serves.
const ROUGHLY: f64 = 0.05;

const TOO_LARGE: &str = "This model is too large for its critical step to be found in reasonable time.";
const UNRESOLVED: &str = "The critical step could not be found: rounding hides whether the mean square shrinks.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tails {
    pub second: Growth,
    /// Absent where the dimension makes it too costly, or draws scatter the slope.
    pub fourth: Option<Growth>,
    /// E‖W‖² and E‖W‖⁴ of the martingale noise (48).
    pub noise_moments: [f64; 2],
}

/// The log of the factor by which a moment of the error is multiplied in each step, as a function of α.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Growth {
    /// The smallest α at which the moment stops shrinking.
    pub critical: f64,
    /// If not, the search ran out of time or digits, and `critical` is only the largest α that proved to be below it.
    pub is_located: bool,
    order: u32,
    /// Pairs of α and the log factor divided by α, from α = 0 upward.
    rates: Vec<[f64; 2]>,
}

impl Growth {
    /// The critical step, if it is known to its digits.
    pub fn located(&self) -> Option<f64> {
        self.is_located.then_some(self.critical)
    }

    /// The log factor per unit of step, for small steps.
    pub fn rate_at_zero(&self) -> f64 {
        self.rates[0][1]
    }

    pub fn at(&self, alpha: f64) -> f64 {
        let next = self.rates.partition_point(|[known, _]| *known <= alpha);
        let [from, rate] = self.rates[next - 1];
        match self.rates.get(next) {
            Some([to, next_rate]) => alpha * (rate + (next_rate - rate) * (alpha - from) / (to - from)),
            None => from * rate + f64::from(self.order) * (alpha / from).ln(),
        }
    }
}

impl Tails {
    pub fn new(problem: &Problem) -> Result<Self, String> {
        let linear = problem.linearized()?;
        if linear.work(2) > MOST_SECOND_WORK {
            return Err(TOO_LARGE.into());
        }
        let slope = Slope::of(problem).filter(|slope| slope.rightmost().is_finite());
        let slope = slope.ok_or("The eigenvalues of A* could not be found.")?;
        // A moment shrinks exactly when that of each group of coordinates does by itself.
        let part = |group: Vec<usize>| {
            let units = balancing_units(&block(&linear.entry_sizes, &group));
            let entry = |i: usize, j: usize, unit: f64| if group[i] == j { unit } else { 0.0 };
            let gain = Matrix::from_fn(group.len(), linear.dim, |i, j| entry(i, j, 1.0 / units[i]));
            let readout = Matrix::from_fn(linear.dim, group.len(), |j, i| entry(i, j, units[i]));
            linear.transformed(&Matrix::zeros(group.len(), group.len()), &gain, &readout)
        };
        let parts: Vec<Linearized> = groups(&linear.entry_sizes).into_iter().map(part).collect();
        let has_fourth = linear.work(4) <= MOST_FOURTH_WORK && !linear.has_scattered_slopes();
        Ok(Self {
            second: Order::Second.growth(&parts, &slope).ok_or(UNRESOLVED)?,
            fourth: has_fourth.then(|| Order::Fourth.growth(&parts, &slope)).flatten(),
            noise_moments: noise_moments(problem),
        })
    }

    /// The fourth moment's log factor. Where it was not computed it is bounded by the second's at three times the
    /// step, which is exact for scalar independent noise and small steps, and cautious for noise with memory.
    pub fn fourth_growth(&self, alpha: f64) -> f64 {
        let estimate = || (self.second.at(3.0 * alpha) / 1.5).max(2.0 * self.second.at(alpha));
        self.fourth.as_ref().map_or_else(estimate, |fourth| fourth.at(alpha))
    }
}

fn noise_moments(problem: &Problem) -> [f64; 2] {
    let noise = problem.noise();
    let mut moments = [0.0; 2];
    let mut add = |chance: f64, w: Vec<f64>| add_scaled(&mut moments, chance, &[dot(&w, &w), dot(&w, &w).powi(2)]);
    if each_innovation(problem, &noise, &mut |chance, w| add(chance.value, inexact::cleaned(w))).is_err() {
        // A chain that never moves has nothing to predict its noise from.
        noise.iter().zip(&problem.mixing.law.of_state).for_each(|(g, &chance)| add(chance, inexact::values(g)));
    }
    let Some(drawn) = problem.long_run_spread() else { return moments };
    let [second, fourth] = moments;
    // By Minkowski's inequality.
    [second + drawn.covariance.trace(), (fourth.powf(0.25) + drawn.fourth_moment.powf(0.25)).powi(4)]
}

#[derive(Clone, Copy)]
enum Order {
    Second,
    Fourth,
}

impl Order {
    fn order(self) -> u32 {
        match self {
            Self::Second => 2,
            Self::Fourth => 4,
        }
    }

    /// Asks about this moment at one step size. The fourth moment of e is the second of the products eᵢeⱼ.
    fn at<T>(self, part: &Linearized, alpha: f64, ask: impl FnOnce(SecondMoment) -> T) -> T {
        match self {
            Self::Second => ask(SecondMoment { linear: part, alpha }),
            Self::Fourth => ask(SecondMoment { linear: &part.noiseless(&|a| slope_of_products(a, alpha)), alpha }),
        }
    }

    fn critical_step(self, part: &Linearized, work_left: &Cell<f64>) -> Result<f64, f64> {
        let mean_slope = match self {
            Self::Second => part.mean_slope.clone(),
            Self::Fourth => slope_of_products(&part.mean_slope, 0.0),
        };
        let mean = Lyapunov::new(&mean_slope, ROUGHLY).ok_or(0.0)?;
        let mixing_time = part.mixing.fundamental().map_or(1.0, |z| largest(z.as_slice()).max(1.0));
        let gentle = 0.5 / part.slope_size;
        let grows = |moment: SecondMoment| moment.is_large() && moment.log_growth().is_some_and(|growth| growth > 0.0);
        critical_step(&StabilityTest {
            gentle,
            first: gentle / mixing_time,
            examine: &|alpha| self.at(part, alpha, |moment| moment.examine(&mean, work_left)),
            looks_unstable: &|alpha| self.at(part, alpha, grows),
        })
    }

    fn growth(self, parts: &[Linearized], slope: &Slope) -> Option<Growth> {
        let work_left = Cell::new(SEARCH_WORK);
        let mut critical = if slope.is_hurwitz() { f64::INFINITY } else { 0.0 };
        let mut is_located = true;
        for part in parts.iter().filter(|_| slope.is_hurwitz()) {
            let found = self.critical_step(part, &work_left);
            let (Ok(step) | Err(step)) = found;
            if step < critical {
                critical = step;
                is_located = found.is_ok();
            }
        }
        if critical == 0.0 && !is_located {
            return None;
        }
        let mut rates = vec![[0.0, f64::from(self.order()) * slope.rightmost()]];
        rates.extend((critical > 0.0).then_some([critical, 0.0]));
        let overshooting = 1.0 / parts.iter().map(|part| part.slope_size).fold(1e-100, f64::max);
        let mut alpha = if critical > 0.0 { critical } else { TABLE_START * overshooting };
        while rates.len() < CLOSE_ENTRIES || alpha < TABLE_END * overshooting {
            alpha *= if rates.len() < CLOSE_ENTRIES { CLOSE_SPACING } else { WIDE_SPACING };
            let mut fastest = f64::NEG_INFINITY;
            for part in parts {
                fastest = fastest.max(self.at(part, alpha, |moment| moment.log_growth())?);
            }
            rates.push([alpha, fastest / alpha]);
        }
        Some(Growth { critical, is_located, order: self.order(), rates })
    }
}

/// If e ← (I + αA)e, the products eᵢeⱼ with i ≥ j take a step of the same form. This is its matrix.
fn slope_of_products(a: &Matrix, alpha: f64) -> Matrix {
    let pairs: Vec<(usize, usize)> = triangle::places(a.nrows()).collect();
    Matrix::from_fn(pairs.len(), pairs.len(), |row, column| {
        let ((i, j), (k, l)) = (pairs[row], pairs[column]);
        let term = |k, l| a[(i, k)] * f64::from(j == l) + f64::from(i == k) * a[(j, l)] + alpha * a[(i, k)] * a[(j, l)];
        if k == l { term(k, l) } else { term(k, l) + term(l, k) }
    })
}
