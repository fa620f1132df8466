//! TD learning, whose matrices have rank one: a step is a scalar product and a scaled sum.

use super::{Cohort, GROUP, Kernel, Noise, pack};
use crate::math::vector::{both, swapped};
use crate::model::family::temporal;
use crate::problem::Problem;
use crate::unrolled;
use std::ops::Range;
use wide::f64x2;

struct Transition<const P: usize> {
    /// The temporal difference is `at_root` plus the product of `gradient` and the error.
    gradient: [f64x2; P],
    features: [f64x2; P],
    at_root: f64x2,
    /// λγ.
    fading: f64x2,
}

pub struct Temporal<const P: usize> {
    transitions: Vec<Transition<P>>,
    traced: bool,
}

impl<const P: usize> Temporal<P> {
    pub fn new(problem: &Problem, model: &temporal::Temporal) -> Self {
        let packed = |values: &[f64]| {
            let mut vectors = [f64x2::ZERO; P];
            pack(&mut vectors, values);
            vectors
        };
        let transition = |(state, t): (usize, &temporal::Transition)| Transition {
            gradient: packed(&model.gradient(state)),
            features: packed(&model.features[t.from]),
            at_root: [model.difference(&problem.theta_star, state), 0.0].into(),
            fading: both(model.lambda * t.discount),
        };
        Self { transitions: model.transitions.iter().enumerate().map(transition).collect(), traced: model.lambda > 0.0 }
    }

    #[inline(never)]
    fn run<const TRACED: bool>(&self, cohort: &mut Cohort, states: &[[u32; GROUP]], span: Range<usize>) {
        let records = cohort.records.as_chunks_mut::<P>().0.as_chunks_mut::<3>().0;
        for (&alpha, states) in cohort.alphas[span.clone()].iter().zip(&states[span]) {
            for ([error, sum, trace], &state) in records.iter_mut().zip(states) {
                let (transition, now) = (&self.transitions[state as usize], *error);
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

impl<const P: usize> Kernel for Temporal<P> {
    fn step_time(&self) -> f64 {
        0.8 + 0.7 * P as f64
    }

    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, span: Range<usize>) {
        let (run, states) = (if self.traced { Self::run::<true> } else { Self::run::<false> }, noise.states());
        cohorts.iter_mut().for_each(|cohort| run(self, cohort, states, span.clone()));
    }
}
