//! `solve`, and the agent `best`.

mod best;
mod hard_cases;
mod hidden;
mod known_values;
mod method;
mod refusals;
mod reports;

use serde_json::Value as Json;

use crate::harness::{Folder, folder, with_rules};

fn json_in(folder: &Folder, arguments: &str) -> Json {
    folder.run(&format!("solve {arguments} --json")).status(0).json()
}

fn json(arguments: &str) -> Json {
    json_in(&folder(), arguments)
}

fn json_of(rules: &str, arguments: &str) -> Json {
    json_in(&with_rules(rules), &format!("game.toml {arguments}"))
}

#[track_caller]
fn number(json: &Json) -> f64 {
    json.as_f64().unwrap_or_else(|| panic!("{json} is no number"))
}

#[track_caller]
fn assert_near(found: &Json, expected: f64, margin: f64) {
    assert!((number(found) - expected).abs() <= margin, "{found} is not within {margin} of {expected}");
}

/// The true chances must lie within the report's own bound, give or take the rounding of those expected.
#[track_caller]
fn assert_wins(report: &Json, expected: &[f64], rounding: f64) {
    let error = number(&report["error"]);
    assert!(error <= 1e-9, "the error is {error}");
    for (index, expected) in expected.iter().enumerate() {
        assert_near(&report["seats"][index]["win_rate"], *expected, error + rounding);
    }
}
