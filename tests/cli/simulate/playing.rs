//! Seeds, replays, and games that don't finish.

use serde_json::Value as Json;

use super::{json, json_in, number};
use crate::harness::{Folder, Outcome, assert_has, folder, read, with_rules};

/// Prints its number of turns. One throw in `odds` is an error.
const FRAGILE: &str = r#"
[params]
players = 2
odds = 1000000

[state.game]
slip = 0
throw = 0

[rules.throw]
on = "turn"
do = "game.slip = random(1..odds); game.throw = random(1..6)"

[rules.count]
on = "end"
print = "{turns}"

[endings.broken]
on = "turn"
when = "game.slip == 1"
error = "the board tipped over"

[endings.lucky]
on = "turn"
when = "game.throw == 6"
winners = "player"
"#;

fn replay(folder: &Folder, example: &Json) -> Outcome {
    folder.run(example["replay"].as_str().unwrap().strip_prefix("houserules ").unwrap())
}

#[test]
fn json_is_the_same_with_any_number_of_jobs() {
    for game in ["estates --games 3000", "eggy --games 60", "chutes --games 900 --max-steps 500 --sweep players=2,3"] {
        let [one, two, seven] =
            [1, 2, 7].map(|jobs| folder().run(&format!("simulate {game} --json --jobs {jobs}")).status(0));
        assert_eq!(one, two);
        assert_eq!(one, seven);
    }
}

#[test]
fn another_seed_gives_other_games() {
    assert_ne!(json("chutes --games 100")["squares"], json("chutes --games 100 --seed 1")["squares"]);
}

#[test]
fn the_shortest_and_the_longest_game_replay_exactly() {
    let folder = with_rules(FRAGILE);
    let report = json_in(&folder, "game.toml --games 500 --seed 9 --set players=3");
    for (example, end) in [("shortest", "min"), ("longest", "max")] {
        assert_eq!(report[example]["turns"], report["turns"][end]);
        let output = replay(&folder, &report[example]).status(0).stdout;
        assert_eq!(output.lines().next().unwrap(), report["turns"][end].to_string());
    }
}

#[test]
fn an_input_keeps_its_set_up_but_not_its_dice() {
    let folder = folder()
        .file("game.in", "NNNNNNNP\n".repeat(8) + "1 2 3 4\n1\n8\n")
        .file("mine.toml", "extends = 'estates'\n[rules.count]\non = 'end'\nprint = 'turns: {turns}'");
    let report = json_in(&folder, "mine.toml game.in --games 200 --set fine=100");
    assert_eq!(report["squares"][7]["tile"], "penalty");
    assert_eq!(report["rules"]["tiles.estate.rules.buy"], 0);
    assert!(number(&report["turns"]["min"]) < number(&report["turns"]["max"]));
    assert_has(&replay(&folder, &report["longest"]).status(0).stdout, &format!("turns: {}\n", report["turns"]["max"]));
}

#[test]
fn a_replay_command_is_quoted_for_the_shell() {
    let folder = folder().file("Ann's game.in", read("inputs/estates/sample-1.in"));
    let arguments =
        ["simulate", "estates", "Ann's game.in", "--games", "1", "--set", "fine = 9", "--max-steps", "999999"];
    assert_has(
        &folder.run_with(&arguments).ok(),
        r"houserules run estates 'Ann'\''s game.in' --set 'fine = 9' --max-steps 999999 --random --seed 0 --game 1 --trace",
    );
}

#[test]
fn unfinished_games_are_counted_named_and_no_draws() {
    let folder = with_rules(FRAGILE);
    let outcome = folder.run("simulate game.toml --games 1000 --set odds=20 --json").status(0);
    let report = outcome.json();
    let unfinished = number(&report["unfinished"]);
    assert!((180.0..300.0).contains(&unfinished), "24 in 100 are expected, not {unfinished} in 1000");
    assert_eq!((number(&report["games"]), number(&report["draws"])), (1000.0, 0.0));
    let won = number(&report["seats"][0]["win_rate"]) + number(&report["seats"][1]["win_rate"]);
    assert_eq!((won * 1000.0).round() + unfinished, 1000.0);

    let first = &report["unfinished_games"][0];
    assert_has(&outcome.stderr, &format!("warning: {unfinished} of 1,000 games are unfinished"));
    assert_has(&outcome.stderr, &format!("warning: game {}: the board tipped over", first["game"]));
    assert_has(&replay(&folder, first).refused(), "the board tipped over");
}

#[test]
fn an_endless_game_is_said_to_be_one() {
    let folder = with_rules("params.players = 2\n[endings.never]\nwhen = 'round < 0'");
    let outcome = folder.run("simulate game.toml --games 20 --max-steps 1000 --html page.html").status(0);
    assert!(outcome.stdout.starts_with("no game finished; in game 1, the game did not end within"), "{outcome:?}");
    assert_has(&outcome.stdout, "Unfinished: games 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 10 more");
    assert_has(&folder.read("page.html"), "no game finished");
    assert_eq!(json_in(&folder, "game.toml --games 20 --max-steps 1000")["turns"]["mean"], Json::Null);
}

#[test]
fn a_set_up_that_always_fails_is_refused() {
    let error = folder().run("simulate mafia --set players=2 --set mafia=3").refused();
    assert_has(&error, "the set-up fails in every game");
}

#[cfg(unix)]
#[test]
fn ctrl_c_reports_the_games_played_so_far() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process};

    // Its warning tells that the handler is in place.
    let folder =
        folder().file("mine.toml", "extends = 'estates'\n[rules.move]\non = 'turn'\ndo = 'walk(player, roll(number))'");
    let mut child = Command::new(env!("CARGO_BIN_EXE_houserules"))
        .args(["simulate", "--games", "1000000000000", "--json"])
        .arg(folder.path("mine.toml"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_has(&messages.next().unwrap().unwrap(), "warning");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(messages.any(|line| line.unwrap().contains("interrupted")));
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["interrupted"], true);
    let ended = number(&report["endings"]["last_standing"]) + number(&report["endings"]["time_up"]);
    assert_eq!(ended, number(&report["games"]));
}
