//! Where the single values of a game's state are kept: the engine's own, then the slots, then the dice.

use crate::lang::ir::{self, Column, DieId, Game, Slot, Table, ids};

ids! {
    /// One value of the state that is in no table.
    Cell;
}

impl Cell {
    pub const PLAYER_COUNT: Self = Self(0);
    pub const LAST_SQUARE: Self = Self(1);
    /// The ending that was reached, or `NONE`.
    pub const ENDING: Self = Self(2);
    /// How many recursive events are running.
    pub const DEPTH: Self = Self(3);
    /// 1 from the start of a turn on a board until its landing has been counted.
    pub const LANDING_DUE: Self = Self(4);
    /// 1 from a sealed answer until its phase ends.
    pub const SEALED: Self = Self(5);
    const FIRST_SLOT: u32 = 6;

    pub const fn of_slot(slot: Slot) -> Self {
        Self(Self::FIRST_SLOT + slot.0)
    }

    pub fn slot(self) -> Option<Slot> {
        self.0.checked_sub(Self::FIRST_SLOT).map(Slot)
    }

    pub fn of_die(game: &Game, die: DieId, cell: DieCell) -> Self {
        Self(Self::FIRST_SLOT + game.slots + die.0 * DieCell::EACH + cell as u32)
    }

    pub fn of_dice(game: &Game) -> std::ops::Range<usize> {
        Self::of_die(game, DieId(0), DieCell::Lowest).index()..Self::count(game)
    }

    pub fn count(game: &Game) -> usize {
        Self::of_die(game, game.dice.len().into(), DieCell::Lowest).index()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum DieCell {
    /// The lowest face, or the list of faces if the die has one.
    Lowest,
    Sides,
    /// How many dice make a roll.
    Count,
    /// The list of scripted rolls, or `NONE`.
    Script,
    ScriptIndex,
    HasPeeked,
    Peeked,
}

impl DieCell {
    const EACH: u32 = Self::Peeked as u32 + 1;
}

/// A cell, or all rows of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    Cell(Cell),
    Column(Table, Column),
}

impl Place {
    pub fn of(place: &ir::Place) -> Self {
        match place {
            ir::Place::Slot(slot) => Self::Cell(Cell::of_slot(*slot)),
            ir::Place::Field(table, column, ..) => Self::Column(*table, *column),
        }
    }

    /// The state that a field of the input goes into.
    pub fn filled_by(field: &ir::Field) -> Option<Self> {
        match field.into? {
            ir::Target::Slot(slot) => Some(Self::Cell(Cell::of_slot(slot))),
            ir::Target::Field(table, column, _) => Some(Self::Column(table, column)),
            ir::Target::Script(_) | ir::Target::Roll(_) | ir::Target::Answers => None,
        }
    }

    pub fn table(self) -> Option<Table> {
        if let Self::Column(table, _) = self { Some(table) } else { None }
    }

    /// `None` for a cell that no rule file declares.
    pub fn variable(self, game: &Game) -> Option<&ir::Variable> {
        match self {
            Self::Cell(cell) => game.variable(&ir::Place::Slot(cell.slot()?)),
            Self::Column(table, column) => Some(&game.columns(table)[column]),
        }
    }

    /// As in `[state.player]`.
    pub fn holder(self) -> &'static str {
        match self {
            Self::Cell(_) => "game",
            Self::Column(Table::Players, _) => "player",
            Self::Column(Table::Squares, _) => "square",
            Self::Column(Table::Pairs, _) => "pair",
            Self::Column(Table::Pieces, _) => "piece",
        }
    }

    /// All of the game's state, in the order in which it gets its starting values.
    pub fn all(game: &Game) -> impl Iterator<Item = (Self, &ir::Variable)> {
        let globals = game.globals.iter().enumerate();
        let globals = globals.map(|(index, variable)| (Self::Cell(Cell::of_slot(Slot::global(index))), variable));
        globals.chain(Table::ALL.into_iter().flat_map(|table| {
            let columns = game.columns(table).iter().enumerate();
            columns.map(move |(column, variable)| (Self::Column(table, column.into()), variable))
        }))
    }
}
