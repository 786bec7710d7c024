//! The instructions that are written in Rust. The interpreter and native code both come here for them.

use std::collections::HashSet;

use super::{Executable, Fallible, Fault, Machine, State};
use crate::flat::Routine;
use crate::ir::{Type, Types, Value};

/// Up to this many items are compared with each other, which is faster than a set.
const FEW: usize = 24;

/// The same for equal values, also if they are lists or records.
fn contents(state: &State, types: &Types, value: Value, of: &Type) -> Vec<Value> {
    let items = || state.list(value).iter().copied();
    match of {
        Type::List(item) => [items().len() as Value]
            .into_iter()
            .chain(items().flat_map(|value| contents(state, types, value, item)))
            .collect(),
        Type::Record(id) => {
            items().zip(&types.records[*id].0).flat_map(|(value, (_, of))| contents(state, types, value, of)).collect()
        }
        _ => vec![value],
    }
}

fn keep_distinct(state: &mut State, types: &Types, list: Value, of: &Type) {
    let (count, mut kept, mut seen) = (state.list(list).len(), 0, None::<HashSet<Vec<Value>>>);
    let is_plain = count <= FEW && !matches!(of, Type::List(_) | Type::Record(_));
    for index in 0..count {
        let item = state.list(list)[index];
        let is_new = match is_plain {
            true => !state.list(list)[..kept].contains(&item),
            false => seen.get_or_insert_default().insert(contents(state, types, item, of)),
        };
        if is_new {
            state.lists[list as usize].items_mut()[kept] = item;
            kept += 1;
        }
    }
    state.lists[list as usize].truncate(kept);
}

impl Executable {
    pub fn routine(&self, m: &mut Machine, routine: &Routine, arguments: &[Value]) -> Fallible<Value> {
        if !m.observer.audience.wants(routine) {
            return Ok(0);
        }
        let (state, types) = (&mut m.state, &self.game().types);
        match routine {
            Routine::RemoveAt => drop(state.lists[arguments[0] as usize].remove(arguments[1] as usize)),
            Routine::RemoveSorted => {
                let list = &mut state.lists[arguments[0] as usize];
                return Ok(list.items().binary_search(&arguments[1]).map_or(0, |index| list.remove(index) as Value));
            }
            Routine::SortByKey => {
                let list = &mut state.lists[arguments[0] as usize];
                let items = list.items_mut();
                items.as_chunks_mut::<3>().0.sort_unstable();
                let count = items.len() / 3;
                (0..count).for_each(|index| items[index] = items[3 * index + 2]);
                list.truncate(count);
            }
            Routine::SortDistinct => {
                let list = &mut state.lists[arguments[0] as usize];
                let (items, mut kept) = (list.items_mut(), 0);
                items.sort_unstable();
                for index in 0..items.len() {
                    if kept == 0 || items[kept - 1] != items[index] {
                        items[kept] = items[index];
                        kept += 1;
                    }
                }
                list.truncate(kept);
            }
            Routine::KeepDistinct(of) => keep_distinct(state, types, arguments[0], of),
            Routine::Find(of) => {
                let is_wanted = |item: &Value| match of {
                    Type::List(_) | Type::Record(_) => {
                        contents(state, types, *item, of) == contents(state, types, arguments[1], of)
                    }
                    _ => *item == arguments[1],
                };
                return Ok(state.list(arguments[0]).iter().position(is_wanted).map_or(-1, |index| index as Value));
            }
            // An empty list is left in place, so that its room is used again.
            Routine::SaveLists(lists) => {
                state.saved_lists.extend(lists.iter().map(|list| match &mut state.lists[*list] {
                    list if list.len() == 0 => Default::default(),
                    list => std::mem::take(list),
                }))
            }
            Routine::RestoreLists(lists) => {
                for list in lists.iter().rev() {
                    match state.saved_lists.pop().filter(|saved| saved.len() > 0) {
                        Some(saved) => state.lists[*list] = saved,
                        None => state.lists[*list].truncate(0),
                    }
                }
            }
            Routine::IsGiven(place) => return Ok(m.is_given(*place, arguments[0]).into()),
            Routine::Fail(cause) => return Err(Fault::with(cause.clone(), arguments)),
            Routine::Measure(id, function) => {
                return Ok(self.measure(m, *id, *function, arguments[1], &arguments[2..]));
            }

            Routine::Tell(channel, template) => self.tell(m, *channel, *template, arguments)?,
            Routine::WriteText(text) => m.observer.text.push_str(text),
            Routine::WriteValue(of, style) => self.write_value(m, arguments[0], of, style)?,
            Routine::Confide => m.observer.listeners = Some(m.state.list(arguments[0]).to_vec()),
            Routine::Trace(note) => self.note(m, note, arguments),
        }
        Ok(0)
    }
}
