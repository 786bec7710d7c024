//! Seeded results are those of an earlier release. These tests need its binary:
//! `EARLIER_RELEASE=path/to/houserules cargo test -- --ignored`

#[path = "../../src/fuzz/random_rules.rs"]
mod random_rules;

use serde_json::Value;

use crate::harness::{Folder, Outcome, folder, project, with_rules};

fn by_both(scratch: &Folder, arguments: &str) -> [Outcome; 2] {
    let release = std::env::var("EARLIER_RELEASE").expect("EARLIER_RELEASE names the binary of a release");
    let earlier =
        scratch.run_program(&release, &arguments.replace(" --engine native", "").split(' ').collect::<Vec<_>>());
    [earlier, scratch.run(arguments)]
}

/// A fault now points at its expression, where it used to point at the rule.
fn without_places(outcome: &Outcome) -> (Option<i32>, &str, Vec<&str>) {
    let is_place = |line: &&str| {
        line.trim_start().starts_with("-->")
            || line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|')
    };
    let is_fault =
        |line: &str| line.starts_with("error") || line.starts_with("{\"error") || line.starts_with("{\"severity");
    let mut lines: Vec<&str> = outcome.stderr.lines().filter(|line| !is_place(line)).map(str::trim).collect();
    lines.truncate(
        lines.iter().position(|line| is_fault(line) && outcome.stderr.starts_with('{')).unwrap_or(lines.len()),
    );
    (outcome.status, &outcome.stdout, lines)
}

/// Returns whether the game could be compared. One that reaches a limit cannot, because its count of steps may have fallen.
fn plays_alike(scratch: &Folder, rules: &str, games: u32) -> bool {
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
    let figures = |outcome: &Outcome| {
        let mut report: Value = outcome.json();
        report["first_unfinished"].as_array_mut().into_iter().flatten().for_each(|game| game["error"] = Value::Null);
        report
    };
    assert_eq!(figures(&earlier), figures(&now));
    for flags in ["", " --trace", " --trace --json"] {
        let [earlier, now] = by_both(scratch, &format!("run {rules} --random --seed 3 --game 2{flags}"));
        // A `say` that has a fault no longer ends the game.
        if !now.stderr.contains("is left out") && !now.stdout.contains("is left out") {
            assert_eq!(without_places(&earlier), without_places(&now), "{flags}");
        }
    }
    true
}

#[test]
#[ignore = "needs the binary of a release"]
fn bundled_games_play_as_in_the_release() {
    // Both binaries read the same files, in place of those that each has inside.
    let files = walkdir::WalkDir::new(project("rules"))
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    let paths: Vec<_> = files.map(|entry| entry.into_path()).collect();
    let name = |path: &std::path::Path| {
        let whole = path.strip_prefix(project("rules")).unwrap().with_extension("").display().to_string();
        if whole.starts_with("parts/") { whole } else { whole.rsplit('/').next().unwrap().to_owned() }
    };
    let file = |name: &str| format!("{}.toml", name.replace('/', "-"));
    let mut scratch = folder();
    for path in &paths {
        let text = std::fs::read_to_string(path).unwrap();
        let (head, rest) = text.split_at(text.find("\n[").unwrap_or(text.len()));
        let head = paths
            .iter()
            .map(|path| name(path))
            .fold(head.to_owned(), |head, name| head.replace(&format!("\"{name}\""), &format!("\"{}\"", file(&name))));
        // The release has no `is_strict` and no conditions under `strict`, which random play doesn't use.
        let rest: Vec<&str> = rest
            .lines()
            .filter(|line| {
                !line.starts_with("strict.require") && !line.starts_with("strict.message") && *line != "strict = true"
            })
            .collect();
        scratch = scratch.file(&file(&name(path)), head + &rest.join("\n").replace("is_strict", "false"));
    }
    for game in paths.iter().map(|path| name(path)).filter(|name| !name.starts_with("parts/")) {
        assert!(plays_alike(&scratch, &file(&game), 300), "{game}");
    }
}

#[test]
#[ignore = "needs the binary of a release"]
fn random_games_play_as_in_the_release() {
    let mut bits: u64 = 1;
    let mut byte = || {
        bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (bits >> 56) as u8
    };
    let compared = (0..600).filter(|_| {
        let rules = random_rules::random_rules(&Vec::from_iter((0..1500).map(|_| byte())), false);
        std::panic::catch_unwind(|| plays_alike(&with_rules(&rules), "game.toml", 20))
            .unwrap_or_else(|_| panic!("in\n{rules}"))
    });
    let compared = compared.count();
    println!("{compared} random games were compared");
    assert!(compared > 400);
}
