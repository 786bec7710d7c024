//! A player who is choosing must not read state whose `seen_by` leaves them out.

use super::builder::Builder;
use crate::lang::ir::Expr;
use crate::lang::secrecy::{reads_a_secret, sees};
use crate::vm::flat::{Cause, Cell, Operand, Test};

impl Builder<'_, '_> {
    pub fn read_if_seen(&mut self, state: &Expr, viewer: &Expr) -> Operand {
        let game = self.game;
        if let Expr::Get(place) = state
            && let Some(variable) = game.variable(place)
        {
            let [seen, unseen] = [(); 2].map(|()| self.new_block());
            let player = self.expr(viewer);
            // A position may be shown for the whole table, once the game is over.
            self.require(Test::Less, 0, player, seen);
            if variable.seen_by.is_some_and(|players| reads_a_secret(game, &game.formulas[players].expr)) {
                // A view has wiped the secrets that would tell who sees this, but it has wiped this too if need be.
                let whose_view = self.get(Cell::of_slot(game.viewer));
                self.require(Test::AtMost, whose_view, 0, seen);
            }
            let test = sees(game, viewer, place);
            self.spend_on_terms(test.size());
            self.condition(&test, seen, unseen);
            self.resume_at(unseen);
            let message = format!("`{}` is read for a player whom its `seen_by` leaves out", variable.name);
            self.fail(Cause::Declared(message), &[]);
            self.resume_at(seen);
        }
        self.expr(state)
    }
}
