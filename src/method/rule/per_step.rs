//! Numbers that depend only on the step, which every tile of a round asks for again.

use crate::math::steps::ROUND;

/// For each place in a round, the last step that was asked about there, and its value.
pub struct PerStep<T>([(u64, T); ROUND]);

impl<T: Copy + Default> Default for PerStep<T> {
    /// Steps count from 1, so none is known yet.
    fn default() -> Self {
        Self([(0, T::default()); ROUND])
    }
}

impl<T: Copy> PerStep<T> {
    pub fn get(&mut self, n: u64, work_out: impl FnOnce() -> T) -> T {
        let (known, value) = &mut self.0[(n % ROUND as u64) as usize];
        if *known != n {
            (*known, *value) = (n, work_out());
        }
        *value
    }
}
