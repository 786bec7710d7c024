//! What keeps games small, and the bound true.

use super::{assert_near, assert_wins, json, json_of, number};
use crate::harness::{assert_has, folder, with_rules};

fn solo(rest: &str) -> String {
    format!("params.players = 1\ndice.die.sides = 6\n{rest}")
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    for game in ["goose", "pig --set goal=20 --agent best --details"] {
        assert_eq!(json(&format!("{game} --jobs 1")), json(&format!("{game} --jobs 5")));
    }
}

#[test]
fn thirty_dice_in_a_turn_merge_by_their_sum() {
    let rules = solo(
        "state.game.high = false\nrules.r = { on = 'turn', do = 'game.high = sum(n in 1..30: roll(die)) == 179' }\n\
        endings.won = { on = 'turn', when = 'game.high', winners = 'player' }\nendings.lost.on = 'turn'",
    );
    let report = json_of(&rules, "--fractions");
    // One die shows 5 and the rest 6, which is 30 in 6^30.
    assert_eq!(report["seats"][0]["win_fraction"], (5.to_string() + "/") + &6_u128.pow(29).to_string());
    assert_eq!(report["states"], 2);
}

#[test]
fn twelve_dice_in_a_list_merge_where_their_order_cannot_matter() {
    let fills = [
        "let dice = (n in 1..12: roll(die)); game.low = max(dice) < 6",
        "let dice = (n in 1..12: roll(die)); game.low = sorted(dice)[12] < 6",
        "repeat 12 { add(game.dice, roll(die)) }; say '{game.dice}'; game.low = 6 not in game.dice",
    ];
    for steps in fills {
        let rules = solo(&format!(
            "state.game = {{ low = false, dice.type = 'list of int' }}\nrules.r = {{ on = 'turn', do = \"{steps}\" }}\n\
            endings.won = {{ on = 'turn', when = 'game.low', winners = 'player' }}\nendings.lost.on = 'turn'"
        ));
        assert_wins(&json_of(&rules, "--max-states 100000"), &[(5.0_f64 / 6.0).powi(12)], 1e-15);
    }
}

#[test]
fn a_shuffled_pile_is_a_multiset_even_when_it_is_shuffled_again() {
    let rules = solo(
        "state.game = { pile = 'shuffled(n in 1..52: n % 13)', hand.type = 'list of int' }\n\
        rules.r = { on = 'turn', do = 'game.hand = take(game.pile, 2); game.pile = shuffled(game.pile); add(game.hand, take(game.pile))' }\n\
        endings.three = { on = 'turn', when = 'all(card in game.hand: card == first(game.hand))', winners = 'player' }\nendings.no.on = 'turn'",
    );
    assert_eq!(json_of(&rules, "--fractions")["seats"][0]["win_fraction"], "1/425");
}

#[test]
fn a_deck_has_no_order_and_like_cards_are_one() {
    let rules = "params.players = 2\ndice.pack = { faces = { ace = 1, blank = 39 }, deck = true }\nstate.game.found = false\n\
        rules.r = { on = 'turn', do = \"game.found = roll(pack) == 'ace'\" }\nendings.e = { on = 'turn', when = 'game.found', winners = 'player' }";
    let report = json_of(rules, "--fractions");
    assert_eq!(
        (&report["seats"][0]["win_fraction"], &report["turns"]["mean_fraction"]),
        (&"1/2".into(), &"41/2".into())
    );
    assert!(number(&report["states"]) < 50.0);
}

#[test]
fn state_that_only_a_rare_turn_reads_is_kept() {
    // No scouting game comes to the rule that reads `first`.
    let rules = solo(
        "state.game = { first = 'random(1..3)', sixes = 0 }\n\
        rules.r = { on = 'turn', do = 'game.sixes = if roll(die) == 6 { game.sixes + 1 } else { -1 }' }\n\
        endings.won = { when = 'game.sixes == 9 and game.first == 2', winners = 'players' }\nendings.lost.when = 'game.sixes in [-1, 9]'",
    );
    assert_eq!(json_of(&rules, "--fractions")["seats"][0]["win_fraction"], format!("1/{}", 3 * 6_u64.pow(9)));
}

#[test]
fn players_who_meet_only_rarely_are_not_solved_apart() {
    let rules = "params = { players = 2, goal = 4 }\nextends = 'parts/race'\ndice.throw.sides = 2\n\
        rules.rare = { on = 'turn', when = 'player.square == 2 and chance(1, 100000)', do = 'next(player).square = 1' }";
    let [report, joint] = ["", "--joint"].map(|flag| json_of(rules, flag));
    assert_eq!((&report["solved_apart"], &report["seats"]), (&false.into(), &joint["seats"]));
}

#[test]
fn very_long_games_keep_their_bound() {
    let rare = "params.players = 2\nstate.game.hit = false\nrules.r = { on = 'turn', do = 'game.hit = chance(1, 1000000000)' }\n\
        endings.e = { on = 'turn', when = 'game.hit', winners = 'player' }";
    let report = json_of(rare, "--joint");
    assert_wins(&report, &[1.0 / (2.0 - 1e-9)], 1e-16);
    assert_near(&report["turns"]["mean"], 1e9, 1e-3);

    let ruin = solo(
        "state.game.cash = 300\nrules.r = { on = 'turn', do = 'game.cash += random([-1, 1])' }\n\
        endings.rich = { when = 'game.cash == 2000', winners = 'players' }\nendings.ruined.when = 'game.cash == 0'",
    );
    let report = json_of(&ruin, "");
    assert_wins(&report, &[0.15], 1e-16);
    assert_near(&report["turns"]["mean"], 300.0 * 1700.0, 1e-5);
}

#[test]
fn endless_play_and_faults_have_their_chances() {
    let rules = solo(
        "state.game = { face = 'random(1..6)', n = 0 }\n\
        rules.spin = { on = 'turn', when = 'game.face == 1', do = 'while true { game.n = 1 - game.n }' }\n\
        rules.divide = { on = 'turn', when = 'game.face == 2', do = 'game.n = 1 / game.n' }\n\
        rules.trap = { on = 'turn', when = 'game.face == 3', do = \"fail 'a trap on {game.face}'\" }\n\
        endings.won = { on = 'turn', when = 'game.face == 4', winners = 'player' }",
    );
    let report = json_of(&rules, "--fractions");
    assert_eq!((&report["endless_fraction"], &report["seats"][0]["win_fraction"]), (&"1/2".into(), &"1/6".into()));
    assert!(report["turns"]["mean"].is_null());
    assert_near(&report["fault_rate"], 1.0 / 3.0, 1e-15);
    let text = with_rules(&rules).run("solve game.toml").ok().replace('\n', " ");
    ["for ever in 50.0000%", "division by zero", "a trap on 3"].into_iter().for_each(|part| assert_has(&text, part));
}

#[test]
fn a_counter_is_state_only_as_far_as_it_is_read() {
    let until_six = "state.game = { face = 0, throws = 0 }\nrules.r = { on = 'turn', do = 'game.face = roll(die); game.throws += 1' }\n";
    let report = json_of(&solo(&format!("{until_six}endings.e.when = 'game.face == 6 and turns > 3'")), "--fractions");
    assert_eq!(report["turns"]["mean_fraction"], "9");

    let rules = solo(&format!("{until_six}endings.e.when = 'game.face == 6'"));
    assert_eq!(json_of(&rules, "")["states"], 2);
    let report = json_of(&rules, "--measure throws=game.throws --measure odd=turns%2==1");
    assert_near(&report["measures"]["throws"]["mean"], 6.0, 1e-9);
    assert_near(&report["measures"]["odd"]["mean"], 6.0 / 11.0, 1e-9);
    assert!(number(&report["unexplored"]) <= number(&report["error"]) && number(&report["error"]) < 1e-9);
}

#[test]
fn an_input_gives_the_set_up() {
    let report = folder().file("two.in", "1 0  2  1 100  0 0  0  0").run("solve chutes two.in --json").status(0).json();
    assert_eq!(report["seats"].as_array().unwrap().len(), 2);
    assert!(number(&report["seats"][0]["win_rate"]) > 0.52);
}

#[test]
fn a_script_of_the_rule_file_is_followed_until_it_runs_out() {
    let rules = "params.players = 1\ndice.fixed = { sides = 6, script = [1, 2, 3] }\nstate.game.sum = 0\n\
        rules.r = { on = 'turn', do = 'game.sum += roll(fixed) * random(0..1)' }\n\
        endings.won = { on = 'out_of_dice', when = 'game.sum >= 5', winners = 'players' }";
    let report = json_of(rules, "");
    assert_eq!([&report["seats"][0]["win_rate"], &report["fault_rate"]].map(number), [0.25, 0.75]);
    assert_has(report["faults"][0]["cause"].as_str().unwrap(), "ran out");
}

#[test]
fn a_shuffled_list_inside_another_is_followed() {
    let rules = "params.players = 1\nstate.game = { pile = 'shuffled(1..3)', rows = [[5]] }\n\
        rules.r = { on = 'turn', do = 'if chance(1, 2) { add(game.rows, game.pile) }' }\n\
        endings.won = { on = 'turn', when = 'first(last(game.rows)) == 1', winners = 'player' }\nendings.lost.on = 'turn'";
    assert_eq!(json_of(rules, "--fractions")["seats"][0]["win_fraction"], "1/6");
}

#[test]
fn counts_are_right_where_a_late_turn_has_a_cycle() {
    // Only the last turn throws until a 6, and all turns have the same second draw.
    let rules = solo(
        "state.game.n = 0\nevents.thrown = ''\nrules.count = { on = 'thrown', do = 'game.n += 1' }\n\
        rules.r = { on = 'turn', do = 'if chance(1, 2) { while roll(die) < 6 and turns == 5 { }; thrown() } else { thrown() }' }\n\
        endings.e = { on = 'turn', when = 'turns == 5' }",
    );
    assert_near(&json_of(&rules, "--details")["rules"]["rules.count"], 5.0, 1e-12);
}
