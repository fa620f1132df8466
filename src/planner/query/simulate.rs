//! Divides a simulation among the workers, and joins their reports.

use super::{Executor, Live, ask, in_lanes};
use crate::experiment::Experiment;
use crate::method::Schedule;
use crate::planner::job::{AdvanceShard, Advanced, Outcome};
use crate::simulate::{Report, Sample, Sampling, Shard};
use futures::future::try_join_all;

/// The most numbers of state in one shard, which bounds a worker's memory.
const MOST_SHARD_VALUES: usize = 400_000;

/// A job takes at least a round. So a slow rule counts as a number of state for each so many nanoseconds of its step.
const TIME_PER_VALUE: f64 = 4.0;

/// Beyond this many schedules to a shard, sharing their noise gains nothing more.
const MOST_TOGETHER: usize = 64;

/// With fewer runs than this, a shard spends more on its step sizes and tables than on the runs.
const LEAST_SHARD_RUNS: usize = 64;

/// Step sizes that are simulated together share their noise, and runs that are simulated together share their tables.
/// So the work is divided by step size where there are enough of them, and otherwise by run.
pub async fn run(
    executor: &dyn Executor,
    live: &Live,
    experiment: &Experiment,
    steps: &[Schedule],
    sampling: Sampling,
) -> Outcome<()> {
    let workers = executor.workers();
    let setup = &experiment.setup;
    let even = if steps.len() < 2 * workers { 1 } else { steps.len().div_ceil(workers) };
    let slowness = (setup.rule.time(experiment.dim) / TIME_PER_VALUE) as usize;
    let values_per_run = setup.rule.bulk(experiment.dim).max(slowness).max(2);
    let values_per_schedule = sampling.runs * values_per_run * (1 + usize::from(sampling.extrapolate));
    let together = even.min(MOST_SHARD_VALUES / values_per_schedule).clamp(1, MOST_TOGETHER);
    let shards_per_schedule = (workers / steps.len()).clamp(1, sampling.runs.div_ceil(LEAST_SHARD_RUNS));
    let peer_runs = sampling.runs.div_ceil(shards_per_schedule);
    let work = async |group: usize| {
        let first = group * together;
        let steps = &steps[first..steps.len().min(first + together)];
        let shard =
            |start: usize| Shard::new(setup.clone(), sampling, steps, start..sampling.runs.min(start + peer_runs));
        let mut shards: Vec<Shard> = (0..sampling.runs).step_by(peer_runs).map(shard).collect();
        while !shards[0].is_done() {
            let jobs = shards.drain(..).map(|shard| {
                ask(executor, &experiment.source, AdvanceShard { shard, peer_runs, slice: executor.slice() })
            });
            let mut merged = Vec::new();
            let mut time = 0.0;
            for Advanced { rest, found, spent } in try_join_all(jobs.collect::<Vec<_>>()).await? {
                merged = merge(merged, found.into_iter().flatten().collect());
                time += spent;
                shards.push(rest);
            }
            let done = shards[0].is_done();
            for (index, Report { row, sample }) in merged.into_iter().enumerate() {
                let row = row.or_else(|| sample.as_ref().map(Sample::summary));
                live.update(first + index % steps.len(), 0.0, setup.end(), |track| {
                    track.rows.extend(row);
                    track.samples.extend(sample.filter(|sample| sampling.paths || sample.n == setup.end()));
                });
            }
            for index in first..first + steps.len() {
                let n = if done { setup.end() } else { shards[0].n };
                live.update(index, time / steps.len() as f64, setup.end(), |track| (track.n, track.done) = (n, done));
            }
        }
        Ok(())
    };
    in_lanes(2 * workers, steps.len().div_ceil(together), work).await
}

/// Joins the reports of one shard to those of the runs before it.
fn merge(mut earlier: Vec<Report>, later: Vec<Report>) -> Vec<Report> {
    if earlier.is_empty() {
        return later;
    }
    for (earlier, later) in earlier.iter_mut().zip(later) {
        if let (Some(earlier), Some(later)) = (&mut earlier.sample, later.sample) {
            earlier.append(later);
        }
    }
    earlier
}
