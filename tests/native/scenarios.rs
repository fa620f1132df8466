use crate::pages::shown;
use crate::support::*;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::json;
use stepsize_lab::input::Checked;
use stepsize_lab::scenario::{Scenario, draft::Draft, file, link, site::Site};
use stepsize_lab::view::{display::DISPLAY, lesson};

fn linked(query: &str, fragment: &str) -> Checked<Scenario> {
    Scenario::new(&site(json!({})).read(query, fragment)?, DISPLAY)
}

fn site(built_in: serde_json::Value) -> Site {
    Site { built_in: file::entries("scenario", built_in).unwrap(), display: DISPLAY, expand: lesson::expand }
}

#[test]
fn bad_settings_name_the_key_and_what_it_takes() {
    for (fragment, message) in [
        ("rho=1.5", "rho: 1.5 is out of range; it takes a number from 0 to 1, or a list of them"),
        ("runs=2.5", "runs: 2.5 is not whole; it takes a whole number from 1 to 100,000"),
        ("horizon=lots", "horizon: “lots” is not a number"),
        ("horizon=100&burn_in=101", "burn_in: N₀ = 101 is past the horizon N = 100"),
        ("rh0=0.5", "rh0: is not a setting of the model “paper”, which takes model, rho,"),
        ("model=papr", "model: “papr” is not known; it takes one of paper, additive,"),
        ("theta0=1,2,3", "theta0: is a list of 3; it takes a list of 2"),
        ("model=baird&runs=100000", "runs: in dimension 8 it takes a whole number from 1 to 50,000"),
        ("version=3", "version: this release reads versions up to 2"),
        ("z=abc", "z: the packed scenario is damaged"),
    ] {
        let error = linked("", fragment).err().unwrap().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn links_are_read_as_they_arrive() {
    let scenario =
        linked("?utm_source=x&fbclid=1&rho=0.2&amp;horizon=300,000", "#rho=0,6&Burn-In=3e2&model=Q_Learning").unwrap();
    assert_eq!(link::write(&scenario), "model=q-learning&rho=0.6&horizon=300000&burn_in=300");
    assert_eq!(linked("", "rho=0.3,0.6").unwrap().schedules().unwrap().len(), 2);
    assert_eq!(
        [100.0, 3e5].map(|horizon| scenario
            .with(&vec![("burn_in".into(), "".into()), ("horizon".into(), horizon.into())])
            .unwrap()
            .burn_in()),
        [10, 2000]
    );
}

#[test]
fn a_querys_unknown_keys_are_the_hosts() {
    let many = "&k=1".repeat(300);
    for (built_in, query, fragment, settings, hosts) in [
        (json!({"a": 0.3}), "?download=1&inline=1&e&f=%FF", "", "a=0.3", "download=1&inline=1&e&f=%FF"),
        (json!({"a": 0.3}), "?version=7&api=v2", "#rho=0.2", "rho=0.2&a=0.3", "version=7&api=v2"),
        (json!({"a": 0.3}), "?version=1&rho=0.2", "", "rho=0.2", ""),
        (json!({}), "?gamma=0.5&RHO=0.2&v=a%20b", "", "rho=0.2", "gamma=0.5&v=a%20b"),
        (json!({}), "?gamma=0.5&kappa=1", "#model=td", "model=td&gamma=0.5", "kappa=1"),
        (json!({}), "?gamma=0.5&model=td", "", "model=td&gamma=0.5", ""),
        (json!({"model": "td"}), "?gamma=0.5", "", "model=td&gamma=0.5", ""),
        (json!({}), "?rho=high", "#rho=0.2", "rho=0.2", "rho=high"),
        (json!({}), &format!("?rho=0.2{many}"), "", "rho=0.2", &many[1..]),
    ] {
        let site = site(built_in);
        let opened =
            |query: &str, fragment: &str| Scenario::new(&site.read(query, fragment).unwrap(), DISPLAY).unwrap();
        assert_eq!(link::write(&opened(query, fragment)), settings);
        assert_eq!(site.hosts_part(query, fragment), hosts);
        // Whatever model is chosen next, its address means that model and leaves the host the same keys.
        for model in built_in_models() {
            let next = shown(model);
            let fragment = site.fragment(&next, hosts);
            assert_eq!(link::write(&opened(hosts, &fragment)), link::write(&next));
            assert_eq!(site.hosts_part(hosts, &fragment), hosts);
        }
    }
    let lesson = linked("?kappa=0.25", "#lesson=curvature").unwrap();
    assert_eq!(lesson.values.number(lesson.param("kappa").unwrap()), 0.25);
    assert!(linked("", "#utm_source=mail").is_err() && linked("?rho=7", "").is_err());
}

#[test]
fn links_and_files_round_trip_to_the_bit() {
    let mut dice = Dice::new(9);
    for _ in 0..200 {
        let (states, dim) = (1 + dice.below(6), 1 + dice.below(4));
        let own = dice.linear_model(states, dim, 1.0);
        let formula = json!({"model": "formula", "f": "-θ + x # 100% \"odd\" & <b>\r\n"});
        let built_in = dice.pick(&built_in_models());
        let scenario = shown(with(
            dice.pick(&[own, formula, built_in]),
            json!({
                "rho": [dice.between(0.0, 1.0), dice.below(2)], "alpha0": 10f64.powf(dice.between(-9.0, 6.0)), "seed": dice.0.word() >> 11,
                "horizon": 1 + dice.below(1_000_000_000), "pins": "a=b; #&+%", "controls": dice.pick(&["none", "rho,a"]),
            }),
        ));
        let saved = format!("\u{feff}{}\r\n\r\n", file::write(&scenario).replace('\n', "\r\n"));
        for reopened in
            [linked("", &link::write(&scenario)), Scenario::new(&file::read("file", &saved).unwrap(), DISPLAY)]
        {
            let reopened = reopened.unwrap();
            assert!(reopened.given_in_order().eq(scenario.given_in_order()) && reopened.source == scenario.source);
        }
    }
}

#[test]
fn input_past_the_limits_is_refused() {
    let packed = |text: String| {
        format!("z={}", BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 1)))
    };
    for (fragment, cause) in [
        (packed(" ".repeat(50_000_000)), "8 MB"),
        (packed(format!(r#"{{"model": "linear", "P": [{}0]}}"#, "0,".repeat(3_000_000))), "too many entries"),
        (packed(format!(r#"{{"model": "linear", "P": "{}"}}"#, "0 ".repeat(3_000_000))), "too many entries"),
        (packed(format!(r#"{{"rho": {}}}"#, "[".repeat(100_000))), "recursion limit"),
        (format!("model=linear&P={}", "[".repeat(100_000)), "nested"),
        (format!("model=formula&f={}", "1;".repeat(100_000)), "the limit is 32"),
        ("rho=1&".repeat(100_000), "200 settings"),
        ("x".repeat(9_000_000), "8 MB"),
    ] {
        let error = linked("", &fragment).err().unwrap().to_string();
        assert!(error.contains(cause) && error.len() < 300, "{error}");
    }
}

#[test]
fn a_draft_keeps_refused_text_until_its_neighbours_fit() {
    let mut draft = Draft::new(shown(json!({"model": "linear"})));
    let mut change = |key: &str, text: &str| {
        draft.change(vec![(key.into(), text.into())]);
        (
            draft.errors.iter().map(|error| error.key.clone()).collect::<Vec<_>>().join(" "),
            draft.refused.len(),
            draft.scenario.model.dim(),
            draft.scenario.method.schedule.power_law().unwrap().rho,
        )
    };
    assert_eq!(change("P", "1"), ("b".into(), 1, 2, 0.6));
    assert_eq!(change("rho", "0.3"), ("b".into(), 1, 2, 0.3));
    assert_eq!(change("b", "2"), ("A".into(), 2, 2, 0.3));
    assert_eq!(change("A", "-1"), (String::new(), 0, 1, 0.3));
    assert_eq!(change("burn_in", "1000"), (String::new(), 0, 1, 0.3));
    assert_eq!(change("horizon", "500"), ("burn_in".into(), 1, 1, 0.3));
    assert_eq!(change("rho", "0.4"), ("burn_in".into(), 1, 1, 0.4));
    assert_eq!(change("burn_in", "50"), (String::new(), 0, 1, 0.4));
}
