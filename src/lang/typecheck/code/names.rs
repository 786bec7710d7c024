//! What a bare name refers to.

use crate::lang::diagnostics::{Problem, Span, closest};
use crate::lang::ir::{EnumId, EventId, Expr, ListId, NONE, Op, Slot, Tiling, Type, Value};
use crate::lang::rulefile::NameKind;
use crate::lang::syntax::ast::Name;
use crate::lang::typecheck::builtins::{self, BuiltIn, Class, Component};
use crate::lang::typecheck::checker::{Checked, Checker, Global, Reported, Typed};

impl Checker<'_> {
    pub fn is_local(&self, name: &str) -> bool {
        self.scope.locals.iter().any(|local| local.name == name)
    }

    pub fn is_known(&self, name: &str) -> bool {
        self.is_local(name)
            || self.declared.globals.contains_key(name)
            || self.file.functions.contains_key(name)
            || self.file.packs.contains_key(name)
            || self.is_built_in_name(name)
    }

    /// `move` is none, because only its fields are values.
    pub fn is_built_in_name(&self, name: &str) -> bool {
        name != "move" && self.built_in(Class::Value, name).is_some()
    }

    /// If this built-in is of no use in the game: what the game would need for it.
    pub fn lacks_component_for(&self, built_in: &BuiltIn) -> Option<&'static str> {
        match built_in.needs? {
            Component::Grid => (!self.is_grid()).then_some("a board with `shape = \"grid\"`"),
            Component::SquareGrid => {
                (self.tiling() != Some(Tiling::Squares)).then_some("a board with `shape = \"grid\"`")
            }
            Component::Pieces => (!self.has_pieces()).then_some("`[pieces]`"),
            Component::Cards => self.file.packs.is_empty().then_some("`[packs]`"),
        }
    }

    /// A built-in that this game can use.
    pub fn built_in(&self, class: Class, name: &str) -> Option<&'static BuiltIn> {
        builtins::find(class, name).filter(|built_in| self.lacks_component_for(built_in).is_none())
    }

    /// The names of all such in a class.
    pub fn usable(&self, class: Class) -> Vec<&'static str> {
        let usable = builtins::of_class(class).filter(|built_in| self.lacks_component_for(built_in).is_none());
        usable.map(|built_in| built_in.name).collect()
    }

    /// Whether the name is a value or function that the file at `span` could know of.
    pub fn is_declared_for(&self, name: &str, span: Span) -> bool {
        let is_older = |kind| self.set.declared_before(kind, name, span).is_some();
        self.is_local(name)
            || (self.declared.globals.contains_key(name) && is_older(NameKind::Value))
            || (self.file.functions.contains_key(name) && is_older(NameKind::Function))
    }

    /// What a call means: the latest that its file could know of, else a built-in, else whatever a later file declares.
    /// `None` if it is built in, or unknown. An event can only be meant by a step of its own.
    pub fn callee(&self, name: &Name, is_step: bool) -> Option<NameKind> {
        let text = name.text.as_str();
        let is_own_event = self.find_event(text).is_some_and(|event| event.index() >= EventId::RESERVED);
        let declared = [
            (NameKind::Choice, self.file.choices.contains_key(text)),
            (NameKind::Function, self.file.functions.contains_key(text)),
            (NameKind::Event, is_step && is_own_event),
        ];
        let declared = declared.into_iter().filter(|(_, exists)| *exists).map(|(kind, _)| kind);
        let (file, kind) = declared
            .map(|kind| (self.set.declared_before(kind, text, name.span), kind))
            .max_by_key(|(file, _)| *file)?;
        let classes = [Class::Function, if is_step { Class::Action } else { Class::Style }];
        (file.is_some() || classes.iter().all(|class| self.built_in(*class, text).is_none())).then_some(kind)
    }

    pub fn name(&mut self, name: &str, span: Span, hint: Option<&Type>) -> Checked<Typed> {
        if let Some(local) = self.scope.locals.iter().rfind(|local| local.name == name) {
            let value = local.value.clone()?;
            return Ok(match value.of.item() {
                Some(item) if local.is_boxed => self.unboxed(value.expr, item, span),
                _ => value,
            });
        }
        if let Some(pack) = self.pack_called(name) {
            return Ok(pack);
        }
        let is_built_in = self.is_built_in_name(name)
            || (self.file.enums.contains_key(name) && self.set.declared_before(NameKind::Type, name, span).is_some());
        if is_built_in && name != "players" && !self.is_declared_for(name, span) {
            self.usage.passed_over.extend(self.declared.globals.contains_key(name).then(|| name.to_owned()));
            return self.built_in_name(name, span, hint);
        }
        // `players` is the count where a number is wanted, and everywhere else the list.
        if (name != "players" || hint == Some(&Type::Int))
            && let Some(global) = self.global(name, span)
        {
            return global;
        }
        if self.file.functions.contains_key(name) {
            return self.inline(&Name { text: name.to_owned(), span }, &[], span, hint);
        }
        self.built_in_name(name, span, hint)
    }

    pub fn global(&mut self, name: &str, span: Span) -> Option<Checked<Typed>> {
        let global = self.declared.globals.get(name)?.clone();
        self.usage.read_params.insert(name.to_owned());
        Some(match global {
            Global::Param(_, value) if self.scope.fold_params => Ok(value),
            Global::Param(id, value) => Ok(Expr::op(Op::Param(id), []).typed(value.of)),
            Global::Input(slot, of) => Ok(Expr::slot(slot).typed(of)),
            Global::Unread => {
                self.fail(Problem::error(span, format!("`{name}` comes later in the input, so it isn't known yet")))
            }
            Global::OfOneGame => self
                .fail(Problem::error(span, format!("`{name}` belongs to one game, so it isn't known after the games"))),
            Global::Absent => {
                let problem =
                    Problem::error(span, format!("this game needs an input, because only that gives `{name}`"));
                self.needs_input.get_or_insert(
                    problem.help(format!("name an input file, or give `{name}` a value under `[params]`")),
                );
                Err(Reported)
            }
            Global::Broken => Err(Reported),
        })
    }

    fn built_in_name(&mut self, name: &str, span: Span, hint: Option<&Type>) -> Checked<Typed> {
        let kind = match name {
            "tiles" | "camps" | "roles" | "maps" => {
                self.game.types.enums.iter().position(|kind| name.strip_suffix('s') == Some(&kind.name))
            }
            _ => self
                .game
                .types
                .enums
                .iter()
                .rposition(|kind| kind.name == name)
                .filter(|index| *index > EnumId::PATH.index()),
        };
        if let Some(kind) = kind.map(EnumId::from) {
            let count = self.game.members(kind).len() as Value;
            return Ok(self.constant_list(0..count).typed(Type::Enum(kind).list()));
        }
        let list = if name == "kinds" { self.all_kinds() } else { self.directions_called(name) };
        if let Some(list) = list {
            return Ok(list);
        }
        let typed = match (name, hint) {
            ("pieces", _) if self.has_pieces() => self.all_pieces().typed(Type::Piece.list()),
            ("round", _) => Expr::slot(Slot::ROUND).typed(Type::Int),
            ("turns", _) => Expr::slot(Slot::TURNS).typed(Type::Int),
            ("game_number", _) => Expr::slot(Slot::GAME_NUMBER).typed(Type::Int),
            ("result", _) => Expr::slot(Slot::RESULT).typed(Type::Text),
            ("map", _) => Expr::slot(Slot::MAP).typed(Type::Enum(EnumId::MAP)),
            ("has_input", _) if !self.scope.fold_params => Expr::slot(Slot::HAS_INPUT).typed(Type::Bool),
            ("has_input", _) => Expr::Const(self.mode.with_input.into()).typed(Type::Bool),
            // Without an input it is false, but `lint` must not take it for a constant.
            ("is_strict", _) => {
                match self.declared.strict_slot.or((!self.scope.fold_params).then_some(Slot::HAS_INPUT)) {
                    Some(slot) => Expr::slot(slot).typed(Type::Bool),
                    None => Expr::FALSE.typed(Type::Bool),
                }
            }
            ("players", _) => Expr::list(ListId::PLAYERS).typed(Type::Player.list()),
            ("living", _) => Expr::list(ListId::LIVING).typed(Type::Player.list()),
            ("winners", _) => Expr::list(ListId::WINNERS).typed(Type::Player.list()),
            ("squares" | "board", _) => {
                self.require_board(span)?;
                Expr::list(ListId::SQUARES).typed(Type::Square.list())
            }
            ("nobody", _) => return Ok(Expr::Const(NONE).typed(Type::Player)),
            ("nowhere", _) => return Ok(Expr::Const(NONE).typed(Type::Square)),
            ("none", Some(of @ (Type::Enum(_) | Type::Player | Type::Square | Type::Piece))) => {
                return Ok(Expr::Const(NONE).typed(of.clone()));
            }
            ("none", Some(of)) => {
                let problem = Problem::error(span, format!("{} is never `none`", self.describe(of)));
                return self
                    .fail(problem.help("compare the call of a choice that has a `pass`, or a `let` of that call"));
            }
            ("none", None) => {
                return self.fail(
                    Problem::error(span, "`none` needs a type here")
                        .help("declare the state as in `{ type = \"role\" }`"),
                );
            }
            _ => return Err(self.unknown_name(name, span, hint)),
        };
        self.note_use_of(typed.of.item().unwrap_or(&typed.of));
        Ok(typed)
    }

    /// A field of the input may use players or squares only once their number is read.
    pub fn note_use_of(&mut self, of: &Type) {
        self.usage.uses_players |= *of == Type::Player;
        self.usage.uses_board |= *of == Type::Square;
    }

    pub fn require_board(&mut self, span: Span) -> Checked<()> {
        self.note_use_of(&Type::Square);
        match self.file.board {
            Some(_) => Ok(()),
            None => self.fail(
                Problem::error(span, "this needs a board, and the game has none")
                    .help("add a `[board]` with `squares`"),
            ),
        }
    }

    fn unknown_name(&mut self, name: &str, span: Span, hint: Option<&Type>) -> Reported {
        let locals = self.scope.locals.iter().map(|local| local.name.as_str());
        let declared = self
            .declared
            .globals
            .keys()
            .map(String::as_str)
            .chain(self.file.functions.keys().map(|name| name.as_str()));
        let known: Vec<&str> = self
            .candidates(
                locals
                    .chain(declared)
                    .chain(self.file.packs.keys().map(|name| name.as_str()))
                    .chain(self.usable(Class::Value).into_iter().filter(|name| self.is_built_in_name(name)))
                    .chain(["true", "false"]),
            )
            .collect();
        let meant = closest(name, &known).map(str::to_owned);
        let is_member = |kind: &crate::lang::ir::Enum| kind.find(name).is_some();
        let problem = Problem::error(span, format!("`{name}` is not known here"));
        let help = match hint {
            Some(Type::Enum(kind)) if is_member(&self.game.types.enums[*kind]) => format!("put it in quotes: `'{name}'`"),
            _ if name == "player" => "this event has no player; go through them with `for = \"player in living\"`, or use one that has, such as `turn`".into(),
            _ if name == "option" => "`option` is known in a choice's `prefer` and `label`; `usual` gives the answer itself".into(),
            _ if self.file.choices.contains_key(name) => format!("to ask this choice, call it: `{name}(player)`"),
            _ if name == "square" => "this event has no square; where a player stands is `player.square`".into(),
            _ if self.scope.comes_later.contains(&name) && self.scope.is_seen_by => "`seen_by` cannot read the variables of `do`; give the value to an event of your own, and tell the line in a rule on that".into(),
            _ if self.scope.comes_later.contains(&name) => "a rule goes in this order: `for`, `when`, `pick`, `say`, `do`; each sees only the names of those before it".into(),
            _ if name == "move" && self.scope.has_move => "it is read as `move.from`, `move.steps` or `move.direction`".into(),
            _ if meant.is_none() && builtins::find(Class::Value, name).is_some() && let Some(help) = self.what_it_needs(name) => help,
            _ if name == "game" => "the game's state is read as `game.NAME`".into(),
            _ if self.file.dice.contains_key(name) => format!("to throw this die, write `roll({name})`"),
            _ => match self.how_to_write(name).or(meant) {
                Some(meant) => return self.report(problem.did_you_mean(name, &meant)),
                None if self.game.types.enums.iter().any(is_member) => format!("put it in quotes: `'{name}'`"),
                None if hint == Some(&Type::Int) => format!("a new number is declared under `[params]`, as in `{name} = 10`"),
                None => format!("a new value is declared under `[params]`; if this is text, it needs quotes of its own: `'{name}'`"),
            },
        };
        self.report(problem.help(help))
    }
}
