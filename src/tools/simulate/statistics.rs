//! Rates and means, their 95% intervals, and how far apart two of them are.

use distrs::{Normal, StudentsT};

use super::sums::{GameSums, Yield};

/// The normal distribution has 95% of its weight within this many standard errors.
const Z_95: f64 = 1.959_963_984_540_054;
/// How often a family of tests may take noise for a difference.
const FALSE_ALARMS: f64 = 0.05;
/// With fewer games, a mean is too far from normal to be tested.
const FEWEST_FOR_A_MEAN: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub count: u64,
    pub of: u64,
    /// How many independent observations that is worth. The players of one game may win or lose together.
    samples: f64,
    variance: f64,
}

impl Rate {
    pub fn new(count: u64, of: u64) -> Self {
        Self::of_teams(count, 1, of)
    }

    /// Of so many players in each game, who are taken to be one.
    pub fn of_teams(count: u64, players: u64, games: u64) -> Self {
        let rate = Self { count, of: players * games, samples: games as f64, variance: 0.0 };
        Self { variance: rate.value() * (1.0 - rate.value()) / games.max(1) as f64, ..rate }
    }

    /// Its sample is the one that would have as much noise, as Korn and Graubard have it, but no larger than `most`.
    pub(super) fn over_games(sums: &GameSums, most: u64) -> Self {
        let (share, variance) = (sums.all.mean(), sums.variance());
        let is_certain = share == 0.0 || share == 1.0;
        let samples = if is_certain { sums.even_games() } else { share * (1.0 - share) / variance };
        Self { count: sums.all.total as u64, of: sums.all.count, samples: samples.min(most as f64), variance }
    }

    /// 0 if nothing was observed.
    pub fn value(self) -> f64 {
        self.count as f64 / self.of.max(1) as f64
    }

    /// Wilson's score interval.
    pub fn interval(self) -> [f64; 2] {
        if self.samples == 0.0 {
            return [0.0, 1.0];
        }
        let (p, n) = (self.value(), self.samples);
        let pull = Z_95 * Z_95 / n;
        let reach = Z_95 * (p * (1.0 - p) / n + pull / (4.0 * n)).sqrt();
        let [low, high] = [-reach, reach].map(|reach| (p + pull / 2.0 + reach) / (1.0 + pull));
        // Rounding must not leave a rate of 0 or 1 outside its own interval.
        [if self.count == 0 { 0.0 } else { low }, if self.count == self.of { 1.0 } else { high }]
    }

    /// In standard errors, pooled and with a continuity correction.
    fn distance(self, other: Self) -> Option<f64> {
        let (n, m) = (self.samples, other.samples);
        let pooled = (self.value() * n + other.value() * m) / (n + m);
        let weight = 1.0 / n + 1.0 / m;
        let gap = (self.value() - other.value()).abs() - weight / 2.0;
        (n > 0.0 && m > 0.0).then(|| in_errors(gap, pooled * (1.0 - pooled) * weight))
    }

    /// How many standard errors this is above a known rate, with a continuity correction.
    pub fn lead_over(self, known: f64) -> f64 {
        let n = self.samples;
        // The larger variance keeps a lucky win or two from counting, where wins are rare.
        let variance = (known * (1.0 - known)).max(self.value() * (1.0 - self.value()));
        in_errors(self.value() - known - 0.5 / n, variance / n)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    pub value: f64,
    /// Of single values.
    pub deviation: f64,
    /// The games that had any.
    pub samples: u64,
    /// Of the mean.
    variance: f64,
    /// What no value can be below.
    floor: f64,
    yielded: Yield,
}

impl Mean {
    /// Of lengths, each with the number of times that it occurred.
    pub fn of(counts: &[(u64, u64)]) -> Option<Self> {
        let samples = counts.iter().map(|(_, times)| times).sum::<u64>();
        let total = counts.iter().map(|(value, times)| i128::from(*value) * i128::from(*times)).sum::<i128>();
        let mean = total as f64 / samples as f64;
        let square = |gap: f64| gap * gap;
        let squares: f64 = counts.iter().map(|(value, times)| square(*value as f64 - mean) * *times as f64).sum();
        let deviation = (squares / samples.saturating_sub(1).max(1) as f64).sqrt();
        let yielded = Yield { count: samples, total };
        (samples > 0).then(|| Self { floor: 0.0, yielded, ..Self::of_games(mean, deviation, samples) })
    }

    /// Of one value for each game.
    pub(super) fn of_games(value: f64, deviation: f64, samples: u64) -> Self {
        let variance = deviation * deviation / samples.max(1) as f64;
        Self { value, deviation, samples, variance, floor: f64::NEG_INFINITY, yielded: Yield::default() }
    }

    pub(super) fn over_games(sums: &GameSums, deviation: f64) -> Self {
        let variance = sums.variance() * sums.games as f64 / sums.games.saturating_sub(1).max(1) as f64;
        Self { variance, yielded: sums.all, ..Self::of_games(sums.all.mean(), deviation, sums.games) }
    }

    /// By Student's t. One game tells nothing of the noise, and so gives none.
    pub fn interval(self) -> Option<[f64; 2]> {
        let freedom = self.samples.checked_sub(1).filter(|freedom| *freedom > 0)?;
        let reach = StudentsT::ppf(0.975, freedom as f64) * self.variance.sqrt();
        Some([(self.value - reach).max(self.floor), self.value + reach])
    }

    /// In standard errors, where one may gain just what the other loses. `None` if there are too few games.
    pub fn lead_over_opponent(self, other: Self) -> Option<f64> {
        let error = self.variance.sqrt() + other.variance.sqrt();
        (self.samples >= FEWEST_FOR_A_MEAN).then(|| in_errors(self.value - other.value, error * error))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Figure {
    Rate(Rate),
    Mean(Mean),
    /// Only the total is kept, so its noise is not known.
    PerGame {
        total: u64,
        mean: f64,
    },
}

/// Two figures come from the same seeds.
#[derive(Clone, Copy, Debug)]
pub struct Paired {
    pub covariance: f64,
    pub games: u64,
}

impl Figure {
    pub fn value(self) -> f64 {
        match self {
            Self::Rate(rate) => rate.value(),
            Self::Mean(Mean { value, .. }) | Self::PerGame { mean: value, .. } => value,
        }
    }

    pub fn interval(self) -> Option<[f64; 2]> {
        match self {
            Self::Rate(rate) => Some(rate.interval()),
            Self::Mean(mean) => mean.interval(),
            Self::PerGame { .. } => None,
        }
    }

    fn variance(self) -> f64 {
        match self {
            Self::Rate(Rate { variance, .. }) | Self::Mean(Mean { variance, .. }) => variance,
            Self::PerGame { .. } => 0.0,
        }
    }

    pub(super) fn yielded(self) -> Yield {
        match self {
            Self::Rate(rate) => Yield { count: rate.of, total: rate.count.into() },
            Self::Mean(mean) => mean.yielded,
            Self::PerGame { .. } => Yield::default(),
        }
    }

    /// In standard errors. For a rate of games, the paired test is McNemar's, with a continuity correction.
    pub(super) fn distance(self, other: Self, paired: Option<Paired>) -> Option<f64> {
        let (gap, apart) = ((self.value() - other.value()).abs(), self.variance() + other.variance());
        // The games' differences are taken about 0, and not about their mean, so that a few equal ones prove nothing.
        let together = |paired: Paired| (apart - 2.0 * paired.covariance).max(0.0) + gap * gap / paired.games as f64;
        match (self, other, paired) {
            (Self::Rate(a), Self::Rate(b), Some(paired)) => {
                let games = paired.games.min(a.samples.min(b.samples).ceil() as u64).max(1);
                Some(in_errors(gap - 1.0 / a.of.min(b.of) as f64, together(Paired { games, ..paired })))
            }
            (Self::Rate(a), Self::Rate(b), None) => a.distance(b),
            (Self::Mean(a), Self::Mean(b), _) if a.samples.min(b.samples) >= FEWEST_FOR_A_MEAN => {
                Some(in_errors(gap, paired.map_or(apart, together)))
            }
            _ => None,
        }
    }

    /// Of the change from this to the other. It is made of their own intervals, as Newcombe has it.
    pub(super) fn interval_of_change(self, other: Self, paired: Option<Paired>) -> Option<[f64; 2]> {
        let ([low, high], [other_low, other_high]) = (self.interval()?, other.interval()?);
        let most = (self.variance() * other.variance()).sqrt();
        let correlation =
            paired.filter(|_| most > 0.0).map_or(0.0, |paired| (paired.covariance / most).clamp(-1.0, 1.0));
        let reach = |a: f64, b: f64| (a * a + b * b - 2.0 * correlation * a * b).max(0.0).sqrt();
        let (from, to) = (self.value(), other.value());
        Some([to - from - reach(high - from, to - other_low), to - from + reach(from - low, other_high - to)])
    }
}

fn in_errors(gap: f64, variance: f64) -> f64 {
    if gap > 0.0 { gap / variance.sqrt() } else { 0.0 }
}

/// The distance that noise passes, in any of so many tests, in at most 1 report in 20 (Bonferroni's bound).
pub fn noise_limit(tests: usize) -> f64 {
    -Normal::ppf(FALSE_ALARMS / 2.0 / tests.max(1) as f64, 0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: f64, expected: f64) {
        assert!((found - expected).abs() < 0.0005, "{found} is not {expected}");
    }

    #[test]
    fn wilson_intervals_are_the_textbook_ones() {
        for (count, of, expected) in [(50, 100, [0.4038, 0.5962]), (0, 10, [0.0, 0.2775]), (10, 10, [0.7225, 1.0])] {
            let found = Rate::new(count, of).interval();
            assert_near(found[0], expected[0]);
            assert_near(found[1], expected[1]);
        }
    }

    #[test]
    fn a_mean_has_the_interval_of_students_t() {
        let five = Mean::of(&[(10, 1), (11, 1), (12, 1), (13, 1), (14, 1)]).unwrap();
        assert_near(five.interval().unwrap()[1], 12.0 + 2.7764 * 0.5_f64.sqrt());
        assert_near(Mean::of_games(0.0, 1e6, 1_000_000_000_000).interval().unwrap()[1], 1.96);
        assert_eq!(Mean::of(&[(10, 1)]).unwrap().interval(), None);
    }

    #[test]
    fn the_noise_limit_rises_with_the_number_of_tests() {
        assert_near(noise_limit(1), 1.96);
        assert_near(noise_limit(5), 2.5758);
        assert_near(noise_limit(50), 3.2905);
    }

    #[test]
    fn lengths_that_never_vary_differ_only_if_they_are_unequal() {
        let [five, six] = [5, 6].map(|length| Mean::of(&[(length, 100)]).unwrap());
        assert_eq!(Figure::Mean(five).distance(Figure::Mean(five), None), Some(0.0));
        assert_eq!(Figure::Mean(five).distance(Figure::Mean(six), None), Some(f64::INFINITY));
    }
}
