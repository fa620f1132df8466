//! From each run's error to the statistics of a row.

use crate::experiment::{Estimate, POWERS, Row, SampleShape};
use crate::math::statistics::band;
use crate::math::{all_finite, dot, largest, norm};
use serde::{Deserialize, Serialize};

/// Errors by run, then by coordinate. Those that do not apply are empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub n: u64,
    pub dim: usize,
    #[serde(with = "crate::math::as_bytes")]
    pub iterate: Vec<f64>,
    #[serde(with = "crate::math::as_bytes")]
    pub average: Vec<f64>,
    #[serde(with = "crate::math::as_bytes")]
    pub extrapolated: Vec<f64>,
    #[serde(with = "crate::math::as_bytes")]
    pub target: Vec<f64>,
    /// Of the interval around each average that its own run gives. NaN where the run has overflowed.
    #[serde(with = "crate::math::as_bytes")]
    pub half_widths: Vec<f64>,
    /// Each run's excess of a table's logistic loss: at the iterate, the average and the extrapolation.
    pub excesses: [Vec<f64>; 3],
}

impl Sample {
    /// Adds the runs that follow these.
    pub fn append(&mut self, later: Self) {
        self.iterate.extend(later.iterate);
        self.average.extend(later.average);
        self.extrapolated.extend(later.extrapolated);
        self.target.extend(later.target);
        self.half_widths.extend(later.half_widths);
        self.excesses.iter_mut().zip(later.excesses).for_each(|(own, later)| own.extend(later));
    }

    pub fn runs(&self) -> usize {
        self.iterate.len() / self.dim
    }

    /// Whether there are several runs, and all have the same average.
    pub fn is_one_run_repeated(&self) -> bool {
        self.average.len() > self.dim && self.average[self.dim..] == self.average[..self.average.len() - self.dim]
    }

    /// `None` if the run gives no interval.
    pub fn half_width(&self, run: usize, coordinate: usize) -> Option<f64> {
        self.half_widths.get(run * self.dim + coordinate).copied().filter(|half_width| !half_width.is_nan())
    }

    /// Whether a run's own interval holds θ*.
    pub fn covers(&self, run: usize, coordinate: usize) -> bool {
        let holds = |half_width| self.average[run * self.dim + coordinate].abs() <= half_width;
        self.half_width(run, coordinate).is_some_and(holds)
    }

    /// The number of runs whose own intervals do.
    pub fn covering(&self, coordinate: usize) -> usize {
        (0..self.runs()).filter(|&run| self.covers(run, coordinate)).count()
    }

    pub fn summary(&self) -> Row {
        let summary = |errors: &[f64], excesses| (!errors.is_empty()).then(|| estimate(errors, self.dim, excesses));
        let [of_iterate, of_average, of_extrapolated] = &self.excesses;
        Row {
            n: self.n,
            iterate: summary(&self.iterate, of_iterate).unwrap_or_default(),
            average: summary(&self.average, of_average),
            extrapolated: summary(&self.extrapolated, of_extrapolated),
            target: summary(&self.target, &[]),
        }
    }
}

/// The exponents that a unit may have, so that it and its inverse are both normal doubles.
const UNIT_EXPONENTS: [f64; 2] = [-1000.0, 1020.0];

/// A square below this, in units of the largest, may have lost digits to underflow.
const SMALLEST_SQUARE: f64 = 1e-280;

/// A sample in units of its largest error, so that no power of a large finite one overflows.
struct Scaled {
    unit: f64,
    mean: Vec<f64>,
    /// The errors less their mean: by coordinate, then by run.
    centred: Vec<f64>,
    /// For each run, its error's squared length, and its squared distance from the mean.
    squares: Vec<f64>,
    centrals: Vec<f64>,
}

impl Scaled {
    fn new(errors: &[f64], dim: usize) -> Self {
        let runs = errors.len() / dim;
        let [least, most] = UNIT_EXPONENTS;
        let unit = largest(errors).log2().ceil().clamp(least, most).exp2();
        let shrink = 1.0 / unit;
        let mut mean = vec![0.0; dim];
        let mut centred = vec![0.0; dim * runs];
        let mut squares = vec![0.0; runs];
        let mut centrals = vec![0.0; runs];
        for (i, (mean, column)) in mean.iter_mut().zip(centred.chunks_exact_mut(runs)).enumerate() {
            let mut total = 0.0;
            for (run, (value, square)) in column.iter_mut().zip(&mut squares).enumerate() {
                *value = errors[run * dim + i] * shrink;
                *square += *value * *value;
                total += *value;
            }
            // Runs that are all alike have no variance, not even that of their mean's rounding.
            *mean = if column.iter().all(|&value| value == column[0]) { column[0] } else { total / runs as f64 };
            for (value, central) in column.iter_mut().zip(&mut centrals) {
                *value -= *mean;
                *central += *value * *value;
            }
        }
        Self { unit, mean, centred, squares, centrals }
    }
}

fn estimate(errors: &[f64], dim: usize, excesses: &[f64]) -> Estimate {
    let logistic_excess = (!excesses.is_empty()).then(|| excesses.iter().sum::<f64>() / excesses.len() as f64);
    if !all_finite(errors) {
        return diverged(errors, dim, logistic_excess);
    }
    let Scaled { unit, mean, centred, squares, centrals } = Scaled::new(errors, dim);
    let runs = squares.len();
    let count = runs as f64;
    let mut covariance = vec![vec![0.0; dim]; dim];
    let mut central = 0.0;
    for (i, j) in (0..dim).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let scatter = dot(&centred[i * runs..][..runs], &centred[j * runs..]);
        covariance[i][j] = scatter / (count - 1.0) * unit * unit;
        covariance[j][i] = covariance[i][j];
        central += if i == j { scatter } else { 0.0 };
    }
    let fourths: Vec<f64> = squares.iter().map(|square| square * square).collect();
    let moments = [squares.iter().sum(), dot(&squares, &squares), dot(&fourths, &squares), dot(&fourths, &fourths)];
    let length =
        |(square, error): (&f64, &[f64])| if *square > SMALLEST_SQUARE { square.sqrt() * unit } else { norm(error) };
    let relative_error =
        |fourth: f64, second: f64| ((fourth * count / (second * second) - 1.0).max(0.0) / (count - 1.0)).sqrt();
    let log10 = |value: f64, power: u32| value.log10() + f64::from(power) * unit.log10();
    Estimate {
        bias: mean.iter().map(|mean| mean * unit).collect(),
        covariance,
        log10_bias: log10(dot(&mean, &mean).sqrt(), 1),
        log10_variance: log10(central / (count - 1.0), 2),
        log10_mse: log10(moments[0] / count, 2),
        sample: Some(SampleShape {
            runs,
            diverged: 0,
            log10_band: log10_band(squares.iter().zip(errors.chunks_exact(dim)).map(length).collect()),
            log10_moments: std::array::from_fn(|k| log10(moments[k] / count, POWERS[k])),
            mse_error: relative_error(moments[1], moments[0]),
            variance_error: relative_error(dot(&centrals, &centrals), central),
            logistic_excess,
        }),
    }
}

fn log10_band(mut lengths: Vec<f64>) -> [f64; 3] {
    band(&mut lengths).map(|length| 2.0 * length.log10())
}

fn diverged(errors: &[f64], dim: usize, logistic_excess: Option<f64>) -> Estimate {
    let lengths = errors.chunks(dim).map(|error| if all_finite(error) { norm(error) } else { f64::INFINITY });
    Estimate {
        bias: vec![f64::NAN; dim],
        covariance: vec![vec![f64::NAN; dim]; dim],
        log10_bias: f64::INFINITY,
        log10_variance: f64::INFINITY,
        log10_mse: f64::INFINITY,
        sample: Some(SampleShape {
            runs: errors.len() / dim,
            diverged: errors.chunks(dim).filter(|error| !all_finite(error)).count(),
            log10_band: log10_band(lengths.collect()),
            log10_moments: [f64::INFINITY; 4],
            mse_error: f64::NAN,
            variance_error: f64::NAN,
            logistic_excess,
        }),
    }
}
