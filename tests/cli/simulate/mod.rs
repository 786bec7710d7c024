//! `simulate`

mod comparing;
mod finding;
mod formats;
mod known_odds;
mod measures;
mod options;
mod playing;
mod report;
mod tuning;

use serde_json::Value as Json;

use crate::harness::{Folder, folder};

/// Seat 1 wins `edge` games in 100, and seat 2 the others.
const COIN: &str = r#"
[params]
players = 2
edge = 50

[endings.tossed]
on = "round_end"
winners = "players[if random(1..100) <= edge { 1 } else { 2 }]"
"#;

fn json_in(folder: &Folder, arguments: &str) -> Json {
    folder.run(&format!("simulate {arguments} --json")).status(0).json()
}

fn json(arguments: &str) -> Json {
    json_in(&folder(), arguments)
}

#[track_caller]
fn number(json: &Json) -> f64 {
    json.as_f64().unwrap_or_else(|| panic!("{json} is no number"))
}
