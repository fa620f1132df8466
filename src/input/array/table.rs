//! Arrays without brackets: spreadsheet cells, CSV, and numbers in lines. Blank lines separate matrices.

use super::{Node, Tally};

type Row = Vec<String>;

const MARKS: [char; 4] = [' ', '\t', ',', ';'];

pub fn read(text: &str, may_be_vector: bool) -> Result<Node<'static>, String> {
    let is_number = |word: &str| !word.is_empty() && !is_label(word);
    // Headers such as “State 1” hold numbers too, so lines that start with one say more about the delimiter.
    let mut data: Vec<&str> =
        text.lines().filter(|line| line.split(MARKS).find(|word| !word.is_empty()).is_some_and(is_number)).collect();
    if data.is_empty() {
        data = text.lines().filter(|line| line.split(MARKS).any(is_number)).collect();
    }
    let spaced = |line: &str| {
        line.split([',', ';', '"']).any(|cell| cell.split_whitespace().filter(|word| !is_label(word)).count() > 1)
    };
    // “1 2; 3 4” on one line is MATLAB's matrix without its brackets.
    if matches!(data[..], [line] if line.contains(';') && (spaced(line) || line.contains(", "))) {
        return read(&text.replace(';', "\n"), may_be_vector);
    }
    if data.is_empty() {
        return Err("holds no numbers; paste the entries themselves".into());
    }
    let any = |test: &dyn Fn(&str) -> bool| data.iter().any(|line| test(line));
    let delimiter = match () {
        () if any(&|line| line.trim().contains('\t')) => Some(b'\t'),
        () if any(&|line| line.trim_end().trim_end_matches(';').contains(';')) => Some(b';'),
        () if any(&spaced) => None,
        () if data.len() == 1 || any(&|line| line.matches(',').count() > 1 || line.contains(['.', ' '])) => Some(b','),
        // At most one comma a line, between digits: a column with decimal commas, or two columns.
        () if any(&|line| !line.contains(',')) => None,
        () if may_be_vector => return Err("could be one column with decimal commas, or two columns; write decimals with a point, or put a space after each comma".into()),
        () => Some(b','),
    };
    let mut tally = Tally::default();
    let mut blocks: Vec<Vec<Row>> = vec![Vec::new()];
    for line in text.lines() {
        let row = cells(line, delimiter, &mut tally)?;
        match blocks.last_mut() {
            Some(block) if !row.is_empty() => block.push(row),
            Some(block) if !block.is_empty() => blocks.push(Vec::new()),
            _ => {}
        }
    }
    let mut blocks: Vec<Vec<Row>> = blocks.into_iter().map(without_labels).filter(|block| !block.is_empty()).collect();
    // Rows set apart by blank lines are still one matrix, unless every block is square.
    if !blocks.iter().all(|block| block.len() > 1 && block.len() == block[0].len()) {
        blocks = vec![blocks.concat()];
    }
    let list = |mut items: Vec<Node<'static>>| if items.len() == 1 { items.remove(0) } else { Node::List(items) };
    let row = |cells: Row| Node::List(cells.into_iter().map(|cell| Node::Cell(cell.into())).collect());
    Ok(list(blocks.into_iter().map(|block| list(block.into_iter().map(row).collect())).collect()))
}

/// The cells of a line, without the empty ones at its end.
fn cells(line: &str, delimiter: Option<u8>, tally: &mut Tally) -> Result<Row, String> {
    let line = line.trim_end().trim_end_matches(';');
    let mut row: Row = match delimiter {
        None => {
            tally.add(line.split_whitespace().count())?;
            line.split_whitespace().map(|cell| cell.trim_end_matches(',').into()).collect()
        }
        Some(delimiter) => {
            tally.add(line.split(char::from(delimiter)).count())?;
            let mut reader =
                csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(line.as_bytes());
            let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
            record.iter().map(|cell| cell.trim().into()).collect()
        }
    };
    while row.last().is_some_and(String::is_empty) {
        row.pop();
    }
    Ok(row)
}

/// Whether a cell is a name rather than an attempt at a number.
fn is_label(cell: &str) -> bool {
    let cell = cell.trim_matches('"');
    let missing =
        ["nan", "inf", "infinity", "na", "n/a", "null", "none"].iter().any(|word| cell.eq_ignore_ascii_case(word));
    !missing && cell.starts_with(|c: char| c.is_alphabetic() || c == '=')
}

/// Drops titles, a header row, empty columns on the left, and a column of row names.
fn without_labels(mut block: Vec<Row>) -> Vec<Row> {
    let drop_column = |block: &mut Vec<Row>| block.iter_mut().for_each(|row| drop(row.remove(0)));
    let titles = block.iter().take_while(|row| row.iter().all(|cell| cell.is_empty() || is_label(cell))).count();
    let corner_is_empty = |header: &Row, below: &Row| header[0].is_empty() && !below[0].is_empty();
    let mut named_rows = titles > 0 && titles < block.len() && corner_is_empty(&block[titles - 1], &block[titles]);
    block.drain(..titles);
    // pandas numbers its columns from 0, under an empty corner.
    let numbered = |header: &Row| header[1..].iter().enumerate().all(|(index, cell)| *cell == index.to_string());
    if block.len() > 1 && corner_is_empty(&block[0], &block[1]) && numbered(&block[0]) {
        block.remove(0);
        named_rows = true;
    }
    let margin = block.iter().map(|row| row.iter().take_while(|cell| cell.is_empty()).count()).min().unwrap_or(0);
    block.iter_mut().for_each(|row| drop(row.drain(..margin)));
    if named_rows || block.iter().all(|row| row.len() > 1 && is_label(&row[0])) {
        drop_column(&mut block);
    }
    block
}
