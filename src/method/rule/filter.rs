//! The rules that are linear in the field, in the forms that the theory and the exact moments take them.

use crate::math::Matrix;

/// dₙ = carry·dₙ₋₁ + gain·fₙ.
#[derive(Clone, Debug)]
pub struct Filter {
    pub gain: Matrix,
    pub carry: f64,
}

/// A rule whose state z is θ − θ* followed by whatever it remembers, which starts at zero:
/// z ← z + (`own[0]` + α·`own[1]`)z + (`gain[0]` + α·`gain[1]`)f.
pub struct LinearRule {
    pub own: [Matrix; 2],
    pub gain: [Matrix; 2],
}

impl Filter {
    /// The direction that a steady field leads to. With small steps, the rule is the plain one on this times the field.
    pub fn steady_gain(&self) -> Matrix {
        &self.gain / (1.0 - self.carry)
    }

    /// It remembers its direction, unless it carries none of that over.
    pub fn recursion(&self) -> LinearRule {
        let dim = self.gain.nrows();
        let size = if self.carry == 0.0 { dim } else { 2 * dim };
        // Block 0 of z is the error, and block 1 the direction.
        let of_direction = |block: usize, factor: f64| {
            Matrix::from_fn(size, size, |i, j| if i / dim == block && j == dim + i % dim { factor } else { 0.0 })
        };
        let of_field = |block: usize| {
            Matrix::from_fn(size, dim, |i, j| if i / dim == block { self.gain[(i % dim, j)] } else { 0.0 })
        };
        LinearRule {
            own: [of_direction(1, self.carry - 1.0), of_direction(0, self.carry)],
            gain: [of_field(1), of_field(0)],
        }
    }
}
