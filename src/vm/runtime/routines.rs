//! The instructions that are written in Rust. The interpreter and native code both come here for them.

use super::packing::{self, entries};
use super::sorting;
use super::{Audience, Executable, Fallible, Fault, Machine};
use crate::lang::ir::Value;
use crate::vm::flat::Routine;

impl Executable {
    pub fn routine(&self, m: &mut Machine, routine: &Routine, arguments: &[Value]) -> Fallible<Value> {
        if !m.observer.wants(routine) {
            return Ok(0);
        } else if !m.unseen.is_empty() {
            m.look_at_arguments(routine, arguments);
        }
        m.observer.routines += 1;
        let state = &mut m.state;
        match routine {
            Routine::Zeros => state.lists[arguments[0] as usize].refill(arguments[1] as usize).fill(0),
            Routine::Extend => {
                let lists = state.lists.get_disjoint_mut([arguments[0] as usize, arguments[1] as usize]);
                let [list, other] = lists.expect("lowering extends no list by itself");
                list.extend(&other.items()[arguments[2] as usize..][..arguments[3] as usize]);
            }
            Routine::RemoveAt => drop(state.lists[arguments[0] as usize].remove(arguments[1] as usize)),
            Routine::LastToFront => state.lists[arguments[0] as usize].last_to_front(),
            Routine::GridName => return Ok(m.grid_name_as_text(arguments[0])),
            Routine::RemoveSorted => {
                let list = &mut state.lists[arguments[0] as usize];
                return Ok(list.items().binary_search(&arguments[1]).map_or(0, |index| list.remove(index) as Value));
            }
            Routine::SortByKey => sorting::sort_by_key(&mut state.lists[arguments[0] as usize]),
            Routine::SortBag => state.lists[arguments[0] as usize].items_mut().sort_unstable(),
            Routine::SortDistinct => sorting::sort_distinct(&mut state.lists[arguments[0] as usize]),
            Routine::KeepDistinct(of) if of.is_compound() => packing::keep_distinct(state, arguments[0]),
            Routine::KeepDistinct(_) => sorting::keep_distinct(&mut state.lists[arguments[0] as usize]),
            Routine::Find(of) => {
                let index = match of.is_compound() {
                    true => entries(state.list(arguments[0])).position(|entry| entry == state.list(arguments[1])),
                    false => state.list(arguments[0]).iter().position(|item| *item == arguments[1]),
                };
                return Ok(index.map_or(-1, |index| index as Value));
            }
            Routine::Packing(work, of) => return Ok(m.packing(*work, of, arguments)),
            Routine::AsText(is_for_input) => return Ok(m.number_as_text(arguments[0], *is_for_input)),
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
            Routine::Confide => {
                let (observer, listeners) = (&mut m.observer, m.state.list(arguments[0]));
                let is_recorded = listeners.iter().any(|seat| observer.records.of(*seat).is_some());
                (observer.listeners, observer.is_line_sealed) = (Some(listeners.to_vec()), arguments[1] == 0);
                return Ok((is_recorded || observer.audience == Audience::Everything).into());
            }
            Routine::Look => m.look_at_item(arguments[0], arguments[1]),
            Routine::Trace(note) => self.note(m, note, arguments),
            Routine::Probe(probe) => {
                let (a, b) = (arguments[0], arguments[1]);
                return Ok(match &mut m.observer.sightings {
                    Some(sightings) => sightings.note(probe, a, b).into(),
                    None => probe.test.is_some_and(|test| test.holds(a, b)).into(),
                });
            }
            Routine::Jump => m.count_jump(arguments[0], arguments[1]),
            Routine::CountOptions(work) => m.count_options(*work, arguments),
        }
        Ok(0)
    }
}
