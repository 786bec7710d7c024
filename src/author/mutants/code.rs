//! The spots and mutants inside one string of code.

use super::order::Footprint;
use super::survey::{Context, PartDraft, Scope, SpotKind, Survey};
use super::{Edit, Kind};
use crate::lang::diagnostics::{Problem, Span, shorten};
use crate::lang::ir::{self, SpotId};
use crate::lang::rulefile::RuleSet;
use crate::lang::syntax::Origin;
use crate::lang::syntax::ast::{
    Arithmetic, Channel, Comparison, Kind as Syntax, Name, Node, Operator, Segment, Statement, Step,
};
use crate::vm::runtime::Findings;

/// Built-ins that are easily taken for each other.
const ALIKE: [[&str; 2]; 5] =
    [["first", "last"], ["min", "max"], ["most", "least"], ["next", "previous"], ["any", "all"]];

pub(super) struct Code<'t> {
    text: &'t str,
    span: Span,
    origin: Origin,
}

impl<'t> Code<'t> {
    pub fn new(set: &RuleSet, text: &'t str, span: Span) -> Self {
        Self { text, span, origin: Origin::of_toml_string(&set.sources.text(span), span.start) }
    }

    /// `None` for a string that is no code after all, such as a square's name.
    pub fn parsed<T>(self, parse: fn(&str, &Origin) -> Result<T, Problem>) -> Option<(Self, T)> {
        let parsed = parse(self.text, &self.origin).ok()?;
        Some((self, parsed))
    }

    fn at(&self, span: Span) -> &'t str {
        self.text.get(self.origin.range(span)).unwrap_or_default()
    }

    /// So that it can stand wherever a value can.
    fn operand(&self, node: &Node) -> String {
        let is_loose = matches!(node.kind, Syntax::Binary(..) | Syntax::Query(_) | Syntax::Not(_) | Syntax::After(..));
        if is_loose { format!("({})", self.at(node.span)) } else { self.at(node.span).to_owned() }
    }

    /// The text of `whole`, with another operator after its part `left`.
    fn with_operator(&self, whole: Span, left: Span, [own, other]: [&str; 2]) -> String {
        let (before, after) = (self.at(whole.to(left)), self.at(Span { start: left.end, end: whole.end }));
        format!("{before}{}", after.replacen(own, other, 1))
    }

    fn edit(&self, span: Span, text: String) -> Edit {
        Edit::Text(self.span, self.origin.range(span), text)
    }
}

fn quoted(text: &str) -> String {
    format!("`{}`", shorten(&Vec::from_iter(text.split_whitespace()).join(" ")))
}

/// Whether the steps do no more than tell, warn or refuse.
pub(super) fn is_silent(steps: &[Step]) -> bool {
    steps.iter().all(|step| match &step.statement {
        Statement::Tell(channel, ..) => *channel != Channel::Print,
        Statement::If(_, then, otherwise) => !then.is_empty() && is_silent(then) && is_silent(otherwise),
        Statement::For(_, body) => is_silent(body),
        _ => false,
    })
}

impl Survey<'_> {
    fn replace(&mut self, kind: Kind, code: &Code<'_>, span: Span, text: String, at: Context) {
        let change = format!("{} becomes {}", quoted(code.at(span)), quoted(&text));
        self.draft(kind, span, change, code.edit(span, text), at);
    }

    fn spot_of(&mut self, node: &Node, at: Context) -> SpotId {
        self.probes.of_condition(node).unwrap_or_else(|| {
            let spot = ir::push(&mut self.spots, SpotKind::Condition { around: at.scope });
            self.probes.add_condition(node, spot);
            spot
        })
    }

    /// It has a mutant for each of `constants`, in which it is that.
    pub(super) fn condition(&mut self, code: &Code<'_>, node: &Node, constants: &[bool], at: Context) -> SpotId {
        let spot = self.spot_of(node, at);
        for &constant in constants {
            // Each part of a chain is left out by itself.
            let chain = if constant { Operator::And } else { Operator::Or };
            if !matches!(node.kind, Syntax::Binary(operator, ..) if operator == chain) {
                let scope = Scope::At(spot, if constant { Findings::FALSE } else { Findings::TRUE });
                self.replace(Kind::Condition, code, node.span, constant.to_string(), Context { scope, ..at });
            }
        }
        self.expression(code, node, Context { scope: Scope::at(spot), ..at });
        spot
    }

    pub(super) fn expression(&mut self, code: &Code<'_>, node: &Node, at: Context) {
        match &node.kind {
            Syntax::Number(number) => self.off_by(code, node.span, *number, &[-1, 1], at),
            Syntax::Bool(truth) => self.replace(Kind::Word, code, node.span, (!truth).to_string(), at),
            Syntax::Name(name) => {
                self.note_use(name, at);
                if name == "living" && self.can_eliminate {
                    self.replace(Kind::Word, code, node.span, "players".to_owned(), at);
                }
            }
            Syntax::Field(object, name) => {
                self.note_use(&format!(".{}", name.text), at);
                self.expression(code, object, at);
            }
            Syntax::Call(name, arguments) => self.call(code, node, name, arguments, at),
            Syntax::Binary(operator, left, right) => self.binary(code, node, *operator, [left, right], at),
            Syntax::If(parts) => {
                let spot = self.condition(code, &parts[0], &[true, false], at);
                for (value, findings) in parts[1..].iter().zip([Findings::TRUE, Findings::FALSE]) {
                    let scope = Scope::At(spot, findings);
                    self.branch(code, value.span, scope, at);
                    self.expression(code, value, Context { scope, ..at });
                }
            }
            Syntax::Query(query) => {
                self.expression(code, &query.source, at);
                if query.source.as_name() == Some("players") && self.can_eliminate {
                    self.replace(Kind::Word, code, query.source.span, "living".to_owned(), at);
                }
                if let Some(filter) = &query.filter {
                    self.condition(code, filter, &[true], at);
                }
                query.value.iter().for_each(|value| self.expression(code, value, at));
            }
            // Its steps get no probes, so they are only read for names.
            Syntax::After(value, _) => {
                self.expression(code, value, at);
                for word in crate::lang::syntax::words(code.at(Span { start: value.span.end, ..node.span })) {
                    [word.to_owned(), format!(".{word}")].iter().for_each(|name| self.note_use(name, at));
                }
            }
            _ => node.parts().into_iter().for_each(|part| self.expression(code, part, at)),
        }
    }

    fn off_by(&mut self, code: &Code<'_>, span: Span, number: i64, offsets: &[i64], at: Context) {
        for other in offsets.iter().filter_map(|offset| number.checked_add(*offset)) {
            self.replace(Kind::Number, code, span, other.to_string(), at);
        }
    }

    fn call(&mut self, code: &Code<'_>, node: &Node, name: &Name, arguments: &[Node], at: Context) {
        self.note_use(&name.text, at);
        match (name.text.as_str(), arguments) {
            ("min" | "max", [_, _]) | ("abs" | "reversed", [_]) => {
                arguments.iter().for_each(|only| self.replace(Kind::Word, code, node.span, code.operand(only), at));
            }
            (own, _) if let Some(pair) = ALIKE.iter().find(|pair| pair.contains(&own)) => {
                let other = pair[usize::from(pair[0] == own)];
                self.replace(Kind::Word, code, node.span, code.at(node.span).replacen(own, other, 1), at);
            }
            _ => {}
        }
        if let ("any" | "all" | "count", [Node { kind: Syntax::Query(query), .. }]) = (name.text.as_str(), arguments)
            && let Some(test) = query.value.as_ref().filter(|_| !query.goes_on)
        {
            self.spot_of(test, at);
        }
        arguments.iter().for_each(|argument| self.expression(code, argument, at));
    }

    fn binary(&mut self, code: &Code<'_>, node: &Node, operator: Operator, sides: [&Node; 2], at: Context) {
        let [left, right] = sides;
        match operator {
            Operator::And | Operator::Or => {
                for side in sides {
                    self.condition(code, side, &[operator == Operator::And], at);
                }
                return;
            }
            Operator::Compare(comparison) => return self.comparison(code, node, comparison, sides, at),
            Operator::Arithmetic(operation) => {
                self.replace(Kind::Word, code, node.span, code.operand(left), at);
                if operation == Arithmetic::Add && !matches!(left.kind, Syntax::Number(_)) {
                    self.replace(Kind::Word, code, node.span, code.operand(right), at);
                }
            }
            Operator::Range if !matches!(right.kind, Syntax::Number(_)) => {
                self.replace(Kind::Number, code, right.span, format!("{} - 1", code.operand(right)), at);
            }
            Operator::In if let Syntax::List(items) = &right.kind => {
                for left_out in 0..items.len().min(16) {
                    let others = items.iter().enumerate().filter(|(index, _)| *index != left_out);
                    let others = Vec::from_iter(others.map(|(_, item)| code.at(item.span)));
                    self.replace(Kind::Condition, code, right.span, format!("[{}]", others.join(", ")), at);
                }
            }
            Operator::Range | Operator::In => {}
        }
        sides.into_iter().for_each(|side| self.expression(code, side, at));
    }

    fn comparison(&mut self, code: &Code<'_>, node: &Node, comparison: Comparison, sides: [&Node; 2], at: Context) {
        let spot = self.spot_of(node, at);
        // With each, how the right side must move to make the opposite slip.
        let (slips, offset): (&[_], _) = match comparison {
            Comparison::Less => (&[(["<", "<="], Findings::EQUAL)], -1),
            Comparison::Greater => (&[([">", ">="], Findings::EQUAL)], 1),
            Comparison::AtMost => (&[(["<=", "<"], Findings::EQUAL), (["<=", "=="], Findings::BELOW)], 1),
            Comparison::AtLeast => (&[([">=", ">"], Findings::EQUAL), ([">=", "=="], Findings::ABOVE)], -1),
            Comparison::Equal | Comparison::NotEqual => (&[], 0),
        };
        for (operators, findings) in slips {
            let text = code.with_operator(node.span, sides[0].span, *operators);
            self.replace(Kind::Comparison, code, node.span, text, Context { scope: Scope::At(spot, *findings), ..at });
        }
        let at = Context { scope: Scope::at(spot), ..at };
        self.expression(code, sides[0], at);
        match sides[1].kind {
            Syntax::Number(number) if offset != 0 => self.off_by(code, sides[1].span, number, &[offset], at),
            _ => self.expression(code, sides[1], at),
        }
    }

    pub(super) fn pieces(&mut self, code: &Code<'_>, pieces: &[Segment], at: Context) {
        for piece in pieces {
            if let Segment::Value(node) = piece {
                self.expression(code, node, at);
            }
        }
    }

    fn branch(&mut self, code: &Code<'_>, span: Span, scope: Scope, at: Context) {
        if !at.is_silent {
            self.parts.push(PartDraft {
                span,
                name: format!("the branch {}", quoted(code.at(span))),
                scope,
                around: at.part,
            });
        }
    }

    fn spot_of_step(&mut self, step: &Step) -> SpotId {
        self.probes.of_step(step).unwrap_or_else(|| {
            let spot = ir::push(&mut self.spots, SpotKind::Step);
            self.probes.add_step(step, spot);
            spot
        })
    }

    /// Where a block has been entered.
    pub(super) fn inside(&mut self, steps: &[Step], at: Context) -> Context {
        let Some(first) = steps.first() else { return at };
        let scope = Scope::at(self.spot_of_step(first));
        Context { scope, part: scope, readers: None, is_silent: at.is_silent || is_silent(steps) }
    }

    fn block(&mut self, code: &Code<'_>, steps: &[Step], at: Context) {
        let inside = self.inside(steps, at);
        if let Some(first) = steps.first() {
            self.branch(code, first.span, inside.scope, Context { part: at.part, ..inside });
        }
        self.steps(code, steps, inside);
    }

    pub(super) fn steps(&mut self, code: &Code<'_>, steps: &[Step], at: Context) {
        for (index, step) in steps.iter().enumerate() {
            let is_silent = at.is_silent || is_silent(std::slice::from_ref(step));
            let at = Context { scope: Scope::at(self.spot_of_step(step)), is_silent, ..at };
            self.step(code, step, at);
            if let Some(next) = steps.get(index + 1) {
                self.other_order(code, [step, next], at);
            }
        }
    }

    fn other_order(&mut self, code: &Code<'_>, pair: [&Step; 2], at: Context) {
        let [first, second] = pair.map(|step| Footprint::of_steps(self.set, std::slice::from_ref(step)));
        let leaves = matches!(pair[1].statement, Statement::Stop | Statement::Break(_));
        if first.may_affect(&second) && !leaves && !is_silent(std::slice::from_ref(pair[1])) {
            let [first, second] = pair.map(|step| code.at(step.span));
            let edit = code.edit(pair[0].span.to(pair[1].span), format!("{second}; {first}"));
            self.draft(
                Kind::Order,
                pair[0].span,
                format!("{} comes after {}", quoted(first), quoted(second)),
                edit,
                at,
            );
        }
    }

    fn step(&mut self, code: &Code<'_>, step: &Step, at: Context) {
        let (text, mut at) = (code.at(step.span), at);
        if let Statement::Assign(Node { kind: Syntax::Field(_, field), .. }, _, value) = &step.statement
            && !Footprint::does_more_than_read(self.set, value)
        {
            at.readers = self.readers_of(&field.text);
        }
        if matches!(
            step.statement,
            Statement::Assign(..) | Statement::Call(..) | Statement::Stop | Statement::Break(_) | Statement::Tell(..)
        ) {
            self.draft(
                Kind::Statement,
                step.span,
                format!("{} is left out", quoted(text)),
                code.edit(step.span, String::new()),
                at,
            );
        }
        match &step.statement {
            Statement::Let(.., value) => self.expression(code, value, at),
            Statement::Assign(target, operation, value) => {
                if *operation == Some(Arithmetic::Add) {
                    self.replace(
                        Kind::Word,
                        code,
                        step.span,
                        code.with_operator(step.span, target.span, ["+=", "="]),
                        at,
                    );
                }
                match (&target.kind, operation) {
                    (Syntax::Field(object, _), None) => self.expression(code, object, at),
                    _ => self.expression(code, target, at),
                }
                self.expression(code, value, at);
            }
            Statement::If(test, then, otherwise) => self.branches(code, test, [then, otherwise], at),
            Statement::Match(subject, cases, otherwise) => {
                self.expression(code, subject, at);
                for (values, steps) in cases {
                    values.iter().for_each(|value| self.expression(code, value, at));
                    self.block(code, steps, at);
                }
                self.block(code, otherwise, at);
            }
            Statement::For(head, body) | Statement::Repeat(head, body) | Statement::While(head, body) => {
                if matches!(step.statement, Statement::While(..)) {
                    self.condition(code, head, &[], at);
                } else {
                    self.expression(code, head, at);
                }
                if let Some(last) = body.last() {
                    let change = format!("{} stops after one pass", quoted(code.at(step.span.to(head.span))));
                    let (edit, at) =
                        (code.edit(last.span, format!("{}; break", code.at(last.span))), self.inside(body, at));
                    self.draft(Kind::Statement, step.span, change, edit, at);
                }
                self.block(code, body, at);
            }
            Statement::Tell(_, pieces, _) => self.pieces(code, pieces, at),
            Statement::Call(name, arguments, _) => {
                self.note_use(&name.text, at);
                arguments.iter().for_each(|argument| self.expression(code, argument, at));
            }
            Statement::Stop | Statement::Break(_) => {}
        }
    }

    fn branches(&mut self, code: &Code<'_>, test: &Node, [then, otherwise]: [&[Step]; 2], at: Context) {
        let is_one_step = then.len() == 1 && otherwise.is_empty();
        let spot = self.condition(code, test, if is_one_step { &[true] } else { &[true, false] }, at);
        self.block(code, then, at);
        let [Step { statement: Statement::If(next, ..), .. }] = otherwise else {
            return self.block(code, otherwise, at);
        };
        let change = format!("{} is tested before {}", quoted(code.at(next.span)), quoted(code.at(test.span)));
        let edit = code.edit(test.span, format!("{} and not {}", code.operand(test), code.operand(next)));
        self.draft(Kind::Order, test.span, change, edit, Context { scope: Scope::At(spot, Findings::TRUE), ..at });
        self.steps(code, otherwise, at);
    }
}
