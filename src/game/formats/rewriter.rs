//! From an input to its outline, and from an edited outline back to an input.

use std::ops::Range;
use std::sync::Arc;

use super::feed::{Feed, Step, Wanted};
use super::outline::{Datum, Outline};
use super::reader::Reader;
use super::refusal::Refusal;
use super::walk::Walk;
use super::writer::{Author, Writer};
use crate::lang::diagnostics::{Diagnostic, Source};
use crate::lang::ir::{Bounds, Field, Type, Value};
use crate::limits;
use crate::vm::runtime::{Executable, Machine};

pub fn outline_of(executable: &Executable, input: &Arc<Source>) -> Result<Outline, Diagnostic> {
    let layout = executable.game().input.as_ref().map(|input| input.layout).unwrap_or_default();
    take_down(executable, &mut Reader::new(input, layout, false))
}

/// The input, and the outline of what it really has: lists get the lengths that their sizes give them, and a value
/// that is missing or out of bounds is replaced.
pub fn rewrite(executable: &Executable, outline: &Outline, is_strict: bool) -> Result<(String, Outline), Diagnostic> {
    let mut writer = Writer::new(Copyist { outline, is_strict });
    take_down(executable, &mut writer).map(|outline| (writer.text, outline))
}

fn take_down(executable: &Executable, feed: &mut impl Feed) -> Result<Outline, Diagnostic> {
    let (mut m, mut outline) = (Machine::new(&executable.program, limits::STEPS), Outline::default());
    let mut walk = Walk::new(&mut m, executable, feed);
    walk.outline = Some(&mut outline);
    walk.run(&mut |_, _| Ok(()))?;
    Ok(outline)
}

struct Copyist<'a> {
    outline: &'a Outline,
    is_strict: bool,
}

impl Author for Copyist<'_> {
    fn bounds(&self, field: &Field) -> Vec<Bounds> {
        field.read_bounds(self.is_strict)
    }

    fn is_strict(&self) -> bool {
        self.is_strict
    }

    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal> {
        let domain = wanted.domain;
        let given = match self.outline.find(wanted.path) {
            Some(Outline::Value(Datum::Text(text))) => Some(m.intern(text)),
            Some(Outline::Value(Datum::Number { value, .. })) => Some((*value).min(domain.max).max(domain.min)),
            Some(Outline::Value(Datum::Member { value, .. })) => Some(*value),
            _ if domain.of == Type::Text => Some(m.intern("A")),
            _ => None,
        };
        given.filter(|value| domain.allows(m, *value)).or_else(|| domain.plainest(m)).ok_or(Refusal::Unfit(0..0))
    }

    fn has_optional(&mut self, path: &[Step<'_>]) -> bool {
        self.outline.find(path).is_some()
    }

    fn length(&mut self, path: &[Step<'_>], _: &Field, _: Range<usize>, _: bool) -> usize {
        if let Some(Outline::Items(items)) = self.outline.find(path) { items.len() } else { 0 }
    }

    fn any_number(&mut self) -> u64 {
        1
    }

    fn retry(&mut self, _: u32) -> bool {
        false
    }
}
