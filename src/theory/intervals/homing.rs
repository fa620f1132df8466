//! How fast the mean field brings a scout back to θ*.

use super::Judged;
use super::party::{Party, farthest_first, square};
use crate::math::mixing::Mixing;
use crate::math::{Rows, add_scaled, dot, norm};
use crate::model::Model;

/// A scout has strayed beyond this many times the variance, where no normal law reaches.
const STRAYED: f64 = 36.0;

/// The shares of a stray's distance from θ* at which the field is tried.
const WAYPOINTS: [f64; 4] = [1.0, 0.75, 0.5, 0.25];

/// The most values of the field to work out, and the most nominal nanoseconds for them, since the page waits.
const MOST_EVALUATIONS: usize = 10_000;
const MOST_TIME: f64 = 2e7;

/// For each scout, the least speed on its straight way back, per unit of step and under the rule's steady `gain`.
/// That is 0 behind a barrier, and no
/// limit for one that has not strayed. Strays that there is no time for are taken to be stuck.
pub fn speeds(model: &dyn Model, theta_star: &[f64], gain: &Rows, party: &Party) -> Vec<f64> {
    let offsets = party.offsets(Judged::Iterate);
    let squares: Vec<f64> = offsets.iter().map(|offset| square(offset)).collect();
    let ordinary = party.scouts.iter().zip(&offsets).filter(|(scout, offset)| scout.is_ordinary(offset));
    let variance: f64 = ordinary.map(|(scout, offset)| scout.weight * square(offset)).sum();
    let evaluations = MOST_EVALUATIONS.min((MOST_TIME / model.field_time()) as usize);
    let affordable = evaluations / (WAYPOINTS.len() * party.mixing.chain.states());
    let mut speeds = vec![f64::INFINITY; squares.len()];
    let strays = farthest_first(&squares).into_iter().take_while(|&index| squares[index] > STRAYED * variance);
    for (rank, index) in strays.enumerate() {
        let mut error = party.theta(&party.scouts[index]).to_vec();
        add_scaled(&mut error, -1.0, theta_star);
        let inward_speed = |share: f64| {
            let mut theta = theta_star.to_vec();
            add_scaled(&mut theta, share, &error);
            let field = mean_field(model, &party.mixing, &theta);
            let velocity: Vec<f64> = gain.iter().map(|row| dot(row, &field)).collect();
            (-dot(&velocity, &error) / norm(&error)).max(0.0)
        };
        let is_tried = rank < affordable && squares[index].is_finite();
        speeds[index] = if is_tried { WAYPOINTS.map(inward_speed).into_iter().fold(f64::MAX, f64::min) } else { 0.0 };
    }
    speeds
}

fn mean_field(model: &dyn Model, at_root: &Mixing, theta: &[f64]) -> Vec<f64> {
    let at_theta = model.has_feedback().then(|| Mixing::new(model.chain(theta)));
    let mut mean = vec![0.0; theta.len()];
    for (state, &chance) in at_theta.as_ref().unwrap_or(at_root).law.of_state.iter().enumerate() {
        add_scaled(&mut mean, chance, &model.field(theta, state));
    }
    mean
}
