//! Rescaling or shifting a coordinate, or adding an unrelated one, changes no other answer or verdict.

use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::math::{Rows, dot};
use stepsize_lab::theory::{Theory, Verdict, tails::Tails};

const TOLERANCE: f64 = 1e-5;

/// A new coordinate is `factor` times the sum of the old one and `shift`.
#[derive(Debug)]
struct Units {
    factors: Vec<f64>,
    shifts: Vec<f64>,
}

impl Units {
    fn random(dice: &mut Dice, dim: usize) -> Self {
        let mut power = |most: f64| {
            let between = dice.between(-most, most);
            10f64.powf(dice.pick(&[-most, most, between, between]))
        };
        let factors = (0..dim).map(|_| power(6.0)).collect();
        let shifts = (0..dim).map(|_| power(6.0)).collect::<Vec<_>>();
        Self { factors, shifts: shifts.into_iter().map(|shift| shift * dice.pick(&[0.0, 0.0, 1.0, -1.0])).collect() }
    }

    /// The old coordinates of a vector of differences, without any that were added.
    fn vector(&self, new: &[f64]) -> Vec<f64> {
        new.iter().zip(&self.factors).map(|(value, factor)| value / factor).collect()
    }

    fn covariance(&self, new: &Rows) -> Vec<f64> {
        let row =
            |(row, factor): (&Vec<f64>, &f64)| self.vector(row).iter().map(|value| value / factor).collect::<Vec<_>>();
        new.iter().zip(&self.factors).flat_map(row).collect()
    }
}

fn assert_alike(name: &str, new: &[f64], old: &[f64], context: &str) {
    // In the old units all coordinates are of a size, and a zero must stay a zero.
    let size = old.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
    let is_alike = |(new, old): (&f64, &f64)| (new - old).abs() <= TOLERANCE * if *old == 0.0 { 0.0 } else { size };
    assert!(new.iter().zip(old).all(is_alike), "{name}: {new:?} for {old:?} in {context}");
}

fn verdicts(theory: &Theory) -> Vec<Verdict> {
    theory.assumptions.iter().map(|assumption| assumption.verdict).collect()
}

/// What holds even where the change of units changes the recursion, as rescaling a feature does.
fn check_answer(old: &Theory, new: &Theory, units: &Units, context: &str) {
    assert_eq!(
        (verdicts(new), new.noise_class, new.reference),
        (verdicts(old), old.noise_class, old.reference),
        "{context}"
    );
    for ((new, old), shift) in units.vector(&new.theta_star).iter().zip(&old.theta_star).zip(&units.shifts) {
        assert!((new - shift - old).abs() < TOLERANCE * (1.0 + old.abs()), "θ*: {new} for {old} in {context}");
    }
    assert_eq!(new.limits.as_ref().err(), old.limits.as_ref().err(), "{context}");
    if let (Ok(old), Ok(new)) = (&old.limits, &new.limits) {
        assert_alike("Σᴾᴿ", &units.covariance(&new.sigma_pr), &old.sigma_pr.concat(), context);
    }
}

/// `own_critical` is the critical step of the coordinate that was added, or infinite.
fn check_everything(old: &Json, new: &Json, units: &Units, own_critical: f64) {
    let context = format!("{new}, from {old}");
    let problems = [old, new].map(|settings| problem(&scenario(settings.clone())));
    let [old, new] = problems.each_ref().map(Theory::new);
    check_answer(&old, &new, units, &context);
    let (Ok(old_limits), Ok(new_limits)) = (&old.limits, &new.limits) else { return };
    assert_alike("Σ_α", &units.covariance(&new_limits.sigma_alpha), &old_limits.sigma_alpha.concat(), &context);
    assert_alike("memory", &units.vector(&new_limits.bias_memory), &old_limits.bias_memory, &context);
    assert_alike("curvature", &units.vector(&new_limits.bias_curvature), &old_limits.bias_curvature, &context);
    for mode in &old.eigenvalues {
        assert!(new.eigenvalues.iter().any(|other| distance(mode, other) < TOLERANCE), "{mode:?} in {context}");
    }
    let [old, new] = problems.each_ref().map(|problem| Tails::new(problem).unwrap().second.located().unwrap());
    assert_alike("critical step", &[new], &[old.min(own_critical)], &context);
}

/// A linear model in new units, with one more coordinate that relaxes at `rate` under noise of the size `noise`.
fn linear_in(units: &Units, old: &Json, added: Option<(f64, f64)>) -> Json {
    let [a, b] = ["A", "b"].map(|key| serde_json::from_value::<Rows>(old[key].clone()).unwrap());
    let (Units { factors, shifts }, dim) = (units, units.factors.len());
    let (mut new_a, mut new_b) = (Rows::new(), Rows::new());
    for (state, (a, b)) in a.chunks(dim).zip(&b).enumerate() {
        let row = |i: usize| (0..dim).map(|j| a[i][j] * factors[i] / factors[j]).chain(added.map(|_| 0.0)).collect();
        new_a.extend((0..dim).map(row));
        new_a.extend(added.map(|(rate, _)| [vec![0.0; dim], vec![-rate]].concat()));
        let offsets = (0..dim).map(|i| factors[i] * (b[i] + dot(&a[i], shifts)));
        new_b.push(offsets.chain(added.map(|(rate, noise)| rate * noise * state as f64)).collect());
    }
    with(old.clone(), json!({"A": new_a, "b": new_b}))
}

/// A random linear model with some of its entries zero in every state.
fn sparse_model(dice: &mut Dice, states: usize, dim: usize) -> Json {
    let model = dice.linear_model(states, dim, 0.8);
    let mut a: Rows = serde_json::from_value(model["A"].clone()).unwrap();
    let share = dice.pick(&[0.0, 0.4, 0.7]);
    for (i, j) in (0..dim * dim).map(|k| (k / dim, k % dim)).filter(|(i, j)| i != j) {
        if dice.0.uniform() < share {
            a.chunks_mut(dim).for_each(|matrix| matrix[i][j] = 0.0);
        }
    }
    with(model, json!({"A": a}))
}

#[test]
fn linear_models() {
    let mut dice = Dice::new(12);
    for case in 0..200 {
        let dim = 1 + case % 7;
        let (old, units) = (sparse_model(&mut dice, 2 + case % 4, dim), Units::random(&mut dice, dim));
        let extra = Units::random(&mut dice, 2).factors;
        let added = (case % 2 == 0).then_some((extra[0], extra[1]));
        check_everything(
            &old,
            &linear_in(&units, &old, added),
            &units,
            added.map_or(f64::INFINITY, |(rate, _)| 2.0 / rate),
        );
    }
}

#[test]
fn exact_moments() {
    let mut dice = Dice::new(13);
    for case in 0..40 {
        let dim = 1 + case % 4;
        let old = with(sparse_model(&mut dice, 2 + case % 3, dim), json!({"spread": 0, "alpha0": 0.3}));
        let units = Units { shifts: vec![0.0; dim], ..Units::random(&mut dice, dim) };
        let new = linear_in(&units, &old, Some((1.0, dice.pick(&[1e-6, 1e6]))));
        let context = format!("{new}, from {old}");
        let [old, new] = [old, new].map(|settings| exact(&scenario(settings), &[300_000], Mode::Full).remove(0));
        for (old, new) in [(old.iterate, new.iterate), (old.average.unwrap(), new.average.unwrap())] {
            assert_alike("covariance", &units.covariance(&new.covariance), &old.covariance.concat(), &context);
            assert_alike("bias", &units.vector(&new.bias), &old.bias, &context);
        }
    }
}

#[test]
fn td_features() {
    let mut dice = Dice::new(14);
    for case in 0..100 {
        let (dim, states) = (1 + case % 4, 5 + case % 3);
        let features: Rows = (0..states).map(|_| (0..dim).map(|_| dice.0.normal()).collect()).collect();
        let old = json!({
            "model": "custom-td", "P": dice.linear_model(states, 1, 1.0)["P"], "features": features,
            "rewards": (0..states).map(|_| dice.0.normal()).collect::<Vec<_>>(), "gamma": dice.pick(&[0.0, 0.5, 0.95]),
            "sampling": dice.pick(&["trajectory", "iid"]),
        });
        let units = Units { shifts: vec![0.0; dim], ..Units::random(&mut dice, dim) };
        let new =
            with(old.clone(), json!({"features": features.iter().map(|row| units.vector(row)).collect::<Rows>()}));
        let context = new.to_string();
        let problems = [old, new].map(|settings| problem(&scenario(settings)));
        let [old, new] = problems.each_ref().map(Theory::new);
        check_answer(&old, &new, &units, &context);
        assert!(Tails::new(&problems[1]).is_ok_and(|tails| tails.second.located() > Some(0.0)), "{context}");

        // The determinant is the product of the eigenvalues, so it holds the smallest of them to their digits.
        let log_determinant =
            |theory: &Theory| theory.eigenvalues.iter().map(|[re, im]| re.hypot(*im).ln()).sum::<f64>();
        let expected = log_determinant(&old) - 2.0 * units.factors.iter().map(|factor| factor.ln()).sum::<f64>();
        assert!((log_determinant(&new) - expected).abs() < 1e-4, "{:?} in {context}", new.eigenvalues);
        let (a, limits) = (new.a_star.unwrap(), new.limits.unwrap());
        for (i, j) in (0..dim * dim).map(|k| (k / dim, k % dim)) {
            let sides = (0..dim).flat_map(|k| [a[i][k] * limits.sigma_alpha[k][j], a[j][k] * limits.sigma_alpha[k][i]]);
            let terms: Vec<f64> = sides.chain([limits.sigma_w[i][j]]).collect();
            let size: f64 = terms.iter().map(|term| term.abs()).sum();
            assert!(terms.iter().sum::<f64>().abs() <= TOLERANCE * size, "Lyapunov's equation in {context}");
        }
    }
}

#[test]
fn formulas() {
    let fixed = "0.8 0.2; 0.3 0.7";
    let models = [
        ("-A - 0.8*(sqrt(1 + A^2) - 1) + 2*x; A - B*(1 + x/2)", fixed, [0.0, 0.0]),
        ("1 - exp(A) + x; -tanh(B - A) + x*B/4", fixed, [2.0, -1.0]),
        ("A - A^3 + x/4; 2 - B^2 + x*A/4", fixed, [-0.5, 0.0]),
        ("-A + x; -B + A^2", "0.5 0.5; 0.5 0.5", [0.0, 0.0]),
        ("-A + 2*x - 1; 1/B - 2 - x", "0.5 + tanh(A)/8, 0.5 - tanh(A)/8; 0.3, 0.7", [0.0, 0.1]),
        ("-A - abs(A)/100 + x; 1 - B", "0.5 0.5; 0.5 0.5", [1.0, 0.0]),
        ("-A - abs(A - 0.01)/2 + x; 1 - B + x", "0.5 0.5; 0.5 0.5", [1.0, 0.0]),
        ("sign(x - A); A - B", fixed, [5.0, 0.0]),
    ];
    let mut dice = Dice::new(15);
    for case in 0..160 {
        let (f, p, near) = models[case % models.len()];
        let in_units = |Units { factors, shifts }: &Units, added: Option<f64>| {
            let old = |i: usize| format!("(theta{}/{:e} - {:e})", i + 1, factors[i], shifts[i]);
            let spelled = |text: &str| text.replace('A', &old(0)).replace('B', &old(1));
            let lines = f.split(';').zip(factors).map(|(line, factor)| format!("{factor:e}*({})", spelled(line)));
            let lines: Vec<_> = lines.chain(added.map(|size| format!("{size:e}*(1 + x) - theta3"))).collect();
            let near: Vec<_> = (0..2).map(|i| factors[i] * (near[i] + shifts[i])).chain(added.map(|_| 0.0)).collect();
            json!({"model": "formula", "f": lines, "P": spelled(p), "x": [-1, 1], "near": near})
        };
        let old = in_units(&Units { factors: vec![1.0; 2], shifts: vec![0.0; 2] }, None);
        let added = (case / models.len()).is_multiple_of(2).then(|| Units::random(&mut dice, 1).factors[0]);
        let units = Units::random(&mut dice, 2);
        check_everything(&old, &in_units(&units, added), &units, added.map_or(f64::INFINITY, |_| 2.0));
    }
}
