//! What a paused game would hold while a player is asked.

use super::{Flow, Slots, Walker, slots_in};
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::cells;
use crate::lang::ir::{ChoiceId, Expr, Op, Place};
use crate::lang::secrecy::knowledge::{Knowledge, Known};
use crate::lang::secrecy::sealed::holder;

impl Walker<'_> {
    /// Looks at the choices in an expression, and says who knows its value.
    pub(super) fn work_out(&mut self, expr: &Expr, live: &Slots) -> Knowledge {
        self.ask_all(expr, live);
        self.known(expr)
    }

    /// Operands that ask are worked out before the others, so only their answers are held meanwhile.
    fn ask_all(&mut self, expr: &Expr, live: &Slots) {
        if !expr.chooses() {
            return;
        }
        let outer = (self.here.control, self.here.held);
        match expr {
            Expr::Const(_) | Expr::Get(Place::Slot(_)) => {}
            Expr::Get(Place::Field(_, _, row, _)) => self.ask_all(row, live),
            Expr::Query(query) => {
                self.ask_all(&query.source, live);
                self.enter_loop(query.slot, &query.source);
                self.here.held = self.here.held.and(self.known(expr));
                [&query.filter, &query.value].into_iter().for_each(|part| self.ask_all(part, live));
                self.here.values.remove(&query.slot);
            }
            Expr::Op(op, operands, at) => {
                for (index, operand) in operands.iter().enumerate() {
                    let value = self.work_out(operand, live);
                    match op {
                        Op::And | Op::Or | Op::If if index == 0 => {
                            self.here.control = self.here.control.and(value.secret)
                        }
                        Op::And | Op::Or | Op::If => {}
                        Op::Let(slot) if index == 0 => self.bind(*slot, value),
                        _ if operand.chooses() || operand.changes_a_list() => {
                            self.here.held = self.here.held.and(value)
                        }
                        _ => {}
                    }
                }
                (self.here.control, self.here.held) = outer;
                if let Op::Choose(id) = op {
                    self.call(*id, operands, live, at.0);
                }
            }
        }
        (self.here.control, self.here.held) = outer;
    }

    fn call(&mut self, id: ChoiceId, values: &[Expr], live: &Slots, span: Span) {
        let (choice, mut read) = (&self.game.choices[id], Slots::new());
        let player = Known::to(&values[choice.player_index()]);
        for (index, value) in values.iter().enumerate() {
            // A player knows who they are, however they were found.
            if index == choice.player_index()
                && let Expr::Get(Place::Slot(slot)) = value
            {
                self.here.values.entry(*slot).and_modify(|value| value.drawn = Known::ToAll);
                continue;
            }
            self.show(value, player);
            slots_in(value, &mut read);
        }
        let given = read
            .iter()
            .filter_map(|slot| self.here.values.get(slot))
            .copied()
            .fold(Knowledge::default(), Knowledge::and);
        for (known, what) in [(given.secret, "a secret"), (given.sealed, "a sealed answer")] {
            let message =
                format!("`{}` is given a value that comes from {what}, which its player cannot know", choice.name);
            let problem = Problem::error(span, message).help("give a choice only what its player sees");
            if !known.includes(player) && !self.flow.mistakes.contains(&problem) {
                self.flow.mistakes.push(problem);
            }
        }
        let outer = self.here.held;
        if choice.is_sealed() {
            let unseen = values.iter().map(|value| self.known(value));
            self.here.held = unseen.fold(outer, Knowledge::and);
        }
        self.ask(id, player, live, span);
        self.here.held = outer;
    }

    pub(super) fn ask(&mut self, id: ChoiceId, player: Known, live: &Slots, span: Span) {
        self.flow.asks_anything = true;
        let (choice, held) = (&self.game.choices[id], self.held(live));
        // A search goes back to before another player's sealed answer, where it must not find what only they know.
        let player = if choice.is_sealed() { Known::ToNobody } else { player };
        let (what, help) = if !held.secret.includes(player) {
            ("a variable or a loop holds a secret", "read the secret after the answer, or keep it in secret state")
        } else if !held.drawn.includes(player) {
            (
                "a variable holds what was drawn or answered, and not shown",
                "`say` it, give it to the choice as a value, or draw it after the answer",
            )
        } else if self.callers[id] > 1 && !self.here.control.includes(player) {
            ("the place of the call gives a secret away", "ask first, in one place, and then test the secret")
        } else if self.callers[id] > 1 && !self.here.control.and(self.unstopped).includes(player) {
            (
                "the place of the call shows that an earlier `stop` or `break`, which depends on a secret, was not reached",
                "`stop` ends all the rules of its event; write `if … else …` in its place",
            )
        } else {
            return;
        };
        let problem = Problem::error(span, format!("while `{}` is asked, {what}", choice.name)).help(help);
        self.flow.obstacle.get_or_insert(problem);
    }

    /// Other state is seen as it was before the sealed answers, but no such copy is kept of a list.
    pub(super) fn refuse_sealed_lists(&mut self) {
        let (game, Flow { sealed, mistakes, .. }) = (self.game, &mut self.flow);
        for (id, choice) in (0..).map(ChoiceId).zip(&game.choices).filter(|(_, choice)| choice.is_sealed()) {
            let of_strategies = game.strategies.iter().filter_map(|strategy| Some(&strategy.ways.get(&id)?.expr));
            for expr in choice.expressions().chain(of_strategies) {
                expr.visit(&mut |part| {
                    let Expr::Get(place) = part else { return };
                    let is_own = holder(place) == Some(&Expr::slot(choice.player));
                    if let Some(list) = game.variable(place).filter(|variable| variable.of.is_compound())
                        && sealed.places.get(&cells::Place::of(place)).is_some_and(|is_live| !(*is_live && is_own))
                    {
                        let message = format!(
                            "`{}` is sealed, but reads the list `{}`, which an answer may change",
                            choice.name, list.name
                        );
                        let help = "keep each answer in state of its player, and change the list in a later phase";
                        mistakes.push(Problem::error(game.sites[choice.site].span, message).help(help));
                    }
                });
            }
        }
    }
}
