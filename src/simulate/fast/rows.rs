//! Regression on the rows of a table: a step is a scalar product and a scaled sum for each row of its batch. Two runs
//! are taken together, so that their scores fill one vector.

use super::{fade_sums, pack, records};
use crate::math::exponential::VectorExp;
use crate::math::vector::{Lanes, PAIRS, both, held, indices};
use crate::model::family::regression::{Loss, Regression};
use crate::problem::Problem;
use crate::simulate::kernel::{Cohort, Kernel, Layout};
use crate::simulate::noise::Noise;
use crate::simulate::segment::Segment;
use crate::unrolled;
use wide::f64x2;

/// The error and its sum.
type Record<const P: usize> = [[[f64x2; P]; 1]; 2];

/// For dimensions up to 2`P`.
pub struct Rows<'a, const P: usize> {
    features: &'a [[f64x2; P]],
    /// As `Regression::padded` gives them.
    offsets: &'a [f64x2],
    is_logistic: bool,
    /// The ridge on each coordinate, and θ*; unless there is no ridge.
    ridge: Option<[[f64x2; P]; 2]>,
    /// For each row of the batch, each run's residual.
    residuals: Vec<Lanes>,
}

/// The first lanes of two vectors, and their second lanes.
#[inline(always)]
fn by_lane(first: f64x2, second: f64x2) -> [f64x2; 2] {
    let ([a, b], [c, d]) = (first.to_array(), second.to_array());
    [[a, c].into(), [b, d].into()]
}

impl<'a, const P: usize> Rows<'a, P> {
    pub fn new(problem: &Problem, model: &'a Regression) -> Self {
        let design = &model.design;
        let (features, offsets) = model.padded(P);
        let mut ridge = [[f64x2::ZERO; P]; 2];
        pack(&mut ridge[0], &(0..design.dim).map(|i| design.ridge_on(i)).collect::<Vec<_>>());
        pack(&mut ridge[1], &problem.theta_star);
        Self {
            features: features.as_chunks().0,
            offsets,
            is_logistic: design.loss == Loss::Logistic,
            ridge: (design.ridge > 0.0).then_some(ridge),
            residuals: bytemuck::zeroed_vec(model.sampling.batch),
        }
    }

    /// Each loop is a function that is never inlined, so that a browser gives it all the registers.
    #[inline(never)]
    fn find_residuals(&mut self, pairs: &[[Record<P>; 2]], rows: &Lanes, place_in_batch: usize) {
        let offsets = &self.offsets[..self.features.len()];
        let residuals = &mut self.residuals[place_in_batch];
        let mut targets = [f64x2::ZERO; PAIRS];
        let width = pairs.len().min(PAIRS);
        for pair in 0..width {
            let [first, second] = indices(rows[pair]);
            let features = [&self.features[first], &self.features[second]];
            let errors = [&pairs[pair][0][0][0], &pairs[pair][1][0][0]];
            let mut parts = [features[0][0] * errors[0][0], features[1][0] * errors[1][0]];
            unrolled!(p < P - 1 => unrolled!(run < 2 => parts[run] += features[run][p + 1] * errors[run][p + 1]));
            let [even, odd] = by_lane(parts[0], parts[1]);
            let [less_score, target] = by_lane(offsets[first], offsets[second]);
            residuals[pair] = less_score - (even + odd);
            targets[pair] = target;
        }
        if self.is_logistic {
            apply_logistic(&mut residuals[..width], &targets);
        }
    }

    /// The last row of a batch also adds the error to its sum.
    #[inline(never)]
    fn step<const IS_LAST: bool>(&self, pairs: &mut [[Record<P>; 2]], rows: &Lanes, residuals: &Lanes, gain: f64) {
        let gain = both(gain);
        for pair in 0..pairs.len().min(PAIRS) {
            let rows = indices(rows[pair]);
            let gains = by_lane(gain * residuals[pair], gain * residuals[pair]);
            unrolled!(run < 2 => {
                let [[error], [sum]] = &mut pairs[pair][run];
                let features = &self.features[rows[run]];
                unrolled!(p < P => {
                    error[p] += gains[run] * features[p];
                    if IS_LAST {
                        sum[p] += error[p];
                    }
                });
            });
        }
    }

    #[inline(never)]
    fn shrink(records: &mut [Record<P>], [ridge, root]: &[[f64x2; P]; 2], alpha: f64) {
        let alpha = both(alpha);
        for [[error], _] in records {
            unrolled!(p < P => error[p] -= alpha * ridge[p] * (root[p] + error[p]));
        }
    }

    fn take_steps(&mut self, records: &mut [Record<P>], alphas: &[f64], numbers: &[Lanes], segment: &Segment) {
        let batch = self.residuals.len();
        for place in segment.steps.clone() {
            let rows = &numbers[place * (1 + batch) + 1..][..batch];
            rows.iter().enumerate().for_each(|(index, rows)| self.find_residuals(records.as_chunks().0, rows, index));
            if !segment.is_uniform {
                fade_sums(records, segment.fades[place]);
            }
            if let Some(ridge) = &self.ridge {
                Self::shrink(records, ridge, alphas[place]);
            }
            for (index, (rows, residuals)) in rows.iter().zip(&self.residuals).enumerate() {
                let step = if index + 1 == batch { Self::step::<true> } else { Self::step::<false> };
                step(self, records.as_chunks_mut().0, rows, residuals, alphas[place] / batch as f64);
            }
        }
    }
}

/// Replaces each negated score by its row's target less the logistic function of the score.
#[inline(never)]
fn apply_logistic(residuals: &mut [f64x2], targets: &Lanes) {
    let exponential = VectorExp::default();
    let half = held(0.5);
    for (residual, &target) in residuals.iter_mut().zip(targets) {
        *residual = target - half + half * exponential.tanh(half * *residual);
    }
}

impl<const P: usize> Kernel for Rows<'_, P> {
    fn layout(&self) -> Layout {
        Layout::new(2 * P, 0)
    }

    fn step_time(&self) -> f64 {
        self.residuals.len() as f64 * (0.8 + 0.7 * P as f64 + if self.is_logistic { 2.0 } else { 0.0 })
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, segment: &Segment) {
        let numbers = noise.numbers();
        for cohort in cohorts {
            let records = records::<P, 1, 2>(cohort.records);
            if records.len().is_multiple_of(2) {
                self.take_steps(records, cohort.alphas, numbers, segment);
                continue;
            }
            // An odd last run is paired with a copy of another.
            let mut paired = [&*records, &records[..1]].concat();
            self.take_steps(&mut paired, cohort.alphas, numbers, segment);
            records.copy_from_slice(&paired[..records.len()]);
        }
    }
}
