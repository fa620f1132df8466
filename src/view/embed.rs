//! The four ways to hand a scenario on: a link, an iframe, an element, and a whole page.

use crate::plot::markup;
use crate::scenario::{Scenario, link};

/// What stands in for the app where its script cannot run. In a host's page the script may also just be on its way.
const PAGE_FALLBACK: &str = include_str!("../../static/fallback.html");
const ELEMENT_FALLBACK: &str = "Stepsize Lab, an interactive figure about step sizes, goes here. If it does not appear, open this page in a recent browser, with its scripts allowed.";

/// Makes text safe both between tags and inside a quoted attribute.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\n', "&#10;")
        .replace('\r', "&#13;")
}

fn page_of(address: &str) -> &str {
    address.trim().split(['#', '?']).next().unwrap_or_default()
}

/// `address` is where the app's page is hosted.
pub fn link(scenario: &Scenario, address: &str) -> String {
    let page = page_of(address);
    Some(link::write(scenario))
        .filter(|settings| !settings.is_empty())
        .map_or(page.into(), |settings| format!("{page}#{settings}"))
}

fn title(scenario: &Scenario) -> String {
    let lesson = super::lesson::Lesson::of(scenario).and_then(Result::ok).map(|lesson| markup::plain(&lesson.title));
    format!(
        "Stepsize Lab: {}",
        lesson.unwrap_or_else(|| format!("{}, {}", scenario.spec.title, super::chosen(scenario).title))
    )
}

pub fn iframe(scenario: &Scenario, address: &str, height: u32) -> String {
    let [source, title] = [link(scenario, address), title(scenario)].map(|text| escaped(&text));
    format!(
        r#"<iframe src="{source}" title="{title}" width="100%" height="{height}" style="border: 0" loading="lazy"></iframe>"#
    )
}

/// Browsers show the `fallback` only until the script has run.
fn tag(scenario: &Scenario, extra: &str, fallback: &str) -> String {
    let attributes: String = scenario.as_text().map(|(key, text)| format!(r#" {key}="{}""#, escaped(&text))).collect();
    format!("<stepsize-lab{extra}{attributes}>{fallback}</stepsize-lab>")
}

pub fn element(scenario: &Scenario, address: &str) -> String {
    let page = page_of(address);
    let folder = page
        .rsplit_once('/')
        .filter(|(_, file)| file.contains('.') && !page.ends_with(&format!("//{file}")))
        .map_or(page.trim_end_matches('/'), |(folder, _)| folder);
    format!("<script src=\"{}/stepsize-lab.js\"></script>\n{}", escaped(folder), tag(scenario, "", ELEMENT_FALLBACK))
}

/// `script` is the app's own source, which holds no closing script tag.
pub fn whole_page(scenario: &Scenario, script: &str) -> String {
    let head = r#"<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">"#;
    let (title, element) = (escaped(&title(scenario)), tag(scenario, " page", PAGE_FALLBACK));
    format!(
        "<!doctype html>\n<html lang=\"en\"><head>{head}<title>{title}</title></head>\n<body style=\"margin: 0\">{element}\n<script>{script}</script></body></html>\n"
    )
}
