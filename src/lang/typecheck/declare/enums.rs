//! `[enums]`: types of the file's own, and the fields of their members.

use super::kinds::member;
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{EnumId, MemberField, Type, Value};
use crate::lang::rulefile::{At, Data, Named};
use crate::lang::typecheck::builtins::{self, Class, Holder};
use crate::lang::typecheck::checker::{Checked, Checker};
use crate::lang::typecheck::code::strings::literal;

/// These keys of a member say how it is spelt and shown. All others are its fields.
const SETTINGS: [&str; 2] = ["code", "title"];

impl Checker<'_> {
    pub fn declare_enums(&mut self) {
        for setting in self.settings() {
            if let Some(field) = self.set.member_field(&setting.name) {
                self.declared.field_settings.push((field.path.map(str::to_owned), setting.value));
            }
        }
        let mut declared = Vec::new();
        for (name, members) in self.file.enums.iter() {
            let names = match &members.value {
                Data::Table(members) => {
                    members.iter().map(|(name, fields)| self.member_with_fields(name, fields)).collect()
                }
                _ => self.names_in(members).iter().map(|name| member(name, None, &None)).collect(),
            };
            declared.push((self.declare_own_enum(name, names), members));
        }
        // A field may name a member of a later enumeration.
        for (kind, members) in declared {
            members.as_table().into_iter().for_each(|members| self.declare_member_fields(kind, members, false));
        }
    }

    /// A name, or a list of them.
    pub fn names_in(&mut self, names: &At<Data>) -> Vec<At<String>> {
        let name = |item: &At<Data>| match &item.value {
            Data::Text(text) => Some(At { value: text.clone(), span: item.span }),
            other => {
                let help = matches!(other, Data::Number(_) | Data::Bool(_)).then(|| format!("write \"{other}\""));
                self.report(Problem { help, ..Problem::error(item.span, "expected a name in quotes") });
                None
            }
        };
        names.items().iter().filter_map(name).collect()
    }

    pub fn member_with_fields(&mut self, name: &At<String>, fields: &At<Data>) -> super::kinds::Declared {
        if fields.as_table().is_none() {
            let problem = Problem::error(fields.span, format!("the fields of `{name}` must be a table"));
            self.report(problem.help(format!("give each a name, as in `{name} = {{ points = 1 }}`")));
        }
        let title = fields.get("title").map(|title| At { value: title.plain(), span: title.span });
        member(name, fields.get("code"), &title)
    }

    /// Cards of many sorts share one type, so one of them may lack a field.
    pub fn declare_member_fields(&mut self, kind: EnumId, members: &Named<At<Data>>, are_cards: bool) {
        let keys = members.values().filter_map(|fields| fields.as_table()).flat_map(|fields| fields.keys());
        let names: indexmap::IndexSet<&At<String>> = keys.filter(|key| !SETTINGS.contains(&key.as_str())).collect();
        for name in names.into_iter().filter(|name| !are_cards || name.as_str() != "copies") {
            self.require_name(name);
            match self.member_field_of(kind, name, members, are_cards) {
                Ok(field) => self.game.types.enums[kind].fields.push(field),
                Err(_) => drop(self.declared.broken.insert(name.value.clone())),
            }
        }
    }

    fn member_field_of(
        &mut self,
        kind: EnumId,
        name: &At<String>,
        members: &Named<At<Data>>,
        may_lack_it: bool,
    ) -> Checked<MemberField> {
        if builtins::find(Class::Field(Holder::Member), name).is_some() {
            let problem = Problem::error(name.span, format!("every member has a `{name}` already"));
            return self.fail(problem.help("choose another name, such as `value` or `points`"));
        }
        if let Some((member, _)) = members.iter().find(|(_, fields)| !may_lack_it && fields.get(name).is_none()) {
            let problem = Problem::error(member.span, format!("`{member}` needs `{name}` too"));
            return self
                .fail(problem.related(name.span, "another member has it").help("all members have the same fields"));
        }
        let given = Vec::from_iter(members.values().filter_map(|fields| fields.get(name)));
        let of = match self.kind_named_by(kind, name, &given) {
            Some(named) => Type::Enum(named),
            None => {
                let is_telling = |value: &&&At<Data>| !value.items().is_empty();
                self.expr(&literal(given.iter().find(is_telling).unwrap_or(&given[0])), None)?.of
            }
        };
        let values = self.each(members.iter(), |checker, (member, fields)| {
            match checker.field_value(kind, member, fields, name).map(literal) {
                Some(value) => checker.expect(&value, &of),
                None => Ok(crate::lang::ir::Expr::Const(of.blank())),
            }
        })?;
        let values: Vec<Value> = values.iter().map(|value| value.constant().unwrap_or(of.blank())).collect();
        Ok(MemberField { name: name.value.clone(), of, values: values.into() })
    }

    /// That of `--set` or of the scenario, or else the file's.
    pub fn field_value<'v>(
        &'v self,
        kind: EnumId,
        member: &str,
        fields: &'v Data,
        field: &str,
    ) -> Option<&'v At<Data>> {
        let path = [self.game.types.enums[kind].name.as_str(), member, field];
        let setting = self.declared.field_settings.iter().rfind(|(own, _)| *own == path);
        setting.map(|(_, value)| value).or(fields.get(field))
    }

    /// The enumeration that has a member for each of these texts: that of the field's name, this one, or the first of the file's.
    fn kind_named_by(&self, own: EnumId, field: &str, values: &[&At<Data>]) -> Option<EnumId> {
        let kinds = &self.game.types.enums;
        let has = |kind: EnumId, value: &Data| matches!(value, Data::Text(name) if kinds[kind].find(name).is_some());
        let of_the_file = (EnumId::PATH.index() + 1..kinds.len()).map(EnumId::from);
        let namesake = of_the_file.clone().find(|kind| kinds[*kind].name == field);
        namesake.into_iter().chain([own]).chain(of_the_file).find(|kind| values.iter().all(|value| has(*kind, value)))
    }
}
