//! Axes and their ticks. A logarithmic axis is a linear one over log₁₀ values, so that it can reach 10⁵⁰⁰⁰.

use crate::input::number::{power_of_ten, rounded, short_from_log};
use crate::math::significant;

/// The significant digits that a double always holds.
const MOST_DIGITS: usize = 15;

/// A range narrower than this share of its ends is only rounding.
const NARROWEST: f64 = 1e-13;

/// A range narrower than this share of its ends has tick labels too long for the margin.
const NARROW: f64 = 1e-4;

/// Values up to 10 to this power, and differences between them, fit in a double.
const MOST_DECADES: f64 = 300.0;

/// A tick that misses an end of its axis by this share of a step does so only by rounding.
const SLACK: f64 = 1e-9;

/// Ends the search where steps are too small to move a tick.
const MOST_TICKS: i32 = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// Text with formulas.
    pub label: String,
    pub log: bool,
    pub range: [f64; 2],
}

impl Default for Axis {
    fn default() -> Self {
        Self { label: String::new(), log: false, range: [0.0, 1.0] }
    }
}

/// The least and greatest of the values that can be drawn.
pub fn extent(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let [low, high] = values
        .filter(|value| value.abs() < 1e300)
        .fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]);
    (low <= high).then_some([low, high])
}

/// The least of 1, 2 and 5 times a power of ten that is at least `size`.
fn round_step(size: f64) -> f64 {
    let unit = 10f64.powf(size.log10().floor());
    unit * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= size).unwrap_or(10.0)
}

impl Axis {
    pub fn linear(label: &str) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub fn log(label: &str) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// A range with no width is opened up, in proportion to its value.
    pub fn over(self, low: f64, high: f64) -> Self {
        let room = match low.abs() {
            size if high - low > NARROWEST * size => 0.0,
            size if self.log || size == 0.0 => 0.5,
            size => 0.5 * size,
        };
        Self { range: [low - room, high + room], ..self }
    }

    /// Sets a round range that holds `extent`.
    pub fn cover(&mut self, extent: Option<[f64; 2]>) {
        let [low, high] = extent.unwrap_or([-1.0, 1.0]);
        let [low, high] = self.clone().over(low, high).range;
        let step = round_step((high - low) / 20.0).max(if self.log { 0.5 } else { 1e-300 });
        self.range = [((low / step) - 0.1).floor() * step, ((high / step) + 0.1).ceil() * step];
    }

    /// Covers the values with a linear range.
    pub fn covering(mut self, values: impl Iterator<Item = f64>) -> Self {
        self.cover(extent(values));
        self
    }

    /// A coordinate, as the value that it stands for: to three digits, or as many as place it within 1% of the range.
    pub fn show(&self, coordinate: f64) -> String {
        let [low, high] = self.range;
        // A logarithmic range is already relative to the value.
        let size = if self.log { 1.0 } else { coordinate.abs().min(low.abs().max(high.abs())) };
        let last_place = ((high - low) / 50.0).log10().floor();
        let digits = (size.log10().floor() - last_place + 1.0).max(3.0) as usize;
        if self.log && (digits == 3 || coordinate.abs() > MOST_DECADES) {
            short_from_log(coordinate)
        } else {
            rounded(self.value(coordinate), digits.min(MOST_DIGITS))
        }
    }

    /// The axis as it is labelled, and the value at its zero. A narrow range far from zero is counted from a round
    /// value within it, which the label names.
    pub fn recentred(&self) -> (Self, f64) {
        let [low, high] = self.range;
        if self.log || high - low >= NARROW * low.abs() {
            return (self.clone(), 0.0);
        }
        let middle = low.midpoint(high);
        let mut roundest_first = (1..=MOST_DIGITS).map(|digits| significant(middle, digits));
        let origin = roundest_first.find(|origin| (low..=high).contains(origin)).unwrap_or(middle);
        let sign = if origin < 0.0 { '+' } else { '−' };
        let label = format!("{} {sign} {}", self.label, rounded(origin.abs(), MOST_DIGITS));
        (Self { label, log: false, range: [low - origin, high - origin] }, origin)
    }

    pub fn value(&self, coordinate: f64) -> f64 {
        if self.log { 10f64.powf(coordinate) } else { coordinate }
    }

    /// Up to about `most` ticks, with their labels.
    pub fn ticks(&self, most: f64) -> Vec<(f64, String)> {
        let [low, high] = self.range;
        let multiples = |step: f64, low: f64, high: f64| {
            (0..MOST_TICKS)
                .map(move |k| ((low / step - SLACK).ceil() + f64::from(k)) * step)
                .take_while(move |tick| *tick <= high + SLACK * step)
        };
        let step = round_step((high - low) / most.max(2.0));
        if !self.log {
            let digits = ((low.abs().max(high.abs()) / step).log10() + 2.0).clamp(2.0, MOST_DIGITS as f64) as usize;
            return multiples(step, low, high).map(|tick| (tick, rounded(tick, digits))).collect();
        }
        // So little of a decade may hold none of 1, 2 and 5.
        if high - low < 0.5 && low.abs() < MOST_DECADES {
            let values = Self { range: self.range.map(|end| self.value(end)), ..Self::default() };
            return values.ticks(most).into_iter().map(|(tick, label)| (tick.log10(), label)).collect();
        }
        let decades = if step == 5.0 && (high - low) / 3.0 <= most { 3.0 } else { step.max(1.0) };
        // From 0.001 to 10,000 every power of ten is short when written out.
        let is_written_out = low >= -3.01 && high <= 4.01 && decades == 1.0;
        let has_room_for_thirds = (high - low) * 3.0 <= most.min(8.0) && high < 6.0 && low > -3.5;
        let may_have_one_decade = high - low < 1.5;
        if has_room_for_thirds || may_have_one_decade {
            let fine = multiples(1.0, low - 1.0, high)
                .flat_map(|decade| [1.0, 2.0, 5.0].map(|factor: f64| decade + factor.log10()));
            return fine
                .filter(|tick| (low - SLACK..=high + SLACK).contains(tick))
                .map(|tick| (tick, short_from_log(tick)))
                .collect();
        }
        let label = |tick: f64| {
            let is_one_or_ten = tick == 0.0 || tick == 1.0;
            if is_written_out || is_one_or_ten { short_from_log(tick) } else { power_of_ten(tick as i64) }
        };
        multiples(decades, low, high).map(|tick| (tick, label(tick))).collect()
    }
}
