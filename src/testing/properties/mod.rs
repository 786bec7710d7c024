//! Seeded tests that need the crate's inside.

mod engines;
mod hidden;
mod mutations;
mod options;
mod pins;
mod secrecy;
mod solving;

use crate::vm::runtime::Chance;

fn choose<'a, T: ?Sized>(chance: &mut Chance, items: &[&'a T]) -> &'a T {
    items[chance.below(items.len() as u64) as usize]
}
