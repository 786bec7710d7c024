//! The games that a seat may be in, for all that it knows. Each *world* is a replay from the start, with its own chance
//! and guessed answers for the others, that shows the seat just what its record holds.
//!
//! They are a particle filter. From one entry of the record to the next, each world goes through all its ways of going
//! on, or a sample of them, and keeps those that fit. So in a small game the worlds are all there are, with their true
//! weights. In a large one, those that die are mended, and if none is left, the demands are loosened.

mod loosening;
mod mending;
mod world;

use world::{Follower, World};

use crate::game::{Seat, Session};
use crate::limits;
use crate::vm::runtime::{Shown, Stream, Tape};

/// The work for each question, by the playouts that it gets.
const WORK_OF_A_PLAYOUT: u64 = 300;
const LEAST_WORK: u64 = 50_000;
/// With no world left, mending gets this many times the work of a question.
const RESCUE: u64 = 4;
/// One entry of the record may take this part of the work that is left.
const SHARE_OF_AN_ENTRY: u64 = 3;
const FEWEST_TRIES: u64 = 12;
const FEWEST_WORLDS: usize = 16;
/// Dead worlds are mended until this many have lived on.
const ENOUGH_WORLDS: usize = 64;
/// Among worlds that are only a sample, none weighs more than this many times the mean.
const HEAVIEST: f64 = 8.0;

/// How well the worlds fit the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// They are all that fit.
    All,
    Sample,
    /// They show what the seat sees at its question, but not all that it was shown before.
    Loose,
    /// There are none.
    Lost,
}

pub struct Worlds {
    /// If it is lost, they are the last that it had.
    worlds: Vec<World>,
    fit: Fit,
    /// How many entries of the record they have been through.
    followed: usize,
    /// For each question.
    budget: u64,
    /// The mean work of playing one world on by one entry.
    work_of_a_try: u64,
    stream: Stream,
    scratch: Session,
}

/// One way in which a world can go on.
struct Way {
    script: Vec<u64>,
    weight: f64,
}

impl Worlds {
    /// `None` where nothing can be hidden. They depend only on `stream` and on the seat's record.
    pub fn new(seat: &Seat<'_>, playouts: u32, stream: Stream) -> Option<Self> {
        let origin = seat.origin()?;
        let world = World::beginning(origin.session, origin.shown);
        Some(Self {
            scratch: world.session.clone(),
            worlds: vec![world],
            fit: Fit::All,
            followed: origin.shown,
            budget: (WORK_OF_A_PLAYOUT * u64::from(playouts)).max(LEAST_WORK),
            work_of_a_try: 50,
            stream: stream.branch(origin.shown as u64),
        })
    }

    pub fn fit(&self) -> Fit {
        self.fit
    }

    pub fn is_lost_for_good(&self) -> bool {
        self.fit == Fit::Lost && self.scratch.executable().game().is_hidden
    }

    /// Each waits at the seat's question, and has its weight.
    pub fn sessions(&self) -> impl Iterator<Item = (&Session, f64)> {
        let worlds = if self.fit == Fit::Lost { &[] } else { self.worlds.as_slice() };
        worlds.iter().map(|world| (&world.session, world.weight))
    }

    /// Goes through what is new in the record, from question to question.
    pub fn follow(&mut self, seat: &Seat<'_>) {
        let record = seat.record();
        while let Some(last) = record[self.followed..].iter().position(|shown| matches!(shown, Shown::Question(_))) {
            let record = &record[..=self.followed + last];
            let patience = seat.step_limit().min(RESCUE * self.budget);
            self.follow_to_a_question(&mut Follower { seat: seat.number(), record, patience, work: 0 });
            self.followed = record.len();
        }
        // The record has passed its limit.
        if !matches!(record.last(), Some(Shown::Question(_))) {
            self.fit = Fit::Lost;
        }
    }

    fn follow_to_a_question(&mut self, follower: &mut Follower<'_>) {
        let entries = (follower.record.len() - self.followed) as u64;
        let affordable = self.budget / (2 * self.work_of_a_try * (entries + 2));
        let most = (affordable as usize).clamp(FEWEST_WORLDS, limits::WORLDS);
        self.thin_to(most);
        let before = Vec::from_iter(self.worlds.iter().filter_map(|world| world.checkpoints.last().cloned()));
        if self.fit == Fit::Lost {
            self.worlds.clear();
        }
        while let Some(matched) = self.worlds.iter().map(|world| world.matched).min()
            && matched < follower.record.len()
        {
            self.follow_one_entry(follower, matched, most);
        }
        if self.worlds.is_empty() {
            self.loosen(follower, &before);
        } else {
            self.worlds.iter_mut().for_each(World::add_checkpoint);
        }
        self.even_out();
    }

    fn follow_one_entry(&mut self, follower: &mut Follower<'_>, matched: usize, most: usize) {
        let (due, ahead): (Vec<World>, _) = self.worlds.drain(..).partition(|world| world.matched == matched);
        self.worlds = ahead;
        let share = self.budget.saturating_sub(follower.work) / SHARE_OF_AN_ENTRY;
        let tries = (share / (self.work_of_a_try * due.len() as u64)).max(FEWEST_TRIES);
        let (quota, lineages) = ((most / due.len()).max(1), due.len() + self.worlds.len());
        let (mut forks, mut dead) = (Vec::new(), Vec::new());
        for mut world in due {
            match self.ways_on(follower, &mut world, tries, quota) {
                None => self.worlds.push(world),
                Some((ways, _)) if ways.is_empty() => dead.push(world),
                Some((ways, is_pinned)) => forks.push((world, ways, is_pinned)),
            }
        }
        let is_crowded = self.worlds.len() + forks.iter().map(|(_, ways, _)| ways.len()).sum::<usize>() > most;
        for (world, mut ways, is_pinned) in forks {
            if is_crowded && ways.len() > quota {
                ways = resample(ways, quota, |way| &mut way.weight, &mut self.stream);
                self.fit = self.fit.max(Fit::Sample);
            }
            self.fork(follower, world, &ways, is_pinned);
        }
        if self.fit != Fit::All {
            let wanted = ENOUGH_WORLDS.min(lineages).saturating_sub(lineages - dead.len());
            self.mend(follower, dead, wanted);
        }
    }

    /// Those that fit, and whether there is no other. `None` if there is just one way, and the world has gone on by it.
    fn ways_on(
        &mut self,
        follower: &mut Follower<'_>,
        world: &mut World,
        tries: u64,
        quota: usize,
    ) -> Option<(Vec<Way>, bool)> {
        let (mut ways, before) = (Vec::new(), follower.work);
        *self.scratch.tape() = Tape::default();
        let mut fits = self.try_on(follower, world);
        self.work_of_a_try = (15 * self.work_of_a_try + follower.work - before).div_ceil(16);
        let breadth = self.scratch.tape().breadth();
        if let (1, Some(matched)) = (breadth, fits) {
            std::mem::swap(&mut world.session, &mut self.scratch);
            world.weight *= world.session.tape().chance();
            world.note_progress(matched, true);
            return None;
        }
        // Some ways may be far broader than the first.
        let mut left = if breadth <= tries { 2 * tries } else { 0 };
        while left > 0 {
            let tape = self.scratch.tape();
            if fits.is_some() {
                ways.push(Way { script: script_of(tape), weight: world.weight * tape.chance() });
            }
            if !tape.script_the_next() {
                let is_pinned = ways.len() == 1;
                return Some((ways, is_pinned));
            }
            fits = self.try_on(follower, world);
            left -= 1;
        }

        self.fit = self.fit.max(Fit::Sample);
        ways.clear();
        let (mut tried, most_work) = (0, follower.work + 2 * tries * self.work_of_a_try);
        while tried < tries && ways.len() < quota && follower.work < most_work {
            *self.scratch.tape() = self.random_tape();
            tried += 1;
            if self.try_on(follower, world).is_some() {
                let tape = self.scratch.tape();
                let forced = tape.picks.iter().filter(|pick| pick.count == 1);
                let chance: f64 = forced.map(|pick| pick.weight as f64 / pick.total as f64).product();
                ways.push(Way { script: script_of(tape), weight: world.weight * chance });
            }
        }
        ways.iter_mut().for_each(|way| way.weight /= tried as f64);
        Some((ways, false))
    }

    fn try_on(&mut self, follower: &mut Follower<'_>, world: &World) -> Option<usize> {
        follower.copy(&world.session, &mut self.scratch);
        follower.play_on(&mut self.scratch, world.matched)
    }

    fn random_tape(&mut self) -> Tape {
        Tape { stream: Some(Stream(self.stream.below(u64::MAX))), ..Tape::default() }
    }

    /// Adds a world for each way.
    fn fork(&mut self, follower: &mut Follower<'_>, world: World, ways: &[Way], is_pinned: bool) {
        for (mut world, way) in std::iter::repeat_n(world, ways.len()).zip(ways) {
            follower.pay_for_a_copy(&world.session);
            *world.session.tape() = Tape { script: way.script.clone(), ..Tape::default() };
            if let Some(matched) = follower.play_on(&mut world.session, world.matched) {
                world.weight = way.weight;
                world.note_progress(matched, is_pinned);
                self.worlds.push(world);
            }
        }
    }

    fn thin_to(&mut self, most: usize) {
        if self.worlds.len() > most {
            self.worlds = resample(std::mem::take(&mut self.worlds), most, |world| &mut world.weight, &mut self.stream);
            self.fit = self.fit.max(Fit::Sample);
        }
    }

    fn mean_weight(&self) -> f64 {
        if self.worlds.is_empty() {
            return 1.0;
        }
        self.worlds.iter().map(|world| world.weight).sum::<f64>() / self.worlds.len() as f64
    }

    fn even_out(&mut self) {
        let (mean, most) = (self.mean_weight(), if self.fit == Fit::All { f64::MAX } else { HEAVIEST });
        for world in &mut self.worlds {
            world.weight = if mean > 0.0 { (world.weight / mean).min(most) } else { 1.0 };
        }
    }
}

fn script_of(tape: &Tape) -> Vec<u64> {
    tape.picks.iter().map(|pick| pick.index).collect()
}

/// Keeps at most this many, by their weights. Each keeps its weight on average.
fn resample<T>(mut items: Vec<T>, count: usize, weight: impl Fn(&mut T) -> &mut f64, stream: &mut Stream) -> Vec<T> {
    // Evenly spaced picks would fall in step with the order in which the ways were gone through.
    for last in (1..items.len()).rev() {
        items.swap(last, stream.below(last as u64 + 1) as usize);
    }
    let stride = items.iter_mut().map(|item| *weight(item)).sum::<f64>() / count as f64;
    let (mut reached, mut kept) = (stream.fraction(), Vec::new());
    for mut item in items {
        reached += if stride > 0.0 { *weight(&mut item) / stride } else { 1.0 };
        if reached >= 1.0 && kept.len() < count {
            *weight(&mut item) = reached.floor() * stride;
            reached = reached.fract();
            kept.push(item);
        }
    }
    kept
}
