//! Seeded chance. Users' results rest on every line here, so tests pin its first draws.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chance {
    generator: Stream,
    /// A scenario's outcomes for `pick`, counted from 1.
    script: Vec<u64>,
    script_at: usize,
}

/// The generator alone, which a tight loop can keep in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stream(Xoshiro256PlusPlus);

impl Stream {
    /// From 0 to `count - 1`. One draw, scaled: the bias is below `count` in 2^64.
    #[inline(always)]
    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(count)) >> 64) as u64
    }
}

/// SplitMix64's finalizer.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

fn generator(seed: u64, game: u64) -> Stream {
    Stream(Xoshiro256PlusPlus::seed_from_u64(mix(mix(seed).wrapping_add(game))))
}

impl Chance {
    /// Game `game`'s chance depends on nothing but the seed and its number.
    pub fn new(seed: u64, game: u64) -> Self {
        Self { generator: generator(seed, game), script: Vec::new(), script_at: 0 }
    }

    pub fn reseed(&mut self, seed: u64, game: u64) {
        (self.generator, self.script_at) = (generator(seed, game), 0);
    }

    pub fn script_picks(&mut self, script: &[u64]) {
        self.script = script.to_vec();
    }

    pub fn stream(&self) -> Stream {
        self.generator.clone()
    }

    pub fn resume(&mut self, stream: Stream) {
        self.generator = stream;
    }

    /// From 0 to `count - 1`.
    #[inline(always)]
    pub fn below(&mut self, count: u64) -> u64 {
        self.generator.below(count)
    }

    /// As `below`, for a choice that a scenario can script.
    #[inline]
    pub fn pick(&mut self, count: u64) -> u64 {
        let Some(&outcome) = self.script.get(self.script_at) else {
            return self.below(count);
        };
        self.script_at = (self.script_at + 1) % self.script.len();
        outcome.min(count).saturating_sub(1)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}
