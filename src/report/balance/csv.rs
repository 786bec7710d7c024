//! The figures for a spreadsheet: one figure of one variant on each line.

use serde::Serialize;

use super::Study;
use super::json::{BINS, section_name};
use crate::diagnostics::printable;
use crate::tools::simulate::{Balance, Figure, Measured, Rate};

#[derive(Default, Serialize)]
struct Record {
    variant: String,
    section: &'static str,
    name: String,
    count: Option<u64>,
    value: Option<f64>,
    ci_low: Option<f64>,
    ci_high: Option<f64>,
    change: Option<f64>,
    beyond_noise: Option<bool>,
}

impl Record {
    fn new(section: &'static str, name: impl ToString, count: Option<u64>, value: Option<f64>) -> Self {
        Self { section, name: name.to_string(), count, value, ..Self::default() }
    }
}

pub fn csv(study: &Study<'_>) -> Result<String, csv::Error> {
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    for (index, (origin, balance)) in study.variants().enumerate() {
        let run = [
            ("seed", study.seed),
            ("games_asked", study.games_asked),
            ("games", balance.games),
            ("interrupted", study.is_interrupted().into()),
        ];
        let run = run.into_iter().map(|(name, count)| Record::new("run", name, Some(count), None));
        let cast = super::cast(balance);
        let agents = cast.agents.iter().map(|(agent, seats)| Record::new("played_by", agent, Some(*seats), None));
        let at_random = cast.at_random.iter().map(|choice| Record::new("at_random", choice, Some(1), None));
        for record in run.chain(agents).chain(at_random).chain(compared(study, index)).chain(details(balance)) {
            writer.serialize(Record { variant: inert(&origin.label), name: inert(&record.name), ..record })?;
        }
    }
    writer.flush()?;
    drop(writer);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A spreadsheet takes a cell that starts like a formula for one, unless an apostrophe comes first.
pub fn inert(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn compared<'a>(study: &'a Study<'_>, variant: usize) -> impl Iterator<Item = Record> + 'a {
    study.comparison.rows.iter().filter_map(move |row| {
        let cell = row.cells[variant]?;
        let count = match cell.figure {
            Figure::Rate(rate) => Some(rate.count),
            Figure::PerGame { total, .. } => Some(total),
            Figure::Mean(_) => None,
        };
        let [ci_low, ci_high] = cell.figure.interval().map_or([None; 2], |ends| ends.map(Some));
        let record = Record::new(section_name(row.section), &row.key, count, Some(cell.figure.value()));
        Some(Record { ci_low, ci_high, change: cell.change, beyond_noise: cell.is_beyond_noise, ..record })
    })
}

/// The figures that are not compared.
fn details<'a>(balance: &'a Balance<'_>) -> impl Iterator<Item = Record> + 'a {
    let mut records = vec![Record::new("games", "fair_share", None, Some(balance.fair_share()))];
    let share =
        |section, name: String, count, of| Record::new(section, name, Some(count), Some(Rate::new(count, of).value()));
    for (section, histogram, lengths) in
        [("turns", "turns_histogram", &balance.turns), ("rounds", "rounds_histogram", &balance.rounds)]
    {
        let Some(mean) = lengths.mean() else { continue };
        for (name, length) in
            [("median", lengths.median()), ("min", lengths.quantile(0.0)), ("max", lengths.quantile(1.0))]
        {
            records.push(Record::new(section, name, None, length.map(|length| length as f64)));
        }
        records.push(Record::new(section, "sd", None, Some(mean.deviation)));
        // "1-5" would be read as a date.
        let bins = lengths.histogram(BINS).into_iter();
        records
            .extend(bins.map(|bin| share(histogram, format!("{} to {}", bin.from, bin.to), bin.games, mean.samples)));
    }
    let examples = [("shortest", balance.shortest), ("longest", balance.longest)];
    let examples = examples.into_iter().filter_map(|(name, example)| Some((name, example?.game)));
    let unfinished = balance.first_unfinished.iter().map(|(game, _)| ("unfinished", *game));
    records.extend(examples.chain(unfinished).map(|(name, game)| Record::new("replay", name, Some(game), None)));
    let of_agents = balance
        .agents
        .iter()
        .filter(|_| balance.has_agents())
        .map(|agent| ("agent_payoffs", agent.name.clone(), agent.payoff));
    let of_seats = (1_u32..).zip(&balance.payoffs).filter(|_| balance.game.payoff.is_some());
    for (section, name, payoff) in
        of_agents.chain(of_seats.map(|(seat, payoff)| ("seat_payoffs", seat.to_string(), *payoff)))
    {
        let [ci_low, ci_high] = payoff.interval().map_or([None; 2], |ends| ends.map(Some));
        records.push(Record { ci_low, ci_high, ..Record::new(section, name, None, Some(payoff.value)) });
    }
    let asked = balance
        .choices
        .iter()
        .map(|(name, times)| Record::new("choices", name, Some(*times), Some(balance.per_game(*times))));
    records.extend(asked);
    records.extend(balance.measures.iter().flat_map(spread));
    if let Some(found) = &balance.found {
        records.push(share("games", "found".to_owned(), found.whole.count, balance.games));
        let value = |value: i64| (!found.measure.is_rate).then_some(value as f64);
        records.extend(found.best.iter().map(|(game, best)| Record::new("replay", "found", Some(*game), value(*best))));
    }
    let all = balance.landings();
    records
        .into_iter()
        .chain(balance.squares.iter().map(move |square| share("squares", square.key(), square.landings, all)))
}

fn spread(measured: &Measured<'_>) -> Vec<Record> {
    let (name, whole) = (&measured.measure.name, &measured.whole);
    let [least, most] = whole.spread.ends().map_or([None; 2], |ends| ends.map(|end| Some(end as f64)));
    let details = [
        ("count", Some(whole.count), None),
        ("failures", Some(measured.failures), None),
        ("sd", None, whole.deviation),
        ("min", None, least),
        ("max", None, most),
    ];
    let details =
        details.map(|(what, count, value)| Record::new("measure_details", format!("{name} {what}"), count, value));
    let bands = whole.spread.histogram(BINS).into_iter().map(|band| {
        let share = Rate::new(band.count, whole.count).value();
        Record::new("measure_histograms", format!("{name} {} to {}", band.from, band.to), Some(band.count), Some(share))
    });
    details.into_iter().chain(bands).collect()
}
