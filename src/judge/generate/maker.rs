//! Makes an input from a draft or from nothing, and its log by playing.

use super::improviser::{self, Improviser, Part};
use super::logs::{Log, aim, fields_of_a_game};
use super::replayer::{self, Replayer, Verdict, spare_items};
use crate::game::formats::{Outline, Style, compose};
use crate::game::loaded::{LoadedGame, Settings};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::{EventId, Repeat};
use crate::vm::runtime::{Chance, Machine};

/// A list is a log if nearly all of this many inputs are refused for it, when it is long.
const SAMPLES: u64 = 12;
const REFUSED_SAMPLES: usize = 10;
/// What writing or reading a byte of input is counted as.
pub const STEPS_OF_A_BYTE: u64 = 2;
/// The room that spare items get.
const SPARE_BYTES: usize = 16 << 10;

enum Way<'a> {
    Drawing,
    Replaying(Log<'a>),
    /// By script.
    Improvising(Vec<Log<'a>>),
}

pub struct Maker<'a> {
    loaded: &'a LoadedGame,
    way: Way<'a>,
}

/// One input that is being made.
struct Making {
    is_edited: bool,
    style: Style,
    chance: Chance,
    steps: u64,
}

impl Making {
    fn branch(&mut self) -> Chance {
        Chance::new(self.chance.below(u64::MAX), 0)
    }
}

impl<'a> Maker<'a> {
    pub fn new(loaded: &'a LoadedGame) -> Self {
        let game = loaded.game();
        if !game.scripts().is_empty() {
            let logs = game.scripts().iter().map(|script| Log::new(game, &script.field));
            return Self { loaded, way: Way::Improvising(logs.collect()) };
        }
        let lists = fields_of_a_game(game)
            .iter()
            .filter(|field| matches!(field.repeat, Some(Repeat::Count(_) | Repeat::Until(_))));
        let log = lists.rev().map(|field| Log::new(game, field)).find(|log| is_a_log(loaded, log));
        Self { loaded, way: log.map_or(Way::Drawing, Way::Replaying) }
    }

    pub fn has_a_log(&self) -> bool {
        !matches!(self.way, Way::Drawing)
    }

    /// The input, and the work that it took, in steps. It may still be refused in play.
    pub fn make(&self, draft: Option<&Outline>, chance: Chance, style: Style) -> (Result<String, Diagnostic>, u64) {
        let (mut making, nothing) =
            (Making { is_edited: draft.is_some(), style, chance, steps: 0 }, Outline::default());
        let draft = draft.unwrap_or(&nothing);
        let played = match &self.way {
            Way::Drawing => Ok(None),
            Way::Replaying(log) => self.replay(log, draft, &mut making).map(Some),
            Way::Improvising(logs) => self.improvise(logs, draft, &mut making).map(Some),
        };
        let input = played.and_then(|played| match played {
            Some(outline) => {
                self.write(&outline, Style { ignores_usual: true, ..Style::default() }, &mut making, &mut |_, _, _| {
                    Ok(())
                })
            }
            None => self.write(draft, style, &mut making, &mut |_, _, _| Ok(())),
        });
        (input.map(|(text, _)| text), making.steps)
    }

    fn write(
        &self,
        draft: &Outline,
        style: Style,
        making: &mut Making,
        on_game: &mut OnGame<'_>,
    ) -> Result<(String, Outline), Diagnostic> {
        let chance = making.branch();
        let written =
            compose(&self.loaded.executable, draft, chance, style, &mut |m, start| on_game(m, start.number, making));
        let bytes = written.as_ref().map_or(style.most_bytes.unwrap_or(SPARE_BYTES), |(text, _)| text.len());
        making.steps += 2 * STEPS_OF_A_BYTE * bytes as u64;
        written
    }

    fn replay(&self, log: &Log<'_>, draft: &Outline, making: &mut Making) -> Result<Outline, Diagnostic> {
        let (game, spare, mut choices) = (self.loaded.game(), spare_items(self.loaded, log.field), Vec::new());
        let most_bytes = making.style.most_bytes.map(|most| most + SPARE_BYTES);
        let style = Style { spare: Some((log.field.site, spare)), most_bytes, ..making.style };
        let (_, mut outline) = self.write(draft, style, making, &mut |m, number, making| {
            let Some(drawn) = m.state.list(m.state.get(log.field.slot)).len().checked_sub(spare) else { return Ok(()) };
            let allowed =
                log.lengths(m, &self.loaded.executable, style, drawn).map_err(|fault| m.diagnostic(&fault))?;
            let drafted = (making.is_edited || spare == 0).then_some(drawn);
            let aim = aim(&allowed, drafted, style, replayer::LONGEST, &mut making.chance);
            let mut replayer = Replayer::new(self.loaded, log, m, number);
            let chosen = replayer.choose(drafted.unwrap_or(0), aim, &allowed, style.is_large, &mut making.chance);
            making.steps += replayer.steps;
            let none = || {
                Diagnostic::error(format!(
                    "no `{}` was found that is long enough and that the rules accept",
                    log.field.name
                ))
            };
            choices.push((number, chosen.ok_or_else(none)?));
            Ok(())
        })?;
        for (number, chosen) in choices {
            let pool = log.items(game, &mut outline, number).map(std::mem::take).unwrap_or_default();
            log.set(
                game,
                &mut outline,
                number,
                chosen.iter().filter_map(|position| pool.get(*position).cloned()).collect(),
            );
        }
        Ok(outline)
    }

    fn improvise(&self, logs: &[Log<'_>], draft: &Outline, making: &mut Making) -> Result<Outline, Diagnostic> {
        let (game, style, mut scripts) = (self.loaded.game(), making.style, Vec::new());
        let may_stop =
            game.endings.iter().any(|ending| ending.on == Some(EventId::OUT_OF_DICE) && ending.error.is_none());
        let (_, mut outline) = self.write(draft, style, making, &mut |m, number, making| {
            let mut parts = Vec::new();
            for log in logs {
                let drawn = m.state.list(m.state.get(log.field.slot)).to_vec();
                let allowed = log
                    .lengths(m, &self.loaded.executable, style, drawn.len())
                    .map_err(|fault| m.diagnostic(&fault))?;
                let drafted = if making.is_edited { drawn } else { Vec::new() };
                let aim = aim(
                    &allowed,
                    making.is_edited.then_some(drafted.len()),
                    style,
                    improviser::LONGEST,
                    &mut making.chance,
                );
                let length = if may_stop { aim } else { improviser::LONGEST.min(*allowed.end()).max(aim) };
                parts.push(Part { log, drafted, length, moves: Vec::new() });
            }
            let lean = making.chance.below(7) as i64 - 3;
            let mut improviser = Improviser { parts, chance: &mut making.chance, lean };
            m.refuel(if style.is_large { super::LARGE_STEPS } else { super::SMALL_STEPS });
            m.give_lists_room().map_err(|fault| m.diagnostic(&fault))?;
            let played = self.loaded.play_for(&mut improviser, m, &Settings::default(), number);
            making.steps += m.steps_used();
            scripts.push((number, Vec::from_iter(improviser.parts.into_iter().map(|part| part.moves))));
            played?.map_err(|fault| m.diagnostic(&fault))
        })?;
        for (number, all) in scripts {
            logs.iter().zip(all).for_each(|(log, moves)| log.set(game, &mut outline, number, moves));
        }
        Ok(outline)
    }
}

/// Is given each game with its number.
type OnGame<'a> = dyn FnMut(&mut Machine, u64, &mut Making) -> Result<(), Diagnostic> + 'a;

fn is_a_log(loaded: &LoadedGame, log: &Log<'_>) -> bool {
    let style = Style { spare: Some((log.field.site, spare_items(loaded, log.field))), ..Style::default() };
    let is_refused = |sample: &u64| {
        let mut is_refused = false;
        let written =
            compose(&loaded.executable, &Outline::default(), Chance::new(0, *sample), style, &mut |m, start| {
                let mut replayer = Replayer::new(loaded, log, m, start.number);
                is_refused |= ![Verdict::Accepted, replayer.of_nothing].contains(&replayer.of_all());
                Ok(())
            });
        written.is_ok() && is_refused
    };
    (0..SAMPLES).filter(is_refused).count() >= REFUSED_SAMPLES
}
