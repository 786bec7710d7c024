//! How far a number in an output may be from the one in the answer.

use std::str::FromStr;

/// An error of exactly the tolerance passes, though binary fractions may make it a hair larger.
const ROUNDING: f64 = 1.000_001;

/// The absolute or relative error that is allowed.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance(f64);

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let error = text.parse().ok().filter(|error: &f64| error.is_finite() && *error >= 0.0);
        error.map(Self).ok_or("it must be a number from 0 up, such as 0.001 or 1e-6")
    }
}

impl Tolerance {
    /// Whether two words are the same but for the last places of a number.
    pub fn accepts(self, expected: &[u8], found: &[u8]) -> bool {
        let (Some(expected), Some(found)) = (Numeral::of(expected), Numeral::of(found)) else { return false };
        (expected.before, expected.after) == (found.before, found.after)
            && (expected.value - found.value).abs() <= self.0 * ROUNDING * expected.value.abs().max(1.0)
    }
}

/// A word with one number in it, such as `0.5`, `33.3%` or `Cash=900,`.
struct Numeral<'a> {
    before: &'a [u8],
    value: f64,
    after: &'a [u8],
}

impl<'a> Numeral<'a> {
    fn of(word: &'a [u8]) -> Option<Self> {
        let mut start = word.iter().position(u8::is_ascii_digit)?;
        start -= usize::from(word[..start].ends_with(b"."));
        start -= usize::from(matches!(word[..start].last(), Some(b'-' | b'+')));
        let end = word.iter().rposition(u8::is_ascii_digit)? + 1;
        let value: f64 = str::from_utf8(&word[start..end]).ok()?.parse().ok()?;
        value.is_finite().then_some(Self { before: &word[..start], value, after: &word[end..] })
    }
}
