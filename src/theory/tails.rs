//! How the second and fourth moments grow or shrink at a given step size, and the critical steps between the two.

use super::recursion::{Group, Order};
use super::{Drive, Slope, limits::each_innovation};
use crate::math::inexact;
use crate::math::{Matrix, Rows, add_scaled, dot, from_rows, to_rows};
use crate::method::Rule;
use crate::problem::Problem;
use crate::problem::linearized::Linearized;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::cell::Cell;

/// The most multiplications in one step of the second moment. The fourth only guards intervals, so it gets fewer.
const MOST_SECOND_WORK: f64 = 4e6;
const MOST_FOURTH_WORK: f64 = 2e4;

/// Below the critical step the rate is taken as a straight line, unless it is found to be slower at these shares of that
/// step. It is where the chain lingers in states that leave some direction alone: longer steps then gain nothing.
const SHARES_BELOW_CRITICAL: [f64; 4] = [0.06, 0.12, 0.25, 0.5];

/// Above it, growth is tabulated at steps this far apart: closely for the first few entries, where it bends the most.
const CLOSE_SPACING: f64 = 1.6;
const CLOSE_ENTRIES: usize = 2;
const WIDE_SPACING: f64 = 3.0;

/// The table's ends, as multiples of the step at which a state overshoots. It starts at the critical step if there is
/// one. Past its end the factor grows as a power of the step.
const TABLE_START: f64 = 0.01;
const TABLE_END: f64 = 10.0;

/// The most multiplications in the search for a critical step.
const SEARCH_WORK: f64 = 2e9;

const RULE_NOT_LINEAR: &str = "This rule is not linear in the field, so it has no critical step.";
const TOO_LARGE: &str = "This model is too large for its critical step to be found in reasonable time.";
const UNRESOLVED: &str = "The critical step could not be found: rounding hides whether the mean square shrinks.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tails {
    pub second: Growth,
    /// Absent where the dimension makes it too costly, or draws scatter the slope.
    pub fourth: Option<Growth>,
    /// E‖W‖² and E‖W‖⁴ of the martingale noise (48), after the rule's steady gain.
    pub noise_moments: [f64; 2],
    pub a_star: Rows,
    pub drive: Drive,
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
    /// The least log factor. Momentum's step has the determinant β in each coordinate, so it cannot forget any faster.
    floor: f64,
}

impl Growth {
    /// `attracts` says whether small steps shrink the moment.
    fn new(order: Order, groups: &[Group], drive: &Drive, attracts: bool) -> Option<Self> {
        let work_left = Cell::new(SEARCH_WORK);
        let mut critical = if attracts { f64::INFINITY } else { 0.0 };
        let mut is_located = true;
        for group in groups.iter().filter(|_| attracts) {
            let found = group.critical_step(order, &work_left);
            let (Ok(step) | Err(step)) = found;
            if step < critical {
                critical = step;
                is_located = found.is_ok();
            }
        }
        if critical == 0.0 && !is_located {
            return None;
        }
        let power = f64::from(order as u32);
        let fastest_growth = |alpha: f64| {
            let mut growths = groups.iter().map(|group| group.moment(order, alpha, |moment| moment.log_growth()));
            growths.try_fold(f64::NEG_INFINITY, |fastest, growth| Some(fastest.max(growth?)))
        };
        let rate_at_zero = -power * drive.slowest_rate;
        let mut rates = vec![[0.0, rate_at_zero]];
        for share in SHARES_BELOW_CRITICAL.into_iter().filter(|_| critical > 0.0) {
            let alpha = share * critical;
            let estimate = fastest_growth(alpha).filter(|&growth| growth < 0.0).map(|growth| growth / alpha);
            rates.push([alpha, estimate.into_iter().fold(rate_at_zero * (1.0 - share), f64::max)]);
        }
        rates.extend((critical > 0.0).then_some([critical, 0.0]));
        let overshooting = 1.0 / groups.iter().map(|group| group.linear.slope_size).fold(1e-100, f64::max);
        let mut alpha = if critical > 0.0 { critical } else { TABLE_START * overshooting };
        let mut entries = 0;
        while entries < CLOSE_ENTRIES || alpha < TABLE_END * overshooting {
            alpha *= if entries < CLOSE_ENTRIES { CLOSE_SPACING } else { WIDE_SPACING };
            rates.push([alpha, fastest_growth(alpha)? / alpha]);
            entries += 1;
        }
        Some(Self { critical, is_located, order: order as u32, rates, floor: power / 2.0 * drive.carry.ln() })
    }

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
        let tabulated = match self.rates.get(next) {
            Some([to, next_rate]) => alpha * (rate + (next_rate - rate) * (alpha - from) / (to - from)),
            None => from * rate + f64::from(self.order) * (alpha / from).ln(),
        };
        // Like the rate, the floor gives way in a straight line towards the critical step.
        if alpha < self.critical { tabulated.max(self.floor * (1.0 - alpha / self.critical)) } else { tabulated }
    }
}

impl Tails {
    pub fn new(problem: &Problem) -> Result<Self, String> {
        Self::under(problem, &Rule::default())
    }

    pub fn under(problem: &Problem, rule: &Rule) -> Result<Self, String> {
        if !rule.is_linear() {
            return Err(RULE_NOT_LINEAR.into());
        }
        let mut linear = Cow::Borrowed(problem.linearized()?);
        let dim = linear.dim;
        let work = |linear: &Linearized, order: Order| {
            let lifting = ((dim + rule.memory(dim)) / dim).pow(order as u32);
            linear.work(order as u32) * lifting as f64
        };
        let slope = Slope::of(problem).filter(|slope| slope.rightmost().is_finite());
        let slope = slope.ok_or("The eigenvalues of A* could not be found.")?;
        let drive = Drive::new(&slope, rule).ok_or("A* is singular, so this rule is not defined.")?;
        if rule.divisor().is_slope() {
            let (zero, identity) = (Matrix::zeros(dim, dim), Matrix::identity(dim, dim));
            linear = Cow::Owned(linear.transformed(&zero, &from_rows(&drive.gain), &identity));
        }
        if work(&linear, Order::Second) > MOST_SECOND_WORK {
            return Err(TOO_LARGE.into());
        }
        let groups = Group::all(&linear, drive.carry);
        let attracts = slope.gain.is_some() && drive.attracts();
        let growth = |order| Growth::new(order, &groups, &drive, attracts);
        let has_fourth = work(&linear, Order::Fourth) <= MOST_FOURTH_WORK && !linear.has_scattered_slopes();
        Ok(Self {
            second: growth(Order::Second).ok_or(UNRESOLVED)?,
            fourth: has_fourth.then(|| growth(Order::Fourth)).flatten(),
            noise_moments: noise_moments(problem, &drive),
            a_star: to_rows(&slope.a_star),
            drive,
        })
    }

    /// The fourth moment's log factor. Where it was not computed it is bounded by the second's at three times the
    /// step, which is exact for scalar independent noise and small steps, and cautious for noise with memory. Where
    /// the second grows, that falls short, and four times its factor is taken, as for an error with no typical trend.
    pub fn fourth_growth(&self, alpha: f64) -> f64 {
        let second = self.second.at(alpha);
        let estimate = || (self.second.at(3.0 * alpha) / 1.5).max(2.0 * second).max(4.0 * second);
        self.fourth.as_ref().map_or_else(estimate, |fourth| fourth.at(alpha))
    }

    /// The factor by which a step adds the noise to the error, in a recursion that forgets as `second` does. It is the
    /// step itself, or less where momentum swings: the error then lasts longer, and yet is no larger.
    pub fn intake(&self, alpha: f64) -> f64 {
        let unhindered = alpha * self.second.rate_at_zero();
        if unhindered < self.second.floor { alpha * (self.second.floor / unhindered).sqrt() } else { alpha }
    }
}

fn noise_moments(problem: &Problem, drive: &Drive) -> [f64; 2] {
    let noise = problem.noise();
    let mut moments = [0.0; 2];
    let mut add = |chance: f64, w: Vec<f64>| {
        let square: f64 = drive.gain.iter().map(|row| dot(row, &w).powi(2)).sum();
        add_scaled(&mut moments, chance, &[square, square * square]);
    };
    if each_innovation(problem, &noise, &mut |chance, w| add(chance.value, inexact::cleaned(w))).is_err() {
        // A chain that never moves has nothing to predict its noise from.
        noise.iter().zip(&problem.mixing.law.of_state).for_each(|(g, &chance)| add(chance, inexact::values(g)));
    }
    let Some(drawn) = problem.long_run_spread().filter(|drawn| drawn.covariance.trace() > 0.0) else { return moments };
    let [second, fourth] = moments;
    // The gain is taken to leave the draws' kurtosis as it is.
    let drawn_second = drive.driven(&drawn.covariance).trace();
    let drawn_fourth = drawn.fourth_moment * (drawn_second / drawn.covariance.trace()).powi(2);
    // By Minkowski's inequality.
    [second + drawn_second, (fourth.powf(0.25) + drawn_fourth.powf(0.25)).powi(4)]
}
