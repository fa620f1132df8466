//! What the rare paths of a nonlinear model add to the error's kurtosis.
//!
//! Runs are thrown far while the steps are long, so scouts follow the first steps only. From there, each one's
//! distance is carried forward at the pace at which the mean field brings it back.

use super::party::{Party, RAREST, SCOUTS, Scout, farthest_first, square};
use super::{Judged, homing};
use crate::experiment::Setup;
use crate::math::steps::{in_order, log_spaced};
use crate::math::{add_scaled, from_rows, norm};
use crate::method::Schedule;
use crate::model::{Form, Model};
use crate::simulate::general::General;
use crate::theory::tails::Tails;

/// The nominal nanoseconds that scouts may take, since the page waits for them; and the steps that they follow.
const TIME: f64 = 2e6;
const FEWEST_STEPS: f64 = 32.0;
const MOST_STEPS: f64 = 1000.0;

/// The scouts are split at this many steps in each decade.
const STOPS_PER_DECADE: usize = 8;

/// The tail begins at this many times the variance: at three standard deviations.
const TAIL: f64 = 9.0;
/// What lies within that gives a normal law about this much of its kurtosis.
const BULK_KURTOSIS: f64 = 2.7;

/// Noise delays some of the paths that a scout stands for, so it is carried back at this share of the mean field's pace.
const CAUTION: f64 = 0.7;

/// The farthest paths are harmless while together they hold under this share of a variance's standard error.
const HARMLESS: f64 = 0.15;

/// The scouts at one step: each one's weight and squared distance, the farthest first.
struct Tail(Vec<[f64; 2]>);

impl Tail {
    fn new(scouts: &[Scout], squares: &[f64]) -> Self {
        Self(farthest_first(squares).into_iter().map(|index| [scouts[index].weight, squares[index]]).collect())
    }

    /// The kurtosis of a law with this tail, of which `runs` runs have the given variance.
    fn kurtosis(&self, variance: f64, runs: usize) -> f64 {
        let mut unjudged = RAREST;
        let mut harmless = HARMLESS * (2.0 / runs as f64).sqrt();
        let mut kurtosis = BULK_KURTOSIS;
        for &[mut weight, square] in self.0.iter().take_while(|[_, square]| *square > TAIL * variance) {
            let size = square / variance;
            let too_rare = weight.min(unjudged);
            unjudged -= too_rare;
            weight -= too_rare;
            if weight > 0.0 {
                let share = weight * size;
                kurtosis += (share - harmless).max(0.0) * size;
                harmless = (harmless - share).max(0.0);
            }
        }
        kurtosis
    }
}

/// The tails at one step.
struct Stop {
    n: u64,
    iterate: Tail,
    average: Tail,
}

/// The tails at increasing steps.
pub struct Survey(Vec<Stop>);

fn squares(offsets: &[Vec<f64>]) -> Vec<f64> {
    offsets.iter().map(|offset| square(offset)).collect()
}

/// The mean of exp(−decay·t) over 0 ≤ t ≤ 1, under weights that grow as exp(growth·t). No term of it can overflow.
fn weighted_mean_left(decay: f64, growth: f64) -> f64 {
    let plain_mean = |rate: f64| if rate == 0.0 { 1.0 } else { -(-rate).exp_m1() / rate };
    (-decay.min(growth)).exp() * plain_mean((decay - growth).abs()) / plain_mean(growth)
}

impl Survey {
    /// `None` for a linear model.
    pub fn new(
        model: &dyn Model,
        theta_star: &[f64],
        tails: &Tails,
        setup: &Setup,
        schedule: &Schedule,
    ) -> Option<Self> {
        let Form::Nonlinear(field) = model.form() else { return None };
        let dim = theta_star.len();
        let step_time = field.step_time() + setup.rule.time(dim);
        let affordable = (TIME / (SCOUTS as f64 * step_time)).clamp(FEWEST_STEPS, MOST_STEPS) as u64;
        let stops = in_order(
            log_spaced(STOPS_PER_DECADE, setup.average.burn_in, setup.end())
                .into_iter()
                .chain(setup.at.iter().copied()),
        );
        let (followed, later) = stops.split_at(stops.partition_point(|&n| n <= affordable));
        let kernel = General::nonlinear(field, &setup.rule, vec![0.0; dim], &|| Some(from_rows(&tails.a_star)));
        let mut party = Party::new(model, kernel, theta_star, setup, schedule);
        let mut survey = Self(Vec::new());
        for &n in followed {
            party.advance_to(n);
            let [iterates, averages] = [Judged::Iterate, Judged::Average].map(|judged| squares(&party.offsets(judged)));
            survey.record(n, &party.scouts, [&iterates, &averages]);
            if Some(&n) != followed.last() {
                party.split(&iterates, &averages);
            }
        }
        let speeds = homing::speeds(model, theta_star, &tails.drive.gain, &party);
        let pull = tails.drive.slowest_rate.max(0.0);
        let rate = |index: usize, distance: f64| CAUTION * pull.min(speeds[index] / distance);
        survey.carry_forward(&party, rate, later, setup, schedule);
        Some(survey)
    }

    fn record(&mut self, n: u64, scouts: &[Scout], [iterates, averages]: [&[f64]; 2]) {
        self.0.push(Stop { n, iterate: Tail::new(scouts, iterates), average: Tail::new(scouts, averages) });
    }

    /// Lets each scout's offset shrink at the `rate` for its index and distance, and adds it to its average.
    fn carry_forward(
        &mut self,
        party: &Party,
        rate: impl Fn(usize, f64) -> f64,
        stops: &[u64],
        setup: &Setup,
        schedule: &Schedule,
    ) {
        let weights = &setup.average;
        // Momentum's swings shrink by no more than √β a step.
        let most_per_step = -0.5 * CAUTION * setup.rule.carry().ln();
        let mut iterates = party.offsets(Judged::Iterate);
        let mut averages = party.offsets(Judged::Average);
        let mut from = party.n;
        for &n in stops {
            let elapsed = schedule.sum(from + 1, n);
            let new_share = if n >= weights.burn_in { 1.0 - weights.share_up_to(from, n) } else { 0.0 };
            // The burn-in is a stop, so the steps lie wholly up to it or wholly after it.
            let growth = (n > weights.burn_in).then(|| -weights.log_ratio(from as f64, n as f64));
            for (index, (iterate, average)) in iterates.iter_mut().zip(&mut averages).enumerate() {
                let decay = (rate(index, norm(iterate)) * elapsed).max(0.0).min(most_per_step * (n - from) as f64);
                let left_at_end = (-decay).exp();
                let left_on_average = growth.map_or(left_at_end, |growth| weighted_mean_left(decay, growth));
                average.iter_mut().for_each(|offset| *offset *= 1.0 - new_share);
                add_scaled(average, new_share * left_on_average, iterate);
                iterate.iter_mut().for_each(|offset| *offset *= left_at_end);
            }
            self.record(n, &party.scouts, [&squares(&iterates), &squares(&averages)]);
            from = n;
        }
    }

    /// The kurtosis at step `n`, where `runs` runs have the given variance.
    pub fn kurtosis(&self, judged: Judged, n: u64, variance: f64, runs: usize) -> f64 {
        let Some(stop) = self.0.iter().find(|stop| stop.n >= n) else { return f64::INFINITY };
        match judged {
            Judged::Iterate => stop.iterate.kurtosis(variance, runs),
            Judged::Average => stop.average.kurtosis(variance, runs),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_on_average_is_the_weighted_integral() {
        for [decay, growth] in [[0.0, 0.0], [3.0, 0.0], [0.0, 2.0], [2.0, 2.0], [1.0, 30.0], [30.0, 1.0], [5.0, 900.0]]
        {
            let times = || (0..100_000).map(|k| (f64::from(k) + 0.5) / 1e5);
            let weight = |t: f64| f64::exp(growth * (t - 1.0));
            let mean =
                times().map(|t| weight(t) * f64::exp(-decay * t)).sum::<f64>() / times().map(weight).sum::<f64>();
            assert!((weighted_mean_left(decay, growth) / mean - 1.0).abs() < 1e-6, "{decay} {growth}");
        }
    }
}
