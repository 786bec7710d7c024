//! Endings, in the order in which they are tested.

use super::order::{Entry, arrange};
use super::rules::{Owned, of_game, owned};
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{
    Arithmetic, Comparison, Ending, EnumId, EventId, Expr, Fold, ListId, Op, Owner, Slot, Type, Variable,
};
use crate::lang::rulefile::{At, Data, model};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker};
use crate::lang::typecheck::declare::state::variable;

/// An ending is checked along with the rules of its event, whose values it shares.
pub struct Pending<'a> {
    ending: Owned<'a, model::Ending>,
    on: Option<EventId>,
    /// Its path, with its event if it has several.
    name: String,
    pub checked: Option<Ending>,
}

impl<'a> Checker<'a> {
    pub fn pending_endings(&mut self) -> Vec<Pending<'a>> {
        let file = self.file;
        let all: Vec<_> = owned(("roles", &file.roles, Owner::Role), "endings", |role| &role.endings)
            .chain(owned(("camps", &file.camps, Owner::Camp), "endings", |camp| &camp.endings))
            .chain(of_game("endings", &file.endings))
            .collect();
        let entries: Vec<Entry> =
            all.iter().map(|ending| Entry::new(ending.path.clone(), &ending.spec.before, &ending.spec.after)).collect();
        let order = arrange(&entries, &mut self.problems);
        let mut all: Vec<_> = all.into_iter().map(Some).collect();
        let pending = |ending: Owned<'a, model::Ending>| {
            let events = match &ending.spec.on {
                Some(on) => self.events_in(on, &ending.path).into_iter().map(|(on, name)| (Some(on), name)).collect(),
                None => vec![(None, ending.path.clone())],
            };
            events.into_iter().map(move |(on, name)| Pending { ending: ending.clone(), on, name, checked: None })
        };
        order.into_iter().filter_map(|index| all[index].take()).flat_map(pending).collect()
    }

    pub fn check_endings(&mut self, endings: &mut [Pending<'_>], on: Option<EventId>) {
        for pending in endings.iter_mut().filter(|pending| pending.on == on) {
            pending.checked = self.scoped(|checker| checker.ending(&pending.ending, &pending.name, on)).ok();
        }
    }

    fn ending(&mut self, ending: &Owned<'_, model::Ending>, name: &str, on: Option<EventId>) -> Checked<Ending> {
        let (spec, span) = (ending.spec, ending.name.span);
        let site = self.site(name, span);
        if spec.repeated.is_some() {
            self.needed(&spec.on, site, "on", "say when a position counts, as in `on = \"turn\"`")?;
        }
        match on {
            Some(EventId::END) => return self.fail(Problem::error(span, "on `end` the game is over already")),
            Some(event) => self.bind_event(event),
            None => drop(self.needed(
                &spec.when,
                site,
                "when",
                "say when the game is over, as in `when = \"count(living) == 1\"`",
            )?),
        }
        if let Some(winners) = spec.winners.as_ref()
            && spec.lost
        {
            return self.fail(Problem::error(winners.span, "an ending has `winners` or `lost = true`, but not both"));
        }
        let (judged, is_repeated) = (self.judge(ending, on), self.is_repeated(ending));
        self.scope.allowed = Allowed::Chance;
        let named = spec.winners.as_ref().map(|winners| {
            let node = self.parse_expression(winners)?;
            self.one_or_many(&node, &Type::Player)
        });
        let [error, say] =
            [&spec.error, &spec.say].map(|text| text.as_ref().map(|text| self.template(text)).transpose());
        let (when, winners) = judged?;
        let when = when.and(is_repeated?);
        let camp = match ending.owner {
            Owner::Role(role) => self.role_camps().get(role as usize).copied(),
            Owner::Camp(camp) => Some(camp),
            _ => None,
        };
        let code =
            camp.and_then(|camp| self.game.types.enums[EnumId::CAMP].member(camp)).map(|camp| camp.code().to_owned());
        let result = self.intern(spec.result.as_deref().or(code.as_ref()).unwrap_or(ending.name));
        let winners = if spec.lost { Expr::list(ListId::EMPTY) } else { named.transpose()?.unwrap_or(winners) };
        Ok(Ending { site, on, when, winners, is_lost: spec.lost, result, error: error?, say: say? })
    }

    /// Each ending with `repeated` keeps the values so far in the game's state, under its own path.
    pub fn declare_histories(&mut self) {
        for (name, _) in self.file.endings.iter().filter(|(_, ending)| ending.repeated.is_some()) {
            let history = variable(&format!("endings.{name}"), Default::default(), Type::Int.list());
            self.game.globals.push(Variable { is_secret: self.game.has_secrets(), ..history });
        }
    }

    /// Takes note of the position. It holds for an ending without `repeated`.
    fn is_repeated(&mut self, ending: &Owned<'_, model::Ending>) -> Checked<Expr> {
        let Some(repeated) = &ending.spec.repeated else {
            let idle = |times: &At<Data>| self.fail(Problem::error(times.span, "`times` needs `repeated`"));
            return ending.spec.times.as_ref().map_or(Ok(Expr::TRUE), idle);
        };
        let Some(index) = self.find_variable(None, &ending.path) else {
            let problem = Problem::error(repeated.span, "only an ending of the game can have `repeated`");
            return self.fail(problem.help("move it to `[endings]`, and name its `winners`"));
        };
        let node = self.parse_expression(repeated)?;
        let mut position = self.expr(&node, None)?;
        if !position.of.is_compound() {
            position = self.list_of(vec![position.expr]).typed(position.of.list());
        }
        let (history, of) = (&mut self.game.globals[index].of, position.of.list());
        if self.game.types.is_nested(history) && *history != of {
            return self.fail(Problem::error(repeated.span, "this must have the same type on each of the events"));
        }
        *history = of.clone();
        let times = ending.spec.times.as_ref().map_or(Ok(Expr::Const(2)), |times| {
            let count = self.setting(times, &Type::Int)?;
            self.within(count, 2, crate::limits::LIST_LENGTH as i64, "`times`", times.span)
        })?;
        let earlier = Expr::op(Op::Recall(of), [position.expr, Expr::slot(Slot::global(index))]);
        let with_this = Expr::op(Op::Arithmetic(Arithmetic::Add), [earlier, Expr::Const(1)]);
        Ok(Expr::op(Op::Compare(Comparison::AtLeast), [with_this, times]).written_at(node.span))
    }

    /// When the ending holds, and who wins unless it names others.
    fn judge(&mut self, ending: &Owned<'_, model::Ending>, on: Option<EventId>) -> Checked<(Expr, Expr)> {
        let (when, span) = (&ending.spec.when, ending.name.span);
        match (ending.owner, on.and_then(|event| self.game.events[event].player)) {
            (Owner::Role(_), Some(player)) => {
                let holds = ending.owner.has(Expr::slot(player)).and(self.condition(when)?);
                Ok((holds, Expr::op(Op::List(self.result_list()), [Expr::slot(player)])))
            }
            (Owner::Role(role), None) => self.scoped(|checker| {
                let slot = checker.slot(span);
                checker.bind("player", Expr::slot(slot).typed(Type::Player));
                let filter = checker.condition(when)?;
                let source = Expr::op(Op::WithRole(checker.result_list()), [Expr::Const(role)]);
                let winners = checker.collect(slot, source.clone(), filter.clone());
                Ok((Expr::query(Fold::Any, slot, source, filter, Expr::TRUE), winners))
            }),
            (Owner::Camp(_), _) => {
                let slot = self.slot(span);
                let winners = self.collect(slot, Expr::list(ListId::PLAYERS), ending.owner.has(Expr::slot(slot)));
                Ok((self.condition(when)?, winners))
            }
            _ => Ok((self.condition(when)?, Expr::list(ListId::EMPTY))),
        }
    }
}
