//! The options of a choice, with passing and with `several`.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Arithmetic, Callable, Comparison, Expr, Fold, ListId, NONE, Op, Slot, Type};
use crate::lang::rulefile::{At, Data, model};
use crate::lang::syntax::ast::{Kind, Node, Operator};
use crate::lang::typecheck::checker::{Checked, Checker, Typed};

/// What a choice of several calls the answers so far.
const CHOSEN: &str = "chosen";

fn compare(a: Expr, comparison: Comparison, b: Expr) -> Expr {
    Expr::op(Op::Compare(comparison), [a, b])
}

fn length(list: Expr) -> Expr {
    Expr::op(Op::Length, [list])
}

/// Whether it has a value that stands for passing.
fn has_none(of: &Type) -> bool {
    matches!(of, Type::Enum(_) | Type::Player | Type::Square | Type::Piece)
}

/// Whether the options of this type are [boxed](Callable::is_boxed).
pub fn are_boxed(spec: &model::Choice, of: &Type) -> bool {
    (spec.pass.is_some() || spec.several.is_some()) && !has_none(of)
}

impl Checker<'_> {
    /// The list, if it is no question of yes or no, and the type of an option. `several` adds to the `values`.
    pub fn options(
        &mut self,
        spec: &model::Choice,
        values: &mut Vec<(String, Type, Slot)>,
    ) -> Checked<(Option<Expr>, Type)> {
        let several = spec.several.as_ref().map(|several| ("several", several.span));
        let passing = several.or(spec.pass.as_ref().map(|pass| ("pass", pass.span)));
        let Some(options) = &spec.options else {
            let Some((key, span)) = passing else { return Ok((None, Type::Bool)) };
            return self.fail(
                Problem::error(span, format!("`{key}` needs `options`")).help("without them, the answer is yes or no"),
            );
        };
        let node = self.parse_setting(options)?;
        let (list, of) = self.list(&node, None)?;
        let Some((_, span)) = passing else { return Ok((Some(self.as_options(list, &of, node.span)), of)) };
        let Some(several) = &spec.several else {
            let listed = self.as_options(list, &of, node.span);
            let (listed, pass) = (self.beside_a_pass(listed, &of, span), self.only_a_pass(&of));
            return Ok((Some(self.joined(vec![listed, pass], span)), of));
        };
        if values.iter().any(|(name, ..)| name == CHOSEN) {
            let problem = Problem::error(span, format!("with `several`, `{CHOSEN}` is the list of the answers so far"));
            return self.fail(problem.help("give the value in `takes` another name"));
        }
        let chosen = self.lasting_slot(span);
        let options = self.scoped(|checker| checker.next_of_several(list, &of, several, chosen));
        values.push((CHOSEN.to_owned(), of.clone().list(), chosen));
        self.bind(CHOSEN, Expr::slot(chosen).typed(of.clone().list()));
        Ok((Some(options?), of))
    }

    /// The options, in the form that they have where a player may pass.
    fn beside_a_pass(&mut self, options: Expr, of: &Type, span: Span) -> Expr {
        if has_none(of) {
            return options;
        }
        self.scoped(|checker| {
            let (item, boxed) = (checker.slot(span), of.clone().list());
            let (source, value) = (checker.opened(options, of), checker.whole_of(vec![Expr::slot(item)], &boxed));
            checker.collect_values(item, source, Expr::TRUE, value.typed(boxed)).expr
        })
    }

    fn only_a_pass(&mut self, of: &Type) -> Expr {
        if has_none(of) {
            return self.constant_list([NONE]);
        }
        let list = self.constant_list([ListId::EMPTY.handle()]);
        self.packed(list, &of.clone().list().list())
    }

    /// What is in a box, which must not be the pass.
    pub fn unboxed(&mut self, boxed: Expr, of: &Type, span: Span) -> Typed {
        let item = self.with_value(boxed, span, |checker, boxed| {
            let message = "the player has passed, so this is `none`; test for that first, with `!= none`";
            let item = checker.on_whole(Op::Item, &of.clone().list(), [boxed.clone(), Expr::Const(1)]);
            checker.with_value(Expr::op(Op::Must(message), [length(boxed)]), span, |_, _| item)
        });
        item.written_at(span).typed(of.clone())
    }

    /// An answer in its box. It may be `none`, also in a branch of an `if`.
    pub fn boxed_answer(&mut self, node: &Node, called: &Callable) -> Checked<Expr> {
        match &node.kind {
            _ if node.as_name() == Some("none") => Ok(Expr::list(ListId::EMPTY)),
            Kind::If(parts) => {
                let test = self.expect(&parts[0], &Type::Bool);
                let [then, otherwise] = [&parts[1], &parts[2]].map(|part| self.boxed_answer(part, called));
                Ok(Expr::op(Op::If, [test?, then?, otherwise?]))
            }
            _ => {
                let mut answer = self.expect(node, called.item())?;
                if !called.is_several {
                    answer = self.as_option(answer, called.item(), node.span);
                }
                Ok(self.whole_of(vec![answer], &called.of))
            }
        }
    }

    /// What is left of the list, and `none` once enough is chosen or nothing is left.
    fn next_of_several(&mut self, list: Expr, of: &Type, several: &At<Data>, chosen: Slot) -> Checked<Expr> {
        let (node, span) = (self.parse_setting(several)?, several.span);
        let [all, left, item, other] = [(); 4].map(|()| self.slot(span));
        let [least, most] = match &node.kind {
            Kind::Binary(Operator::Range, least, most) => [&**least, &**most],
            _ => [&node, &node],
        };
        if let (Kind::Number(least), Kind::Number(most)) = (&least.kind, &most.kind)
            && least > most
        {
            return self
                .fail(Problem::error(span, "the smaller number comes first").help(format!("write `{most}..{least}`")));
        }
        let (least, most) = (self.expect(least, &Type::Int)?, self.expect(most, &Type::Int)?);

        let unchosen = self.unchosen([all, chosen], [item, other], of, span);
        let unchosen = self.beside_a_pass(unchosen, of, span);
        let count = self.count_of(Expr::slot(chosen), of);
        let has_room = compare(count.clone(), Comparison::Less, most);
        let on_offer =
            Expr::op(Op::If, [has_room, Expr::op(Op::Let(all), [list, unchosen]), Expr::list(ListId::EMPTY)]);

        let has_enough = compare(count, Comparison::AtLeast, least);
        let may_stop = Expr::op(Op::Or, [has_enough, length(Expr::slot(left)).equals(Expr::Const(0))]);
        let pass = self.only_a_pass(of);
        let with_pass = self.joined(vec![Expr::slot(left), pass], span);
        Ok(Expr::op(Op::Let(left), [on_offer, Expr::op(Op::If, [may_stop, with_pass, Expr::slot(left)])]))
    }

    /// The items of which the list has more than have been chosen.
    fn unchosen(&mut self, [all, chosen]: [Slot; 2], [item, other]: [Slot; 2], of: &Type, span: Span) -> Expr {
        let copies_in = |list: Slot| match of.is_compound() {
            true => Expr::op(Op::Occurrences(of.clone().list()), [Expr::slot(item), Expr::slot(list)]),
            false => {
                let is_alike = Expr::slot(other).equals(Expr::slot(item));
                Expr::query(Fold::Count, other, Expr::slot(list), is_alike, Expr::TRUE)
            }
        };
        let is_new = Expr::op(Op::Not, [self.has_item(Expr::slot(chosen), Expr::slot(item), of)]);
        let is_left = Expr::op(Op::Or, [is_new, compare(copies_in(all), Comparison::Greater, copies_in(chosen))]);
        let source = self.opened(Expr::slot(all), of);
        let unchosen = self.collect_values(item, source, is_left, Expr::slot(item).typed(of.clone())).expr;
        if *of == Type::Piece { self.one_of_each_alike(unchosen, span) } else { unchosen }
    }

    /// Of pieces that are alike, the first in the list stands for all.
    fn one_of_each_alike(&mut self, pieces: Expr, span: Span) -> Expr {
        self.with_value(pieces, span, |checker, pieces| {
            let [piece, other] = [(); 2].map(|()| checker.slot(span));
            let [own, others] = [piece, other].map(|slot| checker.as_option(Expr::slot(slot), &Type::Piece, span));
            let first = Expr::query(Fold::Min, other, pieces.clone(), others.equals(own), Expr::slot(other));
            checker.collect(piece, pieces, first.equals(Expr::slot(piece)))
        })
    }

    /// The worth is not asked of passing, which stands just above 0.
    pub fn beside_passing(&mut self, worth: Expr, called: &Callable, span: Span) -> Expr {
        let of_others = self.with_value(worth, span, |_, worth| {
            let lowered = Expr::op(Op::Arithmetic(Arithmetic::Subtract), [worth.clone(), Expr::Const(1)]);
            Expr::op(Op::If, [compare(worth.clone(), Comparison::Greater, Expr::Const(0)), worth, lowered])
        });
        let option = Expr::slot(called.option);
        let is_pass =
            if called.is_boxed { length(option).equals(Expr::Const(0)) } else { option.equals(Expr::Const(NONE)) };
        Expr::op(Op::If, [is_pass, Expr::Const(0), of_others])
    }
}
