//! The paper's schedule, with an offset that tames its first steps.

use super::{ALPHA0, Curve, RHO, Shape};
use crate::input::param::{Kind, Param, Range, Slider};
use crate::math::real::Real;
use crate::math::steps::ROUND;
use crate::math::sums::power_sum;
use crate::math::vector::{both, held};
use crate::method::Recipe;
use std::rc::Rc;
use wide::f64x2;

const OFFSET: Param = Param {
    key: "offset",
    symbol: "n_0",
    label: "Offset",
    help: "The power law starts this many steps in, which shrinks the first steps and leaves the late ones alone. Left empty, it is 0.",
    kind: Kind::Number(Range::real(0.0, 1e12, Slider::None)),
    default: "",
};

pub const KIND: Recipe<dyn Shape> = Recipe {
    id: "power",
    title: "Power law",
    equation: "α_n = α_0(n + n_0)^{−ρ}",
    params: &[OFFSET],
    shared: &[&RHO, &ALPHA0],
    build: |values, _| {
        let offset = values.optional_number(&OFFSET).unwrap_or(0.0);
        Ok(Rc::new(PowerLaw { alpha0: values.number(&ALPHA0), rho: values.number(&RHO), offset }))
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerLaw {
    pub alpha0: f64,
    pub rho: f64,
    pub offset: f64,
}

impl Curve for PowerLaw {
    fn size<T: Real>(&self, n: T) -> T {
        (n + self.offset).powf(-self.rho) * self.alpha0
    }

    fn power_law(&self) -> Option<PowerLaw> {
        Some(*self)
    }
}

impl PowerLaw {
    pub(super) fn sum(self, first: u64, last: u64) -> f64 {
        self.alpha0 * power_sum(first as f64 + self.offset, last + 1 - first, -self.rho, 1.0)
    }

    /// A round's step sizes from one power. The further out, the fewer terms of the series reach rounding.
    pub(super) fn round(self, first: u64) -> [f64; ROUND] {
        match first as f64 + self.offset {
            ..1024.0 => std::array::from_fn(|step| self.size((first + step as u64) as f64)),
            ..16384.0 => self.series::<14>(first as f64),
            _ => self.series::<7>(first as f64),
        }
    }

    /// The binomial series of (1 + step/(first + offset))^−ρ.
    fn series<const TERMS: usize>(self, first: f64) -> [f64; ROUND] {
        let mut coefficient = self.size(first);
        let mut coefficients = [f64x2::ZERO; TERMS];
        for (k, slot) in coefficients.iter_mut().rev().enumerate() {
            *slot = both(coefficient);
            coefficient *= -(self.rho + k as f64) / ((k + 1) as f64 * (first + self.offset));
        }
        let mut alphas = [0.0; ROUND];
        let mut steps = f64x2::from([0.0, 1.0]);
        let two = held(2.0);
        for pair in alphas.as_chunks_mut().0 {
            let mut alpha = coefficients[0];
            crate::unrolled!(k < TERMS - 1 => alpha = alpha * steps + coefficients[k + 1]);
            *pair = alpha.to_array();
            steps += two;
        }
        alphas
    }
}
