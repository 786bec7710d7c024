//! The instructions that are written in Rust. The interpreter and native code both come here for them.

use super::{Executable, Fallible, Fault, Machine};
use crate::flat::Routine;
use crate::ir::Value;

impl Executable {
    pub fn routine(&self, m: &mut Machine, routine: &Routine, arguments: &[Value]) -> Fallible<Value> {
        if !m.observer.audience.wants(routine) {
            return Ok(0);
        }
        let state = &mut m.state;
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

            Routine::Tell(channel, template) => self.tell(m, *channel, *template, arguments)?,
            Routine::WriteText(text) => m.observer.text.push_str(text),
            Routine::WriteValue(of, style) => self.write_value(m, arguments[0], of, style)?,
            Routine::Trace(note) => self.note(m, note, arguments),
        }
        Ok(0)
    }
}
