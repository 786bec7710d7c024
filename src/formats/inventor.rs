//! Makes up an input's values, and writes them in the exact layout.

use std::ops::Range;

use super::domain::spell;
use super::feed::{Feed, Gap, Joint, OpenList, Wanted};
use super::fields::read_games;
use super::refusal::Refusal;
use crate::diagnostics::{Diagnostic, Place};
use crate::effects::EffectTable;
use crate::ir::{Bounds, Field, Type, Until, Value};
use crate::limits;
use crate::runtime::{Chance, Machine};

const TRIES_PER_VALUE: u32 = 40;
const TRIES_PER_INPUT: u32 = 20_000;
/// How far above its lowest value a size goes, in a small input and where nothing bounds it in a large one.
const SMALL: u64 = 8;
const LARGE: u64 = 1000;
const SMALL_GAMES: u64 = 2;

/// An input that fits the declaration, though its games may not finish. The error says what could not be met.
pub fn invent(table: &EffectTable, chance: Chance, large: bool) -> Result<String, Diagnostic> {
    let mut inventor = Inventor { text: String::new(), chance, large, tries_left: TRIES_PER_INPUT };
    read_games(&mut Machine::new(&table.game, limits::STEPS), table, &mut inventor, &mut |_, _| Ok(()))?;
    Ok(inventor.text)
}

struct Inventor {
    text: String,
    chance: Chance,
    large: bool,
    tries_left: u32,
}

impl Inventor {
    fn write(&mut self, gap: Gap, word: &str) -> Result<(), Refusal> {
        match gap {
            Gap::Space => self.text.push(' '),
            Gap::Line => self.text.push('\n'),
            Gap::Nothing | Gap::StartOfFile => {}
        }
        self.text.push_str(word);
        if self.text.len() as u64 >= limits::INPUT_BYTES {
            self.tries_left = 0;
            return Err(Refusal::Because(0..0, "the input would be larger than the limit".to_owned()));
        }
        Ok(())
    }

    /// From 0 to `width`: often an end or next to one, often small, and otherwise anything.
    fn offset(&mut self, width: u64) -> u64 {
        match self.chance.below(16) {
            0 | 1 => 0,
            2 | 3 => width,
            4 => width.min(1),
            5 => width.saturating_sub(1),
            6..=9 => self.chance.below(width.min(20) + 1),
            _ => self.chance.below(width.saturating_add(1)),
        }
    }

    fn number(&mut self, wanted: &Wanted<'_>) -> Value {
        let (field, domain) = (wanted.field, wanted.domain);
        let min = if domain.min == Value::MIN {
            domain.max.min(0).saturating_sub(if field.is_size { 0 } else { 20 })
        } else {
            domain.min
        };
        let width = match domain.max.max(min).abs_diff(min) {
            width if wanted.joint == Joint::InList => width.min(9_u64.saturating_sub(min.unsigned_abs())),
            width if field.is_size && !self.large && field.usual.max.is_none() => width.min(SMALL),
            _ if domain.max == Value::MAX => {
                if self.large {
                    LARGE
                } else {
                    100
                }
            }
            width => width,
        };
        let offset = if field.is_size && self.large { width - self.offset(width) } else { self.offset(width) };
        min.saturating_add_unsigned(offset)
    }

    fn word(&mut self, joint: Joint) -> String {
        let length = if joint == Joint::InList { 1 } else { 3 + self.chance.below(4) };
        (0..length)
            .map(|index| char::from(if index == 0 { b'A' } else { b'a' } + self.chance.below(26) as u8))
            .collect()
    }
}

impl Feed for Inventor {
    fn bounds(&self, field: &Field) -> Vec<Bounds> {
        // A large input is free of the usual sizes, but keeps the usual values.
        let usual = match self.large {
            true if field.is_size => Bounds::default(),
            true => Bounds { max_count: None, ..field.usual },
            false => field.usual,
        };
        vec![field.bounds, field.strict, usual]
    }

    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal> {
        let domain = wanted.domain;
        let value = match (domain.among.last(), &domain.of) {
            (Some(list), _) => m
                .list(*list)
                .get(self.chance.below(m.list(*list).len() as u64) as usize)
                .copied()
                .ok_or(Refusal::Unfit(0..0))?,
            (None, Type::Text) => m.intern(&self.word(wanted.joint)),
            (None, Type::Enum(_)) => self.chance.below((domain.max + 1) as u64) as Value,
            (None, _) => self.number(wanted),
        };
        self.write(wanted.gap, &spell(m, &domain.of, value)).map(|()| value)
    }

    fn prefix(&mut self, text: &str, optional: bool, gap: Gap) -> Result<bool, Refusal> {
        if optional && self.chance.below(2) == 0 { Ok(false) } else { self.write(gap, text).map(|()| true) }
    }

    fn plan_length(&mut self, allowed: Range<usize>, is_games: bool) -> usize {
        let min = allowed.start.max(usize::from(is_games));
        let width = match allowed.end.saturating_sub(min + 1) as u64 {
            width if allowed.end <= limits::LIST_LENGTH && (self.large || !is_games) => width,
            width if is_games => width.min(if self.large { SMALL } else { SMALL_GAMES }),
            width => width.min(if self.large { LARGE } else { SMALL }),
        };
        min + self.offset(width) as usize
    }

    fn has_item(&mut self, list: &OpenList<'_>) -> Result<bool, Refusal> {
        if let (false, Until::Words(words)) = (list.length < list.planned, list.until) {
            self.write(list.gaps[1], &words.join(" "))?;
        }
        Ok(list.length < list.planned)
    }

    fn empty_line(&mut self) {
        self.text.push('\n');
    }

    fn finish(&mut self) -> Result<(), Refusal> {
        self.write(Gap::Line, "")
    }

    fn position(&self) -> usize {
        self.text.len()
    }

    fn is_at_line_end(&self) -> bool {
        false
    }

    fn retry(&mut self, position: usize, tries: u32) -> bool {
        self.text.truncate(position);
        self.tries_left = self.tries_left.saturating_sub(1);
        tries < TRIES_PER_VALUE && self.tries_left > 0
    }

    fn place(&self, _: Range<usize>) -> Option<Place> {
        None
    }

    fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic
    }
}
