//! `[choices]`, and the calls of them.

use super::options::are_boxed;
use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{self, Callable, Choice, ChoiceId, ChoiceKind, Expr, Op, SiteId, Slot, Type, Way};
use crate::lang::rulefile::model::{self, Formula};
use crate::lang::rulefile::{At, NameKind};
use crate::lang::syntax::ast::{Kind, Name, Node};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker, Chooser, Reported, Sight, Typed};

impl Checker<'_> {
    pub fn check_choices(&mut self) {
        for (name, choice) in self.file.choices.iter() {
            self.require_name(name);
            let file_of = |kind| self.set.declared_before(kind, name, name.span);
            if [NameKind::Function, NameKind::Event].map(file_of).contains(&file_of(NameKind::Choice)) {
                let problem = Problem::error(name.span, format!("this file has another `{name}` that can be called"));
                self.report(problem.help("choose another name"));
            }
            match self.scoped(|checker| checker.choice(name, choice)) {
                Ok(choice) => drop(ir::push::<_, ChoiceId>(&mut self.game.choices, choice)),
                Err(Reported) => drop(self.declared.broken.insert(name.value.clone())),
            }
            self.seal_slots();
        }
    }

    fn choice(&mut self, name: &At<String>, spec: &model::Choice) -> Checked<Choice> {
        let site = self.site(format!("choices.{name}"), name.span);
        let takes = match &spec.takes {
            Some(_) => self.event_values("a choice", name, &spec.takes)?,
            None => vec![("player".to_owned(), Type::Player)],
        };
        let mut values: Vec<_> =
            takes.into_iter().map(|(value, of)| (value, of, self.lasting_slot(name.span))).collect();
        let Some(&(.., player)) = values.iter().find(|(value, of, _)| value == "player" && *of == Type::Player) else {
            let problem = Problem::error(name.span, format!("`{name}` needs a value called `player`, who decides"));
            return self.fail(problem.help("write it as in `takes = \"player, total: int\"`"));
        };
        let option = self.lasting_slot(name.span);
        self.bind_choice(&values, player, Sight::Choice);
        let options = self.options(spec, &mut values);
        let ask = spec.ask.as_ref().map(|ask| self.template(ask)).transpose();
        let (options, of) = options?;
        let is_boxed = are_boxed(spec, &of);
        let of = if is_boxed { of.list() } else { of };
        let is_several = spec.several.is_some();
        let pass = match &spec.pass {
            Some(pass) => Some(pass.value.clone()),
            None => is_several.then(|| "done".to_owned()),
        };
        let (usual, is_sealed) = (None, spec.sealed);
        let mut called = Callable { options, of, is_boxed, option, label: None, usual, is_sealed, pass, is_several };
        let label = spec.label.as_ref().map(|label| self.with_option(&called, |checker| checker.template(label)));
        called.usual = self.way(site, &spec.usual, &spec.prefer, &called)?;
        called.label = label.transpose()?;
        Ok(Choice { name: name.value.clone(), site, values, player, ask: ask?, kind: ChoiceKind::Called(called) })
    }

    pub fn bind_choice(&mut self, values: &[(String, Type, Slot)], player: Slot, sight: Sight) {
        values.iter().for_each(|(name, of, slot)| self.bind(name, Expr::slot(*slot).typed(of.clone())));
        self.scope.chooser = Some(Chooser { player: Expr::slot(player), sight });
    }

    fn with_option<T>(&mut self, called: &Callable, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|checker| {
            let mut option = Expr::slot(called.option);
            if called.is_boxed {
                option = checker.on_whole(Op::Item, &called.of, [option, Expr::Const(1)]);
            }
            checker.bind("option", option.typed(called.item().clone()));
            check(checker)
        })
    }

    /// The choice's values are bound.
    pub fn way(&mut self, site: SiteId, usual: &Formula, prefer: &Formula, called: &Callable) -> Checked<Option<Way>> {
        let of = &called.of;
        let expr = self.allowing(Allowed::Chance, |checker| match (usual, prefer) {
            (Some(_), Some(prefer)) => {
                checker.fail(Problem::error(prefer.span, "give `usual` or `prefer`, but not both"))
            }
            (Some(usual), None) if called.is_boxed => {
                let node = checker.parse_setting(usual)?;
                checker.boxed_answer(&node, called).map(Some)
            }
            (Some(usual), None) => {
                let answer = checker.setting(usual, of)?;
                // Among several pieces, the first that is alike may have been chosen already.
                Ok(Some(if called.is_several { answer } else { checker.as_option(answer, of, usual.span) }))
            }
            (None, Some(prefer)) => checker.with_option(called, |checker| checker.worth(prefer, called)).map(Some),
            (None, None) => Ok(None),
        })?;
        Ok(expr.map(|expr| Way { site, expr, is_preference: prefer.is_some() }))
    }

    /// A number, or else something that has an order: true is above false, and later names are above earlier ones.
    fn worth(&mut self, prefer: &At<crate::lang::rulefile::Data>, called: &Callable) -> Checked<Expr> {
        let node = self.parse_setting(prefer)?;
        let worth = match self.expr(&node, None)? {
            Typed { expr, of: Type::Bool | Type::Enum(_) } => expr,
            other => self.coerce(other, &Type::Int, node.span)?,
        };
        Ok(if called.pass.is_some() { self.beside_passing(worth, called, node.span) } else { worth })
    }

    pub fn find_choice(&self, name: &str) -> Option<ChoiceId> {
        self.game.choices.iter().position(|choice| choice.name == name && choice.called().is_some()).map(ChoiceId::from)
    }

    /// Whether the choice gives one answer, which is in a box.
    fn gives_a_box(&self, name: &Name) -> bool {
        let called = self.find_choice(&name.text).and_then(|id| self.game.choices[id].called());
        called.is_some_and(|called| called.is_boxed && !called.is_several)
    }

    /// The box, if this is the call of such a choice, or a variable that holds its answer.
    pub fn answer_in_a_box(&mut self, node: &Node) -> Checked<Option<Typed>> {
        let boxed = match &node.kind {
            Kind::Call(name, arguments)
                if self.callee(name, false) == Some(NameKind::Choice) && self.gives_a_box(name) =>
            {
                self.ask(name, arguments, node.span)
            }
            Kind::Name(name) => match self.scope.locals.iter().rfind(|local| local.name == *name) {
                Some(local) if local.is_boxed => local.value.clone(),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let as_written = boxed.clone().map(|Typed { expr, of }| expr.typed(of.item().unwrap_or(&of).clone()));
        self.note_expression(node, None, &as_written);
        boxed.map(Some)
    }

    pub fn call_choice(&mut self, name: &Name, arguments: &[Node], span: Span) -> Checked<Typed> {
        let answer = self.ask(name, arguments, span)?;
        Ok(match answer.of.item() {
            Some(item) if self.gives_a_box(name) => self.unboxed(answer.expr, item, span),
            _ => answer,
        })
    }

    fn ask(&mut self, name: &Name, arguments: &[Node], span: Span) -> Checked<Typed> {
        if !self.scope.may_choose || self.scope.allowed == Allowed::Reading {
            let message = format!("`{}` asks a player, so it belongs in a rule's `do` or `when`", name.text);
            return self.fail(Problem::error(name.span, message).help("ask it there, and keep the answer in state"));
        }
        let id = self.find_choice(&name.text).ok_or(Reported)?;
        let choice = &self.game.choices[id];
        let is_several = choice.called().is_some_and(|called| called.is_several);
        let given = &choice.values[..choice.values.len() - usize::from(is_several)];
        let takes: Vec<(String, Type)> = given.iter().map(|(name, of, _)| (name.clone(), of.clone())).collect();
        let (decider, of) = (
            choice.player_index(),
            choice
                .called()
                .map_or(Type::Bool, |called| if is_several { called.item().clone().list() } else { called.of.clone() }),
        );
        self.require_count(name, &takes, arguments.len(), span)?;
        let player = self.argument(&arguments[decider], &Type::Player)?;
        let mut values = self.scoped(|checker| {
            // One who is drawn is another each time that the expression is worked out.
            let known = if player.has_side_effects() { Expr::Const(ir::NONE) } else { player.clone() };
            checker.scope.chooser = Some(Chooser { player: known, sight: Sight::Choice });
            checker.each(arguments.iter().zip(&takes).enumerate(), |checker, (index, (node, (_, of)))| {
                if index == decider { Ok(player.clone()) } else { checker.argument(node, of) }
            })
        })?;
        if is_several {
            values.push(Expr::op(Op::List(self.result_list()), []));
        }
        // The choice keeps a list that it gives only until it is called again.
        Ok(self.kept(Expr::op(Op::Choose(id), values).written_at(span), &of).typed(of))
    }

    /// The parts of `[game]` that are about one player, and `[position]`.
    pub fn check_views(&mut self) {
        let (file, viewer) = (self.file, self.lasting_slot(Span::default()));
        self.game.viewer = viewer;
        self.scoped(|checker| {
            checker.bind("player", Expr::slot(viewer).typed(Type::Player));
            if let Some(payoff) = &file.game.payoff {
                let site = checker.site("game.payoff", payoff.span);
                checker.game.payoff = Some(checker.setting_formula(site, payoff, &Type::Int));
            }
            if let Some(steps) = &file.game.redeal {
                let site = checker.site("game.redeal", steps.span);
                let is_empty = steps.trim().is_empty();
                let steps = if is_empty { Ok(Vec::new()) } else { checker.block(steps) };
                checker.game.redeal = Some((site, steps.unwrap_or_default()));
                checker.seal_slots();
            }
            if let Some(position) = &file.position {
                checker.scope.chooser = Some(Chooser { player: Expr::slot(viewer), sight: Sight::Choice });
                checker.game.position = Some(checker.lines("position", &position.lines));
                checker.game.shows_board_in_fog = position.board;
            }
        });
    }
}
