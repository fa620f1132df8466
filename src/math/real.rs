//! Lets a function be written once, and then be evaluated at a number or bounded over a whole `Span` of them.

use std::ops::{Add, Div, Mul, Neg, Sub};

pub trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    fn of(value: f64) -> Self;
    fn pow(self, exponent: Self) -> Self;
    fn exp(self) -> Self;
    fn ln(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn tanh(self) -> Self;
    fn atan(self) -> Self;
    fn abs(self) -> Self;
    fn max(self, other: Self) -> Self;

    /// A function that never falls, and is constant between its jumps, such as `floor`.
    fn staircase(self, function: fn(f64) -> f64) -> Self;

    /// `piece(k, self)`, where k of the increasing `joints` lie below this. The pieces must meet at the joints.
    fn piecewise(self, joints: &[f64], piece: &dyn Fn(usize, Self) -> Self) -> Self;

    fn min(self, other: Self) -> Self {
        -(-self).max(-other)
    }

    fn powf(self, exponent: f64) -> Self {
        self.pow(Self::of(exponent))
    }

    fn floor(self) -> Self {
        self.staircase(f64::floor)
    }
}

macro_rules! as_in_the_library {
    ($($name:ident)*) => {$(
        fn $name(self) -> Self {
            f64::$name(self)
        }
    )*};
}

impl Real for f64 {
    as_in_the_library!(exp ln sin cos tanh atan abs);

    fn of(value: f64) -> Self {
        value
    }

    fn pow(self, exponent: Self) -> Self {
        f64::powf(self, exponent)
    }

    fn max(self, other: Self) -> Self {
        if self >= other || other.is_nan() { self } else { other }
    }

    fn staircase(self, function: fn(f64) -> f64) -> Self {
        function(self)
    }

    fn piecewise(self, joints: &[f64], piece: &dyn Fn(usize, Self) -> Self) -> Self {
        piece(joints.partition_point(|&joint| joint < self), self)
    }
}
