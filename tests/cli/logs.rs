//! Inputs that are logs of moves: replayed by a rule, or as the script of a choice.

use crate::harness::{Folder, assert_has, read, with_rules};

const NOUGHTS: &str =
    "extends = 'tic-tac-toe'\n[input.fields.moves]\nuntil = 'end of file'\nper_line = 1\ninto = 'choices.place'\n";
const MAY_STOP: &str = "[endings.unfinished]\non = 'out_of_dice'\n[output.lines]\nend = '{result} {turns}'\n";
const NIM: &str = "extends = 'nim'\n[input.games]\ncount = 2\nfields.n = { min = 1, max = 40 }\n\
                   fields.log = { count = 'n', into = 'choices.move', fields = { heap = {}, take = {} } }\n";
const DECISION: &str = "
params.players = 2
state.player.coins = 0
phases.turn = { for = 'player in living', choose = true, ask = 'What now?', pass = 'wait' }
rules.earn = { on = 'turn', do = 'player.coins += 2' }
rules.give = { on = 'turn', when = 'player.coins > 0', pick = 'n in 1..player.coins', do = 'player.coins -= n; next(player).coins += n' }
endings.over.on = 'out_of_dice'
input.fields.log = { until = 'end of file', type = 'line', into = 'choices', min_count = 1 }
output.lines.coins = '{(p in players: p.coins)}'
";

fn run(rules: &str, input: &str) -> crate::harness::Outcome {
    with_rules(rules).stdin(input).run("run game.toml -")
}

/// The inputs, which `check` must accept as they are.
fn generated(folder: &Folder, flags: &str) -> Vec<String> {
    let made = folder.run(&format!("generate game.toml t --json {flags}")).status(0).json();
    folder.run("check game.toml t --strict --require-answers").ok();
    made["cases"].as_array().unwrap().iter().map(|case| folder.read(case["input"].as_str().unwrap())).collect()
}

#[test]
fn a_log_that_a_rule_replays_is_made_by_playing() {
    for input in generated(&with_rules(&read("tests/problems/stack.toml")), "--count 3") {
        let mut height = 0;
        for (action, at) in input.lines().skip(1).map(|line| line.split_once(' ').unwrap()) {
            assert!(if action == "push" { height < 7 } else { at.parse::<i32>().unwrap() <= height });
            height += if action == "push" { 1 } else { -1 };
        }
        assert!(input.lines().count() > 200);
    }
}

#[test]
fn a_replayed_log_may_have_to_reach_the_end_of_the_game() {
    let rules = "params.players = 1\nstate.game.at = 0\nendings.over.on = 'setup'\noutput.lines.n = '{count(log)}'\n\
                 input.games = { count = 2, fields.log = { until = '0', min = 1, max = 9 } }\n\
                 rules.walk = { on = 'setup', do = \"for n in log { if n % 4 != game.at % 4 { fail 'out of step' }; game.at += 1 }\\n\
                 if game.at < 15 { fail 'unfinished' }\" }";
    assert_eq!(generated(&with_rules(rules), "--count 2").len(), 2);
}

#[test]
fn a_field_answers_a_choice_and_lists_forced_moves_too() {
    assert_eq!(run(NOUGHTS, "a1\nb1\nA2\nb2\na3\n").ok(), "Player 1 wins\n");
    let drawn = "b2 a1 c1 a3 a2 c2 b1 b3";
    assert_eq!(run(NOUGHTS, &format!("{drawn} c3")).ok(), "Nobody wins\n");
    assert_has(&run(NOUGHTS, &format!("{drawn} a1")).refused(), "`a1` is no move that player 1 can make here");
}

#[test]
fn an_illegal_move_is_refused_at_its_line_with_the_legal_ones() {
    let error = run(NOUGHTS, "a1\nb1\nb1\nb2\n").refused();
    assert_has(&error, "`b1` is no move that player 1 can make here\n --> <stdin>:3:1");
    assert_has(&error, "it can be `a3`, `b3`, `c3`, `a2`, `b2`, `c2` or `c1`");
    assert_has(
        &run(NOUGHTS, "a1\nb1\na2\nb2\na3\nc3\n").refused(),
        "the game is over before this move\n --> <stdin>:6:1",
    );
    assert_has(&run(&format!("{NIM}{MAY_STOP}"), "1\n1 1\n2\n1 1\n1 99\n").refused(), "--> <stdin>:5:1");
}

#[test]
fn a_log_that_stops_early_needs_an_ending() {
    assert_has(&run(NOUGHTS, "a1 b1").refused(), "the moves for `place` ran out before the game was over");
    assert_eq!(run(&format!("{NOUGHTS}{MAY_STOP}"), "a1 b1").ok(), "unfinished 3\n");
}

#[test]
fn text_answers_by_the_label_in_any_case_and_spacing() {
    assert_eq!(run(DECISION, "earn\nWait\n  give   1\nearn\n").ok(), "1 3\n");
    assert_has(&run(DECISION, "earn\ngive 1\n").refused(), "it can be `earn` or `wait`");
}

#[test]
fn scripts_of_choices_are_generated_by_playing() {
    for rules in [NOUGHTS.to_owned(), format!("{NOUGHTS}{MAY_STOP}"), NIM.to_owned(), DECISION.to_owned()] {
        assert!(generated(&with_rules(&rules), "--count 6").iter().any(|input| input.lines().count() > 4));
    }
    let strong = with_rules(NOUGHTS);
    let answers =
        (1..=generated(&strong, "--strong --budget 1").len()).map(|number| strong.read(&format!("t/{number}.ans")));
    assert_eq!(std::collections::HashSet::<String>::from_iter(answers).len(), 3);
}

#[test]
fn a_script_that_cannot_work_is_refused() {
    let refusal = |rules: String| run(&rules, "a1").refused();
    assert_has(&refusal(NOUGHTS.replace("choices.place", "choices.plaec")), "did you mean `place`");
    assert_has(&refusal(NOUGHTS.replace("until = 'end of file'\nper_line = 1\n", "")), "is one list");
    assert_has(&refusal(format!("{NOUGHTS}type = 'int'")), "this takes a square");
    assert_has(
        &refusal(format!("{NOUGHTS}[input.fields.more]\ncount = 1\ninto = 'choices'")),
        "script of `place` already",
    );
    assert_has(
        &with_rules(NOUGHTS).stdin("a1").run("run game.toml - --agent search").refused(),
        "the input lists the moves",
    );
}
