//! Arrays in brackets: JSON, Python, NumPy's printing, and MATLAB's rows ended by semicolons.

use super::{Node, Tally};
use crate::input::excerpt;

/// Calls that merely wrap an array.
const WRAPPERS: [&str; 7] = ["array", "asarray", "matrix", "tensor", "float64", "float32", "int64"];

pub fn read(text: &str) -> Result<Node<'_>, String> {
    let opening = text.find(['[', '{', '(']).unwrap_or(0);
    let assigned = text[..opening].rfind('=').map_or(0, |at| at + 1);
    let mut reader = Reader { rest: &text[assigned..], tally: Tally::default() };
    let mut items = reader.rows(None, false, 0)?.into_iter().flatten().collect::<Vec<_>>();
    if let Some(Node::Cell(stray)) = items.iter().find(|item| matches!(item, Node::Cell(_))) {
        return Err(format!("“{}” stands outside the brackets; paste the numbers alone", excerpt(stray)));
    }
    Ok(if items.len() == 1 { items.remove(0) } else { Node::List(items) })
}

struct Reader<'a> {
    rest: &'a str,
    tally: Tally,
}

impl<'a> Reader<'a> {
    /// The rows up to the `closing` bracket. Within nested square brackets, a line break does not end a row.
    fn rows(&mut self, closing: Option<char>, wraps: bool, depth: usize) -> Result<Vec<Vec<Node<'a>>>, String> {
        if depth > 8 {
            return Err("is nested more deeply than a list of matrices".into());
        }
        let (mut rows, mut row) = (Vec::new(), Vec::new());
        let (mut tight_comma, mut bare_space) = (false, false);
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', ',', '"']);
            let (word, after) =
                self.rest.split_at(self.rest.find(|c| " \t\n,;\"[]{}()".contains(c)).unwrap_or(self.rest.len()));
            let mark = after.chars().next();
            if !word.is_empty() && mark != Some('(') {
                let digit_next = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || c == '-');
                tight_comma |= after.strip_prefix(',').is_some_and(digit_next);
                bare_space |= mark != Some(',') && digit_next(after.trim_start_matches([' ', '\t']));
                if !word.starts_with("dtype=") {
                    self.tally.add(1)?;
                    row.push(Node::Cell(word.into()));
                }
                self.rest = after;
                continue;
            }
            self.rest = after.get(1..).unwrap_or("");
            match mark {
                Some('\n') if wraps => {}
                Some('\n' | ';') => rows.extend((!row.is_empty()).then(|| std::mem::take(&mut row))),
                Some(opening @ ('[' | '{' | '(')) => {
                    self.tally.add(1)?;
                    let inner_closing = if opening == '(' { ')' } else { char::from(opening as u8 + 2) };
                    let inner = self.rows(Some(inner_closing), closing == Some(']'), depth + 1)?;
                    row.push(unwrap(word, inner)?);
                }
                _ if mark == closing => break,
                Some(stray) => return Err(format!("has a “{stray}” that closes nothing")),
                None => return Err(format!("lacks a closing “{}”", closing.unwrap_or(']'))),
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
}

/// The array that a pair of brackets stands for, given the name written before them.
fn unwrap<'a>(name: &str, rows: Vec<Vec<Node<'a>>>) -> Result<Node<'a>, String> {
    let has_cells = rows.iter().flatten().any(|item| !matches!(item, Node::List(_)));
    let mut items: Vec<_> = if has_cells && rows.len() > 1 && name.is_empty() {
        rows.into_iter().map(Node::List).collect()
    } else {
        rows.into_iter().flatten().collect()
    };
    match name.rsplit('.').next().unwrap_or(name) {
        "" if name.is_empty() => Ok(Node::List(items)),
        "cat" if matches!(items.first(), Some(Node::Cell(axis)) if axis == "3") => Ok(Node::List(items.split_off(1))),
        call if WRAPPERS.contains(&call) && items.len() == 1 => Ok(items.remove(0)),
        _ => Err(format!("“{}(…)” cannot be worked out here; paste the numbers that it gives", excerpt(name))),
    }
}
