//! Runs a tape on jets, which gives a formula's derivatives to rounding at any scale.

use super::operation::{Op, Operand};
use super::tape::Tape;
use crate::math::inexact::Inexact;
use crate::math::jet::Jet;

const ONE: Inexact = Inexact::ONE;
const MINUS_ONE: Inexact = Inexact::exact(-1.0);
const MINUS_TWO: Inexact = Inexact::exact(-2.0);
const HALF: Inexact = Inexact::exact(0.5);

/// A ramp is at least this many roundings of its argument wide, or nothing could settle on it.
const NARROWEST_RAMP: f64 = 1e3;

/// The registers of a tape, each with its derivatives.
pub struct Jets(Vec<Jet>);

impl Jets {
    pub fn of(&self, operand: Operand) -> Jet {
        let mut jet = self.0[operand.register];
        jet.value += Inexact::rounded(operand.shift);
        if operand.scale != 1.0 {
            jet = jet.scaled(Inexact::rounded(operand.scale));
        }
        jet.value += Inexact::rounded(operand.offset);
        jet
    }
}

impl Tape {
    /// Runs the operations up to `end`. A jump becomes a ramp where `ramp` gives its index a half-width.
    pub fn differentiate(&self, inputs: impl Iterator<Item = Jet>, end: usize, ramp: &dyn Fn(usize) -> f64) -> Jets {
        let mut jets = Jets(inputs.collect());
        jets.0.resize(self.first_result(), Jet::default());
        for (index, &(op, [a, b])) in self.operations()[..end].iter().enumerate() {
            let result = match op {
                Op::Sign | Op::Step => jump(op, jets.of(a), ramp(index)),
                Op::Floor => floor(jets.of(a), ramp(index)),
                _ => continuous(op, jets.of(a), jets.of(b)),
            };
            jets.0.push(result);
        }
        jets
    }

    /// The index and argument of each jump that depends on one of the first `count` inputs.
    pub fn jumps(&self, count: usize) -> Vec<(usize, Operand)> {
        let mut depends: Vec<bool> = (0..self.first_result()).map(|register| register < count).collect();
        let mut jumps = Vec::new();
        for (index, &(op, [a, b])) in self.operations().iter().enumerate() {
            if matches!(op, Op::Sign | Op::Step | Op::Floor) && depends[a.register] {
                jumps.push((index, a));
            }
            depends.push(depends[a.register] || depends[b.register]);
        }
        jumps
    }
}

fn jump(op: Op, argument: Jet, half_width: f64) -> Jet {
    let is_blurred = half_width > 0.0;
    let half_width = half_width.max(NARROWEST_RAMP * argument.value.error);
    if is_blurred && argument.value.value.abs() < half_width {
        let sign = argument.scaled(Inexact::exact(1.0 / half_width));
        return if op == Op::Sign { sign } else { (sign + Jet::constant(ONE)).scaled(HALF) };
    }
    // An argument that does not move is taken as the simulation takes it, however near zero it is.
    let side = if argument.is_constant() {
        argument.value.value
    } else {
        // A root that lies in a jump is known only to the width of the narrowest ramp.
        Jet { value: Inexact { error: NARROWEST_RAMP * argument.value.error, ..argument.value }, ..argument }
            .sign_ahead()
    };
    let value = if op == Op::Sign { f64::from(side > 0.0) - f64::from(side < 0.0) } else { f64::from(side >= 0.0) };
    Jet::constant(Inexact::exact(value))
}

/// Near a whole number, the floor is a step up to it.
fn floor(argument: Jet, half_width: f64) -> Jet {
    let whole = |number: f64| Jet::constant(Inexact::exact(number));
    let nearest = argument.value.value.round();
    jump(Op::Step, argument + whole(-nearest), half_width.min(0.5)) + whole(nearest - 1.0)
}

/// Unary operations ignore `b`.
fn continuous(op: Op, a: Jet, b: Jet) -> Jet {
    match op {
        Op::Add => a + b,
        Op::Multiply => a * b,
        Op::Divide => a / b,
        Op::Power if b.is_constant() => a.through(power(a.value, b.value.value)),
        Op::Power => continuous(Op::Exp, b * continuous(Op::Log, a, a), b),
        Op::Abs if a.sign_ahead() < 0.0 => a.scaled(MINUS_ONE),
        Op::Abs => a,
        Op::Min | Op::Max => extreme(op, a, b),
        _ => a.through(function(op, a.value)),
    }
}

/// `min` and `max` pass over an undefined argument.
fn extreme(op: Op, a: Jet, b: Jet) -> Jet {
    let a_is_larger = (a + b.scaled(MINUS_ONE)).sign_ahead() > 0.0;
    let takes_a = !a.value.value.is_nan() && a_is_larger == (op == Op::Max);
    if takes_a || b.value.value.is_nan() { a } else { b }
}

/// uᵖ and its first two derivatives.
fn power(u: Inexact, p: f64) -> [Inexact; 3] {
    let term = |factor: f64, p: f64| {
        let reach = (u.value.abs() + u.error).powf(p) - u.value.abs().powf(p);
        let size = u.value.powf(p);
        let power = Inexact { value: size, error: reach.abs() + (1.0 + p.abs()) * f64::EPSILON * size.abs() };
        if factor == 0.0 { Inexact::ZERO } else { Inexact::exact(factor) * power }
    };
    [term(1.0, p), term(p, p - 1.0), term(p * (p - 1.0), p - 2.0)]
}

/// A smooth function of one argument, and its first two derivatives.
fn function(op: Op, u: Inexact) -> [Inexact; 3] {
    let x = u.value;
    let sin_and_cos = || (u.mapped(x.sin(), x.cos()), u.mapped(x.cos(), x.sin()));
    match op {
        Op::Exp => [u.mapped(x.exp(), x.exp()); 3],
        Op::Log => [u.mapped(x.ln(), 1.0 / x), ONE / u, MINUS_ONE / u / u],
        Op::Sin => {
            let (sin, cos) = sin_and_cos();
            [sin, cos, -sin]
        }
        Op::Cos => {
            let (sin, cos) = sin_and_cos();
            [cos, -sin, -cos]
        }
        Op::Tan => {
            let tan = u.mapped(x.tan(), 1.0 + x.tan() * x.tan());
            let slope = ONE + tan * tan;
            [tan, slope, (tan + tan) * slope]
        }
        Op::Tanh => {
            let tanh = u.mapped(x.tanh(), 1.0 - x.tanh() * x.tanh());
            let slope = ONE - tanh * tanh;
            [tanh, slope, MINUS_TWO * tanh * slope]
        }
        Op::Atan => {
            let slope = ONE / (ONE + u * u);
            [u.mapped(x.atan(), slope.value), slope, MINUS_TWO * u * slope * slope]
        }
        // What is left is the square root. At zero it has no slope, however its argument was rounded.
        _ if u.is_zero() => [Inexact { value: 0.0, error: u.error.sqrt() }, Inexact::exact(f64::NAN), ONE],
        _ => {
            let root = u.mapped(x.sqrt(), 0.5 / x.sqrt());
            [root, HALF / root, -HALF * HALF / root / u]
        }
    }
}
