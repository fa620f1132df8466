//! Arithmetic on text: a definition that is run on it writes itself out.

use super::{Arithmetic, Coins, Definition, Steered};
use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// How tightly a phrase holds together, which decides where it needs parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Power,
    Whole,
}

/// Keeps the text of every phrase, so that a phrase can be copied like a number.
#[derive(Default)]
pub struct Writer {
    /// Whether it writes the markup of equations, or else formulas as users type them.
    is_markup: bool,
    texts: RefCell<Vec<String>>,
}

/// Part of a formula.
#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    writer: &'a Writer,
    index: usize,
    binding: Binding,
}

impl Writer {
    pub fn of_markup() -> Self {
        Self { is_markup: true, ..Self::default() }
    }

    fn phrase(&self, binding: Binding, text: String) -> Phrase<'_> {
        let mut texts = self.texts.borrow_mut();
        texts.push(text);
        Phrase { writer: self, index: texts.len() - 1, binding }
    }

    fn either<'a>(&self, formula: &'a str, markup: &'a str) -> &'a str {
        if self.is_markup { markup } else { formula }
    }

    /// `theta` alone, or `theta1`, `theta2` and so on.
    fn variables<const N: usize>(&self, stem: &str) -> [Phrase<'_>; N] {
        let name =
            |index: usize| if N == 1 { stem.into() } else { format!("{stem}{}{}", self.either("", "_"), index + 1) };
        std::array::from_fn(|index| self.phrase(Binding::Whole, name(index)))
    }
}

impl Phrase<'_> {
    fn text(self) -> String {
        self.writer.texts.borrow()[self.index].clone()
    }

    /// Its text, in parentheses unless it binds at least as tightly as `least`.
    fn bound(self, least: Binding) -> String {
        if self.binding >= least { self.text() } else { format!("({})", self.text()) }
    }

    /// Operations group to the left, so the right operand must bind more tightly than they do.
    fn joined(self, sign: &str, binding: Binding, right: Self) -> Self {
        let tighter = if binding == Binding::Sum { Binding::Product } else { Binding::Power };
        self.writer.phrase(binding, format!("{}{sign}{}", self.bound(binding), right.bound(tighter)))
    }
}

impl Add for Phrase<'_> {
    type Output = Self;

    fn add(self, right: Self) -> Self {
        self.joined(" + ", Binding::Sum, right)
    }
}

impl Sub for Phrase<'_> {
    type Output = Self;

    fn sub(self, right: Self) -> Self {
        self.joined(self.writer.either(" - ", " − "), Binding::Sum, right)
    }
}

impl Mul for Phrase<'_> {
    type Output = Self;

    fn mul(self, right: Self) -> Self {
        self.joined(self.writer.either("*", ""), Binding::Product, right)
    }
}

impl Div for Phrase<'_> {
    type Output = Self;

    fn div(self, right: Self) -> Self {
        self.joined("/", Binding::Product, right)
    }
}

impl Neg for Phrase<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.writer.phrase(Binding::Sum, format!("{}{}", self.writer.either("-", "−"), self.bound(Binding::Product)))
    }
}

/// A formula is written for one state at a time, so its digits are known.
impl<'a> Arithmetic for &'a Writer {
    type Number = Phrase<'a>;
    type Digit = bool;

    fn number(&self, value: f64) -> Phrase<'a> {
        let size = self.phrase(Binding::Whole, value.abs().to_string());
        if value < 0.0 { -size } else { size }
    }

    fn named(&self, symbol: &str, value: f64) -> Phrase<'a> {
        if self.is_markup { self.phrase(Binding::Whole, symbol.into()) } else { self.number(value) }
    }

    fn one(&self) -> Phrase<'a> {
        self.number(1.0)
    }

    fn square(&self, x: Phrase<'a>) -> Phrase<'a> {
        self.phrase(Binding::Power, format!("{}^2", x.bound(Binding::Whole)))
    }

    fn sqrt(&self, x: Phrase<'a>) -> Phrase<'a> {
        self.phrase(Binding::Whole, format!("{}{}{}", self.either("sqrt(", "\\sqrt{"), x.text(), self.either(")", "}")))
    }

    fn exp(&self, x: Phrase<'a>) -> Phrase<'a> {
        self.phrase(Binding::Whole, format!("exp({})", x.text()))
    }

    fn max(&self, x: Phrase<'a>, y: Phrase<'a>) -> Phrase<'a> {
        self.phrase(Binding::Whole, format!("max({}, {})", x.text(), y.text()))
    }

    fn step(&self, x: Phrase<'a>) -> Phrase<'a> {
        self.phrase(Binding::Whole, format!("step({})", x.text()))
    }

    fn choose(&self, digit: bool, options: [Phrase<'a>; 2]) -> Phrase<'a> {
        options[usize::from(digit)]
    }

    fn value(&self, digit: bool) -> Phrase<'a> {
        self.number(digit.into())
    }

    fn indicators(&self, high: bool, low: bool) -> [Phrase<'a>; 4] {
        std::array::from_fn(|place| self.value(place == 2 * usize::from(high) + usize::from(low)))
    }
}

/// The formulas for f, a line for each coordinate.
pub fn field<'a, const D: usize, const K: usize, const X: usize>(
    writer: &'a Writer,
    definition: &impl Definition<&'a Writer, D, K, X>,
) -> String {
    let theta = writer.variables("theta");
    let slow_part = definition.finish(definition.prepare(theta, false));
    definition.field(theta, slow_part, writer.variables("x")).map(Phrase::text).join("\n")
}

/// The equation of a scalar field, for a writer of markup. `noise` is the symbol for x.
pub fn equation<'a, const K: usize>(
    writer: &'a Writer,
    definition: &impl Definition<&'a Writer, 1, K, 1>,
    noise: &str,
) -> String {
    let theta = writer.variables("θ");
    let slow_part = definition.finish(definition.prepare(theta, false));
    let [field] = definition.field(theta, slow_part, writer.variables(noise));
    format!("f = {}", field.text())
}

/// Coins that fall as the bits of `falls` say, and keep the chance of their doing so.
struct LoadedCoins<'a> {
    falls: usize,
    chance: Option<Phrase<'a>>,
}

impl<'a> Coins<&'a Writer> for LoadedCoins<'a> {
    fn toss(&mut self, chances: [Phrase<'a>; 2]) -> bool {
        let digit = self.falls % 2;
        self.falls /= 2;
        self.chance = Some(self.chance.map_or(chances[digit], |so_far| so_far * chances[digit]));
        digit == 1
    }

    fn toss_by_share(&mut self, share: Phrase<'a>, whole: Phrase<'a>) -> bool {
        self.toss([share / whole, share.writer.one() - share / whole])
    }
}

/// The formulas for P(θ), found by letting the coins fall in every way.
pub fn transitions<'a, const D: usize, const K: usize, const X: usize>(
    writer: &'a Writer,
    chain: &(impl Definition<&'a Writer, D, K, X> + Steered<&'a Writer, D, K>),
) -> String {
    let states = 1 << K;
    let row = |class: bool| {
        let theta = writer.variables("theta");
        let slow_part = chain.finish(chain.prepare(theta, class));
        let mut entries = vec![String::from("0"); states];
        for falls in 0..states {
            let mut coins = LoadedCoins { falls, chance: None };
            let digits = chain.next_state(theta, class, slow_part, &mut coins);
            let state = digits.iter().rev().fold(0, |state, &digit| 2 * state + usize::from(digit));
            entries[state] = coins.chance.unwrap_or(writer.one()).text();
        }
        entries.join(", ")
    };
    vec![[row(false), row(true)].join("\n"); states / 2].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parentheses_keep_the_order_of_operations() {
        let writer = &Writer::default();
        let [a, b, c] = writer.variables("x");
        let phrases = [a - b - c, a - (b - c), a / (b * c), -(a + b) * c, writer.square(-a), a * writer.number(-2.0)];
        let expected = ["x1 - x2 - x3", "x1 - (x2 - x3)", "x1/(x2*x3)", "(-(x1 + x2))*x3", "(-x1)^2", "x1*(-2)"];
        assert_eq!(phrases.map(Phrase::text), expected);
    }
}
