//! The frame loop, which keeps the page in step with its settings and results.

use super::Lab;
use crate::planner::results::{Status, Urgency};
use crate::plot::palette::{DARK, LIGHT};
use crate::view::{self, display::THEME, display::TIME};
use crate::web::dom::{media_matches, now, window};
use crate::web::{page::look::Look, page::panels::Subject, values::object};
use wasm_bindgen::JsValue;

/// After a change, the page waits this many milliseconds for the quick layers before it fades the old ones.
const GRACE: f64 = 60.0;
/// The milliseconds between redraws while the slow layers stream in.
const STREAM: f64 = 70.0;

/// Slider moves within this many milliseconds of each other are a drag.
const DRAG: f64 = 90.0;

/// The host's scaling is followed in twentieths, up to a size at which canvases stay affordable.
const SCALE_STOPS: f64 = 20.0;
const LARGEST_SCALE: f64 = 4.0;

/// When the plots were last made, and what has happened since.
#[derive(Default)]
pub struct Pace {
    /// Results have arrived, or settings changed.
    is_outdated: bool,
    changed_at: f64,
    painted_at: f64,
    /// When a slider last moved.
    slid_at: f64,
    /// That move was part of a drag.
    was_dragged: bool,
    /// The host has been told that the results are complete.
    has_announced: bool,
    /// The view has had its theory, and so has asked for the rest.
    has_asked: bool,
    is_visible: bool,
}

impl Pace {
    pub fn note_slide(&mut self) {
        self.was_dragged = now() - self.slid_at < DRAG;
        self.slid_at = now();
    }

    /// During a drag the slow layers wait: they would be cancelled unseen, and take the processor from the page.
    fn is_dragging(&self) -> bool {
        self.was_dragged && now() - self.slid_at < DRAG
    }

    pub fn has_painted_change(&self) -> bool {
        self.painted_at >= self.changed_at
    }

    pub fn restart(&mut self, has_asked: bool) {
        *self = Self { is_outdated: true, changed_at: now(), has_announced: false, has_asked, ..*self };
    }
}

impl Lab {
    /// Makes the next frame paint the page again.
    pub fn outdate(&mut self) {
        self.pace.is_outdated = true;
    }

    /// Lets the queries proceed, and says whether any did.
    pub fn poll(&mut self, context: &mut std::task::Context) -> bool {
        let least = if self.pace.is_dragging() { Urgency::Immediate } else { Urgency::Last };
        let proceeded = self.pace.is_visible && self.results.poll(context, least);
        if proceeded && !self.pace.has_asked {
            self.pace.has_asked = view::render(self.editor.scenario(), &self.results).is_some();
            self.results.poll(context, least);
        }
        self.pace.is_outdated |= proceeded;
        proceeded
    }

    /// Draws what has arrived, then takes up the next change. Says whether another frame is needed.
    pub fn frame(&mut self) -> bool {
        self.pace.is_visible = self.shell.root.0.client_width() > 0;
        if !self.pace.is_visible {
            return false;
        }
        let time = now();
        let status = self.results.status();
        let may_proceed = !status.immediate || time - self.pace.changed_at > GRACE;
        let is_due = !self.pace.has_painted_change() || !status.busy || time - self.pace.painted_at > STREAM;
        let look = self.look();
        if self.pace.is_outdated && may_proceed && is_due {
            self.paint(time, look);
        }
        let status = self.results.status();
        self.shell.show_status(status, self.editor.scenario().horizon(), &self.editor.draft().unapplied());
        let is_moving = self.panels.draw(look, time);
        if !is_moving {
            self.announce(status);
        }
        if let Some(share) = &self.share {
            share.refresh();
        }
        if let Some(address) = &mut self.address {
            address.report_height(self.shell.root.html().offset_height());
        }
        if let Some(share) = self.player.advance(&self.shell.root, time) {
            self.slide(&TIME, format!("{share:.3}"));
        }
        if may_proceed {
            self.flush();
        }
        self.pace.is_outdated || is_moving || !self.moves.is_empty() || self.pace.is_dragging()
    }

    fn paint(&mut self, time: f64, look: Look) {
        self.pace.is_outdated = false;
        match view::render(self.editor.scenario(), &self.results) {
            Some(page) => {
                let scenario = self.editor.scenario();
                self.panels.show(&page, Subject { view: view::chosen(scenario).id, model: scenario.spec.id });
                self.shell.show_page(&page);
                self.page = page;
                self.pace.painted_at = time;
            }
            None => self.panels.outdate(),
        }
        self.panels.label(look);
        self.outbox.push(("draw", JsValue::NULL));
    }

    /// Tells the host, once nothing is left to do.
    fn announce(&mut self, status: Status) {
        if self.pace.is_outdated || self.pace.has_announced || status.busy || !self.moves.is_empty() {
            return;
        }
        self.host.set("data-state", if status.paused { "paused" } else { "done" });
        if !status.paused {
            self.pace.has_announced = true;
            self.outbox.push(("result", object(&[("scenario", self.settings()), ("plots", self.plots())])));
        }
    }

    fn look(&self) -> Look {
        let root = &self.shell.root;
        let theme = self.editor.scenario().values.text(&THEME);
        let is_dark = theme == "dark" || theme == "auto" && media_matches("(prefers-color-scheme: dark)");
        root.flag("data-dark", is_dark);
        let scale = root.0.get_bounding_client_rect().width() / f64::from(root.html().offset_width());
        // A slide show scales its slides. Rounding keeps the jitter of that ratio from redrawing every plot.
        let scale = ((scale * SCALE_STOPS).round() / SCALE_STOPS).clamp(1.0, LARGEST_SCALE);
        Look {
            palette: if is_dark { &DARK } else { &LIGHT },
            density: window().device_pixel_ratio() * scale,
            animated: !media_matches("(prefers-reduced-motion: reduce)"),
        }
    }
}
