//! Formulas compiled to a list of operations, each of which fills one register.

use super::grammar::{Mistake, Term};
use super::operation::{Op, Operand};
use crate::math::vector::both;
use std::collections::BTreeMap;
use std::ops::Range;
use wide::f64x2;

const MOST_OPERATIONS: usize = 20_000;

/// The first registers are inputs, the next holds zero, and the rest hold results. Equal subexpressions share a
/// register, and constant ones are worked out in advance.
#[derive(Clone)]
pub struct Tape {
    zero: usize,
    operations: Vec<(Op, [Operand; 2])>,
    known: BTreeMap<(Op, [[u64; 4]; 2]), usize>,
}

impl Tape {
    pub fn new(inputs: usize) -> Self {
        Self { zero: inputs, operations: Vec::new(), known: BTreeMap::new() }
    }

    /// The number of operations.
    pub fn end(&self) -> usize {
        self.operations.len()
    }

    pub(super) fn operations(&self) -> &[(Op, [Operand; 2])] {
        &self.operations
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.operations.iter().flat_map(|(_, operands)| operands)
    }

    /// The register that the first operation fills.
    pub(super) fn first_result(&self) -> usize {
        self.zero + 1
    }

    /// Nominal nanoseconds for one run.
    pub fn time(&self) -> f64 {
        self.operations.iter().map(|(op, _)| op.time()).sum()
    }

    pub fn number(&self, value: f64) -> Operand {
        Operand { offset: value, ..Operand::plain(self.zero) }
    }

    pub fn constant(&self, operand: Operand) -> Option<f64> {
        (operand.register == self.zero).then_some(operand.offset)
    }

    fn push(&mut self, op: Op, operands: [Operand; 2]) -> Operand {
        let bits = |a: Operand| [a.register as u64, a.shift.to_bits(), a.scale.to_bits(), a.offset.to_bits()];
        Operand::plain(*self.known.entry((op, operands.map(bits))).or_insert_with(|| {
            self.operations.push((op, operands));
            self.zero + self.operations.len()
        }))
    }

    /// The same value, in a register of its own.
    pub fn copy(&mut self, operand: Operand) -> Operand {
        self.push(Op::Add, [operand, self.number(0.0)])
    }

    pub(super) fn operation(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        let folded = match (op, self.constant(a), self.constant(b)) {
            (_, Some(_), Some(_)) => {
                let operations = vec![(op, [a, b].map(|operand| Operand { register: 0, ..operand }))];
                Some(self.number(Self { operations, ..Self::new(0) }.evaluate(&[], 1)(Operand::plain(1))))
            }
            (Op::Add | Op::Multiply, Some(_), None) => Some(self.operation(op, b, a)),
            (Op::Add, _, Some(constant)) => a.plus(constant),
            (Op::Multiply, _, Some(constant)) => a.times(constant),
            // Dividing by a power of two is multiplying, to the bit.
            (Op::Divide, _, Some(constant)) if constant.to_bits() << 12 == 0 => a.times(1.0 / constant),
            (Op::Power, _, Some(0.5)) => Some(self.operation(Op::Sqrt, a, a)),
            (Op::Power, _, Some(exponent)) if exponent.fract() == 0.0 && (1.0..=16.0).contains(&exponent) => {
                Some((1..exponent as usize).fold(a, |product, _| self.operation(Op::Multiply, product, a)))
            }
            _ => None,
        };
        folded.unwrap_or_else(|| self.push(op, [a, b]))
    }

    /// A formula's value. `input` gives the register of a variable, or says why it has none.
    pub fn compile(
        &mut self,
        terms: &[Term],
        input: &dyn Fn(&str) -> Result<usize, String>,
    ) -> Result<Operand, Mistake> {
        let mut values = Vec::new();
        let last = |values: &mut Vec<Operand>| values.pop().expect("the grammar puts operands before their operation");
        for term in terms {
            let value = match *term {
                Term::Number(value) => self.number(value),
                Term::Variable { ref name, place } => {
                    Operand::plain(input(name).map_err(|cause| Mistake { place, cause })?)
                }
                Term::Negation => last(&mut values).negated(),
                Term::Unary(op) => {
                    let argument = last(&mut values);
                    self.operation(op, argument, argument)
                }
                Term::Binary(op) => {
                    let right = last(&mut values);
                    let left = last(&mut values);
                    self.operation(op, left, right)
                }
            };
            values.push(value);
        }
        if self.end() > MOST_OPERATIONS {
            let cause = "with this, the formulas have more than the limit of 20,000 distinct operations".into();
            return Err(Mistake { place: 0, cause });
        }
        Ok(last(&mut values))
    }

    /// Registers of `width` vectors each.
    pub fn registers(&self, width: usize) -> Vec<f64x2> {
        bytemuck::zeroed_vec((self.first_result() + self.end()) * width)
    }

    #[inline(never)]
    pub fn run(&self, part: Range<usize>, registers: &mut [f64x2], width: usize) {
        for index in part {
            let (op, operands) = self.operations[index];
            let (earlier, out) = registers.split_at_mut((self.first_result() + index) * width);
            op.apply(&mut out[..width], operands, earlier);
        }
    }

    /// Runs the operations up to `end` on one set of inputs, and gives a way to read the results.
    pub fn evaluate(&self, inputs: &[f64], end: usize) -> impl Fn(Operand) -> f64 + use<> {
        let mut registers = self.registers(1);
        registers.iter_mut().zip(inputs).for_each(|(register, &value)| *register = both(value));
        self.run(0..end, &mut registers, 1);
        move |operand| operand.of(registers[operand.register]).as_array()[0]
    }
}
