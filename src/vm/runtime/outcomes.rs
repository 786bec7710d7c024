//! The outcomes of a draw that make a difference.

use smallvec::SmallVec;

use crate::lang::ir::Value;
use crate::vm::flat::DrawKind;

#[derive(Clone, Debug, Default)]
pub struct Outcomes {
    /// Of all outcomes.
    pub total: u64,
    /// Each an outcome, and how many come to the same. Empty if all differ.
    groups: SmallVec<[(u64, u64); 8]>,
}

impl Outcomes {
    pub fn all(total: u64) -> Self {
        Self { total, groups: SmallVec::new() }
    }

    /// Each of `count` has a chance, but the favourite has three in four besides.
    pub fn favouring(count: u64, favourite: u64) -> Self {
        let weight = |outcome| if outcome == favourite { 3 * count + 1 } else { 1 };
        Self { total: 4 * count, groups: (0..count).map(|outcome| (outcome, weight(outcome))).collect() }
    }

    /// An outcome is an index into the items.
    pub fn of_items(items: &[Value]) -> Self {
        let mut order: SmallVec<[(Value, u64); 16]> = items.iter().copied().zip(0..).collect();
        order.sort_unstable();
        let groups = order.chunk_by(|a, b| a.0 == b.0).map(|group| (group[0].1, group.len() as u64));
        Self { total: items.len() as u64, groups: groups.collect() }
    }

    /// `items` are those of the list that is the detail, if this kind of draw has one.
    pub fn of_draw(kind: DrawKind, total: u64, detail: Value, items: Option<&[Value]>) -> Self {
        match (kind, items) {
            (DrawKind::Odds, _) => {
                let times = (detail.max(0) as u64).min(total);
                let groups = [(0, times), (times, total - times)].into_iter().filter(|(_, weight)| *weight > 0);
                Self { total, groups: groups.collect() }
            }
            (_, Some(items)) if items.len() as u64 == total => Self::of_items(items),
            _ => Self::all(total),
        }
    }

    /// Of those that differ.
    pub fn count(&self) -> u64 {
        if self.groups.is_empty() { self.total } else { self.groups.len() as u64 }
    }

    /// With its weight.
    pub fn get(&self, index: u64) -> (u64, u64) {
        self.groups.get(index as usize).copied().unwrap_or((index, 1))
    }

    /// The index that a number below `total` stands for.
    pub fn index_at(&self, mut number: u64) -> u64 {
        for (index, (_, weight)) in (0..).zip(&self.groups) {
            if number < *weight {
                return index;
            }
            number -= weight;
        }
        number
    }
}
