//! The complex Schur form A = U T Uᴴ of a balanced matrix, and the matrix equations that it makes triangular.

use super::dimension::{Dimension, Two};
use super::scaling::{balancing_units, in_units};
use super::{Matrix, all_finite, largest};

pub type Complex = nalgebra::Complex<f64>;

const ZERO: Complex = Complex::new(0.0, 0.0);

/// The QR iteration is tried on the matrix itself, and then reflected and shifted: this often in all.
const ATTEMPTS: usize = 4;

/// An entry below the diagonal counts as zero at this share of its neighbours: a few roundings.
const SETTLED: f64 = 1e-14;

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
        // LAPACK's allowance for each eigenvalue, and some more for small matrices.
        let most_iterations = 100 + 30 * size;
        // The QR iteration stalls on cyclic permutations and on zero diagonals. A reflection and a shift cure that.
        let (q, t) = (0..ATTEMPTS).filter(|_| all_finite(a.as_slice())).find_map(|attempt| {
            let axis = Matrix::from_fn(size, 1, |i, _| ((i * i + 1) as f64 * attempt as f64).sin());
            let length = axis.norm_squared().max(f64::MIN_POSITIVE);
            let mirror = Matrix::from_fn(size, size, |i, j| f64::from(i == j) - 2.0 * axis[i] * axis[j] / length);
            let shift = Matrix::identity(size, size) * (2.0 * attempt as f64);
            let turned = &mirror * (a / scale) * &mirror + &shift;
            let (q, t) = nalgebra::linalg::Schur::try_new(turned, SETTLED, most_iterations)?.unpack();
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

    /// Solves LX − AX = R for X, in place of the right side R, by Bartels and Stewart's method.
    ///
    /// X is stored by rows. Each of its entries is a vector of `K` numbers, on which L acts: `solve_entry(i, r)`
    /// returns (L − λᵢ)⁻¹r.
    pub fn solve<const K: usize>(&self, x: &mut [[f64; K]], solve_entry: &dyn Fn(usize, [Complex; K]) -> [Complex; K]) {
        let n = self.size;
        let columns = x.len() / n;
        let mut y = self.times(&|i, k| self.to_schur(i, k), &complex(x));
        for i in (0..n).rev() {
            for j in 0..columns {
                let mut right = y[i * columns + j];
                (i + 1..n).for_each(|k| right.add(self.t[i * n + k], &y[k * columns + j]));
                y[i * columns + j] = right.map(|right| solve_entry(i, right));
            }
        }
        keep_real(x, self.times(&|i, k| self.out_of_schur(i, k), &y));
    }

    /// The same for LX − AX − XAᵀ = R with a symmetric R. `solve_entry(i, j, r)` returns (L − λᵢ − λⱼ)⁻¹r.
    pub fn solve_symmetric<const K: usize>(
        &self,
        x: &mut [[f64; K]],
        solve_entry: &dyn Fn(usize, usize, [Complex; K]) -> [Complex; K],
    ) {
        let n = self.size;
        let mut y = self.around(&|i, k| self.to_schur(i, k), &complex(x));
        for i in (0..n).rev() {
            for j in (0..=i).rev() {
                let mut right = y[i * n + j];
                (i + 1..n).for_each(|k| right.add(self.t[i * n + k], &y[k * n + j]));
                (j + 1..n).for_each(|k| right.add(self.t[j * n + k], &y[i * n + k]));
                y[i * n + j] = right.map(|right| solve_entry(i, j, right));
                y[j * n + i] = y[i * n + j];
            }
        }
        keep_real(x, self.around(&|i, k| self.out_of_schur(i, k), &y));
    }

    /// An entry of the matrix that takes a vector to the basis in which A is T.
    fn to_schur(&self, i: usize, k: usize) -> Complex {
        self.u[k * self.size + i].conj() / self.units[k]
    }

    fn out_of_schur(&self, i: usize, k: usize) -> Complex {
        self.u[i * self.size + k] * self.units[i]
    }

    /// MY, where `matrix` gives the entries of M.
    fn times<const K: usize>(&self, matrix: &dyn Fn(usize, usize) -> Complex, y: &[Bundle<K>]) -> Vec<Bundle<K>> {
        let columns = y.len() / self.size;
        let mut product = vec![Bundle::ZERO; y.len()];
        for (i, out) in product.chunks_exact_mut(columns).enumerate() {
            for (k, row) in y.chunks_exact(columns).enumerate() {
                let factor = matrix(i, k);
                out.iter_mut().zip(row).for_each(|(out, entry)| out.add(factor, entry));
            }
        }
        product
    }

    /// MYMᵀ, for a symmetric Y.
    fn around<const K: usize>(&self, matrix: &dyn Fn(usize, usize) -> Complex, y: &[Bundle<K>]) -> Vec<Bundle<K>> {
        let n = self.size;
        let half_way = self.times(matrix, y);
        let mut product = vec![Bundle::ZERO; y.len()];
        for i in 0..n {
            for k in 0..n {
                let factor = matrix(i, k);
                (0..=i).for_each(|j| product[i * n + j].add(factor, &half_way[j * n + k]));
            }
            (0..i).for_each(|j| product[j * n + i] = product[i * n + j]);
        }
        product
    }
}

/// `K` complex numbers, for an even `K` of at most 16. Their real and imaginary parts lie apart, to fill vectors.
#[derive(Clone, Copy)]
struct Bundle<const K: usize> {
    re: [f64; K],
    im: [f64; K],
}

impl<const K: usize> Bundle<K> {
    const ZERO: Self = Self { re: [0.0; K], im: [0.0; K] };

    /// `self += factor * source`. Many factors are zero, and all are real if the eigenvalues are.
    fn add(&mut self, factor: Complex, source: &Self) {
        if factor.re != 0.0 {
            Two.add(&mut self.re, factor.re, &source.re);
            Two.add(&mut self.im, factor.re, &source.im);
        }
        if factor.im != 0.0 {
            Two.add(&mut self.re, -factor.im, &source.im);
            Two.add(&mut self.im, factor.im, &source.re);
        }
    }

    fn map(&self, change: impl Fn([Complex; K]) -> [Complex; K]) -> Self {
        let changed = change(std::array::from_fn(|k| Complex::new(self.re[k], self.im[k])));
        Self { re: changed.map(|z| z.re), im: changed.map(|z| z.im) }
    }
}

fn complex<const K: usize>(real: &[[f64; K]]) -> Vec<Bundle<K>> {
    real.iter().map(|&re| Bundle { re, ..Bundle::ZERO }).collect()
}

fn keep_real<const K: usize>(out: &mut [[f64; K]], values: Vec<Bundle<K>>) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out = value.re);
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
