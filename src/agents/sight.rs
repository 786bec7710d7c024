//! Which of the state a player can see.

use std::ops::Range;

use crate::lang::ir::{Column, Table, Value, Variable};
use crate::vm::flat::{Place, Program, SealedPlace};
use crate::vm::runtime::State;

/// One piece of state.
pub struct Part<'p> {
    pub place: Place,
    pub variable: &'p Variable,
    pub sealed: Option<SealedPlace>,
}

pub fn parts(program: &Program) -> Vec<Part<'_>> {
    let part = |(place, variable)| Part {
        place,
        variable,
        sealed: program.sealed.iter().find(|sealed| sealed.place == place).copied(),
    };
    Place::all(&program.game).map(part).collect()
}

impl Part<'_> {
    /// The addresses of all its rows.
    pub fn all(&self, state: &State) -> Range<usize> {
        match self.place {
            Place::Cell(cell) => cell.index()..cell.index() + 1,
            Place::Column(table, column) => state.shapes[table as usize].column(column),
        }
    }

    /// Those of the rows that this player holds.
    pub fn own(&self, state: &State, player: Value) -> Range<usize> {
        let (first, player, width) = (self.all(state).start, player as usize, state.player_count() as usize + 1);
        match self.place {
            Place::Column(Table::Players, _) => first + player..first + player + 1,
            Place::Column(Table::Pairs, _) => first + player * width..first + (player + 1) * width,
            _ => first..first,
        }
    }

    /// Those that are no secret from this player.
    #[inline]
    pub fn open(&self, state: &State, player: Value) -> Range<usize> {
        if self.variable.is_secret { self.own(state, player) } else { self.all(state) }
    }

    /// Those that this player sees as they are now.
    pub fn fresh(&self, state: &State, player: Value) -> Range<usize> {
        match self.sealed.filter(|_| state.is_sealed()) {
            Some(sealed) if sealed.is_own_row_open => self.own(state, player),
            Some(_) => 0..0,
            None => self.open(state, player),
        }
    }

    /// Its size is no secret, unless a sealed answer may have changed it.
    #[inline]
    pub fn is_a_pile_face_down(&self, game: &crate::lang::ir::Game, state: &State) -> bool {
        self.variable.is_secret
            && game.is_pile(self.variable)
            && !game.is_hidden
            && !(self.sealed.is_some() && state.is_sealed())
    }

    /// The engine's own state tells nothing in a game that doesn't use it.
    pub fn is_unused(&self, program: &Program) -> bool {
        let game = &program.game;
        match self.place {
            Place::Column(Table::Players, Column::SQUARE) => !game.players_stand_on_squares(),
            Place::Column(Table::Players, Column::ROLE) => {
                game.deal.as_ref().is_none_or(|deal| deal.role_camps.is_empty())
            }
            Place::Column(Table::Players, Column::CAMP) => {
                game.deal.as_ref().is_none_or(|deal| deal.camp_seats.is_empty())
            }
            _ => self.variable.is_bookkeeping(),
        }
    }
}
