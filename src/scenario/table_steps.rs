//! The steps for a table, where the user has not chosen them. No one α₀ and ρ suit every table.

use crate::input::Checked;
use crate::input::param::{Value, Values};
use crate::math::{significant, sums::power_sum};
use crate::method::Rule;
use crate::method::rule::Divisor;
use crate::method::schedule::{ALPHA0, LEAST_STEP, MOST_STEP, RHO};
use crate::model::family::regression::Solution;

/// A tenth of a table's usual horizon. The actual one is not used, so that ρ stays put while N moves.
const STEPS: u64 = 10_000;

/// Over so many steps, the start must shrink by this many factors of e, even in the flattest direction of the loss.
const FORGETTING: f64 = 2.0;

/// The first that forgets the start is taken, and otherwise a constant step.
const RHOS: [f64; 6] = [0.6, 0.5, 0.4, 0.3, 0.2, 0.1];

/// Sets α₀ unless it was given, and with it ρ. A given α₀ leaves ρ at its default, as for any model.
pub fn choose(solution: &Solution, given: &Values, values: &mut Values) -> Checked<()> {
    if given.get(&ALPHA0).is_some() {
        return Ok(());
    }
    let rule = Rule::new(values)?;
    let plain = solution.usual_step;
    // Dividing by the slope gives every direction the rate 1, and a row a squared length of about the dimension.
    let whitened = significant(0.5 / (solution.root.len() + 2) as f64, 1);
    let alpha0 = match rule.divisor() {
        Divisor::Nothing => plain * (1.0 - rule.carry()),
        Divisor::FieldSize if solution.first_field > 0.0 => plain * solution.first_field,
        Divisor::FieldSize => plain,
        Divisor::TrueSlope | Divisor::SampledSlope => whitened,
    };
    values.set(&ALPHA0, Value::Number(significant(alpha0, 1).clamp(LEAST_STEP, MOST_STEP)));
    if given.get(&RHO).is_none() {
        let first_shrink = if rule.divisor().is_slope() { whitened } else { plain * solution.least_curvature };
        let forgets = |rho: &f64| first_shrink * power_sum(1.0, STEPS, -rho, 1.0) >= FORGETTING;
        values.set(&RHO, RHO.read(&RHOS.into_iter().find(forgets).unwrap_or(0.0).into())?);
    }
    Ok(())
}

/// Someone who changes α₀ expects ρ to stay. So one that was chosen with the `earlier` α₀ now counts as given.
pub fn keep_rho(earlier: &super::Scenario, given: &mut Values) {
    let was_chosen = earlier.model.table_fit().is_some() && earlier.given.get(&ALPHA0).is_none();
    let is_left = earlier.given.get(&RHO).is_none() && given.get(&RHO).is_none() && given.get(&ALPHA0).is_some();
    if let Some(rho) = earlier.values.get(&RHO).filter(|_| was_chosen && is_left) {
        given.set(&RHO, rho.clone());
    }
}
