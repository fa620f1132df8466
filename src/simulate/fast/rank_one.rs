//! TD learning, whose matrices have rank one: a step is a scalar product and a scaled sum.

use super::{Gain, fade_sums, pack, records, with_gain};
use crate::math::column;
use crate::math::vector::{both, swapped};
use crate::model::family::temporal::{Temporal, Transition};
use crate::problem::Problem;
use crate::simulate::kernel::{Cohort, Kernel, Layout};
use crate::simulate::noise::{GROUP, Noise};
use crate::simulate::segment::Segment;
use crate::unrolled;
use wide::f64x2;

struct PackedTransition<const P: usize> {
    /// The temporal difference is `at_root` plus the product of `gradient` and the error.
    gradient: [f64x2; P],
    /// After the gain.
    features: [f64x2; P],
    at_root: f64x2,
    /// λγ.
    fading: f64x2,
}

/// For dimensions up to 2`P`.
pub struct RankOne<const P: usize> {
    transitions: Vec<PackedTransition<P>>,
    traced: bool,
}

impl<const P: usize> RankOne<P> {
    pub fn new(problem: &Problem, model: &Temporal, gain: Gain) -> Self {
        let packed = |values: &[f64]| {
            let mut vectors = [f64x2::ZERO; P];
            pack(&mut vectors, values);
            vectors
        };
        let transition = |(state, t): (usize, &Transition)| PackedTransition {
            gradient: packed(&model.gradient(state)),
            features: packed(with_gain(gain, column(&model.features[t.from])).as_slice()),
            at_root: [model.difference(&problem.theta_star, state), 0.0].into(),
            fading: both(model.lambda * t.discount),
        };
        Self { transitions: model.transitions.iter().enumerate().map(transition).collect(), traced: model.lambda > 0.0 }
    }

    /// A function of its own for each cohort, so that a browser gives its loop all the registers.
    #[inline(never)]
    fn run<const TRACED: bool>(&self, cohort: &mut Cohort, states: &[[u32; GROUP]], segment: &Segment) {
        let records = records::<P, 1, 3>(cohort.records);
        for place in segment.steps.clone() {
            if !segment.is_uniform {
                fade_sums(records, segment.fades[place]);
            }
            let alpha = cohort.alphas[place];
            for ([[error], [sum], [trace]], &state) in records.iter_mut().zip(&states[place]) {
                let transition = &self.transitions[state as usize];
                let now = *error;
                let mut parts = transition.at_root;
                unrolled!(p < P => parts += transition.gradient[p] * now[p]);
                let gain = (parts + swapped(parts)) * both(alpha);
                unrolled!(p < P => {
                    let direction = if TRACED { trace[p] + transition.features[p] } else { transition.features[p] };
                    if TRACED {
                        trace[p] = direction * transition.fading;
                    }
                    error[p] = now[p] + gain * direction;
                    sum[p] += error[p];
                });
            }
        }
    }
}

impl<const P: usize> Kernel for RankOne<P> {
    fn layout(&self) -> Layout {
        Layout::new(2 * P, 2 * P)
    }

    fn step_time(&self) -> f64 {
        0.8 + 0.7 * P as f64
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, segment: &Segment) {
        let run = if self.traced { Self::run::<true> } else { Self::run::<false> };
        let states = noise.states();
        cohorts.iter_mut().for_each(|cohort| run(self, cohort, states, segment));
    }
}
