//! All that decides how a game goes on, apart from chance. It can be copied, compared and hashed at any pause.

use std::ops::Range;

use super::interpreter::Stack;
use super::list::List;
use crate::lang::ir::{Column, EndingId, ListId, NONE, Slot, Table, Value};
use crate::vm::flat::{Cell, DieCell, Place, Program};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The cells, and after them the tables, column by column.
    pub values: Vec<Value>,
    /// In the order of [`Table`].
    pub shapes: Shapes,
    /// By handle: the program's, then the input's, then those of the state.
    pub lists: Vec<List>,
    pub first_state_list: usize,
    /// What events that run inside themselves have set aside.
    pub saved_lists: Vec<List>,
    /// Where a paused game is.
    pub stack: Stack,
}

pub type Shapes = [TableShape; Table::COUNT];

/// Where a table is among the values. A seat or a square's number is its own row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct TableShape {
    pub start: usize,
    pub rows: usize,
}

impl TableShape {
    #[inline(always)]
    pub fn column(self, column: Column) -> Range<usize> {
        let start = self.start + column.index() * self.rows;
        start..start + self.rows
    }

    /// `None` if there is no such row, as for `nobody`.
    #[inline(always)]
    pub fn address(self, column: Column, row: Value) -> Option<usize> {
        ((row as u64) < self.rows as u64).then(|| self.column(column).start + row as usize)
    }
}

/// The parts of a state that play may change, and that must be put back before the next game.
#[derive(Clone, Debug, Default)]
pub struct Changing {
    pub values: Vec<Range<usize>>,
    pub lists: Vec<usize>,
}

impl State {
    pub fn new(program: &Program) -> Self {
        let game = &program.game;
        let lists: Vec<List> = game.lists.iter().chain(&program.lists).map(|items| items.clone().into()).collect();
        let mut state = Self { values: vec![0; Cell::count(game)], lists, ..Self::default() };
        state.values[Cell::ENDING] = NONE;
        state.values[Cell::LAST_SQUARE] = game.board.as_ref().map_or(0, |board| board.first) - 1;
        for (slot, value) in [(Slot::ACTOR, NONE), (Slot::MAP, NONE), (Slot::GAME_NUMBER, 1)] {
            state.set(slot, value);
        }
        for (index, variable) in game.globals.iter().enumerate() {
            state.set(Slot::global(index), game.fixed_start(variable).unwrap_or(variable.of.blank()));
        }
        (0..game.dice.len()).for_each(|die| state.values[Cell::of_die(game, die.into(), DieCell::Script)] = NONE);
        state
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Value {
        self.values[Cell::of_slot(slot)]
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        self.values[Cell::of_slot(slot)] = value;
    }

    #[inline]
    pub fn address(&self, place: Place, row: Value) -> Option<usize> {
        match place {
            Place::Cell(cell) => Some(cell.index()),
            Place::Column(table, column) => self.shapes[table as usize].address(column, row),
        }
    }

    /// Of all its rows.
    #[inline]
    pub fn addresses(&self, place: Place) -> Range<usize> {
        match place {
            Place::Cell(cell) => cell.index()..cell.index() + 1,
            Place::Column(table, column) => self.shapes[table as usize].column(column),
        }
    }

    /// `NONE` if there is no such row.
    #[inline]
    pub fn field(&self, table: Table, row: Value, column: Column) -> Value {
        self.shapes[table as usize].address(column, row).map_or(NONE, |address| self.values[address])
    }

    /// Does nothing if there is no such row.
    pub fn set_field(&mut self, table: Table, row: Value, column: Column, value: Value) {
        if let Some(address) = self.shapes[table as usize].address(column, row) {
            self.values[address] = value;
        }
    }

    #[inline]
    pub fn list(&self, handle: Value) -> &[Value] {
        self.lists[handle as usize].items()
    }

    pub fn new_list(&mut self, items: Vec<Value>) -> Value {
        self.lists.push(items.into());
        self.lists.len() as Value - 1
    }

    /// After `alive` has been changed from outside the program.
    pub fn list_the_living(&mut self) {
        let living = (1..=self.player_count()).filter(|seat| self.field(Table::Players, *seat, Column::ALIVE) != 0);
        self.lists[ListId::LIVING] = Vec::from_iter(living).into();
    }

    /// Whether a sealed answer is waiting for its phase to end.
    pub fn is_sealed(&self) -> bool {
        self.values[Cell::SEALED] != 0
    }

    pub fn player_count(&self) -> Value {
        self.values[Cell::PLAYER_COUNT]
    }

    pub fn last_square(&self) -> Value {
        self.values[Cell::LAST_SQUARE]
    }

    #[inline]
    pub fn ending(&self) -> Option<EndingId> {
        usize::try_from(self.values[Cell::ENDING]).ok().map(EndingId::from)
    }

    #[inline]
    pub fn winners(&self) -> &[Value] {
        self.list(ListId::WINNERS.handle())
    }

    /// All that lasts from one stage of a game to the next. The lists of results hold nothing then.
    pub fn lasting_parts(&self, program: &Program) -> Changing {
        let own = [ListId::LIVING, ListId::WINNERS]
            .iter()
            .chain(&program.piles)
            .chain(&program.readings)
            .chain(&program.open_events)
            .map(|list| list.index());
        let all_values = 0..self.values.len();
        Changing { values: vec![all_values], lists: own.chain(self.first_state_list..self.lists.len()).collect() }
    }

    /// How many values it takes to put these parts back.
    pub fn size_of(&self, parts: &Changing) -> usize {
        let of_lists: usize = parts.lists.iter().map(|list| 1 + self.lists[*list].len()).sum();
        of_lists + parts.values.iter().map(Range::len).sum::<usize>()
    }

    /// As `clone_from`, in the room that this has. Both must be states of one game.
    pub fn copy_from(&mut self, other: &Self) {
        self.values.clone_from(&other.values);
        self.lists.clone_from(&other.lists);
        self.saved_lists.clone_from(&other.saved_lists);
        self.stack.copy_from(&other.stack);
    }

    /// This must have come from `start`, by changes to those parts alone.
    #[inline]
    pub fn restore(&mut self, start: &Self, parts: &Changing) {
        for range in &parts.values {
            self.values[range.clone()].copy_from_slice(&start.values[range.clone()]);
        }
        for list in &parts.lists {
            self.lists[*list].clone_from(&start.lists[*list]);
        }
    }
}
