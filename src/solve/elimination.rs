//! Solves a component directly, by taking out one state after another (Grassmann, Taksar and Heyman). Nothing is ever
//! subtracted, so the error doesn't grow with the length of the game.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::numbers::Number;

/// One state of a component. Its way to itself is left out, as it is whatever the others leave.
pub struct Row<T> {
    /// The chance that arrives from outside or, where values are wanted, what one visit adds to the value.
    pub inflow: T,
    /// To the component's other states.
    pub ways: BTreeMap<u32, T>,
    /// The chance of leaving the component.
    pub exit: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// How often each state is visited.
    Visits,
    /// What the visits from each state on add up to.
    Values,
}

pub struct Eliminated<T> {
    pub found: Vec<T>,
    /// Each number of visits is off by at most this many roundings.
    ///
    /// A visit count is a quotient of sums of products that take one chance from each row (the matrix tree theorem), so
    /// changing one row by a part ε changes it by at most 2ε.
    pub roundings: u64,
}

/// Some row must have an exit. `None` if that takes more work than is left.
pub fn eliminate<T: Number>(mut rows: Vec<Row<T>>, wanted: Wanted, work_left: &mut u64) -> Option<Eliminated<T>> {
    let mut sources = vec![BTreeSet::new(); rows.len()];
    (0..).zip(&rows).for_each(|(from, row)| row.ways.keys().for_each(|to| _ = sources[*to as usize].insert(from)));
    // The state that makes the fewest new ways goes first.
    let fill = |rows: &[Row<T>], sources: &[BTreeSet<u32>], own: usize| rows[own].ways.len() * sources[own].len();
    let mut queue: BinaryHeap<_> = (0..rows.len()).map(|own| Reverse((fill(&rows, &sources, own), own))).collect();
    let (mut taken_out, mut is_out, mut roundings) = (Vec::new(), vec![false; rows.len()], 0);
    while let Some(Reverse((expected, own))) = queue.pop() {
        if is_out[own] || expected != fill(&rows, &sources, own) {
            continue;
        }
        is_out[own] = true;
        let (ways, exit) = (std::mem::take(&mut rows[own].ways), rows[own].exit.clone());
        let (from_all, inflow) = (std::mem::take(&mut sources[own]), rows[own].inflow.clone());
        let leaving = ways.values().cloned().fold(exit.clone(), T::add);
        let operations = (from_all.len() as u64 + 2) * (ways.len() as u64 + 4);
        *work_left = work_left.checked_sub(operations * leaving.cost().max(inflow.cost()))?;
        roundings += 3 * operations;

        for (to, chance) in &ways {
            if wanted == Wanted::Visits {
                rows[*to as usize].inflow.increase(inflow.clone() * (chance.clone() / leaving.clone()));
            }
            sources[*to as usize].remove(&(own as u32));
        }
        let mut arrivals = Vec::new();
        for from in from_all.iter().copied() {
            let row = &mut rows[from as usize];
            let chance = row.ways.remove(&(own as u32))?;
            let share = chance.clone() / leaving.clone();
            row.exit.increase(share.clone() * exit.clone());
            if wanted == Wanted::Values {
                row.inflow.increase(share.clone() * inflow.clone());
            }
            for (to, onward) in ways.iter().filter(|(to, _)| **to != from) {
                row.ways.entry(*to).or_insert_with(T::zero).increase(share.clone() * onward.clone());
                sources[*to as usize].insert(from);
            }
            arrivals.push((from, chance));
        }
        let touched = from_all.iter().chain(ways.keys()).map(|other| *other as usize);
        queue.extend(touched.map(|other| Reverse((fill(&rows, &sources, other), other))));
        let terms = if wanted == Wanted::Visits { arrivals } else { Vec::from_iter(ways) };
        taken_out.push((own, inflow, terms, leaving));
    }
    let mut found = vec![T::zero(); rows.len()];
    for (own, inflow, terms, leaving) in taken_out.into_iter().rev() {
        let terms = terms.into_iter().map(|(other, chance)| found[other as usize].clone() * chance);
        found[own] = terms.fold(inflow, T::add) / leaving;
    }
    Some(Eliminated { found, roundings })
}
