//! The values that a field may have, and how each is spelt.

use std::ops::Range;
use std::rc::Rc;

use super::names::Names;
use crate::lang::diagnostics::{one_of, plural};
use crate::lang::ir::{Bounds, EnumId, Field, FormulaId, Numeral, Type, Value};
use crate::limits;
use crate::vm::runtime::{Executable, Fallible, Machine};

pub struct Domain {
    pub of: Type,
    pub min: Value,
    pub max: Value,
    /// Lists that the value must be in, the narrowest last.
    pub among: Vec<Value>,
    pub numeral: Numeral,
    pub names: Option<Rc<Names>>,
    is_on_a_map: bool,
    pub is_on_a_grid: bool,
}

impl Domain {
    pub fn new(m: &mut Machine, executable: &Executable, field: &Field, bounds: &[Bounds]) -> Fallible<Self> {
        let (of, numeral) = (&field.item_type, field.look.numeral);
        let (min, max) = match of {
            Type::Bool => (0, 1),
            Type::Player => (1, m.state.player_count()),
            Type::Square => m.squares().into_inner(),
            Type::Enum(kind) => (0, executable.game().members(*kind).len() as Value - 1),
            _ => (Value::MIN, Value::MAX),
        };
        let whole = if numeral.first_letter.is_some() { (min.max(1), max.min(Numeral::LETTERS)) } else { (min, max) };
        let (min, max) = narrow(m, executable, whole, bounds.iter().map(|bounds| (bounds.min, bounds.max)))?;
        let among = bounds
            .iter()
            .filter_map(|bounds| bounds.among)
            .map(|list| executable.work_out(m, list))
            .collect::<Result<_, _>>()?;
        let is_on_a_map = *of == Type::Square && m.map().is_some();
        let is_on_a_grid = *of == Type::Square && m.outline().is_some();
        Ok(Self { of: of.clone(), min, max, among, numeral, names: None, is_on_a_map, is_on_a_grid })
    }

    pub fn allows(&self, m: &Machine, value: Value) -> bool {
        (self.min..=self.max).contains(&value)
            && self.among.iter().all(|list| m.state.list(*list).contains(&value))
            && self.names.as_ref().is_none_or(|names| names.of(value).is_some())
    }

    pub fn is_spelt_by_name(&self) -> bool {
        matches!(self.of, Type::Enum(_) | Type::Text) || self.is_on_a_map || self.is_on_a_grid || self.names.is_some()
    }

    pub fn spell(&self, m: &Machine, value: Value) -> String {
        match self.names.as_ref().and_then(|names| names.of(value)) {
            Some(name) => name.to_owned(),
            None if self.is_spelt_by_name() => spell(m, &self.of, value),
            None => self.numeral.spell(value.into()),
        }
    }

    /// The board's default tile, or else the first that is listed, or the number nearest to 0.
    pub fn plainest(&self, m: &Machine) -> Option<Value> {
        let plain = match &m.game.board {
            Some(board) if self.of == Type::Enum(EnumId::TILE) => board.default_tile,
            _ => 0.min(self.max).max(self.min),
        };
        if self.of != Type::Text && self.allows(m, plain) {
            return Some(plain);
        }
        let mut listed = self.listed(m)?;
        if !self.is_spelt_by_name() {
            listed.sort_by_key(|value| value.unsigned_abs());
        }
        listed.into_iter().find(|value| self.allows(m, *value))
    }

    fn listed(&self, m: &Machine) -> Option<Vec<Value>> {
        self.named(m).or_else(|| self.among.last().map(|list| m.state.list(*list).to_vec()))
    }

    /// All the values that are spelt by name; `None` where they are numbers or any text.
    pub fn named(&self, m: &Machine) -> Option<Vec<Value>> {
        if let Some(names) = &self.names {
            return Some(names.values().collect());
        }
        match self.of {
            Type::Enum(kind) => Some((0..m.game.members(kind).len() as Value).collect()),
            Type::Square if self.is_on_a_map => Some(m.squares().collect()),
            Type::Text => self.among.first().map(|list| m.state.list(*list).to_vec()),
            _ => None,
        }
    }

    /// "a number from 1 to 6", "`N`, `B` or `P`"
    pub fn describe(&self, m: &Machine) -> String {
        if let Some(values) = self.listed(m) {
            let allowed = values.into_iter().take(1000).filter(|value| self.allows(m, *value));
            return one_of(&allowed.map(|value| self.spell(m, value)).collect::<Vec<_>>());
        }
        if let Some(outline) = m.outline()
            && self.is_on_a_grid
        {
            return format!("a square from a1 to {}", crate::lang::ir::grid_name(outline.columns, outline.rows));
        }
        let Numeral { digits, places, first_letter } = self.numeral;
        let noun = match self.of {
            Type::Text => return "a word".to_owned(),
            _ if first_letter.is_some() => "a letter",
            Type::Player => "a seat",
            Type::Square => "a square",
            _ if places > 0 => "a number",
            _ => "a whole number",
        };
        let [min, max] = [self.min, self.max].map(|bound| self.spell(m, bound));
        let range = match (self.min, self.max) {
            (Value::MIN, Value::MAX) => format!("{noun} of up to 18 digits"),
            (Value::MIN, _) => format!("{noun} of at most {max}"),
            (_, Value::MAX) => format!("{noun} of at least {min}"),
            _ => format!("{noun} from {min} to {max}"),
        };
        match (places, digits) {
            (1.., _) => format!("{range}, with {} after a point", plural(places, "place")),
            (0, 2..) => format!("{range}, written with {digits} digits"),
            _ => range,
        }
    }
}

fn narrow(
    m: &mut Machine,
    executable: &Executable,
    (mut min, mut max): (Value, Value),
    bounds: impl Iterator<Item = (Option<FormulaId>, Option<FormulaId>)>,
) -> Fallible<(Value, Value)> {
    for (low, high) in bounds {
        min = low.map_or(Ok(min), |low| executable.work_out(m, low))?.max(min);
        max = high.map_or(Ok(max), |high| executable.work_out(m, high))?.min(max);
    }
    Ok((min, max))
}

/// The lengths that a list may have.
pub fn lengths(m: &mut Machine, executable: &Executable, bounds: &[Bounds]) -> Fallible<Range<usize>> {
    let whole = (0, limits::LIST_LENGTH as Value);
    let (min, max) = narrow(m, executable, whole, bounds.iter().map(|bounds| (bounds.min_count, bounds.max_count)))?;
    Ok(min as usize..(max.max(-1) + 1) as usize)
}

/// Every way to spell a named value, the usual one first.
#[inline]
pub fn spellings<'m>(m: &'m Machine, of: &Type, value: Value) -> &'m [String] {
    let text = |text: Value| std::slice::from_ref(&m.texts[text as usize]);
    match of {
        Type::Enum(kind) => m.game.types.enums[*kind].member(value).map_or(&[], |member| member.spellings()),
        // An input gives a square of a track by its number, named or not.
        Type::Square if m.map().is_some() => m.square_names(value).map_or(&[], |(name, _)| text(name)),
        Type::Text => text(value),
        _ => &[],
    }
}

pub fn spell(m: &Machine, of: &Type, value: Value) -> String {
    let on_a_grid = || if *of == Type::Square { m.grid_name(value) } else { None };
    spellings(m, of, value).first().cloned().or_else(on_a_grid).unwrap_or_else(|| value.to_string())
}
