//! Numbers as people type them, and as they like to read them.

use super::{excerpt, plain};
use crate::math::significant;

pub const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
pub const SUBSCRIPTS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];

/// What is known about a number before reading it, which settles forms such as `1,500`.
#[derive(Clone, Copy, PartialEq)]
pub enum Expect {
    Any,
    Whole,
    DecimalComma,
}

/// Reads `0.6`, `0,6`, `3e5`, `300,000`, `300 000`, `300k`, `3×10⁵`, `1/3`, `50%` and the like.
pub fn parse(text: &str, expect: Expect) -> Result<f64, String> {
    let value = match text.parse::<f64>() {
        Ok(value) if expect == Expect::Any => Ok(value),
        _ if text.len() > LONGEST_NUMBER => Err(NOT_A_NUMBER),
        _ => compound(&spell_out(text), expect),
    };
    let value = value.and_then(|value| if value.is_finite() { Ok(value) } else { Err("is not a finite number") });
    value.map_err(|cause| format!("“{}” {cause}", excerpt(text.trim())))
}

/// In bytes: room for the largest double, written out with its thousands marked.
const LONGEST_NUMBER: usize = 420;

const NOT_A_NUMBER: &str = "is not a number";

fn spell_out(text: &str) -> String {
    let mut spelled = String::new();
    for c in plain(text).trim().trim_matches('"').chars() {
        let raised = SUPERSCRIPTS.iter().position(|&digit| digit == c).map(|digit| char::from(b'0' + digit as u8));
        let raised = raised.or((c == '⁻').then_some('-'));
        if raised.is_some() && !spelled.contains('^') {
            spelled.push('^');
        }
        spelled.push(raised.unwrap_or(if c == 'x' { '*' } else { c }));
    }
    if spelled == "½" { "0.5".into() } else { spelled.replace("**", "^") }
}

fn compound(text: &str, expect: Expect) -> Result<f64, &'static str> {
    let text = text.trim();
    if let Some((top, bottom)) = text.split_once('/') {
        return Ok(decimal(top, expect, 0)? / decimal(bottom, expect, 0)?);
    }
    if let Some((front, power)) = text.split_once("10^") {
        let mantissa = match front.trim_end() {
            "" | "+" => "1",
            "-" => "-1",
            front => front.strip_suffix('*').ok_or(NOT_A_NUMBER)?,
        };
        let exponent = power.trim_matches(['(', ')', '{', '}']).parse().map_err(|_| NOT_A_NUMBER)?;
        return decimal(mantissa, Expect::Any, exponent);
    }
    for (suffix, power) in [('%', -2), ('k', 3), ('K', 3), ('M', 6)] {
        if let Some(front) = text.strip_suffix(suffix) {
            return decimal(front, Expect::Any, power);
        }
    }
    match text.split_once(['e', 'E']) {
        Some((front, power)) => decimal(front, Expect::DecimalComma, power.parse().map_err(|_| NOT_A_NUMBER)?)
            .or_else(|_| text.parse().map_err(|_| NOT_A_NUMBER)),
        None => decimal(text, expect, 0),
    }
}

/// A numeral with optional digit groups and a point or comma, times 10^`power`.
fn decimal(text: &str, expect: Expect, power: i32) -> Result<f64, &'static str> {
    let text = text.trim();
    let (sign, text) = text.strip_prefix('-').map_or(("", text.strip_prefix('+').unwrap_or(text)), |rest| ("-", rest));
    let groups: Vec<&str> = text.split([',', '.', ' ', '_', '\'']).collect();
    let marks: Vec<char> = text.chars().filter(|c| !c.is_ascii_digit()).collect();
    if marks.len() + 1 != groups.len() {
        return Err(NOT_A_NUMBER);
    }
    let grouped = |groups: &[&str]| {
        let opening = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
        groups.len() == 1 || opening && groups[1..].iter().all(|group| group.len() == 3)
    };
    let has_fraction = match (marks.as_slice(), expect) {
        ([','], Expect::Whole) => !grouped(&groups),
        ([','], Expect::Any) | (['.'], Expect::Whole) if grouped(&groups) => {
            return Err("could have a decimal mark or a thousands separator; write it without the separator");
        }
        (['.'], Expect::DecimalComma) if grouped(&groups) && power == 0 => {
            return Err("stands among decimal commas, so its point could separate thousands; use one style throughout");
        }
        ([others @ .., last @ (',' | '.')], _) => !others.contains(last),
        _ => false,
    };
    let (whole, fraction) = groups.split_at(groups.len() - usize::from(has_fraction));
    if !grouped(whole) {
        return Err(NOT_A_NUMBER);
    }
    format!("{sign}{}.{}e{power}", whole.concat(), fraction.concat()).parse().map_err(|_| NOT_A_NUMBER)
}

/// The shortest text that reads back as the same number.
pub fn exact(value: f64) -> String {
    if value == 0.0 || (1e-5..1e16).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

fn in_script(number: i64, digits: &[char; 10]) -> String {
    number.to_string().chars().map(|c| c.to_digit(10).map_or('⁻', |digit| digits[digit as usize])).collect()
}

pub fn subscript(index: usize) -> String {
    in_script(index as i64, &SUBSCRIPTS)
}

pub fn power_of_ten(exponent: i64) -> String {
    format!("10{}", in_script(exponent, &SUPERSCRIPTS))
}

/// A whole number with its thousands marked.
pub fn count(value: f64) -> String {
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Three significant digits, for reading.
pub fn short(value: f64) -> String {
    rounded(value, 3)
}

/// To `digits` significant digits, without trailing zeros. Large numbers are written out for as long as that takes no
/// more digits than were asked for, and at least up to a million.
pub fn rounded(value: f64, digits: usize) -> String {
    let size = significant(value.abs(), digits);
    let written_out = 1e-3..10f64.powi(digits.max(6) as i32);
    let text = match size {
        _ if size.is_nan() => return "undefined".into(),
        f64::INFINITY => "∞".into(),
        _ if size == 0.0 || written_out.contains(&size) => {
            let decimals = size.to_string();
            count(size.trunc()) + decimals.trim_start_matches(|c: char| c.is_ascii_digit())
        }
        _ => {
            let text = format!("{size:e}");
            let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
            scientific(mantissa, exponent.parse().unwrap_or_default())
        }
    };
    if value < 0.0 { format!("−{text}") } else { text }
}

/// 10^`log10` to three significant digits, or to two beyond the range of a double.
pub fn short_from_log(log10: f64) -> String {
    if log10.abs() < 300.0 || !log10.is_finite() {
        return short(10f64.powf(log10));
    }
    match significant(10f64.powf(log10 - log10.floor()), 2) {
        10.0 => power_of_ten(log10.ceil() as i64),
        mantissa => scientific(&mantissa.to_string(), log10.floor() as i64),
    }
}

fn scientific(mantissa: &str, exponent: i64) -> String {
    if mantissa == "1" { power_of_ten(exponent) } else { format!("{mantissa}×{}", power_of_ten(exponent)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_numbers_as_people_type_them() {
        let whole = [
            "3e5",
            "3E+05",
            "300,000",
            "300 000",
            "300\u{202f}000",
            "300_000",
            "300'000",
            "300k",
            "3×10⁵",
            "3*10**5",
            " 300000.0 ",
            "0.3M",
        ];
        whole.iter().for_each(|text| assert_eq!(parse(text, Expect::Whole), Ok(3e5), "{text}"));
        let real = ["0,6", ".6", "0,600", "6/10", "60%", "+0.6", "6,0E-01", "６e−1", "6·10⁻¹", "\u{feff}0.6\r\n"];
        real.iter().for_each(|text| assert_eq!(parse(text, Expect::Any), Ok(0.6), "{text}"));
        assert_eq!(parse("1.234,5", Expect::Any), Ok(1234.5));
        assert_eq!(parse("1.000.000", Expect::Whole), Ok(1e6));
        assert_eq!(parse("−1,500", Expect::DecimalComma), Ok(-1.5));
    }

    #[test]
    fn reads_the_powers_of_ten_that_it_writes() {
        for value in [1e8, -1e8, -1e-8, 2.5e-12, -2.5e12] {
            assert_eq!(parse(&short(value), Expect::Any), Ok(value));
        }
    }

    #[test]
    fn refuses_what_it_would_have_to_guess() {
        assert!(parse("1,500", Expect::Any).unwrap_err().contains("thousands"));
        assert!(parse("300.000", Expect::Whole).unwrap_err().contains("thousands"));
        for text in ["", "-", ".", "nan", "inf", "1/0", "1 2", "1,2,3", "0x10", "1e999", "--1", "1½", "2²"] {
            assert!(parse(text, Expect::Any).is_err(), "{text}");
        }
    }

    #[test]
    fn writes_numbers_for_reading() {
        assert_eq!(
            [46.666, -0.06733, 638_214.0, 5e17, 999_999.0].map(short),
            ["46.7", "−0.0673", "638,000", "5×10¹⁷", "10⁶"]
        );
        assert_eq!(short_from_log(5313.5), "3.2×10⁵³¹³");
    }

    #[test]
    fn keeps_every_digit_that_is_asked_for() {
        assert_eq!([1999.5, -2000.25, 999_999.9].map(|value| rounded(value, 7)), ["1,999.5", "−2,000.25", "999,999.9"]);
        assert_eq!([1e6 + 0.5, 1.000_000_05e-9].map(|value| rounded(value, 9)), ["1,000,000.5", "1.00000005×10⁻⁹"]);
        assert_eq!(rounded(1.234_567_890_123_45e200, 15), "1.23456789012345×10²⁰⁰");
    }
}
