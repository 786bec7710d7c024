//! Exact sums over games. Values from one game go together, so noise is worked out from each game's total.

use ethnum::I256;

use crate::vm::runtime::Takers;

/// A sum of products, which cannot overflow. Nearly all of it fits the quicker part.
#[derive(Clone, Copy, Debug, Default)]
pub struct Products {
    near: i128,
    far: I256,
}

impl Products {
    #[inline]
    pub fn add(&mut self, a: i128, b: i128) {
        if let (Ok(a), Ok(b)) = (i64::try_from(a), i64::try_from(b))
            && let Some(sum) = self.near.checked_add(i128::from(a) * i128::from(b))
        {
            self.near = sum;
        } else {
            self.add_far(a, b);
        }
    }

    #[cold]
    fn add_far(&mut self, a: i128, b: i128) {
        self.far += I256::from(a) * I256::from(b);
    }

    pub fn merge(&mut self, other: &Self) {
        self.far += other.exact();
    }

    fn exact(&self) -> I256 {
        self.far + self.near
    }
}

/// What one game gave a figure, or what many did: how many values, and their total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Yield {
    pub count: u64,
    pub total: i128,
}

impl Yield {
    #[inline]
    pub fn one(value: i64) -> Self {
        Self { count: 1, total: value.into() }
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.total += other.total;
    }

    pub fn mean(self) -> f64 {
        self.total as f64 / self.count.max(1) as f64
    }

    fn centre(self) -> Centre {
        let count = i128::from(self.count.max(1));
        let fraction = self.total.rem_euclid(count) as f64 / count as f64;
        Centre { whole: self.total.div_euclid(count).into(), fraction }
    }

    /// The standard deviation of the values whose squares add up to this.
    pub fn deviation(self, squares: &Products) -> f64 {
        let Centre { whole, fraction } = self.centre();
        let from_whole = squares.exact() - whole * self.total * 2 + whole * whole * I256::from(self.count);
        let from_mean = from_whole.as_f64() - fraction * fraction * self.count as f64;
        (from_mean.max(0.0) / self.count.saturating_sub(1).max(1) as f64).sqrt()
    }
}

/// A mean in two parts. The whole part is taken off exactly, so that large values lose none of their spread.
#[derive(Clone, Copy)]
struct Centre {
    whole: I256,
    fraction: f64,
}

/// How two figures go together, game by game.
#[derive(Clone, Copy, Debug, Default)]
pub struct CrossSums {
    totals: Products,
    first_total_by_count: Products,
    second_total_by_count: Products,
    counts: Products,
}

impl CrossSums {
    #[inline]
    pub fn add(&mut self, first: Yield, second: Yield) {
        self.totals.add(first.total, second.total);
        if first.count > 0 || second.count > 0 {
            self.first_total_by_count.add(first.total, second.count.into());
            self.second_total_by_count.add(second.total, first.count.into());
            self.counts.add(first.count.into(), second.count.into());
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.totals.merge(&other.totals);
        self.first_total_by_count.merge(&other.first_total_by_count);
        self.second_total_by_count.merge(&other.second_total_by_count);
        self.counts.merge(&other.counts);
    }

    /// Of the two means, given what all games yielded for each.
    pub fn covariance(&self, first: Yield, second: Yield) -> f64 {
        let (a, b, counts) = (first.centre(), second.centre(), self.counts.exact());
        let of_first = self.first_total_by_count.exact() - a.whole * counts;
        let of_second = self.second_total_by_count.exact() - b.whole * counts;
        let of_both = self.totals.exact() - b.whole * of_first - a.whole * self.second_total_by_count.exact();
        let of_gaps = of_both.as_f64() - b.fraction * of_first.as_f64() - a.fraction * of_second.as_f64()
            + a.fraction * b.fraction * counts.as_f64();
        of_gaps / first.count.max(1) as f64 / second.count.max(1) as f64
    }

    /// Likewise, for figures that have the same count in each of so many games, which therefore wasn't added.
    pub fn covariance_of_even(&self, first: Yield, second: Yield, games: u64) -> f64 {
        let by_chance = first.total as f64 * second.total as f64 / games.max(1) as f64;
        (self.totals.exact().as_f64() - by_chance) / first.count.max(1) as f64 / second.count.max(1) as f64
    }
}

/// Of a figure that may have any number of values in a game.
#[derive(Clone, Copy, Debug, Default)]
pub struct GameSums {
    /// Those that had a value.
    pub games: u64,
    pub all: Yield,
    totals: Products,
    total_by_count: Products,
    counts: u128,
}

impl GameSums {
    /// Each taker is a value, which is 1 for a winner.
    pub fn of_takers(takers: &Takers) -> Self {
        let products = |sum: u64| Products { near: sum.into(), far: I256::ZERO };
        Self {
            games: takers.games,
            all: Yield { count: takers.players, total: takers.winners.into() },
            totals: products(takers.winners_squared),
            total_by_count: products(takers.players_by_winners),
            counts: takers.players_squared.into(),
        }
    }

    #[inline]
    pub fn add(&mut self, game: Yield) {
        self.games += u64::from(game.count > 0);
        self.all.add(game);
        self.totals.add(game.total, game.total);
        self.total_by_count.add(game.total, game.count.into());
        self.counts += u128::from(game.count) * u128::from(game.count);
    }

    /// Adds a value to a game that has given `so_far`. Most games give a group one value, so what that adds to the
    /// products is left for `completed`.
    #[inline]
    pub fn add_value(&mut self, value: i64, so_far: Yield) {
        self.all.add(Yield::one(value));
        if so_far.count == 0 {
            self.games += 1;
        } else {
            self.totals.add(2 * so_far.total, value.into());
            self.total_by_count.add(so_far.total + i128::from(value) * i128::from(so_far.count), 1);
            self.counts += 2 * u128::from(so_far.count);
        }
    }

    /// After `add_value`, with the sum of the values' squares.
    pub fn completed(mut self, squares: &Products) -> Self {
        self.totals.merge(squares);
        self.total_by_count.add(self.all.total, 1);
        self.counts += u128::from(self.all.count);
        self
    }

    pub fn merge(&mut self, other: &Self) {
        self.games += other.games;
        self.all.add(other.all);
        self.totals.merge(&other.totals);
        self.total_by_count.merge(&other.total_by_count);
        self.counts += other.counts;
    }

    /// Of the mean.
    pub fn variance(&self) -> f64 {
        let with_itself = CrossSums {
            totals: self.totals,
            first_total_by_count: self.total_by_count,
            second_total_by_count: self.total_by_count,
            counts: Products { near: 0, far: self.counts.into() },
        };
        with_itself.covariance(self.all, self.all).max(0.0)
    }

    /// How many games of equal weight these are worth, as Kish has it.
    pub fn even_games(&self) -> f64 {
        (self.all.count as f64).powi(2) / self.counts.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_come_one_by_one_make_the_same_sums_as_whole_games() {
        let (mut whole, mut by_value, mut squares) = (GameSums::default(), GameSums::default(), Products::default());
        for game in [&[3][..], &[-5, 8, 2], &[], &[7, 7], &[i64::MAX, i64::MAX, 1]] {
            let mut so_far = Yield::default();
            for value in game {
                by_value.add_value(*value, so_far);
                so_far.add(Yield::one(*value));
                squares.add((*value).into(), (*value).into());
            }
            whole.add(so_far);
        }
        let [whole, by_value] = [whole, by_value.completed(&squares)]
            .map(|sums| (sums.games, sums.all, sums.totals.exact(), sums.total_by_count.exact(), sums.counts));
        assert_eq!(whole, by_value);
    }

    #[test]
    fn the_largest_values_keep_their_spread() {
        let (mut sums, mut squares) = (GameSums::default(), Products::default());
        for value in [i64::MAX, i64::MAX - 2, i64::MAX - 4, i64::MAX - 6] {
            sums.add(Yield::one(value));
            squares.add(value.into(), value.into());
        }
        assert_eq!(sums.variance(), 20.0 / 16.0);
        assert_eq!(sums.all.deviation(&squares), (20.0_f64 / 3.0).sqrt());
    }
}
