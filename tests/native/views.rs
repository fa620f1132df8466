use crate::pages::*;
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::planner::results::Urgency;
use stepsize_lab::plot::{Standing, figure::Figure};
use stepsize_lab::scenario::Scenario;
use stepsize_lab::view::{self, Panel, VIEWS};

/// Every view either draws something or says why not, nothing in it is NaN, and its texts stand clear.
pub fn check_every_view(settings: Json) {
    let (base, results) = (shown(settings.clone()), results());
    for view in VIEWS {
        let page = render_with(&base.with(&vec![("view".into(), view.id.into())]).unwrap(), &results);
        let place = format!("{} of {settings}", view.id);
        let mut texts = [page.story.clone(), page.notes.clone()].concat();
        assert!(!page.panels.is_empty() && !page.story.is_empty(), "{place}");
        for panel in &page.panels {
            match panel {
                Panel::Card(card) => texts.extend(card.facts.iter().map(|fact| fact.text.clone())),
                Panel::Grid(grid) => texts.extend(grid.rows.concat()),
                Panel::Plot(plot) => {
                    let mut values = plot.current().flat_map(|series| &series.points);
                    assert!(
                        plot.excuse.is_some() || values.any(|point| !point.y.is_nan()),
                        "{} is blank in {place}",
                        plot.id
                    );
                    assert!(
                        [plot.x.range, plot.y.range].iter().all(|[low, high]| low < high && (high - low).is_finite()),
                        "{} in {place}",
                        plot.id
                    );
                    assert!(plot.series.iter().all(|series| !series.pending), "{place}");
                    crate::layout::check_texts(plot, &place);
                    texts.extend([plot.summary(), Figure::new(plot, "").svg(), plot.csv("")]);
                }
            }
        }
        for text in texts {
            assert!(
                !text.contains("NaN") && !text.contains("undefined"),
                "{place}: {}",
                text.lines().find(|line| line.contains("NaN") || line.contains("undefined")).unwrap()
            );
        }
    }
}

#[test]
fn every_view_works_with_every_model() {
    for model in built_in_models() {
        check_every_view(with(model, json!({"horizon": 300, "runs": 30})));
    }
}

#[test]
fn every_view_works_in_every_corner() {
    for corner in [
        json!({"rho": 0}),
        json!({"rho": 1}),
        json!({"rho": 1, "forms": "paper", "alpha0": 2}),
        json!({"a": 0}),
        json!({"a": 1e-9}),
        json!({"a": 0.999999}),
        json!({"a": 1}),
        json!({"a": 0.5}),
        json!({"alpha0": 1e-9}),
        json!({"alpha0": 1e6}),
        json!({"runs": 1}),
        json!({"horizon": 1}),
        json!({"horizon": 1, "burn_in": 1, "runs": 1, "spread": 0}),
        json!({"horizon": 3, "burn_in": 3}),
        json!({"burn_in": 0}),
        json!({"burn_in": 400}),
        json!({"spread": 0}),
        json!({"model": "additive", "alpha0": 9, "rho": 0.3, "burn_in": 10}),
        json!({"spread": 1e12, "theta0": [1e12, -1e12]}),
        json!({"model": "least-squares", "scatter": 0}),
        json!({"model": "curved-sgd", "sigma": 0, "spread": 0}),
        json!({"model": "td", "gamma": 1}),
        json!({"model": "linear", "P": 1, "A": 0, "b": 0}),
        json!({"model": "linear", "P": 1, "A": -1, "b": 0, "spread": 0}),
        json!({"model": "linear", "P": 1, "A": 1e3, "b": 1, "rho": 0}),
        json!({"model": "linear", "P": "0 1; 1 0", "A": [-3, 1], "b": [1, 2]}),
        json!({"model": "formula", "f": "-log(theta) + 4*x - 2", "near": 1}),
        json!({"model": "formula", "f": "1 + theta^2"}),
        json!({"model": "formula", "f": "x - 0.5 - theta", "P": "0.5 + theta, 0.5 - theta; 0.5, 0.5"}),
    ] {
        check_every_view(with(json!({"horizon": 400, "runs": 20}), corner));
    }
}

#[test]
fn every_view_works_with_random_scenarios() {
    let mut dice = Dice::new(8);
    for _ in 0..12 {
        let (states, dim, horizon) = (1 + dice.below(4), 1 + dice.below(3), 1 + dice.below(500));
        let own = dice.linear_model(states, dim, 3.0);
        let model = if dice.below(2) == 0 { own } else { dice.pick(&built_in_models()) };
        check_every_view(with(
            model,
            json!({
                "rho": dice.between(0.0, 1.0), "alpha0": 10f64.powf(dice.between(-4.0, 3.0)), "horizon": horizon,
                "burn_in": dice.below(horizon + 1), "runs": 1 + dice.below(40), "coordinate": 1 + dice.below(3), "time": dice.between(0.0, 1.0),
            }),
        ));
    }
}

#[test]
fn the_default_view_is_truthful_about_rare_paths() {
    let page = render(&shown(json!({})));
    let has_bar = |rho| near(&page, "variance", "runs", rho).range.is_some();
    assert_eq!([0.15, 0.3, 0.45, 0.6, 0.75, 0.9].map(has_bar), [false, false, true, true, true, false]);
    assert!(near(&page, "variance", "exact", 0.3).y > 17.0 && near(&page, "variance", "runs", 0.3).y < 4.0);
    assert!(plot(&page, "variance").y.range[1] < 5.0);
    assert!(page.story[1].contains("0.0673") && page.story[1].contains("too rare"));
    assert!(Figure::new(plot(&page, "variance"), "").svg().contains("to 1.7×10¹⁴¹³⁶⁵"));
}

#[test]
fn the_story_names_what_dominates() {
    let page = |settings| render(&shown(with(json!({"view": "split"}), settings)));
    for (settings, words) in [
        (json!({}), "variance dominates"),
        (json!({"rho": 0.4}), "bias dominates"),
        (json!({"rho": 0.3}), "rare paths dominate"),
        (json!({"rho": 0, "alpha0": 50, "horizon": 1000}), "instability dominates"),
        (json!({"rho": 0.95}), "the start still dominates"),
        (json!({"model": "curved-sgd", "horizon": 1000}), "curvature biases"),
        (json!({"model": "data"}), "variance dominates"),
        (json!({"model": "quadratic", "rho": 0.9}), "the start still dominates"),
        (json!({"model": "random-walk"}), "variance dominates"),
        (json!({"rho": 1, "alpha0": 2}), "the start still dominates"),
        (json!({"rho": 1}), "a little more slowly than"),
        (json!({"model": "mean", "rho": 0, "alpha0": 2.5, "horizon": 100}), "instability dominates"),
        (json!({"model": "q-learning", "rho": 0, "alpha0": 3, "runs": 4}), "4 of 4 runs diverged."),
        (json!({"model": "linear", "b": "0 0; 0 0"}), "yet here the average has no lasting bias"),
    ] {
        let story = page(settings.clone()).story;
        assert!(story[0].contains(words), "{settings}: {story:?}");
    }
    assert!(
        render(&shown(json!({"rho": 0.8, "horizon": 30_000})))
            .notes
            .iter()
            .any(|note| note.contains("that would take about"))
    );
}

#[test]
fn theory_curves_say_what_backs_them() {
    let standing = |settings| {
        let page = render(&shown(with(json!({"view": "bias", "horizon": 1000}), settings)));
        plot(&page, "average").series[0].standing.unwrap()
    };
    assert_eq!(
        [0.0, 0.6, 0.7, 1.0].map(|rho| standing(json!({"rho": rho}))),
        [Standing::Outside, Standing::Proved, Standing::Outside, Standing::Outside]
    );
    assert_eq!(standing(json!({"model": "feedback"})), Standing::Derived);
}

#[test]
fn the_papers_literal_bias_differs_by_a_factor_of_two_and_a_half_at_large_rho() {
    let theory = |forms| {
        last(&render(&shown(json!({"view": "split", "rho": 0.9, "forms": forms}))), "average", "bias-theory") / 2.0
    };
    assert!((10f64.powf(theory("paper") - theory("window")) - 2.5).abs() < 0.05);
}

#[test]
fn the_best_rho_of_the_papers_experiment_is_0_7() {
    let page = render(&shown(json!({"view": "tune"})));
    let best = points(&page, "slice", "best")[0];
    assert!(best.x == 0.7 && (10f64.powf(best.y) * 140.0 / 3.0 - 48.7).abs() < 0.05);
    let map = plot(&page, "map");
    let lowest = map.heat.as_ref().unwrap().nodes(map).map(|node| node.2).fold(f64::MAX, f64::min);
    let adopted = shown(json!({"view": "tune"})).with(&page.actions[0].changes).unwrap();
    let ratio = exact(&adopted, &[300_000], stepsize_lab::exact::Mode::Full)[0].average.as_ref().unwrap().log10_mse
        - (140.0 / 3.0 / 298_001f64).log10();
    assert!(ratio <= lowest + 1e-9 && ratio < best.y);
}

#[test]
fn an_average_that_rounding_has_swamped_is_never_shown_as_a_number() {
    let page = render(&shown(json!({"model": "additive", "view": "split", "alpha0": 25, "rho": 0.3})));
    assert!(last(&page, "average", "variance").is_nan() && page.notes.concat().contains("only rounding"));
    assert!(last(&page, "iterate", "variance").is_finite());
    // With steps above 2 past the burn-in, the error is astronomical when averaging begins.
    let page = render(&shown(json!({"model": "additive", "view": "tune"})));
    let map = plot(&page, "map");
    let overshooting =
        map.heat.as_ref().unwrap().nodes(map).filter(|(rho, y, _)| 10f64.powf(*y) / 2000f64.powf(*rho) > 2.0);
    assert!(overshooting.map(|node| node.2).reduce(f64::min).unwrap() > 100.0);
}

#[test]
fn an_editable_copy_is_the_same_model() {
    for model in built_in_models() {
        let original = shown(with(model.clone(), json!({"view": "model"})));
        let page = render(&original);
        let Some(copy) = page.actions.first().map(|action| original.with(&action.changes).unwrap()) else {
            assert!(original.spec.is_editable() || page.notes[0].contains("can express"), "{model}");
            continue;
        };
        let facts = |scenario: &Scenario| {
            let theory = stepsize_lab::theory::Theory::new(&problem(scenario));
            let limits =
                theory.limits.map_or(vec![], |limits| [limits.sigma_pr.concat(), limits.bias_per_step].concat());
            [theory.theta_star, theory.a_star.unwrap().concat(), limits].concat()
        };
        assert!(distance(&facts(&original), &facts(&copy)) < 1e-9 && copy.method == original.method, "{model}");
    }
}

#[test]
fn pins_are_overlaid_on_the_same_noise() {
    let first = shown(json!({"view": "compare", "presets": "none", "horizon": 2000, "rho": 0.8}));
    let page = render(&first);
    let pinned = changed(&first.with(&page.actions[0].changes).unwrap(), "rho", 0.5);
    assert_eq!(points(&render(&pinned), "average", "runs-4"), points(&page, "average", "runs-0"));
}

#[test]
fn a_schedule_is_switched_off_with_its_runs() {
    let page = render(&shown(json!({"view": "compare", "horizon": 500, "toggle": "average.exact-1"})));
    let hidden = plot(&page, "average").series.iter().filter(|series| series.hidden).map(|series| series.id.as_str());
    assert_eq!(hidden.collect::<Vec<_>>(), ["exact-1", "runs-1"]);
}

#[test]
fn stopped_work_waits_and_unwanted_work_is_dropped() {
    let (long, results) = (shown(json!({"view": "split", "model": "curved-sgd", "horizon": 1e9})), results());
    let poll = || results.poll(&mut std::task::Context::from_waker(std::task::Waker::noop()), Urgency::Last);
    view::render(&long, &results);
    poll();
    results.stop();
    view::render(&long, &results);
    assert!(!poll() && results.status().paused && !results.status().busy);
    results.restart();
    view::render(&changed(&long, "horizon", 100.0), &results);
    poll();
    assert!(!results.status().paused && results.status().progress == 1.0);
}
