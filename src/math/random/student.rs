//! Student's variates for two runs at once, by Bailey's formula: one coordinate of a point in a uniform direction.
//!
//! One word gives 32 bits for the point's distance, and 32 for its direction. The values are right to about 10⁻⁹.

use super::Uniform;
use crate::math::exponential::VectorExp;
use crate::math::vector::{TWO_TO_52, held};
use bytemuck::cast;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2, PI};
use std::hint::black_box;
use wide::{f64x2, u64x2};

const MANTISSA_BITS: u32 = 52;
const MANTISSA: u64 = (1 << MANTISSA_BITS) - 1;

/// Taylor's coefficients for the sine, from the third power on.
const SINE: [f64; 6] =
    [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0, 1.0 / 6_227_020_800.0];

/// Writes −ln U for each word's uniform U: an exponential variate.
#[inline(never)]
fn exponentials(words: &[u64x2], out: &mut [f64x2]) {
    let uniform = Uniform::default();
    let [lowest, mantissa] = [FRAC_1_SQRT_2.to_bits(), MANTISSA].map(|bits| black_box(u64x2::splat(bits)));
    let [one, whole, ln_2] = [1.0, TWO_TO_52, LN_2].map(held);
    let [c1, c3, c5, c7, c9] = [1.0, 3.0, 5.0, 7.0, 9.0].map(|power| held(2.0 / power));
    for (out, &words) in out.iter_mut().zip(words) {
        // U is m/2ᵏ with m within a factor √2 of 1, and ln m = 2 atanh s.
        let shortfall = lowest + mantissa - cast::<_, u64x2>(uniform.of(words));
        let halvings = (cast::<_, f64x2>(shortfall >> MANTISSA_BITS) | whole) - whole;
        let m: f64x2 = cast(lowest + (!shortfall & mantissa));
        let s = (m - one) / (m + one);
        let square = s * s;
        let series = c1 + square * c3 + square * square * (c5 + square * (c7 + square * c9));
        *out = halvings * ln_2 - s * series;
    }
}

/// Replaces each point's squared distance by its coordinate.
#[inline(never)]
fn project(words: &[u64x2], points: &mut [f64x2]) {
    let uniform = Uniform::default();
    let half = held(0.5);
    let half_turn = held(PI);
    let [c3, c5, c7, c9, c11, c13] = SINE.map(held);
    for (point, &words) in points.iter_mut().zip(words) {
        let angle = (uniform.of(words << 32u32) - half) * half_turn;
        let square = angle * angle;
        let fourth = square * square;
        let series = c3 + square * c5 + fourth * (c7 + square * c9 + fourth * (c11 + square * c13));
        *point = point.sqrt() * (angle + angle * square * series);
    }
}

/// Fills `draws` with Student's variates of variance 1, from as many words.
pub fn students(freedom: f64, words: &[u64x2], draws: &mut [f64x2]) {
    exponentials(words, draws);
    let exponential = VectorExp::default();
    let [one, rate, scale] = [1.0, 2.0 / freedom, freedom - 2.0].map(held);
    for draw in &mut *draws {
        *draw = scale * (exponential.exp(rate * *draw) - one).abs();
    }
    project(words, draws);
}

#[cfg(test)]
mod tests {
    use super::super::{DRAWS, Stream};
    use super::*;

    #[test]
    fn follows_the_formula_over_its_whole_range() {
        let mut stream = Stream::new(1, 0);
        let ends = [0, u64::MAX, 0xb504_f333 << 32, 0xb504_f334 << 32];
        for word in (0..20_000).map(|k| stream.word() >> (k % 33)).chain(ends) {
            let [uniform, turn] = [word >> 32, word % (1 << 32)].map(|draw| (draw as f64 + 0.5) / DRAWS);
            let mut draws = [f64x2::ZERO];
            students(3.0, &[u64x2::splat(word)], &mut draws);
            let distance = (uniform.powf(-2.0 / 3.0) - 1.0).sqrt();
            let expected = distance * ((turn - 0.5) * PI).sin();
            assert!((draws[0].as_array()[1] - expected).abs() < 4e-9 * distance + 1e-10, "{word:x}");
        }
    }
}
