//! Exact moments against a sum over every path of the chain, with the method written out from its definition.

use crate::exact::relative;
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::experiment::{Estimate, Row};
use stepsize_lab::math::{add_scaled, norm};
use stepsize_lab::problem::Problem;
use stepsize_lab::scenario::Scenario;

const SPREAD: f64 = 0.7;

/// The weight of the iterate at a place in the window, counted from 1.
type Weight = fn(f64) -> f64;

/// A short run, whose every path can be listed.
struct ShortRun {
    scenario: Scenario,
    problem: Problem,
    centre: Vec<f64>,
    weight: Weight,
    /// The share of the momentum that a step keeps. At 0 the rule is the plain one.
    beta: f64,
}

impl ShortRun {
    /// The last iterate and the average on one path, with every step multiplied by `gain`.
    fn follow(&self, start: &[f64], path: &[usize], gain: f64) -> [Vec<f64>; 2] {
        let mut theta = start.to_vec();
        let mut velocity = vec![0.0; start.len()];
        let mut iterates = vec![theta.clone()];
        for (before, &state) in path.iter().enumerate() {
            let mut next = self.problem.model.field(&theta, state);
            add_scaled(&mut next, self.beta, &velocity);
            velocity = next;
            add_scaled(&mut theta, gain * self.scenario.method.schedule.at(before as f64 + 1.0), &velocity);
            iterates.push(theta.clone());
        }
        let window = &iterates[self.scenario.burn_in() as usize..];
        let weights: Vec<f64> = (1..=window.len()).map(|place| (self.weight)(place as f64)).collect();
        let mut average = vec![0.0; start.len()];
        for (iterate, weight) in window.iter().zip(&weights) {
            add_scaled(&mut average, weight / weights.iter().sum::<f64>(), iterate);
        }
        [theta, average]
    }

    /// Equally likely starts with the right mean and covariance.
    fn starts(&self) -> Vec<Vec<f64>> {
        let dim = self.centre.len();
        let start = |axis: usize, sign: f64| {
            let mut start = self.centre.clone();
            start[axis] += sign * SPREAD * (dim as f64).sqrt();
            start
        };
        (0..dim).flat_map(|axis| [start(axis, 1.0), start(axis, -1.0)]).collect()
    }

    /// Each outcome's chance, with the last iterate, the average and the extrapolated average.
    fn outcomes(&self) -> Vec<(f64, [Vec<f64>; 3])> {
        let chain = &self.problem.mixing.chain;
        let (states, horizon) = (chain.states(), self.scenario.horizon() as u32);
        let starts = self.starts();
        let mut outcomes = Vec::new();
        for code in 0..states.pow(horizon) {
            let path: Vec<usize> = (0..horizon).map(|k| code / states.pow(k) % states).collect();
            let moves: f64 = path.windows(2).map(|pair| chain.dense_row(chain.class_of[pair[0]])[pair[1]]).product();
            let chance = self.problem.mixing.law.of_state[path[0]] * moves / starts.len() as f64;
            for start in &starts {
                let [last, average] = self.follow(start, &path, 1.0);
                let [_, twin] = self.follow(start, &path, 2.0);
                let extrapolated = average.iter().zip(twin).map(|(own, twin)| 2.0 * own - twin).collect();
                outcomes.push((chance, [last, average, extrapolated]));
            }
        }
        outcomes
    }

    fn exact(&self) -> [Estimate; 3] {
        let at = [self.scenario.horizon()];
        let row = |mode: Mode| exact(&self.scenario, &at, mode).remove(0);
        let Row { iterate, average, .. } = row(Mode::Full);
        [iterate, average.unwrap(), row(Mode::Extrapolated).extrapolated.unwrap()]
    }

    fn check(&self) {
        let dim = self.centre.len();
        let outcomes = self.outcomes();
        for (index, estimate) in self.exact().iter().enumerate() {
            let mut mean = vec![0.0; dim];
            let mut square = vec![0.0; dim * dim];
            for (chance, thetas) in &outcomes {
                let error = |i: usize| thetas[index][i] - self.problem.theta_star[i];
                (0..dim).for_each(|i| mean[i] += chance * error(i));
                (0..dim * dim).for_each(|k| square[k] += chance * error(k / dim) * error(k % dim));
            }
            let covariance: Vec<f64> = (0..dim * dim).map(|k| square[k] - mean[k / dim] * mean[k % dim]).collect();
            let mse: f64 = (0..dim).map(|i| square[i * dim + i]).sum();
            assert!(distance(&estimate.bias, &mean) < 1e-11 * norm(&mean));
            assert!(distance(&estimate.covariance.concat(), &covariance) < 1e-11 * norm(&square));
            assert!(relative(estimate.log10_mse, mse.log10()) < 1e-11);
        }
    }
}

#[test]
fn exact_moments_match_the_sum_over_all_paths() {
    let averages: [(Json, Weight); 3] = [
        (json!({"rho": 0.4}), |_| 1.0),
        (json!({"average": "polynomial", "degree": 2.5, "schedule": "cosine", "warmup": 3}), |place| place.powf(2.5)),
        (json!({"average": "exponential", "decay": 0.6, "schedule": "stages", "factor": 0}), |place| {
            0.6f64.powf(-place)
        }),
    ];
    let mut dice = Dice::new(5);
    for (method, weight) in averages {
        for (states, dim, horizon, burn_in) in [(2, 2, 9, 0), (3, 1, 6, 2), (3, 3, 5, 5), (4, 2, 5, 1)] {
            let centre: Vec<f64> = (0..dim).map(|_| dice.between(-2.0, 2.0)).collect();
            let run = json!({"horizon": horizon, "burn_in": burn_in, "spread": SPREAD, "theta0": centre});
            let settings = with(dice.linear_model(states, dim, 1.5), with(run, method.clone()));
            for (rule, beta) in [("plain", 0.0), ("momentum", 0.8)] {
                let scenario = scenario(with(settings.clone(), json!({"rule": rule, "momentum": beta})));
                ShortRun { problem: problem(&scenario), scenario, centre: centre.clone(), weight, beta }.check();
            }
        }
    }
}
