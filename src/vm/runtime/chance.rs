//! Seeded chance: xoshiro256++, seeded by SplitMix64. Users' results rest on every line here, so tests pin its
//! first draws. It is written out, and not taken from a crate, because native code draws from the same four words.

#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Chance(pub [u64; 4]);

/// SplitMix64's finalizer.
#[inline]
fn mix(bits: u64) -> u64 {
    let bits = Stream::MIXING.iter().fold(bits, |bits, (shift, factor)| (bits ^ (bits >> shift)).wrapping_mul(*factor));
    bits ^ (bits >> 31)
}

/// An agent's own chance: SplitMix64, whose one word is quick to seed for each seat of each game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Stream(pub u64);

impl Stream {
    pub const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;
    /// Each a shift and a factor.
    pub const MIXING: [(u8, u64); 2] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)];

    /// Another stream, which depends only on this one and the number.
    #[inline]
    pub fn branch(self, number: u64) -> Self {
        Self(mix(self.0 ^ number.wrapping_mul(Self::STRIDE).rotate_left(32)))
    }

    /// From 0 up to 1.
    pub fn fraction(&mut self) -> f64 {
        const STEPS: u64 = 1 << 32;
        self.below(STEPS) as f64 / STEPS as f64
    }

    /// From 0 to `count - 1`. The finalizer's last step would change only bits that are thrown away.
    #[inline]
    pub fn below(&mut self, count: u64) -> u64 {
        self.0 = self.0.wrapping_add(Self::STRIDE);
        let bits =
            Self::MIXING.iter().fold(self.0, |bits, (shift, factor)| (bits ^ (bits >> shift)).wrapping_mul(*factor));
        ((u128::from(bits) * u128::from(count)) >> 64) as u64
    }
}

impl Chance {
    /// Game `game`'s chance depends on nothing but the seed and its number.
    #[inline]
    pub fn new(seed: u64, game: u64) -> Self {
        let start = mix(mix(seed).wrapping_add(game));
        let word = |number: u64| mix(start.wrapping_add(number.wrapping_mul(Stream::STRIDE)));
        Self([word(1), word(2), word(3), word(4)])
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
