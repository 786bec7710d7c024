//! Rates and means, their 95% intervals, and how far apart two of them are.

use distrs::{Normal, StudentsT};

use super::sums::{GameSums, Yield};

/// The normal distribution has 95% of its weight within this many standard errors.
const Z_95: f64 = 1.959_963_984_540_054;
/// How often a family of tests may take noise for a difference.
const FALSE_ALARMS: f64 = 0.05;

/// Whether a figure is above another, or above a known value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lead {
    None,
    /// The intervals say so, but noise does that too often among so many figures, or in so few games.
    Possible,
    BeyondNoise,
}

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

    /// The games in which it didn't hold.
    pub(super) fn complement(self) -> Self {
        Self { count: self.of - self.count, ..self }
    }

    /// Of a rate of games over a known rate, as one of so many one-sided binomial tests.
    pub(super) fn lead_over(self, known: f64, tests: usize) -> Lead {
        if self.interval()[0] <= known {
            Lead::None
        } else if binomial_tail(self.count, self.of, known) * tests as f64 > FALSE_ALARMS {
            Lead::Possible
        } else {
            Lead::BeyondNoise
        }
    }
}

/// The chance of at least `count` successes. Each term is taken relative to that of `count`, which needs no factorials.
fn binomial_tail(count: u64, trials: u64, chance: f64) -> f64 {
    const NEGLIGIBLE: f64 = 1e-18;
    let ratio_to_next = |successes: u64| (trials - successes) as f64 / (successes + 1) as f64 * chance / (1.0 - chance);
    let (mut tail, mut term) = (1.0, 1.0);
    for successes in count..trials {
        term *= ratio_to_next(successes);
        tail += term;
        if term < NEGLIGIBLE {
            break;
        }
    }
    let (mut rest, mut term) = (0.0, 1.0);
    for successes in (0..count).rev() {
        term /= ratio_to_next(successes);
        rest += term;
        if term < NEGLIGIBLE || tail < NEGLIGIBLE * rest {
            break;
        }
    }
    tail / (tail + rest)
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

    /// In standard errors, where one may gain just what the other loses.
    pub(super) fn distance_from_opponent(self, other: Self) -> f64 {
        let error = self.variance.sqrt() + other.variance.sqrt();
        about_zero(self.value - other.value, error * error, self.samples)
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
    /// Likewise, a part of some total.
    Share {
        count: u64,
        share: f64,
    },
    Exact {
        value: f64,
        is_chance: bool,
        /// How far it may be from the truth.
        error: f64,
    },
}

/// Two figures come from the same seeds.
#[derive(Clone, Copy, Debug)]
pub struct Paired {
    pub covariance: f64,
    pub games: u64,
}

impl Figure {
    pub fn share(count: u64, of: u64) -> Self {
        Self::Share { count, share: Rate::new(count, of).value() }
    }

    /// What was counted for it.
    pub fn count(self) -> Option<u64> {
        match self {
            Self::Rate(Rate { count, .. }) | Self::PerGame { total: count, .. } | Self::Share { count, .. } => {
                Some(count)
            }
            Self::Mean(_) | Self::Exact { .. } => None,
        }
    }

    pub fn value(self) -> f64 {
        match self {
            Self::Rate(rate) => rate.value(),
            Self::Mean(Mean { value, .. }) | Self::PerGame { mean: value, .. } => value,
            Self::Share { share: value, .. } | Self::Exact { value, .. } => value,
        }
    }

    pub fn interval(self) -> Option<[f64; 2]> {
        match self {
            Self::Rate(rate) => Some(rate.interval()),
            Self::Mean(mean) => mean.interval(),
            _ => None,
        }
    }

    fn variance(self) -> f64 {
        match self {
            Self::Rate(Rate { variance, .. }) | Self::Mean(Mean { variance, .. }) => variance,
            _ => 0.0,
        }
    }

    pub(super) fn yielded(self) -> Yield {
        match self {
            Self::Rate(rate) => Yield { count: rate.of, total: rate.count.into() },
            Self::Mean(mean) => mean.yielded,
            _ => Yield::default(),
        }
    }

    /// In standard errors. For a rate of games, the paired test is McNemar's, with a continuity correction.
    pub(super) fn distance(self, other: Self, paired: Option<Paired>) -> Option<f64> {
        let gap = (self.value() - other.value()).abs();
        let variance = self.variance_of_change(other, paired);
        match (self, other, paired) {
            (Self::Rate(a), Self::Rate(b), Some(paired)) => {
                let step = 1.0 / a.of.min(b.of) as f64;
                Some(in_errors(gap - step, variance + gap * gap / paired.samples(a, b)))
            }
            (Self::Rate(a), Self::Rate(b), None) => a.distance(b),
            (Self::Mean(a), Self::Mean(b), _) => Some(about_zero(gap, variance, a.samples.min(b.samples))),
            _ => None,
        }
    }

    fn variance_of_change(self, other: Self, paired: Option<Paired>) -> f64 {
        (self.variance() + other.variance() - 2.0 * paired.map_or(0.0, |paired| paired.covariance)).max(0.0)
    }

    /// Of the change from this to the other. It is made of their own intervals, as Newcombe has it.
    pub(super) fn interval_of_change(self, other: Self, paired: Option<Paired>) -> Option<[f64; 2]> {
        let ([low, high], [other_low, other_high]) = (self.interval()?, other.interval()?);
        let (from, to) = (self.value(), other.value());
        let (mut covariance, mut margin) = (paired.map_or(0.0, |paired| paired.covariance), 0.0);
        // Where few games differ, the sample may have missed them all. So two more are taken to differ.
        match (self, other, paired) {
            (Self::Rate(a), Self::Rate(b), Some(paired)) => {
                // Newcombe's correction is one such game. Without the second and the half, coverage falls to 86%.
                let one_game = 1.0 / paired.samples(a, b);
                covariance = covariance.min((covariance - one_game * one_game).max(0.0));
                margin = one_game / 2.0;
            }
            (Self::Mean(a), Self::Mean(b), Some(_)) => {
                let games = a.samples.min(b.samples) as f64;
                // By as much as those that did or, if none did, as two games of any seeds.
                let mut size = a.deviation + b.deviation;
                if to != from {
                    size = size.min(self.variance_of_change(other, paired) * games / (to - from).abs());
                }
                covariance -= (size / games).powi(2);
            }
            _ => {}
        }
        let most = (self.variance() * other.variance()).sqrt();
        let correlation = if most > 0.0 { (covariance / most).clamp(-1.0, 1.0) } else { 0.0 };
        let reach = |a: f64, b: f64| (a * a + b * b - 2.0 * correlation * a * b).max(0.0).sqrt() + margin;
        let ends = [to - from - reach(high - from, to - other_low), to - from + reach(from - low, other_high - to)];
        Some(if matches!(self, Self::Rate(_)) { ends.map(|end| end.clamp(-1.0, 1.0)) } else { ends })
    }
}

impl Paired {
    fn samples(self, a: Rate, b: Rate) -> f64 {
        a.samples.min(b.samples).ceil().min(self.games as f64).max(1.0)
    }
}

/// A mean of so many games' differences, in standard errors. They are taken about 0, and not about their mean, so that
/// a few equal ones prove nothing: with the continuity correction, that is the sign test where all have one size.
fn about_zero(gap: f64, variance: f64, games: u64) -> f64 {
    let games = games.max(1) as f64;
    (in_errors(gap, (variance * (games - 1.0) + gap * gap) / games) - 1.0 / games.sqrt()).max(0.0)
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
        assert_near(Figure::Mean(five).distance(Figure::Mean(six), None).unwrap(), 9.9);
    }

    /// Six games of six have a chance of 1 in 32 to go the same way, and five have 1 in 16.
    #[test]
    fn games_that_all_go_one_way_prove_it_from_six_on() {
        for games in 1..40 {
            assert_eq!(about_zero(2.0, 0.0, games) > noise_limit(1), games >= 6, "{games}");
            assert_eq!(Rate::new(games, games).lead_over(0.5, 2) == Lead::BeyondNoise, games >= 6, "{games}");
        }
    }

    #[test]
    fn binomial_tails_are_the_textbook_ones() {
        assert_near(binomial_tail(61, 100, 0.5), 0.0176);
        assert_near(binomial_tail(8, 10, 0.5), 56.0 / 1024.0);
        assert_near(binomial_tail(2, 3, 0.25), 10.0 / 64.0);
        assert_near(binomial_tail(500_030_990, 1_000_000_000, 0.5), 0.025);
    }

    /// The chances of 0, 1, 2 … successes, but for the negligible ones.
    fn binomial(trials: u64, chance: f64) -> Vec<(u64, f64)> {
        if chance <= 0.0 || chance >= 1.0 {
            return vec![(if chance <= 0.0 { 0 } else { trials }, 1.0)];
        }
        let (mut all, mut logarithm) = (Vec::new(), trials as f64 * (1.0 - chance).ln());
        for count in 0..=trials {
            if logarithm > -12.0 {
                all.push((count, logarithm.exp()));
            }
            logarithm += ((trials - count) as f64 / (count + 1) as f64 * chance / (1.0 - chance)).ln();
        }
        all
    }

    /// Exactly, over all tables. A game is won only before, only after, or else both times with the chance `rate`.
    fn coverage(games: u64, [lost, gained]: [f64; 2], rate: f64) -> f64 {
        let mut held = 0.0;
        for (only_before, first) in binomial(games, lost) {
            for (only_after, second) in binomial(games - only_before, gained / (1.0 - lost)) {
                for (both, third) in binomial(games - only_before - only_after, rate) {
                    let [before, after] = [only_before, only_after].map(|only| Rate::new(both + only, games));
                    let covariance = (both as f64 / games as f64 - before.value() * after.value()) / games as f64;
                    let paired = Some(Paired { covariance, games });
                    let [low, high] = Figure::Rate(before).interval_of_change(Figure::Rate(after), paired).unwrap();
                    if (low..=high).contains(&(gained - lost)) {
                        held += first * second * third;
                    }
                }
            }
        }
        held
    }

    #[test]
    fn a_paired_change_is_covered_however_few_games_differ() {
        for games in [10, 30, 200, 1000] {
            let few = (1..=16).map(|halves| f64::from(halves) / 2.0 / games as f64);
            let few = few.flat_map(|gained| [[0.0, gained], [gained / 5.0, gained]]);
            let many = if games < 1000 { vec![[0.0, 0.3], [0.1, 0.2], [0.3, 0.3], [0.2, 0.7]] } else { Vec::new() };
            for changes in few.chain(many) {
                for rate in [0.0, 0.02, 0.2, 0.5, 0.9] {
                    let held = coverage(games, changes, rate);
                    assert!(held >= 0.93, "{held} for {games} games, {changes:?} and {rate}");
                }
            }
        }
    }
}
