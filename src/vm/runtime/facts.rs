//! What a game has drawn and told, by value. It leaves no mark on the state, and a saved game is checked against it.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::vm::flat::Blank;

/// A CRC-32 of texts. Saved games hold these, so it must stay the same in every version and on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest(pub u32);

impl Digest {
    pub fn add(&mut self, value: impl Display) {
        let mut crc = crc32fast::Hasher::new_with_initial(self.0);
        crc.update(format!("{value}\n").as_bytes());
        self.0 = crc.finalize();
    }
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub draws: Digest,
    /// All the values that have filled each blank of a line.
    pub told: BTreeMap<Blank, Digest>,
}
