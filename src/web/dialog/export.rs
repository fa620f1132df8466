//! A plot's dialog: its summary and table, and its PNG, SVG and CSV.

use super::{Dialog, copyable, download, download_text};
use crate::plot::figure::{Figure, WIDTH};
use crate::plot::{Plot, markup};
use crate::scenario::{Scenario, file};
use crate::view;
use crate::web::action::{Action, Format, button};
use crate::web::canvas::paint;
use crate::web::dom::el;
use wasm_bindgen::JsCast;

const MOST_ROWS: usize = 2000;

/// 2,560 pixels across: 300 to the inch on a page's width.
const PNG_DENSITY: f64 = 4.0;

/// A plot as it was when its dialog opened.
pub struct Export {
    plot: Plot,
    scenario: Scenario,
    is_complete: bool,
}

impl Export {
    pub fn open(dialog: &Dialog, plot: &Plot, scenario: &Scenario, is_complete: bool) -> Self {
        let export = Self { plot: plot.clone(), scenario: scenario.clone(), is_complete };
        let buttons = [("PNG", Format::Png), ("SVG", Format::Svg), ("CSV", Format::Csv)]
            .map(|(name, format)| button(".primary", &format!("Download {name}"), Action::Download(format)));
        let rows = plot.table();
        let table = el("table");
        for (index, row) in rows.iter().enumerate().take(MOST_ROWS) {
            let line = el("tr");
            row.iter().for_each(|cell| line.add(&el(if index == 0 { "th" } else { "td" }).with_text(cell)));
            table.add(&line);
        }

        let remarks = [
            (!is_complete, "The computation is not finished, so this holds only what has arrived."),
            (rows.len() > MOST_ROWS, "The table shows the first 2,000 rows; the CSV has them all."),
            (scenario.source.table.is_some(), "These files may name your table’s columns, but hold none of its rows."),
        ];
        let remarks: Vec<_> = remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark).collect();
        let scroller = el("div.table")
            .with("tabindex", "0")
            .with("role", "region")
            .with("aria-label", "Data table")
            .holding(&[&table]);
        let summary = el("p").with_text(&plot.summary());
        dialog.open(
            &markup::plain(&plot.title),
            &[
                &el("div.buttons").holding(&buttons.each_ref()),
                &el("p.notice").with_text(&remarks.join(" ")),
                &summary,
                &scroller,
                &copyable("csv-text", "The CSV as text", &export.csv()),
                &copyable("svg-text", "The SVG as text", &export.figure().svg()),
            ],
        );
        export
    }

    fn figure(&self) -> Figure<'_> {
        let remark = if self.is_complete { "" } else { " (unfinished)" };
        Figure::new(&self.plot, &format!("Stepsize Lab{remark}: {}", self.scenario.caption()))
    }

    fn csv(&self) -> String {
        self.plot
            .csv(&file::write(&self.scenario.spelled_out().without_table()).replace("\n  ", " ").replace('\n', " "))
    }

    pub fn download(&self, format: Format) {
        let model = self.scenario.spec.id;
        let view = view::chosen(&self.scenario).id;
        let name = |extension: &str| format!("{model}-{view}-{}.{extension}", self.plot.id);
        match format {
            Format::Svg => download_text(&name("svg"), "image/svg+xml", &self.figure().svg()),
            // The byte-order mark makes spreadsheets read the Greek letters.
            Format::Csv => download_text(&name("csv"), "text/csv", &format!("\u{feff}{}", self.csv())),
            Format::Png => {
                let canvas = el("canvas");
                let figure = self.figure();
                paint(&canvas, (WIDTH, figure.height()), PNG_DENSITY, &mut |pen| figure.draw(pen));
                if let Ok(url) = canvas.0.unchecked_ref::<web_sys::HtmlCanvasElement>().to_data_url() {
                    download(&name("png"), &url);
                }
            }
        }
    }
}
