//! Finds the value that starts at a place in an input's text, and where it ends.

use super::domain::spellings;
use super::feed::{Joint, Wanted};
use super::names::Names;
use super::refusal::Refusal;
use super::scanner::{Scanner, is_blank};
use crate::lang::diagnostics::shorten;
use crate::lang::ir::{Fixed, Gap, ItemForm, Type, Value, grid_name, grid_place};
use crate::vm::runtime::Machine;

/// How many bytes to look on for fixed text that is spaced as declared, past some that isn't.
const LOOKAHEAD: usize = 200;

impl Scanner<'_> {
    /// The value and its length.
    pub fn value(&self, m: &mut Machine, at: usize, wanted: &Wanted<'_>) -> Result<(Value, usize), Refusal> {
        let found = match &wanted.domain.names {
            Some(names) => self.name(m, at, wanted, names)?,
            None if wanted.domain.is_on_a_grid => self.square_of_grid(m, at, wanted)?,
            None => match wanted.domain.named(m) {
                Some(values) => self.code(m, at, wanted, &values),
                None => self.plain_value(m, at, wanted),
            },
        };
        found.ok_or_else(|| Refusal::Unfit(at..self.end_of_value(at, wanted)))
    }

    /// The longest name that fits. Letter case and spacing count only where they tell two names apart.
    fn name(
        &self,
        m: &Machine,
        at: usize,
        wanted: &Wanted<'_>,
        names: &Names,
    ) -> Result<Option<(Value, usize)>, Refusal> {
        let mut fitting = names.at_start_of(&self.text[at..]);
        let Some((written, alike)) = fitting.find(|(written, _)| self.may_end(at + written.len(), wanted)) else {
            return Ok(None);
        };
        let mut values: Vec<Value> = alike.iter().copied().filter(|value| wanted.domain.allows(m, *value)).collect();
        if self.strict || values.iter().any(|value| names.of(*value) == Some(written)) {
            values.retain(|value| names.of(*value) == Some(written));
        }
        if values.len() > 1 {
            let kind = m.game.types.name(&wanted.domain.of);
            let message =
                format!("more than one {kind} is called `{}`, so it is unclear which is meant", shorten(written));
            return Err(Refusal::Because(at..at + written.len(), message));
        }
        Ok(values.first().map(|value| (*value, written.len())))
    }

    fn square_of_grid(&self, m: &Machine, at: usize, wanted: &Wanted<'_>) -> Result<Option<(Value, usize)>, Refusal> {
        let place = grid_place(&self.text[at..]).filter(|(.., length)| self.may_end(at + length, wanted));
        let Some((column, row, length)) = place else { return Ok(None) };
        let (square, written, name) =
            (m.square_in_grid(column, row), &self.text[at..at + length], grid_name(column, row));
        if self.strict && square.is_some() && written != name {
            return Err(Refusal::Because(
                at..at + length,
                format!("the square `{written}` must be written as `{name}`"),
            ));
        }
        Ok(square.map(|square| (square, length)))
    }

    /// A number, or text that is not from a list.
    fn plain_value(&self, m: &mut Machine, at: usize, wanted: &Wanted<'_>) -> Option<(Value, usize)> {
        let (word, numeral) = (&self.text[at..self.end_of_value(at, wanted)], wanted.domain.numeral);
        let value = match wanted.domain.of {
            Type::Text if word.is_empty() || word.contains(|c: char| c.is_control() && c != '\t') => None,
            // In a `line`, the spaces inside a name are as free as those around it.
            Type::Text if wanted.field.look.line.is_some() => {
                let text = word.split(is_blank).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
                (!self.strict || text == word).then(|| m.intern(&text))
            }
            Type::Text => Some(m.intern(word)),
            _ => numeral.read(word).filter(|number| !self.strict || numeral.spell((*number).into()) == word),
        };
        value.map(|value| (value, word.len()))
    }

    /// Of the codes that fit, the best is the longest, then one that is allowed here, then one in the same case.
    fn code(&self, m: &Machine, at: usize, wanted: &Wanted<'_>, values: &[Value]) -> Option<(Value, usize)> {
        let mut best = None;
        for value in values {
            for spelling in spellings(m, &wanted.domain.of, *value).iter().rev() {
                let Some(length) = self.matched(at, spelling).filter(|length| self.may_end(at + length, wanted)) else {
                    continue;
                };
                let merit = (length, wanted.domain.allows(m, *value), self.text[at..].starts_with(spelling));
                best = best.filter(|(best, _)| *best >= merit).or(Some((merit, *value)));
            }
        }
        best.map(|((length, ..), value)| (value, length))
    }

    fn may_end(&self, at: usize, wanted: &Wanted<'_>) -> bool {
        wanted.joint != Joint::Apart || self.ends_well(at, &wanted.field.look.after_item.stops)
    }

    /// Where the value that starts here ends, unless it is a code or a name.
    fn end_of_value(&self, at: usize, wanted: &Wanted<'_>) -> usize {
        let (rest, look, of) = (&self.text[at..], &wanted.field.look, &wanted.domain.of);
        let stops = look.after_item.stops.as_slice();
        let characters =
            |count| at + rest.chars().take(count).take_while(|c| !is_blank(*c)).map(char::len_utf8).sum::<usize>();
        let is_number = *of == Type::Int || (look.line.is_some() && !wanted.domain.is_spelt_by_name());
        match wanted.joint {
            _ if matches!(wanted.field.shape, ItemForm::RestOfLine) => {
                self.end_of_text(at, stops, look.after_item.words)
            }
            Joint::InList => characters(look.numeral.joined_width()),
            Joint::InRecord if look.numeral.digits > 1 => characters(look.numeral.joined_width()),
            Joint::InRecord if is_number => at + look.numeral.length_in(rest),
            // A sign or a point in a number is no stop.
            _ if is_number && rest.starts_with(|c: char| c.is_alphanumeric() || "+-.".contains(c)) => {
                self.first_stop(at + look.numeral.length_in(rest), stops, is_blank)
            }
            _ => self.first_stop(at, stops, is_blank),
        }
    }

    /// Text with spaces leaves a word for each of the values that follow it.
    fn end_of_text(&self, at: usize, stops: &[Fixed], words: usize) -> usize {
        let text = self.text[at..self.first_stop(at, stops, |c| c == '\n')].trim_end_matches(is_blank);
        let without_last_word = |text: &str| text.trim_end_matches(|c| !is_blank(c)).trim_end_matches(is_blank).len();
        at + (0..words).fold(text.len(), |length, _| without_last_word(&text[..length]))
    }

    /// The first stop that is spaced as declared, or else the first at all, or else the first boundary.
    fn first_stop(&self, from: usize, stops: &[Fixed], is_boundary: fn(char) -> bool) -> usize {
        let mut loose = None;
        for (at, c) in self.text[from..].char_indices().map(|(offset, c)| (from + offset, c)) {
            if is_boundary(c) {
                let is_at_stop = loose.is_some() && stops.iter().any(|stop| self.sees(stop, at, Gap::Nothing));
                return if is_at_stop { at } else { loose.unwrap_or(at) };
            } else if let Some(loose) = loose.filter(|loose| at > loose + LOOKAHEAD) {
                return loose;
            }
            for stop in stops.iter().filter(|stop| !is_blank(c) && stop.gap_at(0) < Gap::Line) {
                let Some(end) = self.end_of(stop, at) else { continue };
                let starts_well = stop.gap_at(0) == Gap::Nothing || self.text[..at].ends_with(is_blank);
                if starts_well && (stop.gap_after < Gap::Line || self.ends_line(end)) {
                    return at;
                } else if starts_well || !self.is_inside_run(at) {
                    loose.get_or_insert(at);
                }
            }
        }
        loose.unwrap_or(self.text.len())
    }
}
