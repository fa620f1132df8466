//! The control for one setting, built from its declaration.

use super::extras::Extras;
use crate::input::number::exact;
use crate::input::param::{Kind, Options, Param, Range, Slider};
use crate::math::significant;
use crate::scenario::{draft::Draft, reading::Reading};
use crate::web::dom::{El, el};
use std::rc::Rc;

pub struct Widget {
    pub param: &'static Param,
    pub root: El,
    slider: Option<(El, Range)>,
    field: El,
    message: El,
    /// The shape and the numbers that the field's text was read as.
    shape: El,
    numbers: El,
    extras: Extras,
    /// The draft when it was last filled in.
    shown: Option<Rc<Draft>>,
}

/// A checkbox for each option, all reporting under `name`.
pub fn checkboxes(name: &str, options: &[(&str, &str)]) -> El {
    let group = el("div.choices").with("data-choices", name);
    for (id, label) in options {
        group.add(
            &el("label")
                .holding(&[&el("input").with("type", "checkbox").with("value", id), &el("span").with_text(label)]),
        );
    }
    group
}

/// Ticks those boxes of a group for which `is_ticked` holds.
pub fn tick(group: &El, is_ticked: &dyn Fn(&str) -> bool) {
    boxes(group).for_each(|input| input.set_property("checked", is_ticked(&input.value())));
}

/// The ticked boxes of a group, as a setting of the kind `Choices`.
pub fn ticked(group: &El) -> String {
    let ids: Vec<String> =
        boxes(group).filter(|input| input.property("checked").is_truthy()).map(|input| input.value()).collect();
    match ids.len() {
        0 => "none".into(),
        count if count == boxes(group).count() => "all".into(),
        _ => ids.join(","),
    }
}

fn boxes(group: &El) -> impl Iterator<Item = El> {
    std::iter::successors(group.0.first_element_child(), web_sys::Element::next_element_sibling)
        .filter_map(|label| label.first_element_child().map(El))
}

pub fn menu(options: &[(&str, &str)]) -> El {
    let menu = el("select");
    options.iter().for_each(|(id, label)| menu.add(&el("option").with("value", id).with_text(label)));
    menu
}

/// The value at a slider's position.
fn slid(range: Range, position: f64) -> f64 {
    let value = if matches!(range.slider, Slider::Log(..)) { significant(10f64.powf(position), 2) } else { position };
    if range.whole { value.round() } else { value }
}

fn slider(param: &Param, name: &str) -> Option<(El, Range)> {
    let (Kind::Number(range) | Kind::Numbers(range)) = param.kind else { return None };
    let [min, max, step] = match range.slider {
        Slider::None => return None,
        Slider::Linear(step) => [range.min, range.max, step],
        Slider::Log(low, high) => [low, high, 0.025],
    };
    let slider = el("input")
        .with("type", "range")
        .with("min", &exact(min))
        .with("max", &exact(max))
        .with("step", &exact(step))
        .with("id", &format!("slider-{}", param.key))
        .with("data-key", param.key)
        .with("aria-label", name)
        .with("aria-describedby", &format!("help-{}", param.key));
    Some((slider, range))
}

impl Widget {
    /// With `is_large`, the field has several lines.
    pub fn new(param: &'static Param, is_large: bool) -> Self {
        let (key, id) = (param.key, format!("field-{}", param.key));
        let choices =
            |options: Options| checkboxes(key, &options()).with("role", "group").with("aria-label", param.label);
        let field = match param.kind {
            Kind::Choice(options) => menu(&options()),
            Kind::Choices(options) => choices(options),
            _ if is_large => el("textarea").with("rows", "5").with("wrap", "off"),
            _ => el("input").with("type", "text").with("autocomplete", "off"),
        };
        let message = el("p.message").with("id", &format!("message-{key}")).with("role", "alert");
        let help = el("p.help").with("id", &format!("help-{key}")).with_text(param.help);
        // The shape is part of the field's description. The numbers are there to be read, but are not announced.
        let shape = el("p.shape").with("id", &format!("shape-{key}"));
        let numbers = el("p.numbers").with("id", &format!("numbers-{key}"));
        let field = field
            .with("id", &id)
            .with("data-key", key)
            .with("spellcheck", "false")
            .with("aria-describedby", &format!("message-{key} shape-{key} help-{key}"));
        let text =
            if param.symbol.is_empty() { param.label.into() } else { format!("{} ${}$", param.label, param.symbol) };
        let label = el("label").with("for", &id).with_markup(&text).with("data-tip", param.help);
        let root = el("div.control")
            .with("data-control", key)
            .with("data-field", &field.0.local_name())
            .holding(&[&label, &field]);
        let slider = slider(param, &crate::plot::markup::plain(&text));
        if let Some((slider, _)) = &slider {
            root.add(slider);
        }
        let extras = Extras::of(key);
        extras.button.iter().for_each(|button| root.add(button));
        let root = root.holding(&[&message, &shape, &numbers, &help]);
        Self { param, root, slider, field, message, shape, numbers, extras, shown: None }
    }

    /// What the user has just set, through the slider or the field.
    pub fn read(&self, source: &El) -> String {
        match (&self.slider, self.param.kind) {
            (Some((slider, range)), _) if slider == source => {
                exact(slid(*range, slider.value().parse().unwrap_or(0.0)))
            }
            (_, Kind::Choices(_)) => ticked(&self.field),
            _ => self.field.value(),
        }
    }

    /// Shows the setting and its error. Says whether it has one.
    pub fn sync(&mut self, draft: &Rc<Draft>) -> bool {
        let (scenario, key) = (&draft.scenario, self.param.key);
        let error = draft.errors.iter().find(|error| error.key == key);
        self.message.set_text(&error.map_or(String::new(), ToString::to_string));
        self.field.set("aria-invalid", &error.is_some().to_string());
        let is_current =
            |shown: Rc<Draft>| shown.agrees(draft, key) && shown.scenario.values.agree(&scenario.values, key);
        let is_unchanged = self.shown.replace(draft.clone()).is_some_and(is_current);
        match self.param.kind {
            Kind::Choices(_) => tick(&self.field, &|id| scenario.includes(key, id)),
            Kind::Choice(_) => self.field.set_property("value", scenario.values.text(key)),
            _ if is_unchanged => {}
            _ => {
                self.show_text(draft);
                self.show_reading(draft);
            }
        }
        self.show_slider(draft);
        error.is_some()
    }

    fn show_text(&self, draft: &Draft) {
        let is_one_line = self.field.0.local_name() == "input";
        let fitted = |text: String| if is_one_line { text.trim_matches('\n').replace('\n', "; ") } else { text };
        let hint = fitted(draft.hint(self.param));
        self.field.set("placeholder", if hint.is_empty() { self.extras.hint } else { &hint });
        // Setting the text again would move the caret, and clear the field's own undo.
        let text = fitted(draft.text(self.param));
        if self.field.value() != text {
            let is_withheld = draft.is_withheld(self.param.key) && draft.is_applied(self.param.key);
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
        let value = draft.scenario.values.number(self.param.key);
        if slid(*range, slider.value().parse().unwrap_or(f64::NAN)) != value {
            slider.set_property("value", if matches!(range.slider, Slider::Log(..)) { value.log10() } else { value });
        }
        let spoken = self.extras.spoken.map_or_else(|| draft.value_text(self.param), |say| say(&draft.scenario));
        slider.set("aria-valuetext", &spoken);
    }
}
