//! Lines of the story that look meant for the table, and are kept from it.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Expr, FormulaId, Game, ListId, Op, Place, Rule, Stmt, Table, cells, visit_all};
use crate::lang::secrecy::{Flow, written_by};

pub fn withheld(game: &Game) -> Vec<Problem> {
    if game.choices.is_empty() || game.is_hidden || !game.has_secrets() {
        return Vec::new();
    }
    // Where only cards are secret, the players sit at one table and mostly see what is done there.
    let only_cards_are_secret = cells::Place::all(game)
        .filter(|(place, state)| state.is_secret && !matches!(place, cells::Place::Column(Table::Pairs, _)))
        .all(|(_, state)| game.is_pile(state));
    let is_shared = |players: FormulaId| game.formulas[players].expr != Expr::list(ListId::EMPTY);
    let has_seen_by = game.variables().any(|state| state.seen_by.is_some_and(is_shared));
    let mut warnings = Vec::new();
    for ((rule, span), line) in Flow::of(game).lines {
        let rule = &game.rules[rule];
        if rule.seen_by.is_some() || line.known.is_to_all() {
            continue;
        }
        // With `seen_by` on state, there may well be players who see what several hold.
        let is_for_nobody = if has_seen_by { line.known.is_to_nobody() } else { line.known.may_be_to_nobody() };
        let message = if !line.shows_a_secret && only_cards_are_secret && game.cards.is_some() {
            "not everyone is told this line, because a secret decides whether it is told"
        } else if is_for_nobody && line.shows_a_secret {
            "perhaps nobody is told this line, because no one player sees all that it shows"
        } else if is_for_nobody {
            "perhaps nobody is told this line, because no one player sees all that decides whether it is told"
        } else if line.shows_a_secret && reads_a_pile_that_is_turned_up(game, rule) {
            "not everyone is told this line, because it shows a card that may still be face down"
        } else {
            continue;
        };
        let help = "say who is told, as in `seen_by = \"players\"` or `seen_by = \"player\"`";
        warnings.push(Problem::warning(span, format!("in `play`, {message}")).help(help));
    }
    warnings
}

/// Whether the rule reads a secret pile that its event only empties, in a rule that adds to an open one.
fn reads_a_pile_that_is_turned_up(game: &Game, rule: &Rule) -> bool {
    let is_pile = |place: &Place, is_secret: bool| {
        game.variable(place).is_some_and(|state| game.is_pile(state) && state.is_secret == is_secret)
    };
    let (mut turned_up, mut filled) = (Vec::new(), Vec::new());
    for other in game.events[rule.event].rules.iter().map(|other| &game.rules[*other]) {
        let (mut changed, mut adds_openly) = (Vec::new(), false);
        visit_all(&other.body, &mut |statement| {
            changed.extend(written_by(statement).into_iter().filter(|pile| is_pile(pile, true)).map(cells::Place::of));
            if let Stmt::Discard(Expr::Op(Op::Prepend | Op::Append(_) | Op::Extend, ..)) = statement
                && let Some(pile) = statement.writes()
            {
                adds_openly |= is_pile(pile, false);
                filled.push(cells::Place::of(pile));
            }
        });
        let asks = other.offer.is_some() || {
            let mut asks = other.when.chooses();
            visit_all(&other.body, &mut |statement| asks |= statement.expressions().into_iter().any(Expr::chooses));
            asks
        };
        // A hand that is played from stays a secret.
        if adds_openly && !asks {
            turned_up.extend(changed);
        }
    }
    turned_up.retain(|pile| !filled.contains(pile));
    let mut read = Vec::from_iter(rule.each.iter().chain(&rule.pick).map(|(_, list)| list));
    visit_all(&rule.body, &mut |statement| read.extend(statement.expressions()));
    let is_turned_up = |part: &Expr| matches!(part, Expr::Get(pile) if turned_up.contains(&cells::Place::of(pile)));
    read.into_iter().any(|expr| expr.contains(is_turned_up))
}
