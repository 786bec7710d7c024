//! How a field looks, as `line`, `prefix` and `same_line` say: the fixed text around it, and what shows where a value ends.

use super::Numeral;

/// What stands before a word in the exact layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    #[default]
    Nothing,
    Space,
    Line,
    EmptyLine,
    StartOfFile,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// A run of letters and digits, or one other character.
    Text(String),
    /// A `prefix`: a whole word, after which the line may break.
    Word(String),
    /// `{}` in a closing line.
    AnyWord,
}

/// Text that an input must have. It is kept in small pieces, because people space them in their own ways.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fixed {
    /// Each with the gap before it.
    pub marks: Vec<(Gap, Mark)>,
    pub gap_after: Gap,
}

impl Fixed {
    pub fn of(text: &str) -> Self {
        let mut fixed = Self::default();
        fixed.push_text(text);
        fixed
    }

    pub fn push_text(&mut self, text: &str) {
        for c in text.chars() {
            match (c, self.gap_after, self.marks.last_mut()) {
                ('\n', Gap::Nothing | Gap::Space, _) => self.gap_after = Gap::Line,
                ('\n', ..) => self.gap_after = Gap::EmptyLine,
                _ if c.is_whitespace() => self.gap_after = self.gap_after.max(Gap::Space),
                (_, Gap::Nothing, Some((_, Mark::Text(word))))
                    if c.is_alphanumeric() && word.ends_with(char::is_alphanumeric) =>
                {
                    word.push(c)
                }
                _ => self.push(Mark::Text(c.to_string())),
            }
        }
    }

    pub fn push(&mut self, mark: Mark) {
        self.marks.push((std::mem::take(&mut self.gap_after), mark));
    }

    pub fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    pub fn is_a_prefix(&self) -> bool {
        matches!(self.marks[..], [(_, Mark::Word(_))])
    }

    /// The gap before the mark at this position, or after the last.
    pub fn gap_at(&self, index: usize) -> Gap {
        self.marks.get(index).map_or(self.gap_after, |(gap, _)| *gap)
    }

    /// As a message quotes it: from one mark to the end of its line.
    pub fn quote(&self, from: usize) -> String {
        let mut quoted = String::new();
        for (gap, mark) in &self.marks[from..] {
            match gap {
                _ if quoted.is_empty() => {}
                Gap::Nothing => {}
                Gap::Space => quoted.push(' '),
                _ => break,
            }
            quoted.push_str(if let Mark::Text(text) | Mark::Word(text) = mark { text } else { "{}" });
        }
        quoted
    }
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub lead: Fixed,
    pub trail: Fixed,
}

/// What comes after a value, or after a list.
#[derive(Clone, Debug, Default)]
pub struct Sequel {
    /// The fixed texts that may come next.
    pub stops: Vec<Fixed>,
    /// How many values of one word come before those, or before the end of the line.
    pub words: usize,
    /// The next value follows without a space.
    pub touches: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Look {
    /// The `line` that shows the field or its items, for messages.
    pub line: Option<String>,
    /// Around the whole field.
    pub frame: Frame,
    /// Around each item, or around a record's fields.
    pub item_frame: Frame,
    /// The least gap before the field. It is none where a `line` says what stands there.
    pub gap: Gap,
    /// The field is on the line of one before it, and is absent if that one is.
    pub is_guest: bool,
    pub separator: Option<Fixed>,
    pub numeral: Numeral,
    pub after_item: Sequel,
    pub after_field: Sequel,
}

impl Look {
    /// The fixed text that the field starts with, which shows whether an optional one is there.
    pub fn opening(&self) -> Option<&Fixed> {
        [&self.frame.lead, &self.item_frame.lead].into_iter().find(|lead| lead.has_marks())
    }
}
