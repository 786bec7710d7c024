//! Making, searching and changing lists.

use super::builder::Builder;
use super::constant;
use super::queries::Items;
use super::sets::Change;
use crate::lang::ir::{Expr, ListId, Op, Place, Value, Written};
use crate::limits;
use crate::vm::flat::{self, BlockId, Cause, Note, Operand, Routine, Test};

/// Items that a step pays for comparing.
pub const COMPARED_PER_STEP: Value = 8;

/// So many items are copied faster by Rust.
const MANY_ITEMS: Value = 24;

/// Some state, and a row of it.
type Row = (flat::Place, Operand);

impl Builder<'_, '_> {
    pub fn length(&mut self, list: Operand) -> Operand {
        let list = self.list_as_seen(list);
        self.compute(flat::Op::Length, &[list])
    }

    pub fn item(&mut self, list: Operand, index: Operand) -> Operand {
        let list = self.list_as_seen(list);
        self.compute(flat::Op::Item, &[list, index])
    }

    pub fn push(&mut self, list: Operand, item: Operand) {
        self.perform(flat::Op::Push, &[list, item]);
    }

    pub fn clear(&mut self, list: Operand) {
        self.perform(flat::Op::Truncate, &[list, constant(0)]);
    }

    pub fn take_first(&mut self, list: Operand) -> Operand {
        self.compute(flat::Op::TakeFirst, &[list])
    }

    /// An operation that reads lists, or builds its own.
    pub fn list_operation(&mut self, op: &Op, values: &[Operand]) -> Operand {
        let own = constant(op.effects().own_list.unwrap_or(ListId::EMPTY).handle());
        match (op, values) {
            (Op::Item, &[list, position]) => {
                let index = self.subtract(position, 1);
                return self.item(list, index);
            }
            (Op::RecordField(index), &[record]) => return self.item(record, constant(*index as Value)),
            (Op::Last, &[list]) => {
                let length = self.length(list);
                let index = self.subtract(length, 1);
                return self.item(list, index);
            }
            (Op::List(_), items) => {
                self.clear(own);
                items.iter().for_each(|item| self.push(own, *item));
            }
            (Op::Range(_), &[low, high]) => {
                let numbers = self.numbers(low, high);
                self.clear(own);
                self.append_all(own, numbers);
            }
            (Op::Copy(_), &[list]) => self.replace(own, list),
            (Op::Sole(_), &[list]) => {
                let length = self.length(list);
                self.clear(own);
                self.when(Test::Equal, length, 1, |b| b.replace(own, list));
            }
            (Op::Shuffled(_), &[list]) => {
                self.replace(own, list);
                self.shuffle(own);
            }
            (Op::Reversed(_), &[list]) => {
                let length = self.length(list);
                let last = self.subtract(length, 1);
                self.spend(length);
                self.clear(own);
                self.repeat(length, |b, pass| {
                    let index = b.subtract(last, pass.index);
                    let item = b.item(list, index);
                    b.push(own, item);
                });
            }
            (Op::Ranks(_, of), &[keys]) => self.ranks(own, keys, of),
            (Op::Subsets(_, of), [list, sum @ ..]) => self.subsets(own, *list, sum, of),
            (Op::Pack(_, of), &[value]) => self.copy_into(own, value, of),
            (Op::References(_, of), &[list]) => _ = self.make(flat::Packing::References, of, &[own, list]),
            (Op::Follow(_, of), &[reference]) => return self.follow(reference, of, own, &[]),
            (Op::Occurrences(of), &[item, list]) => return self.occurrences(item, list, of),
            (Op::Recall(of), &[item, list]) => {
                let times = self.occurrences(item, list, of);
                self.push_entry(list, item, of.item().unwrap_or(of));
                return times;
            }
            _ => self.fail(Cause::Declared("this game was checked only for reading".into()), &[]),
        }
        own
    }

    /// An operation that changes the list that is its first operand.
    pub fn change_list(&mut self, op: &Op, operands: &[Expr]) -> Operand {
        let state = match &operands[0] {
            Expr::Get(place) if self.game.variable(place).is_some() => Some(place),
            _ => None,
        };
        let found = state.map(|place| (self.locate(place), Place::written(place)));
        let list = match found {
            Some(((place, row), at)) => self.at(at, |b| b.read(place, row)),
            None => self.expr(&operands[0]),
        };
        let marked = super::nested::split_marker(operands);
        let values = self.exprs(&marked.map_or(operands, |(others, ..)| others)[1..]);
        let (mut result, pile) = (list, found.and_then(|(found, _)| self.recorded_pile(found)));
        match (op, values.as_slice()) {
            _ if marked.is_some() => {
                if let Some((_, own, of)) = marked {
                    result = self.change_nested(op, list, &values, own, of);
                }
            }
            (Op::Append(id), &[item]) => {
                self.make_room(list, constant(1));
                self.push(list, item);
                if self.lowering.bags.additions.contains(id) {
                    self.routine(Routine::SortBag, &[list]);
                }
            }
            (Op::Prepend, &[item]) => {
                self.make_room(list, constant(1));
                let length = self.length(list);
                self.spend_on_many(length, 64);
                self.push(list, item);
                self.routine(Routine::LastToFront, &[list]);
            }
            (Op::SetItem, &[position, item]) => {
                let index = self.subtract(position, 1);
                self.perform(flat::Op::SetItem, &[list, index, item]);
            }
            (Op::Extend, &[with]) => {
                let items = self.items_of(with);
                self.append_all(list, items);
            }
            (Op::Replace, &[with]) => self.replace(list, with),
            (Op::Remove, &[item]) => self.remove(list, item, pile, found.map(|(found, _)| found)),
            (Op::TakeMany(into), &[count]) => result = self.take_many(list, count, constant(into.handle())),
            (Op::TakeOne, _) => result = self.take_first(list),
            _ => self.shuffle(list),
        }
        if let Some((place, row)) = pile {
            match (op, values.as_slice()) {
                (Op::Append(_) | Op::Prepend, &[card]) => self.record(Note::Enters(place), &[row, card]),
                (Op::TakeOne, _) => self.record(Note::Leaves(place), &[row, result]),
                (Op::SetItem | Op::Extend | Op::Replace | Op::TakeMany(_), _) => {
                    self.record(Note::Refill(place), &[row, list])
                }
                _ => {}
            }
        }
        if let Some(((place, row), _)) = found {
            match (op, values.as_slice()) {
                (Op::Append(_) | Op::Prepend, &[card]) => self.note_change((place, row), Change::Enters, card),
                (Op::TakeOne, _) => self.note_change((place, row), Change::Leaves, result),
                (Op::Remove | Op::Shuffle, _) => {}
                _ => self.note_change((place, row), Change::Anything, constant(0)),
            }
            self.note(Note::Changed(place), &[row, list, list]);
        }
        result
    }

    /// Pays for `count` more items.
    fn make_room(&mut self, list: Operand, count: Operand) {
        let length = self.length(list);
        let total = self.add(length, count);
        self.guard(total, 0, limits::LIST_LENGTH as Value, Cause::ListLength);
        self.spend(count);
    }

    pub fn list_of(&mut self, list: ListId, items: Items) -> Operand {
        self.clear(constant(list.handle()));
        self.append_all(constant(list.handle()), items);
        constant(list.handle())
    }

    pub fn append_all(&mut self, list: Operand, items: Items) {
        self.make_room(list, items.count);
        match items.list() {
            Some(other) => self.push_items(list, other, constant(0), items.count),
            None => self.each_item(items, |b, item, _| b.push(list, item)),
        }
    }

    /// The other list must have them. It spends no fuel.
    pub fn push_items(&mut self, onto: Operand, other: Operand, start: Operand, count: Operand) {
        let done = self.new_block();
        if self.uses_sets {
            let (one_by_one, other) = (self.new_block(), self.list_as_seen(other));
            self.require(Test::AtMost, MANY_ITEMS, count, one_by_one);
            self.require(Test::NotEqual, onto, other, one_by_one);
            self.routine(Routine::Extend, &[onto, other, start, count]);
            self.jump(done);
            self.resume_at(one_by_one);
        }
        self.repeat(count, |b, pass| {
            let index = if start == constant(0) { pass.index } else { b.add(start, pass.index) };
            let item = b.item(other, index);
            b.push(onto, item);
        });
        self.fall_into(done);
    }

    pub fn replace(&mut self, list: Operand, with: Operand) {
        if with == constant(ListId::EMPTY.handle()) {
            return self.clear(list);
        }
        self.when(Test::NotEqual, list, with, |b| {
            b.clear(list);
            let items = b.items_of(with);
            b.append_all(list, items);
        });
    }

    fn take_many(&mut self, list: Operand, count: Operand, into: Operand) -> Operand {
        self.clear(into);
        self.when(Test::Less, 0, count, |b| {
            let last = b.subtract(count, 1);
            b.item(list, last);
            b.spend(count);
            b.repeat(count, |b, _| {
                let item = b.take_first(list);
                b.push(into, item);
            });
        });
        into
    }

    fn shuffle(&mut self, list: Operand) {
        let length = self.length(list);
        self.spend(length);
        self.shuffle_items(list);
    }

    /// Fisher and Yates, from the last item down.
    pub fn shuffle_items(&mut self, list: Operand) {
        let length = self.length(list);
        let left = self.variable(length);
        let [again, done] = [(); 2].map(|()| self.new_block());
        self.fall_into(again);
        self.require(Test::Less, 1, left, done);
        let other = self.draw(flat::DrawKind::Swap, left.into(), list);
        self.increase(left, -1);
        let items = [self.item(list, left.into()), self.item(list, other)];
        self.perform(flat::Op::SetItem, &[list, other, items[0]]);
        self.perform(flat::Op::SetItem, &[list, left.into(), items[1]]);
        self.jump(again);
        self.resume_at(done);
    }

    /// Goes on with the index of the first such item, or jumps if there is none.
    fn find(&mut self, items: Items, wanted: Operand, missing: BlockId) -> Operand {
        let (found, mut index) = (self.new_block(), wanted);
        self.each_item(items, |b, item, pass| {
            index = pass.index;
            b.require(Test::NotEqual, item, wanted, found);
        });
        self.spend_on_many(items.count, COMPARED_PER_STEP);
        self.jump(missing);
        self.resume_at(found);
        self.spend_on_many(index, COMPARED_PER_STEP);
        index
    }

    fn remove(&mut self, list: Operand, item: Operand, pile: Option<Row>, state: Option<Row>) {
        let done = self.new_block();
        let index = match self.just_found.take() {
            Some(index) => {
                self.spend_on_many(index, COMPARED_PER_STEP);
                index
            }
            None => {
                let items = self.items_of(list);
                self.find(items, item, done)
            }
        };
        self.routine(Routine::RemoveAt, &[list, index]);
        pile.into_iter().for_each(|(place, row)| self.record(Note::Leaves(place), &[row, item]));
        state.into_iter().for_each(|state| self.note_change(state, Change::Leaves, item));
        self.fall_into(done);
    }

    /// Goes on with the index of an item that must be there. `fail` must not go on.
    pub fn find_or(&mut self, wanted: &Expr, list: &Expr, at: Written, fail: impl FnOnce(&mut Self)) -> Operand {
        let [found, missing] = [(); 2].map(|()| self.new_block());
        let index = self.at(at, |b| {
            let (wanted, items) = (b.expr(wanted), b.items(list));
            b.find(items, wanted, missing)
        });
        self.jump(found);
        self.resume_at(missing);
        fail(self);
        self.exit(flat::Exit::GameOver);
        self.resume_at(found);
        index
    }

    pub fn contains(&mut self, wanted: &Expr, list: &Expr, then: BlockId, otherwise: BlockId) {
        if list.chooses() {
            let [wanted, list] = self.exprs(&[wanted.clone(), list.clone()])[..] else { return };
            let items = self.items_of(list);
            self.find(items, wanted, otherwise);
            return self.jump(then);
        }
        let wanted = self.expr(wanted);
        if let Expr::Op(Op::List(_), items, _) = list {
            for item in self.exprs(items) {
                self.require(Test::NotEqual, item, wanted, then);
            }
            return self.jump(otherwise);
        }
        let items = self.items(list);
        self.find(items, wanted, otherwise);
        self.jump(then);
    }

    pub fn same_items(&mut self, [first, second]: [Operand; 2], then: BlockId, otherwise: BlockId) {
        let (items, length) = (self.items_of(first), self.length(second));
        self.require(Test::Equal, items.count, length, otherwise);
        self.each_item(items, |b, item, pass| {
            let other = b.item(second, pass.index);
            b.require(Test::NotEqual, item, other, pass.next);
            b.spend_on_many(pass.index, COMPARED_PER_STEP);
            b.jump(otherwise);
        });
        self.spend_on_many(length, COMPARED_PER_STEP);
        self.jump(then);
    }
}
