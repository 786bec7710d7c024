//! The subsets of a list.

use super::packing::header;
use crate::lang::ir::Value;
use crate::limits;

/// A packed list of the sets of these items, or of those numbers with this sum, in the order of a dictionary.
/// It stops short once the list, or the number of sets that it has `tried`, has passed its limit.
pub fn subsets(items: &[&[Value]], sum: Option<Value>, tried: &mut Value) -> Vec<Value> {
    let number = |index: usize| if sum.is_some() { i128::from(items[index][0]) } else { 0 };
    // The least and the most that the items from each on can add.
    let mut reach = vec![(0, 0); items.len() + 1];
    for index in (0..items.len()).rev() {
        reach[index] = (reach[index + 1].0 + number(index).min(0), reach[index + 1].1 + number(index).max(0));
    }
    let can_make = |from: usize, missing: i128| (reach[from].0..=reach[from].1).contains(&missing);

    let (mut found, mut chosen) = (Vec::new(), Vec::<usize>::new());
    let (mut missing, mut next) = (i128::from(sum.unwrap_or(0)), 0);
    found.extend((missing == 0).then(|| header(0)));
    while found.len() <= limits::LIST_LENGTH && *tried <= limits::SUBSETS_TRIED {
        if next < items.len() && can_make(next, missing) {
            *tried += 1;
            if can_make(next + 1, missing - number(next)) {
                chosen.push(next);
                missing -= number(next);
                if missing == 0 {
                    found.push(header(chosen.iter().map(|index| items[*index].len()).sum()));
                    chosen.iter().for_each(|index| found.extend(items[*index]));
                }
            }
            next += 1;
        } else if let Some(last) = chosen.pop() {
            (missing, next) = (missing + number(last), last + 1);
        } else {
            break;
        }
    }
    found
}
