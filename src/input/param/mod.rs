//! A setting is declared once, as a `Param`. That drives its widget, URL key, attribute, validation and reference entry.

mod values;

pub use values::{Value, Values};

use super::array::Array;
use super::number::{self, Expect};
use super::table::{Table, names};
use super::{Checked, InputError, excerpt, plain};
use serde_json::Value as Json;

pub struct Param {
    pub key: &'static str,
    /// In the markup of formulas; may be empty.
    pub symbol: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub kind: Kind,
    /// As a user would type it. Empty if the setting is optional or follows from others.
    pub default: &'static str,
}

/// Two declarations with one key are one setting, to which models may give their own ranges and defaults.
impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// Pairs of an identifier and a label.
pub type Options = fn() -> Vec<(&'static str, &'static str)>;

#[derive(Clone, Copy)]
pub enum Kind {
    Number(Range),
    /// One number, or a list of them.
    Numbers(Range),
    /// A number of steps, or a share of the horizon such as `50%`.
    Steps,
    /// A whole number that names the random draws. A button gives it a fresh one.
    Seed,
    /// A moment of the run, from 0 to 1 along the logarithmic axis. A button plays through it.
    Moment,
    /// Which coordinate of θ, up to this many. In one dimension there is nothing to choose.
    Coordinate(usize),
    Choice(Options),
    /// Any of the options, separated by commas; or `all`, or `none`.
    Choices(Options),
    /// Up to this many characters.
    Text(usize),
    /// Rows of letters. The function checks them, and writes them in their one form.
    Map(fn(&str) -> Result<String, String>),
    Vector,
    /// A value of θ. Left empty, it is the model's usual start.
    Point,
    /// A matrix, or a list of matrices.
    Matrix,
    /// A matrix, or a word in its place. The first word is the one that is kept; the rest mean the same.
    MatrixOr(&'static [&'static str]),
    /// One formula, or one a line.
    Formulas,
    /// A square matrix of numbers or of formulas.
    FormulaMatrix,
    /// Data with named columns, as CSV or TSV.
    Table,
    /// The name of one of the table's columns.
    Column,
    /// The names of some of them.
    Columns,
}

#[derive(Clone, Copy)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub whole: bool,
    pub slider: Slider,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Slider {
    None,
    /// Over the whole range, in these steps.
    Linear(f64),
    /// Between these powers of ten.
    Log(f64, f64),
}

impl Range {
    pub const fn linear(min: f64, max: f64, step: f64) -> Self {
        Self { min, max, whole: false, slider: Slider::Linear(step) }
    }

    pub const fn real(min: f64, max: f64, slider: Slider) -> Self {
        Self { min, max, whole: false, slider }
    }

    pub const fn whole(min: f64, max: f64, slider: Slider) -> Self {
        Self { min, max, whole: true, slider }
    }

    fn accepts(self) -> String {
        // A limit that is not round, as the largest seed is not, is given in full.
        let show = |value: f64| if value >= 1e15 { number::count(value) } else { number::rounded(value, 6) };
        format!("a {}number from {} to {}", if self.whole { "whole " } else { "" }, show(self.min), show(self.max))
    }

    fn check(self, value: f64) -> Result<f64, String> {
        match value {
            _ if !(self.min..=self.max).contains(&value) => Err(format!("{} is out of range", number::exact(value))),
            _ if self.whole && value.fract() != 0.0 => Err(format!("{} is not whole", number::exact(value))),
            // Adding zero turns −0 into 0.
            _ => Ok(value + 0.0),
        }
    }

    fn read(self, json: &Json) -> Result<f64, String> {
        match json.as_f64() {
            Some(value) => self.check(value),
            None => self.check(number::parse(&text_of(json), if self.whole { Expect::Whole } else { Expect::Any })?),
        }
    }

    fn read_one_or_more(self, json: &Json) -> Result<Value, String> {
        let as_one = match self.read(json) {
            Ok(value) => return Ok(Value::Number(value)),
            Err(cause) => cause,
        };
        let too_long = || "the list is too long".to_string();
        let text = text_of(json);
        let words =
            text.split([',', ';', ' ', '\t', '\n']).filter(|word| word.contains(|c: char| c.is_ascii_digit())).count();
        let is_bracketed = text.contains(['[', ']']);
        let list = match Array::read(json, true) {
            Ok(list) if is_bracketed || list.data.len() > 1 => list,
            Err(_) if words > MOST_VALUES => return Err(too_long()),
            // Two words may be one number with a decimal comma.
            Err(cause) if is_bracketed || words > 2 => return Err(cause),
            _ => return Err(as_one),
        };
        let values = list.as_vector().ok_or_else(|| format!("this is {}, not one list", list.size()))?;
        if values.len() > MOST_VALUES {
            return Err(too_long());
        }
        Ok(Value::Array(Array::vector(values.iter().map(|&value| self.check(value)).collect::<Result<_, _>>()?)))
    }
}

const STEPS: Range = Range::whole(0.0, 1e9, Slider::None);
/// Up to 2⁵³ − 1, beyond which JavaScript cannot tell whole numbers apart.
const SEEDS: Range = Range::whole(0.0, 9_007_199_254_740_991.0, Slider::None);
const MOMENTS: Range = Range::linear(0.0, 1.0, 0.002);
const PERCENT: Range = Range::real(0.0, 100.0, Slider::None);

fn coordinates(most: usize) -> Range {
    Range::whole(1.0, most as f64, Slider::None)
}

/// The words of the kind `Choices` for every option and for no option.
pub const ALL: &str = "all";
pub const NONE: &str = "none";

pub const YES: &str = "yes";
const NO: &str = "no";

/// The options of a setting that is on or off. It also takes `true`, `off`, `1` and the like.
pub fn yes_or_no() -> Vec<(&'static str, &'static str)> {
    vec![(YES, "Yes"), (NO, "No")]
}

/// The most numbers in a list of values for one setting.
const MOST_VALUES: usize = 1000;
const MOST_FORMULA_BYTES: usize = 1 << 20;
const MOST_NAME_BYTES: usize = 60_000;

/// A message names at most this many of a setting's options.
const MOST_LISTED: usize = 20;

fn ids(options: &[(&str, &str)]) -> String {
    options.iter().map(|(id, _)| *id).collect::<Vec<_>>().join(", ")
}

/// A JSON value as a person would have typed it.
pub fn text_of(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), String::from)
}

/// The items of a JSON list joined by `mark`, or else the value's own text.
fn joined(json: &Json, mark: &str, item: fn(&Json) -> String) -> String {
    json.as_array().map_or_else(|| text_of(json), |items| items.iter().map(item).collect::<Vec<_>>().join(mark))
}

fn option(options: Options, text: &str) -> Result<&'static str, String> {
    let spelled = plain(text).trim().replace(['_', ' '], "-");
    let answer = match spelled.to_ascii_lowercase().as_str() {
        "true" | "on" | "y" | "1" => Some(YES),
        "false" | "off" | "n" | "0" => Some(NO),
        _ => None,
    };
    let is_meant = |id: &str| id.replace('_', "-").eq_ignore_ascii_case(&spelled) || Some(id) == answer;
    let found = options().into_iter().find(|(id, _)| is_meant(id));
    found.map(|(id, _)| id).ok_or_else(|| format!("“{}” is not known", excerpt(text)))
}

fn several_options(options: Options, text: &str) -> Result<String, String> {
    let words = text.split([',', ' ', ';']).filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case(NONE));
    let mut ids = Vec::new();
    for word in words.take(MOST_VALUES) {
        let id = if word.eq_ignore_ascii_case(ALL) { ALL } else { option(options, word)? };
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(if ids.is_empty() { NONE.into() } else { ids.join(",") })
}

fn matrix_or_word(json: &Json, words: &[&str]) -> Result<Value, String> {
    /// Longer text is a matrix, or an attempt at one.
    const LONGEST_WORD: usize = 40;
    let text = json.as_str().filter(|text| text.len() <= LONGEST_WORD).map(plain).unwrap_or_default();
    let text = text.trim().trim_matches(['"', '\'']);
    if words.iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return Ok(Value::Text(words[0].into()));
    }
    let is_wordy = text.starts_with(char::is_alphabetic);
    let explained = |cause| if is_wordy { format!("{cause}; it takes a matrix, or “{}”", words[0]) } else { cause };
    Array::read(json, false).map(Value::Array).map_err(explained)
}

fn table(json: &Json) -> Result<Value, String> {
    Table::read(json.as_str().ok_or("takes the text of a CSV or TSV file")?).map(Value::Table)
}

/// One name, or several in a JSON list or on a line of CSV.
fn column_names(json: &Json, are_several: bool) -> Result<Value, String> {
    let text = text_of(json);
    Ok(Value::Text(match json.as_array() {
        _ if text.len() > MOST_NAME_BYTES => return Err("is too long for the names of columns".into()),
        _ if !are_several => names::tidy(&text),
        Some(items) => names::join(&items.iter().map(text_of).collect::<Vec<_>>()),
        None => text,
    }))
}

impl Param {
    /// Whether it is written out as an array, formulas or a table, rather than chosen from fixed options.
    pub fn is_written(&self) -> bool {
        matches!(self.kind, Kind::Vector | Kind::Point | Kind::Matrix | Kind::MatrixOr(_))
            || self.holds_formulas()
            || self.is_tabular()
    }

    /// Whether it is a table, or names columns of one.
    pub fn is_tabular(&self) -> bool {
        matches!(self.kind, Kind::Table | Kind::Column | Kind::Columns)
    }

    pub fn holds_formulas(&self) -> bool {
        matches!(self.kind, Kind::Formulas | Kind::FormulaMatrix)
    }

    /// The numbers that it takes, if it takes plain numbers.
    pub fn range(&self) -> Option<Range> {
        match self.kind {
            Kind::Number(range) | Kind::Numbers(range) => Some(range),
            Kind::Seed => Some(SEEDS),
            Kind::Moment => Some(MOMENTS),
            Kind::Coordinate(most) => Some(coordinates(most)),
            _ => None,
        }
    }

    /// Its label and symbol, with the symbol between dollar signs.
    pub fn title(&self) -> String {
        if self.symbol.is_empty() { self.label.into() } else { format!("{} ${}$", self.label, self.symbol) }
    }

    /// Bad input in this setting.
    pub fn error(&self, cause: impl Into<String>) -> InputError {
        InputError::new(self.key, cause)
    }

    /// An entry that gives this setting a value, as yet unchecked.
    pub fn set_to(&self, value: impl Into<Json>) -> (String, Json) {
        (self.key.into(), value.into())
    }

    /// An entry that takes this setting back to its default.
    pub fn cleared(&self) -> (String, Json) {
        self.set_to(Json::Null)
    }

    /// What the setting takes, in words.
    pub fn accepts(&self) -> String {
        match self.kind {
            Kind::Number(range) => range.accepts(),
            Kind::Seed => SEEDS.accepts(),
            Kind::Moment => MOMENTS.accepts(),
            Kind::Coordinate(most) => coordinates(most).accepts(),
            Kind::Numbers(range) => {
                format!("{}, or a list of them, {} at most", range.accepts(), number::count(MOST_VALUES as f64))
            }
            Kind::Steps => format!("{}, or a share of N such as 50%", STEPS.accepts()),
            Kind::Choice(options) => format!("one of {}", ids(&options())),
            Kind::Choices(options) => format!("all, none, or any of {}", ids(&options())),
            Kind::Text(most) => format!("text of up to {} characters", number::count(most as f64)),
            Kind::Map(_) => "rows of letters".into(),
            Kind::Vector | Kind::Point => "a list of numbers".into(),
            Kind::Matrix => "a matrix".into(),
            Kind::MatrixOr(words) => format!("a matrix, or “{}”", words[0]),
            Kind::Formulas | Kind::FormulaMatrix => "formulas".into(),
            Kind::Table => "the text of a table".into(),
            Kind::Column => "a column’s name".into(),
            Kind::Columns => "names of columns, in a list or separated by commas".into(),
        }
    }

    pub fn read(&self, json: &Json) -> Checked<Value> {
        let is_cause_enough = self.is_written() || matches!(self.kind, Kind::Map(_));
        let explained = |cause| match self.kind {
            _ if is_cause_enough => cause,
            Kind::Choices(options) if options().len() > MOST_LISTED => {
                format!("{cause}; it takes all, none, or any of {} and more", ids(&options()[..MOST_LISTED]))
            }
            _ => format!("{cause}; it takes {}", self.accepts()),
        };
        self.read_kind(json).map_err(|cause| self.error(explained(cause)))
    }

    fn read_kind(&self, json: &Json) -> Result<Value, String> {
        Ok(match self.kind {
            Kind::Number(range) => Value::Number(range.read(json)?),
            Kind::Seed => Value::Number(SEEDS.read(json)?),
            Kind::Moment => Value::Number(MOMENTS.read(json)?),
            Kind::Coordinate(most) => Value::Number(coordinates(most).read(json)?),
            Kind::Numbers(range) => range.read_one_or_more(json)?,
            Kind::Steps => match plain(&text_of(json)).trim().strip_suffix('%') {
                Some(percent) => Value::Share(PERCENT.read(&percent.into())?),
                None => Value::Number(STEPS.read(json)?),
            },
            Kind::Choice(options) => Value::Text(option(options, &text_of(json))?.into()),
            Kind::Choices(options) => Value::Text(several_options(options, &joined(json, ",", text_of))?),
            Kind::Text(most) => match text_of(json) {
                text if text.chars().count() > most => return Err("this is too long".into()),
                text => Value::Text(text),
            },
            Kind::Map(tidied) => Value::Text(tidied(&text_of(json))?),
            Kind::Vector | Kind::Point => Value::Array(Array::read(json, true)?),
            Kind::Matrix => Value::Array(Array::read(json, false)?),
            Kind::MatrixOr(words) => matrix_or_word(json, words)?,
            Kind::Table => table(json)?,
            Kind::Column => column_names(json, false)?,
            Kind::Columns => column_names(json, true)?,
            Kind::Formulas | Kind::FormulaMatrix => match joined(json, "\n", |row| joined(row, ", ", text_of)) {
                text if text.len() > MOST_FORMULA_BYTES => {
                    return Err("is longer than the limit of 1 MB for formulas".into());
                }
                text => Value::Text(text),
            },
        })
    }
}
