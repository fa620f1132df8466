//! The model `grid`: its values, the forms that a map comes in, and the maps that it refuses.

use crate::pages::{last, plot, render, shown};
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::experiment::Setup;
use stepsize_lab::theory::intervals::{Judge, Judged};
use stepsize_lab::theory::{Theory, tails::Tails};

fn values(settings: Json) -> Vec<f64> {
    problem(&scenario(with(json!({"model": "grid"}), settings))).theta_star
}

#[test]
fn the_default_map_is_the_lake_of_the_reference_cases() {
    let cases = serde_json::from_str::<Vec<Json>>(include_str!("../data/cases.json")).unwrap();
    let lake = cases.iter().find(|case| case["what"].as_str().unwrap().contains("lake")).unwrap();
    let theory = Theory::new(&problem(&scenario(json!({"model": "grid"}))));
    assert!(agree(&theory.theta_star, &numbers(&lake["want"]["theta_star"]), 1e-10));
    assert!(agree(&theory.limits.unwrap().sigma_pr.concat(), &numbers(&lake["want"]["sigma_pr"]), 1e-8));
}

#[test]
fn a_corridor_has_the_gamblers_chances_as_its_values() {
    for map in ["HFSFFG", "H/F/S/F/F/G"] {
        assert!(agree(&values(json!({"map": map, "gamma": 1})), &[0.2, 0.4, 0.6, 0.8], 1e-12), "{map}");
    }
    // Three moves in four stay put: v = 1/4 + 3γv/4.
    assert!(agree(&values(json!({"map": "GS", "gamma": 0.5})), &[0.4], 1e-12));
    assert_eq!(values(json!({"map": "GSG/HFH", "gamma": 0})), [0.5, 0.0]);
}

#[test]
fn a_map_reads_the_same_however_it_is_written() {
    let usual = scenario(json!({"model": "grid"}));
    for map in [
        json!("SFFF/FHFH/FFFH/HFFG"),
        json!("sfff / fhfh / fffh / hffg/"),
        json!("\u{feff}\r\n  SFFF\r\n  FHFH\r\n\r\n  FFFH\r\n  HFFG\r\n"),
        json!("SFFF FHFH\u{a0}FFFH\tHFFG"),
        json!("SFFF, FHFH; FFFH|HFFG"),
        json!("S F F F\nF H F H\nF F F H\nH F F G"),
        json!("S\tF\tF\tF\nF\tH\tF\tH\nF\tF\tF\tH\nH\tF\tF\tG\n"),
        json!("S,F,F,F\nF,H,F,H\nF,F,F,H\nH,F,F,G"),
        json!(r"'SFFF\nFHFH\nFFFH\nHFFG'"),
        json!("['SFFF', 'FHFH', 'FFFH', 'HFFG']"),
        json!("[“SFFF”, “FHFH”, “FFFH”, “HFFG”]"),
        json!("\"4x4\": [\n    \"SFFF\",\n    \"FHFH\",\n    \"FFFH\",\n    \"HFFG\"\n    ],"),
        json!("gym.make('FrozenLake-v1', desc=[\"SFFF\", \"FHFH\", \"FFFH\", \"HFFG\"], is_slippery=True)"),
        json!("[[b'S' b'F' b'F' b'F']\n [b'F' b'H' b'F' b'H']\n [b'F' b'F' b'F' b'H']\n [b'H' b'F' b'F' b'G']]"),
        json!(
            "array([[b'S', b'F', b'F', b'F'],\n [b'F', b'H', b'F', b'H'],\n [b'F', b'F', b'F', b'H'],\n \
             [b'H', b'F', b'F', b'G']], dtype='|S1')"
        ),
        json!(["SFFF", "FHFH", "FFFH", "HFFG"]),
        json!([["S", "F", "F", "F"], ["F", "H", "F", "H"], ["F", "F", "F", "H"], ["H", "F", "F", "G"]]),
    ] {
        assert!(scenario(json!({"model": "grid", "map": map})).source == usual.source, "{map}");
    }
}

#[test]
fn a_bad_map_is_refused_with_its_place_and_cause() {
    let large_lake = "SFFFFFFF/FFFFFFFF/FFFHFFFF/FFFFFHFF/FFFHFFFF/FHHFFFHF/FHFFHFHF/FFFHFFFG";
    for (map, words) in [
        ("FFF/FHG", "has no start"),
        ("SFF/FSG", "row 2, cell 2 is a second start, after row 1, cell 1"),
        ("SFFF/FHF/FFFG", "row 2 has 3 cells, but row 1 has 4"),
        ("SFF/FFX/FFG", "row 2, cell 3 is “X”, but the letters are S"),
        ("SFé/FFG", "row 1, cell 3 is “é”"),
        ("SF/F0", "row 2, cell 2 is “0”"),
        ("SFH/FHF/GHF", "row 2, cell 3 cannot be reached from S"),
        ("SGF", "row 1, cell 3 cannot be reached"),
        ("SFF/FFF", "a walk would never end"),
        ("S", "a walk would never end"),
        ("[]", "has no cells"),
        (large_lake, "this 8×8 map has 53 cells that are S or F, and the limit is 32"),
        (&format!("S{}G", "F".repeat(32)), "has 33 cells"),
        (&format!("SG{}", "H".repeat(255)), "the limit of 256"),
        (&"F".repeat(1 << 20), "the limit is 32"),
    ] {
        let error = checked(json!({"model": "grid", "map": map})).err().unwrap_or_else(|| panic!("{map} passed"));
        assert!(error.key == "map" && error.cause.contains(words), "{error}");
    }
    assert_eq!(values(json!({"map": format!("S{}G", "F".repeat(31))})).len(), 32);
}

#[test]
fn a_map_with_no_way_to_a_goal_says_so() {
    let notes = |map| render(&shown(json!({"model": "grid", "map": map, "view": "model"}))).notes.concat();
    let unpaid = |map| notes(map).contains("every value is 0");
    assert_eq!(["SFH", "SHG", "SFG"].map(unpaid), [true, true, false]);
    crate::views::check_every_view(json!({"model": "grid", "map": "SFH", "horizon": 300, "runs": 10}));
}

#[test]
fn every_run_starts_with_all_values_zero() {
    let scenario = scenario(json!({"model": "grid", "horizon": 10}));
    let start = simulate(&scenario, &[0]).remove(0).samples.remove(0).iterate;
    let root = problem(&scenario).theta_star;
    assert!(start.iter().zip(root.iter().cycle()).all(|(error, value)| error + value == 0.0));
}

#[test]
fn an_editable_copy_has_the_same_runs() {
    // In the second, one cell lies beside both a hole and a goal.
    for settings in [json!({}), json!({"map": "FFG/HSG/FFF", "gamma": 0.7, "lambda": 0.5})] {
        let original = shown(with(json!({"model": "grid", "view": "model", "horizon": 500}), settings));
        let copy = original.with(&render(&original).actions[0].changes).unwrap();
        assert_eq!(copy.spec.id, "custom-td");
        assert_eq!(simulate(&copy, &[500]), simulate(&original, &[500]));
    }
}

#[test]
fn a_pinned_map_is_the_map() {
    let map = "S F F\nF H G";
    let first = shown(json!({"model": "grid", "map": map, "view": "compare", "presets": "none", "horizon": 500}));
    let page = render(&first);
    let pinned = first.with(&page.actions[0].changes).unwrap().with(&vec![("map".into(), "SFG".into())]).unwrap();
    assert_eq!(last(&render(&pinned), "average", "runs-4"), last(&page, "average", "runs-0"));
}

#[test]
fn a_coordinate_is_named_by_its_cell() {
    let page = render(&shown(json!({"model": "grid", "view": "interval", "horizon": 100, "coordinate": 6})));
    assert!(plot(&page, "run").title.contains("₆ (row 2, cell 3)"));
}

/// At ρ = 0.9 most of the variance is from the few runs that reach the goal while the steps are large. A
/// start far from θ* must not hide that.
#[test]
fn a_variance_that_rests_on_rare_early_rewards_has_no_error_bar() {
    let has_bar = |rho: f64| {
        let scenario = scenario(json!({"model": "grid", "rho": rho}));
        let (problem, setup) = (problem(&scenario), Setup::usual(&scenario));
        let tails = Tails::new(&problem).unwrap();
        let judge = Judge::new(scenario.model.clone(), &tails, &problem.theta_star, &setup, &scenario.method.schedule);
        judge.trust(Judged::Average, &simulate(&scenario, &setup.at)[0].rows).unwrap().squares
    };
    assert_eq!([0.3, 0.75, 0.9].map(has_bar), [true, false, false]);
}
