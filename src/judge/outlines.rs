//! The parts of an input's outline: how to find them, take them out, and make them plainer.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::game::formats::{Datum, Outline};
use crate::lang::ir::{Expr, Field, Game, Input, ListId, Repeat, SiteId, Value};

/// The position of a part within each of those around it.
pub type Address = Vec<usize>;

/// What the declaration says of how fields depend on each other.
pub struct Format {
    /// For each field that is a size, the lists whose length it decides.
    pub lists_of: HashMap<SiteId, HashSet<SiteId>>,
    /// The lists whose length nothing else gives.
    pub open_lists: HashSet<SiteId>,
    pub optional: HashSet<SiteId>,
}

impl Format {
    pub fn of(game: &Game) -> Self {
        let fields: Vec<&Field> = game.input.iter().flat_map(Input::all_fields).collect();
        let sites =
            |test: fn(&Field) -> bool| fields.iter().filter(|field| test(field)).map(|field| field.site).collect();
        let lists_of = fields.iter().filter(|size| size.is_size && size.repeat.is_none()).map(|size| {
            (size.site, fields.iter().filter(|list| decides(game, size, list)).map(|list| list.site).collect())
        });
        Self {
            lists_of: lists_of.collect(),
            open_lists: sites(|field| matches!(field.repeat, Some(Repeat::Until(_)))),
            optional: sites(|field| field.optional),
        }
    }
}

fn decides(game: &Game, size: &Field, list: &Field) -> bool {
    let Some(Repeat::Count(length) | Repeat::Each(_, _, length)) = list.repeat else { return false };
    let length = &game.formulas[length].expr;
    let tables =
        [(ListId::PLAYERS, Some(game.player_count)), (ListId::SQUARES, game.board.as_ref().map(|board| board.extent))];
    length.reads(size.slot)
        || tables.into_iter().any(|(rows, count)| {
            length.contains(|part| *part == Expr::list(rows))
                && count.is_some_and(|count| game.formulas[count].expr.reads(size.slot))
        })
}

/// Every kept edit lowers this, so the search ends: first the number of parts, then how far values are from plain.
pub fn weight(outline: &Outline) -> (usize, u128) {
    let (mut parts, mut distance) = (0, 0);
    visit(outline, &mut |_, _, part| {
        parts += 1;
        distance += match part {
            Outline::Value(Datum::Number { value, plainest }) => value.abs_diff(*plainest).into(),
            Outline::Value(Datum::Member { value, plainest }) if value != plainest => 1 + *value as u128,
            Outline::Value(Datum::Text(text)) => text.len() as u128,
            _ => 0,
        };
    });
    (parts, distance)
}

/// Sees each part with its address and its field, outer ones first.
pub fn visit(outline: &Outline, see: &mut impl FnMut(&[usize], SiteId, &Outline)) {
    fn inside(outline: &Outline, site: SiteId, at: &mut Address, see: &mut impl FnMut(&[usize], SiteId, &Outline)) {
        let (fields, items): (&[_], &[_]) = match outline {
            Outline::Fields(fields) => (fields, &[]),
            Outline::Items(items) => (&[], items),
            Outline::Value(_) => return,
        };
        let parts = fields.iter().map(|(site, part)| (*site, part)).chain(items.iter().map(|item| (site, item)));
        for (position, (site, part)) in parts.enumerate() {
            at.push(position);
            see(at, site, part);
            inside(part, site, at, see);
            at.pop();
        }
    }
    inside(outline, SiteId(0), &mut Vec::new(), see);
}

pub fn part<'o>(outline: &'o Outline, at: &[usize]) -> Option<&'o Outline> {
    at.iter().try_fold(outline, |outline, position| match outline {
        Outline::Fields(fields) => fields.get(*position).map(|(_, part)| part),
        Outline::Items(items) => items.get(*position),
        Outline::Value(_) => None,
    })
}

pub fn part_mut<'o>(outline: &'o mut Outline, at: &[usize]) -> Option<&'o mut Outline> {
    at.iter().try_fold(outline, |outline, position| match outline {
        Outline::Fields(fields) => fields.get_mut(*position).map(|(_, part)| part),
        Outline::Items(items) => items.get_mut(*position),
        Outline::Value(_) => None,
    })
}

pub fn datum<'o>(outline: &'o Outline, at: &[usize]) -> Option<&'o Datum> {
    if let Some(Outline::Value(datum)) = part(outline, at) { Some(datum) } else { None }
}

/// How many things could be taken out here: the items of a list, or what a size counts above its lowest.
pub fn units(outline: &Outline, at: &[usize]) -> usize {
    match part(outline, at) {
        Some(Outline::Items(items)) => items.len(),
        Some(Outline::Value(Datum::Number { value, plainest })) if value > plainest => {
            usize::try_from(*value).unwrap_or(0)
        }
        _ => 0,
    }
}

/// Takes items out of a list. For a size, it takes them out of all its lists at once, and lowers it to match.
pub fn remove(outline: &mut Outline, format: &Format, (at, site): (&[usize], SiteId), units: Range<usize>) {
    match part_mut(outline, at) {
        Some(Outline::Items(items)) => drain(items, units),
        Some(Outline::Value(Datum::Number { value, .. })) => {
            let count = *value as usize;
            *value -= units.len() as Value;
            if let (Some(around), Some(lists)) = (part_mut(outline, &at[..at.len() - 1]), format.lists_of.get(&site)) {
                shorten(around, lists, count, &units);
            }
        }
        _ => {}
    }
}

fn shorten(outline: &mut Outline, lists: &HashSet<SiteId>, count: usize, units: &Range<usize>) {
    match outline {
        Outline::Fields(fields) => {
            for (site, part) in fields {
                if let (true, Outline::Items(items)) = (lists.contains(site), &mut *part) {
                    // As with `count = "2 * throws"`.
                    let each = (items.len() / count).max(1);
                    drain(items, units.start * each..units.end * each);
                }
                shorten(part, lists, count, units);
            }
        }
        Outline::Items(items) => items.iter_mut().for_each(|item| shorten(item, lists, count, units)),
        Outline::Value(_) => {}
    }
}

fn drain(items: &mut Vec<Outline>, range: Range<usize>) {
    items.drain(range.start.min(items.len())..range.end.min(items.len()));
}

pub fn leave_out(outline: &mut Outline, at: &[usize]) {
    if let Some((position, around)) = at.split_last()
        && let Some(Outline::Fields(fields)) = part_mut(outline, around)
        && *position < fields.len()
    {
        fields.remove(*position);
    }
}

pub fn set(outline: &mut Outline, at: &[usize], datum: Datum) {
    if let Some(part @ Outline::Value(_)) = part_mut(outline, at) {
        *part = Outline::Value(datum);
    }
}

/// What to try in place of a value, the boldest first.
pub fn plainer(datum: &Datum) -> Vec<Datum> {
    /// The first few members of an enumeration stand for all that come before the value.
    const MEMBERS_TRIED: Value = 4;
    match *datum {
        Datum::Number { value, plainest } => {
            let distance = i128::from(value) - i128::from(plainest);
            let near = (0..3).filter(|step| *step < distance.abs()).map(|step| step * distance.signum());
            let halves = std::iter::successors(Some(distance / 2), |step| Some(step / 2)).take_while(|step| *step != 0);
            let offsets = near.chain(halves.map(|step| distance - step));
            offsets.map(|offset| Datum::Number { value: (i128::from(plainest) + offset) as Value, plainest }).collect()
        }
        Datum::Member { value, plainest } if value == plainest => Vec::new(),
        Datum::Member { value, plainest } => {
            let values = [plainest].into_iter().chain(0..value.min(MEMBERS_TRIED));
            values.map(|value| Datum::Member { value, plainest }).collect()
        }
        Datum::Text(ref text) => {
            let ends = text.char_indices().map(|(at, _)| at).skip(1).take(2).chain(text.find(' '));
            ends.map(|end| Datum::Text(text[..end].trim_end().into())).collect()
        }
    }
}
