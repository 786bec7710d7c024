//! What the host can do. Each act makes a new plan and a new party first, so one that fails leaves all as it was.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, bail};
use axum::http::StatusCode;
use serde::Deserialize;

use super::Room;
use crate::author::catalogue::catalogue;
use crate::cli::arguments::{UNGUESSABLE_SEEDS, fresh_seed};
use crate::cli::keeper::Keeper;
use crate::cli::serve::party::Party;
use crate::cli::serve::plan::Plan;
use crate::cli::serve::routes::Refusal;
use crate::cli::sitting::Terms;
use crate::cli::{diagnostics_of, streams};
use crate::game::saved::Saved;
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::Value;
use crate::vm::flat::Drawing;

/// None of them holds a path or a command: a game and an agent are chosen from what the page was offered.
#[derive(Deserialize)]
#[serde(tag = "act", rename_all = "snake_case", deny_unknown_fields)]
pub enum Act {
    Pick {
        game: String,
    },
    Set {
        params: BTreeMap<String, String>,
    },
    /// The agent is a place among those on offer. Without one, a person gets the seat.
    Seat {
        seat: Value,
        agent: Option<usize>,
    },
    /// The game that is set up or, if one has begun, another like it.
    Start {},
    /// Leaves the game, to set up another.
    Leave {},
    Undo {},
    /// Goes on under the rule files as they are now.
    Adopt {},
}

/// What has come of saving a rule file.
pub enum Change {
    Mistakes(String),
    Fits,
    /// The game so far would have gone otherwise. The cause is left out where it could tell a secret.
    Differs(Option<String>),
}

fn worded(messages: &[Diagnostic]) -> String {
    Vec::from_iter(messages.iter().map(Diagnostic::to_string)).join("\n\n")
}

impl Room {
    fn terms(&self) -> Terms {
        self.flags.terms(Drawing::Frames)
    }

    /// With what the command line says. All that is wrong with that is found here, before anyone has a link.
    pub fn open(
        &mut self,
        rules: Option<String>,
        is_picking: bool,
        game: Saved,
        keeper: Option<Keeper>,
    ) -> anyhow::Result<()> {
        if is_picking {
            self.catalogue = catalogue()?;
        }
        if let Some(rules) = &rules {
            let plan = Plan::load(rules, &game, self.terms())?;
            streams::show(&plan.ready.warnings);
            self.lay_out(plan)?;
        }
        let files = self.plan.as_ref().map_or(Vec::new(), Plan::files);
        self.replay_file = self.flags.find_page(&files)?.map(|file| (file, false));
        self.keeper = keeper;
        if self.keeper.is_none() && self.flags.save.is_some() {
            self.keeper = Some(self.flags.find_file(rules.as_deref().unwrap_or_default(), &files)?);
        }
        self.asked_before = game.served.as_ref().map_or(Vec::new(), |served| served.asked_before.clone());
        self.next = game;
        Ok(())
    }

    pub fn start_as_planned(&mut self) -> anyhow::Result<()> {
        let plan = self.plan.as_ref().context("pick a game first")?;
        self.seat(Party::new(&plan.ready, self.next.clone())?);
        self.save();
        if let Some(error) = &self.save_error {
            bail!("the table does not start without its saved game: {error}");
        }
        self.settle();
        Ok(())
    }

    fn lay_out(&mut self, plan: Plan) -> anyhow::Result<()> {
        self.links.provide_for(plan.ready.players())?;
        self.lookout.add(plan.files());
        self.feeds.values_mut().for_each(|feed| feed.easel = Default::default());
        self.plan = Some(plan);
        Ok(())
    }

    fn seat(&mut self, party: Party) {
        (self.party, self.replay) = (Some(party), None);
        self.edition += 1;
    }

    /// The new party has other questions, so theirs get numbers that no page has seen.
    fn replace_party(&mut self, new: Option<Party>) {
        if let Some(old) = &self.party {
            let players = old.course.session.machine.state.player_count();
            self.asked_before.resize(self.asked_before.len().max(players as usize), 0);
            for (seat, before) in (1..=players).zip(&mut self.asked_before) {
                let used = old.answered(seat) + u32::from(old.is_asking(seat));
                *before = before.saturating_add(used.saturating_sub(new.as_ref().map_or(0, |new| new.answered(seat))));
            }
        }
        match new {
            Some(party) => self.seat(party),
            None => (self.party, self.replay) = (None, None),
        }
    }

    pub(super) fn act(&mut self, act: Act) -> Result<(), Refusal> {
        let done = match act {
            Act::Pick { game } => self.pick(&game),
            Act::Set { params } => self.set(&params),
            Act::Seat { seat, agent } => self.reseat(seat, agent),
            Act::Start {} => self.start(),
            Act::Leave {} => self.leave(),
            Act::Undo {} => self.undo(),
            Act::Adopt {} => self.adopt(),
        };
        done.map_err(|error| Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, worded(&diagnostics_of(error))))?;
        self.settle();
        Ok(())
    }

    /// A game like this one that has not begun. Only the first has the seed of the command line.
    fn fresh_game(&self) -> Saved {
        let game = self.game();
        Saved {
            seed: if self.edition == 0 { game.seed } else { fresh_seed(UNGUESSABLE_SEEDS) },
            seats: game.seats.clone(),
            settings: game.settings.clone(),
            max_steps: game.max_steps,
            agents: Some(game.agents.clone().unwrap_or_default()),
            input: game.input.clone(),
            ..Saved::default()
        }
    }

    /// Reads the rule files. People and agents keep their seats, as far as there are that many.
    fn plan_afresh(&self, rules: &str, game: &mut Saved) -> anyhow::Result<Plan> {
        let empty =
            Plan::load(rules, &Saved { seats: Vec::new(), agents: Some(Vec::new()), ..game.clone() }, self.terms())?;
        let players = empty.ready.players();
        game.seats.retain(|seat| *seat <= players);
        game.agents.get_or_insert_default().truncate(players as usize - game.seats.len());
        Plan::new(rules, empty.set, game, self.terms())
    }

    fn set_up(&mut self, rules: &str, mut game: Saved) -> anyhow::Result<()> {
        if self.party.is_some() {
            bail!("leave the game that is being played first");
        }
        self.lay_out(self.plan_afresh(rules, &mut game)?)?;
        (self.next, self.change) = (game, None);
        Ok(())
    }

    fn rules(&self) -> anyhow::Result<String> {
        Ok(self.plan.as_ref().context("pick a game first")?.rules.clone())
    }

    fn pick(&mut self, name: &str) -> anyhow::Result<()> {
        if self.catalogue.iter().all(|game| game.name != name) {
            bail!("that game is not on offer");
        }
        let mut game = Saved { settings: Vec::new(), input: None, ..self.fresh_game() };
        // A strategy belongs to its game.
        game.agents.get_or_insert_default().retain(|agent| agent.strategy().is_none());
        self.set_up(name, game)
    }

    fn set(&mut self, params: &BTreeMap<String, String>) -> anyhow::Result<()> {
        let (rules, mut game) = (self.rules()?, self.fresh_game());
        for (name, value) in params {
            if self.plan.iter().flat_map(|plan| &plan.ready.loaded.game().params).all(|param| param.name != *name) {
                bail!("this game has no such parameter");
            }
            game.settings.retain(|setting| setting.split(['=', '[', '.']).next().map(str::trim) != Some(name));
            game.settings.push(format!("{name}={value}"));
        }
        self.set_up(&rules, game)
    }

    fn reseat(&mut self, seat: Value, agent: Option<usize>) -> anyhow::Result<()> {
        let (plan, mut game) = (self.plan.as_ref().context("pick a game first")?, self.game().clone());
        let (mut seating, offered) = (plan.seating(&game.seats), plan.agents_on_offer(&self.flags.agents.specs));
        let agent = agent.map(|place| offered.get(place).cloned().context("that agent is not on offer")).transpose()?;
        let index = usize::try_from(seat).ok().and_then(|seat| seat.checked_sub(1));
        *index.and_then(|index| seating.get_mut(index)).context("there is no such seat")? = agent;
        game.seats = (1..).zip(&seating).filter(|(_, agent)| agent.is_none()).map(|(seat, _)| seat).collect();
        (game.agents, game.is_reseated) = (Some(seating.into_iter().flatten().collect()), true);
        game.ahead.retain(|ahead| game.seats.contains(&ahead.seat));
        let plan = Plan::new(&plan.rules, plan.set.clone(), &game, self.terms())?;
        if self.party.is_some() {
            self.seat(Party::new(&plan.ready, game)?);
        } else {
            self.next = game;
        }
        self.lay_out(plan)
    }

    fn start(&mut self) -> anyhow::Result<()> {
        let mut game = self.fresh_game();
        let plan = self.plan_afresh(&self.rules()?, &mut game)?;
        let party = Party::new(&plan.ready, game)?;
        self.put_the_game_aside()?;
        self.lay_out(plan)?;
        self.replace_party(Some(party));
        self.change = None;
        Ok(())
    }

    fn leave(&mut self) -> anyhow::Result<()> {
        self.put_the_game_aside()?;
        self.next = self.fresh_game();
        self.replace_party(None);
        if self.change.is_some() {
            self.consider_the_rule_files();
        }
        Ok(())
    }

    fn undo(&mut self) -> anyhow::Result<()> {
        let shorter = self.party.as_ref().and_then(Party::without_the_last_move);
        let (Some(plan), Some(game)) = (&self.plan, shorter) else { bail!("there is no move to take back") };
        self.replace_party(Some(Party::new(&plan.ready, game)?));
        Ok(())
    }

    fn adopt(&mut self) -> anyhow::Result<()> {
        match self.under_the_new_rules() {
            Ok(Some((plan, party))) => {
                self.lay_out(plan)?;
                self.seat(party);
                self.change = None;
            }
            Ok(None) => {}
            Err(change) => self.change = Some(change),
        }
        Ok(())
    }

    pub(super) fn look_at_the_rule_files(&mut self) {
        if self.lookout.sees_a_change() {
            self.consider_the_rule_files();
            self.publish_all();
        }
    }

    /// Before a game has begun, new rules are simply taken.
    fn consider_the_rule_files(&mut self) {
        self.change = match self.under_the_new_rules() {
            Ok(Some(_)) => Some(Change::Fits),
            Ok(None) => None,
            Err(change) => Some(change),
        };
    }

    /// `None` if no game has begun.
    fn under_the_new_rules(&mut self) -> Result<Option<(Plan, Party)>, Change> {
        let Ok(rules) = self.rules() else { return Ok(None) };
        let mut fresh = self.fresh_game();
        if self.party.is_none() {
            return self.set_up(&rules, fresh).map(|()| None).map_err(|error| self.mistakes(error));
        }
        let new = self.plan_afresh(&rules, &mut fresh).map_err(|error| self.mistakes(error))?;
        self.lookout.add(new.files());
        let game = self.game().clone();
        let is_discreet =
            new.ready.loaded.keeps_secrets() || self.plan.iter().any(|old| old.ready.loaded.keeps_secrets());
        let differs = |error: anyhow::Error| Change::Differs((!is_discreet).then(|| worded(&diagnostics_of(error))));
        let plan = Plan::new(&rules, new.set, &game, self.terms()).map_err(differs)?;
        let party = Party::new(&plan.ready, game).map_err(|error| differs(error.into()))?;
        Ok(Some((plan, party)))
    }

    /// A file with a mistake may be one that the game did not read before, so it is watched too.
    fn mistakes(&mut self, error: anyhow::Error) -> Change {
        let messages = diagnostics_of(error);
        self.lookout.add(messages.iter().flat_map(|message| &message.place).map(|it| PathBuf::from(&it.source.name)));
        Change::Mistakes(worded(&messages))
    }
}
