//! The grammar of formulas, with one function for each rule:
//!
//! ```text
//! sum     = product { ("+" | "-") product }
//! product = signed { ("*" | "/") signed }
//! signed  = { "+" | "-" } power
//! power   = atom [ "^" signed ]
//! atom    = number | name | name "(" sum { "," sum } ")" | "(" sum ")"
//! ```
//!
//! So −x² is −(x²), and a^b^c is a^(b^c).

use super::operation::Op;
use super::token::{Kind, Token, tokens};
use crate::input::excerpt;

const MOST_CHARACTERS: usize = 2000;

/// The rules call each other, so this bounds the stack.
const DEEPEST: usize = 200;

/// The functions, as users are told of them.
#[macro_export]
macro_rules! formula_functions {
    () => {
        "sqrt, exp, log, sin, cos, tan, tanh, atan, abs, sign, step, floor, min and max"
    };
}

/// A formula is a list of these in postfix order: each takes its operands from the values before it.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Number(f64),
    Variable { name: String, place: usize },
    Negation,
    Unary(Op),
    Binary(Op),
}

/// What is wrong with a formula, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    /// In characters from the start of the text.
    pub place: usize,
    pub cause: String,
}

impl std::fmt::Display for Mistake {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} (at character {})", self.cause, self.place + 1)
    }
}

/// Reads `text` from character `start` on. What stands before that, such as a label, only counts towards places.
pub fn parse(text: &str, start: usize) -> Result<Vec<Term>, Mistake> {
    if text.chars().nth(start + MOST_CHARACTERS).is_some() {
        let cause = "a formula may have at most 2,000 characters".into();
        return Err(Mistake { place: start + MOST_CHARACTERS, cause });
    }
    let mut parser = Parser { tokens: tokens(text, start)?, next: 0, depth: 0, terms: Vec::new() };
    parser.sum()?;
    if parser.peek().kind != Kind::End {
        return Err(parser.leftover());
    }
    Ok(parser.terms)
}

fn function(name: &str) -> Option<Op> {
    Some(match name {
        "sqrt" => Op::Sqrt,
        "exp" => Op::Exp,
        "log" | "ln" => Op::Log,
        "sin" => Op::Sin,
        "cos" => Op::Cos,
        "tan" => Op::Tan,
        "tanh" => Op::Tanh,
        "atan" | "arctan" => Op::Atan,
        "abs" => Op::Abs,
        "sign" => Op::Sign,
        "step" => Op::Step,
        "floor" => Op::Floor,
        "min" | "minimum" => Op::Min,
        "max" | "maximum" => Op::Max,
        _ => return None,
    })
}

struct Parser {
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
    terms: Vec<Term>,
}

impl Parser {
    fn peek(&self) -> &Token {
        &self.tokens[self.next]
    }

    /// Moves past the next token if it is one of `marks`, and gives that mark.
    fn take(&mut self, marks: &str) -> Option<char> {
        let Kind::Mark(mark) = self.peek().kind else { return None };
        marks.contains(mark).then(|| {
            self.next += 1;
            mark
        })
    }

    fn sum(&mut self) -> Result<(), Mistake> {
        self.product()?;
        while let Some(mark) = self.take("+-") {
            self.product()?;
            if mark == '-' {
                self.terms.push(Term::Negation);
            }
            self.terms.push(Term::Binary(Op::Add));
        }
        Ok(())
    }

    fn product(&mut self) -> Result<(), Mistake> {
        self.signed()?;
        while let Some(mark) = self.take("*/") {
            self.signed()?;
            self.terms.push(Term::Binary(if mark == '*' { Op::Multiply } else { Op::Divide }));
        }
        Ok(())
    }

    fn signed(&mut self) -> Result<(), Mistake> {
        let mut is_negative = false;
        while let Some(mark) = self.take("+-") {
            is_negative ^= mark == '-';
        }
        if self.depth == DEEPEST {
            return Err(self.mistake(format!("brackets and powers may be nested at most {DEEPEST} deep")));
        }
        self.depth += 1;
        self.power()?;
        self.depth -= 1;
        if is_negative {
            self.terms.push(Term::Negation);
        }
        Ok(())
    }

    fn power(&mut self) -> Result<(), Mistake> {
        self.atom()?;
        if self.take("^").is_some() {
            self.signed()?;
            self.terms.push(Term::Binary(Op::Power));
        }
        Ok(())
    }

    fn atom(&mut self) -> Result<(), Mistake> {
        let Token { kind, place, text } = self.peek().clone();
        match kind {
            Kind::Number(value) => {
                self.next += 1;
                self.terms.push(Term::Number(value));
                Ok(())
            }
            Kind::Name(name) => self.named(name, place),
            Kind::Mark('(') => {
                self.next += 1;
                self.sum()?;
                self.close(place)
            }
            Kind::Mark(_) => Err(self.mistake(format!("a value is missing before “{text}”"))),
            Kind::End => Err(self.mistake("a value is missing at the end".into())),
        }
    }

    /// A variable, a constant or a call.
    fn named(&mut self, name: String, place: usize) -> Result<(), Mistake> {
        self.next += 1;
        let opening = self.peek().place;
        let is_call = self.take("(").is_some();
        let fail = |cause: String| Err(Mistake { place, cause });
        let term = match (function(&name), is_call) {
            (Some(op), true) => return self.arguments(op, opening),
            (Some(_), false) => return fail(format!("“{name}” needs its argument in brackets, as in {name}(…)")),
            (None, true) => {
                let known = formula_functions!();
                return fail(format!("“{}” is not a function; write * for a product, or use {known}", excerpt(&name)));
            }
            (None, false) if name == "pi" => Term::Number(std::f64::consts::PI),
            (None, false) if name == "e" => Term::Number(std::f64::consts::E),
            (None, false) => Term::Variable { name, place },
        };
        self.terms.push(term);
        Ok(())
    }

    fn arguments(&mut self, op: Op, opening: usize) -> Result<(), Mistake> {
        self.sum()?;
        if matches!(op, Op::Min | Op::Max) {
            while self.take(",").is_some() {
                self.sum()?;
                self.terms.push(Term::Binary(op));
            }
        } else {
            self.terms.push(Term::Unary(op));
        }
        self.close(opening)
    }

    /// Expects the partner of the bracket at `opening`.
    fn close(&mut self, opening: usize) -> Result<(), Mistake> {
        match self.take(")") {
            Some(_) => Ok(()),
            None if self.peek().kind == Kind::End => {
                Err(Mistake { place: opening, cause: "a “(” lacks its closing bracket".into() })
            }
            None => Err(self.leftover()),
        }
    }

    /// Why the next token cannot follow a complete value.
    fn leftover(&self) -> Mistake {
        self.mistake(match self.peek().kind {
            Kind::Mark(')') => "a “)” lacks its opening bracket".into(),
            Kind::Mark(',') => "only min and max take commas; write decimals with a point".into(),
            _ => format!("an operator, such as *, is missing before “{}”", excerpt(&self.peek().text)),
        })
    }

    fn mistake(&self, cause: String) -> Mistake {
        Mistake { place: self.peek().place, cause }
    }
}
