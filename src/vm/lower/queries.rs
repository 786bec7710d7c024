//! Going through lists. Where the items alone are wanted, their list is never built.

use super::builder::{Builder, Pass};
use super::effects::{any_statement, raises_events};
use super::nested::plain_parts;
use super::{TERMS_PER_STEP, constant};
use crate::lang::ir::{Arithmetic, Expr, Fold, ListId, Op, Place, Query, Slot, Stmt, Value};
use crate::limits;
use crate::vm::flat::{BlockId, Cause, Operand, Pure, Routine, Test};

/// What a step of finding a group pays for: squares of the board, and neighbours of one square.
pub const SQUARES_PER_STEP: Value = 8;
pub const NEIGHBOURS_PER_STEP: Value = 16;

#[derive(Clone, Copy)]
pub struct Items {
    source: Source,
    pub count: Operand,
}

#[derive(Clone, Copy)]
enum Source {
    List(Operand),
    /// The numbers from this one up.
    From(Operand),
    /// Likewise, by a stride.
    Strides(Operand, Operand),
    /// A list of lists or records, and the list that takes each in turn.
    Entries(Operand, Operand),
    /// One of the grid's tables, from this index on.
    GridTable(usize, Operand),
}

impl Items {
    pub fn in_grid_table(table: usize, start: Operand, count: Operand) -> Self {
        Self { source: Source::GridTable(table, start), count }
    }

    pub fn list(self) -> Option<Operand> {
        if let Source::List(list) = self.source { Some(list) } else { None }
    }

    pub fn may_hold_nobody(self) -> bool {
        matches!(self.source, Source::List(_))
    }
}

/// What a step pays for, of each item.
pub fn cost_of(query: &Query) -> Value {
    1 + ((query.filter.size() + query.value.size()) / TERMS_PER_STEP) as Value
}

/// The query of `first(s in column(3) if ...)`, where nobody could tell that its later squares are not looked at.
pub fn first_on_a_grid(operands: &[Expr]) -> Option<&Query> {
    let [Expr::Query(query), Expr::Const(1)] = operands else { return None };
    let is_plain = !matches!(query.value, Expr::Op(Op::Entry(_) | Op::Spread, ..))
        && !query.filter.has_side_effects()
        && !query.value.has_side_effects();
    (matches!((query.fold, &query.source), (Fold::Collect(_), Expr::Op(Op::Squares(..), ..))) && is_plain)
        .then_some(query)
}

impl Builder<'_, '_> {
    pub fn progression(&mut self, first: Operand, stride: Operand, count: Operand) -> Items {
        Items { source: Source::Strides(self.variable(first).into(), stride), count }
    }

    pub fn all_pieces(&mut self) -> Items {
        Items { source: Source::From(constant(1)), count: self.piece_count() }
    }

    pub fn all_players(&mut self) -> Items {
        Items { source: Source::From(constant(1)), count: self.player_count() }
    }

    pub fn all_squares(&mut self) -> Items {
        Items { source: Source::From(self.first_square()), count: self.square_count() }
    }

    pub fn items_of(&mut self, list: Operand) -> Items {
        match list.constant().map(|handle| ListId(handle as u32)) {
            Some(ListId::PLAYERS) => self.all_players(),
            Some(ListId::SQUARES) => self.all_squares(),
            _ => Items { source: Source::List(list), count: self.length(list) },
        }
    }

    pub fn numbers(&mut self, low: Operand, high: Operand) -> Items {
        // The lowest may be in a variable that the loop changes.
        let first = if low.constant().is_some() { low } else { self.variable(low).into() };
        let count = self.variable(0);
        self.when(Test::AtMost, low, high, |b| {
            let width = b.subtract(high, low);
            b.guard(width, 0, limits::LIST_LENGTH as Value - 1, Cause::ListLength);
            let all = b.add(width, 1);
            b.assign(count, all);
        });
        Items { source: Source::From(first), count: count.into() }
    }

    pub fn items(&mut self, list: &Expr) -> Items {
        match list {
            Expr::Op(Op::Range(_), ends, at) => {
                let ends = self.exprs(ends);
                return self.at(*at, |b| b.numbers(ends[0], ends[1]));
            }
            Expr::Op(Op::Squares(own, stretch), values, at) => {
                let values = self.exprs(values);
                return self.at(*at, |b| b.stretch(*own, *stretch, &values));
            }
            Expr::Op(Op::Let(slot), parts, _) => {
                let value = self.expr(&parts[0]);
                return self.with_slot(*slot, value, |b| b.items(&parts[1]));
            }
            Expr::Query(query) if matches!(query.fold, Fold::Leading(_)) => {
                return self.at(query.written, |b| b.leading(query));
            }
            Expr::Query(query) if let Some(squares) = self.neighbours_by_table(query) => return squares,
            _ => {}
        }
        let value = self.expr(list);
        match list {
            Expr::Op(Op::Opened(own, of), ..) => {
                Items { source: Source::Entries(value, constant(own.handle())), count: self.count_entries(value, of) }
            }
            _ => self.items_of(value),
        }
    }

    pub fn each_item(&mut self, items: Items, body: impl FnOnce(&mut Self, Operand, Pass)) {
        let position = match items.source {
            Source::Entries(..) => Some(self.variable(0)),
            Source::Strides(first, _) => Some(self.variable(first)),
            Source::List(_) | Source::From(_) | Source::GridTable(..) => None,
        };
        self.repeat(items.count, |b, pass| {
            let item = match items.source {
                Source::Entries(list, own) => {
                    let (item, next) = b.open_entry(list, position.map_or(pass.index, Into::into), own);
                    if let Some(position) = position {
                        b.assign(position, next);
                    }
                    item
                }
                Source::List(list) => b.item(list, pass.index),
                Source::From(first) => b.add(pass.index, first),
                Source::GridTable(table, start) => {
                    let index = b.add(start, pass.index);
                    b.look_up_on_grid(table, index)
                }
                Source::Strides(first, stride) => {
                    let item = b.variable(position.map_or(first, Into::into));
                    if let Some(position) = position {
                        b.increase(position, stride);
                    }
                    item.into()
                }
            };
            body(b, item, pass);
        });
    }

    pub fn length_of(&mut self, list: &Expr) -> Operand {
        match list {
            Expr::Query(query)
                if matches!(query.fold, Fold::Collect(_)) && !matches!(query.value, Expr::Op(Op::Spread, ..)) =>
            {
                self.at(query.written, |b| b.count(query))
            }
            Expr::Op(Op::Let(slot), parts, _) => {
                let value = self.expr(&parts[0]);
                self.with_slot(*slot, value, |b| b.length_of(&parts[1]))
            }
            // One who is choosing may have to see the players as they were before a sealed answer.
            // Heads are counted only after the input.
            Expr::Op(Op::LivingOf(_), parts, _)
                if self.early_reader.is_none() && (self.viewer.is_none() || self.lowering.sealed.is_empty()) =>
            {
                let camp = self.expr(&parts[0]);
                self.headcount(camp)
            }
            _ => self.items(list).count,
        }
    }

    /// The loop of a `for` whose statements are `body`. `pass` is given the block that leaves it.
    pub fn for_each(&mut self, slot: Slot, list: &Expr, body: &[Stmt], pass: impl FnOnce(&mut Self, BlockId)) {
        let is_list_safe = || {
            !raises_events(body)
                && !revives(body)
                && !any_statement(body, |statement| statement.expressions().into_iter().any(Expr::changes_a_list))
        };
        let items = match list {
            Expr::Op(Op::Copy(_), original, _) if is_list_safe() && !matches!(original[0], Expr::Op(..)) => {
                self.items(&original[0])
            }
            Expr::Op(opened @ Op::Opened(..), inner, at) => match &inner[0] {
                Expr::Op(Op::Copy(_), original, _) if is_list_safe() && !matches!(original[0], Expr::Op(..)) => {
                    self.items(&Expr::Op(opened.clone(), original.clone(), *at))
                }
                _ => self.items(list),
            },
            Expr::Query(query) if matches!(query.fold, Fold::Collect(_)) && can_share_a_loop(query, body) => {
                return self.each_match(query, |b, _, this| {
                    let item = b.expr(&query.value);
                    b.with_slot(slot, item, |b| pass(b, this.done));
                });
            }
            _ => self.items(list),
        };
        self.each_item(items, |b, item, this| b.with_slot(slot, item, |b| pass(b, this.done)));
    }

    fn copy_of(&mut self, items: Items) -> Items {
        let copy = self.new_list();
        self.clear(copy);
        self.each_item(items, |b, item, _| b.push(copy, item));
        Items { source: Source::List(copy), ..items }
    }

    /// A query goes through its list as it was at the start.
    fn items_of_query(&mut self, query: &Query) -> Items {
        let items = self.items(&query.source);
        match items.source {
            Source::List(_) if query.filter.changes_a_list() || query.value.changes_a_list() => {
                self.spend_on_many(items.count, 64);
                self.copy_of(items)
            }
            Source::Entries(list, own) if query.filter.changes_a_list() || query.value.changes_a_list() => {
                let copy = self.new_list();
                self.replace(copy, list);
                Items { source: Source::Entries(copy, own), ..items }
            }
            _ => items,
        }
    }

    /// Runs `body` for each item that passes the filter, with the query's slot bound.
    fn each_match(&mut self, query: &Query, body: impl FnOnce(&mut Self, Operand, Pass)) {
        let items = self.items_of_query(query);
        self.each_match_of(query, items, body);
    }

    fn each_match_of(&mut self, query: &Query, items: Items, body: impl FnOnce(&mut Self, Operand, Pass)) {
        let steps = self.pure(Pure::Multiply, items.count, cost_of(query));
        self.spend(steps);
        self.each_item(items, |b, item, pass| {
            b.with_slot(query.slot, item, |b| {
                b.require_that(&query.filter, pass.next);
                body(b, item, pass);
            });
        });
    }

    /// Pays only for the items that it looks at: afterwards if they are cheap, and otherwise one by one.
    pub fn any(&mut self, query: &Query, then: BlockId, otherwise: BlockId) {
        let (items, cost) = (self.items_of_query(query), cost_of(query));
        self.each_item(items, |b, item, pass| {
            b.spend(if cost > 1 { cost } else { 0 });
            b.with_slot(query.slot, item, |b| b.require_that(&query.filter, pass.next));
            if cost == 1 {
                let seen = b.add(pass.index, 1);
                b.spend(seen);
            }
            b.jump(then);
        });
        self.spend(if cost == 1 { items.count } else { constant(0) });
        self.jump(otherwise);
    }

    /// Pays only for the items that it looks at.
    fn leading(&mut self, query: &Query) -> Items {
        let (items, count) = (self.items_of_query(query), self.variable(0));
        self.each_item(items, |b, item, pass| {
            b.spend(cost_of(query));
            b.with_slot(query.slot, item, |b| b.require_that(&query.filter, pass.done));
            b.increase(count, 1);
        });
        Items { count: count.into(), ..items }
    }

    pub fn first_match(&mut self, query: &Query) -> Operand {
        let (items, found, done) = (self.items_of_query(query), self.unset_variable(), self.new_block());
        self.each_item(items, |b, item, pass| {
            b.spend(cost_of(query));
            b.with_slot(query.slot, item, |b| {
                b.require_that(&query.filter, pass.next);
                let value = b.expr(&query.value);
                b.assign(found, value);
                b.jump(done);
            });
        });
        self.fail(Cause::NoItem, &[0, 0, -1].map(constant));
        self.resume_at(done);
        found.into()
    }

    fn longest_run(&mut self, query: &Query) -> Operand {
        let (items, run, longest) = (self.items_of_query(query), self.variable(0), self.variable(0));
        let steps = self.pure(Pure::Multiply, items.count, cost_of(query));
        self.spend(steps);
        self.each_item(items, |b, item, _| {
            let (passes, longer) = (b.with_slot(query.slot, item, |b| b.expr(&query.filter)), b.add(run, 1));
            let present = b.compute(crate::vm::flat::Op::Select, &[passes, longer, constant(0)]);
            let most = b.pure(Pure::Max, longest, present);
            b.assign(run, present);
            b.assign(longest, most);
        });
        longest.into()
    }

    pub fn query(&mut self, query: &Query) -> Operand {
        match query.fold {
            Fold::LongestRun => self.longest_run(query),
            Fold::Leading(list) => {
                let items = self.leading(query);
                self.list_of(list, items)
            }
            Fold::Count | Fold::Any => self.count(query),
            Fold::Sum => self.reduce(query, Arithmetic::Add, 0),
            Fold::Min => self.reduce(query, Arithmetic::Min, Value::MAX),
            Fold::Max => self.reduce(query, Arithmetic::Max, Value::MIN),
            Fold::Collect(own) => {
                let list = constant(own.handle());
                let items = self.items_of_query(query);
                self.clear(list);
                let keeps_all = query.filter == Expr::TRUE && query.value == Expr::slot(query.slot);
                match items.list() {
                    Some(source) if keeps_all => {
                        let steps = self.pure(Pure::Multiply, items.count, cost_of(query));
                        self.spend(steps);
                        self.push_items(list, source, constant(0), items.count);
                    }
                    _ => self.each_match_of(query, items, |b, _, _| b.collect(query, own)),
                }
                list
            }
            Fold::Group(list) => self.group(query, constant(list.handle())),
            Fold::Most(list) => self.extremes(query, list, true),
            Fold::Least(list) => self.extremes(query, list, false),
            Fold::Sorted(list) => {
                let list = self.fill(query, list, |b, list, item, key| {
                    let position = b.length(list);
                    [key, position, item].into_iter().for_each(|value| b.push(list, value));
                });
                let length = self.length(list);
                self.spend(length);
                self.routine(Routine::SortByKey, &[list]);
                list
            }
        }
    }

    /// Adds the value for the present item to the query's list.
    fn collect(&mut self, query: &Query, own: ListId) {
        let list = constant(own.handle());
        if let Some(parts) = plain_parts(self.game, &query.value) {
            return self.push_plain_entry(list, constant(0), parts);
        }
        if let Expr::Op(Op::Spread, inner, _) = &query.value
            && let Expr::Query(inner) = &inner[0]
            && matches!(inner.fold, Fold::Collect(_))
            && let Some(parts) = plain_parts(self.game, &inner.value)
            && !query.value.has_side_effects()
        {
            // The inner query writes straight into this list, and the copy is only paid for.
            let start = self.length(list);
            self.at(inner.written, |b| b.each_match(inner, |b, _, _| b.push_plain_entry(list, start, parts)));
            let length = self.length(list);
            self.guard(length, 0, limits::LIST_LENGTH as Value, Cause::ListLength);
            let added = self.subtract(length, start);
            return self.spend(added);
        }
        let value = self.expr(&query.value);
        match &query.value {
            Expr::Op(Op::Entry(of), ..) => self.push_entry(list, value, of),
            Expr::Op(Op::Spread, ..) => {
                let items = self.items_of(value);
                self.append_all(list, items);
            }
            _ => {
                self.push(list, value);
                if self.lowering.bags.results.contains(&own) && query.value.has_side_effects() {
                    self.routine(Routine::SortBag, &[list]);
                }
            }
        }
    }

    /// A breadth-first search, whose queue is the result.
    fn group(&mut self, query: &Query, group: Operand) -> Operand {
        let (is_seen, count) = (self.new_list(), self.square_count());
        self.spend_on_many(count, SQUARES_PER_STEP);
        self.routine(Routine::Zeros, &[is_seen, count]);
        self.clear(group);
        let reach = |b: &mut Self, squares: &Expr| {
            let squares = b.items(squares);
            b.spend_on_many(squares.count, NEIGHBOURS_PER_STEP);
            b.each_item(squares, |b, square, pass| {
                let index = b.subtract(square, b.first_square());
                let was_seen = b.item(is_seen, index);
                if b.early_reader.is_none() && is_free_to_repeat(&query.filter) {
                    // Whether a square was seen is hard to predict, so nothing branches on that alone.
                    b.perform(crate::vm::flat::Op::SetItem, &[is_seen, index, constant(1)]);
                    let is_new = b.subtract(1, was_seen);
                    let steps = b.pure(Pure::Multiply, is_new, cost_of(query));
                    b.spend(steps);
                    let passes = b.with_slot(query.slot, square, |b| b.expr(&query.filter));
                    return b.when(Test::Less, was_seen, passes, |b| b.push(group, square));
                }
                b.require(Test::Equal, was_seen, 0, pass.next);
                b.perform(crate::vm::flat::Op::SetItem, &[is_seen, index, constant(1)]);
                b.spend(cost_of(query));
                b.with_slot(query.slot, square, |b| b.require_that(&query.filter, pass.next));
                b.push(group, square);
            });
        };
        reach(self, &query.source);

        let (next, [again, done]) = (self.variable(0), [(); 2].map(|()| self.new_block()));
        self.fall_into(again);
        let found = self.length(group);
        self.require(Test::Less, next, found, done);
        let square = self.item(group, next.into());
        self.with_slot(query.slot, square, |b| reach(b, &query.value));
        self.increase(next, 1);
        self.jump(again);
        self.resume_at(done);
        self.routine(Routine::SortDistinct, &[group]);
        group
    }

    fn count(&mut self, query: &Query) -> Operand {
        let count = self.variable(0);
        self.each_match(query, |b, _, _| {
            b.expr(&query.value);
            b.increase(count, 1);
        });
        count.into()
    }

    fn reduce(&mut self, query: &Query, operation: Arithmetic, start: Value) -> Operand {
        let (total, has_item) = (self.variable(start), self.variable(0));
        self.each_match(query, |b, _, _| {
            let value = b.expr(&query.value);
            let next = b.arithmetic(operation, total.into(), value);
            b.assign(total, next);
            b.assign(has_item, 1);
        });
        if operation != Arithmetic::Add {
            self.when(Test::Equal, has_item, 0, |b| b.fail(Cause::NoItem, &[0, 0, -1].map(constant)));
        }
        total.into()
    }

    /// `add` is given the list, each matching item and its value.
    fn fill(&mut self, query: &Query, list: ListId, add: impl FnOnce(&mut Self, Operand, Operand, Operand)) -> Operand {
        let (list, items) = (constant(list.handle()), self.items_of_query(query));
        self.clear(list);
        self.each_match_of(query, items, |b, item, _| {
            let value = b.expr(&query.value);
            add(b, list, item, value);
        });
        list
    }

    /// All the items that share the best key.
    fn extremes(&mut self, query: &Query, list: ListId, is_higher_better: bool) -> Operand {
        let best = self.variable(if is_higher_better { Value::MIN } else { Value::MAX });
        self.fill(query, list, |b, list, item, key| {
            let (worse, better) = if is_higher_better { (best.into(), key) } else { (key, best.into()) };
            b.when(Test::AtMost, worse, better, |b| {
                b.when(Test::NotEqual, key, best, |b| b.clear(list));
                b.assign(best, key);
                b.push(list, item);
            });
        })
    }
}

/// Whether working it out once more spends nothing and changes nothing.
fn is_free_to_repeat(condition: &Expr) -> bool {
    !condition.contains(|part| {
        !matches!(
            part,
            Expr::Const(_) | Expr::Get(_) | Expr::Op(Op::Not | Op::Compare(_) | Op::Let(_) | Op::Present(_), ..)
        )
    })
}

fn revives(body: &[Stmt]) -> bool {
    any_statement(body, |statement| {
        statement.writes_column(crate::lang::ir::Table::Players, crate::lang::ir::Column::ALIVE)
    })
}

/// Whether the body can run as each item is found, and nobody could tell: the query only compares values that
/// exist, and the body changes none of them.
fn can_share_a_loop(query: &Query, body: &[Stmt]) -> bool {
    let is_everything = [ListId::PLAYERS, ListId::LIVING, ListId::SQUARES].map(Expr::list).contains(&query.source);
    let is_written = |read: &Place| {
        any_statement(body, |statement| match (statement.writes(), read) {
            (_, Place::Field(table, column, ..)) => statement.writes_column(*table, *column),
            (written, _) => written == Some(read),
        })
    };
    let could_tell = |part: &Expr| match part {
        Expr::Const(_) | Expr::Op(Op::Not | Op::And | Op::Or | Op::Compare(_), ..) => false,
        Expr::Get(place @ Place::Field(_, _, row, _)) => **row != Expr::slot(query.slot) || is_written(place),
        Expr::Get(place) => is_written(place),
        _ => true,
    };
    is_everything
        && !query.filter.contains(could_tell)
        && !query.value.contains(could_tell)
        && !raises_events(body)
        && !revives(body)
}
