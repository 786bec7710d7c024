//! Best play where something is hidden.
//!
//! The values, best replies and counts of information sets of the bundled games are those of OpenSpiel 2.0.2. Its values
//! are from a linear program, and good to 12 places.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json as literal};

use super::{assert_near, json, json_of, number};
use crate::harness::{assert_has, folder, with_rules};

const KUHN: f64 = -1.0 / 18.0;
const LEDUC: f64 = -0.085_606_424_078;

#[track_caller]
fn assert_equilibrium(game: &str, value: f64, sets: u64) {
    let report = json(&format!("{game} --agent best"));
    let error = number(&report["error"]);
    assert!(error <= 1e-6, "the error is {error}");
    assert_near(&report["seats"][0]["payoff"], value, error + 1e-12);
    assert_near(&report["seats"][1]["payoff"], -value, error + 1e-12);
    assert_eq!(report["information_sets"], literal!({ "1": sets, "2": sets }));
}

/// Seat 1's payoff in random play, and then each seat's when it makes the best reply to random play.
fn against_random(game: &str) -> [Json; 3] {
    [("random", 0), ("best --agent random", 0), ("random --agent best", 1)].map(|(agents, seat)| {
        json(&format!("{game} --fractions --agent {agents}"))["seats"][seat]["payoff_fraction"].clone()
    })
}

#[test]
fn kuhn_poker() {
    assert_equilibrium("kuhn-poker", KUHN, 6);
    assert_eq!(against_random("kuhn-poker"), ["1/8", "1/2", "5/12"]);
}

#[test]
fn leduc_poker() {
    assert_equilibrium("leduc-poker", LEDUC, 144);
    assert_eq!(against_random("leduc-poker"), ["-5/64", "167/80", "383/144"]);
}

#[test]
fn liars_dice_at_random_and_with_few_sides() {
    assert_eq!(json("liars-dice --fractions")["seats"][0]["payoff_fraction"], "-7/216");
    // A seat knows its face, and which bids have been made. Of those, an even number leaves seat 1 to speak, and the
    // highest leaves no choice: 3 faces times half of the 2^5 sets of the other bids.
    let report = json("liars-dice --set sides=3 --agent best");
    assert_eq!(report["information_sets"], literal!({ "1": 48, "2": 48 }));
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn liars_dice_at_its_best() {
    assert_equilibrium("liars-dice", -7.0 / 258.0, 6_144);
}

#[test]
#[ignore = "slow; .ci/run runs it"]
fn liars_dice_against_random() {
    assert_eq!(against_random("liars-dice"), ["-7/216", "72167/90720", "2059/2688"]);
}

#[test]
fn goofspiel() {
    assert_equilibrium("goofspiel", 0.0, 81);
    assert_eq!(against_random("goofspiel"), ["0", "17/24", "17/24"]);
}

#[test]
fn rock_paper_scissors() {
    assert_equilibrium("rock-paper-scissors", 0.0, 1);
    assert_eq!(against_random("rock-paper-scissors"), ["0", "0", "0"]);
}

/// Kuhn showed that seat 1 bets the J with any chance up to 1/3, the K three times as often, and the Q never.
#[test]
fn the_first_choice_is_given_for_each_holding() {
    let report = json("kuhn-poker --agent best");
    let first_choices = report["first_choices"].as_array().unwrap();
    assert_eq!((first_choices.len(), &first_choices[0]), (3, &report["first_choice"]));
    let [jack, queen, king] = ["hand [J]", "hand [Q]", "hand [K]"].map(|holding| {
        let first = first_choices.iter().find(|first| first["holding"] == holding).unwrap();
        number(&first["options"].as_array().unwrap().iter().find(|option| option["option"] == "yes").unwrap()["chance"])
    });
    assert!(queen < 1e-4 && (king - 3.0 * jack).abs() < 1e-4, "it bets {jack}, {queen} and {king}");
}

#[test]
fn precision_bounds_the_error_and_the_error_bounds_the_distance_from_the_value() {
    for (game, value, precision) in
        [("leduc-poker", LEDUC, 0.1), ("leduc-poker", LEDUC, 1e-3), ("kuhn-poker", KUHN, 1e-9)]
    {
        let report = json(&format!("{game} --agent best --precision {precision}"));
        let error = number(&report["error"]);
        assert!(error <= precision, "the error is {error}");
        assert!(precision < 1e-6 || error > 1e-6, "a wider precision stops sooner");
        assert_near(&report["seats"][0]["payoff"], value, error + 1e-12);
    }
    assert_eq!(json("kuhn-poker --agent best"), json("kuhn-poker --agent best --precision 1e-6"));
}

#[test]
fn a_precision_that_cannot_be_met_is_refused() {
    let refusal = |precision| folder().run(&format!("solve kuhn-poker --agent best --precision={precision}")).refused();
    for precision in ["0", "-1", "fine", "nan", "inf", ""] {
        assert_has(&refusal(precision), "a number above 0");
    }
    assert_has(&refusal("1e-20"), "cannot be solved closely enough");
}

#[test]
fn the_limit_on_work_names_the_bound_that_was_reached() {
    let solve = |flags: &str| folder().run(&format!("solve leduc-poker --agent best --max-work 4000000 {flags}"));
    let refusal = solve("").refused();
    assert_has(&refusal, "the limit on work was reached");
    let (_, bound) = refusal.lines().next().unwrap().rsplit_once(' ').unwrap();
    let bound: f64 = bound.parse().unwrap();
    assert!(1e-6 < bound && bound < 0.1, "{refusal}");
    // It is printed to two digits.
    solve(&format!("--precision {}", bound * 1.1)).ok();

    assert_has(&folder().run("solve leduc-poker --agent best --max-work 1000").refused(), "too large");
}

#[test]
fn results_do_not_depend_on_the_threads() {
    for arguments in ["leduc-poker --agent best --precision 1e-3", "goofspiel --agent random --agent best"] {
        let [one, two] = [1, 2].map(|jobs| {
            let scratch = folder();
            let report = scratch.run(&format!("solve {arguments} --jobs {jobs} --json --policy all.csv")).ok();
            (report, scratch.read("all.csv"))
        });
        assert_eq!(one, two);
    }
}

/// Each guesses a coin that nobody has seen, and all who are right win.
const COIN: &str = "params.players = 2\nstate.game.coin = { value = 'random(1..2)', secret = true }\n\
    state.player.said = 0\nchoices.guess.options = '1..2'\nrules.r = { on = 'turn', do = 'player.said = guess(player)' }\n\
    endings.e = { on = 'round_end', winners = 'p in players if p.said == game.coin' }";

#[test]
fn three_best_seats_are_refused_but_one_among_three_is_solved() {
    assert_has(&with_rules(COIN).run("solve game.toml --set players=3 --agent best").refused(), "more than two seats");
    let report = json_of(COIN, "--set players=3 --agent random --agent random --agent best --fractions");
    assert_eq!(report["seats"][2]["win_fraction"], "1/2");
    assert_eq!(report["information_sets"], literal!({ "3": 4 }));
}

#[test]
fn two_best_seats_need_payoffs_with_a_constant_sum() {
    for command in ["solve", "simulate"] {
        let refusal = with_rules(COIN).run(&format!("{command} game.toml --agent best")).refused();
        assert_has(&refusal, "don't have the same sum");
    }
    // The sum need not be 0.
    let shifted = "extends = 'kuhn-poker'\n\
        game.payoff = '5 + if player in winners { next(player).stake } else { -player.stake }'";
    assert_near(&json_of(shifted, "--agent best")["seats"][0]["payoff"], 5.0 + KUHN, 1e-6);
}

#[test]
fn a_game_with_something_hidden_may_have_a_thousand_draws_and_answers() {
    // One draw, and then the guess may be put off until the last of the answers. With 0 there is no last.
    let rules = "params = { players = 1, answers = 0 }\n\
        state.game = { coin = { value = 'random(1..2)', secret = true }, said = 0 }\n\
        choices.guess.options = '0..2'\nrules.r = { on = 'turn', do = 'game.said = guess(player)' }\n\
        endings.right = { on = 'turn', when = 'game.said == game.coin', winners = 'player' }\n\
        endings.wrong = { on = 'turn', when = 'game.said > 0 or turns == answers', lost = true }";
    assert_near(&json_of(rules, "--agent best --set answers=999")["seats"][0]["win_rate"], 0.5, 1e-9);
    for answers in [1000, 0] {
        let refusal = with_rules(rules).run(&format!("solve game.toml --agent best --set answers={answers}")).refused();
        assert_has(&refusal, "something is hidden, and play may go on for ever");
        assert_has(&refusal, "1000 draws and answers");
    }
}

#[test]
fn an_open_game_with_cycles_may_hold_a_throw_while_it_asks() {
    // A 6 is wild, so two faces win for the one that loses.
    let wild = "params.players = 1\ndice.die.sides = 6\nstate.game.face = 0\nchoices.wild.options = '1..5'\n\
        rules.r = { on = 'turn', do = 'let face = roll(die); if face == 6 { face = wild(player) }; game.face = face' }\n\
        endings.won = { on = 'turn', when = 'game.face == 5', winners = 'player' }\n\
        endings.lost = { on = 'turn', when = 'game.face == 1', lost = true }";
    assert_eq!(json_of(wild, "--agent best --fractions")["seats"][0]["win_fraction"], "2/3");

    // It throws until it has a 6.
    let keep = "params.players = 1\ndice.die.sides = 6\nstate.game.score = 0\ngame.payoff = 'game.score'\n\
        choices.keep.takes = 'player, face: int'\nendings.kept = { on = 'turn', when = 'game.score > 0' }\n\
        rules.r = { on = 'turn', do = 'let face = roll(die); if keep(player, face) { game.score = face }' }";
    assert_near(&json_of(keep, "--agent best")["seats"][0]["payoff"], 6.0, 1e-9);
}

#[test]
fn the_policy_has_every_information_set_in_a_players_words() {
    let scratch = folder();
    scratch.run("solve kuhn-poker --agent best --policy all.csv").ok();
    let mut reader = csv::Reader::from_path(scratch.path("all.csv")).unwrap();
    let columns = ["decision", "seat", "choice", "question", "state", "option", "payoff", "chance"];
    assert_eq!(reader.headers().unwrap(), &columns[..]);
    let rows = Vec::from_iter(reader.records().map(Result::unwrap));
    let chance = |row: &csv::StringRecord| row[7].parse::<f64>().unwrap();

    let sets = BTreeSet::from_iter(rows.iter().map(|row| (&row[1], &row[4])));
    assert_eq!((rows.len(), sets.len()), (24, 12));
    for options in rows.chunks(2) {
        assert_eq!(options[0][0], options[1][0]);
        assert!((chance(&options[0]) + chance(&options[1]) - 1.0).abs() < 1e-12, "{options:?}");
    }
    // Seat 2 has only one equilibrium strategy.
    for (question, known, expected) in [
        ("You hold the J. Do you bet?", "Player 1 checks", 1.0 / 3.0),
        ("You hold the Q. Do you bet?", "Player 1 checks", 0.0),
        ("You hold the Q, and face a bet. Do you call?", "Player 1 bets", 1.0 / 3.0),
        ("You hold the K, and face a bet. Do you call?", "Player 1 bets", 1.0),
    ] {
        let row = rows.iter().find(|row| (&row[1], &row[3], &row[5]) == ("2", question, "yes")).unwrap();
        assert_has(&row[4], known);
        assert!((chance(row) - expected).abs() < 1e-4, "{row:?}");
    }
}

#[test]
fn the_headline_says_what_a_best_reply_takes() {
    // Against a seat that always bets and calls, the J folds for 1, the Q breaks even and the K wins 2.
    let rules = "extends = 'kuhn-poker'\nstrategies.bold.choices = { bet = 'true', call = 'true' }";
    let printed = with_rules(rules).run("solve game.toml --agent best --agent bold").ok();
    assert!(printed.starts_with("The best reply, in seat 1, takes 0.333333 a game from `bold`."), "{printed}");
    let printed = folder().run("solve kuhn-poker --agent random --agent best").ok();
    assert!(printed.starts_with("The best reply, in seat 2, takes 0.416667 a game from `random`."), "{printed}");
}

#[test]
fn best_plays_its_mixed_strategy() {
    let measures = [
        "opening_bluff=first(players[1].hand) == 'J' and players[1].stake == 2",
        "second_bluff=first(players[2].hand) == 'J' and players[2].stake == 2",
        "queen_folds=first(players[2].hand) == 'Q' and game.folded == players[2]",
    ];
    let report = |command: &[&str]| {
        let mut arguments = [command, &["kuhn-poker", "--agent", "best", "--json"]].concat();
        arguments.extend(measures.iter().flat_map(|measure| ["--measure", measure]));
        folder().run_with(&arguments).status(0).json()
    };
    let (solved, played) = (report(&["solve"]), report(&["simulate", "--games", "4000"]));
    for name in ["opening_bluff", "second_bluff", "queen_folds"] {
        let share = number(&solved["measures"][name]["mean"]);
        let standard_error = (share * (1.0 - share) / 4000.0).sqrt();
        assert_near(&played["measures"][name]["mean"], share, 4.0 * standard_error + 1e-6);
    }
    // Seat 2 has the J in a third of all games, and a strategy that is not mixed would bluff in none or in a sixth or more.
    assert!((0.04..0.13).contains(&number(&played["measures"]["second_bluff"]["mean"])));
}

#[test]
fn a_hint_shows_the_chances_and_is_the_same_whichever_card_the_other_holds() {
    let (mut hints, mut deals) = (BTreeMap::new(), BTreeSet::new());
    for seed in 1..=16 {
        let printed = folder().stdin("hint\nyes\n").run(&format!("play kuhn-poker --agent best --seed {seed}")).ok();
        let hand = |seat: u8| printed.split_once(&format!("Player {seat}: hand [")).unwrap().1[..1].to_owned();
        let (hint, _) = printed.split_once("Player 1> yes").unwrap();
        assert_eq!(hints.entry(hand(1)).or_insert(hint.to_owned()), hint);
        deals.insert((hand(1), hand(2)));
    }
    assert_eq!(deals.len(), 6);
    assert_has(&hints["Q"], "-0.333333  no (100%)");
    assert_has(&hints["J"], "-1.000000  yes (");
}
