//! The settings that choose what is shown, and leave the experiment alone.

use super::VIEWS;
use crate::input::param::{Kind, Param, Range, Slider};
use crate::method;
use crate::model::{MODELS, MOST_DIMENSIONS};
use crate::plot::markup;
use crate::scenario::{Display, Scenario, general::GENERAL};
use crate::theory::series::HIGHEST_ORDER;

pub static DISPLAY: Display = &[
    &VIEW,
    &VIEWS_SHOWN,
    &PLOTS,
    &CONTROLS,
    &PARTS,
    &TOGGLE,
    &THEME,
    &LESSON,
    &FORMS,
    &COORDINATE,
    &TIME,
    &POWER,
    &ORDER,
    &PRESETS,
    &PINS,
];

const fn param(key: &'static str, label: &'static str, help: &'static str, kind: Kind, default: &'static str) -> Param {
    Param { key, symbol: "", label, help, kind, default }
}

fn views() -> Vec<(&'static str, &'static str)> {
    VIEWS.iter().map(|view| (view.id, view.title)).collect()
}

/// Every setting that has a control beside the plots.
fn controls() -> Vec<(&'static str, &'static str)> {
    let of_method = method::params().filter(|param| offers_a_choice(param));
    let of_models = MODELS.iter().flat_map(|spec| spec.params).filter(|param| !param.is_written());
    let is_of_a_view = |param: &&Param| VIEWS.iter().any(|view| view.controls.contains(param));
    let of_views = DISPLAY.iter().copied().filter(is_of_a_view);
    let mut controls: Vec<(&str, &str)> = Vec::new();
    for param in GENERAL.into_iter().chain(of_method).chain(of_models).chain([&FORMS]).chain(of_views) {
        if controls.iter().all(|(key, _)| *key != param.key) {
            controls.push((param.key, param.label));
        }
    }
    controls
}

/// The options of a setting of the kind `Choices`, with their labels. Other models' controls are left out.
pub fn options_for(scenario: &Scenario, param: &Param) -> Vec<(&'static str, String)> {
    let Kind::Choices(options) = param.kind else { return Vec::new() };
    let label = |id, label: &str| {
        if *param == CONTROLS { Some(markup::plain(&scenario.param(id)?.title())) } else { Some(label.into()) }
    };
    options().into_iter().filter_map(|(id, text)| Some((id, label(id, text)?))).collect()
}

/// A menu with one entry is no control.
fn offers_a_choice(param: &Param) -> bool {
    !matches!(param.kind, Kind::Choice(options) if options().len() == 1)
}

/// The options of the setting `parts`.
pub mod part {
    pub const HEADER: &str = "header";
    pub const STORY: &str = "story";
    pub const NOTES: &str = "notes";
    pub const EXPORT: &str = "export";
}

pub const VIEW: Param = param("view", "View", "The view that is open.", Kind::Choice(views), "overview");
pub const VIEWS_SHOWN: Param = param("views", "Views", "The views that have a tab.", Kind::Choices(views), "all");
pub const PLOTS: Param =
    param("plots", "Plots", "Shows only these plots of the view, by name, separated by commas.", Kind::Text(200), "");
pub const CONTROLS: Param = param(
    "controls",
    "Controls",
    "The controls on show. With all, the minor ones are folded away.",
    Kind::Choices(controls),
    "all",
);
pub const PARTS: Param = param(
    "parts",
    "Other parts",
    "The parts of the page that are shown besides tabs, controls and plots.",
    Kind::Choices(|| {
        vec![
            (part::HEADER, "Title bar"),
            (part::STORY, "Explanation"),
            (part::NOTES, "Notes on the plots"),
            (part::EXPORT, "Export buttons"),
        ]
    }),
    "all",
);
pub const TOGGLE: Param = param(
    "toggle",
    "Toggled series",
    "The series switched in the legends, as plot.series, separated by commas.",
    Kind::Text(4000),
    "",
);
pub const THEME: Param = param(
    "theme",
    "Theme",
    "Light or dark, or whichever the device prefers.",
    Kind::Choice(|| vec![("auto", "As the device"), ("light", "Light"), ("dark", "Dark")]),
    "auto",
);
pub const LESSON: Param = param(
    "lesson",
    "Lesson",
    "The name of a built-in lesson, or a lesson of your own as JSON.",
    Kind::Text(100_000),
    "",
);
pub const FORMS: Param = param(
    "forms",
    "Theory curves",
    "The window forms use the number of averaged iterates and their mean step. The paper's literal forms use n and αₙ/(1 − ρ), which agree only in the limit.",
    Kind::Choice(|| vec![("window", "Window forms"), ("paper", "As in the paper")]),
    "window",
);
pub const COORDINATE: Param = param(
    "coordinate",
    "Coordinate",
    "The coordinate of θ that is plotted. A plane shows it and the next.",
    Kind::Coordinate(MOST_DIMENSIONS),
    "1",
);
pub const TIME: Param = param(
    "time",
    "Time",
    "How far along the paths to show, on the logarithmic axis: 0 is the start and 1 the horizon.",
    Kind::Moment,
    "1",
);
pub const POWER: Param = Param {
    symbol: "p",
    ..param(
        "power",
        "Moment",
        "The power of the error that is averaged.",
        Kind::Choice(|| vec![("2", "2"), ("4", "4"), ("6", "6"), ("8", "8")]),
        "4",
    )
};
pub const ORDER: Param = Param {
    symbol: "m",
    ..param(
        "order",
        "Order of the series",
        "How many powers of the step the bias series keeps.",
        Kind::Number(Range::whole(1.0, HIGHEST_ORDER as f64, Slider::Linear(1.0))),
        "2",
    )
};
pub const PRESETS: Param = param(
    "presets",
    "Compare with",
    "Standard schedules to overlay, each with a first step chosen from the model.",
    Kind::Choices(|| vec![("constant", "Constant step"), ("slow", "Slow decay"), ("harmonic", "1/n")]),
    "all",
);
pub const PINS: Param = param(
    "pins",
    "Pinned settings",
    "Up to three sets of changes to overlay, such as “rho=0 alpha0=0.02; rho=0.8”.",
    Kind::Text(2000),
    "",
);
