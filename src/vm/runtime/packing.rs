//! Lists and records inside others. [`Packing`] says how they are kept.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::Range;

use super::subsets::subsets;
use super::{Machine, State};
use crate::lang::ir::{Type, Types, Value};
use crate::limits;
use crate::vm::flat::Packing;

/// The text of a number that no other text equals is that number less this.
const NUMBER_TEXTS: Value = 1 << 62;

pub(super) fn header(size: usize) -> Value {
    -1 - size as Value
}

/// Where the values of the entry at a position are.
fn inside(values: &[Value], position: usize) -> Range<usize> {
    position + 1..position + 1 + (-1 - values[position]) as usize
}

/// Where each item or field is, with its header if it has one.
pub(super) fn spans<'a>(
    types: &'a Types,
    values: &'a [Value],
    of: &'a Type,
) -> impl Iterator<Item = (Range<usize>, &'a Type)> {
    let mut next = 0;
    (0..).map_while(move |index| {
        let (first, part) = (*values.get(next)?, types.part(of, index)?);
        let end = if part.is_compound() && first < 0 { inside(values, next).end } else { next + 1 };
        Some((std::mem::replace(&mut next, end)..end, part))
    })
}

/// The list that a reference points into, and which of its values are meant.
fn follow(state: &State, reference: Value) -> (Value, Range<usize>) {
    let handle = reference % Packing::FIRST_REFERENCE;
    match (reference / Packing::FIRST_REFERENCE) as usize {
        0 => (handle, 0..state.list(handle).len()),
        after_header => (handle, inside(state.list(handle), after_header - 1)),
    }
}

/// The values that a reference points to, as they lie there.
pub fn referred(state: &State, reference: Value) -> &[Value] {
    let (handle, range) = follow(state, reference);
    &state.list(handle)[range]
}

/// The items of a list or the fields of a record, in either form. Those that are lists or records are references.
pub fn parts<'a>(
    state: &'a State,
    types: &'a Types,
    reference: Value,
    of: &'a Type,
) -> impl Iterator<Item = (Value, &'a Type)> {
    let (handle, range) = follow(state, reference);
    let (start, values) = (range.start, &state.list(handle)[range]);
    spans(types, values, of).map(move |(span, part)| match values[span.start] {
        ..0 if part.is_compound() => (handle + (start + span.start + 1) as Value * Packing::FIRST_REFERENCE, part),
        value => (value, part),
    })
}

/// A record without fields, such as one that the input left out, gets blank ones.
fn pack(state: &State, types: &Types, reference: Value, of: &Type, into: &mut Vec<Value>) {
    let (handle, range) = follow(state, reference);
    let values = &state.list(handle)[range];
    if let [first, ..] = values
        && (!types.is_nested(of) || (of.item().is_some() && *first < 0))
    {
        return into.extend_from_slice(values);
    }
    let mut add = |value: Value, part: &Type| match part.is_compound() {
        true => pack_entry(state, types, value, part, into),
        false => into.push(value),
    };
    match of {
        Type::Record(id) if values.is_empty() => {
            types.records[*id].0.iter().for_each(|(_, field)| add(field.blank(), field))
        }
        _ => parts(state, types, reference, of).for_each(|(value, part)| add(value, part)),
    }
}

fn pack_entry(state: &State, types: &Types, reference: Value, of: &Type, into: &mut Vec<Value>) {
    let position = into.len();
    if position <= limits::LIST_LENGTH {
        into.push(0);
        pack(state, types, reference, of, into);
        into[position] = header(into.len() - position - 1);
    }
}

pub fn packed(state: &State, types: &Types, reference: Value, of: &Type) -> Vec<Value> {
    let mut values = Vec::new();
    pack(state, types, reference, of, &mut values);
    values
}

/// The values of each item of a packed list of lists or records.
pub(super) fn entries(mut values: &[Value]) -> impl Iterator<Item = &[Value]> {
    std::iter::from_fn(move || {
        let size = -1 - *values.split_off_first()?;
        values.split_off(..size as usize)
    })
}

/// A packed value with its lists sorted at each level that has a bit: 1 for its own items, 2 for theirs, and so on.
pub(super) fn sorted_at(types: &Types, values: &[Value], of: &Type, levels: u64) -> Vec<Value> {
    let sorted_part = |(span, part): (Range<usize>, &Type)| match &values[span] {
        [header @ ..0, inside @ ..] if part.is_compound() => {
            [&[*header], &sorted_at(types, inside, part, levels >> 1)[..]].concat()
        }
        plain => plain.to_vec(),
    };
    let mut parts = Vec::from_iter(spans(types, values, of).map(sorted_part));
    if levels & 1 != 0 && of.item().is_some() {
        let headers = usize::from(of.item().is_some_and(Type::is_compound));
        parts.sort_unstable_by(|one, other| one[headers..].cmp(&other[headers..]));
    }
    parts.concat()
}

pub(super) fn keep_distinct(state: &mut State, list: Value) {
    let values = state.list(list);
    let mut seen = HashSet::with_capacity_and_hasher(entries(values).count(), foldhash::fast::RandomState::default());
    let mut kept = Vec::with_capacity(values.len());
    for entry in entries(values) {
        if seen.insert(entry) {
            kept.push(header(entry.len()));
            kept.extend(entry);
        }
    }
    fill(state, list, &kept);
}

fn fill(state: &mut State, list: Value, values: &[Value]) {
    state.lists[list as usize].refill(values.len()).copy_from_slice(values);
}

/// For each item, how many are less.
fn ranks_by<T>(items: &[T], compare: impl Fn(&T, &T) -> Ordering) -> Vec<Value> {
    let (mut order, mut ranks) = (Vec::from_iter(0..items.len()), vec![0; items.len()]);
    order.sort_unstable_by(|a, b| compare(&items[*a], &items[*b]));
    for (less, pair) in (1..).zip(order.windows(2)) {
        ranks[pair[1]] = if compare(&items[pair[0]], &items[pair[1]]).is_eq() { ranks[pair[0]] } else { less };
    }
    ranks
}

impl Machine {
    pub(super) fn packing(&mut self, work: Packing, of: &Type, arguments: &[Value]) -> Value {
        let (state, types, first) = (&self.state, &self.game.types, arguments[0]);
        let spans_of = |list: Value| spans(types, state.list(list), of).map(|(span, _)| span);
        let mut tried = 0;
        let made = match work {
            Packing::Count => return entries(state.list(first)).count() as Value,
            Packing::Locate => {
                return spans_of(first).nth(arguments[1] as usize).map_or(-1, |span| span.start as Value);
            }
            Packing::Occurrences => {
                return entries(state.list(first)).filter(|entry| *entry == state.list(arguments[1])).count() as Value;
            }
            Packing::Insert => return self.insert(first, arguments[1] as usize, arguments[2], of),
            Packing::Cut => return self.cut(first, arguments[1] as usize),
            Packing::Pack => packed(state, types, arguments[1], of),
            Packing::References => {
                let mut references = Vec::with_capacity(follow(state, arguments[1]).1.len());
                references.extend(parts(state, types, arguments[1], of).map(|(reference, _)| reference));
                references
            }
            Packing::Select => {
                let (values, items) = (state.list(arguments[1]), Vec::from_iter(spans_of(arguments[1])));
                let chosen = state.list(arguments[2]).iter().map(|position| items[*position as usize - 1].clone());
                chosen.flat_map(|span| &values[span]).take(limits::LIST_LENGTH + 1).copied().collect()
            }
            Packing::Ranks => self.ranks(arguments[1], of),
            Packing::Subsets => {
                let values = state.list(arguments[1]);
                let items = Vec::from_iter(spans_of(arguments[1]).map(|span| &values[span]));
                subsets(&items, arguments.get(2).copied(), &mut tried)
            }
        };
        fill(&mut self.state, first, &made);
        tried
    }

    /// Gives the size of the entry.
    fn insert(&mut self, list: Value, position: usize, reference: Value, of: &Type) -> Value {
        let mut entry = Vec::new();
        pack_entry(&self.state, &self.game.types, reference, of, &mut entry);
        let list = &mut self.state.lists[list as usize];
        entry.iter().for_each(|value| list.push(*value));
        list.items_mut()[position..].rotate_right(entry.len());
        entry.len() as Value
    }

    fn cut(&mut self, list: Value, position: usize) -> Value {
        let list = &mut self.state.lists[list as usize];
        let end = inside(list.items(), position).end;
        if position == 0 {
            (0..end).for_each(|_| _ = list.take_first());
        } else {
            list.items_mut().copy_within(end.., position);
            list.truncate(list.len() - (end - position));
        }
        0
    }

    fn ranks(&self, list: Value, of: &Type) -> Vec<Value> {
        let items = Vec::from_iter(parts(&self.state, &self.game.types, list, of));
        let is_plain = |part: &Type| !part.is_compound() && *part != Type::Text;
        let holds_plain_values = |item: &Type| match item {
            Type::Record(id) => self.game.types.records[*id].0.iter().all(|(_, field)| is_plain(field)),
            _ => item.item().is_some_and(is_plain),
        };
        if of.item().is_some_and(holds_plain_values) {
            let values = |(handle, range): (Value, Range<usize>)| &self.state.list(handle)[range];
            return ranks_by(&Vec::from_iter(items.iter().map(|item| values(follow(&self.state, item.0)))), Ord::cmp);
        }
        ranks_by(&items, |a, b| self.compare(a.0, b.0, a.1))
    }

    /// Texts go by their letters, and only then by letter case. Lists go by the first items that differ.
    fn compare(&self, a: Value, b: Value, of: &Type) -> Ordering {
        match of {
            Type::Text => {
                let (a, b) = (self.any_text(a), self.any_text(b));
                let [lower_a, lower_b] = [&a, &b].map(|text| text.chars().flat_map(char::to_lowercase));
                lower_a.cmp(lower_b).then_with(|| a.cmp(&b))
            }
            Type::List(_) | Type::Record(_) => {
                let parts_of = |whole| parts(&self.state, &self.game.types, whole, of);
                let (mut a, mut b) = (parts_of(a), parts_of(b));
                loop {
                    match (a.next(), b.next()) {
                        (Some((a, part)), Some((b, _))) => match self.compare(a, b, part) {
                            Ordering::Equal => {}
                            order => return order,
                        },
                        (a, b) => return a.is_some().cmp(&b.is_some()),
                    }
                }
            }
            _ => a.cmp(&b),
        }
    }

    /// Play adds no text to the table, so that it takes no memory and equal texts are equal values.
    pub(super) fn number_as_text(&mut self, number: Value, is_for_input: bool) -> Value {
        let text = number.to_string();
        match is_for_input {
            true => self.intern(&text),
            false => self.texts.get_index_of(&text).map_or(number - NUMBER_TEXTS, |index| index as Value),
        }
    }

    /// As a number's text, a square's name that no other text equals has no place in the table.
    pub(super) fn grid_name_as_text(&self, square: Value) -> Value {
        self.grid_name(square)
            .map_or(0, |name| self.texts.get_index_of(&name).map_or(-1 - square, |index| index as Value))
    }

    /// Also that of a number, or of a square of a grid.
    pub fn any_text(&self, text: Value) -> Cow<'_, str> {
        match text {
            0.. => self.text(text).into(),
            _ if text >= -1 - limits::SQUARES => self.grid_name(-1 - text).unwrap_or_default().into(),
            _ => (text + NUMBER_TEXTS).to_string().into(),
        }
    }
}
