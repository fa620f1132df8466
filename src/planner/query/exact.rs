//! Exact rows for many step sizes.

use super::{Executor, Live, ask, in_lanes};
use crate::exact::{ExactRun, Mode};
use crate::experiment::Experiment;
use crate::method::Schedule;
use crate::planner::job::{AdvanceExact, Advanced, Outcome};

/// Takes the step sizes in order, one for each worker at a time. Where plain stepping takes more than `patience`,
/// it settles for the next of the `modes`, or for what it has.
pub async fn run(
    executor: &dyn Executor,
    live: &Live,
    experiment: &Experiment,
    steps: &[Schedule],
    modes: &[Mode],
    patience: f64,
) -> Outcome<()> {
    let setup = &experiment.setup;
    // Says whether it reached the end.
    let pass = async |index: usize, mode: Mode| -> Outcome<bool> {
        let mut run = ExactRun::new(&steps[index], setup.clone(), mode);
        let mut reported = 0;
        while !run.is_done() && !run.has_stepped_for(patience) {
            let Advanced { rest, found: rows, spent } = ask(executor, &experiment.source, AdvanceExact(run)).await?;
            run = rest;
            live.update(index, spent, setup.end(), |track| {
                for row in rows {
                    match track.rows.get_mut(reported) {
                        Some(known) if mode == Mode::Extrapolated => known.extrapolated = row.extrapolated,
                        Some(_) => {}
                        None => track.rows.push(row),
                    }
                    reported += 1;
                }
                track.n = track.n.max(run.n);
            });
        }
        Ok(run.is_done())
    };
    let work = async |index: usize| {
        // The twin can be so much larger that it drowns the plain recursion, which therefore gets its own pass.
        if modes[0] == Mode::Extrapolated {
            pass(index, Mode::Full).await?;
        }
        for &mode in modes {
            if pass(index, mode).await? {
                break;
            }
        }
        live.update(index, 0.0, setup.end(), |track| track.done = true);
        Ok(())
    };
    in_lanes(executor.workers(), steps.len(), work).await
}
