//! Normal and Student variates for two runs at once, by Box and Muller's formula and by Bailey's.
//!
//! One word gives 32 bits for the radius, which so reaches 6.7 standard deviations, and 32 for the direction. There is
//! no branch and no library function, so the bits are the same on every device. The values are right to about 10⁻⁹.

use super::DRAWS;
use crate::math::exponential::VectorExp;
use crate::math::vector::{TWO_TO_52, held};
use bytemuck::cast;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};
use std::hint::black_box;
use wide::{f64x2, u64x2};

const MANTISSA_BITS: u32 = 52;
const MANTISSA: u64 = (1 << MANTISSA_BITS) - 1;
const SIGN: u64 = 1 << 63;

/// The bits of a word that give the angle. The two above them give the signs.
const ANGLE_BITS: u32 = 30;

/// Turns the 32 leading bits of each word into a number in (0, 1).
#[derive(Clone, Copy)]
pub struct Uniform {
    /// Bits that are set at the end of this number count in the units of a draw.
    base: f64x2,
    /// The same less half a unit.
    origin: f64x2,
}

impl Default for Uniform {
    fn default() -> Self {
        Self { base: held(TWO_TO_52 / DRAWS), origin: held((TWO_TO_52 - 0.5) / DRAWS) }
    }
}

impl Uniform {
    #[inline(always)]
    pub fn of(self, words: u64x2) -> f64x2 {
        (cast::<_, f64x2>(words >> 32u32) | self.base) - self.origin
    }
}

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

/// Given each point's squared distance from the origin, halved, in `first`, writes its coordinates in a uniform direction.
#[inline(never)]
fn spread_round(words: &[u64x2], first: &mut [f64x2], second: &mut [f64x2]) {
    let uniform = Uniform::default();
    let sign = black_box(u64x2::splat(SIGN));
    let [one, half, right_angle] = [1.0, 0.5, FRAC_PI_2].map(held);
    let [c3, c5, c7, c9] = [-6.0, 120.0, -5040.0, 362_880.0].map(|factorial| held(1.0 / factorial));
    for ((first, second), &words) in first.iter_mut().zip(second).zip(words) {
        // Measured from the diagonal of the first quadrant.
        let angle = (uniform.of(words << (u64::BITS - ANGLE_BITS)) - half) * right_angle;
        let square = angle * angle;
        let sine = angle + angle * square * (c3 + square * c5 + square * square * (c7 + square * c9));
        let across = first.sqrt() * sine;
        let along = (*first * (one - sine * sine)).sqrt();
        *first = (along + across) ^ cast::<_, f64x2>(words << (63 - ANGLE_BITS) & sign);
        *second = (along - across) ^ cast::<_, f64x2>(words << (62 - ANGLE_BITS) & sign);
    }
}

/// Fills `draws` with standard normals, from half as many words.
pub fn normals(words: &[u64x2], draws: &mut [f64x2]) {
    let (first, second) = draws.split_at_mut(words.len());
    exponentials(words, first);
    spread_round(words, first, second);
}

/// Fills `draws` with Student's variates of variance 1, from as many words.
pub fn students(freedom: f64, words: &[u64x2], draws: &mut [f64x2]) {
    exponentials(words, draws);
    let exponential = VectorExp::default();
    let [one, rate, scale] = [1.0, 2.0 / freedom, (freedom - 2.0) / 2.0].map(held);
    for draw in &mut *draws {
        *draw = scale * (exponential.exp(rate * *draw) - one).abs();
    }
    // A point's two coordinates share their heavy tail, so only one can be used.
    spread_round(words, draws, &mut bytemuck::zeroed_vec(words.len()));
}

#[cfg(test)]
mod tests {
    use super::super::Stream;
    use super::*;

    #[test]
    fn follows_the_formulas_over_their_whole_range() {
        let mut stream = Stream::new(1, 0);
        let ends = [0, u64::MAX, 0xb504_f333 << 32, 0xb504_f334 << 32];
        for word in (0..20_000).map(|k| stream.word() >> (k % 33)).chain(ends) {
            let words = [u64x2::splat(word)];
            let uniform = ((word >> 32) as f64 + 0.5) / DRAWS;
            let angle = (f64::from(word as u32 % (1 << ANGLE_BITS) * 4) + 0.5) / DRAWS * FRAC_PI_2;
            let signs = [0, 1].map(|k| if word >> (ANGLE_BITS + k) & 1 == 1 { -1.0 } else { 1.0 });
            let mut draws = [f64x2::ZERO; 3];
            normals(&words, &mut draws[..2]);
            students(3.0, &words, &mut draws[2..]);
            let radii = [-2.0 * uniform.ln(), uniform.powf(-2.0 / 3.0) - 1.0].map(f64::sqrt);
            let points = [
                (radii[0], signs[0] * angle.sin()),
                (radii[0], signs[1] * angle.cos()),
                (radii[1], signs[0] * angle.sin()),
            ];
            for (draw, (radius, direction)) in draws.iter().zip(points) {
                assert!((draw.as_array()[1] - radius * direction).abs() < 4e-9 * radius + 1e-10, "{word:x}");
            }
        }
    }
}
