//! Text with formulas between dollar signs. A formula is Unicode with `_`, `^`, braces, `\sqrt`, `\frac` and spaces.
//!
//! The result is a tree, never a string of HTML, so that nothing in a user's text can become an element.

use crate::input::number::{SUBSCRIPTS, SUPERSCRIPTS};

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Text(String),
    /// A MathML token: its tag and its text.
    Token(&'static str, String),
    /// A MathML element with children.
    Element(&'static str, Vec<Node>),
}

/// Deeper groups are set flat, so that a user's formula cannot exhaust the stack.
const DEEPEST: usize = 12;

/// Runs of letters that are names, rather than products of variables.
const WORDS: [&str; 10] = ["tr", "max", "min", "log", "exp", "cos", "sin", "Cov", "MSE", "PR"];
/// So is any run of this many small letters, such as a setting's key.
const SHORTEST_NAME: usize = 4;

/// Stands for a dollar sign that opens no formula. Unicode sets it aside for a program's own use.
const LITERAL_DOLLAR: &str = "\u{fdd0}";

/// The user's text, ready to stand outside the formulas of a text.
pub fn literal(text: &str) -> String {
    text.replace('$', LITERAL_DOLLAR)
}

pub fn parse(text: &str) -> Vec<Node> {
    let parts: Vec<&str> = text.split('$').collect();
    let node = |(index, part): (usize, &&str)| match index % 2 {
        0 => Node::Text(part.replace(LITERAL_DOLLAR, "$")),
        _ if index + 1 == parts.len() => Node::Text(format!("${part}")),
        _ => Node::Element("math", row(&mut &**part, 0)),
    };
    parts.iter().enumerate().map(node).filter(|node| *node != Node::Text(String::new())).collect()
}

fn row(rest: &mut &str, depth: usize) -> Vec<Node> {
    let mut nodes = Vec::new();
    while let Some(mut node) = atom(rest, depth) {
        // A subscript and a superscript.
        for _ in 0..2 {
            let Some(mark) = rest.chars().next().filter(|mark| "_^".contains(*mark)) else { break };
            *rest = &rest[1..];
            let script = atom(rest, depth).unwrap_or(Node::Element("mrow", Vec::new()));
            node = match (node, mark) {
                (Node::Element("msub", mut parts), '^') => {
                    parts.push(script);
                    Node::Element("msubsup", parts)
                }
                (node, mark) => Node::Element(if mark == '_' { "msub" } else { "msup" }, vec![node, script]),
            };
        }
        nodes.push(node);
    }
    nodes
}

/// `None` at the end of the text or of a group.
fn atom(rest: &mut &str, depth: usize) -> Option<Node> {
    *rest = rest.trim_start();
    let first = rest.chars().next()?;
    let numeral = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
    let letters = rest.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(rest.len());
    let name = (letters >= SHORTEST_NAME).then(|| &rest[..letters]);
    let mut known = ["\\sqrt", "\\frac", "\\,", "\\;"].into_iter().chain(WORDS);
    let command = name.or_else(|| known.find(|word| rest.starts_with(word)));
    let (token, after) = rest.split_at(command.map_or(numeral.max(first.len_utf8()), str::len));
    *rest = after;
    let mut argument = || atom(rest, depth + 1).unwrap_or(Node::Element("mrow", Vec::new()));
    let barred =
        |base: &str| Node::Element("mover", vec![Node::Token("mi", base.into()), Node::Token("mo", "‾".into())]);
    Some(match token {
        "}" if depth > 0 => return None,
        "\\sqrt" if depth < DEEPEST => Node::Element("msqrt", vec![argument()]),
        "\\frac" if depth < DEEPEST => Node::Element("mfrac", vec![argument(), argument()]),
        "{" if depth < DEEPEST => Node::Element("mrow", row(rest, depth + 1)),
        "\\," => Node::Token("mtext", "\u{2009}".into()),
        "\\;" => Node::Token("mtext", "\u{2002}".into()),
        "ᾱ" => barred("α"),
        "Ῡ" => barred("Υ"),
        _ if after.starts_with('\u{304}') => {
            *rest = &after['\u{304}'.len_utf8()..];
            barred(token)
        }
        _ if first.is_ascii_digit() => Node::Token("mn", token.into()),
        _ if first.is_alphabetic() && command.is_none() => Node::Token("mi", token.into()),
        _ if command.is_some() || "*⊤′‖/".contains(first) => Node::Token("mtext", token.into()),
        _ => Node::Token("mo", token.replace('-', "−")),
    })
}

/// The text with its formulas in plain Unicode, for a canvas, an SVG file or a screen reader.
pub fn plain(text: &str) -> String {
    parse(text).iter().map(Node::plain).collect()
}

fn script(node: &Node, mark: char) -> String {
    let (digits, from, to) = if mark == '_' {
        (SUBSCRIPTS, "nkij+−", "ₙₖᵢⱼ₊₋")
    } else {
        (SUPERSCRIPTS, "npPR−⊤*", "ⁿᵖᴾᴿ⁻ᵀ*")
    };
    let text = node.plain().replace(' ', "");
    let moved = text.chars().map(|c| {
        c.to_digit(10)
            .map(|digit| digits[digit as usize])
            .or_else(|| to.chars().nth(from.chars().position(|known| known == c)?))
    });
    moved
        .collect::<Option<String>>()
        .unwrap_or_else(|| if text.chars().count() > 1 { format!("{mark}({text})") } else { format!("{mark}{text}") })
}

impl Node {
    pub fn plain(&self) -> String {
        match self {
            Self::Token("mo", text) if "=+−≈≤≥<>→←".contains(text.as_str()) => format!(" {text} "),
            Self::Token("mo", text) if text == "," => ", ".into(),
            Self::Text(text) | Self::Token(_, text) => text.clone(),
            Self::Element(tag, parts) => match (*tag, parts.as_slice()) {
                ("msub", [base, below]) => base.plain() + &script(below, '_'),
                ("msup", [base, above]) => base.plain() + &script(above, '^'),
                ("msubsup", [base, below, above]) => base.plain() + &script(below, '_') + &script(above, '^'),
                ("msqrt", [inner]) => format!("√({})", inner.plain()),
                ("mfrac", [top, bottom]) => format!("({})/({})", top.plain(), bottom.plain()),
                ("mover", [base, _]) => (base.plain() + "\u{304}").replace("α\u{304}", "ᾱ").replace("Υ\u{304}", "Ῡ"),
                _ => {
                    let text: String = parts.iter().map(Self::plain).collect();
                    text.strip_prefix(" − ").map_or(text.clone(), |rest| format!("−{rest}")).replace("  − ", " −")
                }
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_have_a_plain_form() {
        assert_eq!(plain("The step $α_n = α_0 n^{−ρ}$, and $θ_n^{PR} − θ^*$"), "The step αₙ = α₀n^(−ρ), and θₙᴾᴿ − θ*");
        assert_eq!(plain("costs $5 <b>"), "costs $5 <b>");
        assert_eq!(plain(&format!("${}x$", "{".repeat(10_000))).matches('x').count(), 1);
    }
}
