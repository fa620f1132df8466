//! Symmetric matrices kept as their lower triangles, row after row, which halves the work of adding them up.

/// The count of numbers in the triangle of a matrix of `dim` rows.
pub fn size(dim: usize) -> usize {
    dim * (dim + 1) / 2
}

/// The row and column of each number in a triangle.
pub fn places(dim: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..dim).flat_map(|i| (0..=i).map(move |j| (i, j)))
}

/// The place in a triangle of an entry on either side of the diagonal.
pub fn index(i: usize, j: usize) -> usize {
    size(i.max(j)) + i.min(j)
}

/// The triangles of matrices that are given one after another.
pub fn packed(dim: usize, matrices: &[f64]) -> Vec<f64> {
    let mut triangles = Vec::with_capacity(matrices.len() / (dim * dim) * size(dim));
    for matrix in matrices.chunks_exact(dim * dim) {
        matrix.chunks_exact(dim).enumerate().for_each(|(i, row)| triangles.extend_from_slice(&row[..=i]));
    }
    triangles
}

/// Writes out the whole matrix.
pub fn unpack(dim: usize, triangle: &[f64], matrix: &mut [f64]) {
    for i in 0..dim {
        for (j, &value) in triangle[size(i)..][..=i].iter().enumerate() {
            matrix[i * dim + j] = value;
            matrix[j * dim + i] = value;
        }
    }
}
