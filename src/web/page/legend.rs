//! A plot's legend: a button for each series, which switches it.

use super::look::Look;
use crate::plot::{Plot, Series, figure::swatch};
use crate::web::action::{Action, button};
use crate::web::canvas::paint;
use crate::web::dom::{El, el};

pub struct Legend {
    pub root: El,
    /// The place of its plot on the page.
    index: usize,
    room: Room,
}

/// The height that is kept for a legend, and the width at which it needed that.
#[derive(Clone, Copy, Default, PartialEq)]
struct Room {
    height: i32,
    width: i32,
}

impl Legend {
    pub fn new(index: usize) -> Self {
        Self { root: el("div.legend"), index, room: Room::default() }
    }

    pub fn show(&self, plot: &Plot, look: Look) {
        let is_all_stale = plot.series.iter().all(|series| series.stale);
        let named = plot.series.iter().filter(|series| !series.label.is_empty() && (!series.stale || is_all_stale));
        let describe = |series: &Series| {
            format!("{} {} {} {};", series.id, series.numbered(&series.name()), series.hidden, series.has_ranges())
        };
        let content: String = named.clone().map(describe).collect();
        self.root.rebuild(&format!("{content} {} {}", look.palette.paper[0], look.density), |legend| {
            named.for_each(|series| legend.add(&self.entry(series, look)));
        });
    }

    /// The top of its plot, which plots side by side share.
    fn row(&self) -> Option<i32> {
        self.root.closest(".plot").map(|plot| plot.html().offset_top())
    }

    fn needed_room(&self) -> Room {
        let root = self.root.html();
        let bottom = |last: El| last.html().offset_top() + last.html().offset_height() - root.offset_top();
        let height = root.last_element_child().map(El).map_or(0, bottom);
        let width = root.client_width();
        Room { height: if width == self.room.width { height.max(self.room.height) } else { height }, width }
    }

    fn entry(&self, series: &Series, look: Look) -> El {
        let entry = button("", &series.numbered(&series.label), Action::Toggle(series.id.to_string()))
            .with("id", &format!("legend-{}-{}", self.index, series.id))
            .with("aria-pressed", &(!series.hidden).to_string());
        let sample = el("canvas").with("aria-hidden", "true");
        let words = el("span");
        paint(&sample, (24.0, 14.0), 2.0 * look.density, &mut |pen| {
            swatch(pen, series, (12.0, 7.0), 13.0, look.palette)
        });
        while let Some(child) = entry.0.first_child() {
            let _ = words.0.append_child(&child);
        }
        let entry = entry.holding(&[&sample, &words]);
        if let Some(standing) = series.standing {
            entry.add(&el("small").with_text(standing.label()));
            let symbols = entry.get("data-tip").unwrap_or_default();
            entry.set("data-tip", format!("{}\n{symbols}", standing.meaning()).trim());
        }
        entry
    }
}

/// Gives legends that stand side by side the same height, so that their plots line up. At one width a legend keeps the
/// most room that it has needed, so that its plot holds still while a slider changes its entries.
pub fn level(mut legends: Vec<&mut Legend>) {
    let measured: Vec<_> = legends.iter().map(|legend| (legend.row(), legend.needed_room())).collect();
    for (legend, &(row, needed)) in legends.iter_mut().zip(&measured) {
        let in_row = measured.iter().filter(|(other_row, _)| *other_row == row);
        let height = in_row.map(|(_, room)| room.height).max().unwrap_or(0);
        let room = Room { height, ..needed };
        if std::mem::replace(&mut legend.room, room) != room {
            legend.root.style("--room", &format!("{height}px"));
        }
    }
}
