//! The values that `--sweep` gives a parameter.

use std::str::FromStr;

use crate::game::split_at_commas;
use crate::limits::SWEEP_VALUES as MOST_VALUES;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    pub parameter: String,
    /// Each as `--set` takes it.
    pub values: Vec<String>,
}

impl Sweep {
    /// Every combination of one value from each, with the last changing fastest.
    pub fn grid(sweeps: &[Self]) -> Vec<Vec<&str>> {
        let mut cells = vec![Vec::new()];
        for sweep in sweeps {
            let longer =
                |cell: &Vec<_>| Vec::from_iter(sweep.values.iter().map(|value| [cell, &[value.as_str()][..]].concat()));
            cells = cells.iter().flat_map(longer).collect();
        }
        cells
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SweepError {
    NoName,
    EmptyValue,
    NoRange(String),
    TooMany,
}

impl std::fmt::Display for SweepError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NoName => write!(f, "write a parameter and its values, as in `NAME=5,10,20` or `NAME=5..20`"),
            Self::EmptyValue => write!(f, "a value is empty"),
            Self::NoRange(text) => write!(
                f,
                "`{}` is no range; write whole numbers as in `5..20`, or go by a number above 0 as in `5..20:5`",
                text.escape_debug()
            ),
            Self::TooMany => write!(f, "a sweep has at most {MOST_VALUES} values; go by more, as in `0..1000:50`"),
        }
    }
}

impl std::error::Error for SweepError {}

impl FromStr for Sweep {
    type Err = SweepError;

    fn from_str(text: &str) -> Result<Self, SweepError> {
        let (name, list) =
            text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or(SweepError::NoName)?;
        let mut values = Vec::new();
        for item in split_at_commas(list).map(str::trim) {
            if item.is_empty() {
                return Err(SweepError::EmptyValue);
            } else if item.contains("..") && !item.starts_with(['"', '\'', '[', '{']) {
                values.extend(range(item).ok_or_else(|| SweepError::NoRange(item.to_owned()))?.take(MOST_VALUES + 1));
            } else {
                values.push(item.to_owned());
            }
            if values.len() > MOST_VALUES {
                return Err(SweepError::TooMany);
            }
        }
        Ok(Self { parameter: name.trim().to_owned(), values })
    }
}

/// `FIRST..LAST` or `FIRST..LAST:STEP`, up or down, with both ends.
fn range(text: &str) -> Option<impl Iterator<Item = String> + use<>> {
    let number = |text: &str| text.trim().parse::<i64>().ok().map(i128::from);
    let (ends, step) = text.split_once(':').unwrap_or((text, "1"));
    let (first, last) = ends.split_once("..=").or_else(|| ends.split_once(".."))?;
    let (first, last, step) = (number(first)?, number(last)?, number(step).filter(|step| *step > 0)?);
    let direction = (last - first).signum();
    Some((0..=(last - first).abs() / step).map(move |index| (first + direction * index * step).to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<String, SweepError> {
        text.parse::<Sweep>().map(|sweep| sweep.values.join(" "))
    }

    #[test]
    fn values_are_listed_or_ranges() {
        assert_eq!(values(" n = 5, 10 ,20").unwrap(), "5 10 20");
        assert_eq!(values("n=1..3,10..22:5,1..-1").unwrap(), "1 2 3 10 15 20 1 0 -1");
        assert_eq!(values("n=true,east,[1,2],'a,..b'").unwrap(), "true east [1,2] 'a,..b'");
    }

    #[test]
    fn mistakes_are_told_apart() {
        assert_eq!(values("5,10"), Err(SweepError::NoName));
        assert_eq!(values("n=5,,10"), Err(SweepError::EmptyValue));
        assert_eq!(values("n=1..5:0"), Err(SweepError::NoRange("1..5:0".into())));
        assert_eq!(values("n=-9223372036854775808..9223372036854775807"), Err(SweepError::TooMany));
    }
}
