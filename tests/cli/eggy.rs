//! `eggy`: its scenarios, its balance, its forecast, and what a player may know.

use serde_json::Value;

use crate::harness::{Folder, assert_has, folder, read, with_rules};

fn simulate(options: &str) -> Value {
    folder().run(&format!("simulate eggy --json --seed 1 {options}")).status(0).json()
}

fn share(report: &Value, camp: &str) -> f64 {
    report["camps"][camp]["win_rate"].as_f64().unwrap()
}

/// The names in one of the report's tables whose count is 0.
fn never(counts: &Value) -> Vec<&str> {
    counts.as_object().unwrap().iter().filter(|(_, count)| **count == 0).map(|(name, _)| name.as_str()).collect()
}

fn with_record(name: &str) -> Folder {
    folder().stdin(read(&format!("inputs/eggy/{name}.in")))
}

#[test]
fn every_rule_and_ending_has_a_scenario_that_fails_without_it() {
    assert_has(&folder().run("test eggy --coverage").status(0).stdout, " 0 rules untested");
}

#[test]
fn the_camps_are_balanced_and_every_way_to_win_occurs() {
    let report = simulate("--games 2000");
    assert_eq!(report["unfinished"], 0);
    for (camp, range) in [("X", 0.3..0.6), ("Z", 0.3..0.6), ("Y", 0.05..0.25)] {
        assert!(range.contains(&share(&report, camp)), "{}", report["camps"]);
    }
    assert_eq!(report["endings"].as_object().unwrap().len(), 11);
    assert_eq!(never(&report["endings"]), [""; 0]);
}

#[test]
fn every_rule_of_every_role_fires() {
    // A Hunter's shot comes in one dealt game of a thousand, so a table of Hunters is played as well.
    let hunters = format!("MH 0\nZ QX DT 0\nZ KG DT 0\nZ SH DT 0\nY SD DT 0\n{}", "X LM DT 0\n".repeat(6));
    let hunted =
        folder().file("hunters.in", hunters).run("simulate eggy hunters.in --json --games 2000").status(0).json();
    let dealt = simulate("--games 1000");
    let mut idle = never(&dealt["rules"]);
    idle.retain(|rule| hunted["rules"][rule] == 0);
    assert!(idle.contains(&"rules.replay"), "nobody was eliminated in a record, and the reports should show that");
    idle.retain(|rule| rule.starts_with("roles."));
    assert_eq!(idle, [""; 0]);
}

#[test]
fn a_third_bad_player_raises_their_share() {
    let [two, three] = ["--games 300", "--games 300 --set bad=3"].map(|options| share(&simulate(options), "Z"));
    assert!(three > two + 0.15, "{two} and {three}");
}

#[test]
fn the_forecast_shows_three_shares_and_is_the_same_with_any_jobs() {
    let [one, three] = [1, 3].map(|jobs| with_record("open-good-ahead").run(&format!("run eggy --jobs {jobs}")));
    assert_eq!(one, three);
    assert_eq!(one.stdout, "X\n");
    assert_eq!(one.stderr.lines().count(), 1);
    let percent = |camp: &str| -> f64 {
        let (_, after) = one.stderr.rsplit_once(&format!(" {camp} ")).unwrap();
        after.split_once('%').unwrap().0.parse().unwrap()
    };
    assert!((percent("X") + percent("Z") + percent("Y") - 100.0).abs() < 0.2, "{}", one.stderr);
    assert!(percent("X") > percent("Z").max(percent("Y")));
}

#[test]
fn the_forecast_tells_a_playout_that_the_predicted_camp_won() {
    for (record, output, ending) in [("open-good-ahead", "X\n", "camps.good."), ("open-bad-ahead", "Z\n", "camps.bad.")]
    {
        let outcome = with_record(record).run("run eggy --trace --set playouts=51").status(0);
        assert_eq!(outcome.stdout, output);
        assert_has(outcome.stderr.lines().find(|line| line.contains("The game is over")).unwrap(), ending);
    }
}

#[test]
fn a_decided_record_needs_no_forecast() {
    assert_eq!(with_record("bad-1").run("run eggy").ok(), "Z\n");
}

/// Seat 1 plays and votes alone, and nothing tells it anyone's camp: no exile, no reading, no backfire.
const ALONE: &str = r#"
extends = "eggy"
game.player_name = "seat {player.seat}"
params = { time_limit = 100, sincere_delay = 1000 }
phases.turn.for = "player in [players[1]]"
phases.testify.for = "player in [players[1]]"
phases.vote.for = "player in [players[1]]"
roles.sheriff.rules.backfire.remove = true
rules.tally.remove = true
rules.hunch = { on = "setup", do = "for p in players if p.seat <= 3 { suspect(players[1], p, 1) }" }
rules.regular_meeting = { on = "round_start", when = "round % 4 == 0", do = "game.meeting = true" }
"#;

const PEEK: &str = r#"
[rules.peek]
on = "vote"
before = "camps"
pick = "p in living if p.camp == 'bad'"
do = "ballot(player, p, 1)"
"#;

/// All that seat 1 does, before and after a good and a bad role change seats.
fn choices_with_roles_swapped(rules: &str, role: &str) -> [Vec<String>; 2] {
    [["X LM", "Z QX"], ["Z QX", "X LM"]].map(|[second, third]| {
        let others = "X LM AB 0\n".repeat(6);
        let input = format!("MH 0\nX {role} DT 0\n{second} DT 0\n{third} DT 0\nZ XJ AB 0\n{others}");
        let story =
            with_rules(rules).file("record.in", input).run("run game.toml record.in --random --trace").status(0);
        let choices: Vec<_> = story.stderr.lines().filter(|line| line.starts_with("  seat 1 ")).collect();
        assert!(choices.iter().any(|line| line.contains("votes for")), "{}", story.stderr);
        choices.into_iter().map(str::to_owned).collect()
    })
}

#[test]
fn swapping_two_hidden_roles_changes_no_choice_of_a_good_player() {
    for role in ["WD", "DX", "ZF", "GY", "ZZ", "CZ", "ZX", "JX", "XC", "LM", "XY", "TG"] {
        let [before, after] = choices_with_roles_swapped(ALONE, role);
        assert_eq!(before, after, "{role}");
    }
}

#[test]
fn swapping_two_hidden_roles_changes_the_choices_of_a_player_who_peeks() {
    let [before, after] = choices_with_roles_swapped(&format!("{ALONE}{PEEK}sees_all = true"), "CZ");
    assert_ne!(before, after);
}

#[test]
fn a_choice_that_reads_a_hidden_camp_is_refused() {
    assert_has(&with_rules(&format!("{ALONE}{PEEK}")).run("run game.toml --random").refused(), "`camp` is secret");
}
