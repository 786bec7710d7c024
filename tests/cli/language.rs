//! The rule language does what the reference says. To add a case, add a scenario under tests/language/.

use crate::harness::{assert_has, folder, project, with_rules};

#[test]
fn the_scenarios_of_the_language_pass() {
    for entry in std::fs::read_dir(project("tests/language")).unwrap() {
        let report = folder().run_with(&["test", entry.unwrap().path().to_str().unwrap()]).ok();
        assert!(report.starts_with("pass"));
    }
}

#[test]
fn each_kind_of_expectation_can_fail() {
    for (expectation, difference) in [
        ("output = 'Nobody'", "+Player 1: Cash=300"),
        ("error = 'overflow'", "there was no error"),
        ("warning = 'late'", "no such warning"),
        ("expect = 'players[1].cash == 7'", "`players[1].cash` is 300"),
        ("ending = 'last_standing'", "the ending is `time_up`"),
        ("fired = ['rules.go_out']", "did not fire"),
        ("not_fired = ['rules.move']", "fired 4 times"),
        ("says = ['Player 2 moves', 'Player 1 moves']", "not in this order"),
    ] {
        let rules =
            format!("extends = 'estates'\n[tests.wrong]\nparams.round_limit = 1\ndice.number = [1]\n{expectation}");
        assert_has(&with_rules(&rules).run("test game.toml").status(1).stdout, difference);
    }
}

#[test]
fn coverage_wants_more_than_that_a_rule_fired() {
    let rules = "extends = 'estates'\n[rules.gift]\non = 'round_start'\ndo = 'players[1].cash += 1'\n[tests.gift]\nplay = 'round_start()'\n";
    let idle = with_rules(&format!("{rules}fired = ['rules.gift']")).run("test game.toml --coverage").status(1);
    assert_has(&idle.stdout, "no scenario fails without `rules.gift`");
    with_rules(&format!("{rules}expect = 'players[1].cash == 301'")).run("test game.toml --coverage").ok();
}

#[test]
fn new_built_ins_yield_to_the_names_in_a_file() {
    let rules = "extends = 'chutes'\nparams.move = { value = { steps = 7 } }\nstate.game.seen = 0\n\
        functions.reversed = { of = 'n: int', is = '-n' }\nfunctions.text = { of = 'n: int', is = 'n + 1' }\n\
        events.revive = 'player'\nrules.own = { on = 'revive', do = 'game.seen = text(reversed(game.seen))' }\n\
        rules.look = { on = 'land', do = 'game.seen = move.steps; revive(player)' }\n\
        tests.own = { play = 'walk(players[1], 2)', expect = 'game.seen == -6' }";
    with_rules(rules).run("test game.toml").ok();
}

#[test]
fn a_secret_of_the_game_hides_no_state_of_players_with_its_name() {
    let picking = |whose: &str| {
        with_rules(&format!(
            "params.players = 2\nstate.game.gold = {{ value = 5, secret = true }}\nstate.player.gold = 0\n\
             rules.r = {{ on = 'turn', pick = 'p in living if {whose}.gold == 0', do = 'p.gold += game.gold' }}\n\
             endings.done.on = 'turn'"
        ))
        .run("lint game.toml")
    };
    picking("p").status(0);
    assert_has(&picking("game").status(1).stdout, "`gold` is secret");
}
