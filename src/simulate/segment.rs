//! Some consecutive steps of a round, with the weights that the average gives their iterates.
//!
//! A run keeps sₙ = Σ (wₖ/wₙ)θₖ, which cannot overflow however the weights grow. A kernel may update it a step at a
//! time, sₙ = fade·sₙ₋₁ + θₙ, or for the whole segment, s = carry·s + Σ weight·θ.

use crate::math::steps::ROUND;
use crate::method::Average;
use std::ops::Range;

pub struct Segment {
    /// Places in the round. Place 0 is step `before` + 1.
    pub steps: Range<usize>,
    before: u64,
    /// Whether every fade and weight is 1, which the fast paths need not multiply by.
    pub is_uniform: bool,
    /// At each place, wₙ₋₁/wₙ.
    pub fades: [f64; ROUND],
    /// At each place, its weight over that of the segment's last step.
    pub weights: [f64; ROUND],
    /// The same for the step before the segment.
    pub carry: f64,
}

impl Segment {
    /// Steps up to the burn-in count equally, since their sum will be discarded.
    pub fn new(average: &Average, before: u64, steps: Range<usize>) -> Self {
        let is_uniform = average.is_uniform() || before + steps.end as u64 <= average.burn_in;
        let mut segment = Self { steps, before, is_uniform, fades: [1.0; ROUND], weights: [1.0; ROUND], carry: 1.0 };
        if !is_uniform {
            segment.weigh(average);
        }
        segment
    }

    fn weigh(&mut self, average: &Average) {
        for place in self.steps.clone().rev() {
            let n = self.n(place);
            if n > average.burn_in {
                self.fades[place] = average.log_ratio((n - 1) as f64, n as f64).exp();
            }
            self.weights[place] = self.carry;
            self.carry *= self.fades[place];
        }
    }

    /// The number of the step at a place.
    pub fn n(&self, place: usize) -> u64 {
        self.before + 1 + place as u64
    }

    pub fn total_weight(&self) -> f64 {
        if self.is_uniform { self.steps.len() as f64 } else { self.weights[self.steps.clone()].iter().sum() }
    }
}
