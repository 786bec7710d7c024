//! Values that a line tells everyone as soon as they are drawn.

use std::collections::HashSet;

use crate::lang::ir::{Channel, EventId, Expr, Game, ListId, Op, Owner, Place, Rule, Stmt, visit_all};
use crate::lang::secrecy::reads::{unwrapped, values_shown, written_by};
use crate::lang::secrecy::sealed::raised_with;

/// In a game without secrets.
pub fn tells_everyone(rule: &Rule) -> bool {
    rule.seen_by.as_ref().is_none_or(|listeners| *listeners == Expr::list(ListId::PLAYERS))
}

/// Whether these steps of the rule are sure to say what the place holds, before it changes or anyone is asked.
pub fn is_said_next(game: &Game, rule: &Rule, place: &Place, steps: &[Stmt]) -> bool {
    let value = Expr::Get(place.clone());
    if value.has_side_effects() {
        return false;
    }
    let is_read =
        |written: &&Place| value.contains(|part| matches!(part, Expr::Get(read) if is_same_state(read, written)));
    for step in steps {
        if step.expressions().into_iter().any(Expr::chooses) || written_by(step).iter().any(is_read) {
            return false;
        }
        match step {
            Stmt::Tell(Channel::Say, line, _)
                if tells_everyone(rule) && values_shown(line).any(|shown| *shown == value) =>
            {
                return true;
            }
            Stmt::Walk(_, steps, _) => return *steps == value,
            Stmt::Raise(..) => return values_said_by(game, step).contains(&&value),
            Stmt::Set(..) | Stmt::Update(..) | Stmt::Discard(_) | Stmt::Tell(..) => {}
            _ => return false,
        }
    }
    false
}

fn is_same_state(one: &Place, other: &Place) -> bool {
    crate::lang::ir::cells::Place::of(one) == crate::lang::ir::cells::Place::of(other)
}

/// Of the values that a statement gives to an event, those that the event's first rule says first of all.
pub fn values_said_by<'s>(game: &Game, statement: &'s Stmt) -> Vec<&'s Expr> {
    let mut said = Vec::new();
    for (event, given) in raised_with(game, statement) {
        let Some(line) = opening_line(game, event) else { continue };
        let is_said = |slot| values_shown(line).any(|shown| *shown == Expr::slot(slot));
        said.extend(given.into_iter().filter(|(slot, _)| is_said(*slot)).map(|(_, value)| unwrapped(value)));
    }
    said
}

fn opening_line(game: &Game, event: EventId) -> Option<&crate::lang::ir::Template> {
    let rule = &game.rules[*game.events[event].rules.first()?];
    let always_fires = rule.owner == Owner::Game
        && rule.when == Expr::TRUE
        && rule.each.is_empty()
        && rule.pick.is_none()
        && rule.offer.is_none();
    match rule.body.first()? {
        Stmt::Tell(Channel::Say, line, _) if always_fires && tells_everyone(rule) => Some(line),
        _ => None,
    }
}

/// Whether all can tell which cards are left in each die that is a deck.
pub fn every_card_is_said(game: &Game) -> bool {
    let mut said: HashSet<*const Expr> = HashSet::new();
    for rule in &game.rules {
        let mut blocks = vec![&rule.body];
        visit_all(&rule.body, &mut |statement| match statement {
            Stmt::If(_, then, otherwise) => blocks.extend([then, otherwise]),
            Stmt::For(_, _, body, _) | Stmt::Repeat(_, body, _) | Stmt::While(_, body, _) => blocks.push(body),
            _ => {}
        });
        for block in blocks {
            for (index, statement) in block.iter().enumerate() {
                let values = match statement {
                    Stmt::Set(place, value) if is_said_next(game, rule, place, &block[index + 1..]) => vec![value],
                    Stmt::Walk(_, steps, _) => vec![steps],
                    Stmt::Raise(..) => values_said_by(game, statement),
                    _ => Vec::new(),
                };
                said.extend(values.into_iter().map(|value| std::ptr::from_ref(unwrapped(value))));
            }
        }
    }
    let is_unsaid = |part: &Expr| {
        let Expr::Op(Op::Roll(die), ..) = part else { return false };
        let die = &game.dice[*die];
        // The sum of several cards doesn't tell which they were.
        die.deck && !(said.contains(&std::ptr::from_ref(part)) && game.formulas[die.count].expr == Expr::Const(1))
    };
    let mut are_all_said = true;
    game.visit_expressions(&mut |expr| are_all_said &= !expr.contains(is_unsaid));
    are_all_said
}
