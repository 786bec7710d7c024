//! The state that can follow from a sealed answer: all that may be changed after one, within its step, and all that
//! such state is copied into before a later question.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::lead_up::LeadUp;
use super::{Flow, written_by};
use crate::lang::ir::cells::Place;
use crate::lang::ir::{self, Column, EventId, Expr, Game, Op, Rule, Slot, Stmt, Table, visit_all};

#[derive(Clone, Debug, Default)]
pub struct Sealed {
    /// Each with whether only its holder's own answer changes it, so that they may go on seeing their own.
    pub places: IndexMap<Place, bool>,
    /// The events that may be running when a sealed choice is asked.
    pub events: HashSet<EventId>,
    /// Those that are raised after an answer, and so count whole.
    pub following: HashSet<EventId>,
    pub lead_up: LeadUp,
}

/// The player who is asked, if the expression asks a sealed choice.
fn asked_in<'e>(game: &Game, expr: &'e Expr) -> Option<&'e Expr> {
    let mut asked = None;
    expr.visit(&mut |part| match part {
        Expr::Op(Op::Choose(id), values, _) if game.choices[*id].is_sealed() => {
            asked = values.get(game.choices[*id].player_index())
        }
        _ => {}
    });
    asked
}

struct SealedWrites<'g> {
    game: &'g Game,
    sealed: Sealed,
    /// Every event in question has the player who answered as its `player`.
    is_player_kept: bool,
}

impl Sealed {
    pub fn of(game: &Game) -> Self {
        let mut sealed = Self::after_answers(game);
        if sealed.places.is_empty() {
            return sealed;
        }
        sealed.lead_up = LeadUp::of(game, &sealed.events);
        // A copy may be copied again.
        loop {
            let known = sealed.places.clone();
            for (place, is_own) in Flow::with(game, sealed.clone()).copies_of_answers {
                *sealed.places.entry(place).or_insert(true) &= is_own;
            }
            if sealed.places == known {
                return sealed;
            }
        }
    }

    fn after_answers(game: &Game) -> Self {
        let mut writes = SealedWrites { game, sealed: Self::default(), is_player_kept: true };
        let mut known = game.choices.iter().any(ir::Choice::is_sealed).then_some(usize::MAX);
        while known.is_some_and(|known| known != writes.sealed.events.len() + writes.sealed.following.len()) {
            known = Some(writes.sealed.events.len() + writes.sealed.following.len());
            (0..game.events.len()).for_each(|event| writes.event(event.into()));
        }
        writes.sealed.places.values_mut().for_each(|is_own| *is_own &= writes.is_player_kept);
        writes.sealed
    }
}

impl SealedWrites<'_> {
    fn event(&mut self, id: EventId) {
        let (game, mut is_after) = (self.game, self.sealed.following.contains(&id));
        let mut player = game.events[id].player.map(Expr::slot);
        for rule in game.events[id].rules.iter().map(|rule| &game.rules[*rule]) {
            let (first, asked) = self.first_to_ask(rule).unzip();
            if first.is_some() {
                self.sealed.events.insert(id);
            }
            let own = asked.flatten().cloned().or(player.clone());
            let from = if is_after || (first.is_some() && !rule.each.is_empty()) { Some(0) } else { first };
            if let Some(from) = from {
                visit_all(&rule.body[from..], &mut |statement| self.follows(statement, own.as_ref()));
                is_after = true;
            }
            player = player.filter(|player| own.as_ref() == Some(player));
        }
    }

    /// The first of the rule's statements that may ask, and whom, if it does so itself.
    fn first_to_ask<'r>(&mut self, rule: &'r Rule) -> Option<(usize, Option<&'r Expr>)> {
        if let Some(player) = asked_in(self.game, &rule.when) {
            return Some((0, Some(player)));
        }
        rule.body.iter().enumerate().find_map(|(index, outer)| {
            let mut found = None;
            visit_all(std::slice::from_ref(outer), &mut |statement| {
                let asked = statement.expressions().into_iter().find_map(|expr| asked_in(self.game, expr));
                if asked.is_some() || statement.raises().iter().any(|event| self.sealed.events.contains(event)) {
                    found = found.or(Some((index, asked)));
                }
            });
            found
        })
    }

    fn follows(&mut self, statement: &Stmt, player: Option<&Expr>) {
        for place in written_by(statement).into_iter().filter(|place| self.game.variable(place).is_some()) {
            self.mark(Place::of(place), holder(place).is_some_and(|holder| Some(holder) == player));
        }
        match statement {
            Stmt::Walk(Expr::Op(ir::Op::ByPiece, ..), ..) => {
                self.mark(Place::Column(Table::Pieces, Column::SQUARE), false)
            }
            Stmt::Walk(mover, ..) => self.mark(Place::Column(Table::Players, Column::SQUARE), Some(mover) == player),
            Stmt::Eliminate(..) => self.mark(Place::Column(Table::Players, Column::ALIVE), false),
            _ => {}
        }
        for (event, given) in raised_with(self.game, statement) {
            let given = self.game.events[event].player.and_then(|slot| given.iter().find(|(to, _)| *to == slot));
            self.is_player_kept &=
                self.game.events[event].rules.is_empty() || given.is_none_or(|(_, given)| Some(*given) == player);
            self.sealed.following.insert(event);
        }
    }

    fn mark(&mut self, place: Place, is_own: bool) {
        *self.sealed.places.entry(place).or_insert(true) &= is_own;
    }
}

/// The player whose state it is.
pub fn holder(place: &ir::Place) -> Option<&Expr> {
    match place {
        ir::Place::Field(Table::Players, _, row, _) => Some(row),
        ir::Place::Field(Table::Pairs, _, row, _) => {
            if let Expr::Op(_, seats, _) = &**row {
                seats.first()
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The events that a statement raises, each with what it gives for their values.
pub fn raised_with<'s>(game: &Game, statement: &'s Stmt) -> Vec<(EventId, Vec<(Slot, &'s Expr)>)> {
    let given: &[Expr] = match statement {
        Stmt::Raise(_, values, _) => values,
        Stmt::Walk(player, ..) | Stmt::Land(player, _) | Stmt::Eliminate(player, _) => std::slice::from_ref(player),
        _ => &[],
    };
    let slots = |event: EventId| game.events[event].values.iter().map(|(.., slot)| *slot);
    statement.raises().iter().map(|event| (*event, slots(*event).zip(given).collect())).collect()
}
