//! Divides a simulation among the workers, and joins their reports.

use super::{Executor, Live, MISMATCH, ask, in_lanes};
use crate::experiment::Experiment;
use crate::method::Schedule;
use crate::planner::job::{Answer, Job, Outcome};
use crate::simulate::{Report, Sample, Sampling, Shard};
use futures::future::try_join_all;

/// The most numbers of state in one shard, which bounds a worker's memory.
const MOST_SHARD_VALUES: usize = 400_000;

/// Step sizes that are simulated together share their noise, and runs that are simulated together share their tables.
/// So the work is divided by step size where there are enough of them, and otherwise by run.
pub async fn run(
    executor: &dyn Executor,
    live: &Live,
    experiment: &Experiment,
    steps: &[Schedule],
    sampling: Sampling,
) -> Outcome<()> {
    let (workers, setup) = (executor.workers(), &experiment.setup);
    let even = if steps.len() < 2 * workers { 1 } else { steps.len().div_ceil(workers) };
    let together = even
        .min(MOST_SHARD_VALUES / (sampling.runs * experiment.dim.max(2) * (1 + usize::from(sampling.extrapolate))))
        .clamp(1, 64);
    let peer_runs = sampling.runs.div_ceil((workers / steps.len()).clamp(1, sampling.runs.div_ceil(64)));
    let work = async |group: usize| {
        let first = group * together;
        let steps = &steps[first..steps.len().min(first + together)];
        let shard =
            |start: usize| Shard::new(setup.clone(), sampling, steps, start..sampling.runs.min(start + peer_runs));
        let mut shards: Vec<Shard> = (0..sampling.runs).step_by(peer_runs).map(shard).collect();
        while !shards[0].is_done() {
            let jobs = shards.drain(..).map(|shard| {
                ask(executor, &experiment.source, Job::Simulate { shard, peer_runs, slice: executor.slice() })
            });
            let (mut merged, mut time): (Vec<Report>, f64) = (Vec::new(), 0.0);
            for answer in try_join_all(jobs.collect::<Vec<_>>()).await? {
                let Answer::Simulate { shard, reports, spent } = answer else { return Err(MISMATCH.into()) };
                (merged, time) = (merge(merged, reports.into_iter().flatten().collect()), time + spent);
                shards.push(shard);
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
