//! The state, with a record of what is read and written.
//!
//! A stored state has only the parts that are known to be live there. The others are stale until they are written, and
//! reading one shows that it was live after all. So no result rests on a guess about what matters.

use std::collections::BTreeSet;

use super::model::{Model, Part};
use crate::lang::ir::Value;
use crate::vm::runtime::{List, Machine, State};

const CONSTANT: u64 = u64::MAX;

/// A stale part was read, or a list that was taken to be constant has changed.
#[derive(Clone, Copy, Debug)]
pub struct Missed;

pub struct Memory {
    pub machine: Machine,
    first_list: Part,
    /// By part: the last time at which it was known to be right.
    times: Vec<u64>,
    now: u64,
    /// Every part is right, as in a game that is played from its start. Misses are then only noted.
    pub is_whole: bool,
    /// The stale parts that were read, each with its time.
    pub missed: Vec<(Part, u64)>,
    /// The lists that were taken to be constant, and were changed.
    pub changed_lists: Vec<Part>,
    /// All parts that have ever been written, and the same by part.
    pub written: Vec<Part>,
    is_written: Vec<bool>,
    /// Those of them that may have been left changed at a handover.
    pub handed_over: BTreeSet<Part>,
}

impl Memory {
    pub fn new(model: &Model, changing: &[bool]) -> Self {
        Self {
            machine: model.base.clone(),
            first_list: model.first_list(),
            times: changing.iter().map(|changes| if *changes { 0 } else { CONSTANT }).collect(),
            now: 1,
            is_whole: false,
            missed: Vec::new(),
            changed_lists: Vec::new(),
            written: Vec::new(),
            is_written: vec![false; changing.len()],
            handed_over: BTreeSet::new(),
        }
    }

    /// Every part that can change becomes stale. Gives the new time.
    #[inline]
    pub fn move_on(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    #[inline]
    pub fn is_right(&self, part: Part) -> bool {
        self.is_whole || self.times[part as usize] >= self.now
    }

    #[inline]
    pub fn make_right(&mut self, part: Part) {
        self.times[part as usize] = self.now;
    }

    #[inline(always)]
    pub fn touch(&mut self, part: Part) -> Result<(), Missed> {
        if self.times[part as usize] < self.now { self.miss(part) } else { Ok(()) }
    }

    #[cold]
    fn miss(&mut self, part: Part) -> Result<(), Missed> {
        self.missed.push((part, std::mem::replace(&mut self.times[part as usize], self.now)));
        if self.is_whole { Ok(()) } else { Err(Missed) }
    }

    #[inline(always)]
    pub fn get(&mut self, address: Part) -> Result<Value, Missed> {
        self.touch(address)?;
        Ok(self.machine.state.values[address as usize])
    }

    #[inline(always)]
    pub fn set(&mut self, address: Part, value: Value) {
        (self.machine.state.values[address as usize], self.times[address as usize]) = (value, self.now);
        self.note_written(address);
    }

    #[inline(always)]
    fn note_written(&mut self, part: Part) {
        if !self.is_written[part as usize] {
            self.is_written[part as usize] = true;
            self.written.push(part);
        }
    }

    /// Notes each written part that is not known to be as it is in `start`.
    pub fn hand_over(&mut self, start: &State) {
        for part in &self.written {
            let is_same = match part.checked_sub(self.first_list) {
                Some(list) => self.machine.state.list(list.into()) == start.list(list.into()),
                None => self.machine.state.values[*part as usize] == start.values[*part as usize],
            };
            if !(is_same && self.is_right(*part)) {
                self.handed_over.insert(*part);
            }
        }
    }

    #[inline(always)]
    pub fn list(&mut self, handle: Value) -> Result<&List, Missed> {
        self.touch(self.first_list + handle as Part)?;
        Ok(&self.machine.state.lists[handle as usize])
    }

    #[inline(always)]
    pub fn list_to_change(&mut self, handle: Value) -> Result<&mut List, Missed> {
        self.touch(self.first_list + handle as Part)?;
        self.list_to_replace(handle)
    }

    #[inline(always)]
    pub fn list_to_replace(&mut self, handle: Value) -> Result<&mut List, Missed> {
        let part = self.first_list + handle as Part;
        self.note_written(part);
        if std::mem::replace(&mut self.times[part as usize], self.now) == CONSTANT {
            self.changed_lists.push(part);
            if !self.is_whole {
                return Err(Missed);
            }
        }
        Ok(&mut self.machine.state.lists[handle as usize])
    }

    /// Puts one value in place of another, in every list that can change.
    pub fn replace_in_lists(&mut self, old: Value, new: Value) {
        let (state, times) = (&mut self.machine.state, &self.times[self.first_list as usize..]);
        let changing = state.lists.iter_mut().zip(times).filter(|(_, time)| **time != CONSTANT).map(|(list, _)| list);
        for list in changing.chain(&mut state.saved_lists) {
            list.items_mut().iter_mut().filter(|item| **item == old).for_each(|item| *item = new);
        }
    }
}
