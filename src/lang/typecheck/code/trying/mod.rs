//! `value after { steps }`. The steps never touch the state: wherever the value reads what they change, it is given what
//! they would have put there. So nothing has to be undone, and every analysis sees an expression that only reads.

mod journal;
mod reads;
mod straight;

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Column, Draws, Expr, Op, Place, Reads, Slot, Stmt, Table, Type, visit_all};
use crate::lang::secrecy::written_by;
use crate::lang::syntax::ast::{Node, Step};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Typed};
use crate::limits;
use reads::Rows;

impl Checker<'_> {
    pub fn after(&mut self, value: &Node, steps: &[Step], hint: Option<&Type>, span: Span) -> Checked<Typed> {
        self.scope.allowed = Allowed::Reading;
        let rows = Rows { parts: [(); 2].map(|()| self.slot(span)), mover: self.slot(span) };
        let steps = self.trying(true, |checker| checker.steps_to_try(steps, rows.mover, span))?;
        if self.are_straight(&steps) {
            let trial = self.try_straight(&steps, rows, span)?;
            let Typed { expr, of } = self.trying(false, |checker| checker.expr(value, hint))?;
            return Ok(self.after_straight(trial, expr)?.typed(of));
        }
        let trial = self.try_with_journals(&steps, rows, span)?;
        let Typed { expr, of } = self.trying(false, |checker| checker.expr(value, hint))?;
        Ok(self.after_journals(trial, expr)?.typed(of))
    }

    /// In steps that are tried, no two variables share a slot, and `break` cannot leave a loop around the `after`.
    fn trying<T>(&mut self, is_trying: bool, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.scope.is_trying, is_trying), std::mem::take(&mut self.scope.loops));
        let result = inside(self);
        (self.scope.is_trying, self.scope.loops) = outer;
        result
    }

    /// The slots of their own variables lie above `last_outside`.
    fn steps_to_try(&mut self, steps: &[Step], last_outside: Slot, whole: Span) -> Checked<Vec<Stmt>> {
        let (steps, mut refusal) = (self.statements(steps)?, None);
        visit_all(&steps, &mut |step| {
            if refusal.is_none() {
                refusal = self.why_it_cannot_be_tried(step, last_outside, whole);
            }
        });
        refusal.map_or(Ok(steps), |problem| self.fail(problem))
    }

    fn why_it_cannot_be_tried(&self, step: &Stmt, last_outside: Slot, whole: Span) -> Option<Problem> {
        let refuse =
            |span, what: &str, help: &str| Some(Problem::error(span, format!("`after` cannot {what}")).help(help));
        let write_it_out = "write out what would change, as in `after { to.owner = player }`";
        match step {
            Stmt::Raise(.., at) => return refuse(at.0, "raise an event", write_it_out),
            Stmt::Land(_, at) | Stmt::Eliminate(_, at) => {
                return refuse(at.0, "try this, because it raises an event", write_it_out);
            }
            Stmt::Walk(.., at) => {
                let help = "assign the square, as in `piece.square = ahead(piece, steps)`";
                return refuse(at.0, "try a walk, because it raises events", help);
            }
            Stmt::Tell(.., at) => {
                return refuse(at.0, "tell anything, because its statements never happen", "take this out");
            }
            Stmt::Stop => {
                return refuse(whole, "`stop`, because it is no event", "put the later statements under an `if`");
            }
            Stmt::Discard(expr @ Expr::Op(.., at)) if expr.any_effects(|effects| effects.draws == Draws::Chance) => {
                return refuse(at.0, "shuffle, because it draws no chance", "take this out");
            }
            _ => {}
        }
        written_by(step).into_iter().find_map(|place| match place {
            Place::Field(Table::Players, Column::ALIVE, _, at) => refuse(at.0, "change who is living", write_it_out),
            Place::Slot(slot) if slot.0 < Slot::RESERVED => refuse(whole, "change the order of play", "take that out"),
            Place::Slot(slot) if slot.0 < last_outside.0 && self.game.variable(place).is_none() => {
                refuse(whole, "change a variable from outside its braces", "make a copy inside them, with `let`")
            }
            _ => None,
        })
    }

    /// Some built-ins read state by themselves.
    fn require_that_it_notices<'p>(
        &mut self,
        expr: &Expr,
        changed: impl Iterator<Item = &'p Place> + Clone,
        span: Span,
    ) -> Checked<()> {
        let is_changed = |table: Table, column: Column| {
            changed.clone().any(|place| matches!(place, Place::Field(of, own, ..) if (*of, *own) == (table, column)))
        };
        let misses_a_change = |part: &Expr| match part {
            Expr::Op(Op::NextTile, ..) => is_changed(Table::Squares, Column::TILE),
            Expr::Op(Op::Neighbour(_), ..) => false,
            Expr::Op(op, ..) => match op.effects().reads {
                // The owner decides the route.
                Reads::SquareOf(table) => table == Table::Pieces && is_changed(table, Column::OWNER),
                Reads::Tables => is_changed(Table::Players, Column::CAMP),
                Reads::Nothing | Reads::RollsToCome => false,
            },
            _ => false,
        };
        if !expr.contains(misses_a_change) {
            return Ok(());
        }
        let problem = Problem::error(span, "this uses a built-in that would not notice the statements that are tried");
        self.fail(problem.help("read the state itself, such as `piece.square`, `square.tile` or `player.camp`"))
    }

    /// Each variable and each assignment is one more level in the value.
    fn require_few_levels(&mut self, levels: usize, span: Span) -> Checked<()> {
        if levels < limits::NESTING {
            return Ok(());
        }
        let message = format!("these statements work out more than {} values, which is the limit", limits::NESTING);
        self.fail(Problem::error(span, message))
    }
}
