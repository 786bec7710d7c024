//! Seeded chance: xoshiro256++, seeded by SplitMix64. Users' results rest on every line here, so tests pin its
//! first draws. It is written out, and not taken from a crate, because native code draws from the same four words.

#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Chance(pub [u64; 4]);

/// SplitMix64's finalizer.
#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Chance {
    /// Game `game`'s chance depends on nothing but the seed and its number.
    #[inline]
    pub fn new(seed: u64, game: u64) -> Self {
        let start = mix(mix(seed).wrapping_add(game));
        Self([1, 2, 3, 4].map(|word: u64| mix(start.wrapping_add(word.wrapping_mul(0x9e37_79b9_7f4a_7c15)))))
    }

    /// From 0 to `count - 1`. One draw, scaled: the bias is below `count` in 2^64.
    #[inline(always)]
    pub fn below(&mut self, count: u64) -> u64 {
        let [a, b, c, d] = self.0;
        let bits = a.wrapping_add(d).rotate_left(23).wrapping_add(a);
        let (c, d) = (c ^ a, d ^ b);
        self.0 = [a ^ d, b ^ c, c ^ (b << 17), d.rotate_left(45)];
        ((u128::from(bits) * u128::from(count)) >> 64) as u64
    }
}
