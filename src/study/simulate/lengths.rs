//! How many games had each length. Memory grows with the number of different lengths, not of games.

use std::collections::BTreeMap;

use super::{Bin, Figure, Mean};

/// Lengths below this are counted in a plain array.
const COMMON: u64 = 8192;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lengths {
    common: Vec<u64>,
    rare: BTreeMap<u64, u64>,
}

impl Lengths {
    #[inline]
    pub fn add(&mut self, length: u64, games: u64) {
        if length >= COMMON {
            *self.rare.entry(length).or_default() += games;
            return;
        }
        if self.common.len() as u64 <= length {
            self.common.resize(length as usize + 1, 0);
        }
        self.common[length as usize] += games;
    }

    /// Each length that occurred, shortest first, with its number of games.
    pub fn counts(&self) -> impl Iterator<Item = (u64, u64)> {
        let common = (0..).zip(self.common.iter().copied()).filter(|(_, games)| *games > 0);
        common.chain(self.rare.iter().map(|(length, games)| (*length, *games)))
    }

    pub fn merge(&mut self, other: &Self) {
        other.counts().for_each(|(length, games)| self.add(length, games));
    }

    pub fn mean(&self) -> Option<Mean> {
        Mean::of(&self.counts().collect::<Vec<_>>())
    }

    /// Half way between the two middle lengths, rounded down.
    pub fn median(&self) -> Option<u64> {
        Some(self.nth(self.games().div_ceil(2))?.midpoint(self.nth(self.games() / 2 + 1)?))
    }

    /// The least length that at least this share of the games doesn't pass.
    pub fn quantile(&self, share: f64) -> Option<u64> {
        self.nth((share * self.games() as f64).ceil() as u64)
    }

    fn games(&self) -> u64 {
        self.counts().map(|(_, games)| games).sum()
    }

    /// From the shortest game, which is 1.
    fn nth(&self, wanted: u64) -> Option<u64> {
        let mut seen = 0;
        for (length, games) in self.counts() {
            seen += games;
            if seen >= wanted {
                return Some(length);
            }
        }
        None
    }

    /// At most `most` bins of one round width, and perhaps a wider one for a thin tail. `most` is at least 2.
    pub fn histogram(&self, most: u64) -> Vec<Bin> {
        let [Some(least), Some(usual), Some(greatest)] = [0.0, 0.995, 1.0].map(|share| self.quantile(share)) else {
            return Vec::new();
        };
        let mut widths = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let width = widths.find(|width| usual / width - least / width < most).unwrap_or(u64::MAX);
        let (first, last) = (least / width, (greatest / width).min(usual / width + 1));
        let mut games = vec![0; (last - first + 1) as usize];
        self.counts().for_each(|(length, count)| games[((length / width).min(last) - first) as usize] += count);
        let all = games.iter().sum();
        let bin = |(index, games): (u64, u64)| Bin {
            from: least.max(index * width) as i64,
            to: if index == last { greatest } else { index * width + (width - 1) } as i64,
            share: Figure::share(games, all),
        };
        (first..).zip(games).map(bin).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thin_tail_gets_one_bin() {
        let mut lengths = Lengths::default();
        (3..=42).for_each(|length| lengths.add(length, 100));
        lengths.add(1_000_000, 1);
        let bins: Vec<_> =
            lengths.histogram(5).iter().map(|bin| (bin.from, bin.to, bin.share.count().unwrap())).collect();
        let expected = [(3, 9, 700), (10, 19, 1000), (20, 29, 1000), (30, 39, 1000), (40, 49, 300), (50, 1_000_000, 1)];
        assert_eq!(bins, expected);
        assert_eq!(lengths.quantile(0.5), Some(23));
    }

    #[test]
    fn the_median_is_between_the_middle_lengths() {
        let median = |all: &[u64]| {
            let mut lengths = Lengths::default();
            all.iter().for_each(|length| lengths.add(*length, 1));
            lengths.median()
        };
        assert_eq!([median(&[52, 138]), median(&[52, 139]), median(&[1, 7, 90])], [Some(95), Some(95), Some(7)]);
        assert_eq!(median(&[]), None);
    }
}
