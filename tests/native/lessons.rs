//! Each lesson's claims, checked against what its own plots show.

use crate::pages::*;
use serde_json::json;
use stepsize_lab::view::Page;
use stepsize_lab::view::lesson::{LESSONS, Lesson};

/// The lesson's first page, and the page after each of its buttons in turn.
fn pages(id: &str) -> Vec<Page> {
    let (mut scenario, results) = (shown(json!({"lesson": id})), results());
    let mut pages = vec![render_with(&scenario, &results)];
    for (_, changes) in Lesson::read(id).unwrap().tries {
        scenario = scenario.with(&changes).unwrap();
        pages.push(render_with(&scenario, &results));
    }
    pages
}

/// The slope over the last decade.
fn slope(page: &Page, plot: &str, series: &str) -> f64 {
    let end = *points(page, plot, series).last().unwrap();
    let start = near(page, plot, series, end.x - 1.0);
    (end.y - start.y) / (end.x - start.x)
}

#[test]
fn there_are_ten_and_each_has_a_prediction() {
    assert_eq!(LESSONS.len(), 10);
    assert!(LESSONS.iter().all(|(id, _)| Lesson::read(id).unwrap().options.len() == 3));
}

#[test]
fn square_summable_steps_are_not_needed() {
    let slopes: Vec<f64> = pages("square-summable").iter().map(|page| slope(page, "iterate", "exact")).collect();
    assert!((slopes[0] + 0.3).abs() < 0.02 && (slopes[1] + 0.15).abs() < 0.03 && slopes[2].abs() < 1e-6, "{slopes:?}");
}

#[test]
fn averaging_gains_hundreds_of_times_and_hardly_depends_on_rho() {
    let pages = pages("averaging");
    assert!((2.0..3.0).contains(&(last(&pages[0], "iterate", "exact") - last(&pages[0], "average", "exact"))));
    assert!(pages.iter().all(|page| (last(page, "average", "exact") - last(page, "average", "theory")).abs() < 0.03));
}

#[test]
fn bias_wins_below_one_half() {
    let pages = pages("markov-bias");
    let gain = |page| slope(page, "average", "bias") - slope(page, "average", "variance");
    assert!(last(&pages[0], "average", "bias") > last(&pages[0], "average", "variance"));
    assert!(gain(&pages[0]) > 0.15 && gain(&pages[1]).abs() < 0.02 && gain(&pages[2]) < -0.15);
}

#[test]
fn slow_mixing_can_help() {
    let page = &pages("slow-mixing")[0];
    let at = |plot, series| [0.3, 0.5, 0.7].map(|a| near(page, plot, series, a).y);
    let ([switching, independent, lingering], gaps, biases) =
        (at("variance", "exact"), at("gap", "gap"), at("bias", "exact"));
    assert!(switching < independent && lingering - switching > 5f64.log10() && (gaps[0] - gaps[2]).abs() < 1e-12);
    assert_eq!(biases.map(f64::is_finite), [true, false, true]);
}

#[test]
fn a_constant_step_leads_and_then_stalls_unless_the_noise_is_additive() {
    let pages = pages("constant-step");
    let excess = |page| last(page, "average", "exact-1") - last(page, "average", "exact-0");
    assert!(near(&pages[0], "iterate", "exact-1", 2.0).y < near(&pages[0], "iterate", "exact-0", 2.0).y);
    assert!(
        excess(&pages[0]) > 2.0
            && slope(&pages[0], "average", "exact-1").abs() < 0.02
            && excess(&pages[1]).abs() < 0.02
    );
}

#[test]
fn one_over_n_needs_a_large_first_step() {
    let pages = pages("one-over-n");
    assert!((slope(&pages[0], "iterate", "exact") + 0.4).abs() < 0.01 && slope(&pages[0], "average", "exact") > -0.45);
    assert!((slope(&pages[1], "iterate", "exact") + 1.0).abs() < 0.01 && slope(&pages[2], "average", "exact") < -0.95);
}

/// Seeded. The closest comparison is over 4 standard errors wide: a false alarm less than once in 10,000 seeds.
#[test]
fn curvature_biases_sgd() {
    let pages = pages("curvature");
    let lead = |page| last(page, "average", "bias") - last(page, "average", "variance");
    assert!(lead(&pages[0]) > 0.3 && lead(&pages[1]) < -1.0 && lead(&pages[2]) < -1.0);
}

/// Seeded. The sample is heavy-tailed, so the false-alarm rate was tried: none of 60 seeds left these bounds.
#[test]
fn three_hundred_runs_mislead() {
    let pages = pages("rare-paths");
    let gap = |page| last(page, "average", "exact") - last(page, "average", "runs");
    assert!((last(&pages[0], "average", "runs") - 0.02f64.log10()).abs() < 0.2);
    assert!(gap(&pages[0]) > 9.0 && gap(&pages[1]) > 9.0 && gap(&pages[2]).abs() < 0.15);
}

/// Seeded. Each bound is at least 4 standard errors from its mean: a false alarm about once in 5,000 seeds.
#[test]
fn bias_spoils_intervals_and_extrapolation_restores_them() {
    let pages = pages("intervals");
    let coverage = |page, series| near(page, "coverage", series, 0.4).y;
    assert!(coverage(&pages[0], "runs") < 50.0 && coverage(&pages[1], "runs") < coverage(&pages[0], "runs"));
    assert!(coverage(&pages[0], "extrapolated") > 88.0 && near(&pages[2], "coverage", "runs", 0.7).y > 88.0);
}

/// Seeded. Each comparison is over 5 standard errors wide: a false alarm less than once in 100,000 seeds.
#[test]
fn trajectories_bias_learning_and_fresh_samples_do_not() {
    let bias: Vec<f64> = pages("exploration").iter().map(|page| near(page, "bias", "runs", 0.3).y).collect();
    assert!(bias[0] > bias[1] + 0.7 && bias[2] > bias[3] + 0.7, "{bias:?}");
}

#[test]
fn a_lecturers_lesson_is_checked() {
    let base = json!({"title": "T", "question": "Q", "notice": "N", "scenario": {"rho": 0.2}});
    let cause = |more| Lesson::read(&crate::support::with(base.clone(), more).to_string()).unwrap_err().cause;
    assert_eq!(shown(json!({"lesson": base})).method.schedule.power_law().unwrap().rho, 0.2);
    assert_eq!(shown(json!({"lesson": base, "rho": 0.9})).method.schedule.power_law().unwrap().rho, 0.9);
    assert!(cause(json!({"scenario": {"rho": 2}})).contains("rho: 2 is out of range"));
    assert!(cause(json!({"options": ["a", "b"], "answer": 3})).contains("answer"));
    assert!(cause(json!({"titel": "T"})).contains("titel"));
    assert!(cause(json!({"try": [{"label": "L", "set": {"kappa": 1}}]})).contains("kappa"));
}
