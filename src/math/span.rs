//! Bounds on a function over a whole stretch of its argument, which no sampling of it could give.
//!
//! A span follows two things through each operation. One is the range of the values (interval arithmetic). The other is
//! how far the function strays on a disc around the stretch in the complex plane. If it strays little there, it is
//! close to a polynomial on the stretch: a kink or a drop has no such extension, and a narrow bump is huge on the disc.

use super::real::Real;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The range of the values. NaN if some may be undefined.
    pub low: f64,
    pub high: f64,
    /// The value at the centre of the disc.
    pub centre: f64,
    /// How far it can stray from that on the disc. Infinite or NaN if it may not be smooth.
    pub reach: f64,
    /// A size that it stays above on the disc, where more is known than `reach` says. It serves 1/(1 + eˣ) far out.
    least: f64,
}

impl Span {
    /// The argument itself, from `low` to `high`, with a disc of the given radius around the middle.
    pub fn between(low: f64, high: f64, radius: f64) -> Self {
        Self { low, high, centre: (low + high) / 2.0, reach: radius, least: 0.0 }
    }

    fn holding(values: &[f64], centre: f64, reach: f64) -> Self {
        let is_defined = values.iter().all(|value| !value.is_nan());
        let end = |pick: fn(f64, f64) -> f64| {
            if is_defined { values.iter().copied().fold(values[0], pick) } else { f64::NAN }
        };
        Self { low: end(f64::min), high: end(f64::max), centre, reach, least: 0.0 }
    }

    fn rough(values: &[f64], centre: f64) -> Self {
        Self::holding(values, centre, f64::INFINITY)
    }

    /// A function that only rises or only falls over the range.
    fn monotone(self, function: impl Fn(f64) -> f64, reach: f64) -> Self {
        Self::holding(&[function(self.low), function(self.high)], function(self.centre), reach)
    }

    fn is_constant(self) -> bool {
        self.low == self.high && self.reach == 0.0
    }

    fn holds(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    fn least_size(self) -> f64 {
        f64::max(self.least, self.centre.abs() - self.reach)
    }

    fn greatest_size(self) -> f64 {
        self.centre.abs() + self.reach
    }

    /// The radius of the disc as a share of its distance from zero; 1 if it holds zero.
    fn share(self) -> f64 {
        f64::min(self.reach / self.centre.abs(), 1.0)
    }

    /// sin or cos, whose first crest lies at `crest`.
    fn wave(self, function: fn(f64) -> f64, crest: f64) -> Self {
        let reaches = |phase: f64| self.holds(phase + TAU * ((self.low - phase) / TAU).ceil());
        let mut values = vec![function(self.low), function(self.high)];
        values.extend(reaches(crest).then_some(1.0));
        values.extend(reaches(crest + PI).then_some(-1.0));
        let height = function(self.centre);
        let steepness = function(self.centre + FRAC_PI_2);
        let growth = self.reach.exp_m1();
        let cosh_less_one = growth * growth / (2.0 + 2.0 * growth);
        let sinh = (growth + growth / (1.0 + growth)) / 2.0;
        Self::holding(&values, height, height.abs() * cosh_less_one + steepness.abs() * sinh)
    }
}

impl Real for Span {
    fn of(value: f64) -> Self {
        Self::between(value, value, 0.0)
    }

    fn pow(self, exponent: Self) -> Self {
        let power = exponent.centre;
        if !exponent.is_constant() && self.is_constant() && self.centre == 0.0 {
            return Self::rough(&[0f64.powf(exponent.low), 0f64.powf(exponent.high)], 0f64.powf(power));
        }
        if !exponent.is_constant() {
            return (exponent * self.ln()).exp();
        }
        if power == 0.0 || self.is_constant() {
            return Self::of(self.centre.powf(power));
        }
        let centre = self.centre.powf(power);
        let reach = if power > 0.0 && power.fract() == 0.0 {
            self.greatest_size().powf(power) - centre.abs()
        } else {
            centre.abs() * (-power.abs() * (-self.share()).ln_1p()).exp_m1()
        };
        let turning = if self.holds(0.0) { [0.0, -0.0] } else { [self.low; 2] };
        Self::holding(&[self.low, self.high, turning[0], turning[1]].map(|value| value.powf(power)), centre, reach)
    }

    fn exp(self) -> Self {
        let reach = (self.centre + self.reach).exp() * -(-self.reach).exp_m1();
        Self { least: (self.centre - self.reach).exp(), ..self.monotone(f64::exp, reach) }
    }

    fn ln(self) -> Self {
        self.monotone(f64::ln, -(-self.share()).ln_1p())
    }

    fn sin(self) -> Self {
        self.wave(f64::sin, FRAC_PI_2)
    }

    fn cos(self) -> Self {
        self.wave(f64::cos, 0.0)
    }

    fn tanh(self) -> Self {
        // Its poles lie on the imaginary axis, the nearest at ±iπ/2. Away from that axis it is ±1, up to 2e^(−2|x|).
        let reach = match self.least_size() {
            1.0.. => 5.0 * (-2.0 * self.least_size()).exp(),
            _ if self.reach <= 1.0 => 3.5 * self.reach,
            _ => f64::INFINITY,
        };
        self.monotone(f64::tanh, reach)
    }

    fn atan(self) -> Self {
        // Its slope is 1/((z − i)(z + i)).
        let clearance = f64::max(self.centre.hypot(1.0) - self.reach, 0.0);
        self.monotone(f64::atan, self.reach / (clearance * clearance))
    }

    fn abs(self) -> Self {
        match self {
            Self { low: 0.0.., .. } => self,
            Self { high: ..=0.0, .. } => -self,
            _ => Self::rough(&[0.0, self.low.abs(), self.high.abs()], self.centre.abs()),
        }
    }

    fn max(self, other: Self) -> Self {
        if self.low >= other.high {
            self
        } else if other.low >= self.high {
            other
        } else {
            // `f64::max` would pass over the NaN that marks doubt.
            let larger = |a: f64, b: f64| if a.is_nan() || a > b { a } else { b };
            Self::rough(
                &[larger(self.low, other.low), larger(self.high, other.high)],
                larger(self.centre, other.centre),
            )
        }
    }

    fn staircase(self, function: fn(f64) -> f64) -> Self {
        let ends = [function(self.low), function(self.high)];
        if ends[0] == ends[1] && self.low <= self.high { Self::of(ends[0]) } else { Self::rough(&ends, ends[0]) }
    }

    fn piecewise(self, joints: &[f64], piece: &dyn Fn(usize, Self) -> Self) -> Self {
        let first = joints.partition_point(|&joint| joint <= self.low);
        let last = joints.partition_point(|&joint| joint < self.high);
        if first >= last {
            return piece(first, self);
        }
        let edges = [&[self.low], &joints[first..last], &[self.high]].concat();
        let part = |(k, ends): (usize, &[f64])| piece(first + k, Self::between(ends[0], ends[1], 0.0));
        let values: Vec<f64> = edges.windows(2).enumerate().map(part).flat_map(|part| [part.low, part.high]).collect();
        Self::rough(&values, values[0])
    }
}

impl Neg for Span {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low, centre: -self.centre, ..self }
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            low: self.low + other.low,
            high: self.high + other.high,
            centre: self.centre + other.centre,
            reach: self.reach + other.reach,
            least: f64::max(self.least - other.greatest_size(), other.least - self.greatest_size()),
        }
    }
}

impl std::ops::Sub for Span {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Span {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let corners = [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        let part = |size: f64, reach: f64| if size == 0.0 || reach == 0.0 { 0.0 } else { size * reach };
        let reach = part(self.greatest_size(), other.reach) + part(other.centre.abs(), self.reach);
        Self {
            least: self.least_size() * other.least_size(),
            ..Self::holding(&corners, self.centre * other.centre, reach)
        }
    }
}

impl Div for Span {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let centre = self.centre / other.centre;
        if other.holds(0.0) {
            return Self::rough(&[f64::NAN], centre);
        }
        let corners = [self.low / other.low, self.low / other.high, self.high / other.low, self.high / other.high];
        let least = f64::max(other.least_size(), 0.0);
        let by_change = (self.reach + centre.abs() * other.reach) / least;
        let by_size = self.greatest_size() / least + centre.abs();
        Self::holding(&corners, centre, f64::min(by_change, by_size))
    }
}

macro_rules! with_numbers {
    ($($trait:ident $name:ident |$span:ident, $number:ident| $value:expr;)*) => {$(
        impl $trait<f64> for Span {
            type Output = Self;

            fn $name(self, $number: f64) -> Self {
                let $span = self;
                $value
            }
        }
    )*};
}

with_numbers! {
    Add add |span, number| span + Self::of(number);
    Sub sub |span, number| span + Self::of(-number);
    Mul mul |span, number| span * Self::of(number);
    Div div |span, number| span / Self::of(number);
}
