//! One file's TOML, made ready for merging: spans shifted, and short forms written out.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::pattern::{Pattern, pattern};
use super::{At, Data, Named};
use crate::lang::diagnostics::{Problem, Span, special_space};

pub type Table = IndexMap<At<String>, At<Data>, RandomState>;

pub fn table_with_room(entries: usize) -> Table {
    Table::with_capacity_and_hasher(entries, RandomState::default())
}

/// Tables that may be written as just the value of one key.
const SHORT_FORMS: &[(Pattern, &str)] = &[
    (pattern("params.*"), "value"),
    (pattern("state.game|player|square|pair|camp|piece.*"), "value"),
    (pattern("tiles|camps|roles.*.params|state.*"), "value"),
    (pattern("strategies.*.params.*"), "value"),
    (pattern("strategies.*.choices.*"), "usual"),
    (pattern("functions|measures.*"), "is"),
    (pattern("events.*"), "takes"),
    (pattern("output|position.lines.*"), "text"),
];

/// Keys that stored files may have, and that mean nothing. They are dropped at load.
const RETIRED_KEYS: &[Pattern] = &[
    pattern("added"),
    pattern("params.*.override"),
    pattern("state.*.*.override"),
    pattern("tiles|camps|roles.*.params|state.*.override"),
];

pub fn table_in(item: &mut At<Data>) -> Option<&mut Table> {
    match &mut item.value {
        Data::Table(table) => Some(&mut table.0),
        _ => None,
    }
}

/// Parses a file whose first byte is at `base`.
pub fn parse(text: &str, base: usize, problems: &mut Vec<Problem>) -> Result<Table, Vec<Problem>> {
    let (table, mut errors) = DeTable::parse_recoverable(text);
    if !errors.is_empty() {
        errors.truncate(100);
        // A second error on one line only follows from the first.
        let line = |error: &toml::de::Error| text.get(..error.span()?.start).map(|before| before.matches('\n').count());
        errors.sort_by_cached_key(line);
        errors.dedup_by_key(|error| line(error));
        return Err(errors.iter().map(|error| syntax_problem(error, text, base)).collect());
    }
    Ok(Builder { base, path: Vec::new(), problems }.table(table.into_inner()))
}

/// Parses a value from the command line. One that isn't TOML is a bare word.
pub fn parse_value(text: &str, base: usize, problems: &mut Vec<Problem>) -> At<Data> {
    let parsed = DeValue::parse(text).unwrap_or_else(|_| Spanned::new(0..text.len(), DeValue::String(text.into())));
    Builder { base, path: Vec::new(), problems }.item(parsed)
}

fn syntax_problem(error: &toml::de::Error, text: &str, base: usize) -> Problem {
    let range = error.span().unwrap_or_default();
    let line_start = text.get(..range.start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let cause = error.message();
    let problem =
        Problem::error((base + range.start..base + range.end).into(), format!("this is not valid TOML: {cause}"));
    let help = if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes: \"like this\""
    } else if let Some(help) = special_space(line) {
        return problem.help(help);
    } else if cause.contains("duplicate") {
        "a name can be given only once in a table; rename this one, or join the two"
    } else if cause.contains("must be quoted") || cause.contains("boolean") {
        "text and expressions go in quotes, and the two truth values are `true` and `false`"
    } else if cause.contains("inline table") && cause.contains("extend") {
        "a table written as `name = { ... }` is closed; give it a `[heading]` of its own, and then more can follow"
    } else if line.starts_with('[') && line.trim_end().contains(' ') {
        "a name in a heading has no spaces; write it as in `[rules.get_paid]`"
    } else if ["do", "when", "say"]
        .iter()
        .any(|key| line.strip_prefix(key).is_some_and(|rest| !rest.contains(['"', '\''])))
    {
        "an expression goes in quotes, as in `do = \"player.cash += 1\"`"
    } else if cause.contains("basic string") {
        "close the quote; text of several lines goes between ''' and '''"
    } else if cause.contains("key with no value") {
        "each line is `name = value`, a `[heading]` or a `# comment`"
    } else {
        return problem;
    };
    problem.help(help)
}

/// Where a value, or anything inside it, is first written.
fn first_mention(item: &Spanned<DeValue<'_>>) -> usize {
    let inner = item.get_ref().as_table().into_iter().flat_map(|table| table.values());
    inner.map(first_mention).fold(item.span().start, usize::min)
}

struct Builder<'a> {
    base: usize,
    path: Vec<String>,
    problems: &'a mut Vec<Problem>,
}

impl Builder<'_> {
    fn shift(&self, span: Range<usize>) -> Span {
        Span { start: self.base + span.start, end: self.base + span.end }
    }

    /// Refusing control characters here keeps them out of every report and output.
    fn text(&mut self, text: Cow<'_, str>, span: Span) -> String {
        let unfit = |c: char| c.is_control() && c != '\n' && c != '\t';
        if let Some(c) = text.chars().find(|c| unfit(*c)) {
            let message = format!("this text holds the control character U+{:04X}", u32::from(c));
            self.problems.push(Problem::error(span, message));
            return text.replace(unfit, "");
        }
        text.into_owned()
    }

    fn table(&mut self, table: DeTable<'_>) -> Table {
        // The TOML crate moves a table to where its own heading is, which may come after that of a table inside it.
        let mut entries: Vec<_> = table.into_iter().collect();
        entries.sort_by_cached_key(|(name, item)| name.span().start.min(first_mention(item)));
        let mut built = table_with_room(entries.len());
        for (name, item) in entries {
            let span = self.shift(name.span());
            let name = self.text(name.into_inner(), span);
            self.path.push(name.clone());
            if RETIRED_KEYS.iter().any(|pattern| pattern.fits(&self.path)) {
                self.path.pop();
                continue;
            }
            let mut item = self.item(item);
            if !matches!(item.value, Data::Table(_))
                && let Some((_, main)) = SHORT_FORMS.iter().find(|(pattern, _)| pattern.fits(&self.path))
            {
                let main = At { value: (*main).to_owned(), span };
                item = At { span: item.span, value: Data::Table(Named(Table::from_iter([(main, item)]))) };
            }
            self.path.pop();
            built.insert(At { value: name, span }, item);
        }
        built
    }

    fn item(&mut self, item: Spanned<DeValue<'_>>) -> At<Data> {
        let span = self.shift(item.span());
        let value = match item.into_inner() {
            DeValue::String(text) => Data::Text(self.text(text, span)),
            DeValue::Boolean(truth) => Data::Bool(truth),
            DeValue::Array(items) => Data::List(items.into_iter().map(|item| self.item(item)).collect()),
            DeValue::Table(table) => Data::Table(Named(self.table(table))),
            DeValue::Integer(number) => match i64::from_str_radix(number.as_str(), number.radix()) {
                Ok(number) => Data::Number(number),
                Err(_) => self.refuse(span, "this number is too large", "any number of up to 18 digits will do"),
            },
            DeValue::Float(_) => self.refuse(
                span,
                "only whole numbers are allowed",
                "for a fraction, multiply and then divide in the rule, as in `x * 3 / 2`",
            ),
            DeValue::Datetime(_) => self.refuse(span, "this is a date or a time", "if it is text, put it in quotes"),
        };
        At { value, span }
    }

    /// Reports a value, and stands 1 in for it so that checking can go on.
    fn refuse(&mut self, span: Span, message: &str, help: &str) -> Data {
        self.problems.push(Problem::error(span, message).help(help));
        Data::Number(1)
    }
}
