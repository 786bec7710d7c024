//! Tells early that a game is too large, and what makes it so.

use std::collections::{BTreeMap, HashSet};

use super::bytes::hash;
use super::layouts::{Layouts, kind_of};
use super::model::Model;
use super::start::Start;
use super::threads::share;
use super::walker::{Kind, Outcomes, Walker};
use super::{Budget, Excess, Refusal};
use crate::runtime::Stream;

/// In stored states.
const DEEPEST: usize = 200;
const MOST_PAUSES: usize = 5_000;
/// One in this many of the states inside the first turn is looked at.
const OPENING_STRIDE: usize = 4;
/// Were there no more states than the limit, at least this many pairs of games would be expected to meet in one.
const MEETINGS: usize = 25;
const GAMES_IN_A_JOB: usize = 64;
/// Of states, for naming what takes the most values.
pub const SAMPLE: usize = 2_048;

/// The birthday test. If no two of enough random games are in the same state after the same number of steps, then
/// there are more states than the limit. Smaller tests come first, so that a small game pays little.
pub fn refuse_if_vast(model: &Model, start: &Start, layouts: &Layouts, budget: &Budget<'_>) -> Result<(), Refusal> {
    let needed = (2 * MEETINGS).saturating_mul(budget.states.min(u32::MAX as usize)).isqrt() + 2;
    let mut walkers = Vec::from_iter((0..budget.threads).map(|_| Walker::new(model, &layouts.changing)));
    let mut depth = DEEPEST;
    for games in [48, 384, 3_072].into_iter().filter(|games| *games < needed).chain([needed]) {
        let mut find =
            |deepest: usize| depth_without_meeting(&mut walkers, start, layouts, budget, games, DEEPEST.min(deepest));
        // A little more than the depth that did for fewer games often does again, and is cheap to try.
        let found = match if depth < DEEPEST { find(depth + 3)? } else { None } {
            None => find(2 * depth + 8)?,
            found => found,
        };
        let Some(found) = found else { return Ok(()) };
        depth = found;
    }
    let mut sample = Vec::new();
    for game in 0..SAMPLE {
        let keep = |at, key: &[u8]| sample.extend((at == depth).then(|| key.to_vec()));
        play(&mut walkers[0], start, layouts, game, depth + 1, keep)?;
    }
    Err(Refusal::TooLarge(Excess::States, busiest(model, layouts, sample.iter().map(Vec::as_slice))))
}

/// The first at which at least this many games are all in different states.
fn depth_without_meeting(
    walkers: &mut [Walker<'_>],
    start: &Start,
    layouts: &Layouts,
    budget: &Budget<'_>,
    games: usize,
    deepest: usize,
) -> Result<Option<usize>, Refusal> {
    let played = share(walkers, (games + games / 3).div_ceil(GAMES_IN_A_JOB), |walker, job| {
        let mut hashes = vec![Vec::new(); deepest];
        for game in job * GAMES_IN_A_JOB..(job + 1) * GAMES_IN_A_JOB {
            budget.go_on()?;
            play(walker, start, layouts, game, deepest, |depth, key| hashes[depth].push(hash(key)))?;
        }
        Ok(hashes)
    });
    let played = played.into_iter().collect::<Result<Vec<_>, Refusal>>()?;
    Ok((0..deepest).find(|depth| {
        let mut seen = HashSet::new();
        played.iter().flat_map(|hashes| &hashes[*depth]).all(|hash| seen.insert(*hash)) && seen.len() >= games
    }))
}

/// Shows each state that would be stored, with its depth.
fn play(
    walker: &mut Walker<'_>,
    start: &Start,
    layouts: &Layouts,
    game: usize,
    deepest: usize,
    mut see: impl FnMut(usize, &[u8]),
) -> Result<(), Refusal> {
    let (mut stream, mut key, mut kind, mut depth) = (Stream(1).branch(game as u64), Vec::new(), start.kind, 0);
    walker.begin(start);
    walker.outcomes = Outcomes::all(1);
    let mut is_opening = true;
    for pause in 0..MOST_PAUSES {
        let from = kind;
        kind = walker.step_at_random(start, from, &mut stream)?;
        walker.memory.missed.clear();
        // Too many states inside the first turn would have to be stored too.
        let is_stored = walker.is_between_turns(from, kind);
        is_opening &= pause == 0 || !is_stored;
        if kind != Kind::End && (is_stored || (is_opening && pause % OPENING_STRIDE == 0)) {
            if walker.pack(kind, layouts, &mut key).is_ok() {
                see(depth, &key);
            }
            depth += 1;
            // Packing may have merged pools.
            if kind == Kind::Draw && walker.model.listing.shuffles {
                kind = walker.step(start, None)?.unwrap_or(Kind::End);
            }
        }
        if kind == Kind::End || depth == deepest {
            break;
        }
    }
    Ok(())
}

/// The state that takes the most values among these keys, and how many. All rows of a variable count together.
pub fn busiest<'k>(model: &Model, layouts: &Layouts, keys: impl Iterator<Item = &'k [u8]>) -> Option<(String, usize)> {
    let (mut walker, mut seen) = (Walker::new(model, &layouts.changing), BTreeMap::<String, HashSet<Vec<_>>>::new());
    for key in keys.filter(|key| kind_of(key) != Kind::End) {
        walker.unpack(layouts, key);
        let (state, mut values) = (&walker.memory.machine.state, BTreeMap::<String, Vec<_>>::new());
        for part in &layouts.of_key(key).parts {
            let own = values.entry(model.name(*part, false).unwrap_or_default()).or_default();
            match part.checked_sub(model.first_list()) {
                Some(list) => own.extend(state.list(list.into()).iter().copied().chain([crate::ir::NONE])),
                None => own.push(state.values[*part as usize]),
            }
        }
        let spot = walker.spot();
        values.entry(String::new()).or_default().extend(spot.registers.into_iter().chain(spot.control.saved));
        values.into_iter().for_each(|(name, value)| _ = seen.entry(name).or_default().insert(value));
    }
    let named = |name: String| if name.is_empty() { "the variables of a rule".to_owned() } else { format!("`{name}`") };
    seen.into_iter().max_by_key(|(_, values)| values.len()).map(|(name, values)| (named(name), values.len()))
}
