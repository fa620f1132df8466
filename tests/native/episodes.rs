//! Episodes as people tabulate them, and what the versions of the format make of them.

use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::scenario::{Entries, Scenario, file, link, migration};
use stepsize_lab::view::{display::DISPLAY, embed, lesson};

fn td(settings: Json) -> Json {
    with(json!({"model": "custom-td", "gamma": 1, "features": "tabular", "restart": 1}), settings)
}

fn values(settings: Json) -> Vec<f64> {
    problem(&scenario(td(settings))).theta_star
}

fn refusal(settings: Json) -> String {
    checked(td(settings)).err().expect("a refusal").to_string()
}

/// The mean and the error of a short simulation: equal only if two models make the same moves for the same pay.
fn fingerprint(scenario: &Scenario) -> Vec<f64> {
    let short = scenario.with(&vec![("horizon".into(), 300.into()), ("runs".into(), 4.into())]).unwrap();
    let average = simulate(&short, &[300]).remove(0).rows.remove(0).average.unwrap();
    [average.bias, vec![average.log10_mse], problem(scenario).theta_star].concat()
}

const WALK: &str = "1 0 0 0 0; .5 0 .5 0 0; 0 .5 0 .5 0; 0 0 .5 0 .5; 0 0 0 0 1";
const WALK_REWARDS: &str = "0 0 0 0 0; -1 0 0 0 0; 0 0 0 0 0; 0 0 0 0 3; 0 0 0 0 0";
const IDENTITY: &str = "1 0 0; 0 1 0; 0 0 1";

#[test]
fn every_way_of_writing_a_walk_gives_the_same_runs() {
    let whole = json!({"P": WALK, "rewards": WALK_REWARDS, "restart": 3});
    let expected = fingerprint(&scenario(td(whole.clone())));
    assert!(distance(&values(whole.clone()), &[0.0, 1.0, 2.0]) < 1e-12);
    for other in [
        json!({"P": "0 .5 0; .5 0 .5; 0 .5 0", "rewards": "0 0 0 -1; 0 0 0 0; 0 0 0 3", "restart": 2}),
        json!({"P": "0 0 0 0 0; .5 0 .5 0 0; 0 .5 0 .5 0; 0 0 .5 0 .5; 0 0 0 0 0"}),
        json!({"P": ".5 .5 0 0 0; .5 0 .5 0 0; 0 .5 0 .5 0; 0 0 .5 0 .5; 0 0 1 0 0", "ends": "1,5"}),
        json!({"P": "1 0 0 0 0; .5 0 .5 0 0; 0 .5 0 .5 0; 0 0 .5 0 .5; 0 0 1 0 0", "ends": [5]}),
        json!({"rewards": vec![[-1, 0, 0, 0, 3]; 5]}),
        json!({"features": " Identity\n"}),
        json!({"features": IDENTITY}),
        json!({"features": "0 0 0; 1 0 0; 0 1 0; 0 0 1; 0 0 0"}),
        json!({"features": "7 7 7; 1 0 0; 0 1 0; 0 0 1; 1 2 3"}),
        json!({"features": "1 0 0 0 0; 0 1 0 0 0; 0 0 1 0 0; 0 0 0 1 0; 0 0 0 0 1"}),
    ] {
        let found = fingerprint(&scenario(td(with(whole.clone(), other.clone()))));
        assert!(found.len() == expected.len() && distance(&found, &expected) < 1e-12, "{other}");
    }
}

#[test]
fn tabular_values_satisfy_bellmans_equation() {
    let mut dice = Dice::new(21);
    for _ in 0..100 {
        let (states, gamma) = (4 + dice.below(5), dice.pick(&[0.9, 1.0]));
        let ends = [1, 2 + dice.below(states - 2)];
        let mut p = vec![vec![0.0; states]; states];
        for (state, row) in p.iter_mut().enumerate() {
            if ends.contains(&state) {
                row[state] = 1.0;
            } else {
                row.iter_mut().for_each(|chance| *chance = dice.between(0.2, 1.0) / states as f64);
            }
        }
        let rewards: Vec<Vec<f64>> =
            (0..states).map(|_| (0..=states).map(|_| dice.between(-2.0, 2.0)).collect()).collect();
        let mut value = values(json!({"P": p, "rewards": rewards, "gamma": gamma}));
        ends.iter().for_each(|&end| value.insert(end, 0.0));
        for from in (0..states).filter(|state| !ends.contains(state)) {
            let moving: f64 = (0..states).map(|to| p[from][to] * (rewards[from][to] + gamma * value[to])).sum();
            let ending = (1.0 - p[from].iter().sum::<f64>()) * rewards[from][states];
            assert!((value[from] - moving - ending).abs() < 1e-10);
        }
    }
}

#[test]
fn end_states_that_pay_differently_add_noise() {
    let gamble = |rewards: Json| {
        let model = scenario(td(json!({"P": "0 .5 .5; 0 1 0; 0 0 1", "rewards": [rewards, [0, 0, 0], [0, 0, 0]]})));
        let mut fields = problem(&model).fields(&[1.0]).as_slice().to_vec();
        fields.sort_by(f64::total_cmp);
        fields
    };
    assert_eq!(gamble(json!([0, -1, 3])), [-2.0, 2.0]);
    assert_eq!(gamble(json!([0, 1, 1])), [0.0]);
}

#[test]
fn states_that_are_left_out_are_named() {
    let model = scenario(td(json!({"P": ".5 0 .5; .5 .5 0; 0 0 1", "rewards": "1 1 1"})));
    assert!(distance(&problem(&model).theta_star, &[2.0]) < 1e-12);
    let notices = model.model.notices().join(" ");
    assert!(notices.contains("end in state 3") && notices.contains("No episode reaches state 2"), "{notices}");
}

#[test]
fn a_row_of_zeros_that_pays_is_a_last_step() {
    assert!(distance(&values(json!({"P": "0 1; 0 0", "rewards": "1 5"})), &[6.0, 5.0]) < 1e-12);
}

#[test]
fn a_shortfall_is_an_ending_unless_it_may_be_rounding() {
    for (row, ending) in [(".8 .1 .09", 0.01), (".3 .3 .3", 0.1), (".5 .499 0", 0.001), (".33 .33 .32", 0.02)] {
        let found = values(json!({"P": ([row; 3].join(";")), "rewards": "1 1 1", "features": "1; 1; 1"}));
        assert!((found[0] * ending - 1.0).abs() < 1e-9, "{row}");
    }
    for row in [".33 .33 .33", ".3333 .123 .5436", ".0714 .214 .714", ".699999988079071 .1 .2"] {
        let error = refusal(json!({"P": format!(".5 .4 0; {row}; 0 0 .5"), "rewards": "1 1 1"}));
        assert!(error.starts_with("P: row 2 sums to 0.99") && error.contains("“shortfall”"), "{error}");
    }
    assert!(refusal(json!({"P": ".17 .17 .67; .8 .1 .09; .5 0 0"})).starts_with("P: row 2 sums to 0.99"));
    let answered = |answer: &str| {
        values(json!({"P": vec![[0.33; 3]; 3], "rewards": "1 1 1", "gamma": 0.5, "shortfall": answer}))[0]
    };
    assert!(distance(&[answered("ending"), answered("rounding")], &[1.0 / 0.505, 2.0]) < 1e-12);
}

#[test]
fn an_unclear_table_gets_a_question() {
    for (settings, key, words) in [
        (json!({"P": "0 .5; .5 0", "rewards": "0 0; 1 0"}), "rewards", "2×3"),
        (json!({"P": "0 .5; .5 0", "rewards": "0 1; 0 0"}), "rewards", "ends from state 1"),
        (json!({"P": WALK, "rewards": "0 0 0 0 1", "restart": 3}), "rewards", "end state 5 is never left"),
        (json!({"P": WALK, "rewards": WALK_REWARDS, "restart": null}), "P", "set “restart”"),
        (json!({"P": WALK, "rewards": WALK_REWARDS}), "restart", "state 1 is an end state"),
        (json!({"P": "0 1 0; 0 0 1; 0 1 0"}), "P", "state 2 never ends"),
        (json!({"P": ".5 .5; 0 1", "rewards": "0 0 7; 0 0 0"}), "rewards", "its 7 would not be paid"),
        (json!({"rewards": "1 0 0 1; 2 0 0 1; 3 0 0 1", "restart": 0}), "rewards", "an index column"),
        (json!({"ends": "0"}), "ends", "from 1 to 3"),
        (json!({"ends": "2", "restart": 0}), "ends", "“restart”"),
        (json!({"features": "np.eye(3)"}), "features", "“tabular”"),
        (json!({"P": vec![vec![0.025; 40]; 40], "rewards": vec![0; 40]}), "features", "the limit is 32"),
    ] {
        let error = refusal(settings);
        assert!(error.starts_with(key) && error.contains(words), "{error}");
    }
    assert!(distance(&values(json!({"P": "0 .5; .5 0", "rewards": "1 1; 1 1"})), &[2.0, 2.0]) < 1e-12);
}

fn opened(entries: Entries) -> Scenario {
    Scenario::new(&lesson::expand(migration::saved(entries)), DISPLAY).unwrap()
}

#[test]
fn a_scenario_is_written_in_the_lowest_version_that_reads_it_alike() {
    let typed = |settings: Json| td(with(json!({"features": IDENTITY}), settings));
    let leaky = ".8 .1 .09; .1 .8 .09; .1 .1 .6";
    for (settings, version) in [
        (json!({"rho": 0.4}), 1),
        (typed(json!({"restart": 0, "gamma": 0.5})), 1),
        (typed(json!({"P": "0 .5 0; .5 0 .5; 0 .5 0"})), 1),
        (typed(json!({"P": leaky})), 2),
        (typed(json!({"P": leaky, "version": 1})), 2),
        (typed(json!({"P": "0 .5 0; .5 0 .5; 0 .5 0", "rewards": IDENTITY, "version": 1})), 2),
        (td(json!({"P": WALK, "rewards": WALK_REWARDS, "restart": 3})), 2),
    ] {
        let original = scenario(settings.clone());
        let (fragment, saved) = (link::write(&original), file::write(&original));
        assert!(saved.contains(&format!("\"version\": {version}")), "{settings}");
        assert_eq!(fragment.starts_with("version=2&"), version == 2, "{fragment}");
        assert_eq!(embed::element(&original, "").contains(r#" version="2""#), version == 2);
        for entries in [link::read("", &fragment), file::read("file", &saved)] {
            assert!(opened(entries.unwrap()).source == original.source, "{settings}");
        }
    }
}

#[test]
fn what_was_saved_without_a_version_is_in_the_first() {
    let settings = td(json!({"P": ".8 .1 .09; .1 .8 .09; .1 .1 .6", "features": IDENTITY, "rewards": "1 1 1"}));
    let first_value = |scenario: &Scenario| problem(scenario).theta_star[0];
    let entries = |json: Json| file::entries("file", json).unwrap();
    let (old, new) = (opened(entries(settings.clone())), scenario(settings.clone()));
    assert!(old.model.notices()[0].starts_with("Rows 1, 2 of P") && new.model.notices().is_empty());
    assert!(distance(&[first_value(&old), first_value(&new)], &[27.0, 245.0 / 11.0]) < 1e-9, "{}", first_value(&old));

    // A lesson has a version of its own, whatever that of the link around it.
    let lesson = json!({"title": "T", "question": "Q", "notice": "N", "scenario": settings});
    for (lesson, expected) in [(lesson.clone(), &old), (with(lesson, json!({"version": 2})), &new)] {
        for outer in [Json::from(1), 2.into()] {
            assert!(opened(entries(json!({"version": outer, "lesson": lesson}))).source == expected.source);
        }
    }
    // What only a later version can read is read as that.
    let tabular = opened(entries(with(settings, json!({"features": "tabular"}))));
    assert_eq!(first_value(&tabular), first_value(&new));
}
