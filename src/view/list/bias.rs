//! Bias and target bias over n, against each of the paper's formulas for them.

use crate::exact::Mode;
use crate::experiment::{Experiment, Row, Setup};
use crate::math::{dot, evenly, norm};
use crate::planner::job::{Answer, Job};
use crate::planner::query::Query;
use crate::planner::results::Urgency;
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::simulate::Sampling;
use crate::theory::{NoiseClass, series::BiasSeries};
use crate::view::claims::{BIAS_PROVED_BELOW, Claims};
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::steps::Steps;
use crate::view::study::{Answers, Study, any_pending};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "bias",
    title: "Bias",
    about: "Noise with memory that depends on $θ$ pushes the estimate off centre, by an amount in proportion to the step.",
    controls: &["order"],
    needs_root: true,
    render,
};

fn render(study: &Study) -> Vec<Panel> {
    let (claims, exact) = (Claims::of(study), study.exact(Mode::Full));
    let runs = study.runs(Sampling { target: true, ..study.sampling() });
    note_resolution(study, claims, exact.as_ref());
    let answer = study.is_linear().then(|| study.job(Job::Series));
    let series = match answer.as_ref().map(|answer| answer.as_ref().map(|answer| answer.as_deref())) {
        Some(None) => Expansion::Pending,
        Some(Some(Ok(Answer::Series(series)))) => Expansion::Known(series),
        _ => Expansion::None,
    };
    let finish = |mut plot: Plot, estimator, exact: Option<Series>| {
        plot.add(exact);
        plot.add(Quantity(estimator, Bias).simulated(study, runs.as_ref()));
        let anchors = plot.current().filter(|series| series.id != "transient" && series.style != Style::Solid);
        let mut anchors: Vec<f64> = anchors.flat_map(|series| &series.points).map(|point| point.y).collect();
        anchors.retain(|y| claims.is_none_or(|claims| *y < noise_floor(study, claims) + 5.0));
        plot.fit(&anchors, [1.0, 1.0])
    };
    let plots = [
        finish(of_iterate(study, claims, series), Iterate, Quantity(Iterate, Bias).exact(exact.as_ref())),
        finish(of_average(study, claims), Average, Quantity(Average, Bias).exact(exact.as_ref())),
        finish(of_target(study, claims), Target, exact.as_ref().map(|exact| exact_target(study, exact))),
        constant_step(study, claims, series),
    ];
    plots.map(Panel::from).into()
}

/// The series (18), which linear models have.
#[derive(Clone, Copy)]
enum Expansion<'a> {
    None,
    Pending,
    Known(&'a BiasSeries),
}

impl Expansion<'_> {
    /// Its curve, which `draw` makes from log₁₀ of the bias as a function of α.
    fn curve(self, study: &Study, draw: impl Fn(&dyn Fn(f64) -> f64) -> Vec<(f64, f64)>) -> Option<Series> {
        let order = study.scenario.values.number("order") as usize;
        let points = match self {
            Self::None => return None,
            Self::Pending => Vec::new(),
            Self::Known(series) => {
                draw(&|alpha| series.bias(order, alpha).map_or(f64::NAN, |bias| norm(&bias).log10()))
            }
        };
        let series = Series::theory(&format!("Series (18), $m = {order}$"), Hue::Neutral, Standing::Derived, points);
        Some(series.with_id("series").styled(Style::ShortDashed).pending(matches!(self, Self::Pending)))
    }
}

fn of_iterate(study: &Study, claims: Option<Claims>, series: Expansion) -> Plot {
    let mut plot = plot_over_n(study, "iterate", "Bias without averaging", Axis::log("$‖E[θ_n] − θ^*‖$"), Iterate);
    let Some(claims) = claims else { return plot };
    if claims.has_bias() {
        let curve = |bias: &dyn Fn(f64) -> f64| theory_over_n(study, &plot, |n| bias(study.steps.at(n as f64)));
        let (first_order, higher) = (curve(&|alpha| claims.bias_at_step(alpha)), series.curve(study, curve));
        plot.add(Series::theory("Theory (19)", Hue::Bias, Standing::Derived, first_order));
        plot.add(higher);
    }
    plot.add(transient(study, claims, &plot));
    plot
}

fn of_average(study: &Study, claims: Option<Claims>) -> Plot {
    let mut plot = plot_over_n(study, "average", "Bias of the average", Axis::log("$‖E[θ_n^{PR}] − θ^*‖$"), Average);
    plot.add(claims.and_then(|claims| bias_theory_over_n(study, claims, &plot)));
    plot
}

fn of_target(study: &Study, claims: Option<Claims>) -> Plot {
    let title = "Target bias: the mean field, averaged";
    let mut plot = plot_over_n(study, "target", title, Axis::log("$‖$mean of $f̄(θ)‖$"), Target);
    let Some(claims) = claims else { return plot };
    if norm(&claims.limits.upsilon) > 0.0 {
        let curve = theory_over_n(study, &plot, |n| (claims.mean_step(n) * norm(&claims.limits.upsilon)).log10());
        let standing = if study.steps.rho < BIAS_PROVED_BELOW { claims.general() } else { Standing::Outside };
        plot.add(Series::theory("$ᾱ‖Ῡ^*‖$ (15)", Hue::Bias, standing, curve));
    } else {
        study.note("Here $Ῡ^* = 0$, so (15) predicts no target bias.");
    }
    plot
}

/// For a linear model, the mean of f̄ is A* times the average's bias.
fn exact_target(study: &Study, exact: &Answers) -> Series {
    let point = |row: &Row| {
        let bias = &row.average.as_ref()?.bias;
        let target: Vec<f64> = study.theory.a_star.iter().flatten().map(|slope| dot(slope, bias)).collect();
        Some((log(row.n), norm(&target).log10()))
    };
    Series::new("exact", "Exact", Style::Solid, Hue::Bias, exact.track.rows.iter().filter_map(point))
        .pending(exact.pending)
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
        offset.log10() - study.theory.slowest_rate() * study.schedule().sum(1, n) * std::f64::consts::LOG10_E
    });
    Some(Series::theory("Theory (28a)", Hue::Bias, claims.general(), curve).with_id("transient"))
}

fn constant_step(study: &Study, claims: Option<Claims>, series: Expansion) -> Plot {
    let title = "Lasting bias of a constant step";
    let Some(claims) = claims.filter(Claims::has_bias) else {
        return Plot::excused("constant", title, "The theory gives this model no lasting bias to expand in the step.");
    };
    let critical = study.tails.iter().flatten().next().and_then(|tails| tails.second.located());
    let top = (2.0 * critical.unwrap_or(0.1 / study.theory.slowest_rate()).log10()).ceil() / 2.0;
    let mut plot =
        Plot::new("constant", title, Axis::log("Constant step $α$").over(top - 2.0, top), Axis::log("Lasting bias"));
    if let Some(critical) = critical {
        plot.mark(critical.log10(), top, "Above critical");
    }
    let curve =
        |value: &dyn Fn(f64) -> f64| evenly(top - 2.0, top, 21).map(|x| (x, value(10f64.powf(x)))).collect::<Vec<_>>();
    let standing = if study.is_linear() { claims.at_rho(0.0).of_bias() } else { Standing::Derived };
    plot.add(Series::theory("Theory (19)", Hue::Bias, standing, curve(&|alpha| claims.bias_at_step(alpha))));
    let anchors: Vec<f64> = plot.series[0].points.iter().map(|point| point.y).collect();
    plot.add(series.curve(study, curve));
    // Long enough for the smallest step to forget its start.
    let settled = (40.0 / (study.theory.slowest_rate() * 10f64.powf(top - 2.0))).clamp(1e3, 1e9) as u64;
    let experiment = Experiment::new(
        &study.scenario,
        Setup {
            centre: Vec::new(),
            spread: 0.0,
            average: study.setup.average.starting_at(settled),
            at: vec![settled],
            ..study.setup.clone()
        },
    );
    let steps = evenly(top - 2.0, top, 21).map(|x| Steps { alpha0: 10f64.powf(x), rho: 0.0 }.plain()).collect();
    if let Ok(all) = study.ask(Query::Exact { experiment, steps, mode: Mode::Bias }, Urgency::Later) {
        let point = |answers: &Answers| Some((answers.steps.alpha0.log10(), answers.last()?.iterate.log10_bias));
        plot.add(
            Series::new("exact", "Exact", Style::Solid, Hue::Bias, all.iter().filter_map(point))
                .pending(any_pending(&all)),
        );
    }
    plot.fit(&anchors, [0.5, 0.5])
}
