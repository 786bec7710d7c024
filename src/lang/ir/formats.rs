//! The input and output formats.

use super::{ChoiceId, Column, DieId, Fixed, FormulaId, Layout, Look, SiteId, Slot, Table, TemplateId, Type};

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub layout: Layout,
    pub fields: Vec<Field>,
    pub games: Option<Games>,
    /// Holds `is_strict`.
    pub strict_slot: Option<Slot>,
    pub scripts: Vec<Script>,
}

/// A list whose items answer choices, one for each time that any of them is asked.
#[derive(Clone, Debug)]
pub struct Script {
    pub field: Field,
    pub choices: Vec<ChoiceId>,
}

impl Input {
    /// Those that rules read by name, in the order of the file.
    pub fn top_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().chain(self.games.iter().flat_map(|games| games.fields.iter().chain(&games.after)))
    }

    /// Those, the list of games, and the fields of records.
    pub fn all_fields(&self) -> Vec<&Field> {
        self.top_fields().chain(self.games.iter().map(|games| &games.list)).flat_map(Field::with_parts).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Games {
    /// A list of nothing, for the repetition and its bounds.
    pub list: Field,
    pub fields: Vec<Field>,
    /// The file's own fields that come after the last game.
    pub after: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub site: SiteId,
    pub name: String,
    pub about: Option<String>,
    /// Holds the whole field: the value, or the list so far.
    pub slot: Slot,
    /// Holds the item just read, as `value`.
    pub item_slot: Slot,
    pub item_type: Type,
    pub shape: ItemForm,
    pub repeat: Option<Repeat>,
    pub when: Option<FormulaId>,
    pub optional: bool,
    pub bounds: Bounds,
    pub strict: Bounds,
    pub usual: Bounds,
    pub require: Option<Check>,
    /// Only `--strict` and `generate` keep to it.
    pub strict_require: Option<Check>,
    pub distinct: Option<Distinct>,
    pub whole: Option<Check>,
    pub into: Option<Target>,
    pub joined: bool,
    pub per_line: Option<FormulaId>,
    /// Unless `per_line` says otherwise, each item has a line of its own.
    pub has_item_lines: bool,
    pub look: Look,
    pub called: Option<Called>,
    /// The size of other things depends on it, so `generate` keeps it small.
    pub is_size: bool,
    /// Once it is read, the players can be seated.
    pub completes_players: bool,
    /// Once it is read, the board can be laid out.
    pub completes_board: bool,
}

impl Field {
    /// This, and all the fields inside it.
    pub fn with_parts(&self) -> Vec<&Self> {
        let mut all = vec![self];
        if let ItemForm::Record(parts) = &self.shape {
            all.extend(parts.iter().flat_map(|(part, _)| part.with_parts()));
        }
        all
    }

    /// The bounds that a value must keep to when it is read.
    pub fn read_bounds(&self, is_strict: bool) -> Vec<Bounds> {
        if is_strict { vec![self.bounds, self.strict] } else { vec![self.bounds] }
    }

    pub fn stores_each_item(&self) -> bool {
        matches!((&self.repeat, self.into), (Some(Repeat::Each(..)), Some(Target::Slot(_) | Target::Field(..))))
    }

    pub fn whole_type(&self) -> Type {
        if self.repeat.is_some() { self.item_type.clone().list() } else { self.item_type.clone() }
    }
}

#[derive(Clone, Debug)]
pub enum ItemForm {
    Word,
    /// Text with spaces, up to the end of the line or to what its `line` has next.
    RestOfLine,
    /// The fields as they come, each with its position in the record.
    Record(Vec<(Field, usize)>),
}

#[derive(Clone, Debug)]
pub enum Repeat {
    Count(FormulaId),
    Each(Slot, Type, FormulaId),
    Until(Until),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Until {
    Words(Vec<String>),
    /// The gap after it is the least that must follow for it to close the list.
    Fixed(Fixed),
    EndOfWord,
    EndOfLine,
    EndOfParagraph,
    EndOfFile,
}

impl Until {
    /// The text that closes the list, if any does.
    pub fn closing(&self) -> Option<String> {
        match self {
            Self::Words(words) => Some(words.join(" ")),
            Self::Fixed(fixed) => Some(fixed.quote(0)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Distinct {
    /// A list of keys of this type, each of which may come up only once.
    Each(FormulaId, Type),
    /// One key of several parts, and how to show it.
    Together(Vec<(FormulaId, Type)>, TemplateId),
}

/// The text that stands for a player, a square or a member of an enumeration, which is in the slot.
#[derive(Clone, Copy, Debug)]
pub struct Called {
    pub slot: Slot,
    pub name: FormulaId,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub min: Option<FormulaId>,
    pub max: Option<FormulaId>,
    pub among: Option<FormulaId>,
    pub min_count: Option<FormulaId>,
    pub max_count: Option<FormulaId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    Min,
    Max,
    MinCount,
    MaxCount,
}

impl Bound {
    pub const ALL: [Self; 4] = [Self::Min, Self::Max, Self::MinCount, Self::MaxCount];

    pub fn key(self) -> &'static str {
        ["min", "max", "min_count", "max_count"][self as usize]
    }

    /// The `strict` one, if there are two.
    pub fn of(self, field: &Field) -> Option<FormulaId> {
        let own = |bounds: Bounds| [bounds.min, bounds.max, bounds.min_count, bounds.max_count][self as usize];
        own(field.strict).or(own(field.bounds))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Check {
    pub test: FormulaId,
    pub message: TemplateId,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Script(DieId),
    /// One more roll for the die's script.
    Roll(DieId),
    /// The field is one of the input's `scripts`.
    Answers,
    Slot(Slot),
    /// The formula gives the row.
    Field(Table, Column, FormulaId),
}

#[derive(Clone, Debug, Default)]
pub struct Output {
    pub lines: Vec<Line>,
    pub between_games: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub each: Option<(Slot, FormulaId)>,
    /// The first whose condition holds is printed.
    pub cases: Vec<(FormulaId, TemplateId)>,
}
