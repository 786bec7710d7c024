//! What holds of the state throughout every game that begins from one start.
//!
//! At first everything is taken to keep its starting value. Each store that can be reached widens that, until no store
//! says anything new. What is left holds by induction, whatever the types of the rule file say.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Fitted;
use super::range::Range;
use crate::lang::ir::{Table, Type, Value};
use crate::vm::flat::{Cell, Constants, FunctionId, Place, Program};
use crate::vm::runtime::{Changing, State};

/// A longer column or list is not copied into a table of constants.
const LONGEST_TABLE: usize = 1 << 16;
/// More lists than this are not looked at one by one.
const MOST_HANDLES: Value = 256;
/// Restoring two parts this close together is faster as one.
const SMALL_GAP: usize = 32;
/// Where each round changes just one more thing, the rest is given up after this many.
const MOST_ROUNDS: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Subject {
    Place(Place),
    List(usize),
}

#[derive(Clone, Default)]
pub struct Contents {
    /// `None` for a list that never has an item.
    pub range: Option<Range>,
    pub is_changed: bool,
    table: Option<Arc<Constants>>,
    /// The functions that were simplified on the strength of this.
    readers: Vec<FunctionId>,
}

pub struct Assumptions<'a> {
    program: &'a Program,
    start: Option<&'a State>,
    contents: HashMap<Subject, Contents>,
    /// A list whose handle could be any has been changed.
    are_all_lists_changed: bool,
    is_given_up: bool,
    rounds: u32,
    /// The function being simplified, while stores still widen what is assumed.
    reader: Option<FunctionId>,
    outdated: HashSet<FunctionId>,
    readers: HashSet<FunctionId>,
}

impl<'a> Assumptions<'a> {
    pub fn new(program: &'a Program, start: Option<&'a State>) -> Self {
        Self {
            program,
            start,
            contents: HashMap::new(),
            are_all_lists_changed: false,
            is_given_up: false,
            rounds: 0,
            reader: None,
            outdated: HashSet::new(),
            readers: HashSet::new(),
        }
    }

    /// Whether no function needs another look. Each call starts a round.
    pub fn are_settled(&mut self) -> bool {
        self.rounds += 1;
        if self.rounds == MOST_ROUNDS {
            self.is_given_up = true;
            self.outdated.clone_from(&self.readers);
        }
        self.rounds > 1 && self.outdated.is_empty()
    }

    pub fn have_changed_for(&self, function: FunctionId) -> bool {
        self.outdated.contains(&function)
    }

    pub fn consulted_by(&mut self, function: FunctionId, work: impl FnOnce(&mut Self)) {
        self.outdated.remove(&function);
        self.readers.insert(function);
        self.reader = Some(function);
        work(self);
        self.reader = None;
    }

    /// A function that nothing calls needs no other look for now.
    pub fn take_outdated_except(&mut self, live: &[FunctionId]) -> Vec<FunctionId> {
        let live: HashSet<&FunctionId> = live.iter().collect();
        self.outdated.extract_if(|function| !live.contains(function)).collect()
    }

    pub fn first_spare_counter(&self) -> Value {
        self.program.game.counted() as Value
    }

    pub fn rows(&self, table: Table) -> Option<Value> {
        Some(self.start?.shapes[table as usize].rows as Value)
    }

    pub fn counters(&self) -> Value {
        self.program.option_layout.first_landing() as Value + self.rows(Table::Squares).unwrap_or(0)
    }

    fn starting_values(&self, subject: Subject) -> Option<&'a [Value]> {
        let start = self.start?;
        match subject {
            Subject::Place(Place::Cell(cell)) => Some(std::slice::from_ref(&start.values[cell])),
            Subject::Place(Place::Column(table, column)) => {
                Some(&start.values[start.shapes[table as usize].column(column)])
            }
            Subject::List(_) if self.are_all_lists_changed => None,
            Subject::List(handle) => Some(start.lists.get(handle)?.items()),
        }
    }

    /// `None` if nothing is known.
    fn contents(&mut self, subject: Subject) -> Option<&mut Contents> {
        let values = if self.is_given_up { return None } else { self.starting_values(subject)? };
        Some(
            self.contents
                .entry(subject)
                .or_insert_with(|| Contents { range: Range::of(values), ..Contents::default() }),
        )
    }

    fn consult(&mut self, subject: Subject) -> Option<&mut Contents> {
        let reader = self.reader;
        let contents = self.contents(subject)?;
        contents.readers.extend(reader.filter(|reader| contents.readers.last() != Some(reader)));
        Some(contents)
    }

    fn constants(&mut self, subject: Subject) -> Option<Arc<Constants>> {
        let values = self.starting_values(subject).filter(|values| values.len() <= LONGEST_TABLE)?;
        let contents = self.consult(subject).filter(|contents| !contents.is_changed)?;
        Some(contents.table.get_or_insert_with(|| Constants::new(values.iter().copied(), 0)).clone())
    }

    pub fn range_of(&mut self, place: Place) -> Range {
        self.consult(Subject::Place(place)).and_then(|contents| contents.range).unwrap_or(Range::ALL)
    }

    /// By row, if it never changes.
    pub fn column(&mut self, place: Place) -> Option<Arc<Constants>> {
        self.constants(Subject::Place(place))
    }

    /// Its items, if it never changes.
    pub fn list(&mut self, handle: Value) -> Option<Arc<Constants>> {
        self.constants(Subject::List(handle as usize))
    }

    pub fn range_of_items(&mut self, handles: Range) -> Range {
        let Some(handles) = few(handles) else { return Range::ALL };
        let ranges = handles
            .map(|handle| self.consult(Subject::List(handle)).map_or(Some(Range::ALL), |contents| contents.range));
        // Where there is never an item, any range is true.
        ranges.flatten().reduce(Range::union).unwrap_or(Range::only(0))
    }

    pub fn note_store(&mut self, place: Place, stored: Range) {
        let is_number = match place {
            Place::Column(table, column) => self.program.game.columns(table)[column].of == Type::Int,
            Place::Cell(cell) => cell
                .slot()
                .and_then(|slot| self.program.game.variable(&crate::lang::ir::Place::Slot(slot)))
                .is_none_or(|variable| variable.of == Type::Int),
        };
        let is_same = |contents: &Contents| stored.constant().is_some() && contents.range == Some(stored);
        if self.reader.is_some() && !self.contents(Subject::Place(place)).is_none_or(|contents| is_same(contents)) {
            self.widen(Subject::Place(place), Some(stored), is_number);
        }
    }

    /// `added` are the items that are put in, if any.
    pub fn note_list_change(&mut self, handles: Range, added: Option<Range>) {
        match few(handles) {
            _ if self.reader.is_none() || self.are_all_lists_changed => {}
            Some(handles) => handles.for_each(|handle| self.widen(Subject::List(handle), added, false)),
            None => {
                self.are_all_lists_changed = true;
                self.outdated.clone_from(&self.readers);
            }
        }
    }

    /// A range grows in a few large steps, to the ends that seats and squares have, so that it settles soon.
    fn widen(&mut self, subject: Subject, added: Option<Range>, is_number: bool) {
        let ends =
            self.start.map(|start| [1, start.player_count(), start.last_square(), crate::limits::KINDS as Value]);
        let Some(contents) = self.contents(subject) else { return };
        let before = (contents.range, contents.is_changed);
        contents.is_changed = true;
        if let Some(added) = added.filter(|added| !contents.range.is_some_and(|range| added.is_within(range))) {
            let needed = contents.range.map_or(added, |range| range.union(added));
            let highs = ends.into_iter().flatten().filter(|high| !is_number && *high >= needed.high);
            let low = [1, 0, -1].into_iter().find(|low| *low <= needed.low);
            contents.range = Some(Range::new(low.unwrap_or(Value::MIN), highs.min().unwrap_or(Value::MAX)));
        }
        if before != (contents.range, contents.is_changed) {
            let readers = std::mem::take(&mut contents.readers);
            self.outdated.extend(readers);
        }
    }

    pub fn fitted(&self) -> Option<Fitted> {
        let (start, game) = (self.start?, &self.program.game);
        let is_changed =
            |subject| self.is_given_up || self.contents.get(&subject).is_some_and(|contents| contents.is_changed);
        let mut columns = Vec::new();
        for table in Table::ALL {
            let changed = (0..game.columns(table).len())
                .map(Into::into)
                .filter(|column| is_changed(Subject::Place(Place::Column(table, *column))));
            columns.extend(changed.map(|column| start.shapes[table as usize].column(column)));
        }
        columns.sort_by_key(|column| column.start);
        // The output sets cells too, so all of those are put back.
        let cells = 0..Cell::count(game);
        let mut values = vec![cells];
        for column in columns {
            match values.last_mut().filter(|last| column.start <= last.end + SMALL_GAP) {
                Some(last) => last.end = column.end,
                None => values.push(column),
            }
        }
        let is_pile = |list: &usize| self.program.piles.contains(&(*list).into());
        let mut lists = start.lasting_parts(self.program).lists;
        lists.retain(|list| self.are_all_lists_changed || is_changed(Subject::List(*list)) || is_pile(list));
        Some(Fitted { shapes: start.shapes, lists: start.lists.len(), changing: Changing { values, lists } })
    }
}

fn few(handles: Range) -> Option<std::ops::RangeInclusive<usize>> {
    (handles.low >= 0 && handles.high - handles.low < MOST_HANDLES)
        .then_some(handles.low as usize..=handles.high as usize)
}
