//! The checks of the input's fields, applied to the parameters that stand in for them.
//!
//! A check is left out if it reads state, or a field that no parameter stands in for.

use std::collections::HashSet;

use crate::game::formats::{Domain, Seen, lengths};
use crate::game::{lay_board, seat_players};
use crate::lang::diagnostics::{Problem, Span, plural, shorten};
use crate::lang::ir::{
    Bounds, Check, Distinct, Expr, Field, FormulaId, ItemForm, Op, Place, Repeat, Segment, Slot, Value,
};
use crate::lang::rulefile::{At, Data, RuleSet};
use crate::limits;
use crate::vm::runtime::{Executable, Fault, Machine};

/// `executable` is made for an input, of a game that can be played without one.
pub fn on_params(set: &RuleSet, executable: &Executable) -> Vec<Problem> {
    let game = executable.game();
    let Some(input) = &game.input else { return Vec::new() };
    let state = (0..game.globals.len()).map(Slot::global);
    let mut trial =
        Trial { executable, m: Machine::new(&executable.program, limits::RANDOM_STEPS), unknown: state.collect() };
    let mut given = Vec::new();
    for field in input.top_fields() {
        let value = game.params.iter().find(|param| param.name == field.name).and_then(|param| param.value);
        match value.zip(written(set, &field.name)) {
            Some((value, written)) => {
                trial.m.state.set(field.slot, value);
                given.push((field, value, written));
            }
            None => drop(trial.unknown.insert(field.slot)),
        }
    }
    if seat_players(&mut trial.m, executable).and_then(|()| lay_board(&mut trial.m, executable)).is_err() {
        return Vec::new();
    }
    let warn = |(field, value, written): (&Field, Value, &At<Data>)| match trial.field(field, value, written) {
        Err(Stop::Broken(span, cause)) => Some(
            Problem::warning(span, format!("an input with this `{}` would be refused: {cause}", field.name))
                .related(game.sites[field.site].span, "by this field"),
        ),
        Ok(()) | Err(Stop::Fault) => None,
    };
    given.into_iter().filter_map(warn).collect()
}

fn written<'a>(set: &'a RuleSet, name: &str) -> Option<&'a At<Data>> {
    let setting = set.settings.iter().rfind(|setting| setting.name.as_str() == name);
    setting.map(|setting| &setting.value).or(set.file.params.get(name)?.value.as_ref())
}

enum Stop {
    Broken(Span, String),
    /// A check could not be worked out, so it says nothing about the parameter.
    Fault,
}

impl From<Box<Fault>> for Stop {
    fn from(_: Box<Fault>) -> Self {
        Self::Fault
    }
}

struct Trial<'a> {
    executable: &'a Executable,
    m: Machine,
    unknown: HashSet<Slot>,
}

impl Trial<'_> {
    fn is_known(&self, expr: &Expr) -> bool {
        !expr.contains(|part| match part {
            Expr::Get(Place::Slot(slot)) => self.unknown.contains(slot),
            Expr::Get(Place::Field(..)) => true,
            Expr::Op(op, ..) => matches!(op, Op::Peek(_) | Op::RollsLeft(_) | Op::Scripted(_) | Op::NextTile),
            _ => false,
        })
    }

    fn known(&self, formula: Option<FormulaId>) -> Option<FormulaId> {
        formula.filter(|formula| self.is_known(&self.executable.game().formulas[*formula].expr))
    }

    fn work_out(&mut self, formula: FormulaId) -> Result<Option<Value>, Stop> {
        Ok(self.known(Some(formula)).map(|formula| self.executable.work_out(&mut self.m, formula)).transpose()?)
    }

    fn bounds(&self, field: &Field) -> [Bounds; 1] {
        let Bounds { min, max, among, min_count, max_count } = field.bounds;
        let [min, max, among, min_count, max_count] =
            [min, max, among, min_count, max_count].map(|bound| self.known(bound));
        [Bounds { min, max, among, min_count, max_count }]
    }

    fn field(&mut self, field: &Field, value: Value, written: &At<Data>) -> Result<(), Stop> {
        let is_blank =
            if field.repeat.is_some() { self.m.state.list(value).is_empty() } else { value == field.item_type.blank() };
        let is_there = field.when.map_or(Ok(Some(1)), |when| self.work_out(when))? == Some(1);
        let checked = match field.repeat {
            _ if !is_there || (field.optional && is_blank) => Ok(false),
            Some(_) => self.list(field, value, written).map(|()| true),
            None => self.item(field, value, written, &mut Seen::default()).map(|()| true),
        };
        // Later fields see the whole value, whatever became of this one.
        self.m.state.set(field.slot, value);
        self.check(if checked? { field.whole } else { None }, written)
    }

    fn list(&mut self, field: &Field, list: Value, written: &At<Data>) -> Result<(), Stop> {
        let (items, bounds) = (self.m.state.list(list).to_vec(), self.bounds(field));
        let allowed = lengths(&mut self.m, self.executable, &bounds)?;
        let (mut count, mut subjects) = (None, None);
        match field.repeat {
            Some(Repeat::Count(formula)) => count = self.work_out(formula)?,
            Some(Repeat::Each(slot, _, formula)) => {
                subjects = self.work_out(formula)?.map(|list| (slot, self.m.state.list(list).to_vec()));
                count = subjects.as_ref().map(|(_, subjects)| subjects.len() as Value);
                self.unknown.extend(subjects.is_none().then_some(slot));
            }
            _ => {}
        }
        let wanted = match count {
            Some(count) if count != items.len() as Value => Some(plural(count, "item")),
            _ if items.len() < allowed.start => Some(format!("at least {}", plural(allowed.start, "item"))),
            _ if items.len() >= allowed.end => {
                Some(format!("at most {}", plural(allowed.end.saturating_sub(1), "item")))
            }
            _ => None,
        };
        if let Some(wanted) = wanted {
            return Err(Stop::Broken(written.span, format!("it must have {wanted}, but has {}", items.len())));
        }
        let (so_far, mut seen) = (self.m.state.new_list(Vec::new()), Seen::default());
        self.m.state.set(field.slot, so_far);
        for (index, (item, written)) in items.into_iter().zip(written.items()).enumerate() {
            subjects.iter().for_each(|(slot, subjects)| self.m.state.set(*slot, subjects[index]));
            self.item(field, item, written, &mut seen)?;
            self.m.append(so_far, item)?;
        }
        Ok(())
    }

    fn item(&mut self, field: &Field, value: Value, written: &At<Data>, seen: &mut Seen) -> Result<(), Stop> {
        if let ItemForm::Record(parts) = &field.shape {
            for (part, position) in parts {
                self.field(part, self.m.state.list(value)[*position], written.get(&part.name).unwrap_or(written))?;
            }
        } else {
            let bounds = self.bounds(field);
            let domain = Domain::new(&mut self.m, self.executable, field, &bounds)?;
            if !domain.allows(&self.m, value) {
                let cause = format!(
                    "`{}` must be {}, but is {}",
                    field.name,
                    domain.describe(&self.m),
                    shorten(&written.to_string())
                );
                return Err(Stop::Broken(written.span, cause));
            }
        }
        self.m.state.set(field.item_slot, value);
        self.check(field.require, written)?;
        let is_known = |key: &FormulaId| self.known(Some(*key)).is_some();
        let has_known_keys = match &field.distinct {
            Some(Distinct::Each(keys, _)) => is_known(keys),
            Some(Distinct::Together(parts, _)) => parts.iter().all(|(part, _)| is_known(part)),
            None => false,
        };
        if has_known_keys && let Some(again) = seen.repeated(&mut self.m, self.executable, field)? {
            return Err(Stop::Broken(written.span, format!("it has {again}")));
        }
        Ok(())
    }

    fn check(&mut self, check: Option<Check>, written: &At<Data>) -> Result<(), Stop> {
        let Some(Check { test, message }) = check else { return Ok(()) };
        if self.work_out(test)? != Some(0) {
            return Ok(());
        }
        let (_, pieces) = &self.executable.game().templates[message];
        let cause = match pieces.iter().filter_map(Segment::expression).all(|shown| self.is_known(shown)) {
            true => self.executable.render(&mut self.m, message)?,
            false => "it breaks a `require`".to_owned(),
        };
        Err(Stop::Broken(written.span, cause))
    }
}
