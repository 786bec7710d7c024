//! Rule files that users stored with a release still open. tests/stored/ has copies, and the results are the release's.

use crate::harness::{Folder, assert_has, folder, project, read, with_rules};

fn assert_plays_as_released_eggy(scratch: Folder) {
    let report = scratch.run("simulate game.toml --games 30 --seed 3 --json").status(0).json();
    let total = |mean: &serde_json::Value| (mean.as_f64().unwrap() * 30.0).round() as u32;
    let wins = Vec::from_iter(report["seats"].as_array().unwrap().iter().map(|seat| total(&seat["win_rate"])));
    assert_eq!((wins, total(&report["turns"]["mean"])), (vec![14, 16, 14, 13, 14, 13, 12, 10, 16, 12], 4950));

    let forecast = scratch.stdin(read("tests/inputs/one-out.in")).run("run game.toml --set playouts=21").status(0);
    assert_eq!(forecast.stdout, "X\n");
    assert_has(&forecast.stderr, "X 47.6%, Z 38.1%, Y 14.3%");
}

#[test]
fn a_copy_of_eggy_with_the_key_added_plays_with_the_bundled_parts() {
    assert_plays_as_released_eggy(with_rules(&read("tests/stored/eggy.toml")));
}

#[test]
fn a_copy_of_eggy_plays_with_copies_of_its_parts() {
    let (mut scratch, mut rules) = (folder(), read("tests/stored/eggy.toml"));
    for entry in std::fs::read_dir(project("tests/stored/parts/eggy")).unwrap() {
        let part = format!("parts/eggy/{}", entry.unwrap().file_name().display());
        rules = rules.replace(&format!("\"{}\"", part.trim_end_matches(".toml")), &format!("\"{part}\""));
        scratch = scratch.file(&part, read(&format!("tests/stored/{part}")));
    }
    assert_eq!(rules.matches(".toml\"").count(), 15);
    assert_plays_as_released_eggy(scratch.file("game.toml", rules));
}

#[test]
fn a_parameter_or_state_may_still_say_override() {
    let parent = "added = ['params.n', 'params.m', 'state.game.x']\nparams = { players = 1, n = 1, m = 2 }\n\
        state.game.x = 3\nendings.done.on = 'turn'\noutput.lines.all = '{n} {m} {game.x}'";
    let variant = "extends = 'parent.toml'\nparams.n = { value = 4, override = true }\n\
        camps.one.params.m = { value = 5, override = true }\nstate.game.x = { value = 6, override = true }";
    assert_eq!(with_rules(variant).file("parent.toml", parent).run("run game.toml").ok(), "4 5 6\n");
}
