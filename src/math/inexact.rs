//! Numbers that carry a bound on their rounding (Wilkinson's running error analysis).
//!
//! A bound has the units of its own number. So "is this zero?" has the same answer in any units, and whatever stands
//! beside it, which no fixed threshold can give.

use super::vector::{both, held};
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};
use wide::f64x2;

/// The bounds are to first order, and library functions round more than once.
const MARGIN: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Inexact {
    pub value: f64,
    pub error: f64,
}

pub type Vector = Vec<Inexact>;

impl Inexact {
    pub const ZERO: Self = Self::exact(0.0);
    pub const ONE: Self = Self::exact(1.0);

    pub const fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    /// A number that has been rounded once, as any typed decimal has.
    #[inline]
    pub fn rounded(value: f64) -> Self {
        Self::result(value, 0.0)
    }

    /// The result of an operation whose operands account for an error of `inherited`.
    #[inline]
    fn result(value: f64, inherited: f64) -> Self {
        Self { value, error: inherited + 0.5 * f64::EPSILON * value.abs() }
    }

    /// A function of this number, given the function's value and slope here.
    pub fn mapped(self, value: f64, slope: f64) -> Self {
        Self::result(value, if self.error == 0.0 { 0.0 } else { slope.abs() * self.error })
    }

    /// Whether it could be nothing but rounding.
    pub fn is_zero(self) -> bool {
        self.value == 0.0 || self.value.abs() <= MARGIN * self.error && self.error.is_finite()
    }

    /// The value, or zero if that is only rounding.
    pub fn cleaned(self) -> f64 {
        if self.is_zero() { 0.0 } else { self.value }
    }
}

pub fn rounded(values: &[f64]) -> Vector {
    values.iter().copied().map(Inexact::rounded).collect()
}

pub fn values(vector: &[Inexact]) -> Vec<f64> {
    vector.iter().map(|entry| entry.value).collect()
}

pub fn cleaned(vector: &[Inexact]) -> Vec<f64> {
    vector.iter().map(|entry| entry.cleaned()).collect()
}

pub fn all_zero(vector: &[Inexact]) -> bool {
    vector.iter().all(|entry| entry.is_zero())
}

pub fn difference(a: &[Inexact], b: &[Inexact]) -> Vector {
    a.iter().zip(b).map(|(&a, &b)| a - b).collect()
}

/// `target += factor * source`. Most of the theory's time is spent here, so it is the operators below, two at a time.
pub fn add_scaled(target: &mut [Inexact], factor: Inexact, source: &[Inexact]) {
    if factor == Inexact::ZERO {
        return;
    }
    let length = target.len().min(source.len());
    let (pairs, last) = target[..length].as_chunks_mut::<2>();
    let (source_pairs, source_last) = source[..length].as_chunks::<2>();
    let rounding = held(0.5 * f64::EPSILON);
    for (pair, source) in pairs.iter_mut().zip(source_pairs) {
        let [values, errors] = in_lanes(source);
        let products = values * both(factor.value);
        let inherited = errors * both(factor.value.abs() + factor.error) + values.abs() * both(factor.error);
        let [old_values, old_errors] = in_lanes(pair);
        let sums = old_values + products;
        let is_rounded = old_values.simd_ne(f64x2::ZERO) & products.simd_ne(f64x2::ZERO);
        let errors = old_errors + (inherited + rounding * products.abs()) + (is_rounded & (rounding * sums.abs()));
        let sums = sums.to_array();
        let errors = errors.to_array();
        *pair = [Inexact { value: sums[0], error: errors[0] }, Inexact { value: sums[1], error: errors[1] }];
    }
    if let ([target], [source]) = (last, source_last) {
        *target += factor * *source;
    }
}

/// The two values, and the two errors. Inlined by force, so that they stay in registers.
#[inline(always)]
fn in_lanes([first, second]: &[Inexact; 2]) -> [f64x2; 2] {
    [f64x2::from([first.value, second.value]), f64x2::from([first.error, second.error])]
}

/// The product of a row of given numbers with a vector.
pub fn dot(row: impl Iterator<Item = f64>, vector: &[Inexact]) -> Inexact {
    let terms = row.zip(vector).filter(|(factor, entry)| *factor != 0.0 && **entry != Inexact::ZERO);
    terms.fold(Inexact::ZERO, |sum, (factor, &entry)| sum + Inexact::rounded(factor) * entry)
}

impl Add for Inexact {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let sum = self.value + other.value;
        let inherited = self.error + other.error;
        // Adding zero rounds nothing, which matters in the long sums of sparse models.
        if self.value == 0.0 || other.value == 0.0 {
            Self { value: sum, error: inherited }
        } else {
            Self::result(sum, inherited)
        }
    }
}

impl AddAssign for Inexact {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Inexact {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

impl Sub for Inexact {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Inexact {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let inherited = (self.value.abs() + self.error) * other.error + other.value.abs() * self.error;
        Self::result(self.value * other.value, inherited)
    }
}

impl Div for Inexact {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let quotient = self.value / other.value;
        Self::result(quotient, (self.error + quotient.abs() * other.error) / other.value.abs())
    }
}
