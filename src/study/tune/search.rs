//! A search for the lowest of a noisy loss, over whole numbers.
//!
//! It is differential evolution inside successive halving. All trials of a stage play the same seeds, so they compare
//! well on few games. The best go on to the next stage, which has fewer trials, more games and new seeds, so that a
//! lucky one doesn't last. Some trials of each brood are the guesses of a linear model.

use indexmap::{IndexMap, IndexSet};

use super::model::{Observation, guess};
use crate::vm::runtime::{Chance, Stream};

/// A position in each range.
pub type Point = Vec<u64>;

/// For up to three ranges: the trials of each stage, and how many of them are the best of the stage before.
const STAGES: [(u64, usize); 5] = [(120, 0), (84, 12), (54, 10), (26, 8), (6, 6)];
/// A stage has fewer trials rather than fewer games than this in each.
const FEWEST_GAMES: u64 = 200;
/// With no more points than this, the first stage tries all.
const FEW_POINTS: u64 = 256;
/// The trials that are bred at a time, and the best from which they are bred.
const BROOD: usize = 8;
const PARENTS: usize = 8;
/// The samples that each of a brood's models is fitted to, for each of its terms.
const NEIGHBOURS: [usize; 3] = [25, 12, 5];

#[derive(Clone)]
pub struct Score {
    pub loss: f64,
    /// By how much each figure is above its goal, where the loss is about the sum of their squares. Otherwise empty.
    pub misses: Vec<f64>,
}

impl Score {
    pub const WORST: Self = Self { loss: f64::INFINITY, misses: Vec::new() };
}

pub trait Trials {
    type Error;

    /// The score of each point, or `None` to end the search.
    fn scores(&mut self, points: &[Point], games: u64, seed: u64) -> Result<Option<Vec<Score>>, Self::Error>;
}

/// `lasts` has the last position of each range. No more than `budget` games are played.
/// Gives the best point, unless none that was tried has a finite loss.
pub fn search<T: Trials>(
    lasts: &[u64],
    start: Point,
    budget: u64,
    seed: u64,
    trials: &mut T,
) -> Result<Option<Point>, T::Error> {
    let mut space = Space { lasts, chance: Chance::new(seed, 0), samples: Vec::new() };
    let (share, size) = (budget / STAGES.len() as u64, space.size());
    let mut ranked: IndexMap<Point, f64> = IndexMap::new();
    for (stage, (planned, kept)) in (1..).zip(STAGES) {
        let wanted = match stage {
            1 if size <= FEW_POINTS => size,
            _ if planned == kept as u64 => planned,
            _ => planned * lasts.len().clamp(3, 9) as u64 / 3,
        };
        let count = wanted.min((share / FEWEST_GAMES).max(4)).min(size) as usize;
        let (games, seed) = (share / count as u64, Stream(seed).branch(stage).0);
        let mut next: Vec<Point> = match best(&ranked).next() {
            None => space.spread(start.clone(), if count as u64 == size { count } else { count / 2 }),
            Some(_) => best(&ranked).take(kept.min(count)).cloned().collect(),
        };
        let mut tried = IndexMap::new();
        while !next.is_empty() {
            let Some(scores) = trials.scores(&next, games, seed)? else {
                return Ok(best(&tried).chain(best(&ranked)).next().cloned());
            };
            for (point, Score { loss, misses }) in next.into_iter().zip(scores) {
                tried.insert(point.clone(), loss);
                space.samples.push(Observation { point, games, misses });
            }
            tried.sort_by(|_, a: &f64, _, b| a.total_cmp(b));
            next = space.breed(&tried, BROOD.min(count - tried.len()));
        }
        ranked = tried;
    }
    Ok(best(&ranked).next().cloned())
}

fn best(ranked: &IndexMap<Point, f64>) -> impl Iterator<Item = &Point> {
    ranked.iter().filter(|(_, loss)| loss.is_finite()).map(|(point, _)| point)
}

struct Space<'a> {
    lasts: &'a [u64],
    chance: Chance,
    /// Of all stages.
    samples: Vec<Observation>,
}

impl Space<'_> {
    fn size(&self) -> u64 {
        self.lasts.iter().fold(1, |size, last| size.saturating_mul(last.saturating_add(1)))
    }

    /// From 0 up to 1.
    fn fraction(&mut self) -> f64 {
        self.chance.below(1 << 53) as f64 / (1_u64 << 53) as f64
    }

    /// The start and others, up to `count`: all points if there are no more, and otherwise a Latin hypercube.
    fn spread(&mut self, start: Point, count: usize) -> Vec<Point> {
        let (mut points, is_whole) = (vec![Point::new(); count], self.size() <= count as u64);
        let mut stride = 1;
        for last in self.lasts {
            let mut slots: Vec<usize> = (0..count).collect();
            for (index, point) in (0..).zip(&mut points) {
                let slot = slots.swap_remove(self.chance.below(slots.len() as u64) as usize);
                let at_random = ((slot as f64 + self.fraction()) / count as f64 * (*last as f64 + 1.0)) as u64;
                point.push(if is_whole { index / stride % (last + 1) } else { at_random.min(*last) });
            }
            stride = stride.saturating_mul(last.saturating_add(1));
        }
        IndexSet::<Point>::from_iter([start].into_iter().chain(points)).into_iter().take(count).collect()
    }

    /// Up to `count` points that are not among those tried, which are in the order of their losses.
    fn breed(&mut self, tried: &IndexMap<Point, f64>, count: usize) -> Vec<Point> {
        let parents: Vec<&Point> = tried.keys().take(PARENTS).collect();
        let fitted = |each: &usize| guess(&self.samples, parents[0], self.lasts, each * (self.lasts.len() + 1));
        let guesses: Vec<Point> = NEIGHBOURS.iter().filter_map(fitted).collect();
        let children = guesses.into_iter().chain((0..50 * count).map(|_| self.child(&parents)));
        let children = children.filter(|child| !tried.contains_key(child));
        IndexSet::<Point>::from_iter(children).into_iter().take(count).collect()
    }

    /// One of the best, moved by a part of the way between two others, which follows a valley and shrinks as they
    /// gather. Or else moved in one range by a step of any size, which finds its way over rough ground.
    fn child(&mut self, parents: &[&Point]) -> Point {
        let [one, other, a, b] = [(); 4].map(|()| self.chance.below(parents.len() as u64) as usize);
        let (base, mut moves) = (parents[one.min(other) / 2], vec![0.0; self.lasts.len()]);
        if self.chance.below(3) > 0 && a != b {
            let part = 0.15 + 0.6 * self.fraction();
            let (to, from) = (parents[a.min(b)], parents[a.max(b)]);
            let from = if self.chance.below(3) == 0 { base } else { from };
            moves = to.iter().zip(from).map(|(to, from)| part * (i128::from(*to) - i128::from(*from)) as f64).collect();
        } else {
            let range = self.chance.below(self.lasts.len() as u64) as usize;
            let step = (self.lasts[range] as f64).max(1.0).powf(self.fraction());
            moves[range] = if self.chance.below(2) == 0 { step } else { -step };
        }
        let moved = |((at, by), last): ((&u64, f64), &u64)| {
            (i128::from(*at) + by.round() as i128).clamp(0, i128::from(*last)) as u64
        };
        base.iter().zip(moves).zip(self.lasts).map(moved).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A slanted valley whose lowest point is (130, 260, 410), seen through noise that falls with the games.
    struct Valley {
        games: u64,
    }

    impl Trials for Valley {
        type Error = ();

        fn scores(&mut self, points: &[Point], games: u64, seed: u64) -> Result<Option<Vec<Score>>, ()> {
            self.games += games * points.len() as u64;
            let score = |point: &Point| {
                let mut chance = Chance::new(seed, point.iter().fold(0, |all, one| all * 501 + one));
                let gaps = [0, 1, 2].map(|index| point[index] as f64 - [130.0, 260.0, 410.0][index]);
                let mean = gaps.iter().sum::<f64>() / 4.0;
                let mut noise = || (chance.below(1501) as f64 - 750.0) / (games as f64).sqrt();
                let misses: Vec<f64> = gaps.iter().chain(&[0.0]).map(|gap| gap - mean + noise()).collect();
                Score { loss: misses.iter().map(|miss| miss * miss).sum(), misses }
            };
            Ok(Some(points.iter().map(score).collect()))
        }
    }

    #[test]
    fn it_finds_the_bottom_of_a_noisy_valley_within_its_budget() {
        for seed in 0..20 {
            let mut valley = Valley { games: 0 };
            let found = search(&[500; 3], vec![0; 3], 3_000_000, seed, &mut valley).unwrap().unwrap();
            assert!(found.iter().zip([130, 260, 410]).all(|(at, best)| at.abs_diff(best) <= 12), "{seed}: {found:?}");
            assert!(valley.games <= 3_000_000);
        }
    }
}
