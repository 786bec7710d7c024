//! Makes up an input's values.

use std::collections::HashMap;
use std::ops::Range;

use super::feed::{Joint, Step, Wanted};
use super::refusal::Refusal;
use super::walk::read_games;
use super::writer::{Author, Writer};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Bounds, Field, ItemForm, Numeral, SiteId, Target, Type, Value};
use crate::limits;
use crate::vm::runtime::{Chance, Executable, Machine};

const TRIES_PER_VALUE: u32 = 40;
/// And one more for each byte written.
const TRIES_PER_INPUT: usize = 20_000;
/// After this many tries a value is drawn evenly, because the favoured ones are evidently taken.
const FAVOURED_TRIES: u32 = 3;
/// After this many, the sizes are near what the conditions allow, and the rest of a large input is small.
const CROWDED_TRIES: u32 = 20;

/// How far above its lowest value each of these goes in a small input, unless `usual` says.
const SMALL_SIZE: u64 = 8;
const SMALL_GAMES: u64 = 2;
const SMALL_SCRIPT: u64 = 200;
/// The same for a number that nothing bounds.
const SMALL_NUMBER: u64 = 100;
/// The same for all that is unbounded in a large input.
const LARGE: u64 = 1000;
/// Each large input keeps its sizes within one of these: sizes multiply, so not all can be at their bounds.
const LARGE_REACHES: [u64; 4] = [100, 1000, 10_000, 1_000_000];
/// After a size above `LARGE`, the next may be this divided by it.
const LARGEST_SIZES: u64 = 10_000_000;
/// From this length on, the rest of a large input is small.
const LARGE_BYTES: usize = 1 << 20;

/// An input that fits the declaration, though its games may not finish. The error says what could not be met.
pub fn invent(executable: &Executable, chance: Chance, large: bool) -> Result<String, Diagnostic> {
    let mut writer = Writer::new(Inventor::new(chance, large));
    read_games(&mut Machine::new(&executable.program, limits::STEPS), executable, &mut writer, &mut |_, _| Ok(()))?;
    Ok(writer.text)
}

/// How a field's values are drawn throughout one input. Without it, all long lists would look alike.
#[derive(Clone, Copy)]
enum Leaning {
    Even,
    Ends,
    Low,
    /// Mostly this one.
    Towards(u64),
}

pub(super) struct Inventor {
    /// The length of the input so far.
    pub bytes: usize,
    pub chance: Chance,
    /// `None` for a small input.
    reach: Option<u64>,
    leanings: HashMap<SiteId, Leaning>,
    /// Of the value that comes next.
    pub tries: u32,
    all_tries: usize,
}

impl Inventor {
    pub fn new(mut chance: Chance, large: bool) -> Self {
        let reach = large.then(|| LARGE_REACHES[chance.below(LARGE_REACHES.len() as u64) as usize]);
        Self { bytes: 0, reach, chance, leanings: HashMap::new(), tries: 0, all_tries: 0 }
    }

    pub fn lean_afresh(&mut self) {
        self.leanings.clear();
    }

    fn reach(&self) -> Option<u64> {
        if self.bytes < LARGE_BYTES { self.reach } else { None }
    }

    /// This and the next three give an offset from 0 to `width`.
    fn even(&mut self, width: u64) -> u64 {
        self.chance.below(width.saturating_add(1))
    }

    fn often_at_an_end(&mut self, width: u64) -> u64 {
        match self.chance.below(12) {
            0 | 1 => 0,
            2 | 3 => width,
            4 => width.min(1),
            5 => width.saturating_sub(1),
            _ => self.even(width),
        }
    }

    fn size(&mut self, width: u64) -> u64 {
        let reach = match self.reach() {
            Some(reach) if self.tries < FAVOURED_TRIES => reach,
            reach => return self.often_at_an_end(width.min(reach.unwrap_or(width))),
        };
        let size = if self.chance.below(2) == 0 { width.min(reach) } else { self.even(width.min(reach)) };
        if size > LARGE {
            self.reach = Some(reach.min(LARGEST_SIZES / size).max(SMALL_NUMBER));
        }
        size
    }

    fn leaning(&mut self, field: &Field, width: u64) -> u64 {
        let leaning = self.leanings.get(&field.site).copied().unwrap_or_else(|| match self.chance.below(8) {
            0 | 1 => Leaning::Even,
            2..=4 => Leaning::Ends,
            5 => Leaning::Low,
            _ => Leaning::Towards(self.often_at_an_end(width)),
        });
        self.leanings.insert(field.site, leaning);
        match leaning {
            _ if self.tries >= FAVOURED_TRIES => self.even(width),
            Leaning::Ends => self.often_at_an_end(width),
            Leaning::Low => self.even(width.min(2 * width.isqrt())),
            Leaning::Towards(favourite) if self.chance.below(4) > 0 => favourite.min(width),
            Leaning::Even | Leaning::Towards(_) => self.even(width),
        }
    }

    fn number(&mut self, wanted: &Wanted<'_>) -> Value {
        let (field, domain, is_large) = (wanted.field, wanted.domain, self.reach().is_some());
        let Numeral { digits, places, first_letter } = domain.numeral;
        // A number that touches the next one has room for only so many digits.
        let has_fixed_width = wanted.joint == Joint::InList || (wanted.joint == Joint::InRecord && digits > 1);
        let highest = (has_fixed_width && domain.of == Type::Int && first_letter.is_none())
            .then(|| 10_u64.saturating_pow((digits.max(1) + places) as u32) - 1);
        let min = match domain.min {
            min if highest.is_some() => min.max(0),
            Value::MIN => domain.max.min(0).saturating_sub(if field.is_size { 0 } else { 20 }),
            min => min,
        };
        let width = domain.max.max(min).abs_diff(min);
        let unbounded = if is_large { LARGE } else { SMALL_NUMBER }.saturating_mul(10_u64.pow(places as u32));
        let width = match highest {
            Some(highest) => width.min(highest.saturating_sub(min.unsigned_abs())),
            None if field.is_size && !is_large && field.usual.max.is_none() => width.min(SMALL_SIZE),
            None if domain.max == Value::MAX => width.min(unbounded),
            None => width,
        };
        // Where the sign changes is a boundary too.
        if min < 0 && domain.max > 0 && self.chance.below(6) == 0 {
            return self.even(2) as Value - 1;
        }
        min.saturating_add_unsigned(if field.is_size { self.size(width) } else { self.leaning(field, width) })
    }

    fn word(&mut self, length: u64) -> String {
        (0..length)
            .map(|index| char::from(if index == 0 { b'A' } else { b'a' } + self.chance.below(26) as u8))
            .collect()
    }

    fn words(&mut self, wanted: &Wanted<'_>) -> String {
        let count = if matches!(wanted.field.shape, ItemForm::RestOfLine) { 1 + self.even(2) } else { 1 };
        let word = |_| {
            let length = if wanted.joint == Joint::InList { 1 } else { 3 + self.even(3) };
            self.word(length)
        };
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    }
}

impl Author for Inventor {
    fn bounds(&self, field: &Field) -> Vec<Bounds> {
        // A large input is free of the usual upper sizes, but keeps the usual values.
        let usual = match self.reach() {
            Some(_) if field.is_size => Bounds { max: None, among: None, ..field.usual },
            Some(_) => Bounds { max_count: None, ..field.usual },
            None => field.usual,
        };
        vec![field.bounds, field.strict, usual]
    }

    fn is_strict(&self) -> bool {
        true
    }

    fn value(&mut self, m: &mut Machine, wanted: &Wanted<'_>) -> Result<Value, Refusal> {
        let (field, domain) = (wanted.field, wanted.domain);
        let value = match (domain.among.last().map(|list| m.state.list(*list)), &domain.of) {
            (Some(list), _) => {
                let position = self.leaning(field, list.len().saturating_sub(1) as u64);
                let none = || Refusal::Because(0..0, format!("`{}` has no value to choose among", field.name));
                *list.get(position as usize).ok_or_else(none)?
            }
            (None, Type::Text) => m.intern(&self.words(wanted)),
            (None, _) => self.number(wanted),
        };
        self.tries = 0;
        Ok(value)
    }

    fn has_optional(&mut self, _: &[Step<'_>]) -> bool {
        self.chance.below(2) != 0
    }

    fn length(&mut self, _: &[Step<'_>], field: &Field, allowed: Range<usize>, is_games: bool) -> usize {
        let min = allowed.start.max(usize::from(is_games)).min(allowed.end.saturating_sub(1));
        let most = match self.reach() {
            Some(_) if allowed.end <= limits::LIST_LENGTH => u64::MAX,
            Some(_) if is_games => SMALL_SIZE,
            // Nothing says how many items can be told apart, or otherwise meet a condition.
            Some(_) if field.distinct.is_some() || field.require.or(field.strict_require).is_some() => 4 * SMALL_SIZE,
            Some(_) => LARGE,
            None if field.usual.max_count.is_some() => u64::MAX,
            None if is_games => SMALL_GAMES,
            None if matches!(field.into, Some(Target::Script(_) | Target::Answers)) => SMALL_SCRIPT,
            None => SMALL_SIZE,
        };
        min + self.size(most.min(allowed.end.saturating_sub(min + 1) as u64)) as usize
    }

    fn any_number(&mut self) -> u64 {
        self.often_at_an_end(9)
    }

    fn retry(&mut self, tries: u32) -> bool {
        (self.tries, self.all_tries) = (tries, self.all_tries + 1);
        if tries >= CROWDED_TRIES {
            self.reach = None;
        }
        tries < TRIES_PER_VALUE && self.all_tries < TRIES_PER_INPUT + self.bytes
    }

    fn note_length(&mut self, bytes: usize) {
        self.bytes = bytes;
    }
}
