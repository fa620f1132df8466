//! The control for one setting, built from its declaration.

use crate::input::number::{count, exact};
use crate::input::param::{Kind, Options, Param, Range, Slider, Value, Values, text_of};
use crate::math::significant;
use crate::scenario::{Scenario, draft::Draft, last_given};
use crate::web::dom::{El, button, el};

/// A field with more numbers than this takes the browser seconds to lay out.
const MOST_SHOWN: usize = 20_000;

pub struct Widget {
    pub param: &'static Param,
    pub root: El,
    slider: Option<(El, Range)>,
    field: El,
    message: El,
    /// The field holds the user's own spelling of the value, which stays until something else changes the setting.
    pub typed: bool,
    /// The settings when it was last filled in.
    shown: Option<Values>,
}

pub fn is_withheld(scenario: &Scenario, key: &str) -> bool {
    scenario.values.numbers(key).len() > MOST_SHOWN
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
    pub fn new(param: &'static Param) -> Self {
        let (key, id) = (param.key, format!("field-{}", param.key));
        let choices =
            |options: Options| checkboxes(key, &options()).with("role", "group").with("aria-label", param.label);
        let field = match param.kind {
            Kind::Choice(options) => menu(&options()),
            Kind::Choices(options) => choices(options),
            _ if param.is_written() && key != "theta0" => el("textarea").with("rows", "5").with("wrap", "off"),
            _ => el("input").with("type", "text").with("autocomplete", "off"),
        };
        let message = el("p.message").with("id", &format!("message-{key}")).with("role", "alert");
        let help = el("p.help").with("id", &format!("help-{key}")).with_text(param.help);
        let field = field
            .with("id", &id)
            .with("data-key", key)
            .with("spellcheck", "false")
            .with("aria-describedby", &format!("message-{key} help-{key}"));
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
        match key {
            "seed" => root.add(&button("", "New seed", "new-seed").with("id", "new-seed")),
            "time" => root.add(&button("", "Play", "play").with("id", "play")),
            _ => {}
        }
        Self { param, root: root.holding(&[&message, &help]), slider, field, message, typed: false, shown: None }
    }

    /// What the user has just set, through the slider or the field.
    pub fn read(&mut self, source: &El) -> String {
        self.typed = *source == self.field && !matches!(self.param.kind, Kind::Choice(_));
        match (&self.slider, self.param.kind) {
            (Some((slider, range)), _) if slider == source => {
                exact(slid(*range, slider.value().parse().unwrap_or(0.0)))
            }
            (_, Kind::Choices(_)) => ticked(&self.field),
            _ => self.field.value(),
        }
    }

    /// Makes the field take the setting's value at the next `sync`.
    pub fn forget(&mut self) {
        (self.typed, self.shown) = (false, None);
        self.field.set_property("value", "");
    }

    /// Shows the setting and its error. Says whether it has one.
    pub fn sync(&mut self, draft: &Draft) -> bool {
        let (scenario, key) = (&draft.scenario, self.param.key);
        let error = draft.errors.iter().find(|error| error.key == key);
        self.message.set_text(&error.map_or(String::new(), ToString::to_string));
        self.field.set("aria-invalid", &error.is_some().to_string());
        if let Some(json) = last_given(&draft.refused, key) {
            if !self.typed && !matches!(self.param.kind, Kind::Choice(_)) {
                self.field.set_property("value", text_of(json));
                self.shown = None;
            }
            return error.is_some();
        }
        let unchanged = self.shown.as_ref().is_some_and(|shown| shown.agree(&scenario.values, key));
        // These two are shown in terms of the horizon.
        if !unchanged || key == "burn_in" || key == "time" {
            self.display(scenario);
            self.shown = Some(scenario.values.clone());
        }
        error.is_some()
    }

    fn display(&self, scenario: &Scenario) {
        let key = self.param.key;
        let text = match (scenario.values.get(key), self.param.kind) {
            (_, Kind::Choices(_)) => return tick(&self.field, &|id| scenario.includes(key, id)),
            (Some(Value::Number(value)), Kind::Number(range)) if range.whole && key != "seed" => count(*value),
            (Some(Value::Array(array)), _) if is_withheld(scenario, key) && !self.typed => {
                let hint = format!(
                    "{} numbers: too many to show. Paste others here, or save the model as a file to read it.",
                    array.size()
                );
                self.field.set("placeholder", &hint);
                return self.field.set_property("value", "");
            }
            (Some(Value::Array(_)), _) if self.typed && self.slider.is_none() => return,
            (Some(Value::Array(array)), _) => array.to_table(),
            (value, _) => value.map(Value::to_text).unwrap_or_default(),
        };
        // A setting that follows from others shows its value as a placeholder.
        let derived = self.param.default.is_empty() && scenario.given.get(key).is_none() && !self.param.is_written();
        let hint = if key == "theta0" { "θ*" } else { "" };
        self.field.set("placeholder", if derived { &text } else { hint });
        if !self.typed {
            self.field.set_property("value", if derived { "" } else { &text });
        }
        if let Some((slider, range)) = &self.slider {
            let value = scenario.values.number(key);
            if self.shown.is_none() || slid(*range, slider.value().parse().unwrap_or(f64::NAN)) != value {
                slider
                    .set_property("value", if matches!(range.slider, Slider::Log(..)) { value.log10() } else { value });
            }
            let step = || format!("step {}", count((scenario.horizon() as f64).powf(value)));
            slider.set("aria-valuetext", &if key == "time" { step() } else { text });
        }
    }
}
