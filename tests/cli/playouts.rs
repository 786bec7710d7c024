//! Playouts of a search that are long, endless or faulty.

use crate::harness::{assert_has, read, with_rules};

/// Option 1 pays -2, option 2 pays less, and option 3 leads to these steps.
fn with_a_third_option(steps: &str) -> String {
    format!(
        "params.players = 1\nstate.game.n = 0\nchoices.c.options = '1..3'\ngame.payoff = '[-2, game.loss, 0][game.n]'\n\
        endings.done.on = 'turn'\noutput.lines.n = '{{game.n}}'\nstate.game.loss = 'random(-9..-3)'\n\
        rules.r = {{ on = 'turn', do = \"game.n = c(player); if game.n == 3 {{ {steps} }}\" }}"
    )
}

#[test]
fn a_long_game_is_won_every_time() {
    let scratch = with_rules(&read("tests/play/cut-off.toml"));
    for (idle, games) in [(150_000, 12), (1_500_000, 6), (19_000_000, 2)] {
        let report =
            scratch.run(&format!("simulate game.toml --set idle={idle} --agent search:4 --games {games} --json"));
        assert_eq!(report.json()["seats"][0]["wins"], games, "{}", report.stdout);
        assert!(!report.stderr.contains("playout"), "{}", report.stderr);
    }
}

#[test]
fn the_playouts_of_a_deck_builder_finish() {
    let scratch = with_rules(&read("tests/play/deckbuilder.toml"));
    let play = |flags: &str| scratch.run(&format!("play game.toml --seed 1 --seat 2 --agent search:20 {flags}"));
    assert_has(&play("").ok(), "Player 1 gains");
    assert_has(&play("--max-steps 100000").status(0).stderr, "cut off among");
}

#[test]
fn an_ending_is_preferred_to_a_fault_or_an_endless_game_where_every_ending_costs() {
    for steps in ["fail 'no'", "while true { }"] {
        let scratch = with_rules(&with_a_third_option(steps));
        for seed in 0..6 {
            let outcome = scratch.run(&format!("run game.toml --agent search:30 --max-steps 1000 --seed {seed}"));
            assert_eq!(outcome.status(0).stdout, "1\n");
        }
    }
}

#[test]
fn many_playouts_without_an_ending_are_told_with_their_cause() {
    for (steps, count, cause) in [
        ("fail 'no luck'", "with a fault among", "no luck"),
        ("while true { }", "cut off among", "limit of 1000 steps"),
    ] {
        let rules =
            with_a_third_option(steps).replace("[-2, game.loss, 0][game.n]", "0").replace("players = 1", "players = 2");
        let scratch = with_rules(&rules).stdin("hint\n");
        for command in [
            "run game.toml --agent search:30",
            "simulate game.toml --agent search:30 --games 4",
            "play game.toml --agent search:30 --seat 2",
            "play game.toml --agent random",
        ] {
            let warned = scratch.run(&format!("{command} --max-steps 1000")).status(0).stderr;
            for part in ["the search may judge badly", count, cause, "in `rules.r`"] {
                assert_has(&warned, part);
            }
        }
    }
}

#[test]
fn the_warning_in_play_gives_no_secret_away() {
    let rules = "params.players = 2\nstate.player.card = { value = '70 + player.seat', secret = true }\nchoices.c = {}\n\
        rules.r = { on = 'turn', do = \"if c(player) { fail 'holds {player.card}' }\" }\nendings.done.on = 'round_end'";
    let warned = with_rules(rules).run("play game.toml --seat 2 --agent search:30 --seed 1").status(0).stderr;
    assert_has(&warned, "with a fault among");
    assert!(!warned.contains("holds"), "{warned}");
}

#[test]
fn a_game_whose_playouts_never_end_comes_to_its_limit() {
    let scratch = with_rules(&read("tests/play/play-thinks-for-ever.toml"));
    let error = scratch.run("run game.toml --agent search:10 --max-steps 200000").refused();
    assert_has(&error, "cut off among");
    assert_has(&error, "error: the game did not end within the limit of 200000 steps");
}
