//! Best play, in `solve` and in the commands that play.

use super::{assert_near, assert_wins, json, json_of, number};
use crate::harness::{assert_has, folder, with_rules};

/// Whoever takes the last of the sticks wins. With `may_pass`, taking none is allowed.
const STICKS: &str = "params = { players = 2, sticks = 6, may_pass = false }\nstate.game.left = 'sticks'\n\
    choices.grab = { options = '(if may_pass { 0 } else { 1 })..min(3, game.left)', ask = 'How many of {game.left}?' }\n\
    rules.r = { on = 'turn', do = 'game.left -= grab(player)' }\n\
    endings.e = { on = 'turn', when = 'game.left == 0', winners = 'player' }";

#[test]
fn the_first_choice_is_ranked() {
    let report = json_of(STICKS, "--agent best");
    assert_wins(&report, &[1.0, 0.0], 0.0);
    let options = serde_json::json!([
        { "option": "2", "payoff": 1.0, "best": true, "chance": 1.0 },
        { "option": "1", "payoff": -1.0, "best": false, "chance": 0.0 },
        { "option": "3", "payoff": -1.0, "best": false, "chance": 0.0 },
    ]);
    assert_eq!(
        (&report["first_choice"]["options"], &report["first_choice"]["question"]),
        (&options, &"How many of 6?".into())
    );
}

#[test]
fn a_player_who_would_lose_stalls_for_ever_and_one_who_can_win_does() {
    let stalled = json_of(STICKS, "--agent best --set may_pass=true");
    assert_eq!((number(&stalled["endless"]), number(&stalled["seats"][0]["payoff"])), (1.0, 0.0));
    assert!(stalled["turns"]["mean"].is_null());
    assert_wins(&json_of(STICKS, "--agent best --set may_pass=true --set sticks=3"), &[1.0], 0.0);

    // Waiting is as good as leaving, so each is taken half of the time.
    let alone = "params.players = 1\nchoices.leave = {}\nstate.game.out = false\nrules.r = { on = 'turn', do = 'game.out = leave(player)' }\n\
        endings.e = { when = 'game.out', winners = 'players' }";
    let report = json_of(alone, "--agent best --fractions");
    assert_eq!((&report["seats"][0]["win_fraction"], &report["turns"]["mean_fraction"]), (&"1".into(), &"2".into()));
}

#[test]
fn players_with_one_payoff_play_together() {
    let rules = "params.players = 3\nstate.game.sum = 0\nchoices.put.options = '1..3'\nrules.r = { on = 'turn', do = 'game.sum += put(player)' }\n\
        endings.won = { on = 'round_end', when = 'game.sum == 9', winners = 'players' }\nendings.lost = { on = 'round_end', lost = true }";
    assert_wins(&json_of(rules, "--agent best"), &[1.0; 3], 0.0);
    assert_wins(&json_of(rules, "--agent best --agent best --agent random"), &[1.0 / 3.0; 3], 1e-16);
}

#[test]
fn the_order_of_a_pile_is_known_only_if_it_is_laid_open() {
    let rules = |sight: &str| {
        format!(
            "params.players = 1\nstate.game = {{ pile = {{ value = 'shuffled([1, 1, 2])', {sight} }}, right = false }}\n\
            choices.guess.options = '1..2'\nrules.r = {{ on = 'turn', do = 'let said = guess(player); game.right = said == take(game.pile)' }}\n\
            endings.won = {{ when = 'game.right', winners = 'players' }}\nendings.lost = {{ on = 'turn', lost = true }}"
        )
    };
    assert_wins(&json_of(&rules("seen_by = 'players'"), "--agent best"), &[1.0], 0.0);
    for sight in ["secret = true", "secret = false"] {
        assert_wins(&json_of(&rules(sight), "--agent best"), &[2.0 / 3.0], 1e-16);
    }
}

#[test]
fn the_policy_has_every_option_of_every_decision() {
    let scratch = with_rules(STICKS);
    scratch.run("solve game.toml --agent best --set sticks=3 --policy all.csv").ok();
    let policy = scratch.read("all.csv");
    assert_eq!(policy.lines().next(), Some("decision,seat,choice,question,state,option,payoff,chance"));
    let rows = Vec::from_iter(policy.lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
    let told = Vec::from_iter(rows.iter().map(|row| [row[0], row[1], row[3], row[5], row[6], row[7]].join(" ")));
    let expected = [
        "1 1 How many of 3? 1 -1.0 0.0",
        "1 1 How many of 3? 2 -1.0 0.0",
        "1 1 How many of 3? 3 1.0 1.0",
        "2 2 How many of 2? 1 -1.0 0.0",
        "2 2 How many of 2? 2 1.0 1.0",
    ];
    assert_eq!(told, expected);
    assert_has(&scratch.run("solve game.toml --agent best --policy all.csv").refused(), "--force");
    assert_has(&scratch.run("solve game.toml --policy other.csv").refused(), "needs `--agent best`");
}

#[test]
fn best_plays_in_a_simulation_as_it_was_solved() {
    let agents = "pig --set goal=12 --agent best --agent random";
    let exact = number(&json(agents)["seats"][0]["win_rate"]);
    let [one, three] =
        [1, 3].map(|jobs| folder().run(&format!("simulate {agents} --games 3000 --json --jobs {jobs}")).json());
    assert_eq!(one, three);
    assert_near(&one["seats"][0]["win_rate"], exact, 0.03);

    let rotated = with_rules(STICKS)
        .run("simulate game.toml --set sticks=21 --agent best --agent random --rotate --games 200 --json");
    assert!(number(&rotated.json()["agents"]["best"]["win_rate"]) > 0.97);
}

#[test]
fn best_plays_in_run_and_gives_exact_hints() {
    let scratch = with_rules(STICKS).stdin("hint\n1\n1\n");
    let played = scratch.run("play game.toml --agent best --seed 1").status(0).stdout;
    assert_has(&played, "  +1.000000  2 (best)\n  -1.000000  1\n  -1.000000  3\n");
    assert_has(&played, "Player 2 wins");
    assert_eq!(with_rules(STICKS).run("run game.toml --agent best --set sticks=8").ok(), "Player 2 wins\n");
}

#[test]
fn best_play_in_a_very_long_game_is_found_directly() {
    // In a fair game no stake is better than another.
    let rules = "params.players = 1\nstate.game.cash = 50\nchoices.stake.options = '1..min(3, min(game.cash, 400 - game.cash))'\n\
        rules.r = { on = 'turn', do = 'let n = stake(player); game.cash += random([-n, n])' }\n\
        endings.won = { when = 'game.cash == 400', winners = 'players' }\nendings.lost = { when = 'game.cash == 0', lost = true }";
    assert_wins(&json_of(rules, "--agent best"), &[0.125], 0.0);

    let rare = "params.players = 2\nstate.game.hit = false\nchoices.aim = {}\n\
        rules.r = { on = 'turn', do = 'let well = aim(player); game.hit = chance(if well { 2 } else { 1 }, 200000)' }\n\
        endings.won = { on = 'turn', when = 'game.hit', winners = 'player' }";
    assert_wins(&json_of(rare, "--agent best"), &[1.0 / (2.0 - 1e-5)], 1e-16);
}
