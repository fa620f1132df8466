//! Richardson-Romberg extrapolation, which cancels the part of the bias that is in proportion to the step.

use crate::exact::Mode;
use crate::input::number::short;
use crate::plot::{Axis, Hue, Series};
use crate::simulate::Sampling;
use crate::view::claims::Claims;
use crate::view::coverage::coverage;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{Panel, View, study::Study};

pub static VIEW: View = View {
    id: "cancel",
    title: "Cancel bias",
    about: "Twice the step gives twice the bias, so $2θ^{PR}(α) − θ^{PR}(2α)$, run on the same noise, has almost none.",
    controls: &["coordinate"],
    needs_root: true,
    render,
};

fn render(study: &Study) -> Vec<Panel> {
    let sampling = Sampling { extrapolate: true, ..study.sampling() };
    let (claims, exact, runs) = (Claims::of(study), study.exact(Mode::Extrapolated), study.runs(sampling));
    if let Some(until) = study
        .critical()
        .map(|critical| study.steps.doubled().falls_to(critical))
        .filter(|&until| until > study.setup.average.burn_in as f64 / 4.0)
    {
        let stretch = if until < study.horizon() as f64 {
            format!("until step {}", short(until.ceil()))
        } else {
            "throughout".into()
        };
        study.note(format!("The doubled step is above the critical one {stretch}, so rare paths can make the extrapolation worse than the plain average."));
    }
    let plot = |id, title, label, statistic| {
        let mut plot = plot_over_n(study, id, title, Axis::log(label), Average);
        plot.add(claims.and_then(|claims| match statistic {
            Mse => {
                let curve = theory_over_n(study, &plot, |n| claims.variance(n));
                Some(Series::theory("Optimum (27)", Hue::Variance, claims.of_variance(), curve))
            }
            _ => bias_theory_over_n(study, claims, &plot),
        }));
        for (estimator, id, name) in [(Average, "average", "Average"), (Extrapolated, "extrapolated", "Extrapolated")] {
            let quantity = Quantity(estimator, statistic);
            plot.add(quantity.exact(exact.as_ref()).map(|series| series.named(id, &format!("{name}, exact"))));
            plot.add(
                quantity
                    .simulated(study, runs.as_ref())
                    .map(|series| series.named(&format!("{id}-runs"), &format!("{name}, runs"))),
            );
        }
        plot.fit(&[], [3.0, 1.5])
    };
    let bias = plot("bias", "Bias, before and after", "$‖E[θ] − θ^*‖$", Bias);
    let error = plot("error", "Mean squared error, before and after", "$E‖θ − θ^*‖^2$", Mse);
    vec![bias.into(), error.into(), coverage(study, sampling).full_width().into()]
}
