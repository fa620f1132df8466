//! The model card: what the theory needs to know of a model, and the advice that follows.

use crate::input::array::Array;
use crate::input::number::{rounded, short, short_from_log};
use crate::input::param::{Param, Value};
use crate::math::{norm, trace};
use crate::method::{self, average::BURN_IN, rule::Divisor};
use crate::problem::Reference;
use crate::scenario::general::{GENERAL, MODEL, THETA0};
use crate::theory::{Accuracy, Assumption, Limits, NoiseClass, tails::Growth};
use crate::view::{Card, Fact, Panel, View, critical, scene::Scene};

pub static VIEW: View = View {
    id: "model",
    title: "Model",
    about: "What the theory needs to know about this model, computed from its definition.",
    controls: &[],
    needs_root: false,
    render,
};

fn fact(label: &str, text: impl Into<String>) -> Fact {
    Fact { label: label.into(), text: text.into(), numbers: Vec::new() }
}

fn numbers(label: &str, rows: &[Vec<f64>]) -> Fact {
    Fact { numbers: rows.to_vec(), ..fact(label, "") }
}

fn render(scene: &Scene) -> Vec<Panel> {
    offer_copy(scene);
    let cards = [
        ("Advice", advice(scene)),
        ("Assumptions", assumptions(scene)),
        ("Dynamics", dynamics(scene)),
        ("Noise and its effects", noise(scene)),
    ];
    cards.map(|(title, facts)| Panel::Card(Card { title: title.into(), facts })).into()
}

fn offer_copy(scene: &Scene) {
    let scenario = &scene.scenario;
    if scenario.spec.is_editable() {
        return;
    }
    let Some(own) = scenario.model.editable() else {
        return scene.note("None of the editable models can express this one with these settings.");
    };
    // The copy is another model, so it would start from that one's defaults. The usual burn-in follows the horizon.
    let general = GENERAL.into_iter().chain(method::params()).filter(|param| param.key != MODEL.key);
    let is_usual_burn_in = |param: &Param| param.key == BURN_IN.key && scenario.given.get(param).is_none();
    let general = general.filter(|param| scenario.reads(param) && !is_usual_burn_in(param));
    let general = general.filter_map(|param| Some((param.key, scenario.values.get(param)?.clone())));
    let start = scenario.model.start().filter(|_| scenario.values.get(&THETA0).is_none());
    let general = general.chain(start.map(|start| (THETA0.key, Value::Array(Array::vector(start)))));
    scene.offer(
        "Edit a copy of this model",
        own.into_iter().chain(general).map(|(key, value)| (key.into(), value.to_text().into())).collect(),
    );
}

fn dynamics(scene: &Scene) -> Vec<Fact> {
    let theory = &scene.theory;
    let complex = |&[re, im]: &[f64; 2]| {
        if im == 0.0 {
            rounded(re, 4)
        } else {
            format!("{} {} {}i", rounded(re, 4), if im < 0.0 { '−' } else { '+' }, rounded(im.abs(), 4))
        }
    };
    let critical = match &scene.tails {
        None => "Being computed…".into(),
        Some(Err(why)) => why.clone(),
        Some(Ok(tails)) if tails.second.critical == 0.0 => "None: the mean square shrinks at no step size.".into(),
        Some(Ok(tails)) if !tails.second.is_located => {
            format!("Above {}. It could not be located more closely.", rounded(tails.second.critical, 4))
        }
        Some(Ok(tails)) => {
            let fourth =
                tails.fourth.as_ref().and_then(Growth::located).map_or(String::new(), |critical| {
                    format!(" The fourth moment grows above {}.", rounded(critical, 3))
                });
            format!(
                "{}. Above it the mean square grows{}.{fourth}",
                rounded(tails.second.critical, 4),
                if scene.is_linear() { "" } else { " near $θ^*$" }
            )
        }
    };
    let mut facts = Vec::new();
    let reference = std::slice::from_ref(&theory.theta_star);
    if scene.scenario.model.table_fit().is_some() {
        let names: Vec<_> = (0..theory.theta_star.len()).map(|i| scene.coordinate_name(i)).collect();
        facts.push(fact("Coordinates", names.join(", ")));
    }
    facts.push(match theory.reference {
        Reference::Root => numbers("Root $θ^*$", reference),
        Reference::OneOfMany => numbers("Errors are measured from", reference),
        Reference::Hint => fact("Root $θ^*$", "None was found."),
    });
    facts.extend(theory.accuracy.map(accuracy));
    if let Some(a_star) = &theory.a_star {
        facts.extend([
            numbers("Slope $A^*$", a_star),
            fact("Its eigenvalues", theory.eigenvalues.iter().map(complex).collect::<Vec<_>>().join(", ")),
            fact("Critical step", critical),
        ]);
    } else if let Some(why) = theory.no_slope {
        facts.push(fact("Slope $A^*$", format!("None: {}.", why.cause())));
    }
    facts.push(fact("Spectral gap", theory.spectral_gap.map_or("Could not be found.".into(), |gap| rounded(gap, 4))));
    facts
}

fn accuracy(Accuracy { theta_star, limits }: Accuracy) -> Fact {
    let at_most = |error: f64| short_from_log(error.log10().ceil());
    let of_root = match theta_star {
        f64::INFINITY => "a coarser rule finds no root, so $θ^*$ may be far off".into(),
        error => format!("$θ^*$ is known to {}", at_most(error)),
    };
    let of_limits =
        limits.map_or(String::new(), |error| format!(", and the limits to {} of their size", at_most(error)));
    fact("Accuracy", format!("Means over $z$ are numerical integrals: {of_root}{of_limits}."))
}

fn noise(scene: &Scene) -> Vec<Fact> {
    let class = match scene.theory.noise_class {
        NoiseClass::MartingaleDifference => "MD: the past says nothing about the next noise.",
        NoiseClass::Additive => "AD: it has memory, but does not depend on $θ$.",
        NoiseClass::Multiplicative => "MU: it has memory, and depends on $θ$.",
    };
    let mut facts = vec![fact("Class", class)];
    if let Ok(optimum) = scene.theory.optimal_covariance() {
        facts.extend([numbers("Optimal covariance $Σ^{PR}$", optimum), fact("Its trace", rounded(trace(optimum), 4))]);
    }
    match &scene.theory.limits {
        Ok(limits) => {
            let vectors = [
                ("Drift $Ῡ^*$", &limits.upsilon),
                ("Bias per unit step", &limits.bias_per_step),
                ("…from memory", &limits.bias_memory),
                ("…from curvature", &limits.bias_curvature),
            ];
            facts.extend(vectors.map(|(label, vector)| numbers(label, std::slice::from_ref(vector))));
        }
        Err(why) => facts.push(fact("No limits", why)),
    }
    facts
}

fn assumptions(scene: &Scene) -> Vec<Fact> {
    let all = [Assumption::on_steps(scene.schedule())].into_iter().chain(scene.theory.assumptions.iter().cloned());
    let of_rule = "The paper’s theorems are about the plain rule. The critical step, the drift and the bias on this page are those of the chosen one.";
    let of_rule = if scene.rule().is_linear() { of_rule } else { "The paper’s theorems are about the plain rule." };
    let rule = (!scene.rule().is_plain()).then(|| fact("The rule differs", of_rule));
    let numbered = |Assumption { number, verdict, reason }| fact(&format!("(A{number}) {}", verdict.word()), reason);
    rule.into_iter().chain(all.map(numbered)).collect()
}

/// What the size of the step means under the rule.
fn on_rule(scene: &Scene) -> Option<Fact> {
    let rule = scene.rule();
    let text = match rule.divisor() {
        Divisor::Nothing if rule.carry() == 0.0 => return None,
        Divisor::Nothing => {
            format!("A small step moves $θ$ as far as a plain one {} times its size.", short(1.0 / (1.0 - rule.carry())))
        }
        Divisor::TrueSlope | Divisor::SampledSlope => {
            "Dividing by the slope makes every direction as quick as any other. The usual step is then $1/n$, without averaging.".into()
        }
        Divisor::FieldSize => "The step is a distance: each coordinate moves by up to about $α_n$, whatever the size of $f$.".into(),
    };
    Some(fact("On the rule", text))
}

fn advice(scene: &Scene) -> Vec<Fact> {
    let Ok(Limits { bias_per_step, bias_memory, .. }) = &scene.theory.limits else {
        let subject = if scene.rule().is_linear() { "model" } else { "rule" };
        let text =
            format!("The theory does not apply to this {subject}, so it gives no advice. The simulation still runs.");
        return on_rule(scene).into_iter().chain([fact("On $ρ$", text)]).collect();
    };
    let rho = match (norm(bias_per_step) > 0.0, norm(bias_memory) > 0.0) {
        (true, _) if scene.passes().is_some() => {
            "Each pass’s noise adds up to zero, so what lasts is a bias in proportion to the step. The larger $ρ$ is, the sooner that falls, as long as the steps still forget the start."
        }
        (false, _) => {
            "The average has no bias in proportion to the step, so any $ρ$ between 0 and 1 is optimal in the end. A small one forgets the start sooner."
        }
        (true, true) => {
            "Keep $ρ$ above ½: the noise’s memory leaves a bias in proportion to the step, which otherwise outlasts the variance."
        }
        (true, false) => {
            "Keep $ρ$ above ½. The noise alone would allow less, but curvature leaves a bias in proportion to the step."
        }
    };
    let mut facts = vec![
        fact("On $ρ$", format!("{rho} That is for long runs; “Choose a step” finds the best for this $N$.")),
        fact(
            "At $ρ = 1$",
            format!(
                "Take $α_0$ above {}, or the error falls more slowly than $1/n$.",
                short(0.5 / scene.theory.slowest_rate())
            ),
        ),
    ];
    facts.extend(on_rule(scene));
    if let Some(critical) = scene.critical().filter(|&critical| critical > 0.0) {
        let state = match critical::in_words(&critical::stretches(scene, scene.schedule()), scene.horizon()) {
            Some(stretch) => format!("With these settings it is above {stretch}."),
            None => "With these settings it is always below.".into(),
        };
        facts.push(fact(
            "On $α_0$ and $N_0$",
            format!("Let the step fall below {} well before averaging begins. {state}", short(critical)),
        ));
    }
    facts
}
