//! State and timers: first their types, and later, once the input is known, their starting values.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Column, EnumId, Expr, Owner, Table, Type, Value, Variable};
use crate::lang::rulefile::model::Text;
use crate::lang::rulefile::{At, Data, Named, model};
use crate::lang::typecheck::builtins::{self, Class, Holder};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Reported};

/// One mention of a piece of state. That of a tile, camp or role may only give another starting value.
pub struct Declaration<'a> {
    /// `None` is the game.
    pub table: Option<Table>,
    owner: Owner,
    pub name: &'a At<String>,
    value: Option<&'a At<Data>>,
    of: &'a Text,
    pub is_timer: bool,
    is_secret: bool,
    pub seen_by: &'a Text,
}

pub fn holder(table: Option<Table>) -> &'static str {
    match table {
        None => "game",
        Some(Table::Players) => "player",
        Some(Table::Squares) => "square",
        Some(Table::Pairs) => "pair",
        Some(Table::Pieces) => "piece",
    }
}

impl<'a> Checker<'a> {
    pub fn declarations(&self) -> Vec<Declaration<'a>> {
        let file = self.file;
        let mut all = Vec::new();
        let mut add = |table, owner, state: &'a Named<model::Variable>, timers: Option<&'a Named<At<Data>>>| {
            all.extend(state.iter().map(|(name, variable)| Declaration {
                table,
                owner,
                name,
                value: variable.value.as_ref(),
                of: &variable.r#type,
                is_timer: false,
                is_secret: variable.secret,
                seen_by: &variable.seen_by,
            }));
            all.extend(timers.into_iter().flat_map(|timers| timers.iter()).map(|(name, value)| Declaration {
                table,
                owner,
                name,
                value: Some(value),
                of: &None,
                is_timer: true,
                is_secret: false,
                seen_by: &None,
            }));
        };
        add(None, Owner::Game, &file.state.game, Some(&file.timers.game));
        add(Some(Table::Squares), Owner::Game, &file.state.square, None);
        for (index, tile) in file.tiles.values().enumerate() {
            add(Some(Table::Squares), Owner::Tile(index as Value), &tile.state, None);
        }
        add(Some(Table::Players), Owner::Game, &file.state.player, Some(&file.timers.player));
        for (index, camp) in file.camps.values().enumerate() {
            add(Some(Table::Players), Owner::Camp(index as Value), &camp.state, Some(&camp.timers));
        }
        for (index, role) in file.roles.values().enumerate() {
            add(Some(Table::Players), Owner::Role(index as Value), &role.state, Some(&role.timers));
        }
        add(Some(Table::Pairs), Owner::Game, &file.state.pair, None);
        add(Some(Table::Pieces), Owner::Game, &file.state.piece, None);
        all
    }

    pub fn variables(&mut self, table: Option<Table>) -> &mut Vec<Variable> {
        match table {
            None => &mut self.game.globals,
            Some(table) => &mut self.game.columns[table as usize],
        }
    }

    pub fn find_variable(&mut self, table: Option<Table>, name: &str) -> Option<usize> {
        self.variables(table).iter().position(|variable| variable.name == name)
    }

    pub fn declare_state(&mut self) {
        let own = |name: &str, of| variable(name, Span::default(), of);
        self.game.columns[Table::Players as usize] = vec![
            own("alive", Type::Bool),
            own("square", Type::Square),
            own("turns_to_miss", Type::Int),
            own("extra_turns", Type::Int),
            own("role", Type::Enum(EnumId::ROLE)),
            own("camp", Type::Enum(EnumId::CAMP)),
        ];
        self.game.columns[Table::Squares as usize] = vec![own("tile", Type::Enum(EnumId::TILE))];
        for declaration in self.declarations() {
            if self.declare(&declaration).is_err() {
                self.declared.broken.insert(declaration.name.value.clone());
            } else if let Some(index) = self.find_variable(declaration.table, declaration.name) {
                self.variables(declaration.table)[index].is_secret |= declaration.is_secret;
            }
        }
        self.declare_camp_state();
        let is_secret = |state: &model::Variable| state.secret || state.seen_by.is_some();
        for (name, _) in self.file.state.piece.iter().filter(|(_, state)| is_secret(state)) {
            let message = match self.file.state.piece[name.as_str()].seen_by {
                Some(_) => "the state of a piece is open to all, and takes no `seen_by`",
                None => "the state of a piece cannot be secret",
            };
            let problem = Problem::error(name.span, message);
            self.report(problem.help("keep what only its owner knows in that player's state"));
        }
        self.game.is_hidden = self.file.game.hidden;
        self.file.game.secret.iter().for_each(|name| self.make_secret(name));
        self.settle_secrets();
        self.declare_histories();
    }

    /// `gold` is all state of that name, and `game.gold` only the game's.
    fn make_secret(&mut self, written: &At<String>) {
        let (whose, name) =
            written.split_once('.').map_or((None, written.as_str()), |(whose, name)| (Some(whose), name));
        let mut is_found = self.declared.broken.contains(name);
        for table in [None, Some(Table::Players), Some(Table::Squares), Some(Table::Pairs)] {
            if let Some(index) = self.find_variable(table, name)
                && whose.is_none_or(|whose| whose == holder(table))
            {
                self.variables(table)[index].is_secret = true;
                is_found = true;
            }
        }
        if let Some(index) = self.find_variable(None, &format!("camp.{name}"))
            && whose.is_none_or(|whose| whose == "camp")
        {
            (self.game.globals[index].is_secret, is_found) = (true, true);
        }
        if !is_found {
            let known = self.candidates(self.game.columns(Table::Players)).map(|variable| &variable.name);
            self.report(Problem::unknown(written.span, "state", written, known));
        }
    }

    fn declare(&mut self, declaration: &Declaration<'_>) -> Checked<()> {
        let &Declaration { table, name, owner, .. } = declaration;
        self.require_name(name);
        let is_built_in = table.is_some_and(|table| builtins::find(Class::Field(holder_of(table)), name).is_some());
        let has_rival = table == Some(Table::Pairs) && self.find_variable(Some(Table::Players), name).is_some();
        let known = self.find_variable(table, name);
        if is_built_in || has_rival || (known.is_some() && owner == Owner::Game) {
            let help = if name.as_str() == "square" && table != Some(Table::Pieces) {
                "where players start is `start`, under `[board]`"
            } else {
                "choose another name"
            };
            self.report(Problem::error(name.span, format!("`{}.{name}` exists already", holder(table))).help(help));
            return Ok(());
        }
        if known.is_none() {
            let of = self.declared_type(declaration)?;
            self.variables(table).push(variable(name, name.span, of));
        }
        Ok(())
    }

    fn declared_type(&mut self, declaration: &Declaration<'_>) -> Checked<Type> {
        if declaration.is_timer {
            return Ok(Type::Int);
        }
        self.starting(declaration.table, |checker| {
            checker.type_of_state(declaration.name, declaration.of, declaration.value)
        })
    }

    pub fn type_of_state(&mut self, name: &At<String>, of: &Text, value: Option<&At<Data>>) -> Checked<Type> {
        match (of, value) {
            (Some(of), _) => self.parse_type(of),
            (None, Some(value)) => {
                let node = self.parse_setting(value)?;
                self.expr(&node, None).map(|typed| typed.of)
            }
            (None, None) => {
                let help = format!("write it as in `{name} = 0` or `{name} = {{ type = \"player\" }}`");
                self.fail(Problem::error(name.span, format!("`{name}` needs a starting value or a type")).help(help))
            }
        }
    }

    /// Runs `check` with the names that a starting value may use.
    pub fn starting<T>(&mut self, table: Option<Table>, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|checker| {
            let [row, other] = checker.game.row_slots.map(Expr::slot);
            checker.scope.allowed = Allowed::Anything;
            match table {
                None => {}
                Some(Table::Squares) => checker.bind("square", row.typed(Type::Square)),
                Some(Table::Pieces) => checker.bind("piece", row.typed(Type::Piece)),
                Some(Table::Players | Table::Pairs) => checker.bind("player", row.typed(Type::Player)),
            }
            if table == Some(Table::Pairs) {
                checker.bind("other", other.typed(Type::Player));
            }
            check(checker)
        })
    }

    pub fn check_starting_values(&mut self) {
        if let Some(start) = self.file.board.as_ref().and_then(|board| board.start.as_ref()) {
            let site = self.site("board.start", start.span);
            let formula = self.starting(Some(Table::Players), |checker| {
                checker.formula(site, |checker| {
                    checker.setting(start, &Type::Square).map(|square| checker.as_players_square(square))
                })
            });
            self.variables(Some(Table::Players))[Column::SQUARE].starts.push((Owner::Game, formula));
        }
        for Declaration { table, owner, name, value, is_timer, .. } in self.declarations() {
            let (Some(value), Some(index)) = (value, self.find_variable(table, name)) else { continue };
            let site = self.site(format!("the starting value of {}.{name}", holder(table)), name.span);
            let of = if is_timer { Type::Int } else { self.variables(table)[index].of.clone() };
            if of != self.variables(table)[index].of {
                self.report(Problem::error(
                    name.span,
                    format!("`{name}` cannot be a timer, because it is state of another type"),
                ));
            }
            let formula = self.starting(table, |checker| checker.setting_formula(site, value, &of));
            self.variables(table)[index].starts.push((owner, formula));
        }
        self.check_camp_starts();
        let site = self.site("game.tick", self.file.game.tick.as_ref().map_or(Span::default(), |tick| tick.span));
        self.game.tick = self.number_or(site, &self.file.game.tick, 1);
    }

    /// A name that isn't state of `table`.
    pub fn unknown_state(&mut self, table: Option<Table>, name: &crate::lang::syntax::ast::Name) -> Reported {
        if self.declared.broken.contains(&name.text) {
            return Reported;
        }
        let mistakes = self.mistakes_set_aside + self.problems.len();
        let own = crate::lang::diagnostics::candidates(mistakes, &*self.variables(table));
        let mut known: Vec<String> = own.map(|variable| variable.name.clone()).collect();
        if let Some(holder) = table.filter(|table| *table != Table::Pairs).map(holder_of) {
            let built_in = [Class::Field(holder), Class::OptionalField(holder)].map(|class| self.usable(class));
            known.extend(built_in.concat().into_iter().map(str::to_owned));
        }
        if table == Some(Table::Players) {
            known.extend(self.candidates(self.game.columns(Table::Pairs)).map(|variable| variable.name.clone()));
        }
        let (text, holder) = (&name.text, holder(table));
        let article = if table.is_none() { "the" } else { "a" };
        let problem = Problem::error(name.span, format!("{article} {holder} has no `{text}`"));
        let problem = match self.how_to_write(text).as_deref().or(crate::lang::diagnostics::closest(text, &known)) {
            Some(meant) => problem.did_you_mean(text, meant),
            None if self.declared.globals.contains_key(text) => {
                problem.help(format!("`{text}` is a parameter: write it by itself"))
            }
            None => problem.help(format!("declare it under `[state.{holder}]`, as in `{text} = 0`")),
        };
        self.report(problem)
    }

    /// How state of this name is read, if there is any.
    pub fn how_to_write(&mut self, name: &str) -> Option<String> {
        let table = [None, Some(Table::Players), Some(Table::Squares), Some(Table::Pieces)]
            .into_iter()
            .find(|table| self.find_variable(*table, name).is_some())?;
        Some(format!("{}.{name}", holder(table)))
    }
}

pub fn variable(name: &str, span: Span, of: Type) -> Variable {
    Variable {
        name: name.to_owned(),
        span,
        of,
        starts: Vec::new(),
        is_secret: false,
        seen_by: None,
        hides_order: false,
        shuffled_levels: 0,
    }
}

pub fn present(value: Expr, of: Type) -> Expr {
    Expr::op(crate::lang::ir::Op::Present(of), [value])
}

fn holder_of(table: Table) -> Holder {
    match table {
        Table::Players | Table::Pairs => Holder::Player,
        Table::Squares => Holder::Square,
        Table::Pieces => Holder::Piece,
    }
}
