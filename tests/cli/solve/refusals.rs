//! What cannot be answered rightly is refused, with the reason.

use super::{assert_near, json_of};
use crate::harness::{assert_has, folder, with_rules};

fn guessing(state: &str, steps: &str) -> String {
    format!(
        "params.players = 2\ndice.die.sides = 2\n{state}\nstate.player.right = false\nchoices.guess.options = '1..2'\n\
        rules.r = {{ on = 'turn', do = '{steps}' }}\nendings.e = {{ on = 'round_end', winners = 'p in players if p.right' }}"
    )
}

/// It can only guess, so it is right in half of the games.
#[test]
fn best_never_sees_what_its_seat_cannot() {
    let guess_n = "let said = guess(player); player.right = said == game.n";
    for (state, steps) in [
        ("state.game.n = { value = 'random(1..2)', secret = true }", guess_n),
        (
            "state.player.n = { value = 'random(1..2)', secret = true }",
            "let said = guess(player); player.right = said == next(player).n",
        ),
        ("", "let n = roll(die); let said = guess(player); player.right = said == n"),
        ("state.game.n = 0", "if peek(die) > 0 { game.n = guess(player) }; player.right = game.n == roll(die)"),
        (
            "choices.guess.sealed = true\nstate.player.n = 0",
            "player.n = guess(player); player.right = player.n == next(player).n",
        ),
        ("game.hidden = true\nstate.game.n = 'random(1..2)'", guess_n),
    ] {
        let (rules, agents) = (guessing(state, steps), "--agent random --agent best");
        assert_near(&json_of(&rules, agents)["seats"][1]["win_rate"], 0.5, 1e-12);
        let played =
            with_rules(&rules).run(&format!("simulate game.toml {agents} --games 400 --json")).status(0).json();
        assert_near(&played["seats"][1]["win_rate"], 0.5, 0.1);
    }
}

#[test]
fn a_seat_may_go_by_its_own_secret() {
    let rules = guessing(
        "state.player.n = { value = 'random(1..2)', secret = true }",
        "let said = guess(player); player.right = said == player.n",
    );
    assert_near(&json_of(&rules, "--agent random --agent best")["seats"][1]["win_rate"], 1.0, 1e-12);
}

#[test]
fn several_best_seats_need_equal_or_opposed_payoffs() {
    let refusal = folder().run("solve pig --set players=3 --set goal=4 --agent best").refused();
    assert_has(&refusal, "no one best play for seats 1 and 2");
    folder().run("solve pig --set players=3 --set goal=4 --agent best --agent usual").ok();

    let scored = |options: &str| {
        with_rules(&format!(
            "params.players = 2\ngame.payoff = 'count(p in winners if p == player)'\nstate.game.n = 0\nchoices.c.options = '{options}'\n\
            rules.r = {{ on = 'turn', do = 'game.n += c(player)' }}\nendings.e = {{ on = 'turn', when = 'game.n > 3', winners = 'player' }}"
        ))
    };
    scored("1..2").run("solve game.toml --agent best").ok();
    assert_has(&scored("0..2").run("solve game.toml --agent best").refused(), "don't add up to 0");
}

#[test]
fn agents_from_outside_and_flags_that_sample_are_refused() {
    for (flags, cause) in [
        ("--agent search", "`search`"),
        ("--agent program:cat", "`program:cat`"),
        ("--rotate", "--rotate"),
        ("--max-steps 9", "any length"),
    ] {
        assert_has(&folder().run(&format!("solve pig {flags}")).refused(), cause);
    }
}

#[test]
fn a_game_that_is_too_large_names_its_state_and_the_way_out() {
    let refusal = folder().run("solve estates --max-states 20000 --set toll_per_round=7").refused();
    for part in ["too large", "the most values are taken by `", "houserules simulate estates --set toll_per_round=7"] {
        assert_has(&refusal, part);
    }
    assert_has(&folder().run("solve chutes-bump --set players=2 --max-memory 1M").refused(), "the limit of 1 MiB");
}

#[test]
fn limits_are_kept_on_both_sides() {
    let counting = with_rules(
        "params.players = 1\nstate.game.n = 0\nrules.r = { on = 'turn', do = 'game.n += random(0..1)' }\nendings.e.when = 'game.n == 98'",
    );
    counting.run("solve game.toml --max-states 100").ok();
    assert_has(&counting.run("solve game.toml --max-states 98").refused(), "`game.n`");

    let drawing = with_rules("params.players = 1\nstate.game.n = 'random(1..4000001)'\nendings.e.when = 'game.n > 0'");
    assert_has(&drawing.run("solve game.toml").refused(), "one draw has 4000001 outcomes");
    assert_has(&folder().run("solve pig --max-memory lots").refused(), "such as 500M");
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_stops_it() {
    let script = "timeout --preserve-status -s INT 2 \"$HOUSERULES\" solve pig --agent best --set goal=400 --jobs 1";
    assert_has(&folder().shell(script).refused(), "interrupted");
}
