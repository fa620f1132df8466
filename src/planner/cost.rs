//! How much work is done at a time. Costs are nominal nanoseconds: counted from the size of the work and never read
//! from a clock, so that the answers are the same on every machine.

use crate::theory::Theory;

/// One job: short enough that new settings never wait long for a worker.
pub const SLICE: f64 = 12e6;

/// A point of a sweep that would step for longer than this is given up.
pub const MOST_POINT_TIME: f64 = 1.5e8;

/// What a query may take unasked. Past this it pauses until the user says to go on.
pub const ALLOWANCE: f64 = 8e9;

/// Whether exact answers take longer than simulation.
pub fn is_heavy(theory: &Theory) -> bool {
    /// The size of the second moments at which the two take about as long.
    const WITH_LEAPS: usize = 600;
    /// A periodic chain's moments are never smooth enough to leap.
    const WITHOUT_LEAPS: usize = 50;
    let dim = theory.theta_star.len();
    let moments = theory.states * (dim + theory.rule.memory(dim)).pow(2);
    !theory.has_light_moments && moments > if theory.period > 1 { WITHOUT_LEAPS } else { WITH_LEAPS }
}
