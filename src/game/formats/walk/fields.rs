//! The walk over one field: whether it is there, the text around it, and where its value goes.

use super::{Read, Walk};
use crate::game::formats::distinct::Seen;
use crate::game::formats::feed::{Feed, Joint};
use crate::game::formats::refusal::Refusal;
use crate::lang::ir::{Check, Field, Fixed, Gap, Target, Type, Value};
use crate::vm::flat::{self, Cell};

impl<'a, F: Feed> Walk<'a, F> {
    /// Reads again for as long as the feed offers another try.
    pub fn trying<T>(&mut self, mut read: impl FnMut(&mut Self) -> Read<T>) -> Read<T> {
        let (start, gap) = (self.feed.position(), self.gap);
        let mut tries = 1;
        loop {
            match read(self) {
                Err(refusal) if !matches!(refusal, Refusal::Fault(_)) && self.feed.retry(start, tries) => {
                    (self.gap, tries) = (gap, tries + 1)
                }
                result => return result,
            }
        }
    }

    /// `has_line` tells the later fields of a `line` whether its first was there.
    pub fn field(&mut self, field: &'a Field, joint: Joint, has_line: &mut bool) -> Read<Value> {
        let is_there = (*has_line || !field.look.is_guest)
            && field.when.map_or(Ok(true), |when| self.executable.holds(self.m, when))?;
        self.path.push((field, None));
        let value = if is_there { self.trying(|walk| walk.present_field(field, joint)) } else { Ok(None) };
        if !field.look.is_guest {
            *has_line = matches!(value, Ok(Some(_)));
        }
        let value = value
            .and_then(|value| if *has_line { self.fixed(&field.look.frame.trail).map(|()| value) } else { Ok(value) });
        let value = value.map_err(|refusal| self.word(refusal, None));
        self.path.pop();
        let blank = field.whole_type().blank();
        let value = value?;
        if value.is_none() && field.optional && matches!(field.into, Some(Target::Roll(_))) {
            self.store(field, blank)?;
        }
        let value = value.unwrap_or(blank);
        self.m.state.set(field.slot, value);
        Ok(value)
    }

    /// `None` for an optional field that is absent.
    fn present_field(&mut self, field: &'a Field, joint: Joint) -> Read<Option<Value>> {
        let start = self.feed.position();
        let gap = self.gap.max(field.look.gap);
        if field.optional && field.look.opening().is_some_and(|text| !self.feed.has_opening(&self.path, text, gap)) {
            return Ok(None);
        }
        self.gap = gap;
        self.fixed(&field.look.frame.lead)?;
        let value =
            if field.repeat.is_some() { self.list(field)? } else { self.item(field, joint, &mut Seen::default())? };
        self.m.state.set(field.slot, value);
        self.check(field.whole, start)?;
        if !field.stores_each_item() {
            self.store(field, value)?;
        }
        Ok(Some(value))
    }

    pub fn fixed(&mut self, fixed: &Fixed) -> Read<()> {
        if fixed.has_marks() {
            self.feed.fixed(fixed, self.gap)?;
            self.gap = Gap::Nothing;
        }
        self.gap = self.gap.max(fixed.gap_after);
        Ok(())
    }

    pub fn check(&mut self, check: Option<Check>, start: usize) -> Read<()> {
        match check {
            Some(check) if !self.executable.holds(self.m, check.test)? => {
                let message = self.executable.render(self.m, check.message)?;
                Err(Refusal::Because(start..self.feed.position(), message))
            }
            _ => Ok(()),
        }
    }

    pub fn store(&mut self, field: &Field, value: Value) -> Read<()> {
        match field.into {
            None | Some(Target::Answers) => return Ok(()),
            Some(Target::Script(die)) => *self.m.script(die) = value,
            Some(Target::Roll(die)) => {
                let script = *self.m.script(die);
                self.m.append(script, value)?;
            }
            Some(Target::Slot(slot)) => self.m.give(flat::Place::Cell(Cell::of_slot(slot)), 0, value)?,
            Some(Target::Field(table, column, row)) => {
                let row = self.executable.work_out(self.m, row)?;
                self.m.give(flat::Place::Column(table, column), row, value)?;
            }
        }
        if field.item_type == Type::Text {
            self.names.clear();
        }
        Ok(())
    }
}
