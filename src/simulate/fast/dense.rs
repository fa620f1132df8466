//! Any linear model, a step at a time. Loading the matrix takes the most time, so two cohorts share each load.

use super::{Gain, affine_columns, fade_sums, records};
use crate::math::vector::both;
use crate::problem::Problem;
use crate::simulate::kernel::{Cohort, Kernel, Layout};
use crate::simulate::noise::Noise;
use crate::simulate::segment::Segment;
use crate::unrolled;
use bytemuck::cast_slice;
use std::convert::identity;
use wide::f64x2;

/// `P` vectors' worth of the rows of A and g: as many as fit in registers.
#[derive(Clone, Copy)]
struct Band<const D: usize, const P: usize> {
    columns: [[f64x2; P]; D],
    constant: [f64x2; P],
}

/// The error and its sum, by bands.
type Record<const P: usize, const B: usize> = [[[f64x2; P]; B]; 2];

/// For dimensions up to `D`, with `B` bands for each state.
pub struct Dense<const D: usize, const P: usize, const B: usize>(Vec<[Band<D, P>; B]>);

impl<const D: usize, const P: usize, const B: usize> Dense<D, P, B> {
    pub fn new(problem: &Problem, gain: Gain) -> Self {
        let empty = Band { columns: [[f64x2::ZERO; P]; D], constant: [f64x2::ZERO; P] };
        let mut fields = vec![[empty; B]; problem.mixing.chain.states()];
        for (state, bands) in fields.iter_mut().enumerate() {
            for (index, band) in bands.iter_mut().enumerate() {
                affine_columns(
                    problem,
                    gain,
                    state,
                    2 * P * index,
                    band.columns.as_flattened_mut(),
                    &mut band.constant,
                );
            }
        }
        Self(fields)
    }

    /// One step of each run of `T` cohorts. With one, `second` is not used.
    ///
    /// A browser allots registers to a whole function at once, so each hot loop is a function that is never inlined.
    #[inline(never)]
    fn step<const T: usize>(
        &self,
        first: &mut [Record<P, B>],
        second: &mut [Record<P, B>],
        states: &[u32],
        alphas: [f64; 2],
    ) {
        // Slices of a known length need no bounds checks in the loop.
        let first = &mut first[..states.len()];
        let second = &mut second[..(T - 1) * states.len()];
        let mut fields = [[[f64x2::ZERO; P]; B]; 2];
        for run in 0..states.len() {
            let errors = [&first[run][0], if T == 2 { &second[run][0] } else { &first[run][0] }];
            let errors = [cast_slice(errors[0].as_flattened()), cast_slice(errors[1].as_flattened())];
            for (b, band) in self.0[states[run] as usize].iter().enumerate() {
                [fields[0][b], fields[1][b]] = band.field::<T>(errors);
            }
            for (b, field) in fields[0].iter().enumerate() {
                take_step(&mut first[run], b, field, both(alphas[0]));
                if T == 2 {
                    take_step(&mut second[run], b, &fields[1][b], both(alphas[1]));
                }
            }
        }
    }
}

impl<const D: usize, const P: usize> Band<D, P> {
    #[inline(always)]
    fn field<const T: usize>(&self, errors: [&[f64]; 2]) -> [[f64x2; P]; 2] {
        let mut fields = [self.constant, self.constant];
        // Only a closure that is an argument may have an attribute, hence `identity`.
        let mut add_column = identity(
            #[inline(always)]
            |j: usize| {
                unrolled!(p < P => fields[0][p] += self.columns[j][p] * both(errors[0][j]));
                unrolled!(p < (T - 1) * P => fields[1][p] += self.columns[j][p] * both(errors[1][j]));
            },
        );
        // Written out for more, the products would not fit in registers.
        if D == 2 {
            add_column(0);
            add_column(1);
        } else {
            for j in 0..D {
                add_column(j);
            }
        }
        fields
    }
}

#[inline(always)]
fn take_step<const P: usize, const B: usize>(
    [error, sum]: &mut Record<P, B>,
    b: usize,
    field: &[f64x2; P],
    alpha: f64x2,
) {
    unrolled!(p < P => {
        error[b][p] += field[p] * alpha;
        sum[b][p] += error[b][p];
    });
}

impl<const D: usize, const P: usize, const B: usize> Kernel for Dense<D, P, B> {
    fn layout(&self) -> Layout {
        Layout::new(2 * B * P, 0)
    }

    fn step_time(&self) -> f64 {
        0.8 + 0.22 * (B * P * (D + 2)) as f64
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, segment: &Segment) {
        let runs = cohorts[0].records.len() / self.layout().width;
        let states = noise.states();
        for cohorts in cohorts.chunks_mut(2) {
            for place in segment.steps.clone() {
                if !segment.is_uniform {
                    for cohort in cohorts.iter_mut() {
                        fade_sums(records::<P, B, 2>(cohort.records), segment.fades[place]);
                    }
                }
                let states = &states[place][..runs];
                let alphas = [cohorts[0].alphas[place], cohorts[cohorts.len() - 1].alphas[place]];
                match cohorts {
                    [first, second] => self.step::<2>(records(first.records), records(second.records), states, alphas),
                    _ => self.step::<1>(records(cohorts[0].records), &mut [], states, alphas),
                }
            }
        }
    }
}
