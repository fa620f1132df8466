//! Helpers for the two-lane vectors that the kernels are written in.

use wide::f64x2;

/// The vectors in a tile of runs: enough that a call for each tile costs little, and few enough to stay in the cache.
pub const PAIRS: usize = 32;

/// One number for each run of a tile.
pub type Lanes = [f64x2; PAIRS];

/// The last bit of 2⁵² is worth 1. So adding it leaves a small whole number in the low bits, and setting bits there
/// makes one, for both lanes at once. WebAssembly's own conversions take a lane at a time.
pub const TWO_TO_52: f64 = 4_503_599_627_370_496.0;

#[inline(always)]
pub fn by_run(lanes: &Lanes) -> &[f64; 2 * PAIRS] {
    bytemuck::cast_ref(lanes)
}

#[inline(always)]
pub fn by_run_mut(lanes: &mut Lanes) -> &mut [f64; 2 * PAIRS] {
    bytemuck::cast_mut(lanes)
}

/// Two small whole numbers, as indices.
#[inline(always)]
pub fn indices(numbers: f64x2) -> [usize; 2] {
    let [first, _, second, _]: [u32; 4] = bytemuck::cast(numbers + both(TWO_TO_52));
    [first as usize, second as usize]
}

/// A value in both lanes. `f64x2::splat`, which `vector * number` calls too, goes through memory in a build for size.
#[inline(always)]
pub fn both(value: f64) -> f64x2 {
    f64x2::from_array([value, value])
}

/// A value in both lanes, hidden from the optimiser: browsers rebuild a vector constant at every turn of a loop, which
/// costs more than loading it.
pub fn held(value: f64) -> f64x2 {
    std::hint::black_box(both(value))
}

#[inline(always)]
pub fn swapped(vector: f64x2) -> f64x2 {
    let [x, y] = vector.to_array();
    f64x2::from_array([y, x])
}

/// Replaces each vector of `out` by `op` of it and the inputs' vectors there. For work that costs less than a turn of
/// the loop.
#[inline(always)]
pub fn in_fours(out: &mut [f64x2], [a, b, c]: [&[f64x2]; 3], op: impl Fn(f64x2, [f64x2; 3]) -> f64x2) {
    // Slices of one known length need no bounds checks in the loops.
    let length = out.len();
    let (fours, rest) = out.as_chunks_mut::<4>();
    let (a, a_rest) = a[..length].as_chunks::<4>();
    let (b, b_rest) = b[..length].as_chunks::<4>();
    let (c, c_rest) = c[..length].as_chunks::<4>();
    for i in 0..fours.len() {
        crate::unrolled!(k < 4 => fours[i][k] = op(fours[i][k], [a[i][k], b[i][k], c[i][k]]));
    }
    for i in 0..rest.len() {
        rest[i] = op(rest[i], [a_rest[i], b_rest[i], c_rest[i]]);
    }
}

/// Runs `body` for each index below `count`, a constant of at most 16. The crate is built for size, which leaves even
/// short loops rolled; writing them out keeps a kernel's values in registers.
#[macro_export]
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:expr) => {{
        $crate::unrolled!(@each $index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }};
    (@each $index:ident, $count:expr, $body:expr, $($value:literal)*) => {$(
        // `identity` keeps the compiler from rejecting an index that is out of bounds in a copy which never runs.
        let $index: usize = std::convert::identity($value);
        if const { std::convert::identity::<usize>($value) < $count } {
            $body;
        }
    )*};
}
