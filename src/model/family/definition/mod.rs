//! Built-in nonlinear models, each written once over an `Arithmetic`.
//!
//! Run on vectors, a definition is compiled code for the simulation. Run on text, it writes itself out: as formulas,
//! which theory differentiates and "Edit a copy" shows, or as an equation.

mod loops;
mod text;
mod vectors;

pub use text::{Writer, equation};
pub use vectors::Vectors;

use super::formulas::Formulas;
use crate::input::{Checked, array::Array};
use crate::math::significant;
use crate::model::{Broken, Model};
use loops::Looped;
use std::ops::{Add, Div, Mul, Neg, Sub};
use vectors::{OnFixedChain, WithFeedback};

/// Numbers, and the functions of them that a definition may use.
pub trait Arithmetic: Copy {
    type Number: Copy
        + Add<Output = Self::Number>
        + Sub<Output = Self::Number>
        + Mul<Output = Self::Number>
        + Div<Output = Self::Number>
        + Neg<Output = Self::Number>;

    /// A binary digit of the chain's state.
    type Digit: Copy;

    /// A constant. Make it when the definition is made, and keep it: on vectors this is too slow for every step.
    fn number(&self, value: f64) -> Self::Number;

    /// The same, for a constant that an equation shows by its symbol.
    fn named(&self, symbol: &str, value: f64) -> Self::Number;

    fn one(&self) -> Self::Number;
    fn square(&self, x: Self::Number) -> Self::Number;
    fn sqrt(&self, x: Self::Number) -> Self::Number;
    fn exp(&self, x: Self::Number) -> Self::Number;
    fn max(&self, x: Self::Number, y: Self::Number) -> Self::Number;

    /// 1 from 0 on, and 0 below it.
    fn step(&self, x: Self::Number) -> Self::Number;

    /// The first option where the digit is 0, and the second where it is 1.
    fn choose(&self, digit: Self::Digit, options: [Self::Number; 2]) -> Self::Number;

    /// The digit as 0 or 1.
    fn value(&self, digit: Self::Digit) -> Self::Number;

    /// For two digits that spell the number k, four numbers: 1 in place k and 0 elsewhere.
    fn indicators(&self, high: Self::Digit, low: Self::Digit) -> [Self::Number; 4];
}

/// A field of dimension `D`, on a chain whose state has `K` binary digits and is worth `X` numbers.
pub trait Definition<A: Arithmetic, const D: usize, const K: usize, const X: usize> {
    /// Nominal nanoseconds for one step of one run.
    const TIME: f64 = 0.8 + D as f64;

    /// Whether `prepare` and `finish` each get a loop of their own. A processor overlaps the work of neighbouring runs
    /// only in a short loop, which pays where a root, an exponential and divisions wait for each other.
    const IS_SLOW: bool = false;

    /// What is slow in a step, such as a square root, in two stages. Kernels work it out ahead of the rest.
    #[inline(always)]
    fn prepare(&self, theta: [A::Number; D], _class: A::Digit) -> A::Number {
        theta[0]
    }

    #[inline(always)]
    fn finish(&self, prepared: A::Number) -> A::Number {
        prepared
    }

    /// x, given the state's digits, the lowest first.
    fn noise(&self, digits: [A::Digit; K]) -> [A::Number; X];

    /// f(θ, x). It may use the slow part only if that does not depend on the class.
    fn field(&self, theta: [A::Number; D], slow_part: A::Number, x: [A::Number; X]) -> [A::Number; D];
}

/// A chain that depends on θ. It remembers only the lowest digit of its state, which is therefore its class.
pub trait Steered<A: Arithmetic, const D: usize, const K: usize> {
    /// The next state's digits, the lowest first. They must be tossed from the highest down.
    fn next_state(
        &self,
        theta: [A::Number; D],
        class: A::Digit,
        slow_part: A::Number,
        coins: &mut impl Coins<A>,
    ) -> [A::Digit; K];
}

pub trait Coins<A: Arithmetic> {
    /// A digit, given the chances of 0 and of 1.
    fn toss(&mut self, chances: [A::Number; 2]) -> A::Digit;

    /// A digit that is 0 with the chance `share`/`whole`, where `whole` is positive. Vectors need not divide for it.
    fn toss_by_share(&mut self, share: A::Number, whole: A::Number) -> A::Digit;
}

/// What a built-in model knows besides its definition.
#[derive(Default)]
pub struct Remarks {
    /// Where to seek θ*, if not from 0.
    pub hint: Option<Array>,
    pub broken: Broken,
}

/// A model whose states are drawn independently with the given `chances`, from its definition in both arithmetics.
pub fn independent<'a, const D: usize, const K: usize, const X: usize>(
    writer: &'a Writer,
    written: impl Definition<&'a Writer, D, K, X>,
    compiled: impl Definition<Vectors, D, K, X> + Copy + 'static,
    chances: &[f64],
    remarks: Remarks,
) -> Checked<Box<dyn Model>> {
    // Fifteen digits hide the rounding in products such as 0.8 × 0.8.
    let row: Vec<String> = chances.iter().map(|&chance| significant(chance, 15).to_string()).collect();
    let p = vec![row.join(" "); row.len()].join("\n");
    let f = text::field(writer, &written);
    let formulas = Formulas::new(&f, &p, Some(&vectors::noise_table(&compiled)), remarks.hint.as_ref())?;
    Ok(formulas.built_in(Looped(OnFixedChain::new(compiled)), remarks.broken))
}

/// A model whose chain depends on θ, from its definition in both arithmetics.
pub fn steered<'a, const D: usize, const K: usize, const X: usize>(
    writer: &'a Writer,
    written: impl Definition<&'a Writer, D, K, X> + Steered<&'a Writer, D, K>,
    compiled: impl Definition<Vectors, D, K, X> + Steered<Vectors, D, K> + Copy + 'static,
    remarks: Remarks,
) -> Checked<Box<dyn Model>> {
    let p = text::transitions(writer, &written);
    let f = text::field(writer, &written);
    let formulas = Formulas::new(&f, &p, Some(&vectors::noise_table(&compiled)), remarks.hint.as_ref())?;
    Ok(formulas.built_in(Looped(WithFeedback::new(compiled)), remarks.broken))
}
