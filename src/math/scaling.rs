//! The shape of a square matrix apart from the units of its coordinates: which coordinates act on each other, and the
//! units in which its entries are of like size.

use super::{Matrix, largest, product};

/// Balancing and equilibrating need only bring entries within a few powers of two of each other.
const SWEEPS: usize = 40;

/// Groups the coordinates that act on each other both ways, directly or through others. In a suitable order of the
/// groups the matrix is block triangular, so its eigenvalues are those of the groups' blocks.
pub fn groups(a: &Matrix) -> Vec<Vec<usize>> {
    let size = a.nrows();
    let mut reaches: Vec<Vec<bool>> =
        (0..size).map(|i| (0..size).map(|j| i == j || a[(i, j)] != 0.0).collect()).collect();
    for middle in 0..size {
        let onward = reaches[middle].clone();
        for row in reaches.iter_mut().filter(|row| row[middle]) {
            row.iter_mut().zip(&onward).for_each(|(reached, onward)| *reached |= onward);
        }
    }
    let group_of = |i: usize| (0..size).filter(|&j| reaches[i][j] && reaches[j][i]).collect::<Vec<_>>();
    (0..size).map(group_of).enumerate().filter(|(i, group)| group[0] == *i).map(|(_, group)| group).collect()
}

/// The rows and columns of `a` at `places`.
pub fn block(a: &Matrix, places: &[usize]) -> Matrix {
    Matrix::from_fn(places.len(), places.len(), |i, j| a[(places[i], places[j])])
}

/// Scaling by a power of two rounds nothing.
fn power_of_two(value: f64) -> f64 {
    if value.is_normal() { value.log2().round().exp2() } else { 1.0 }
}

/// Units in which each row off the diagonal is as large as its column (Osborne's balancing).
pub fn balancing_units(a: &Matrix) -> Vec<f64> {
    let size = a.nrows();
    let mut units = vec![1.0; size];
    for _ in 0..SWEEPS * size {
        let mut is_balanced = true;
        for i in 0..size {
            let others = || (0..size).filter(|&j| j != i);
            let row: f64 = others().map(|j| a[(i, j)].abs() * units[j] / units[i]).sum();
            let column: f64 = others().map(|j| a[(j, i)].abs() * units[i] / units[j]).sum();
            let factor = (row / column).sqrt();
            if factor.is_normal() {
                units[i] *= factor;
                is_balanced &= (factor - 1.0).abs() < 0.05;
            }
        }
        if is_balanced {
            break;
        }
    }
    units.into_iter().map(power_of_two).collect()
}

/// The same map, with each coordinate measured in its unit.
pub fn in_units(a: &Matrix, units: &[f64]) -> Matrix {
    Matrix::from_fn(a.nrows(), a.ncols(), |i, j| a[(i, j)] * units[j] / units[i])
}

/// Factors for the rows and for the columns that make each sum to about 1 in size (Sinkhorn's iteration).
pub fn equilibrium(a: &Matrix) -> [Vec<f64>; 2] {
    let size = a.nrows();
    let mut rows = vec![1.0; size];
    let mut columns = balancing_units(a);
    for _ in 0..SWEEPS {
        rows = (0..size).map(|i| 1.0 / (0..size).map(|j| a[(i, j)].abs() * columns[j]).sum::<f64>()).collect();
        columns = (0..size).map(|j| 1.0 / (0..size).map(|i| a[(i, j)].abs() * rows[i]).sum::<f64>()).collect();
    }
    [rows, columns].map(|factors| factors.into_iter().map(power_of_two).collect())
}

/// The spectral radius of a matrix with no negative entry, to a few per cent, from the size of its 4,096th power.
pub fn rough_radius(a: &Matrix) -> f64 {
    let mut power = in_units(a, &balancing_units(a));
    let mut log_radius = 0.0;
    for squarings in 0..=12 {
        let size = largest(power.as_slice());
        log_radius += size.ln() / f64::from(1 << squarings);
        if !size.is_normal() {
            break;
        }
        power /= size;
        power = product(&power, &power);
    }
    log_radius.exp()
}

/// How the sizes of coordinates carry over to each other under a matrix.
#[derive(Clone, Debug)]
pub struct Influence {
    /// How fast each coordinate's group can move.
    pub rates: Vec<f64>,
    /// How large coordinate j, at size 1, can make coordinate i along its strongest chain of entries.
    gains: Matrix,
}

impl Influence {
    /// `sizes` has no negative entry.
    pub fn new(sizes: &Matrix) -> Self {
        let dim = sizes.nrows();
        let mut rates = vec![0.0; dim];
        for group in groups(sizes) {
            let rate = rough_radius(&block(sizes, &group));
            group.into_iter().for_each(|i| rates[i] = rate);
        }
        let direct = |i: usize, j: usize| if rates[i] > 0.0 { sizes[(i, j)] / rates[i] } else { 0.0 };
        let mut gains = Matrix::from_fn(dim, dim, |i, j| if i == j { 1.0 } else { direct(i, j) });
        for middle in 0..dim {
            for (i, j) in (0..dim).flat_map(|i| (0..dim).map(move |j| (i, j))).filter(|(i, j)| i != j) {
                gains[(i, j)] = gains[(i, j)].max(gains[(i, middle)] * gains[(middle, j)]);
            }
        }
        Self { rates, gains }
    }

    /// Each coordinate's own size, or what another lends it if that is more.
    pub fn spread(&self, sizes: &[f64]) -> Vec<f64> {
        let mut spread = sizes.to_vec();
        for (gains, size) in self.gains.as_slice().chunks(sizes.len()).zip(sizes) {
            for (most, gain) in spread.iter_mut().zip(gains) {
                if gain * size > *most {
                    *most = gain * size;
                }
            }
        }
        spread
    }
}
