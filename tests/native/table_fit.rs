//! The model `data`: its fit, its messages and their ways forward, and what the page says of it.

use crate::pages::*;
use crate::support::*;
use serde_json::{Value as Json, json};
use stepsize_lab::exact::Mode;
use stepsize_lab::planner::job::{FindTheory, Workbench, decode_answer, encode_job};
use stepsize_lab::planner::request::{Request, Sent};
use stepsize_lab::plot::{figure::Figure, markup};
use stepsize_lab::scenario::columns::Role;
use stepsize_lab::scenario::{Scenario, draft::Draft, file, link};

const TABLE: &str = include_str!("../data/table.csv");

fn on(table: &str, settings: Json) -> Json {
    with(json!({"model": "data", "data": table}), settings)
}

fn root(settings: Json) -> Vec<f64> {
    scenario(settings).model.known_root().unwrap()
}

#[test]
fn the_root_is_the_direct_fit() {
    let reference: Json = serde_json::from_str(include_str!("../data/table_fits.json")).unwrap();
    for fit in reference["fits"].as_array().unwrap() {
        let scenario = scenario(on(TABLE, fit["settings"].clone()));
        let found = stepsize_lab::theory::Theory::new(&problem(&scenario)).theta_star;
        assert!(agree(&found, &numbers(&fit["theta_star"]), 1e-11), "{found:?} for {fit}");
        let least = scenario.model.table_fit().unwrap().solution.least_loss;
        assert!(agree(&[least], &numbers(&fit["least_loss"]), 1e-11), "{least} for {fit}");
    }
}

#[test]
fn original_units_give_the_fit_to_the_columns_as_they_are() {
    for settings in [json!({"target": "price"}), json!({"loss": "logistic"})] {
        let standardized = scenario(on(TABLE, settings.clone()));
        let solution = &standardized.model.table_fit().unwrap().solution;
        for no in [json!(false), json!("No"), json!("off"), json!(0)] {
            let plain = root(on(TABLE, with(settings.clone(), json!({"standardize": no}))));
            assert!(agree(&solution.in_original_units(&solution.root), &plain, 1e-11));
        }
    }
}

#[test]
fn each_obstacle_is_named_and_its_way_forward_works() {
    let ridge = json!({"ridge": 0.01});
    let logistic = json!({"loss": "logistic"});
    let wide = "a,b,c,y\n1,5,2,1\n2,3,7,4\n3,9,1,2\n";
    for (table, settings, message, remedy) in [
        (
            "x,town,y\n1,Ayr,2\n2,Rye,3\n4,Ely,1\n",
            json!({}),
            "“town” holds text, such as “Ayr” on line 2",
            json!({"omit": "town"}),
        ),
        (
            "a,x,\"b,c\",y\nf,1,u,2\nm,2,v,3\nf,4,w,1\n",
            json!({}),
            "“a” and “b,c” hold text",
            json!({"omit": ["a", "b,c"]}),
        ),
        ("x,y,note\n1,2,a\n2,3,b\n4,1,c\n", json!({}), "choose another target", json!({"omit": "note"})),
        ("x,k,y\n1,7,2\n2,7,3\n4,7,1\n", json!({}), "“k” is constant", json!({"omit": "K"})),
        ("x,z,y\n1,,2\n2,,3\n4,,1\n", json!({}), "“z” is empty", json!({"omit": "z"})),
        (
            "x,y\n1,2\n2,NA\n4,1\n,5\n",
            json!({}),
            "2 rows with an empty or missing value, in “x” and “y”, first on line 3",
            json!({"missing": "drop"}),
        ),
        (
            "c,f,y\n0,32,1\n10,50,3\n25,77,2\n30,86,7\n",
            json!({}),
            "“f” duplicates, up to its units, “c”",
            json!({"omit": "f"}),
        ),
        ("x,x,y\n0,0,1\n1,1,3\n2,2,2\n3,3,7\n", json!({}), "“x (2)” duplicates", ridge.clone()),
        (
            "a,z,b,sum,y\n.1,4,.2,.3,1\n.5,1,.1,.6,3\n.2,1,.7,.9,2\n.3,9,.3,.6,7\n.9,2,.4,1.3,1\n.1,3,.1,.2,1\n",
            json!({}),
            "“sum” is a linear combination of “a” and “b”",
            ridge.clone(),
        ),
        (wide, json!({}), "3 rows cannot settle 4 coefficients", ridge.clone()),
        (
            wide,
            json!({"target": "why", "omit": "a"}),
            "no column “why”; it has “a”, “b”, “c” and “y”",
            json!({"target": "y"}),
        ),
        (
            "x,k,y\n1,0,2\n2,1,3\n4,0,1\n5,1,1\n",
            logistic.clone(),
            "“y” has 1, 3 and, on line 2, 2",
            json!({"target": "k", "omit": "y"}),
        ),
        ("x,y\n1,no\n2,yes\n3,no\n4,yes\n", json!({}), "Choose the logistic loss", logistic.clone()),
        (
            "z,x,y\n5,1,0\n1,2,0\n2,3,1\n4,4,1\n",
            logistic.clone(),
            "“x” separates the two classes of “y”, so",
            ridge.clone(),
        ),
        (
            "x,y\n1,0\n2,0\n2,1\n3,1\n",
            logistic.clone(),
            "“x” separates the two classes of “y”, but for rows",
            ridge.clone(),
        ),
        ("a,b,y\n0,3,0\n3,0,0\n1,1,0\n1,4,1\n4,1,1\n2,2,1\n", logistic.clone(), "“a” and “b” separates", ridge.clone()),
        (
            "x,rare,y\n1,0,0\n2,0,1\n3,0,0\n4,0,1\n5,0,0\n3,1,1\n",
            logistic.clone(),
            "“rare” separates",
            json!({"omit": "rare"}),
        ),
    ] {
        let settings = on(table, settings);
        let error = checked(settings.clone()).err().unwrap_or_else(|| panic!("{table} passed")).to_string();
        assert!(error.contains(message), "{error}");
        assert!(root(with(settings, remedy)).iter().all(|value| value.is_finite()));
    }
}

/// Rows lie on both sides of the line a + b = 0 by their class, and `on_line` of each class lie on it.
fn separated(dice: &mut Dice, on_line: usize) -> String {
    let mut text = "a,b,c,y\n".to_string();
    for row in 0..500 + 2 * on_line {
        let a = dice.below(100) as f64;
        let class = row % 2;
        let gap = if row < 500 { (1 + dice.below(50)) as f64 * (class as f64 - 0.5) } else { 0.0 };
        text += &format!("{a},{},{},{class}\n", gap - a, dice.between(0.0, 1e6));
    }
    text
}

#[test]
fn separation_is_told_from_a_narrow_overlap() {
    let mut dice = Dice::new(2);
    for on_line in [0, 1, 5, 200] {
        let table = separated(&mut dice, on_line);
        let error = checked(on(&table, json!({"loss": "logistic"}))).err().unwrap();
        assert!(error.cause.contains("separates the two classes"), "{error}");
        let crossed = table + "10,-9,5,0\n90,-89,9e5,0\n20,-19,9e5,0\n50,-51,5e5,1\n70,-71,1,1\n";
        let scenario = scenario(on(&crossed, json!({"loss": "logistic"})));
        let field = scenario.model.field(&scenario.model.known_root().unwrap(), 0);
        assert!(distance(&field, &[0.0; 4]) < 1e-13, "{field:?}");
    }
}

#[test]
fn what_is_left_out_or_recoded_is_said() {
    let table = "id,x,note,y\n1,1,a,no\n2,,b,no\n3,2,c,Yes\n4,3,d,no\n5,4,e,yes\n";
    let scenario = scenario(on(table, json!({"omit": "note", "missing": "drop", "loss": "logistic", "ridge": 0.1})));
    let notices = scenario.model.notices().join(" ");
    for words in [
        "Left out: “note”",
        "1 row with an empty cell, in “x”, first on line 3",
        "“Yes” counts as 1",
        "“id” counts the rows",
    ] {
        assert!(notices.contains(words), "{notices}");
    }
    assert_eq!(scenario.model.table_fit().unwrap().design.targets, [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn a_refused_table_is_mended_through_its_own_columns() {
    let mut draft = Draft::new(shown(json!({"model": "data"})));
    let mut change = |key: &str, text: &str| {
        draft.change(vec![(key.into(), text.into())]);
        let roles: Vec<_> = draft.columns().into_iter().map(|column| (column.name, column.role)).collect();
        (draft.errors.iter().map(ToString::to_string).collect::<String>(), roles, draft.unapplied().len())
    };
    let (error, roles, _) = change("data", "town,y,x,k\nAyr,2,1,7\nRye,3,2,7\nEly,1,4,7\nBox,,5,7\n");
    assert!(error.contains("“town”") && roles[0] == ("town".into(), Role::Feature) && roles[3].1 == Role::Target);
    assert!(change("target", "y").1[1].1 == Role::Target);
    assert!(change("omit", "town").0.contains("line 5"));
    assert!(change("missing", "drop").0.contains("“k” is constant"));
    let (error, roles, _) = change("omit", "town,k,kk");
    assert!(error.contains("“kk”") && roles[4] == ("kk".into(), Role::LeftOut));
    let (error, _, unapplied) = change("omit", "town,k");
    assert_eq!((error.as_str(), unapplied), ("", 0));
    assert!(change("omit", "").1[0].1 == Role::Feature);
    assert_eq!(draft.scenario.model.table_fit().unwrap().names, ["intercept", "x"]);
}

#[test]
fn the_usual_step_is_stable_and_not_timid() {
    let mut dice = Dice::new(4);
    let mut table = |features: usize, shared: f64| {
        let header: String = (0..features).map(|column| format!("c{column},")).collect();
        let row = |_| {
            let common = shared * dice.0.normal();
            let cells: Vec<_> =
                (0..=features).map(|_| format!("{:.4}", (0.5 * (common + dice.0.normal())).exp())).collect();
            cells.join(",") + "\n"
        };
        format!("{header}y\n{}", (0..400).map(row).collect::<String>())
    };
    for settings in [
        json!({"model": "data"}),
        json!({"model": "data", "loss": "logistic"}),
        json!({"model": "data", "standardize": "no"}),
        on(&table(1, 0.0), json!({})),
        on(&table(31, 0.0), json!({})),
        on(&table(31, 1.0), json!({})),
    ] {
        let scenario = scenario(settings);
        let critical = stepsize_lab::theory::tails::Tails::new(&problem(&scenario)).unwrap().second.critical;
        let share = scenario.method.schedule.at(1.0) / critical;
        assert!((0.15..1.0).contains(&share), "{share} in dimension {}", scenario.model.dim());
    }
    assert_eq!(scenario(json!({"model": "data", "alpha0": 3})).method.schedule.at(1.0), 3.0);
}

#[test]
fn the_example_comes_near_its_fit_under_either_loss() {
    for loss in ["squared", "logistic"] {
        let page = render(&shown(json!({"model": "data", "loss": loss, "runs": 40})));
        let [iterate, average, optimum] =
            ["iterate-runs", "average-runs", "theory"].map(|id| last(&page, "excess", id));
        // The mean of 40 runs has a standard error of a tenth, so a factor of two is missed less than once in 10⁵.
        assert!(average < iterate && (average - optimum).abs() < 0.3, "{loss}: {iterate}, {average}, {optimum}");
    }
}

#[test]
fn the_examples_order_biases_its_average() {
    let error = |sampling: &str| {
        let scenario = scenario(json!({"model": "data", "sampling": sampling, "rho": 0.3, "runs": 2}));
        let star = scenario.model.known_root().unwrap();
        let starts = simulate(&scenario, &[0]).remove(0).samples.remove(0).iterate;
        assert!(starts.iter().zip(star.iter().cycle()).all(|(error, star)| error + star == 0.0));
        exact(&scenario, &[100_000], Mode::Full)[0].average.clone().unwrap()
    };
    let [in_order, independent] = ["cycle", "iid"].map(error);
    assert!(in_order.log10_bias > independent.log10_bias + 2.0, "{in_order:?} and {independent:?}");
    assert!(in_order.log10_mse > independent.log10_mse + 1.0, "{in_order:?} and {independent:?}");

    let page = render(&shown(json!({"model": "data", "sampling": "cycle", "view": "overview", "runs": 2})));
    let [low, high] = plot(&page, "average").y.range;
    assert!((low..high).contains(&last(&page, "average", "exact")));
    assert!(plot(&page, "variance").excuse.as_ref().unwrap().contains("no variance"));
}

/// The loss from its definition.
fn loss(scenario: &Scenario, theta: &[f64]) -> f64 {
    let design = &scenario.model.table_fit().unwrap().design;
    let residual = |(x, y): (&[f64], f64)| y - x.iter().zip(theta).map(|(x, theta)| x * theta).sum::<f64>();
    let squares: f64 = design.rows().map(|row| residual(row).powi(2)).sum();
    (squares / design.targets.len() as f64 + design.ridge * theta[1..].iter().map(|x| x * x).sum::<f64>()) / 2.0
}

#[test]
fn the_excess_loss_is_that_of_the_runs() {
    for more in [json!({"ridge": 0.2, "runs": 5}), json!({"standardize": "no", "omit": "time", "runs": 1})] {
        let scenario = shown(on(TABLE, with(json!({"target": "price", "horizon": 300}), more)));
        let page = render(&scenario);
        let star = scenario.model.known_root().unwrap();
        let finals = simulate(&scenario, &[300]).remove(0).samples.remove(0);
        for (errors, series) in [(&finals.iterate, "iterate-runs"), (&finals.average, "average-runs")] {
            let theta = |error: &[f64]| error.iter().zip(&star).map(|(e, star)| e + star).collect::<Vec<_>>();
            let losses: f64 = errors.chunks(star.len()).map(|error| loss(&scenario, &theta(error))).sum();
            let excess = losses / scenario.runs() as f64 - loss(&scenario, &star);
            assert!(agree(&[10f64.powf(last(&page, "excess", series))], &[excess], 1e-7), "{series}");
        }
        let start = exact(&scenario, &[0], Mode::Full)
            .remove(0)
            .iterate
            .excess_loss(scenario.model.table_fit().unwrap())
            .unwrap();
        assert!(agree(&[start], &[loss(&scenario, &vec![0.0; star.len()]) - loss(&scenario, &star)], 1e-9));
    }
}

#[test]
fn coefficients_are_shown_by_name_and_in_both_units() {
    // y = 10 + 2x exactly, and x has mean 3 and standard deviation 2.
    let page = render(&shown(on("x,y\n1,12\n5,20\n", json!({"horizon": 20_000, "runs": 2}))));
    let rows = &page.grids().next().unwrap().rows;
    assert_eq!(rows[1], ["θ₁ (intercept)", "10", "10", "16", "16"]);
    assert_eq!(rows[2], ["θ₂ (x)", "2", "2", "4", "4"]);
}

#[test]
fn a_columns_name_stays_text() {
    let name = "=1+$x_1$ <b>&\"#;=2";
    let table = format!("\"{}\u{1}\",$y\n1,2\n2,3\n4,1\n", name.replace('"', "\"\""));
    let scenario = shown(on(&table, json!({"view": "paths", "coordinate": 2, "horizon": 100, "target": "$y"})));
    let page = render(&scenario);
    let plot = plot(&page, "coordinate");
    assert_eq!(markup::plain(&plot.y.label), format!("θ₂ ({name})"));
    let svg = Figure::new(plot, &scenario.caption()).svg();
    assert!(svg.contains("$x_1$ &lt;b&gt;&amp;") && svg.contains("target=$y") && !svg.contains(['\u{1}', '\u{fdd0}']));
    let csv = plot.csv(&file::write(&scenario.spelled_out().without_table()));
    assert!(csv.contains("θ₂ (=1+") && !csv.contains(";=") && !csv.contains("4,1\\n"), "{csv}");
    let reopened =
        Scenario::new(&link::read("", &link::write(&scenario)).unwrap(), stepsize_lab::view::display::DISPLAY);
    assert!(reopened.unwrap().source == scenario.source);
}

#[test]
fn a_table_travels_to_a_worker_once() {
    let tables: Vec<String> = (0..4).map(|k| format!("{TABLE}1710000000,2000,0,70,{k},1\n")).collect();
    let mut worker = Workbench::default();
    let mut sent = Sent::default();
    let mut carries_table = |table: usize, ridge: f64| {
        let scenario = scenario(on(&tables[table], json!({"ridge": ridge})));
        let message =
            Request { job: encode_job(FindTheory(scenario.method.rule.clone())), source: scenario.source.clone() }
                .encode(&mut sent);
        let theory = decode_answer::<FindTheory>(&worker.work(&message)).unwrap();
        assert_eq!(Some(theory.theta_star), scenario.model.known_root());
        message.len() > TABLE.len()
    };
    let turns = [(0, 0.0), (0, 0.0), (0, 0.1), (1, 0.0), (0, 0.2), (2, 0.0), (3, 0.0), (1, 0.1), (0, 0.0)];
    let carried = turns.map(|(table, ridge)| carries_table(table, ridge));
    assert_eq!(carried, [true, false, false, true, false, true, true, false, true]);
}

#[test]
fn every_view_works_with_a_table() {
    for more in [
        json!({"sampling": "cycle", "batch": 7}),
        json!({"sampling": "shuffle", "loss": "logistic", "ridge": 0.1}),
        json!({"standardize": "no"}),
        json!({"alpha0": 1e6, "rho": 0}),
        json!({"data": "y\n1\n2\n4\n"}),
        json!({"data": "x,y\n1,0\n2,0\n4,0\n"}),
        json!({"data": "x,y\n1,3\n2,5\n4,9\n", "runs": 1}),
    ] {
        crate::views::check_every_view(on(TABLE, with(json!({"horizon": 300, "runs": 20}), more)));
    }
}
