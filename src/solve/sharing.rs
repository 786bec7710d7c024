//! Finds the points inside a turn whose states come up from many stored states, and so are better stored themselves.

use std::collections::{BTreeMap, HashSet};

use super::layouts::PointId;

/// One inner state in this many is looked at, by its hash.
pub const SAMPLED: u64 = 64;
const MOST_SAMPLES: usize = 1 << 20;
/// A point is stored once its sampled states have come up again this often in all, and this often each.
const REPEATS: usize = 256;
const REPEATS_EACH: usize = 3;

#[derive(Default)]
pub struct Sharing {
    seen: HashSet<u64>,
    /// How many samples were new, and how many were not.
    counts: BTreeMap<PointId, (usize, usize)>,
}

impl Sharing {
    pub fn note(&mut self, point: PointId, hash: u64) {
        if self.seen.len() < MOST_SAMPLES {
            let (new, repeats) = self.counts.entry(point).or_default();
            *(if self.seen.insert(hash) { new } else { repeats }) += 1;
        }
    }

    pub fn take_shared(&mut self) -> Vec<PointId> {
        let shared = self.counts.extract_if(.., |_, (new, repeats)| *repeats >= REPEATS.max(REPEATS_EACH * *new));
        shared.map(|(point, _)| point).collect()
    }
}
