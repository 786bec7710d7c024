//! State that nothing reads, and events that nothing raises.

use std::collections::HashSet;

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Column, EventId, Expr, Game, Place, Table, visit_all};

pub fn state(game: &Game) -> Vec<Problem> {
    let mut read: HashSet<Span> = HashSet::new();
    let mut see = |expr: &Expr| {
        expr.visit(&mut |part| {
            if let Expr::Get(place) = part {
                read.extend(game.variable(place).map(|variable| variable.span));
            }
        });
    };
    game.visit_expressions(&mut see);
    // A timer does its work through its event.
    read.extend(
        game.timers.iter().filter(|timer| is_answered(game, timer.event)).map(|timer| game.events[timer.event].span),
    );

    let unread =
        game.globals.iter().chain(game.columns.iter().flatten()).filter(|variable| !read.contains(&variable.span));
    // Cards have to lie somewhere.
    let unread = unread.filter(|variable| !game.is_pile(variable));
    let warn = |variable: &crate::lang::ir::Variable| {
        Problem::warning(variable.span, format!("nothing reads the state `{}`", variable.name))
            .help("use it in a condition or in the output, or take it out")
    };
    unread.map(warn).collect()
}

fn is_answered(game: &Game, event: EventId) -> bool {
    !game.events[event].rules.is_empty() || game.endings.iter().any(|ending| ending.on == Some(event))
}

pub fn events(game: &Game) -> Vec<Problem> {
    let mut raised = vec![EventId::SETUP, EventId::ROUND_START, EventId::ROUND_END, EventId::END, EventId::OUT_OF_DICE];
    raised.extend(game.phases.iter().map(|phase| phase.event).chain(game.timers.iter().map(|timer| timer.event)));
    raised.extend(game.cards.iter().map(|cards| cards.out_of_cards));
    let mut costs_a_turn = game.input.is_some();
    for rule in &game.rules {
        visit_all(&rule.body, &mut |statement| {
            costs_a_turn |= matches!(statement.writes(), Some(Place::Field(Table::Players, Column::TURNS_TO_MISS, ..)));
        });
    }
    raised.extend(costs_a_turn.then_some(EventId::MISSED_TURN));
    let raised = game.reachable_from(raised);

    let mut warnings = Vec::new();
    for (id, event) in (0..).map(EventId).zip(&game.events).filter(|(id, _)| !raised.contains(id)) {
        let values: Vec<&str> = event.values.iter().map(|(name, ..)| name.as_str()).collect();
        let help = match id {
            EventId::ENTER | EventId::LAND => {
                "it comes from `walk(player, steps)`; assigning `player.square` raises nothing".to_owned()
            }
            EventId::ELIMINATED => "it comes from `eliminate(player)`".to_owned(),
            EventId::MISSED_TURN => "it comes from `player.turns_to_miss += 1`".to_owned(),
            _ if let Some(die) = event.die() => format!("it comes from `roll({die})`"),
            _ => format!("a rule raises it by calling it: `{}({})`", event.name, values.join(", ")),
        };
        // A built-in event has no place of its own, so those that wait for it are named.
        let endings = game.endings.iter().filter(|ending| ending.on == Some(id)).map(|ending| ending.site);
        let waiting =
            event.rules.iter().map(|rule| game.rules[*rule].site).chain(endings).map(|site| game.sites[site].span);
        let spans: Vec<Span> =
            if id.index() < EventId::RESERVED || event.die().is_some() { waiting.collect() } else { vec![event.span] };
        warnings.extend(
            spans
                .into_iter()
                .map(|span| Problem::warning(span, format!("nothing raises the event `{}`", event.name)).help(&help)),
        );
    }
    warnings
}
