//! Keeping a list sorted never changes the odds, however it is filled and read.

use rayon::prelude::*;

use super::{assert_close, chances, problem, solved, unsorted};
use crate::solve::Request;
use crate::study::problem::Problem;
use crate::vm::flat::{Op, Routine};

/// Each leaves three dice in the list that it names.
const FILLS: &[(&str, &str)] = &[
    ("let own = (n in 1..3: roll(die))", "own"),
    ("let own = [roll(die)]; repeat 2 { add(own, roll(die)) }", "own"),
    ("clear(game.dice); repeat 3 { add(game.dice, roll(die)) }", "game.dice"),
    ("player.dice = (n in 1..3: roll(die)); game.dice = player.dice; let own = game.dice", "own"),
    ("player.dice = (n in 1..3: roll(die))", "player.dice"),
];

const BLIND: &[&str] = &[
    "game.n = sum(LIST) + max(LIST) * count(x in LIST if x == 1)",
    "game.n = sorted(LIST)[2] + 3 * first(sorted(x in LIST: -x))",
    "if any(x in LIST: count(y in LIST if y == x) > 1) or 3 in LIST { game.n = random(LIST) }",
    "for x in LIST { if x > 1 { game.n += x } }; say '{LIST}'",
    "remove(LIST, 2); game.n = total(LIST)",
    "game.n = sum((x in LIST: if x == 1 { roll(die) } else { x }))",
];

const ORDERED: &[&str] = &[
    "game.n = LIST[1]",
    "game.n = head(LIST)",
    "game.n = take(LIST)",
    "game.n = last((x in LIST if x > 0))",
    "game.n = first(sorted(x in LIST: x % 2))",
    "game.n = first(most(x in LIST: x % 2))",
    "game.n = longest_run(x in LIST: x > 1)",
    "game.n = count(x in LIST while x < 3)",
    "for x in LIST { game.n = x }",
    "for x in LIST { game.n += game.n + x }",
    "for x in LIST { if x == 3 { break }; game.n += x }",
    "if any(x in LIST: 4 / (x - 1) == 2) { game.n = 1 }",
    "if LIST == [3, 2, 1] { game.n = 1 }",
    "game.n = sum(x in LIST: x * roll(fixed))",
    "let other = [0]; add(other, LIST); game.n = other[2]",
    "passed(LIST)",
    "game.kept = LIST",
];

fn game(steps: &str) -> Problem {
    let rules = format!(
        r#"
        params.players = 1
        dice = {{ die.sides = 3, fixed = {{ sides = 3, script = [1, 2, 3] }} }}
        state.game = {{ n = 0, dice.type = "list of int", kept = [0] }}
        state.player.dice.type = "list of int"
        functions.total = {{ of = "all: list of int", is = "sum(all)" }}
        functions.head = {{ of = "all: list of int", is = "all[1]" }}
        events.passed = "all: list of int"
        rules.passed = {{ on = "passed", do = "game.n = all[1]" }}
        rules.throw = {{ on = "turn", do = "{steps}" }}
        endings.one = {{ on = "turn", when = "game.n + head(game.kept) == 1", winners = "player" }}
        endings.even = {{ on = "turn", when = "game.n % 2 == 0" }}
        endings.odd.on = "turn"
        "#
    );
    problem(&rules, &[]).expect(steps)
}

fn sorts(problem: &Problem) -> bool {
    let mut instructions = problem.loaded.executable.program.functions.iter().flat_map(|own| own.instructions());
    instructions.any(|own| matches!(&own.op, Op::Routine(routine) if **routine == Routine::SortBag))
}

fn assert_sorted_only_if(is_blind: bool, steps: &str) {
    let problem = game(steps);
    assert_eq!(sorts(&problem), is_blind, "{steps}");
    let [found, expected] =
        [&problem, &unsorted(&problem)].map(|own| chances(&solved(own, Request::default()).unwrap()));
    assert_close(&found, &expected, 1e-12, steps);
}

#[test]
fn a_list_is_filled_in_any_order_just_before_it_is_sorted() {
    for (fill, is_blind) in [
        ("repeat 3 { add(player.dice, roll(die)) }; say '{player.dice}'", true),
        ("player.dice = (n in 1..3: roll(die))", true),
        ("repeat 3 { add(player.dice, roll(die)) }; game.n = player.dice[1]", false),
        ("repeat 3 { add(player.dice, roll(die)); if player.dice[1] == 3 { add(player.dice, 1) } }", false),
        ("repeat 3 { add(player.dice, roll(die)) }; passed(player.dice)", false),
    ] {
        assert_sorted_only_if(
            is_blind,
            &format!("{fill}; player.dice = sorted(player.dice); game.n += player.dice[2]"),
        );
    }
}

#[test]
fn only_lists_whose_order_cannot_matter_are_sorted() {
    let uses = BLIND.iter().map(|steps| (steps, true)).chain(ORDERED.iter().map(|steps| (steps, false)));
    let all: Vec<_> = uses.flat_map(|used| FILLS.iter().map(move |fill| (fill, used))).collect();
    all.into_par_iter().for_each(|((fill, list), (steps, is_blind))| {
        assert_sorted_only_if(is_blind, &format!("{fill}; {}", steps.replace("LIST", list)));
    });
}
