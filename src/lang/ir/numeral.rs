//! How a whole number is written, in an input and in a template alike.

use super::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Numeral {
    /// Leading zeros make up this many digits before the point.
    pub digits: usize,
    /// The number's last digits, which stand after a point.
    pub places: usize,
    /// The letter for 1, if numbers are written as letters.
    pub first_letter: Option<char>,
}

impl Numeral {
    pub const LETTERS: Value = 26;

    /// A number that has no letter is written in digits.
    pub fn spell(self, number: i128) -> String {
        if self == Self::default() {
            return number.to_string();
        } else if let Some(letter) = self.letters().zip(1..).find_map(|(letter, at)| (at == number).then_some(letter)) {
            return letter.to_string();
        }
        let digits = format!("{:0width$}", number.unsigned_abs(), width = self.digits.max(1) + self.places);
        let (whole, fraction) = digits.split_at(digits.len() - self.places);
        format!("{}{whole}{}{fraction}", if number < 0 { "-" } else { "" }, if self.places > 0 { "." } else { "" })
    }

    /// `top / bottom` in units of the last place. A half is rounded away from zero.
    pub fn ratio(self, top: Value, bottom: Value) -> Option<i128> {
        let (top, bottom) = (i128::from(top) * 10_i128.pow(self.places as u32), i128::from(bottom));
        let size = (2 * top.abs() + bottom.abs()).checked_div(2 * bottom.abs())?;
        Some(size * top.signum() * bottom.signum())
    }

    /// Takes any spelling that leaves no doubt: either case, a `+`, and any number of zeros at either end.
    pub fn read(self, word: &str) -> Option<Value> {
        if self.first_letter.is_some() {
            let written: char = word.parse().ok()?;
            return self
                .letters()
                .zip(1..)
                .find_map(|(letter, at)| letter.eq_ignore_ascii_case(&written).then_some(at));
        } else if self.places == 0 {
            return word.parse().ok();
        }
        let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
        let fraction = fraction.trim_end_matches('0');
        let fits = word.contains(|c: char| c.is_ascii_digit())
            && fraction.len() <= self.places
            && fraction.bytes().all(|byte| byte.is_ascii_digit());
        if fits { format!("{whole}{fraction:0<width$}", width = self.places).parse().ok() } else { None }
    }

    /// How much of the start of `text` looks like such a number.
    pub fn length_in(self, text: &str) -> usize {
        let first = text.chars().next().map_or(0, char::len_utf8);
        if self.first_letter.is_some() {
            return first;
        }
        let digits_from = |at: usize| at + text[at..].bytes().take_while(u8::is_ascii_digit).count();
        let whole = digits_from(first);
        let has_fraction = self.places > 0 && text[whole..].starts_with('.') && digits_from(whole + 1) > whole + 1;
        if has_fraction { digits_from(whole + 1) } else { whole }
    }

    /// The characters of a number that touches the next one, where only their count can tell the two apart.
    pub fn joined_width(self) -> usize {
        self.digits.max(1) + if self.places > 0 { 1 + self.places } else { 0 }
    }

    fn letters(self) -> impl Iterator<Item = char> {
        self.first_letter.into_iter().flat_map(|first| (first..).take(Self::LETTERS as usize))
    }
}
