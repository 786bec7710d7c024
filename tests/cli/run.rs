//! `run`: streams, the trace, and chance.

use std::process::{Command, Stdio};

use crate::harness::{assert_has, folder, read, with_rules};

#[test]
fn no_input_or_a_dash_is_standard_input() {
    for command in ["run estates", "run estates -"] {
        assert_eq!(
            folder().stdin(read("inputs/estates/sample-2.in")).run(command).ok(),
            read("inputs/estates/sample-2.ans")
        );
    }
}

#[test]
fn an_error_in_a_later_game_leaves_standard_output_empty() {
    let message = folder().stdin("1 0  2 1 100 0 0 0  2 0 0 0  0").run("run chutes").refused();
    assert_has(&message, "game 2: the throws ran out");
    assert_has(&message, "<stdin>:1:21");
}

#[test]
fn json_has_the_output_and_the_trace_has_the_changes() {
    let outcome = folder().stdin(read("inputs/estates/sample-2.in")).run("run estates --json --trace").status(0);
    assert_eq!(outcome.json()["format"], 1);
    assert_eq!(outcome.json()["output"], read("inputs/estates/sample-2.ans"));
    let events: Vec<serde_json::Value> =
        outcome.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let payment = events.iter().find(|event| event["rule"] == "rules.pay").unwrap();
    assert_eq!(payment["changes"], serde_json::json!([{ "state": "player.cash", "of": [3], "from": 300, "to": 200 }]));
}

#[test]
fn a_seed_repeats_and_another_differs() {
    let story = |seed| folder().run(&format!("run chutes --random --trace --seed {seed}")).status(0).stderr;
    assert_eq!(story(1), story(1));
    assert_ne!(story(1), story(2));
}

#[test]
fn a_story_that_peeks_does_not_change_the_game() {
    let rules = with_rules(
        "extends = 'estates'\ndice.omen.sides = 6\n[rules.omen]\non = 'round_start'\nsay = 'The omen is {peek(omen)}'",
    );
    assert_eq!(rules.run("run game.toml --random --trace").stdout, folder().run("run estates --random").ok());
}

#[test]
fn a_game_without_a_set_up_asks_for_an_input() {
    assert_has(&with_rules("input.fields.players = {}").run("run game.toml --random").refused(), "needs an input");
}

#[test]
fn a_game_without_a_format_refuses_an_input() {
    assert_has(&folder().file("x.in", "1 2 3").run("run pig x.in").refused(), "takes no input");
}

#[test]
fn an_error_among_json_lines_is_a_json_line() {
    let folder = folder()
        .file("bad.in", "?")
        .file("broken.toml", "extends = 'pig'\nparams.goal = ")
        .file("warned.toml", "extends = 'estates'\nrules.move = { on = 'turn', do = 'walk(player, roll(number))' }");
    for (command, severity, file) in [
        ("run pig --random --max-steps 20", "error", None),
        ("run estates bad.in", "error", Some("bad.in")),
        ("run broken.toml", "error", Some("broken.toml")),
        ("run estates absent.in", "error", None),
        ("test pig --only absent", "error", None),
        ("test warned.toml --only absent", "warning", Some("warned.toml")),
    ] {
        let stderr = folder.run(&format!("{command} --json --trace")).refused();
        let lines: Vec<serde_json::Value> =
            stderr.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
        let message = lines.iter().find(|line| line["severity"] == severity).expect(command);
        assert!(file.is_none_or(|file| message["file"] == file), "{message}");
        assert_eq!(lines.last().unwrap()["severity"], "error");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for arguments in [&["schema"][..], &["completions", "bash"], &["explain", "eggy"], &["run", "pig"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Command::new(env!("CARGO_BIN_EXE_houserules"))
            .args(arguments)
            .stdin(Stdio::null())
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn a_closed_pipe_leaves_a_bad_verdict_standing() {
    let folder = folder()
        .file("lint.toml", "extends = 'pig'\nrules.x = { on = 'no_such_event', do = '' }")
        .file("test.toml", "extends = 'pig'\ntests.wrong.output = 'never'")
        .file("bad.in", "?");
    for command in ["lint lint.toml", "test test.toml", "check estates bad.in"] {
        for format in ["", "--json"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let output = Command::new(env!("CARGO_BIN_EXE_houserules"))
                .args(command.split(' ').chain(format.split_whitespace()))
                .current_dir(folder.path(""))
                .stdout(writer)
                .output()
                .unwrap();
            assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()), "{command} {format}");
        }
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let of_rules = with_rules("extends = 'estates'\ngame.title = \"\\u001b[2J\"").run("explain game.toml").refused();
    let of_input = folder().stdin("\u{1b}[2J\u{9b}").run("run chutes").refused();
    assert_has(&of_rules, "U+001B");
    assert!(!(of_rules + &of_input).contains(['\u{1b}', '\u{9b}']));
}
