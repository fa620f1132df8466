//! The Play button, which moves the setting `time` from 0 to 1.

use crate::web::dom::{El, now};

/// In milliseconds.
const DURATION: f64 = 9000.0;

/// While playing, the moment at which the time was, or would have been, 0.
#[derive(Default)]
pub struct Player(Option<f64>);

impl Player {
    pub fn toggle(&mut self, time: f64) {
        // It goes on from the present time, or from the start if that is the end.
        self.0 = self.0.xor(Some(now() - DURATION * (time % 1.0)));
    }

    pub fn pause(&mut self) {
        self.0 = None;
    }

    /// The time to show at this `moment`, if playing. Playing ends when its button leaves the page.
    pub fn advance(&mut self, page: &El, moment: f64) -> Option<f64> {
        let start = self.0.take();
        let button = page.find("#play")?;
        let time = start.map(|start| ((moment - start) / DURATION).min(1.0));
        self.0 = start.filter(|_| time < Some(1.0));
        button.set_text(if self.0.is_some() { "Pause" } else { "Play" });
        time
    }
}
