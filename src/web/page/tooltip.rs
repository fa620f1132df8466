//! Explains a symbol or a control on hover, focus or tap.

use crate::web::dom::{El, el};

/// The pixels between a tip and the side of the app.
const MARGIN: f64 = 4.0;

pub struct Tooltip {
    pub root: El,
    owner: Option<El>,
}

impl Tooltip {
    pub fn new() -> Self {
        Self { root: el("div.tooltip").with("role", "tooltip").with("id", "tooltip").with("hidden", ""), owner: None }
    }

    /// Shows the tip of whatever `target` lies in, below it and within `app`. The tip itself may be hovered.
    pub fn follow(&mut self, target: &El, app: &El) {
        if target.closest(".tooltip").is_some() {
            return;
        }
        self.hide();
        let Some(owner) = target.closest("[data-tip]").filter(|owner| owner.closest("dialog").is_none()) else {
            return;
        };
        self.root.set_text(&owner.get("data-tip").unwrap_or_default());
        self.root.show(true);
        let [outer, inner] = [app, &owner].map(|element| element.0.get_bounding_client_rect());
        let width = f64::from(app.html().offset_width());
        let tip = self.root.html();
        let scale = outer.width() / width;
        let tip_height = f64::from(tip.offset_height());
        let rightmost = width - f64::from(tip.offset_width()) - MARGIN;
        let left = ((inner.left() - outer.left()) / scale).min(rightmost).max(MARGIN);
        let above = (inner.top() - outer.top()) / scale - tip_height;
        let below = (inner.bottom() - outer.top()) / scale;
        // A control's tip goes above it, to leave its slider free; so does any that would leave the app.
        let fits_below = below + tip_height < outer.height() / scale && owner.0.local_name() != "label";
        self.root.style("left", &format!("{left:.0}px"));
        self.root.style("top", &format!("{:.0}px", if fits_below || above < 0.0 { below } else { above }));
        owner.set("aria-describedby", "tooltip");
        self.owner = Some(owner);
    }

    pub fn hide(&mut self) {
        if let Some(owner) = self.owner.take() {
            owner.flag("aria-describedby", false);
            self.root.show(false);
        }
    }
}
