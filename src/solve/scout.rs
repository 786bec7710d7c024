//! Plays some games at random, to learn most of what is live before the first state is stored.

use super::layouts::Layouts;
use super::model::Model;
use super::start::Start;
use super::unseen::is_token;
use super::walker::{Kind, Outcomes, Walker};
use super::{Budget, Refusal};
use crate::vm::runtime::{List, Stream};

/// It stops after this many games in a row that teach nothing, or after this much work.
const IDLE_GAMES: u32 = 24;
const MOST_WORK: u64 = 40_000_000;
const WORK_OF_A_PAUSE: u64 = 400;
const WORK_OF_A_LIVE_PART: u64 = 10;
const LONGEST_GAME: usize = 2_000;

pub fn scout<'m>(
    model: &'m Model,
    start: &Start,
    layouts: &mut Layouts,
    budget: &Budget<'_>,
) -> Result<Walker<'m>, Refusal> {
    // A shuffled list must not start with what looks like an unseen item, or be filled from such a constant.
    let mut items = start.state.lists.iter().flat_map(List::items);
    if model.listing.shuffles
        && let Some(number) = items.find(|item| is_token(**item))
    {
        return Err(Refusal::Reserved(*number));
    }
    let (mut walker, mut stream) = (Walker::new(model, &layouts.changing), Stream(0));
    let (mut key, mut trail, mut work, mut idle_games) = (Vec::new(), Vec::new(), 0, 0);
    while idle_games < IDLE_GAMES && work + walker.work < MOST_WORK {
        walker.begin(start);
        walker.outcomes = Outcomes::all(1);
        trail.clear();
        idle_games += 1;
        let (first_time, mut kind) = (walker.memory.move_on() + 1, start.kind);
        while kind != Kind::End && trail.len() < LONGEST_GAME && work + walker.work < MOST_WORK {
            budget.go_on()?;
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
                for point in since {
                    if layouts.make_live(*point, part) {
                        idle_games = 0;
                    }
                }
                work += WORK_OF_A_LIVE_PART * since.len() as u64;
            }
            for list in walker.memory.changed_lists.drain(..) {
                (layouts.changing[list as usize], idle_games) = (true, 0);
            }
            work += WORK_OF_A_PAUSE;
        }
    }
    Ok(walker)
}
