//! Whether steps overshoot, so that a swing of the mean which had died away would grow again.
//!
//! A leap sees only what is in the moments, and damps whatever swings quickly. That is right while α falls. Once α has
//! risen, a leap could glide on along a balance that plain steps would leave.

use super::lift::{Lift, StepMap};
use crate::math::add_parts;
use crate::math::eigenvalues::modulus;
use crate::math::krylov::outer_eigenvalues;

/// This many steps find every eigenvalue of a small model, and the outermost of a large one.
const PROBING_STEPS: usize = 24;

/// Growth of less than this share a step is the rounding of none, as where α = 0 on a periodic chain.
const ROUNDING: f64 = 1e-12;

/// The log of the factor by which the fastest swing of E[z] grows in a step of `alpha`. Zero if none grows.
pub fn swing_growth(lift: &Lift, alpha: f64) -> f64 {
    let dim = lift.dim();
    let outline = lift.outline();
    let map = StepMap::new(lift, alpha);
    let mut arrived = vec![0.0; dim];
    let mut change_in_a_step = |mean: &[f64]| {
        let mut change = vec![0.0; mean.len()];
        for state in map.states.iter() {
            state.gather(dim, &mut arrived, mean, dim);
            state.add_product(dim, &mut change[state.class * dim..][..dim], map.factor, &arrived, 1);
        }
        for (change, flows) in change.chunks_mut(dim).zip(&outline.class_flows) {
            add_parts(change, 1.0, flows, mean, dim);
        }
        change
    };
    // Any start will do that shares no symmetry with the model.
    let start = (1..=outline.classes() * dim).map(|k| ((k * k) as f64).sin()).collect();
    let changes = outer_eigenvalues(&mut change_in_a_step, start, PROBING_STEPS).unwrap_or_default();
    // A mode that grows without swinging back is smooth, and a leap follows it.
    let swings = changes.into_iter().filter(|change| change.re < 0.0);
    swings.map(|change| modulus(1.0 + change).ln()).filter(|&growth| growth > ROUNDING).fold(0.0, f64::max)
}
