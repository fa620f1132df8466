//! How the values on a tape depend on one input: as a polynomial, smoothly, or through a kink or a jump.

use super::operation::{Op, Operand};
use super::tape::Tape;

/// The degree of whatever is not a polynomial.
const NOT_POLYNOMIAL: u32 = u32::MAX;

/// An operation whose formula changes where `first − second` passes zero or, for a floor, any whole number.
#[derive(Clone, Copy, PartialEq)]
pub struct Switch {
    /// Its place on the tape.
    pub index: usize,
    pub first: Operand,
    pub second: Operand,
    is_floor: bool,
}

impl Switch {
    /// Which of its formulas holds, as the level that `first − second` has reached.
    pub fn level(&self, difference: f64) -> f64 {
        if self.is_floor { difference.floor() } else { -f64::from(difference < 0.0) }
    }
}

impl Tape {
    /// Each register's degree as a polynomial in an input. It is 0 where there is no dependence.
    pub fn degrees(&self, input: usize) -> Vec<u32> {
        let mut degrees: Vec<u32> = (0..self.first_result()).map(|register| u32::from(register == input)).collect();
        for &(op, [a, b]) in self.operations() {
            degrees.push(match (op, degrees[a.register], degrees[b.register]) {
                (Op::Add, a, b) => a.max(b),
                (Op::Multiply, a, b) => a.saturating_add(b),
                (Op::Divide, a, 0) => a,
                (_, 0, 0) => 0,
                _ => NOT_POLYNOMIAL,
            });
        }
        degrees
    }

    /// The switches that any of these results passes through, in the order of the tape.
    pub fn switches(&self, results: &[Operand]) -> Vec<Switch> {
        let mut is_read = vec![false; self.first_result() + self.end()];
        results.iter().for_each(|result| is_read[result.register] = true);
        let mut switches = Vec::new();
        for (index, &(op, [first, other])) in self.operations().iter().enumerate().rev() {
            if !is_read[self.first_result() + index] {
                continue;
            }
            is_read[first.register] = true;
            is_read[other.register] = true;
            let second = match op {
                Op::Min | Op::Max => other,
                Op::Abs | Op::Sign | Op::Step | Op::Floor => self.number(0.0),
                _ => continue,
            };
            switches.push(Switch { index, first, second, is_floor: op == Op::Floor });
        }
        switches.reverse();
        switches
    }
}
