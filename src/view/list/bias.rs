//! Bias and target bias over n, against each of the paper's formulas for them.

use crate::engine::exact::Mode;
use crate::engine::job::{Answer, Job};
use crate::engine::query::Query;
use crate::engine::simulate::Sampling;
use crate::engine::theory::{NoiseClass, series::BiasSeries};
use crate::engine::{Experiment, Row, Setup};
use crate::math::steps::Steps;
use crate::math::{dot, evenly, norm};
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::view::claims::{BIAS_PROVED_BELOW, Claims};
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::study::{Answers, Study};
use crate::view::{Panel, View, results::Urgency};

pub static VIEW: View = View {
    id: "bias",
    title: "Bias",
    about: "Noise with memory that depends on $θ$ pushes the estimate off centre, by an amount in proportion to the step.",
    controls: &["order"],
    render,
};

fn render(study: &Study) -> Vec<Panel> {
    let (claims, exact, runs) =
        (Claims::of(study), study.exact(Mode::Full), study.runs(Sampling { target: true, ..study.sampling() }));
    note_resolution(study, claims, exact.as_ref());
    let answer = study.is_linear().then(|| study.job(Job::Series)).flatten().and_then(Result::ok);
    let series = if let Some(Answer::Series(series)) = answer.as_deref() { Some(series) } else { None };
    let start = |id, title, label, estimator| plot_over_n(study, id, title, Axis::log(label), estimator);
    let finish = |mut plot: Plot, estimator, exact: Option<Series>| {
        plot.add(exact);
        plot.add(Quantity(estimator, Bias).simulated(study, runs.as_ref()));
        let anchors = plot
            .current()
            .filter(|series| series.id != "transient" && series.style != Style::Solid)
            .flat_map(|series| &series.points);
        let anchors: Vec<f64> = anchors
            .map(|point| point.y)
            .filter(|y| claims.is_none_or(|claims| *y < noise_floor(study, claims) + 5.0))
            .collect();
        plot.fit(&anchors, [1.0, 1.0])
    };

    let mut iterate = start("iterate", "Bias without averaging", "$‖E[θ_n] − θ^*‖$", Iterate);
    let mut average = start("average", "Bias of the average", "$‖E[θ_n^{PR}] − θ^*‖$", Average);
    let mut target = start("target", "Target bias: the mean field, averaged", "$‖$mean of $f̄(θ)‖$", Target);
    if let Some(claims) = claims {
        if claims.has_bias() {
            let first_order = theory_over_n(study, &iterate, |n| {
                (study.steps.at(n as f64) * norm(&claims.limits.bias_per_step)).log10()
            });
            iterate.add(
                Series::new("theory", "(19) at $α_n$", Style::Dashed, Hue::Bias, first_order)
                    .standing(Standing::Derived),
            );
            iterate.add(series.map(|series| {
                higher_order(
                    study,
                    theory_over_n(study, &iterate, |n| series_bias(study, series, study.steps.at(n as f64))),
                )
            }));
            let curve = theory_over_n(study, &average, |n| claims.bias(n));
            average.add(
                Series::new("theory", claims.bias_equation(), Style::Dashed, Hue::Bias, curve)
                    .standing(claims.of_bias()),
            );
        }
        iterate.add(transient(study, claims, &iterate));
        if norm(&claims.limits.upsilon) > 0.0 {
            let curve = theory_over_n(study, &target, |n| (claims.mean_step(n) * norm(&claims.limits.upsilon)).log10());
            let standing = if study.steps.rho < BIAS_PROVED_BELOW { claims.general() } else { Standing::Outside };
            target.add(Series::new("theory", "$ᾱ‖Ῡ^*‖$ (15)", Style::Dashed, Hue::Bias, curve).standing(standing));
        } else {
            study.note("Here $Ῡ^* = 0$, so (15) predicts no target bias.");
        }
    }
    // For a linear model, the mean of f̄ is A* times the average's bias.
    let exact_target = exact.as_ref().map(|exact| {
        let size = |row: &Row| {
            Some(norm(
                &study
                    .theory
                    .a_star
                    .iter()
                    .map(|slope| Some(dot(slope, &row.average.as_ref()?.bias)))
                    .collect::<Option<Vec<_>>>()?,
            ))
        };
        Series::new(
            "exact",
            "Exact",
            Style::Solid,
            Hue::Bias,
            exact.track.rows.iter().filter_map(|row| Some((log(row.n), size(row)?.log10()))),
        )
        .pending(exact.pending)
    });
    let [exact_iterate, exact_average] =
        [Iterate, Average].map(|estimator| Quantity(estimator, Bias).exact(exact.as_ref()));
    let plots = [
        finish(iterate, Iterate, exact_iterate),
        finish(average, Average, exact_average),
        finish(target, Target, exact_target),
        constant_step(study, claims, series),
    ];
    plots.map(Panel::from).into()
}

fn series_bias(study: &Study, series: &BiasSeries, alpha: f64) -> f64 {
    series.bias(study.scenario.values.number("order") as usize, alpha).map_or(f64::NAN, |bias| norm(&bias).log10())
}

fn higher_order(study: &Study, curve: Vec<(f64, f64)>) -> Series {
    let label = format!("Series (18), $m = {}$", study.scenario.values.number("order"));
    Series::new("series", &label, Style::ShortDashed, Hue::Neutral, curve).standing(Standing::Derived)
}

/// (28a), with the start's offset and the slowest rate of A* for the constants that the paper leaves open.
fn transient(study: &Study, claims: Claims, plot: &Plot) -> Option<Series> {
    let offset = norm(&study.setup.offset(&study.theory.theta_star));
    if study.theory.noise_class == NoiseClass::Multiplicative || !study.is_linear() {
        return None;
    }
    if offset == 0.0 {
        study.note("With this noise only the start can bias the estimate, and (28a) says how fast that fades. Move the centre of the start, under “More settings”, to see it.");
        return None;
    }
    let curve = theory_over_n(study, plot, |n| {
        offset.log10() - study.theory.slowest_rate() * study.steps.sum(1, n) * std::f64::consts::LOG10_E
    });
    Some(Series::new("transient", "(28a)", Style::Dashed, Hue::Bias, curve).standing(claims.general()))
}

fn constant_step(study: &Study, claims: Option<Claims>, series: Option<&BiasSeries>) -> Plot {
    let title = "Lasting bias of a constant step";
    let Some(claims) = claims.filter(Claims::has_bias) else {
        return Plot::excused("constant", title, "The theory gives this model no lasting bias to expand in the step.");
    };
    let critical =
        study.tails.as_ref().and_then(|tails| tails.as_ref().ok()).map_or(0.1, |tails| tails.second.critical.max(1e-7));
    let top = (2.0 * critical.log10()).ceil() / 2.0;
    let mut plot =
        Plot::new("constant", title, Axis::log("Constant step $α$").over(top - 2.0, top), Axis::log("Lasting bias"));
    plot.mark(critical.log10(), top, "Above critical");
    let curve =
        |value: &dyn Fn(f64) -> f64| evenly(top - 2.0, top, 21).map(|x| (x, value(10f64.powf(x)))).collect::<Vec<_>>();
    let standing = if study.is_linear() { claims.at_rho(0.0).of_bias() } else { Standing::Derived };
    plot.add(
        Series::new(
            "theory",
            "(19)",
            Style::Dashed,
            Hue::Bias,
            curve(&|alpha| (alpha * norm(&claims.limits.bias_per_step)).log10()),
        )
        .standing(standing),
    );
    let anchors: Vec<f64> = plot.series[0].points.iter().map(|point| point.y).collect();
    plot.add(series.map(|series| higher_order(study, curve(&|alpha| series_bias(study, series, alpha)))));
    // Long enough for the smallest step to forget its start.
    let settled = (40.0 / (study.theory.slowest_rate() * 10f64.powf(top - 2.0))).clamp(1e3, 1e9) as u64;
    let experiment = Experiment::new(
        &study.scenario,
        Setup { centre: Vec::new(), spread: 0.0, burn_in: settled, at: vec![settled] },
    );
    let steps = evenly(top - 2.0, top, 21).map(|x| Steps { alpha0: 10f64.powf(x), rho: 0.0 }).collect();
    if let Ok(all) = study.ask(Query::Exact { experiment, steps, mode: Mode::Bias }, Urgency::Later) {
        let point = |answers: &Answers| Some((answers.steps.alpha0.log10(), answers.last()?.iterate.log10_bias));
        plot.add(
            Series::new("exact", "Exact", Style::Solid, Hue::Bias, all.iter().filter_map(point))
                .pending(all.iter().any(|answers| answers.pending)),
        );
    }
    plot.fit(&anchors, [0.5, 0.5])
}
