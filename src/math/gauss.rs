//! Gauss's rules, whose n nodes integrate polynomials of degree below 2n exactly.

use super::evenly;

/// A node and its weight. The weights of a rule add up to 1.
pub type Node = [f64; 2];

/// For the mean over the interval from −1 to 1.
pub fn legendre(count: usize) -> Vec<Node> {
    rule(count, 1.0, |k| k / (4.0 * k * k - 1.0).sqrt())
}

/// For the mean under the standard normal law.
pub fn hermite(count: usize) -> Vec<Node> {
    rule(count, 2.0 * (count as f64).sqrt(), f64::sqrt)
}

/// The nodes are the roots of pₙ, within `reach` of 0, where the orthonormal polynomials obey x·pₖ = βₖ₊₁pₖ₊₁ + βₖpₖ₋₁.
fn rule(count: usize, reach: f64, beta: fn(f64) -> f64) -> Vec<Node> {
    let betas: Vec<f64> = (1..=count).map(|k| beta(k as f64)).collect();
    // pₙ, and the sum of the squares of those before it.
    let values = |x: f64| {
        let (mut earlier, mut last, mut squares) = (0.0, 1.0, 0.0);
        for &beta in &betas {
            squares += last * last;
            (earlier, last) = (beta * last, (x * last - earlier) / beta);
        }
        (last, squares)
    };
    // The closest two roots are about 1/n² of the reach apart.
    let grid: Vec<f64> = evenly(-reach, reach, 2 * (count + 1).pow(2)).collect();
    let side = |x: f64| values(x).0 > 0.0;
    let cells = grid.windows(2).filter(|cell| side(cell[0]) != side(cell[1]));
    let roots: Vec<f64> = cells.map(|cell| boundary([cell[0], cell[1]], &|x| side(x) == side(cell[0]))).collect();
    // Made symmetric to the bit, so that odd powers cancel.
    let symmetric = roots.iter().zip(roots.iter().rev()).map(|(root, mirror)| (root - mirror) / 2.0);
    symmetric.map(|node| [node, 1.0 / values(node).1]).collect()
}

/// Where `is_before` stops holding, between a point at which it does and one at which it does not.
pub fn boundary([mut before, mut after]: [f64; 2], is_before: &dyn Fn(f64) -> bool) -> f64 {
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = (before + after) / 2.0;
        *if is_before(middle) { &mut before } else { &mut after } = middle;
    }
    after
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_exact_up_to_their_degree() {
        let mean =
            |rule: &[Node], power: usize| rule.iter().map(|[x, weight]| weight * x.powi(power as i32)).sum::<f64>();
        for count in 1..=24 {
            let power = 2 * count - 2;
            let of_normal: f64 = (1..power).step_by(2).map(|k| k as f64).product();
            assert!((mean(&hermite(count), power) / of_normal - 1.0).abs() < 1e-12, "{count}");
            assert!((mean(&legendre(count), power) * (power + 1) as f64 - 1.0).abs() < 1e-12, "{count}");
        }
    }
}
