//! Which moments are tracked, and where each is stored.
//!
//! There is a record for each class of the chain, with the moments on the event that the chain is in that class.
//! After the records comes E[ssᵀ]. Nothing depends on it, so only its total over the classes is kept.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A moment of the lifted state z and of its weighted sum s. Each depends only on itself and on earlier ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// E[z].
    Mean,
    /// E[s].
    Sum,
    /// E[zzᵀ].
    Square,
    /// E[zsᵀ].
    Cross,
    /// E[ssᵀ].
    SumSquare,
}

use Moment::*;

impl Moment {
    pub const ALL: [Self; 5] = [Mean, Sum, Square, Cross, SumSquare];

    /// Its place in a record, in dimension `d`. Matrices are stored by rows. `SumSquare` follows the last record.
    #[inline(always)]
    pub fn span(self, d: usize) -> Range<usize> {
        let (start, size) = match self {
            Mean => (0, d),
            Sum => (d, d),
            Square => (2 * d, d * d),
            Cross => (2 * d + d * d, d * d),
            SumSquare => (record_size(d), d * d),
        };
        start..start + size
    }

    pub fn is_matrix(self) -> bool {
        !matches!(self, Mean | Sum)
    }

    /// How many of its factors are s.
    pub fn sum_factors(self) -> f64 {
        match self {
            Mean | Square => 0.0,
            Sum | Cross => 1.0,
            SumSquare => 2.0,
        }
    }
}

#[inline(always)]
pub const fn record_size(d: usize) -> usize {
    2 * d + 2 * d * d
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MomentLayout {
    pub dim: usize,
    pub classes: usize,
    /// Whether second moments are tracked.
    pub squares: bool,
    /// Whether the sum has begun.
    pub averaging: bool,
}

impl MomentLayout {
    #[inline(always)]
    pub fn tracks(self, moment: Moment) -> bool {
        match moment {
            Mean => true,
            Sum => self.averaging,
            Square => self.squares,
            Cross | SumSquare => self.squares && self.averaging,
        }
    }

    pub fn tracked(self) -> impl Iterator<Item = Moment> {
        Moment::ALL.into_iter().filter(move |&moment| self.tracks(moment))
    }

    /// The length of the start of a record that holds all that is tracked.
    pub fn used_size(self) -> usize {
        let last = self.tracked().filter(|&moment| moment != SumSquare).last();
        last.unwrap_or(Mean).span(self.dim).end
    }

    /// The count of all numbers.
    pub fn size(self) -> usize {
        self.classes * record_size(self.dim) + self.dim * self.dim
    }

    /// The places of the parts that add up to a moment.
    pub fn parts(self, moment: Moment) -> impl Iterator<Item = Range<usize>> {
        let span = moment.span(self.dim);
        let record = record_size(self.dim);
        let first_class = if moment == SumSquare { self.classes - 1 } else { 0 };
        (first_class..self.classes).map(move |class| class * record + span.start..class * record + span.end)
    }
}
