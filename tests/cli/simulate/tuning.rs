//! Settings inside a parameter, grids of sweeps, and `tune`

use serde_json::json;

use super::{COIN, json_in, number};
use crate::harness::{assert_has, folder, with_rules};

const NESTED: &str = r#"
params = { players = 2, extra = [1, 2], links = [{ from = 1, to = 5 }, { from = 2, to = 7 }] }
endings.over.on = "round_end"
measures.code = "100 * extra[1] + 10 * extra[2] + links[2].to"
"#;

#[test]
fn a_setting_reaches_inside_a_parameter() {
    let code = |settings| {
        json_in(&with_rules(NESTED), &format!("game.toml --games 1 {settings}"))["measures"]["code"]["min"].take()
    };
    assert_eq!(code("--set extra[2]=5 --set links[2].to=9 --set extra[1]=3"), 359);
    assert_eq!(code("--set extra=[7,8] --set extra[2]=0 --set links[2]={from=1,to=1}"), 701);
    for (setting, message) in [
        ("extra[3]=1", "`extra` has 2 items, so there is no item 3"),
        ("extra[0]=1", "counted from 1"),
        ("links[1].ot=1", "`links[1]` has no field `ot`"),
        ("players[1]=1", "`players` is no list"),
        ("extra[1=1", "names no item or field"),
        ("extar[1]=1", "did you mean `extra`"),
        ("extra[1]=true", "number"),
    ] {
        assert_has(&with_rules(NESTED).run(&format!("simulate game.toml --set {setting}")).refused(), message);
    }
}

#[test]
fn several_sweeps_make_a_grid() {
    let folder = with_rules(NESTED);
    let report = json_in(&folder, "game.toml --games 1 --sweep extra[1]=3,4 --sweep links[2].to=1..3");
    let variants = report["variants"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(variants.iter().map(|one| &one["measures"]["code"]["min"])),
        [321, 322, 323, 421, 422, 423].map(|code| json!(code)).each_ref()
    );
    assert_eq!(variants[4]["variant"], "extra[1]=4 links[2].to=2");
    assert!(report.get("sweep").is_none());
    assert_eq!(report["sweeps"][1], json!({ "parameter": "links[2].to", "values": ["1", "2", "3"] }));
    let grid = |more: &str| folder.run(&format!("simulate game.toml --games 1 --sweep extra[1]=1..20 --sweep {more}"));
    assert_has(&grid("extra[2]=1..20").ok(), "400 variants");
    assert_has(&grid("extra[2]=1..21").refused(), "more than 400 combinations");
    assert_has(&grid("extra[1]=1,2").refused(), "twice");
}

#[test]
fn tune_makes_seats_fair_and_checks_that_on_fresh_seeds() {
    let folder = with_rules(COIN);
    let arguments = "--set edge=90 --vary players=2..2 --goal fair --budget 1000";
    assert_has(&folder.run(&format!("tune game.toml {arguments}")).ok(), "The goal fair was not reached");

    let folder = folder.file("tilted.toml", "extends = 'game.toml'\nparams.edge = 80");
    let command = "tune tilted.toml --vary edge=10..90:10 --goal fair --budget 200000 --json";
    let found = folder.run(&format!("{command} --write fair.toml")).status(0).json();
    assert_eq!(json!([found["start"], found["best"], found["reached"]]), json!([{ "edge": 80 }, { "edge": 50 }, true]));
    assert!((number(&found["start_check"]["seats"][0]["win_rate"]) - 0.8).abs() < 0.02);
    assert!(number(&found["games"]) + 2.0 * number(&found["check"]["games"]) <= 200_000.0);
    let again = json_in(&folder, &format!("fair.toml --games 20000 --seed {}", found["check"]["seed"]));
    assert_eq!(again["seats"], found["check"]["seats"]);
    assert_eq!(found, folder.run(&format!("{command} --jobs 1")).status(0).json());
}

#[test]
fn tune_meets_a_value_before_it_seeks_an_extreme() {
    let best = |goals: &str| {
        let arguments = format!(
            "--vary extra[1]=0..4 --vary extra[2]=0..4 --measure both=extra[1]+extra[2] --budget 50000 {goals}"
        );
        let found = with_rules(NESTED).run(&format!("tune game.toml {arguments} --json")).status(0).json();
        json!([found["best"]["extra[1]"], found["best"]["extra[2]"], found["reached"]])
    };
    assert_eq!(best("--goal max:code"), json!([4, 4, true]));
    assert_eq!(best("--goal both=5 --goal min:code"), json!([1, 4, true]));
    assert_eq!(best("--goal both=20"), json!([4, 4, false]));
}

#[test]
fn tune_passes_over_values_that_the_rules_refuse() {
    let outcome = with_rules(NESTED).run("tune game.toml --vary players=-1..3 --goal turns=3 --budget 10000").status(0);
    assert_has(&outcome.stdout, "The goal was reached with players=3");
    // Two values, in each of five stages.
    assert_has(&outcome.stderr, "the rules refused the values of 10 trials");
}

#[test]
fn tune_refuses_mistakes_before_it_plays() {
    for (arguments, message) in [
        ("--vary fien=1..9 --goal fair", "did you mean `fine`"),
        ("--vary fine=9..1 --goal fair", "from low to high"),
        ("--vary delay_uses_number=0..1 --goal fair", "needs a number"),
        ("--vary fine=1..9 --set fine=2 --goal fair", "both `--set` and `--vary`"),
        ("--vary fine=1..9 --goal max:trns", "did you mean `turns`"),
        ("--vary fine=1..9 --goal even", "a goal is `fair`"),
        ("--vary fine=1..9 --measure long=round>9 --goal long=50", "`long` is a rate"),
        ("--vary fine=1..9 --goal fair --write best.txt", "ends in `.toml`"),
        ("--vary fine=1..9 --goal fair --budget 99", "100"),
    ] {
        assert_has(&folder().run(&format!("tune estates {arguments}")).refused(), message);
    }
    assert_has(
        &with_rules(COIN).run("tune game.toml --vary edge=1..9 --goal fair --budget 100").ok(),
        "10 fresh games",
    );
}
