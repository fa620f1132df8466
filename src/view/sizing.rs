//! Buttons that mend the size of the steps, where the usual one does not suit the schedule or the rule.

use super::critical::last_above;
use super::quantity::setting_label;
use super::scene::Scene;
use crate::math::significant;
use crate::method::schedule::{ALPHA0, RHO};

pub fn offer_steps(scene: &Scene) {
    if offer_stable_size(scene).is_none() {
        offer_plain_pace(scene);
    }
    offer_one_over_n(scene);
}

/// The usual α₀ is chosen for the plain rule under a power law, which soon falls below the critical step. It is far too
/// large for a schedule that does not, and for momentum.
fn offer_stable_size(scene: &Scene) -> Option<()> {
    /// The largest step, as a share of the critical one. A power law takes it only once.
    const LASTING_SHARE: f64 = 0.1;
    const PASSING_SHARE: f64 = 0.6;
    let schedule = scene.schedule();
    let law = schedule.power_law();
    let first_harmful = if law.is_some() && scene.rule().carry() > 0.0 { 1 } else { scene.burn_in().max(1) };
    if law.is_some() && scene.rule().is_plain() || last_above(scene, schedule) < first_harmful {
        return None;
    }
    let largest = schedule.steady_stretches(scene.horizon()).iter().map(|steady| steady.largest).fold(0.0, f64::max);
    let share = if law.is_some_and(|law| law.rho > 0.0) { PASSING_SHARE } else { LASTING_SHARE };
    let param = schedule.size_setting();
    let size = significant(schedule.setting(param)? * share * scene.critical()? / largest, 1);
    // Under a cap, or in a formula, the steps need not be in proportion to the size.
    schedule.with(param, size).ok().filter(|smaller| last_above(scene, smaller) == 0)?;
    scene.offer_remedy(format!("Make the steps stable: {}", setting_label(param, size)), vec![param.set_to(size)]);
    Some(())
}

/// Momentum lengthens every step. While α₀ is still the model's own, offers to undo that. A table's allows for it.
fn offer_plain_pace(scene: &Scene) -> Option<()> {
    let carry = scene.rule().carry();
    let is_models_own = scene.scenario.given.get(&ALPHA0).is_none() && scene.scenario.model.table_fit().is_none();
    let own = scene.schedule().setting(&ALPHA0).filter(|_| carry > 0.0 && is_models_own)?;
    let size = significant(own * (1.0 - carry), 2);
    let label = format!("Move at the plain rule’s pace: {}", setting_label(&ALPHA0, size));
    scene.offer_remedy(label, vec![ALPHA0.set_to(size)]);
    Some(())
}

/// A rule that divides by the slope is meant for steps of 1/n.
fn offer_one_over_n(scene: &Scene) -> Option<()> {
    let law = scene.schedule().power_law().filter(|_| scene.rule().divisor().is_slope())?;
    if [Some(law.rho), scene.schedule().setting(&ALPHA0)] != [Some(1.0); 2] {
        scene.offer("Take this rule’s usual steps: $ρ = 1$, $α_0 = 1$", vec![RHO.set_to(1.0), ALPHA0.set_to(1.0)]);
    }
    Some(())
}
