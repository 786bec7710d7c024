//! The statements of a `do`.

use super::builder::Builder;
use super::effects::size;
use super::events::Occasion;
use super::{Shared, TERMS_PER_STEP};
use crate::lang::ir::{Arithmetic, Channel, Column, Expr, Op, Place, Slot, Stmt, Table, Type, Value};
use crate::vm::flat::{BlockId, Cause, Operand, Pure};

/// Where `stop` and `break` jump to.
#[derive(Clone, Copy)]
struct JumpTargets {
    stop: BlockId,
    leave_loop: BlockId,
}

impl Builder<'_, '_> {
    pub fn body(&mut self, statements: &[Stmt], stop: BlockId) {
        self.statements(statements, JumpTargets { stop, leave_loop: stop });
    }

    fn statements(&mut self, statements: &[Stmt], exits: JumpTargets) {
        self.scoped(|b| {
            for (index, statement) in statements.iter().enumerate() {
                match &statements[index..] {
                    // As `put` does, it makes sure of an item and then removes it. One search will do for both.
                    [
                        Stmt::If(Expr::Op(Op::Contains, asked, at), then, otherwise),
                        Stmt::Discard(Expr::Op(Op::Remove, removed, _)),
                        ..,
                    ] if let ([], [failure @ Stmt::Tell(Channel::Fail, ..)]) = (&then[..], &otherwise[..])
                        && let [item, list @ Expr::Get(_)] = &asked[..]
                        && removed.iter().eq([list, item])
                        && !asked.iter().any(Expr::has_side_effects) =>
                    {
                        b.just_found = Some(b.find_or(item, list, *at, |b| b.statement(failure, exits)));
                    }
                    _ => b.statement(statement, exits),
                }
            }
        });
    }

    fn statement(&mut self, statement: &Stmt, exits: JumpTargets) {
        let pass = |b: &mut Self, body: &[Stmt], leave_loop: BlockId| {
            b.spend_on_terms(TERMS_PER_STEP + size(std::slice::from_ref(statement)));
            b.statements(body, JumpTargets { leave_loop, ..exits });
        };
        match statement {
            Stmt::Set(place, value) => self.assignment(place, None, value),
            Stmt::Update(place, operation, value, at) => self.at(*at, |b| b.assignment(place, Some(*operation), value)),
            Stmt::Discard(expr) => drop(self.expr(expr)),
            Stmt::If(test, then, otherwise) => {
                let [if_not, done] = [(); 2].map(|()| self.new_block());
                self.require_that(test, if_not);
                self.statements(then, exits);
                self.jump(done);
                self.resume_at(if_not);
                self.statements(otherwise, exits);
                self.fall_into(done);
            }
            Stmt::For(slot, list, body, at) => {
                self.at(*at, |b| b.for_each(*slot, list, body, |b, done| pass(b, body, done)))
            }
            Stmt::Repeat(times, body, at) => self.at(*at, |b| {
                let times = b.expr(times);
                let times = b.pure(Pure::Max, times, 0);
                b.repeat(times, |b, this| pass(b, body, this.done));
            }),
            Stmt::While(test, body, at) => self.at(*at, |b| {
                let [again, done] = [(); 2].map(|()| b.new_block());
                b.fall_into(again);
                b.require_that(test, done);
                pass(b, body, done);
                b.jump(again);
                b.resume_at(done);
            }),
            Stmt::Stop => self.jump(exits.stop),
            Stmt::Break => self.jump(exits.leave_loop),
            Stmt::Raise(event, values, at) => self.at(*at, |b| {
                let values = b.exprs(values);
                b.spend(1);
                b.raise(*event, Occasion::Raised, &values);
            }),
            Stmt::Walk(player, steps, at) => self.at(*at, |b| {
                let ((table, row), steps) = (b.some_mover(player), b.expr(steps));
                b.call(Shared::Walk(table), &[row, steps]);
            }),
            Stmt::Land(player, at) => self.at(*at, |b| {
                let (table, row) = b.some_mover(player);
                b.call(Shared::Land(table), &[row]);
            }),
            Stmt::Eliminate(player, at) => self.at(*at, |b| {
                let player = b.some_player(player);
                b.call(Shared::Eliminate, &[player]);
            }),
            Stmt::Tell(channel, template, at) => {
                self.at(*at, |b| b.tell(*channel, template, at.0, b.listeners(*channel, at.0)))
            }
        }
    }

    fn some_player(&mut self, player: &Expr) -> Operand {
        let player = self.expr(player);
        self.guard(player, 0, Value::MAX, Cause::Absent(Type::Player));
        player
    }

    fn some_mover(&mut self, mover: &Expr) -> (Table, Operand) {
        match mover {
            Expr::Op(Op::ByPiece, piece, _) => (Table::Pieces, self.expr(&piece[0])),
            player => (Table::Players, self.some_player(player)),
        }
    }

    /// The value is worked out before the row.
    fn assignment(&mut self, place: &Place, operation: Option<Arithmetic>, value: &Expr) {
        let mut value = self.expr(value);
        if let Place::Slot(slot) = place
            && slot.0 >= Slot::RESERVED
            && self.game.variable(place).is_none()
        {
            let Some(Operand::Register(variable)) = self.bound(*slot) else {
                let variable = self.variable(value);
                return self.bindings.push((*slot, variable.into()));
            };
            if let Some(operation) = operation {
                value = self.arithmetic(operation, variable.into(), value);
            }
            return self.assign(variable, value);
        }
        let (target, row) = self.locate(place);
        if matches!(place, Place::Field(Table::Players, Column::ALIVE, ..)) {
            return self.at(place.written(), |b| b.revive(row));
        }
        if let Some(operation) = operation {
            let old = self.at(place.written(), |b| b.read(target, row));
            value = self.arithmetic(operation, old, value);
        }
        if let Place::Field(Table::Players, column, ..) = place
            && self.lowering.refused_turn_counts.contains(column)
        {
            self.at(place.written(), |b| b.guard(value, Value::MIN, 0, Cause::NoTurns(*column)));
        }
        self.at(place.written(), |b| b.write_traced(target, row, value));
    }
}
