//! Lets code be written once for any dimension, and also compiled for dimension 2 with its loops written out.
//! The methods are inlined by force, or the compiler would not know the lengths that make that possible.

use super::vector::both;
use crate::unrolled;
use wide::f64x2;

pub trait Dimension: Copy {
    const IS_TWO: bool = false;

    fn get(self) -> usize;

    /// Calls `body` with each coordinate.
    fn each(self, body: impl FnMut(usize));

    /// `target += factor * source`.
    fn add(self, target: &mut [f64], factor: f64, source: &[f64]);
}

impl Dimension for usize {
    fn get(self) -> usize {
        self
    }

    #[inline(always)]
    fn each(self, mut body: impl FnMut(usize)) {
        // A build for size would leave `for_each` as a call.
        for index in 0..self {
            body(index);
        }
    }

    #[inline(always)]
    fn add(self, target: &mut [f64], factor: f64, source: &[f64]) {
        let source = &source[..target.len()];
        let ((pairs, last), (source_pairs, source_last)) = (target.as_chunks_mut::<2>(), source.as_chunks::<2>());
        for (pair, source) in pairs.iter_mut().zip(source_pairs) {
            *pair = (f64x2::from(*pair) + f64x2::from(*source) * both(factor)).to_array();
        }
        if let ([value], [source]) = (last, source_last) {
            *value += factor * source;
        }
    }
}

/// For slices whose lengths the compiler knows, of at most 16 numbers.
#[derive(Clone, Copy)]
pub struct Two;

impl Dimension for Two {
    const IS_TWO: bool = true;

    #[inline(always)]
    fn get(self) -> usize {
        2
    }

    #[inline(always)]
    fn each(self, mut body: impl FnMut(usize)) {
        body(0);
        body(1);
    }

    #[inline(always)]
    fn add(self, target: &mut [f64], factor: f64, source: &[f64]) {
        let source = &source[..target.len()];
        if let [only] = target {
            *only += factor * source[0];
        }
        let pairs = target.as_chunks_mut::<2>().0;
        let source = source.as_chunks::<2>().0;
        unrolled!(k < 8 => if k < pairs.len() {
            pairs[k] = (f64x2::from(pairs[k]) + f64x2::from(source[k]) * both(factor)).to_array();
        });
    }
}
