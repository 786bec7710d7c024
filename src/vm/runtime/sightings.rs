//! What the probes of a game have seen.

use super::Stream;
use crate::lang::ir::{Bound, Probe, SiteId, Value};

/// What has come of a spot, as a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Findings(pub u8);

impl Findings {
    pub const FALSE: Self = Self(1);
    pub const TRUE: Self = Self(2);
    /// These three say how the left side of a comparison stood to the right.
    pub const BELOW: Self = Self(4);
    pub const EQUAL: Self = Self(8);
    pub const ABOVE: Self = Self(16);
    pub const ANY: Self = Self(31);

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// The hash of something that one game may have and another not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Feature(pub u16);

impl Feature {
    pub const COUNT: usize = 1 << 16;

    #[inline]
    pub fn of(parts: [u64; 3]) -> Self {
        let mix = |hash: u64, part: &u64| (hash.rotate_left(29) ^ part).wrapping_mul(Stream::STRIDE);
        Self((mix(parts.iter().fold(1, mix), &0) >> 48) as u16)
    }

    /// Numbers of one sign and one bit length are alike.
    #[inline]
    pub fn magnitude(number: Value) -> u64 {
        2 * u64::from(Value::BITS - number.unsigned_abs().leading_zeros()) + u64::from(number < 0)
    }
}

#[derive(Clone, Debug)]
pub struct Features {
    bits: Vec<u64>,
    pub listed: Vec<Feature>,
}

impl Default for Features {
    fn default() -> Self {
        Self { bits: vec![0; Feature::COUNT / 64], listed: Vec::new() }
    }
}

impl Features {
    #[inline]
    pub fn add(&mut self, feature: Feature) {
        let (word, bit) = (&mut self.bits[usize::from(feature.0 / 64)], 1 << (feature.0 % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.listed.push(feature);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sightings {
    /// By spot, with how often it was reached.
    pub spots: Vec<(Findings, u32)>,
    /// How each condition came out, along with how near a thing that was, or with the conditions just before it.
    pub contexts: Features,
    /// The sizes of numbers, and the like.
    pub marks: Features,
    /// Those of the input's fields that a value or a length has met.
    pub bounds: Vec<(SiteId, Bound)>,
    /// In this context, a condition comes out the other way.
    pub flipped: Option<Feature>,
    /// The latest conditions, each once, as twice the probe's number plus its truth.
    trail: [u64; 4],
}

impl Sightings {
    /// Gives the outcome of the probe's test.
    pub(super) fn note(&mut self, probe: &Probe, a: Value, b: Value) -> bool {
        let (number, difference) = (u64::from(probe.number), a.saturating_sub(b));
        let truth = probe.test.is_some_and(|test| test.holds(a, b));
        if self.spots.len() <= probe.spot.index() {
            self.spots.resize(probe.spot.index() + 1, Default::default());
        }
        let (findings, times) = &mut self.spots[probe.spot];
        findings.0 |= (Findings::FALSE.0 << u8::from(truth)) | (Findings::BELOW.0 << (difference.signum() + 1));
        *times = times.saturating_add(1);
        self.marks.add(Feature::of([number, Feature::magnitude(difference), 0]));
        if probe.test.is_none() {
            return truth;
        }

        let own = 2 * number + u64::from(truth);
        let earlier = self.trail.iter().position(|entry| entry / 2 == number).unwrap_or(self.trail.len() - 1);
        self.trail.copy_within(..earlier, 1);
        self.trail[0] = own;
        let [_, last, second, third] = self.trail;
        let nearness = difference.clamp(-2, 2) as u64;
        let mut is_flipped = false;
        for [with, and] in [[nearness, u64::MAX], [last, 0], [second, 0], [third, 0], [last, second]] {
            let context = Feature::of([own, with, and]);
            self.contexts.add(context);
            is_flipped |= self.flipped == Some(context);
        }
        truth != is_flipped
    }

    pub fn touch(&mut self, field: SiteId, bound: Bound) {
        if !self.bounds.contains(&(field, bound)) {
            self.bounds.push((field, bound));
        }
    }
}
