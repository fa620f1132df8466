//! The rows of a table as noise, against the same rows written out as a finite chain, and against plain loops.

use crate::exact::{check_leaps, relative};
use crate::noise::draws_of;
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::experiment::Row;
use stepsize_lab::math::{Rows, dot, norm};
use stepsize_lab::noise::{Drawn, Order, RowSampling};

const RIDGE: f64 = 0.3;

/// Each row has the intercept's 1, the features and the target. The later rows differ from the earlier.
fn table(rows: usize, features: usize, dice: &mut Dice) -> Rows {
    let row = |index: usize| {
        let x: Vec<f64> = (0..features).map(|_| dice.between(-1.0, 1.0) + index as f64 / rows as f64).collect();
        let y = 1.0 + x[0] - 2.0 * x[0] * x[0] + dice.between(-1.0, 1.0);
        [vec![1.0], x, vec![y]].concat()
    };
    (0..rows).map(row).collect()
}

fn as_data(table: &Rows) -> Json {
    let header = (1..table[0].len()).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
    let lines = table.iter().map(|row| row[1..].iter().map(f64::to_string).collect::<Vec<_>>().join(","));
    let text = [header].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
    json!({"model": "data", "data": text, "standardize": "no", "ridge": RIDGE})
}

/// A chain with a state for each of these batches of rows.
fn as_chain(table: &Rows, batches: &[Vec<usize>], p: Rows) -> Json {
    let dim = table[0].len() - 1;
    let mean = |batch: &[usize], i: usize, j: usize| {
        -batch.iter().map(|&row| table[row][i] * table[row][j]).sum::<f64>() / batch.len() as f64
    };
    let slope_row = |batch: &[usize], i: usize| -> Vec<f64> {
        (0..dim).map(|j| mean(batch, i, j) - RIDGE * f64::from(i == j && i > 0)).collect()
    };
    let a: Rows = batches.iter().flat_map(|batch| (0..dim).map(|i| slope_row(batch, i))).collect();
    let b: Rows = batches.iter().map(|batch| (0..dim).map(|i| mean(batch, i, dim)).collect()).collect();
    json!({"model": "linear", "P": p, "A": a, "b": b})
}

fn method(dim: usize) -> Json {
    let start: Vec<f64> = (0..dim).map(|i| i as f64 - 1.5).collect();
    json!({"alpha0": 0.2, "rho": 0.4, "horizon": 30_000, "burn_in": 50, "spread": 0.7, "theta0": start})
}

#[test]
fn independent_rows_are_the_chain_of_their_batches() {
    let mut dice = Dice::new(1);
    let rules = [json!({}), json!({"rule": "momentum", "momentum": 0.6}), json!({"rule": "newton", "offset": 300})];
    for (case, (rows, features, batch)) in
        [(40, 1, 1), (70, 4, 1), (9, 2, 2), (33, 3, 1), (6, 1, 2)].into_iter().enumerate()
    {
        let table = table(rows, features, &mut dice);
        let batches: Vec<Vec<usize>> =
            (0..rows.pow(batch)).map(|index| [index % rows, index / rows][..batch as usize].to_vec()).collect();
        let method = with(method(features + 1), rules[case % 3].clone());
        let chain = as_chain(&table, &batches, vec![vec![1.0 / batches.len() as f64; batches.len()]; batches.len()]);
        let settings = with(with(as_data(&table), json!({"batch": batch})), method.clone());
        let [own, written] = [settings.clone(), with(chain, method)].map(scenario);
        let at = [1, 7, 60, 2000, 30_000];
        let [rows, expected] = [&own, &written].map(|scenario| exact(scenario, &at, Mode::Extrapolated));
        check_leaps(&rows, &expected, &settings);
        for (row, expected) in rows.iter().zip(&expected).skip(2) {
            let [twin, expected] = [row, expected].map(|row| row.extrapolated.as_ref().unwrap().log10_mse);
            assert!(relative(twin, expected) < 1e-6, "{twin} for {expected} at {} in case {case}", row.n);
        }
        assert!(agree(&[critical_step(&own)], &[critical_step(&written)], 1e-5), "case {case}");
        let [own, written] = [&own, &written].map(|scenario| theory_of(scenario).limits.unwrap());
        assert!(agree(&own.sigma_pr.concat(), &written.sigma_pr.concat(), 1e-9), "case {case}");
        assert_eq!(norm(&own.bias_per_step), 0.0);
    }
}

#[test]
fn rows_in_order_have_the_limits_of_their_cycle() {
    let mut dice = Dice::new(2);
    for (rows, batch) in [(12, 1), (12, 8), (7, 3), (5, 13), (6, 6)] {
        let table = table(rows, 2, &mut dice);
        let batches: Vec<Vec<usize>> =
            (0..rows).map(|step| (step * batch..(step + 1) * batch).map(|place| place % rows).collect()).collect();
        let p = (0..rows).map(|from| (0..rows).map(|to| f64::from(to == (from + 1) % rows)).collect()).collect();
        let own = with(as_data(&table), json!({"sampling": "cycle", "batch": batch}));
        let [own, written] =
            [own, as_chain(&table, &batches, p)].map(|model| theory_of(&scenario(model)).limits.unwrap());
        assert!(distance(&own.bias_per_step, &written.bias_per_step) <= 1e-9 * norm(&written.bias_per_step));
        assert_eq!(norm(&own.bias_per_step) > 0.0, batch != rows);
        assert_eq!(norm(&own.sigma_pr.concat()), 0.0);
    }
}

#[test]
fn rows_in_order_begin_with_the_first_and_have_exact_curves() {
    let table = table(11, 2, &mut Dice::new(3));
    let settings = with(with(as_data(&table), method(3)), json!({"sampling": "cycle", "horizon": 150, "burn_in": 0}));
    let scenario = scenario(settings);
    let end_from = |mut theta: Vec<f64>| {
        for (n, row) in (1..=150).zip(table.iter().cycle()) {
            let residual = row[3] - dot(&row[..3], &theta);
            let step = |i: usize| row[i] * residual - RIDGE * f64::from(i > 0) * theta[i];
            theta = (0..3).map(|i| theta[i] + 0.2 * f64::from(n).powf(-0.4) * step(i)).collect();
        }
        theta
    };
    let start = |axis: usize| (0..3).map(|i| i as f64 - 1.5 + 0.7 * f64::from(i == axis)).collect();
    let mean = end_from(start(3));
    let variance: f64 = (0..3).map(|axis| distance(&end_from(start(axis)), &mean).powi(2)).sum();
    let Row { iterate, .. } = exact(&scenario, &[150], Mode::Full).remove(0);
    assert!(agree(&problem(&scenario).theta(&iterate.bias), &mean, 1e-10));
    assert!(relative(iterate.log10_variance, variance.log10()) < 1e-8);
    assert!(relative(iterate.log10_mse, (variance + norm(&iterate.bias).powi(2)).log10()) < 1e-8);
}

/// The formula is the first term in the step, so it is allowed 5%; sampling error is under a fifth of that.
#[test]
fn rows_in_passes_bias_the_average_as_the_theory_says() {
    let mut table = table(20, 1, &mut Dice::new(4));
    for (loss, alpha) in [("squared", 0.002), ("logistic", 0.01)] {
        for (order, batch) in [("cycle", 1), ("cycle", 3), ("shuffle", 1), ("shuffle", 5), ("shuffle", 7)] {
            let more = json!({"loss": loss, "sampling": order, "batch": batch, "alpha0": alpha, "rho": 0});
            let runs = json!({"horizon": 140_000, "burn_in": 42_001, "runs": if order == "cycle" { 1 } else { 64 }});
            let scenario = scenario(with(with(as_data(&table), more), runs));
            let expected: Vec<f64> =
                theory_of(&scenario).limits.unwrap().bias_per_step.iter().map(|b| alpha * b).collect();
            let bias = simulate(&scenario, &[140_000]).remove(0).rows.remove(0).average.unwrap().bias;
            assert!(
                distance(&bias, &expected) < 0.05 * norm(&expected),
                "{loss} {order} {batch}: {bias:?} for {expected:?}"
            );
        }
        table.iter_mut().for_each(|row| row[2] = f64::from(row[2] > 0.5));
    }
}

/// Nine χ² statistics, each within 5 deviations of its mean: a false alarm less than once in 1,000 seeds.
#[test]
fn each_pass_of_a_shuffle_takes_every_row_once_and_in_no_preferred_order() {
    for rows in [2, 3, 4, 5, 10, 37, 256, 1000, 50_000] {
        let drawn = Drawn::Rows(RowSampling { rows, batch: 1, order: Order::Shuffled });
        let mut draws = draws_of(drawn, 1, &[200_000 / rows * rows * 2]).remove(0);
        // The gap from one row of a pass to the next, which is uniform in a fair shuffle.
        let mut gaps = vec![0.0; rows];
        for pass in draws.chunks_mut(rows) {
            for [first, second] in pass.as_chunks().0 {
                gaps[(second - first + rows as f64) as usize % rows] += 1.0;
            }
            pass.sort_by(f64::total_cmp);
            assert!(pass.iter().enumerate().all(|(place, &row)| row == place as f64), "{rows}");
        }
        let expected = gaps.iter().sum::<f64>() / (rows - 1) as f64;
        let chi_squared: f64 = gaps[1..].iter().map(|count| (count - expected).powi(2) / expected).sum();
        let freedom = (rows - 2) as f64;
        assert!(chi_squared <= freedom + 5.0 * (2.0 * freedom).sqrt() + 3.0, "{rows}: {chi_squared}");
    }
}
