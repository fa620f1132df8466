//! The interval from one run: against its definition, its coverage, and what its view says.

use crate::pages::*;
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::experiment::Setup;
use stepsize_lab::plot::markup::plain;
use stepsize_lab::scenario::Scenario;
use stepsize_lab::simulate::{Sample, Sampling, reference::Run};
use stepsize_lab::view::Page;

fn sampling(scenario: &Scenario) -> Sampling {
    Sampling { intervals: true, ..Sampling::new(scenario) }
}

/// The runs at the horizon, for each ρ.
fn finals(scenario: &Scenario) -> Vec<Sample> {
    let tracks = simulate_with(scenario, &[scenario.horizon()], sampling(scenario), 1);
    tracks.into_iter().map(|mut track| track.samples.remove(0)).collect()
}

/// 6.747 √(V/w) with V = w⁻² Σ s²(θ̄ₛ − θ̄_w)², summed over every step of the plain recursion.
fn by_definition(scenario: &Scenario, index: usize) -> Vec<f64> {
    let problem = problem(scenario);
    let setup = Setup::usual(scenario);
    let mut run = Run::new(&problem, &setup, &scenario.method.schedule, sampling(scenario).seed, index);
    let mut window = Vec::new();
    for n in 0..=scenario.horizon() {
        window.extend((n >= scenario.burn_in()).then(|| run.theta.clone()));
        run.step();
    }
    let w = window.len() as f64;
    let half_width = |i: usize| {
        // Counting from the first iterate changes nothing, and keeps the digits of a run that is far from 0.
        let values = window.iter().map(|theta| theta[i] - window[0][i]);
        let mean = values.clone().sum::<f64>() / w;
        let (mut sum, mut v) = (0.0, 0.0);
        for (s, value) in (1..).map(f64::from).zip(values) {
            sum += value;
            v += (s * (sum / s - mean) / w).powi(2);
        }
        6.747 * (v / w).sqrt()
    };
    (0..problem.dim()).map(half_width).collect()
}

fn check_against_definition(settings: Json, tolerance: f64) {
    let scenario = scenario(with(json!({"runs": 3}), settings.clone()));
    let sample = finals(&scenario).remove(0);
    for (index, computed) in sample.half_widths.chunks(sample.dim).enumerate() {
        let expected = by_definition(&scenario, index);
        // A coordinate that never moves has a width of 0, up to rounding.
        let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b + 1e-13 * sample.average[0].abs().max(1.0);
        assert!(computed.iter().zip(&expected).all(is_near), "{computed:?} for {expected:?} in {settings}");
    }
    assert_eq!(sample.half_widths.len(), sample.average.len());
}

#[test]
fn a_window_of_under_128_steps_has_exactly_the_defined_width_for_every_model_and_rule() {
    for model in built_in_models() {
        check_against_definition(with(model, json!({"alpha0": 0.05, "horizon": 150, "burn_in": 37})), 1e-8);
    }
    for rule in stepsize_lab::method::rule::KINDS {
        check_against_definition(json!({"model": "td", "rule": rule.id, "horizon": 150, "burn_in": 37}), 1e-8);
    }
    for (burn_in, horizon) in [(0, 1), (0, 126), (1, 64), (63, 65), (64, 128), (65, 129), (1000, 1001)] {
        check_against_definition(json!({"offset": 100, "horizon": horizon, "burn_in": burn_in}), 1e-8);
    }
}

/// With m knots a half-width is off by about 0.5/m, and a window has at least 64.
#[test]
fn a_longer_window_is_within_the_error_of_its_knots() {
    for model in [json!({"offset": 100}), json!({"model": "curved-sgd"}), json!({"model": "boyan"})] {
        for (burn_in, horizon, tolerance) in
            [(0, 127, 0.03), (21, 700, 0.03), (100, 4194, 0.03), (100, 4195, 0.03), (2000, 30_000, 0.005)]
        {
            check_against_definition(with(model.clone(), json!({"horizon": horizon, "burn_in": burn_in})), tolerance);
        }
    }
}

/// The errors here are 10⁹ times their own wander, so the expanded square would leave no digit.
#[test]
fn a_run_that_is_far_from_the_answer_keeps_the_digits_of_its_width() {
    let stuck =
        json!({"model": "linear", "P": "0.5 0.5; 0.5 0.5", "A": [-1e-12, -1e-12], "b": [1, -1], "theta0": [1e9]});
    check_against_definition(with(stuck.clone(), json!({"horizon": 100, "burn_in": 10})), 1e-4);
    check_against_definition(with(stuck, json!({"horizon": 20_000, "rho": 0.3})), 0.01);
}

#[test]
fn widths_depend_on_neither_the_workers_nor_the_reports_and_leave_the_runs_alone() {
    for settings in [json!({"horizon": 9000}), json!({"model": "grid", "horizon": 700})] {
        let scenario = scenario(with(json!({"rho": [0.4, 0.6, 0.8], "runs": 131, "burn_in": 70}), settings));
        let horizon = scenario.horizon();
        let usual = finals(&scenario);
        let busy = Sampling { extrapolate: true, ..sampling(&scenario) };
        let divided = simulate_with(&scenario, &[3, 70, 128, 500, 501, horizon], busy, 7);
        for ((usual, divided), plain) in usual.iter().zip(divided).zip(simulate(&scenario, &[horizon])) {
            assert_eq!(usual.half_widths, divided.samples[0].half_widths);
            assert!(usual.average == plain.samples[0].average && plain.samples[0].half_widths.is_empty());
        }
    }
}

#[test]
fn a_run_that_diverges_has_no_interval_and_unequal_weights_give_none() {
    let wild = finals(&scenario(json!({"rho": 0, "alpha0": 50, "horizon": 5000, "runs": 5}))).remove(0);
    assert!(wild.half_widths.len() == 10 && wild.half_widths.iter().all(|width| width.is_nan()));
    assert_eq!(wild.covering(0), 0);
    assert!(finals(&scenario(json!({"average": "polynomial", "horizon": 500})))[0].half_widths.is_empty());
}

/// The figures are from two independent programs that sum over every step: one of 1,000 runs, and one of 15,000. Each is
/// allowed four standard errors of its difference from ours, so a right program fails for about one seed in 2,000.
#[test]
fn the_coverage_on_the_papers_model_is_that_of_independent_programs() {
    const RUNS: f64 = 4000.0;
    for (stay, by_rho) in [(0.7, [[0.93, 0.925], [0.63, 0.644]]), (0.5, [[0.94, 0.928], [0.96, 0.944]])] {
        let scenario = scenario(json!({"a": stay, "rho": [0.6, 0.4], "offset": 100, "horizon": 30_000, "runs": RUNS}));
        for (sample, figures) in finals(&scenario).iter().zip(by_rho) {
            let share = sample.covering(0) as f64 / RUNS;
            for (figure, runs) in figures.into_iter().zip([1000.0, 15_000.0]) {
                let standard_error = f64::sqrt(share * (1.0 - share) * (1.0 / runs + 1.0 / RUNS));
                assert!((share - figure).abs() < 4.0 * standard_error, "{share} for {figure} at a = {stay}");
            }
        }
    }
}

fn page(settings: Json) -> Page {
    render(&shown(with(json!({"view": "interval", "offset": 100, "horizon": 30_000}), settings)))
}

fn title(page: &Page, id: &str) -> String {
    plain(&plot(page, id).title)
}

#[test]
fn the_views_headings_state_the_numbers_that_are_plotted() {
    for (stay, rho, coordinate, falls_short) in [(0.7, 0.4, 1, true), (0.5, 0.3, 2, false)] {
        let page = page(json!({"a": stay, "rho": rho, "coordinate": coordinate}));
        let root = points(&page, "intervals", "root")[0].y;
        let [holding, missing] = ["holding", "missing"].map(|id| points(&page, "intervals", id));
        let holds = |range: Option<[f64; 2]>| range.is_some_and(|[low, high]| (low..=high).contains(&root));
        assert!(holding.iter().all(|point| holds(point.range)) && !missing.iter().any(|point| holds(point.range)));
        assert_eq!(holding.len() + missing.len(), 50);
        assert_eq!(title(&page, "intervals"), format!("Of 50 runs’ intervals, {} hold the answer", holding.len()));

        let end = points(&page, "run", "run").last().unwrap();
        let first_run = holding.iter().chain(missing).find(|point| point.x == 1.0).unwrap();
        assert_eq!((end.y, end.range), (first_run.y, first_run.range));
        let heading = title(&page, "run");
        let (name, said) = heading.split_once(" = ").unwrap();
        let said: Vec<f64> = said.split(" ± ").map(|number| number.parse().unwrap()).collect();
        let half_width = end.range.unwrap()[1] - end.y;
        assert!(name.ends_with(["θ₁", "θ₂"][coordinate - 1]), "{heading}");
        assert!(distance(&said, &[end.y, half_width]) < 0.08 * half_width, "{heading}");

        let measured = near(&page, "coverage", "runs", rho);
        let heading = title(&page, "coverage");
        assert!(heading.contains(&format!("in {} of 300 runs", (3.0 * measured.y).round())), "{heading}");
        assert_eq!([heading.contains("short of"), measured.range.unwrap()[1] < 95.0], [falls_short; 2]);
    }
}

#[test]
fn the_interval_from_the_true_covariance_is_that_of_the_distribution_view() {
    let [own, other] = ["interval", "distribution"].map(|view| page(json!({"view": view, "horizon": 3000})));
    assert_eq!(points(&own, "coverage", "oracle"), points(&other, "coverage", "runs"));
}

#[test]
fn the_view_needs_no_limits_and_says_what_it_cannot_give() {
    let short = |settings| page(with(json!({"horizon": 2000, "runs": 20}), settings));
    let traced = short(json!({"model": "td", "lambda": 0.5}));
    assert!(points(&traced, "coverage", "runs").len() == 6 && traced.notes.concat().contains("no second interval"));

    let rootless = short(json!({"model": "formula", "f": "exp(-theta) + x"}));
    assert!(title(&rootless, "run").contains('±') && !title(&rootless, "intervals").contains("answer"));
    assert!(plot(&rootless, "coverage").excuse.as_ref().unwrap().contains("no answer"));

    let wild = short(json!({"rho": 0, "alpha0": 50}));
    assert!(["run", "intervals"].iter().all(|id| plot(&wild, id).excuse.as_ref().unwrap().contains("diverged")));
    assert!(title(&wild, "coverage").contains("0 of 20") && wild.notes.concat().contains("counts as a miss"));

    let weighted = shown(json!({"view": "interval", "average": "exponential", "decay": 0.9, "horizon": 500}));
    let excused = render(&weighted);
    assert!(plot(&excused, "run").excuse.as_ref().unwrap().contains("needs the uniform average"));
    assert!(title(&render(&weighted.with(&excused.actions[0].changes).unwrap()), "run").contains('±'));
    assert!(plot(&short(json!({"burn_in": "100%"})), "run").excuse.as_ref().unwrap().contains("burn-in"));
}

#[test]
fn a_tables_interval_carries_its_columns_name_and_is_also_given_in_the_files_units() {
    // The first column's standard deviation is 100.
    let table = "rain,yield\n-100,1\n100,4\n-100,2\n100,9\n";
    let settings = json!({"model": "data", "data": table, "coordinate": 2, "horizon": 2000, "runs": 5});
    let numbers = |text: &str| -> Vec<f64> {
        text.trim_end_matches('.').split(" ± ").map(|number| number.parse().unwrap()).collect()
    };
    let fitted = page(settings.clone());
    let standardised = numbers(title(&fitted, "run").strip_prefix("One run says θ₂ (rain) = ").unwrap());
    let original = numbers(fitted.notes.iter().find_map(|note| note.split_once("coefficient is ")).unwrap().1);
    assert!(agree(&original, &[standardised[0] / 100.0, standardised[1] / 100.0], 1e-9));

    let in_passes = page(with(settings, json!({"sampling": "shuffle"})));
    assert_eq!([in_passes, fitted].map(|page| page.notes.concat().contains("promises nothing")), [true, false]);
}
