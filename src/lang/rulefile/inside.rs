//! Settings that reach inside a parameter, such as `links[2].to=94`.

use super::model::{Param, RuleFile};
use super::{At, Data, RuleSet, Setting};
use crate::lang::diagnostics::{Problem, Span, plural};

/// The parameter that a name leads into, with the start of the name that spells it.
pub(super) fn parameter_in<'f, 'n>(file: &'f RuleFile, name: &'n str) -> Option<(&'n str, &'f Param)> {
    let mut starts = name.match_indices(['[', '.']).map(|(end, _)| &name[..end]).chain([name]).rev();
    starts.find_map(|start| {
        let of_strategy = || {
            let (strategy, own) = start.split_once('.')?;
            file.strategies.get(strategy)?.params.get(own)
        };
        Some((start, file.params.get(start).or_else(of_strategy)?))
    })
}

/// Whether a name is the other, or leads into it.
pub fn is_within(name: &str, other: &str) -> bool {
    name.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']))
}

/// Each that reaches inside a parameter becomes one that gives all of it.
pub fn of_whole_parameters(settings: Vec<Setting>, file: &RuleFile, problems: &mut Vec<Problem>) -> Vec<Setting> {
    let mut wholes: Vec<Setting> = Vec::new();
    for Setting { name, value } in settings {
        let parameter = parameter_in(file, &name).map_or_else(|| before_an_item(&name), |(parameter, _)| parameter);
        let around = if parameter == name.as_str() { None } else { present_value(file, &wholes, parameter) };
        let Some(mut whole) = around.cloned() else {
            wholes.push(Setting { name: At { value: parameter.to_owned(), span: name.span }, value });
            continue;
        };
        whole.span = value.span;
        match part(&mut whole, &name, parameter.len(), name.span) {
            Ok(part) => *part = value,
            Err(problem) => problems.push(problem),
        }
        wholes.push(Setting { name: At { value: parameter.to_owned(), span: name.span }, value: whole });
    }
    wholes
}

/// Of a parameter that doesn't exist, so that the nearest name can be offered.
fn before_an_item(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

fn present_value<'v>(file: &'v RuleFile, settings: &'v [Setting], parameter: &str) -> Option<&'v At<Data>> {
    let (_, declared) = parameter_in(file, parameter)?;
    let setting = settings.iter().rfind(|setting| setting.name.as_str() == parameter);
    setting.map(|setting| &setting.value).or(declared.value.as_ref())
}

/// `whole` is what the first `done` bytes of the name lead to.
fn part<'v>(mut whole: &'v mut At<Data>, name: &str, mut done: usize, span: Span) -> Result<&'v mut At<Data>, Problem> {
    while done < name.len() {
        let (outer, rest) = name.split_at(done);
        let refusal = |message: String| Problem::error(span, message);
        let item = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')).map(|(number, _)| number);
        let field = rest.strip_prefix('.').and_then(|rest| rest.split(['[', '.']).next());
        (whole, done) = match (&mut whole.value, item, field) {
            (Data::List(items), Some(number), _) => {
                let has = format!("`{outer}` has {}, so there is no item {number}", plural(items.len(), "item"));
                let found =
                    number.trim().parse::<usize>().ok().and_then(|number| items.get_mut(number.checked_sub(1)?));
                (found.ok_or_else(|| refusal(has).help("items are counted from 1"))?, done + number.len() + 2)
            }
            (Data::Table(fields), _, Some(field)) => {
                let unknown = refusal(format!("`{outer}` has no field `{field}`")).suggest(field, fields.keys());
                (fields.0.get_mut(field).ok_or(unknown)?, done + field.len() + 1)
            }
            (_, Some(_), _) => return Err(refusal(format!("`{outer}` is no list, so it has no items"))),
            (_, _, Some(_)) => return Err(refusal(format!("`{outer}` is no record, so it has no fields"))),
            _ => return Err(refusal(format!("`{rest}` names no item or field")).help("write it as in `links[2].to`")),
        };
    }
    Ok(whole)
}

impl RuleSet {
    /// What a name has with the settings, if it leads to anything.
    pub fn value_at(&self, name: &str) -> Option<Data> {
        if let Some(field) = self.member_field(name) {
            let setting = self.settings.iter().rfind(|setting| setting.name.as_str() == name);
            return Some(setting.map_or(field.value, |setting| setting.value.value.clone()));
        }
        let (parameter, _) = parameter_in(&self.file, name)?;
        let mut whole = present_value(&self.file, &self.settings, parameter)?.clone();
        part(&mut whole, name, parameter.len(), Span::default()).ok().map(|part| part.value.clone())
    }
}
