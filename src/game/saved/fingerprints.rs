//! What a saved game keeps of the game itself, to tell whether other rules still lead to it.
//!
//! All of it is made from values by name, and none from wording or layout. Saved games hold it, so what goes into it
//! changes only with their format.

use std::collections::BTreeMap;

use crate::vm::runtime::Digest;

/// Of the game up to one question, or up to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    /// The draws, the state that has changed, and the question with its options.
    pub course: Digest,
    /// The values that lines and questions have shown. Rewording can change it, so it only says where to look.
    pub shown: Digest,
}

/// By rule or choice: a digest for each of the values that it shows, in rising order.
pub type Shown = BTreeMap<String, Vec<Digest>>;

#[derive(Clone, Debug, Default)]
pub struct Fingerprints {
    /// One from before each answer, and then one of the open question or the end. A game of format 1 has none.
    pub each: Vec<Fingerprint>,
    /// The starting values, by the name of the state.
    pub starts: BTreeMap<String, Digest>,
    /// Up to the last of `each`.
    pub shown: Shown,
}

/// A rule or choice that shows other values than it did. One that shows just more of them, or fewer, is reworded.
pub fn first_conflict<'a>(old: &'a Shown, new: &Shown) -> Option<&'a str> {
    let conflict = |old: &[Digest], new: &[Digest]| !is_among(old, new) && !is_among(new, old);
    let changed = old.iter().find(|(name, old)| new.get(*name).is_some_and(|new| conflict(old, new)));
    if let Some((name, _)) = changed {
        return Some(name);
    }
    // Those that have no namesake may have been renamed.
    let gone = old.keys().find(|name| !new.contains_key(*name))?;
    conflict(&only_in(old, new), &only_in(new, old)).then_some(gone)
}

fn only_in(one: &Shown, other: &Shown) -> Vec<Digest> {
    let alone = one.iter().filter(|(name, _)| !other.contains_key(*name));
    let mut digests = Vec::from_iter(alone.flat_map(|(_, digests)| digests).copied());
    digests.sort_unstable();
    digests
}

/// Both are in rising order.
fn is_among(some: &[Digest], all: &[Digest]) -> bool {
    let mut rest = all.iter();
    for digest in some {
        if !rest.any(|other| other == digest) {
            return false;
        }
    }
    true
}
