//! Numbers in as few bytes as they need, and a table of the keys that are made of them.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use crate::lang::ir::Value;

#[inline(always)]
pub fn write(key: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        key.push(number as u8 | 0x80);
        number >>= 7;
    }
    key.push(number as u8);
}

#[inline(always)]
pub fn write_signed(key: &mut Vec<u8>, value: Value) {
    write(key, ((value << 1) ^ (value >> 63)) as u64);
}

pub struct Reader<'k>(pub &'k [u8]);

impl Reader<'_> {
    #[inline(always)]
    pub fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        while let Some(byte) = self.0.split_off_first() {
            number |= u64::from(byte & 0x7f) << shift;
            if *byte < 0x80 {
                break;
            }
            shift += 7;
        }
        number
    }

    #[inline(always)]
    pub fn signed(&mut self) -> Value {
        let number = self.number();
        (number >> 1) as Value ^ -((number & 1) as Value)
    }
}

#[inline]
pub fn hash(key: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(key);
    hasher.finish()
}

/// Grows by a quarter at a time, because doubling the largest tables could pass a cap on memory.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    if items.capacity() - items.len() < more {
        items.reserve_exact(more.max(items.len() / 4).max(64));
    }
}

/// Keys, end to end, numbered in the order in which they came.
#[derive(Default)]
pub struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each key's number, with half of its hash, so that the table grows without reading a key.
    table: HashTable<(u32, u32)>,
}

#[inline]
fn spread(half: u32) -> u64 {
    u64::from(half).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Keys {
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The bytes of the keys themselves.
    #[inline]
    pub fn used(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u8] {
        let start = if number == 0 { 0 } else { self.ends[number as usize - 1] };
        &self.bytes[start..self.ends[number as usize]]
    }

    #[inline]
    pub fn find(&self, key: &[u8], hash: u64) -> Option<u32> {
        let half = hash as u32;
        self.table.find(spread(half), |entry| entry.1 == half && self.get(entry.0) == key).map(|entry| entry.0)
    }

    /// Gives its number, which is the last if the key is new.
    #[inline]
    pub fn add(&mut self, key: &[u8], hash: u64) -> u32 {
        self.find(key, hash).unwrap_or_else(|| {
            let number = self.len() as u32;
            make_room(&mut self.bytes, key.len());
            make_room(&mut self.ends, 1);
            self.bytes.extend_from_slice(key);
            self.ends.push(self.bytes.len());
            self.table.insert_unique(spread(hash as u32), (number, hash as u32), |entry| spread(entry.1));
            number
        })
    }

    pub fn truncate(&mut self, length: usize) {
        if length == 0 {
            // Clearing takes as long as the table has ever been large.
            if self.table.capacity() > 16 * self.len() + 64 {
                self.table = HashTable::new();
            }
            self.table.clear();
        } else {
            for number in length as u32..self.len() as u32 {
                let half = hash(self.get(number)) as u32;
                if let Ok(entry) = self.table.find_entry(spread(half), |entry| entry.0 == number) {
                    entry.remove();
                }
            }
        }
        self.ends.truncate(length);
        self.bytes.truncate(self.ends.last().copied().unwrap_or(0));
    }

    pub fn size(&self) -> usize {
        self.bytes.capacity() + self.ends.capacity() * size_of::<usize>() + self.table.allocation_size()
    }
}
