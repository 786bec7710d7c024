//! Puts variants side by side, and tests each against the first.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::statistics::{Figure, Paired, noise_limit};
use super::{Scope, Section, Table};

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub figure: Figure,
    /// From the first variant, if that has the figure too.
    pub change: Option<f64>,
    pub change_interval: Option<[f64; 2]>,
    /// The change in standard errors, if it is tested.
    pub distance: Option<f64>,
    /// Exact figures differ if they are further apart than their errors.
    pub is_beyond_noise: Option<bool>,
}

impl Cell {
    fn alone(figure: Figure) -> Self {
        Self { figure, change: None, change_interval: None, distance: None, is_beyond_noise: None }
    }

    fn beside(base: Figure, figure: Figure, paired: Option<Paired>) -> Self {
        let change = figure.value() - base.value();
        Self {
            figure,
            change: Some(change),
            change_interval: base.interval_of_change(figure, paired),
            distance: base.distance(figure, paired),
            is_beyond_noise: match (base, figure) {
                (Figure::Exact { error, .. }, Figure::Exact { error: other, .. }) => Some(change.abs() > error + other),
                _ => None,
            },
        }
    }

    pub fn differs(&self) -> bool {
        self.is_beyond_noise == Some(true)
    }

    /// Whether the interval of its change leaves out 0.
    pub fn may_differ(&self) -> bool {
        self.change_interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0)
    }
}

/// One figure of all variants.
#[derive(Clone, Debug)]
pub struct Compared {
    pub section: Section,
    pub key: String,
    pub label: String,
    /// Whether it tells a person something, in some variant.
    pub is_telling: bool,
    /// By variant. `None` where it has no such figure.
    pub cells: Vec<Option<Cell>>,
}

impl Compared {
    pub fn is_always(&self, value: f64) -> bool {
        self.cells.iter().flatten().all(|cell| cell.figure.value() == value)
    }

    fn tests(&self) -> usize {
        self.cells.iter().flatten().filter(|cell| cell.distance.is_some()).count()
    }
}

pub struct Comparison {
    pub rows: Vec<Compared>,
    pub tests: usize,
    /// Whose wins say most: the agents', the camps' or the seats'.
    pub winners: Section,
}

impl Comparison {
    pub fn of(tables: &[impl Table]) -> Self {
        let mut rows: IndexMap<(Section, String), Compared> = IndexMap::new();
        for &section in tables.first().map(Table::compared).unwrap_or_default() {
            for (index, table) in tables.iter().enumerate() {
                for own in table.rows(section).into_iter().filter(|own| own.scope >= Scope::Scripts) {
                    let Some(figure) = own.figure else { continue };
                    let row = rows.entry((section, own.key.clone())).or_insert_with(|| Compared {
                        section,
                        key: own.key.clone(),
                        label: own.label.clone(),
                        is_telling: false,
                        cells: vec![None; tables.len()],
                    });
                    row.is_telling |= own.scope == Scope::People;
                    row.cells[index] = Some(match row.cells[0] {
                        Some(base) if index > 0 => Cell::beside(base.figure, figure, table.paired(&own, base.figure)),
                        _ => Cell::alone(figure),
                    });
                }
            }
        }
        let rows: Vec<Compared> = rows.into_values().collect();
        let with_wins = |section| rows.iter().filter(|row| row.section == section && !row.is_always(0.0)).count();
        let winners = match (with_wins(Section::Agents), with_wins(Section::Camps)) {
            (2.., _) => Section::Agents,
            (_, 1..) => Section::Camps,
            _ => Section::Seats,
        };
        let mut comparison = Self { tests: rows.iter().map(Compared::tests).sum(), rows, winners };
        comparison.mark_differences();
        comparison
    }

    /// Each family is corrected for its own tests. Who wins has an allowance of false alarms to itself, and the other
    /// families share a second one.
    fn mark_differences(&mut self) {
        let mut tests: HashMap<Section, usize> = HashMap::new();
        for row in self.rows.iter().filter(|row| row.tests() > 0 && !row.is_always(0.0) && !row.is_always(1.0)) {
            *tests.entry(family(row.section)).or_default() += row.tests();
        }
        let others = tests.keys().filter(|family| **family != self.winners).count();
        for row in &mut self.rows {
            let own = tests.get(&family(row.section)).copied().unwrap_or(1);
            let limit = noise_limit(if row.section == self.winners { own } else { own * others });
            for cell in row.cells.iter_mut().flatten() {
                if let Some(distance) = cell.distance {
                    cell.is_beyond_noise = Some(distance > limit && cell.may_differ());
                }
            }
        }
    }

    /// The figures in which a variant differs from the first beyond noise.
    pub fn differences(&self, variant: usize) -> impl Iterator<Item = &Compared> {
        self.rows.iter().filter(move |row| row.cells[variant].is_some_and(|cell| cell.differs()))
    }
}

/// The sections whose tests are corrected for together have the same.
fn family(section: Section) -> Section {
    if section == Section::Rounds { Section::Turns } else { section }
}
