//! Where the rule file's values enter the checker: each is parsed, and then checked.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{self, Expr, FormulaId, Segment, SiteId, Stmt, Style, Template, TemplateId, Type};
use crate::lang::rulefile::model::Formula;
use crate::lang::rulefile::{At, Data};
use crate::lang::syntax::ast::{self, Kind, Name, Node};
use crate::lang::syntax::{self, Origin};
use crate::lang::typecheck::checker::{Allowed, Checked, Checker};

/// Data taken as it stands: a string in it is a name or text, and no expression.
pub fn literal(data: &At<Data>) -> Node {
    let kind = match &data.value {
        Data::Number(number) => Kind::Number(*number),
        Data::Bool(truth) => Kind::Bool(*truth),
        Data::Text(text) => Kind::Quoted(text.clone()),
        Data::List(items) => Kind::List(items.iter().map(literal).collect()),
        Data::Table(fields) => Kind::Record(fields.iter().map(|(key, value)| (name(key), literal(value))).collect()),
    };
    Node { kind, span: data.span }
}

pub fn name(text: &At<String>) -> Name {
    Name { text: text.value.clone(), span: text.span }
}

impl Checker<'_> {
    pub fn parse<T>(&mut self, text: &str, span: Span, parser: fn(&str, &Origin) -> Result<T, Problem>) -> Checked<T> {
        if text.trim().is_empty() && self.problems.iter().any(|problem| problem.span == span) {
            // This stands in for a value of the wrong kind.
            return Err(crate::lang::typecheck::checker::Reported);
        }
        let origin = Origin::of_toml_string(&self.set.sources.text(span), span.start);
        if let Some(parsed) = self.note_string(text, span, &origin, parser) {
            return Ok(parsed);
        }
        parser(text, &origin).map_err(|problem| self.report(problem))
    }

    pub fn parse_expression(&mut self, text: &At<String>) -> Checked<Node> {
        self.parse(text, text.span, syntax::parse_expression)
    }

    /// A setting that is worked out: a string is an expression, and anything else is itself.
    pub fn parse_setting(&mut self, data: &At<Data>) -> Checked<Node> {
        match &data.value {
            Data::Text(text) => self.parse(text, data.span, syntax::parse_expression),
            _ => Ok(literal(data)),
        }
    }

    pub fn setting(&mut self, data: &At<Data>, want: &Type) -> Checked<Expr> {
        let node = self.parse_setting(data)?;
        self.expect(&node, want)
    }

    pub fn setting_formula(&mut self, site: SiteId, data: &At<Data>, want: &Type) -> FormulaId {
        self.formula(site, |checker| checker.setting(data, want))
    }

    /// A number that may be left out.
    pub fn number_or(&mut self, site: SiteId, data: &Formula, default: i64) -> FormulaId {
        self.formula(site, |checker| {
            data.as_ref().map_or(Ok(Expr::Const(default)), |data| checker.setting(data, &Type::Int))
        })
    }

    /// A `when`, which holds if there is none.
    pub fn condition(&mut self, when: &Formula) -> Checked<Expr> {
        when.as_ref().map_or(Ok(Expr::TRUE), |when| self.setting(when, &Type::Bool))
    }

    pub fn block(&mut self, text: &At<String>) -> Checked<Vec<Stmt>> {
        let statements = self.parse(text, text.span, syntax::parse_block)?;
        let checked = self.allowing(Allowed::Anything, |checker| checker.statements(&statements))?;
        self.with_die_events(checked, text.span)
    }

    pub fn template(&mut self, text: &At<String>) -> Checked<Template> {
        let pieces = self.parse(text, text.span, syntax::parse_template);
        self.note_template(text.span);
        self.pieces(&pieces?)
    }

    pub fn pieces(&mut self, pieces: &[ast::Segment]) -> Checked<Template> {
        let check = |checker: &mut Self, piece: &ast::Segment| match piece {
            ast::Segment::Text(text) => Ok(Segment::Text(text.clone())),
            ast::Segment::Value(node) => checker.shown(node, Style::default()),
        };
        self.allowing(Allowed::Reading, |checker| checker.each(pieces, check))
    }

    /// Styles such as `pad` say how a value is shown, so they are understood only here.
    pub fn shown(&mut self, node: &Node, style: Style) -> Checked<Segment> {
        let (name, arguments) = match &node.kind {
            Kind::Call(name, arguments) if self.callee(name, false).is_none() => {
                (name.text.as_str(), arguments.as_slice())
            }
            _ => ("", [].as_slice()),
        };
        match (name, arguments) {
            ("pad", [value, width]) => match self.expect(width, &Type::Int)? {
                Expr::Const(width @ -1000..=1000) => self.shown(value, Style { width, ..style }),
                Expr::Op(ir::Op::Param(_), ..) => self.shown(value, style),
                _ => self.fail(Problem::error(width.span, "a width is a fixed number from -1000 to 1000")),
            },
            ("join", [list, Node { kind: Kind::Quoted(separator), .. }]) => match self
                .shown(list, Style { separator: Some(separator.clone()), ..style })?
            {
                Segment::Value(_, of, _) if of.item().is_none() => {
                    self.fail(Problem::error(list.span, format!("expected a list, but this is {}", self.describe(&of))))
                }
                piece => Ok(piece),
            },
            ("decimal" | "zeros" | "letter", [number, setting]) => self.shown_number(name, number, setting, style),
            ("ratio", [top, bottom, places]) => self.shown_ratio([top, bottom, places], style),
            _ => self.expr(node, None).map(|typed| Segment::Value(typed.expr, typed.of, style)),
        }
    }

    /// Checks a template that stands by itself, and files it.
    pub fn file_template(&mut self, site: SiteId, check: impl FnOnce(&mut Self) -> Checked<Template>) -> TemplateId {
        let template = self.scoped(check).unwrap_or_default();
        self.seal_slots();
        ir::push(&mut self.game.templates, (site, template))
    }

    /// Checks every item, also those after one with a mistake.
    pub fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut check: impl FnMut(&mut Self, I) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let checked: Vec<Checked<T>> = items.into_iter().map(|item| check(self, item)).collect();
        checked.into_iter().collect()
    }
}
