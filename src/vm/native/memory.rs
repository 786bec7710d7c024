//! Every access of generated code to memory, each with its check.

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, TrapCode};

use super::call::Context;
use super::deferred::DeferredChange;
use super::regions::Region;
use super::translate::{Detail, Translator};
use crate::lang::ir::{Column, Table, Type, Value};
use crate::vm::flat::{Bounds, Cause, Cell, Constants, Op, Operand, Pure, Routine};
use crate::vm::runtime::{Agent, List, Stream, TableShape};

const WORD: usize = size_of::<Value>();
const FIRST: usize = List::OFFSETS[0];
const LENGTH: usize = List::OFFSETS[1];
const ROOM: usize = List::OFFSETS[2];
const SIZE: usize = List::OFFSETS[3];
/// The items of a longer list are moved by Rust.
const MOST_SHIFTED: i64 = 32;
const MOVED_AT_ONCE: usize = 12;

/// An address, and a distance from it in bytes.
type Address = (ir::Value, usize);

impl Translator<'_, '_, '_> {
    /// The limits on state and on lists keep every constant distance far below 2 GiB.
    fn read(&mut self, region: Region, base: ir::Value, offset: usize) -> ir::Value {
        self.builder.ins().load(I64, self.memory.flags[region as usize], base, offset as i32)
    }

    pub fn write(&mut self, region: Region, base: ir::Value, offset: usize, value: ir::Value) {
        self.builder.ins().store(self.memory.flags[region as usize], value, base, offset as i32);
    }

    pub fn field(&mut self, offset: usize) -> ir::Value {
        self.read(Region::Context, self.memory.context, offset)
    }

    pub fn set_field(&mut self, offset: usize, value: ir::Value) {
        self.write(Region::Context, self.memory.context, offset, value);
    }

    /// A field of the context that is the same throughout a call.
    fn fixed_field(&mut self, offset: usize) -> ir::Value {
        let flags = MemFlagsData::trusted().with_readonly().with_can_move();
        self.builder.ins().load(I64, flags, self.memory.context, offset as i32)
    }

    fn element(&mut self, base: ir::Value, index: Operand) -> Address {
        match index.constant().and_then(|index| u16::try_from(index).ok()) {
            Some(index) => (base, usize::from(index) * WORD),
            None => {
                let (index, added) = index.register().and_then(|index| self.plan.sums[index]).unwrap_or((index, 0));
                let index = self.value(index);
                let distance = self.builder.ins().ishl_imm_u(index, i64::from(WORD.ilog2()));
                (self.builder.ins().iadd(base, distance), usize::from(added) * WORD)
            }
        }
    }

    fn is_beyond(&mut self, index: Operand, count: ir::Value) -> ir::Value {
        let index = self.value(index);
        self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, count)
    }

    // ---- Constant tables

    pub fn lookup(&mut self, table: &Arc<Constants>, bounds: Bounds, index: Operand) -> ir::Value {
        let base = self.constant(table.entries.as_ptr().expose_provenance() as Value);
        let (mut address, offset) = self.element(base, index);
        address = self.builder.ins().iadd_imm_s(address, offset as i64);
        if bounds == Bounds::Checked {
            let count = self.constant(table.entries.len() as Value);
            let is_beyond = self.is_beyond(index, count);
            let missing = self.constant(std::ptr::from_ref(&table.missing).expose_provenance() as Value);
            address = self.builder.ins().select(is_beyond, missing, address);
        }
        self.builder.ins().load(I64, MemFlagsData::trusted().with_readonly(), address, 0)
    }

    // ---- Cells and tables

    pub fn get(&mut self, cell: Cell) -> ir::Value {
        let lacking = match self.deferred.owed.change_of(cell) {
            Some(DeferredChange::Becomes(value)) => return self.constant(value),
            Some(DeferredChange::Grows(amount)) => amount,
            None => 0,
        };
        let values = self.fixed_field(offset_of!(Context, values));
        let stored = self.read(Region::Values, values, cell.index() * WORD);
        if lacking == 0 { stored } else { self.builder.ins().iadd_imm_s(stored, lacking) }
    }

    fn add_at(&mut self, region: Region, (base, offset): Address, amount: Value) {
        let old = self.read(region, base, offset);
        let new = self.builder.ins().iadd_imm_s(old, amount);
        self.write(region, base, offset, new);
    }

    pub fn add_to_cell(&mut self, cell: Cell, amount: Value) {
        let values = self.fixed_field(offset_of!(Context, values));
        self.add_at(Region::Values, (values, cell.index() * WORD), amount);
    }

    /// The counter must be one that there is.
    pub fn add_to_counter(&mut self, counter: Operand, times: Value) {
        let counts = self.fixed_field(offset_of!(Context, counts));
        let address = self.element(counts, counter);
        self.add_at(Region::Counts, address, times);
    }

    pub fn set(&mut self, cell: Cell, value: Operand) {
        let (values, value) = (self.fixed_field(offset_of!(Context, values)), self.value(value));
        self.write(Region::Values, values, cell.index() * WORD, value);
    }

    fn row(&mut self, table: Table, column: Column, bounds: Bounds, row: Operand) -> Address {
        let values = self.fixed_field(offset_of!(Context, values));
        if let (Some(shapes), Bounds::Proved) = (self.shared.needs.shapes, bounds) {
            let (base, offset) = self.element(values, row);
            return (base, offset + shapes[table as usize].column(column).start * WORD);
        }
        let shape = offset_of!(Context, shapes) + table as usize * size_of::<TableShape>();
        let (start, rows) = (
            self.fixed_field(shape + offset_of!(TableShape, start)),
            self.fixed_field(shape + offset_of!(TableShape, rows)),
        );
        let is_beyond = self.is_beyond(row, rows);
        self.fault_if(is_beyond, Arc::new(Cause::NoRow(table, column)), &[]);
        let before = self.builder.ins().imul_imm_s(rows, i64::from(column.0));
        let first = self.builder.ins().iadd(start, before);
        let distance = self.builder.ins().imul_imm_s(first, WORD as i64);
        let base = self.builder.ins().iadd(values, distance);
        self.element(base, row)
    }

    pub fn load(&mut self, table: Table, column: Column, bounds: Bounds, row: Operand) -> ir::Value {
        let (base, offset) = self.row(table, column, bounds, row);
        self.read(Region::Values, base, offset)
    }

    pub fn store(&mut self, table: Table, column: Column, bounds: Bounds, row: Operand, value: Operand) {
        let ((base, offset), value) = (self.row(table, column, bounds, row), self.value(value));
        self.write(Region::Values, base, offset, value);
    }

    pub fn count(&mut self, bounds: Bounds, counter: Operand) {
        let after = (bounds == Bounds::Checked).then(|| {
            let count = self.fixed_field(offset_of!(Context, counter_count));
            let (is_beyond, [inside, after]) =
                (self.is_beyond(counter, count), [(); 2].map(|()| self.builder.create_block()));
            self.builder.ins().brif(is_beyond, after, [], inside, []);
            self.builder.switch_to_block(inside);
            after
        });
        self.add_to_counter(counter, 1);
        if let Some(after) = after {
            self.builder.ins().jump(after, []);
            self.builder.switch_to_block(after);
        }
    }

    /// The index is taken modulo the number of words, so it needs no check.
    fn place_of_word(&mut self, index: Operand) -> Address {
        let (words, last) = (self.fixed_field(offset_of!(Context, words)), self.shared.needs.words as Value - 1);
        assert!(last >= 0, "only a program with words reads them");
        if let Some(index) = index.constant() {
            return self.element(words, (index & last).into());
        }
        let index = self.pure(Pure::And, index, last.into());
        let distance = self.builder.ins().ishl_imm_u(index, i64::from(WORD.ilog2()));
        (self.builder.ins().iadd(words, distance), 0)
    }

    pub fn word(&mut self, index: Operand) -> ir::Value {
        let (base, offset) = self.place_of_word(index);
        self.read(Region::Words, base, offset)
    }

    pub fn set_word(&mut self, index: Operand, value: Operand) {
        let ((base, offset), value) = (self.place_of_word(index), self.value(value));
        self.write(Region::Words, base, offset, value);
    }

    // ---- Agents

    fn agent(&mut self, player: Operand) -> ir::Value {
        let (agents, count) =
            (self.fixed_field(offset_of!(Context, agents)), self.fixed_field(offset_of!(Context, agent_count)));
        let is_beyond = self.is_beyond(player, count);
        self.fault_if(is_beyond, Arc::new(Cause::Absent(Type::Player)), &[]);
        let player = self.value(player);
        let distance = self.builder.ins().imul_imm_s(player, size_of::<Agent>() as i64);
        self.builder.ins().iadd(agents, distance)
    }

    pub fn policy(&mut self, player: Operand) -> ir::Value {
        let agent = self.agent(player);
        self.read(Region::Agents, agent, offset_of!(Agent, policy))
    }

    /// As `Stream::below`.
    pub fn agent_draw(&mut self, count: Operand, player: Operand) -> ir::Value {
        let (agent, count) = (self.agent(player), self.value(count));
        let old = self.read(Region::Agents, agent, offset_of!(Agent, stream));
        let mut bits = self.builder.ins().iadd_imm_s(old, Stream::STRIDE as i64);
        self.write(Region::Agents, agent, offset_of!(Agent, stream), bits);
        for (shift, factor) in Stream::MIXING {
            let shifted = self.builder.ins().ushr_imm_u(bits, i64::from(shift));
            let mixed = self.builder.ins().bxor(bits, shifted);
            bits = self.builder.ins().imul_imm_s(mixed, factor as i64);
        }
        self.builder.ins().umulhi(bits, count)
    }

    // ---- Lists

    fn list(&mut self, handle: Operand) -> Address {
        let lists = self.fixed_field(offset_of!(Context, lists));
        let known = handle.constant().and_then(|handle| usize::try_from(handle).ok());
        if let Some(handle) = known.filter(|handle| *handle < self.shared.needs.lists.min(1 << 20)) {
            return (lists, handle * size_of::<List>());
        }
        // The type checker lets no other handle come here. The interpreter would panic at one, and this ends the process.
        let count = self.fixed_field(offset_of!(Context, list_count));
        let is_beyond = self.is_beyond(handle, count);
        self.builder.ins().trapnz(is_beyond, TrapCode::HEAP_OUT_OF_BOUNDS);
        let handle = self.value(handle);
        let distance = self.builder.ins().imul_imm_s(handle, size_of::<List>() as i64);
        (self.builder.ins().iadd(lists, distance), 0)
    }

    fn of_list(&mut self, (base, offset): Address, field: usize) -> ir::Value {
        self.read(Region::Lists, base, offset + field)
    }

    fn set_of_list(&mut self, (base, offset): Address, field: usize, value: ir::Value) {
        self.write(Region::Lists, base, offset + field, value);
    }

    pub fn length(&mut self, handle: Operand) -> ir::Value {
        let list = self.list(handle);
        self.of_list(list, LENGTH)
    }

    fn place_of_item(&mut self, list: Address, index: Operand) -> Address {
        let length = self.of_list(list, LENGTH);
        let is_beyond = self.is_beyond(index, length);
        self.seldom(is_beyond, |translator, _| {
            let last = translator.builder.ins().iadd_imm_s(length, -1);
            let details = [translator.detail(index), Detail::Known(0), Detail::Computed(last)];
            translator.fault(Arc::new(Cause::NoItem), &details);
        });
        let first = self.of_list(list, FIRST);
        self.element(first, index)
    }

    pub fn item(&mut self, handle: Operand, index: Operand) -> ir::Value {
        let list = self.list(handle);
        let (base, offset) = self.place_of_item(list, index);
        self.read(Region::Items, base, offset)
    }

    pub fn set_item(&mut self, handle: Operand, index: Operand, value: Operand) {
        let (list, value) = (self.list(handle), self.value(value));
        let (base, offset) = self.place_of_item(list, index);
        self.write(Region::Items, base, offset, value);
    }

    pub fn take_first(&mut self, handle: Operand) -> ir::Value {
        let list = self.list(handle);
        let (base, offset) = self.place_of_item(list, Operand::Constant(0));
        let item = self.read(Region::Items, base, offset);
        [(FIRST, WORD as i64), (LENGTH, -1), (ROOM, -1)]
            .into_iter()
            .for_each(|(field, amount)| self.add_at(Region::Lists, (list.0, list.1 + field), amount));
        item
    }

    pub fn push(&mut self, handle: Operand, value: Operand) {
        let (list, value) = (self.list(handle), self.value(value));
        let (length, room) = (self.of_list(list, LENGTH), self.of_list(list, ROOM));
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, length, room);
        self.seldom(is_full, |translator, onward| {
            let address = translator.builder.ins().iadd_imm_s(list.0, list.1 as i64);
            translator.call_function(translator.shared.make_room, &[address]);
            translator.builder.ins().jump(onward, []);
        });
        let (first, distance) = (self.of_list(list, FIRST), self.builder.ins().imul_imm_s(length, WORD as i64));
        let (end, longer) = (self.builder.ins().iadd(first, distance), self.builder.ins().iadd_imm_s(length, 1));
        self.write(Region::Items, end, 0, value);
        self.set_of_list(list, LENGTH, longer);
    }

    pub fn truncate(&mut self, handle: Operand, length: Operand) {
        let (list, shorter) = (self.list(handle), self.value(length));
        if length == Operand::Constant(0) {
            return self.set_of_list(list, LENGTH, shorter);
        }
        // With a branch, the new length need not wait for the old one.
        let (present, [cut, done]) = (self.of_list(list, LENGTH), [(); 2].map(|()| self.builder.create_block()));
        let is_longer = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, shorter, present);
        self.builder.ins().brif(is_longer, done, [], cut, []);
        self.builder.switch_to_block(cut);
        self.set_of_list(list, LENGTH, shorter);
        self.builder.ins().jump(done, []);
        self.builder.switch_to_block(done);
    }

    /// Has Rust do the routine if a condition holds. Otherwise `own_way` does it.
    fn unless_for_rust(
        &mut self,
        conditions: [ir::Value; 2],
        (routine, arguments): (&Arc<Routine>, &[Operand]),
        own_way: impl FnOnce(&mut Self),
    ) {
        let done = self.builder.create_block();
        for is_for_rust in conditions {
            self.seldom(is_for_rust, |translator, _| {
                translator.call_back(Op::Routine(routine.clone()), arguments);
                translator.builder.ins().jump(done, []);
            });
        }
        own_way(self);
        self.builder.ins().jump(done, []);
        self.builder.switch_to_block(done);
    }

    fn place_of_last(&mut self, first: ir::Value, length: ir::Value) -> ir::Value {
        let distance = self.builder.ins().imul_imm_s(length, WORD as i64);
        let end = self.builder.ins().iadd(first, distance);
        self.builder.ins().iadd_imm_s(end, -(WORD as i64))
    }

    /// As `List::last_to_front`, where there is room at the front.
    pub fn last_to_front(&mut self, routine: &Arc<Routine>, handle: Operand) {
        let list = self.list(handle);
        let (length, room, size) = (self.of_list(list, LENGTH), self.of_list(list, ROOM), self.of_list(list, SIZE));
        let is_empty = self.builder.ins().icmp_imm_s(IntCC::Equal, length, 0);
        let is_at_the_front = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, room, size);
        self.unless_for_rust([is_empty, is_at_the_front], (routine, &[handle]), |translator| {
            let first = translator.of_list(list, FIRST);
            let last = translator.place_of_last(first, length);
            let item = translator.read(Region::Items, last, 0);
            let front = translator.builder.ins().iadd_imm_s(first, -(WORD as i64));
            let more_room = translator.builder.ins().iadd_imm_s(room, 1);
            translator.write(Region::Items, front, 0, item);
            translator.set_of_list(list, FIRST, front);
            translator.set_of_list(list, ROOM, more_room);
        });
    }

    /// In a short list, moving the items takes less time than calling Rust.
    pub fn remove_at(&mut self, routine: &Arc<Routine>, handle: Operand, index: Operand) {
        let list = self.list(handle);
        let length = self.of_list(list, LENGTH);
        let is_beyond = self.is_beyond(index, length);
        let is_long = self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, length, MOST_SHIFTED);
        self.unless_for_rust([is_beyond, is_long], (routine, &[handle, index]), |translator| {
            let first = translator.of_list(list, FIRST);
            let ((base, offset), last) = (translator.element(first, index), translator.place_of_last(first, length));
            let [again, shift, moved] = [(); 3].map(|()| translator.builder.create_block());
            let gap = translator.builder.ins().iadd_imm_s(base, offset as i64);
            let place = translator.builder.append_block_param(again, I64);
            // Moving a fixed number of items, some of them spare, needs no branch that chance decides.
            let (room, index, at_once) =
                (translator.of_list(list, ROOM), translator.value(index), translator.builder.create_block());
            let reach = translator.builder.ins().iadd_imm_s(index, MOVED_AT_ONCE as i64 + 1);
            let is_enough = translator.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, length, reach);
            let has_room = translator.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, reach, room);
            let fits = translator.builder.ins().band(is_enough, has_room);
            translator.builder.ins().brif(fits, at_once, [], again, &[gap.into()]);
            translator.builder.switch_to_block(at_once);
            for offset in (0..MOVED_AT_ONCE).map(|index| index * WORD) {
                let item = translator.read(Region::Items, gap, offset + WORD);
                translator.write(Region::Items, gap, offset, item);
            }
            translator.builder.ins().jump(moved, []);
            translator.builder.switch_to_block(again);
            let is_at_end = translator.builder.ins().icmp(IntCC::Equal, place, last);
            translator.builder.ins().brif(is_at_end, moved, [], shift, []);
            translator.builder.switch_to_block(shift);
            let next = translator.builder.ins().iadd_imm_s(place, WORD as i64);
            let item = translator.read(Region::Items, next, 0);
            translator.write(Region::Items, place, 0, item);
            translator.builder.ins().jump(again, &[next.into()]);
            translator.builder.switch_to_block(moved);
            let shorter = translator.builder.ins().iadd_imm_s(length, -1);
            translator.set_of_list(list, LENGTH, shorter);
        });
    }
}
