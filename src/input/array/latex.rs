//! Rewrites LaTeX's matrices and tables as lines of cells between tabs.

use super::cell::is_label;
use crate::input::excerpt;
use crate::input::number::{self, Expect};

/// Commands that change only how a thing looks.
const LOOKS: [&str; 20] = [
    "left",
    "right",
    "hline",
    "toprule",
    "midrule",
    "bottomrule",
    "quad",
    "qquad",
    "displaystyle",
    "text",
    "textbf",
    "textit",
    "mathbf",
    "mathrm",
    "boldsymbol",
    "bm",
    "bf",
    "num",
    "small",
    "centering",
];

/// Commands whose argument is not shown either.
const UNSEEN: [&str; 6] = ["phantom", "hphantom", "cline", "label", "begin", "end"];

pub fn is_latex(text: &str) -> bool {
    text.contains("\\begin{") || text.contains('&') && text.contains("\\\\")
}

/// Each matrix comes under a heading of its own, and after its factor.
pub fn as_table(text: &str) -> Result<String, String> {
    let mut table = String::new();
    let mut rest = text;
    while let Some((before, name, after)) = next_environment(rest) {
        let end = format!("\\end{{{name}}}");
        let (body, after) = after.split_once(&end).ok_or_else(|| format!("lacks its closing “{}”", excerpt(&end)))?;
        let has_column_types = !name.contains("matrix");
        let body = if has_column_types { argument(without_option(body)).1 } else { without_option(body) };
        table += "=\n";
        if name != "tabular" {
            table += &factor(before)?;
            refuse_operation(after)?;
        }
        let rows = rows(body);
        // Only an array or a table has labels.
        if let Some(symbol) = rows.split(['\t', '\n']).find(|cell| !has_column_types && is_label(cell)) {
            return Err(format!("“{}” is not a number", excerpt(symbol)));
        }
        table += &rows;
        rest = after;
    }
    Ok(if table.is_empty() { rows(text) } else { table })
}

/// What stands before the next environment that holds cells, its name, and what follows the name.
fn next_environment(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices("\\begin{").find_map(|(at, begin)| {
        let rest = &text[at + begin.len()..];
        let (name, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic() && c != '*')?);
        let holds_cells = name.contains("matrix") || name == "array" || name == "tabular";
        holds_cells.then_some((&text[..at], name, after.strip_prefix('}')?))
    })
}

/// The line that states the number written before a matrix, if there is one.
fn factor(before: &str) -> Result<String, String> {
    let written = spelled(before.rsplit('=').next().unwrap_or(before));
    let written = written.trim_matches(|c: char| c.is_whitespace() || "()[],;*".contains(c));
    match written {
        "-" => Ok("-1 *\n".into()),
        _ if number::parse(written, Expect::Any).is_ok() => Ok(format!("{written} *\n")),
        _ if written.is_empty() || !before.contains('=') && written.starts_with(char::is_alphabetic) => {
            Ok(String::new())
        }
        _ => Err(cannot_work_out(written)),
    }
}

fn refuse_operation(after: &str) -> Result<(), String> {
    let after = spelled(after.split("\\begin").next().unwrap_or(after));
    let after = after.trim_start_matches(|c: char| c.is_whitespace() || ")]".contains(c));
    if after.starts_with(['^', '\'', '/', '*', '+', '-']) { Err(cannot_work_out(after.trim())) } else { Ok(()) }
}

fn cannot_work_out(text: &str) -> String {
    format!(
        "“{}” stands outside the matrix, and cannot be worked out here; paste the numbers that it gives",
        excerpt(text)
    )
}

fn rows(body: &str) -> String {
    let cell = |text: &str| spelled(text).split_whitespace().collect::<Vec<_>>().join(" ").replace("- ", "-");
    let row = |text: &str| without_option(text).split('&').map(cell).collect::<Vec<_>>().join("\t") + "\n";
    body.split("\\\\").map(row).collect()
}

/// Without a leading option such as `[2pt]`.
fn without_option(text: &str) -> &str {
    text.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or(text, |(_, rest)| rest)
}

/// A command's argument, in braces or as one character, and what follows it.
fn argument(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        if depth <= 0 {
            return text.split_at(at + c.len_utf8());
        }
    }
    (text, "")
}

/// As one would type it without LaTeX. An unknown command keeps its name, so that it is not taken for a number.
fn spelled(latex: &str) -> String {
    let mut text = String::new();
    let mut rest = latex;
    while let Some((before, command)) = rest.split_once('\\') {
        text += before;
        let name;
        (name, rest) = command.split_at(command.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(command.len()));
        match name {
            "" => rest = rest.strip_prefix([',', ';', ':', '!', ' ', '\\']).unwrap_or(rest),
            "times" | "cdot" => text += "*",
            "frac" | "tfrac" | "dfrac" | "nicefrac" | "sfrac" => {
                let (top, after_top) = argument(rest);
                let (bottom, after) = argument(after_top);
                // Digits before a fraction make a mixed number, which must not run into its top.
                let gap = if text.ends_with(|c: char| c.is_ascii_digit()) { " " } else { "" };
                text.extend([gap, top, "/", bottom]);
                rest = after;
            }
            _ if UNSEEN.contains(&name) => rest = argument(rest).1,
            _ if LOOKS.contains(&name) => {}
            _ => text += name,
        }
    }
    (text + rest).replace(['{', '}', '$'], "").replace('~', " ")
}
