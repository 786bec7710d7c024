//! Who is told a line of the story. Only the seats' records keep one from anybody.

use super::builder::Builder;
use super::constant;
use crate::lang::diagnostics::Span;
use crate::lang::ir::{self, Channel, Expr, ListId, Slot};
use crate::vm::flat::{Cell, Op, Operand, Routine, Test};

/// Its conditions are on the player in the game's `viewer`.
pub struct Listeners {
    /// A list of players.
    among: Expr,
    condition: Expr,
    /// Whether the player whose step it is may be told it while an answer is sealed.
    is_unsealed: Expr,
}

impl Listeners {
    pub fn expressions(&self) -> [&Expr; 3] {
        [&self.among, &self.condition, &self.is_unsealed]
    }
}

impl Builder<'_, '_> {
    /// Of a line of the present rule; `None` if it needs no more care than any other.
    pub fn listeners(&self, channel: Channel, line: Span) -> Option<Listeners> {
        if channel != Channel::Say {
            return None;
        }
        let (game, rule, everyone) = (self.game, self.rule?, Expr::list(ListId::PLAYERS));
        let found = self.lowering.flow.as_ref()?.lines.get(&(rule, line));
        let [known, is_unsealed] = match found {
            Some(line) => [line.known.condition(game), line.sealed.condition(game)],
            None => [Expr::FALSE, Expr::FALSE],
        };
        match &game.rules[rule].seen_by {
            Some(named) => Some(Listeners { among: named.clone(), condition: Expr::TRUE, is_unsealed }),
            None if known == Expr::TRUE && is_unsealed == Expr::TRUE => None,
            None => Some(Listeners { among: everyone, condition: known, is_unsealed }),
        }
    }

    pub fn confide(&mut self, listeners: &Listeners) {
        let viewer = self.game.viewer;
        let players = match (&listeners.among, &listeners.condition) {
            (_, &Expr::FALSE) => constant(ListId::EMPTY.handle()),
            (Expr::Op(ir::Op::List(_), only, _), &Expr::TRUE) if only.len() == 1 => {
                let player = self.expr(&only[0]);
                self.list_of_one(player)
            }
            (among, &Expr::TRUE) => self.expr(among),
            (among, condition) => {
                let (told, candidates) = (self.new_list(), self.items(among));
                self.clear(told);
                self.each_item(candidates, |b, player, pass| {
                    b.with_slot(viewer, player, |b| b.require_that(condition, pass.next));
                    b.push(told, player);
                });
                told
            }
        };
        let actor = self.get(Cell::of_slot(Slot::ACTOR));
        let is_unsealed = self.with_slot(viewer, actor, |b| b.truth(&listeners.is_unsealed));
        self.confide_to(players, is_unsealed);
    }

    pub fn confide_to_one(&mut self, player: Operand) {
        let only = self.list_of_one(player);
        self.confide_to(only, constant(1));
    }

    fn list_of_one(&mut self, player: Operand) -> Operand {
        let only = self.new_list();
        self.clear(only);
        self.push(only, player);
        only
    }

    /// A line that nobody is going to read is not rendered, so that it settles no card in a game that is only imagined.
    fn confide_to(&mut self, players: Operand, is_unsealed: Operand) {
        let is_read = self.compute(Op::routine(Routine::Confide), &[players, is_unsealed]);
        self.when(Test::Equal, is_read, 0, |b| b.give_back(constant(0)));
    }
}
