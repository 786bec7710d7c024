//! The two kinds of number: floating point with its rounding kept small, and exact fractions.

use num_traits::{FromPrimitive, Num};

pub type Fraction = num_rational::BigRational;

/// The most by which one operation is off, as a part of its result.
pub const ROUNDING: f64 = f64::EPSILON / 2.0;

pub trait Number: Num + Clone + FromPrimitive {
    /// Of one operation on it.
    fn cost(&self) -> u64;

    fn whole(number: impl Into<i128>) -> Self {
        Self::from_i128(number.into()).unwrap_or_else(Self::zero)
    }

    fn increase(&mut self, more: Self) {
        *self = std::mem::replace(self, Self::zero()) + more;
    }
}

impl Number for f64 {
    fn cost(&self) -> u64 {
        1
    }
}

impl Number for Fraction {
    /// Reducing a fraction takes a pass over its words for each of its bits.
    fn cost(&self) -> u64 {
        let bits = self.denom().bits().max(self.numer().bits());
        4 + bits * (4 + bits / 64) / 16
    }
}

/// A sum that keeps what each addition rounds away (Knuth's TwoSum), so that it is off by about one rounding in all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    high: f64,
    low: f64,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        let high = self.high + term;
        let taken = high - self.high;
        self.low += (self.high - (high - taken)) + (term - taken);
        self.high = high;
    }

    #[inline]
    pub fn value(self) -> f64 {
        self.high + self.low
    }

    pub fn of(terms: impl IntoIterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum.value()
    }
}
