//! Expressions and conditions.

use super::builder::Builder;
use super::{Shared, constant};
use crate::lang::ir::{Arithmetic, Comparison, Expr, Fold, FormulaId, Op, Place, Value};
use crate::vm::flat::{self, BlockId, Bounds, Cause, Cell, Constants, DrawKind, Operand, Pure, Test};

/// The same comparison as one of the flat program, which has none for "greater".
pub fn as_test(comparison: Comparison, a: Operand, b: Operand) -> (Test, Operand, Operand) {
    match comparison {
        Comparison::Equal => (Test::Equal, a, b),
        Comparison::NotEqual => (Test::NotEqual, a, b),
        Comparison::Less => (Test::Less, a, b),
        Comparison::AtMost => (Test::AtMost, a, b),
        Comparison::Greater => (Test::Less, b, a),
        Comparison::AtLeast => (Test::AtMost, b, a),
    }
}

impl Builder<'_, '_> {
    pub fn formula(&mut self, id: FormulaId) -> Operand {
        let formula = &self.game.formulas[id];
        self.at_site(formula.site, |b| {
            b.spend_on_terms(formula.expr.size());
            b.expr(&formula.expr)
        })
    }

    pub fn require_formula(&mut self, id: FormulaId, otherwise: BlockId) {
        let formula = &self.game.formulas[id];
        self.at_site(formula.site, |b| {
            b.spend_on_terms(formula.expr.size());
            b.require_that(&formula.expr, otherwise);
        });
    }

    /// Goes on if the condition holds, and otherwise jumps.
    pub fn require_that(&mut self, condition: &Expr, otherwise: BlockId) {
        if *condition != Expr::TRUE {
            let then = self.new_block();
            self.condition(condition, then, otherwise);
            self.resume_at(then);
        }
    }

    /// Jumps to one block or the other.
    pub fn condition(&mut self, condition: &Expr, then: BlockId, otherwise: BlockId) {
        if !self.condition_by_sets(condition, then, otherwise) {
            self.plain_condition(condition, then, otherwise);
        }
    }

    fn plain_condition(&mut self, condition: &Expr, then: BlockId, otherwise: BlockId) {
        match condition {
            Expr::Op(Op::Not, inner, _) => self.condition(&inner[0], otherwise, then),
            Expr::Op(Op::And, both, _) => {
                self.require_that(&both[0], otherwise);
                self.condition(&both[1], then, otherwise);
            }
            Expr::Op(Op::Or, both, _) => {
                let second = self.new_block();
                self.condition(&both[0], then, second);
                self.resume_at(second);
                self.condition(&both[1], then, otherwise);
            }
            Expr::Op(Op::If, parts, _) => {
                let if_not = self.new_block();
                self.require_that(&parts[0], if_not);
                self.condition(&parts[1], then, otherwise);
                self.resume_at(if_not);
                self.condition(&parts[2], then, otherwise);
            }
            Expr::Op(Op::Let(slot), parts, _) => {
                let value = self.expr(&parts[0]);
                self.with_slot(*slot, value, |b| b.condition(&parts[1], then, otherwise));
            }
            Expr::Op(Op::Compare(comparison), sides, _) => {
                let sides = self.exprs(sides);
                let (test, a, b) = as_test(*comparison, sides[0], sides[1]);
                self.branch(test, a, b, then, otherwise);
            }
            Expr::Op(Op::Contains, parts, at) => self.at(*at, |b| b.contains(&parts[0], &parts[1], then, otherwise)),
            Expr::Op(Op::SameItems, lists, at) => self.at(*at, |b| {
                let lists = b.exprs(lists);
                b.same_items([lists[0], lists[1]], then, otherwise);
            }),
            Expr::Query(query) if query.fold == Fold::Any => self.at(query.written, |b| b.any(query, then, otherwise)),
            _ => {
                let value = self.expr(condition);
                self.branch(Test::NotEqual, value, 0, then, otherwise);
            }
        }
    }

    /// 1 or 0, for a condition that is worked out by jumps.
    pub fn truth(&mut self, condition: &Expr) -> Operand {
        let (result, [then, done]) = (self.variable(0), [(); 2].map(|()| self.new_block()));
        self.plain_condition(condition, then, done);
        self.resume_at(then);
        self.assign(result, 1);
        self.fall_into(done);
        result.into()
    }

    fn either(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Operand {
        let result = self.unset_variable();
        let [if_not, done] = [(); 2].map(|()| self.new_block());
        self.require_that(condition, if_not);
        let value = self.expr(then);
        self.assign(result, value);
        self.jump(done);
        self.resume_at(if_not);
        let value = self.expr(otherwise);
        self.assign(result, value);
        self.fall_into(done);
        result.into()
    }

    /// Those that ask a player come first, so that no roll or secret waits in a register while a search looks on.
    /// Nobody could tell the order, but for what changes a list.
    pub fn exprs(&mut self, exprs: &[Expr]) -> flat::Arguments {
        let asks = self.lowering.has_called_choices && exprs.len() > 1 && exprs.iter().any(Expr::chooses);
        let is_early = |expr: &Expr| !asks || expr.chooses() || expr.changes_a_list();
        let early: Vec<_> = exprs.iter().map(|expr| is_early(expr).then(|| self.expr(expr))).collect();
        early.into_iter().zip(exprs).map(|(early, expr)| early.unwrap_or_else(|| self.expr(expr))).collect()
    }

    pub fn expr(&mut self, expr: &Expr) -> Operand {
        self.expr_by_sets(expr).unwrap_or_else(|| self.plain_expr(expr))
    }

    /// Only its parts may have shortcuts.
    pub fn plain_expr(&mut self, expr: &Expr) -> Operand {
        match expr {
            Expr::Const(value) => constant(*value),
            Expr::Get(Place::Slot(slot)) => {
                self.note_plain_read(*slot);
                self.bound(*slot).unwrap_or_else(|| self.get(Cell::of_slot(*slot)))
            }
            Expr::Get(place) => {
                let (found, row) = self.locate(place);
                self.at(place.written(), |b| b.read(found, row))
            }
            Expr::Op(Op::And | Op::Or | Op::Contains | Op::SameItems, ..) => self.truth(expr),
            Expr::Op(Op::If, parts, _) => self.either(&parts[0], &parts[1], &parts[2]),
            Expr::Op(Op::Let(slot) | Op::LivingOf(slot), parts, _) => {
                let value = self.expr(&parts[0]);
                self.with_slot(*slot, value, |b| b.expr(&parts[1]))
            }
            Expr::Op(Op::MaybeNowhere | Op::Opened(..) | Op::Entry(_) | Op::Spread | Op::Tried, inner, _) => {
                self.expr(&inner[0])
            }
            Expr::Op(Op::Select(own, of), parts, at) => {
                self.at(*at, |b| b.select_items(constant(own.handle()), of, [&parts[0], &parts[1]]))
            }
            Expr::Op(Op::Fail(message), values, at) => self.at(*at, |b| b.fail_for_a_value(message, values, at.0)),
            Expr::Op(Op::Seen, parts, at) => self.at(*at, |b| b.read_if_seen(&parts[0], &parts[1])),
            Expr::Op(Op::Choose(id), values, at) => self.at(*at, |b| b.call_choice(*id, values)),
            Expr::Op(Op::Length, list, _) if list.len() == 1 => self.length_of(&list[0]),
            Expr::Op(Op::Item, operands, at) if let Some(query) = super::queries::first_on_a_grid(operands) => {
                self.at(*at, |b| b.first_match(query))
            }
            Expr::Op(op, operands, at) if op.changes_a_list() => self.at(*at, |b| b.change_list(op, operands)),
            Expr::Op(op, operands, at) => self.at(*at, |b| {
                let marked = super::nested::split_marker(operands);
                let values = b.exprs(marked.map_or(operands, |(others, ..)| others));
                match marked {
                    Some((_, own, of)) => b.read_nested(op, &values, own, of),
                    None => b.operation(op, &values),
                }
            }),
            Expr::Query(query) if query.fold == Fold::Any => self.truth(expr),
            Expr::Query(query) => self.at(query.written, |b| b.query(query)),
        }
    }

    /// One whose operands are all worked out first.
    fn operation(&mut self, op: &Op, values: &[Operand]) -> Operand {
        match (op, values) {
            (Op::Not, &[truth]) => self.pure(Pure::Test(Test::Equal), truth, 0),
            (Op::Compare(comparison), &[a, b]) => {
                let (test, a, b) = as_test(*comparison, a, b);
                self.pure(Pure::Test(test), a, b)
            }
            (Op::Arithmetic(operation), &[a, b]) => self.arithmetic(*operation, a, b),
            (Op::Probe(probe), _) => self.compute(flat::Op::routine(flat::Routine::Probe(*probe)), values),
            (Op::Abs, &[number]) => {
                let negated = self.arithmetic(Arithmetic::Subtract, constant(0), number);
                self.pure(Pure::Max, number, negated)
            }
            (Op::Lookup { entries, missing }, _) => self
                .compute(flat::Op::Lookup(Constants::new(entries.iter().copied(), *missing), Bounds::Checked), values),
            (Op::Present(of), &[value]) => {
                self.guard(value, 0, Value::MAX, Cause::Absent(of.clone()));
                value
            }
            (Op::Must(message), &[value]) => {
                self.when(Test::Equal, value, 0, |b| b.fail(Cause::Declared((*message).to_owned()), &[]));
                value
            }

            (Op::PlayerAt, &[seat]) => {
                let count = self.player_count();
                self.guard(seat, 1, count, Cause::NoSeat);
                seat
            }
            (Op::AsText(is_for_input), &[number]) => {
                let most = Value::pow(10, crate::limits::DIGITS as u32) - 1;
                self.guard(number, -most, most, Cause::OutOfRange("a number that is made into text"));
                self.spend(1);
                self.compute(flat::Op::routine(flat::Routine::AsText(*is_for_input)), &[number])
            }
            (Op::Neighbour(direction), &[player]) => self.neighbour(player, *direction),
            (Op::WithRole(list), &[role]) => self.holders(role, constant(list.handle())),

            (Op::SquareAt, &[number]) => self.square_at(number),
            (Op::ColumnOf, &[square]) => self.coordinates(square)[0],
            (Op::RowOf, &[square]) => self.coordinates(square)[1],
            (Op::At, &[column, row]) => self.square_at_place([column, row]),
            (Op::Beside, &[square, direction]) => self.beside(square, direction),
            (Op::Squares(list, stretch), _) => self.listed_stretch(*list, *stretch, values),
            (Op::Progress(table), [row, square @ ..]) => self.progress(*table, *row, square.first()),
            (Op::Further(table), [row, steps, square @ ..]) => self.further(*table, *row, *steps, square.first()),
            (Op::SquareName, &[square]) => self.square_name(square),
            (Op::Ahead, &[square, steps]) => self.ahead(square, steps),
            (Op::NextTile, &[square, tile]) => self.next_tile(square, tile),
            (Op::Neighbours, &[square, path]) => self.neighbours(square, path),
            (Op::Distance, &[from, to, path]) => self.distance(from, to, path),
            (Op::Toward, &[from, to, path]) => self.toward(from, to, path),

            (Op::Roll(die), _) => self.call(Shared::Roll(*die), &[]),
            (Op::Peek(die), _) => {
                self.lowering.templates_peek |= self.is_in_template;
                self.call(Shared::Peek(*die, self.is_in_template), &[])
            }
            (Op::RollsLeft(die), _) => self.rolls_left(*die),
            (Op::Scripted(die), _) => self.is_scripted(*die),
            (Op::Chance, &[times, out_of]) => {
                let drawn = self.draw_odds(times, out_of);
                self.pure(Pure::Test(Test::Less), drawn, times)
            }
            (Op::RandomBetween, &[low, high]) => self.random_between(low, high),
            (Op::RandomItem, &[list]) => {
                let length = self.length(list);
                let index = self.draw(DrawKind::Item, length, list);
                self.item(list, index)
            }
            _ => self.list_operation(op, values),
        }
    }

    pub fn arithmetic(&mut self, operation: Arithmetic, a: Operand, b: Operand) -> Operand {
        match operation {
            Arithmetic::Min => self.pure(Pure::Min, a, b),
            Arithmetic::Max => self.pure(Pure::Max, a, b),
            _ => self.compute(flat::Op::Checked(operation), &[a, b]),
        }
    }

    /// Works out the row of a piece of state.
    pub fn locate(&mut self, place: &Place) -> (flat::Place, Operand) {
        match place {
            Place::Slot(slot) => (flat::Place::Cell(Cell::of_slot(*slot)), constant(0)),
            Place::Field(table, column, row, at) => {
                let row = match &**row {
                    Expr::Op(Op::PairRow, seats, _) => {
                        let (seats, count) = (self.exprs(seats), self.player_count());
                        for seat in &seats {
                            self.at(*at, |b| b.guard(*seat, 0, count, Cause::NoRow(*table, *column)));
                        }
                        self.pair_index(seats[0], seats[1])
                    }
                    row => self.expr(row),
                };
                (flat::Place::Column(*table, *column), row)
            }
        }
    }

    pub fn pair_index(&mut self, holder: Operand, other: Operand) -> Operand {
        let count = self.player_count();
        let width = self.add(count, 1);
        let start = self.pure(Pure::Multiply, holder, width);
        self.add(start, other)
    }

    pub fn read(&mut self, place: flat::Place, row: Operand) -> Operand {
        match place {
            flat::Place::Cell(cell) => self.get(cell),
            flat::Place::Column(table, column) => self.load(table, column, row),
        }
    }

    pub fn write(&mut self, place: flat::Place, row: Operand, value: Operand) {
        match place {
            flat::Place::Cell(cell) => self.set(cell, value),
            flat::Place::Column(table, column) => self.store(table, column, row, value),
        }
    }
}
