//! Runs a tape on any kind of `Real`.

use super::operation::{Op, Operand};
use super::tape::Tape;
use crate::math::real::Real;

impl Tape {
    /// The value of `result`, given the inputs.
    pub fn value<T: Real>(&self, inputs: &[T], result: Operand) -> T {
        let mut registers = Vec::with_capacity(self.first_result() + self.end());
        registers.extend_from_slice(inputs);
        registers.resize(self.first_result(), T::of(0.0));
        let read = |registers: &[T], operand: Operand| {
            (registers[operand.register] + operand.shift) * operand.scale + operand.offset
        };
        for &(op, [a, b]) in self.operations() {
            let (left, right) = (read(&registers, a), read(&registers, b));
            registers.push(match op {
                // A square is never negative, which bounds on two separate factors cannot show.
                Op::Multiply if a == b => left.powf(2.0),
                Op::Multiply => left * right,
                Op::Add => left + right,
                Op::Divide => left / right,
                Op::Power => left.pow(right),
                Op::Min => left.min(right),
                Op::Max => left.max(right),
                Op::Sqrt => left.powf(0.5),
                Op::Exp => left.exp(),
                Op::Log => left.ln(),
                Op::Sin => left.sin(),
                Op::Cos => left.cos(),
                Op::Tan => left.sin() / left.cos(),
                Op::Tanh => left.tanh(),
                Op::Atan => left.atan(),
                Op::Abs => left.abs(),
                Op::Sign => left.staircase(|x| f64::from(x > 0.0) - f64::from(x < 0.0)),
                Op::Step => left.staircase(|x| f64::from(x >= 0.0)),
                Op::Floor => left.floor(),
            });
        }
        read(&registers, result)
    }
}
