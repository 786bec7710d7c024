//! `[measures]` and `--measure`

use serde_json::{Value as Json, json};

use super::{json_in, number};
use crate::harness::{Folder, assert_has, folder, with_rules};

/// Nothing is left to chance: each of three rounds pays every player their seat, and seat 3 wins.
pub const WAGES: &str = r#"
params = { players = 3, last = 3 }
state.player.cash = 0
rules.pay = { on = "turn", do = "player.cash += player.seat" }
endings.over = { on = "round_end", when = "round == last", winners = "most(p in players: p.cash)" }
[measures]
"#;

fn measured(measures: &str, arguments: &str) -> Json {
    json_in(&with_rules(&format!("{WAGES}{measures}")), &format!("game.toml {arguments}"))["measures"].take()
}

fn groups(measure: &Json) -> Json {
    measure["groups"].as_array().unwrap().iter().map(|group| json!([group["name"], group["mean"]])).collect()
}

#[test]
fn each_form_of_measure_has_its_exact_figures() {
    let all = measured(
        r#"total = "sum(p in players: p.cash)"
        cash = { for = "player in players", is = "player.cash", by = "player.seat" }
        lead = { on = "round_end", is = "max(p in living: p.cash)", by = "round" }
        wins = { for = "p in players", when = "p.seat > 1", is = "p in winners", by = "p.cash > 6" }
        never = { when = "round > 9", is = 1 }"#,
        "--games 10",
    );
    assert_eq!(all["total"]["ci"], json!([18.0, 18.0]));
    assert_eq!(all["total"]["histogram"], json!([{ "from": 18, "to": 18, "count": 10 }]));
    assert_eq!(["count", "mean", "min", "max"].map(|key| number(&all["cash"][key])), [30.0, 6.0, 3.0, 9.0]);
    assert!((number(&all["cash"]["sd"]) - (180.0_f64 / 29.0).sqrt()).abs() < 1e-12);
    assert_eq!(groups(&all["cash"]), json!([["1", 3.0], ["2", 6.0], ["3", 9.0]]));
    assert_eq!(groups(&all["lead"]), json!([["1", 3.0], ["2", 6.0], ["3", 9.0]]));
    assert_eq!(groups(&all["wins"]), json!([["false", 0.0], ["true", 1.0]]));
    assert_eq!([&all["never"]["count"], &all["never"]["mean"]], [&json!(0), &Json::Null]);
}

fn with_measures_on_every_event(game: &str) -> Folder {
    let events = ["setup", "round_start", "turn", "missed_turn", "enter", "land", "eliminated", "round_end", "end"];
    let measures =
        events.map(|event| format!("at_{event} = {{ on = '{event}', is = 'count(living)', by = 'round % 2' }}\n"));
    with_rules(&format!(
        "extends = '{game}'\n[measures]\nrisky = {{ on = 'turn', is = '9 / (player.square - 7)' }}\n{}",
        measures.concat()
    ))
}

#[test]
fn measures_change_no_game_and_depend_on_neither_engine_nor_threads() {
    for (game, steps) in [("estates", 700), ("chutes", 230)] {
        let folder = with_measures_on_every_event(game);
        let play = |arguments: &str| json_in(&folder, &format!("{arguments} --games 150 --max-steps {steps}"));
        let (plain, measured) = (play(game), play("game.toml --engine interpreter --jobs 1"));
        assert!((1..150).contains(&plain["unfinished"].as_u64().unwrap()), "{game}: {}", plain["unfinished"]);
        for key in ["seats", "turns", "rounds", "unfinished", "rules", "squares"] {
            assert_eq!(plain[key], measured[key], "{game}: {key}");
        }
        assert_eq!(measured, play("game.toml --engine native --jobs 3"));
        assert!(number(&measured["measures"]["risky"]["failures"]) > 0.0);
    }
}

#[test]
fn every_square_of_a_walk_is_measured_though_no_rule_is_on_it() {
    let rules = "params.players = 1\nboard.squares = 20\nrules.go = { on = 'turn', do = 'walk(player, 3)' }\n\
                 endings.over = { on = 'round_end', when = 'round == 2' }\n\
                 measures.passed = { on = 'enter', is = 'square' }\nmeasures.stops = { on = 'land', is = 'square' }";
    let all = &json_in(&with_rules(rules), "game.toml --games 1")["measures"];
    assert_eq!(["count", "min", "max"].map(|key| number(&all["passed"][key])), [6.0, 2.0, 7.0]);
    assert_eq!(["count", "mean"].map(|key| number(&all["stops"][key])), [2.0, 5.5]);
}

#[test]
fn a_failing_measure_is_reported_and_spoils_nothing() {
    for (expression, cause) in [
        ("1 / (round - 3)", "division by zero"),
        ("9223372036854775807 + round", "overflow"),
        ("first(p in players if p.cash > 99).cash", "this list is empty"),
        ("(if round > 1 { nobody } else { players[1] }).cash", "`nobody` has no `cash`"),
        ("players[round + 1].cash", "there is no seat 4"),
    ] {
        let folder = with_rules(&format!("{WAGES}fine = 'round'\nbad = '{expression}'"));
        let outcome = folder.run("simulate game.toml --games 4 --json").status(0);
        assert_has(&outcome.stderr, &format!("`bad` failed in 4 of 4 games: {cause}"));
        assert_has(&outcome.stderr, "--game 1 --trace");
        let report = outcome.json();
        assert_eq!(json!([report["unfinished"], report["measures"]["bad"]["count"]]), json!([0, 0]));
        assert_eq!(report["measures"]["fine"]["mean"], 3.0);
    }
}

#[test]
fn the_largest_numbers_are_measured_exactly() {
    let all = measured("huge = { for = 'p in players', is = '9223372036854775807 - p.cash' }", "--games 10");
    assert_eq!(all["huge"]["max"], i64::MAX - 3);
    assert!((number(&all["huge"]["sd"]) - (180.0_f64 / 29.0).sqrt()).abs() < 1e-12);
}

#[test]
fn a_measure_keeps_to_its_steps_and_its_groups() {
    let all = measured(
        "within = 'sum(n in 1..4999990: 1)'\nbeyond = 'sum(n in 1..5000000: 1)'\n\
         full = { for = 'n in 1..1000', is = 'n', by = 'n' }\nover = { for = 'n in 1..1001', is = 'n', by = '-n' }",
        "--games 1 --engine native",
    );
    assert_eq!(all["within"]["mean"], 4_999_990.0);
    assert_has(all["beyond"]["first_failure"]["cause"].as_str().unwrap(), "limit of 5000000 steps");
    assert_eq!(json!([all["full"]["ungrouped"], all["over"]["ungrouped"], all["over"]["min"]]), json!([0, 1, 1]));
    assert_eq!(all["over"]["groups"][999]["name"], "-2");
}

#[test]
fn a_measure_can_only_read() {
    for (measure, message) in [
        ("x=random(1..6)", "draws chance"),
        ("x=roll(number)", "uses up a roll"),
        ("x=peek(number)", "cannot draw"),
        ("x=buy(players[1], board[3])", "buy"),
        ("x=living", "expected a number or a condition"),
        ("x=cuont(living)", "did you mean `count`"),
        ("round==3", "doesn't start with a name"),
    ] {
        assert_has(&folder().run_with(&["simulate", "estates", "--measure", measure]).refused(), message);
    }
}

#[test]
fn measures_are_in_every_form_of_the_report() {
    let folder = with_rules(&format!("{WAGES}debt = {{ for = 'p in players', is = '-p.cash', by = 'p' }}"));
    let run = |more: &str| folder.run(&format!("simulate game.toml --games 40 --measure long=round>3 {more}")).ok();
    assert_has(&run(""), "Measure debt by p");
    assert_has(&run("--csv"), "game.toml,measure_groups,debt[2],,-6.0,");
    assert_has(&run("--sweep last=3,4 --html page.html"), "debt (-6.00 to -8.00)");
    assert_has(&folder.read("page.html"), "Measure long by last");
    assert!(!folder.read("page.html").contains("NaN"));
    let table = run("--sweep last=1..5");
    assert!(table.lines().any(|line| line.split_whitespace().eq(["4", "-8.00*", "100.0%*"])), "{table}");
}

#[test]
fn the_lead_part_follows_the_score() {
    // Seat 1 starts 4 ahead of seat 3, ties with it after round 2, and ends 6 behind.
    let rules = format!(
        "extends = 'parts/lead'\nfunctions.score = {{ of = 'player', is = 'player.cash + if player.seat == 1 {{ 4 }} else {{ 0 }}' }}\n{WAGES}"
    );
    for (early, wins) in [(1, 0.0), (3, 1.0)] {
        let all =
            &json_in(&with_rules(&rules), &format!("game.toml --set last=5 --set early_round={early}"))["measures"];
        assert_eq!(
            ["early_leader_wins", "lead_changes", "margin"].map(|name| number(&all[name]["mean"])),
            [wins, 1.0, 5.0]
        );
    }
}

#[test]
fn a_measure_is_taken_on_the_events_that_an_ending_cuts_short() {
    let rules = r#"
        params.players = 1
        state.game.n = 0
        events.dive = "depth: int, path: list of int"
        choices.go = { options = "1..2", usual = "1" }
        rules.play = { on = "turn", do = "game.n += 1; let way = go(player); dive(1, [10])" }
        rules.deeper = { on = "dive", when = "depth < 3", do = "dive(depth + 1, [10 * (depth + 1), 0])" }
        endings.over = { on = "dive", when = "game.n == 2", winners = "players" }
        [measures]
        n = { on = "turn", is = "game.n" }
        dive = { on = "dive", is = "path[1] + count(path)", by = "depth" }"#;
    for flags in ["--engine interpreter", "--engine native", "--agent random", "--agent best"] {
        let all = &json_in(&with_rules(rules), &format!("game.toml --games 10 {flags}"))["measures"];
        assert_eq!([&all["n"]["count"], &all["n"]["mean"]], [&json!(20), &json!(1.5)], "{flags}");
        assert_eq!(all["dive"]["count"], 60);
        assert_eq!(groups(&all["dive"]), json!([["1", 11.0], ["2", 22.0], ["3", 32.0]]));
    }
}
