//! What holds for a schedule over whole stretches of steps. There may be 10⁹ of them, so each is proved by halving spans.

use super::{KIND, MOST_STEP, Schedule};
use crate::input::number::{count, short};
use crate::input::{Checked, InputError};
use crate::math::span::Span;
use crate::math::sums::{FEWEST_TERMS, smooth_sum};

/// A stretch is smooth if, on a disc this many times as wide, α strays by at most this many times its largest value.
/// A bump of a millionth is then wider than the gaps between a leap's nodes.
const DISC: f64 = 2.0;
const STRAYING: f64 = 8.0;

/// A wider disc, on which a sum by quadrature is good to about 10⁻¹⁰.
const DISC_FOR_SUMS: f64 = 3.5;

/// The most spans looked at to check a schedule, and to answer any other question.
const MOST_CHECKED: usize = 250_000;
const MOST_SPANS: usize = 4000;

/// A step this far below zero, as a share of the schedule's usual size, is a zero that was rounded.
const ROUNDING: f64 = 1e-13;

/// Steps over which α hardly changes.
pub struct Steady {
    pub first: u64,
    pub last: u64,
    /// α in the middle, and a bound on it.
    pub usual: f64,
    pub largest: f64,
}

fn span(first: u64, last: u64, disc: f64) -> Span {
    Span::between(first as f64, last as f64, disc * (last - first) as f64 / 2.0)
}

/// Takes stretches of steps in order, and halves each one for which `settle` returns false.
fn halve(first: u64, last: u64, settle: &mut dyn FnMut(u64, u64) -> bool) {
    if !settle(first, last) && first < last {
        let middle = first + (last - first) / 2;
        halve(first, middle, settle);
        halve(middle + 1, last, settle);
    }
}

impl Schedule {
    /// Refuses a step that is negative or undefined, naming the first.
    pub(super) fn checked(self) -> Checked<Self> {
        let shape = &self.shape.built;
        let usual = || [1, self.horizon().div_ceil(2)].map(|n| shape.at(n as f64)).into_iter().fold(0.0, f64::max);
        let mut fault = None;
        let mut spans = 0;
        halve(1, self.horizon(), &mut |first, last| {
            spans += 1;
            if fault.is_some() {
                return true;
            }
            let at = || format!("at n = {}", count(first as f64));
            if first == last {
                fault = match shape.at(first as f64) {
                    size if !size.is_finite() => Some(format!("the step is undefined {}", at())),
                    size if size < -ROUNDING * usual() => {
                        Some(format!("the step is negative {}: {}", at(), short(size)))
                    }
                    size if size > MOST_STEP => {
                        Some(format!("the step is above the limit of {} {}", short(MOST_STEP), at()))
                    }
                    _ => None,
                };
            } else if spans > MOST_CHECKED {
                fault = Some(format!(
                    "the step could not be shown to stay positive beyond n = {}; put it in max(0, …)",
                    count(first as f64)
                ));
            }
            let sizes = shape.over(span(first, last, 0.0));
            sizes.low >= 0.0 && sizes.high <= MOST_STEP
        });
        match fault {
            Some(cause) => Err(InputError::new(self.kind().params.first().unwrap_or(&KIND).key, cause)),
            None => Ok(self),
        }
    }

    fn is_smooth(&self, first: u64, last: u64, disc: f64) -> bool {
        let sizes = self.over(span(first, last, disc));
        first == last
            || sizes.reach <= STRAYING * sizes.high.min(self.at(first as f64).max(self.at(last as f64)) * STRAYING)
    }

    /// The last step, up to `limit`, such that α has no kink, drop or hidden bump from step `first` to there.
    pub fn smooth_until(&self, first: u64, limit: u64) -> u64 {
        self.smooth_on_discs_until(first, limit, DISC)
    }

    fn smooth_on_discs_until(&self, first: u64, limit: u64, disc: f64) -> u64 {
        if limit <= first || self.is_smooth(first, limit, disc) {
            return limit.max(first);
        }
        let mut smooth = first;
        let mut rough = limit;
        while smooth + 1 < rough {
            let middle = smooth + (rough - smooth) / 2;
            *if self.is_smooth(first, middle, disc) { &mut smooth } else { &mut rough } = middle;
        }
        smooth
    }

    /// Σ αₖ over `from ≤ k ≤ to`. θ₀ takes no step. Past some thousands of kinks, the rest is estimated from a sample.
    pub fn sum(&self, from: u64, to: u64) -> f64 {
        let mut first = from.max(1);
        let mut total = 0.0;
        for _ in 0..MOST_SPANS {
            if first > to {
                return total;
            }
            if let Some(law) = self.power_law_from(first) {
                return total + law.sum(first, to);
            }
            // A few terms are simply added, whatever lies among them.
            let few = to.min(first + FEWEST_TERMS - 1);
            let is_rough = !self.is_smooth(first, few, DISC_FOR_SUMS);
            let last = if is_rough { few } else { self.smooth_on_discs_until(first, to, DISC_FOR_SUMS) };
            total += smooth_sum(first, last, &|n| self.at(n));
            first = last + 1;
        }
        // Multiples of the golden ratio spread evenly, and fall in with no period.
        let left = (to + 1 - first) as f64;
        let sample = (0..MOST_SPANS)
            .map(|k| self.at(first as f64 + (left * (k as f64 * 0.618_033_988_749_895).fract()).floor()));
        total + if left > 0.0 { sample.sum::<f64>() * left / MOST_SPANS as f64 } else { 0.0 }
    }

    /// The first and last step of each stretch on which α is above `level`. If it crosses thousands of times, the later
    /// crossings are taken as one stretch.
    pub fn above(&self, level: f64) -> Vec<[u64; 2]> {
        let mut stretches: Vec<[u64; 2]> = Vec::new();
        let mut spans = 0;
        halve(1, self.horizon(), &mut |first, last| {
            spans += 1;
            let sizes = self.over(span(first, last, 0.0));
            let is_above = if first == last { self.at(first as f64) > level } else { sizes.low > level };
            if sizes.high <= level {
                return true;
            }
            if !is_above && (first == last || spans <= MOST_SPANS) {
                return false;
            }
            match stretches.last_mut() {
                Some([_, end]) if *end + 1 == first => *end = last,
                _ => stretches.push([first, last]),
            }
            true
        });
        stretches
    }

    /// The steps up to `end`, in stretches on which α changes by a fifth at most. Where that would take thousands of
    /// them, they are longer, and `largest` tells.
    pub fn steady_stretches(&self, end: u64) -> Vec<Steady> {
        const STEADY: f64 = 1.2;
        /// However α wavers, a stretch need not be shorter than this share of the steps before it.
        const FINEST: u64 = 64;
        const MOST_FINE: usize = 500;
        let mut stretches = Vec::new();
        halve(1, end.max(1), &mut |first, last| {
            let sizes = self.over(span(first, last, 0.0));
            let is_fine_enough = stretches.len() > MOST_FINE && (last - first) * FINEST <= first;
            let is_settled = first == last || sizes.high <= STEADY * sizes.low.max(0.0) || is_fine_enough;
            if is_settled {
                let usual = self.at(((first + last) / 2) as f64);
                let largest = if first == last { usual } else { sizes.high.min(MOST_STEP) };
                stretches.push(Steady { first, last, usual, largest });
            }
            is_settled
        });
        stretches
    }
}
