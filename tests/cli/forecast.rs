//! `[forecast]`: how sure it says that it is, and the warning of chance that its playouts would share.

use crate::harness::{assert_has, with_rules};

const GAME: &str = r#"
input.layout = "free"
params.players = 2
board.squares = 9
dice.die.sides = 6
state = { game = { total = 0, luck = 0 }, pair.bond = 0 }
timers.player.wait = 0
events.toss = ""
phases = { first.once = true, last.once = true, later.once = true }
forecast.after = "last"
rules.toss = { on = "toss", do = "game.total += roll(die)" }
endings.over.when = "round > game.luck + players[1].bond[players[2]] + players[1].wait"
endings.over.winners = "random(players)"
"#;

fn warnings(more: &str) -> usize {
    let report = with_rules(&format!("extends = 'base.toml'\n{more}")).file("base.toml", GAME).run("lint game.toml");
    report.status(0).stdout.matches("before the forecast starts").count()
}

#[test]
fn lint_warns_of_each_kind_of_chance_before_the_forecast() {
    for rules in [
        "state.game.luck = 'random(1..6)'",
        "state.pair.bond = 'roll(die)'",
        "timers.player.wait = 'random(1..6)'",
        "board.start = 'random(squares)'",
        "tiles.trap.at = 'random(squares)'",
        "roles = { cat.seats = 1, mouse.seats = 1 }",
        "phases.first.for = 'player in shuffled(players)'",
        "phases.last.when = 'chance(1, 2)'",
        "rules.r = { on = 'setup', pick = 'p in players', do = 'game.total = p.seat' }",
        "rules.r = { on = 'first', when = 'chance(1, 2)', do = 'game.total = 1' }",
        "rules.r = { on = 'last', do = 'toss()' }",
        "state.game.pile = '1..5'\nrules.r = { on = 'setup', do = 'shuffle(game.pile)' }",
        "board.start = 'random(squares)'\ninput.fields.start.into = 'players[1].square'",
        "state.game.luck = 'random(1..6)'\ninput.fields.luck = { prefix = 'L', optional = true, into = 'game.luck' }",
    ] {
        assert_eq!(warnings(rules), 1, "{rules}");
    }
}

#[test]
fn lint_accepts_chance_that_comes_later_or_that_the_input_settles() {
    for rules in [
        "rules.r = { on = 'later', do = 'toss()' }",
        "rules.r = { on = 'last', do = 'toss()' }\nforecast.after = 'first'",
        "rules.r = { on = 'first', do = 'toss()' }\nforecast.after = 'setup'",
        "rules.r = { on = 'setup', when = 'not has_input', do = 'toss()' }",
        "rules.r = { on = 'setup', do = 'if not has_input { toss() }' }",
        "rules.r = { on = 'setup', do = 'toss()' }\ninput.fields.rolls = { count = 1, into = 'dice.die' }",
        "state.game.pile = '1..5'\nrules.r = { on = 'setup', do = 'game.total = take(game.pile)' }",
        "state.game.luck = 'random(1..6)'\ninput.fields.luck.into = 'game.luck'",
        "board.start = 'random(squares)'\ninput.fields.starts = { for = 'p in players', into = 'p.square' }",
        "tiles.trap.at = 'random(squares)'\ninput.fields.kinds = { for = 's in squares', into = 's.tile' }",
        "roles = { cat.seats = 1, mouse.seats = 1 }\ninput.fields.parts = { for = 'p in players', into = 'p.role' }",
    ] {
        assert_eq!(warnings(rules), 0, "{rules}");
    }
}

#[test]
fn an_even_game_is_too_close_to_call_and_an_uneven_one_is_not() {
    assert_has(&with_rules(GAME).run("run game.toml").status(0).stderr, "(margin 3.1 points); too close to call\n");
    let uneven = with_rules(&GAME.replace("random(players)", "players[random([1, 1, 2])]")).run("run game.toml --json");
    assert!(uneven.stderr.ends_with(" points)\n"), "{}", uneven.stderr);
    let forecast = &uneven.json()["forecasts"][0];
    assert_eq!(forecast["too_close"], false);
    assert_eq!(forecast["shares"].as_object().unwrap().len(), 2);
    for (output, share) in forecast["shares"].as_object().unwrap() {
        let [low, high] = [0, 1].map(|end| forecast["intervals"][output][end].as_f64().unwrap());
        assert!((low..high).contains(&share.as_f64().unwrap()) && (0.055..0.061).contains(&(high - low)), "{forecast}");
    }
}
