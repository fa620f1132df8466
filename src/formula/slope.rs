//! Extends a tape with the operations that give its results' first derivatives, so that they run a tile at a time too.

use super::operation::{Op, Operand};
use super::tape::Tape;

/// A derivative. `None` is one that is zero wherever it exists, as that of a constant or of a jump is.
type Change = Option<Operand>;

impl Tape {
    /// The derivative of each of `results` in each of the first `count` inputs, by rows. `None` if the tape would then
    /// have more than `most` operations.
    pub fn add_slopes(&mut self, results: &[Operand], count: usize, most: usize) -> Option<Vec<Change>> {
        let needed = self.needed_for(results);
        let mut slopes = vec![None; results.len() * count];
        for input in 0..count {
            let mut changes: Vec<Change> = vec![None; needed.len()];
            changes[input] = Some(self.number(1.0));
            for register in (self.first_result()..needed.len()).filter(|&register| needed[register]) {
                let (op, operands) = self.operations()[register - self.first_result()];
                let of_operands = operands.map(|operand| self.change_of(operand, &changes));
                changes[register] = self.chain_rule(op, operands, of_operands, Operand::plain(register));
            }
            for (row, &result) in results.iter().enumerate() {
                slopes[row * count + input] = self.change_of(result, &changes);
            }
            if self.end() > most {
                return None;
            }
        }
        Some(slopes)
    }

    /// For each register, whether any of `results` depends on it.
    fn needed_for(&self, results: &[Operand]) -> Vec<bool> {
        let mut needed = vec![false; self.first_result() + self.end()];
        results.iter().for_each(|result| needed[result.register] = true);
        for (index, (_, operands)) in self.operations().iter().enumerate().rev() {
            if needed[self.first_result() + index] {
                operands.iter().for_each(|operand| needed[operand.register] = true);
            }
        }
        needed
    }

    fn change_of(&mut self, operand: Operand, changes: &[Change]) -> Change {
        self.scaled(changes[operand.register], self.number(operand.scale))
    }

    fn scaled(&mut self, change: Change, factor: Operand) -> Change {
        let change = change?;
        match [change, factor].map(|operand| self.constant(operand)) {
            [_, Some(0.0)] => None,
            [_, Some(1.0)] => Some(change),
            [Some(1.0), _] => Some(factor),
            _ => Some(self.operation(Op::Multiply, change, factor)),
        }
    }

    fn unary(&mut self, op: Op, argument: Operand) -> Operand {
        self.operation(op, argument, argument)
    }

    /// The derivative of `result` = op(a, b), given those of a and b.
    fn chain_rule(&mut self, op: Op, operands: [Operand; 2], changes: [Change; 2], result: Operand) -> Change {
        let terms = [0, 1].map(|side| {
            let partial = changes[side].and_then(|_| self.partial(op, operands, side, result))?;
            self.scaled(changes[side], partial)
        });
        match terms {
            [Some(first), Some(second)] => Some(self.operation(Op::Add, first, second)),
            [first, second] => first.or(second),
        }
    }

    /// The derivative of `result` = op(a, b) in a, for `side` 0, or in b. Unary operations ignore b.
    fn partial(&mut self, op: Op, [a, b]: [Operand; 2], side: usize, result: Operand) -> Change {
        let one = self.number(1.0);
        Some(match (op, side) {
            (Op::Add, _) => one,
            (Op::Multiply, _) => [b, a][side],
            (Op::Divide, 0) => self.operation(Op::Divide, one, b),
            (Op::Divide, _) => self.operation(Op::Divide, result, b).negated(),
            (Op::Power, 0) => {
                let exponent = self.operation(Op::Add, b, one.negated());
                let power = self.operation(Op::Power, a, exponent);
                self.operation(Op::Multiply, power, b)
            }
            (Op::Power, _) => {
                let logarithm = self.unary(Op::Log, a);
                self.operation(Op::Multiply, logarithm, result)
            }
            (Op::Min | Op::Max, _) => {
                let lead = self.operation(Op::Add, a, b.negated());
                let takes_a = self.unary(Op::Step, if op == Op::Max { lead } else { lead.negated() });
                if side == 0 { takes_a } else { self.operation(Op::Add, takes_a.negated(), one) }
            }
            (Op::Sign | Op::Step | Op::Floor, _) | (_, 1..) => return None,
            (Op::Sqrt, _) => self.operation(Op::Divide, self.number(0.5), result),
            (Op::Exp, _) => result,
            (Op::Log, _) => self.operation(Op::Divide, one, a),
            (Op::Sin, _) => self.unary(Op::Cos, a),
            (Op::Cos, _) => self.unary(Op::Sin, a).negated(),
            (Op::Tan | Op::Tanh, _) => {
                let square = self.operation(Op::Multiply, result, result);
                self.operation(Op::Add, if op == Op::Tan { square } else { square.negated() }, one)
            }
            (Op::Atan, _) => {
                let square = self.operation(Op::Multiply, a, a);
                let divisor = self.operation(Op::Add, square, one);
                self.operation(Op::Divide, one, divisor)
            }
            (Op::Abs, _) => self.unary(Op::Sign, a),
        })
    }
}
