//! A list that is cheap to take from at its front, and that native code can read and change in place.

use std::hash::{Hash, Hasher};

use crate::lang::ir::Value;

/// The items are the first `length` of the buffer's last `room` values.
/// Native code relies on the first three fields, and keeps them true as the methods here do.
#[derive(Debug, Default)]
#[repr(C)]
pub struct List {
    /// The address of the first item.
    first: usize,
    length: usize,
    room: usize,
    buffer: Vec<Value>,
}

impl List {
    #[cfg(feature = "jit")]
    pub const OFFSETS: [usize; 3] =
        [std::mem::offset_of!(Self, first), std::mem::offset_of!(Self, length), std::mem::offset_of!(Self, room)];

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
        (self.first, self.room) = (self.buffer.as_mut_ptr().expose_provenance(), self.buffer.len());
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
        let items = self.refill(other.length);
        if other.length > 0 {
            items.copy_from_slice(other.items());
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
