//! Arithmetic on vectors of two runs: a definition that is run on it is compiled into the loops of `loops`.
//!
//! The crate is built for size, so everything in them, here and in the definitions, must ask to be inlined.

use super::{Arithmetic, Coins, Definition, Steered};
use crate::input::array::Array;
use crate::math::exponential::VectorExp;
use crate::math::vector::{both, held};
use crate::unrolled;
use wide::f64x2;

#[derive(Clone, Copy)]
pub struct Vectors {
    one: f64x2,
    exponential: VectorExp,
}

impl Default for Vectors {
    fn default() -> Self {
        Self { one: held(1.0), exponential: VectorExp::default() }
    }
}

impl Arithmetic for Vectors {
    type Number = f64x2;
    /// All bits are set in a lane whose digit is 1.
    type Digit = f64x2;

    fn number(&self, value: f64) -> f64x2 {
        held(value)
    }

    fn named(&self, _symbol: &str, value: f64) -> f64x2 {
        held(value)
    }

    #[inline(always)]
    fn one(&self) -> f64x2 {
        self.one
    }

    #[inline(always)]
    fn square(&self, x: f64x2) -> f64x2 {
        x * x
    }

    #[inline(always)]
    fn sqrt(&self, x: f64x2) -> f64x2 {
        x.sqrt()
    }

    #[inline(always)]
    fn exp(&self, x: f64x2) -> f64x2 {
        self.exponential.exp(x)
    }

    #[inline(always)]
    fn max(&self, x: f64x2, y: f64x2) -> f64x2 {
        x.fast_max(y)
    }

    #[inline(always)]
    fn step(&self, x: f64x2) -> f64x2 {
        x.simd_ge(f64x2::ZERO) & self.one
    }

    #[inline(always)]
    fn choose(&self, digit: f64x2, [for_zero, for_one]: [f64x2; 2]) -> f64x2 {
        digit.select(for_one, for_zero)
    }

    #[inline(always)]
    fn value(&self, digit: f64x2) -> f64x2 {
        digit & self.one
    }

    #[inline(always)]
    fn indicators(&self, high: f64x2, low: f64x2) -> [f64x2; 4] {
        let upper = self.one & high;
        let lower = self.one & !high;
        [lower & !low, lower & low, upper & !low, upper & low]
    }
}

/// Splits the number of a state into `K` binary digits.
#[derive(Clone, Copy)]
struct DigitReader<const K: usize> {
    place_values: [f64x2; K],
}

impl<const K: usize> DigitReader<K> {
    fn new() -> Self {
        Self { place_values: std::array::from_fn(|place| held(f64::from(1 << place))) }
    }

    #[inline(always)]
    fn digits(&self, mut state: f64x2) -> [f64x2; K] {
        let mut digits = self.place_values;
        unrolled!(k < K => {
            let place = K - 1 - k;
            digits[place] = state.simd_ge(self.place_values[place]);
            state -= digits[place] & self.place_values[place];
        });
        digits
    }
}

/// x, a row for each state.
pub fn noise_table<const D: usize, const K: usize, const X: usize>(
    definition: &impl Definition<Vectors, D, K, X>,
) -> Array {
    let row = |state: u32| definition.noise(DigitReader::new().digits(both(state.into()))).map(|x| x.as_array()[0]);
    let data = (0..1 << K).flat_map(row).collect();
    if X == 1 { Array::vector(data) } else { Array { shape: vec![1 << K, X], data } }
}

/// All the coins of a step come from one uniform draw. Each toss splits the interval that the draw is known to lie in,
/// so the state is the one that `pick` would choose from the row of P.
struct SplitDraw {
    draw: f64x2,
    /// The start and the width of that interval; `None` before the first toss, which spares it two operations.
    interval: Option<[f64x2; 2]>,
}

impl Coins<Vectors> for SplitDraw {
    #[inline(always)]
    fn toss(&mut self, [for_zero, for_one]: [f64x2; 2]) -> f64x2 {
        let Some([start, width]) = self.interval else {
            let digit = self.draw.simd_ge(for_zero);
            self.interval = Some([digit & for_zero, digit.select(for_one, for_zero)]);
            return digit;
        };
        let middle = start + width * for_zero;
        let digit = self.draw.simd_ge(middle);
        self.interval = Some([digit.select(middle, start), width * digit.select(for_one, for_zero)]);
        digit
    }

    /// The draw and its interval are measured in parts of `whole` from here on.
    #[inline(always)]
    fn toss_by_share(&mut self, share: f64x2, whole: f64x2) -> f64x2 {
        self.draw *= whole;
        if let Some([start, _]) = &mut self.interval {
            *start *= whole;
        }
        self.toss([share, whole - share])
    }
}

/// A definition together with its chain: one step of two runs.
pub trait Compiled<const D: usize>: Copy {
    const TIME: f64;
    const IS_SLOW: bool;
    const HAS_FEEDBACK: bool;

    /// The stages of `Definition`'s slow part. Here the class is a number.
    fn prepare(&self, theta: [f64x2; D], class: f64x2) -> f64x2;
    fn finish(&self, prepared: f64x2) -> f64x2;

    /// f, given the noise as `TileField::evaluate` takes it. With feedback, it moves the class on.
    fn field(&self, theta: [f64x2; D], slow_part: f64x2, noise: f64x2, class: &mut f64x2) -> [f64x2; D];
}

/// A definition whose states the simulation draws.
#[derive(Clone, Copy)]
pub struct OnFixedChain<M, const K: usize, const X: usize> {
    model: M,
    reader: DigitReader<K>,
}

impl<M, const K: usize, const X: usize> OnFixedChain<M, K, X> {
    pub fn new(model: M) -> Self {
        Self { model, reader: DigitReader::new() }
    }
}

impl<M, const D: usize, const K: usize, const X: usize> Compiled<D> for OnFixedChain<M, K, X>
where
    M: Definition<Vectors, D, K, X> + Copy,
{
    const TIME: f64 = M::TIME;
    const IS_SLOW: bool = M::IS_SLOW;
    const HAS_FEEDBACK: bool = false;

    #[inline(always)]
    fn prepare(&self, theta: [f64x2; D], _class: f64x2) -> f64x2 {
        self.model.prepare(theta, f64x2::ZERO)
    }

    #[inline(always)]
    fn finish(&self, prepared: f64x2) -> f64x2 {
        self.model.finish(prepared)
    }

    #[inline(always)]
    fn field(&self, theta: [f64x2; D], slow_part: f64x2, state: f64x2, _class: &mut f64x2) -> [f64x2; D] {
        self.model.field(theta, slow_part, self.model.noise(self.reader.digits(state)))
    }
}

/// A definition that draws its own states.
#[derive(Clone, Copy)]
pub struct WithFeedback<M, const K: usize, const X: usize> {
    model: M,
    one: f64x2,
}

impl<M, const K: usize, const X: usize> WithFeedback<M, K, X> {
    pub fn new(model: M) -> Self {
        Self { model, one: held(1.0) }
    }
}

impl<M, const D: usize, const K: usize, const X: usize> Compiled<D> for WithFeedback<M, K, X>
where
    M: Definition<Vectors, D, K, X> + Steered<Vectors, D, K> + Copy,
{
    const TIME: f64 = M::TIME;
    const IS_SLOW: bool = M::IS_SLOW;
    const HAS_FEEDBACK: bool = true;

    #[inline(always)]
    fn prepare(&self, theta: [f64x2; D], class: f64x2) -> f64x2 {
        self.model.prepare(theta, class.simd_ge(self.one))
    }

    #[inline(always)]
    fn finish(&self, prepared: f64x2) -> f64x2 {
        self.model.finish(prepared)
    }

    #[inline(always)]
    fn field(&self, theta: [f64x2; D], slow_part: f64x2, draw: f64x2, class: &mut f64x2) -> [f64x2; D] {
        let mut coins = SplitDraw { draw, interval: None };
        let digits = self.model.next_state(theta, class.simd_ge(self.one), slow_part, &mut coins);
        *class = digits[0] & self.one;
        self.model.field(theta, slow_part, self.model.noise(digits))
    }
}
