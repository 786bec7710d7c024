//! A list that is cheap to change at both ends, and that native code can read and change in place.

use std::hash::{Hash, Hasher};

use crate::lang::ir::Value;

/// The items are the first `length` of the buffer's last `room` values.
/// Native code relies on the first four fields, and keeps them true as the methods here do.
#[derive(Debug, Default)]
#[repr(C)]
pub struct List {
    /// The address of the first item.
    first: usize,
    length: usize,
    room: usize,
    /// The length of the buffer.
    size: usize,
    buffer: Vec<Value>,
}

impl List {
    #[cfg(feature = "jit")]
    pub const OFFSETS: [usize; 4] = {
        use std::mem::offset_of;
        [offset_of!(Self, first), offset_of!(Self, length), offset_of!(Self, room), offset_of!(Self, size)]
    };

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    fn start(&self) -> usize {
        self.buffer.len() - self.room
    }

    #[inline]
    pub fn items(&self) -> &[Value] {
        &self.buffer[self.start()..][..self.length]
    }

    #[inline]
    pub fn items_mut(&mut self) -> &mut [Value] {
        let start = self.start();
        &mut self.buffer[start..][..self.length]
    }

    #[inline]
    pub fn get(&self, index: Value) -> Option<Value> {
        ((index as usize) < self.length).then(|| self.buffer[self.start() + index as usize])
    }

    #[inline]
    pub fn push(&mut self, item: Value) {
        if self.length == self.room {
            self.make_room();
        }
        let end = self.start() + self.length;
        self.buffer[end] = item;
        self.length += 1;
    }

    pub fn extend(&mut self, items: &[Value]) {
        if self.room < self.length + items.len() {
            let start = self.start();
            self.buffer.copy_within(start..start + self.length, 0);
            self.buffer.resize(self.buffer.len().max(2 * self.length + items.len()), 0);
            self.start_at_buffer();
        }
        let end = self.start() + self.length;
        self.buffer[end..][..items.len()].copy_from_slice(items);
        self.length += items.len();
    }

    /// For at least one more item.
    #[cold]
    pub fn make_room(&mut self) {
        let start = self.start();
        self.buffer.copy_within(start..start + self.length, 0);
        if 2 * self.length >= self.buffer.len() {
            let size = (2 * self.length).max(8);
            self.buffer.reserve_exact(size.saturating_sub(self.buffer.len()));
            self.buffer.resize(size.max(self.buffer.len()), 0);
        }
        self.start_at_buffer();
    }

    /// Gives it this length, for the caller to set every item.
    #[inline]
    pub fn refill(&mut self, length: usize) -> &mut [Value] {
        if self.buffer.len() < length {
            self.buffer.resize(length, 0);
        }
        self.start_at_buffer();
        self.length = length;
        &mut self.buffer[..length]
    }

    fn start_at_buffer(&mut self) {
        (self.first, self.size) = (self.buffer.as_mut_ptr().expose_provenance(), self.buffer.len());
        self.room = self.size;
    }

    pub fn last_to_front(&mut self) {
        let Some(&last) = self.items().last() else { return };
        if self.start() == 0 {
            self.make_room_in_front();
        }
        (self.first, self.room) = (self.first - size_of::<Value>(), self.room + 1);
        self.items_mut()[0] = last;
    }

    /// It leaves room behind too, so that changes at both ends in turn do not move the items each time.
    #[cold]
    fn make_room_in_front(&mut self) {
        let (length, behind) = (self.length, self.length / 2 + 32);
        self.buffer.resize(self.buffer.len().max(length + 4 * behind), 0);
        let start = self.buffer.len() - behind - length;
        self.buffer.copy_within(..length, start);
        self.start_at_buffer();
        (self.first, self.room) = (self.first + start * size_of::<Value>(), self.room - start);
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    #[inline]
    pub fn take_first(&mut self) -> Option<Value> {
        let item = self.get(0)?;
        (self.first, self.length, self.room) = (self.first + size_of::<Value>(), self.length - 1, self.room - 1);
        Some(item)
    }

    /// Closes the gap from the nearer end, and returns how many items that moved.
    pub fn remove(&mut self, index: usize) -> usize {
        let behind = self.length - 1 - index;
        if index < behind {
            self.items_mut().copy_within(..index, 1);
            self.take_first();
        } else {
            self.items_mut().copy_within(index + 1.., index);
            self.length -= 1;
        }
        index.min(behind)
    }
}

impl From<Vec<Value>> for List {
    fn from(buffer: Vec<Value>) -> Self {
        let mut list = Self { length: buffer.len(), buffer, ..Self::default() };
        list.start_at_buffer();
        list
    }
}

impl Clone for List {
    fn clone(&self) -> Self {
        self.items().to_vec().into()
    }

    #[inline]
    fn clone_from(&mut self, other: &Self) {
        if other.length == 0 {
            self.length = 0;
        } else {
            self.refill(other.length).copy_from_slice(other.items());
        }
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items() == other.items()
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.items().hash(hasher);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vm::runtime::Chance;

    #[test]
    fn changes_at_both_ends_give_what_a_plain_vector_does() {
        let (mut list, mut plain, mut chance) = (List::from(Vec::new()), Vec::new(), Chance::new(1, 1));
        for item in 0..5_000 {
            match chance.below(40) {
                0 => {
                    list.clone_from(&List::default());
                    plain.clear();
                }
                1 => {
                    list.extend(&[item; 30]);
                    plain.extend([item; 30]);
                }
                2..20 => {
                    list.push(item);
                    plain.push(item);
                }
                _ if plain.is_empty() => {}
                20..26 => assert_eq!(list.take_first(), Some(plain.remove(0))),
                _ => {
                    list.last_to_front();
                    plain.rotate_right(1);
                }
            }
            assert_eq!(list.items(), plain);
            assert_eq!((list.first, list.size), (list.items().as_ptr().addr(), list.buffer.len()));
        }
    }
}
