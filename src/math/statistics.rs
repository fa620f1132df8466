//! Quantiles of the usual laws, and small fits.

/// The two-sided 95% point of the normal law.
pub const Z95: f64 = 1.959_963_984_540_054;

/// The two-sided 95% point of Student's law, by Fisher's expansion: within 0.1% from 5 degrees of freedom.
pub fn t95(freedom: f64) -> f64 {
    Z95 + (2.372_271 + (2.822_499 + (2.555_850 + 1.589_534 / freedom) / freedom) / freedom) / freedom
}

/// Wilson's 95% interval for a proportion.
pub fn wilson(share: f64, trials: f64) -> [f64; 2] {
    let pull = Z95 * Z95 / trials;
    let half = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
    [-half, half].map(|offset| (share + pull / 2.0 + offset) / (1.0 + pull))
}

pub fn normal_density(x: f64, mean: f64, deviation: f64) -> f64 {
    (-0.5 * ((x - mean) / deviation).powi(2)).exp() / (deviation * std::f64::consts::TAU.sqrt())
}

/// The normal distribution function, by Marsaglia's series.
pub fn normal_below(z: f64) -> f64 {
    let z = z.clamp(-8.0, 8.0);
    let terms = (1..200).scan(z, |term, k| Some(std::mem::replace(term, *term * z * z / f64::from(2 * k + 1))));
    0.5 + terms.sum::<f64>() * normal_density(z, 0.0, 1.0)
}

/// The least-squares slope through the finite points.
pub fn slope(points: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let points: Vec<_> = points.filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
    let centre = points.iter().map(|point| point.0).sum::<f64>() / points.len() as f64;
    let spread: f64 = points.iter().map(|(x, _)| (x - centre).powi(2)).sum();
    (spread > 0.0).then(|| points.iter().map(|(x, y)| (x - centre) * y).sum::<f64>() / spread)
}

/// The 10%, 50% and 90% points of values that are not negative, by nearest rank. Reorders the values.
pub fn band(values: &mut [f64]) -> [f64; 3] {
    // Such doubles are ordered as their bits are.
    let bits: &mut [u64] = bytemuck::cast_slice_mut(values);
    let rank = |share: f64| (share * (bits.len() - 1) as f64).round() as usize;
    let [low, middle, high] = [rank(0.1), rank(0.5), rank(0.9)];
    let median = *bits.select_nth_unstable(middle).1;
    let lower = *bits[..=middle].select_nth_unstable(low).1;
    let upper = if high > middle { *bits[middle + 1..].select_nth_unstable(high - middle - 1).1 } else { median };
    [lower, median, upper].map(f64::from_bits)
}

/// A size that nine in ten of the finite values stay within.
pub fn typical_size(values: impl Iterator<Item = f64>) -> f64 {
    band(&mut values.filter(|value| value.is_finite()).map(f64::abs).chain([0.0]).collect::<Vec<_>>())[2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_printed_tables() {
        assert!((t95(9.0) - 2.2622).abs() < 1e-3 && (t95(299.0) - 1.9679).abs() < 1e-4);
        assert!((normal_below(Z95) - 0.975).abs() < 1e-12 && normal_below(-50.0).abs() < 1e-12);
        assert_eq!(band(&mut [5.0, f64::INFINITY, 1.0, 3.0, 2.0]), [1.0, 3.0, f64::INFINITY]);
    }
}
