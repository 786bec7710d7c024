//! What `tune` found: for a terminal, for a script, and as a variant.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value as Json, json};
use unicode_width::UnicodeWidthStr;

use super::Report;
use super::numbers::{amount, counted, figure, listed, range, short_percent, signed};
use crate::JSON_FORMAT;
use crate::lang::diagnostics::printable;
use crate::lang::ir::Value;
use crate::lang::rulefile::{Data, RuleSet, Setting};
use crate::study::simulate::{Balance, Figure, Rate};
use crate::study::tune::{Goal, MetricValue};

/// The most figures of one goal that the terminal shows.
const FIGURES: usize = 16;

pub struct Tuning<'a> {
    pub goals: &'a [Goal],
    pub seed: u64,
    /// Of the check.
    pub fresh_seed: u64,
    pub trials: u64,
    /// Of the search alone.
    pub games: u64,
    pub is_interrupted: bool,
    pub start: Checked<'a>,
    pub best: Checked<'a>,
}

/// Some values, played on the fresh seeds.
pub struct Checked<'a> {
    pub values: IndexMap<&'a str, Value>,
    pub report: Report<'a>,
    pub balance: &'a Balance<'a>,
    /// By goal.
    pub standings: Vec<Vec<MetricValue>>,
}

impl Tuning<'_> {
    fn missed(&self) -> Vec<String> {
        let goals = self.goals.iter().zip(&self.best.standings);
        goals.filter(|(_, all)| !all.iter().all(MetricValue::is_met)).map(|(goal, _)| goal.text.clone()).collect()
    }

    fn verdict(&self) -> String {
        let values: Vec<String> = self.best.values.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let (values, missed) = (values.join(" "), self.missed());
        let has_targets = self.best.standings.iter().flatten().any(|standing| standing.target.is_some());
        let verdict = match (missed.len(), self.goals.len()) {
            (0, _) if !has_targets => format!("The best found is {values}"),
            (0, 1) => format!("The goal was reached with {values}"),
            (0, _) => format!("The goals were reached with {values}"),
            (1, _) => format!("The goal {} was not reached; the best found is {values}", missed[0]),
            _ => format!("The goals {} were not reached; the best found is {values}", listed(&missed, 0)),
        };
        match self.best.balance.unfinished {
            Rate { count: 0, .. } => verdict,
            unfinished => format!("{verdict}, but {} of games are unfinished", short_percent(unfinished.value())),
        }
    }

    pub fn text(&self) -> String {
        let mut rows = vec![["", "start", "best", "95% interval", "goal"].map(str::to_owned)];
        for ((name, best), start) in self.best.values.iter().zip(self.start.values.values()) {
            rows.push([(*name).to_owned(), start.to_string(), best.to_string(), String::new(), String::new()]);
        }
        for (best, start) in self.best.standings.iter().zip(&self.start.standings) {
            rows.extend(best.iter().take(FIGURES).enumerate().map(|(index, best)| row(best, start.get(index))));
        }
        let widths: [usize; 5] =
            std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
        let mut lines = vec![self.verdict()];
        let standings = || self.best.standings.iter().flatten().filter(|standing| standing.target.is_some());
        if self.missed().is_empty() && !standings().all(MetricValue::is_sure) {
            lines.push("An interval reaches beyond its goal; a larger --budget narrows it.".to_owned());
        } else if !self.missed().is_empty() && standings().all(MetricValue::is_possible) {
            lines.push("The miss is within noise; a larger --budget narrows the intervals.".to_owned());
        }
        lines.push(self.best.report.who_played());
        lines.push(String::new());
        for row in &rows {
            let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
                let padding = " ".repeat(width - cell.width());
                if matches!(column, 0 | 4) { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
            });
            lines.push(Vec::from_iter(cells).join("   ").trim_end().to_owned());
        }
        let ended = if self.is_interrupted { ", and was interrupted" } else { "" };
        let fresh = counted(self.best.balance.games, "fresh game");
        lines.push(format!("\nThe figures are from {fresh} of each, with seed {}.", self.fresh_seed));
        lines.push(format!(
            "The search took {} in {}{ended}.",
            counted(self.games, "game"),
            counted(self.trials, "trial")
        ));
        printable(&(lines.join("\n") + "\n"))
    }

    pub fn json(&self) -> impl Serialize {
        let goal = |(goal, standings): (&Goal, &Vec<MetricValue>)| {
            let figures: Json = standings.iter().map(standing_as_json).collect();
            json!({ "goal": goal.text, "reached": standings.iter().all(MetricValue::is_met), "figures": figures })
        };
        json!({
            "format": JSON_FORMAT,
            "seed": self.seed,
            "summary": self.verdict(),
            "played_by": self.best.report.who_played(),
            "reached": self.missed().is_empty(),
            "best": self.best.values,
            "start": self.start.values,
            "goals": self.goals.iter().zip(&self.best.standings).map(goal).collect::<Json>(),
            "trials": self.trials,
            "games": self.games,
            "interrupted": self.is_interrupted,
            "check": super::json(&self.best.report),
            "start_check": super::json(&self.start.report),
        })
    }

    pub fn variant(&self, extends: &str, set: &RuleSet) -> String {
        let (verdict, tables) = (printable(&self.verdict()).replace('\n', " "), settings_as_tables(set));
        format!("# From `houserules tune`. {verdict}.\nextends = {}\n{tables}", toml::Value::from(extends))
    }
}

/// What a variant must say to have the same values. The settings give whole parameters, and the last of a name counts.
pub fn settings_as_tables(set: &RuleSet) -> String {
    let mut tables: IndexMap<String, IndexMap<&str, &Data>> = IndexMap::new();
    for Setting { name, value } in &set.settings {
        if let Some(field) = set.member_field(name) {
            let keys = Vec::from_iter(field.keys.iter().map(toml_writer::ToTomlKey::to_toml_key));
            let fields = tables.entry(keys.join(".")).or_default();
            if let Some(copies) = field.bare_copies {
                fields.entry("copies").or_insert(copies);
            }
            fields.insert(field.path[2], value);
            continue;
        }
        let (table, name) = match name.split_once('.') {
            Some((strategy, name)) => (format!("strategies.{strategy}.params"), name),
            None => ("params".to_owned(), name.as_str()),
        };
        tables.entry(table).or_default().insert(name, value);
    }
    let mut text = String::new();
    for (table, values) in tables {
        text += &format!("\n[{table}]\n");
        for (name, value) in values {
            // A bare record would be read as the long form of a parameter.
            let key = if value.as_table().is_some() && table.ends_with("params") { ".value" } else { "" };
            text += &format!("{}{key} = {value}\n", toml_writer::ToTomlKey::to_toml_key(name));
        }
    }
    text
}

fn row(best: &MetricValue, start: Option<&MetricValue>) -> [String; 5] {
    let shown = |standing: Option<&MetricValue>| standing.and_then(|one| one.figure).map_or("-".to_owned(), figure);
    let goal = best.target.map(|(wanted, tolerance)| match best.figure {
        Some(Figure::Rate(_)) => format!("{} ± {:.1}", short_percent(wanted), 100.0 * tolerance),
        _ => format!("{} ± {}", signed(wanted), amount(tolerance)),
    });
    let goal = goal.unwrap_or_default() + if best.is_met() { "" } else { " (missed)" };
    [best.name.clone(), shown(start), shown(Some(best)), best.figure.map(range).unwrap_or_default(), goal]
}

fn standing_as_json(standing: &MetricValue) -> Json {
    let (target, tolerance) = standing.target.unzip();
    let (value, ci) = (standing.figure.map(Figure::value), standing.figure.and_then(Figure::interval));
    json!({ "name": standing.name, "value": value, "ci": ci, "target": target, "tolerance": tolerance })
}
