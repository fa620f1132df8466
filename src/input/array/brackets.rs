//! Arrays in brackets: JSON, the code and printing of Python's libraries, and MATLAB's rows ended by semicolons.

use super::{Array, Nested, TOO_DEEP, Tally, cell};
use crate::input::excerpt;
use crate::input::number::{self, Expect};

/// A call merely wraps its argument if its name, in lower case and without digits, ends in one of these.
const WRAPPERS: [&str; 9] = ["array", "matrix", "tensor", "vector", "float", "int", "list", "constant", "dataframe"];

/// Calls that make a list of their arguments.
const LISTS: [&str; 3] = ["c", "rbind", "list"];

/// Keyword arguments that leave the numbers and their order alone.
const HARMLESS_KEYWORDS: [&str; 11] = [
    "dtype",
    "device",
    "requires_grad",
    "grad_fn",
    "weak_type",
    "shape",
    "copy",
    "name",
    "index",
    "columns",
    "sharding",
];

/// Three axes, each of them perhaps inside a call, and a call around each number.
const DEEPEST: usize = 8;

const OPENING: [char; 3] = ['[', '{', '('];
const CLOSING: [char; 3] = [']', '}', ')'];

fn closing_of(opening: char) -> char {
    OPENING.iter().position(|&known| known == opening).map_or(']', |index| CLOSING[index])
}

/// Whether brackets hold the numbers. In a table they are only part of labels, such as `[1,]`, `x[0]` or `cost (€)`.
pub fn enclose(text: &str) -> bool {
    let is_table_line = |line: &str| {
        let Some(label) = cell::bracketed_index(line) else { return false };
        let rest = line[label.len()..].trim_start();
        label.starts_with("[,")
            || rest.starts_with(|c: char| cell::starts_number(c) || c.is_alphabetic()) && !rest.contains(CLOSING)
    };
    if text.lines().map(str::trim).any(is_table_line) {
        return false;
    }
    let lacks_opening = text.matches([']', '}']).count() > text.matches(['[', '{']).count();
    lacks_opening || text.lines().any(opens_array)
}

fn opens_array(line: &str) -> bool {
    line.match_indices(OPENING).any(|(at, bracket)| {
        let before = &line[..at];
        let after = &line[at + 1..];
        let follows_name = before.ends_with(char::is_alphanumeric);
        let is_subscript = follows_name && after.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(CLOSING);
        let is_remark = bracket == "(" && !follows_name && !before.trim_end().ends_with('*');
        let holds_numbers =
            after.trim_start().chars().next().is_none_or(|c| cell::starts_number(c) || OPENING.contains(&c));
        before.trim_start().is_empty() || holds_numbers && !is_subscript && !is_remark
    })
}

/// `may_be_vector` admits a single list that runs over several lines, as NumPy prints a long one.
pub fn read(text: &str, may_be_vector: bool) -> Result<Array, String> {
    let is_title = |line: &&str| {
        line.trim().is_empty() || cell::is_label(line.trim()) && !opens_array(line) && !line.contains(']')
    };
    let text = &text[text.split_inclusive('\n').take_while(is_title).map(str::len).sum()..];
    check_pairs(text)?;
    let (text, factor, divisor) = without_factor(text.trim().trim_end_matches([';', ',', '>']))?;
    // Julia ends a matrix of a list with three semicolons.
    let text = &text.replace(";;;", "][");
    let mut array = Array::from_node(&parse(text)?);
    if may_be_vector && array.as_ref().map_or(true, |array| is_wrapped_list(text, array)) {
        array = Array::from_node(&parse(&text.replace('\n', " "))?);
    }
    array?.times(factor)?.divided_by(divisor)
}

/// Whether lines of equal length are still one list: they fill NumPy's line, and are far from a square.
fn is_wrapped_list(text: &str, array: &Array) -> bool {
    const FULL_LINE: std::ops::RangeInclusive<usize> = 60..=80;
    let is_wide = matches!(array.shape[..], [rows, columns] if columns > rows + 1);
    is_wide && text.find('\n').is_some_and(|length| FULL_LINE.contains(&length)) && !text.contains(';')
}

fn check_pairs(text: &str) -> Result<(), String> {
    let mut open: Vec<(char, usize)> = Vec::new();
    let unclosed = |(opening, line): (char, usize)| {
        format!("a closing bracket is missing: the “{opening}” in line {line} needs a “{}”", closing_of(opening))
    };
    for (line, c) in text.lines().zip(1..).flat_map(|(text, line)| text.chars().map(move |c| (line, c))) {
        if OPENING.contains(&c) {
            open.push((c, line));
        } else if CLOSING.contains(&c) {
            if !open.iter().any(|&(opening, _)| closing_of(opening) == c) {
                return Err(format!("an opening bracket is missing: the “{c}” in line {line} closes nothing"));
            }
            open.pop()
                .filter(|&(opening, _)| closing_of(opening) != c)
                .map_or(Ok(()), |skipped| Err(unclosed(skipped)))?;
        }
        if open.len() > DEEPEST {
            return Err(TOO_DEEP.into());
        }
    }
    open.pop().map_or(Ok(()), |left_open| Err(unclosed(left_open)))
}

/// The array in `0.5 * […]`, `[…] * 0.5` or `[…] / 2`, with what multiplies it and what divides it.
fn without_factor(text: &str) -> Result<(&str, f64, f64), String> {
    let number =
        |text: &str| number::parse(text.trim().trim_start_matches('(').trim_end_matches(')'), Expect::Any).ok();
    let leading = text.split_once('*').filter(|(factor, rest)| number(factor).is_some() && rest.contains(OPENING));
    let rest = leading.map_or(text, |(_, rest)| rest.trim_start());
    let (array, after) = rest.split_at(end_of_array(rest));
    let trailing =
        |mark: char| after.trim_start_matches([' ', '.']).strip_prefix(mark).filter(|text| number(text).is_some());
    let multiplier = trailing('*');
    let divisor = trailing('/');
    if !after.is_empty() && multiplier.or(divisor).is_none() {
        return Ok((text, 1.0, 1.0));
    }
    let factors = || leading.map(|(factor, _)| factor).into_iter().chain(multiplier);
    let is_python_list =
        array.starts_with('[') && !array.contains(';') && (array.contains(',') || !array.contains(' '));
    if let Some(count) = factors().find_map(|factor| factor.trim().parse::<u64>().ok()).filter(|_| is_python_list) {
        return Err(format!(
            "a list times {count} is repeated in Python, but scaled elsewhere; paste the numbers that it gives"
        ));
    }
    Ok((array, factors().filter_map(number).product(), divisor.and_then(number).unwrap_or(1.0)))
}

/// Where the first bracket has been closed.
fn end_of_array(text: &str) -> usize {
    let mut depth = 0;
    let closes_all = |c: char| {
        depth += i32::from(OPENING.contains(&c)) - i32::from(CLOSING.contains(&c));
        depth == 0 && CLOSING.contains(&c)
    };
    text.find(closes_all).map_or(text.len(), |at| at + 1)
}

fn parse(text: &str) -> Result<Nested<'_>, String> {
    let mut reader = Reader { rest: text, tally: Tally::default() };
    let mut items = reader.rows(None, false)?.into_iter().flatten().collect::<Vec<_>>();
    if let Some(Nested::Cell(stray)) = items.iter().find(|item| matches!(item, Nested::Cell(_))) {
        return Err(format!("“{}” stands outside the brackets; paste the numbers alone", excerpt(stray)));
    }
    Ok(if items.len() == 1 { items.remove(0) } else { Nested::List(items) })
}

/// Reads text whose brackets are known to pair up.
struct Reader<'a> {
    rest: &'a str,
    tally: Tally,
}

impl<'a> Reader<'a> {
    /// The rows up to the `closing` bracket. Within nested square brackets, a line break does not end a row.
    fn rows(&mut self, closing: Option<char>, wraps: bool) -> Result<Vec<Vec<Nested<'a>>>, String> {
        let mut rows = Vec::new();
        let mut row = Vec::new();
        let mut tight_comma = false;
        let mut bare_space = false;
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', ',', '"']);
            if closing == Some(')') && self.skip_keyword()? {
                continue;
            }
            let (word, after) =
                self.rest.split_at(self.rest.find(|c| " \t\n,;\"[]{}()".contains(c)).unwrap_or(self.rest.len()));
            let mark = after.chars().next();
            let names_brackets = mark == Some('(') || mark == Some('[') && cell::names_a_type(word);
            if !word.is_empty() && !names_brackets {
                let digit_next = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || c == '-');
                tight_comma |= after.strip_prefix(',').is_some_and(digit_next);
                bare_space |= mark != Some(',') && digit_next(after.trim_start_matches([' ', '\t']));
                self.tally.add(1)?;
                row.push(Nested::Cell(word.into()));
                self.rest = after;
                continue;
            }
            self.rest = after.get(1..).unwrap_or("");
            match mark {
                Some('\n') if wraps => {}
                Some('\n' | ';') => rows.extend((!row.is_empty()).then(|| std::mem::take(&mut row))),
                Some(opening @ ('[' | '{' | '(')) => {
                    self.tally.add(1)?;
                    let inner = self.rows(Some(closing_of(opening)), closing == Some(']'))?;
                    row.push(unwrap(if opening == '(' { word } else { "" }, inner)?);
                }
                _ => break,
            }
        }
        if tight_comma && bare_space {
            return Err(
                "separates entries by both commas and spaces; inside brackets, write decimals with a point".into()
            );
        }
        rows.extend((!row.is_empty()).then_some(row));
        Ok(rows)
    }

    /// Passes over a keyword argument, such as `dtype=float32`, if one comes next.
    fn skip_keyword(&mut self) -> Result<bool, String> {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
        let keyword = &self.rest[..self.rest.len() - after.len()];
        let Some(value) = after.trim_start_matches(' ').strip_prefix('=') else { return Ok(false) };
        if !HARMLESS_KEYWORDS.contains(&keyword) {
            return Err(format!("“{}=” cannot be worked out here; paste the numbers that it gives", excerpt(keyword)));
        }
        let mut depth = 0;
        let ends_value = |c: char| {
            depth += i32::from(OPENING.contains(&c)) - i32::from(CLOSING.contains(&c));
            depth < 0 || depth == 0 && c == ','
        };
        self.rest = &value[value.find(ends_value).unwrap_or(value.len())..];
        Ok(true)
    }
}

/// The array that a pair of brackets stands for, given the name written before them.
fn unwrap<'a>(name: &str, rows: Vec<Vec<Nested<'a>>>) -> Result<Nested<'a>, String> {
    let has_cells = rows.iter().flatten().any(|item| !matches!(item, Nested::List(_)));
    let mut items: Vec<_> = if has_cells && rows.len() > 1 && name.is_empty() {
        rows.into_iter().map(Nested::List).collect()
    } else {
        rows.into_iter().flatten().collect()
    };
    let call = name.rsplit('.').next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
    let is_wrapper = cell::is_label(name)
        && !name.contains(['*', '/', '+', '-'])
        && WRAPPERS.iter().any(|kind| call.ends_with(kind));
    match &items[..] {
        _ if name.is_empty() => Ok(Nested::List(items)),
        [_] if is_wrapper => Ok(items.remove(0)),
        [Nested::List(_), Nested::Cell(kind)] if is_wrapper && kind.contains("float") => Ok(items.remove(0)),
        _ if LISTS.contains(&name) => Ok(Nested::List(items)),
        [Nested::Cell(axis), ..] if name == "cat" && axis == "3" => Ok(Nested::List(items.split_off(1))),
        [Nested::Cell(top), Nested::Cell(bottom)] if name == "Fraction" || name == "Rational" => {
            Ok(Nested::Cell(format!("{top}/{bottom}").into()))
        }
        _ => Err(format!("“{}(…)” cannot be worked out here; paste the numbers that it gives", excerpt(name))),
    }
}
