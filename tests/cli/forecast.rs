//! `[forecast]`: how sure it says that it is, and that its playouts share no chance.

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

/// The share of the playouts that seat 1 wins, for each of three seeds.
fn shares(rules: &str, input: &str) -> [f64; 3] {
    let folder = with_rules(&format!("extends = 'base.toml'\n{rules}")).file("base.toml", GAME).stdin(input);
    [0, 1, 2].map(|seed| {
        let report = folder.run(&format!("run game.toml --json --seed {seed}")).status(0).json();
        assert_eq!(report["output"], "won\n", "{rules}");
        report["forecasts"][0]["shares"]["won"].as_f64().unwrap()
    })
}

#[test]
fn chance_before_the_forecast_is_drawn_afresh_in_each_playout() {
    let outcome = "output.lines.result.text = \"{if game.total <= 4 { 'won' } else { 'lost' }}\"";
    for (rules, input) in [
        ("state.game.total = 'random(1..6)'", ""),
        ("rules.r = { on = 'setup', do = 'toss()' }", ""),
        ("rules.r = { on = 'last', do = 'toss()' }", ""),
        // The game may be over by then.
        ("rules.r = { on = 'first', do = 'toss()' }\nendings.soon = { on = 'first', when = 'game.total > 2' }", ""),
        // The input's dice stay what they are.
        (
            "rules.r = { on = 'setup', do = 'game.total = random(1..6) - 6; toss()' }\n\
          input.fields.rolls = { count = 1, into = 'dice.die' }",
            "6",
        ),
        ("choices.bid.options = '1..6'\nrules.r = { on = 'setup', do = 'game.total = bid(players[1])' }", ""),
    ] {
        for share in shares(&format!("{outcome}\n{rules}"), input) {
            assert!((share - 2.0 / 3.0).abs() < 0.05, "{share} for {rules}");
        }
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
