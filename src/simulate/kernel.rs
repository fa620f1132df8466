//! What every kernel does, and the records that it works on. `docs/architecture.md` defines the terms.

use super::noise::{GROUP, Noise};
use super::segment::Segment;
use crate::math::steps::ROUND;
use crate::math::vector::{Lanes, by_run, by_run_mut};
use bytemuck::{cast_slice, cast_slice_mut};
use wide::f64x2;

pub trait Kernel {
    fn layout(&self) -> Layout;

    /// The most runs in one call.
    fn group(&self) -> usize {
        GROUP
    }

    /// Nominal nanoseconds for one step of one run.
    fn step_time(&self) -> f64;

    /// The same for work that a run's cohorts share.
    fn shared_time(&self) -> f64 {
        0.0
    }

    /// Takes the segment's steps, and brings each run's weighted sum up to date. A run's bits must not depend on the
    /// other runs or cohorts.
    fn advance(&mut self, cohorts: &mut [Cohort], noise: &mut Noise, segment: &Segment);
}

/// A group's runs under one schedule. All cohorts of a group see the same noise.
pub struct Cohort<'a> {
    pub records: &'a mut [f64x2],
    pub alphas: &'a [f64; ROUND],
}

/// A run's record: `pairs` vectors for the error θ − θ*, as many for its weighted sum, and then its memory, which is
/// whatever else the field and the rule carry from step to step.
#[derive(Clone, Copy)]
pub struct Layout {
    pub pairs: usize,
    /// In vectors.
    pub width: usize,
}

impl Layout {
    /// For so many numbers of error and of memory.
    pub fn new(dim: usize, memory: usize) -> Self {
        let pairs = dim.div_ceil(2);
        Self { pairs, width: 2 * pairs + memory.div_ceil(2) }
    }

    /// Where the sum and the memory begin, counted in numbers.
    pub fn sum_at(self) -> usize {
        2 * self.pairs
    }

    pub fn memory_at(self) -> usize {
        4 * self.pairs
    }

    /// Copies number `at` of each record to its run's lane.
    pub fn read(self, records: &[f64x2], at: usize, lanes: &mut Lanes) {
        for (value, record) in
            by_run_mut(lanes).iter_mut().zip(cast_slice::<_, f64>(records).chunks_exact(2 * self.width))
        {
            *value = record[at];
        }
    }

    pub fn write(self, records: &mut [f64x2], at: usize, lanes: &Lanes) {
        for (value, record) in
            by_run(lanes).iter().zip(cast_slice_mut::<_, f64>(records).chunks_exact_mut(2 * self.width))
        {
            record[at] = *value;
        }
    }

    pub fn read_memory<'a>(self, records: &[f64x2], memory: impl Iterator<Item = &'a mut Lanes>) {
        (self.memory_at()..).zip(memory).for_each(|(at, lanes)| self.read(records, at, lanes));
    }

    pub fn write_memory<'a>(self, records: &mut [f64x2], memory: impl Iterator<Item = &'a Lanes>) {
        (self.memory_at()..).zip(memory).for_each(|(at, lanes)| self.write(records, at, lanes));
    }

    /// Fills a record of zeros. `class` is given if the chain depends on θ: such a field remembers it first.
    pub fn start(self, record: &mut [f64x2], error: &[f64], class: Option<usize>) {
        let numbers: &mut [f64] = cast_slice_mut(record);
        numbers[..error.len()].copy_from_slice(error);
        if let Some(class) = class {
            numbers[self.memory_at()] = class as f64;
        }
        self.restart_sum(record);
    }

    pub fn sum(self, record: &[f64x2]) -> &[f64] {
        cast_slice(&record[self.pairs..2 * self.pairs])
    }

    pub fn clear_sum(self, record: &mut [f64x2]) {
        record[self.pairs..2 * self.pairs].fill(f64x2::ZERO);
    }

    /// Makes the present iterate the first of the average.
    pub fn restart_sum(self, record: &mut [f64x2]) {
        record.copy_within(..self.pairs, self.pairs);
    }
}
