//! A copy of the state, from which games can start again and again.

use std::collections::{HashSet, VecDeque};

use super::Machine;
use super::dice::Die;
use crate::ir::{ListId, Slot, Table, Value};

pub struct Snapshot {
    slots: Vec<Value>,
    tables: [Vec<Value>; 3],
    living: VecDeque<Value>,
    first_state_list: Option<usize>,
    list_count: usize,
    state_lists: Vec<VecDeque<Value>>,
    dice: Vec<Die>,
    given: HashSet<(Option<Table>, usize)>,
    steps_left: u64,
    /// No rule can change a square from here on, so the squares need no copying.
    pub squares_are_fixed: bool,
}

impl Machine {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            slots: self.slots[..Slot::global(self.game.globals.len()).index()].to_vec(),
            tables: self.tables.clone(),
            living: self.lists[ListId::LIVING].clone(),
            first_state_list: self.first_state_list,
            list_count: self.lists.len(),
            state_lists: self.lists[self.first_state_list.unwrap_or(self.lists.len())..].to_vec(),
            dice: self.dice.clone(),
            given: self.given.clone(),
            steps_left: self.steps_left,
            squares_are_fixed: false,
        }
    }

    /// The snapshot must be of this machine, or of the one that it was cloned from.
    /// Chance, statistics, the output and the trace are left as they are.
    pub fn restore(&mut self, from: &Snapshot) {
        self.slots[..from.slots.len()].copy_from_slice(&from.slots);
        for (index, (table, saved)) in self.tables.iter_mut().zip(&from.tables).enumerate() {
            if !(table.is_empty() && saved.is_empty() || from.squares_are_fixed && index == Table::Squares as usize) {
                table.clone_from(saved);
            }
        }
        if self.lists[ListId::LIVING].len() != from.living.len() {
            self.lists[ListId::LIVING].clone_from(&from.living);
        }
        self.lists[ListId::WINNERS].clear();
        self.lists.truncate(from.list_count);
        self.lists[from.list_count - from.state_lists.len()..].clone_from_slice(&from.state_lists);
        self.first_state_list = from.first_state_list;
        self.dice.copy_from_slice(&from.dice);
        if !(self.given.is_empty() && from.given.is_empty()) {
            self.given.clone_from(&from.given);
        }
        self.steps_left = from.steps_left;
        (self.ending, self.fault, self.blamed) = (None, None, None);
    }
}
