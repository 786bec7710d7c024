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

/// The shares of X, Z and Y in the forecast of a record.
fn forecast(record: &str, options: &str) -> [f64; 3] {
    let report = folder().stdin(record).run(&format!("run eggy --json {options}")).status(0).json();
    ["X", "Z", "Y"].map(|camp| report["forecasts"][0]["shares"][camp].as_f64().unwrap())
}

/// The seats of a record, with only `out` eliminated, and by nobody's knockdown.
fn with_seats_out(record: &str, out: &[usize]) -> String {
    let seats = record.lines().skip(1).take(10).map(|line| format!("{} 0\n", line.rsplit_once(' ').unwrap().0));
    let out: Vec<String> = out.iter().map(usize::to_string).collect();
    format!("{} {}\n{}{}\n", &record[..2], out.len(), seats.collect::<String>(), out.join(" "))
}

const OPEN_RECORDS: [&str; 3] =
    ["tests/inputs/one-out.in", "inputs/eggy/open-good-ahead.in", "inputs/eggy/open-bad-ahead.in"];

#[test]
fn every_rule_and_ending_has_a_scenario_that_fails_without_it() {
    assert_has(&folder().run("test eggy --coverage=rules").status(0).stdout, " 0 rules untested");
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
        let traced = |flags| with_record(record).run(&format!("run eggy --trace --set playouts=51 {flags}")).status(0);
        assert_eq!(traced("").stdout, output);
        assert_has(traced("--json").stderr.lines().find(|line| line.contains("The game is over")).unwrap(), ending);
    }
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn the_forecast_agrees_with_simulate_whatever_the_seed() {
    for record in OPEN_RECORDS.map(read) {
        let report = folder().file("record.in", &record).run("simulate eggy record.in --json --games 1200").json();
        for seed in 1..=4 {
            let shares = forecast(&record, &format!("--seed {seed} --set playouts=300"));
            for (camp, found) in ["X", "Z", "Y"].into_iter().zip(shares) {
                let expected = share(&report, camp);
                let error = (expected.max(0.01) * (1.0 - expected) * (1.0 / 300.0 + 1.0 / 1200.0)).sqrt();
                assert!(
                    (found - expected).abs() < 3.5 * error,
                    "{camp}, seed {seed}: {found} for {expected}\n{record}"
                );
            }
        }
    }
}

#[test]
fn the_good_share_falls_with_each_two_good_players_and_rises_without_a_bad_one() {
    for record in OPEN_RECORDS.map(read) {
        let seats_of = |camp| -> Vec<usize> {
            record.lines().enumerate().filter(|(_, line)| line.starts_with(camp)).map(|(seat, _)| seat).collect()
        };
        let (good, bad) = (seats_of("X "), seats_of("Z "));
        let shares = [&bad[..1], &[], &good[..2], &good[..4]]
            .map(|out| forecast(&with_seats_out(&record, out), "--set playouts=400")[0]);
        assert!(shares.is_sorted_by(|more, less| more > less), "{shares:?}\n{record}");
    }
}

#[test]
fn a_fool_who_must_have_been_knocked_down_has_not_won() {
    assert_eq!(forecast(&read("tests/inputs/fool-knocked-down.in"), "--set playouts=51")[2], 0.0);
}

#[test]
fn a_variant_can_read_and_set_the_first_goal() {
    let rules = r#"
        extends = "eggy"
        params.playouts = 1
        rules.read = { on = "setup", do = "for p in players { p.speed = 1 + distance(p.square, p.goal) }" }
        rules.set = { on = "setup", do = "players[2].goal = hall" }
        roles.sheriff.state.goal = "board['AB']"
        rules.show = { on = "opening", print = "{players[2].goal.name} {players[3].goal.name} {players[4].goal.tile}" }
    "#;
    let outcome = with_rules(rules).stdin(read("tests/inputs/one-out.in")).run("run game.toml").status(0);
    assert!(outcome.stdout.starts_with("DT AB task\n"), "{}", outcome.stdout);
}

#[test]
fn a_variant_can_remove_any_role_but_the_two_that_bad_players_spare() {
    let report = simulate("--games 1");
    for role in
        report["roles"].as_object().unwrap().keys().filter(|role| !["coward", "invincible"].contains(&role.as_str()))
    {
        with_rules(&format!("extends = 'eggy'\nroles.{role}.remove = true")).run("run game.toml --random").status(0);
    }
}

/// The count for the Assassin is an upper bound, as it includes a Hunter's shot at him.
const OWN_GOALS: &str = r#"
extends = "eggy"

[roles.assassin.rules.own_goal]
on = "eliminated"
when = "game.meeting and is_free(player) and not player.voted_out"
say = "by his own guess"

[roles.bomber.rules.own_goal]
on = "attacked"
when = "game.firework_is_bursting"
say = "by his own firework"
"#;

#[test]
fn no_role_eliminates_itself_in_more_than_a_third_of_its_games() {
    let rates = |options: &str| {
        let report = with_rules(OWN_GOALS).run(&format!("simulate game.toml --json {options}")).status(0).json();
        [("assassin", "own_goal"), ("sheriff", "backfire"), ("bomber", "own_goal")].map(|(role, rule)| {
            let times = report["rules"][format!("roles.{role}.rules.{rule}")].as_f64().unwrap();
            times / report["roles"][role]["of"].as_f64().unwrap()
        })
    };
    let usual = rates("--games 1000");
    assert!(usual.iter().all(|rate| *rate <= 1.0 / 3.0), "{usual:?}");
    let reckless = rates("--games 200 --set assassin_guesses_blind=true");
    assert!(reckless[0] > 0.5, "{reckless:?}");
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
