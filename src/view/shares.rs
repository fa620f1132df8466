//! The final average's exact mean squared error, split into what the start, the bias and the variance each add.
//!
//! The bias and the variance are those of runs that begin at θ*. Whatever else there is comes from the start.

use super::scene::Scene;
use crate::exact::Mode;
use crate::experiment::{Estimate, Experiment, Setup};
use crate::planner::query::Query;
use crate::planner::results::Urgency;

#[derive(Clone, Copy, PartialEq)]
pub enum Share {
    Start,
    Bias,
    Variance,
}

/// The part that is over half of `error`, if one is and its numbers have arrived.
pub fn leader(scene: &Scene, error: &Estimate) -> Option<Share> {
    let setup = Setup { centre: Vec::new(), spread: 0.0, at: vec![scene.horizon()], ..scene.setup.clone() };
    let experiment = Experiment::new(&scene.scenario, setup);
    let query = Query::Exact { experiment, steps: vec![scene.schedule().clone()], mode: Mode::Full };
    let answers = scene.ask(query, Urgency::Immediate).ok()?.pop()?;
    let from_root = answers.last()?.average.as_ref()?;
    let share = |log10: f64| 10f64.powf(log10 - error.log10_mse);
    let shares = [
        (Share::Start, 1.0 - share(from_root.log10_mse)),
        (Share::Bias, share(2.0 * from_root.log10_bias)),
        (Share::Variance, share(from_root.log10_variance)),
    ];
    // A start may offset the bias, and then two parts can each exceed half.
    let (leader, largest) = shares.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (largest > 0.5).then_some(leader)
}
