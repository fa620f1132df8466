//! The control for one setting, built from its declaration.

use super::columns;
use crate::input::number::{count, exact};
use crate::input::param::{Kind, Param, Range, Slider};
use crate::math::significant;
use crate::plot::markup;
use crate::scenario::{draft::Draft, reading::Reading};
use crate::view::{controls::equation, coordinate_name};
use crate::web::action::{Action, button};
use crate::web::choices::{checkboxes, menu, tick, ticked};
use crate::web::dom::{El, el};
use std::rc::Rc;

/// A logarithmic slider has 40 stops a decade, and gives round numbers of two digits.
const LOG_STEP: f64 = 0.025;
const LOG_DIGITS: usize = 2;

pub struct Widget {
    pub param: &'static Param,
    pub root: El,
    slider: Option<(El, Range)>,
    field: El,
    message: El,
    /// The formula of what a menu has chosen.
    equation: El,
    /// The shape and the numbers that the field's text was read as.
    shape: El,
    numbers: El,
    /// The draft when it was last filled in.
    shown: Option<Rc<Draft>>,
}

/// The value at a slider's position.
fn slid(range: Range, position: f64) -> f64 {
    let value = match range.slider {
        Slider::Log(..) => significant(10f64.powf(position), LOG_DIGITS),
        _ => position,
    };
    if range.whole { value.round() } else { value }
}

fn slider(param: &Param) -> Option<(El, Range)> {
    let range = param.range()?;
    let [min, max, step] = match range.slider {
        Slider::None => return None,
        Slider::Linear(step) => [range.min, range.max, step],
        Slider::Log(low, high) => [low, high, LOG_STEP],
    };
    let slider = el("input")
        .with("type", "range")
        .with("min", &exact(min))
        .with("max", &exact(max))
        .with("step", &exact(step))
        .with("id", &format!("slider-{}", param.key))
        .with("data-key", param.key)
        .with("aria-label", &markup::plain(&param.title()))
        .with("aria-describedby", &format!("help-{}", param.key));
    Some((slider, range))
}

fn field(param: &Param, is_in_editor: bool) -> El {
    let area = |class: &str, rows| el(&format!("textarea.{class}")).with("rows", rows);
    match param.kind {
        Kind::Choice(options) => menu(&options()),
        Kind::Choices(options) => {
            checkboxes(param.key, &options()).with("role", "group").with("aria-label", param.label)
        }
        // In the editor each line is a formula of its own. Beside the plots there is one, in a narrow column.
        Kind::Formulas if is_in_editor => area("formulas", "5").with("wrap", "off"),
        Kind::Formulas => area("formulas", "2"),
        Kind::Map(_) => area("map", "4").with("wrap", "off"),
        Kind::Table => area("data", "6").with("wrap", "off"),
        Kind::Column => el("select"),
        Kind::Columns => el("div.columns").with("role", "group").with("aria-label", param.label),
        Kind::Vector | Kind::Matrix | Kind::MatrixOr(_) | Kind::FormulaMatrix => area("array", "4").with("wrap", "off"),
        _ => el("input").with("type", "text").with("autocomplete", "off"),
    }
}

/// The button that comes with a kind of setting.
fn companion(param: &Param) -> Option<El> {
    match param.kind {
        Kind::Seed => Some(button("", "New seed", Action::NewSeed).with("id", "new-seed")),
        Kind::Moment => Some(button("", "Play", Action::Play).with("id", "play")),
        _ => None,
    }
}

impl Widget {
    pub fn new(param: &'static Param, is_in_editor: bool) -> Self {
        let key = param.key;
        let id = format!("field-{key}");
        let message = el("p.message").with("id", &format!("message-{key}")).with("role", "alert");
        let help = el("p.help").with("id", &format!("help-{key}")).with_text(param.help);
        let equation = el("p.equation");
        // The shape is part of the field's description. The numbers are there to be read, but are not announced.
        let shape = el("p.shape").with("id", &format!("shape-{key}"));
        let numbers = el("p.numbers").with("id", &format!("numbers-{key}"));
        let field = field(param, is_in_editor)
            .with("id", &id)
            .with("data-key", key)
            .with("spellcheck", "false")
            .with("autocapitalize", "off")
            .with("aria-describedby", &format!("message-{key} shape-{key} help-{key}"));
        let label = el("label").with("for", &id).with_markup(&param.title()).with("data-tip", param.help);
        let root = el("div.control")
            .with("data-control", key)
            .with("data-field", &field.0.local_name())
            .holding(&[&label, &field]);
        let slider = slider(param);
        slider.iter().for_each(|(slider, _)| root.add(slider));
        companion(param).iter().for_each(|button| root.add(button));
        let root = root.holding(&[&message, &equation, &shape, &numbers, &help]);
        Self { param, root, slider, field, message, equation, shape, numbers, shown: None }
    }

    /// What the user has just set, through the slider or the field.
    pub fn read(&self, source: &El) -> String {
        match (&self.slider, self.param.kind) {
            (Some((slider, range)), _) if slider == source => {
                exact(slid(*range, slider.value().parse().unwrap_or(0.0)))
            }
            (_, Kind::Choices(_)) => ticked(&self.field),
            (_, Kind::Columns) => columns::unticked(&self.field),
            _ => self.field.value(),
        }
    }

    /// Shows the setting and its error. Says whether it has one.
    pub fn sync(&mut self, draft: &Rc<Draft>) -> bool {
        let scenario = &draft.scenario;
        let param = self.param;
        let error = draft.errors.iter().find(|error| error.key == param.key);
        self.message.set_text(&error.map_or(String::new(), ToString::to_string));
        self.field.set("aria-invalid", &error.is_some().to_string());
        let table_in_use = |draft: &Draft| draft.scenario.model.table_fit().map(|fit| fit.table.digest);
        let is_current = |shown: Rc<Draft>| {
            let has_same_model =
                shown.scenario.spec.id == scenario.spec.id && table_in_use(&shown) == table_in_use(draft);
            has_same_model && shown.agrees(draft, param) && shown.scenario.values.agree(&scenario.values, param)
        };
        let is_unchanged = self.shown.replace(draft.clone()).is_some_and(is_current);
        match param.kind {
            Kind::Choices(_) => tick(&self.field, &|id| scenario.includes(param, id)),
            Kind::Choice(_) => {
                self.field.set_property("value", draft.choice(param));
                self.equation.set_markup(&equation(scenario, param));
            }
            Kind::Column => columns::show_targets(&self.field, &draft.columns()),
            Kind::Columns => columns::show_features(&self.field, &draft.columns()),
            _ if is_unchanged => {}
            _ => {
                self.show_text(draft);
                self.show_reading(draft);
            }
        }
        if matches!(param.kind, Kind::Coordinate(_)) {
            let coordinate = (scenario.values.number(param) as usize).min(scenario.model.dim()) - 1;
            let name = scenario.model.coordinate_label(coordinate).map(|_| coordinate_name(scenario, coordinate));
            self.equation.set_markup(&name.unwrap_or_default());
        }
        self.show_slider(draft);
        error.is_some()
    }

    fn show_text(&self, draft: &Draft) {
        let is_one_line = self.field.0.local_name() == "input";
        let fitted = |text: String| if is_one_line { text.trim_matches('\n').replace('\n', "; ") } else { text };
        self.field.set("placeholder", &fitted(draft.hint(self.param)));
        // Setting the text again would move the caret, and clear the field's own undo.
        let text = fitted(draft.text(self.param));
        if self.field.value() != text {
            let is_withheld = draft.is_withheld(self.param) && draft.is_applied(self.param.key);
            self.field.set_property("value", if is_withheld { "" } else { &text });
        }
    }

    fn show_reading(&self, draft: &Draft) {
        let is_typing = draft.typed(self.param.key).is_some_and(|typed| !typed.is_entered);
        if !is_typing {
            let Reading { shape, numbers } = draft.reading(self.param).unwrap_or_default();
            self.shape.set_text(&shape);
            self.numbers.set_text(&numbers);
        }
    }

    fn show_slider(&self, draft: &Draft) {
        let Some((slider, range)) = &self.slider else { return };
        let Some(value) = draft.scenario.values.optional_number(self.param) else { return };
        // A slider that already gives the value is left alone, so that it does not jump under the pointer.
        if !slider.value().parse().is_ok_and(|position| slid(*range, position) == value) {
            slider.set_property("value", if matches!(range.slider, Slider::Log(..)) { value.log10() } else { value });
        }
        let spoken = match self.param.kind {
            Kind::Moment => format!("step {}", count((draft.scenario.horizon() as f64).powf(value))),
            _ => draft.value_text(self.param),
        };
        slider.set("aria-valuetext", &spoken);
    }
}
