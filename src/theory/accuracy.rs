//! How well θ* and the limits are known where they are integrals over continuous noise: by doing the work again with
//! a coarser rule. The finer rule is nearly always much closer to the truth than the two are to each other.

use super::{Limits, Obstacle, Slope, limits};
use crate::math::{Rows, largest};
use crate::method::Rule;
use crate::problem::Problem;
use serde::{Deserialize, Serialize};

/// Limits that are known less well than this share are withheld.
const WORST: f64 = 0.01;

/// No sum over hundreds of nodes is claimed to be better than this share, however well the two rules agree.
const ROUNDING: f64 = 1e-12;

/// A value within this many of its own errors cannot be told from zero.
const MARGIN: f64 = 4.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Accuracy {
    /// The largest error in a coordinate of θ*. Infinite if the coarser rule finds none.
    pub theta_star: f64,
    /// The largest error in a limit, as a share of its size. Absent if there are no limits.
    pub limits: Option<f64>,
}

/// `None` if nothing was integrated. Also clears the `found` limits of what is only the rule's error, or withholds them.
pub(super) fn judge(problem: &Problem, rule: &Rule, found: &mut Result<Limits, Obstacle>) -> Option<Accuracy> {
    let draws = problem.model.draws().filter(|_| problem.has_root())?;
    let coarse = Problem::new(draws.coarser(&problem.theta_star)?);
    let moves = problem.theta_star.iter().zip(&coarse.theta_star).map(|(fine, coarse)| fine - coarse);
    let moved = if coarse.has_root() { largest(&moves.collect::<Vec<_>>()) } else { f64::INFINITY };
    let mut size = largest(&problem.theta_star);
    let mut error = None;
    if let Ok(fine) = found {
        size = size.max(largest(&fine.sigma_pr.concat()).sqrt());
        error =
            limits(&coarse, Slope::of(&coarse).as_ref(), rule).ok().map(|coarse| compare(fine, &coarse).max(ROUNDING));
        error = error.filter(|&error| error <= WORST);
        if error.is_none() {
            *found = Err(Obstacle::Integration);
        }
    }
    Some(Accuracy { theta_star: moved.max(ROUNDING * size), limits: error })
}

/// The largest difference, as a share of its entry's natural size.
fn compare(fine: &mut Limits, coarse: &Limits) -> f64 {
    let mut worst: f64 = 0.0;
    let mut note =
        |difference: f64, size: f64| worst = worst.max(if difference == 0.0 { 0.0 } else { difference / size });
    let covariances: [(&Rows, &Rows); 3] = [
        (&fine.sigma_w, &coarse.sigma_w),
        (&fine.sigma_pr, &coarse.sigma_pr),
        (&fine.sigma_alpha, &coarse.sigma_alpha),
    ];
    for (fine, coarse) in covariances {
        for (i, j) in crate::math::triangle::places(fine.len()) {
            note((fine[i][j] - coarse[i][j]).abs(), (fine[i][i] * fine[j][j]).sqrt());
        }
    }
    for (i, (bias, other)) in fine.bias_per_step.iter().zip(&coarse.bias_per_step).enumerate() {
        // A bias may well be zero, so it is measured against the noise's own push, which has the same units.
        note((bias - other).abs(), bias.abs().max(fine.sigma_w[i][i].sqrt()));
    }
    let vectors = [
        (&mut fine.upsilon, &coarse.upsilon),
        (&mut fine.bias_per_step, &coarse.bias_per_step),
        (&mut fine.bias_memory, &coarse.bias_memory),
        (&mut fine.bias_curvature, &coarse.bias_curvature),
    ];
    for (value, other) in vectors.into_iter().flat_map(|(fine, coarse)| fine.iter_mut().zip(coarse)) {
        if value.abs() <= MARGIN * (*value - other).abs() {
            *value = 0.0;
        }
    }
    worst
}
