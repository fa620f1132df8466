//! A seeded study: on nonlinear models, the intervals that would be drawn cover the value from many more runs.

use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::experiment::{Estimate, Row, Setup};
use stepsize_lab::scenario::Scenario;
use stepsize_lab::theory::intervals::{Judge, Judged, Trust};
use stepsize_lab::theory::tails::Tails;

const STATISTICS: [&str; 3] = ["bias", "variance", "MSE"];
const JUDGED: [Judged; 2] = [Judged::Iterate, Judged::Average];
const SEEDS: usize = 20;
const TRUTH_RUNS: f64 = 40_000.0;

/// The most drawn intervals that may miss, at one step of one setting.
const MOST_MISSES: usize = SEEDS / 2;

fn formula(f: &str, stay: f64, more: Json) -> Json {
    let p = format!("{stay} {leave}; {leave} {stay}", leave = 1.0 - stay);
    with(json!({"model": "formula", "f": f, "P": p, "x": "-1 1"}), more)
}

fn exponential() -> Json {
    formula("1 - exp(theta) + x", 0.9, json!({"horizon": 2000}))
}

/// Fields that throw runs far, hold them there, or neither; some in other units.
fn models() -> Vec<Json> {
    vec![
        formula("1 - exp(theta) + x", 0.9, json!({})),
        formula("1 - exp(theta) + x/2", 0.5, json!({"spread": 0.5})),
        formula("(1 - exp(50*theta) + x)/50", 0.8, json!({"spread": 0.02})),
        formula("-theta - theta^3/10 + x", 0.7, json!({})),
        formula("-theta - theta^3 + x", 0.5, json!({"spread": 0.3})),
        formula("-tanh(theta) + 2*x", 0.9, json!({})),
        formula("-theta/(1 + theta^2) + x", 0.7, json!({})),
        formula("-theta*exp(-theta^2/2) + x/2", 0.6, json!({"spread": 0.5})),
        formula("0.1 - 1/(1 + exp(-theta)) + x/4", 0.8, json!({"near": -2})),
        formula("theta*(1 - theta) + x*theta/2", 0.7, json!({"near": 1, "spread": 0.25})),
        formula("theta - theta^3 + x/2", 0.5, json!({"near": 1, "spread": 0.25})),
        formula("1000*(2*tanh(theta/1000) - theta/1000 + x)", 0.7, json!({"near": 2000, "spread": 300})),
        formula("-sin(theta) + 1.2*x", 0.7, json!({"spread": 0.5})),
        formula("-theta1 + theta2^2 + x\n-tanh(theta2) + x*theta1/4", 0.6, json!({})),
        json!({"model": "formula"}),
        json!({"model": "curved-sgd"}),
        json!({"model": "feedback"}),
        json!({"model": "q-learning"}),
    ]
}

fn judge(scenario: &Scenario) -> Judge {
    let problem = problem(scenario);
    let tails = Tails::new(&problem).unwrap();
    Judge::new(scenario.model.clone(), &tails, &problem.theta_star, &Setup::usual(scenario), &scenario.method.schedule)
}

fn rows(scenario: &Scenario) -> Vec<Row> {
    simulate(scenario, &Setup::usual(scenario).at).remove(0).rows
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    covered: usize,
    tried: usize,
}

impl Tally {
    fn add(&mut self, covers: bool) {
        self.covered += usize::from(covers);
        self.tried += 1;
    }

    fn rate(self) -> f64 {
        self.covered as f64 / self.tried as f64
    }
}

/// For each statistic that has an interval: whether it is drawn, and whether it covers.
fn outcomes(sample: &Estimate, truth: &Estimate, trust: Trust) -> [Option<(bool, bool)>; 3] {
    [
        (sample.bias_interval(), truth.log10_bias, trust.bias),
        (sample.variance_interval(), truth.log10_variance, trust.squares),
        (sample.mse_interval(), truth.log10_mse, trust.squares),
    ]
    .map(|(interval, value, is_drawn)| interval.map(|[low, high]| (is_drawn, (low..=high).contains(&value))))
}

/// The intervals that are drawn and those that are withheld, by estimator and statistic.
#[derive(Default)]
struct Study {
    drawn: [[Tally; 3]; 2],
    withheld: [[Tally; 3]; 2],
}

impl Study {
    fn add(&mut self, settings: Json, first_seed: usize) {
        let scenario = scenario(settings.clone());
        let judge = judge(&scenario);
        let seeded = |index: usize| changed(&scenario, "seed", (first_seed + index) as f64);
        let truths = rows(&changed(&seeded(SEEDS), "runs", TRUTH_RUNS));
        let samples: Vec<_> = (0..SEEDS).map(|index| rows(&seeded(index))).collect();
        for (index, judged) in (0..truths.len()).flat_map(|index| JUDGED.map(|judged| (index, judged))) {
            let Some(truth) = judged.of(&truths[index]) else { continue };
            let mut misses = [0; 3];
            for rows in &samples {
                let trust = judge.trust(judged, &rows[..=index]).unwrap();
                for (kind, outcome) in outcomes(judged.of(&rows[index]).unwrap(), truth, trust).into_iter().enumerate()
                {
                    let Some((is_drawn, covers)) = outcome else { continue };
                    let tallies = if is_drawn { &mut self.drawn } else { &mut self.withheld };
                    tallies[judged as usize][kind].add(covers);
                    misses[kind] += usize::from(is_drawn && !covers);
                }
            }
            let n = truths[index].n;
            assert!(misses.iter().all(|&count| count <= MOST_MISSES), "{misses:?} for {judged:?} at {n} in {settings}");
        }
    }
}

/// Each pooled rate rests on over 500 independent simulations, whose steps are only partly correlated, so its standard
/// error is about 0.6%: a true rate of 95% leaves the band about once in 10,000 seeds. A step whose true rate is 85% has
/// over 10 misses in 20 once in 25,000, so over some 3,000 of mostly higher rates a false alarm is rarer than 1 in 100.
#[test]
fn drawn_intervals_cover_on_nonlinear_models_at_about_95_percent() {
    let mut dice = Dice::new(11);
    let mut study = Study::default();
    study.add(exponential(), 0);
    for (case, model) in models().into_iter().cycle().take(2 * models().len()).enumerate() {
        let schedule = json!({
            "rho": dice.pick(&[0.0, 0.2, 0.4, 0.6, 0.6, 0.8, 1.0]), "alpha0": dice.pick(&[0.1, 0.3, 0.5, 0.5, 1.0]),
            "horizon": dice.pick(&[1000, 2000, 4000]), "burn_in": dice.pick(&[0, 100, 800]),
            "runs": dice.pick(&[100, 300, 300, 1000]),
        });
        study.add(with(model, schedule), (case + 1) * (SEEDS + 1));
    }
    for (judged, kind) in JUDGED.into_iter().flat_map(|judged| [0, 1, 2].map(|kind| (judged, kind))) {
        let [drawn, withheld] = [study.drawn, study.withheld].map(|tallies| tallies[judged as usize][kind]);
        println!(
            "{judged:?}, {}: {} drawn cover {:.1}%; {} withheld would cover {:.1}%",
            STATISTICS[kind],
            drawn.tried,
            100.0 * drawn.rate(),
            withheld.tried,
            100.0 * withheld.rate()
        );
        assert!((0.925..0.975).contains(&drawn.rate()) && drawn.tried > withheld.tried);
    }
}

/// Scouts have their own seed, so a false alarm needs the runs' kurtosis to double by chance, at several steps in a row.
#[test]
fn well_behaved_models_get_their_intervals() {
    // With each, how many of the last steps must have them. The example formula's runs stray far, and return late.
    let mut models = ["curved-sgd", "feedback", "q-learning"].map(|model| (json!({"model": model}), 15)).to_vec();
    models.push((json!({"model": "q-learning", "policy": "synchronous"}), 15));
    models.push((json!({"model": "formula"}), 1));
    models.extend(["-tanh(theta) + x", "-theta - sin(theta)/2 + x"].map(|f| (formula(f, 0.7, json!({})), 40)));
    for (model, last_steps) in models {
        let scenario = scenario(model.clone());
        let (judge, rows) = (judge(&scenario), rows(&scenario));
        for judged in JUDGED {
            let verdicts = (1..=rows.len()).rev().filter_map(|count| judge.trust(judged, &rows[..count]));
            let drawn: Vec<bool> = verdicts.take(last_steps).map(|trust| trust.bias && trust.squares).collect();
            assert!(!drawn.is_empty() && !drawn.contains(&false), "{judged:?} of {model}: {drawn:?}");
        }
    }
}

/// A start at θ = 4 is thrown below −20, and takes over a thousand steps to return. Few samples hold such a start.
#[test]
fn rare_starts_that_the_runs_did_not_meet_withhold_the_interval() {
    let scenario = scenario(exponential());
    let judge = judge(&scenario);
    for seed in 1..=SEEDS {
        let rows = rows(&changed(&scenario, "seed", seed as f64));
        assert!(!judge.trust(Judged::Average, &rows).unwrap().squares, "seed {seed}");
    }
}
