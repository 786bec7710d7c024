//! The input and the output, in the words that a problem's text would use.

use serde::Serialize;

use super::{Entry, Written};
use crate::lang::diagnostics::{Span, one_of};
use crate::lang::ir::{self, Expr, FormulaId, Game, Gap, ItemForm, Layout, Repeat, Type, Until};
use crate::lang::rulefile::{At, Data, model};
use crate::lang::typecheck::{self, Mode};

#[derive(Serialize)]
pub struct Input {
    /// `lines` or `free`.
    pub layout: &'static str,
    /// In the order of the file. Several games are a field called `games`.
    pub fields: Vec<Part>,
}

#[derive(Serialize)]
pub struct Output {
    pub lines: Vec<Part>,
    pub between_games: Option<String>,
}

/// A field of the input, or a line of the output.
#[derive(Serialize)]
pub struct Part {
    #[serde(flatten)]
    pub entry: Entry,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Part>,
}

pub(super) fn input(written: &Written<'_>) -> Option<Input> {
    written.set.file.input.as_ref()?;
    let game = &typecheck::check(written.set, Mode { with_input: true, inspecting: true, ..Mode::default() });
    let (game, input) = (&game.game, game.game.input.as_ref()?);
    let describer = Describer { game, written, has_lines: input.layout == Layout::Lines, is_in_a_record: false };
    let mut fields = describer.parts(&input.fields);
    if let Some(games) = &input.games {
        let table = written.set.tree.get("input").and_then(|input| input.as_table());
        let span = table.and_then(|table| table.get_key_value("games")).map(|(key, _)| key.span).unwrap_or_default();
        let field = describer.field(&games.list, span);
        let clauses = [field.how_many("games").unwrap_or_default()].into_iter().chain(field.bounds());
        let text = format!("{}. Each game is:", sentence(clauses));
        fields.push(Part { entry: field.entry("games"), text, fields: describer.parts(&games.fields) });
        fields.extend(describer.parts(&games.after));
    }
    Some(Input { layout: if describer.has_lines { "lines" } else { "free" }, fields })
}

fn sentence(clauses: impl IntoIterator<Item = String>) -> String {
    let text = Vec::from_iter(clauses).join(", ");
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn quoted(text: &str) -> String {
    format!("`{}`", text.trim().replace('\n', "\\n"))
}

/// The items of `player in players`, in words.
fn each(list: &str) -> String {
    match list.trim().split_once(" in ") {
        Some((item, list)) if list.strip_suffix('s') == Some(item) => format!("each {item}"),
        _ => format!("each {}", quoted(list)),
    }
}

#[derive(Clone, Copy)]
struct Describer<'a> {
    game: &'a Game,
    written: &'a Written<'a>,
    has_lines: bool,
    is_in_a_record: bool,
}

impl<'a> Describer<'a> {
    fn field(self, ir: &'a ir::Field, span: Span) -> Field<'a> {
        Field { describer: self, ir, span, data: self.written.by_key.get(&span).copied() }
    }

    fn parts(self, fields: impl IntoIterator<Item = &'a ir::Field>) -> Vec<Part> {
        fields.into_iter().map(|field| self.field(field, self.game.sites[field.site].span).part()).collect()
    }
}

struct Field<'a> {
    describer: Describer<'a>,
    ir: &'a ir::Field,
    span: Span,
    data: Option<&'a Data>,
}

impl Field<'_> {
    /// As it is written. `path` may be as in `strict.max`.
    fn key(&self, path: &str) -> Option<String> {
        path.split('.')
            .try_fold(self.data?, |table, key| Some(&table.get(key)?.value))
            .map(|value| quoted(&value.plain()))
    }

    /// Its value if the rules settle that, and otherwise as it is written.
    fn number(&self, formula: Option<FormulaId>, path: &str) -> Option<String> {
        match self.describer.game.formulas[formula?].expr {
            Expr::Const(value) => Some(value.to_string()),
            _ => self.key(path),
        }
    }

    fn entry(&self, name: &str) -> Entry {
        super::without_key(self.describer.written.entry(name, self.span), "fields")
    }

    fn part(&self) -> Part {
        let (field, (one, many)) = (self.ir, self.nouns());
        let mut clauses = Vec::from_iter(self.key("when").map(|test| format!("only if {test}")));
        clauses.extend(field.optional.then(|| "optionally".to_owned()));
        match (field.look.gap < Gap::Line, self.describer.is_in_a_record) {
            _ if !self.describer.has_lines => {}
            (true, false) => clauses.push("on the same line".to_owned()),
            (false, true) => clauses.push("on a new line".to_owned()),
            _ => {}
        }
        clauses.push(match &field.repeat {
            Some(Repeat::Each(..)) => {
                let list = self.data.and_then(|data| data.get("for")).map(|list| list.plain()).unwrap_or_default();
                format!("for {}, {one}", each(&list))
            }
            _ => self.how_many(&many).unwrap_or(one),
        });
        clauses.extend(self.layout().into_iter().chain(self.bounds()));
        let mut text = String::from_iter(
            field.about.iter().map(|about| sentence([about.trim_end_matches('.').to_owned()]) + ". "),
        );
        text += &(sentence(clauses) + ".");
        text.extend(self.conditions().into_iter().map(|condition| format!(" {condition}.")));
        let parts = if let ItemForm::Record(parts) = &field.shape { &parts[..] } else { &[] };
        Part {
            entry: self.entry(&field.name),
            text,
            fields: Describer { is_in_a_record: true, ..self.describer }.parts(parts.iter().map(|(part, _)| part)),
        }
    }

    /// What one item is, and what several are.
    fn nouns(&self) -> (String, String) {
        let game = self.describer.game;
        let called = self.key("called").map(|name| format!(", as {name}"));
        let (noun, spelt) = match (&self.ir.shape, &self.ir.item_type) {
            (ItemForm::Record(_), _) => ("record".to_owned(), String::new()),
            (ItemForm::RestOfLine, _) => ("text".to_owned(), ", which may have spaces".to_owned()),
            (_, Type::Text) => ("word".to_owned(), String::new()),
            (_, Type::Bool) => ("digit".to_owned(), ", 0 for no or 1 for yes".to_owned()),
            (_, Type::Player) => ("player".to_owned(), called.unwrap_or(", by seat".to_owned())),
            (_, Type::Square) => {
                let board = self.describer.written.set.file.board.as_ref();
                let has_names = game.board.as_ref().is_some_and(|board| board.grid.is_some())
                    || board.is_some_and(|board| !board.maps.is_empty());
                ("square".to_owned(), called.unwrap_or(format!(", by {}", if has_names { "name" } else { "number" })))
            }
            (_, Type::Enum(kind)) => {
                let codes = indexmap::IndexSet::<_>::from_iter(game.members(*kind).iter().map(ir::Member::code));
                let codes = format!(" ({})", one_of(&Vec::from_iter(codes)));
                (game.types.enums[*kind].name.clone(), called.unwrap_or(codes))
            }
            _ if self.ir.look.numeral != Default::default() => ("number".to_owned(), String::new()),
            _ => ("whole number".to_owned(), String::new()),
        };
        (format!("one {noun}{spelt}"), format!("{noun}s{spelt}"))
    }

    fn how_many(&self, items: &str) -> Option<String> {
        Some(match self.ir.repeat.as_ref()? {
            Repeat::Count(count) => format!("{} {items}", self.number(Some(*count), "count")?),
            Repeat::Each(..) => return None,
            Repeat::Until(Until::EndOfWord) => format!("{items}, to the end of the word"),
            Repeat::Until(Until::EndOfLine) => format!("{items}, to the end of the line"),
            Repeat::Until(Until::EndOfParagraph) => format!("{items}, up to an empty line"),
            Repeat::Until(Until::EndOfFile) => format!("{items}, to the end of the file"),
            Repeat::Until(until) => format!("{items}, closed by {}", quoted(&until.closing()?)),
        })
    }

    fn layout(&self) -> Vec<String> {
        let field = self.ir;
        let per_line = self.number(field.per_line, "per_line").or(field.has_item_lines.then(|| "1".to_owned()));
        let clauses = [
            self.key("prefix").map(|word| format!("after the word {word}")),
            field.look.line.as_deref().map(|line| format!("written as {}", quoted(line))),
            (field.joined && field.look.line.is_none()).then(|| "without spaces".to_owned()),
            per_line
                .filter(|_| self.describer.has_lines && field.repeat.is_some())
                .map(|count| format!("{count} on a line")),
        ];
        clauses.into_iter().flatten().collect()
    }

    fn bounds(&self) -> Vec<String> {
        let mut clauses = self.limits(&self.ir.bounds, "");
        let strict = self.limits(&self.ir.strict, "strict.");
        clauses.extend((!strict.is_empty()).then(|| format!("and with `--strict` {}", strict.join(", "))));
        clauses
    }

    fn limits(&self, bounds: &ir::Bounds, table: &str) -> Vec<String> {
        let range = |(low, min), (high, max)| {
            Some(match (self.number(low, &format!("{table}{min}")), self.number(high, &format!("{table}{max}"))) {
                (Some(low), Some(high)) => format!("from {low} to {high}"),
                (Some(low), None) => format!("at least {low}"),
                (None, high) => format!("at most {}", high?),
            })
        };
        let each = if self.ir.repeat.is_some() { "each " } else { "" };
        let clauses = [
            range((bounds.min, "min"), (bounds.max, "max")).map(|range| format!("{each}{range}")),
            self.key(&format!("{table}among")).map(|list| format!("{each}among {list}")),
            range((bounds.min_count, "min_count"), (bounds.max_count, "max_count"))
                .map(|range| format!("{range} of them")),
        ];
        clauses.into_iter().flatten().collect()
    }

    fn conditions(&self) -> Vec<String> {
        let sentences = [
            self.key("require").map(|test| format!("Each value must meet {test}")),
            self.key("strict.require").map(|test| format!("With `--strict`, each must meet {test}")),
            self.key("distinct")
                .map(|key| if key == "`value`" { "All differ".to_owned() } else { format!("No two share {key}") }),
            self.key("whole.require").map(|test| format!("The whole must meet {test}")),
        ];
        sentences.into_iter().flatten().collect()
    }
}

pub(super) fn output(game: &Game, written: &Written<'_>) -> Output {
    let Some(output) = &written.set.file.output else {
        let text = "One line, which says who has won.".to_owned();
        let entry = written.entry("result", Default::default());
        return Output { lines: vec![Part { entry, text, fields: Vec::new() }], between_games: None };
    };
    // Their sites are in the order of printing.
    let names = game.sites.iter().filter_map(|site| site.name.strip_prefix("output.lines."));
    let part = |(name, line): (&At<String>, &model::Line)| {
        let mut clauses = Vec::from_iter(line.r#for.iter().map(|list| format!("for {}", each(list))));
        clauses.extend(line.when.iter().map(|test| format!("only if {}", quoted(&test.plain()))));
        let cases = line.cases.iter().map(|case| {
            let text = quoted(case.text.as_deref().map_or("", String::as_str));
            case.when.as_ref().map_or(text.clone(), |test| format!("{text} if {}", quoted(&test.plain())))
        });
        let forms = Vec::from_iter(line.text.iter().map(|text| quoted(text)).chain(cases));
        clauses.push(format!("the line {}", forms.join(", or else ")));
        Part { entry: written.entry(name, name.span), text: sentence(clauses) + ".", fields: Vec::new() }
    };
    let lines = names.filter_map(|name| output.lines.get_key_value(name)).map(part).collect();
    Output { lines, between_games: output.between_games.clone() }
}
