//! A seeded study: over varied models and settings, the intervals that would be drawn cover the exact value.

use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::experiment::Setup;
use stepsize_lab::theory::intervals::{Kurtosis, Trust};
use stepsize_lab::theory::tails::Tails;

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    covered: f64,
    tried: f64,
}

impl Tally {
    fn rate(self) -> f64 {
        self.covered / self.tried
    }
}

const SETTINGS: usize = 120;
const SEEDS: usize = 40;

/// Each pooled rate rests on over 4,000 independent simulations, so its standard error is under 0.4%, and a true rate
/// from 93.8% to 96.2% leaves the band less than once in 1,000 seeds. A cell whose true rate is 90% has fewer than 26
/// hits in 40 once in 70,000; over some 3,000 cells of mostly higher rates, that is a false alarm about once in 100.
#[test]
fn drawn_intervals_cover_the_exact_value_at_about_95_percent() {
    study_coverage(0.85, |_| json!({}));
}

/// With the same false-alarm rate. These steps are smaller, so the withheld intervals fail less badly; they must still
/// fall below the band that the drawn ones keep to.
#[test]
fn they_do_so_under_other_schedules_and_averages() {
    let schedules = crate::methods::varied_schedules();
    study_coverage(0.925, |case| {
        let average = match case % 5 {
            0 => json!({}),
            1 | 2 => json!({"average": "polynomial", "degree": case % 7}),
            3 => json!({"average": "exponential", "decay": 0.9}),
            _ => json!({"average": "exponential", "decay": 0.998}),
        };
        with(schedules[case / 5 % schedules.len()].clone(), average)
    });
}

/// With the same false-alarm rate. Under momentum the steps run from those that act as plain ones to those that swing.
#[test]
fn they_do_so_under_momentum_and_newton() {
    study_coverage(0.925, |case| match case % 7 {
        0 | 1 => json!({"rule": "newton"}),
        kind => {
            let (beta, scale) = [(0.5, 0.5), (0.9, 0.1), (0.9, 0.02), (0.9, 0.4), (0.98, 0.02)][kind - 2];
            json!({"rule": "momentum", "momentum": beta, "scale": scale})
        }
    });
}

fn study_coverage(withheld_below: f64, method: impl Fn(usize) -> Json) {
    let mut dice = Dice::new(7);
    // For bias, variance and MSE: the intervals that are drawn, and those that are withheld.
    let mut pooled = [[Tally::default(); 2]; 3];
    for case in 0..SETTINGS {
        let model = match case % 6 {
            0..3 => json!({"a": dice.between(0.1, 0.9)}),
            3 => json!({"model": dice.pick(&["additive", "td", "least-squares", "random-walk"])}),
            _ => dice.linear_model(2 + case % 4, 1 + case / 6 % 3, 0.5 + (case / 18 % 3) as f64),
        };
        let horizon = dice.pick(&[1000, 3000, 8000]);
        let settings = with(
            model,
            json!({
                "rho": dice.between(0.1, 1.0), "alpha0": 10f64.powf(dice.between(-1.5, 0.2)), "horizon": horizon,
                "burn_in": dice.pick(&[0, 100, 800]), "runs": dice.pick(&[40, 100, 300, 300, 1000]), "spread": dice.pick(&[0, 1, 5]),
            }),
        );
        let settings = with(settings, method(case));
        let scenario = scenario(settings.clone());
        let at = [10, 60, 300, 900, horizon];
        let problem = problem(&scenario);
        let truth = exact(&scenario, &at, Mode::Full);
        let kurtosis = Kurtosis::new(
            &Tails::under(&problem, &scenario.method.rule).unwrap(),
            &problem.theta_star,
            &Setup::new(&scenario, at.to_vec()),
            &scenario.method.schedule,
        );
        let samples: Vec<_> = (0..SEEDS)
            .map(|seed| simulate(&changed(&scenario, "seed", (case * SEEDS + seed) as f64), &at).remove(0).rows)
            .collect();
        for (index, averaged) in (0..at.len()).flat_map(|index| [(index, false), (index, true)]) {
            let estimate = |rows: &[stepsize_lab::experiment::Row]| {
                if averaged { rows[index].average.clone() } else { Some(rows[index].iterate.clone()) }
            };
            let Some(truth) = estimate(&truth) else { continue };
            let predicted = if averaged { kurtosis.of_average(at[index]) } else { kurtosis.of_iterate(at[index]) };
            let trust = Trust::new(predicted, scenario.runs());
            let mut cells = [Tally::default(); 3];
            for sample in samples.iter().filter_map(|rows| estimate(rows)) {
                let intervals = [
                    (sample.bias_interval(), truth.log10_bias),
                    (sample.variance_interval(), truth.log10_variance),
                    (sample.mse_interval(), truth.log10_mse),
                ];
                for (cell, (interval, value)) in cells.iter_mut().zip(intervals) {
                    cell.tried += f64::from(interval.is_some());
                    cell.covered += f64::from(interval.is_some_and(|[low, high]| low <= value && value <= high));
                }
            }
            for (kind, (cell, drawn)) in cells.into_iter().zip([trust.bias, trust.squares, trust.squares]).enumerate() {
                assert!(
                    !drawn || cell.covered >= 0.65 * cell.tried,
                    "{cell:?} of kind {kind} at n = {} in {settings}",
                    at[index]
                );
                let tally = &mut pooled[kind][usize::from(!drawn)];
                (tally.covered, tally.tried) = (tally.covered + cell.covered, tally.tried + cell.tried);
            }
        }
    }
    for (name, [drawn, withheld]) in ["bias", "variance", "MSE"].into_iter().zip(pooled) {
        println!(
            "{name}: {} drawn cover {:.1}%; {} withheld would cover {:.1}%",
            drawn.tried,
            100.0 * drawn.rate(),
            withheld.tried,
            100.0 * withheld.rate()
        );
        assert!(
            (0.925..0.975).contains(&drawn.rate()) && drawn.tried > withheld.tried && withheld.rate() < withheld_below,
            "{name}"
        );
    }
}
