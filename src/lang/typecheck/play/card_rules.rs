//! The rules of cards. Each is a rule of the game that applies only to its card.

use super::rules::Owned;
use crate::lang::diagnostics::Problem;
use crate::lang::ir::{EventId, Expr, ListId, Op, Owner, Slot, Type};
use crate::lang::rulefile::model;
use crate::lang::syntax::words;
use crate::lang::typecheck::checker::{Checked, Checker, Reported};

/// The loops around a rule, outermost first.
type Loops = Vec<(Slot, Expr)>;

impl<'a> Checker<'a> {
    pub fn rules_of_cards(&self) -> Vec<Owned<'a, model::Rule>> {
        let mut all = Vec::new();
        for (pack, spec) in self.file.packs.iter() {
            for (card, rules) in spec.rules_of_cards.iter() {
                all.extend(rules.iter().map(|(name, spec)| Owned {
                    path: format!("packs.{pack}.cards.{card}.rules.{name}"),
                    name,
                    owner: Owner::Game,
                    card: Some(card),
                    spec,
                }));
            }
        }
        all
    }

    /// On an event without a player, a rule that is `in` a player's pile runs for each living player.
    pub fn bind_holder(&mut self, rule: &Owned<'a, model::Rule>, event: EventId, loops: &mut Loops) {
        if let Some(pile) = &rule.spec.r#in
            && words(pile).any(|word| word == "player")
            && self.game.events[event].player.is_none()
        {
            let player = self.slot(pile.span);
            self.bind("player", Expr::slot(player).typed(Type::Player));
            loops.push((player, self.unchanging(Expr::list(ListId::LIVING))));
        }
    }

    /// What must hold besides the rule's `when`, unless a loop that is added sees to it.
    pub fn card_condition(
        &mut self,
        rule: &Owned<'a, model::Rule>,
        event: EventId,
        loops: &mut Loops,
    ) -> Checked<Expr> {
        let Some(name) = rule.card else {
            let Some(pile) = &rule.spec.r#in else { return Ok(Expr::TRUE) };
            let problem = Problem::error(pile.span, "`in` says where a card must lie, but this is no card's rule");
            return self.fail(problem.help("put the rule under `[packs.PACK.cards.CARD.rules]`, or use `for`"));
        };
        let kind = self.game.cards.as_ref().ok_or(Reported)?.of;
        let (card, of) = (Expr::Const(self.game.types.enums[kind].find(name).ok_or(Reported)?), Type::Enum(kind));
        let event = self.game.events[event].clone();
        let given = event.values.iter().find(|(name, own, _)| name == "card" && *own == of).map(|(.., slot)| *slot);

        let condition = match (&rule.spec.r#in, given) {
            (Some(pile), _) => {
                let node = self.parse_expression(pile)?;
                let pile = self.expect(&node, &of.clone().list())?;
                if given.is_none() {
                    self.bind("card", card.clone().typed(of));
                }
                if !event.choose {
                    let copy = self.slot(node.span);
                    loops.push((copy, self.collect(copy, pile, Expr::slot(copy).equals(card)).written_at(node.span)));
                    return Ok(Expr::TRUE);
                }
                Expr::op(Op::Contains, [card, pile]).written_at(node.span)
            }
            (None, Some(given)) => Expr::slot(given).equals(card),
            (None, None) => {
                let message = format!("the event `{}` has no value `card`, so it is about no card", event.name);
                let help = "say where the card must lie, as in `in = \"player.hand\"`, or use an event such as `play = \"player, card\"`";
                let span = rule.spec.on.as_ref().map_or(rule.name.span, |on| on.span);
                return self.fail(Problem::error(span, message).help(help));
            }
        };
        if rule.spec.r#for.is_none() {
            return Ok(condition);
        }
        // The rule's own list must not be worked out for another card.
        let once = Expr::op(Op::If, [condition, self.constant_list([0]), Expr::list(ListId::EMPTY)]);
        loops.push((self.slot(rule.name.span), once));
        Ok(Expr::TRUE)
    }
}
