//! Normal variates by Marsaglia and Tsang's ziggurat: layers of equal area are stacked under the density, and a point in
//! one of them nearly always lies under the curve.
//!
//! A draw of 32 bits gives the layer and the place in it. The rare point that needs more takes it from a generator that
//! its own word starts, so that every run uses just as many words.

use super::Stream;
use crate::math::gauss::boundary;

const LAYER_BITS: u32 = 9;
const LAYERS: usize = 1 << LAYER_BITS;

/// A place is an odd number, and smaller than this either way.
const PLACES: f64 = (1 << (u32::BITS - LAYER_BITS)) as f64;

#[derive(Clone, Copy, Default)]
struct Layer {
    /// Its half-width over `PLACES`.
    unit: f64,
    /// Places smaller than this lie under the next layer, and so under the curve.
    safe: f64,
}

pub struct Ziggurat {
    layers: [Layer; LAYERS],
    /// The half-width of each layer from the base up, and then 0. The base's is stretched to stand for the tails too.
    edges: Vec<f64>,
    /// The curve at each edge.
    heights: Vec<f64>,
}

fn height(x: f64) -> f64 {
    (-0.5 * x * x).exp()
}

/// The edges if the tail begins at `start`. They end early if the layers reach the top too soon.
fn edges(start: f64) -> Vec<f64> {
    /// Laplace's continued fraction for the tail's area over its height has settled by this depth.
    const DEPTH: u32 = 60;
    let tail = 1.0 / (1..DEPTH).rev().fold(start, |rest, k| start + f64::from(k) / rest);
    let area = (start + tail) * height(start);
    let next =
        |&edge: &f64| Some(height(edge) + area / edge).filter(|&top| top < 1.0).map(|top| (-2.0 * top.ln()).sqrt());
    [start + tail].into_iter().chain(std::iter::successors(Some(start), next)).take(LAYERS + 1).collect()
}

thread_local!(pub static ZIGGURAT: Ziggurat = Ziggurat::new());

impl Ziggurat {
    fn new() -> Self {
        // The last start at which the layers reach the top.
        let mut edges = edges(boundary([5.0, 3.0], &|start| edges(start).len() > LAYERS));
        edges.push(0.0);
        let layer =
            |index: usize| Layer { unit: edges[index] / PLACES, safe: PLACES * edges[index + 1] / edges[index] };
        Self { layers: std::array::from_fn(layer), heights: edges.iter().copied().map(height).collect(), edges }
    }

    /// `seed` must differ from draw to draw.
    #[inline(always)]
    pub fn normal(&self, draw: u32, seed: u64) -> f64 {
        let layer = self.layers[draw as usize % LAYERS];
        let place = f64::from(draw as i32 >> (LAYER_BITS - 1) | 1);
        if place.abs() < layer.safe { place * layer.unit } else { self.beyond_safe(draw, place * layer.unit, seed) }
    }

    #[cold]
    #[inline(never)]
    fn beyond_safe(&self, draw: u32, x: f64, seed: u64) -> f64 {
        let mut stream = Stream::from_word(seed);
        let index = draw as usize % LAYERS;
        if index == 0 {
            return tail(self.edges[1], &mut stream).copysign(x);
        }
        let (bottom, top) = (self.heights[index], self.heights[index + 1]);
        if bottom + stream.uniform() * (top - bottom) < height(x) {
            return x;
        }
        let word = stream.word();
        self.normal(word as u32, word)
    }
}

/// A normal variate beyond `start`, by Marsaglia's rejection from an exponential.
fn tail(start: f64, stream: &mut Stream) -> f64 {
    loop {
        let [excess, bound] = [start, 1.0].map(|rate| -(1.0 - stream.uniform()).ln() / rate);
        if excess * excess < 2.0 * bound {
            return start + excess;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::statistics::normal_below;

    /// 20 million draws in 182 bins out to 4.5 deviations. χ² is held within 4.5 of its own: a false alarm once in 30,000.
    #[test]
    fn draws_follow_the_normal_law_into_its_tails() {
        const DRAWS: usize = 20_000_000;
        let ziggurat = Ziggurat::new();
        assert_eq!(ziggurat.edges.len(), LAYERS + 1);
        let mut stream = Stream::new(1, 0);
        let mut counts = [0.0; 182];
        for word in (0..DRAWS).map(|_| stream.word()) {
            counts[((20.0 * ziggurat.normal(word as u32, word) + 91.0) as usize).min(181)] += 1.0;
        }
        let below = |bin: usize| match bin {
            0 => 0.0,
            182 => 1.0,
            _ => normal_below((bin as f64 - 91.0) / 20.0),
        };
        let misfit = |(bin, count): (usize, &f64)| {
            let expected = DRAWS as f64 * (below(bin + 1) - below(bin));
            (count - expected).powi(2) / expected
        };
        let chi_squared: f64 = counts.iter().enumerate().map(misfit).sum();
        assert!(chi_squared < 181.0 + 4.5 * 362f64.sqrt(), "{chi_squared}");
    }
}
