//! Endings, in the order in which they are tested.

use super::checker::{Allowed, Checked, Checker};
use super::order::{Entry, arrange};
use super::rules::{Owned, belongs, of_game, owned};
use crate::diagnostics::Problem;
use crate::ir::{Ending, EnumId, EventId, Expr, Fold, ListId, Op, Owner, Type};
use crate::rulefile::model;

/// An ending is checked along with the rules of its event, whose values it shares.
pub struct Pending<'a> {
    ending: Owned<'a, model::Ending>,
    on: Option<EventId>,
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
            let on = ending.spec.on.as_ref().map(|on| self.event(on)).transpose().ok()?;
            Some(Pending { ending, on, checked: None })
        };
        order.into_iter().filter_map(|index| all[index].take()).filter_map(pending).collect()
    }

    pub fn check_endings(&mut self, endings: &mut [Pending<'_>], on: Option<EventId>) {
        for pending in endings.iter_mut().filter(|pending| pending.on == on) {
            pending.checked = self.scoped(|checker| checker.ending(&pending.ending, on)).ok();
        }
    }

    fn ending(&mut self, ending: &Owned<'_, model::Ending>, on: Option<EventId>) -> Checked<Ending> {
        let (spec, span) = (ending.spec, ending.name.span);
        let site = self.site(&ending.path, span);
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
        if let Some(winners) = spec.winners.as_ref().filter(|_| spec.lost) {
            return self.fail(Problem::error(winners.span, "an ending has `winners` or `lost = true`, but not both"));
        }
        let judged = self.judge(ending, on);
        self.allowed = Allowed::Chance;
        let named = spec.winners.as_ref().map(|winners| {
            let node = self.parse_expression(winners)?;
            self.one_or_many(&node, &Type::Player)
        });
        let [error, say] =
            [&spec.error, &spec.say].map(|text| text.as_ref().map(|text| self.template(text)).transpose());
        let (when, winners) = judged?;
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

    /// When the ending holds, and who wins unless it names others.
    fn judge(&mut self, ending: &Owned<'_, model::Ending>, on: Option<EventId>) -> Checked<(Expr, Expr)> {
        let (when, span) = (&ending.spec.when, ending.name.span);
        match (ending.owner, on.and_then(|event| self.game.events[event].player)) {
            (Owner::Role(_), Some(player)) => {
                let holds = belongs(Expr::slot(player), ending.owner).and(self.condition(when)?);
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
                let winners = self.collect(slot, Expr::list(ListId::PLAYERS), belongs(Expr::slot(slot), ending.owner));
                Ok((self.condition(when)?, winners))
            }
            _ => Ok((self.condition(when)?, Expr::list(ListId::EMPTY))),
        }
    }
}
