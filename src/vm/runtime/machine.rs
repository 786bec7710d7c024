//! One thread's game: its state, its chance, its fuel and its observer. The program is shared, and is not here.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::list::List;
use super::observer::Observer;
use super::unseen::Unseen;
use super::{Audience, Chance, Fallible, Fault, Pause, Shapes, State, Stream, TableShape};
use crate::lang::ir::{Column, DieId, Game, ListId, Map, NONE, Slot, Table, Type, Value, Variable};
use crate::limits;
use crate::vm::flat::{Cause, Cell, DieCell, Place, Program};

#[derive(Clone)]
pub struct Machine {
    pub game: Arc<Game>,
    pub state: State,
    pub chance: Chance,
    /// By seat. Empty if the program needs none.
    pub agents: Vec<Agent>,
    needs_agents: bool,
    /// The steps that are left. Never below 0.
    pub fuel: Value,
    pub step_limit: u64,
    pub observer: Observer,
    /// The game's texts, and those of the input.
    pub texts: Arc<IndexSet<String>>,
    /// The addresses of the values that the input has set, and that starting values must leave alone.
    pub given: Arc<HashSet<usize, FxBuildHasher>>,
    /// Empty unless the game is only imagined.
    pub unseen: Unseen,
    /// For a program with sets, which fills them from the state whenever it takes play up.
    pub words: Vec<Value>,
}

/// How the program answers for one seat.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Agent {
    /// The code of a `Policy`.
    pub policy: Value,
    pub stream: Stream,
}

/// What the fields that all games of an input share have made of a machine.
pub struct Bookmark {
    values: Vec<Value>,
    shapes: Shapes,
    living: List,
    lists: usize,
    given: Arc<HashSet<usize, FxBuildHasher>>,
    fuel: Value,
}

impl Machine {
    pub fn new(program: &Program, step_limit: u64) -> Self {
        let game = program.game.clone();
        let mut machine = Self {
            state: State::new(program),
            chance: Chance::new(0, 0),
            agents: Vec::new(),
            needs_agents: program.needs_agents,
            fuel: 0,
            step_limit,
            observer: Observer::new(program),
            texts: Arc::new(game.texts.clone()),
            given: Arc::default(),
            unseen: Unseen::default(),
            words: Vec::new(),
            game,
        };
        machine.refuel(step_limit);
        machine
    }

    /// Without what has been printed or traced so far.
    pub fn copy_for(&self, audience: Audience) -> Self {
        Self {
            game: self.game.clone(),
            state: self.state.clone(),
            chance: self.chance.clone(),
            agents: self.agents.clone(),
            observer: self.observer.for_audience(audience),
            texts: self.texts.clone(),
            given: self.given.clone(),
            unseen: self.unseen.clone(),
            words: Vec::new(),
            ..*self
        }
    }

    /// Leaves a machine without a state in its place.
    pub fn take(&mut self) -> Self {
        let (state, observer) = (std::mem::take(&mut self.state), std::mem::take(&mut self.observer));
        Self { state, observer, ..self.copy_for(Audience::Nobody) }
    }

    /// Takes all that decides how another machine of the same game goes on, in the room that this has.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.state.copy_from(&other.state);
        self.agents.clone_from(&other.agents);
        (self.chance, self.fuel, self.step_limit) = (other.chance.clone(), other.fuel, other.step_limit);
        self.unseen.copy_from(&other.unseen);
        self.observer.records.copy_from(&other.observer.records);
    }

    #[inline]
    pub fn have_words(&mut self, count: usize) {
        if self.words.len() < count {
            self.words.resize(count, 0);
        }
    }

    /// Gives a game its chance, and each agent a stream that depends on that and on its seat.
    #[inline]
    pub fn seed(&mut self, chance: Chance) {
        for (seat, agent) in (0..).zip(&mut self.agents) {
            agent.stream = Stream(chance.0[0]).branch(seat);
        }
        self.chance = chance;
    }

    /// As if the interpreter had not paused.
    pub fn own_answer(&mut self, pause: &Pause) -> u64 {
        match pause {
            Pause::Draw(draw) if draw.agent == 0 => self.chance.below(draw.count),
            Pause::Draw(draw) => self.agents[draw.agent as usize].stream.below(draw.count),
            Pause::Policy(_, player) => self.agents[*player as usize].policy as u64,
            Pause::Ask(question) => question.proposed,
            Pause::Shown => 0,
        }
    }

    pub fn answer_by_itself(&mut self, pause: &Pause) {
        let answer = self.own_answer(pause);
        self.state.stack.answer(answer);
    }

    pub fn refuel(&mut self, step_limit: u64) {
        self.step_limit = step_limit;
        self.fuel = self.full_tank() as Value;
        self.observer.text_fuel = self.fuel;
    }

    /// Native code may add a little to the fuel for a while, so there must be room above it.
    fn full_tank(&self) -> u64 {
        self.step_limit.min(Value::MAX as u64 / 2)
    }

    /// By play.
    #[inline]
    pub fn steps_used(&self) -> u64 {
        self.full_tank() - self.fuel as u64
    }

    pub fn steps_used_with_text(&self) -> u64 {
        self.steps_used() + (self.full_tank() - self.observer.text_fuel as u64)
    }

    #[inline(always)]
    pub fn spend(&mut self, steps: Value) -> Fallible<()> {
        if steps > self.fuel {
            self.fuel = 0;
            return Err(Fault::of(Cause::Steps));
        }
        self.fuel -= steps;
        Ok(())
    }

    pub fn intern(&mut self, text: &str) -> Value {
        let known = self.texts.get_index_of(text);
        known.unwrap_or_else(|| Arc::make_mut(&mut self.texts).insert_full(text.to_owned()).0) as Value
    }

    pub fn text(&self, text: Value) -> &str {
        &self.texts[text as usize]
    }

    /// Empty until the board is laid.
    pub fn squares(&self) -> RangeInclusive<Value> {
        self.game.board.as_ref().map_or(0, |board| board.first)..=self.state.last_square()
    }

    pub fn map(&self) -> Option<&Map> {
        self.game.board.as_ref()?.maps.get(self.state.get(Slot::MAP) as usize)
    }

    /// The texts of a square's name and title, on a board that has them.
    pub fn square_names(&self, square: Value) -> Option<(Value, Value)> {
        let index = (square - self.squares().start()) as usize;
        match self.map() {
            Some(map) => map.squares.get(index).copied(),
            None => self.game.board.as_ref()?.names.get(index).filter(|name| **name != 0).map(|name| (*name, *name)),
        }
    }

    pub fn script(&mut self, die: DieId) -> &mut Value {
        &mut self.state.values[Cell::of_die(&self.game, die, DieCell::Script)]
    }

    /// From here on, dice are thrown by chance, unless the rule file scripts them.
    pub fn drop_scripts(&mut self) {
        for die in (0..self.game.dice.len()).map(DieId::from) {
            if self.game.dice[die].script.is_none() && std::mem::replace(self.script(die), NONE) != NONE {
                self.state.values[Cell::of_die(&self.game, die, DieCell::HasPeeked)] = 0;
            }
        }
    }

    pub fn append(&mut self, list: Value, item: Value) -> Fallible<()> {
        if self.state.list(list).len() >= limits::LIST_LENGTH {
            return Err(Fault::of(Cause::ListLength));
        }
        self.state.lists[list as usize].push(item);
        self.spend(1)
    }

    /// Sets a value for the input.
    pub fn give(&mut self, place: Place, row: Value, value: Value) -> Fallible<()> {
        let address = match (self.state.address(place, row), place) {
            (Some(address), _) => address,
            (None, Place::Column(table, column)) => return Err(Fault::of(Cause::NoRow(table, column))),
            (None, Place::Cell(cell)) => cell.index(),
        };
        self.state.values[address] = value;
        Arc::make_mut(&mut self.given).insert(address);
        Ok(())
    }

    /// Leaves this row as if the input had not set it. Its lists must have been given room.
    pub fn take_back(&mut self, place: Place, row: Value, variable: &Variable) {
        let Some(address) = self.state.address(place, row) else { return };
        Arc::make_mut(&mut self.given).remove(&address);
        let start = self.game.fixed_start(variable).unwrap_or(variable.of.blank());
        if variable.of.is_compound() {
            let (list, items) =
                (self.state.values[address], super::packed(&self.state, &self.game.types, start, &variable.of));
            self.state.lists[list as usize] = items.into();
        } else {
            self.state.values[address] = start;
        }
    }

    pub fn is_given(&self, place: Place, row: Value) -> bool {
        self.state.address(place, row).is_some_and(|address| self.given.contains(&address))
    }

    /// Each row starts with the values that everyone has.
    fn add_table(&mut self, table: Table, rows: Value) -> Fallible<()> {
        let size = rows * self.game.columns(table).len() as Value;
        if size > limits::STATE_VALUES {
            return Err(Fault::of(Cause::StateSize));
        }
        self.spend(size / 8)?;
        let (game, values) = (&self.game, &mut self.state.values);
        self.state.shapes[table as usize] = TableShape { start: values.len(), rows: rows as usize };
        values.reserve_exact(size as usize);
        for variable in game.columns(table) {
            values
                .extend(std::iter::repeat_n(game.fixed_start(variable).unwrap_or(variable.of.blank()), rows as usize));
        }
        Ok(())
    }

    pub fn seat_players(&mut self, count: Value) -> Fallible<()> {
        Fault::unless_within("the number of players", count, 1, limits::PLAYERS)?;
        self.state.values[Cell::PLAYER_COUNT] = count;
        self.agents.resize(if self.needs_agents { count as usize + 1 } else { 0 }, Agent::default());
        self.add_table(Table::Players, count + 1)?;
        self.add_table(Table::Pairs, (count + 1) * (count + 1))?;
        (1..=count).for_each(|seat| self.state.set_field(Table::Players, seat, Column::ALIVE, 1));
        for list in [ListId::PLAYERS, ListId::LIVING] {
            self.state.lists[list] = Vec::from_iter(1..=count).into();
        }
        Ok(())
    }

    /// `extent` is the number of squares or, on a graph, the map.
    pub fn lay_board(&mut self, extent: Value) -> Fallible<()> {
        let game = self.game.clone();
        let Some(board) = &game.board else { return Ok(()) };
        let map = board.maps.get(extent as usize);
        self.state.set(Slot::MAP, if map.is_some() { extent } else { NONE });
        let count = map.map_or(extent, |map| map.squares.len() as Value);
        Fault::unless_within("the number of squares", count, 1, limits::SQUARES)?;
        let rows = board.first + count;
        self.state.values[Cell::LAST_SQUARE] = rows - 1;
        self.add_table(Table::Squares, rows)?;
        self.state.lists[ListId::SQUARES] = Vec::from_iter(self.squares()).into();
        self.observer.watch_squares(rows as usize);

        let everywhere =
            (0..count as usize).map(|index| (index, board.layout.get(index).copied().unwrap_or(board.default_tile)));
        for (index, tile) in everywhere.chain(map.iter().flat_map(|map| map.tiles.iter().copied())) {
            self.state.set_field(Table::Squares, board.first + index as Value, Column::TILE, tile);
        }
        Ok(())
    }

    /// Each is its owner, its square and its kind.
    pub fn lay_pieces(&mut self, pieces: &[[Value; 3]]) -> Fallible<()> {
        self.state.set(Slot::PIECE_COUNT, pieces.len() as Value);
        self.add_table(Table::Pieces, pieces.len() as Value + 1)?;
        for (row, piece) in (1..).zip(pieces) {
            let columns = [Column::OWNER, Column::SQUARE, Column::KIND].into_iter().zip(piece);
            columns.for_each(|(column, value)| self.state.set_field(Table::Pieces, row, column, *value));
        }
        Ok(())
    }

    /// Each list and record in the state becomes one of its own, because those of the input must not change.
    pub fn give_lists_room(&mut self) -> Fallible<()> {
        self.state.first_state_list = self.state.lists.len();
        let game = self.game.clone();
        for (index, variable) in game.globals.iter().enumerate().filter(|(_, variable)| variable.of.is_compound()) {
            self.give_list_room(Cell::of_slot(Slot::global(index)).index(), &variable.of)?;
        }
        for table in Table::ALL {
            for (column, variable) in
                game.columns(table).iter().enumerate().filter(|(_, variable)| variable.of.is_compound())
            {
                let start = self.state.shapes[table as usize].column(column.into()).start;
                self.rows(table).try_for_each(|row| self.give_list_room(start + row as usize, &variable.of))?;
            }
        }
        Ok(())
    }

    fn give_list_room(&mut self, address: usize, of: &Type) -> Fallible<()> {
        let given = super::packed(&self.state, &self.game.types, self.state.values[address], of);
        if given.len() > limits::LIST_LENGTH {
            return Err(Fault::of(Cause::ListLength));
        }
        self.spend(8 + given.len() as Value)?;
        self.state.values[address] = self.state.new_list(given);
        Ok(())
    }

    /// The rows of a table that stand for a square, a player, a pair or a piece.
    pub fn rows(&self, table: Table) -> impl Iterator<Item = Value> + use<> {
        let count = self.state.player_count();
        let (holders, rows) = match table {
            Table::Squares => (0..=0, self.squares()),
            Table::Players => (0..=0, 1..=count),
            Table::Pairs => (1..=count, 1..=count),
            Table::Pieces => (0..=0, 1..=self.state.get(Slot::PIECE_COUNT)),
        };
        holders.flat_map(move |holder| rows.clone().map(move |row| holder * (count + 1) + row))
    }

    /// A table has rows that stand for nothing, so that a seat is its own row. Making them like a real one lets the
    /// passes see that a column has one value, or a narrow range.
    pub fn fill_unused_rows(&mut self) {
        for table in Table::ALL {
            let (shape, width) = (self.state.shapes[table as usize], self.state.player_count() as usize + 1);
            let Some(real) = self.rows(table).next() else { continue };
            for column in 0..self.game.columns(table).len() {
                let values = &mut self.state.values[shape.column(column.into())];
                let value = values[real as usize];
                values[..real as usize].fill(value);
                if table == Table::Pairs {
                    values.iter_mut().step_by(width).for_each(|unused| *unused = value);
                }
            }
        }
    }

    pub fn bookmark(&self) -> Bookmark {
        let State { values, shapes, lists, .. } = &self.state;
        Bookmark {
            values: values.clone(),
            shapes: *shapes,
            living: lists[ListId::LIVING].clone(),
            lists: lists.len(),
            given: self.given.clone(),
            fuel: self.fuel,
        }
    }

    /// Chance and the observer are left as they are.
    pub fn go_back_to(&mut self, bookmark: &Bookmark) {
        let State { values, shapes, lists, .. } = &mut self.state;
        values.clone_from(&bookmark.values);
        *shapes = bookmark.shapes;
        lists.truncate(bookmark.lists);
        lists[ListId::LIVING].clone_from(&bookmark.living);
        lists[ListId::WINNERS].truncate(0);
        self.given.clone_from(&bookmark.given);
        self.fuel = bookmark.fuel;
    }
}
