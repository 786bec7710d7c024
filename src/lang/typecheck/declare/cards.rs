//! `[packs]`, and the steps that move cards between piles.

use indexmap::IndexMap;

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Cards, Channel, EnumId, Expr, Op, Place, Segment, Stmt, Style, Type, Value, Written};
use crate::lang::rulefile::{At, Data, Named, model};
use crate::lang::syntax::ast::Node;
use crate::lang::typecheck::checker::{Checked, Checker, Typed};
use crate::lang::typecheck::code::strings::literal;
use crate::limits;

/// Each with its fields, as a member of an enumeration has them.
type Listed = Vec<(At<String>, At<Data>)>;

fn table(fields: impl IntoIterator<Item = (At<String>, At<Data>)>, span: Span) -> At<Data> {
    At { value: Data::Table(Named(fields.into_iter().collect())), span }
}

impl Checker<'_> {
    /// The type `card`. How often a pack has each may go by parameters, so that comes later.
    pub fn declare_cards(&mut self) {
        let Some(first) = self.file.packs.keys().next() else { return };
        let (mut all, mut packs) = (IndexMap::<At<String>, At<Data>, _>::default(), Vec::new());
        for (number, (name, pack)) in (0..).zip(self.file.packs.iter()) {
            self.require_name(name);
            let mut cards = self.combinations(&pack.of).unwrap_or_default();
            let combined = cards.len();
            for (card, fields) in self.listed_cards(pack) {
                match (cards[..combined].iter_mut().find(|(other, _)| *other == card), &fields.value) {
                    // A combination may be given further fields.
                    (Some((_, At { value: Data::Table(own), .. })), Data::Table(further))
                        if matches!(pack.cards.as_deref(), Some(Data::Table(_))) =>
                    {
                        own.0.extend(further.0.clone())
                    }
                    _ => cards.push((card, fields)),
                }
            }
            if pack.of.is_empty() && cards.is_empty() {
                let problem = Problem::error(name.span, format!("`packs.{name}` needs `of`, `cards` or `from`"));
                self.report(problem.help("write `of = [\"rank\", \"suit\"]` or `cards = [\"J\", \"Q\", \"K\"]`"));
            }
            for (card, fields) in cards {
                if let Some((other, _)) = all.get_key_value(&card) {
                    let problem = Problem::error(card.span, format!("there are two cards called `{card}`"));
                    let help = "`copies` says how often a pack has a card; cards of two packs need names of their own";
                    self.report(problem.related(other.span, "the other one").help(help));
                } else {
                    all.insert(card, fields);
                    packs.push(number);
                }
            }
        }
        let members = all.iter().map(|(name, fields)| self.member_with_fields(name, fields)).collect();
        let of = self.declare_own_enum(&At { value: "card".to_owned(), span: first.span }, members);
        all.truncate(self.game.members(of).len());
        packs.truncate(all.len());
        let copies = |(name, fields): (&At<String>, &At<Data>)| self.field_value(of, name, fields, "copies").cloned();
        self.declared.copies_given = all.iter().map(copies).collect();
        let all = Named(all);
        self.warn_of_misspelt_cards(&all);
        self.declare_member_fields(of, &all, true);
        self.game.cards = Some(Cards { of, packs, copies: Vec::new(), out_of_cards: Default::default() });
    }

    /// A card's name is the codes of its members in a row, and its title has their titles, where they have any.
    fn combinations(&mut self, of: &[At<String>]) -> Checked<Listed> {
        let Some(span) = of.first().map(|first| first.span) else { return Ok(Vec::new()) };
        let text = |text: &str| At { value: Data::Text(text.to_owned()), span };
        let mut cards = vec![(String::new(), String::new(), Vec::new())];
        for name in of {
            let kinds = &self.game.types.enums;
            let own = || kinds[EnumId::PATH.index() + 1..].iter();
            let Some(kind) = own().find(|kind| kind.name == name.value) else {
                let problem = Problem::unknown(name.span, "enumeration", name, own().map(|kind| &kind.name));
                return self.fail(problem.or_help("declare it under `[enums]`"));
            };
            let mut longer = Vec::new();
            for (code, title, fields) in &cards {
                longer.extend(kind.members.iter().map(|member| {
                    let fields = [fields.clone(), vec![(name.clone(), text(&member.name))]].concat();
                    (
                        format!("{code}{}", member.code()),
                        format!("{title}{}", member.title.as_deref().unwrap_or(member.code())),
                        fields,
                    )
                }));
            }
            // One more than the limit is enough to report it.
            longer.truncate(limits::KINDS + 1);
            cards = longer;
        }
        let card = |(code, title, fields): (String, String, Listed)| {
            let title = (At { value: "title".to_owned(), span }, text(&title));
            (At { value: code, span }, table(fields.into_iter().chain([title]), span))
        };
        Ok(cards.into_iter().map(card).collect())
    }

    fn listed_cards(&mut self, pack: &model::Pack) -> Listed {
        let Some(cards) = &pack.cards else { return Vec::new() };
        let Data::Table(cards) = &cards.value else {
            return self.names_in(cards).into_iter().map(|name| (name.clone(), table([], name.span))).collect();
        };
        let card = |(name, fields): (&At<String>, &At<Data>)| match fields.value {
            Data::Number(_) => {
                (name.clone(), table([(At { value: "copies".to_owned(), span: name.span }, fields.clone())], name.span))
            }
            _ => (name.clone(), fields.clone()),
        };
        cards.iter().map(card).collect()
    }

    pub fn check_packs(&mut self) {
        let Some(packs) = self.game.cards.as_ref().map(|cards| cards.packs.clone()) else { return };
        let of_packs = Vec::from_iter(self.file.packs.values().map(|pack| self.copies(pack.copies.as_ref(), 1)));
        let given = std::mem::take(&mut self.declared.copies_given);
        let copies =
            given.iter().zip(packs).map(|(own, pack)| self.copies(own.as_ref(), of_packs[pack as usize])).collect();
        self.game.cards.iter_mut().for_each(|cards| cards.copies.clone_from(&copies));
        for name in self.file.packs.keys().filter(|name| self.is_declared_otherwise(name)).collect::<Vec<_>>() {
            self.report(
                Problem::error(name.span, format!("there is already something called `{name}`"))
                    .help("choose another name"),
            );
        }
    }

    fn is_declared_otherwise(&self, name: &str) -> bool {
        self.declared.globals.contains_key(name)
            || self.file.functions.contains_key(name)
            || self.file.enums.contains_key(name)
    }

    fn copies(&mut self, given: Option<&At<Data>>, default: Value) -> Value {
        let Some(given) = given else { return default };
        let number = self.scoped(|checker| checker.setting(given, &Type::Int));
        match number.and_then(|number| self.within(number, 0, limits::COPIES, "the number of copies", given.span)) {
            Ok(Expr::Const(copies)) => copies,
            Ok(_) => {
                self.report(Problem::error(
                    given.span,
                    "the number of copies may go by parameters, but not by the input",
                ));
                default
            }
            Err(_) => default,
        }
    }

    /// All the cards of the pack with this name.
    pub fn pack_called(&mut self, name: &str) -> Option<Typed> {
        let (number, cards) = (self.file.packs.get_index_of(name)? as Value, self.game.cards.clone()?);
        let own = (0..).zip(cards.packs.iter().zip(&cards.copies)).filter(|(_, (pack, _))| **pack == number);
        let list = self.constant_list(own.flat_map(|(card, (_, copies))| std::iter::repeat_n(card, *copies as usize)));
        Some(list.typed(Type::Enum(cards.of).list()))
    }

    /// Whose pile it is, is worked out once. The steps for that are added.
    fn pile(&mut self, node: &Node, card: &Type, steps: &mut Vec<Stmt>) -> Checked<Expr> {
        let (mut place, of) = self.place(node)?;
        if of.item() != Some(card) {
            let problem =
                Problem::error(node.span, format!("expected a list of cards, but this is {}", self.describe(&of)));
            return self.fail(problem.help("a pile is declared as in `{ type = \"list of card\" }`"));
        }
        if let Place::Field(_, _, row, _) = &mut place {
            let parts = match &mut **row {
                Expr::Op(Op::PairRow, seats, _) => seats.as_mut_slice(),
                row => std::slice::from_mut(row),
            };
            for part in parts.iter_mut().filter(|part| !matches!(part, Expr::Const(_) | Expr::Get(Place::Slot(_)))) {
                let slot = self.slot(node.span);
                steps.push(Stmt::Set(Place::Slot(slot), std::mem::replace(part, Expr::slot(slot))));
            }
        }
        Ok(Expr::Get(place))
    }

    /// `deal` and `put`.
    pub fn move_cards(&mut self, action: &str, arguments: &[Node], span: Span) -> Checked<Vec<Stmt>> {
        let Some(cards) = self.game.cards.clone() else { return Err(crate::lang::typecheck::checker::Reported) };
        let (card, at, mut steps) = (Type::Enum(cards.of), Written(span), Vec::new());
        let change = |op, list: &Expr, item| Stmt::Discard(Expr::op(op, [list.clone(), item]).written_at(span));
        let must = |message, holds| Stmt::Discard(Expr::op(Op::Must(message), [holds]).written_at(span));
        if action == "deal" {
            let (from, to) = (self.pile(&arguments[0], &card, &mut steps), self.pile(&arguments[1], &card, &mut steps));
            let once = literal(&At { value: Data::Number(1), span });
            let (count, from, to) = (self.expect(arguments.get(2).unwrap_or(&once), &Type::Int)?, from?, to?);
            let is_empty = Expr::op(Op::Length, [from.clone()]).equals(Expr::Const(0)).written_at(span);
            let failure = Stmt::Tell(Channel::Fail, vec![Segment::Text("there is no card left to deal".into())], at);
            let refill = vec![
                Stmt::Raise(cards.out_of_cards, Vec::new(), at),
                Stmt::If(is_empty.clone(), vec![failure], Vec::new()),
            ];
            let make_sure = if self.scope.is_trying {
                let is_left = Expr::op(Op::Not, [is_empty]);
                must("there is no card left to deal, and `after` does not raise `out_of_cards`", is_left)
            } else {
                Stmt::If(is_empty, refill, Vec::new())
            };
            let one = vec![make_sure, change(Op::Prepend, &to, Expr::op(Op::TakeOne, [from]))];
            steps.push(Stmt::Repeat(count, one, at));
            return Ok(steps);
        }
        let mut moved = self.expect(&arguments[0], &card)?;
        if !matches!(moved, Expr::Const(_)) && !self.is_a_variable(&moved) {
            let slot = self.slot(span);
            steps.push(Stmt::Set(Place::Slot(slot), std::mem::replace(&mut moved, Expr::slot(slot))));
        }
        let piles = self.each(&arguments[1..], |checker, node| checker.pile(node, &card, &mut steps))?;
        steps.push(Stmt::Discard(super::state::present(moved.clone(), card.clone()).written_at(arguments[0].span)));
        if let [from, _] = &piles[..] {
            let words = vec![
                Segment::Value(moved.clone(), card, Style::default()),
                Segment::Text(" is not in that pile".into()),
            ];
            let is_there = Expr::op(Op::Contains, [moved.clone(), from.clone()]).written_at(span);
            steps.push(if self.scope.is_trying {
                must("the card is not in that pile", is_there)
            } else {
                Stmt::If(is_there, Vec::new(), vec![Stmt::Tell(Channel::Fail, words, at)])
            });
            steps.push(change(Op::Remove, from, moved.clone()));
        }
        steps.extend(piles.last().map(|to| change(Op::Prepend, to, moved)));
        Ok(steps)
    }

    fn is_a_variable(&self, value: &Expr) -> bool {
        matches!(value, Expr::Get(place @ Place::Slot(_)) if self.game.variable(place).is_none())
    }
}
