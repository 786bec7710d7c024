//! Changes an input's outline at random. What no longer fits is mended when it is written out.

use std::ops::Range;

use crate::game::formats::{Datum, Outline};
use crate::judge::outlines::{Address, Format, datum, part, part_mut, visit};
use crate::lang::ir::{SiteId, Value};
use crate::vm::runtime::Chance;

/// The values or the lists of an outline, each with its field.
type Places = Vec<(Address, SiteId)>;

pub struct Editor<'a> {
    pub format: &'a Format,
    pub chance: &'a mut Chance,
}

fn places(outline: &Outline) -> [Places; 2] {
    let (mut values, mut lists) = (Vec::new(), Vec::new());
    visit(outline, &mut |at, site, part| match part {
        Outline::Value(_) => values.push((at.to_vec(), site)),
        Outline::Items(_) => lists.push((at.to_vec(), site)),
        Outline::Fields(_) => {}
    });
    [values, lists]
}

fn number(value: Value) -> Outline {
    Outline::Value(Datum::Number { value, plainest: 0 })
}

impl Editor<'_> {
    /// `donor` gives another input, from which a piece may be taken.
    pub fn edit(&mut self, outline: &mut Outline, donor: impl Fn() -> Option<Outline>) {
        let [values, lists] = places(outline);
        for _ in 0..1 << self.below(3) {
            if self.below(5) < 2 && !lists.is_empty() {
                let (at, site) = self.pick(&lists);
                self.edit_list(outline, at, *site, &donor);
            } else if !values.is_empty() {
                self.edit_value(outline, &values);
            }
        }
    }

    fn below(&mut self, count: usize) -> usize {
        self.chance.below(count as u64) as usize
    }

    /// Half of the time, a field with one value is as likely as one with thousands.
    fn pick<'p>(&mut self, places: &'p Places) -> &'p (Address, SiteId) {
        if self.below(2) == 0 {
            return &places[self.below(places.len())];
        }
        let mut sites: Vec<_> = places.iter().map(|(_, site)| *site).collect();
        sites.sort_unstable();
        sites.dedup();
        let site = sites[self.below(sites.len())];
        let own: Vec<_> = places.iter().filter(|(_, own)| *own == site).collect();
        own[self.below(own.len())]
    }

    /// Short ones are the likeliest.
    fn range(&mut self, length: usize) -> Range<usize> {
        let (start, scale) = (self.below(length), 1 << self.below(6));
        start..length.min(start + 1 + self.below(scale))
    }

    fn edit_value(&mut self, outline: &mut Outline, values: &Places) {
        let (at, site) = self.pick(values);
        let Some(old) = datum(outline, at).cloned() else { return };
        let fellows: Vec<_> = values.iter().filter(|(_, own)| own == site).map(|(at, _)| at).collect();
        let changed = match self.below(8) {
            0 => &fellows[..],
            1 => &fellows[self.range(fellows.len())],
            _ => std::slice::from_ref(&at),
        };
        let fellow = datum(outline, fellows[self.below(fellows.len())]).cloned();
        let stranger = datum(outline, &self.pick(values).0).cloned();
        let way = self.below(8);
        for at in changed {
            let Some(part @ Outline::Value(_)) = part_mut(outline, at) else { continue };
            *part = match (way, &old, &stranger) {
                (0 | 1, Datum::Number { value, .. }, _) => {
                    number(value.saturating_add([-2, -1, -1, 1, 1, 2][self.below(6)]))
                }
                (2, Datum::Number { .. }, _) => number([Value::MIN, Value::MAX][self.below(2)]),
                (3, Datum::Number { plainest, .. }, _) => number(plainest.saturating_add(self.below(5) as Value)),
                (4, Datum::Number { .. }, Some(Datum::Number { value, .. })) => number(*value),
                (5, ..) => fellow.clone().map(Outline::Value).unwrap_or_default(),
                _ => Outline::default(),
            };
        }
    }

    fn edit_list(&mut self, outline: &mut Outline, at: &[usize], site: SiteId, donor: &impl Fn() -> Option<Outline>) {
        let Some(Outline::Items(items)) = part_mut(outline, at) else { return };
        let length = items.len();
        let (some, gap) = (self.range(length), self.below(length + 1));
        let blanks = vec![Outline::default(); 1 << self.below(4)];
        match self.below(9) {
            0 => drop(items.drain(some)),
            1 => items.truncate(gap),
            2 => items.extend(blanks),
            3 => drop(items.splice(gap..gap, blanks)),
            4 => items[some].fill(Outline::default()),
            5 => drop(items.splice(gap..gap, items[some].to_vec())),
            6 if gap < length => items.swap(some.start, gap),
            // An optional field goes, and any other is drawn again.
            7 if let Some(Outline::Fields(fields)) = items.get_mut(gap) => drop(fields.drain(self.range(fields.len()))),
            _ => {
                if let Some(Outline::Items(theirs)) = donor().as_ref().and_then(|donor| part(donor, at)) {
                    let from = if self.below(2) == 0 { gap.min(theirs.len()) } else { self.below(theirs.len()) };
                    items.splice(gap.., theirs[from..].iter().cloned());
                }
            }
        }
        let lengths = [length, items.len()].map(|length| length as Value);
        self.resize(outline, at, site, lengths);
    }

    /// Keeps the field that gave a list's length in step with it.
    fn resize(&self, outline: &mut Outline, list: &[usize], site: SiteId, [old, new]: [Value; 2]) {
        for depth in (0..list.len()).rev() {
            let Some(Outline::Fields(fields)) = part_mut(outline, &list[..depth]) else { continue };
            for (size, part) in fields {
                if let Outline::Value(Datum::Number { value, .. }) = part
                    && *value == old
                    && self.format.lists_of.get(size).is_some_and(|lists| lists.contains(&site))
                {
                    *value = new;
                    return;
                }
            }
        }
    }
}
