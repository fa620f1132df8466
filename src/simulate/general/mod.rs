//! The kernel for any field, noise, rule and weights. It turns a cohort's records into a tile, with one run in each
//! lane, takes the steps there, and turns the tile back.

mod check;
pub(super) mod linear;
mod small;

pub use check::check_rule;

use super::kernel::{Cohort, Kernel, Layout};
use super::noise::Noise;
use super::segment::Segment;
use crate::math::Matrix;
use crate::math::vector::{Lanes, PAIRS, both, by_run, by_run_mut};
use crate::method::Rule;
use crate::method::rule::{Divisor, Steer, Steering, stepped};
use crate::model::Form;
use crate::model::family::batch::{Batched, Fused, Tile, TileField};
use crate::problem::Problem;
use crate::unrolled;
use bytemuck::{cast_slice, cast_slice_mut, zeroed_vec};
use linear::{MatrixField, TemporalField};
use wide::f64x2;

/// Nominal nanoseconds to move one coordinate of one run and add it to its sum.
const MOVE_TIME: f64 = 0.25;

/// The same to look up one entry of the slope.
const SLOPE_ENTRY_TIME: f64 = 0.4;

/// Gives A*, for a rule that needs it.
type SlopeAtRoot<'a> = &'a dyn Fn() -> Option<Matrix>;

/// A field that gives all that a rule needs, and the nominal nanoseconds for that.
struct Field<'a> {
    tiled: Box<dyn TileField + 'a>,
    time: f64,
}

impl<'a> Field<'a> {
    /// For a linear model with no draws beside its chain, as a function of θ − `about`.
    fn on_chain(problem: &Problem, about: &[f64], rule: &Rule) -> Self {
        let dim = problem.dim();
        let (tiled, time): (Box<dyn TileField>, f64) = match (small::field(problem, about), problem.model.form()) {
            (Some(tiled), _) => (tiled, small::time(dim)),
            (_, Form::Temporal(model)) => (Box::new(TemporalField::new(model, about)), TemporalField::time(dim)),
            _ => (Box::new(MatrixField::new(problem, about)), MatrixField::time(dim)),
        };
        Self { tiled, time: time + SLOPE_ENTRY_TIME * rule.slope_entries(dim) as f64 }
    }

    /// Where `check_rule` finds no slope, that stays zero.
    fn of_model(model: &'a dyn Batched, rule: &Rule, dim: usize) -> Self {
        match (rule.slope_entries(dim) > 0).then(|| model.sloped_field()) {
            // The slope along each coordinate costs about what the field does.
            Some(Ok(tiled)) => Self { tiled, time: model.step_time() * (1 + dim) as f64 },
            _ => Self { tiled: model.tile_field(), time: model.step_time() },
        }
    }
}

pub struct General<'a> {
    field: Box<dyn TileField + 'a>,
    /// Nominal nanoseconds for the field and the rule.
    direction_time: f64,
    rule: Box<dyn Steer>,
    /// A fast path that stands in for the field and the rule, on the same tile.
    fused: Option<&'a dyn Fused>,
    /// What is added to a record's error to give the point at which the field is evaluated.
    origin: Vec<f64>,
    tile: Tile,
    /// The segment's own part of the weighted sum.
    sum: Vec<Lanes>,
    rule_memory: Vec<Lanes>,
}

impl<'a> General<'a> {
    pub fn new(problem: &'a Problem, rule: &Rule) -> Self {
        let dim = problem.dim();
        let a_star = || problem.a_star();
        let (field, about) = match problem.model.form() {
            Form::Nonlinear(model) => (Field::of_model(model, rule, dim), vec![0.0; dim]),
            Form::Drawn(model) => (Field::of_model(model, rule, dim), model.tile_zero()),
            Form::Affine(_) | Form::Temporal(_) => {
                // As a function of the error, a linear field keeps its digits however small that gets. But where f is
                // zero it then leaves rounding, which a rule that divides by the size of f would blow up to a whole step.
                let about =
                    if rule.divisor() == Divisor::FieldSize { vec![0.0; dim] } else { problem.theta_star.clone() };
                (Field::on_chain(problem, &about, rule), about)
            }
        };
        let origin = problem.theta_star.iter().zip(about).map(|(star, about)| star - about).collect();
        Self::of_field(field, rule, origin, &a_star)
    }

    /// For records that hold θ − `origin`.
    pub fn nonlinear(model: &'a dyn Batched, rule: &Rule, origin: Vec<f64>, a_star: SlopeAtRoot) -> Self {
        Self::of_field(Field::of_model(model, rule, origin.len()), rule, origin, a_star)
    }

    fn of_field(Field { tiled: field, time }: Field<'a>, rule: &Rule, origin: Vec<f64>, a_star: SlopeAtRoot) -> Self {
        let dim = origin.len();
        let tile = Tile {
            pairs: 0,
            theta: zeroed_vec(dim),
            field: zeroed_vec(dim),
            slope: zeroed_vec(rule.slope_entries(dim)),
            memory: zeroed_vec(field.memory()),
        };
        Self {
            field,
            direction_time: time + rule.time(dim),
            rule: rule.start(dim, a_star),
            fused: None,
            origin,
            tile,
            sum: zeroed_vec(dim),
            rule_memory: zeroed_vec(rule.memory(dim)),
        }
    }

    /// For the plain rule only.
    pub(super) fn with_fused(self, fused: &'a dyn Fused) -> Self {
        Self { fused: Some(fused), ..self }
    }

    /// Takes up to a tile of runs through a segment. `noise` has what `TileField::evaluate` takes, for each place of
    /// the round.
    pub fn take_steps(&mut self, cohort: &mut Cohort, noise: &[Lanes], segment: &Segment) {
        self.load(cohort.records);
        let steps = || segment.steps.clone();
        let per_step = noise.len() / cohort.alphas.len();
        if let Some(fused) = self.fused {
            let fades = if segment.is_uniform { &[] } else { &segment.fades[steps()] };
            let noise = &noise[segment.steps.start * per_step..segment.steps.end * per_step];
            fused.take_plain_steps(&mut self.tile, &mut self.sum, &cohort.alphas[steps()], fades, noise);
        } else {
            for place in steps() {
                let noise = &noise[place * per_step..][..per_step];
                self.step(segment.n(place), cohort.alphas[place], segment.weights[place], noise);
            }
        }
        self.field.mark_undefined(&mut self.tile);
        self.store(cohort.records, segment);
    }

    fn step(&mut self, n: u64, alpha: f64, weight: f64, noise: &[Lanes]) {
        self.field.evaluate(&mut self.tile, noise);
        let Tile { pairs, theta, field, slope, .. } = &mut self.tile;
        let direction = self.rule.steer(Steering { n, pairs: *pairs, field, slope, memory: &mut self.rule_memory });
        move_and_add(theta, &mut self.sum, direction, *pairs, alpha, weight);
    }

    fn load(&mut self, records: &[f64x2]) {
        let layout = self.layout();
        layout.read_memory(records, self.tile.memory.iter_mut().chain(&mut self.rule_memory));
        let records = cast_slice::<_, f64>(records).chunks_exact(2 * layout.width);
        self.tile.pairs = records.len().div_ceil(2);
        for (i, origin) in self.origin.iter().enumerate() {
            for (theta, record) in by_run_mut(&mut self.tile.theta[i]).iter_mut().zip(records.clone()) {
                *theta = record[i] + origin;
            }
            self.sum[i] = [f64x2::ZERO; PAIRS];
        }
    }

    fn store(&self, records: &mut [f64x2], segment: &Segment) {
        let layout = self.layout();
        layout.write_memory(records, self.tile.memory.iter().chain(&self.rule_memory));
        let records: &mut [f64] = cast_slice_mut(records);
        let total_weight = segment.total_weight();
        for (i, origin) in self.origin.iter().enumerate() {
            let reached = by_run(&self.tile.theta[i]).iter().zip(by_run(&self.sum[i]));
            for ((theta, added), record) in reached.zip(records.chunks_exact_mut(2 * layout.width)) {
                record[i] = theta - origin;
                let sum = &mut record[layout.sum_at() + i];
                *sum = *sum * segment.carry + (added - origin * total_weight);
            }
        }
    }
}

/// Moves θ along the rule's direction, and adds it to the sum. A turn of the loop would cost as much as one vector's
/// work, so it takes four, even if the last few hold no runs. Inlined, it would lose its registers to the caller.
#[inline(never)]
fn move_and_add(theta: &mut [Lanes], sum: &mut [Lanes], direction: &[Lanes], pairs: usize, alpha: f64, weight: f64) {
    let alpha = both(alpha);
    let weight = both(weight);
    let fours = pairs.min(PAIRS).div_ceil(4);
    for ((theta, sum), direction) in theta.iter_mut().zip(sum).zip(direction) {
        let theta = theta.as_chunks_mut::<4>().0;
        let sum = sum.as_chunks_mut::<4>().0;
        let direction = direction.as_chunks::<4>().0;
        for four in 0..fours {
            unrolled!(k < 4 => {
                theta[four][k] = stepped(theta[four][k], alpha, direction[four][k]);
                sum[four][k] += weight * theta[four][k];
            });
        }
    }
}

impl Kernel for General<'_> {
    fn layout(&self) -> Layout {
        Layout::new(self.origin.len(), self.tile.memory.len() + self.rule_memory.len())
    }

    fn step_time(&self) -> f64 {
        let moved = if self.fused.is_some() { 0 } else { self.origin.len() };
        self.direction_time + MOVE_TIME * moved as f64
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, segment: &Segment) {
        let numbers = noise.numbers();
        cohorts.iter_mut().for_each(|cohort| self.take_steps(cohort, numbers, segment));
    }
}
