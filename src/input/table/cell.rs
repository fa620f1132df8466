//! One cell of a table. It is read more strictly than a setting is: here `3/4` may be a date, and `5M` a size.

use crate::input::plain;

/// What programs and people write for a value that they lack.
const BLANKS: [&str; 10] = ["", "NA", "N/A", "#N/A", "NaN", "null", "None", "?", "-", "."];

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// In bytes: longer text is no number, and is not gone through.
const LONGEST_NUMBER: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Blank,
    Number(Numeral),
    Word,
}

/// A number under each decimal mark. It has at least one reading, and `1,500` has two that differ.
#[derive(Clone, Copy, PartialEq)]
pub struct Numeral {
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    /// A currency's sign, or the per cent sign.
    pub unit: Option<char>,
}

impl Numeral {
    fn whole(value: f64) -> Self {
        Self { with_point: Some(value), with_comma: Some(value), unit: None }
    }
}

pub fn read(text: &str) -> Cell {
    if text.len() > LONGEST_NUMBER {
        return Cell::Word;
    }
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() && !text.contains('.') => Cell::Number(Numeral::whole(value)),
        Ok(value) if value.is_finite() => {
            let could_be_thousands = text.len() > 4 && text.as_bytes()[text.len() - 4] == b'.';
            let with_comma = could_be_thousands.then(|| with_mark(text, ',', 0)).flatten();
            Cell::Number(Numeral { with_point: Some(value), with_comma, unit: None })
        }
        _ if text.is_ascii() => read_formatted(text),
        _ => read_formatted(plain(text).trim()),
    }
}

fn read_formatted(text: &str) -> Cell {
    if BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text)) {
        return Cell::Blank;
    }
    if let Some(truth) = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)) {
        return Cell::Number(Numeral::whole(truth as f64));
    }
    // Accountants put a negative number in brackets.
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (sign, text) = bracketed.or(text.strip_prefix('-')).map_or((1.0, text), |rest| (-1.0, rest));
    let unit = text.chars().next().filter(|first| CURRENCIES.contains(first));
    let unit = unit.or(text.chars().next_back().filter(|last| CURRENCIES.contains(last) || *last == '%'));
    let digits = text.trim_matches(|c| Some(c) == unit || c == ' ');
    let is_signed_twice = sign < 0.0 && digits.starts_with(['-', '+']);
    let power = if unit == Some('%') { -2 } else { 0 };
    match ['.', ','].map(|mark| Some(sign * with_mark(digits, mark, power)?)) {
        [None, None] => Cell::Word,
        _ if is_signed_twice => Cell::Word,
        [with_point, with_comma] => Cell::Number(Numeral { with_point, with_comma, unit }),
    }
}

/// The number times 10^`power`, if `mark` is the decimal mark and any other mark parts thousands.
fn with_mark(text: &str, mark: char, power: i32) -> Option<f64> {
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let mut groups = whole.trim_start_matches(['-', '+']).split([',', '.', ' ', '\'']);
    let first = groups.next()?;
    let may_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if !groups.all(|group| may_lead && group.len() == 3) {
        return None;
    }
    let mut bare = String::with_capacity(text.len() + 4);
    bare.extend(whole.chars().filter(|c| !",. '".contains(*c)));
    if whole.len() < text.len() {
        bare.extend([".", fraction]);
    }
    if power != 0 {
        bare += &format!("e{power}");
    }
    bare.parse().ok().filter(|value: &f64| value.is_finite())
}
