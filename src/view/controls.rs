//! Which controls a scenario has, and where. They follow the experiment: problem, step, average, runs.

use super::display::{CONTROLS, FORMS, THEME};
use crate::input::param::{ALL, Kind, Param, Slider};
use crate::method::average::{self, BURN_IN};
use crate::method::schedule::{self, ALPHA0, CAP, SCALE, WARMUP};
use crate::method::{Method, rule};
use crate::model::{MODEL, Spec};
use crate::scenario::Scenario;
use crate::scenario::general::{HORIZON, RUNS, SEED, SPREAD, THETA0};

/// The view that holds the editor of a user's own model.
pub const EDITOR_VIEW: &str = "model";

/// The view of a table's fit, which holds the table's editor too.
pub const TABLE_VIEW: &str = "fit";

type Params = Vec<&'static Param>;

/// The settings in each place, as the scenario's model declares them.
#[derive(Default)]
pub struct Layout {
    pub problem: Params,
    pub step: Params,
    /// Behind a fold below `step`, which is open if any of them but α₀ is given.
    pub step_details: Params,
    /// The average, the horizon, and the view's own controls.
    pub run: Params,
    /// Behind the last fold.
    pub minor: Params,
    /// Those that the setting `controls` names, in one list, unless it says all. Then the places above are empty.
    pub named: Params,
    /// The model's matrices and formulas.
    pub editor: Params,
}

impl Layout {
    pub fn of(scenario: &Scenario) -> Self {
        let is_named = |param: &Param| scenario.includes(&CONTROLS, param.key);
        let view = super::chosen(scenario).id;
        let shows_editor = (view == EDITOR_VIEW || view == editor_view(scenario.spec)) && is_named(&MODEL);
        let editor = scenario.spec.params.iter().filter(|param| shows_editor && param.is_written()).collect();
        let whole = Self::whole(scenario);
        if scenario.includes(&CONTROLS, ALL) {
            return Self { editor, ..whole };
        }
        // A schedule that the user writes is no use without its field, so the menu brings that along.
        let is_brought = |param: &Param| is_named(&schedule::KIND) && param.is_written() && whole.step.contains(&param);
        let named = whole.all().filter(|param| is_named(param) || is_brought(param)).collect();
        Self { named, editor, ..Self::default() }
    }

    pub fn all(&self) -> impl Iterator<Item = &'static Param> {
        let Self { problem, step, step_details, run, minor, named, editor } = self;
        [problem, step, step_details, run, minor, named, editor].into_iter().flatten().copied()
    }

    /// Every control that matters for the present choices, each in the first place that asks for it.
    fn whole(scenario: &Scenario) -> Self {
        let Method { schedule, average, rule } = &scenario.method;
        let of_view = super::chosen(scenario).controls;
        // The size of the step has one control in view, unless ρ says more and the view is not about the size.
        // Another rule gives the size another meaning, so there it is in view too.
        let is_about_size = of_view.contains(&&ALPHA0) || !rule.is_plain();
        let shows_size = schedule.main_setting() == schedule.size_setting() || is_about_size;
        // A rule's slider is in view, and its fine print behind the fold.
        let has_slider = |param: &&Param| param.range().is_some_and(|range| range.slider != Slider::None);
        let (of_rule, rule_details): (Params, Params) = rule.kind().settings().partition(has_slider);
        let size = shows_size.then(|| schedule.size_setting());
        let kind = schedule.kind();
        let (optional, required): (Params, Params) = kind.params.iter().partition(|param| param.default.is_empty());
        let shared = kind.shared.iter().copied().filter(|&param| *param != ALPHA0);
        let scale = scenario.given.get(&SCALE).map(|_| &SCALE);
        let of_model = scenario.spec.params.iter().filter(|param| !param.is_written());

        let mut placed = Params::new();
        let mut place = |wanted: &mut dyn Iterator<Item = &'static Param>| -> Params {
            let start = placed.len();
            for param in wanted.filter_map(|param| scenario.param(param.key)) {
                if matters(scenario, param) && !placed.contains(&param) {
                    placed.push(param);
                }
            }
            placed[start..].to_vec()
        };
        Self {
            problem: place(&mut [&MODEL].into_iter().chain(of_model)),
            step: place(
                &mut [vec![&rule::KIND], of_rule, vec![&schedule::KIND], required]
                    .into_iter()
                    .flatten()
                    .chain(shared)
                    .chain(size),
            ),
            step_details: place(
                &mut [&ALPHA0].into_iter().chain(optional).chain(scale).chain([&WARMUP, &CAP]).chain(rule_details),
            ),
            run: place(
                &mut [&average::KIND]
                    .into_iter()
                    .chain(average.kind().settings())
                    .chain([&HORIZON])
                    .chain(of_view.iter().copied()),
            ),
            minor: place(&mut [&BURN_IN, &RUNS, &SPREAD, &THETA0, &SEED, &FORMS, &THEME].into_iter()),
            ..Self::default()
        }
    }

    /// Whether the step's fold hides something that the schedule's formula would not lead one to expect.
    pub fn has_given_details(&self, scenario: &Scenario) -> bool {
        self.step_details.iter().any(|&param| *param != ALPHA0 && scenario.given.get(param).is_some())
    }

    pub fn step_details_title(&self) -> &'static str {
        // Those of the rule come last.
        match self.step_details[..] {
            [first, ..] if *first == ALPHA0 => "Size, offset, warm-up, cap",
            [.., last] if *last != CAP => "Warm-up, cap, the rule’s settings",
            [first, ..] if *first != WARMUP && *first != SCALE => "Offset, warm-up, cap",
            _ => "Warm-up, cap",
        }
    }
}

/// Where a model is best edited.
pub fn editor_view(spec: &Spec) -> &'static str {
    if spec.params.iter().any(Param::is_tabular) { TABLE_VIEW } else { EDITOR_VIEW }
}

fn matters(scenario: &Scenario, param: &Param) -> bool {
    match param.kind {
        Kind::Coordinate(_) => scenario.model.dim() > 1,
        _ => scenario.reads(param),
    }
}

/// The formula of what a menu has chosen, with each of its clauses between dollar signs, so that lines can break there.
pub fn equation(scenario: &Scenario, menu: &Param) -> String {
    let of_model = (scenario.spec.equation)();
    let equations = [
        (&MODEL, of_model.as_str()),
        (&schedule::KIND, scenario.method.schedule.kind().equation),
        (&rule::KIND, scenario.method.rule.kind().equation),
        (&average::KIND, scenario.method.average.kind().equation),
    ];
    let found = equations.into_iter().find(|&(param, equation)| param == menu && !equation.is_empty());
    found.map_or(String::new(), |(_, equation)| format!("${}$", equation.replace(",\\;", "$, $")))
}
