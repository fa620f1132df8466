//! A plot's numbers at full precision: as rows of text, and as CSV.

use super::{Axis, Plot, markup};
use crate::input::number::exact;

/// Values beyond the range of a double are written out from their logarithm, in the same notation.
fn number(log: bool, coordinate: f64) -> String {
    match coordinate {
        _ if coordinate.is_nan() => String::new(),
        f64::INFINITY => "inf".into(),
        _ if !log => exact(coordinate),
        _ if coordinate.abs() < 300.0 || coordinate.is_infinite() => {
            // Steps are whole numbers, which the logarithm should not blur.
            let value = 10f64.powf(coordinate);
            exact(if (value - value.round()).abs() < 4e-15 * value { value.round() } else { value })
        }
        _ => format!("{}e{}", 10f64.powf(coordinate - coordinate.floor()), coordinate.floor()),
    }
}

const FORMULA_MARKS: [char; 4] = ['=', '+', '-', '@'];

/// Where commas are decimal marks, a spreadsheet starts a new cell at each semicolon. One that a formula would follow
/// is written as `harmless`.
fn unsplit(text: &str, harmless: &str) -> String {
    let mut parts = text.split(';');
    let first = parts.next().unwrap_or_default().to_string();
    parts.fold(first, |text, part| text + if part.starts_with(FORMULA_MARKS) { harmless } else { ";" } + part)
}

/// Text that a spreadsheet will not take for a formula.
fn inert(text: String) -> String {
    if text.trim_start().starts_with(FORMULA_MARKS) || text.starts_with(['\t', '\r']) {
        format!("'{text}")
    } else {
        text
    }
}

impl Plot {
    /// A header, then a row for each point. Hidden series are included.
    pub fn table(&self) -> Vec<Vec<String>> {
        let name = |axis: &Axis| markup::plain(&axis.label);
        let [x, y] = [self.x.log, self.y.log].map(|log| move |coordinate| number(log, coordinate));
        let last = match &self.heat {
            Some(heat) => [heat.label.clone(), format!("log10 of {}", heat.label)].to_vec(),
            None => ["low", "high", "log10"][..2 + usize::from(self.y.log)].iter().map(|&name| name.into()).collect(),
        };
        let mut rows = vec![[vec!["series".into(), name(&self.x), name(&self.y)], last].concat()];
        for (across, up, value) in self.heat.iter().flat_map(|heat| heat.nodes(self)) {
            rows.push(vec![
                self.heat.as_ref().map_or("", |heat| heat.source).into(),
                x(across),
                y(up),
                number(true, value),
                number(false, value),
            ]);
        }
        for series in self.series.iter().filter(|series| !series.stale) {
            for point in series.points.iter().filter(|point| !point.y.is_nan()) {
                let [low, high] = point.range.unwrap_or([f64::NAN; 2]);
                let log10 = if point.y.is_finite() { exact(point.y) } else { String::new() };
                let mut row = vec![series.name(), x(point.x), y(point.y), y(low), y(high), log10];
                row.truncate(rows[0].len());
                rows.push(row);
            }
        }
        rows
    }

    /// The table, with a last column whose first cell holds the scenario that reproduces it.
    pub fn csv(&self, scenario: &str) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let scenario = unsplit(scenario, "\\u003b");
        // Spreadsheets cut a cell at 32,767 characters, so a large model runs on down the column.
        let mut notes = std::iter::once("scenario".to_string())
            .chain(scenario.as_bytes().chunks(30_000).map(|part| String::from_utf8_lossy(part).into()));
        let mut rows = self.table();
        rows.resize(rows.len().max(notes.clone().count()), vec![String::new(); rows[0].len()]);
        for (index, mut row) in rows.into_iter().enumerate() {
            let texts = if index == 0 { row.len() } else { 1 };
            row[..texts].iter_mut().for_each(|cell| *cell = inert(unsplit(cell, ";'")));
            row.push(inert(notes.next().unwrap_or_default()));
            let _ = writer.write_record(row);
        }
        String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
    }
}
