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
    /// The height that is kept for it, and the width at which it needed that.
    room: (i32, i32),
}

impl Legend {
    pub fn new(index: usize) -> Self {
        Self { root: el("div.legend"), index, room: (0, 0) }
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

    fn entry(&self, series: &Series, look: Look) -> El {
        let entry = button("", &series.numbered(&series.label), Action::Toggle(series.id.to_string()))
            .with("id", &format!("legend-{}-{}", self.index, series.id))
            .with("aria-pressed", &(!series.hidden).to_string());
        let (sample, words) = (el("canvas").with("aria-hidden", "true"), el("span"));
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
    let measure = |legend: &&mut Legend| {
        let (root, (height, width)) = (legend.root.html(), legend.room);
        let last = root.last_element_child().map(El);
        let needed = last.map_or(0, |last| last.html().offset_top() + last.html().offset_height() - root.offset_top());
        let row = legend.root.closest(".plot").map(|plot| plot.html().offset_top());
        (row, if root.client_width() == width { needed.max(height) } else { needed }, root.client_width())
    };
    let measured: Vec<_> = legends.iter().map(measure).collect();
    for (legend, &(row, _, width)) in legends.iter_mut().zip(&measured) {
        let height = measured.iter().filter(|other| other.0 == row).map(|other| other.1).max().unwrap_or(0);
        if std::mem::replace(&mut legend.room, (height, width)) != (height, width) {
            legend.root.style("--room", &format!("{height}px"));
        }
    }
}
