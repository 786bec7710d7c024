//! Reads and writes of cells, tables and lists.

use std::sync::Arc;

use super::Simplifier;
use crate::lang::ir::{Column, Table, Value};
use crate::vm::flat::{Bounds, Cause, Constants, Op, Operand, Place, Routine};
use crate::vm::passes::facts::Key;
use crate::vm::passes::range::Range;

/// No list is longer, because it would not fit in memory.
const LENGTHS: Range = Range::new(0, 1 << 40);

impl Simplifier<'_, '_> {
    /// Where the number of rows is known, the check becomes a guard, which later ones can lean on.
    pub(super) fn check_row(&mut self, table: Table, column: Column, bounds: Bounds, row: Operand) -> Option<Bounds> {
        match self.assumptions.rows(table) {
            Some(rows) if bounds == Bounds::Checked => {
                self.guard(Arc::new(Cause::NoRow(table, column)), [row, 0.into(), (rows - 1).into()])?;
                Some(Bounds::Proved)
            }
            _ => Some(bounds),
        }
    }

    pub(super) fn load(&mut self, table: Table, column: Column, bounds: Bounds, row: Operand) -> Option<Operand> {
        let (place, bounds) = (Place::Column(table, column), self.check_row(table, column, bounds, row)?);
        Some(match self.assumptions.column(place) {
            Some(constants) => self.lookup(&constants, row, bounds),
            None => self.read(place, row, Op::Load(table, column, bounds), &[row]),
        })
    }

    pub(super) fn read(&mut self, place: Place, row: Operand, op: Op, arguments: &[Operand]) -> Operand {
        let range = self.assumptions.range_of(place);
        match range.constant() {
            Some(value) => value.into(),
            None => self.keep_once(Key::Read(place, row), op, arguments, range),
        }
    }

    pub(super) fn write(
        &mut self,
        place: Place,
        row: Operand,
        value: Operand,
        op: Op,
        arguments: &[Operand],
    ) -> Operand {
        self.assumptions.note_store(place, self.range(value));
        if self.facts.result(Key::Read(place, row)) != Some(value) {
            self.facts.forget(
                |key| matches!(key, Key::Read(other, other_row) if *other == place && may_be_equal(row, *other_row)),
            );
            self.facts.remember(Key::Read(place, row), value);
            self.keep_effect(op, arguments);
        }
        value
    }

    pub(super) fn clear_ahead(&mut self, has_rules: &[bool], square: Operand) -> Operand {
        let Some(tiles) = self.assumptions.column(Place::Column(Table::Squares, Column::TILE)) else { return 0.into() };
        let mut clear = vec![0; tiles.entries.len()];
        for square in (1..clear.len()).rev() {
            let is_idle = has_rules.get((tiles.entries[square] + 1) as usize) == Some(&false);
            clear[square - 1] = if is_idle { clear[square] + 1 } else { 0 };
        }
        self.lookup(&Constants::new(clear, 0), square, Bounds::Checked)
    }

    pub(super) fn on_a_list(&mut self, op: Op, arguments: &[Operand]) -> Option<Operand> {
        let (list, last) = (arguments[0], arguments[arguments.len() - 1]);
        let is_read = matches!(op, Op::Length | Op::Item);
        let constants =
            if is_read && let Some(handle) = list.constant() { self.assumptions.list(handle) } else { None };
        Some(match (&op, constants) {
            (Op::Length, Some(items)) => (items.entries.len() as Value).into(),
            (Op::Item, Some(items)) => {
                self.guard(Arc::new(Cause::NoItem), [last, 0.into(), (items.entries.len() as Value - 1).into()])?;
                self.lookup(&items, last, Bounds::Proved)
            }
            (Op::Length, _) => self.keep_once(Key::Length(list), op, arguments, LENGTHS),
            (Op::Item, _) if let Some(item) = self.facts.result(Key::Item(list, last)) => self.resolved(item),
            (Op::Item | Op::TakeFirst, _) => {
                if op == Op::TakeFirst {
                    self.note_list_change(list, None);
                }
                let range = self.assumptions.range_of_items(self.range(list));
                self.keep(op, arguments, range)
            }
            _ => {
                let length = self.facts.result(Key::Length(list)).and_then(|length| self.resolved(length).constant());
                self.note_list_change(list, (op != Op::Truncate).then(|| self.range(last)));
                match (&op, length) {
                    (Op::Truncate, _) if last == Operand::Constant(0) => self.facts.remember(Key::Length(list), last),
                    (Op::Push, Some(length)) => {
                        self.facts.remember(Key::Length(list), (length + 1).into());
                        self.facts.remember(Key::Item(list, length.into()), last);
                    }
                    _ => {}
                }
                self.keep_effect(op, arguments);
                list
            }
        })
    }

    fn note_list_change(&mut self, list: Operand, added: Option<Range>) {
        self.assumptions.note_list_change(self.range(list), added);
        self.facts.forget(|key| matches!(key, Key::Length(other) | Key::Item(other, _) if may_be_equal(list, *other)));
    }

    pub(super) fn note_routine(&mut self, routine: &Routine, [first, second]: [Operand; 2]) {
        if let Routine::SaveLists(lists) | Routine::RestoreLists(lists) = routine {
            lists.iter().for_each(|list| self.note_list_change(list.handle().into(), None));
        } else if *routine == Routine::Extend {
            let added = self.assumptions.range_of_items(self.range(second));
            self.note_list_change(first, Some(added));
        } else if routine.changes_its_list() {
            self.note_list_change(first, routine.fills_its_list().then_some(Range::ALL));
        }
    }
}

fn may_be_equal(a: Operand, b: Operand) -> bool {
    a == b || a.constant().is_none() || b.constant().is_none()
}
