//! A game as the solver runs it. Only its meter changes, so all threads share one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::code::{Code, Listing, Position};
use super::slice::{Criterion, function_of, places_read, reached, slice};
use super::work::Meter;
use crate::lang::ir::{self, Faces, ListId, Policy, Value};
use crate::vm::flat::{Cell, DieCell, Function, FunctionId, Op, Operand, Place, Routine};
use crate::vm::passes::{Answers, Optimised, optimise};
use crate::vm::runtime::{Audience, Executable, Machine};

/// One value of the state, by its address, or after those a whole list.
pub type Part = u32;

/// Who sees a part of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    /// It is no variable of the rule file.
    Unnamed,
    Everyone,
    Only(Value),
    Nobody,
}

pub struct Model {
    pub executable: Arc<Executable>,
    pub criterion: Criterion,
    pub listing: Listing,
    pub main: FunctionId,
    pub end: Option<FunctionId>,
    pub out_of_dice: Option<FunctionId>,
    /// What never changes is read from here.
    pub base: Machine,
    /// By part: some code is known to write it. More lists are found in play.
    pub changing: Vec<bool>,
    /// The places that can affect the future.
    pub needed: HashSet<Place>,
    /// By part.
    pub sights: Vec<Sight>,
    /// The variable and the row that each named part belongs to.
    pub homes: HashMap<Part, (Place, usize)>,
    /// The lists that are state, in order.
    pub state_lists: Vec<Part>,
    /// What each function that a routine runs may read.
    pub read_by: HashMap<FunctionId, Vec<Part>>,
    /// The rest of each deck, and for each of its cards the first that has the same face.
    pub decks: Vec<(Part, Vec<Value>)>,
    pub meter: Meter,
}

impl Model {
    /// `stages` are those that `base` has still to play. An improved model is right only for games from there.
    pub fn new(
        executable: &Arc<Executable>,
        base: &Machine,
        stages: &[FunctionId],
        criterion: Criterion,
        improves: bool,
    ) -> Self {
        let sliced = slice(&executable.program, stages, &base.state, &criterion);
        let (program, main) = (&sliced.program, [sliced.main]);
        let spent = program.when_a_script_ends().copied();
        let calls = [&main, program.end.as_slice(), spent.as_slice()];
        let optimised =
            if improves { optimise(program, &calls, Some(&base.state), Audience::Nobody, Answers::Open) } else { None };
        let (functions, main, end, out_of_dice) = match optimised {
            Some(Optimised { functions, entries, .. }) => {
                (functions, entries[0], Some(entries[1]), spent.map(|_| entries[2]))
            }
            None => (program.functions.clone(), sliced.main, program.end, spent),
        };
        let entries = Vec::from_iter([main].into_iter().chain(end).chain(out_of_dice));
        let parts = base.state.values.len() + base.state.lists.len();
        let mut model = Self {
            executable: executable.clone(),
            criterion,
            listing: Listing::new(&functions, &entries, base.state.shapes),
            main,
            end,
            out_of_dice,
            base: base.copy_for(Audience::Nobody),
            changing: vec![false; parts],
            needed: sliced.needed,
            sights: vec![Sight::Unnamed; parts],
            homes: HashMap::new(),
            state_lists: Vec::new(),
            read_by: HashMap::new(),
            decks: Vec::new(),
            meter: Meter::default(),
        };
        model.name_parts();
        let instructions =
            || reached(&functions, entries.clone()).into_iter().flat_map(|id| functions[id].instructions());
        let written: HashSet<Place> = instructions().filter_map(|instruction| instruction.op.place_written()).collect();
        written.into_iter().flat_map(|place| base.state.addresses(place)).for_each(|at| model.changing[at] = true);
        instructions().for_each(|instruction| model.note_lists(&instruction.op, &instruction.arguments));
        model.find_decks();
        model
    }

    #[inline]
    pub fn first_list(&self) -> Part {
        self.base.state.values.len() as Part
    }

    #[inline]
    pub fn list_part(&self, handle: Value) -> Part {
        self.first_list() + handle as Part
    }

    pub fn is_best(&self, seat: Value) -> bool {
        self.criterion.policies.get(seat as usize) == Some(&Policy::Outside)
    }

    pub fn start(&self) -> Position {
        self.listing.entries[self.main].position
    }

    /// Where `main` calls this stage, or the round. The model must not be improved.
    pub fn call_of(&self, function: FunctionId) -> Option<Position> {
        let is_call =
            |at: &Position| matches!(self.listing.codes[*at as usize], Code::Call(_, id, _) if id == function);
        let of_main = self.listing.stops.iter().filter(|((id, _), _)| *id == self.main);
        of_main.flat_map(|(_, stops)| stops).copied().find(is_call)
    }

    fn name_parts(&mut self) {
        let (game, state) = (&self.base.game, &self.base.state);
        let (first_list, width) = (self.first_list(), state.player_count() as usize + 1);
        for (place, variable) in Place::all(game) {
            for (row, address) in state.addresses(place).enumerate() {
                let (is_own, is_list) = (variable.is_secret, variable.of.is_compound());
                let sight = match place {
                    _ if variable.seen_by.is_some() || variable.hides_order => Sight::Nobody,
                    Place::Column(ir::Table::Players, _) if is_own => Sight::Only(row as Value),
                    Place::Column(ir::Table::Pairs, _) if is_own => Sight::Only((row / width) as Value),
                    _ if is_own => Sight::Nobody,
                    _ => Sight::Everyone,
                };
                let has_room = is_list && state.values[address] >= state.first_state_list as Value;
                let part = if has_room { first_list + state.values[address] as Part } else { address as Part };
                // A row that stands for nothing shares the list of a real one, which comes later.
                self.sights[part as usize] = sight;
                self.homes.insert(part, (place, row));
            }
        }
        for die in 0..game.dice.len() {
            self.sights[Cell::of_die(game, die.into(), DieCell::Peeked)] = Sight::Nobody;
        }
        self.state_lists = (state.first_state_list..state.lists.len()).map(|list| first_list + list as Part).collect();
        // Whether players are independent must not rest on what has been seen to change so far.
        if self.criterion.marks_handovers {
            self.state_lists.iter().for_each(|list| self.changing[*list as usize] = true);
        }
    }

    fn note_lists(&mut self, op: &Op, arguments: &[Operand]) {
        let first = arguments.first().and_then(|list| list.constant());
        let changed: Vec<Value> = match op {
            Op::SetItem | Op::Push | Op::Truncate | Op::TakeFirst => first.into_iter().collect(),
            Op::Routine(routine) => {
                if let Some(function) = function_of(routine) {
                    self.read_by.insert(function, self.parts_read(function));
                }
                match &**routine {
                    Routine::SaveLists(lists) => lists.iter().map(|list| list.handle()).collect(),
                    routine if routine.changes_its_list() => first.into_iter().collect(),
                    _ => Vec::new(),
                }
            }
            _ => return,
        };
        for list in changed.into_iter().map(|list| self.list_part(list)).collect::<Vec<_>>() {
            self.changing[list as usize] = true;
        }
    }

    fn parts_read(&self, function: FunctionId) -> Vec<Part> {
        let places = places_read(&self.executable.program, function);
        let values = places.iter().flat_map(|place| self.base.state.addresses(*place)).map(|at| at as Part);
        let is_read = |list: &&Part| self.homes.get(list).is_some_and(|(place, _)| places.contains(place));
        let own = [ListId::LIVING, ListId::WINNERS].map(|list| self.list_part(list.handle()));
        values.chain(self.state_lists.iter().filter(is_read).copied()).chain(own).collect()
    }

    /// The names of the measures that read a part which has this name.
    pub fn measures_of(&self, name: &str) -> Vec<String> {
        let mut measures = BTreeSet::new();
        for instruction in self.executable.program.functions.iter().flat_map(Function::instructions) {
            if let Op::Routine(routine) = &instruction.op
                && let Routine::Measure(id, function) = &**routine
                && self.parts_read(*function).iter().any(|part| self.name(*part, false).as_deref() == Some(name))
            {
                measures.insert(self.base.game.measures[*id].name.clone());
            }
        }
        measures.into_iter().collect()
    }

    fn find_decks(&mut self) {
        let (game, state) = (&self.base.game, &self.base.state);
        let decks = game.dice.iter().enumerate().filter(|(_, die)| die.deck);
        for ((index, die), pile) in decks.zip(&self.executable.program.piles) {
            let faces = Cell::of_die(game, index.into(), DieCell::Lowest);
            let is_fixed = |faces| game.formulas[faces as ir::FormulaId].expr.constant().is_some();
            let has_faces = matches!(die.faces, Faces::List(list) if is_fixed(list));
            let mut firsts = HashMap::new();
            let faces = if has_faces { state.list(state.values[faces]) } else { &[] };
            let alike = (0..).zip(faces).map(|(card, face)| *firsts.entry(face).or_insert(card));
            self.decks.push((self.list_part(pile.handle()), alike.collect()));
        }
    }

    /// "player.cash", or with its row "players[2].cash". `None` for what no rule can name.
    pub fn name(&self, part: Part, with_row: bool) -> Option<String> {
        let game = &self.base.game;
        let Some(&(place, row)) = self.homes.get(&part) else {
            let mut decks = self.decks.iter().zip(game.dice.iter().filter(|die| die.deck));
            let own = [(Cell::of_slot(ir::Slot::ROUND).0, "round"), (Cell::of_slot(ir::Slot::TURNS).0, "turns")];
            let own = own.into_iter().find(|(own, _)| *own == part).map(|(_, name)| name.to_owned());
            return own
                .or_else(|| decks.find(|((pile, _), _)| *pile == part).map(|(_, die)| format!("dice.{}", die.name)));
        };
        let (name, width) = (&place.variable(game)?.name, self.base.state.player_count() as usize + 1);
        Some(match (place, with_row) {
            (Place::Cell(_), _) => format!("game.{name}"),
            (Place::Column(ir::Table::Players, _), true) => format!("players[{row}].{name}"),
            (Place::Column(ir::Table::Pairs, _), true) => format!("players[{}].{name}[{}]", row / width, row % width),
            (Place::Column(ir::Table::Players | ir::Table::Pairs, _), false) => format!("player.{name}"),
            (_, true) => format!("{name}[{row}]"),
            (Place::Column(ir::Table::Squares, _), false) => format!("square.{name}"),
            (Place::Column(ir::Table::Pieces, _), false) => format!("piece.{name}"),
        })
    }
}
