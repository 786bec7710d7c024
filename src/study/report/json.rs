//! The figures for scripts. An estimate has a `ci` beside it, and an exact value may have a fraction.

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::{Findings, Origin, Report, Sample};
use crate::JSON_FORMAT;
use crate::study::simulate::{Bin, Compared, Figure, Landings, Row, Section};

/// The keys of a value, its interval and its fraction.
type Keys = [&'static str; 3];
const WINS: Keys = ["win_rate", "ci", "win_fraction"];
const PAYOFF: Keys = ["payoff", "payoff_ci", "payoff_fraction"];
const MEAN: Keys = ["mean", "ci", "mean_fraction"];

#[derive(Serialize)]
struct Whole<'r> {
    format: u32,
    #[serde(flatten)]
    sample: Option<Sample>,
    #[serde(flatten)]
    first: VariantJson<'r>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sweeps: Vec<Json>,
    #[serde(flatten)]
    several: Option<Several<'r>>,
}

#[derive(Serialize)]
struct Several<'r> {
    variants: Vec<VariantJson<'r>>,
    comparison: ComparisonJson<'r>,
}

#[derive(Serialize)]
struct ComparisonJson<'r> {
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<usize>,
    #[serde(serialize_with = "differences")]
    differences: &'r Report<'r>,
}

pub fn json<'r>(report: &'r Report<'_>) -> impl Serialize + 'r {
    let figures = |(origin, findings)| VariantJson { origin, findings, is_exact: report.is_exact() };
    let several = || Several {
        variants: report.variants().map(figures).collect(),
        comparison: ComparisonJson { tests: report.sample.map(|_| report.comparison.tests), differences: report },
    };
    Whole {
        format: JSON_FORMAT,
        sample: report.sample,
        first: figures((&report.origins[0], report.findings[0])),
        sweeps: report
            .sweeps
            .iter()
            .map(|sweep| json!({ "parameter": sweep.parameter, "values": sweep.values }))
            .collect(),
        several: (report.compares() || !report.sweeps.is_empty()).then(several),
    }
}

fn differences<S: Serializer>(report: &&Report<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    let difference = |index: usize, row: &Compared| {
        let (base, cell) = (row.cells[0]?, row.cells[index]?);
        let mut object = json!({
            "variant": report.origins[index].label,
            "section": row.section.names().0,
            "name": row.key,
            "base": base.figure.value(),
            "value": cell.figure.value(),
            "change": cell.change?,
        });
        if report.is_exact() {
            object["differs"] = json!(cell.differs());
        } else {
            object["change_ci"] = json!(cell.change_interval);
            object["beyond_noise"] = json!(cell.is_beyond_noise);
        }
        Some(object)
    };
    let rows = &report.comparison.rows;
    serializer.collect_seq(
        (1..report.origins.len()).flat_map(|index| rows.iter().filter_map(move |row| difference(index, row))),
    )
}

/// Of one variant.
struct VariantJson<'r> {
    origin: &'r Origin,
    findings: &'r dyn Findings,
    is_exact: bool,
}

/// They can be a million, so each is made only while it is written.
struct Squares<'r>(&'r dyn Findings);

impl Serialize for Squares<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Entry<'a> {
            square: i64,
            landings: Json,
            #[serde(skip_serializing_if = "Option::is_none")]
            name: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            tile: Option<&'a str>,
        }
        serializer.collect_seq(self.0.landings_by_square().map(|Landings { square, amount, .. }| Entry {
            square: square.number,
            landings: amount,
            name: square.names.map(|(name, _)| name),
            tile: square.tile.map(|tile| tile.name.as_str()),
        }))
    }
}

impl Serialize for VariantJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let (findings, cast) = (self.findings, self.findings.cast());
        let [seats, payoffs] = [Section::Seats, Section::SeatPayoffs].map(|of| findings.rows(of));
        let head = json!({
            "variant": self.origin.label,
            "summary": findings.headline(),
            "played_by": cast.sentence,
            "at_random": cast.at_random,
        });
        let (sections, mut rest) = (findings.sections(), findings.json_of_run(self.origin));
        sections.iter().for_each(|section| self.add_section(&mut rest, *section));
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in [head, rest].iter().filter_map(Json::as_object).flatten() {
            map.serialize_entry(key, value)?;
        }
        let seat = |index: usize| {
            let mut seat = json!({ "seat": index + 1 });
            self.add_wins(&mut seat, &seats[index]);
            self.add(&mut seat, PAYOFF, &payoffs[index]);
            seat
        };
        map.serialize_entry("seats", &(0..seats.len()).map(seat).collect::<Json>())?;
        if sections.contains(&Section::Squares) {
            map.serialize_entry("squares", &Squares(findings))?;
        }
        map.end()
    }
}

impl VariantJson<'_> {
    fn add_section(&self, all: &mut Json, section: Section) {
        let (name, rows) = (section.names().0, || self.findings.rows(section));
        match section {
            Section::Agents | Section::Camps | Section::Roles => {
                all[name] = json!({});
                rows().iter().for_each(|row| self.add_wins(&mut all[name][&row.key], row));
            }
            Section::AgentPayoffs => rows().iter().for_each(|row| self.add(&mut all["agents"][&row.key], PAYOFF, row)),
            Section::Games => rows().iter().for_each(|row| self.add_games(all, row)),
            Section::Faults => {
                all[name] = rows().iter().map(|row| json!({ "cause": row.key, "rate": row.value() })).collect()
            }
            Section::Turns | Section::Rounds => {
                rows().iter().for_each(|row| self.add_mean(&mut all[name], row, "games"))
            }
            Section::Measures => {
                if all[name].is_null() {
                    all[name] = json!({});
                }
                for row in rows() {
                    self.add_mean(&mut all[name][&row.key], &row, "count");
                }
            }
            Section::Endings if self.is_exact => {
                all["ending_rates"] = rows().iter().map(|row| (&row.key, amount(row.figure))).collect();
                for row in rows().iter().filter(|row| row.fraction.is_some()) {
                    all["ending_fractions"][&row.key] = json!(row.fraction);
                }
            }
            Section::Endings | Section::Rules | Section::Choices => {
                all[name] = rows().iter().map(|row| (&row.key, amount(row.figure))).collect();
            }
            // These are written as lists, or within something else.
            Section::Seats
            | Section::SeatPayoffs
            | Section::Squares
            | Section::Groups
            | Section::FirstChoice
            | Section::League => {}
        }
    }

    fn add(&self, object: &mut Json, [value, interval, fraction]: Keys, row: &Row) {
        object[value] = json!(row.figure.map(Figure::value));
        if !self.is_exact {
            object[interval] = json!(row.figure.and_then(Figure::interval));
        } else if row.fraction.is_some() {
            object[fraction] = json!(row.fraction);
        }
    }

    fn add_wins(&self, object: &mut Json, row: &Row) {
        self.add(object, WINS, row);
        if let Some(Figure::Rate(rate)) = row.figure {
            (object["wins"], object["of"]) = (json!(rate.count), json!(rate.of));
        }
    }

    fn add_games(&self, all: &mut Json, row: &Row) {
        if let Some(count) = row.figure.and_then(Figure::count) {
            all[&row.key] = json!(count);
        }
        match row.key.as_str() {
            "draws" => self.add(all, ["draw_rate", "draw_ci", "draw_fraction"], row),
            "losses" => self.add(all, ["loss_rate", "loss_ci", "loss_fraction"], row),
            "endless" => self.add(all, ["endless", "endless_ci", "endless_fraction"], row),
            "faults" => all["fault_rate"] = json!(row.value()),
            _ => {}
        }
    }

    /// `counted` is what a histogram of games played has so many of.
    fn add_mean(&self, object: &mut Json, row: &Row, counted: &str) {
        self.add(object, MEAN, row);
        row.facts.iter().for_each(|(key, fact)| object[*key] = fact.clone());
        if let Some(bins) = &row.histogram {
            let key = if self.is_exact { "rate" } else { counted };
            let bin = |bin: &Bin| json!({ "from": bin.from, "to": bin.to, key: amount(Some(bin.share)) });
            object["histogram"] = bins.iter().map(bin).collect();
        }
        if let Some(groups) = &row.groups {
            object["groups"] = vec![Json::Null; groups.len()].into();
            (0..groups.len()).for_each(|index| self.add_mean(&mut object["groups"][index], &groups[index], counted));
        }
    }
}

/// What was counted in the games played, or else the exact value.
fn amount(figure: Option<Figure>) -> Json {
    figure.and_then(Figure::count).map_or(json!(figure.map(Figure::value)), Json::from)
}
