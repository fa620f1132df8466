//! The step sizes of a round. A power or a cosine for each step would cost as much as the simulation itself.

use super::Schedule;
use crate::math::add_parts;
use crate::math::span::Span;
use crate::math::steps::ROUND;
use std::cell::Cell;
use std::sync::OnceLock;

/// A polynomial through α at a few steps of a round.
struct Interpolation {
    /// Near the Chebyshev points, and starting with 0.
    nodes: &'static [f64],
    /// If α strays by less than its size on a disc this far around a round, the polynomial is right to rounding.
    radius: f64,
    /// For each node, the polynomial that is 1 there and 0 at the others, at each step of a round.
    basis: OnceLock<Vec<f64>>,
}

const MOST_NODES: usize = 8;

static CLOSE: Interpolation =
    Interpolation { nodes: &[0.0, 3.0, 12.0, 24.0, 39.0, 51.0, 60.0, 63.0], radius: 2048.0, basis: OnceLock::new() };

/// For most of a long run, fewer nodes do.
static SPARSE: Interpolation =
    Interpolation { nodes: &[0.0, 9.0, 32.0, 54.0, 63.0], radius: 8192.0, basis: OnceLock::new() };

impl Interpolation {
    fn suits(&self, schedule: &Schedule, first: u64, last: u64) -> bool {
        let sizes = schedule.over(Span::between(first as f64, last as f64, self.radius + (last - first) as f64 / 2.0));
        last <= schedule.horizon() && sizes.reach <= sizes.centre.abs()
    }

    fn round(&self, schedule: &Schedule, first: f64) -> [f64; ROUND] {
        let polynomial = |node: f64, step: f64| {
            self.nodes.iter().filter(|&&other| other != node).map(|other| (step - other) / (node - other)).product()
        };
        let at_steps = |&node: &f64| (0..ROUND).map(move |step| polynomial(node, step as f64));
        let basis = self.basis.get_or_init(|| self.nodes.iter().flat_map(at_steps).collect());
        // Taking the changes from the first step keeps a constant step exact.
        let base = schedule.at(first);
        let mut changes = [(0, 0.0); MOST_NODES];
        for (k, node) in self.nodes.iter().enumerate().skip(1) {
            changes[k] = (k, schedule.at(first + node) - base);
        }
        let mut alphas = [base; ROUND];
        add_parts(&mut alphas, 1.0, &changes[1..self.nodes.len()], basis, ROUND);
        alphas
    }
}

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
    fn lies_in_smooth_block(&self, first: u64, last: u64) -> bool {
        let block = first.saturating_sub(1) / BLOCK;
        let known = self.last_block.0.get().filter(|(known, _)| *known == block);
        let test = || SPARSE.suits(self, block * BLOCK + 1, (block + 1) * BLOCK);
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
        if self.lies_in_smooth_block(first, last) {
            SPARSE.round(self, first as f64)
        } else if CLOSE.suits(self, first, last) {
            CLOSE.round(self, first as f64)
        } else {
            let size = |n: u64| if n <= self.horizon() { self.at(n as f64) } else { 0.0 };
            std::array::from_fn(|step| size(first + step as u64))
        }
    }
}
