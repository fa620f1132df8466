//! What the views show for schedules and averages other than the paper's.

use crate::methods::varied_schedules;
use crate::pages::*;
use crate::support::*;
use crate::views::check_every_view;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::planner::study::Study;
use stepsize_lab::plot::Standing;
use stepsize_lab::theory::claims::Claim;
use stepsize_lab::view::VIEWS;

fn averages() -> [Json; 4] {
    [
        json!({}),
        json!({"burn_in": "50%"}),
        json!({"average": "polynomial", "degree": 2}),
        json!({"average": "exponential", "decay": 0.9995}),
    ]
}

#[test]
fn every_view_works_with_every_method() {
    let models = [json!({}), json!({"model": "curved-sgd"}), json!({"model": "td"})];
    for (index, schedule) in varied_schedules().into_iter().enumerate() {
        let settings = with(with(schedule, averages()[index % 4].clone()), models[index % 3].clone());
        check_every_view(with(settings, json!({"horizon": 400, "runs": 20})));
    }
    check_every_view(json!({"schedule": "formula", "alpha": "0", "horizon": 50, "runs": 5}));
    check_every_view(json!({"schedule": "cosine", "average": "exponential", "horizon": 1, "runs": 5}));
}

/// The formulas are of first order in the step and are judged by the slowest direction alone, so they are held to a
/// factor of 1.5. Without the check, they are off by many decades.
#[test]
fn other_methods_get_theory_only_where_it_is_near_the_exact_value() {
    let models = [json!({}), json!({"a": 0.3, "theta0": [9, 9]}), json!({"model": "additive"}), json!({"model": "td"})];
    check_claims(&models, &varied_schedules());
}

/// Holds every claim that is drawn, under each of the schedules and each average, against the exact value.
pub fn check_claims(models: &[Json], schedules: &[Json]) {
    let [mut drawn, mut withheld] = [0, 0];
    let mut worst = (0.0, String::new());
    for model in models {
        for (schedule, average) in schedules.iter().flat_map(|a| averages().map(|b| (a.clone(), b))) {
            let settings = with(with(with(schedule, average), model.clone()), json!({"horizon": 100_000}));
            let scenario = scenario(settings.clone());
            let results = results();
            let study = futures::FutureExt::now_or_never(results.settle(|| Study::new(&scenario, &results)));
            let study = study.unwrap().unwrap().unwrap();
            let claims = study.claims().unwrap();
            for row in exact(&scenario, &study.setup.at, Mode::Full) {
                let mut truths = vec![(Claim::IterateVariance, row.iterate.log10_variance)];
                truths.extend(claims.has_bias().then_some((Claim::IterateBias, row.iterate.log10_bias)));
                if let Some(average) = &row.average {
                    truths.extend([(Claim::Variance, average.log10_variance), (Claim::Mse, average.log10_mse)]);
                    truths.extend(claims.has_bias().then_some((Claim::Bias, average.log10_bias)));
                }
                for (claim, truth) in truths {
                    let gap = (claims.at(claim, row.n) - truth).abs();
                    *if gap.is_nan() { &mut withheld } else { &mut drawn } += 1;
                    if gap > 1.5f64.log10() {
                        println!(
                            "{:.2} {claim:?} at {} of {settings}",
                            10f64.powf(claims.at(claim, row.n) - truth),
                            row.n
                        );
                    }
                    if gap > worst.0 {
                        worst = (gap, format!("{claim:?} at {} of {settings}", row.n));
                    }
                }
            }
        }
    }
    println!("{drawn} drawn, {withheld} withheld; the worst is off by {:.3}: {}", 10f64.powf(worst.0), worst.1);
    assert!(worst.0 < 1.5f64.log10(), "{worst:?}");
    assert!(drawn > 2000 && withheld > 2000);
}

#[test]
fn nothing_is_called_proved_for_a_method_that_is_not_the_papers() {
    for method in [json!({"offset": 5}), json!({"schedule": "cosine", "alpha0": 0.02}), json!({"warmup": 9})] {
        let results = results();
        for view in VIEWS {
            let page = render_with(
                &shown(with(method.clone(), json!({"view": view.id, "horizon": 3000, "runs": 4}))),
                &results,
            );
            // This plot is of constant steps, whatever the schedule.
            for plot in page.plots().filter(|plot| plot.id != "constant") {
                let is_ours = |standing| standing == Standing::Derived;
                assert!(
                    plot.series.iter().all(|series| series.standing.is_none_or(is_ours)),
                    "{} of {method}",
                    plot.id
                );
            }
        }
    }
    let weighted = render(&shown(json!({"average": "polynomial", "horizon": 30_000, "runs": 4})));
    let standings = |id| plot(&weighted, id).series.iter().filter_map(|series| series.standing).collect::<Vec<_>>();
    assert_eq!(standings("average"), [Standing::Derived]);
    assert!(standings("iterate").contains(&Standing::Proved));
}

#[test]
fn the_sweep_is_over_the_size_of_a_schedule_without_rho() {
    for (method, key) in
        [(json!({"schedule": "cosine", "alpha0": 0.02}), "alpha0"), (json!({"schedule": "points"}), "scale")]
    {
        let scenario = shown(with(method, json!({"horizon": 3000, "runs": 4})));
        let page = render(&scenario);
        let curve = points(&page, "bias", "exact");
        assert!(curve.len() > 40);
        for point in curve.iter().step_by(9) {
            let rows = exact(&changed(&scenario, key, 10f64.powf(point.x)), &[3000], Mode::Full);
            assert!((point.y - rows[0].average.as_ref().unwrap().log10_bias).abs() < 1e-5, "{key} at {}", point.x);
        }
    }
}

#[test]
fn the_shading_and_the_story_follow_a_step_that_rises() {
    let settings = json!({"schedule": "points", "points": "1 0.001; 99 0.001; 100 0.2; 149 0.2; 150 0.001", "horizon": 2000, "runs": 4});
    let page = render(&shown(settings));
    let spans: Vec<[f64; 2]> = plot(&page, "iterate").marks.iter().map(|mark| mark.span).collect();
    assert_eq!(spans, [[2.0, 150f64.log10()]]);
    assert!(page.story[1].contains("from step 100 until step 150"), "{:?}", page.story);
}

#[test]
fn a_pin_keeps_its_whole_method() {
    let base = json!({"view": "compare", "presets": "none", "horizon": 2000, "runs": 8});
    for method in varied_schedules().into_iter().chain(averages()) {
        let first = shown(with(base.clone(), method.clone()));
        let page = render(&first);
        let other = json!({"schedule": "stages", "warmup": 30, "average": "exponential", "decay": 0.9, "alpha0": 0.01, "burn_in": 7});
        let pinned = shown(with(base.clone(), other)).with(&page.actions[0].changes).unwrap();
        assert_eq!(points(&render(&pinned), "average", "exact-4"), points(&page, "average", "exact-0"), "{method}");
    }
}

#[test]
fn the_best_size_of_a_cosine_schedule_beats_its_neighbours() {
    let scenario = shown(json!({"view": "tune", "schedule": "cosine", "horizon": 5000}));
    let best = scenario.with(&render(&scenario).actions[0].changes).unwrap();
    let mse = |factor: f64| {
        let varied = changed(&best, "alpha0", factor * best.method.schedule.at(1.0));
        exact(&varied, &[5000], Mode::Full)[0].average.as_ref().unwrap().log10_mse
    };
    assert!(mse(1.0) < mse(0.85) && mse(1.0) < mse(1.15));
}

#[test]
fn an_unstable_schedule_is_offered_a_size_that_is_stable() {
    let unstable = shown(json!({"schedule": "cosine", "horizon": 2000, "runs": 4}));
    let stable = render(&unstable.with(&render(&unstable).actions[0].changes).unwrap());
    assert!(stable.actions.is_empty() && plot(&stable, "iterate").marks.is_empty());
}

#[test]
fn the_story_gives_the_plotted_error_and_its_larger_part() {
    for (alpha0, part) in [(0.02, "bias"), (0.002, "variance")] {
        let page = render(&shown(json!({"view": "split", "schedule": "wsd", "alpha0": alpha0, "horizon": 20_000})));
        let [bias, variance] = ["bias", "variance"].map(|series| 10f64.powf(last(&page, "average", series)));
        assert_eq!(bias > variance, part == "bias");
        let mse = stepsize_lab::input::number::short(bias + variance);
        let ending = format!("{part} dominates its mean squared error of {mse}.");
        assert!(page.story[0].ends_with(&ending), "{:?}", page.story);
    }
}

#[test]
fn a_copy_and_a_pin_let_the_usual_burn_in_follow_the_horizon() {
    for view in ["model", "compare"] {
        let long = shown(json!({"view": view, "presets": "none", "horizon": 3000, "runs": 4}));
        let short = changed(&long.with(&render(&long).actions[0].changes).unwrap(), "horizon", 50.0);
        assert!(short.burn_in() == 5 && render(&short).notes.iter().all(|note| !note.contains("cannot be shown")));
    }
}

#[test]
fn a_setting_of_a_kind_that_was_never_chosen_is_pointed_out() {
    let is_noted =
        |settings| render(&shown(settings)).notes.iter().any(|note| note.starts_with("alpha: has no effect"));
    assert!(is_noted(json!({"alpha": 0.1, "horizon": 20})));
    assert!(!is_noted(json!({"alpha": 0.1, "schedule": "power", "horizon": 20})));
}
