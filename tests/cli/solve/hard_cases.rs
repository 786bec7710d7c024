//! Games on which a solver easily goes wrong. Each gets its right answer, or a refusal.

use serde_json::Value as Json;

use super::{assert_near, assert_wins, json_in, json_of, number};
use crate::harness::{Folder, assert_has, read, with_rules};

fn game(name: &str) -> Folder {
    with_rules(&read(&format!("tests/solving/{name}.toml")))
}

fn solved(name: &str, flags: &str) -> Json {
    json_in(&game(name), &format!("game.toml {flags}"))
}

fn refusal(name: &str, flags: &str) -> String {
    game(name).run(&format!("solve game.toml {flags}")).refused()
}

#[test]
fn a_side_that_would_lose_stalls_for_ever() {
    for name in ["stalling-beats-a-gamble", "stalling-beats-settling"] {
        let report = solved(name, "--agent best");
        assert_eq!([&report["seats"][0]["payoff"], &report["endless"]].map(number), [0.0, 1.0]);
        assert!(number(&report["error"]) < 1e-12);
        let played = game(name).run("simulate game.toml --agent best --games 5 --max-steps 2000 --json").json();
        assert_eq!(played["unfinished"], 5);
    }
}

#[test]
fn a_long_game_in_which_one_may_stall_is_solved_closely() {
    // The game is fair, and staking 0 gets nowhere.
    let rules = "params.players = 1\ngame.payoff = 'count(winners)'\nstate.game.cash = 1\n\
        choices.stake.options = '0..min(1, game.cash)'\n\
        rules.r = { on = 'turn', do = 'let n = stake(player); game.cash += random([-n, n])' }\n\
        endings.won = { when = 'game.cash == 80', winners = 'players' }\nendings.lost.when = 'game.cash == 0'";
    assert_wins(&json_of(rules, "--agent best"), &[1.0 / 80.0], 0.0);
}

#[test]
fn nothing_is_printed_or_played_from_a_wide_bound() {
    assert_wins(&solved("rare-streak-with-a-choice", "--agent best --set n=10"), &[0.7], 1e-16);
    // With 25 the bounds themselves are close, but not close enough to tell the options apart.
    for length in [25, 30] {
        for command in ["solve game.toml", "run game.toml", "simulate game.toml --games 2"] {
            let refused = game("rare-streak-with-a-choice").run(&format!("{command} --agent best --set n={length}"));
            assert_has(&refused.refused(), "cannot be solved closely enough");
        }
    }
    assert_wins(&solved("streak-too-rare-for-floats", "--set n=100"), &[0.7], 1e-16);
    assert_has(&refusal("streak-too-rare-for-floats", "--set n=1030"), "cannot be solved closely enough");
}

#[test]
fn chances_that_are_too_small_for_a_float_are_not_taken_to_be_equal() {
    let rules = "params.players = 1\nstate.game.out = 0\n\
        rules.r = { on = 'turn', do = 'if all(n in 1..40: chance(1, 1000000000)) { game.out = if chance(7, 10) { 1 } else { 2 } }' }\n\
        endings.won = { when = 'game.out == 1', winners = 'players' }\nendings.lost.when = 'game.out == 2'";
    assert_has(&with_rules(rules).run("solve game.toml").refused(), "cannot be solved closely enough");
}

#[test]
fn not_finishing_is_no_better_than_the_worst_ending_where_every_ending_costs() {
    let report = solved("every-ending-costs", "--agent best --fractions");
    assert_eq!(report["seats"][0]["payoff_fraction"], "-511/256");
    let played = game("every-ending-costs").run("simulate game.toml --agent best --games 50 --json").json();
    assert_eq!(played["seats"][0]["win_rate"], 1.0);

    let escape = "params.players = 1\ngame.payoff = '-game.n'\nstate.game.n = 0\nchoices.cheat = {}\nendings.e.on = 'turn'\n\
        rules.r = { on = 'turn', do = 'game.n = if cheat(player) { 1 / game.n } else { random(1..3) }' }";
    let options = &json_of(escape, "--agent best")["first_choice"]["options"];
    assert_eq!(options[0]["option"], "no");
    assert_near(&options[1]["payoff"], -3.0, 0.0);
    assert_near(&json_of(escape, "--agent random")["seats"][0]["payoff"], -2.5, 1e-12);
}

#[test]
fn best_goes_by_the_endings_of_the_whole_game_when_it_plays() {
    // A win was possible, so endless play pays 0, though only a loss is left by the time of the question.
    let rules = "params.players = 1\nstate.game = { lucky = 'chance(1, 2)', out = false }\nchoices.resign = {}\n\
        rules.r = { on = 'turn', when = 'not game.lucky', do = 'game.out = resign(player)' }\n\
        endings.won = { when = 'game.lucky', winners = 'players' }\nendings.lost = { when = 'game.out', lost = true }";
    assert_eq!(json_of(rules, "--agent best")["endless"], 0.5);
    let played = with_rules(rules).run("simulate game.toml --agent best --games 8 --max-steps 300 --json").json();
    assert!(number(&played["unfinished"]) > 0.0 && played["losses"] == 0, "{played}");
}

#[test]
fn a_sum_that_nothing_reads_still_overflows() {
    let report = solved("unread-sum-overflows", "");
    assert_eq!(report["fault_rate"], 1.0);
    let counting = |steps: &str| {
        let rules = format!(
            "params.players = 1\nstate.game = {{ a = 1, b = 1, c = 1, d = 1, big = 'random([1, 4000000000000000000])' }}\n\
            rules.r = {{ on = 'turn', do = '{steps}' }}\nendings.e = {{ on = 'turn', when = 'round == 70 and game.big > 0' }}"
        );
        number(&json_of(&rules, "")["fault_rate"])
    };
    assert_eq!(counting("game.a += game.big"), 0.5);
    assert_eq!(counting("game.a += first([game.big, round])"), 0.5);
    assert_eq!(counting("game.b = game.a; game.a -= 0 - game.b"), 1.0);
    assert_eq!(counting("game.a += 1; game.b += game.a; game.c += game.b; game.d += game.c"), 0.0);
}

#[test]
fn a_counter_that_cannot_overflow_costs_nothing() {
    let rules = "params.players = 1\ndice.two = { sides = 6, count = 2 }\nstate.game = { face = 0, throws = 0, sum = 0, all = 0 }\n\
        rules.r = { on = 'turn', do = 'game.face = roll(two); game.throws += 1; game.sum += game.face; game.all += game.throws + round' }\n\
        endings.e.when = 'game.face == 12'";
    let report = json_of(rules, "");
    assert_eq!((&report["unexplored"], &report["states"]), (&0.0.into(), &2.into()));
}

#[test]
fn there_is_no_median_where_the_lengths_were_not_followed_that_far() {
    let turns = &solved("very-long-game", "--details")["turns"];
    assert_eq!((&turns["min"], &turns["median"]), (&1.into(), &Json::Null));
    let shorter = read("tests/solving/very-long-game.toml").replace("3000000", "300");
    assert_eq!(json_of(&shorter, "--details")["turns"]["median"], 208);
}

#[test]
fn a_measure_that_goes_on_counting_in_a_stuck_game_is_solved_or_named() {
    let report = solved("stuck-token", "");
    assert_wins(&report, &[0.5], 0.0);
    assert_near(&report["endless"], 0.5, 1e-12);
    assert_near(&report["measures"]["length"]["mean"], 3.0, 1e-9);
    assert_has(&refusal("stuck-token", "--max-states 50"), "the measure `length` reads that");
}

#[test]
fn costly_states_are_explored_no_further_than_the_error_needs() {
    let narrower = read("tests/solving/misses-with-wide-dice.toml").replace("801..1000", "801..810");
    let report = json_of(&narrower.replace("random(1..1000)", "random(701..900)"), "--max-work 4000000");
    assert_near(&report["measures"]["misses"]["mean"], 104.5 / 95.5, 1e-9);
}

#[test]
fn too_much_work_is_refused() {
    for name in ["endless-subsets", "long-shuffle", "dozen-dice-in-order"] {
        assert_has(&refusal(name, "--max-work 3000000"), "more work than the limit of 3000000");
    }
    assert_has(&refusal("list-that-doubles", "--max-work 3000000"), "the most values are taken by `game.l`");
    let five = read("tests/solving/dozen-dice-in-order.toml").replace("12", "5").replace("1..11", "1..4");
    assert_has(&with_rules(&five).run("solve game.toml --max-work 100000").refused(), "`--max-work` raises");
    with_rules(&five).run("solve game.toml --max-work 3000000").ok();
}

#[test]
fn a_number_of_the_game_never_passes_for_an_unseen_item() {
    assert_has(&refusal("shuffled-huge-number", ""), "8808861036561039365");
    let worked_out = read("tests/solving/shuffled-huge-number.toml").replace("+ 5", "+ random(0..1)");
    assert_has(&with_rules(&worked_out).run("solve game.toml").refused(), "880886103656103936");
}
