//! When no world can be found that shows all of the record, the lines and cards since the last question are let go.
//! A world is played on at random until the seat is asked, and is then made to hold what the seat sees.

use std::sync::Arc;

use super::world::{Follower, World};
use super::{ENOUGH_WORLDS, Fit, Worlds};
use crate::game::{Event, Session};
use crate::lang::ir::Value;
use crate::vm::runtime::{Asked, Chance, Executable, Glimpse, Machine, Shown, Stream};

/// A world is given up once the seat has been asked this many other questions in it.
const OTHER_QUESTIONS: usize = 8;

impl Worlds {
    /// `before` are the worlds as they were at the last question that had any.
    pub(super) fn loosen(&mut self, follower: &mut Follower<'_>, before: &[Arc<World>]) {
        let most_work = follower.work + self.budget;
        // In fog the seat is shown no state, so a loose world could even have it on the wrong side.
        let is_foggy = self.scratch.executable().game().is_hidden;
        for earlier in before.iter().cycle() {
            if is_foggy || follower.work > most_work || self.worlds.len() == ENOUGH_WORLDS {
                break;
            }
            let mut session = earlier.session.clone();
            follower.pay_for_a_copy(&session);
            if let Some(Shown::Answer(index)) = follower.record.get(earlier.matched) {
                session.answer(*index);
            }
            if self.reach_the_question(follower, &mut session) {
                self.redeal(follower, &mut session);
                self.worlds.push(World::beginning(session, follower.record.len()));
            }
        }
        self.fit = if self.worlds.is_empty() { Fit::Lost } else { Fit::Loose };
        if self.worlds.is_empty() {
            self.worlds = before.iter().map(|world| World::beginning(world.session.clone(), world.matched)).collect();
        }
    }

    fn reach_the_question(&mut self, follower: &mut Follower<'_>, session: &mut Session) -> bool {
        let Some(Shown::Question(wanted)) = follower.record.last() else { return false };
        let (executable, mut others) = (session.executable().clone(), 0);
        *session.tape() = self.random_tape();
        session.machine.refuel(follower.patience);
        let is_reached = loop {
            session.machine.observer.records.kept[0].clear();
            session.tape().picks.clear();
            let event = session.advance();
            match &event {
                Event::End(_) => break false,
                Event::Choice(choice, player) => {
                    // What a sealed answer may change is seen as it was before the first of them.
                    let seals = executable.game().choices[*choice].is_sealed() && !session.machine.state.is_sealed();
                    if seals || (*choice, *player) == (wanted.choice, follower.seat) {
                        follower.pay_for_a_copy(session);
                        impose(&executable, &mut session.machine, follower.seat, wanted, &mut self.stream);
                    }
                }
                Event::Question(question) if question.player == follower.seat => {
                    follower.pay_for_a_question();
                    if let Some(Shown::Question(asked)) = session.machine.observer.records.kept[0].shown.last()
                        && (asked.choice, &asked.values, &asked.labels)
                            == (wanted.choice, &wanted.values, &wanted.labels)
                    {
                        break true;
                    } else if others == OTHER_QUESTIONS {
                        break false;
                    }
                    others += 1;
                    session.answer_by_tape(question, false);
                }
                _ => {}
            }
            follower.guess(session, &event);
        };
        follower.work += session.machine.steps_used();
        session.machine.observer.records.kept[0].clear();
        is_reached
    }

    /// Takes what the rule file's `redeal` proposes, if the seat would see no difference.
    fn redeal(&mut self, follower: &mut Follower<'_>, session: &mut Session) {
        let executable = session.executable().clone();
        let Some(redeal) = executable.program.redeal else { return };
        follower.copy(session, &mut self.scratch);
        let m = &mut self.scratch.machine;
        m.draw_all_unseen(&mut self.stream);
        m.seed(Chance::new(self.stream.below(u64::MAX), 0));
        let seen = executable.glimpses(m, follower.seat);
        let dealt = m.meanwhile(|m| {
            m.refuel(follower.patience);
            let dealt = executable.call(m, redeal, &[follower.seat]);
            follower.work += m.steps_used();
            dealt
        });
        if dealt.is_ok() && executable.glimpses(m, follower.seat) == seen {
            recount(&executable, m);
            m.observer.records = session.machine.observer.records.clone();
            std::mem::swap(session, &mut self.scratch);
        }
    }
}

/// Makes all that the seat sees as it is at its question. Cards are taken from wherever they lie, and the piles that
/// lie face down are brought to their sizes.
fn impose(executable: &Executable, m: &mut Machine, seat: Value, asked: &Asked, stream: &mut Stream) {
    m.draw_all_unseen(stream);
    let (mut spare, mut needed, mut face_down, mut shuffled) =
        (Vec::new(), Vec::<Value>::new(), Vec::new(), Vec::new());
    let mut glimpses = asked.state.iter();
    for exposure in executable.exposures.iter().filter(|exposure| exposure.is_listed) {
        for (row, glimpse) in m.rows_of(exposure.place).zip(&mut glimpses) {
            let address = m.state.addresses(exposure.place).start + row as usize;
            let old = m.state.values[address];
            match glimpse {
                _ if exposure.is_sealed_from(&m.state, seat, row) => continue,
                Glimpse::Nothing => {}
                Glimpse::Value(value) => m.state.values[address] = *value,
                Glimpse::Cards(count) => face_down.push((old, *count)),
                Glimpse::List(items) => {
                    if exposure.is_pile {
                        spare.extend(m.state.list(old));
                        needed.extend(items);
                    }
                    m.state.lists[old as usize] = items.clone().into();
                }
            }
            let item = exposure.place.variable(executable.game()).and_then(|variable| variable.of.item());
            if exposure.hides_order && item.is_some_and(|item| !item.is_compound()) {
                shuffled.push(old);
            }
        }
    }
    for card in needed {
        if let Some(index) = spare.iter().position(|own| *own == card) {
            spare.swap_remove(index);
            continue;
        }
        let holder = face_down
            .iter()
            .find_map(|(pile, _)| Some((*pile, m.state.list(*pile).iter().position(|own| *own == card)?)));
        if let Some((pile, index)) = holder {
            m.state.lists[pile as usize].remove(index);
        }
    }
    for (pile, count) in &face_down {
        spare.extend(m.state.list(*pile).iter().skip(*count));
        m.state.lists[*pile as usize].truncate(*count);
    }
    let kinds = executable.game().cards.as_ref().map_or(0, |cards| cards.copies.len() as u64);
    for (pile, count) in face_down {
        while m.state.list(pile).len() < count {
            let card = match spare.len() as u64 {
                0 => stream.below(kinds) as Value,
                left => spare.swap_remove(stream.below(left) as usize),
            };
            m.state.lists[pile as usize].push(card);
        }
    }
    shuffled.into_iter().for_each(|list| m.put_off_shuffle(list));
    asked.clock.iter().zip(Asked::CLOCK).for_each(|(value, slot)| m.state.set(slot, *value));
    m.state.list_the_living();
    recount(executable, m);
    if !m.state.is_sealed() {
        executable.seal_again(m);
    }
}

fn recount(executable: &Executable, m: &mut Machine) {
    if let Some(recount) = executable.program.recount {
        // It only counts players, and so cannot fail.
        let _ = m.meanwhile(|m| executable.call(m, recount, &[]));
    }
}
