//! Renders pages without a browser.

use crate::support::Inline;
use serde_json::Value as Json;
use std::rc::Rc;
use stepsize_lab::planner::results::Results;
use stepsize_lab::plot::{Plot, Point};
use stepsize_lab::scenario::{Scenario, file};
use stepsize_lab::view::{self, Page, display::DISPLAY, lesson};

pub fn shown(settings: Json) -> Scenario {
    Scenario::new(&lesson::expand(file::entries("scenario", settings).unwrap()), DISPLAY)
        .unwrap_or_else(|error| panic!("{error}"))
}

pub fn results() -> Results {
    let executor = Rc::new(Inline(1, Default::default()));
    Results::new(move |_| executor.clone())
}

pub fn render_with(scenario: &Scenario, results: &Results) -> Page {
    futures::FutureExt::now_or_never(results.settle(|| view::render(scenario, results))).unwrap().unwrap()
}

pub fn render(scenario: &Scenario) -> Page {
    render_with(scenario, &results())
}

pub fn plot<'a>(page: &'a Page, id: &str) -> &'a Plot {
    page.plots().find(|plot| plot.id == id).unwrap_or_else(|| panic!("no plot {id}"))
}

pub fn points<'a>(page: &'a Page, id: &str, series: &str) -> &'a [Point] {
    &plot(page, id)
        .series
        .iter()
        .find(|known| known.id == series)
        .unwrap_or_else(|| panic!("no series {series} in {id}"))
        .points
}

/// The point of a series that is nearest to `x`.
pub fn near(page: &Page, id: &str, series: &str, x: f64) -> Point {
    *points(page, id, series).iter().min_by(|a, b| (a.x - x).abs().total_cmp(&(b.x - x).abs())).unwrap()
}

pub fn last(page: &Page, id: &str, series: &str) -> f64 {
    points(page, id, series).last().unwrap().y
}
