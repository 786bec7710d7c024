//! `line`: a template that is read backwards. Its text is shared out among the fields that it names.

use crate::lang::diagnostics::{Problem, Span};
use crate::lang::ir::{Field, Fixed, Frame, Gap, ItemForm, Mark, Numeral, Repeat, Type, Until};
use crate::lang::rulefile::{At, Named, model};
use crate::lang::syntax::{self, ast};
use crate::lang::typecheck::checker::{Checked, Checker};

/// A name in braces, with the text before it.
struct Hole {
    lead: Fixed,
    name: String,
    span: Span,
    numeral: Numeral,
    separator: Option<Fixed>,
}

struct Line<'t> {
    text: &'t At<String>,
    holes: Vec<Hole>,
    trail: Fixed,
}

pub fn parts(field: &mut Field) -> Vec<&mut Field> {
    match &mut field.shape {
        ItemForm::Record(parts) => parts.iter_mut().map(|(part, _)| part).collect(),
        _ => Vec::new(),
    }
}

/// The `until` of a list that has a `line`, or that has a `{}` itself.
pub fn closing(until: &str, gap_after: Gap) -> Until {
    let mut fixed = Fixed::default();
    for (index, text) in until.trim().split("{}").enumerate() {
        if index > 0 {
            fixed.push(Mark::AnyWord);
        }
        fixed.push_text(text);
    }
    Until::Fixed(Fixed { gap_after, ..fixed })
}

/// By itself, `{}` is a word like any other.
pub fn has_open_part(until: &str) -> bool {
    until.contains("{}") && until.trim() != "{}"
}

impl Checker<'_> {
    pub fn apply_lines(&mut self, fields: &mut [&mut Field], specs: &Named<model::Field>) -> Checked<()> {
        for index in 0..fields.len() {
            let spec = &specs[fields[index].name.as_str()];
            let is_inline = is_inline(fields[index]);
            let shows_items = match &spec.line {
                Some(text) => self.apply_line(text, &mut fields[index..], spec)?,
                None => false,
            };
            let field = &mut *fields[index];
            let is_inline = if shows_items || spec.line.is_none() { is_inline } else { self::is_inline(field) };
            settle_layout(field, spec, shows_items, is_inline);
            if field.optional && field.look.opening().is_none() {
                let message = format!(
                    "the field `{}` is `optional`, so it needs a `prefix`, or text before it in a `line`, that shows whether it is there",
                    field.name
                );
                return self.fail(Problem::error(self.game.sites[field.site].span, message));
            }
            self.apply_lines(&mut parts(field), &spec.fields)?;
        }
        Ok(())
    }

    /// The line is that of the first of `fields`. Returns whether it shows an item, as opposed to the whole field.
    fn apply_line(&mut self, text: &At<String>, fields: &mut [&mut Field], spec: &model::Field) -> Checked<bool> {
        let mut line = self.parse_line(text)?;
        let (field, first) = (&mut *fields[0], &mut line.holes[0]);
        if spec.fields.contains_key(first.name.as_str()) {
            field.look.item_frame.lead = std::mem::take(&mut first.lead);
            field.look.line = Some(text.value.clone());
            self.share_out(line, &mut parts(field), true)?;
            return Ok(true);
        } else if first.name == field.name {
            return self.share_out(line, fields, false).map(|()| false);
        } else if first.name != "value" || !spec.fields.is_empty() {
            let own = parts(field).first().map_or("value".to_owned(), |part| part.name.clone());
            let message = format!("this line must start with `{{{}}}` or `{{{own}}}`", field.name);
            let known = spec.fields.keys().map(|name| name.as_str()).chain([field.name.as_str()]);
            let help = "a `line` stands in the first field that it names, or in their record, and each needs an entry under `fields`";
            return self.fail(Problem::error(first.span, message).suggest(&first.name, known).or_help(help));
        }
        let hole = line.holes.remove(0);
        if let Some(span) = line.holes.first().map(|other| other.span).or(hole.separator.as_ref().map(|_| hole.span)) {
            let help = format!("write `{{{}}}` for the whole field", field.name);
            return self.fail(Problem::error(span, "`{value}` is one item, and has its line to itself").help(help));
        }
        self.apply_styles(&hole, field)?;
        field.look.item_frame = Frame { lead: hole.lead, trail: line.trail };
        field.look.line = Some(text.value.clone());
        Ok(true)
    }

    fn share_out(&mut self, line: Line<'_>, fields: &mut [&mut Field], is_of_record: bool) -> Checked<()> {
        let last = line.holes.len() - 1;
        for (index, hole) in line.holes.into_iter().enumerate() {
            let Some(field) = fields.get_mut(index).filter(|field| field.name == hole.name) else {
                let message = match fields.get(index) {
                    Some(next) => format!("the field that comes here is `{}`, and not `{}`", next.name, hole.name),
                    None => format!("there is no further field `{}` for this line", hole.name),
                };
                let help = "give each name an entry under `fields`, in the order of the line; `NAME = {}` will do";
                return self.fail(Problem::error(hole.span, message).help(help));
            };
            if field.look.line.is_some() || field.look.opening().is_some() {
                let other = if field.look.line.is_some() { "`line`" } else { "`prefix`" };
                return self.fail(Problem::error(hole.span, format!("another {other} places `{}` already", hole.name)));
            }
            self.apply_styles(&hole, field)?;
            let look = &mut field.look;
            look.line = Some(line.text.value.clone());
            look.is_guest = is_of_record || index > 0;
            if look.is_guest {
                look.gap = Gap::Nothing;
            }
            look.frame =
                Frame { lead: hole.lead, trail: if index == last { line.trail.clone() } else { Fixed::default() } };
        }
        Ok(())
    }

    fn apply_styles(&mut self, hole: &Hole, field: &mut Field) -> Checked<()> {
        if hole.numeral != Numeral::default() {
            let is_numbered = matches!(field.item_type, Type::Int | Type::Player | Type::Square);
            if !is_numbered || field.called.is_some() {
                return self.fail(Problem::error(hole.span, format!("`{}` is not written as a number", field.name)));
            }
            field.look.numeral = hole.numeral;
        }
        if hole.separator.is_some() {
            if field.repeat.is_none() {
                let message = format!("`{}` is no list, so it needs `count`, `until` or `for`", field.name);
                return self.fail(Problem::error(hole.span, message));
            }
            field.look.separator = hole.separator.clone();
        }
        Ok(())
    }

    fn parse_line<'t>(&mut self, text: &'t At<String>) -> Checked<Line<'t>> {
        let (mut holes, mut fixed) = (Vec::new(), Fixed::default());
        // A line starts after a line break anyway, so one more makes an empty line.
        if text.starts_with('\n') {
            fixed.push_text("\n");
        }
        let pieces = self.parse(text, text.span, syntax::parse_template);
        self.note_template(text.span);
        for piece in pieces? {
            match piece {
                ast::Segment::Text(words) => fixed.push_text(self.plainly_spaced(&words, text.span)?),
                ast::Segment::Value(node) => holes.push(Hole { lead: std::mem::take(&mut fixed), ..self.hole(&node)? }),
            }
        }
        if holes.is_empty() {
            let help = "put a line that never changes with the next field, as in `line = \"START\\n{players}\"`";
            return self.fail(Problem::error(text.span, "this line names no field").help(help));
        }
        Ok(Line { text, holes, trail: fixed })
    }

    /// `--strict` and `generate` could not keep to any other spacing.
    fn plainly_spaced<'t>(&mut self, text: &'t str, span: Span) -> Checked<&'t str> {
        let is_odd = text.contains(|c: char| c.is_whitespace() && c != ' ' && c != '\n');
        if is_odd || text.contains("  ") || text.contains("\n\n\n") {
            let problem =
                Problem::error(span, "a line can have only single spaces, line breaks and single empty lines");
            return self.fail(problem.help("one space reads any run of spaces and tabs"));
        }
        Ok(text)
    }

    fn hole(&mut self, node: &ast::Node) -> Checked<Hole> {
        let call = match &node.kind {
            ast::Kind::Name(name) => {
                let (lead, numeral) = Default::default();
                return Ok(Hole { lead, name: name.clone(), span: node.span, numeral, separator: None });
            }
            ast::Kind::Call(style, arguments) => (style.text.as_str(), arguments.as_slice()),
            _ => ("", [].as_slice()),
        };
        match call {
            ("join", [list, ast::Node { kind: ast::Kind::Quoted(separator), span }]) => {
                Ok(Hole { separator: Some(Fixed::of(self.plainly_spaced(separator, *span)?)), ..self.hole(list)? })
            }
            (style @ ("decimal" | "zeros" | "letter"), [number, setting]) => {
                let hole = self.hole(number)?;
                Ok(Hole { numeral: self.numeral(hole.numeral, style, setting)?, ..hole })
            }
            _ => {
                let help = "write a field's name, by itself or in `join(list, ',')`, `decimal(n, 2)`, `zeros(n, 2)` or `letter(n, 'A')`";
                self.fail(Problem::error(node.span, "an input cannot be read into this").help(help))
            }
        }
    }
}

/// Whether a line shows the whole field after something else, or with a separator.
fn is_inline(field: &Field) -> bool {
    let (look, lead) = (&field.look, &field.look.frame.lead);
    look.separator.is_some() || ((look.is_guest || lead.has_marks()) && lead.gap_after < Gap::Line)
}

/// The defaults that a line changes.
fn settle_layout(field: &mut Field, spec: &model::Field, shows_items: bool, is_inline: bool) {
    if field.look.line.is_none() {
        return;
    }
    let fills_a_line = matches!(field.repeat, Some(Repeat::Until(Until::EndOfLine | Until::EndOfWord)));
    field.has_item_lines = (field.has_item_lines || shows_items) && !is_inline && !fills_a_line;
    if let (Some(Repeat::Until(until @ (Until::Words(_) | Until::Fixed(_)))), Some(text)) =
        (&mut field.repeat, &spec.until)
    {
        let touches = field.joined || field.look.separator == Some(Fixed::default());
        let is_own_line = shows_items && field.has_item_lines && field.per_line.is_none();
        *until = closing(
            text,
            if is_own_line {
                Gap::Line
            } else if touches {
                Gap::Nothing
            } else {
                Gap::Space
            },
        );
    }
    if let Some(first) = parts(field).first_mut().filter(|first| first.look.gap == Gap::Space) {
        first.look.gap = Gap::Nothing;
    }
}
