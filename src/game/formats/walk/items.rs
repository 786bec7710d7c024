//! The walk over one item: a value or a record, and the checks on it.

use std::rc::Rc;

use super::{Read, Walk};
use crate::game::formats::distinct::Seen;
use crate::game::formats::domain::Domain;
use crate::game::formats::feed::{Feed, Joint, Wanted};
use crate::game::formats::names::Names;
use crate::game::formats::outline::{Datum, Outline};
use crate::game::formats::refusal::Refusal;
use crate::lang::ir::{Called, Field, Gap, ItemForm, Value};

impl<'a, F: Feed> Walk<'a, F> {
    pub fn item(&mut self, field: &'a Field, joint: Joint, seen: &mut Seen) -> Read<Value> {
        let start = self.feed.position();
        self.m.spend(1)?;
        self.fixed(&field.look.item_frame.lead)?;
        let value = match &field.shape {
            ItemForm::Record(fields) => {
                let (mut record, mut has_line) = (vec![0; fields.len()], true);
                let joint = if field.joined { Joint::InRecord } else { Joint::Apart };
                for (part, position) in fields {
                    record[*position] = self.field(part, joint, &mut has_line)?;
                }
                self.m.state.new_list(record)
            }
            _ if joint == Joint::Apart && field.look.after_item.touches => self.scalar(field, Joint::InRecord)?,
            _ => self.scalar(field, joint)?,
        };
        self.fixed(&field.look.item_frame.trail)?;
        self.m.state.set(field.item_slot, value);
        self.check(field.require, start)?;
        if self.feed.is_strict() {
            self.check(field.strict_require, start)?;
        }
        if let Some(again) = seen.repeated(self.m, self.executable, field)? {
            let message = format!("{} has {again}", self.subject());
            return Err(Refusal::Because(start..self.feed.position(), message));
        }
        Ok(value)
    }

    fn domain(&mut self, field: &Field) -> Read<Domain> {
        let mut domain = Domain::new(self.m, self.executable, field, &self.feed.bounds(field))?;
        domain.names = field.called.map(|called| self.names_of(field, called)).transpose()?;
        Ok(domain)
    }

    fn names_of(&mut self, field: &Field, called: Called) -> Read<Rc<Names>> {
        if let Some(names) = self.names.get(&field.site) {
            return Ok(names.clone());
        }
        let (all, mut names) = (Domain::new(self.m, self.executable, field, &[])?, Names::default());
        for value in all.min..=all.max {
            self.m.state.set(called.slot, value);
            let name = self.executable.work_out(self.m, called.name)?;
            self.m.spend(8 + self.m.text(name).len() as Value / 8)?;
            names.add(value, self.m.text(name));
        }
        Ok(self.names.entry(field.site).or_insert(Rc::new(names)).clone())
    }

    fn scalar(&mut self, field: &'a Field, joint: Joint) -> Read<Value> {
        let domain = self.domain(field)?;
        self.m.spend(domain.among.iter().map(|list| self.m.state.list(*list).len() as Value / 8).sum())?;
        let start = self.feed.position();
        let value = self.feed.value(self.m, &Wanted { path: &self.path, field, domain: &domain, gap: self.gap, joint });
        self.gap = Gap::Nothing;
        let allowed = value.and_then(|value| {
            if domain.allows(self.m, value) { Ok(value) } else { Err(Refusal::Unfit(start..self.feed.position())) }
        });
        let value = allowed.map_err(|refusal| self.word(refusal, Some(&domain)))?;
        if self.m.observer.sightings.is_some() {
            self.note_value(field, value)?;
        }
        if let Some(outline) = &mut self.outline {
            *outline.make(&self.path) = Outline::Value(Datum::of(self.m, &domain, value));
        }
        Ok(value)
    }
}
