//! Seeded results are those of the last release. These tests need its binary, or its checkout built with `--release`:
//! `LAST_RELEASE=path cargo test --test cli release -- --ignored`

#[path = "../../src/testing/fuzz/random_rules.rs"]
mod random_rules;

use std::path::PathBuf;

use serde_json::Value;

use crate::harness::{Folder, Outcome, folder, with_rules};

fn released_binary() -> String {
    let path = PathBuf::from(std::env::var("LAST_RELEASE").expect("LAST_RELEASE names a binary or a checkout"));
    let binary = if path.is_dir() { path.join("target/release/houserules") } else { path };
    binary.canonicalize().expect("the release is built").display().to_string()
}

fn by_release(scratch: &Folder, arguments: &str) -> Outcome {
    scratch.run_program(&released_binary(), &Vec::from_iter(arguments.split_whitespace()))
}

/// A report may gain keys. Its sentences, the places of faults and the keys that are `free` may change.
fn assert_kept(released: &Value, now: &Value, path: &str, free: &[&str]) {
    match (released, now) {
        (Value::Object(fields), _) => {
            for (key, value) in fields {
                if !["cause", "summary"].contains(&key.as_str()) && !free.contains(&key.as_str()) {
                    assert_kept(value, &now[key], &format!("{path}.{key}"), free);
                }
            }
        }
        (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
            before.iter().zip(after).for_each(|(before, after)| assert_kept(before, after, path, free));
        }
        _ => assert_eq!(released, now, "{path}"),
    }
}

/// Returns whether the release could play the game.
fn simulates_alike(scratch: &Folder, rules: &str, games: u32, free: &[&str]) -> bool {
    let arguments = format!("simulate {rules} --games {games} --seed 3 --max-steps 2000000 --json --engine native");
    let (released, now) = (by_release(scratch, &arguments), scratch.run(&arguments));
    assert_eq!(released.status, now.status, "{}", now.stderr);
    if released.status != Some(0) {
        return false;
    }
    // An unfinished game now pays as it does in `solve`.
    let repaid: &[&str] = if released.json()["unfinished"] == 0 { &[] } else { &["payoff", "payoff_ci"] };
    assert_kept(&released.json(), &now.json(), rules, &[free, repaid].concat());
    true
}

#[test]
#[ignore = "needs a release"]
fn bundled_games_play_as_in_the_release() {
    let scratch = folder();
    for game in by_release(&scratch, "list --json").json()["games"].as_array().unwrap() {
        let game = game["name"].as_str().unwrap();
        // The names of its rules are a game's own affair.
        assert!(simulates_alike(&scratch, game, 300, &["rules"]), "{game}");
        let run = format!("run {game} --random --seed 3");
        assert_eq!(by_release(&scratch, &run).stdout, scratch.run(&run).stdout, "{game}");
    }
}

/// The story has other marks around a question, and other words for an ending.
fn without_marks(outcome: Outcome) -> Outcome {
    let plain = |line: &str| match line.split_once("The game is over") {
        Some((before, after)) => format!("{before}{}\n", after.split_once(": ").map_or("", |(_, winners)| winners)),
        None => format!("{line}\n"),
    };
    let stderr = String::from_iter(outcome.stderr.lines().map(plain));
    Outcome { stderr: stderr.replace(" when asked", "").replace(['(', ')', '"', '\\'], ""), ..outcome }
}

fn plays_alike(rules: &str) -> bool {
    let scratch = with_rules(rules);
    for flags in ["", "--trace", "--trace --json"] {
        let run = format!("run game.toml --random --seed 3 --game 2 --max-steps 2000000 {flags}");
        assert_eq!(without_marks(by_release(&scratch, &run)), without_marks(scratch.run(&run)), "{flags}");
    }
    simulates_alike(&scratch, "game.toml", 20, &[])
}

#[test]
#[ignore = "needs a release"]
fn random_games_play_as_in_the_release() {
    let mut bits: u64 = 1;
    let mut byte = || {
        bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (bits >> 56) as u8
    };
    let games = std::env::var("RANDOM_GAMES").map_or(600, |games| games.parse().unwrap());
    let compared = (0..games).filter(|index| {
        let rules = random_rules::random_rules(&Vec::from_iter((0..1500).map(|_| byte())), index % 2 == 0, true);
        std::panic::catch_unwind(|| plays_alike(&rules)).unwrap_or_else(|_| panic!("in\n{rules}"))
    });
    let compared = compared.count();
    println!("{compared} random games were compared");
    assert!(compared > games * 2 / 3);
}
