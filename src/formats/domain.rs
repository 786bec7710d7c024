//! The values that a field may have, and how each is spelt.

use std::ops::Range;

use crate::diagnostics::one_of;
use crate::ir::{Bounds, FormulaId, Type, Value};
use crate::limits;
use crate::runtime::{Executable, Fallible, Machine};

pub struct Domain {
    pub of: Type,
    pub min: Value,
    pub max: Value,
    /// Lists that the value must be in, the narrowest last.
    pub among: Vec<Value>,
}

impl Domain {
    pub fn new(m: &mut Machine, executable: &Executable, of: &Type, bounds: &[Bounds]) -> Fallible<Self> {
        let whole = match of {
            Type::Bool => (0, 1),
            Type::Player => (1, m.state.player_count()),
            Type::Square => m.squares().into_inner(),
            Type::Enum(kind) => (0, executable.game().members(*kind).len() as Value - 1),
            _ => (Value::MIN, Value::MAX),
        };
        let (min, max) = narrow(m, executable, whole, bounds.iter().map(|bounds| (bounds.min, bounds.max)))?;
        let among = bounds
            .iter()
            .filter_map(|bounds| bounds.among)
            .map(|list| executable.work_out(m, list))
            .collect::<Result<_, _>>()?;
        Ok(Self { of: of.clone(), min, max, among })
    }

    pub fn allows(&self, m: &Machine, value: Value) -> bool {
        (self.min..=self.max).contains(&value) && self.among.iter().all(|list| m.state.list(*list).contains(&value))
    }

    /// All the values that are spelt by name; `None` where they are numbers or any text.
    pub fn named(&self, m: &Machine) -> Option<Vec<Value>> {
        match self.of {
            Type::Enum(kind) => Some((0..m.game.members(kind).len() as Value).collect()),
            Type::Square if m.map().is_some() => Some(m.squares().collect()),
            Type::Text => self.among.first().map(|list| m.state.list(*list).to_vec()),
            _ => None,
        }
    }

    /// "a number from 1 to 6", "`N`, `B` or `P`"
    pub fn describe(&self, m: &Machine) -> String {
        let listed = self.named(m).or_else(|| self.among.last().map(|list| m.state.list(*list).to_vec()));
        if let Some(values) = listed {
            let allowed = values.into_iter().take(1000).filter(|value| self.allows(m, *value));
            return one_of(&allowed.map(|value| spell(m, &self.of, value)).collect::<Vec<_>>());
        }
        let noun = match self.of {
            Type::Text => return "a word".to_owned(),
            Type::Player => "a seat",
            Type::Square => "a square",
            _ => "a whole number",
        };
        match (self.min, self.max) {
            (Value::MIN, Value::MAX) => format!("{noun} of up to 18 digits"),
            (Value::MIN, max) => format!("{noun} of at most {max}"),
            (min, Value::MAX) => format!("{noun} of at least {min}"),
            (min, max) => format!("{noun} from {min} to {max}"),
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
pub fn spellings<'m>(m: &'m Machine, of: &Type, value: Value) -> Vec<&'m str> {
    match of {
        Type::Enum(kind) => m.game.types.enums[*kind]
            .member(value)
            .iter()
            .flat_map(|member| member.spellings())
            .map(String::as_str)
            .collect(),
        Type::Square => m.square_names(value).iter().map(|(name, _)| m.text(*name)).collect(),
        Type::Text => vec![m.text(value)],
        _ => Vec::new(),
    }
}

pub fn spell(m: &Machine, of: &Type, value: Value) -> String {
    spellings(m, of, value).first().map_or_else(|| value.to_string(), |spelling| (*spelling).to_owned())
}
