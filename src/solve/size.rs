//! Tells early that a game is too large, and what makes it so.

use std::collections::{BTreeMap, HashSet};
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::bytes::hash;
use super::layouts::{Layouts, kind_of};
use super::model::Model;
use super::start::Start;
use super::threads::share;
use super::walker::{Kind, Outcomes, Walker};
use super::{Budget, Busiest, Excess, Refusal, work};
use crate::vm::runtime::Stream;

/// In stored states.
const DEEPEST: usize = 200;
const MOST_PAUSES: usize = 5_000;
/// One in this many of the states inside the first turn is looked at.
const OPENING_STRIDE: usize = 4;
/// Were there no more states than the limit, at least this many pairs of games would be expected to meet in one.
const MEETINGS: usize = 25;
const FEWEST_GAMES: usize = 48;
const GAMES_IN_A_JOB: usize = 32;
/// The most states and the most work, for naming what takes the most values.
pub const SAMPLE: usize = 2_048;
const WORK_TO_NAME: u64 = 50_000_000;

/// Random games, and what they have shown.
#[derive(Default)]
struct RandomGames {
    /// By depth: the hash of each game's state there.
    hashes: Vec<Vec<u64>>,
    /// An estimate of what expanding those states would take.
    work: u64,
}

/// The birthday test. If no two of enough random games are in the same state after the same number of steps, then
/// there are more states than the limits allow. Smaller tests come first, so that a small game pays little.
pub fn refuse_if_vast(model: &Model, start: &Start, layouts: &Layouts, budget: &Budget<'_>) -> Result<(), Refusal> {
    let mut walkers = Vec::from_iter((0..budget.threads).map(|_| Walker::new(model, &layouts.changing)));
    let test = Test { start, layouts, budget };
    let games_for = |states: u64| (2 * MEETINGS * states.min(u32::MAX.into()) as usize).isqrt() + 2;
    let (mut games, mut depth) = (FEWEST_GAMES.min(games_for(budget.states as u64)), DEEPEST);
    let excess = loop {
        // A little more than the depth that did for fewer games often does again, and is cheap to try.
        let mut sample = test.sample(&mut walkers, games, DEEPEST.min(depth + 3))?;
        if depth + 3 < DEEPEST && sample.depth_without_meeting(games).is_none() {
            sample = test.sample(&mut walkers, games, DEEPEST.min(2 * depth + 8))?;
        }
        let Some(found) = sample.depth_without_meeting(games) else { return Ok(()) };
        depth = found;
        let affordable = work::states_affordable(sample.work_of_a_state(), budget);
        let needed = games_for(affordable.min(budget.states as u64));
        if games >= needed {
            break if affordable < budget.states as u64 { Excess::Work } else { Excess::States };
        }
        games = needed.min(8 * games);
    };
    let mut keys = Vec::new();
    model.meter.fill(budget);
    let at_first = walkers[0].work;
    for game in 0..SAMPLE {
        let keep = |at, key: &[u8]| {
            if at == depth {
                keys.push(key.to_vec());
            }
        };
        test.play(&mut walkers[0], game, depth + 1, keep)?;
        if walkers[0].work - at_first > WORK_TO_NAME {
            break;
        }
    }
    Err(Refusal::TooLarge(excess, busiest(model, layouts, keys.iter().map(Vec::as_slice))))
}

impl RandomGames {
    /// The first at which at least this many games are all in different states.
    fn depth_without_meeting(&self, games: usize) -> Option<usize> {
        let all_differ = |hashes: &Vec<u64>| HashSet::<&u64>::from_iter(hashes).len() == hashes.len();
        self.hashes.iter().position(|hashes| hashes.len() >= games && all_differ(hashes))
    }

    fn work_of_a_state(&self) -> u64 {
        self.work / self.hashes.iter().map(Vec::len).sum::<usize>().max(1) as u64
    }
}

struct Test<'t> {
    start: &'t Start,
    layouts: &'t Layouts,
    budget: &'t Budget<'t>,
}

impl Test<'_> {
    /// It plays some more games than it is asked for, as some will end early.
    fn sample(&self, walkers: &mut [Walker<'_>], games: usize, deepest: usize) -> Result<RandomGames, Refusal> {
        let blank = || RandomGames { hashes: vec![Vec::new(); deepest], work: 0 };
        let parts = share(walkers, (games + games / 3).div_ceil(GAMES_IN_A_JOB), |walker, job| {
            let mut part = blank();
            for game in job * GAMES_IN_A_JOB..(job + 1) * GAMES_IN_A_JOB {
                part.work += self.play(walker, game, deepest, |depth, key| part.hashes[depth].push(hash(key)))?;
            }
            walker.pay(self.budget).map(|()| part)
        });
        let mut sample = blank();
        for part in parts {
            let part = part?;
            sample.hashes.iter_mut().zip(part.hashes).for_each(|(all, own)| all.extend(own));
            sample.work += part.work;
        }
        Ok(sample)
    }

    /// Shows each state that would be stored, with its depth. Gives an estimate of what expanding them would take.
    fn play(
        &self,
        walker: &mut Walker<'_>,
        game: usize,
        deepest: usize,
        mut see: impl FnMut(usize, &[u8]),
    ) -> Result<u64, Refusal> {
        let (mut stream, mut key) = (Stream(1).branch(game as u64), Vec::new());
        let (mut kind, mut depth, mut is_opening) = (self.start.kind, 0, true);
        walker.begin(self.start);
        walker.outcomes = Outcomes::all(1);
        let (mut estimate, mut branches) = (0_u64, 1);
        for pause in 0..MOST_PAUSES {
            walker.go_on(self.budget)?;
            let (from, before) = (kind, walker.work);
            kind = walker.step_at_random(self.start, from, &mut stream)?;
            walker.memory.missed.clear();
            // Each outcome of a stored state takes about as much as the one that came up.
            estimate = estimate.saturating_add((walker.work - before) * branches);
            branches = 1;
            if kind == Kind::End || (kind == Kind::Rest && pause > 0) {
                break;
            }
            // Too many states inside the first turn would have to be stored too.
            let is_stored = walker.is_between_turns(from, kind);
            is_opening &= pause == 0 || !is_stored;
            if !(is_stored || (is_opening && pause % OPENING_STRIDE == 0)) {
                continue;
            }
            if walker.pack(kind, self.layouts, &mut key).is_ok() {
                see(depth, &key);
                if matches!(kind, Kind::Draw | Kind::Choice) {
                    branches = walker.outcomes.count();
                    work::afford(branches, &key, self.budget)?;
                }
            }
            depth += 1;
            // Packing may have merged pools.
            if kind == Kind::Draw && walker.model.listing.shuffles {
                kind = walker.step(self.start, None)?.unwrap_or(Kind::End);
            }
            if kind == Kind::End || depth == deepest {
                break;
            }
        }
        Ok(estimate.min(u32::MAX.into()))
    }
}

/// The state that takes the most values among these keys. All rows of a variable count together.
pub fn busiest<'k>(model: &Model, layouts: &Layouts, keys: impl Iterator<Item = &'k [u8]>) -> Option<Busiest> {
    let mut walker = Walker::new(model, &layouts.changing);
    let mut seen = BTreeMap::<Option<String>, HashSet<u64>>::new();
    for key in keys.filter(|key| kind_of(key) != Kind::End) {
        walker.unpack(layouts, key);
        let (state, mut hashers) = (&walker.memory.machine.state, BTreeMap::<_, FxHasher>::new());
        for part in &layouts.of_key(key).parts {
            let hasher = hashers.entry(model.name(*part, false)).or_default();
            match part.checked_sub(model.first_list()) {
                Some(list) => state.list(list.into()).hash(hasher),
                None => state.values[*part as usize].hash(hasher),
            }
        }
        let spot = walker.spot();
        (spot.registers, spot.control.saved).hash(hashers.entry(None).or_default());
        for (name, hasher) in hashers {
            seen.entry(name).or_default().insert(hasher.finish());
        }
        if walker.work > WORK_TO_NAME {
            break;
        }
    }
    let (name, values) = seen.into_iter().max_by_key(|(_, values)| values.len())?;
    let measures = name.as_deref().map(|name| model.measures_of(name)).unwrap_or_default();
    (values.len() > 1).then_some(Busiest { name, values: values.len(), measures })
}
