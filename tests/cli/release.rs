//! Seeded results are those of an earlier release. These tests need a checkout of it, built with `--release`:
//! `EARLIER_RELEASE=path/to/checkout cargo test --test cli release -- --ignored`

#[path = "../../src/fuzz/random_rules.rs"]
mod random_rules;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Folder, Outcome, folder, with_rules};

const TRACES: &[&str] = &[" --trace", " --trace --json"];

fn release(path: &str) -> PathBuf {
    Path::new(&std::env::var("EARLIER_RELEASE").expect("EARLIER_RELEASE names the checkout of a release")).join(path)
}

fn by_both(scratch: &Folder, arguments: &str) -> [Outcome; 2] {
    let binary = release("target/release/houserules").display().to_string();
    let earlier =
        scratch.run_program(&binary, &arguments.replace(" --engine native", "").split(' ').collect::<Vec<_>>());
    [earlier, scratch.run(arguments)]
}

/// The first release worked these out wrongly from the games, or called noise a lead.
fn is_corrected(path: &str, key: &str) -> bool {
    let is_length = path.ends_with(".turns") || path.ends_with(".rounds");
    (is_length && ["ci", "median"].contains(&key)) || (path.contains(".roles.") && key == "ci") || key == "summary"
}

/// Every other key of the earlier report has the same value now. Only the place of a fault may have moved.
fn assert_kept(earlier: &Value, now: &Value, path: &str) {
    match (earlier, now) {
        (Value::Object(fields), _) => {
            for (key, value) in fields.iter().filter(|(key, _)| *key != "cause" && !is_corrected(path, key)) {
                assert_kept(value, &now[key], &format!("{path}.{key}"));
            }
        }
        (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
            before.iter().zip(after).for_each(|(before, after)| assert_kept(before, after, path));
        }
        _ => assert_eq!(earlier, now, "{path}"),
    }
}

/// A fault may point at its expression or at its rule, and a trace may tell the deal.
fn without_places(outcome: &Outcome, is_json: bool) -> (Option<i32>, &str, Vec<&str>) {
    let is_place = |line: &&str| {
        line.trim_start().starts_with("-->")
            || line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|')
    };
    let is_fault =
        |line: &str| line.starts_with("error") || line.starts_with("{\"error") || line.starts_with("{\"severity");
    let is_extra = |line: &&str| line.contains(" is dealt ") || *line == "Before play";
    let mut lines: Vec<&str> =
        outcome.stderr.lines().filter(|line| !is_place(line) && !is_extra(line)).map(str::trim).collect();
    lines.truncate(lines.iter().position(|line| is_json && is_fault(line)).unwrap_or(lines.len()));
    (outcome.status, &outcome.stdout, lines)
}

/// Returns whether the game could be compared. One that reaches a limit cannot, because its count of steps may have fallen.
fn plays_alike(scratch: &Folder, rules: &str, games: u32, traces: &[&str]) -> bool {
    let [earlier, now] = by_both(
        scratch,
        &format!("simulate {rules} --games {games} --seed 3 --max-steps 2000000 --json --engine native"),
    );
    assert_eq!(earlier.status, now.status, "{}", now.stderr);
    let is_out_of_steps =
        |outcome: &Outcome| outcome.stderr.contains("did not end within") || outcome.stderr.contains("inside itself");
    if earlier.status != Some(0) || is_out_of_steps(&earlier) {
        return false;
    }
    assert_kept(&earlier.json(), &now.json(), rules);
    for flags in [""].iter().chain(traces) {
        let [earlier, now] = by_both(scratch, &format!("run {rules} --random --seed 3 --game 2{flags}"));
        if is_out_of_steps(&earlier) {
            return false;
        }
        // A `say` that has a fault no longer ends the game.
        if !now.stderr.contains("is left out") && !now.stdout.contains("is left out") {
            let is_json = flags.contains("--json");
            assert_eq!(without_places(&earlier, is_json), without_places(&now, is_json), "{flags}");
        }
    }
    true
}

/// The release's rule files, each with the name that `extends` knows it by.
fn released_files() -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(release("rules")).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
        let whole = entry.path().strip_prefix(release("rules")).unwrap().with_extension("").display().to_string();
        let name = if whole.starts_with("parts/") { &whole } else { whole.rsplit('/').next().unwrap() };
        (name.to_owned(), std::fs::read_to_string(entry.path()).unwrap())
    });
    files.collect()
}

#[test]
#[ignore = "needs a release"]
fn the_rule_files_of_the_release_play_as_they_did() {
    // Both binaries read the same files, in place of those that each has inside.
    let files = released_files();
    let copy = |name: &str| format!("{}.toml", name.replace('/', "-"));
    let mut scratch = folder();
    for (name, text) in &files {
        let (head, rest) = text.split_at(text.find("\n[").unwrap_or(text.len()));
        let head = files.iter().fold(head.to_owned(), |head, (parent, _)| {
            head.replace(&format!("\"{parent}\""), &format!("\"{}\"", copy(parent)))
        });
        scratch = scratch.file(&copy(name), head + rest);
    }
    for (game, _) in files.iter().filter(|(name, _)| !name.starts_with("parts/")) {
        assert!(plays_alike(&scratch, &copy(game), 300, TRACES), "{game}");
    }
}

#[test]
#[ignore = "needs a release"]
fn bundled_games_play_as_in_the_release() {
    // The results of `eggy` were wrong in the first release; tests/cli/bundled.rs pins the right ones.
    for (game, _) in
        released_files().iter().filter(|(name, _)| !name.starts_with("parts/") && !name.starts_with("eggy"))
    {
        assert!(plays_alike(&folder(), game, 300, &[]), "{game}");
    }
}

#[test]
#[ignore = "needs a release"]
fn random_games_play_as_in_the_release() {
    let mut bits: u64 = 1;
    let mut byte = || {
        bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (bits >> 56) as u8
    };
    let compared = (0..600).filter(|_| {
        let rules = random_rules::random_rules(&Vec::from_iter((0..1500).map(|_| byte())), false, false);
        std::panic::catch_unwind(|| plays_alike(&with_rules(&rules), "game.toml", 20, TRACES))
            .unwrap_or_else(|_| panic!("in\n{rules}"))
    });
    let compared = compared.count();
    println!("{compared} random games were compared");
    assert!(compared > 400);
}
