//! Sorting lists of plain values, and dropping their repeats. Most lists are short or hold small values, such as squares
//! and cards. Those are done without a branch on any comparison, which chance would make the processor mispredict.

use std::collections::HashSet;

use super::List;
use crate::lang::ir::Value;

/// Up to this many items are each compared with all the others.
const FEW: usize = 16;
/// Values from 0 up to this fit in a set of bits.
const SMALL: usize = 512;

fn are_small(items: &[Value]) -> bool {
    (items.iter().fold(0, |all, item| all | item) as u64) < SMALL as u64
}

/// The list holds triples of key, position and item, in the order of their positions.
pub fn sort_by_key(list: &mut List) {
    let items = list.items_mut();
    let count = items.len() / 3;
    let triples = items.as_chunks_mut::<3>().0;
    if count <= FEW && triples.iter().all(|[key, ..]| i32::try_from(*key).is_ok()) {
        let (mut keys, mut sorted) = ([0; FEW], [0; FEW]);
        for (index, [key, ..]) in triples.iter().enumerate() {
            keys[index] = key * FEW as Value + index as Value;
        }
        for (own, [.., item]) in keys.iter().zip(triples) {
            sorted[keys[..count].iter().filter(|key| *key < own).count()] = *item;
        }
        items[..count].copy_from_slice(&sorted[..count]);
    } else {
        triples.sort_unstable();
        (0..count).for_each(|index| items[index] = items[3 * index + 2]);
    }
    list.truncate(count);
}

pub fn sort_distinct(list: &mut List) {
    let (items, mut kept) = (list.items_mut(), 0);
    if are_small(items) {
        let mut words = [0_u64; SMALL / 64];
        items.iter().for_each(|item| words[*item as usize / 64] |= 1 << (item % 64));
        for (first, mut word) in (0..).step_by(64).zip(words) {
            while word != 0 {
                items[kept] = first + Value::from(word.trailing_zeros());
                (kept, word) = (kept + 1, word & (word - 1));
            }
        }
    } else {
        items.sort_unstable();
        for index in 0..items.len() {
            if kept == 0 || items[kept - 1] != items[index] {
                items[kept] = items[index];
                kept += 1;
            }
        }
    }
    list.truncate(kept);
}

/// Takes out each item that is equal to an earlier one.
pub fn keep_distinct(list: &mut List) {
    let (items, mut kept, mut previous) = (list.items_mut(), 0, None);
    let (mut words, mut seen) = ([0_u64; SMALL / 64], None::<HashSet<Value, foldhash::fast::RandomState>>);
    for index in 0..items.len() {
        // `none` is -1.
        let (item, place) = (items[index], items[index].wrapping_add(1) as u64);
        // The copies of a card often lie together.
        if previous.replace(item) == Some(item) {
            continue;
        }
        let is_new = if place < SMALL as u64 {
            let (word, bit) = (&mut words[place as usize / 64], 1 << (place % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        } else if items.len() <= FEW {
            !items[..kept].contains(&item)
        } else {
            seen.get_or_insert_default().insert(item)
        };
        items[kept] = item;
        kept += usize::from(is_new);
    }
    list.truncate(kept);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vm::runtime::Chance;

    #[test]
    fn short_and_long_lists_of_small_and_large_values_come_out_as_the_plain_way_gives_them() {
        let mut chance = Chance::new(1, 1);
        let lowest = [0, -3, 60, SMALL as Value - 6, Value::from(i32::MAX) - 4, Value::MIN, Value::MAX - 200];
        for (low, width) in lowest.into_iter().flat_map(|low| [(low, 7), (low, 200)]) {
            for length in 0..2 * FEW {
                let items = Vec::from_iter((0..length).map(|_| low + chance.below(width) as Value));
                let after = |work: fn(&mut List), items: Vec<Value>| {
                    let mut list = List::from(items);
                    work(&mut list);
                    list.items().to_vec()
                };
                let firsts = Vec::from_iter(indexmap::IndexSet::<Value>::from_iter(items.clone()));
                assert_eq!(after(keep_distinct, items.clone()), firsts);
                assert_eq!(
                    after(sort_distinct, items.clone()),
                    Vec::from_iter(std::collections::BTreeSet::from_iter(firsts))
                );

                let mut order = Vec::from_iter(0..length as Value);
                let triples = order.iter().flat_map(|index| [items[*index as usize], 3 * index, *index]).collect();
                order.sort_by_key(|index| items[*index as usize]);
                assert_eq!(after(sort_by_key, triples), order);
            }
        }
    }
}
