//! What can be told from the rules alone: which lists hide their order, and how much a game can hide.

use crate::lang::diagnostics::Source;
use crate::lang::ir::{Choice, Game};
use crate::lang::rulefile::{Location, RuleSet, bundled};
use crate::lang::secrecy::Hidden;
use crate::lang::typecheck::{Mode, check};

fn game(rules: &str) -> Game {
    let set = RuleSet::load(&Location::Text(Source::new("game.toml", rules)), &[]);
    let checked = set.and_then(|set| check(&set, Mode::default()).into_result());
    checked.unwrap_or_else(|mistakes| panic!("{mistakes}\nin\n{rules}")).0
}

const LISTS: &str = "params.players = 2\npacks.pack.cards = ['a', 'b', 'c']\nendings.done.on = 'turn'\n\
    state.game.stock = 'shuffled(pack)'\nstate.game.other.type = 'list of card'\n\
    state.game.fan = { value = 'shuffled(pack)', seen_by = 'players' }\n\
    functions.rest = { of = 'l: list of card', is = \"c in l if c != 'a'\" }\n\
    events = { keep = 'l: list of card', one = 'card' }\nrules.keep = { on = 'keep', do = 'game.other = l' }\n\
    rules.one = { on = 'one', do = 'add(game.other, card)' }\n";

#[test]
fn a_shuffled_order_follows_a_list_wherever_it_is_copied() {
    let hiding = |steps: &str| {
        let game = game(&format!("{LISTS}rules.r = {{ on = 'turn', do = \"{steps}\" }}"));
        let names = game.variables().filter(|list| list.hides_order).map(|list| list.name.clone());
        Vec::from_iter(names)
    };
    for steps in [
        "shuffle(game.other)",
        "game.other = shuffled(pack)",
        "game.other = shuffled(pack)[1..2]",
        "game.other = reversed(game.stock)",
        "game.other = rest(reversed(game.stock))",
        "add(game.other, game.stock)",
        "let l = game.stock; game.other = l",
        "let l = pack; repeat 2 { game.other = l; shuffle(l) }",
        "for c in game.stock { put(c, game.stock, game.other) }",
        "for i in 1..3 { add(game.other, game.stock[i]) }",
        "for c in game.stock { one(c) }",
        "keep(game.stock)",
    ] {
        assert_eq!(hiding(steps), ["stock", "other"], "{steps}");
    }
    for steps in [
        "deal(game.stock, game.other, 2)",
        "game.other = take(game.stock, 2)",
        "put(first(game.stock), game.stock, game.other)",
        "one(take(game.stock))",
        "game.other = sorted(game.stock)",
        "game.other = game.fan; shuffle(game.fan)",
        "if round == 1 { let l = game.stock; say '{l}' } else { let m = pack; game.other = m }",
    ] {
        assert_eq!(hiding(steps), ["stock"], "{steps}");
    }
}

#[test]
fn a_list_of_shuffled_lists_keeps_its_own_order() {
    let game =
        game("params.players = 1\nstate.game.rows = '[shuffled(1..3), shuffled(1..3)]'\nendings.done.on = 'turn'");
    assert_eq!(game.globals[0].shuffled_levels, 0b10);
}

#[test]
fn bundled_games_without_secrets_hide_nothing() {
    let mut open = Vec::new();
    for file in bundled::games() {
        let set = RuleSet::load(&Location::Bundled(file.clone()), &[]).unwrap();
        for with_input in [false, set.file.input.is_some()] {
            let game = check(&set, Mode { with_input, inspecting: true, ..Mode::default() }).game;
            let unless_secret =
                if game.choices.iter().any(Choice::is_sealed) { Hidden::SealedAnswers } else { Hidden::Nothing };
            let expected = if game.has_secrets() { Hidden::More } else { unless_secret };
            assert_eq!(Hidden::in_game(&game), expected, "{}", file.name);
            if !game.has_secrets() && !game.choices.is_empty() {
                open.push(file.name.clone());
            }
        }
    }
    for name in ["pig", "estates", "ludo", "ur", "yacht", "blackjack", "shut-the-box", "connect-four"] {
        assert!(open.iter().any(|open| open == name), "{name}");
    }
}

fn hidden(steps: &str, more: &str) -> Hidden {
    Hidden::in_game(&game(&format!(
        "params.players = 2\nboard.squares = 30\ndice = {{ d.sides = 6, deck = {{ sides = 6, deck = true }} }}\n\
        state.game = {{ n = 0, won = false }}\nendings.done.on = 'round_end'\n\
        choices.high = {{}}\nchoices.given.takes = 'player, n: int'\n\
        rules.r = {{ on = 'turn', do = \"{steps}\" }}\n{more}"
    )))
}

const TWO_CALLS: &str = "{ game.won = high(player) } else { game.won = not high(player) }";
const SEALED: &str = "choices.bid = { options = '1..3', sealed = true }";
const ASKING: &str = "events.ev = 'player, n: int'\nrules.ev = { on = 'ev', do = 'game.won = high(player) and n > 3' }";

#[test]
fn a_draw_that_was_not_shown_is_hidden() {
    for (steps, more) in [
        (format!("let x = roll(d); if x > 3 {TWO_CALLS}").as_str(), ""),
        (&format!("if chance(1, 2) {TWO_CALLS}"), ""),
        (&format!("game.n = roll(d); let x = game.n; game.n = 0; if x > 3 {TWO_CALLS}"), ""),
        ("let x = roll(d); if x == 6 and high(player) { x = 1 }; game.won = x > 3", ""),
        ("let x = roll(d); say '{x > 3}'; game.won = high(player) and x > 4", ""),
        ("let x = roll(d); if round > 1 { say '{x}' }; game.won = high(player) and x > 4", ""),
        ("let x = roll(d); given(player, x); game.won = high(players[1]) and x > 4", ""),
        ("let x = 0; repeat 2 { game.won = high(player) and x > 3; x = roll(d) }", ""),
        ("let x = 0; while chance(1, 2) { x += 1 }; game.won = high(player) and x > 1", ""),
        ("let x = 0; repeat 3 { if chance(1, 2) { break }; x += 1 }; game.won = high(player) and x > 1", ""),
        ("for i in 1..3 { if chance(1, 2) and high(player) { game.n += i } }", ""),
        ("repeat roll(d) { high(player) }", ""),
        ("if chance(1, 2) { high(player); stop }; game.won = high(player)", ""),
        ("let l = shuffled(1..3); game.won = high(player) and first(l) == 1", ""),
        ("for p in shuffled(players) { high(p) }", ""),
        ("high(player)", "phases.turn.for = 'player in shuffled(players)'"),
        ("if peek(d) > 3 { high(player) }", ""),
        ("if roll(deck) > 3 { game.n = 1 }; high(player)", ""),
        ("let c = roll(deck); if c > 3 { say '{c}' }; high(player)", ""),
        ("if chance(1, 2) { reverse_order() }; high(player)", ""),
        ("ev(player, roll(d))", ASKING),
        ("let x = roll(d); ev(player, 1); game.n = x", ASKING),
        ("if chance(1, 2) { ev(player, 1) } else { ev(player, 1); game.n = 1 }", ASKING),
        ("game.n = 1", "rules.s = { on = 'turn', pick = 'x in 1..3', do = 'game.won = high(player) and x > 1' }"),
        (
            "game.n = 1",
            "rules.s = { on = 'turn', seen_by = 'next(player)', do = \"let x = roll(d); say '{x}'; game.won = high(player) and x > 1\" }",
        ),
        ("let x = roll(d); game.won = bid(player) == x", SEALED),
    ] {
        assert_eq!(hidden(steps, more), Hidden::More, "{steps}\n{more}");
    }
}

#[test]
fn a_draw_that_was_shown_is_not_hidden() {
    for (steps, more) in [
        (format!("let x = roll(d); say '{{x}}'; if x > 3 {TWO_CALLS}").as_str(), ""),
        (&format!("let x = roll(d); walk(player, x); if x > 3 {TWO_CALLS}"), ""),
        (&format!("game.n = roll(d); if game.n > 3 {TWO_CALLS}"), ""),
        ("let x = roll(d); if x > 3 { given(player, x) } else { game.won = given(player, x) and x > 1 }", ""),
        ("let x = roll(d); let y = x + 1; say '{x}'; game.won = high(player) and y > 4", ""),
        ("let x = roll(d); game.n = x; game.won = high(player) and x > 4", ""),
        ("if chance(1, 2) { game.won = high(player) }", ""),
        ("game.won = (roll(d) > 3) == high(player)", ""),
        ("let c = roll(deck); say '{c}'; high(player)", ""),
        ("game.n = roll(deck); say '{game.n}'; high(player)", ""),
        ("walk(player, roll(deck)); high(player)", ""),
        ("let x = roll(d); say '{x}'; if x == 1 { reverse_order() }; high(player)", ""),
        ("let x = roll(d); say '{x}'; ev(player, x)", ASKING),
    ] {
        assert_eq!(hidden(steps, more), Hidden::Nothing, "{steps}\n{more}");
    }
    assert_eq!(hidden("let x = roll(d); say '{x}'; game.won = bid(player) == x", SEALED), Hidden::SealedAnswers);
}
