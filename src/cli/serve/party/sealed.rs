//! The game asks sealed questions one after another. To have them open to all at once, a copy plays on with made-up answers.
//!
//! A sealed question sees the state as it was before any answer, so the copy usually comes to the question that the game
//! will. But an answer can still change what is drawn or dealt before it. A question after any such thing is put early only
//! if no other answer to an earlier one changes what its seat is shown. Otherwise it waits for its turn.

use std::collections::BTreeMap;

use super::sight::record_of;
use crate::cli::sitting::Course;
use crate::game::saved::Ahead;
use crate::game::{Event, Session};
use crate::lang::ir::Value;

/// A sealed phase may go round and round.
const MOST_QUESTIONS: usize = 1_000;
/// Other answers that are tried.
const MOST_TRIES: usize = 200;

struct Found {
    session: Session,
    /// How many made-up answers come before it.
    after: usize,
    follows_a_draw: bool,
}

struct Outlook {
    /// By seat: the first question that a person has not answered.
    found: BTreeMap<Value, Found>,
    /// For each made-up answer: how many options there were.
    options: Vec<usize>,
}

/// The course waits at a question. Gives, by seat, a copy that waits at the next question of each other person.
pub fn early_questions(course: &mut Course) -> BTreeMap<Value, Session> {
    if !course.open_seat().is_some_and(|seat| seat.choice().is_sealed()) {
        return BTreeMap::new();
    }
    let mut now = course.copy();
    let Outlook { mut found, options } = look_ahead(course, &now, None);
    let mut doubtful = Vec::new();
    for (seat, found) in &mut found {
        if !is_plain(*seat, &mut now, found) {
            doubtful.push(*seat);
        }
    }
    let others = options.iter().enumerate().flat_map(|(at, count)| (1..*count).map(move |option| (at, option)));
    for (tries, (at, option)) in others.enumerate() {
        doubtful.retain(|seat| found.get(seat).is_some_and(|found| found.after > at));
        if doubtful.is_empty() {
            break;
        }
        let other =
            if tries < MOST_TRIES { look_ahead(course, &now, Some((at, option))).found } else { BTreeMap::new() };
        for seat in &doubtful {
            let [first, second] =
                [&found, &other].map(|all| all.get(seat).map(|found| record_of(&found.session.machine, *seat)));
            if first != second {
                found.remove(seat);
            }
        }
    }
    found.into_iter().map(|(seat, found)| (seat, found.session)).collect()
}

/// The seat is shown nothing but its question, and that has nothing in it which the seat does not see now.
fn is_plain(seat: Value, now: &mut Session, found: &mut Found) -> bool {
    let (executable, then) = (now.executable().clone(), &mut found.session);
    !found.follows_a_draw
        && !executable.game().is_hidden
        && then.question().is_some_and(|question| question.values.len() == 1)
        && record_of(&then.machine, seat).len() == record_of(&now.machine, seat).len() + 1
        && executable.glimpses(&mut then.machine, seat) == executable.glimpses(&mut now.machine, seat)
}

/// Each made-up answer is the first option, but for one: `other` has its number, and its option.
fn look_ahead(course: &Course, now: &Session, other: Option<(usize, usize)>) -> Outlook {
    let (mut session, mut outlook) = (now.clone(), Outlook { found: BTreeMap::new(), options: Vec::new() });
    let (mut given, mut follows_a_draw) = (course.game.ahead.clone(), false);
    let mut sought = course.game.seats.clone();
    sought.retain(|seat| now.question().is_some_and(|question| question.player != *seat));
    session.pauses.draws = true;
    while !sought.is_empty() && outlook.options.len() < MOST_QUESTIONS {
        if let Some(seat) = session.seat() {
            let (player, after) = (seat.number(), outlook.options.len());
            let own: Option<Ahead> = given.iter().position(|it| it.seat == player).map(|first| given.remove(first));
            let known = own.as_ref().and_then(|own| own.option_in(&mut seat.view()));
            if known.is_none() {
                outlook.options.push(seat.options());
                if sought.contains(&player) && own.is_none() && seat.view().labels().is_ok() {
                    outlook.found.insert(player, Found { session: session.clone(), after, follows_a_draw });
                }
                sought.retain(|seat| *seat != player);
            }
            let made_up = other.filter(|(at, _)| *at == after).map_or(0, |(_, option)| option);
            session.answer(known.unwrap_or(made_up.min(seat.options() - 1)) as u64);
        }
        match session.advance() {
            Event::Choice(choice, _)
                if !course.loaded.game().choices[choice].is_sealed() || !session.machine.state.is_sealed() =>
            {
                break;
            }
            Event::End(_) => break,
            Event::Draw(draw) => follows_a_draw |= draw.agent == 0,
            _ => {}
        }
    }
    outlook
}
