//! Reads a formula into a tree, with exmex doing the parsing.

use super::operation::Op;
use crate::input::number::{SUBSCRIPTS, SUPERSCRIPTS};
use crate::input::{excerpt, plain};
use exmex::{BinOp, Express, FlatEx, MakeOperators, MatchLiteral, Operator};
use std::rc::Rc;

/// Trees are walked recursively, so their size is bounded.
const MOST_CHARACTERS: usize = 2000;

#[derive(Clone, Debug, Default)]
pub enum Tree {
    #[default]
    Empty,
    Number(f64),
    Name(Rc<str>),
    Negated(Rc<Tree>),
    Unary(Op, Rc<Tree>),
    Binary(Op, Rc<Tree>, Rc<Tree>),
    /// Parentheses, kept because they decide what −x² and a^b^c mean.
    Group(Rc<Tree>),
    /// Two arguments of a function.
    Comma(Rc<Tree>, Rc<Tree>),
}

/// The functions, as users are told of them. `ln` and `arctan` are understood too.
#[macro_export]
macro_rules! formula_functions {
    () => {
        "sqrt, exp, log, sin, cos, tan, tanh, atan, abs, sign, step, min and max"
    };
}

pub fn parse(text: &str) -> Result<Tree, String> {
    if text.len() > MOST_CHARACTERS {
        return Err("a formula may have at most 2,000 characters".into());
    }
    let malformed = || {
        format!(
            "“{}” is not a complete formula; check its brackets, and write * for every product",
            excerpt(text.trim())
        )
    };
    let spelled = respell(text)?;
    let expression = FlatEx::<Tree, Operators, Numeral>::parse_wo_compile(&spelled).map_err(|_| malformed())?;
    let names: Vec<Tree> = expression.var_names().iter().map(|name| Tree::Name(name.as_str().into())).collect();
    expression.eval(&names).map_err(|_| malformed())
}

/// Rewrites mathematical and Python notation for exmex, with every name in braces and every group as a call.
fn respell(text: &str) -> Result<String, String> {
    let mut ascii = String::new();
    let mut raised = false;
    for c in plain(text).replace("**", "^").replace("np.", "").replace("math.", "").chars() {
        let digit = |digits: &[char]| digits.iter().position(|&d| d == c).map(|d| char::from(b'0' + d as u8));
        let above = digit(&SUPERSCRIPTS).or((c == '⁻').then_some('-'));
        if above.is_some() && !raised {
            ascii.push('^');
        }
        raised = above.is_some();
        match c {
            'θ' => ascii.push_str("theta"),
            'π' => ascii.push_str("pi"),
            '√' => ascii.push_str(" sqrt"),
            _ => ascii.push(above.or(digit(&SUBSCRIPTS)).unwrap_or(c)),
        }
    }
    let (mut spelled, mut rest, mut after_value) = (String::new(), ascii.trim(), false);
    while let Some(c) = rest.chars().next() {
        let name_end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let token = Numeral::is_literal(rest).unwrap_or(&rest[..name_end.max(c.len_utf8())]);
        rest = rest[token.len()..].trim_start();
        let (is_name, is_call) = (c.is_ascii_alphabetic(), c.is_ascii_alphabetic() && rest.starts_with('('));
        let starts_value = is_name || c.is_ascii_digit() || c == '.' || c == '(';
        if starts_value && after_value {
            return Err(format!("an operator, such as *, is missing before “{}”", excerpt(token)));
        }
        if !after_value && "*/^,)".contains(c) {
            return Err(format!("a value is missing before “{c}”"));
        }
        match c {
            _ if is_call && Operators::make().iter().all(|known| known.repr() != token) => {
                return Err(format!("“{}” is not a function; there are {}", excerpt(token), formula_functions!()));
            }
            _ if is_call => spelled.extend([" ", token]),
            _ if is_name => spelled.extend(["{", token, "}"]),
            '(' => spelled.push_str(" group("),
            ',' => spelled.push(';'),
            _ if starts_value || "+-*/^)".contains(c) => spelled.push_str(token),
            _ => return Err(format!("“{c}” has no meaning in a formula")),
        }
        after_value = c == ')' || starts_value && !is_call && c != '(';
    }
    Ok(spelled)
}

impl std::str::FromStr for Tree {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self::Number)
    }
}

/// Numerals with an optional exponent.
#[derive(Clone, Debug)]
struct Numeral;

impl MatchLiteral for Numeral {
    fn is_literal(text: &str) -> Option<&str> {
        let end = text.find(|c: char| !c.is_ascii_digit() && !".eE+-".contains(c)).unwrap_or(text.len());
        let starts = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        (1..=end.min(64)).rev().map(|end| &text[..end]).find(|numeral| starts && numeral.parse::<f64>().is_ok())
    }
}

/// exmex binds a sign tighter than a power, and groups powers from the left. Mathematics does neither.
fn power(base: Tree, exponent: Tree) -> Tree {
    match base {
        Tree::Negated(inner) => Tree::Negated(power((*inner).clone(), exponent).into()),
        Tree::Binary(Op::Power, lowest, middle) => {
            Tree::Binary(Op::Power, lowest, power((*middle).clone(), exponent).into())
        }
        _ => Tree::Binary(Op::Power, base.into(), exponent.into()),
    }
}

fn subtract(a: Tree, b: Tree) -> Tree {
    Tree::Binary(Op::Add, a.into(), Tree::Negated(b.into()).into())
}

/// Joins a function's arguments by `op`.
fn fold(op: Op, arguments: &Tree) -> Tree {
    match arguments {
        Tree::Group(inner) => Tree::Group(fold(op, inner).into()),
        Tree::Comma(front, last) => Tree::Binary(op, fold(op, front).into(), last.clone()),
        _ => arguments.clone(),
    }
}

#[derive(Clone, Debug)]
struct Operators;

impl MakeOperators<Tree> for Operators {
    fn make<'a>() -> Vec<Operator<'a, Tree>> {
        let infix = |prio, apply| BinOp { apply, prio, is_commutative: false };
        macro_rules! binary {
            ($op:ident) => {
                |a: Tree, b: Tree| Tree::Binary(Op::$op, a.into(), b.into())
            };
        }
        macro_rules! functions {
            ($($name:literal $op:ident)*) => {
                [$(Operator::make_unary($name, |a: Tree| Tree::Unary(Op::$op, a.into()))),*]
            };
        }
        let mut operators = vec![
            Operator::make_bin(";", infix(0, (|a, b| Tree::Comma(a.into(), b.into())) as fn(Tree, Tree) -> Tree)),
            Operator::make_bin_unary("+", infix(1, binary!(Add)), |a| a),
            Operator::make_bin_unary("-", infix(1, subtract), |a| Tree::Negated(a.into())),
            Operator::make_bin("*", infix(2, binary!(Multiply))),
            Operator::make_bin("/", infix(2, binary!(Divide))),
            Operator::make_bin("^", infix(3, power)),
            Operator::make_unary("group", |a| Tree::Group(a.into())),
            Operator::make_unary("min", |a| fold(Op::Min, &a)),
            Operator::make_unary("max", |a| fold(Op::Max, &a)),
        ];
        operators.extend(functions! {
            "sqrt" Sqrt "exp" Exp "log" Log "ln" Log "sin" Sin "cos" Cos "tan" Tan "tanh" Tanh "atan" Atan "arctan" Atan
            "abs" Abs "sign" Sign "step" Step
        });
        operators
    }
}
