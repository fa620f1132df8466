//! Links and files that were saved with a release, and what they gave. Later releases must open them alike:
//! add cases to `data/released.json`, and never change one.

use crate::support::*;
use serde_json::Value as Json;
use stepsize_lab::scenario::{Scenario, file, link, migration};
use stepsize_lab::view::{display::DISPLAY, lesson};

#[test]
fn released_links_and_files_keep_their_results() {
    let cases = serde_json::from_str::<Vec<Json>>(include_str!("../data/released.json")).unwrap();
    for case in &cases {
        let entries = case["link"]
            .as_str()
            .map_or_else(|| file::entries("file", case["file"].clone()), |fragment| link::read("", fragment));
        let scenario = Scenario::new(&lesson::expand(migration::saved(entries.unwrap())), DISPLAY).unwrap();
        let average = simulate(&scenario, &[scenario.horizon()]).remove(0).rows.remove(0).average.unwrap();
        let results = [average.bias[0], average.log10_mse];
        assert!(distance(&results, &numbers(&case["bias_and_log10_mse"])) < 1e-9, "{results:?} for {case}");
    }
}
