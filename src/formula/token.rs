//! Cuts a formula into tokens, and gives one spelling to what people write in several.

use super::grammar::Mistake;
use crate::input::excerpt;
use crate::input::number::{SUBSCRIPTS, SUPERSCRIPTS};

/// The modules that pasted code takes its functions from.
const MODULES: [&str; 6] = ["np", "numpy", "math", "jnp", "torch", "Math"];

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(f64),
    Name(String),
    /// One of `+ - * / ^ , ( )`.
    Mark(char),
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Where it begins, in characters from the start of the text.
    pub place: usize,
    /// As it was written.
    pub text: String,
}

/// The tokens from character `start` on. The last is `End`.
pub fn tokens(text: &str, start: usize) -> Result<Vec<Token>, Mistake> {
    let characters: Vec<char> = text.chars().collect();
    let mut tokens = Vec::new();
    let mut place = start;
    while place < characters.len() {
        let rest = &characters[place..];
        let (kinds, length) = next(rest).map_err(|cause| Mistake { place, cause })?;
        let text: String = rest[..length].iter().collect();
        tokens.extend(kinds.into_iter().map(|kind| Token { kind, place, text: text.clone() }));
        place += length;
    }
    tokens.push(Token { kind: Kind::End, place, text: String::new() });
    Ok(tokens)
}

/// What the start of `rest` stands for, and how many characters that takes.
fn next(rest: &[char]) -> Result<(Vec<Kind>, usize), String> {
    Ok(match *rest {
        [space, ..] if space.is_whitespace() => (Vec::new(), 1),
        ['*', '*', ..] => (vec![Kind::Mark('^')], 2),
        // MATLAB's operations on each element.
        ['.', mark @ ('*' | '/' | '^'), ..] => (vec![Kind::Mark(mark)], 2),
        [mark @ ('+' | '-' | '*' | '/' | '^' | ',' | '(' | ')'), ..] => (vec![Kind::Mark(mark)], 1),
        ['√', ..] => (vec![Kind::Name("sqrt".into())], 1),
        ['0'..='9' | '.', ..] => return numeral(rest),
        [raised, ..] if raised == '⁻' || SUPERSCRIPTS.contains(&raised) => return raised_power(rest),
        [letter, ..] if letter.is_alphabetic() => name(rest),
        [mark @ ('<' | '>' | '≤' | '≥' | '?'), ..] => {
            return Err(format!("“{mark}” has no meaning in a formula; to branch, use min, max or step"));
        }
        [other, ..] => return Err(format!("“{other}” has no meaning in a formula")),
        [] => (Vec::new(), 0),
    })
}

fn digit_in(digits: &[char; 10], character: char) -> Option<char> {
    digits.iter().zip('0'..='9').find(|(digit, _)| **digit == character).map(|(_, plain)| plain)
}

fn numeral(rest: &[char]) -> Result<(Vec<Kind>, usize), String> {
    let mut length = rest.iter().take_while(|c| c.is_ascii_digit() || **c == '.').count();
    let exponent_mark = match rest[length..] {
        ['e' | 'E', '+' | '-', '0'..='9', ..] => 2,
        ['e' | 'E', '0'..='9', ..] => 1,
        _ => 0,
    };
    if exponent_mark > 0 {
        length += exponent_mark;
        length += rest[length..].iter().take_while(|c| c.is_ascii_digit()).count();
    }
    let text: String = rest[..length].iter().collect();
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((vec![Kind::Number(value)], length)),
        Ok(_) => Err(format!("“{}” is too large a number", excerpt(&text))),
        Err(_) => Err(format!("“{}” is not a number", excerpt(&text))),
    }
}

/// A power such as the ⁻² of θ⁻².
fn raised_power(rest: &[char]) -> Result<(Vec<Kind>, usize), String> {
    let sign_length = usize::from(rest[0] == '⁻');
    let digits: String = rest[sign_length..].iter().map_while(|&c| digit_in(&SUPERSCRIPTS, c)).collect();
    let power: f64 = digits.parse().map_err(|_| "a raised digit is missing after “⁻”")?;
    let power = if sign_length > 0 { -power } else { power };
    Ok((vec![Kind::Mark('^'), Kind::Number(power)], sign_length + digits.len()))
}

fn name(rest: &[char]) -> (Vec<Kind>, usize) {
    let belongs = |c: &&char| c.is_alphabetic() || c.is_ascii_digit() || **c == '_' || SUBSCRIPTS.contains(c);
    let length = rest.iter().take_while(belongs).count();
    let mut name = String::new();
    for &character in &rest[..length] {
        match character {
            'θ' => name += "theta",
            'π' => name += "pi",
            'α' => name += "alpha",
            'ρ' => name += "rho",
            _ => name.push(digit_in(&SUBSCRIPTS, character).unwrap_or(character)),
        }
    }
    if MODULES.contains(&name.as_str()) && rest.get(length) == Some(&'.') {
        return (Vec::new(), length + 1);
    }
    (vec![Kind::Name(name)], length)
}
