//! The input and output formats.

use super::{Column, DieId, FormulaId, Layout, SiteId, Slot, Table, TemplateId, Type};

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub layout: Layout,
    pub fields: Vec<Field>,
    pub games: Option<Games>,
}

#[derive(Clone, Debug)]
pub struct Games {
    /// A list of nothing, for the repetition and its bounds.
    pub list: Field,
    pub fields: Vec<Field>,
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
    pub shape: Shape,
    pub repeat: Option<Repeat>,
    pub when: Option<FormulaId>,
    pub prefix: Option<String>,
    pub optional: bool,
    pub bounds: Bounds,
    pub strict: Bounds,
    pub usual: Bounds,
    pub require: Option<Check>,
    /// Only `--strict` and `generate` keep to it.
    pub strict_require: Option<Check>,
    /// The formula gives a list of keys.
    pub distinct: Option<(FormulaId, Type)>,
    pub whole: Option<Check>,
    pub into: Option<Target>,
    pub joined: bool,
    pub per_line: Option<usize>,
    pub same_line: bool,
    /// The size of other things depends on it, so `generate` keeps it small.
    pub is_size: bool,
    /// Once it is read, the players can be seated.
    pub completes_players: bool,
    /// Once it is read, the board can be laid out.
    pub completes_board: bool,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Word,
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
    EndOfWord,
    EndOfLine,
    EndOfFile,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub min: Option<FormulaId>,
    pub max: Option<FormulaId>,
    pub among: Option<FormulaId>,
    pub min_count: Option<FormulaId>,
    pub max_count: Option<FormulaId>,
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
