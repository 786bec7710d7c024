//! Who sees what of the state. People, programs, search and the solver all go by this.

use super::list::List;
use super::{Executable, Flow, Machine, State, packing};
use crate::lang::ir::{Column, ListId, NONE, Table, Value, Variable};
use crate::limits;
use crate::vm::flat::{Cell, FunctionId, Place, Program, SealedPlace};

/// A variable of the state, with what decides who sees it.
#[derive(Clone, Copy)]
pub struct Exposure {
    pub place: Place,
    pub viewers: Viewers,
    pub sealed: Option<SealedPlace>,
    pub is_compound: bool,
    /// Everyone sees how many cards it has.
    pub is_pile: bool,
    pub hides_order: bool,
    /// It is shown as it stands. That is not so in fog, nor for the engine's own state in a game that doesn't use it.
    pub is_listed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Viewers {
    Everyone,
    /// Nobody, for the state of the game or of a square.
    Holder,
    /// It takes the row, and gives a list of players.
    Listed(FunctionId),
}

/// What a seat sees of one value of the state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Glimpse {
    Nothing,
    /// The number of cards in a pile that lies face down.
    Cards(usize),
    Value(Value),
    /// Packed. Where its order is hidden, it is sorted.
    List(Vec<Value>),
}

/// What a machine was before all that a seat cannot see was taken out of it.
pub struct Unmasked {
    values: Vec<Value>,
    lists: usize,
    living: List,
}

impl Exposure {
    pub(super) fn all(program: &Program) -> Vec<Self> {
        let game = &program.game;
        let exposure = |(place, variable): (Place, &Variable)| Self {
            place,
            viewers: match program.viewers.iter().find(|(of, _)| *of == place) {
                Some((_, function)) => Viewers::Listed(*function),
                None if variable.is_secret => Viewers::Holder,
                None => Viewers::Everyone,
            },
            sealed: program.sealed.iter().find(|sealed| sealed.place == place).copied(),
            is_compound: variable.of.is_compound(),
            is_pile: game.is_pile(variable) && !game.is_hidden,
            hides_order: variable.hides_order,
            is_listed: !game.is_hidden
                && match place {
                    Place::Column(Table::Players, Column::SQUARE) => game.players_stand_on_squares(),
                    Place::Column(Table::Players, Column::ROLE) => {
                        game.deal.iter().any(|deal| !deal.role_camps.is_empty())
                    }
                    Place::Column(Table::Players, Column::CAMP) => {
                        game.deal.iter().any(|deal| !deal.camp_seats.is_empty())
                    }
                    _ => !variable.is_bookkeeping(),
                },
        };
        Place::all(game).map(exposure).collect()
    }

    pub fn is_held_by(&self, state: &State, seat: Value, row: Value) -> bool {
        match self.place {
            Place::Column(Table::Players, _) => row == seat,
            Place::Column(Table::Pairs, _) => row / (state.player_count() + 1) == seat,
            _ => false,
        }
    }

    /// Whether the seat sees this row as it was before a sealed answer, and not as it is.
    pub fn is_sealed_from(&self, state: &State, seat: Value, row: Value) -> bool {
        state.is_sealed()
            && self.sealed.is_some_and(|sealed| !(sealed.is_own_row_open && self.is_held_by(state, seat, row)))
    }
}

impl Machine {
    /// The rows of a place that stand for something. The game's own state has the one row 0.
    pub fn rows_of(&self, place: Place) -> impl Iterator<Item = Value> + use<> {
        let (single, rows) = match place {
            Place::Cell(_) => (Some(0), None),
            Place::Column(table, _) => (None, Some(self.rows(table))),
        };
        single.into_iter().chain(rows.into_iter().flatten())
    }

    /// Runs a function while the game waits, and leaves its stack and its fuel as they are.
    pub fn meanwhile<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (stack, fuel) = (std::mem::take(&mut self.state.stack), self.fuel);
        self.fuel = limits::STEPS as Value;
        let result = work(self);
        (self.state.stack, self.fuel) = (stack, fuel);
        result
    }
}

impl Executable {
    /// Leaving fog and sealed answers aside.
    pub fn sees(&self, m: &mut Machine, seat: Value, place: Place, row: Value) -> bool {
        let exposure = self.exposures.iter().find(|exposure| exposure.place == place);
        exposure.is_some_and(|exposure| self.is_exposed(m, seat, exposure, row))
    }

    #[inline]
    pub fn is_exposed(&self, m: &mut Machine, seat: Value, exposure: &Exposure, row: Value) -> bool {
        match exposure.viewers {
            Viewers::Everyone => true,
            Viewers::Holder => exposure.is_held_by(&m.state, seat, row),
            // What has a fault is shown to nobody.
            Viewers::Listed(function) => match m.meanwhile(|m| self.call(m, function, &[row])) {
                Ok(Flow::Returned(list)) => {
                    m.look_at_list(list);
                    m.is_among(seat, m.state.list(list))
                }
                _ => false,
            },
        }
    }

    /// One for each row of each variable that is listed, in the order of the exposures.
    pub fn glimpses(&self, m: &mut Machine, seat: Value) -> Vec<Glimpse> {
        let mut glimpses = Vec::new();
        for exposure in self.exposures.iter().filter(|exposure| exposure.is_listed) {
            for row in m.rows_of(exposure.place) {
                glimpses.push(match self.seen(m, seat, exposure, row) {
                    Glimpse::List(values) if exposure.hides_order => Glimpse::List(self.sorted(m, exposure, &values)),
                    Glimpse::List(values) => Glimpse::List(values.iter().map(|value| m.unseen.look(*value)).collect()),
                    other => other,
                });
            }
        }
        glimpses
    }

    fn sorted(&self, m: &mut Machine, exposure: &Exposure, values: &[Value]) -> Vec<Value> {
        let Some(variable) = exposure.place.variable(self.game()) else { return Vec::new() };
        if variable.of.item().is_some_and(|item| !item.is_compound()) {
            return m.unseen.contents(values);
        }
        let values: Vec<Value> = values.iter().map(|value| m.unseen.look(*value)).collect();
        packing::sorted_at(&self.game().types, &values, &variable.of, variable.shuffled_levels)
    }

    /// A list is in its real order, which the rule file's own texts may show.
    fn seen(&self, m: &mut Machine, seat: Value, exposure: &Exposure, row: Value) -> Glimpse {
        let (is_exposed, state) = (self.is_exposed(m, seat, exposure, row), &m.state);
        let is_sealed = exposure.is_sealed_from(state, seat, row);
        let value = state.values[state.addresses(exposure.place).start + row as usize];
        if !exposure.is_compound {
            return match exposure.sealed.and_then(|sealed| sealed.before) {
                _ if !is_exposed => Glimpse::Nothing,
                Some(before) if is_sealed => Glimpse::Value(state.list(before.handle())[row as usize]),
                _ => Glimpse::Value(value),
            };
        }
        let mut items = state.list(value);
        if is_sealed {
            let mut before = m.observer.records.before_sealing.iter().flat_map(|lists| lists.iter());
            let Some((_, earlier)) = before.find(|(list, _)| *list == value) else { return Glimpse::Nothing };
            items = earlier;
        }
        match is_exposed {
            true => Glimpse::List(items.to_vec()),
            false if exposure.is_pile => Glimpse::Cards(items.len()),
            false => Glimpse::Nothing,
        }
    }

    /// Makes the state what the seat sees of it, so that no text which is written from it can give anything away.
    pub fn mask(&self, m: &mut Machine, seat: Value) -> Unmasked {
        let unmasked = Unmasked {
            values: m.state.values.clone(),
            lists: m.state.lists.len(),
            living: m.state.lists[ListId::LIVING].clone(),
        };
        let mut changes = Vec::new();
        for exposure in self.exposures.iter().filter(|own| own.viewers != Viewers::Everyone || own.sealed.is_some()) {
            let first = m.state.addresses(exposure.place).start;
            let blank = exposure.place.variable(self.game()).map_or(0, |variable| variable.of.blank());
            let mut masked = vec![blank; m.state.addresses(exposure.place).len()];
            for row in m.rows_of(exposure.place) {
                masked[row as usize] = match self.seen(m, seat, exposure, row) {
                    Glimpse::Nothing => blank,
                    Glimpse::Cards(count) => m.state.new_list(vec![NONE; count]),
                    Glimpse::Value(value) => value,
                    Glimpse::List(items) => m.state.new_list(items),
                };
            }
            changes.push((first, masked));
        }
        let state = &mut m.state;
        for (first, masked) in changes {
            state.values[first..][..masked.len()].copy_from_slice(&masked);
        }
        state.list_the_living();
        state.values[Cell::SEALED] = 0;
        state.set(self.game().viewer, seat);
        unmasked
    }
}

impl Unmasked {
    pub fn restore(self, state: &mut State) {
        state.values = self.values;
        state.lists.truncate(self.lists);
        state.lists[ListId::LIVING] = self.living;
    }
}
