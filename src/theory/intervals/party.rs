//! Scouts: weighted runs that seek out rare paths.
//!
//! Half of them start evenly far and near. Every so often those that are farthest out are split, and the others thinned,
//! with weights that keep every mean unbiased. So a few hundred reach paths that one run in millions would take.

use super::Judged;
use crate::experiment::Setup;
use crate::math::mixing::Mixing;
use crate::math::random::{DRAWS, Sampler, Stream, StreamPair, pick};
use crate::math::statistics::normal_density;
use crate::math::steps::ROUND;
use crate::math::vector::{Lanes, PAIRS, by_run_mut};
use crate::math::{add_scaled, dot};
use crate::method::{Average, Schedule};
use crate::model::Model;
use crate::noise::Drawn;
use crate::simulate::general::General;
use crate::simulate::kernel::{Cohort, Kernel};
use crate::simulate::segment::Segment;
use bytemuck::{cast_slice, zeroed_vec};
use wide::f64x2;

pub const SCOUTS: usize = 256;

/// Paths rarer than this are not sought, and not judged.
pub const RAREST: f64 = 1e-7;

/// The farthest start, in standard deviations: just past the rarest.
const FARTHEST_START: f64 = 5.5;

/// The scouts' own seed. It is beyond those of simulations, and fixed, so that what they find depends on no sample.
const SEED: u64 = u64::MAX;

/// A scout is ordinary while it has this share of an equal weight.
const ORDINARY_WEIGHT: f64 = 0.25;

#[derive(Clone)]
pub struct Scout {
    /// The probability that it stands for.
    pub weight: f64,
    /// As the kernel keeps it, but with θ itself in place of the error.
    record: Vec<f64x2>,
    /// In a fixed chain. One that depends on θ has its class in the record.
    class: u32,
}

pub struct Party<'a> {
    pub scouts: Vec<Scout>,
    pub n: u64,
    /// The chain at θ*.
    pub mixing: Mixing,
    dim: usize,
    kernel: General<'a>,
    /// `None` where the chain depends on θ, and the field draws its own states.
    sampler: Option<Sampler>,
    /// What is drawn beside the chain. Scouts go out only where that is independent of the past.
    drawn: Option<Drawn>,
    schedule: Schedule,
    average: Average,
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
    /// The `kernel` is for records that hold θ itself.
    pub fn new(model: &dyn Model, kernel: General<'a>, theta_star: &[f64], setup: &Setup, schedule: &Schedule) -> Self {
        let dim = theta_star.len();
        let layout = kernel.layout();
        let mut stream = Stream::new(SEED, 0);
        let mixing = Mixing::new(model.chain(theta_star));
        let mut centre = setup.offset(theta_star);
        add_scaled(&mut centre, 1.0, theta_star);
        let scout = |index| {
            let (deviation, weight) = start(index, dim, &mut stream);
            let mut theta = centre.clone();
            add_scaled(&mut theta, setup.spread, &deviation);
            let class = pick(mixing.law.of_class.iter().copied().enumerate(), stream.two_draws()[0]);
            let mut record = vec![f64x2::ZERO; layout.width];
            layout.start(&mut record, &theta, model.has_feedback().then_some(class));
            Scout { weight, record, class: class as u32 }
        };
        let scouts = (0..SCOUTS).map(scout).collect();
        let sampler = (!model.has_feedback()).then(|| Sampler::new(&mixing.chain));
        let schedule = schedule.clone();
        Self {
            scouts,
            n: 0,
            mixing,
            dim,
            kernel,
            sampler,
            drawn: model.noise(),
            schedule,
            average: setup.average.clone(),
            stream,
        }
    }

    pub fn theta<'b>(&self, scout: &'b Scout) -> &'b [f64] {
        &cast_slice(&scout.record)[..self.dim]
    }

    pub fn advance_to(&mut self, end: u64) {
        let burn_in = self.average.burn_in;
        while self.n < end {
            // A segment lies wholly before the burn-in's step, or wholly from it on.
            let limit = if self.n + 1 < burn_in { end.min(burn_in - 1) } else { end };
            let last = limit.min(self.n + ROUND as u64);
            if self.n + 1 == burn_in {
                self.scouts.iter_mut().for_each(|scout| self.kernel.layout().clear_sum(&mut scout.record));
            }
            let segment = Segment::new(&self.average, self.n, 0..(last - self.n) as usize);
            let alphas = self.schedule.round(self.n + 1);
            (0..SCOUTS).step_by(2 * PAIRS).for_each(|first| self.advance_tile(first, &alphas, &segment));
            self.n = last;
        }
    }

    fn advance_tile(&mut self, first: usize, alphas: &[f64; ROUND], segment: &Segment) {
        let scouts = &mut self.scouts[first..][..2 * PAIRS];
        let count = self.drawn.map_or(0, Drawn::count);
        let mut noise: Vec<Lanes> = zeroed_vec(ROUND * (1 + count));
        if let Some(drawn) = self.drawn {
            let pair = |_| StreamPair::new(&[(); 2].map(|()| Stream::from_word(self.stream.word())));
            let steps = &mut noise[..segment.steps.len().next_multiple_of(2) * (1 + count)];
            drawn.fill(&mut (0..PAIRS).map(pair).collect::<Vec<_>>(), self.n, &mut [], steps);
        }
        for lanes in noise.iter_mut().step_by(1 + count).take(segment.steps.len()) {
            for (number, scout) in by_run_mut(lanes).iter_mut().zip(&mut *scouts) {
                let [draw, _] = self.stream.two_draws();
                *number = self.sampler.as_ref().map_or(f64::from(draw) / DRAWS, |sampler| {
                    let (state, class) = sampler.next(scout.class, draw);
                    scout.class = class;
                    f64::from(state)
                });
            }
        }
        let mut records: Vec<f64x2> = scouts.iter().flat_map(|scout| &scout.record).copied().collect();
        self.kernel.take_steps(&mut Cohort { records: &mut records, alphas }, &noise, segment);
        for (scout, record) in scouts.iter_mut().zip(records.chunks(self.kernel.layout().width)) {
            scout.record.copy_from_slice(record);
        }
    }

    /// Each scout's average, which is 0 before the burn-in.
    fn averages(&self) -> Vec<Vec<f64>> {
        if self.n < self.average.burn_in {
            return vec![vec![0.0; self.dim]; SCOUTS];
        }
        let total = self.average.total(self.n);
        let sums = self.scouts.iter().map(|scout| &self.kernel.layout().sum(&scout.record)[..self.dim]);
        sums.map(|sums| sums.iter().map(|sum| sum / total).collect()).collect()
    }

    /// Each scout's iterate or average, less the mean of the ordinary ones.
    pub fn offsets(&self, judged: Judged) -> Vec<Vec<f64>> {
        let mut values = match judged {
            Judged::Iterate => self.scouts.iter().map(|scout| self.theta(scout).to_vec()).collect(),
            Judged::Average => self.averages(),
        };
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
        let averages = if self.n >= self.average.burn_in { averages } else { iterates };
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
        self.weight > ORDINARY_WEIGHT / SCOUTS as f64 && square(value).is_finite()
    }
}

pub fn farthest_first(squares: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..squares.len()).collect();
    order.sort_by(|&a, &b| squares[b].total_cmp(&squares[a]));
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Form;
    use crate::scenario::{Scenario, file};
    use serde_json::json;

    #[test]
    fn a_scouts_average_is_the_weighted_mean_of_its_iterates() {
        for burn_in in [0, 1, 30] {
            let settings = json!({"model": "feedback", "average": "polynomial", "degree": 2, "burn_in": burn_in});
            let scenario = Scenario::new(&file::entries("scenario", settings).unwrap(), &[]).unwrap();
            let Form::Nonlinear(field) = scenario.model.form() else { panic!("the model is nonlinear") };
            let setup = Setup::usual(&scenario);
            let kernel = General::nonlinear(field, &setup.rule, vec![0.0], &|| None);
            let mut party = Party::new(&*scenario.model, kernel, &[0.0], &setup, &scenario.method.schedule);
            let mut sum = 0.0;
            let mut total = 0.0;
            for n in burn_in..100 {
                party.advance_to(n);
                let weight = ((n - burn_in + 1) as f64).powi(2);
                sum += weight * party.theta(&party.scouts[7])[0];
                total += weight;
                assert!((party.averages()[7][0] - sum / total).abs() < 1e-12, "at {n} from {burn_in}");
            }
        }
    }
}
