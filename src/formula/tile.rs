//! Runs a tape for a tile of runs at a time.

use super::operation::Operand;
use super::tape::Tape;
use crate::math::vector::Lanes;
use std::ops::Range;
use wide::f64x2;

/// A tape's registers, except the first few inputs. Those change at every step, so they are read where they lie.
pub struct TileRegisters<'a> {
    tape: &'a Tape,
    borrowed: usize,
    own: Vec<Lanes>,
}

#[inline(always)]
fn register<'a>(borrowed: &'a [Lanes], own: &'a [Lanes], operand: &Operand) -> &'a Lanes {
    if operand.register < borrowed.len() {
        &borrowed[operand.register]
    } else {
        &own[operand.register - borrowed.len()]
    }
}

impl<'a> TileRegisters<'a> {
    pub fn new(tape: &'a Tape, borrowed: usize) -> Self {
        Self { tape, borrowed, own: bytemuck::zeroed_vec(tape.first_result() + tape.end() - borrowed) }
    }

    /// The inputs that follow the borrowed ones, and then all other registers.
    pub fn own_inputs(&mut self) -> &mut [Lanes] {
        &mut self.own
    }

    #[inline(always)]
    pub fn source<'b>(&'b self, borrowed: &'b [Lanes], operand: &Operand) -> &'b Lanes {
        register(borrowed, &self.own, operand)
    }

    /// Runs some of the operations on the first `width` vectors.
    pub fn run(&mut self, part: Range<usize>, borrowed: &[Lanes], width: usize) {
        let first_out = self.tape.first_result() + part.start - self.borrowed;
        for (place, (op, operands)) in (first_out..).zip(&self.tape.operations()[part]) {
            let (earlier, later) = self.own.split_at_mut(place);
            let left = register(borrowed, earlier, &operands[0]);
            let right = register(borrowed, earlier, &operands[1]);
            op.apply_to(&mut later[0][..width], operands, [left, right]);
        }
    }

    /// The register of the last operation, which no other can read.
    pub fn last(&self) -> usize {
        self.borrowed + self.own.len() - 1
    }

    /// Runs the last operation, into `out` in place of its register.
    pub fn run_last(&self, borrowed: &[Lanes], out: &mut [f64x2]) {
        if let Some((op, operands)) = self.tape.operations().last() {
            op.apply_to(out, operands, [self.source(borrowed, &operands[0]), self.source(borrowed, &operands[1])]);
        }
    }
}
