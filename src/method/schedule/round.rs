//! The step sizes of a round. A power or a cosine for each step would cost as much as the simulation itself.

use super::Schedule;
use crate::math::add_parts;
use crate::math::span::Span;
use crate::math::steps::ROUND;
use std::cell::Cell;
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

/// Steps are first tested for smoothness in blocks of this many, on a fixed grid.
const BLOCK: u64 = 1024;

/// The last block that was tested, and whether it is smooth. It is no part of a schedule's value.
#[derive(Clone, Debug, Default)]
pub(super) struct LastBlock(Cell<Option<(u64, bool)>>);

impl PartialEq for LastBlock {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Schedule {
    /// Whether the rounds from step `first` to `last` may be interpolated.
    fn is_nearly_polynomial(&self, first: u64, last: u64) -> bool {
        let sizes = self.over(Span::between(first as f64, last as f64, RADIUS + (last - first) as f64 / 2.0));
        last <= self.horizon() && sizes.reach <= sizes.centre.abs()
    }

    fn lies_in_smooth_block(&self, first: u64, last: u64) -> bool {
        let block = first.saturating_sub(1) / BLOCK;
        let known = self.last_block.0.get().filter(|(known, _)| *known == block);
        let test = || self.is_nearly_polynomial(block * BLOCK + 1, (block + 1) * BLOCK);
        let is_smooth = known.map_or_else(test, |(_, is_smooth)| is_smooth);
        self.last_block.0.set(Some((block, is_smooth)));
        is_smooth && last <= (block + 1) * BLOCK
    }

    /// α at `first` and the following steps. Past the horizon it is 0, or goes on as before.
    pub fn round(&self, first: u64) -> [f64; ROUND] {
        if let Some(law) = self.power_law_from(first) {
            return law.round(first);
        }
        let last = first + ROUND as u64 - 1;
        if !self.lies_in_smooth_block(first, last) && !self.is_nearly_polynomial(first, last) {
            let size = |n: u64| if n <= self.horizon() { self.at(n as f64) } else { 0.0 };
            return std::array::from_fn(|step| size(first + step as u64));
        }
        // Taking the changes from the first step keeps a constant step exact.
        let base = self.at(first as f64);
        let changes: [_; NODES.len() - 1] =
            std::array::from_fn(|k| (k + 1, self.at(first as f64 + NODES[k + 1]) - base));
        let mut alphas = [base; ROUND];
        add_parts(&mut alphas, 1.0, &changes, &BASIS, ROUND);
        alphas
    }
}
