//! The page's standing words on what it shows, which follow the method.

use crate::method::Method;

pub fn recursion(method: &Method) -> String {
    let recursion = if method.rule.is_plain() {
        "$θ_n = θ_{n−1} + α_n f(θ_{n−1}, Φ_n)$".into()
    } else {
        format!("$θ_n = θ_{{n−1}} + α_n d_n$ by the rule “{}”,", method.rule.kind().title)
    };
    if method.schedule.is_plain_power_law() {
        format!("{recursion} with $α_n = α_0 n^{{−ρ}}$")
    } else {
        format!("{recursion} with $α_n$ from the schedule “{}”", method.schedule.kind().title)
    }
}

pub fn introduction(method: &Method) -> String {
    let invitation = match method.schedule.power_law() {
        Some(_) => "$ρ$ sets how fast the steps shrink. Drag $ρ$",
        None => "the schedule sets the size $α_n$ of each. Change it",
    };
    let average = if method.average.is_uniform() { "Polyak-Ruppert" } else { "weighted" };
    format!(
        "An estimate $θ$ takes noisy steps towards the answer $θ^*$, and {invitation} and watch the error of the last \
         estimate, and of the {average} average of the estimates. Dashed lines are theory, solid lines the exact truth, \
         dots and thin lines simulation."
    )
}
