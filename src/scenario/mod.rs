//! A scenario: every setting, checked, whether it came from a link, an attribute, a file or a script.

pub mod columns;
pub mod draft;
pub mod editor;
mod field;
pub mod file;
pub mod general;
pub mod link;
pub mod migration;
pub mod reading;
pub mod site;
mod table_steps;

use crate::input::param::{ALL, Param, Value, Values};
use crate::input::{Checked, InputError, excerpt, number, plain, uncommented_lines};
use crate::method::schedule::{ALPHA0, RHO};
use crate::method::{self, Method, Schedule, average};
use crate::model::{self, MODELS, Model, Source, Spec};
use general::{HORIZON, RUNS, THETA0};
use serde_json::Value as Json;
use std::rc::Rc;

/// Settings as given, not yet checked. A null, or a blank text, stands for the default.
pub type Entries = Vec<(String, Json)>;

/// The settings that layers above this one declare, such as the choice of view.
pub type Display = &'static [&'static Param];

/// Bounds the memory of a simulation.
const MOST_COORDINATES: usize = 400_000;

#[derive(Clone)]
pub struct Scenario {
    pub spec: &'static Spec,
    pub model: Rc<dyn Model>,
    pub source: Source,
    /// With the first value of ρ, if there are several.
    pub method: Method,
    /// The settings that were given.
    pub given: Values,
    /// Those and the defaults of the rest.
    pub values: Values,
    display: Display,
}

impl Scenario {
    pub fn new(entries: &Entries, display: Display) -> Checked<Self> {
        Self::build(None, entries, display)
    }

    /// This scenario with some settings changed. A new model starts from its own defaults.
    pub fn with(&self, changes: &Entries) -> Checked<Self> {
        Self::build(Some(self), changes, self.display)
    }

    fn build(base: Option<&Self>, entries: &Entries, display: Display) -> Checked<Self> {
        let spec = spec_in(entries)?.or(base.map(|base| base.spec)).unwrap_or(MODELS[0]);
        let params = || all_params(spec, display);
        let mut given = base.map(|base| base.given.clone()).unwrap_or_default();
        if base.is_some_and(|base| base.spec.id != spec.id) {
            given = given.only(params().filter(|param| is_shared(display, param.key)));
        }
        let mut version = migration::CURRENT;
        for (key, json) in entries {
            if same_key(key, migration::KEY) {
                version = migration::read_version(json)?;
                continue;
            }
            let param =
                params().find(|param| same_key(param.key, key)).ok_or_else(|| unknown_key(key, spec, params()))?;
            if is_blank(json) { given.remove(param) } else { given.set(param, param.read(json)?) }
        }
        if let Some(base) = base.filter(|base| base.spec.id == spec.id) {
            table_steps::keep_rho(base, &mut given);
        }
        let mut values = given.clone();
        for param in params().filter(|param| given.get(param).is_none() && !default_of(spec, param).is_empty()) {
            values.set(param, param.read(&default_of(spec, param).into())?);
        }
        let horizon = values.number(&HORIZON) as u64;
        if given.get(&average::BURN_IN).is_none() {
            values.set(&average::BURN_IN, Value::Number(average::usual_burn_in(horizon) as f64));
        }
        if version == migration::FIRST && migration::depends_on_version(entries) {
            for (param, value) in migration::from_first(spec, &values, &given).unwrap_or_default() {
                given.set(param, value.clone());
                values.set(param, value);
            }
        }
        let (model, source): (Rc<dyn Model>, _) = match base.filter(|base| base.has_model(spec, &values)) {
            Some(base) => (base.model.clone(), base.source.clone()),
            None => ((spec.build)(&values)?.into(), Source::new(spec, &values)),
        };
        if let Some(fit) = model.table_fit() {
            table_steps::choose(&fit.solution, &given, &mut values)?;
        }
        Self { spec, model, source, method: Method::new(&values, horizon)?, given, values, display }.consistent()
    }

    /// The model that this scenario would have with these changes.
    fn spec_after(&self, changes: &Entries) -> Checked<&'static Spec> {
        Ok(spec_in(changes)?.unwrap_or(self.spec))
    }

    fn has_model(&self, spec: &Spec, values: &Values) -> bool {
        self.spec.id == spec.id && spec.params.iter().all(|param| self.values.agree(values, param))
    }

    fn consistent(self) -> Checked<Self> {
        let dim = self.model.dim();
        self.schedules()?;
        if let Ok(start) = self.values.array(&THETA0)
            && start.as_vector().is_none_or(|start| start.len() != dim)
        {
            let size = start.size();
            return Err(THETA0.error(format!("is {size}; it takes a list of {dim}, the dimension of this model")));
        }
        let rule = &self.method.rule;
        let most = MOST_COORDINATES / rule.bulk(dim);
        if self.runs() > most {
            let most = number::count(most as f64);
            let under = if rule.bulk(dim) > dim { format!(" under “{}”", rule.kind().id) } else { String::new() };
            return Err(RUNS.error(format!("in dimension {dim}{under} it takes a whole number from 1 to {most}")));
        }
        Ok(self)
    }

    pub fn params(&self) -> impl Iterator<Item = &'static Param> + Clone + use<> {
        all_params(self.spec, self.display)
    }

    pub fn param(&self, key: &str) -> Option<&'static Param> {
        self.params().find(|param| same_key(param.key, key))
    }

    /// The given settings, in the order of their declarations.
    pub fn given_in_order(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.params().filter_map(|param| Some((param.key, self.given.get(param)?)))
    }

    /// The given settings as text for a link or attributes, after the version unless that goes without saying.
    pub fn as_text(&self) -> impl Iterator<Item = (&'static str, String)> {
        let version = Some(migration::lowest_version(self)).filter(|&version| version != migration::FIRST);
        let version = version.map(|version| (migration::KEY, version.to_string()));
        version.into_iter().chain(self.given_in_order().map(|(key, value)| (key, value.to_text())))
    }

    /// The given settings that pass `keep`, ready to be given again.
    pub fn given_entries(&self, keep: impl Fn(&Param) -> bool) -> Entries {
        let kept = self.params().filter(|param| keep(param));
        kept.filter_map(|param| Some(param.set_to(self.given.get(param)?.to_text()))).collect()
    }

    /// The same scenario with every setting of the experiment given, so that no default is needed to reproduce it.
    pub fn spelled_out(&self) -> Self {
        let mut given = self.values.clone();
        self.display.iter().filter(|param| self.given.get(param).is_none()).for_each(|param| given.remove(param));
        method::params().filter(|param| !self.reads(param)).for_each(|param| given.remove(param));
        Self { given, ..self.clone() }
    }

    /// The same scenario for a file that is to hold none of the user's data. Words take the table's place, so that
    /// the file is refused, and not run on the example, until the table is put back.
    pub fn without_table(mut self) -> Self {
        if let Some(table) = &self.source.table {
            self.given.set(&model::data::DATA, Value::Text(format!("(left out: {})", table.size())));
        }
        self
    }

    /// Whether a setting of the kind `Choices` includes `id`.
    pub fn includes(&self, param: &Param, id: &str) -> bool {
        self.values.text(param).split(',').any(|chosen| chosen == id || chosen == ALL)
    }

    /// The schedule for each value of ρ; or just the one, if it has no ρ.
    pub fn schedules(&self) -> Checked<Vec<Schedule>> {
        let schedule = &self.method.schedule;
        let rhos = self.values.numbers(&RHO);
        if rhos.len() == 1 || !schedule.reads(&RHO) {
            return Ok(vec![schedule.clone()]);
        }
        rhos.iter().map(|&rho| schedule.with(&RHO, rho)).collect()
    }

    /// Whether a setting has any effect, given the kinds of schedule, rule and average and the model's own choices.
    pub fn reads(&self, param: &Param) -> bool {
        let mut of_methods = method::params().chain([&RHO, &ALPHA0]);
        if of_methods.any(|other| other == param) {
            self.method.reads(param)
        } else {
            !self.spec.ignores(param, &self.values)
        }
    }

    pub fn horizon(&self) -> u64 {
        self.values.number(&HORIZON) as u64
    }

    pub fn burn_in(&self) -> u64 {
        self.method.average.burn_in
    }

    pub fn runs(&self) -> usize {
        self.values.number(&RUNS) as usize
    }

    /// The numbers and choices that define the experiment, on one line.
    pub fn caption(&self) -> String {
        let shown = all_params(self.spec, &[]).filter(|param| self.reads(param));
        let shown =
            shown.filter(|param| param.is_tabular() || !(param.is_written() && self.spec.params.contains(param)));
        let settings =
            shown.filter_map(|param| Some(format!("{}={}", param.key, brief(param, self.values.get(param)?))));
        settings.collect::<Vec<_>>().join(", ")
    }
}

/// A value on one line, without a formula's comments. One that would crowd out its figure is cut short.
fn brief(param: &Param, value: &Value) -> String {
    const LONGEST: usize = 400;
    let text = if let Value::Table(table) = value { table.size() } else { value.to_text() };
    let lines: Vec<&str> = if param.is_tabular() { vec![&text] } else { uncommented_lines(&text).collect() };
    let text = lines.into_iter().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    if text.len() > LONGEST { excerpt(&text) } else { text }
}

/// The model that the entries choose, if they choose one.
fn spec_in(entries: &Entries) -> Checked<Option<&'static Spec>> {
    Ok(match last_given(entries, general::MODEL.key) {
        Some(json) if is_blank(json) => Some(MODELS[0]),
        Some(json) => model::spec(&general::MODEL.read(json)?.to_text()),
        None => None,
    })
}

/// Whether a setting stays as it is when another model is chosen.
pub fn is_shared(display: Display, key: &str) -> bool {
    key == general::SEED.key || declares(display, key)
}

fn all_params(spec: &'static Spec, display: Display) -> impl Iterator<Item = &'static Param> + Clone {
    general::GENERAL.iter().copied().chain(method::params()).chain(spec.params).chain(display.iter().copied())
}

fn default_of(spec: &Spec, param: &Param) -> &'static str {
    spec.defaults.iter().find(|(key, _)| *key == param.key).map_or(param.default, |(_, default)| default)
}

/// HTML lowers the case of attributes, and people write `burn-in`. No model has keys that differ only so.
pub fn same_key(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.replace('-', "_").eq_ignore_ascii_case(&b.replace('-', "_"))
}

pub fn declares(display: Display, key: &str) -> bool {
    display.iter().any(|param| param.key == key)
}

/// The value that counts for `key`.
pub fn last_given<'a>(entries: &'a Entries, key: &str) -> Option<&'a Json> {
    entries.iter().rfind(|(given, _)| same_key(given, key)).map(|(_, json)| json)
}

fn is_blank(json: &Json) -> bool {
    /// Longer text is not gone through, since it may be megabytes of a matrix.
    const LONGEST_BLANK: usize = 100;
    json.is_null() || json.as_str().is_some_and(|text| text.len() < LONGEST_BLANK && plain(text).trim().is_empty())
}

fn unknown_key(key: &str, spec: &Spec, params: impl Iterator<Item = &'static Param>) -> InputError {
    let keys: Vec<_> = params.map(|param| param.key).collect();
    InputError::new(key, format!("is not a setting of the model “{}”, which takes {}", spec.id, keys.join(", ")))
}
