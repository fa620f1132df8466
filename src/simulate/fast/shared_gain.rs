//! Zap on TD learning. The field is the temporal difference times a vector, and neither that vector nor the slope depends
//! on θ. So all the cohorts of a group, which see the same noise, share one estimate of the slope and one solve a step.
//!
//! The trace and the estimate are kept in the first cohort's records.

use crate::math::vector::{Lanes, both};
use crate::method::Rule;
use crate::method::rule::{Steer, Steering};
use crate::model::family::batch::{Tile, TileField};
use crate::model::family::temporal::Temporal;
use crate::problem::Problem;
use crate::simulate::general::linear::{Difference, TemporalField};
use crate::simulate::kernel::{Cohort, Kernel, Layout};
use crate::simulate::noise::Noise;
use crate::simulate::segment::Segment;
use crate::unrolled;
use bytemuck::zeroed_vec;
use wide::f64x2;

/// So many vectors of differences fit in registers.
const HELD: usize = 8;

pub struct SharedGain {
    field: TemporalField,
    rule: Box<dyn Steer>,
    shared_time: f64,
    /// It has no θ.
    tile: Tile,
    estimate: Vec<Lanes>,
    /// For each cohort, the error and then its sum.
    states: Vec<Lanes>,
}

impl SharedGain {
    pub fn new(problem: &Problem, model: &Temporal, rule: &Rule) -> Self {
        let dim = problem.dim();
        let field = TemporalField::new(model, &problem.theta_star);
        let (slope, memory) = (zeroed_vec(dim * dim), zeroed_vec(field.memory()));
        Self {
            field,
            rule: rule.start(dim, &|| None),
            shared_time: TemporalField::time(dim) + rule.time(dim),
            tile: Tile { pairs: 0, theta: Vec::new(), field: zeroed_vec(dim), slope, memory },
            estimate: zeroed_vec(rule.memory(dim)),
            states: Vec::new(),
        }
    }

    fn load(&mut self, cohorts: &[Cohort], carry: f64) {
        let (dim, layout) = (self.tile.field.len(), self.layout());
        self.tile.pairs = (cohorts[0].records.len() / layout.width).div_ceil(2);
        layout.read_memory(cohorts[0].records, self.tile.memory.iter_mut().chain(&mut self.estimate));
        self.states.resize(2 * dim * cohorts.len(), bytemuck::Zeroable::zeroed());
        for (cohort, state) in cohorts.iter().zip(self.states.chunks_exact_mut(2 * dim)) {
            for (index, lanes) in state.iter_mut().enumerate() {
                layout.read(cohort.records, index / dim * layout.sum_at() + index % dim, lanes);
            }
            state[dim..].as_flattened_mut().iter_mut().for_each(|sum| *sum *= both(carry));
        }
    }

    fn store(&self, cohorts: &mut [Cohort]) {
        let (dim, layout) = (self.tile.field.len(), self.layout());
        layout.write_memory(cohorts[0].records, self.tile.memory.iter().chain(&self.estimate));
        for (cohort, state) in cohorts.iter_mut().zip(self.states.chunks_exact(2 * dim)) {
            for (index, lanes) in state.iter().enumerate() {
                layout.write(cohort.records, index / dim * layout.sum_at() + index % dim, lanes);
            }
        }
    }
}

/// One step of one cohort, along `direction` times its temporal difference. Never inlined, so that a browser gives its
/// loops all the registers.
#[inline(never)]
fn take_step(
    state: &mut [Lanes],
    difference: &Difference,
    direction: &[Lanes],
    pairs: usize,
    [alpha, weight]: [f64; 2],
) {
    let (errors, sums) = state.split_at_mut(direction.len());
    for first in (0..pairs.min(difference.at_root.len())).step_by(HELD) {
        let first = first % difference.at_root.len() / HELD * HELD;
        let mut gains = [f64x2::ZERO; HELD];
        unrolled!(k < HELD => gains[k] = difference.at_root[first + k]);
        for (error, gradient) in errors.iter().zip(difference.gradient) {
            unrolled!(k < HELD => gains[k] += gradient[first + k] * error[first + k]);
        }
        unrolled!(k < HELD => gains[k] *= both(alpha));
        for ((error, sum), direction) in errors.iter_mut().zip(&mut *sums).zip(direction) {
            unrolled!(k < HELD => {
                error[first + k] += gains[k] * direction[first + k];
                sum[first + k] += both(weight) * error[first + k];
            });
        }
    }
}

impl Kernel for SharedGain {
    fn layout(&self) -> Layout {
        Layout::new(self.tile.field.len(), self.tile.memory.len() + self.estimate.len())
    }

    fn step_time(&self) -> f64 {
        0.4 * self.tile.field.len() as f64
    }

    fn shared_time(&self) -> f64 {
        self.shared_time
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, segment: &Segment) {
        self.load(cohorts, segment.carry);
        let states = noise.numbers();
        for place in segment.steps.clone() {
            let difference = self.field.factor(&mut self.tile, &states[place]);
            let Tile { pairs, field, slope, .. } = &mut self.tile;
            let pairs = *pairs;
            let runs = Steering { n: segment.n(place), pairs, field, slope, memory: &mut self.estimate };
            let direction = self.rule.steer(runs);
            for (cohort, state) in cohorts.iter().zip(self.states.chunks_exact_mut(2 * direction.len())) {
                take_step(state, &difference, direction, pairs, [cohort.alphas[place], segment.weights[place]]);
            }
        }
        self.store(cohorts);
    }
}
