use crate::pages::*;
use serde_json::json;
use stepsize_lab::plot::{Axis, Hue, Plot, Series, Style, figure::Figure};
use stepsize_lab::view::embed;

const MARKUP: &str = "=1+1\"><script>alert(1)</script>&";

#[test]
fn csv_keeps_every_digit_and_values_beyond_a_double() {
    let page = render(&shown(json!({"rho": 0.15, "view": "split"})));
    let csv = plot(&page, "iterate").csv("{}");
    let rows: Vec<csv::StringRecord> = csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
    let (row, expected) =
        (rows.iter().rfind(|row| &row[0] == "Variance, exact").unwrap(), last(&page, "iterate", "variance"));
    let (mantissa, exponent) = row[2].split_once('e').unwrap();
    assert!(
        expected > 5000.0
            && (mantissa.parse::<f64>().unwrap().log10() + exponent.parse::<f64>().unwrap() - expected).abs() < 1e-11
    );
    assert_eq!((&row[1], row[5].parse(), &rows[0][6]), ("300000", Ok(expected), "{}"));
}

#[test]
fn users_text_stays_text() {
    let mut plot = Plot::new("id", MARKUP, Axis::linear(MARKUP), Axis::linear("y"));
    plot.add(Series::new("id", MARKUP, Style::Solid, Hue::Ink, [(0.0, -0.5), (1.0, 1.0)]));
    assert!(!Figure::new(&plot, MARKUP).svg().contains("<script"));
    let csv = plot.csv(MARKUP);
    let cells: Vec<String> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(csv.as_bytes())
        .records()
        .flat_map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>())
        .collect();
    assert!(
        cells.iter().all(|cell| !cell.starts_with('='))
            && cells.contains(&"-0.5".into())
            && cells.contains(&format!("'{MARKUP}"))
    );
    let scenario =
        shown(json!({"pins": MARKUP, "lesson": {"title": MARKUP, "question": "", "notice": "", "scenario": {}}}));
    for html in
        [embed::iframe(&scenario, MARKUP, 1), embed::element(&scenario, MARKUP), embed::whole_page(&scenario, "")]
    {
        assert!(!html.contains("<script>alert") && !html.contains("+1\""), "{html}");
    }
}

#[test]
fn the_script_is_found_beside_the_page() {
    for address in
        ["https://example.org/lab", "https://example.org/lab/", "https://example.org/lab/index.html?x=1#rho=1"]
    {
        assert!(
            embed::element(&shown(json!({})), address)
                .starts_with(r#"<script src="https://example.org/lab/stepsize-lab.js">"#)
        );
    }
}

#[test]
fn a_curve_that_leaves_the_plot_ends_in_its_value_and_not_in_a_plateau() {
    let mut plot = Plot::new("id", "", Axis::linear("x"), Axis::log("y"));
    plot.add(Series::new("id", "", Style::Solid, Hue::Bias, [(0.0, 0.5), (0.2, 5313.0), (0.8, 90.0), (1.0, 0.5)]));
    let svg = Figure::new(&plot, "").svg();
    assert_eq!(svg.lines().filter(|line| line.starts_with("<polyline") && line.contains("#D55E00")).count(), 2);
    assert!(svg.contains("to 10⁵³¹³"));
}
