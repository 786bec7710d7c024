//! `seen_by` on state: what a choice may read of it, and who is told a line that rests on it.

use crate::harness::{assert_has, with_rules};

fn game(seen_by: &str, more: &str) -> String {
    format!(
        "params.players = 3\npacks.pack.cards = ['a', 'b']\nendings.done.on = 'round_end'\n\
        state.player.hand = {{ value = 'pack', seen_by = '{seen_by}' }}\n\
        rules.ask = {{ on = 'turn', do = 'c(player)' }}\n{more}"
    )
}

const OTHERS: &str = "p in players if p != player";

#[test]
fn a_choice_reads_only_state_that_its_player_sees() {
    let run = |seen_by, options: &str| {
        with_rules(&game(seen_by, &format!("choices.c.options = '{options}'"))).run("run game.toml")
    };
    for (seen_by, options) in [
        ("players", "next(player).hand"),
        ("player", "player.hand"),
        ("[player, next(player)]", "previous(player).hand"),
        (OTHERS, "next(player).hand"),
        ("nobody", "0..count(player.hand)"),
    ] {
        run(seen_by, options).ok();
    }
    for seen_by in ["nobody", OTHERS] {
        assert_has(&run(seen_by, "player.hand").refused(), "`hand` is not seen by the player who is choosing");
    }
    assert_has(&run("player", "next(player).hand").refused(), "`hand` is secret");
    for (seen_by, options) in [(OTHERS, "players[2].hand"), ("[player, next(player)]", "next(player).hand")] {
        let outcome = run(seen_by, options);
        assert_has(&outcome.stderr, "`hand` is read for a player whom its `seen_by` leaves out");
        assert_has(&outcome.stderr, "game.toml:6:");
    }
}

#[test]
fn seen_by_neither_draws_nor_asks_and_is_not_for_pieces() {
    for (seen_by, more, cause) in [
        ("random(players)", "", "`random`"),
        ("p in players if c(p)", "", "asks a player"),
        ("3 > 2", "", "expected a player"),
        (
            "player",
            "board.squares = 3\npieces.man.each = 1\nstate.piece.n = { value = 0, seen_by = 'nobody' }",
            "takes no `seen_by`",
        ),
        ("player", "camps.red = {}\nstate.camp.n = { value = 0, seen_by = 'camp.living' }", "keep it in player state"),
        ("player", "roles.spy.state.hand = { value = 'pack', seen_by = 'nobody' }", "has another `seen_by`"),
    ] {
        let rules = game(seen_by, &format!("choices.c = {{}}\n{more}"));
        assert_has(&with_rules(&rules).run("run game.toml").refused(), cause);
    }
}

#[test]
fn trying_a_step_does_not_open_the_state_that_it_changes() {
    for steps in ["player.plan = 0", "repeat 2 { player.plan = 0 }"] {
        let rules = format!(
            "params.players = 2\nstate.game.friend = 'nobody'\nstate.player.plan = {{ value = 7, seen_by = '[player, game.friend]' }}\n\
            choices.dare.usual = 'next(player).plan == 7 after {{ {steps} }}'\n\
            rules.r = {{ on = 'turn', when = 'dare(player)', print = 'seen' }}\nendings.e.on = 'round_end'\n"
        );
        assert_has(&with_rules(&rules).run("run game.toml").refused(), "whom its `seen_by` leaves out");
    }
}
