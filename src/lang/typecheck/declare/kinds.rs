//! Enumerations, which tiles, camps, roles, maps and kinds of path are too, and the names of types.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{self, Deal, Enum, EnumId, Member, NONE, Type, Value};
use crate::lang::rulefile::model::Text;
use crate::lang::rulefile::{At, Data};
use crate::lang::syntax::ast::TypeName;
use crate::lang::syntax::{self};
use crate::lang::typecheck::builtins::Class;
use crate::lang::typecheck::checker::{Checked, Checker};
use crate::limits;

/// A member, and where its code is written.
pub type Declared = (Span, Member);

pub fn member(name: &At<String>, code: Option<&At<Data>>, title: &Text) -> Declared {
    let codes = code.iter().flat_map(|code| code.items()).map(|code| code.plain()).collect();
    (
        code.map_or(name.span, |code| code.span),
        Member {
            name: name.value.clone(),
            span: name.span,
            codes,
            title: title.as_ref().map(|title| title.value.clone()),
        },
    )
}

impl Checker<'_> {
    pub fn declare_kinds(&mut self) {
        let file = self.file;
        let maps = || file.board.iter().flat_map(|board| board.maps.iter());
        let tiles = file.tiles.iter().map(|(name, tile)| member(name, tile.code.as_ref(), &tile.title));
        self.declare_enum("tile", tiles.collect(), |_| None);
        let camps = file.camps.iter().map(|(name, camp)| member(name, camp.code.as_ref(), &camp.title));
        self.declare_enum("camp", camps.collect(), |_| None);
        let roles = file.roles.iter().map(|(name, role)| member(name, role.code.as_ref(), &role.title));
        self.declare_enum("role", roles.collect(), |index| file.roles[index].camp.clone());
        let as_data = |code: &At<String>| At { value: Data::Text(code.value.clone()), span: code.span };
        let map_members = maps().map(|(name, map)| member(name, map.code.as_ref().map(as_data).as_ref(), &map.title));
        self.declare_enum("map", map_members.collect(), |_| None);
        let paths: indexmap::IndexSet<&At<String>> = maps().flat_map(|(_, map)| map.paths.keys()).collect();
        self.declare_enum("path", paths.into_iter().map(|name| member(name, None, &None)).collect(), |_| None);
        self.declare_directions();
        self.declare_pieces();
        self.declare_enums();
        self.declare_cards();
    }

    pub fn declare_own_enum(&mut self, name: &At<String>, members: Vec<Declared>) -> EnumId {
        self.require_name(name);
        if self.find_type(name).is_some() {
            self.report(Problem::error(name.span, format!("there is already a type called `{name}`")));
        }
        self.declare_enum(name, members, |_| None)
    }

    /// Codes must differ within a `group`.
    fn declare_enum(&mut self, name: &str, mut members: Vec<(Span, Member)>, group: impl Fn(usize) -> Text) -> EnumId {
        let limit = if name == "path" { limits::PATH_KINDS } else { limits::KINDS };
        if let Some((span, _)) = members.get(limit) {
            self.report(Problem::error(
                *span,
                format!("there are more than {limit} kinds of {name}, which is the limit"),
            ));
            members.truncate(limit);
        }
        let mut seen = std::collections::HashMap::new();
        for (index, (span, member)) in members.iter().enumerate() {
            for code in member.spellings() {
                if code.is_empty() || (!member.codes.is_empty() && code.contains(char::is_whitespace)) {
                    self.report(Problem::error(*span, "a code cannot be empty or hold a space"));
                } else if let Some(first) = seen.insert((group(index), code), *span) {
                    self.report(
                        Problem::error(*span, format!("`{code}` already stands for another {name}"))
                            .related(first, "this one"),
                    );
                }
            }
        }
        let members = members.into_iter().map(|(_, member)| member).collect();
        ir::push(&mut self.game.types.enums, Enum { name: name.to_owned(), members, fields: Vec::new() })
    }

    pub fn require_name(&mut self, name: &At<String>) {
        if !syntax::is_name(name) {
            let help = if syntax::KEYWORDS.contains(&name.as_str()) {
                "that word belongs to the language; choose another"
            } else {
                "a name has letters, digits and `_`, and doesn't start with a digit"
            };
            self.report(Problem::error(name.span, format!("a rule could not refer to `{name}`")).help(help));
        }
    }

    /// By name or else, if just one has it, by code.
    pub fn member(&mut self, of: EnumId, name: &str, span: Span) -> Checked<Value> {
        self.note(span, |checker| checker.member_symbol(of, name));
        let kind = &self.game.types.enums[of];
        let coded = |member: &Member| member.codes.iter().any(|code| code == name);
        let by_code: Vec<usize> = (0..kind.members.len()).filter(|index| coded(&kind.members[*index])).collect();
        match (kind.find(name), by_code.as_slice()) {
            (Some(value), _) => Ok(value),
            (None, [only]) => Ok(*only as Value),
            _ => self.fail(Problem::unknown(span, &kind.name, name, self.candidates(kind.names()))),
        }
    }

    fn find_type(&self, name: &str) -> Option<Type> {
        let own = self.game.types.enums.iter().position(|kind| kind.name == name);
        own.map(|index| Type::Enum(index.into())).or(match name {
            "int" => Some(Type::Int),
            "bool" => Some(Type::Bool),
            "text" => Some(Type::Text),
            "player" => Some(Type::Player),
            "square" => Some(Type::Square),
            "piece" if self.has_pieces() => Some(Type::Piece),
            _ => None,
        })
    }

    pub fn parse_type(&mut self, text: &At<String>) -> Checked<Type> {
        let name = self.parse(text, text.span, syntax::parse_type)?;
        self.resolve_type(&name)
    }

    pub fn resolve_type(&mut self, name: &TypeName) -> Checked<Type> {
        match name {
            TypeName::List(item) => Ok(self.resolve_type(item)?.list()),
            TypeName::Record(fields) => {
                let fields =
                    self.each(fields, |checker, (name, of)| Ok((name.text.clone(), checker.resolve_type(of)?)))?;
                Ok(Type::Record(self.game.types.record(fields)))
            }
            TypeName::Named(name) => self.find_type(&name.text).ok_or_else(|| {
                let enums = self.game.types.enums.iter().map(|kind| kind.name.as_str());
                let problem =
                    Problem::unknown(name.span, "type", &name.text, self.usable(Class::Type).into_iter().chain(enums));
                self.report(problem)
            }),
        }
    }

    pub fn signature(&mut self, text: &Text) -> Checked<Vec<(String, Type)>> {
        let Some(text) = text else { return Ok(Vec::new()) };
        let key = (text.span, text.value.clone());
        let names = match self.parsed.signatures.get(&key) {
            Some(names) => names.clone(),
            None => {
                let names = self.parse(text, text.span, syntax::parse_signature)?;
                self.parsed.signatures.entry(key).or_insert(names.into()).clone()
            }
        };
        self.each(names.iter().enumerate(), |checker, (index, (name, of))| {
            if names[..index].iter().any(|(other, _)| other.text == name.text) {
                let help = format!("give the second a name of its own, as in `other: {}`", name.text);
                return checker
                    .fail(Problem::error(name.span, format!("two values are called `{}`", name.text)).help(help));
            }
            if matches!(of, TypeName::Named(own) if own.span == name.span && checker.find_type(&own.text).is_none()) {
                let help = format!("write it as in `{}: int`", name.text);
                return checker.fail(Problem::error(name.span, format!("`{}` needs a type", name.text)).help(help));
            }
            Ok((name.text.clone(), checker.resolve_type(of)?))
        })
    }

    /// Each role's camp.
    pub fn role_camps(&mut self) -> Vec<Value> {
        let file = self.file;
        let camp_of = |camp: &Text| camp.as_ref().map(|camp| self.member(EnumId::CAMP, camp, camp.span));
        file.roles
            .values()
            .map(|role| &role.camp)
            .map(camp_of)
            .map(|camp| camp.and_then(Result::ok).unwrap_or(NONE))
            .collect()
    }

    pub fn check_deal(&mut self) {
        let file = self.file;
        let Some(first) = file.camps.keys().chain(file.roles.keys()).next() else { return };
        for (name, _) in file.roles.iter().filter(|(_, role)| role.camp.is_none() && !file.camps.is_empty()) {
            let help = format!("in a game with camps each role has one, as in `camp = \"{first}\"`");
            self.report(Problem::error(name.span, format!("`roles.{name}` needs `camp`")).help(help));
        }
        let site = self.site(if file.camps.is_empty() { "roles" } else { "camps" }, first.span);
        let mut seats =
            |seats: &Option<At<Data>>| seats.as_ref().map(|seats| self.setting_formula(site, seats, &Type::Int));
        let camp_seats = file.camps.values().map(|camp| seats(&camp.seats)).collect();
        let role_seats = file.roles.values().map(|role| seats(&role.seats)).collect();
        self.game.deal = Some(Deal { site, camp_seats, role_seats, role_camps: self.role_camps() });
    }
}
