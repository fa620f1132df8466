//! A table's field over a tile of runs.

use super::{Loss, Regression};
use crate::math::exponential::VectorExp;
use crate::math::vector::{Lanes, PAIRS, both, held, in_fours, indices};
use crate::model::family::batch::{Batched, Tile, TileField};
use bytemuck::zeroed_vec;
use wide::f64x2;

impl Batched for Regression {
    fn tile_field(&self) -> Box<dyn TileField + '_> {
        Box::new(RowField { model: self, gathered: zeroed_vec(self.design.dim), scores: [f64x2::ZERO; PAIRS] })
    }

    fn step_time(&self) -> f64 {
        let prediction = if self.design.loss == Loss::Logistic { 3.5 } else { 0.5 };
        self.sampling.batch as f64 * (prediction + 0.8 * self.design.dim as f64)
    }
}

struct RowField<'a> {
    model: &'a Regression,
    /// Each run's row by column, at first with the target in the intercept's place.
    gathered: Vec<Lanes>,
    scores: Lanes,
}

impl RowField<'_> {
    /// Fetches each run's row, and works out its score xᵀθ.
    #[inline(never)]
    fn gather(&mut self, tile: &Tile, rows: &Lanes) {
        let dim = tile.theta.len();
        let gathered = &mut self.gathered[..dim];
        let design = &*self.model.design;
        for pair in 0..tile.width() {
            let [first, second] = indices(rows[pair]);
            gathered[0][pair] = [design.targets[first], design.targets[second]].into();
            let first = &design.features[first * dim..][..dim];
            let second = &design.features[second * dim..][..dim];
            let mut score = tile.theta[0][pair];
            for j in 1..dim {
                let feature = f64x2::from([first[j], second[j]]);
                gathered[j][pair] = feature;
                score += feature * tile.theta[j][pair];
            }
            self.scores[pair] = score;
        }
    }

    /// Replaces each score by the row's residual, as a share of the batch.
    #[inline(never)]
    fn find_residuals(&mut self, width: usize) {
        let share = both(1.0 / self.model.sampling.batch as f64);
        let scores = self.scores[..width].iter_mut().zip(&self.gathered[0]);
        if self.model.design.loss == Loss::Squared {
            return scores.for_each(|(score, &target)| *score = (target - *score) * share);
        }
        let exponential = VectorExp::default();
        let half = held(0.5);
        for (score, &target) in scores {
            *score = (target - half - half * exponential.tanh(half * *score)) * share;
        }
    }

    /// Sets the slope to the ridge's.
    fn start_slope(&self, tile: &mut Tile) {
        let (dim, width) = (tile.theta.len(), tile.width());
        for (place, slope) in tile.slope.iter_mut().enumerate() {
            let ridge = if place % (dim + 1) == 0 { self.model.design.ridge_on(place / dim) } else { 0.0 };
            slope[..width].fill(both(-ridge));
        }
    }

    /// Adds a row's −weight·xxᵀ, once its residuals are known. The logistic weight is the variance of the prediction.
    #[inline(never)]
    fn add_slope(&self, tile: &mut Tile, targets: &Lanes) {
        let (dim, width) = (tile.theta.len(), tile.width());
        let batch = self.model.sampling.batch as f64;
        let mut weights = [both(-1.0 / batch); PAIRS];
        if self.model.design.loss == Loss::Logistic {
            for pair in 0..width {
                let chance = targets[pair] - self.scores[pair] * both(batch);
                weights[pair] *= chance * (f64x2::ONE - chance);
            }
        }
        for (slopes, across) in tile.slope.chunks_exact_mut(dim).zip(&self.gathered) {
            for (slope, along) in slopes.iter_mut().zip(&self.gathered) {
                in_fours(
                    &mut slope[..width],
                    [&weights, across, along],
                    #[inline(always)]
                    |slope, [weight, across, along]| slope + weight * across * along,
                );
            }
        }
    }

    /// Sets the field to the ridge's pull.
    fn shrink(&self, tile: &mut Tile) {
        let width = tile.width();
        let design = &self.model.design;
        for (j, (field, theta)) in tile.field.iter_mut().zip(&tile.theta).enumerate() {
            let pull = both(-design.ridge_on(j));
            in_fours(
                &mut field[..width],
                [theta, theta, theta],
                #[inline(always)]
                |_, [theta, ..]| pull * theta,
            );
        }
    }
}

impl TileField for RowField<'_> {
    fn evaluate(&mut self, tile: &mut Tile, noise: &[Lanes]) {
        let width = tile.width();
        self.shrink(tile);
        if !tile.slope.is_empty() {
            self.start_slope(tile);
        }
        for rows in &noise[1..] {
            self.gather(tile, rows);
            self.find_residuals(width);
            let targets = (!tile.slope.is_empty()).then(|| self.gathered[0]);
            self.gathered[0] = [f64x2::ONE; PAIRS];
            if let Some(targets) = &targets {
                self.add_slope(tile, targets);
            }
            for (field, features) in tile.field.iter_mut().zip(&self.gathered) {
                in_fours(
                    &mut field[..width],
                    [features, &self.scores, &self.scores],
                    #[inline(always)]
                    |field, [feature, residual, _]| field + feature * residual,
                );
            }
        }
    }
}
