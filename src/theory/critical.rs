//! The search for the critical step: the least α at which a moment stops shrinking.

use super::second_moment::Examination;
use crate::math::insert_in_order;

/// The step is known once it is between two this close, or once two guesses at it are.
const PRECISION: f64 = 1e-6;

/// The critical step itself has no verdict, so a step that has none is tried again this much smaller.
const NUDGE: f64 = 1e-4;

/// Around a multiple pole, which a defective matrix gives, rounding spoils the verdicts further out. The pole is then
/// extrapolated to, if two ways of doing so agree to this.
const AGREEMENT: f64 = 2e-4;

/// A pole further than this share from a step that had no verdict is not what spoilt it.
const SPOILT: f64 = 0.1;

const MOST_FAILURES: usize = 5;

/// The search walks down from an unstable step, and up from a stable one, by these factors. It walks up with care, since
/// a moment may shrink again at larger steps.
const DOWN: f64 = 8.0;
const UP: f64 = 1.6;

/// Far below any overshoot the moment does not shrink again, and the walk up takes longer strides.
const SWIFTLY_UP: f64 = 3.0;

/// However a step looks, the walk goes up by at least this.
const LEAST_UP: f64 = 1.02;

/// A guess at the pole is followed only if it moves less than this share of the last move, or halving would be quicker.
const CLOSING_IN: f64 = 0.7;

/// The walk aims at this power of the factor that would reach the pole, so as to bracket it.
const PAST_THE_POLE: f64 = 1.1;

/// Where the next step looks unstable, the walk's factor is taken to this power.
const BACKING_OFF: f64 = 0.7;

/// A Jordan block of size k gives the second moment a pole of order 2k − 1.
const POLE_ORDERS: [f64; 4] = [1.0, 3.0, 5.0, 7.0];

/// Enough to walk across the whole range of steps and then halve down to `PRECISION`.
const MOST_TRIALS: usize = 200;

/// What a search knows of a moment.
pub struct StabilityTest<'a> {
    /// A step at which no state overshoots, and one so small that the chain mixes before the error moves.
    pub gentle: f64,
    pub first: f64,
    pub examine: &'a dyn Fn(f64) -> Option<Examination>,
    /// A quick guess. Far above the critical step a large model cannot be examined, so the search keeps away from there.
    pub looks_unstable: &'a dyn Fn(f64) -> bool,
}

/// The critical step; or, if it cannot be located, the largest step that proved stable, which may be 0.
pub fn critical_step(test: &StabilityTest) -> Result<f64, f64> {
    let mut search = Bracket { stable: 0.0, unstable: f64::INFINITY, tried: Vec::new() };
    let mut alpha = test.first;
    let mut last_move = f64::INFINITY;
    let mut failures = 0;
    for _ in 0..MOST_TRIALS {
        // A step below one that has proved stable would teach nothing.
        let nudged = Some(alpha * (1.0 - NUDGE)).filter(|&nudged| nudged > search.stable);
        let examine = |alpha: f64| Some((alpha, (test.examine)(alpha)?));
        let Some((examined, examination)) = examine(alpha).or_else(|| examine(nudged?)) else {
            failures += 1;
            let nearest = search.nearest_to(alpha);
            let pole = multiple_pole(&nearest).filter(|pole| (pole / alpha - 1.0).abs() < SPOILT);
            if pole.is_some() || failures == MOST_FAILURES {
                return pole.ok_or(search.stable);
            }
            // Comes at the spot by halves, from where there was a verdict.
            alpha = (alpha + nearest.first().map_or(0.0, |[known, _]| *known)) / 2.0;
            continue;
        };
        search.record(examined, examination);
        let guess = search.pole().filter(|pole| (search.stable..=search.unstable).contains(pole));
        let distance = |to: f64| (to / alpha).ln().abs();
        if let Some(pole) = guess.filter(|&pole| distance(pole) < PRECISION) {
            return Ok(pole);
        }
        if search.unstable < search.stable * (1.0 + PRECISION) {
            return Ok(search.stable);
        }
        let next = match guess {
            _ if search.unstable.is_infinite() => walk_up(test, search.stable, guess),
            Some(pole) if distance(pole) < CLOSING_IN * last_move => pole,
            _ if search.stable == 0.0 => search.unstable / DOWN,
            _ => (search.stable * search.unstable).sqrt(),
        };
        last_move = distance(next);
        alpha = next;
    }
    Err(search.stable)
}

/// The step to try after `stable`, while none has proved unstable.
fn walk_up(test: &StabilityTest, stable: f64, pole: Option<f64>) -> f64 {
    let stride = if SWIFTLY_UP * stable <= test.gentle { SWIFTLY_UP } else { UP };
    let mut factor = pole.map_or(stride, |pole| (pole / stable).powf(PAST_THE_POLE).min(stride));
    while factor > LEAST_UP && (test.looks_unstable)(stable * factor) {
        factor = factor.powf(BACKING_OFF);
    }
    stable * factor
}

/// Near a pole of order m, size^(−1/m) is a straight line. Takes the order for which the nearest three steps lie on one.
fn multiple_pole(nearest: &[[f64; 2]]) -> Option<f64> {
    let &[first, second, third] = nearest.first_chunk()?;
    let crossings = |order: f64| {
        let height = |[_, size]: [f64; 2]| size.abs().powf(-1.0 / order).copysign(size);
        [second, third].map(|other| first[0] - height(first) * (other[0] - first[0]) / (height(other) - height(first)))
    };
    let misfit = |[near, far]: &[f64; 2]| (far / near - 1.0).abs();
    let fits = POLE_ORDERS.into_iter().map(crossings).filter(|crossings| misfit(crossings) < AGREEMENT);
    fits.min_by(|a, b| misfit(a).total_cmp(&misfit(b))).map(|[near, _]| near)
}

struct Bracket {
    /// The largest step known to shrink the moment, and the least known not to.
    stable: f64,
    unstable: f64,
    /// Each step, with the size that was found.
    tried: Vec<[f64; 2]>,
}

impl Bracket {
    fn record(&mut self, alpha: f64, examination: Examination) {
        if examination.shrinks {
            self.stable = self.stable.max(alpha);
        } else {
            self.unstable = self.unstable.min(alpha);
        }
        self.tried.push([alpha, examination.size]);
    }

    /// The steps that were tried, those nearest to `alpha` first.
    fn nearest_to(&self, alpha: f64) -> Vec<[f64; 2]> {
        let mut sorted = Vec::new();
        for &trial in &self.tried {
            insert_in_order(&mut sorted, ((trial[0] - alpha).abs(), trial), |(distance, _)| *distance);
        }
        sorted.into_iter().map(|(_, trial)| trial).collect()
    }

    /// Where a + b/(pole − α), through the last three sizes, becomes infinite.
    fn pole(&self) -> Option<f64> {
        let &[[x0, y0], [x1, y1], [x2, y2]] = self.tried.last_chunk()?;
        let ratio = (y2 - y1) * (x1 - x0) / ((y1 - y0) * (x2 - x1));
        Some(x2 + (x2 - x0) / (ratio - 1.0))
    }
}
