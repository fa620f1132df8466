//! Runs a tape on any kind of `Real`.

use super::operation::{Op, Operand};
use super::tape::Tape;
use crate::math::real::Real;

impl Tape {
    /// The value of `result`, given the inputs.
    pub fn value<T: Real>(&self, inputs: &[T], result: Operand) -> T {
        /// A schedule's formula is run several times a round, so a short one must not allocate.
        const FEW: usize = 8;
        let count = self.first_result() + self.operations().len();
        if count <= FEW {
            self.value_in(&mut [T::of(0.0); FEW], inputs, result)
        } else {
            self.value_in(&mut vec![T::of(0.0); count], inputs, result)
        }
    }

    fn value_in<T: Real>(&self, registers: &mut [T], inputs: &[T], result: Operand) -> T {
        registers[..inputs.len()].copy_from_slice(inputs);
        for (index, &(op, [a, b])) in self.operations().iter().enumerate() {
            let [left, right] = [a, b].map(|operand| read(registers, operand));
            registers[self.first_result() + index] = match op {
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
            };
        }
        read(registers, result)
    }
}

/// Most operands leave their register as it is, and on a span each operation costs.
fn read<T: Real>(registers: &[T], operand: Operand) -> T {
    let mut value = registers[operand.register];
    if operand.shift != 0.0 {
        value = value + operand.shift;
    }
    if operand.scale != 1.0 {
        value = value * operand.scale;
    }
    if operand.offset != 0.0 { value + operand.offset } else { value }
}
