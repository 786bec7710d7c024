//! The text of `explain`.

use std::fmt::{self, Write};

use super::formats::Part;
use super::{Board, Entry, Explanation, Member};
use crate::author::changes::Change;
use crate::lang::rulefile::Data;

/// The most squares that are listed for one tile.
const SQUARES_SHOWN: usize = 64;

pub fn text(explanation: &Explanation) -> Result<String, fmt::Error> {
    let mut out = String::new();
    for line in explanation.title.iter().chain(&explanation.about) {
        writeln!(out, "{line}")?;
    }
    if !explanation.files.is_empty() {
        writeln!(out, "From {}", explanation.files.join(", "))?;
    }
    if !explanation.params.is_empty() {
        writeln!(out, "\nParameters")?;
    }
    for param in &explanation.params {
        writeln!(out, "  {} = {}  ({})", param.name, param.value, param.from)?;
        for about in param.about.as_deref().into_iter().chain(param.from_input.then_some("an input gives its own")) {
            writeln!(out, "      {about}")?;
        }
    }
    if let Some(board) = &explanation.board {
        write_board(&mut out, board)?;
    }
    for (heading, members) in [("Camps", &explanation.camps), ("Roles", &explanation.roles)] {
        if !members.is_empty() {
            writeln!(out, "\n{heading}")?;
            members.iter().try_for_each(|member| write_member(&mut out, member))?;
        }
    }
    write_section(&mut out, "Dice, state and functions", &explanation.declarations)?;
    write_section(&mut out, "Phases, in order", &explanation.phases)?;
    write_section(&mut out, "Choices and decisions", &explanation.choices)?;
    write_section(&mut out, "Strategies", &explanation.strategies)?;
    for event in &explanation.events {
        let order = if event.choose { "only the first that applies" } else { "in firing order" };
        let heading = format!("On {}({})", event.name, event.values.join(", "));
        write_section(&mut out, &format!("{heading}, {order}"), &event.rules)?;
        if event.rules.is_empty() {
            writeln!(out, "\n{heading} there is no rule")?;
        }
    }
    write_section(&mut out, "Endings, in the order in which they are tested", &explanation.endings)?;
    write_section(&mut out, "Measures", &explanation.measures)?;
    if let Some(input) = &explanation.input {
        let layout = if input.layout == "free" {
            "any white space parts the values"
        } else {
            "each part starts a line, unless it says otherwise"
        };
        writeln!(out, "\nInput: {layout}")?;
        write_parts(&mut out, "  ", &input.fields)?;
    }
    if let Some(output) = &explanation.output {
        writeln!(out, "\nOutput, for each game")?;
        write_parts(&mut out, "  ", &output.lines)?;
        output
            .between_games
            .iter()
            .try_for_each(|line| writeln!(out, "  The line `{line}` stands between two games."))?;
    }
    Ok(out)
}

fn write_parts(out: &mut String, margin: &str, parts: &[Part]) -> fmt::Result {
    for Part { entry, text, fields } in parts {
        writeln!(out, "{margin}{}  ({})\n{margin}    {text}", entry.name, entry.from)?;
        write_parts(out, &format!("{margin}    "), fields)?;
    }
    Ok(())
}

fn write_board(out: &mut String, board: &Board) -> fmt::Result {
    match board.squares {
        Some((first, last)) => writeln!(out, "\nBoard: a {} of squares {first} to {last}", board.shape)?,
        None => writeln!(out, "\nBoard: a {}, laid out by the input", board.shape)?,
    }
    board.tiles.iter().try_for_each(|tile| write_member(out, tile))?;
    board.maps.iter().try_for_each(|map| write_entry(out, map))
}

fn write_member(out: &mut String, member: &Member) -> fmt::Result {
    write!(out, "  {}", member.name)?;
    let spellings: Vec<&str> = member.codes.iter().chain(&member.title).map(String::as_str).collect();
    if !spellings.is_empty() {
        write!(out, " ({})", spellings.join(", "))?;
    }
    match member.detail.split_at_checked(SQUARES_SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => writeln!(out, ": {} and {} more", shown.join(" "), rest.len()),
        _ if member.detail.is_empty() => writeln!(out),
        _ => writeln!(out, ": {}", member.detail.join(" ")),
    }
}

fn write_section(out: &mut String, heading: &str, entries: &[Entry]) -> fmt::Result {
    if !entries.is_empty() {
        writeln!(out, "\n{heading}")?;
    }
    entries.iter().try_for_each(|entry| write_entry(out, entry))
}

fn write_entry(out: &mut String, entry: &Entry) -> fmt::Result {
    let owner = entry.owner.as_ref().map(|owner| format!("{owner}: ")).unwrap_or_default();
    let off = if entry.switched_off { ", switched off" } else { "" };
    writeln!(out, "  {owner}{}  ({}{off})", entry.name, entry.from)?;
    entry.keys.iter().try_for_each(|(key, value)| write_key(out, "      ", key, value))
}

fn write_key(out: &mut String, margin: &str, key: &str, value: &str) -> fmt::Result {
    let mut label = format!("{key:<4}");
    for line in value.trim().lines() {
        writeln!(out, "{margin}{label} {line}")?;
        label = " ".repeat(label.len());
    }
    Ok(())
}

pub fn changes(parents: &[String], changes: &[Change]) -> Result<String, fmt::Error> {
    let against = if parents.is_empty() { String::new() } else { format!(" to {}", parents.join(", ")) };
    let mut out = format!("{}{against}\n", if changes.is_empty() { "No changes" } else { "Changes" });
    for Change { name, old, new, from } in changes {
        match (old, new) {
            (Some(Data::Table(_)), Some(_)) => writeln!(out, "~ {name}  ({from})")?,
            (Some(old), Some(new)) => writeln!(out, "~ {name}: {old} -> {new}  ({from})")?,
            (None, Some(Data::Table(_))) => writeln!(out, "+ {name}  ({from})")?,
            (None, Some(new)) => writeln!(out, "+ {name} = {new}  ({from})")?,
            (_, None) => writeln!(out, "- {name}  (was {from})")?,
        }
        let Some(Data::Table(new)) = new else { continue };
        let old = if let Some(Data::Table(old)) = old { old.clone() } else { Default::default() };
        for (margin, keys, others) in [("    - ", &old, new), ("    + ", new, &old)] {
            for (key, value) in keys.iter().filter(|(key, value)| others.get(*key) != Some(value)) {
                write_key(&mut out, margin, key, &value.plain())?;
            }
        }
    }
    Ok(out)
}
