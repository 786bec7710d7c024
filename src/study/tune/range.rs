//! The values that `--vary` allows.

use std::str::FromStr;

use crate::lang::ir::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vary {
    pub name: String,
    low: Value,
    step: u64,
    /// The position of the highest value, where the lowest has 0.
    pub last: u64,
}

impl FromStr for Vary {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (name, range) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty())?;
            let (ends, step) = range.split_once(':').unwrap_or((range, "1"));
            let (low, high) = ends.split_once("..=").or_else(|| ends.split_once(".."))?;
            let (low, high): (Value, Value) = (low.trim().parse().ok()?, high.trim().parse().ok()?);
            let step: u64 = step.trim().parse().ok()?;
            let last = high.abs_diff(low).checked_div(step)?;
            (low <= high).then(|| Self { name: name.trim().to_owned(), low, step, last })
        };
        parse().ok_or("write a parameter and whole numbers from low to high, as in `fine=0..200` or `fine=0..200:10`")
    }
}

impl Vary {
    pub fn value(&self, position: u64) -> Value {
        self.low.wrapping_add_unsigned(position * self.step)
    }

    /// Of the nearest value that is no higher, or else of the lowest.
    pub fn position(&self, value: Value) -> u64 {
        (value.max(self.low).abs_diff(self.low) / self.step).min(self.last)
    }
}
