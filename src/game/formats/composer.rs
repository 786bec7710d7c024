//! Writes an input from a draft: what fits is kept, and what is missing or refused is made up.

use std::ops::Range;

use super::feed::{Step, Wanted};
use super::inventor::Inventor;
use super::outline::{Datum, Outline};
use super::refusal::Refusal;
use super::walk::{GameStart, Walk};
use super::writer::{Author, Writer};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Bounds, Field, SiteId, Value};
use crate::limits;
use crate::vm::runtime::{Chance, Executable, Machine};

/// Among spare items, values lean another way after this many.
const SPARE_RUN: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub is_large: bool,
    /// Only the bounds that `--strict` asks for hold.
    pub ignores_usual: bool,
    pub most_bytes: Option<usize>,
    /// This size or list is as large as it may be, if it has a bound.
    pub stretched: Option<SiteId>,
    /// This list has so many items more than it should.
    pub spare: Option<(SiteId, usize)>,
}

/// The input, and its outline. In the draft, an empty `Outline` stands for a part that is to be made up, and the
/// highest and lowest of all numbers for a field's bounds. `on_game` is given each game, ready to be played.
pub fn compose(
    executable: &Executable,
    draft: &Outline,
    chance: Chance,
    style: Style,
    on_game: &mut dyn FnMut(&mut Machine, GameStart) -> Result<(), Diagnostic>,
) -> Result<(String, Outline), Diagnostic> {
    let mut writer =
        Writer::new(Composer { draft, style, inventor: Inventor::new(chance, style.is_large), refused: 0 });
    let (mut m, mut outline) = (Machine::new(&executable.program, limits::STEPS), Outline::default());
    let mut walk = Walk::new(&mut m, executable, &mut writer);
    walk.outline = Some(&mut outline);
    walk.run(on_game)?;
    Ok((writer.text, outline))
}

struct Composer<'a> {
    draft: &'a Outline,
    style: Style,
    inventor: Inventor,
    /// Up to this length, the input is being written again because something in it was refused.
    refused: usize,
}

impl Composer<'_> {
    fn is_too_long(&self) -> bool {
        self.style.most_bytes.is_some_and(|most| self.inventor.bytes > most)
    }

    /// Any of the values of a refused part may be to blame, so each try keeps some of them.
    fn keeps_draft(&mut self) -> bool {
        let is_suspect = self.inventor.tries > 0 || self.inventor.bytes < self.refused;
        !is_suspect || self.inventor.chance.below(2) == 0
    }

    fn drafted(&self, m: &mut Machine, wanted: &Wanted<'_>) -> Option<Value> {
        let domain = wanted.domain;
        let value = match self.draft.find(wanted.path) {
            _ if self.style.stretched == Some(wanted.field.site) && wanted.field.repeat.is_none() => domain.max,
            Some(Outline::Value(Datum::Text(text))) => m.intern(text),
            Some(Outline::Value(Datum::Number { value, .. })) => (*value).min(domain.max).max(domain.min),
            Some(Outline::Value(Datum::Member { value, .. })) => *value,
            _ => return None,
        };
        (value != Value::MIN && value != Value::MAX && domain.allows(m, value)).then_some(value)
    }

    fn starts_a_spare_run(&self, path: &[Step<'_>]) -> bool {
        let Some((list, _)) = self.style.spare else { return false };
        path.iter().any(|(field, index)| field.site == list && index.is_some_and(|index| index % SPARE_RUN == 0))
    }
}

impl Author for Composer<'_> {
    fn bounds(&self, field: &Field) -> Vec<Bounds> {
        let is_free = self.style.ignores_usual || self.style.stretched == Some(field.site);
        if is_free { field.read_bounds(true) } else { self.inventor.bounds(field) }
    }

    fn is_strict(&self) -> bool {
        true
    }

    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal> {
        if self.is_too_long() {
            return Err(Refusal::Because(0..0, "the input grew too long".to_owned()));
        } else if let Some(value) = self.drafted(m, wanted)
            && self.keeps_draft()
        {
            self.inventor.tries = 0;
            return Ok(value);
        } else if self.starts_a_spare_run(wanted.path) {
            self.inventor.lean_afresh();
        }
        self.inventor.value(m, wanted)
    }

    fn has_optional(&mut self, path: &[Step<'_>]) -> bool {
        let around = self.draft.find(&path[..path.len() - 1]);
        if matches!(around, Some(Outline::Fields(fields)) if !fields.is_empty()) && self.keeps_draft() {
            return self.draft.find(path).is_some();
        }
        self.inventor.has_optional(path)
    }

    fn length(&mut self, path: &[Step<'_>], field: &Field, allowed: Range<usize>, is_games: bool) -> usize {
        let most = allowed.end.saturating_sub(1);
        match self.draft.find(path) {
            _ if self.style.stretched == Some(field.site) && most < limits::LIST_LENGTH => most,
            Some(Outline::Items(items)) => items.len().max(allowed.start).max(is_games.into()).min(most),
            _ => self.inventor.length(path, field, allowed, is_games),
        }
    }

    fn spare_items(&self, field: &Field) -> usize {
        match self.style.spare {
            Some((list, count)) if list == field.site => count,
            _ => 0,
        }
    }

    fn any_number(&mut self) -> u64 {
        self.inventor.any_number()
    }

    fn retry(&mut self, tries: u32) -> bool {
        self.style.most_bytes.is_none_or(|most| self.refused <= most) && self.inventor.retry(tries)
    }

    fn note_length(&mut self, bytes: usize) {
        if bytes < self.inventor.bytes {
            self.refused = self.refused.max(self.inventor.bytes);
        }
        self.inventor.note_length(bytes);
    }
}
