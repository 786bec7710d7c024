//! `seen_by` on state, and what a player who is choosing may read.

use crate::lang::diagnostics::Problem;
use crate::lang::ir::cells;
use crate::lang::ir::{Column, Expr, ListId, NONE, Op, Place, Slot, Table, Type};
use crate::lang::rulefile::At;
use crate::lang::secrecy::{holders, surely_sees};
use crate::lang::syntax::ast::Name;
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Sight};

/// A piece of state that says who sees it.
struct Shown<'a> {
    table: Option<Table>,
    index: usize,
    seen_by: &'a At<String>,
}

impl Shown<'_> {
    fn is_open(&self) -> bool {
        self.seen_by.trim() == "players"
    }
}

impl<'a> Checker<'a> {
    fn shown_state(&mut self) -> Vec<Shown<'a>> {
        let declared = self.declarations().into_iter().filter(|state| state.table != Some(Table::Pieces));
        let declared = declared.map(|state| (state.table, state.name.value.clone(), state.seen_by));
        let of_camps = self.file.state.camp.iter().map(|(name, state)| (None, format!("camp.{name}"), &state.seen_by));
        let mut shown = Vec::new();
        for (table, name, seen_by) in Vec::from_iter(declared.chain(of_camps)) {
            if let (Some(seen_by), Some(index)) = (seen_by, self.find_variable(table, &name)) {
                shown.push(Shown { table, index, seen_by });
            }
        }
        shown
    }

    /// `seen_by` counts for more than `secret`.
    pub fn settle_secrets(&mut self) {
        let shown = self.shown_state();
        for state in &shown {
            self.variables(state.table)[state.index].is_secret = !state.is_open();
        }
        if self.game.has_secrets() {
            for (index, variable) in self.variables(Some(Table::Pairs)).iter_mut().enumerate() {
                variable.is_secret |=
                    !shown.iter().any(|state| (state.table, state.index) == (Some(Table::Pairs), index));
            }
        }
    }

    pub fn check_seen_by(&mut self) {
        let shown = self.shown_state();
        for (position, state @ &Shown { table, index, seen_by }) in shown.iter().enumerate() {
            let name = self.variables(table)[index].name.clone();
            if let Some(first) = shown[..position].iter().find(|other| (other.table, other.index) == (table, index)) {
                if !first.seen_by.split_whitespace().eq(seen_by.split_whitespace()) {
                    let problem = Problem::error(seen_by.span, format!("`{name}` has another `seen_by` already"));
                    let help = "state of one name has one `seen_by`, which may test the role, camp or tile";
                    self.report(problem.related(first.seen_by.span, "the other one").help(help));
                }
                continue;
            }
            let is_holder = matches!(table, Some(Table::Players | Table::Pairs)) && seen_by.trim() == "player";
            if state.is_open() || is_holder {
                continue;
            }
            if name.starts_with("camp.") && crate::lang::syntax::words(seen_by).next() == Some("camp") {
                let problem = Problem::error(seen_by.span, "the same players must see this state of every camp");
                self.report(problem.help("keep it in player state, with `seen_by = \"player.camp.living\"`"));
                continue;
            }
            let site = self.site(format!("`seen_by` of {name}"), seen_by.span);
            let formula = self.starting(table, |checker| checker.formula(site, |checker| checker.viewers(seen_by)));
            self.variables(table)[index].seen_by = Some(formula);
        }
    }

    fn viewers(&mut self, seen_by: &At<String>) -> Checked<Expr> {
        if seen_by.trim() == "nobody" {
            return Ok(Expr::list(ListId::EMPTY));
        }
        let node = self.parse_expression(seen_by)?;
        let players = self.allowing(Allowed::Reading, |checker| checker.one_or_many(&node, &Type::Player))?;
        if players.any_effects(|effects| effects.reads == crate::lang::ir::Reads::RollsToCome) {
            return self.fail(Problem::error(seen_by.span, "who sees state cannot depend on rolls to come"));
        }
        Ok(players)
    }

    pub fn find_shuffled_lists(&mut self) {
        let place = |state: &Shown<'_>| match state.table {
            Some(table) => cells::Place::Column(table, Column::from(state.index)),
            None => cells::Place::of(&Place::Slot(Slot::global(state.index))),
        };
        let open = Vec::from_iter(self.shown_state().iter().filter(|state| state.is_open()).map(place));
        crate::lang::secrecy::mark_shuffled_lists(&mut self.game, |place| open.contains(&place));
    }

    /// Reads state. A player who is choosing may read only what they see; where that is not settled, play tests it.
    pub fn read_state(&mut self, name: &Name, place: Place) -> Checked<Expr> {
        let (Some(chooser), Some(variable)) = (&self.scope.chooser, self.game.variable(&place)) else {
            return Ok(Expr::Get(place));
        };
        let is_own =
            matches!(place, Place::Field(Table::Players | Table::Pairs, ..)) && holders(&place)[0] == chooser.player;
        if self.game.is_hidden && chooser.sight == Sight::Strategy && !is_own {
            let message = format!("`{}` is hidden, and a player who is choosing may read only their own", name.text);
            let help = "give the choice what its player can see of it, as a value";
            return self.fail(Problem::error(name.span, message).help(help));
        }
        let is_counted = self.scope.only_counted == Some(name.span) && self.game.is_pile(variable);
        let is_seen = surely_sees(&self.game, &chooser.player, &place);
        if !variable.is_secret || is_counted || is_seen == Some(true) {
            return Ok(Expr::Get(place));
        }
        let is_drawn = chooser.player == Expr::Const(NONE) || holders(&place).iter().any(Expr::has_side_effects);
        if is_seen.is_none() && !is_drawn {
            return Ok(Expr::op(Op::Seen, [Expr::Get(place), chooser.player.clone()]).written_at(name.span));
        }
        let (message, help) = match (variable.seen_by, is_seen) {
            (None, _) => (
                "is secret, and a player who is choosing may read only their own",
                "keep what each player knows in pair state",
            ),
            (_, Some(_)) => (
                "is not seen by the player who is choosing",
                "see its `seen_by`. Keep what each player knows in pair state",
            ),
            (_, None) => (
                "is seen only by some, and chance or a choice decides here who reads whose",
                "put that player in a variable first, or keep what each player knows in pair state",
            ),
        };
        let help = match chooser.sight {
            Sight::Pick => format!("{help} and read that, or give the rule `sees_all = true`"),
            _ => format!("{help}, and read that"),
        };
        self.fail(Problem::error(name.span, format!("`{}` {message}", name.text)).help(help))
    }
}
