//! eˣ and tanh x for two values at once. In a browser, `wide`'s own take five times as long.

use super::vector::held;
use bytemuck::cast;
use wide::{f64x2, u64x2};

/// ln 2 in two parts, the first short enough that its multiples are exact (Cody and Waite).
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// Adding this rounds a number, and leaves it in the low bits with the bias of an exponent.
const ROUNDER: f64 = 6_755_399_441_055_744.0 + 1023.0;

/// The constants, held for a loop to use.
#[derive(Clone, Copy)]
pub struct VectorExp {
    reduction: [f64x2; 4],
    /// Padé's ratio of degree 6.
    pade: [f64x2; 7],
    /// Beyond these, eˣ is 0 or infinite; and beyond the last, tanh x is 1.
    limits: [f64x2; 3],
}

impl Default for VectorExp {
    fn default() -> Self {
        Self {
            reduction: [std::f64::consts::LOG2_E, ROUNDER, LN_2[0], LN_2[1]].map(held),
            pade: [1.0, 1.0 / 2.0, 5.0 / 44.0, 1.0 / 66.0, 1.0 / 792.0, 1.0 / 15_840.0, 1.0 / 665_280.0].map(held),
            limits: [-709.0, 710.0, 20.0].map(held),
        }
    }
}

impl VectorExp {
    /// A power of two, and `even` and `odd` such that eˣ is that power times (even + odd)/(even − odd).
    #[inline(always)]
    fn parts(&self, x: f64x2) -> [f64x2; 3] {
        let [log2_e, rounder, high, low] = self.reduction;
        let [p0, p1, p2, p3, p4, p5, p6] = self.pade;
        let rounded = x * log2_e + rounder;
        let rest = x - (rounded - rounder) * high - (rounded - rounder) * low;
        let square = rest * rest;
        let fourth = square * square;
        let even = p0 + p2 * square + (p4 + p6 * square) * fourth;
        let odd = rest * (p1 + p3 * square + p5 * fourth);
        // The shift moves the rounded number into a double's exponent.
        [cast(cast::<_, u64x2>(rounded) << 52), even, odd]
    }

    /// Results within a factor of two of the ends of a double's range become 0 or infinite.
    #[inline(always)]
    pub fn exp(&self, x: f64x2) -> f64x2 {
        let [least, most, _] = self.limits;
        let [power, even, odd] = self.parts(x.simd_lt(least).select(least, x.simd_gt(most).select(most, x)));
        power * ((even + odd) / (even - odd))
    }

    #[inline(always)]
    pub fn tanh(&self, x: f64x2) -> f64x2 {
        let [.., most] = self.limits;
        let [one, ..] = self.pade;
        let size = x.abs();
        let size = size.simd_gt(most).select(most, size);
        let [power, even, odd] = self.parts(size + size);
        let less = power - one;
        let more = power + one;
        let sign_bit = x ^ x.abs();
        ((less * even + more * odd) / (more * even + less * odd)) | sign_bit
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{evenly, vector::both};

    #[test]
    fn agrees_with_the_standard_library() {
        let exponential = VectorExp::default();
        let at = |x: f64| [exponential.exp(both(x)), exponential.tanh(both(x))].map(|value| value.to_array()[0]);
        for x in evenly(-700.0, 700.0, 9998).chain(evenly(-3.0, 3.0, 9998)).chain([1e-300, -1e-9]) {
            let [exp, tanh] = at(x);
            assert!((exp / x.exp() - 1.0).abs() < 1e-15 && (tanh / x.tanh() - 1.0).abs() < 1e-15, "{x}");
        }
        assert_eq!(
            [0.0, -800.0, 800.0, f64::INFINITY].map(at),
            [[1.0, 0.0], [0.0, -1.0], [f64::INFINITY, 1.0], [f64::INFINITY, 1.0]]
        );
        assert!(at(f64::NAN).iter().all(|value| value.is_nan()));
    }
}
