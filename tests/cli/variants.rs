//! `extends`, and who may change a parameter.

use crate::harness::{assert_has, folder, read, with_rules};

#[test]
fn a_new_tile_letter_is_read_by_the_inherited_format() {
    let rules = "extends = 'estates'\nparams.round_limit = 1\n[tiles.gift]\ncode = 'G'\nrules.open = { on = 'land', do = 'player.cash += 11' }";
    let scratch = with_rules(rules).stdin(read("inputs/estates/town.in").replace("NNEBNNPN", "NNNGNNNN"));
    assert!(scratch.run("run game.toml").ok().starts_with("Player 1: Cash=311,"));
    assert_has(&scratch.run("run estates").refused(), "but is `G`");
}

#[test]
fn a_file_reached_twice_counts_once_and_paths_start_from_the_file() {
    let scratch = folder()
        .file(
            "base/core.toml",
            "params = { players = 1, a = 1, b = 1 }\nendings.now.on = 'setup'\noutput.lines.both = '{a} {b}'",
        )
        .file("base/left.toml", "extends = 'core.toml'\nparams.a = 2")
        .file("right.toml", "extends = './base/../base/core.toml'\nparams.b = 3")
        .file("game.toml", "extends = ['base/left.toml', 'right.toml']");
    assert_eq!(scratch.run("run game.toml").ok(), "2 3\n");
    assert_eq!(scratch.run("run game.toml --set a=4 --set a=5").ok(), "5 3\n");
}

#[test]
fn a_cycle_names_its_files() {
    let scratch = with_rules("extends = 'other.toml'").file("other.toml", "extends = 'game.toml'");
    assert_has(&scratch.run("run game.toml").refused(), "game.toml -> other.toml -> game.toml");
}

#[test]
fn a_mistake_in_an_inherited_file_is_shown_there() {
    let scratch = with_rules("extends = 'parent.toml'").file(
        "parent.toml",
        "extends = 'estates'\n[rules.tax]\non = 'land'\ndo = '''\nlet n = 1\nplayer.csh -= n\n'''",
    );
    let message = scratch.run("run game.toml --random").refused();
    assert_has(&message, "parent.toml:6:8");
    assert_has(&message, "did you mean `cash`?");
}

#[test]
fn only_rule_files_can_be_extended() {
    let message = with_rules("extends = './secret.txt'").file("secret.txt", "swordfish").run("run game.toml").refused();
    assert!(!message.contains("swordfish"));
}

#[test]
fn a_clash_without_override_warns_and_the_variant_wins() {
    let outcome = with_rules("extends = 'chutes'\n[endings.home]\non = 'turn'\nwinners = 'players[3]'")
        .run("run game.toml --random")
        .status(0);
    assert_eq!(outcome.stdout, "3\n");
    assert_has(&outcome.stderr, "override = true");
}

#[test]
fn a_value_that_the_input_overrides_is_an_error_in_set_and_a_warning_in_a_variant() {
    let scratch = with_rules("extends = 'chutes'\nparams.players = 3").stdin(read("inputs/chutes/sample.in"));
    assert_has(&scratch.run("run chutes --set players=3").refused(), "the input gives `players`");
    assert_has(&scratch.run("run game.toml").status(0).stderr, "warning: this value of `players` has no effect");
    scratch.run("run game.toml --random").ok();
}

#[test]
fn a_bad_setting_is_refused() {
    for (setting, cause) in [
        ("bonsu=1", "did you mean `bonus`?"),
        ("bonus=lots", "must be a number"),
        ("bonus", "NAME=VALUE"),
        ("bonus=", "must be a number"),
        ("die_sides=0", "at least 1"),
    ] {
        assert_has(&folder().run(&format!("run estates --random --set {setting}")).refused(), cause);
    }
}

#[test]
fn removing_the_rule_that_reads_a_parameter_is_no_mistake() {
    with_rules("extends = 'estates'\n[tiles.bonus.rules.collect]\nremove = true").run("lint game.toml --strict").ok();
}

#[test]
fn a_variant_is_not_failed_by_the_scenarios_of_its_parent() {
    assert_has(
        &with_rules("extends = 'estates'\nparams.bonus = 1").run("test game.toml").status(0).stdout,
        "0 scenarios",
    );
}
