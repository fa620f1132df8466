//! The runs of a shard between two rounds, and how they are taken through the next.

use super::kernel::{Cohort, Kernel, Layout};
use super::noise::{self, Noise};
use super::segment::Segment;
use crate::experiment::Setup;
use crate::math::random::StreamPair;
use crate::math::steps::ROUND;
use crate::math::vector::{Lanes, PAIRS};
use crate::method::{Average, Schedule};
use crate::problem::Problem;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::slice::Chunks;
use wide::{f64x2, u64x2};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Runs {
    #[serde(with = "crate::math::as_bytes")]
    streams: Vec<StreamPair>,
    /// For a fixed chain, the class that each run is in.
    #[serde(with = "crate::math::as_bytes")]
    classes: Vec<u64x2>,
    /// What the draws beside the chain carry from round to round, for each group.
    #[serde(with = "crate::math::as_bytes")]
    carried: Vec<Lanes>,
    /// For each track, a record for each run.
    #[serde(with = "crate::math::as_bytes")]
    records: Vec<f64x2>,
}

impl Runs {
    pub fn start(
        problem: &Problem,
        setup: &Setup,
        seed: u64,
        runs: Range<usize>,
        tracks: usize,
        layout: Layout,
    ) -> Self {
        let mut records = vec![f64x2::ZERO; runs.len() * layout.width];
        let mut streams = Vec::new();
        let mut classes = Vec::new();
        for (run, record) in runs.zip(records.chunks_mut(layout.width)) {
            let start = noise::start(problem, setup, seed, run);
            layout.start(record, &start.error, problem.model.has_feedback().then_some(start.class));
            streams.push(start.stream);
            classes.push(start.class as u64);
        }
        let mut streams: Vec<StreamPair> = streams.chunks(2).map(StreamPair::new).collect();
        let drawn = problem.model.noise();
        let carried =
            streams.chunks_mut(PAIRS).flat_map(|group| drawn.map_or(Vec::new(), |drawn| drawn.start(group))).collect();
        Self { streams, classes: bytemuck::pod_collect_to_vec(&classes), carried, records: records.repeat(tracks) }
    }

    pub fn is_empty(&self) -> bool {
        self.streams.is_empty()
    }

    pub fn records(&self, layout: Layout) -> Chunks<'_, f64x2> {
        self.records.chunks(layout.width)
    }

    /// Takes the steps after `steps.start`, the start of a round, up to `steps.end`.
    pub fn round(
        &mut self,
        kernel: &mut dyn Kernel,
        noise: &mut Noise,
        tracks: &[Schedule],
        average: &Average,
        steps: Range<u64>,
    ) {
        let layout = kernel.layout();
        let alphas: Vec<[f64; ROUND]> = tracks.iter().map(|schedule| schedule.round(steps.start + 1)).collect();
        let segment = |from: u64, to: u64| {
            Segment::new(average, steps.start, (from - steps.start) as usize..(to - steps.start) as usize)
        };
        let has_burn_in = (steps.start + 1..=steps.end).contains(&average.burn_in);
        let up_to_burn_in = has_burn_in.then(|| segment(steps.start, average.burn_in));
        let rest = segment(if has_burn_in { average.burn_in } else { steps.start }, steps.end);

        let pairs_per_group = self.streams.len().min(kernel.group() / 2);
        let group_length = 2 * pairs_per_group * layout.width;
        let track_length = self.records.len() / tracks.len();
        let mut groups_by_track: Vec<_> =
            self.records.chunks_mut(track_length).map(|track| track.chunks_mut(group_length)).collect();
        let carried_per_group = self.carried.len() / self.streams.len().div_ceil(pairs_per_group);
        let sources = self.streams.chunks_mut(pairs_per_group).zip(self.classes.chunks_mut(pairs_per_group));
        for (index, (streams, classes)) in sources.enumerate() {
            let carried = &mut self.carried[index * carried_per_group..][..carried_per_group];
            noise.draw_beside(streams, carried, steps.start);
            noise.draw(streams, classes);
            let group = groups_by_track.iter_mut().filter_map(Iterator::next).zip(&alphas);
            let mut cohorts: Vec<_> = group.map(|(records, alphas)| Cohort { records, alphas }).collect();
            if let Some(segment) = &up_to_burn_in {
                kernel.advance(&mut cohorts, noise, segment);
                for cohort in &mut cohorts {
                    cohort.records.chunks_mut(layout.width).for_each(|record| layout.restart_sum(record));
                }
            }
            kernel.advance(&mut cohorts, noise, &rest);
        }
    }
}
