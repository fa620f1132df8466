//! A table's fit in the table's own terms: the error as a loss, and the coefficients by their columns' names.

use crate::exact::Mode;
use crate::experiment::Row;
use crate::input::number::{count, rounded, short};
use crate::input::table::{counted, names::quoted};
use crate::math::{all_finite, trace};
use crate::model::MODEL;
use crate::model::family::regression::{Loss, TableFit};
use crate::planner::study::Answers;
use crate::plot::{Axis, Hue, Plot, Series, Style, markup};
use crate::simulate::Sampling;
use crate::view::controls::TABLE_VIEW;
use crate::view::layers::{Claim, Estimator, Scene, log, plot_over_n, theory, theory_over_n};
use crate::view::quantity::{NO_EXACT, NO_RUNS};
use crate::view::{Grid, Panel, View, critical};

pub static VIEW: View = View {
    id: TABLE_VIEW,
    title: "Table",
    about: "How far the loss on the whole table is above its least, and the coefficients that one run arrives at.",
    controls: &[],
    needs_root: true,
    render,
};

/// The significant digits of a coefficient.
const DIGITS: usize = 5;

const ESTIMATORS: [(Estimator, &str, &str, Hue); 2] = [
    (Estimator::Iterate, "iterate", "$θ_n$", Hue::Iterate),
    (Estimator::Average, "average", "$θ_n^{PR}$", Hue::Average),
];

fn render(scene: &Scene) -> Vec<Panel> {
    let Some(fit) = scene.scenario.model.table_fit() else {
        scene.offer("Fit a table", vec![MODEL.set_to(crate::model::data::SPEC.id)]);
        let why = "This view is for a table of data, and this model has none.";
        return vec![Plot::excused("excess", "Excess loss", why).full_width().into()];
    };
    let runs = scene.or_note(NO_RUNS, scene.runs(sampling(scene, fit)));
    note_loss(scene, fit);
    vec![excess_loss(scene, fit, runs.as_ref()).into(), Panel::Grid(coefficients(scene, fit, runs.as_ref()))]
}

/// The logistic loss takes a pass over the table for each point of each run, so a long table gets fewer runs.
fn sampling(scene: &Scene, fit: &TableFit) -> Sampling {
    /// In nominal nanoseconds.
    const BUDGET: f64 = 5e8;
    const FEWEST_RUNS: usize = 4;
    let usual = scene.sampling();
    if fit.design.loss == Loss::Squared {
        return usual;
    }
    let time_of_run = (ESTIMATORS.len() * scene.setup.at.len()) as f64 * fit.design.excess_time();
    Sampling { runs: usual.runs.min(FEWEST_RUNS.max((BUDGET / time_of_run) as usize)), losses: true, ..usual }
}

fn note_loss(scene: &Scene, fit: &TableFit) {
    let terms = fit.solution.terms;
    let loss = match terms.loss {
        Loss::Squared => "half the mean squared residual",
        Loss::Logistic => "the mean log loss",
    };
    scene.note(format!(
        "The loss in predicting {} is {loss} over {} rows{}. Its least, at $θ^*$, is {}.",
        markup::literal(&quoted(&fit.target)),
        count(fit.design.targets.len() as f64),
        if terms.ridge > 0.0 { ", with the ridge’s penalty" } else { "" },
        short(fit.solution.least_loss),
    ));
}

fn excess_loss(scene: &Scene, fit: &TableFit, runs: Option<&Answers>) -> Plot {
    let is_squared = fit.solution.terms.loss == Loss::Squared;
    let mut plot = plot_over_n(scene, "excess", "Excess loss", Axis::log("Mean loss − least loss"), Estimator::Iterate);
    critical::mark_steps(&mut plot, scene);
    let exact = is_squared.then(|| scene.or_note(NO_EXACT, scene.exact(Mode::Full))).flatten();
    let runs_label = counted(sampling(scene, fit).runs, "run");
    let sources = [(exact.as_ref(), "exact", "exact".into(), Style::Solid), (runs, "runs", runs_label, Style::Thin)];
    for (estimator, id, symbol, hue) in ESTIMATORS {
        for (answers, source, label, style) in &sources {
            let Some(answers) = answers else { continue };
            let point = |row: &Row| Some((log(row.n), estimator.of(row)?.excess_loss(fit)?.log10()));
            let points = answers.track.rows.iter().filter(|row| row.n > 0).filter_map(point);
            let series = Series::new(&format!("{id}-{source}"), &format!("{symbol}, {label}"), *style, hue, points);
            plot.add(series.pending(answers.pending));
        }
    }
    plot.add(optimum(scene, fit, &plot));
    // The axis hangs from the start's excess, so that steps that blow up leave the plot instead of flattening it.
    let spread = scene.setup.spread.powi(2);
    let offset = scene.setup.offset(&fit.solution.root);
    let start = fit.solution.quadratic_excess(&offset, &|i, j| f64::from(i == j) * spread);
    plot.fit(&[start.log10(), start.log10() - 2.0], [10.0, 2.0])
}

/// The excess that the optimal covariance leaves. Rows that come in passes have none.
fn optimum(scene: &Scene, fit: &TableFit, plot: &Plot) -> Option<Series> {
    let claims = scene.claims().filter(|claims| trace(&claims.limits.sigma_pr) > 0.0)?;
    let sigma = &claims.limits.sigma_pr;
    let per_variance = fit.solution.quadratic_excess(&vec![0.0; sigma.len()], &|i, j| sigma[i][j]) / trace(sigma);
    let of_average = plot_over_n(scene, &plot.id, "", Axis::default(), Estimator::Average);
    let curve = theory_over_n(scene, &of_average, |n| claims.at(Claim::Variance, n) + per_variance.log10());
    theory(scene, "Optimum, from $Σ^{PR}$", Hue::Variance, claims.standing(Claim::Variance), curve)
}

fn coefficients(scene: &Scene, fit: &TableFit, runs: Option<&Answers>) -> Grid {
    let solution = &fit.solution;
    let finals = runs.filter(|runs| runs.track.done).and_then(|runs| runs.track.samples.last());
    let errors = finals.and_then(|sample| sample.average.get(..solution.root.len()));
    let average: Option<Vec<f64>> =
        errors.map(|errors| errors.iter().zip(&solution.root).map(|(e, star)| star + e).collect());
    let written = |theta: Option<Vec<f64>>| match theta {
        Some(theta) if all_finite(&theta) => theta.iter().map(|&value| rounded(value, DIGITS)).collect(),
        Some(theta) => vec!["diverged".to_string(); theta.len()],
        None => vec!["…".to_string(); solution.root.len()],
    };
    let mut columns = vec![
        ("Whole table", written(Some(solution.in_original_units(&solution.root)))),
        ("One run", written(average.as_deref().map(|theta| solution.in_original_units(theta)))),
    ];
    if solution.terms.is_standardized {
        columns
            .extend([("Whole table, std.", written(Some(solution.root.clone()))), ("One run, std.", written(average))]);
    }
    let header = ["Column"].into_iter().chain(columns.iter().map(|(name, _)| *name)).map(String::from);
    let row = |i: usize| {
        let name = markup::plain(&scene.coordinate_name(i));
        [name].into_iter().chain(columns.iter().map(|(_, cells)| cells[i].clone())).collect()
    };
    Grid {
        title: format!("Coefficients for {}", quoted(&fit.target)),
        caption: format!(
            "In the file’s units{}. “One run” is the first run’s average after {} steps.",
            if solution.terms.is_standardized { ", then standardised, as θ is in the plots" } else { "" },
            count(scene.horizon() as f64)
        ),
        rows: [header.collect()].into_iter().chain((0..solution.root.len()).map(row)).collect(),
    }
}
