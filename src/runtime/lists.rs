//! Lists, which are held by handle, and checked arithmetic.

use std::collections::VecDeque;

use super::{Fault, Halt, Machine};
use crate::ir::{Arithmetic, Value};
use crate::limits;

impl Machine {
    #[inline(always)]
    pub fn calculate(&mut self, operation: Arithmetic, a: Value, b: Value) -> Result<Value, Halt> {
        operation.apply(a, b).ok_or_else(|| self.fail_arithmetic(operation, a, b))
    }

    #[cold]
    #[inline(never)]
    fn fail_arithmetic(&mut self, operation: Arithmetic, a: Value, b: Value) -> Halt {
        self.fail(Fault::Arithmetic(operation, a, b))
    }

    #[inline(always)]
    pub fn list(&self, handle: Value) -> &VecDeque<Value> {
        &self.lists[handle as usize]
    }

    #[inline(always)]
    pub fn list_mut(&mut self, handle: Value) -> &mut VecDeque<Value> {
        &mut self.lists[handle as usize]
    }

    pub fn new_list(&mut self, items: VecDeque<Value>) -> Value {
        self.lists.push(items);
        self.lists.len() as Value - 1
    }

    /// `position` counts from 1.
    pub fn item(&mut self, list: Value, position: Value) -> Result<Value, Halt> {
        let length = self.list(list).len();
        self.list(list)
            .get((position as usize).wrapping_sub(1))
            .copied()
            .ok_or_else(|| self.fail(Fault::NoItem { position, length }))
    }

    pub fn set_item(&mut self, list: Value, position: Value, item: Value) -> Result<Value, Halt> {
        self.item(list, position)?;
        self.list_mut(list)[position as usize - 1] = item;
        Ok(list)
    }

    pub fn random_item(&mut self, list: Value) -> Result<Value, Halt> {
        let index = self.chance.pick(self.list(list).len() as u64);
        self.item(list, index as Value + 1)
    }

    /// Pays for `count` more items.
    fn make_room(&mut self, list: Value, count: u64) -> Result<(), Halt> {
        if count > (limits::LIST_LENGTH.saturating_sub(self.list(list).len())) as u64 {
            return Err(self.fail(Fault::ListLength));
        }
        self.spend(count)
    }

    pub fn append(&mut self, list: Value, item: Value) -> Result<Value, Halt> {
        self.make_room(list, 1)?;
        self.list_mut(list).push_back(item);
        Ok(list)
    }

    pub fn extend(&mut self, list: Value, with: Value) -> Result<Value, Halt> {
        let count = self.list(with).len();
        self.make_room(list, count as u64)?;
        for index in 0..count {
            let item = self.list(with)[index];
            self.list_mut(list).push_back(item);
        }
        Ok(list)
    }

    pub fn replace(&mut self, list: Value, with: Value) -> Result<Value, Halt> {
        if list == with {
            return Ok(list);
        }
        self.list_mut(list).clear();
        self.extend(list, with)
    }

    pub fn fill_with_range(&mut self, list: Value, low: Value, high: Value) -> Result<Value, Halt> {
        self.list_mut(list).clear();
        self.make_room(list, if low > high { 0 } else { high.abs_diff(low).saturating_add(1) })?;
        self.list_mut(list).extend(low..=high);
        Ok(list)
    }

    pub fn find(&mut self, list: Value, item: Value) -> Result<Option<usize>, Halt> {
        let found = self.list(list).iter().position(|other| *other == item);
        self.spend(self.list(list).len() as u64 / 8).map(|()| found)
    }

    /// Takes out the first item that is equal to `item`, if there is one.
    pub fn remove(&mut self, list: Value, item: Value) -> Result<Value, Halt> {
        if let Some(index) = self.find(list, item)? {
            self.list_mut(list).remove(index);
        }
        Ok(list)
    }

    pub fn shuffle(&mut self, list: Value) -> Result<Value, Halt> {
        self.spend(self.list(list).len() as u64)?;
        self.chance.shuffle(self.lists[list as usize].make_contiguous());
        Ok(list)
    }

    pub fn take_one(&mut self, list: Value) -> Result<Value, Halt> {
        let first = self.item(list, 1)?;
        self.list_mut(list).pop_front();
        Ok(first)
    }

    pub fn take_many(&mut self, list: Value, count: Value, into: Value) -> Result<Value, Halt> {
        if count > 0 {
            self.item(list, count)?;
        }
        self.list_mut(into).clear();
        for _ in 0..count {
            let item = self.take_one(list)?;
            self.append(into, item)?;
        }
        Ok(into)
    }
}
