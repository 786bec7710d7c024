//! An unfinished game is never lost.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;

use crate::harness::{Folder, STATE, assert_has, folder, read, with_rules};

const RULES: &str = "params.players = 1\nchoices.go = {}\nrules.r = { on = 'turn', do = 'go(player)' }\n\
    endings.done = { on = 'turn', when = 'round == 3' }";

fn kept(scratch: &Folder) -> Vec<PathBuf> {
    scratch.path(STATE).join("houserules").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Runs the command that was printed last.
fn go_on(scratch: &Folder, shown: &str) -> String {
    let arguments = shown.lines().last().unwrap().strip_prefix("  houserules ").unwrap();
    scratch.shell(&format!("\"$HOUSERULES\" {arguments}")).ok()
}

#[test]
fn the_printed_command_goes_on_with_the_game_until_it_is_over() {
    let scratch = folder().file("my game.toml", RULES).stdin("yes\nquit\n");
    let first = scratch.run_with(&["play", "my game.toml"]).ok();
    assert_eq!(kept(&scratch)[0].metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let second = go_on(&scratch, &first);
    assert_has(&second, "Round 2");
    assert_eq!(kept(&scratch).len(), 1);
    let last = go_on(&scratch, &second);
    assert!(last.contains("The game is over") && !last.contains("--resume"), "{last}");
    assert_eq!(kept(&scratch), [] as [PathBuf; 0]);
}

#[test]
fn what_follows_a_resume_is_kept_and_the_users_file_is_left_alone() {
    let scratch = with_rules(RULES).stdin("yes\n");
    scratch.run("play game.toml --save mine").ok();
    assert_eq!(scratch.path("mine").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let (before, shown) = (scratch.read("mine"), scratch.run("play game.toml --resume mine").ok());
    assert_has(&go_on(&scratch, &shown), "The game is over");
    assert_eq!(scratch.read("mine"), before);
}

#[test]
fn a_game_is_kept_without_a_state_folder() {
    let scratch = with_rules(RULES).file(STATE, "a file").stdin("yes\nyes\n");
    let outcome = scratch.shell("TMPDIR=$PWD \"$HOUSERULES\" play game.toml").status(0);
    assert_has(&outcome.stderr, "kept among the system's temporary files");
    assert_has(&scratch.shell("TMPDIR=$PWD \"$HOUSERULES\" play game.toml --resume *.game").stdout, "The game is over");
}

#[test]
fn the_last_twenty_are_kept_and_so_is_one_that_is_open() {
    let scratch = with_rules(RULES).file(".state/houserules/mine.game", "");
    let mut open = scratch.start(&["play", "game.toml"]);
    open.wait_for("> ");
    let before = kept(&scratch);
    let shown = Vec::from_iter((0..22).map(|_| scratch.run("play game.toml").ok()));
    let after = kept(&scratch);
    assert!(after.len() == 22 && before.iter().all(|path| after.contains(path)), "{after:?}");
    let is_kept = |shown: &String| after.iter().any(|path| shown.contains(path.to_str().unwrap()));
    assert!(!is_kept(&shown[0]) && shown[3..].iter().all(is_kept));
}

#[test]
fn a_second_play_on_one_file_is_refused() {
    let scratch = with_rules(RULES);
    let mut first = scratch.start(&["play", "game.toml", "--save", "saved"]);
    first.wait_for("> ");
    scratch.shell("ln -s saved link").ok();
    for _ in 0..2 {
        for flags in ["--save saved --force", "--resume saved --save saved", "--resume saved --save link"] {
            assert_has(&scratch.run(&format!("play game.toml {flags}")).refused(), "is in use");
        }
        first.0.stdin.as_mut().unwrap().write_all(b"no\n").unwrap();
        first.wait_for("> ");
    }
    first.send(Signal::KILL);
    first.finish();
    assert_has(&scratch.run("play game.toml --resume saved --save saved").ok(), "Round 2");
}

#[test]
fn it_shows_who_is_thinking_and_a_signal_keeps_the_game() {
    for (signal, agent) in [(Signal::INT, "search"), (Signal::HUP, "search"), (Signal::INT, "best")] {
        let scratch = with_rules(
            &read("tests/play/play-thinks-for-ever.toml")
                .replace("game.n += 1", "game.n += 1; if game.n == 100000000 { break }"),
        );
        let mut playing = scratch.start(&["play", "game.toml", "--agent", agent]);
        playing.wait_for("Player 2 is thinking...");
        playing.send(signal);
        let shown = playing.finish().status(128 + signal.as_raw()).stdout;
        let kept = kept(&scratch);
        assert_eq!(kept.len(), 1);
        assert_has(&shown, &format!("houserules play game.toml --resume {}", kept[0].display()));
    }
}
