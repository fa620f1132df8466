//! Eigenvalues that keep their digits when the coordinates have unlike units, or the rates are far apart.

use super::scaling::{block, groups};
use super::solver::inverse;
use super::spectrum::{Complex, Spectrum};
use super::{Matrix, insert_in_order};

/// A part this far below the number that it was computed beside is rounding.
const ROUNDING: f64 = 1e-13;

/// Eigenvalues this far below the largest have lost enough digits to be worth taking from the inverse.
const WIDE_RANGE: f64 = 1e-4;

pub fn modulus(z: Complex) -> f64 {
    z.re.hypot(z.im)
}

/// The rightmost comes first. With `is_singular`, those that are lost beside the largest of their group are zero.
pub fn eigenvalues(a: &Matrix, is_singular: bool) -> Option<Vec<Complex>> {
    let mut all = Vec::new();
    for group in groups(a) {
        let block = block(a, &group);
        let mut found = largest_first(&block)?;
        let largest = modulus(found[0]);
        if is_singular {
            found.iter_mut().filter(|z| modulus(**z) <= ROUNDING * largest).for_each(|z| *z = Complex::default());
        } else if modulus(found[found.len() - 1]) < WIDE_RANGE * largest {
            take_small_from_inverse(&mut found, &block);
        }
        for z in found {
            let cleaned = |part: f64| if part.abs() <= ROUNDING * modulus(z) { 0.0 } else { part };
            insert_in_order(&mut all, Complex::new(cleaned(z.re), cleaned(z.im)), |z| -z.re);
        }
    }
    Some(all)
}

fn largest_first(a: &Matrix) -> Option<Vec<Complex>> {
    let mut sorted = Vec::new();
    Spectrum::new(a)?.eigenvalues().for_each(|z| insert_in_order(&mut sorted, z, |&z| -modulus(z)));
    Some(sorted)
}

/// An eigenvalue is accurate beside the largest, so the small ones of A are better had as the large ones of A⁻¹.
fn take_small_from_inverse(found: &mut [Complex], a: &Matrix) {
    let Some(of_inverse) = inverse(a).and_then(|inverse| largest_first(&inverse)) else { return };
    let second_opinion: Vec<Complex> = of_inverse.iter().rev().map(|z| z.inv()).collect();
    let middle = (modulus(found[0]) / modulus(of_inverse[0])).sqrt();
    // The lists are joined at a gap in size, which keeps conjugate pairs together.
    let is_joint = |&k: &usize| {
        let size = modulus(second_opinion[k]);
        size < middle && size < 0.99 * modulus(found[k - 1])
    };
    if let Some(joint) = (1..found.len()).find(is_joint) {
        found[joint..].copy_from_slice(&second_opinion[joint..]);
    }
}
