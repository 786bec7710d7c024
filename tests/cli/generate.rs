//! `houserules generate`

use std::collections::HashSet;

use crate::harness::{Folder, assert_has, folder, project, with_rules};

/// A game that prints the input's `n`, with `more` right after the field's heading.
fn echo(more: &str) -> Folder {
    with_rules(&format!(
        "format = 1\nparams.players = 1\noutput.lines.n = '{{n}}'\n\
         [endings.over]\non = 'round_end'\nwhen = 'n < 1000'\n[input.fields.n]\n{more}"
    ))
}

fn texts(folder: &Folder, dir: &str, ending: &str, count: usize) -> Vec<String> {
    (1..=count).map(|number| folder.read(&format!("{dir}/{number}.{ending}"))).collect()
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn every_bundled_game_generates_what_a_strict_check_passes() {
    let mut with_input = Vec::new();
    for entry in walkdir::WalkDir::new(project("rules")).into_iter().filter_entry(|entry| entry.file_name() != "parts")
    {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|ending| ending != "toml") {
            continue;
        }
        let (game, folder) = (path.file_stem().unwrap().to_str().unwrap(), folder());
        let generated = folder.run(&format!("generate {game} out --count 6 --seed 3"));
        if !generated.stderr.contains("takes no input") {
            generated.ok();
            assert_eq!(
                folder.run(&format!("check {game} out --strict --json")).status(0).json()["passed"],
                6,
                "{game}"
            );
            with_input.push(game.to_owned());
        }
    }
    assert!(["estates", "chutes", "eggy"].iter().all(|game| with_input.contains(&game.to_string())));
}

#[test]
fn a_seed_gives_the_same_distinct_inputs_with_any_jobs() {
    let folder = folder();
    for (dir, options) in [("a", "--jobs 1"), ("b", "--jobs 7"), ("c", "--seed 1")] {
        assert_eq!(folder.run(&format!("generate chutes {dir} {options}")).ok(), format!("wrote 20 cases to {dir}\n"));
    }
    let [a, b, c] = ["a", "b", "c"].map(|dir| texts(&folder, dir, "in", 20));
    assert_eq!(a, b);
    assert_eq!(a.iter().chain(&c).collect::<HashSet<_>>().len(), 40);
}

#[test]
fn large_inputs_are_larger_and_still_valid() {
    let folder = folder();
    folder.run("generate chutes small --count 8").ok();
    folder.run("generate chutes large --count 8 --large").ok();
    let [small, large] = ["small", "large"].map(|dir| texts(&folder, dir, "in", 8).concat().len());
    assert!(large > 2 * small, "{small} and {large}");
    folder.run("check chutes large --strict --require-answers").ok();
}

#[test]
fn large_inputs_are_found_where_the_largest_sizes_can_hardly_be_met() {
    let folder = with_rules(
        "format = 1\nparams.players = 1\nendings.over = { on = 'round_end', when = 'true' }\n\
         [input]\nfields.n = { min = 300, max = 400 }\ngames.count = 'n'\n[input.games.fields]\n\
         m = { min = 1, max = 200 }\nall = { count = 'm', min = 1, max = 200, distinct = 'value' }",
    );
    folder.run("generate game.toml out --count 2 --large").ok();
    folder.run("check game.toml out --strict").ok();
}

#[test]
fn boundary_values_are_favoured() {
    let folder = echo("min = 7\nmax = 900");
    folder.run("generate game.toml out --count 30").ok();
    let inputs = texts(&folder, "out", "in", 30);
    assert!(inputs.contains(&"7\n".to_owned()) && inputs.contains(&"900\n".to_owned()), "{inputs:?}");
    assert_eq!(inputs, texts(&folder, "out", "ans", 30));
}

#[test]
fn inputs_whose_game_never_ends_are_dropped() {
    let folder = echo("min = 997\nmax = 1003");
    folder.run("generate game.toml out --count 3 --max-steps 1000").ok();
    let mut inputs = texts(&folder, "out", "in", 3);
    inputs.sort();
    assert_eq!(inputs, ["997\n", "998\n", "999\n"]);
}

#[test]
fn inputs_without_a_warning_come_first() {
    let folder = echo("min = 1\nmax = 40\n[rules.odd]\non = 'turn'\nwhen = 'n % 2 == 1'\ndo = \"warn 'odd'\"");
    folder.run("generate game.toml few --count 8").ok();
    folder.run("check game.toml few").ok();
    folder.run("generate game.toml all --count 40").ok();
    assert_has(&folder.run("check game.toml all").status(0).stderr, "odd");
}

#[test]
fn a_rare_answer_gets_its_share() {
    let folder = echo("min = 1\nmax = 900");
    let rules = folder.read("game.toml").replace("{n}", "{n % 5 == 3}");
    let folder = folder.file("game.toml", rules);
    folder.run("generate game.toml out --count 60").ok();
    let answers = texts(&folder, "out", "ans", 60);
    assert!((20..=40).contains(&answers.iter().filter(|answer| **answer == answers[0]).count()), "{answers:?}");
}

#[test]
fn too_few_inputs_is_an_error_with_the_commonest_cause() {
    let few = echo("min = 1\nmax = 3");
    let error = few.run("generate game.toml out --count 4").refused();
    assert_has(&error, "found 3 of 4 valid inputs");
    assert_has(&error, "the same as an earlier one");
    assert!(!few.path("out").exists());
    assert_has(&echo("min = 1000").run("generate game.toml out --max-steps 1000").refused(), "did not end");
    assert_has(&echo("require = 'false'\nmessage = 'never'").run("generate game.toml out").refused(), "never");
}

#[test]
fn a_game_without_input_is_refused() {
    assert_has(&folder().run("generate pig out").refused(), "no `[input]`");
}

#[test]
fn only_force_replaces_a_file() {
    let folder = folder().file("out/3.ans", "mine");
    assert_has(&folder.run("generate estates out --count 3").refused(), "3.ans exists already");
    assert!(!folder.path("out/1.in").exists());
    assert_eq!(folder.read("out/3.ans"), "mine");
    assert_eq!(
        folder.run("generate estates out --count 3 --force --json").status(0).json()["cases"].as_array().unwrap().len(),
        3
    );
    assert_has(&folder.read("out/3.ans"), "Player 1");
}
