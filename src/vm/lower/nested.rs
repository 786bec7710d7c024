//! Lists and records inside others. [`Packing`] says how they are kept.

use super::builder::Builder;
use super::constant;
use crate::lang::ir::{Expr, Game, Op, Type, Value};
use crate::limits;
use crate::vm::flat::{self, Cause, DrawKind, Operand, Packing, Routine, Test};

/// Values that a step pays for copying, and for passing over.
pub const COPIED_PER_STEP: Value = 4;
const SCANNED_PER_STEP: Value = 32;

/// The last operand of an operation on a nested value: its list and the value's type, with the other operands.
pub fn split_marker(operands: &[Expr]) -> Option<(&[Expr], Operand, &Type)> {
    match operands {
        [others @ .., Expr::Op(Op::Nested(own, of), ..)] => Some((others, constant(own.handle()), of)),
        _ => None,
    }
}

/// The fields or items of a query's value, if that is a record or a list of plain values which is written out there.
pub fn plain_parts<'e>(game: &Game, value: &'e Expr) -> Option<&'e [Expr]> {
    let Expr::Op(Op::Entry(of), entry, _) = value else { return None };
    match &entry[0] {
        Expr::Op(Op::List(_), parts, _) if !parts.is_empty() && !game.types.is_nested(of) => Some(parts),
        _ => None,
    }
}

impl Builder<'_, '_> {
    pub fn packing(&mut self, work: Packing, of: &Type, arguments: &[Operand]) -> Operand {
        self.compute(flat::Op::routine(Routine::Packing(work, of.clone())), arguments)
    }

    /// Fills the list that is the first argument, and pays for that.
    pub fn make(&mut self, work: Packing, of: &Type, arguments: &[Operand]) -> Operand {
        let result = self.packing(work, of, arguments);
        self.pay_for_making(arguments[0]);
        result
    }

    pub fn pay_for_making(&mut self, list: Operand) {
        let length = self.length(list);
        self.guard(length, 0, limits::LIST_LENGTH as Value, Cause::ListLength);
        self.spend(1);
        self.spend_on_many(length, COPIED_PER_STEP);
    }

    fn pay_for_scanning(&mut self, list: Operand) {
        let length = self.length(list);
        self.spend_on_many(length, SCANNED_PER_STEP);
    }

    /// Puts a copy of a list or a record into one that can be changed.
    pub fn copy_into(&mut self, list: Operand, value: Operand, of: &Type) {
        if let Type::Record(id) = of
            && self.uses_sets
            && !self.game.types.is_nested(of)
        {
            // Copying a few fields takes less time than calling Rust.
            let [is_a_reference, done] = [(); 2].map(|()| self.new_block());
            self.require(Test::Less, value, Packing::FIRST_REFERENCE, is_a_reference);
            let (count, length) = (self.game.types.records[*id].0.len() as Value, self.length(value));
            self.require(Test::Equal, length, count, is_a_reference);
            let fields = self.at_site(None, |b| Vec::from_iter((0..count).map(|index| b.item(value, constant(index)))));
            self.clear(list);
            fields.into_iter().for_each(|field| self.push(list, field));
            self.jump(done);
            self.resume_at(is_a_reference);
            self.packing(Packing::Pack, of, &[list, value]);
            self.fall_into(done);
            self.pay_for_making(list);
        } else if self.game.types.is_nested(of) || of.item().is_none() {
            self.make(Packing::Pack, of, &[list, value]);
        } else {
            self.replace(list, value);
        }
    }

    /// The value itself, if it is a list that is packed, and otherwise a packed copy.
    pub fn packed(&mut self, value: Operand, of: &Type) -> Operand {
        let Some(item) = of.item() else {
            let copy = self.new_list();
            self.make(Packing::Pack, of, &[copy, value]);
            return copy;
        };
        if !item.is_compound() {
            return value;
        }
        let (result, copy, is_packed) = (self.variable(value), self.new_list(), self.is_packed(value));
        self.when(Test::Equal, is_packed, 0, |b| {
            b.make(Packing::Pack, of, &[copy, value]);
            b.assign(result, copy);
        });
        result.into()
    }

    /// Of a list of lists or records. An empty one counts as not packed.
    fn is_packed(&mut self, list: Operand) -> Operand {
        let (first, length) = (self.variable(0), self.length(list));
        self.when(Test::NotEqual, length, 0, |b| {
            let entry = b.item(list, constant(0));
            b.assign(first, entry);
        });
        self.pure(flat::Pure::Test(Test::Less), first, 0)
    }

    /// The size of each entry of a packed list, with its header, if they all have the same.
    fn stride(&self, list: &Type) -> Option<Value> {
        match list.item()? {
            item @ Type::Record(id) if !self.game.types.is_nested(item) => {
                Some(1 + self.game.types.records[*id].0.len() as Value)
            }
            _ => None,
        }
    }

    pub fn count_entries(&mut self, list: Operand, of: &Type) -> Operand {
        let (length, is_packed) = (self.length(list), self.is_packed(list));
        let count = self.variable(length);
        self.when(Test::NotEqual, is_packed, 0, |b| {
            let entries = match b.stride(of) {
                Some(stride) => b.pure(flat::Pure::Quotient, length, stride),
                None => {
                    b.pay_for_scanning(list);
                    b.packing(Packing::Count, of, &[list])
                }
            };
            b.assign(count, entries);
        });
        count.into()
    }

    /// The position of an item or a field of a packed value, which has it.
    fn locate_entry(&mut self, whole: Operand, of: &Type, index: Operand) -> Operand {
        if let Some(stride) = self.stride(of) {
            return self.pure(flat::Pure::Multiply, index, stride);
        }
        let position = self.packing(Packing::Locate, of, &[whole, index]);
        self.spend_on_many(index, SCANNED_PER_STEP);
        position
    }

    /// The list or record that is the entry at a position, and the position after it. If it is packed, `own` takes it.
    pub fn open_entry(&mut self, whole: Operand, position: Operand, own: Operand) -> (Operand, Operand) {
        let (entry, start) = (self.item(whole, position), self.add(position, 1));
        let (opened, next) = (self.variable(entry), self.variable(start));
        self.when(Test::Less, entry, 0, |b| {
            let size = b.subtract(-1, entry);
            b.spend_on_many(size, COPIED_PER_STEP);
            b.clear(own);
            b.push_items(own, whole, start, size);
            b.assign(opened, own);
            b.increase(next, size);
        });
        (opened.into(), next.into())
    }

    /// The item with an index that the list has.
    pub fn open_item(&mut self, list: Operand, of: &Type, index: Operand, own: Operand) -> Operand {
        let (position, is_packed) = (self.variable(index), self.is_packed(list));
        self.when(Test::NotEqual, is_packed, 0, |b| {
            let found = b.locate_entry(list, of, index);
            b.assign(position, found);
        });
        self.open_entry(list, position.into(), own).0
    }

    fn require_item(&mut self, list: Operand, of: &Type, index: Operand) {
        let count = self.count_entries(list, of);
        let last = self.subtract(count, 1);
        self.guard(index, 0, last, Cause::NoItem);
    }

    fn open_field(&mut self, record: Operand, of: &Type, index: usize, own: Operand) -> Operand {
        let is_entry = |index: &usize| self.game.types.part(of, *index).is_some_and(Type::is_compound);
        let (first_entry, is_entry) = ((0..index).find(is_entry), is_entry(&index));
        let position = self.variable(index as Value);
        if let Some(first) = first_entry {
            let entry = self.item(record, constant(first as Value));
            self.when(Test::Less, entry, 0, |b| {
                let found = b.locate_entry(record, of, constant(index as Value));
                b.assign(position, found);
            });
        }
        if is_entry { self.open_entry(record, position.into(), own).0 } else { self.item(record, position.into()) }
    }

    /// `sources` are the lists that it may point into.
    pub fn follow(&mut self, reference: Operand, of: &Type, own: Operand, sources: &[Operand]) -> Operand {
        let value = self.variable(reference);
        self.when(Test::AtMost, Packing::FIRST_REFERENCE, reference, |b| {
            b.make(Packing::Pack, of, &[&[own, reference], sources].concat());
            b.assign(value, own);
        });
        value.into()
    }

    pub fn references(&mut self, list: Operand, of: &Type) -> Operand {
        let references = self.new_list();
        self.make(Packing::References, of, &[references, list]);
        references
    }

    /// `of` is the type of the item.
    pub fn push_entry(&mut self, list: Operand, item: Operand, of: &Type) {
        let end = self.length(list);
        self.insert_entry(list, end, item, of);
    }

    /// As `push_entry`, for a list that begins at `start`.
    pub fn push_plain_entry(&mut self, list: Operand, start: Operand, parts: &[Expr]) {
        let (values, size) = (self.exprs(parts), parts.len() as Value);
        self.push(list, constant(-1 - size));
        values.into_iter().for_each(|value| self.push(list, value));
        let end = self.length(list);
        let length = self.subtract(end, start);
        self.guard(length, 0, limits::LIST_LENGTH as Value, Cause::ListLength);
        self.spend_on_many(1 + size, COPIED_PER_STEP);
    }

    fn insert_entry(&mut self, list: Operand, position: Operand, item: Operand, of: &Type) {
        let size = self.packing(Packing::Insert, of, &[list, position, item]);
        let length = self.length(list);
        self.guard(length, 0, limits::LIST_LENGTH as Value, Cause::ListLength);
        self.spend_on_many(size, COPIED_PER_STEP);
    }

    /// The index of the first such item in a packed list, or -1.
    pub fn find_entry(&mut self, list: Operand, item: Operand, of: &Type) -> Operand {
        let item = self.packed(item, of);
        self.pay_for_scanning(list);
        self.compute(flat::Op::routine(Routine::Find(of.clone())), &[list, item])
    }

    pub fn occurrences(&mut self, item: Operand, list: Operand, of: &Type) -> Operand {
        let (item, list) = (self.packed(item, of.item().unwrap_or(of)), self.packed(list, of));
        self.pay_for_scanning(list);
        self.packing(Packing::Occurrences, of, &[list, item])
    }

    /// An operation that reads a nested value.
    pub fn read_nested(&mut self, op: &Op, values: &[Operand], own: Operand, of: &Type) -> Operand {
        let whole = values[0];
        let index = match op {
            Op::RecordField(index) => return self.open_field(whole, of, *index, own),
            Op::Length => return self.count_entries(whole, of),
            Op::Item => self.subtract(values[1], 1),
            Op::RandomItem => {
                let count = self.count_entries(whole, of);
                self.draw(DrawKind::Number, count, constant(0))
            }
            _ => {
                let count = self.count_entries(whole, of);
                self.subtract(count, 1)
            }
        };
        self.require_item(whole, of, index);
        self.open_item(whole, of, index, own)
    }

    /// An operation that changes a packed list. Gives what it takes out.
    pub fn change_nested(&mut self, op: &Op, list: Operand, values: &[Operand], own: Operand, of: &Type) -> Operand {
        let item_type = of.item().unwrap_or(of);
        match (op, values) {
            (Op::SetItem, &[number, item]) => {
                let index = self.subtract(number, 1);
                self.require_item(list, of, index);
                let position = self.cut_item(list, of, index);
                self.insert_entry(list, position, item, item_type);
            }
            (Op::Remove, &[item]) => {
                let index = self.find_entry(list, item, item_type);
                self.when(Test::AtMost, 0, index, |b| _ = b.cut_item(list, of, index));
            }
            (Op::TakeMany(into), &[count]) => {
                let into = constant(into.handle());
                self.clear(into);
                self.when(Test::Less, 0, count, |b| {
                    let last = b.subtract(count, 1);
                    b.require_item(list, of, last);
                    b.spend(count);
                    b.repeat(count, |b, _| {
                        let item = b.take_entry(list, own, of);
                        b.push_entry(into, item, item_type);
                    });
                });
                return into;
            }
            _ => return self.take_entry(list, own, of),
        }
        list
    }

    fn take_entry(&mut self, list: Operand, own: Operand, of: &Type) -> Operand {
        let (item, _) = self.open_entry(list, constant(0), own);
        self.packing(Packing::Cut, of, &[list, constant(0)]);
        item
    }

    /// Gives the position where it was.
    fn cut_item(&mut self, list: Operand, of: &Type, index: Operand) -> Operand {
        let position = self.locate_entry(list, of, index);
        self.pay_for_scanning(list);
        self.packing(Packing::Cut, of, &[list, position]);
        position
    }

    /// The items at some positions, which are counted from 1.
    pub fn select_items(&mut self, own: Operand, of: &Type, [list, positions]: [&Expr; 2]) -> Operand {
        let list = self.expr(list);
        if !self.game.types.is_nested(of) {
            let positions = self.items(positions);
            self.spend(positions.count);
            self.clear(own);
            self.each_item(positions, |b, position, _| {
                let index = b.subtract(position, 1);
                let item = b.item(list, index);
                b.push(own, item);
            });
            return own;
        }
        let (list, positions) = (self.packed(list, of), self.expr(positions));
        let (count, numbers) = (self.count_entries(list, of), self.items_of(positions));
        let last = self.subtract(count, 1);
        self.spend_on_many(count, COPIED_PER_STEP);
        self.each_item(numbers, |b, position, _| {
            let index = b.subtract(position, 1);
            b.guard(index, 0, last, Cause::NoItem);
        });
        self.make(Packing::Select, of, &[own, list, positions]);
        own
    }

    pub fn ranks(&mut self, own: Operand, keys: Operand, of: &Type) {
        let length = self.length(keys);
        let steps = self.add(length, length);
        self.spend(steps);
        self.make(Packing::Ranks, of, &[own, keys]);
    }

    /// `sum` has one value or none.
    pub fn subsets(&mut self, own: Operand, list: Operand, sum: &[Operand], of: &Type) {
        let list = self.packed(list, of);
        let length = self.length(list);
        self.spend_on_many(length, COPIED_PER_STEP);
        let tried = self.make(Packing::Subsets, of, &[&[own, list], sum].concat());
        self.guard(tried, 0, limits::SUBSETS_TRIED, Cause::OutOfRange("the number of sets that `subsets` tries"));
        self.spend_on_many(tried, COPIED_PER_STEP);
    }
}
