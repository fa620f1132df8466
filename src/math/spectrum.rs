//! The complex Schur form A = U T Uᴴ of a balanced matrix, and the matrix equations that it makes triangular.

use super::scaling::{balancing_units, in_units};
use super::{Matrix, all_finite, largest};

pub type Complex = nalgebra::Complex<f64>;

const ZERO: Complex = Complex::new(0.0, 0.0);

/// Both matrices are stored by rows.
#[derive(Clone, Debug)]
pub struct Spectrum {
    size: usize,
    /// The unit of each coordinate in which A is balanced.
    units: Vec<f64>,
    u: Vec<Complex>,
    t: Vec<Complex>,
}

impl Spectrum {
    /// `None` if the matrix is not finite or the iteration does not settle.
    pub fn new(a: &Matrix) -> Option<Self> {
        let size = a.nrows();
        let units = balancing_units(a);
        let a = &in_units(a, &units);
        let scale = largest(a.as_slice());
        let scale = if scale > 0.0 { scale } else { 1.0 };
        // The QR iteration stalls on cyclic permutations and on zero diagonals. A reflection and a shift cure that.
        let (q, t) = (0..4).filter(|_| all_finite(a.as_slice())).find_map(|attempt| {
            let axis = Matrix::from_fn(size, 1, |i, _| ((i * i + 1) as f64 * attempt as f64).sin());
            let length = axis.norm_squared().max(f64::MIN_POSITIVE);
            let mirror = Matrix::from_fn(size, size, |i, j| f64::from(i == j) - 2.0 * axis[i] * axis[j] / length);
            let shift = Matrix::identity(size, size) * (2.0 * attempt as f64);
            let turned = &mirror * (a / scale) * &mirror + &shift;
            let (q, t) = nalgebra::linalg::Schur::try_new(turned, 1e-14, 100 + 30 * size)?.unpack();
            (all_finite(t.as_slice()) && all_finite(q.as_slice())).then(|| (&mirror * q, (t - &shift) * scale))
        })?;
        let by_rows = |m: &Matrix| m.transpose().iter().map(|&x| Complex::new(x, 0.0)).collect();
        let mut spectrum = Self { size, units, u: by_rows(&q), t: by_rows(&t) };
        (1..size).rev().for_each(|k| spectrum.split_pair(k));
        Some(spectrum)
    }

    /// Rotates the real 2×2 block that ends in row `k`, if there is one, to triangular form.
    fn split_pair(&mut self, k: usize) {
        let (n, t) = (self.size, &mut self.t);
        let [a, b, c, d] = [t[(k - 1) * n + k - 1], t[(k - 1) * n + k], t[k * n + k - 1], t[k * n + k]].map(|z| z.re);
        if c == 0.0 {
            return;
        }
        let half = (a - d) / 2.0;
        let discriminant = half * half + b * c;
        let root = discriminant.abs().sqrt();
        let top = if discriminant < 0.0 { Complex::new(half, root) } else { Complex::from(half + root.copysign(half)) };
        let length = top.re.hypot(top.im).hypot(c);
        let (cos, sin) = (top / length, c / length);
        for j in 0..n {
            let (x, y) = (t[(k - 1) * n + j], t[k * n + j]);
            (t[(k - 1) * n + j], t[k * n + j]) = (cos.conj() * x + y * sin, cos * y - x * sin);
        }
        for row in t.chunks_mut(n).chain(self.u.chunks_mut(n)) {
            let (x, y) = (row[k - 1], row[k]);
            (row[k - 1], row[k]) = (cos * x + y * sin, cos.conj() * y - x * sin);
        }
        t[k * n + k - 1] = ZERO;
    }

    pub fn eigenvalues(&self) -> impl Iterator<Item = Complex> + Clone + '_ {
        self.t.iter().copied().step_by(self.size + 1)
    }

    /// Solves Bartels and Stewart's way for X, in place of the right side R, where
    /// L X − A X = R, or L X − A X − X Aᵀ = R if `two_sided`.
    ///
    /// X is stored by rows. Each of its entries is a vector of `K` numbers, on which L acts: `solve_entry(i, j, r)`
    /// returns (L − λᵢ)⁻¹r, or (L − λᵢ − λⱼ)⁻¹r if `two_sided`.
    pub fn solve<const K: usize>(
        &self,
        x: &mut [[f64; K]],
        two_sided: bool,
        solve_entry: &dyn Fn(usize, usize, [Complex; K]) -> [Complex; K],
    ) {
        let (n, columns) = (self.size, x.len() / self.size);
        let add = |target: &mut [Complex; K], factor: Complex, source: &[Complex; K]| {
            if factor != ZERO {
                target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
            }
        };
        // Multiplies by `basis` on the left, and by its transpose on the right if two-sided.
        let change_basis = |mut y: Vec<[Complex; K]>, basis: &dyn Fn(usize, usize) -> Complex| {
            for (across, along) in [(columns, 1), (1, columns)].into_iter().take(1 + usize::from(two_sided)) {
                let mut changed = vec![[ZERO; K]; y.len()];
                for (i, k) in (0..n).flat_map(|i| (0..n).map(move |k| (i, k))) {
                    let factor = basis(i, k);
                    (0..columns)
                        .for_each(|j| add(&mut changed[i * across + j * along], factor, &y[k * across + j * along]));
                }
                y = changed;
            }
            y
        };
        let mut y = change_basis(x.iter().map(|entry| entry.map(Complex::from)).collect(), &|i, k| {
            self.u[k * n + i].conj() / self.units[k]
        });
        for (i, j) in (0..y.len()).rev().map(|index| (index / columns, index % columns)) {
            let mut right = y[i * columns + j];
            (i + 1..n).for_each(|k| add(&mut right, self.t[i * n + k], &y[k * columns + j]));
            if two_sided {
                (j + 1..n).for_each(|k| add(&mut right, self.t[j * n + k], &y[i * columns + k]));
            }
            y[i * columns + j] = solve_entry(i, j, right);
        }
        for (entry, solved) in x.iter_mut().zip(change_basis(y, &|i, k| self.u[i * n + k] * self.units[i])) {
            *entry = solved.map(|z| z.re);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_matrices_end() {
        assert!(Spectrum::new(&Matrix::from_element(3, 3, f64::NAN)).is_none());
        assert!(Spectrum::new(&Matrix::zeros(3, 3)).unwrap().eigenvalues().all(|z| z.norm_sqr() < 1e-24));
        let cycle = Matrix::from_fn(4, 4, |i, j| f64::from(j == (i + 1) % 4));
        assert!(Spectrum::new(&cycle).unwrap().eigenvalues().all(|z| (z.norm_sqr() - 1.0).abs() < 1e-12));
    }
}
