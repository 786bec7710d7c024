//! Rates and means, their 95% intervals, and how far apart two of them are.

/// The normal distribution has 95% of its weight within this many standard errors.
const Z_95: f64 = 1.959_963_984_540_054;
/// How often a whole report may take noise for a difference.
const FALSE_ALARMS: f64 = 0.05;
/// With fewer games, a mean is too far from normal to be tested.
const FEWEST_FOR_A_MEAN: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub count: u64,
    pub of: u64,
    /// How many independent observations that is. The players of one game win or lose together, so they are one.
    pub samples: u64,
}

impl Rate {
    pub fn new(count: u64, of: u64) -> Self {
        Self { count, of, samples: of }
    }

    /// 0 if nothing was observed.
    pub fn value(self) -> f64 {
        self.count as f64 / self.of.max(1) as f64
    }

    /// Wilson's score interval.
    pub fn interval(self) -> [f64; 2] {
        if self.samples == 0 {
            return [0.0, 1.0];
        }
        let (p, n) = (self.value(), self.samples as f64);
        let pull = Z_95 * Z_95 / n;
        let reach = Z_95 * (p * (1.0 - p) / n + pull / (4.0 * n)).sqrt();
        let [low, high] = [-reach, reach].map(|reach| (p + pull / 2.0 + reach) / (1.0 + pull));
        // Rounding must not leave a rate of 0 or 1 outside its own interval.
        [if self.count == 0 { 0.0 } else { low }, if self.count == self.of { 1.0 } else { high }]
    }

    /// In standard errors, pooled and with a continuity correction.
    pub fn distance(self, other: Self) -> Option<f64> {
        let (n, m) = (self.samples as f64, other.samples as f64);
        let pooled = (self.value() * n + other.value() * m) / (n + m);
        let weight = 1.0 / n + 1.0 / m;
        let gap = (self.value() - other.value()).abs() - weight / 2.0;
        (n > 0.0 && m > 0.0).then(|| in_errors(gap, pooled * (1.0 - pooled) * weight))
    }

    /// How many standard errors this is above a known rate, with a continuity correction.
    pub fn lead_over(self, known: f64) -> f64 {
        let n = self.samples as f64;
        // The larger variance keeps a lucky win or two from counting, where wins are rare.
        let variance = (known * (1.0 - known)).max(self.value() * (1.0 - self.value()));
        in_errors(self.value() - known - 0.5 / n, variance / n)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    pub value: f64,
    pub deviation: f64,
    pub samples: u64,
}

impl Mean {
    /// Of values, each with the number of times that it occurred.
    pub fn of(counts: &[(u64, u64)]) -> Option<Self> {
        let samples = counts.iter().map(|(_, times)| times).sum::<u64>();
        let total = counts.iter().map(|(value, times)| u128::from(*value) * u128::from(*times)).sum::<u128>();
        let mean = total as f64 / samples as f64;
        let square = |gap: f64| gap * gap;
        let squares: f64 = counts.iter().map(|(value, times)| square(*value as f64 - mean) * *times as f64).sum();
        (samples > 0).then(|| Self { value: mean, deviation: (squares / (samples - 1).max(1) as f64).sqrt(), samples })
    }

    fn variance(self) -> f64 {
        self.deviation * self.deviation / self.samples as f64
    }

    /// Of what cannot be below 0.
    pub fn interval(self) -> [f64; 2] {
        self.signed_interval().map(|end| end.max(0.0))
    }

    pub fn signed_interval(self) -> [f64; 2] {
        let reach = Z_95 * self.variance().sqrt();
        [self.value - reach, self.value + reach]
    }

    /// In standard errors, where one may gain just what the other loses. `None` if there are too few games.
    pub fn lead_over_opponent(self, other: Self) -> Option<f64> {
        let error = self.variance().sqrt() + other.variance().sqrt();
        (self.samples >= FEWEST_FOR_A_MEAN).then(|| in_errors(self.value - other.value, error * error))
    }

    /// In standard errors, as Welch has them.
    pub fn distance(self, other: Self) -> Option<f64> {
        (self.samples.min(other.samples) >= FEWEST_FOR_A_MEAN)
            .then(|| in_errors((self.value - other.value).abs(), self.variance() + other.variance()))
    }
}

fn in_errors(gap: f64, variance: f64) -> f64 {
    if gap > 0.0 { gap / variance.sqrt() } else { 0.0 }
}

/// The distance that noise passes, in any of so many tests, in at most 1 report in 20 (Bonferroni's bound).
pub fn noise_limit(tests: usize) -> f64 {
    // The normal quantile by Abramowitz and Stegun's formula 26.2.23, which is good to 0.00045.
    let t = (-2.0 * (FALSE_ALARMS / 2.0 / tests.max(1) as f64).ln()).sqrt();
    t - (2.515_517 + t * (0.802_853 + t * 0.010_328)) / (1.0 + t * (1.432_788 + t * (0.189_269 + t * 0.001_308)))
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
    fn the_noise_limit_rises_with_the_number_of_tests() {
        assert_near(noise_limit(1), 1.96);
        assert_near(noise_limit(5), 2.5758);
        assert_near(noise_limit(50), 3.2905);
    }

    #[test]
    fn lengths_that_never_vary_differ_only_if_they_are_unequal() {
        let [five, six] = [5, 6].map(|length| Mean::of(&[(length, 100)]).unwrap());
        assert_eq!(five.distance(five), Some(0.0));
        assert_eq!(five.distance(six), Some(f64::INFINITY));
    }
}
