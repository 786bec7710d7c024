//! What `learn` found: for a terminal, for a script, and as a variant.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::numbers::{counted, grouped, interval, percent, short_percent, signed};
use super::text::{TextPage, padded};
use crate::JSON_FORMAT;
use crate::lang::diagnostics::{Diagnostic, printable};
use crate::study::learn::{Contest, Lead, Learnt, OptionWorth, STRATEGY};
use crate::study::simulate::Rate;

/// Standard errors: for an interval of 95%, and for a lead that is called one.
const Z_95: f64 = 1.96;
/// The most lines of a table in the terminal.
const SEATS: usize = 12;
const OPTIONS: usize = 24;
const LABEL: usize = 34;

pub struct Learning<'a> {
    pub learnt: &'a Learnt,
    pub title: &'a str,
    pub seed: u64,
    /// Of the figures.
    pub fresh_seed: u64,
}

fn verdict(contest: &Contest) -> &'static str {
    match contest.lead {
        lead if lead.is_above(Z_95) => "better",
        lead if lead.is_below(Z_95) => "worse",
        _ => "level",
    }
}

fn range(loss: Lead) -> [f64; 2] {
    [loss.mean - Z_95 * loss.error, (loss.mean + Z_95 * loss.error).min(1.0)]
}

fn rate_as_json(rate: Rate) -> Json {
    json!({ "win_rate": rate.value(), "ci": rate.interval(), "games": rate.of })
}

fn contest_as_json(contest: &Contest) -> Json {
    let mut json = rate_as_json(contest.learnt);
    json["level"] = contest.level.value().into();
    json["no_winner"] = contest.draws.value().into();
    json["payoff"] = contest.payoff.into();
    json["verdict"] = verdict(contest).into();
    json
}

fn row(page: &mut TextPage, label: &str, cells: [&str; 4]) {
    let [a, b, c, d] = cells;
    page.line(&format!("{} {a:>8} {b:>13} {c:>10} {d:>10}", padded(label, LABEL)));
}

impl Learning<'_> {
    fn against_usual(&self) -> Option<&Contest> {
        self.learnt.findings.contests.iter().find(|contest| contest.name == "usual")
    }

    /// The first sentences of the report, and of the file.
    pub fn summary(&self) -> String {
        let (main, camps) = (&self.learnt.findings.contests[0], &self.learnt.findings.camps);
        if self.learnt.terms == 0 {
            let games = counted(self.learnt.games, "game");
            return format!(
                "Nothing was learnt: no play that was found in {games} did better than usual play, so `{STRATEGY}` plays as usual."
            );
        }
        let (name, wins, level) = (&main.name, short_percent(main.learnt.value()), short_percent(main.level.value()));
        let how = match verdict(main) {
            "level" => "not clearly better",
            other => other,
        };
        let mut summary = format!("`{STRATEGY}` is {how} than `{name}`. It wins {wins} where `{name}` wins {level}.");
        if self.against_usual().is_some_and(|usual| usual.name != *name && verdict(usual) == "worse") {
            summary += " Against usual play it is worse than usual play.";
        }
        for camp in camps.iter().filter(|camp| verdict(camp) != "level") {
            summary += &format!(" Camp {} does {} with it.", camp.name, verdict(camp));
        }
        summary
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        if self.learnt.is_interrupted {
            warnings.push(Diagnostic::warning("interrupted: this is the best so far, and it is measured on few games"));
        }
        if let Some((share, fault)) = &self.learnt.findings.unfinished {
            let outcome = format!("up to {} of games with `{STRATEGY}` are unfinished", short_percent(share.value()));
            warnings.push(fault.clone().into_warning(&outcome));
        }
        warnings
    }

    pub fn text(&self) -> String {
        let (mut page, Learnt { findings, games, terms, preferences, .. }) = (TextPage::default(), self.learnt);
        page.paragraph(0, &self.summary());
        let extent = format!("{} from {}", counted(*terms as u64, "weight"), counted(*games, "game"));
        page.paragraph(
            0,
            &format!("{}: {extent} with seed {}, measured with seed {}", self.title, self.seed, self.fresh_seed),
        );
        let is_solitaire = findings.seats.len() == 1;
        let headings =
            [if is_solitaire { "Beside" } else { "One learnt player against" }, "A learnt camp against usual play"];
        for (heading, contests) in headings.into_iter().zip([&findings.contests, &findings.camps]) {
            if !contests.is_empty() {
                page.line("");
                row(&mut page, heading, ["wins", "95% interval", "unlearnt", "payoff"]);
            }
            for Contest { name, learnt, level, payoff, .. } in contests {
                let cells = [percent(learnt.value()), interval(*learnt), percent(level.value()), signed(*payoff)];
                row(&mut page, &format!("  {name}"), cells.each_ref().map(String::as_str));
            }
        }
        if !is_solitaire {
            page.line("");
            row(&mut page, "When all play as learnt", ["wins", "95% interval", "", ""]);
            let seats = (1..).zip(&findings.seats).take(SEATS).map(|(seat, rate)| (format!("  seat {seat}"), rate));
            for (label, rate) in seats
                .chain(findings.draws.iter().filter(|rate| rate.count > 0).map(|rate| ("  nobody".to_owned(), rate)))
            {
                row(&mut page, &label, [&percent(rate.value()), &interval(*rate), "", ""]);
            }
            self.left_out(&mut page, findings.seats.len().saturating_sub(SEATS));
        }
        for preference in preferences {
            page.line("");
            let who = preference.camp.as_ref().map_or("it".to_owned(), |camp| format!("camp {camp}"));
            page.paragraph(0, &format!("In `{}`, {who}", preference.choice));
            preference.sayings.iter().for_each(|saying| page.paragraph(2, saying));
        }
        self.options(&mut page);
        page.text
    }

    fn left_out(&self, page: &mut TextPage, count: usize) {
        if count > 0 {
            page.paragraph(2, &format!("and {} more, which `--json` has", grouped(count as u64)));
        }
    }

    fn options(&self, page: &mut TextPage) {
        let options = &self.learnt.findings.options;
        if options.is_empty() {
            return;
        }
        page.line("");
        row(page, "What each option is worth", ["worth", "95% interval", "offered", "taken"]);
        for OptionWorth { choice, option, offered, taken, loss } in options.iter().take(OPTIONS) {
            let [worth, range] = loss.map_or(["-".to_owned(), String::new()], |loss| {
                let [low, high] = range(loss).map(|end| (100.0 * end).round() as i64);
                [format!("{}%", (100.0 * loss.mean).round() as i64), format!("{low} to {high}")]
            });
            let label = format!("  {}: {option}", choice.rsplit('.').next().unwrap_or(choice));
            row(page, &label, [&worth, &range, &grouped(*offered), &percent(*taken as f64 / *offered as f64)]);
        }
        self.left_out(page, options.len().saturating_sub(OPTIONS));
        page.paragraph(2, "The worth is the share of their wins that a player loses who may not take it.");
        let mut named = HashSet::new();
        for OptionWorth { choice, option, loss, .. } in options.iter().take(OPTIONS) {
            if loss.is_some_and(|loss| loss.is_above(Z_95)) && named.insert(choice) {
                page.paragraph(2, &format!("In `{choice}`, the most is lost without {option}."));
            }
        }
    }

    pub fn json(&self) -> impl Serialize {
        let Learnt { findings, games, terms, preferences, is_interrupted, .. } = self.learnt;
        let by_name = |contests: &[Contest]| {
            Json::Object(contests.iter().map(|one| (one.name.clone(), contest_as_json(one))).collect())
        };
        let mut options = serde_json::Map::new();
        for OptionWorth { choice, option, offered, taken, loss } in &findings.options {
            let (worth, ci) = (loss.map(|loss| loss.mean), loss.map(range));
            if let Json::Array(list) = options.entry(choice).or_insert(json!([])) {
                list.push(json!({ "option": option, "offered": offered, "taken": taken, "worth": worth, "ci": ci }));
            }
        }
        let preferences =
            preferences.iter().map(|one| json!({ "choice": one.choice, "camp": one.camp, "says": one.sayings }));
        json!({
            "format": JSON_FORMAT,
            "seed": self.seed,
            "fresh_seed": self.fresh_seed,
            "summary": self.summary(),
            "learnt": *terms > 0,
            "games": games,
            "weights": terms,
            "interrupted": is_interrupted,
            "against": by_name(&findings.contests),
            "camps": by_name(&findings.camps),
            "seats": findings.seats.iter().copied().map(rate_as_json).collect::<Json>(),
            "no_winner": findings.draws.map(Rate::value),
            "unfinished": findings.unfinished.as_ref().map_or(0.0, |(share, _)| share.value()),
            "prefers": preferences.collect::<Json>(),
            "options": options,
        })
    }
}

/// `settings` are the tables that carry `--set`, and `tables` those of the strategy.
pub fn learnt_variant(
    summary: &str,
    extends: &str,
    settings: &str,
    name: &str,
    replaces: bool,
    tables: &str,
) -> String {
    let mut text = format!("# From `houserules learn`. To play it, give `--agent {name}`.\n");
    text +=
        &format!("# {}\nextends = {}\n{settings}", printable(summary).replace('\n', " "), toml::Value::from(extends));
    text += &format!("\n[strategies.{name}]\n{}", if replaces { "override = true\n" } else { "" });
    let about =
        if tables.is_empty() { "Has learnt nothing, and plays as usual." } else { "Plays as it has learnt to." };
    text + &format!("about = \"{about}\"\n{tables}")
}
