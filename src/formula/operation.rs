//! One operation of a formula, over a whole tile of runs.

use crate::math::exponential::VectorExp;
use crate::math::vector::{both, in_fours};
use wide::f64x2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Op {
    Add,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Tanh,
    Atan,
    Abs,
    Sign,
    Step,
    Floor,
}

/// `(register + shift) * scale + offset`. An operation takes longer to load its operands than to work this out, so
/// sums and products with constants ride along. They keep their order, and so their rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub register: usize,
    pub shift: f64,
    pub scale: f64,
    pub offset: f64,
}

impl Operand {
    /// Adding −0 changes no number.
    pub fn plain(register: usize) -> Self {
        Self { register, shift: -0.0, scale: 1.0, offset: -0.0 }
    }

    /// This plus a constant, if there is room for it.
    pub fn plus(self, constant: f64) -> Option<Self> {
        let is_bare = self.shift == 0.0 && self.scale.abs() == 1.0;
        let sum =
            if is_bare { Self { shift: constant * self.scale, ..self } } else { Self { offset: constant, ..self } };
        (self.offset == 0.0).then_some(sum)
    }

    /// This times a constant, if there is room for it.
    pub fn times(self, constant: f64) -> Option<Self> {
        (self.offset == 0.0 && self.scale.abs() == 1.0).then_some(Self { scale: self.scale * constant, ..self })
    }

    pub fn negated(self) -> Self {
        Self { scale: -self.scale, offset: -self.offset, ..self }
    }

    /// Its value, given its register's.
    #[inline(always)]
    pub fn of(self, register: f64x2) -> f64x2 {
        (register + both(self.shift)) * both(self.scale) + both(self.offset)
    }

    /// Its register, among some of `width` vectors each.
    pub fn source(self, registers: &[f64x2], width: usize) -> &[f64x2] {
        &registers[self.register * width..][..width]
    }
}

impl Op {
    /// Nominal nanoseconds for one run.
    pub fn time(self) -> f64 {
        match self {
            Self::Power => 40.0,
            Self::Log | Self::Sin | Self::Cos | Self::Tan | Self::Atan => 7.0,
            Self::Exp | Self::Tanh => 3.0,
            Self::Sqrt | Self::Divide => 1.3,
            _ => 0.6,
        }
    }

    /// Fills `out` from registers of its own width.
    pub fn apply(self, out: &mut [f64x2], operands: [Operand; 2], registers: &[f64x2]) {
        let sources = operands.map(|operand| operand.source(registers, out.len()));
        self.apply_to(out, &operands, sources);
    }

    /// Fills `out`, given each operand's register. Unary operations ignore the second operand.
    ///
    /// It is large and has two callers, so it is never inlined. Its closures must be, in a build for size.
    #[inline(never)]
    pub fn apply_to(self, out: &mut [f64x2], &[a, b]: &[Operand; 2], [left, right]: [&[f64x2]; 2]) {
        let left = &left[..out.len()];
        let right = &right[..out.len()];
        macro_rules! each {
            (|$a:ident, $b:pat_param| $value:expr) => {
                for (out, (left, right)) in out.iter_mut().zip(left.iter().zip(right)) {
                    let ($a, $b) = (a.of(*left), b.of(*right));
                    *out = $value;
                }
            };
        }
        let (zero, one) = (f64x2::ZERO, f64x2::ONE);
        match self {
            Self::Add => in_fours(
                out,
                [left, right, right],
                #[inline(always)]
                |_, [x, y, _]| a.of(x) + b.of(y),
            ),
            Self::Multiply => in_fours(
                out,
                [left, right, right],
                #[inline(always)]
                |_, [x, y, _]| a.of(x) * b.of(y),
            ),
            Self::Divide => each!(|a, b| a / b),
            Self::Power => each!(|a, b| [0, 1].map(|lane| a.as_array()[lane].powf(b.as_array()[lane])).into()),
            Self::Min => each!(|a, b| a.min(b)),
            Self::Max => each!(|a, b| a.max(b)),
            Self::Sqrt => each!(|a, _| a.sqrt()),
            Self::Exp => {
                let exponential = VectorExp::default();
                each!(|a, _| exponential.exp(a))
            }
            Self::Log => each!(|a, _| a.ln()),
            Self::Sin | Self::Cos | Self::Tan => {
                let function = match self {
                    Self::Sin => f64::sin,
                    Self::Cos => f64::cos,
                    _ => f64::tan,
                };
                each!(|a, _| [function(a.as_array()[0]), function(a.as_array()[1])].into())
            }
            Self::Tanh => {
                let exponential = VectorExp::default();
                each!(|a, _| exponential.tanh(a))
            }
            Self::Atan => each!(|a, _| a.atan()),
            Self::Abs => each!(|a, _| a.abs()),
            Self::Sign => each!(|a, _| (a.simd_gt(zero) & one) - (a.simd_lt(zero) & one)),
            Self::Floor => each!(|a, _| a.floor()),
            Self::Step => each!(|a, _| a.simd_ge(zero) & one),
        }
    }
}
