//! Long sums of smooth terms, without adding them up.

/// Gauss and Legendre's rule of order 8 on −1…1: the positive nodes, each with its weight.
const GAUSS: [[f64; 2]; 4] = [
    [0.183_434_642_495_649_8, 0.362_683_783_378_362],
    [0.525_532_409_916_329, 0.313_706_645_877_887_3],
    [0.796_666_477_413_626_7, 0.222_381_034_453_374_5],
    [0.960_289_856_497_536_3, 0.101_228_536_290_376_3],
];

/// Fewer terms than this are quicker to add one by one.
pub const FEWEST_TERMS: u64 = 24;

/// Σ (x/unit)^power over x = first, first + 1, … for `count` terms, by the Euler-Maclaurin formula after the first few.
pub fn power_sum(first: f64, count: u64, power: f64, unit: f64) -> f64 {
    let term = |x: f64| (x / unit).powf(power);
    // From here on, the formula's remainder is below 10⁻¹¹ of a term.
    let smooth_from = 32.0 * power.abs().max(1.0);
    let added = ((smooth_from - first).ceil().max(0.0) as u64).min(count);
    let head: f64 = (0..added).map(|k| term(first + k as f64)).sum();
    if added == count {
        return head;
    }
    let a = first + added as f64;
    let b = first + (count - 1) as f64;
    let log_ratio = ((b - a) / a).ln_1p();
    let shrunk = if power == -1.0 { log_ratio } else { -(-(1.0 + power) * log_ratio).exp_m1() / (1.0 + power) };
    let correction = |x: f64| power * term(x) / x * (1.0 / 12.0 - (power - 1.0) * (power - 2.0) / (720.0 * x * x));
    head + b * term(b) * shrunk + (term(a) + term(b)) / 2.0 + correction(b) - correction(a)
}

/// Σ term(k) over `first ≤ k ≤ last`, for a function that is close to a polynomial there, by Gregory's formula.
pub fn smooth_sum(first: u64, last: u64, term: &dyn Fn(f64) -> f64) -> f64 {
    /// The weights of the terms nearest each end.
    const ENDS: [f64; 4] = [469.0 / 720.0, -177.0 / 720.0, 87.0 / 720.0, -19.0 / 720.0];
    if last < first + FEWEST_TERMS {
        return (first..=last).map(|k| term(k as f64)).sum();
    }
    let (a, b) = (first as f64, last as f64);
    let middle = (a + b) / 2.0;
    let half = (b - a) / 2.0;
    let integral =
        GAUSS.map(|[node, weight]| weight * half * (term(middle - node * half) + term(middle + node * half)));
    let ends = (0u8..).zip(ENDS).map(|(k, weight)| weight * (term(a + f64::from(k)) + term(b - f64::from(k))));
    integral.into_iter().chain(ends).sum()
}
