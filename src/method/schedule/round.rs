//! The step sizes of a round. A power or a cosine for each step would cost as much as the simulation itself.

use super::Schedule;
use crate::math::span::Span;
use crate::math::steps::ROUND;
use crate::math::{add_parts, largest};
use std::sync::LazyLock;

/// The steps of a round at which α is worked out: near the Chebyshev points.
const NODES: [f64; 8] = [0.0, 3.0, 12.0, 24.0, 39.0, 51.0, 60.0, 63.0];

/// If α strays by less than its size on a disc of this radius, the polynomial through the nodes is right to rounding.
const RADIUS: f64 = 2048.0;

/// For each node, the polynomial that is 1 there and 0 at the others, at each step of a round.
static BASIS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let polynomial = |node: f64, step: f64| {
        NODES.iter().filter(|&&other| other != node).map(|other| (step - other) / (node - other)).product()
    };
    NODES.into_iter().flat_map(|node| (0..ROUND).map(move |step| polynomial(node, step as f64))).collect()
});

impl Schedule {
    /// α at `first` and the following steps. Past the horizon it is 0, or goes on as before.
    pub fn round(&self, first: u64) -> [f64; ROUND] {
        if let Some(law) = self.power_law_from(first) {
            return law.round(first);
        }
        let last = first + ROUND as u64 - 1;
        let sizes = self.over(Span::between(first as f64, last as f64, RADIUS));
        if !(last <= self.horizon() && sizes.reach <= largest(&[sizes.centre])) {
            let size = |n: u64| if n <= self.horizon() { self.at(n as f64) } else { 0.0 };
            return std::array::from_fn(|step| size(first + step as u64));
        }
        // Taking the changes from the middle keeps a constant step exact.
        let changes: [_; NODES.len()] = std::array::from_fn(|k| (k, self.at(first as f64 + NODES[k]) - sizes.centre));
        let mut alphas = [sizes.centre; ROUND];
        add_parts(&mut alphas, 1.0, &changes, &BASIS, ROUND);
        alphas
    }
}
