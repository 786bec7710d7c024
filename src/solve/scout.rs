//! Plays some games at random, to learn most of what is live before the first state is stored.

use super::layouts::Layouts;
use super::model::Model;
use super::start::Start;
use super::walker::{Kind, Outcomes, Walker};
use super::{Budget, Refusal};
use crate::runtime::Stream;

/// It stops after this many games in a row that teach nothing, or after this much work.
const IDLE_GAMES: u32 = 24;
const MOST_WORK: usize = 4_000_000;
/// A pause takes as long as noting this many live parts.
const WORK_OF_A_PAUSE: usize = 40;
const LONGEST_GAME: usize = 2_000;

pub fn scout<'m>(
    model: &'m Model,
    start: &Start,
    layouts: &mut Layouts,
    budget: &Budget<'_>,
) -> Result<Walker<'m>, Refusal> {
    let (mut walker, mut stream) = (Walker::new(model, &layouts.changing), Stream(0));
    let (mut key, mut trail, mut work, mut idle_games) = (Vec::new(), Vec::new(), 0, 0);
    while idle_games < IDLE_GAMES && work < MOST_WORK {
        budget.go_on()?;
        walker.begin(start);
        walker.outcomes = Outcomes::all(1);
        trail.clear();
        idle_games += 1;
        let (first_time, mut kind) = (walker.memory.move_on() + 1, start.kind);
        while kind != Kind::End && trail.len() < LONGEST_GAME && work < MOST_WORK {
            walker.write_point(kind, &mut key);
            trail.push(layouts.add_point(&key, 0));
            walker.memory.move_on();
            kind = walker.step_at_random(start, kind, &mut stream)?;
            if kind == Kind::End {
                _ = walker.write_outcome(&mut key);
            }
            // A part is live at every pause since it was last read or written.
            for (part, time) in walker.memory.missed.drain(..) {
                let since = &trail[(time + 1).saturating_sub(first_time) as usize..];
                if since.iter().fold(false, |is_news, point| layouts.make_live(*point, part) | is_news) {
                    idle_games = 0;
                }
                work += since.len();
            }
            for list in walker.memory.changed_lists.drain(..) {
                (layouts.changing[list as usize], idle_games) = (true, 0);
            }
            work += WORK_OF_A_PAUSE;
        }
    }
    Ok(walker)
}
