//! Takes away what a console, an editor or a document put around the numbers: prompts, comments and drawn lines.

use super::{MOST_CELLS, TOO_MANY, cell, latex};
use crate::input::plain;

const TRUNCATED: &str = "is a shortened printout, with some entries left out. Print it in full: with .tolist() in \
                         NumPy, .to_csv() in pandas, write.csv in R, or print in Julia";

/// What programs print in place of entries.
const OMISSIONS: [&str; 9] = ["...", "…", "⋮", "⋱", "⋯", "dots &", "dots\\", "dots \\", "dots\n"];

/// What they say of it, perhaps in a comment.
const OMISSION_NOTES: [&str; 4] = ["max.print", "rows omitted", "columns omitted", "column omitted"];

pub fn cleaned(text: &str) -> Result<String, String> {
    // Julia prints the zeros of a diagonal or sparse matrix as dots.
    let text = plain(&if text.contains("}:") { text.replace('⋅', "0") } else { text.into() });
    if text.lines().count() > 2 * MOST_CELLS {
        return Err(TOO_MANY.into());
    }
    let kept = without_comments(&text);
    let is_short_tibble = text.contains("A tibble") && text.contains(" more ");
    let says_so = is_short_tibble || OMISSION_NOTES.iter().any(|note| text.contains(note));
    if says_so || OMISSIONS.iter().any(|mark| kept.contains(mark)) {
        return Err(TRUNCATED.into());
    }
    let kept = if latex::is_latex(&kept) { latex::as_table(&kept)? } else { kept };
    let lines: Vec<String> = kept.lines().filter(|line| !is_rule(line)).map(without_bars).collect();
    Ok(lines.join("\n").replace(" / ", "/").replace("//", "/"))
}

/// Also drops Markdown fences and prompts, and joins continued lines.
fn without_comments(text: &str) -> String {
    let lines = || text.lines().filter(|line| !line.starts_with("```"));
    // R Markdown marks every line of output.
    let marks_output = |mark: &&str| lines().all(|line| line.trim().is_empty() || line.starts_with(mark));
    let output_mark = ["##", "#>"].into_iter().find(marks_output).unwrap_or("");
    let mut kept = String::new();
    for line in lines().filter_map(|line| without_prompt(line.strip_prefix(output_mark).unwrap_or(line))) {
        let line = match line.strip_prefix('#') {
            // These are headers, which show that the first column is an index.
            Some(names) if names.starts_with(['\t', ',', ';']) && kept.trim().is_empty() => &format!("index{names}"),
            Some(names) if kept.trim().is_empty() && starts_with_index_name(names) => names.trim_start(),
            _ => &line[..comment_start(line).unwrap_or(line.len())],
        };
        match line.trim_end().strip_suffix("...").filter(|front| !front.trim().is_empty() && !front.contains("..")) {
            Some(continued) => kept.extend([continued, " "]),
            None => kept.extend([line, "\n"]),
        }
    }
    kept
}

fn starts_with_index_name(names: &str) -> bool {
    names.trim_start().split([' ', '\t', ',', ';']).next().is_some_and(cell::names_an_index)
}

/// `None` for a command that only asked for the printout.
fn without_prompt(line: &str) -> Option<&str> {
    let numbered = |word: &str| Some(line.strip_prefix(word)?.split_once("]:")?.1);
    let command = [">>> ", ">> ", "> ", "julia> "].iter().find_map(|prompt| line.strip_prefix(prompt));
    match command.or_else(|| numbered("In [")) {
        Some(command) => {
            Some(command).filter(|command| command.contains('[') || command.starts_with(cell::starts_number))
        }
        None => Some(numbered("Out[").unwrap_or(line)),
    }
}

fn comment_start(line: &str) -> Option<usize> {
    const SPREADSHEET_ERRORS: [&str; 8] = ["DIV", "N/A", "NAME", "NULL", "NUM", "REF", "VALUE", "##"];
    let indent = line.len() - line.trim_start().len();
    let data_start = line.find(|c: char| c.is_ascii_digit() || "[]=".contains(c)).unwrap_or(line.len());
    let starts_comment = |&(at, mark): &(usize, &str)| {
        let before = &line[..at];
        let after = &line[at + 1..];
        let is_in_name = indent < at && at < data_start;
        let is_percentage = before.trim_end_matches([' ', '\\']).ends_with(|c: char| c.is_ascii_digit())
            && !after.trim_start_matches(' ').starts_with(char::is_alphabetic);
        let is_cell =
            if mark == "%" { is_percentage } else { SPREADSHEET_ERRORS.iter().any(|error| after.starts_with(error)) };
        !is_in_name && !is_cell
    };
    line.match_indices(['#', '%']).find(starts_comment).map(|(at, _)| at)
}

const BARS: [char; 5] = ['|', '│', '┃', '┆', '║'];

/// The pieces of a bracket that is several lines tall.
const TALL_BRACKETS: std::ops::RangeInclusive<char> = '⎛'..='⎦';

/// A line that is only drawn: a table's border, or the space between the rows of a drawn matrix.
fn is_rule(line: &str) -> bool {
    let is_drawn = |c: char| "-=_:+| \t".contains(c) || ('─'..='╿').contains(&c);
    let has_stroke = ["--", "==", "__", ":-", "─", "━", "═"].iter().any(|stroke| line.contains(stroke));
    let inside = line.trim().strip_prefix("[ ").and_then(|rest| rest.strip_suffix(']'));
    has_stroke && line.chars().all(is_drawn) || inside.is_some_and(|inside| inside.trim().is_empty())
}

/// The cells of a boxed line, between tabs. Any other bar only stands for space.
fn without_bars(line: &str) -> String {
    match line.trim().strip_prefix(BARS).and_then(|rest| rest.strip_suffix(BARS)) {
        Some(boxed) => boxed.replace(BARS, "\t"),
        None => line.replace(|c| BARS.contains(&c) || TALL_BRACKETS.contains(&c), " "),
    }
}
