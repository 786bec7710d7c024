//! What makes `search` strong: proofs, playouts that learn, usual play as a floor, a strategy, and the clock.

use crate::harness::{assert_has, folder, with_rules};

fn win_rate(report: &serde_json::Value, agent: &str) -> f64 {
    report["agents"][agent]["win_rate"].as_f64().unwrap()
}

/// Each option of the last hint, with its payoff.
fn hinted(shown: &str) -> Vec<(String, f64)> {
    let lines = shown.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    let mut options = Vec::from_iter(
        lines
            .filter(|words| words.len() > 1 && words[0].starts_with(['+', '-']))
            .filter_map(|words| Some((words[1].to_owned(), words[0].parse().ok()?))),
    );
    options.sort_by(|a, b| a.0.cmp(&b.0));
    options
}

#[test]
fn a_hint_proves_what_solving_finds() {
    for moves in ["a1\nb1\nc3\n", "b2\na2\na1\n", "b1\nb2\nb3\na2\n"] {
        let hint = |agent: &str| {
            let command = format!("play tic-tac-toe --seat 1 --seat 2 --seed 1 --agent {agent}");
            folder().stdin(format!("{moves}hint\n")).run(&command).status(0).stdout
        };
        let (searched, solved) = (hint("search"), hint("best"));
        assert_eq!(hinted(&searched), hinted(&solved));
        assert_eq!(searched.matches("(proved)").count(), 9 - moves.lines().count(), "{searched}");
    }
}

#[test]
fn a_win_is_taken_and_not_put_off_for_ever() {
    let rules = "params.players = 1\nstate.game.won = false\nchoices.win.usual = false\n\
        rules.r = { on = 'turn', do = 'game.won = win(player)' }\n\
        endings.won = { on = 'turn', when = 'game.won', winners = 'player' }\noutput.lines.n = '{round}'";
    assert_eq!(with_rules(rules).run("run game.toml --agent search:50").status(0).stdout, "1\n");
}

#[test]
fn playouts_that_learn_are_the_same_with_any_engine_and_threads() {
    for game in ["connect-four", "hex --set size=4", "nim"] {
        let run = |flags: &str| {
            folder().run(&format!("simulate {game} --agent search:40 --games 3 --json {flags}")).status(0).json()
        };
        assert_eq!(run("--jobs 1 --engine interpreter"), run("--jobs 2 --engine native"));
    }
}

/// Each of 40 rounds has a bet with the chances 60%, 50% and so on, of which the first is the usual one.
const BETS: &str = "params.players = 1\nstate.game = { points = 0, strayed = 0 }\nchoices.bet = { options = '1..5', usual = '1' }\n\
    game.payoff = 'game.points'\nendings.done = { on = 'turn', when = 'round == 40' }\noutput.lines.n = '{game.strayed}'\n\
    strategies.wild = { params.n = 5, choices.bet = 'n' }\n[rules.r]\non = 'turn'\n\
    do = 'let n = bet(player); if n != 1 { game.strayed += 1 }; repeat n { let lost = random(1..2) }; if random(1..10) <= 7 - n { game.points += 1 }'";

#[test]
fn a_short_search_keeps_to_the_usual_option() {
    let strayed: u32 = with_rules(BETS).run("run game.toml --agent search:15").ok().trim().parse().unwrap();
    assert!(strayed <= 2, "{strayed} of 40");
}

#[test]
fn the_usual_option_is_left_once_it_is_beaten() {
    let rules = BETS.replace("<= 7 - n", "<= 2 * n").replace("round == 40", "round == 1");
    assert_eq!(with_rules(&rules).run("run game.toml --agent search:300").ok(), "1\n");
}

#[test]
fn a_strategy_gives_the_first_guess() {
    let strayed = |agent: &str| with_rules(BETS).run(&format!("run game.toml --agent {agent}")).ok();
    assert_eq!(strayed("search:2,wild"), "40\n");
    assert_eq!(strayed("search:2,wild:n=1"), "0\n");
    assert_eq!(strayed("search:2,usual"), "0\n");
}

#[test]
fn a_strategy_plays_the_playouts() {
    // The lock pays only if all its twenty digits are right, which no playout would find by itself.
    let rules = "params.players = 1\nstate.game.paid = 1\nchoices.try = {}\nchoices.digit.options = '0..9'\ngame.payoff = 'game.paid'\n\
        strategies.knowing.choices.digit = '7'\nendings.done.on = 'turn'\noutput.lines.n = '{game.paid}'\n[rules.r]\non = 'turn'\n\
        do = 'if try(player) { game.paid = 5; repeat 20 { if digit(player) != 7 { game.paid = 0 } } }'";
    assert_eq!(with_rules(rules).run("run game.toml --agent search:20").ok(), "1\n");
    assert_eq!(with_rules(rules).run("run game.toml --agent search:20,knowing").ok(), "5\n");
}

#[test]
fn a_decision_is_made_as_usual_unless_another_is_better() {
    let rules = "params.players = 1\nstate.game.n = 0\nendings.done.on = 'turn'\noutput.lines.n = '{game.n}'\ngame.payoff = 'PAYS'\n\
        rules.r = { on = 'turn', ask = 'Which?', pick = 'n in [4]', allowed = 'n in 1..9', do = 'game.n = n' }";
    assert_eq!(with_rules(&rules.replace("PAYS", "0")).run("run game.toml --agent search:50").ok(), "4\n");
    assert_eq!(with_rules(&rules.replace("PAYS", "game.n")).run("run game.toml --agent search:50").ok(), "9\n");
}

#[test]
fn a_search_by_the_clock_stops_once_it_has_a_proof() {
    let command = "simulate nim --set heaps=[1,2,4] --agent search:600s --games 2 --json";
    assert_eq!(folder().run(command).status(0).json()["seats"][0]["win_rate"], 1.0);
    let report = folder().run("simulate kuhn-poker --agent search:1ms --games 2 --json").status(0).json();
    assert_eq!(win_rate(&report, "search:1ms"), 0.5);
    assert_eq!(folder().run("run nim --set heaps=[1,2,4] --agent search:599.5S --jobs 2").ok(), "Player 1 wins\n");
}

#[test]
fn a_search_that_is_written_wrongly_is_refused() {
    for (agent, cause) in [
        ("search:601s", "1ms to 600s"),
        ("search:0s", "1ms to 600s"),
        ("search:-1s", "1ms to 600s"),
        ("search:2min", "or a time, as in `search:2s`"),
        ("search:wild", "as in `search:500`"),
        ("search:10,", "name a strategy"),
        ("search:10,best", "name a strategy"),
        ("search:10,wilt", "wild"),
        ("search:10,wild:m=1", "`m`"),
    ] {
        assert_has(&with_rules(BETS).run(&format!("run game.toml --agent {agent}")).refused(), cause);
    }
}

#[test]
fn each_game_of_an_input_is_played_as_its_own_number_and_fields_have_it() {
    for (wanted, input, answers) in
        [("game_number", "3\n1\n1\n1\n", "1\n2\n3\n"), ("given", "4\n2\n2\n3\n2\n", "2\n2\n3\n2\n")]
    {
        let rules = format!(
            "params.players = 1\nstate.game.n = 0\nchoices.c.options = '1..3'\ngame.payoff = '-abs(game.n - {wanted})'\n\
            input.fields.games = {{}}\ninput.games = {{ count = 'games', fields.given = {{}} }}\n\
            rules.r = {{ on = 'turn', do = 'game.n = c(player)' }}\nendings.done.on = 'turn'\noutput.lines.n = '{{game.n}}'"
        );
        for agent in ["search:20", "best"] {
            assert_eq!(with_rules(&rules).stdin(input).run(&format!("run game.toml --agent {agent}")).ok(), answers);
        }
    }
}
