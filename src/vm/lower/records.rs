//! What a program needs so that each seat's record can be kept, and so that worlds can be found which fit one.

use super::Lowering;
use super::builder::Builder;
use crate::lang::ir::{ChoiceId, Game, Rule, SiteId, Stmt, Table};
use crate::lang::secrecy::Hidden;
use crate::vm::flat::{FunctionId, Note, Operand, Place, Pure, Routine};

impl Lowering<'_> {
    pub fn viewers(&mut self) -> Vec<(Place, FunctionId)> {
        let (game, mut viewers) = (self.game, Vec::new());
        for (place, variable) in Place::all(game) {
            let Some(formula) = variable.seen_by else { continue };
            let function = self.function(|b| {
                let row = b.parameter();
                let holders = if place.table() == Some(Table::Pairs) {
                    let count = b.player_count();
                    let width = b.add(count, 1);
                    let holder = b.pure(Pure::Quotient, row, width);
                    let first = b.pure(Pure::Multiply, holder, width);
                    [holder, b.subtract(row, first)]
                } else {
                    [row, row]
                };
                b.bindings.extend(game.row_slots.into_iter().zip(holders));
                let players = b.formula(formula);
                b.give_back(players);
            });
            viewers.push((place, function));
        }
        viewers
    }
}

impl Builder<'_, '_> {
    pub fn record(&mut self, note: Note, values: &[Operand]) {
        if self.lowering.keeps_records {
            self.routine(Routine::Trace(note), values);
        }
    }

    /// This row, if it is a pile whose cards a seat may see move.
    pub fn recorded_pile(&self, (place, row): (Place, Operand)) -> Option<(Place, Operand)> {
        let game = self.game;
        let is_pile = place.variable(game).is_some_and(|variable| game.is_pile(variable));
        (is_pile && !game.is_hidden && self.lowering.hidden == Hidden::More).then_some((place, row))
    }

    pub fn redeal(&mut self, site: SiteId, steps: &[Stmt]) {
        let (player, done) = (self.parameter(), self.new_block());
        self.at_site(site, |b| b.with_slot(b.game.viewer, player, |b| b.body(steps, done)));
        self.fall_into(done);
    }

    pub fn recount(&mut self) {
        self.count_heads();
        self.list_holders();
    }
}

/// Without secrets, the others are told an agent's answer to a decision, and are told nothing of usual play.
pub fn has_unlisted_play(game: &Game, id: ChoiceId) -> bool {
    let is_offered_as_it_is =
        |rule: &Rule| rule.offer.as_ref().is_some_and(|offer| offer.when == rule.when && offer.items == rule.pick);
    let mut rules = game.rules.iter().filter(|rule| game.decision_of(rule) == Some(id));
    game.choices[id].called().is_none() && !(game.has_secrets() && rules.all(is_offered_as_it_is))
}
