//! Takes snapshots as a game goes on, and counts its jumps. Nothing here can fail the game, or change it.

use super::{Executable, Machine};
use crate::lang::ir::{NONE, Slot, Value};
use crate::limits;
use crate::vm::picture::{Beat, Difference, Frame, Layout, Reel, Snapshot};

#[derive(Clone, Debug, Default)]
pub struct Film {
    /// One for each game.
    pub reels: Vec<Reel>,
    /// It has passed a limit. The game that was being played still gets its last frame.
    is_cut: bool,
    frames: usize,
    bytes: usize,
    steps: Value,
}

impl Film {
    pub(super) fn shortfall(&self) -> Option<String> {
        let limit = match self {
            Self { is_cut: false, .. } => return None,
            Self { frames: limits::FILM_FRAMES.., .. } => format!("{} pictures", limits::FILM_FRAMES),
            _ if self.bytes > limits::FILM_BYTES => format!("{} MiB", limits::FILM_BYTES >> 20),
            _ => format!("{} steps", limits::FILM_STEPS),
        };
        Some(format!("the pictures stop at their limit of {limit}, and skip to the end of that game"))
    }
}

impl Machine {
    pub(super) fn count_jump(&mut self, from: Value, to: Value) {
        // Only so is the number of different jumps bounded.
        if self.squares().end() - self.squares().start() < limits::DRAWN_SQUARES as Value {
            *self.observer.jumps.entry((from, to)).or_default() += 1;
        }
    }
}

impl Executable {
    pub fn take_frame(&self, m: &mut Machine, beat: Beat) {
        let mut film = std::mem::take(&mut m.observer.trace.film);
        self.add_frame(m, &mut film, beat);
        m.observer.trace.film = film;
    }

    fn add_frame(&self, m: &mut Machine, film: &mut Film, beat: Beat) {
        let [game, round, actor] = [Slot::GAME_NUMBER, Slot::ROUND, Slot::ACTOR].map(|slot| m.state.get(slot));
        let told = m.observer.trace.entries.len();
        let last = film.reels.last().filter(|reel| reel.game == game).and_then(|reel| reel.frames.last());
        let (is_begun, is_silent) = (last.is_some(), last.is_some_and(|last| last.told == told));
        let has_lines =
            || m.observer.trace.entries[last.map_or(0, |last| last.told)..].iter().any(|entry| entry.say.is_some());
        if (beat == Beat::Step && is_silent) || (beat == Beat::Choice && !(is_begun && has_lines())) {
            return;
        } else if !(beat == Beat::Game && is_begun) {
            film.is_cut |= film.frames >= limits::FILM_FRAMES || film.bytes > limits::FILM_BYTES;
            if film.is_cut {
                return;
            }
        }
        if !is_begun {
            let (layout, latest) = (m.layout(), Snapshot::default());
            film.bytes += layout.as_ref().map_or(0, Layout::bytes);
            film.reels.push(Reel { game, layout, frames: Vec::new(), jumps: Default::default(), latest });
        }
        let Some(reel) = film.reels.last_mut() else { return };
        if beat == Beat::Game {
            reel.jumps = std::mem::take(&mut m.observer.jumps);
        }

        let tank = limits::FILM_STEPS as Value - if beat == Beat::Game { 0 } else { film.steps };
        let mut fuel = tank.max(0);
        let snapshot = self.aside(m, &mut fuel, |m| self.snapshot(m, reel.layout.as_ref()));
        film.steps += tank - fuel;
        let Ok(mut snapshot) = snapshot else { return film.is_cut = true };
        snapshot.follow(&reel.latest);
        let difference = Difference::between(&reel.latest, &snapshot);
        film.bytes += difference.bytes();
        reel.latest = snapshot;
        match reel.frames.last_mut() {
            // The round ended with its last step.
            Some(last) if beat == Beat::Round && is_silent && difference == Difference::default() => last.beat = beat,
            _ => {
                let player = Some(actor)
                    .filter(|actor| *actor != NONE && matches!(beat, Beat::Step | Beat::Choice | Beat::Turn));
                reel.frames.push(Frame { beat, round, player, told, difference });
                film.frames += 1;
            }
        }
    }
}
