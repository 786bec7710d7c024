//! All that changes while a game is played.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use indexmap::IndexSet;

use super::dice::Die;
use super::{Chance, Fault, Halt, Route, Trace};
use crate::ir::{Column, EndingId, Game, ListId, NONE, SiteId, Slot, Table, Value};
use crate::limits;

#[derive(Clone)]
pub struct Machine {
    pub game: Arc<Game>,
    /// Rows of players by seat, of squares by number, and of pairs, in the order of [`Table`].
    pub tables: [Vec<Value>; 3],
    pub widths: [usize; 3],
    /// Indexed by handle: the game's own lists, then the input's, then those of the state.
    pub lists: Vec<VecDeque<Value>>,
    pub first_state_list: Option<usize>,
    pub texts: IndexSet<String>,
    pub dice: Vec<Die>,
    pub chance: Chance,
    /// What the input has set, and starting values must leave alone: slots, and positions in tables.
    pub given: HashSet<(Option<Table>, usize)>,

    pub player_count: Value,
    /// Only ever goes up, also from game to game.
    pub eliminations: u64,
    pub first_square: Value,
    pub last_square: Value,
    /// By square. Empty while the fast paths are off.
    pub routes: Vec<Route>,

    pub step_limit: u64,
    pub steps_left: u64,
    /// What events that were raised inside themselves have set aside.
    pub event_depth: u32,
    pub saved_values: Vec<Value>,
    pub saved_lists: Vec<VecDeque<Value>>,
    pub spare_lists: Vec<VecDeque<Value>>,

    pub ending: Option<EndingId>,
    pub fault: Option<Fault>,
    pub blamed: Option<SiteId>,

    /// By rule, and one more for counts that belong to no rule. These two add up over games.
    pub fired: Vec<u64>,
    pub landings: Vec<u64>,
    pub output: String,
    /// Nobody is going to read the output or the warnings.
    pub quiet: bool,
    pub warnings: IndexSet<String>,
    pub trace: Trace,

    pub(super) slots: [Value; limits::VARIABLES],
}

impl Machine {
    pub fn new(game: &Arc<Game>, step_limit: u64) -> Box<Self> {
        let mut machine = Box::new(Self {
            game: game.clone(),
            tables: Default::default(),
            widths: game.columns.each_ref().map(Vec::len),
            lists: game.lists.clone(),
            first_state_list: None,
            texts: game.texts.clone(),
            dice: vec![Die::default(); game.dice.len()],
            chance: Chance::new(0, 0),
            given: HashSet::new(),
            player_count: 0,
            eliminations: 0,
            first_square: 0,
            last_square: NONE,
            routes: Vec::new(),

            step_limit,
            steps_left: step_limit,
            event_depth: 0,
            saved_values: Vec::new(),
            saved_lists: Vec::new(),
            spare_lists: Vec::new(),
            ending: None,
            fault: None,
            blamed: None,
            fired: vec![0; game.rules.len() + 1],
            landings: Vec::new(),
            output: String::new(),
            quiet: false,
            warnings: IndexSet::new(),
            trace: Trace::default(),
            slots: [0; limits::VARIABLES],
        });
        machine.set(Slot::ACTOR, NONE);
        machine.set(Slot::MAP, NONE);
        machine.set(Slot::GAME_NUMBER, 1);
        for (index, variable) in game.globals.iter().enumerate() {
            machine.set(Slot::global(index), game.fixed_start(variable).unwrap_or(variable.of.blank()));
        }
        machine
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Value {
        self.slots[slot.index() % limits::VARIABLES]
    }

    #[inline(always)]
    pub fn slot_mut(&mut self, slot: Slot) -> &mut Value {
        &mut self.slots[slot.index() % limits::VARIABLES]
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, value: Value) {
        *self.slot_mut(slot) = value;
    }

    /// Where a column of a row is in its table. For row `NONE` that is outside it.
    #[inline(always)]
    pub fn position(&self, table: Table, row: Value, column: Column) -> usize {
        (row as usize).wrapping_mul(self.widths[table as usize]).wrapping_add(column.index())
    }

    /// `NONE` if there is no such row.
    #[inline(always)]
    pub fn cell(&self, table: Table, row: Value, column: Column) -> Value {
        self.tables[table as usize].get(self.position(table, row, column)).copied().unwrap_or(NONE)
    }

    /// The row must exist.
    #[inline(always)]
    pub fn cell_mut(&mut self, table: Table, row: Value, column: Column) -> &mut Value {
        let position = self.position(table, row, column);
        &mut self.tables[table as usize][position]
    }

    #[inline(always)]
    pub fn is_alive(&self, player: Value) -> bool {
        self.cell(Table::Players, player, Column::ALIVE) == 1
    }

    #[inline(always)]
    pub fn square_of(&self, player: Value) -> Value {
        self.cell(Table::Players, player, Column::SQUARE)
    }

    /// A player's first four columns: alive, square, turns to miss and extra turns.
    #[inline(always)]
    pub fn standing(&self, player: Value) -> [Value; 4] {
        let row = self.tables[Table::Players as usize].get(self.position(Table::Players, player, Column::ALIVE)..);
        row.and_then(|row| row.first_chunk()).copied().unwrap_or([0, NONE, 0, 0])
    }

    /// All work is paid for here, so that every run ends.
    #[inline(always)]
    pub fn spend(&mut self, steps: u64) -> Result<(), Halt> {
        let overdrawn;
        (self.steps_left, overdrawn) = self.steps_left.overflowing_sub(steps);
        if overdrawn { Err(self.out_of_steps()) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn out_of_steps(&mut self) -> Halt {
        self.steps_left = 0;
        self.fail(Fault::Steps)
    }

    pub fn intern(&mut self, text: &str) -> Value {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.to_owned()).0) as Value
    }

    pub fn text(&self, text: Value) -> &str {
        &self.texts[text as usize]
    }

    pub fn print(&mut self, line: &str) -> Result<(), Halt> {
        if self.output.len() + line.len() >= limits::OUTPUT_BYTES {
            return Err(self.fail(Fault::OutputLength));
        }
        self.output.push_str(line);
        self.output.push('\n');
        Ok(())
    }

    pub fn warn(&mut self, warning: String) {
        if self.warnings.len() < limits::WARNINGS {
            self.warnings.insert(warning);
        }
    }

    /// Fills a table with rows of blank values.
    pub fn fill_table(&mut self, table: Table, rows: Value) -> Result<(), Halt> {
        let size = rows * self.widths[table as usize] as Value;
        if size > limits::STATE_VALUES {
            return Err(self.fail(Fault::StateSize));
        }
        self.spend(size as u64 / 8)?;
        let blanks = self
            .game
            .columns(table)
            .iter()
            .map(|variable| self.game.fixed_start(variable).unwrap_or(variable.of.blank()));
        self.tables[table as usize] = blanks.cycle().take(size as usize).collect();
        Ok(())
    }

    pub fn seat_players(&mut self, count: Value) -> Result<(), Halt> {
        self.player_count = self.within("the number of players", count, 1, limits::PLAYERS)?;
        // Row 0 is unused, so that a seat is its own row.
        self.fill_table(Table::Players, count + 1)?;
        self.fill_table(Table::Pairs, (count + 1) * (count + 1))?;
        (1..=count).for_each(|seat| *self.cell_mut(Table::Players, seat, Column::ALIVE) = 1);
        self.lists[ListId::PLAYERS] = (1..=count).collect();
        self.lists[ListId::LIVING] = (1..=count).collect();
        Ok(())
    }

    pub fn player_at(&mut self, seat: Value) -> Result<Value, Halt> {
        if (1..=self.player_count).contains(&seat) { Ok(seat) } else { Err(self.fail(Fault::NoSeat(seat))) }
    }

    pub fn pair_row(&self, holder: Value, other: Value) -> Value {
        if holder == NONE || other == NONE { NONE } else { holder * (self.player_count + 1) + other }
    }

    /// The nearest living player in one direction round the table; the player themself if there is no other.
    pub fn neighbour(&mut self, player: Value, direction: Value) -> Result<Value, Halt> {
        let mut seat = player;
        loop {
            self.spend(1)?;
            seat = (seat - 1 + direction).rem_euclid(self.player_count) + 1;
            if seat == player || self.is_alive(seat) {
                return Ok(seat);
            }
        }
    }

    /// Whether the player was still in.
    pub fn put_out(&mut self, player: Value) -> Result<bool, Halt> {
        let living = &mut self.lists[ListId::LIVING];
        let Ok(index) = living.binary_search(&player) else { return Ok(false) };
        living.remove(index);
        self.eliminations += 1;
        let moved = index.min(living.len() - index);
        *self.cell_mut(Table::Players, player, Column::ALIVE) = 0;
        self.spend(moved as u64 / 64).map(|()| true)
    }
}
