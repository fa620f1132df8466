//! Richardson-Romberg extrapolation, which cancels the part of the bias that is in proportion to the step.

use crate::exact::Mode;
use crate::plot::{Axis, Hue};
use crate::simulate::Sampling;
use crate::view::coverage::coverage;
use crate::view::critical;
use crate::view::display::COORDINATE;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "cancel",
    title: "Cancel bias",
    about: "Twice the step gives twice the bias, so $2θ^{PR}(α) − θ^{PR}(2α)$, run on the same noise, has almost none.",
    controls: &[&COORDINATE],
    needs_root: true,
    render,
};

fn render(scene: &Scene) -> Vec<Panel> {
    let sampling = Sampling { extrapolate: true, ..scene.sampling() };
    let claims = scene.claims();
    note_heading_may_fail(scene);
    let mut above = critical::stretches(scene, &scene.schedule().doubled());
    // Steps that end long before the averaging begins do it no harm.
    above.retain(|&[_, last]| last >= scene.burn_in() / 4);
    if let Some(stretch) = critical::in_words(&above, scene.horizon()) {
        scene.note(format!("The doubled step is above the critical one {stretch}, so rare paths can make the extrapolation worse than the plain average."));
    }
    let plot = |id, title, label, statistic| {
        let mut plot = plot_over_n(scene, id, title, Axis::log(label), Average);
        plot.add(claims.as_ref().and_then(|claims| match statistic {
            Mse => claim_over_n(scene, claims, &plot, Claim::Variance, "Optimum (27)", Hue::Variance),
            _ => bias_theory_over_n(scene, claims, &plot),
        }));
        for (estimator, id, name) in [(Average, "average", "Average"), (Extrapolated, "extrapolated", "Extrapolated")] {
            let quantity = Quantity(estimator, statistic);
            let exact = quantity.exact(scene, Mode::Extrapolated);
            plot.add(exact.map(|series| series.named(id, &format!("{name}, exact"))));
            let simulated = quantity.simulated(scene, sampling);
            plot.add(simulated.map(|series| series.named(&format!("{id}-runs"), &format!("{name}, runs"))));
        }
        plot.fit(&[], [3.0, 1.5])
    };
    let bias = plot("bias", "Bias, before and after", "$‖E[θ] − θ^*‖$", Bias);
    let error = plot("error", "Mean squared error, before and after", "$E‖θ − θ^*‖^2$", Mse);
    vec![bias.into(), error.into(), coverage(scene, sampling).full_width().into()]
}
