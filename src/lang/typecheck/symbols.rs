//! What a name stands for, and which names there are, as an editor shows them.

use indexmap::IndexSet;

use super::builtins::{self, Class};
use super::checker::Checker;
use super::stages::Stage;
use crate::lang::diagnostics::Span;
use crate::lang::ir::{EnumId, EventId, Expr, Place, Table, Type};
use crate::lang::syntax::ast::{Name, Node};

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// Its type, as a rule file spells it.
    pub of: Option<String>,
    /// The values that a function, an event or pair state takes.
    pub takes: Option<String>,
    /// The type that a field is of.
    pub holder: Option<String>,
    /// `None` for what is built in.
    pub declared: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// Made by `let`, a loop, an event or a function.
    Variable,
    Parameter,
    InputField,
    /// A built-in name, or a type that stands for its members.
    Global,
    /// State, or a field of a record or a member.
    Field,
    Member,
    Die,
    Function,
    Action,
    Event,
}

impl Symbol {
    fn new(name: &str, kind: SymbolKind, declared: Span) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            of: None,
            takes: None,
            holder: None,
            declared: Some(declared).filter(|span| *span != Span::default()),
        }
    }

    fn built_in(class: Class, name: &str, kind: SymbolKind) -> Option<Self> {
        let takes = builtins::find(class, name)?.forms.first().map(|form| (*form).to_owned());
        Some(Self { takes, ..Self::new(name, kind, Span::default()) })
    }
}

impl Checker<'_> {
    pub fn with_type(&self, symbol: Symbol, of: Option<&Type>) -> Symbol {
        Symbol { of: of.map(|of| self.game.types.name(of)), ..symbol }
    }

    pub fn is_the_game(&self, object: &Node) -> bool {
        object.as_name() == Some("game") && !self.is_known("game")
    }

    /// `of` is the type that the name has where it stands.
    pub fn name_symbol(&self, name: &str, of: Option<&Type>) -> Option<Symbol> {
        let symbol = |kind, declared| Some(self.with_type(Symbol::new(name, kind, declared), of));
        if let Some(local) = self.scope.locals.iter().rfind(|local| local.name == name) {
            let made = match (local.value.as_ref().map(|value| &value.expr), &self.survey) {
                (Ok(Expr::Get(Place::Slot(slot))), Some(survey)) if !self.game.row_slots.contains(slot) => {
                    survey.declaration_of(*slot)
                }
                _ => Span::default(),
            };
            symbol(SymbolKind::Variable, made)
        } else if name == "players" && of != Some(&Type::Int) {
            symbol(SymbolKind::Global, Span::default())
        } else if let Some((key, _)) = self.file.params.get_key_value(name) {
            symbol(SymbolKind::Parameter, key.span)
        } else if let Some((key, _)) = self.input_fields().find(|(key, _)| key.as_str() == name) {
            symbol(SymbolKind::InputField, key.span)
        } else if self.file.functions.contains_key(name) {
            Some(self.with_type(self.call_symbol(name)?, of))
        } else if let Some(key) = self.file.enums.keys().chain(self.file.packs.keys()).find(|key| key.as_str() == name)
        {
            symbol(SymbolKind::Global, key.span)
        } else if self.is_built_in_name(name) {
            symbol(SymbolKind::Global, Span::default())
        } else {
            self.die_symbol(name)
        }
    }

    pub fn call_symbol(&self, name: &str) -> Option<Symbol> {
        if let Some((key, choice)) = self.file.choices.get_key_value(name)
            && !self.file.functions.contains_key(name)
        {
            let takes = choice.takes.as_deref().map_or("player", String::as_str).to_owned();
            return Some(Symbol { takes: Some(takes), ..Symbol::new(name, SymbolKind::Function, key.span) });
        }
        let Some((key, function)) = self.file.functions.get_key_value(name) else {
            return Symbol::built_in(Class::Function, name, SymbolKind::Function);
        };
        let takes = function.of.as_ref().map(|takes| takes.value.clone());
        Some(Symbol { takes, ..Symbol::new(name, SymbolKind::Function, key.span) })
    }

    pub fn step_symbol(&self, name: &str) -> Option<Symbol> {
        let action = Symbol::built_in(Class::Action, name, SymbolKind::Action);
        let event = self.event_symbol(name).filter(|event| event.declared.is_some() || action.is_none());
        event.or(action).or_else(|| self.call_symbol(name))
    }

    pub fn event_symbol(&self, name: &str) -> Option<Symbol> {
        let event = &self.game.events[self.find_event(name)?];
        let value = |(name, of, _): &(String, Type, _)| match self.game.types.name(of) {
            of if of == *name => of,
            of => format!("{name}: {of}"),
        };
        let takes = Some(event.values.iter().map(value).collect::<Vec<_>>().join(", "));
        Some(Symbol { takes, ..Symbol::new(name, SymbolKind::Event, event.span) })
    }

    pub fn die_symbol(&self, name: &str) -> Option<Symbol> {
        let die = self.game.dice.iter().find(|die| die.name == name)?;
        Some(self.with_type(Symbol::new(name, SymbolKind::Die, self.game.sites[die.site].span), Some(&die.face)))
    }

    pub fn member_symbol(&self, of: EnumId, name: &str) -> Option<Symbol> {
        let members = || self.game.members(of).iter();
        let by_code = || members().find(|member| member.codes.iter().any(|code| code == name));
        let member = members().find(|member| member.name == name).or_else(by_code)?;
        Some(self.with_type(Symbol::new(&member.name, SymbolKind::Member, member.span), Some(&Type::Enum(of))))
    }

    pub fn state_symbol(&self, table: Option<Table>, name: &str) -> Option<Symbol> {
        let variables = table.map_or(&self.game.globals, |table| self.game.columns(table));
        let variable = variables.iter().find(|variable| variable.name == name)?;
        Some(self.with_type(Symbol::new(name, SymbolKind::Field, variable.span), Some(&variable.of)))
    }

    /// `holder` is `None` for the game.
    pub fn field_symbol(&self, holder: Option<&Type>, name: &str) -> Symbol {
        let state = match holder {
            None => self.state_symbol(None, name),
            Some(Type::Player) => self.state_symbol(Some(Table::Players), name),
            Some(Type::Square) => self.state_symbol(Some(Table::Squares), name),
            Some(Type::Piece) => self.state_symbol(Some(Table::Pieces), name),
            Some(_) => None,
        };
        let holder = holder.map(|holder| self.game.types.name(holder));
        Symbol { holder, ..state.unwrap_or_else(|| Symbol::new(name, SymbolKind::Field, Span::default())) }
    }

    /// All fields of any kind are tried, so that those which are secret here are left out too.
    pub fn fields_of(&mut self, object: &Node) -> Vec<Symbol> {
        let holder = match self.is_the_game(object) || self.is_the_move(object) {
            true => None,
            false => match self.expr(object, None) {
                Ok(typed) => Some(typed.of),
                Err(_) => return Vec::new(),
            },
        };
        let state = self.game.globals.iter().chain(self.game.columns.iter().flatten()).map(|variable| &variable.name);
        let of_records = self.game.types.records.iter().flat_map(|record| &record.0).map(|(name, _)| name);
        let of_members = self.game.types.enums.iter().flat_map(|kind| &kind.fields).map(|field| &field.name);
        let of_camps = self.file.state.camp.keys().map(|name| &name.value);
        let state = state.filter(|name| crate::lang::syntax::is_name(name)).chain(of_members).chain(of_camps);
        let built_in =
            builtins::BUILT_INS.iter().filter(|field| matches!(field.class, Class::Field(_) | Class::OptionalField(_)));
        let names: IndexSet<String> =
            state.chain(of_records).cloned().chain(built_in.map(|field| field.name.to_owned())).collect();
        let mut fields = Vec::new();
        for text in names {
            let name = Name { text, span: Span::default() };
            if let Ok(typed) = self.field(object, &name) {
                fields.push(self.with_type(self.field_symbol(holder.as_ref(), &name.text), Some(&typed.of)));
            } else if holder == Some(Type::Player) {
                let takes = Some("other".to_owned());
                fields.extend(self.state_symbol(Some(Table::Pairs), &name.text).map(|pair| Symbol { takes, ..pair }));
            }
        }
        fields
    }

    /// The names that can be read here, the functions, and the members of the type that is wanted.
    pub fn values_in_scope(&mut self, hint: Option<&Type>) -> Vec<Symbol> {
        let locals = self.scope.locals.iter().rev().map(|local| local.name.as_str());
        let declared = self
            .declared
            .globals
            .keys()
            .map(String::as_str)
            .chain(self.file.enums.keys().chain(self.file.packs.keys()).map(|name| name.as_str()));
        let names: IndexSet<String> =
            locals.chain(declared).map(str::to_owned).chain(builtins::names(Class::Value).map(str::to_owned)).collect();
        let mut values = Vec::new();
        for name in names {
            if let Ok(typed) = self.name(&name, Span::default(), hint) {
                values.extend(self.name_symbol(&name, Some(&typed.of)));
            }
        }
        values.extend(self.game.globals.first().map(|_| Symbol::new("game", SymbolKind::Global, Span::default())));
        let has_move = self.scope.has_move && !self.is_known("move");
        values.extend(has_move.then(|| Symbol::new("move", SymbolKind::Global, Span::default())));
        let mut functions: IndexSet<&str> = self.file.functions.keys().map(|name| name.as_str()).collect();
        if self.scope.may_choose {
            functions.extend(self.file.choices.keys().map(|name| name.as_str()));
        }
        functions.extend(self.usable(Class::Function).as_slice());
        values.extend(functions.into_iter().filter_map(|name| self.call_symbol(name)));
        if let Some(Type::Enum(of)) = hint.map(|hint| hint.item().unwrap_or(hint)) {
            values.extend(self.game.members(*of).iter().filter_map(|member| self.member_symbol(*of, &member.name)));
        }
        values
    }

    /// What a step can start with, apart from the keywords.
    pub fn steps_in_scope(&mut self) -> Vec<Symbol> {
        let events = &self.game.events[if self.stage == Stage::Scenarios { 0 } else { EventId::RESERVED }..];
        let events = events.iter().map(|event| event.name.as_str()).filter(|name| crate::lang::syntax::is_name(name));
        let names: IndexSet<&str> = events.chain(self.usable(Class::Action)).collect();
        let mut steps: Vec<Symbol> = names.into_iter().filter_map(|name| self.step_symbol(name)).collect();
        steps.extend(self.values_in_scope(None));
        steps
    }
}
