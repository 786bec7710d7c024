//! `--vs` and `--sweep`

use serde_json::Value as Json;

use super::{COIN, json, json_in};
use crate::harness::{assert_has, folder, with_rules};

fn beyond_noise(report: &Json) -> Vec<String> {
    let all = report["comparison"]["differences"].as_array().unwrap().iter();
    let shown = |found: &Json| ["variant", "section", "name"].map(|key| found[key].as_str().unwrap()).join(" ");
    all.filter(|difference| difference["beyond_noise"] == true).map(shown).collect()
}

#[test]
fn a_doubled_toll_is_found() {
    let folder = folder().file("toll.toml", "extends = 'estates'\nparams.toll_per_round = 10");
    let found = beyond_noise(&json_in(&folder, "estates --vs toll.toml --games 2000"));
    assert!(found.contains(&"toll.toml turns mean".to_owned()), "{found:?}");
    let text = folder.run("simulate estates --vs toll.toml --games 2000").ok();
    let headline = text.lines().take(2).collect::<Vec<_>>().join(" ");
    assert!(headline.starts_with("toll.toml differs from estates: seat 1 goes from "), "{text}");
    assert_has(&headline, "points (95% interval ");
}

#[test]
fn a_game_does_not_differ_from_itself() {
    let text = folder().run("simulate chutes --vs chutes --games 500").ok();
    assert!(text.starts_with("chutes (2) does not differ from chutes beyond noise\n"), "{text}");
}

#[test]
fn each_value_of_a_sweep_plays_as_it_would_alone() {
    let sweep = json("estates --sweep toll_per_round=5..15:5 --games 700 --seed 3");
    let alone = json("estates --set toll_per_round=15 --games 700 --seed 3");
    assert_eq!(sweep["sweeps"][0]["values"], serde_json::json!(["5", "10", "15"]));
    for key in ["games", "seats", "turns", "squares", "rules", "longest"] {
        assert_eq!(sweep["variants"][2][key], alone[key], "{key}");
        assert_eq!(sweep["variants"][0][key], sweep[key], "{key}");
    }
}

#[test]
fn only_real_changes_are_marked() {
    let report = json_in(&with_rules(COIN), "game.toml --sweep edge=50,50,51 --games 2000");
    assert_eq!(beyond_noise(&report), ["edge=51 seats 1", "edge=51 seats 2"]);
}

#[test]
fn a_figure_that_a_variant_lacks_is_a_dash() {
    let text = folder().run("simulate chutes --sweep players=2,3 --games 100").ok();
    let row = text.lines().find(|line| line.starts_with("  seat 3  ")).unwrap();
    assert_eq!(row.split_whitespace().nth(2), Some("-"), "{text}");
}

#[test]
fn a_setting_goes_to_the_variants_that_have_it() {
    let outcome = folder().run("simulate chutes --vs estates --set players=2 --set fine=0 --games 10 --json").status(0);
    assert_has(&outcome.stderr, "chutes has no parameter `fine`");
    let variants = &outcome.json()["variants"];
    assert_has(variants[0]["longest"]["replay"].as_str().unwrap(), "chutes --set players=2 --random");
    assert_has(variants[1]["longest"]["replay"].as_str().unwrap(), "estates --set players=2 --set fine=0 --random");
}

#[test]
fn mistakes_are_refused_before_play() {
    for (arguments, message) in [
        ("--sweep toll_per_rund=1,2", "toll_per_round"),
        ("--sweep fine=5,-1", "`--sweep` plays this as `fine=-1`"),
        ("--sweep fine=1..1000", "at most 100 values"),
        ("--sweep fine=1..x", "`1..x` is no range"),
        ("--sweep fine=1,2 --set fine=3", "both `--set` and `--sweep`"),
        ("--vs chutes --set fien=3", "fine"),
        ("--vs missing.toml", "missing.toml"),
    ] {
        assert_has(&folder().run(&format!("simulate estates --games 1000000000000 {arguments}")).refused(), message);
    }
}
