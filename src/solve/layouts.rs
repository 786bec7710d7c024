//! What is known to be live at each point where play pauses, and the keys that hold just that.
//!
//! A key has the point, the live values, the live registers, the live lists, and last the pools of unseen items.

use super::bytes::{Keys, Reader, hash, write, write_signed};
use super::code::Position;
use super::memory::Missed;
use super::model::{Model, Part};
use super::walker::{Kind, Walker};
use super::work;
use crate::lang::ir::Value;
use crate::vm::runtime::List;

/// A kind of pause, the calls that lead to it, its position, and whose step it is.
pub type PointId = u32;

#[derive(Clone, Default)]
pub struct Layout {
    /// In rising order, so the lists come last.
    pub parts: Vec<Part>,
    /// States here are stored even in the middle of a turn.
    pub is_stored: bool,
    /// No key from an earlier batch of states is of this point.
    pub first_batch: usize,
}

pub struct Layouts {
    points: Keys,
    pub layouts: Vec<Layout>,
    /// By part.
    pub changing: Vec<bool>,
}

impl Layouts {
    pub fn new(model: &Model) -> Self {
        Self { points: Keys::default(), layouts: Vec::new(), changing: model.changing.clone() }
    }

    pub fn add_point(&mut self, point: &[u8], first_batch: usize) -> PointId {
        let id = self.points.add(point, hash(point));
        if id as usize == self.layouts.len() {
            self.layouts.push(Layout { first_batch, ..Layout::default() });
        }
        id
    }

    /// Returns whether that is news.
    pub fn make_live(&mut self, point: PointId, part: Part) -> bool {
        let parts = &mut self.layouts[point as usize].parts;
        parts.binary_search(&part).map_err(|place| parts.insert(place, part)).is_err()
    }

    pub fn of_key(&self, key: &[u8]) -> &Layout {
        &self.layouts[point_of(key) as usize]
    }
}

#[inline]
pub fn kind_of(key: &[u8]) -> Kind {
    [Kind::End, Kind::Draw, Kind::Choice, Kind::Rest, Kind::Handover][key[0] as usize]
}

/// The game must not be over.
#[inline]
pub fn point_of(key: &[u8]) -> PointId {
    Reader(&key[1..]).number() as PointId
}

/// Sorts states by their first few values, whatever their points.
pub fn rank_of(key: &[u8]) -> u128 {
    let mut key = Reader(&key[1..]);
    key.number();
    (0..12).fold(0, |rank, _| rank << 10 | u128::from(key.number().min(1023)))
}

/// Why a state has no key yet.
pub enum Unpackable {
    /// The key has been left with the point.
    NewPoint,
    Missed,
}

impl From<Missed> for Unpackable {
    fn from(_: Missed) -> Self {
        Self::Missed
    }
}

impl Walker<'_> {
    #[inline]
    pub fn write_point(&self, kind: Kind, key: &mut Vec<u8>) {
        key.clear();
        key.push(kind as u8);
        write_signed(key, self.control.actor);
        write(key, self.control.position.into());
        self.control.calls.iter().for_each(|call| write(key, (*call).into()));
    }

    pub fn pack(&mut self, kind: Kind, layouts: &Layouts, key: &mut Vec<u8>) -> Result<(), Unpackable> {
        if kind == Kind::End {
            return Ok(self.write_outcome(key)?);
        }
        self.write_point(kind, key);
        let point = layouts.points.find(key, hash(key)).ok_or(Unpackable::NewPoint)?;
        key.truncate(1);
        write(key, point.into());
        let (model, parts) = (self.model, &layouts.layouts[point as usize].parts);
        // All that is missed is noted, and not just the first.
        if parts.iter().fold(false, |is_missed, part| self.memory.touch(*part).is_err() | is_missed) {
            return Err(Unpackable::Missed);
        }
        let (values, lists) = parts.split_at(parts.partition_point(|part| *part < model.first_list()));
        let state = &mut self.memory.machine.state;
        values.iter().for_each(|address| write_signed(key, state.values[*address as usize]));
        let live = model.listing.live[self.control.position as usize].iter();
        live.for_each(|register| write_signed(key, self.registers[*register as usize]));
        self.control.saved.iter().for_each(|value| write_signed(key, *value));

        // The next card of a deck is drawn from anywhere in it, so its order means nothing.
        for (pile, alike) in model.decks.iter().filter(|(pile, _)| lists.contains(pile)) {
            let cards = state.lists[(pile - model.first_list()) as usize].items_mut();
            cards.iter_mut().for_each(|card| *card = alike.get(*card as usize).copied().unwrap_or(*card));
            cards.sort_unstable();
        }
        let lists =
            lists.iter().map(|part| &state.lists[(part - model.first_list()) as usize]).chain(&state.saved_lists);
        if self.unseen.is_nested() {
            self.unseen.merge_pools(lists.clone().flat_map(List::items).copied());
        }
        write(key, state.saved_lists.len() as u64);
        self.unseen.begin_key();
        for list in lists {
            write(key, list.len() as u64);
            match model.listing.shuffles {
                true => list.items().iter().for_each(|item| self.unseen.write_item(key, *item)),
                false => list.items().iter().for_each(|item| write_signed(key, *item)),
            }
        }
        self.unseen.write_pools(key);
        self.work += work::of_a_key(key.len());
        Ok(())
    }

    /// The game must not be over.
    pub fn unpack(&mut self, layouts: &Layouts, key: &[u8]) {
        self.work += work::of_a_key(key.len());
        let (model, control, mut key) = (self.model, &mut self.control, Reader(&key[1..]));
        let point = key.number() as PointId;
        let parts = &layouts.layouts[point as usize].parts;
        self.memory.move_on();
        parts.iter().for_each(|part| self.memory.make_right(*part));
        let (values, lists) = parts.split_at(parts.partition_point(|part| *part < model.first_list()));
        let state = &mut self.memory.machine.state;
        values.iter().for_each(|address| state.values[*address as usize] = key.signed());

        let mut place = Reader(&layouts.points.get(point)[1..]);
        (control.actor, control.position) = (place.signed(), place.number() as Position);
        let live = model.listing.live[control.position as usize].iter();
        live.for_each(|register| self.registers[*register as usize] = key.signed());
        control.calls.clear();
        control.saved.clear();
        while !place.0.is_empty() {
            let call = place.number() as usize;
            control.calls.push(call as Position);
            (0..model.listing.live.get(call).map_or(0, |live| live.len()))
                .for_each(|_| control.saved.push(key.signed()));
        }

        state.saved_lists.resize_with(key.number() as usize, List::default);
        self.unseen.clear();
        let mut fill = |list: &mut List| {
            list.truncate(0);
            for _ in 0..key.number() {
                let item: Value = if model.listing.shuffles { self.unseen.read_item(&mut key) } else { key.signed() };
                list.push(item);
            }
        };
        lists.iter().for_each(|part| fill(&mut state.lists[(part - model.first_list()) as usize]));
        state.saved_lists.iter_mut().for_each(fill);
        self.unseen.read_pools(&mut key);
    }
}
