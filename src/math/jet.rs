//! A value with its first two derivatives along a line: forward differentiation, with no differences taken.

use super::inexact::{Inexact, Vector, rounded};
use std::ops::{Add, Div, Mul};

const TWO: Inexact = Inexact::exact(2.0);

/// The line along which derivatives are taken. At a kink or a jump they are those of the side that it points to.
#[derive(Clone, Debug)]
pub struct Line {
    pub point: Vector,
    pub direction: Vector,
    /// Above 0, each jump becomes a ramp, as wide as this share of its argument's usual size.
    pub blur: f64,
}

impl Line {
    /// A line that goes nowhere, for the values alone.
    pub fn at(point: &[f64]) -> Self {
        Self { point: rounded(point), direction: vec![Inexact::ZERO; point.len()], blur: 0.0 }
    }

    pub fn towards(&self, direction: &[f64]) -> Self {
        Self { direction: direction.iter().copied().map(Inexact::exact).collect(), ..self.clone() }
    }

    /// The line through the same point along each coordinate.
    pub fn axes(&self) -> impl Iterator<Item = Self> {
        let dim = self.point.len();
        (0..dim).map(move |axis| self.towards(&(0..dim).map(|i| f64::from(i == axis)).collect::<Vec<_>>()))
    }

    pub fn reversed(&self) -> Self {
        Self { direction: self.direction.iter().map(|&entry| -entry).collect(), ..self.clone() }
    }

    pub fn coordinates(&self) -> impl Iterator<Item = Jet> {
        self.point.iter().zip(&self.direction).map(|(&value, &slope)| Jet::straight(value, slope))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jet {
    pub value: Inexact,
    pub slope: Inexact,
    pub curve: Inexact,
}

impl Jet {
    pub fn constant(value: Inexact) -> Self {
        Self { value, ..Self::default() }
    }

    pub fn straight(value: Inexact, slope: Inexact) -> Self {
        Self { value, slope, curve: Inexact::ZERO }
    }

    pub fn is_constant(self) -> bool {
        self.slope == Inexact::ZERO && self.curve == Inexact::ZERO
    }

    /// The value for order 0, the slope for 1, and the curve for 2.
    pub fn derivative(self, order: usize) -> Inexact {
        match order {
            0 => self.value,
            1 => self.slope,
            _ => self.curve,
        }
    }

    pub fn scaled(self, factor: Inexact) -> Self {
        Self { value: self.value * factor, slope: self.slope * factor, curve: self.curve * factor }
    }

    /// The chain rule: a function of this jet, given the function's value and two derivatives at this one's value.
    pub fn through(self, [value, slope, curve]: [Inexact; 3]) -> Self {
        // A constant stays one, even where the function is infinitely steep.
        if self.is_constant() {
            return Self::constant(value);
        }
        Self { value, slope: slope * self.slope, curve: slope * self.curve + curve * self.slope * self.slope }
    }

    /// The sign just along the line: −1, 0 or 1.
    pub fn sign_ahead(self) -> f64 {
        let leading = [self.value, self.slope, self.curve].into_iter().find(|term| !term.is_zero());
        leading.map_or(0.0, |term| term.value.signum())
    }
}

impl Add for Jet {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, slope: self.slope + other.slope, curve: self.curve + other.curve }
    }
}

impl Mul for Jet {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            value: self.value * other.value,
            slope: self.slope * other.value + self.value * other.slope,
            curve: self.curve * other.value + TWO * self.slope * other.slope + self.value * other.curve,
        }
    }
}

impl Div for Jet {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        // As in a logistic function far out, where the exponential has overflowed.
        if other.value.value.is_infinite() {
            return Self::constant(Inexact::exact(self.value.value / other.value.value));
        }
        let value = self.value / other.value;
        let slope = (self.slope - value * other.slope) / other.value;
        let curve = (self.curve - TWO * slope * other.slope - value * other.curve) / other.value;
        Self { value, slope, curve }
    }
}
