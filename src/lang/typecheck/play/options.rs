//! The options of a choice, with passing and with `several`.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Arithmetic, Comparison, Expr, Fold, ListId, NONE, Op, Slot, Type};
use crate::lang::rulefile::{At, Data, model};
use crate::lang::syntax::ast::{Kind, Operator};
use crate::lang::typecheck::checker::{Checked, Checker};

/// What a choice of several calls the answers so far.
const CHOSEN: &str = "chosen";

fn compare(a: Expr, comparison: Comparison, b: Expr) -> Expr {
    Expr::op(Op::Compare(comparison), [a, b])
}

fn length(list: Expr) -> Expr {
    Expr::op(Op::Length, [list])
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
        let Some((key, span)) = passing else { return Ok((Some(self.as_options(list, &of, node.span)), of)) };
        if !matches!(of, Type::Enum(_) | Type::Player | Type::Square | Type::Piece) {
            let message = format!(
                "`{key}` needs options such as cards, players or squares, but each of these is {}",
                self.describe(&of)
            );
            let help = match key {
                "pass" => "add an option that stands for passing, as in `[0] + bids`, and give it a `label`",
                _ => "offer whole sets, as in `s in subsets(list) if count(s) <= 3`",
            };
            return self.fail(Problem::error(span, message).help(help));
        }
        let Some(several) = &spec.several else {
            let (listed, pass) = (self.as_options(list, &of, node.span), self.constant_list([NONE]));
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

        let copies_in = |list: Slot| {
            Expr::query(Fold::Count, other, Expr::slot(list), Expr::slot(other).equals(Expr::slot(item)), Expr::TRUE)
        };
        let is_new = Expr::op(Op::Not, [Expr::op(Op::Contains, [Expr::slot(item), Expr::slot(chosen)])]);
        let is_left = Expr::op(Op::Or, [is_new, compare(copies_in(all), Comparison::Greater, copies_in(chosen))]);
        let unchosen = self.collect(item, Expr::slot(all), is_left);
        let unchosen = if *of == Type::Piece { self.one_of_each_alike(unchosen, span) } else { unchosen };
        let has_room = compare(length(Expr::slot(chosen)), Comparison::Less, most);
        let on_offer =
            Expr::op(Op::If, [has_room, Expr::op(Op::Let(all), [list, unchosen]), Expr::list(ListId::EMPTY)]);

        let has_enough = compare(length(Expr::slot(chosen)), Comparison::AtLeast, least);
        let may_stop = Expr::op(Op::Or, [has_enough, length(Expr::slot(left)).equals(Expr::Const(0))]);
        let pass = self.constant_list([NONE]);
        let with_pass = self.joined(vec![Expr::slot(left), pass], span);
        Ok(Expr::op(Op::Let(left), [on_offer, Expr::op(Op::If, [may_stop, with_pass, Expr::slot(left)])]))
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
    pub fn beside_passing(&mut self, worth: Expr, option: Slot, span: Span) -> Expr {
        let of_others = self.with_value(worth, span, |_, worth| {
            let lowered = Expr::op(Op::Arithmetic(Arithmetic::Subtract), [worth.clone(), Expr::Const(1)]);
            Expr::op(Op::If, [compare(worth.clone(), Comparison::Greater, Expr::Const(0)), worth, lowered])
        });
        Expr::op(Op::If, [Expr::slot(option).equals(Expr::Const(NONE)), Expr::Const(0), of_others])
    }
}
