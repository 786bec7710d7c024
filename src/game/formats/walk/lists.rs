//! The walk over a list: its length, its rows, and what parts and ends its items.

use std::ops::Range;

use super::{Read, Walk};
use crate::game::formats::distinct::Seen;
use crate::game::formats::domain::lengths;
use crate::game::formats::feed::{Feed, Joint, OpenList};
use crate::game::formats::refusal::Refusal;
use crate::lang::diagnostics::plural;
use crate::lang::ir::{Field, Fixed, Gap, ItemForm, Repeat, Target, Until, Value};

impl<'a, F: Feed> Walk<'a, F> {
    pub fn list(&mut self, field: &'a Field) -> Read<Value> {
        let (list, mut seen) = (self.m.state.new_list(Vec::new()), Seen::default());
        let joint = if is_joined(field) { Joint::InList } else { Joint::Apart };
        let (mut line_start, mut on_line) = (self.feed.position(), 0);
        self.m.state.set(field.slot, list);
        let row = self.per_line(field)?;
        self.repeat(field, false, &mut |walk, index| {
            // Letters in rows are the one place where a short line could go unnoticed.
            if let Some(per_line) = row
                && joint == Joint::InList
                && index > 0
                && walk.feed.is_at_line_end()
            {
                if index % per_line != 0 {
                    let message = format!(
                        "this line of `{}` has {}, but should have {per_line}",
                        field.name,
                        plural(on_line, "item")
                    );
                    return Err(Refusal::Because(line_start..walk.feed.position(), message));
                }
                (line_start, on_line) = (walk.feed.position(), 0);
            }
            on_line += 1;
            walk.enter_item(Some(index));
            let start = walk.feed.position();
            let item = walk.trying(|walk| walk.item(field, joint, &mut seen))?;
            if matches!(field.into, Some(Target::Answers)) {
                walk.moves.push((field.site, walk.feed.place(start..walk.feed.position())));
            }
            walk.enter_item(None);
            if field.stores_each_item() {
                walk.store(field, item)?;
            }
            Ok(walk.m.append(list, item)?)
        })?;
        Ok(list)
    }

    /// `None` goes back to the list as a whole.
    pub fn enter_item(&mut self, index: Option<usize>) {
        if let Some(step) = self.path.last_mut() {
            step.1 = index;
        }
        if let Some(outline) = &mut self.outline {
            outline.make(&self.path);
        }
    }

    /// `None` if all items share a line.
    fn per_line(&mut self, field: &Field) -> Read<Option<usize>> {
        let Some(formula) = field.per_line else { return Ok(field.has_item_lines.then_some(1)) };
        let count = self.executable.work_out(self.m, formula)?;
        let at = self.feed.position();
        let negative = |_| Refusal::Because(at..at, format!("`{}` cannot have {count} items on a line", field.name));
        Ok(Some(usize::try_from(count).map_err(negative)?).filter(|count| *count > 0))
    }

    pub fn repeat(
        &mut self,
        field: &'a Field,
        is_games: bool,
        item: &mut dyn FnMut(&mut Self, usize) -> Read<()>,
    ) -> Read<()> {
        let allowed = lengths(self.m, self.executable, &self.feed.bounds(field))?;
        let per_line = if is_games { Some(1) } else { self.per_line(field)? };
        let (start, mut length) = (self.feed.position(), 0);
        let (count, items) = match &field.repeat {
            Some(Repeat::Count(count)) => (self.executable.work_out(self.m, *count)?, None),
            Some(Repeat::Each(slot, _, list)) => self
                .executable
                .work_out(self.m, *list)
                .map(|list| (self.m.state.list(list).len() as Value, Some((*slot, list))))?,
            _ => (self.feed.plan_length(&self.path, field, allowed.clone(), is_games) as Value, None),
        };
        let until = if let Some(Repeat::Until(until)) = &field.repeat { Some(until) } else { None };
        let has_closing = matches!(until, Some(Until::Words(_) | Until::Fixed(_)));
        if until.is_none() {
            check_length(field, count, &allowed, start.saturating_sub(1)..start)?;
        }
        let spare = self.feed.spare_items(field);
        let (count, allowed) = (count + spare as Value, allowed.start..allowed.end + spare);
        self.enter_item(None);
        let after_last = loop {
            let after_item = self.gap;
            let starts_row = per_line.is_some_and(|per_line| length % per_line == 0);
            let mut separator = if length > 0 && !starts_row { field.look.separator.as_ref() } else { None };
            self.gap = match after_item {
                _ if length == 0 => after_item,
                Gap::EmptyLine => Gap::EmptyLine,
                _ if starts_row => Gap::Line,
                _ if separator.is_some() || is_joined(field) => Gap::Nothing,
                _ => Gap::Space,
            };
            // Closing text stands where one more item would.
            if has_closing && let Some(separator) = separator.take() {
                self.fixed(separator)?;
            }
            let closing_gap = match per_line {
                _ if field.look.separator.is_some() || (length == 0 && field.look.line.is_some()) => self.gap,
                Some(_) => self.gap.max(Gap::Line),
                None => self.gap.max(Gap::Space),
            };
            let open = until.map(|until| OpenList {
                field,
                until,
                gaps: [self.gap, closing_gap],
                length,
                planned: count as usize,
                may_be_empty: allowed.start == 0,
                is_games,
            });
            if !open.map_or(Ok((length as Value) < count), |list| self.feed.has_item(&list))? {
                break after_item;
            }
            separator.map_or(Ok(()), |separator| self.fixed(separator))?;
            items.into_iter().for_each(|(slot, list)| self.m.state.set(slot, self.m.state.list(list)[length]));
            let before = self.feed.position();
            item(self, length).map_err(|refusal| self.mention_closing(refusal, field, before))?;
            length += 1;
            if length >= allowed.end {
                check_length(field, length as Value, &allowed, before..self.feed.position())?;
            } else if until.is_some() && self.feed.position() == before {
                return Err(Refusal::Because(before..before + 1, format!("no field of `{}` takes this", field.name)));
            }
        };
        if until == Some(&Until::EndOfParagraph) {
            self.gap = self.gap.max(Gap::EmptyLine);
        } else if has_closing || (length > 0 && after_last != Gap::EmptyLine) {
            self.gap = Gap::Nothing;
        } else if length == 0 && self.gap >= Gap::Line && per_line.is_none() && !shares_its_line(field) {
            self.feed.empty_line();
        }
        if self.m.observer.sightings.is_some() {
            self.note_length(field, length)?;
        }
        check_length(field, length as Value, &allowed, start..self.feed.position())
    }
}

/// Whether fixed text follows the list on its line.
fn shares_its_line(field: &Field) -> bool {
    field.look.after_field.stops.iter().any(|stop| stop.gap_at(0) < Gap::Line)
}

/// Whether its items touch, so that each takes as few characters as it can.
fn is_joined(field: &Field) -> bool {
    let is_of_values = !matches!(field.shape, ItemForm::Record(_));
    match &field.look.separator {
        Some(separator) => is_of_values && *separator == Fixed::default() && field.look.after_item.touches,
        None => (field.joined && is_of_values) || matches!(field.repeat, Some(Repeat::Until(Until::EndOfWord))),
    }
}

fn check_length(field: &Field, length: Value, allowed: &Range<usize>, range: Range<usize>) -> Read<()> {
    let bound = match usize::try_from(length) {
        Ok(length) if allowed.contains(&length) => return Ok(()),
        Ok(length) if length >= allowed.end => format!("at most {}", plural(allowed.end.saturating_sub(1), "item")),
        _ => format!("at least {}", plural(allowed.start, "item")),
    };
    Err(Refusal::Because(range, format!("`{}` must have {bound}, but here has {length}", field.name)))
}
