//! A measure's readings as figures, with names for its groups.

use super::Bin;
use super::readings::Readings;
use super::spread::Spread;
use super::statistics::{Figure, Mean, Rate};
use super::sums::GameSums;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{Measure, NONE, Type, Value};
use crate::vm::runtime::{Machine, as_json};

pub struct Measured<'a> {
    pub measure: &'a Measure,
    pub whole: Summary,
    pub groups: Vec<(String, Summary)>,
    /// Of a search: games by number, each with its value.
    pub best: Vec<(u64, Value)>,
    pub failures: u64,
    pub first_failure: Option<(u64, Diagnostic)>,
}

pub struct Summary {
    /// Of values.
    pub count: u64,
    /// These two are `None` without a value.
    pub figure: Option<Figure>,
    pub deviation: Option<f64>,
    pub spread: Spread,
}

impl<'a> Measured<'a> {
    /// `m` is any machine of the game, for its texts.
    pub(super) fn new(measure: &'a Measure, readings: Readings, m: &Machine) -> Self {
        let mut spread = readings.ungrouped;
        readings.groups.iter().for_each(|group| spread.merge(&group.spread));
        let groups = readings.groups.into_iter().filter_map(|group| {
            let name = group_name(m, group.key, &measure.by.as_ref()?.of);
            Some((name, Summary::new(measure, &group.sums(), group.spread)))
        });
        Self {
            measure,
            whole: Summary::new(measure, &readings.sums, spread),
            groups: groups.collect(),
            best: readings.best.into_iter().map(|(value, game)| (game, value.0)).collect(),
            failures: readings.failures,
            first_failure: readings.first_failure,
        }
    }

    /// The values that are in no group, because there would be too many.
    pub fn ungrouped(&self) -> u64 {
        let grouped: u64 = self.groups.iter().map(|(_, group)| group.count).sum();
        if self.measure.by.is_some() { self.whole.count - grouped } else { 0 }
    }
}

impl Summary {
    pub fn histogram(&self, most: u64) -> Vec<Bin> {
        let bands = self.spread.histogram(most).into_iter();
        bands.map(|band| Bin { from: band.from, to: band.to, share: Figure::share(band.count, self.count) }).collect()
    }

    fn new(measure: &Measure, sums: &GameSums, spread: Spread) -> Self {
        let (count, deviation) = (sums.all.count, sums.all.deviation(&spread.squares));
        let figure = match measure.is_rate {
            true => Figure::Rate(Rate::over_games(sums, count)),
            false => Figure::Mean(Mean::over_games(sums, deviation)),
        };
        Self { count, figure: (count > 0).then_some(figure), deviation: (count > 0).then_some(deviation), spread }
    }
}

pub fn group_name(m: &Machine, key: Value, of: &Type) -> String {
    match of {
        Type::Player if key == NONE => "nobody".to_owned(),
        Type::Square if key == NONE => "nowhere".to_owned(),
        Type::Enum(_) if key == NONE => "none".to_owned(),
        Type::Square if let Some(name) = m.square_name(key) => name,
        _ => match as_json(m, key, of) {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        },
    }
}
