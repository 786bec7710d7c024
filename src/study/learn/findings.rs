//! What the written strategy is worth, on seeds that neither the training nor the selection has had.

use super::Study;
use super::arena::{Arena, Match, Outcome, Player, Side};
use super::formula::Formula;
use super::model::Model;
use super::options::OptionTally;
use super::trials::{self, Allowance, Lead};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{EnumId, Policy};
use crate::study::simulate::Rate;

/// Of what the training took: for the contests, and for the worth of options.
const SHARES: [f64; 2] = [0.12, 0.3];
/// Of the options that are taken most.
const VALUED_OPTIONS: usize = 40;
/// Of the file's own strategies.
const RIVALS: usize = 4;

/// A side that plays as it has learnt, beside the same side playing as the others do.
pub struct Contest {
    /// The opponent's, or the camp's.
    pub name: String,
    pub learnt: Rate,
    pub level: Rate,
    /// Games without a winner, among those of `learnt`.
    pub draws: Rate,
    pub payoff: f64,
    pub lead: Lead,
}

pub struct OptionWorth {
    pub choice: String,
    pub option: String,
    pub offered: u64,
    pub taken: u64,
    /// The share of their wins that a player loses who may not take it. `None` if that was not tried, or there were no wins.
    pub loss: Option<Lead>,
}

#[derive(Default)]
pub struct Findings {
    /// The first is against the agent that it has learnt against, and one is against `usual`.
    pub contests: Vec<Contest>,
    /// Each against usual play.
    pub camps: Vec<Contest>,
    /// Where all play as learnt: the wins of each seat, the draws, and the unfinished games with the first's cause.
    pub seats: Vec<Rate>,
    pub draws: Option<Rate>,
    pub unfinished: Option<(Rate, Diagnostic)>,
    pub options: Vec<OptionWorth>,
}

fn rate(outcomes: &[Outcome], holds: impl Fn(&Outcome) -> bool) -> Rate {
    let seated = || outcomes.iter().filter(|outcome| outcome.payoff.is_some());
    Rate::new(seated().filter(|outcome| holds(outcome)).count() as u64, seated().count() as u64)
}

fn is_draw(outcome: &Outcome) -> bool {
    outcome.winners.is_empty() && outcome.fault.is_none()
}

impl Study<'_> {
    /// `arena` has the written file, in which `learnt` is the strategy and `opponent` the agent that it has learnt against.
    pub fn contests(
        &self,
        arena: &mut Arena,
        [learnt, opponent]: [Policy; 2],
        spent: Allowance,
    ) -> Result<Findings, Diagnostic> {
        let mut opponents = Vec::from_iter(self.setting.against.map(|spec| (spec.text.clone(), opponent)));
        let own = self.setting.set.file.strategies.keys().enumerate().take(RIVALS);
        let own = own.map(|(index, name)| (name.value.clone(), Policy::Strategy(index.into())));
        for other in [("usual".to_owned(), Policy::Usual), ("random".to_owned(), Policy::Random)].into_iter().chain(own)
        {
            if opponents.iter().all(|(name, _)| *name != other.0) {
                opponents.push(other);
            }
        }
        let camps = self.game.members(EnumId::CAMP);
        let camps = if self.has_camps() { camps } else { &[] };
        let allowance = spent.part(SHARES[0], 1 + opponents.len() + camps.len());
        let (seed, games, players) = (self.setting.fresh_seed(), Vec::from_iter(1..=allowance.games), arena.players());
        let mut unfinished = None;
        let mut play = |side: Option<Side>, own: Policy, others: Policy| {
            let side_in = |game: u64| side.unwrap_or(Side::Seat(((game - 1) % players as u64) as i64 + 1));
            let match_of = |game| Match::new(side_in(game), Player::Fixed(own), Player::Fixed(others));
            let played =
                trials::play(self.setting, (arena, &Model::default()), (seed, &games), allowance.work, match_of)?;
            let share = rate(&played, |outcome| outcome.fault.is_some());
            if let Some(fault) = played.iter().find_map(|outcome| outcome.fault.as_ref())
                && own == learnt
                && unfinished.as_ref().is_none_or(|(most, _): &(Rate, _)| share.value() > most.value())
            {
                unfinished = Some((share, fault.1.clone()));
            }
            Ok::<_, Diagnostic>(played)
        };
        let mut contest = |name: &str, side: Option<Side>, others: Policy| {
            let (own, level) = (play(side, learnt, others)?, play(side, others, others)?);
            Ok::<_, Diagnostic>(Contest {
                name: name.to_owned(),
                learnt: rate(&own, |outcome| outcome.has_won),
                level: rate(&level, |outcome| outcome.has_won),
                draws: rate(&own, is_draw),
                payoff: Lead::of(own.iter().filter_map(|outcome| outcome.payoff)).mean,
                lead: Lead::in_payoff(&own, &level),
            })
        };
        let mut findings = Findings::default();
        for (name, policy) in &opponents {
            findings.contests.push(contest(name, None, *policy)?);
        }
        for (camp, member) in (0..).zip(camps) {
            findings.camps.push(contest(&member.name, Some(Side::Camp(camp)), Policy::Usual)?);
        }
        findings.camps.retain(|camp| camp.learnt.of > 0);
        let among_equals = play(None, learnt, learnt)?;
        findings.seats = (1..=players)
            .map(|seat| rate(&among_equals, |outcome| outcome.winners.binary_search(&seat).is_ok()))
            .collect();
        findings.draws = Some(rate(&among_equals, is_draw));
        findings.unfinished = unfinished;
        Ok(findings)
    }

    /// One seat goes without each option in turn. Only the games in which it took that are played again.
    pub fn worth_of_options(
        &self,
        arena: &mut Arena,
        formula: &Formula,
        spent: Allowance,
    ) -> Result<Vec<OptionWorth>, Diagnostic> {
        /// The games with all options get one of so many parts.
        const PARTS: usize = 6;
        let (seed, allowance) = (self.setting.fresh_seed(), spent.part(SHARES[1], PARTS));
        let others = if self.setting.against.is_some() { Player::Fixed(self.opponent) } else { Player::Best(formula) };
        let seats = Vec::from_iter((0..arena.players() as u64).map(|game| arena.seat_in(game)));
        let match_of = |game: u64, ban| Match {
            is_watched: true,
            ban,
            ..Match::new(seats[game as usize % seats.len()], Player::Best(formula), others)
        };
        let games = Vec::from_iter(0..allowance.games);
        let free = trials::play(self.setting, (arena, &self.model), (seed, &games), allowance.work, |game| {
            match_of(game, None)
        })?;
        let mut tally = OptionTally::default();
        arena.workers.iter_mut().for_each(|worker| tally.add(std::mem::take(&mut worker.options)));
        tally.0.retain(|_, counted| counted.offered > 0);
        tally.0.sort_by_cached_key(|_, counted| std::cmp::Reverse((counted.taken, counted.offered)));

        let games_with = |id| {
            Vec::from_iter((0..).zip(&free).filter(|(_, outcome)| outcome.taken.contains(id)).map(|(game, _)| game))
        };
        let valued: Vec<Vec<u64>> = tally.0.keys().take(VALUED_OPTIONS).map(games_with).collect();
        let replays = valued.iter().map(Vec::len).sum::<usize>().max(1);
        let tried = free.len().min(free.len() * free.len() * (PARTS - 1) / replays).max(1);
        let (mut m, mut options) = (arena.ground.seated.clone(), Vec::new());
        for (index, (id, counted)) in tally.0.iter().enumerate() {
            let mut loss = None;
            if let Some(games) = valued.get(index) {
                let games = &games[..games.partition_point(|game| *game < tried as u64)];
                // Games may stall without an option.
                let work = (2.0 * allowance.work as f64 * (games.len() + 1) as f64 / free.len() as f64) as u64;
                let banned = trials::play(self.setting, (arena, &self.model), (seed, games), work, |game| {
                    match_of(game, Some(*id))
                })?;
                let end = games.get(banned.len()).map_or(tried.min(free.len()), |unplayed| *unplayed as usize);
                let mut without = Vec::from_iter(free[..end].iter().map(|outcome| outcome.has_won));
                games.iter().zip(&banned).for_each(|(game, outcome)| without[*game as usize] = outcome.has_won);
                loss = share_lost(&free, &without);
                self.setting.advance(0.85 + 0.15 * index as f64 / valued.len() as f64);
            }
            options.push(OptionWorth {
                choice: self.game.choices[counted.choice].name.clone(),
                option: counted.name(&arena.ground.executable, &mut m),
                offered: counted.offered,
                taken: counted.taken,
                loss: if counted.taken == 0 { Some(Lead::default()) } else { loss },
            });
        }
        let worth = |option: &OptionWorth| option.loss.map_or(f64::MIN, |loss| loss.mean);
        options.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        Ok(options)
    }
}

/// It is a ratio, so its error is that of what is left once the ratio is taken out.
fn share_lost(free: &[Outcome], without: &[bool]) -> Option<Lead> {
    let pairs = || free.iter().zip(without).map(|(free, without)| (f64::from(free.has_won), f64::from(*without)));
    let wins = Lead::of(pairs().map(|(free, _)| free)).mean;
    if wins == 0.0 || without.len() < 2 {
        return None;
    }
    let kept = Lead::of(pairs().map(|(_, without)| without)).mean / wins;
    Some(Lead { mean: 1.0 - kept, error: Lead::of(pairs().map(|(free, without)| without - kept * free)).error / wins })
}
