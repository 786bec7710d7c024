//! A simulation's figures.

use serde_json::{Map, Value as Json, json};

use super::JSON_FORMAT;
use crate::ir::{EnumId, Game};
use crate::tools::simulate::Tally;

pub fn json(game: &Game, tally: &Tally, seed: u64) -> Json {
    let rate = |wins: u64, of: u64| wins as f64 / of.max(1) as f64;
    let mean = |counts: Vec<(u64, u64)>| {
        rate(counts.iter().map(|(length, games)| length * games).sum(), tally.games - tally.unfinished)
    };
    let camps = game.members(EnumId::CAMP).iter().zip(&tally.camp_wins);
    let roles = game.members(EnumId::ROLE).iter().zip(tally.role_wins.iter().zip(&tally.role_players));
    json!({
        "format": JSON_FORMAT, "games": tally.games, "seed": seed, "draws": tally.draws, "unfinished": tally.unfinished,
        "turns": { "mean": mean(tally.turns.counts().collect()) },
        "rounds": { "mean": mean(tally.rounds.counts().collect()) },
        "seats": (1..).zip(&tally.seat_wins).map(|(seat, wins): (u32, _)| json!({ "seat": seat, "win_rate": rate(*wins, tally.games) })).collect::<Json>(),
        "camps": camps.map(|(camp, wins)| (camp.code().to_owned(), json!({ "win_rate": rate(*wins, tally.games) }))).collect::<Map<_, _>>(),
        "roles": roles.map(|(role, (wins, players))| (role.name.clone(), json!({ "win_rate": rate(*wins, *players) }))).collect::<Map<_, _>>(),
        "squares": (0..).zip(&tally.landings).skip(game.board.as_ref().map_or(0, |board| board.first as usize)).map(|(square, landings): (u32, _)| json!({ "square": square, "landings": landings })).collect::<Json>(),
        "endings": tally.endings.iter().enumerate().map(|(id, count)| (game.ending_name(id.into()).to_owned(), json!(count))).collect::<Map<_, _>>(),
        "rules": tally.fired.iter().enumerate().map(|(id, count)| (game.rule_name(id.into()).to_owned(), json!(count))).collect::<Map<_, _>>(),
    })
}
