//! Bias and target bias over n, against each of the paper's formulas for them.

use crate::exact::Mode;
use crate::experiment::{Experiment, Row, Setup};
use crate::math::{dot, evenly, norm};
use crate::method::Schedule;
use crate::planner::job::ExpandBias;
use crate::planner::query::Query;
use crate::planner::results::Urgency;
use crate::planner::study::Answers;
use crate::plot::{Axis, Hue, Plot, Series, Standing, Style};
use crate::simulate::{Sampling, has_target};
use crate::theory::claims::standing_of_steps;
use crate::theory::{NoiseClass, series::BiasSeries};
use crate::view::display::ORDER;
use crate::view::layers::{Estimator::*, Statistic::*, *};
use crate::view::{Panel, View};

pub static VIEW: View = View {
    id: "bias",
    title: "Bias",
    about: "Noise with memory that depends on $θ$ pushes the estimate off centre, by an amount in proportion to the step.",
    controls: &[&ORDER],
    needs_root: true,
    render,
};

fn render(scene: &Scene) -> Vec<Panel> {
    /// Runs that are this many decades above the sampling noise have blown up, and do not set the axis.
    const BLOWN_UP: f64 = 5.0;
    let claims = scene.claims();
    let claims = claims.as_ref();
    note_resolution(scene, claims);
    note_heading_may_fail(scene);
    if scene.is_linear() && !scene.rule().is_plain() {
        scene.note("The series (18) belongs to the plain rule, so it is left out.");
    }
    let answer = (scene.is_linear() && scene.rule().is_plain()).then(|| scene.answer(ExpandBias));
    let series = match &answer {
        Some(None) => Expansion::Pending,
        Some(Some(Ok(series))) => Expansion::Known(series),
        _ => Expansion::None,
    };
    let finish = |mut plot: Plot, estimator| {
        plot.add(match estimator {
            Target => scene.exact(Mode::Full).ok().map(|exact| exact_target(scene, &exact)),
            _ => Quantity(estimator, Bias).exact(scene, Mode::Full),
        });
        plot.add(Quantity(estimator, Bias).simulated(scene, Sampling { target: true, ..scene.sampling() }));
        let anchors = plot.current().filter(|series| series.id != "transient" && series.style != Style::Solid);
        let mut anchors: Vec<f64> = anchors.flat_map(|series| &series.points).map(|point| point.y).collect();
        anchors.retain(|y| claims.is_none_or(|claims| *y < noise_floor(scene, claims) + BLOWN_UP));
        plot.fit(&anchors, [1.0, 1.0])
    };
    let plots = [
        finish(of_iterate(scene, claims, series), Iterate),
        finish(of_average(scene, claims), Average),
        if has_target(&*scene.scenario.model) { finish(of_target(scene, claims), Target) } else { without_target() },
        constant_step(scene, claims, series),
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
    fn curve(self, scene: &Scene, draw: impl Fn(&dyn Fn(f64) -> f64) -> Vec<(f64, f64)>) -> Option<Series> {
        let order = scene.scenario.values.number(&ORDER) as usize;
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

fn of_iterate(scene: &Scene, claims: Option<&Claims>, series: Expansion) -> Plot {
    let mut plot = plot_over_n(scene, "iterate", "Bias without averaging", Axis::log("$‖E[θ_n] − θ^*‖$"), Iterate);
    let Some(claims) = claims else { return plot };
    if claims.has_bias() {
        let first_order = claim_over_n(scene, claims, &plot, Claim::IterateBias, "Theory (19)", Hue::Bias);
        let step = |n: u64| claims.holds(Claim::IterateBias, n).then(|| scene.schedule().at(n as f64));
        let higher = series.curve(scene, |bias| theory_over_n(scene, &plot, |n| step(n).map_or(f64::NAN, bias)));
        plot.series.extend(first_order.map(|first_order| [Some(first_order), higher]).into_iter().flatten().flatten());
    }
    plot.add(transient(scene, claims, &plot));
    plot
}

fn of_average(scene: &Scene, claims: Option<&Claims>) -> Plot {
    let mut plot = plot_over_n(scene, "average", "Bias of the average", Axis::log("$‖E[θ_n^{PR}] − θ^*‖$"), Average);
    plot.add(claims.and_then(|claims| bias_theory_over_n(scene, claims, &plot)));
    plot
}

const TARGET_TITLE: &str = "Target bias: the mean field, averaged";

fn without_target() -> Plot {
    let why = "This model’s mean field is a long sum, over its rows or its normals. Taking it along every run would be too slow.";
    Plot::excused("target", TARGET_TITLE, why)
}

fn of_target(scene: &Scene, claims: Option<&Claims>) -> Plot {
    let mut plot = plot_over_n(scene, "target", TARGET_TITLE, Axis::log("$‖$mean of $f̄(θ)‖$"), Target);
    let Some(claims) = claims else { return plot };
    if norm(&claims.limits.upsilon) > 0.0 {
        let target = |n| (claims.mean_step(n) * norm(&claims.limits.upsilon)).log10();
        let curve = theory_over_n(scene, &plot, |n| if claims.holds(Claim::Bias, n) { target(n) } else { f64::NAN });
        plot.add(theory(scene, "$ᾱ‖Ῡ^*‖$ (15)", Hue::Bias, claims.standing_of_target(), curve));
    } else {
        scene.note("Here $Ῡ^* = 0$, so (15) predicts no target bias.");
    }
    plot
}

/// For a linear model, the mean of f̄ is A* times the average's bias.
fn exact_target(scene: &Scene, exact: &Answers) -> Series {
    let point = |row: &Row| {
        let bias = &row.average.as_ref()?.bias;
        let target: Vec<f64> = scene.theory.a_star.iter().flatten().map(|slope| dot(slope, bias)).collect();
        Some((log(row.n), norm(&target).log10()))
    };
    Series::new("exact", "Exact", Style::Solid, Hue::Bias, exact.track.rows.iter().filter_map(point))
        .pending(exact.pending)
}

/// (28a), with the start's offset and the slowest rate of A* for the constants that the paper leaves open.
fn transient(scene: &Scene, claims: &Claims, plot: &Plot) -> Option<Series> {
    let offset = norm(&scene.setup.offset(&scene.theory.theta_star));
    // Under momentum the start may swing, and then it fades more slowly.
    if scene.theory.noise_class == NoiseClass::Multiplicative || !scene.is_linear() || scene.rule().carry() > 0.0 {
        return None;
    }
    if offset == 0.0 {
        scene.note("With this noise only the start can bias the estimate, and (28a) says how fast that fades. Move the centre of the start, under “More settings”, to see it.");
        return None;
    }
    let curve = theory_over_n(scene, plot, |n| {
        offset.log10() - scene.theory.slowest_rate() * claims.time(n) * std::f64::consts::LOG10_E
    });
    let standing = standing_of_steps(&scene.theory, scene.schedule());
    Some(Series::theory("Theory (28a)", Hue::Bias, standing, curve).with_id("transient"))
}

fn constant_step(scene: &Scene, claims: Option<&Claims>, series: Expansion) -> Plot {
    let title = "Lasting bias of a constant step";
    let Some(claims) = claims.filter(|claims| claims.has_bias()) else {
        let why = match scene.rule().is_linear() {
            true => "The theory gives this model no lasting bias to expand in the step.",
            false => "The theory has no formula for the bias under this rule.",
        };
        return Plot::excused("constant", title, why);
    };
    if scene.passes().is_some() {
        let why = "For rows in passes, set $ρ = 0$ and read it from the bias of the average.";
        return Plot::excused("constant", title, why);
    }
    let critical = scene.known_tails().and_then(|tails| tails.second.located());
    let top = (2.0 * critical.unwrap_or(0.1 / scene.theory.slowest_rate()).log10()).ceil() / 2.0;
    let mut plot =
        Plot::new("constant", title, Axis::log("Constant step $α$").over(top - 2.0, top), Axis::log("Lasting bias"));
    if let Some(critical) = critical {
        plot.mark(critical.log10(), top, "Above critical");
    }
    let curve =
        |value: &dyn Fn(f64) -> f64| evenly(top - 2.0, top, 21).map(|x| (x, value(10f64.powf(x)))).collect::<Vec<_>>();
    // A constant step is outside the paper's assumptions, though it gives (19) for one.
    let standing = if scene.is_linear() && scene.rule().is_plain() { Standing::Outside } else { Standing::Derived };
    plot.add(Series::theory("Theory (19)", Hue::Bias, standing, curve(&|alpha| claims.bias_at_step(alpha))));
    let anchors: Vec<f64> = plot.series[0].points.iter().map(|point| point.y).collect();
    plot.add(series.curve(scene, curve));
    // Long enough for the smallest step to forget its start, and for any swings to die down.
    let forgetting = (scene.theory.slowest_rate() * 10f64.powf(top - 2.0)).min((1.0 - scene.rule().carry()) / 20.0);
    let settled = (40.0 / forgetting).clamp(1e3, 1e9) as u64;
    let experiment = Experiment::new(
        &scene.scenario,
        Setup {
            centre: Vec::new(),
            spread: 0.0,
            average: scene.setup.average.starting_at(settled),
            at: vec![settled],
            ..scene.setup.clone()
        },
    );
    let steps = evenly(top - 2.0, top, 21).filter_map(|x| Schedule::constant(10f64.powf(x), settled).ok()).collect();
    if let Ok(all) = scene.ask(Query::Exact { experiment, steps, mode: Mode::Bias }, Urgency::Later) {
        let point = |answers: &Answers| Some((answers.schedule.at(1.0).log10(), answers.last()?.iterate.log10_bias));
        let exact = Series::new("exact", "Exact", Style::Solid, Hue::Bias, all.iter().filter_map(point));
        plot.add(exact.pending(all.iter().any(|answers| answers.pending)));
    }
    plot.fit(&anchors, [0.5, 0.5])
}
