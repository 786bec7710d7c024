//! From the cells of a spreadsheet to a table for each card.

use super::cells::{self, Cell};
use super::table;
use crate::lang::diagnostics::{Problem, Span, shorten};
use crate::lang::ir::column_name;
use crate::lang::rulefile::tree::Table;
use crate::lang::rulefile::{At, Data, Named};
use crate::limits;

/// More mistakes than this only bury the first.
const MOST_MISTAKES: usize = 20;

/// A spreadsheet rounds so large a number when it writes it with an exponent.
const ROUNDED_FROM: f64 = 1e11;

/// A row that holds something, with its number.
type Row<'c> = (usize, &'c [Cell]);

struct Column {
    /// From 0.
    index: usize,
    name: At<String>,
    holds: Content,
}

enum Content {
    Numbers,
    /// Numbers, or expressions that give them.
    Copies,
    Truths,
    Text,
    /// The members of the enumeration that is called as the column is.
    Members(Vec<String>),
}

/// As a rule writes it: "King's Court" is `kings_court`.
fn as_name(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c == '-').filter(|word| !word.is_empty());
    Vec::from_iter(words).join("_").replace(['\'', '’'], "").to_lowercase()
}

/// `3.0`, `3,00` and `3E+00` are 3, but `3.000` may be three thousand.
fn number(text: &str) -> Option<i64> {
    if text.contains(['e', 'E']) {
        let value: f64 = text.replace(',', ".").replace('−', "-").parse().ok()?;
        return (value.fract() == 0.0 && value.abs() < ROUNDED_FROM).then_some(value as i64);
    }
    let whole = match text.split_once(['.', ',']) {
        Some((whole, "0" | "00")) => whole,
        _ => text,
    };
    whole.replace('−', "-").parse().ok()
}

/// Whole or not.
fn is_numeric(text: &str) -> bool {
    number(&text.replace(['.', ','], "")).is_some() || text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// A number, perhaps with a unit or a sign beside it: `3 kg`, `$3`, `3*` or `1 000`.
fn is_amount(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    text.contains(|c: char| c.is_ascii_digit()) && words.count() <= 2
}

fn truth(text: &str) -> Option<bool> {
    text.to_lowercase().parse().ok()
}

fn is_header(row: &[Cell]) -> bool {
    row.iter().any(|cell| cell.text.eq_ignore_ascii_case("name"))
}

fn filled(row: &[Cell]) -> usize {
    row.iter().filter(|cell| !cell.text.is_empty()).count()
}

/// A line of dashes, or the fence around pasted text, is no card either.
fn is_blank(row: &[Cell]) -> bool {
    row.iter()
        .all(|cell| cell.text.is_empty() || (cell.text.len() >= 3 && cell.text.chars().all(|c| "-=_`".contains(c))))
}

fn mistake(row: usize, column: usize, cell: &Cell, what: &str) -> Problem {
    Problem::error(cell.span, format!("row {row}, column {}: {what}", column_name(column as i64 + 1).to_uppercase()))
}

/// The rows, and which is the header. The separator is the one that gives the header the most columns.
fn split(text: &str, base: usize) -> Option<(Vec<Vec<Cell>>, usize)> {
    let with_header = |separator: char| {
        let rows = cells::rows(text, base, separator);
        let is_wide = |row: &Vec<Cell>| is_header(row) && filled(row) > 1;
        let header = rows.iter().position(is_wide).or_else(|| rows.iter().position(|row| is_header(row)))?;
        Some((rows, header))
    };
    ['\t', ';', ',']
        .into_iter()
        .filter_map(with_header)
        .max_by_key(|(rows, header)| (filled(&rows[*header]), rows[*header].len()))
}

/// The text's first byte is at `base`.
pub fn read(
    text: &str,
    base: usize,
    enums: &Named<At<Data>>,
    warnings: &mut Vec<Problem>,
) -> Result<Table, Vec<Problem>> {
    let Some((all, header)) = split(text, base) else {
        let first_line = Span::from(base..base + text.find('\n').unwrap_or(text.len()));
        let problem = Problem::error(first_line, "this spreadsheet has no column called `name`");
        return Err(vec![
            problem.help("start it with a row such as `name,copies,cost`, with commas, semicolons or tabs"),
        ]);
    };
    let numbered = (1..).zip(all.iter().map(Vec::as_slice));
    let rows: Vec<Row<'_>> = numbered.skip(header + 1).filter(|(_, row)| !is_blank(row)).collect();
    if let Some((number, row)) = rows.get(limits::KINDS) {
        let what = format!("there are more than {} kinds of card, which is the limit", limits::KINDS);
        return Err(vec![mistake(*number, 0, &row[0], &what)]);
    }
    let columns = columns((header + 1, &all[header]), &rows, enums).map_err(|problem| vec![problem])?;

    let (mut cards, mut mistakes) = (Table::default(), Vec::new());
    for row in &rows {
        match card(*row, &columns, &cards) {
            Ok((name, fields)) => drop(cards.insert(name.clone(), table(fields, name.span))),
            Err(problem) => mistakes.push(problem),
        }
    }
    if let Some((name, _)) =
        cards.last().filter(|(name, _)| ["total", "totals", "sum", "grand_total"].contains(&name.as_str()))
    {
        let problem = Problem::error(name.span, "this last row looks like totals, and not like a card");
        mistakes.push(problem.help("take it out or, if it is a card, move it up"));
    }
    mistakes.truncate(MOST_MISTAKES);
    if !mistakes.is_empty() {
        return Err(mistakes);
    }
    // A column that is blank throughout is a field all the same.
    for column in columns.iter().filter(|column| matches!(column.holds, Content::Numbers)) {
        if cards.values().all(|card| card.get(&column.name).is_none())
            && let Some((_, At { value: Data::Table(first), .. })) = cards.first_mut()
        {
            first.0.insert(column.name.clone(), At { value: Data::Number(0), span: column.name.span });
            let message = format!("this column is empty, so each card's `{}` is the number 0", column.name);
            warnings.push(Problem::warning(column.name.span, message).help("fill in a cell, or take the column out"));
        }
    }
    Ok(cards)
}

fn columns((number, header): Row<'_>, rows: &[Row<'_>], enums: &Named<At<Data>>) -> Result<Vec<Column>, Problem> {
    let mut columns: Vec<Column> = Vec::new();
    for (index, cell) in header.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
        let name = At { value: as_name(&cell.text), span: cell.span };
        if columns.len() >= limits::TABLE_ENTRIES {
            let what = format!("there are more than {} columns, which is the limit", limits::TABLE_ENTRIES);
            return Err(mistake(number, index, cell, &what));
        } else if let Some(other) = columns.iter().find(|other| other.name == name) {
            let problem = mistake(number, index, cell, &format!("there are two columns called `{name}`"));
            return Err(problem.related(other.name.span, "the other one"));
        }
        let cells = rows.iter().filter_map(|(_, row)| row.get(index)).map(|cell| cell.text.as_str());
        let holds = content(&name, &Vec::from_iter(cells.filter(|text| !text.is_empty())), enums);
        columns.push(Column { index, name, holds });
    }
    Ok(columns)
}

/// What at least half of the cells hold, so that a slip in one of them is shown there.
fn content(name: &str, cells: &[&str], enums: &Named<At<Data>>) -> Content {
    let mostly = |test: fn(&str) -> bool| 2 * cells.iter().filter(|text| test(text)).count() >= cells.len();
    // Without any plain number, cells such as "2 coins" are words.
    let has_numbers = cells.iter().any(|text| is_numeric(text));
    match (name, enums.get(name)) {
        ("name" | "title" | "code", _) => Content::Text,
        ("copies", _) => Content::Copies,
        (_, Some(At { value: Data::Table(members), .. })) => {
            Content::Members(members.keys().map(|name| name.value.clone()).collect())
        }
        (_, Some(members)) => Content::Members(members.items().iter().map(|name| name.plain()).collect()),
        _ if mostly(is_numeric) || (has_numbers && mostly(is_amount)) => Content::Numbers,
        _ if mostly(|text| truth(text).is_some()) => Content::Truths,
        _ => Content::Text,
    }
}

fn card((number, row): Row<'_>, columns: &[Column], earlier: &Table) -> Result<(At<String>, Table), Problem> {
    let (mut fields, mut named) = (Table::default(), None);
    for (index, cell) in row.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
        let wrong = |what: &str| mistake(number, index, cell, what);
        if cell.has_stray_quote {
            let help = "put the whole cell in quotes, and write each quote inside it twice";
            return Err(wrong("this cell opens with a quote, and doesn't close with it").help(help));
        } else if let Some(c) = cell.text.chars().find(|c| c.is_control() && *c != '\n' && *c != '\t') {
            return Err(wrong(&format!("this cell holds the control character U+{:04X}", u32::from(c))));
        }
        let Ok(found) = columns.binary_search_by_key(&index, |column| column.index) else {
            let help = "give the column a name in the header, or put quotes around a cell that holds the separator";
            return Err(wrong("this cell is in a column without a name").help(help));
        };
        let column = &columns[found];
        if column.name.as_str() == "name" {
            named = Some((index, cell));
        } else {
            fields.insert(column.name.clone(), At { value: value(column, &cell.text, wrong)?, span: cell.span });
        }
    }
    let Some((index, cell)) = named else {
        let index = columns.iter().find(|column| column.name.as_str() == "name").map_or(0, |column| column.index);
        return Err(mistake(number, index, row.get(index).unwrap_or(&row[0]), "this card has no name"));
    };
    let name = At { value: as_name(&cell.text), span: cell.span };
    if let Some((other, _)) = earlier.get_key_value(&name) {
        let problem = mistake(number, index, cell, &format!("there are two cards called `{name}`"));
        return Err(problem
            .related(other.span, "the other one")
            .help("a column `copies` says how often the pack has a card"));
    }
    if name.value != cell.text {
        let title = At { value: Data::Text(Vec::from_iter(cell.text.split_whitespace()).join(" ")), span: cell.span };
        fields.entry(At { value: "title".to_owned(), span: cell.span }).or_insert(title);
    }
    Ok((name, fields))
}

fn value(column: &Column, text: &str, wrong: impl Fn(&str) -> Problem) -> Result<Data, Problem> {
    let must_be = |what: &str| wrong(&format!("`{}` must be {what}, but this is `{}`", column.name, shorten(text)));
    match &column.holds {
        Content::Text => Ok(Data::Text(text.to_owned())),
        Content::Copies => Ok(number(text).map_or_else(|| Data::Text(text.to_owned()), Data::Number)),
        Content::Numbers => number(text).map(Data::Number).ok_or_else(|| {
            let help = format!(
                "write only digits, or leave the cell empty for 0; if the cells are names, list them as `enums.{}`",
                column.name
            );
            must_be("a whole number").help(help)
        }),
        Content::Truths => truth(text).map(Data::Bool).ok_or_else(|| must_be("`true` or `false`")),
        Content::Members(members) => {
            let exact = members.iter().find(|member| *member == text);
            let found = exact.or_else(|| members.iter().find(|member| as_name(member) == as_name(text)));
            let unknown = || must_be(&format!("a member of `enums.{}`", column.name)).suggest(text, members);
            found.map(|member| Data::Text(member.clone())).ok_or_else(unknown)
        }
    }
}
