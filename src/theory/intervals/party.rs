//! Scouts: weighted runs that seek out rare paths.
//!
//! Half of them start evenly far and near. Every so often those that are farthest out are split, and the others thinned,
//! with weights that keep every mean unbiased. So a few hundred reach paths that one run in millions would take.

use super::Judged;
use crate::experiment::Setup;
use crate::math::mixing::Mixing;
use crate::math::random::{DRAWS, Sampler, Stream, pick};
use crate::math::statistics::normal_density;
use crate::math::steps::{ROUND, window};
use crate::math::{add_scaled, dot};
use crate::method::Schedule;
use crate::model::Model;
use crate::model::family::batch::{Batched, Lanes, PAIRS, Tile};
use bytemuck::{cast_slice, cast_slice_mut, zeroed_vec};
use wide::f64x2;

pub const SCOUTS: usize = 256;

/// Paths rarer than this are not sought, and not judged.
pub const RAREST: f64 = 1e-7;

/// The farthest start, in standard deviations: just past the rarest.
const FARTHEST_START: f64 = 5.5;

/// The scouts' own seed. It is beyond those of simulations, and fixed, so that what they find depends on no sample.
const SEED: u64 = u64::MAX;

#[derive(Clone)]
pub struct Scout {
    /// The probability that it stands for.
    pub weight: f64,
    pub theta: Vec<f64>,
    /// Of the iterates from the burn-in on.
    sum: Vec<f64>,
    class: u32,
}

pub struct Party<'a> {
    pub scouts: Vec<Scout>,
    pub n: u64,
    /// The chain at θ*.
    pub mixing: Mixing,
    field: &'a dyn Batched,
    /// `None` where the chain depends on θ, and the field draws its own states.
    sampler: Option<Sampler>,
    steps: Schedule,
    burn_in: u64,
    stream: Stream,
}

/// A start in standard deviations, and its weight. Every other scout has one coordinate set on an even grid.
fn start(index: usize, dim: usize, stream: &mut Stream) -> (Vec<f64>, f64) {
    let mut start: Vec<f64> = (0..dim).map(|_| stream.normal()).collect();
    if index % 2 == 1 {
        start[index / 2 % dim] = FARTHEST_START * (2.0 * index as f64 / SCOUTS as f64 - 1.0);
    }
    let even_over_normal = |&z: &f64| 0.5 / FARTHEST_START / normal_density(z, 0.0, 1.0);
    let oversampling = 0.5 + 0.5 * start.iter().map(even_over_normal).sum::<f64>() / dim as f64;
    (start, 1.0 / (oversampling * SCOUTS as f64))
}

/// The squared length, which is infinite for a run that has diverged.
pub fn square(offset: &[f64]) -> f64 {
    let square = dot(offset, offset);
    if square.is_nan() { f64::INFINITY } else { square }
}

impl<'a> Party<'a> {
    pub fn new(model: &dyn Model, field: &'a dyn Batched, theta_star: &[f64], setup: &Setup, steps: &Schedule) -> Self {
        let mut stream = Stream::new(SEED, 0);
        let mixing = Mixing::new(model.chain(theta_star));
        let mut centre = setup.offset(theta_star);
        add_scaled(&mut centre, 1.0, theta_star);
        let scout = |index| {
            let (deviation, weight) = start(index, centre.len(), &mut stream);
            let mut theta = centre.clone();
            add_scaled(&mut theta, setup.spread, &deviation);
            let sum = if setup.average.burn_in == 0 { theta.clone() } else { vec![0.0; theta.len()] };
            let class = pick(mixing.law.of_class.iter().copied().enumerate(), stream.two_draws()[0]) as u32;
            Scout { weight, theta, sum, class }
        };
        let scouts = (0..SCOUTS).map(scout).collect();
        let sampler = (!model.has_feedback()).then(|| Sampler::new(&mixing.chain));
        Self { scouts, n: 0, mixing, field, sampler, steps: steps.clone(), burn_in: setup.average.burn_in, stream }
    }

    pub fn advance_to(&mut self, end: u64) {
        while self.n < end {
            // A stretch lies wholly before the burn-in's step, or wholly from it on.
            let is_averaging = self.n + 1 >= self.burn_in;
            let last = end.min(self.n + ROUND as u64).min(if is_averaging { end } else { self.burn_in - 1 });
            let alphas: Vec<f64> = (self.n + 1..=last).map(|n| self.steps.at(n as f64)).collect();
            (0..SCOUTS).step_by(2 * PAIRS).for_each(|first| self.advance_tile(first, &alphas, is_averaging));
            self.n = last;
        }
    }

    fn advance_tile(&mut self, first: usize, alphas: &[f64], is_averaging: bool) {
        let scouts = &mut self.scouts[first..][..2 * PAIRS];
        let dim = scouts[0].theta.len();
        let mut tile = Tile { pairs: PAIRS, theta: zeroed_vec(dim), sum: zeroed_vec(dim), class: [f64x2::ZERO; PAIRS] };
        let mut noise: Vec<Lanes> = zeroed_vec(alphas.len());
        for (lane, scout) in scouts.iter_mut().enumerate() {
            for (lanes, &theta) in tile.theta.iter_mut().zip(&scout.theta) {
                cast_slice_mut(lanes)[lane] = theta;
            }
            cast_slice_mut(&mut tile.class)[lane] = f64::from(scout.class);
        }
        for lanes in &mut noise {
            for (number, scout) in cast_slice_mut::<_, f64>(lanes).iter_mut().zip(&mut *scouts) {
                let [draw, _] = self.stream.two_draws();
                *number = self.sampler.as_ref().map_or(f64::from(draw) / DRAWS, |sampler| {
                    let (state, class) = sampler.next(scout.class, draw);
                    scout.class = class;
                    f64::from(state)
                });
            }
        }
        self.field.advance(&mut tile, alphas, &noise);
        for (lane, scout) in scouts.iter_mut().enumerate() {
            let read = |lanes: &Lanes| cast_slice::<_, f64>(lanes)[lane];
            for i in 0..dim {
                scout.theta[i] = read(&tile.theta[i]);
                scout.sum[i] += if is_averaging { read(&tile.sum[i]) } else { 0.0 };
            }
            if self.sampler.is_none() {
                scout.class = read(&tile.class) as u32;
            }
        }
    }

    /// Each scout's iterate or average, less the mean of the ordinary ones. Averages are 0 before the burn-in.
    pub fn offsets(&self, judged: Judged) -> Vec<Vec<f64>> {
        let count = window(self.burn_in.min(self.n), self.n);
        let value = |scout: &Scout| match judged {
            Judged::Iterate => scout.theta.clone(),
            Judged::Average => scout.sum.iter().map(|sum| sum / count).collect(),
        };
        let mut values: Vec<Vec<f64>> = self.scouts.iter().map(value).collect();
        // Measured from one of them, so that scouts which coincide leave no rounding.
        let ordinary = || self.scouts.iter().zip(&values).filter(|(scout, value)| scout.is_ordinary(value));
        let Some(mut mean) = ordinary().next().map(|(_, value)| value.clone()) else { return values };
        let mut total = 0.0;
        for (scout, value) in ordinary() {
            total += scout.weight;
            mean.iter_mut().zip(value).for_each(|(mean, value)| *mean += (value - *mean) * scout.weight / total);
        }
        values.iter_mut().for_each(|value| add_scaled(value, -1.0, &mean));
        values
    }

    /// Redraws the party, given each scout's squared distance as an iterate and as an average. A third of the places
    /// go by weight, which keeps the bulk, and a third to each of the two tails.
    pub fn split(&mut self, iterates: &[f64], averages: &[f64]) {
        let averages = if self.n >= self.burn_in { averages } else { iterates };
        let mut shares: Vec<f64> = self.scouts.iter().map(|scout| scout.weight).collect();
        add_scaled(&mut shares, 1.0, &self.tail_shares(iterates));
        add_scaled(&mut shares, 1.0, &self.tail_shares(averages));
        let spacing = shares.iter().sum::<f64>() / SCOUTS as f64;
        let mut chosen = Vec::with_capacity(SCOUTS);
        // Systematic sampling: the shares are laid end to end, and a scout is copied for each mark that falls on its own.
        let mut to_next_mark = spacing * self.stream.uniform();
        for index in farthest_first(iterates) {
            let scout = &self.scouts[index];
            while to_next_mark < shares[index] {
                let weight = scout.weight * spacing / shares[index];
                chosen.push(Scout { weight, ..scout.clone() });
                to_next_mark += spacing;
            }
            to_next_mark -= shares[index];
        }
        chosen.resize(SCOUTS, Scout { weight: 0.0, ..self.scouts[0].clone() });
        self.scouts = chosen;
    }

    /// Shares that add up to about 1, and give as much to each decade of rarity.
    fn tail_shares(&self, squares: &[f64]) -> Vec<f64> {
        let mut shares = vec![0.0; SCOUTS];
        let mut farther = RAREST;
        for index in farthest_first(squares) {
            let weight = self.scouts[index].weight;
            shares[index] = (weight / farther).ln_1p() / -RAREST.ln();
            farther += weight;
        }
        shares
    }
}

impl Scout {
    /// Whether it stands for paths that a simulation commonly meets.
    pub fn is_ordinary(&self, value: &[f64]) -> bool {
        self.weight > 0.25 / SCOUTS as f64 && square(value).is_finite()
    }
}

pub fn farthest_first(squares: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..squares.len()).collect();
    order.sort_by(|&a, &b| squares[b].total_cmp(&squares[a]));
    order
}
