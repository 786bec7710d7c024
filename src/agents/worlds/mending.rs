//! Gives a world that cannot show the next entry of the record another past, as HyperPlay does (Schofield, Cerexhe and
//! Thielscher, 2012). One or two of its picks are changed, and it is played again from before them.

use super::world::{Follower, World};
use super::{ENOUGH_WORLDS, FEWEST_TRIES, Fit, RESCUE, SHARE_OF_AN_ENTRY, Worlds};
use crate::lang::ir::Value;
use crate::vm::runtime::{Pick, Shown, Subject};

/// After this many changes in a row that lead nowhere, the worlds that live will have to do.
const VAIN_CHANGES: usize = 24;

/// A pick, with the number of entries that came before it.
type Placed = (usize, Pick);

/// The pick with this index is to have another value, or any.
type Change = (usize, Option<Value>);

impl Worlds {
    /// Tries to add this many worlds that have matched more than the dead ones.
    pub(super) fn mend(&mut self, follower: &mut Follower<'_>, mut dead: Vec<World>, wanted: usize) {
        let share = self.budget.saturating_sub(follower.work) / SHARE_OF_AN_ENTRY;
        let rescue = if self.fit == Fit::Loose { self.budget } else { RESCUE * self.budget };
        let (most_work, weight) = (follower.work + share, self.mean_weight());
        let (mut mended, mut in_vain) = (0, 0);
        dead.retain(|world| world.pasts().any(|past| !past.is_pinned));
        while !dead.is_empty() && mended < wanted {
            let is_urgent = self.worlds.len() < ENOUGH_WORLDS / 16 && follower.work < self.budget + rescue / 8;
            let is_last_chance = self.worlds.is_empty() && follower.work < self.budget + rescue;
            if !(is_last_chance || is_urgent || (follower.work < most_work && in_vain < VAIN_CHANGES)) {
                break;
            }
            in_vain += 1;
            let index = self.stream.below(dead.len() as u64) as usize;
            let Some(mut world) = self.changed(follower, &dead[index]) else { continue };
            world.weight = weight;
            match self.ways_on(follower, &mut world, FEWEST_TRIES, 1) {
                // It fits as far as it did, so the next change starts from here.
                Some((ways, _)) if ways.is_empty() => {
                    dead[index] = world;
                    continue;
                }
                Some((ways, is_pinned)) => self.fork(follower, world, &ways[..1], is_pinned),
                None => self.worlds.push(world),
            }
            self.worlds.last_mut().into_iter().for_each(|world| world.weight = weight);
            dead.swap_remove(index);
            (mended, in_vain) = (mended + 1, 0);
        }
    }

    /// Another world that has matched as much, if a change happens to give one.
    fn changed(&mut self, follower: &mut Follower<'_>, world: &World) -> Option<World> {
        let (mut picks, mut free) = (Vec::new(), Vec::new());
        for past in Vec::from_iter(world.pasts()).into_iter().rev() {
            for pick in &past.picks {
                if !past.is_pinned && pick.count > 1 {
                    free.push(picks.len());
                }
                picks.push((past.matched, *pick));
            }
        }
        follower.work += 1 + picks.len() as u64 / 8;
        let changes = match self.swap_of_cards(follower, world, &picks) {
            Some(changes) => changes,
            None => self.any_change(world, &picks, &free)?,
        };
        let first = changes.iter().map(|(index, _)| picks[*index].0).min()?;
        let mut wishes: Vec<Option<Value>> = picks.iter().map(|(_, pick)| Some(pick.value)).collect();
        changes.into_iter().for_each(|(index, value)| wishes[index] = value);
        self.replay(follower, world, first, &picks, &wishes)
    }

    /// If the next entry is a card that leaves a pile which doesn't hold it, it changes places with a card of that pile.
    fn swap_of_cards(&mut self, follower: &Follower<'_>, world: &World, picks: &[Placed]) -> Option<Vec<Change>> {
        let next = follower.record[world.matched..].iter().find(|shown| !matches!(shown, Shown::Answer(_)))?;
        let Shown::Move { card, from: Some((place, row)), .. } = *next else { return None };
        let (state, unseen) = (&world.session.machine.state, &world.session.machine.unseen);
        let pile = state.list(state.values[state.address(place, row)?]);
        if pile.iter().any(|own| unseen.known(*own) == card) {
            return None;
        }
        let other = unseen.known(*pile.get(self.stream.below(pile.len() as u64) as usize)?);
        let drawn_as = |value: Value, pool: Option<u32>| {
            let indices =
                (0..picks.len()).rev().filter(|index| picks[*index].1.value == value && picks[*index].1.count > 1);
            indices
                .filter_map(|index| Some((index, pool_of(&picks[index].1)?)))
                .find(|(_, own)| pool.is_none_or(|pool| pool == *own))
        };
        let Some((index, pool)) = drawn_as(other, None) else {
            // Nothing has looked at that card of the pile, so the wanted one need only go back among the unseen.
            let (index, pool) = drawn_as(card, None)?;
            return Some(vec![(index, Some(self.any_of(unseen.pool(pool))?))]);
        };
        let mut changes = vec![(index, Some(card))];
        if !unseen.pool(pool).contains(&card) {
            changes.push((drawn_as(card, Some(pool))?.0, Some(other)));
        }
        Some(changes)
    }

    /// Recent picks are the likeliest to be at fault, and the cheapest to change.
    fn any_change(&mut self, world: &World, picks: &[Placed], free: &[usize]) -> Option<Vec<Change>> {
        let back = self.stream.fraction();
        let index = *free.iter().nth_back((back * back * free.len() as f64) as usize)?;
        let Some(pool) = pool_of(&picks[index].1) else {
            // Where each option can be used only once, two answers must change together.
            let other = free[self.stream.below(free.len() as u64) as usize];
            let [own, others] = [index, other].map(|index| picks[index].1);
            if own.subject == Subject::Answer && others.subject == Subject::Answer && self.stream.below(2) == 0 {
                return Some(vec![(index, Some(others.value)), (other, Some(own.value))]);
            }
            return Some(vec![(index, None)]);
        };
        let drawn = Vec::from_iter(free.iter().copied().filter(|other| pool_of(&picks[*other].1) == Some(pool)));
        let unseen = world.session.machine.unseen.pool(pool);
        let partner = self.stream.below((drawn.len() + unseen.len()) as u64) as usize;
        Some(match drawn.get(partner) {
            Some(other) => vec![(index, Some(picks[*other].1.value)), (*other, Some(picks[index].1.value))],
            None => vec![(index, Some(unseen[partner - drawn.len()]))],
        })
    }

    fn any_of(&mut self, items: &[Value]) -> Option<Value> {
        items.get(self.stream.below(items.len() as u64) as usize).copied()
    }

    /// Plays the world again from before the entry `first`, with a wish for each of its picks.
    fn replay(
        &mut self,
        follower: &mut Follower<'_>,
        old: &World,
        first: usize,
        picks: &[Placed],
        wishes: &[Option<Value>],
    ) -> Option<World> {
        let kept = old.checkpoints.iter().rposition(|checkpoint| checkpoint.matched <= first)?;
        let mut world =
            World { checkpoints: old.checkpoints[..=kept].to_vec(), ..World::clone(&old.checkpoints[kept]) };
        follower.pay_for_a_copy(&world.session);
        let mut tape = self.random_tape();
        for ((_, pick), wish) in picks.iter().zip(wishes) {
            if let Subject::Item(_, number) = pick.subject {
                tape.wished_items.resize(tape.wished_items.len().max(number as usize + 1), None);
                tape.wished_items[number as usize] = *wish;
            }
        }
        *world.session.tape() = tape;
        let mut pinned = old.pasts().filter(|past| past.is_pinned).map(|past| past.matched).collect::<Vec<_>>();
        pinned.reverse();
        while world.matched < old.matched {
            let own = picks.partition_point(|(at, _)| *at < world.matched)
                ..picks.partition_point(|(at, _)| *at <= world.matched);
            // No pick has this value, so it stands for any.
            let wishes = own.map(|index| (picks[index].1.subject, wishes[index].unwrap_or(Value::MIN)));
            world.session.tape().wishes = wishes.collect();
            let matched = follower.play_on(&mut world.session, world.matched)?;
            world.note_progress(matched, pinned.binary_search(&world.matched).is_ok());
            if old.checkpoints[kept + 1..].iter().any(|checkpoint| checkpoint.matched == matched) {
                follower.pay_for_a_copy(&world.session);
                world.add_checkpoint();
            }
        }
        (world.matched == old.matched).then_some(world)
    }
}

fn pool_of(pick: &Pick) -> Option<u32> {
    if let Subject::Item(pool, _) = pick.subject { Some(pool) } else { None }
}
