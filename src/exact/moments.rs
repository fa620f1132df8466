//! The moments at one step. Each has a binary exponent of its own, since they can differ by thousands of decades.

use super::layout::{Moment, Moment::*, MomentLayout};
use super::lift::{Lift, StartLaw};
use crate::math::{add_scaled, largest};
use serde::{Deserialize, Serialize};

/// The exponent of a moment that is zero.
const NOTHING: f64 = -1e15;

/// The largest power of two by which stored numbers are raised at once, short of the 1,024 that overflows.
const MOST_SHIFT: f64 = 1000.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Moments {
    pub layout: MomentLayout,
    #[serde(with = "crate::math::as_bytes")]
    pub values: Vec<f64>,
    exponents: Exponents,
    /// For each coordinate, log₂ of the largest that it has been in `Sum`, faded as the average forgets.
    pub sum_peaks: Vec<f64>,
    /// The same for the diagonal of `SumSquare`.
    pub sum_square_peaks: Vec<f64>,
}

/// A moment's true value is its stored one times two to this power.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Exponents {
    mean: f64,
    sum: f64,
    square: f64,
    cross: f64,
    sum_square: f64,
}

impl Exponents {
    fn of(&mut self, moment: Moment) -> &mut f64 {
        match moment {
            Mean => &mut self.mean,
            Sum => &mut self.sum,
            Square => &mut self.square,
            Cross => &mut self.cross,
            SumSquare => &mut self.sum_square,
        }
    }
}

/// The factors that carry one moment's stored units into another's. None exceeds 1.
#[derive(Clone, Copy)]
pub struct Couplings {
    pub mean_from_noise: f64,
    pub square_from_noise: f64,
    pub square_from_mean: f64,
    pub sum_from_mean: f64,
    pub cross_from_sum: f64,
    pub cross_from_square: f64,
    pub sum_square_from_cross: f64,
    pub sum_square_from_square: f64,
}

fn coordinate_size(layout: MomentLayout, values: &[f64], moment: Moment, i: usize) -> f64 {
    let place = if moment.is_matrix() { i * layout.dim + i } else { i };
    layout.parts(moment).fold(0.0, |size, part| largest(&[size, values[part.start + place]]))
}

impl Moments {
    /// Those of z₀, which is independent of the stationary chain. `squares` says whether to track second moments.
    pub fn new(lift: &Lift, squares: bool) -> Self {
        let dim = lift.dim();
        let law = &lift.outline().mixing.law.of_class;
        let layout = MomentLayout { dim, classes: law.len(), squares, averaging: false };
        let StartLaw { mean, covariance } = &lift.start;
        let entry = |i: usize, j: usize| mean[i] * mean[j] + covariance[(i, j)];
        let square: Vec<f64> = (0..dim * dim).map(|k| entry(k / dim, k % dim)).collect();
        let mut values = vec![0.0; layout.size()];
        for (moment, whole) in [(Mean, mean), (Square, &square)] {
            for (place, &weight) in layout.parts(moment).zip(law) {
                add_scaled(&mut values[place], weight, whole);
            }
        }
        let no_peaks = vec![f64::NEG_INFINITY; dim];
        let exponents = Exponents::default();
        let mut moments = Self { layout, values, exponents, sum_peaks: no_peaks.clone(), sum_square_peaks: no_peaks };
        moments.rescale(lift);
        moments
    }

    pub fn exponent(&self, moment: Moment) -> f64 {
        *{ self.exponents }.of(moment)
    }

    pub fn parts(&self, moment: Moment) -> impl Iterator<Item = &[f64]> {
        self.layout.parts(moment).map(|place| &self.values[place])
    }

    /// A moment summed over the classes, in its stored units.
    pub fn total(&self, moment: Moment) -> Vec<f64> {
        let mut total = vec![0.0; moment.span(self.layout.dim).len()];
        self.parts(moment).for_each(|part| add_scaled(&mut total, 1.0, part));
        total
    }

    /// The largest that each coordinate is in any class: in a vector, or on the diagonal of a matrix.
    pub fn coordinate_sizes(&self, moment: Moment) -> Vec<f64> {
        (0..self.layout.dim).map(|i| coordinate_size(self.layout, &self.values, moment, i)).collect()
    }

    /// Begins the sum with the current state.
    pub fn start_average(&mut self, lift: &Lift) {
        let layout = self.layout;
        for (from, to) in [(Mean, Sum), (Square, Cross)] {
            for (source, target) in layout.parts(from).zip(layout.parts(to)) {
                self.values.copy_within(source, target.start);
            }
            *self.exponents.of(to) = self.exponent(from);
        }
        let square = self.total(Square);
        layout.parts(SumSquare).for_each(|place| self.values[place].copy_from_slice(&square));
        self.exponents.sum_square = self.exponents.square;
        self.layout.averaging = true;
        self.rescale(lift);
    }

    /// Lets the peaks fade as the terms of the sum have, by the factor e^`log_ratio`. Their rounding fades with them.
    pub fn fade_peaks(&mut self, log_ratio: f64) {
        let bits = log_ratio * std::f64::consts::LOG2_E;
        self.sum_peaks.iter_mut().for_each(|peak| *peak += bits);
        self.sum_square_peaks.iter_mut().for_each(|peak| *peak += 2.0 * bits);
    }

    fn raise_peaks(&mut self) {
        for (moment, peaks) in [(Sum, &mut self.sum_peaks), (SumSquare, &mut self.sum_square_peaks)] {
            let exponent = *self.exponents.of(moment);
            for (i, peak) in peaks.iter_mut().enumerate() {
                *peak = peak.max(exponent + coordinate_size(self.layout, &self.values, moment, i).log2());
            }
        }
    }

    /// Brings each moment's entries near 1, but keeps its exponent at least that of whatever feeds it.
    pub fn rescale(&mut self, lift: &Lift) {
        if self.layout.averaging {
            self.raise_peaks();
        }
        let through_noise = |exponent: f64| if lift.outline().noise_size > 0.0 { exponent } else { NOTHING };
        for moment in self.layout.tracked() {
            let Exponents { mean, sum, square, cross, .. } = self.exponents;
            let fed = match moment {
                Mean => through_noise(0.0),
                Sum => mean,
                Square => through_noise(mean),
                Cross => square.max(through_noise(sum)),
                SumSquare => cross,
            };
            let old = self.exponent(moment);
            let size = self.parts(moment).fold(0.0, |size, part| largest(&[size, largest(part)]));
            let new = (old + size.log2().ceil()).max(fed);
            if new != old {
                let factor = (old - new).min(MOST_SHIFT).exp2();
                for place in self.layout.parts(moment) {
                    self.values[place].iter_mut().for_each(|value| *value *= factor);
                }
                *self.exponents.of(moment) = new;
            }
        }
    }

    pub fn couplings(&self) -> Couplings {
        let factor = |from: f64, to: f64| (from - to).min(0.0).exp2();
        let Exponents { mean, sum, square, cross, sum_square } = self.exponents;
        Couplings {
            mean_from_noise: factor(0.0, mean),
            square_from_noise: factor(0.0, square),
            square_from_mean: factor(mean, square),
            sum_from_mean: factor(mean, sum),
            cross_from_sum: factor(sum, cross),
            cross_from_square: factor(square, cross),
            sum_square_from_cross: factor(cross, sum_square),
            sum_square_from_square: factor(square, sum_square),
        }
    }
}
