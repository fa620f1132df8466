//! Formulas compiled to a list of instructions, each of which runs over a whole tile of runs.

use super::expression::Tree;
use std::collections::BTreeMap;
use wide::f64x2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Negate,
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
}

impl Op {
    /// Unary operations ignore `b`.
    #[inline(always)]
    fn apply(self, out: &mut [f64x2], a: &[f64x2], b: &[f64x2]) {
        #[inline(always)]
        fn each(out: &mut [f64x2], a: &[f64x2], b: &[f64x2], op: impl Fn(f64x2, f64x2) -> f64x2) {
            let (a, b) = (&a[..out.len()], &b[..out.len()]);
            (0..out.len()).for_each(|i| out[i] = op(a[i], b[i]));
        }
        /// For the commonest operations, which cost less than a turn of the loop.
        #[inline(always)]
        fn in_eights(out: &mut [f64x2], a: &[f64x2], b: &[f64x2], op: impl Fn(f64x2, f64x2) -> f64x2) {
            let ((eights, rest), (a, a_rest), (b, b_rest)) =
                (out.as_chunks_mut::<8>(), a.as_chunks::<8>(), b.as_chunks::<8>());
            for ((out, a), b) in eights.iter_mut().zip(a).zip(b) {
                crate::unrolled!(i < 8 => out[i] = op(a[i], b[i]));
            }
            each(rest, a_rest, b_rest, op);
        }
        let (zero, one) = (f64x2::ZERO, f64x2::ONE);
        match self {
            Self::Add => in_eights(out, a, b, |a, b| a + b),
            Self::Subtract => in_eights(out, a, b, |a, b| a - b),
            Self::Multiply => in_eights(out, a, b, |a, b| a * b),
            Self::Negate => in_eights(out, a, b, |a, _| -a),
            Self::Divide => each(out, a, b, |a, b| a / b),
            Self::Power => {
                each(out, a, b, |a, b| [0, 1].map(|lane| a.as_array()[lane].powf(b.as_array()[lane])).into())
            }
            Self::Min => in_eights(out, a, b, f64x2::fast_min),
            Self::Max => in_eights(out, a, b, f64x2::fast_max),
            Self::Sqrt => each(out, a, b, |a, _| a.sqrt()),
            Self::Exp => each(out, a, b, |a, _| a.exp()),
            Self::Log => each(out, a, b, |a, _| a.ln()),
            Self::Sin => each(out, a, b, |a, _| a.sin()),
            Self::Cos => each(out, a, b, |a, _| a.cos()),
            Self::Tan => each(out, a, b, |a, _| a.tan()),
            Self::Tanh => each(out, a, b, |a, _| a.tanh()),
            Self::Atan => each(out, a, b, |a, _| a.atan()),
            Self::Abs => each(out, a, b, |a, _| a.abs()),
            Self::Sign => each(out, a, b, |a, _| (a.simd_gt(zero) & one) - (a.simd_lt(zero) & one)),
            Self::Step => each(out, a, b, |a, _| a.simd_ge(zero) & one),
        }
    }
}

/// What a register holds. Operands are earlier registers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    Input(usize),
    Constant(u64),
    Result(Op, usize, usize),
}

/// Equal subexpressions share a register, and constant ones are worked out in advance.
#[derive(Default)]
pub struct Tape {
    entries: Vec<Entry>,
    known: BTreeMap<Entry, usize>,
}

const MOST_REGISTERS: usize = 20_000;

impl Tape {
    /// A tape whose first registers are inputs.
    pub fn new(inputs: usize) -> Self {
        Self { entries: (0..inputs).map(Entry::Input).collect(), known: BTreeMap::new() }
    }

    pub fn end(&self) -> usize {
        self.entries.len()
    }

    pub fn constant(&self, register: usize) -> Option<f64> {
        if let Entry::Constant(bits) = self.entries[register] { Some(f64::from_bits(bits)) } else { None }
    }

    fn push(&mut self, entry: Entry) -> usize {
        *self.known.entry(entry).or_insert_with(|| {
            self.entries.push(entry);
            self.entries.len() - 1
        })
    }

    pub fn number(&mut self, value: f64) -> usize {
        self.push(Entry::Constant(value.to_bits()))
    }

    pub fn copy(&mut self, register: usize) -> usize {
        self.push(Entry::Result(Op::Max, register, register))
    }

    fn operation(&mut self, op: Op, a: usize, b: usize) -> usize {
        match (op, self.constant(a), self.constant(b)) {
            (_, Some(a), Some(b)) => {
                let mut registers = [a, b, 0.0].map(f64x2::splat);
                execute(&[Entry::Result(op, 0, 1)], 2, &mut registers, 1);
                self.number(registers[2].as_array()[0])
            }
            (Op::Multiply | Op::Divide | Op::Power, _, Some(1.0)) => a,
            (Op::Multiply, Some(1.0), _) => b,
            (Op::Power, _, Some(0.5)) => self.operation(Op::Sqrt, a, a),
            (Op::Power, _, Some(exponent)) if exponent.fract() == 0.0 && (2.0..=16.0).contains(&exponent) => {
                (1..exponent as usize).fold(a, |product, _| self.operation(Op::Multiply, product, a))
            }
            _ => self.push(Entry::Result(op, a, b)),
        }
    }

    /// The register that holds a tree's value. `input` gives the register of a name.
    pub fn compile(&mut self, tree: &Tree, input: &dyn Fn(&str) -> Result<usize, String>) -> Result<usize, String> {
        if self.end() > MOST_REGISTERS {
            return Err("the formulas have more than the limit of 20,000 distinct operations".into());
        }
        Ok(match tree {
            Tree::Number(value) => self.number(*value),
            Tree::Name(name) if &**name == "pi" => self.number(std::f64::consts::PI),
            Tree::Name(name) if &**name == "e" => self.number(std::f64::consts::E),
            Tree::Name(name) => input(name)?,
            Tree::Group(inner) => self.compile(inner, input)?,
            Tree::Unary(op, a) => {
                let a = self.compile(a, input)?;
                self.operation(*op, a, a)
            }
            Tree::Binary(op, a, b) => {
                let (a, b) = (self.compile(a, input)?, self.compile(b, input)?);
                self.operation(*op, a, b)
            }
            Tree::Comma(..) | Tree::Empty => {
                return Err("only min and max take commas; write decimals with a point".into());
            }
        })
    }

    /// Registers of `width` vectors each, with the constants in place.
    pub fn registers(&self, width: usize) -> Vec<f64x2> {
        let mut registers = Vec::with_capacity(self.end() * width);
        (0..self.end()).for_each(|r| registers.resize((r + 1) * width, f64x2::splat(self.constant(r).unwrap_or(0.0))));
        registers
    }

    pub fn run(&self, part: std::ops::Range<usize>, registers: &mut [f64x2], width: usize) {
        execute(&self.entries[part.clone()], part.start, registers, width);
    }
}

fn execute(entries: &[Entry], first: usize, registers: &mut [f64x2], width: usize) {
    for (register, entry) in (first..).zip(entries) {
        if let Entry::Result(op, a, b) = *entry {
            let (earlier, out) = registers.split_at_mut(register * width);
            op.apply(&mut out[..width], &earlier[a * width..][..width], &earlier[b * width..][..width]);
        }
    }
}
