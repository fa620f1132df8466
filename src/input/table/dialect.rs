//! How a table's text is cut into records and cells.

use csv::StringRecord;

/// In order of preference, since commas also stand in numbers and sentences.
const DELIMITERS: [u8; 4] = *b"\t;|,";

/// The delimiter and the header are chosen from this many records, within this many bytes.
const SAMPLED_RECORDS: usize = 100;
const SAMPLED_BYTES: usize = 200_000;

pub struct Dialect {
    /// With plain line ends, and each line where it was.
    text: String,
    pub delimiter: u8,
}

/// A row of the text that holds anything.
#[derive(Clone, Default)]
pub struct Record {
    /// Where it starts, counted from 1.
    pub line: usize,
    cells: StringRecord,
}

impl Record {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        // Quotes that follow a space are not the CSV reader's.
        self.cells.iter().map(|cell| {
            let cell = cell.trim();
            cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
        })
    }

    /// The number of cells up to the last that holds anything.
    pub fn width(&self) -> usize {
        self.cells().enumerate().filter(|(_, cell)| !cell.is_empty()).last().map_or(0, |(index, _)| index + 1)
    }

    pub fn spans_lines(&self) -> bool {
        self.cells.as_slice().contains('\n')
    }
}

impl Dialect {
    pub fn of(text: &str) -> Result<Self, String> {
        if text.contains('\0') {
            return Err("is not text. Save a workbook as CSV first, or copy its cells and paste them".into());
        }
        let text = text.trim_start_matches('\u{feff}');
        let mut text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() };
        if text.contains("```") {
            text = by_line(&text, |line| if line.starts_with("```") { String::new() } else { line.into() });
        }
        let first_line = text.lines().next().unwrap_or_default();
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] = *first_line.trim_matches('"').as_bytes()
            && delimiter.is_ascii()
        {
            return Ok(Self { text: text[first_line.len()..].into(), delimiter });
        }
        if let Some(delimiter) = steadiest_delimiter(&text) {
            return Ok(Self { text, delimiter });
        }
        // What is left is one column, or columns that spaces part, as NumPy saves them.
        let tabbed =
            by_line(&text, |line| line.trim_start_matches('#').split_ascii_whitespace().collect::<Vec<_>>().join("\t"));
        let is_spaced = steadiest_delimiter(&tabbed) == Some(b'\t');
        Ok(Self { text: if is_spaced { tabbed } else { text }, delimiter: b'\t' })
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines()
    }

    /// The first records.
    pub fn sample(&self) -> Vec<Record> {
        sample(&self.text, self.delimiter)
    }

    /// Visits the records from a line on, until one is refused.
    pub fn for_each_record(
        &self,
        first_line: usize,
        visit: &mut dyn FnMut(&Record) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut records = Records::new(&self.text, self.delimiter);
        let mut open_quote = None;
        while let Some(record) = records.advance() {
            let last_cell = record.cells.iter().next_back().unwrap_or_default();
            open_quote = last_cell.contains('\n').then_some(record.line);
            if record.line >= first_line {
                visit(record)?;
            }
        }
        match open_quote.filter(|_| !self.text.trim_end().ends_with('"')) {
            Some(line) => Err(format!("a quote on line {line} is never closed; delete it, or close it")),
            None => Ok(()),
        }
    }
}

fn by_line(text: &str, change: fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

/// The delimiter that gives the most records one width, if that is most of them and more than one cell.
fn steadiest_delimiter(text: &str) -> Option<u8> {
    let agreeing = |&delimiter: &u8| {
        let widths: Vec<usize> = sample(text, delimiter).iter().map(|record| record.cells.len()).collect();
        let cut = widths.iter().filter(|&&width| width > 1);
        let alike = cut.clone().map(|width| widths.iter().filter(|&other| other == width).count());
        alike.max().filter(|_| 2 * cut.count() >= widths.len())
    };
    // Of equals, the last is taken.
    DELIMITERS.into_iter().rev().max_by_key(agreeing).filter(|delimiter| agreeing(delimiter).is_some())
}

fn sample(text: &str, delimiter: u8) -> Vec<Record> {
    let mut records = Records::new(&text[..text.floor_char_boundary(SAMPLED_BYTES)], delimiter);
    std::iter::from_fn(|| records.advance().cloned()).take(SAMPLED_RECORDS).collect()
}

struct Records<'a> {
    text: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    record: Record,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let text = text.as_bytes();
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text);
        Self { text, reader, record: Record::default() }
    }

    fn advance(&mut self) -> Option<&Record> {
        loop {
            // The reader passes over empty lines, but gives the position from before them.
            let start = self.reader.position();
            let empty_lines = self.text[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
            self.record.line = start.line() as usize + empty_lines;
            self.reader.read_record(&mut self.record.cells).ok().filter(|&is_read| is_read)?;
            if self.record.cells().any(|cell| !cell.is_empty()) {
                return Some(&self.record);
            }
        }
    }
}
