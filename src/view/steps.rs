//! The two numbers of a schedule that the views vary.

use crate::input::param::{Value, Values};
use crate::method::Schedule;
use crate::method::schedule::{ALPHA0, RHO};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steps {
    pub alpha0: f64,
    pub rho: f64,
}

impl Steps {
    pub fn of(schedule: &Schedule) -> Self {
        Self { alpha0: schedule.setting(&ALPHA0).unwrap_or(1.0), rho: schedule.setting(&RHO).unwrap_or(0.0) }
    }

    pub fn on(self, schedule: &Schedule) -> Schedule {
        let changed = schedule.with(&ALPHA0, self.alpha0).and_then(|changed| changed.with(&RHO, self.rho));
        changed.unwrap_or_else(|_| schedule.clone())
    }

    pub fn plain(self) -> Schedule {
        let mut values = Values::default();
        values.set(RHO.key, Value::Number(self.rho));
        values.set(ALPHA0.key, Value::Number(self.alpha0));
        Schedule::new(&values, 1_000_000_000).expect("a power law is never negative")
    }

    pub fn at(self, n: f64) -> f64 {
        self.alpha0 * n.powf(-self.rho)
    }

    pub fn sum(self, from: u64, to: u64) -> f64 {
        self.plain().sum(from, to)
    }

    pub fn doubled(self) -> Self {
        Self { alpha0: 2.0 * self.alpha0, ..self }
    }

    pub fn mean(self, burn_in: u64, n: u64) -> f64 {
        self.plain().sum(burn_in, n) / crate::math::steps::window(burn_in, n)
    }

    pub fn falls_to(self, alpha: f64) -> f64 {
        if self.alpha0 <= alpha { 0.0 } else { (self.alpha0 / alpha).powf(1.0 / self.rho) }
    }
}
