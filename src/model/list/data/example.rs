//! The table that the model opens on: made-up days at a bicycle hire, in the calendar's order.
//!
//! The weather has seasons and spells, so one row says much about the next. Hires level off in the heat, which a straight
//! line misses by the same sign for weeks on end. Together those bias a fit that takes the rows in order.

use crate::math::random::Stream;
use crate::model::family::regression::Loss;
use std::f64::consts::TAU;

const DAYS: usize = 240;
const SEED: u64 = 13;

/// A day feels busy from about this many hires, give or take so many.
const BUSY: f64 = 54.0;
const BUSY_SPREAD: f64 = 22.0;

/// The last column is the number of hires or, for the logistic loss, whether the day was busy.
pub fn text(loss: Loss) -> String {
    let is_logistic = loss == Loss::Logistic;
    let mut text = format!("temperature,rain,wind,weekend,{}\n", if is_logistic { "busy" } else { "hires" });
    let mut stream = Stream::new(SEED, 0);
    let mut warm_spell = 0.0;
    let mut storm = 0.0;
    for day in 0..DAYS {
        warm_spell = 0.7 * warm_spell + 1.8 * stream.normal();
        storm = 0.6 * storm + 0.8 * stream.normal();
        let temperature = 14.0 - 10.0 * (TAU * day as f64 / 365.0).cos() + warm_spell;
        let rain = (3.0 * storm + 2.0 * stream.normal()).max(0.0);
        let wind = (14.0 + 3.0 * storm + 4.0 * stream.normal()).max(1.0);
        let weekend = u8::from(day % 7 >= 5);
        let of_weather = 75.0 - 0.13 * (temperature - 22.0).powi(2) - 2.5 * rain - 0.8 * wind;
        let hires = (of_weather + 12.0 * f64::from(weekend) + 7.0 * stream.normal()).max(0.0).round();
        let is_busy = hires >= BUSY + BUSY_SPREAD * stream.normal();
        let target = if is_logistic { f64::from(is_busy) } else { hires };
        text += &format!("{temperature:.1},{rain:.1},{wind:.0},{weekend},{target}\n");
    }
    text
}
