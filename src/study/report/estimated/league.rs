//! The league table, in each form of the report.

use serde_json::{Value as Json, json};

use crate::study::report::charts::{Bar, Chart, Column};
use crate::study::report::csv::Line;
use crate::study::report::numbers::{counted, percent};
use crate::study::simulate::{Balance, Figure, Meeting};

/// A table with more is cut into several, which fit a terminal.
const MOST_OPPONENTS: usize = 5;

/// The agents from the highest payoff down, with a column for each opponent.
pub fn charts(balance: &Balance<'_>) -> Vec<Chart> {
    if balance.meetings.is_empty() {
        return Vec::new();
    }
    let agents = &balance.agents;
    let mut ranked = Vec::from_iter((0..agents.len()).filter(|agent| agents[*agent].wins.of > 0));
    ranked.sort_by(|a, b| agents[*b].payoff.value.total_cmp(&agents[*a].payoff.value));
    let bar = |(rank, agent): (usize, &usize)| {
        Bar::new(format!("{}. {}", rank + 1, agents[*agent].name), Figure::Rate(agents[*agent].wins), 0.0)
    };
    let column = |(rank, against): (usize, &usize)| {
        let cell = |agent: &usize| {
            let meeting =
                balance.meetings.iter().find(|meeting| (meeting.agent, meeting.against) == (*agent, *against));
            meeting.map_or("-".to_owned(), |meeting| percent(meeting.wins.value()))
        };
        Column { heading: format!("v {}", rank + 1), cells: ranked.iter().map(cell).collect() }
    };
    let table = Chart::new("League", ["rate", "95% interval"], ranked.iter().enumerate().map(bar).collect());
    let columns: Vec<Column> = ranked.iter().enumerate().map(column).collect();
    let mut charts =
        Vec::from_iter(columns.chunks(MOST_OPPONENTS).map(|some| Chart { columns: some.to_vec(), ..table.clone() }));
    if let Some(last) = charts.last_mut() {
        last.notes
            .push("By payoff. Under `v 1` is an agent's win rate in its games with agent 1, and so on.".to_owned());
    }
    charts
}

/// Of a league that has not gone round once.
pub fn remark(balance: &Balance<'_>) -> Option<String> {
    let (lineup, players) = (&balance.variant.lineup, balance.variant.players());
    if !lineup.is_league(players) || balance.games >= lineup.games_in_a_season(players) {
        return None;
    }
    let needed = counted(lineup.games_in_a_season(players), "game");
    Some(format!("The agents have not met equally often, which takes {needed}."))
}

pub fn add_json(balance: &Balance<'_>, run: &mut Json) {
    let entry = |meeting: &Meeting| {
        json!({
            "agent": balance.agents[meeting.agent].name,
            "against": balance.agents[meeting.against].name,
            "games": meeting.games,
            "win_rate": meeting.wins.value(),
            "ci": meeting.wins.interval(),
            "wins": meeting.wins.count,
            "of": meeting.wins.of,
        })
    };
    if balance.variant.lineup.is_league(balance.variant.players()) {
        run["league"] = balance.meetings.iter().map(entry).collect();
    }
}

pub fn csv(balance: &Balance<'_>) -> impl Iterator<Item = Line> {
    balance.meetings.iter().map(|meeting| {
        let [agent, against] = [meeting.agent, meeting.against].map(|index| &balance.agents[index].name);
        Line::of("league", format!("{agent} against {against}"), Figure::Rate(meeting.wins))
    })
}
