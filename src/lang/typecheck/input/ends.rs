//! Works out what comes after each value of a `line`, which shows where the value ends.

use super::line::parts;
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{Field, Fixed, Gap, ItemForm, Sequel, Type};
use crate::lang::rulefile::{Named, model};
use crate::lang::typecheck::checker::{Checked, Checker};

#[derive(Clone, Default)]
struct Next {
    sequel: Sequel,
    /// An unknown number of words may come first.
    is_open: bool,
}

impl Next {
    fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    fn is_line_end(&self) -> bool {
        !self.is_open && !self.sequel.touches && self.sequel.words == 0 && self.sequel.stops.is_empty()
    }

    fn stop(fixed: Fixed) -> Self {
        Self { sequel: Sequel { stops: vec![fixed], ..Sequel::default() }, is_open: false }
    }

    /// What comes next once `trail` is put in front.
    fn behind(self, trail: &Fixed) -> Self {
        match trail.gap_after {
            _ if trail.has_marks() && self.is_line_end() => Self::stop(Fixed { gap_after: Gap::Line, ..trail.clone() }),
            _ if trail.has_marks() => Self::stop(trail.clone()),
            Gap::Nothing | Gap::Space => self,
            _ => Self::default(),
        }
    }

    /// Either may come next.
    fn or(mut self, other: Self) -> Self {
        self.is_open |= other.is_open || self.sequel.words != other.sequel.words;
        self.sequel.touches |= other.sequel.touches;
        self.sequel.stops.extend(other.sequel.stops);
        self
    }

    /// For a value or a list that cannot leave words over for others.
    fn at_once(&self) -> Sequel {
        if self.sequel.words == 0 { self.sequel.clone() } else { Sequel::default() }
    }
}

impl Checker<'_> {
    pub fn mark_ends(&mut self, fields: &mut [&mut Field], specs: &Named<model::Field>) -> Checked<()> {
        self.mark_ends_before(Next::default(), fields, specs)
    }

    fn mark_ends_before(
        &mut self,
        mut next: Next,
        fields: &mut [&mut Field],
        specs: &Named<model::Field>,
    ) -> Checked<()> {
        for field in fields.iter_mut().rev() {
            let spec = &specs[field.name.as_str()];
            let after_field = next.clone().behind(&field.look.frame.trail);
            let after_item = after_item(field, after_field.clone()).behind(&field.look.item_frame.trail);
            field.look.after_field = after_field.at_once();
            field.look.after_item = after_item.at_once();
            if field.look.line.is_some() && field.item_type == Type::Text && field.bounds.among.is_none() {
                self.settle_text(field, spec, &after_item)?;
            }
            self.mark_ends_before(after_item, &mut parts(field), &spec.fields)?;
            if field.joined {
                let spaced = parts(field).into_iter().filter(|part| part.look.gap == Gap::Space);
                spaced.for_each(|part| part.look.gap = Gap::Nothing);
            }
            let start = start_of(field, &after_field);
            next = if field.optional || field.when.is_some() { start.or(after_field) } else { start };
        }
        Ok(())
    }

    /// In a line, text may have spaces wherever its end is clear all the same.
    fn settle_text(&mut self, field: &mut Field, spec: &model::Field, next: &Next) -> Checked<()> {
        if next.sequel.touches && field.repeat.is_none() {
            let problem =
                Problem::error(self.game.sites[field.site].span, format!("nothing shows where `{}` ends", field.name));
            return self.fail(problem.help("put a space or fixed text after it, or list its values in `among`"));
        }
        let is_word = spec.r#type.as_ref().is_some_and(|of| of.as_str() == "word");
        if is_word || next.is_open || next.sequel.touches {
            field.shape = ItemForm::Word;
        } else {
            (field.shape, field.look.after_item) = (ItemForm::RestOfLine, next.sequel.clone());
        }
        Ok(())
    }
}

fn after_item(field: &Field, after_field: Next) -> Next {
    let between = match &field.look.separator {
        _ if field.repeat.is_none() => return after_field,
        Some(separator) if separator.has_marks() => Next::stop(separator.clone()),
        Some(separator) if separator.gap_after >= Gap::Line => Next::default(),
        None if field.has_item_lines && field.per_line.is_none() => Next::default(),
        _ if field.look.item_frame.lead.has_marks() => Next::stop(field.look.item_frame.lead.clone()),
        Some(separator) if separator.gap_after == Gap::Nothing => {
            Next { sequel: Sequel { touches: true, ..Sequel::default() }, is_open: false }
        }
        _ => Next::open(),
    };
    between.or(after_field)
}

/// The field, as the one before it sees it.
fn start_of(field: &Field, after_field: &Next) -> Next {
    if field.look.gap == Gap::Line {
        return Next::default();
    }
    let gap = field.look.gap.max(field.look.frame.lead.gap_at(0));
    if field.look.line.is_some()
        && let Some(opening) = field.look.opening()
    {
        let mut stop = opening.clone();
        stop.marks[0].0 = stop.marks[0].0.max(gap);
        return Next::stop(stop);
    }
    let is_one_word = field.repeat.is_none()
        && matches!(field.shape, ItemForm::Word)
        && field.called.is_none()
        && field.look.opening().is_none();
    let Sequel { stops, words, touches } = after_field.sequel.clone();
    match gap {
        Gap::Nothing => Next { sequel: Sequel { touches: true, ..Sequel::default() }, is_open: false },
        Gap::Space if is_one_word && !touches => {
            Next { sequel: Sequel { stops, words: words + 1, touches }, is_open: after_field.is_open }
        }
        Gap::Space => Next::open(),
        _ => Next::default(),
    }
}
