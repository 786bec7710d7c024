//! One suite for every bundled game.

use crate::harness::{folder, project};

/// Each game's name, with the first sample of its own or of its parent.
fn games() -> Vec<(String, Option<String>)> {
    let listed = folder().run("list --json").json();
    let sample = |name: &serde_json::Value| {
        let inputs = std::fs::read_dir(project("inputs").join(name.as_str()?)).ok()?.map(|entry| entry.unwrap().path());
        inputs
            .filter(|path| path.extension().is_some_and(|ending| ending == "in") && !path.ends_with("no-games.in"))
            .min()
            .map(|path| path.display().to_string())
    };
    let game = |game: &serde_json::Value| {
        (game["name"].as_str().unwrap().to_owned(), sample(&game["name"]).or_else(|| sample(&game["variant_of"])))
    };
    listed["games"].as_array().unwrap().iter().map(game).collect()
}

#[test]
fn each_rule_file_outside_parts_is_listed_once() {
    let files = walkdir::WalkDir::new(project("rules"))
        .into_iter()
        .filter_entry(|entry| entry.file_name() != "parts")
        .map(Result::unwrap);
    let mut stems: Vec<String> = files
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.path().file_stem().unwrap().to_str().unwrap().to_owned())
        .collect();
    stems.sort();
    stems.dedup();
    let listing = folder().run("list").ok();
    let lines = listing.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut listed = Vec::from_iter(lines.map(|line| line.split(' ').next().unwrap()));
    listed.sort();
    assert_eq!(listed, stems);
}

#[test]
fn the_list_says_of_what_kind_each_is_and_which_have_choices() {
    let listed = folder().run("list --json").json();
    let games = listed["games"].as_array().unwrap();
    let has_choices = |name: &str| games.iter().find(|game| game["name"] == name).unwrap()["has_choices"].clone();
    assert_eq!(["nim", "estates", "craps", "chutes"].map(has_choices), [true, true, false, false]);
    assert_eq!(games.iter().find(|game| !game["kind"].is_string()), None);
}

#[test]
fn each_lints_without_a_warning() {
    for (game, _) in games() {
        assert_eq!(folder().run(&format!("lint {game} --strict")).ok(), "No mistakes found.\n");
    }
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn each_has_scenarios_that_pass_and_need_every_rule() {
    for (game, _) in games() {
        let report = folder().run(&format!("test {game} --coverage=rules --json")).status(0).json();
        assert_ne!(report["passed"], 0, "{game} has no scenario");
    }
}

#[test]
fn each_ends_in_random_play_and_keeps_its_seeded_results() {
    let mut results = String::new();
    for (game, sample) in games() {
        let play = |command: &str, extra: &[&str]| {
            let arguments = [&[command, &game, "--seed", "5", "--json"], extra].concat();
            let alone = folder().run_with(&arguments);
            let sample = sample.as_deref().filter(|_| alone.stderr.contains("needs an input"));
            sample.map_or(alone, |sample| folder().run_with(&[&arguments[..], &[sample]].concat()))
        };
        let report = play("simulate", &["--games", "12"]).status(0);
        // Some deals of `war` do go on for ever, and its rules say so.
        assert_eq!(report.json()["unfinished"], if game == "war" { 2 } else { 0 }, "{game}: {}", report.stderr);
        assert_eq!(report, play("simulate", &["--games", "12", "--jobs", "1"]));
        let traced = play("run", &["--random", "--trace"]).status(0);
        assert_eq!(traced, play("run", &["--random", "--trace"]));

        let report = report.json();
        let wins = Vec::from_iter(
            report["seats"].as_array().unwrap().iter().map(|seat| seat["win_rate"].as_f64().unwrap() * 12.0),
        );
        let [turns, rounds] = ["turns", "rounds"].map(|length| report[length]["mean"].as_f64().unwrap() * 12.0);

        // What each rule changed, which is the game itself, apart from the words of its story.
        let entries = traced.stderr.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let changes =
            Vec::from_iter(entries.flat_map(|entry| entry["changes"].as_array().cloned().unwrap_or_default()));
        let (steps, all) = (changes.len(), serde_json::json!(changes).to_string());
        let digest = all.bytes().fold(0_u32, |digest, byte| digest.wrapping_mul(31).wrapping_add(byte.into()));
        results += &format!(
            "{game}: wins {wins:.0?}, {turns:.0} turns, {rounds:.0} rounds; a trace of {steps} changes, {digest:08x}\n"
        );
    }
    // Users' seeded results rest on these. A line may be added, and only its trace may change, with a game's inner state.
    insta::assert_snapshot!("seeded_results", results);
}

#[test]
fn each_can_be_explained_and_extended() {
    for (game, _) in games() {
        let scratch = folder();
        assert!(scratch.run(&format!("explain {game}")).ok().contains("Endings"));
        scratch.run(&format!("new {game} mine.toml")).status(0);
        // With every parameter uncommented, it is still the same game.
        let text = scratch.read("mine.toml");
        let (head, params) = text.split("\n# Rules of your own").next().unwrap().split_once("[params]").unwrap();
        let scratch = scratch.file("all.toml", format!("{head}[params]{}", params.replace("\n# ", "\n")));
        assert!(scratch.run("explain all.toml --diff").ok().starts_with("No changes"), "{game}");
    }
}

#[test]
fn every_sample_gives_its_answer() {
    for entry in std::fs::read_dir(project("inputs")).unwrap().map(Result::unwrap) {
        let (game, samples) = (entry.file_name().into_string().unwrap(), entry.path().display().to_string());
        folder().run_with(&["check", &game, &samples, "--strict", "--compare", "exact", "--require-answers"]).status(0);
    }
}

#[test]
fn the_three_games_tell_their_reviewed_stories() {
    for (game, sample) in [("estates", "bankrupt-mid-walk"), ("chutes", "sample"), ("eggy", "mastermind-1")] {
        let input = project(&format!("inputs/{game}/{sample}.in"));
        insta::assert_snapshot!(
            format!("story_of_{game}"),
            folder().run_with(&["run", game, input.to_str().unwrap(), "--trace"]).status(0).stderr
        );
    }
}
