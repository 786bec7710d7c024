//! Expressions: literals, operators, and the few conversions between types.

use crate::lang::diagnostics::{Problem, Span, shorten};
use crate::lang::ir::{Arithmetic, Comparison, Expr, Fold, ListId, Op, Segment, Type};
use crate::lang::syntax::ast::{self, Kind, Name, Node, Operator};
use crate::lang::typecheck::checker::{Checked, Checker, Typed};
use crate::lang::typecheck::declare::state::present;

pub const NAMES_AS_TEXT: &str = "quoted names are text where nothing gives them a type; give one, as in `let corners: list of square = ['a1', 'h8']`";

/// Whether its type depends on what it is used with.
fn takes_its_type(node: &Node) -> bool {
    match &node.kind {
        Kind::Quoted(_) | Kind::Number(_) | Kind::Fail(_) => true,
        Kind::Name(name) => name == "none",
        Kind::List(items) => items.iter().all(takes_its_type),
        Kind::Binary(Operator::Arithmetic(Arithmetic::Add), left, right) => {
            is_written_as_a_list(left) && takes_its_type(left) && takes_its_type(right)
        }
        Kind::Record(fields) => fields.iter().any(|(_, value)| takes_its_type(value)),
        _ => false,
    }
}

/// Whether it is a list, whatever its names mean.
fn is_written_as_a_list(node: &Node) -> bool {
    matches!(node.kind, Kind::List(_) | Kind::Query(_) | Kind::Binary(Operator::Range, ..))
}

/// Whether it chooses between lists or joins them, and so must pass the type of a list on to its parts.
fn is_made_of_lists(node: &Node) -> bool {
    let is_list = |part: &Node| matches!(part.kind, Kind::List(_)) || is_made_of_lists(part);
    match &node.kind {
        Kind::If(parts) => parts[1..].iter().any(is_list),
        Kind::Binary(Operator::Arithmetic(Arithmetic::Add), left, right) => is_list(left) || is_list(right),
        _ => false,
    }
}

/// Whether it is written with more brackets than a value of this type has.
fn is_deeper(node: &Node, of: &Type) -> bool {
    match (&node.kind, of.item()) {
        (Kind::List(items), Some(item)) => items.iter().any(|node| is_deeper(node, item)),
        (kind, _) => matches!(kind, Kind::List(_)),
    }
}

impl Checker<'_> {
    pub fn expect(&mut self, node: &Node, want: &Type) -> Checked<Expr> {
        let typed = self.expr(node, Some(want))?;
        self.coerce(typed, want, node.span)
    }

    /// `hint` gives quoted names and empty lists their type. The result may have another.
    pub fn expr(&mut self, node: &Node, hint: Option<&Type>) -> Checked<Typed> {
        let inferred = self.inferred_type(node);
        let hint = inferred.as_ref().or(hint);
        let checked = self.deeper(node.span, |checker| checker.node(node, hint));
        self.note_expression(node, hint, &checked);
        let Typed { expr, of } = checked?;
        hint.into_iter().for_each(|wanted| self.pass_want_on(node, &of, wanted));
        Ok(self.probed(node, expr.written_at(node.span), &of).typed(of))
    }

    fn node(&mut self, node: &Node, hint: Option<&Type>) -> Checked<Typed> {
        let span = node.span;
        Ok(match &node.kind {
            Kind::Number(number) => match hint {
                Some(Type::Player) => {
                    self.note_use_of(&Type::Player);
                    Expr::op(Op::PlayerAt, [Expr::Const(*number)]).typed(Type::Player)
                }
                _ => Expr::Const(*number).typed(Type::Int),
            },
            Kind::Bool(truth) => Expr::Const((*truth).into()).typed(Type::Bool),
            Kind::Quoted(text) => match hint {
                Some(Type::Enum(of)) => Expr::Const(self.member(*of, text, span)?).typed(Type::Enum(*of)),
                Some(Type::Square) => self.square_called(text, span)?.typed(Type::Square),
                _ => Expr::Const(self.intern(text)).typed(Type::Text),
            },
            Kind::Name(name) => self.name(name, span, hint)?,
            Kind::List(items) => self.list_literal(items, hint.and_then(Type::item))?,
            Kind::Record(fields) => self.record_literal(fields, hint, span)?,
            Kind::Field(object, name) => self.field(object, name)?,
            Kind::Index(object, index) => self.index(object, index)?,
            Kind::Call(name, arguments) => self.call(name, arguments, span, hint)?,
            Kind::Negate(inner) => {
                Expr::op(Op::Arithmetic(Arithmetic::Subtract), [Expr::Const(0), self.expect(inner, &Type::Int)?])
                    .typed(Type::Int)
            }
            Kind::Not(inner) => Expr::op(Op::Not, [self.expect(inner, &Type::Bool)?]).typed(Type::Bool),
            Kind::If(parts) => {
                let test = self.expect(&parts[0], &Type::Bool);
                let (then, otherwise, of) = self.alike(&parts[1], &parts[2], hint)?;
                Expr::op(Op::If, [test?, then, otherwise]).typed(of)
            }
            Kind::Query(_) => self.query_as_list(node, hint)?,
            Kind::After(value, steps) => self.scoped(|checker| checker.after(value, steps, hint, span))?,
            Kind::Fail(message) => self.failure(message, hint, span)?,
            Kind::Binary(Operator::In, left, _) if self.is_binder(left, hint) => self.query_as_list(node, hint)?,
            Kind::Binary(Operator::Arithmetic(Arithmetic::Add), left, right) => self.sum_or_join(left, right, hint)?,
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right, span)?,
        })
    }

    fn failure(&mut self, message: &[ast::Segment], of: Option<&Type>, span: Span) -> Checked<Typed> {
        let mut message = self.pieces(message)?;
        let Some(of) = of else {
            let problem = Problem::error(span, "`fail` stands for a value here, but nothing tells of which type");
            return self.fail(problem.help("write it as in `if any(list) { first(list) } else { fail 'why' }`"));
        };
        let values = message.iter_mut().filter_map(Segment::expression_mut);
        let values = Vec::from_iter(values.map(|value| std::mem::replace(value, Expr::FALSE)));
        Ok(Expr::op(Op::Fail(message.into()), values).typed(of.clone()))
    }

    /// Whether the `p` of `p in list` names each item, as opposed to being looked for.
    fn is_binder(&self, left: &Node, hint: Option<&Type>) -> bool {
        left.as_name().is_some_and(|name| match hint {
            Some(hint) => hint.item().is_some(),
            None => !self.is_known(name),
        })
    }

    fn binary(&mut self, operator: Operator, left: &Node, right: &Node, span: Span) -> Checked<Typed> {
        let (op, operand, result) = match operator {
            Operator::Compare(comparison) => return self.comparison(comparison, left, right, span),
            Operator::In => return self.membership(left, right),
            Operator::And => (Op::And, Type::Bool, Type::Bool),
            Operator::Or => (Op::Or, Type::Bool, Type::Bool),
            Operator::Range => (Op::Range(self.result_list()), Type::Int, Type::Int.list()),
            Operator::Arithmetic(arithmetic) => (Op::Arithmetic(arithmetic), Type::Int, Type::Int),
        };
        if let (Op::Or, Kind::Binary(Operator::Compare(_), ..), Kind::Number(_) | Kind::Quoted(_)) =
            (&op, &left.kind, &right.kind)
        {
            return self.fail(
                Problem::error(right.span, "each side of `or` is a whole condition")
                    .help("to allow several values, write it as in `x in [1, 2]`"),
            );
        }
        let (left, right) = (self.expect(left, &operand), self.expect(right, &operand));
        Ok(Expr::op(op, [left?, right?]).typed(result))
    }

    /// `+` adds numbers, and joins lists.
    fn sum_or_join(&mut self, left: &Node, right: &Node, hint: Option<&Type>) -> Checked<Typed> {
        let list_hint = hint.filter(|hint| hint.item().is_some());
        let span = left.span.to(right.span);
        if is_written_as_a_list(left) && takes_its_type(left) && !takes_its_type(right) {
            let second = self.expr(right, list_hint)?;
            if second.of.item().is_some() {
                let first = self.expect(left, &second.of)?;
                return Ok(self.join([first, second.expr], second.of, span));
            }
        }
        let joins = list_hint.is_some() || is_written_as_a_list(left) || is_written_as_a_list(right);
        let first = self.expr(left, if joins { list_hint } else { Some(&Type::Int) });
        let Ok(Typed { expr: first, of: of @ Type::List(_) }) = first else {
            let first = first.and_then(|first| self.coerce(first, &Type::Int, left.span));
            let second = self.expect(right, &Type::Int);
            return Ok(Expr::op(Op::Arithmetic(Arithmetic::Add), [first?, second?]).typed(Type::Int));
        };
        let second = self.expr(right, Some(&of))?;
        if second.of.item().is_none() {
            let [list, item] = [left, right].map(|side| shorten(&self.set.sources.text(side.span)));
            let message = format!("this adds {} to {}", self.describe(&second.of), self.describe(&of));
            let help = format!("a list with one more item is `{list} + [{item}]`, and its length is `count({list})`");
            return self.fail(Problem::error(span, message).help(help));
        }
        let second = self.coerce(second, &of, right.span)?;
        Ok(self.join([first, second], of, span))
    }

    /// A list holds all its entries in one form, so a constant's are packed first.
    fn join(&mut self, lists: [Expr; 2], of: Type, span: Span) -> Typed {
        let lists = lists.map(|list| self.packed(list, &of));
        self.joined(lists.into(), span).typed(of)
    }

    /// Two values, of which each may take its type from the other.
    fn pair(&mut self, left: &Node, right: &Node, hint: Option<&Type>) -> Checked<(Typed, Typed)> {
        let vagueness = |node: &Node| (takes_its_type(node), matches!(node.kind, Kind::Fail(_)));
        if vagueness(left) > vagueness(right) {
            return self.pair(right, left, hint).map(|(right, left)| (left, right));
        }
        let first = self.expr(left, hint)?;
        let second = self.expr(right, Some(&first.of))?;
        self.want(left, &first.of, &second.of);
        Ok((first, second))
    }

    fn alike(&mut self, left: &Node, right: &Node, hint: Option<&Type>) -> Checked<(Expr, Expr, Type)> {
        let (first, second) = self.pair(left, right, hint)?;
        let of = if second.of == Type::Square { Type::Square } else { first.of.clone() };
        Ok((self.coerce(first, &of, left.span)?, self.coerce(second, &of, right.span)?, of))
    }

    pub fn comparison(&mut self, comparison: Comparison, left: &Node, right: &Node, span: Span) -> Checked<Typed> {
        let is_order = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        for (answer, other) in [(left, right), (right, left)] {
            if !is_order
                && other.as_name() == Some("none")
                && let Some(boxed) = self.answer_in_a_box(answer)?
            {
                let length = Expr::op(Op::Length, [boxed.expr]);
                return Ok(Expr::op(Op::Compare(comparison), [length, Expr::Const(0)]).typed(Type::Bool));
            }
        }
        // A bare `players` is the count when it is compared with a number.
        let hint = (left.as_name() == Some("players")).then_some(Type::Int);
        let (first, second) = self.pair(left, right, hint.as_ref())?;
        let numeric = |of: &Type| matches!(of, Type::Int | Type::Square);
        if first.of != second.of && !(numeric(&first.of) && numeric(&second.of)) {
            let problem = Problem::error(
                span,
                format!("this compares {} with {}", self.describe(&first.of), self.describe(&second.of)),
            );
            let help = self
                .conversion_help(&first.of, &second.of, left.span)
                .or(self.conversion_help(&second.of, &first.of, right.span));
            return self.fail(Problem { help, ..problem });
        } else if !is_order && first.of.is_compound() {
            let same = Expr::op(Op::SameItems, [first, second].map(|side| self.packed(side.expr, &side.of)));
            return Ok(if comparison == Comparison::Equal { same } else { Expr::op(Op::Not, [same]) }.typed(Type::Bool));
        } else if matches!(first.of, Type::List(_) | Type::Record(_)) {
            let problem = Problem::error(span, format!("{} cannot be compared with another", self.describe(&first.of)));
            return self.fail(problem.help("compare a part, or the length: `count(list) == 0`"));
        } else if is_order && matches!(first.of, Type::Bool | Type::Text) {
            return self
                .fail(Problem::error(span, format!("{} has no order; use `==` or `!=`", self.describe(&first.of))));
        }
        let operands = [first, second]
            .map(|side| if is_order && side.of != Type::Int { present(side.expr, side.of) } else { side.expr });
        Ok(Expr::op(Op::Compare(comparison), operands).typed(Type::Bool))
    }

    fn membership(&mut self, wanted: &Node, list: &Node) -> Checked<Typed> {
        let (wanted, list) = if takes_its_type(list) {
            let wanted = self.expr(wanted, None)?;
            let list = self.expect(list, &wanted.of.clone().list())?;
            (wanted, list)
        } else {
            if let Kind::Binary(Operator::Range, low, high) = &list.kind {
                return self.between(wanted, low, high);
            }
            let (items, item) = self.list(list, None)?;
            let found = self.expr(wanted, Some(&item))?;
            self.want(list, &item.clone().list(), &found.of);
            (self.coerce(found, &item, wanted.span)?.typed(item), items)
        };
        Ok(self.has_item(list, wanted.expr, &wanted.of).typed(Type::Bool))
    }

    /// `x in low..high`, without building the list.
    fn between(&mut self, wanted: &Node, low: &Node, high: &Node) -> Checked<Typed> {
        self.scoped(|checker| {
            let value = checker.expect(wanted, &Type::Int)?;
            let slot = checker.slot(wanted.span);
            let mut side = |comparison, bound| {
                Ok(Expr::op(Op::Compare(comparison), [Expr::slot(slot), checker.expect(bound, &Type::Int)?]))
            };
            let test = side(Comparison::AtLeast, low)?.and(side(Comparison::AtMost, high)?);
            Ok(Expr::op(Op::Let(slot), [value, test]).typed(Type::Bool))
        })
    }

    fn list_literal(&mut self, items: &[Node], hint: Option<&Type>) -> Checked<Typed> {
        let (item, first) = match (hint, items.first()) {
            (Some(hint), _) => (hint.clone(), None),
            // `[[], [player]]` takes its type from the first item that has one.
            (None, Some(Node { kind: Kind::List(empty), .. })) if empty.is_empty() => {
                let telling = items.iter().find(|item| !matches!(&item.kind, Kind::List(inner) if inner.is_empty()));
                (telling.map_or(Ok(Type::Int.list()), |item| self.expr(item, None).map(|item| item.of))?, None)
            }
            (None, None) => (Type::Int, None),
            (None, Some(first)) => self.expr(first, None).map(|first| (first.of, Some(first.expr)))?,
        };
        let others = self.each(&items[usize::from(first.is_some())..], |checker, node| checker.expect(node, &item))?;
        let of = item.list();
        Ok(self.whole_of(first.into_iter().chain(others).collect(), &of).typed(of))
    }

    pub fn list_of(&mut self, items: Vec<Expr>) -> Expr {
        match items.iter().map(Expr::constant).collect::<Option<Vec<_>>>() {
            Some(constants) if constants.is_empty() => Expr::list(ListId::EMPTY),
            Some(constants) => self.constant_list(constants),
            None => Expr::op(Op::List(self.result_list()), items),
        }
    }

    /// A record is kept as the list of its fields.
    fn record_literal(&mut self, given: &[(Name, Node)], hint: Option<&Type>, span: Span) -> Checked<Typed> {
        let mut seen = std::collections::HashSet::new();
        if let Some((twice, _)) = given.iter().find(|(name, _)| !seen.insert(&name.text)) {
            return self.fail(Problem::error(twice.span, format!("this record has `{}` twice", twice.text)));
        }
        let Some(Type::Record(id)) = hint.cloned() else {
            let mut values =
                self.each(given, |checker, (name, value)| Ok((name.text.clone(), checker.expr(value, None)?)))?;
            values.sort_by(|a, b| a.0.cmp(&b.0));
            let fields = values.iter().map(|(name, value)| (name.clone(), value.of.clone())).collect();
            let of = Type::Record(self.game.types.record(fields));
            return Ok(self.whole_of(values.into_iter().map(|(_, value)| value.expr).collect(), &of).typed(of));
        };
        let fields = self.game.types.records[id].0.clone();
        if let Some((stray, _)) = given.iter().find(|(name, _)| fields.iter().all(|(known, _)| *known != name.text)) {
            return self.fail(Problem::unknown(stray.span, "field", &stray.text, fields.iter().map(|(name, _)| name)));
        }
        let values =
            self.each(&fields, |checker, (name, of)| match given.iter().find(|(given, _)| given.text == *name) {
                Some((_, value)) => checker.expect(value, of),
                None => checker.fail(Problem::error(span, format!("this needs `{name}` too"))),
            })?;
        Ok(self.whole_of(values, &Type::Record(id)).typed(Type::Record(id)))
    }

    /// A list, and the type of its items.
    pub fn list(&mut self, node: &Node, item_hint: Option<&Type>) -> Checked<(Expr, Type)> {
        let hint = self.inferred_type(node).or(item_hint.map(|item| item.clone().list()));
        let typed = if node.as_query().is_some() {
            self.query_as_list(node, hint.as_ref())?
        } else {
            self.expr(node, hint.as_ref())?
        };
        match typed.of {
            Type::List(item) => Ok((typed.expr.written_at(node.span), *item)),
            other => {
                let problem =
                    Problem::error(node.span, format!("expected a list, but this is {}", self.describe(&other)));
                self.fail(if other == Type::Int { problem.help("the numbers from 1 to n are `1..n`") } else { problem })
            }
        }
    }

    /// A list, for which a single item may stand.
    pub fn one_or_many(&mut self, node: &Node, item: &Type) -> Checked<Expr> {
        let list = item.clone().list();
        let is_many = node.as_query().is_some() || matches!(node.kind, Kind::List(_)) || is_made_of_lists(node);
        let hint = match item {
            Type::List(_) if !takes_its_type(node) => None,
            Type::List(_) => Some(if is_deeper(node, item) { &list } else { item }),
            _ => Some(if is_many { &list } else { item }),
        };
        let typed = self.expr(node, hint)?;
        if typed.of.item().is_some() && typed.of != *item {
            return self.coerce(typed, &list, node.span);
        }
        let only = self.coerce(typed, item, node.span)?;
        Ok(self.whole_of(vec![only], &list))
    }

    /// A square and its number stand for each other; nothing else converts.
    pub fn coerce(&mut self, typed: Typed, want: &Type, span: Span) -> Checked<Expr> {
        let numeric = |of: &Type| matches!(of, Type::Int | Type::Square);
        match (&typed.of, want) {
            (found, want) if found == want => Ok(typed.expr),
            (Type::Square, Type::Int) => Ok(present(typed.expr, Type::Square).written_at(span)),
            (Type::Int, Type::Square) => self.square_at(typed.expr, span),
            (Type::List(found), Type::List(item)) if numeric(found) && numeric(item) => self.scoped(|checker| {
                let slot = checker.slot(span);
                let value = checker.coerce(Expr::slot(slot).typed((**found).clone()), item, span)?;
                let fold = Fold::Collect(checker.result_list());
                Ok(Expr::query(fold, slot, typed.expr, Expr::TRUE, value).written_at(span))
            }),
            (found, want) => {
                let problem = Problem::error(
                    span,
                    format!("expected {}, but this is {}", self.describe(want), self.describe(found)),
                );
                self.fail(Problem { help: self.conversion_help(found, want, span), ..problem })
            }
        }
    }

    pub fn square_at(&mut self, number: Expr, span: Span) -> Checked<Expr> {
        self.require_board(span)?;
        match (number.constant(), self.declared.known_squares) {
            (Some(known), Some((first, last))) if (first..=last).contains(&known) => Ok(number),
            // A parameter may be off the board in a rule that is switched off, but a written number is a slip.
            (Some(known), Some((first, last))) if self.set.sources.text(span) == known.to_string() => {
                self.fail(Problem::error(span, format!("there is no square {known}; the board has {first} to {last}")))
            }
            _ => Ok(Expr::op(Op::SquareAt, [number]).written_at(span)),
        }
    }

    /// The field of cards or members that the code ends with, if that holds text, and one such text.
    fn text_field_read_at(&self, span: Span) -> Option<(&str, String)> {
        let code = self.set.sources.text(span);
        let (_, name) = code.rsplit_once('.')?;
        let field =
            self.game.types.enums.iter().find_map(|kind| kind.field(name).filter(|field| field.of == Type::Text))?;
        let example = field.values.iter().find(|text| **text != 0)?;
        Some((&field.name, shorten(&self.game.texts[*example as usize])))
    }

    fn conversion_help(&self, found: &Type, want: &Type, span: Span) -> Option<String> {
        let text = shorten(&self.set.sources.text(span));
        Some(match (found, want) {
            (Type::Int, Type::Bool) => format!("compare it, as in `{text} > 0`"),
            (Type::Player, Type::Bool) => format!("compare it, as in `{text} != nobody`"),
            (Type::Player, Type::Int) => format!("a player's seat number is `{text}.seat`"),
            (Type::Player, Type::Square) => format!("where a player stands is `{text}.square`"),
            (Type::Int, Type::Player) => format!("the player in a seat is `players[{text}]`"),
            (Type::Enum(kind), Type::Int)
                if self.game.types.enums[*kind].names().any(|name| name.parse::<i64>().is_ok()) =>
            {
                "this is a name, even where it is spelt in digits; give each member a field under `[enums]`, and read that".to_owned()
            }
            (Type::Enum(_), Type::Int) => format!("its position, counted from 1, is `{text}.number`"),
            (Type::List(_), Type::Int) => format!("its length is `count({text})`"),
            (Type::List(_), Type::Bool) => format!("whether a list has any item is `any({text})`"),
            (Type::List(item), want) if **item == *want => {
                format!("choose one, as in `first({text})` or `random({text})`")
            }
            (Type::Text, Type::Enum(_) | Type::Square) => NAMES_AS_TEXT.to_owned(),
            (Type::Text, Type::Int | Type::Bool) if let Some((field, example)) = self.text_field_read_at(span) => {
                format!("the field `{field}` holds text, such as `{example}`; write only digits there, or `true` and `false`")
            }
            (Type::Text, Type::Int | Type::Bool) => {
                "a number or a name has no quotes; texts are joined in a template, as in `{a}{b}`".to_owned()
            }
            _ => return None,
        })
    }
}
