//! `houserules run`

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Map, json};

use super::arguments::{AgentFlags, Jobs, Params, Play, read_input};
use super::files::{IfExists, Reads, Target, rule_files};
use super::{Verdict, streams};
use crate::JSON_FORMAT;
use crate::author::blame::blame_in_a_run;
use crate::draw::replay_page;
use crate::draw::story;
use crate::game::loaded::{LoadedGame, Played, Settings};
use crate::lang::diagnostics::Diagnostic;
use crate::lang::ir::Slot;
use crate::study::forecast;
use crate::vm::flat::{Drawing, Purpose, Tracing};

#[derive(Args)]
#[command(after_help = "Examples:
  houserules run estates game.in
  houserules run chutes --random --seed 7 --trace --show
  houserules run estates --random --html game.html")]
pub struct Run {
    /// A bundled game, or the path of a rule file
    rules: String,
    /// The input file; `-` or nothing is standard input
    input: Option<PathBuf>,
    /// Tells the story of the game on standard error
    #[arg(long)]
    trace: bool,
    /// Tells this value whenever it changes, such as player.cash; may be repeated
    #[arg(long, value_name = "EXPRESSION", requires = "trace", allow_hyphen_values = true)]
    watch: Vec<String>,
    /// Draws the board after each turn of the story
    #[arg(long, requires = "trace", conflicts_with = "json")]
    show: bool,
    /// Also writes one page that replays the game, and works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Lets --html replace its file
    #[arg(long, requires = "html")]
    force: bool,
    /// Plays with random chance, and needs no input; with one, keeps its set-up
    #[arg(long)]
    random: bool,
    /// Plays game K of `simulate` with the same seed again [default: 1]
    #[arg(long, value_name = "K", requires = "random", value_parser = clap::value_parser!(u64).range(1..))]
    game: Option<u64>,
    /// Prints JSON, and the trace as JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    agents: AgentFlags,
    #[command(flatten)]
    jobs: Jobs,
}

impl Run {
    pub fn execute(self) -> anyhow::Result<Verdict> {
        if self.json && self.trace {
            streams::show_as_json_lines();
        }
        let mut set = self.params.load(&self.rules)?;
        self.watch.iter().for_each(|expression| set.watch(expression));
        let path = self.input.clone().or_else(|| (set.file.input.is_some() && !self.random).then(|| "-".into()));
        let lineup = self.agents.lineup();
        if set.file.forecast.is_some() || lineup.has_best() || lineup.thinks_by_the_clock() {
            self.jobs.start()?;
        }
        let loaded = LoadedGame::with_agents(&mut set, path.is_some(), self.purpose(), lineup)?;
        self.play.keep_the_seed_from_programs(&loaded);
        let reads = || Reads::with_input(rule_files(&set), path.as_deref());
        let page = self.html.as_deref().map(|page| Target::ready(page, &reads(), self.force)).transpose()?;
        // With `--json`, standard error is left to the trace.
        if !self.json {
            streams::show(&loaded.warnings);
        }
        let input = path.as_deref().map(read_input).transpose()?;
        let random_game = self.random.then_some(self.game.unwrap_or(1));
        let settings = Settings { random_game, ..self.play.settings() };
        let mut played = crate::agents::run(&loaded, input.as_ref(), &settings);
        if page.is_some() && played.machine.state.get(Slot::GAME_NUMBER) > 1 {
            played.warnings.push(Diagnostic::warning("the page replays only the first game of the input"));
        }
        if let Some(seed) = self.play.fresh_seed()
            && !self.json
        {
            streams::note(&format!("The seed was {seed}.\n"));
        }
        if self.show {
            story::with_drawings(&played.machine.observer.trace, streams::note);
        } else if self.trace {
            tell(&played, self.json);
        }
        if !(self.json && self.trace) {
            streams::show(&played.warnings);
            played.forecasts.iter().for_each(|forecast| streams::note(&(forecast::shares(forecast) + "\n")));
        }
        if let Some(error) = played.error {
            return Err(match &played.fault {
                Some(fault) => blame_in_a_run(error, fault, &set, &loaded, input.as_ref(), &settings).into(),
                None => error.into(),
            });
        }
        if let Some(page) = &page {
            let title = loaded.game().title.as_ref().unwrap_or(&self.rules);
            let html = replay_page(title, &self.origin(&played), &played.machine.observer.trace)?;
            page.write(html.as_bytes(), IfExists::replace_if(self.force))?;
        }
        let stream = Target::stream_for_report(page.as_ref());
        if self.json {
            let mut json = as_json(&loaded, &played);
            if let Some(seed) = self.play.fresh_seed() {
                json["seed"] = seed.into();
            }
            stream.print_json(&json)?;
        } else {
            stream.write(played.machine.observer.output.as_bytes())?;
        }
        // The process is about to end, and taking a large game apart would add a tenth to its time.
        std::mem::forget((set, loaded));
        Ok(Verdict::Good)
    }

    fn purpose(&self) -> Purpose {
        let least = if self.html.is_some() { Tracing::Story } else { Tracing::Off };
        let drawing = if self.show || self.html.is_some() { Drawing::Frames } else { Drawing::Nothing };
        Purpose { drawing, ..tracing(self.trace, self.json).max(least).into() }
    }

    /// For a page, which is passed on, and so names no folder.
    fn origin(&self, played: &Played) -> String {
        let file = self.input.as_deref().filter(|path| *path != Path::new("-")).and_then(Path::file_name);
        let (seed, game) = (self.play.settings().seed, self.game.unwrap_or(1));
        let source = match file {
            _ if self.random => format!("Game {game} of seed {seed}"),
            Some(file) => format!("The game in {}", file.display()),
            None => "A game".to_owned(),
        };
        if played.forecasts.is_empty() { source } else { source + ", and one of the ways in which it could go on" }
    }
}

pub fn tracing(is_traced: bool, as_json: bool) -> Tracing {
    match (is_traced, as_json) {
        (false, _) => Tracing::Off,
        (true, false) => Tracing::Story,
        (true, true) => Tracing::Changes,
    }
}

pub fn tell(played: &Played, as_json: bool) {
    let trace = &played.machine.observer.trace;
    streams::note(&if as_json { story::json_lines(trace) } else { story::text(trace) });
}

fn as_json(loaded: &LoadedGame, played: &Played) -> serde_json::Value {
    let warnings: Vec<String> = loaded.warnings.iter().chain(&played.warnings).map(Diagnostic::summary).collect();
    let forecasts = played.forecasts.iter().map(|forecast| {
        let (shares, intervals): (Map<_, _>, Map<_, _>) = forecast::rates(forecast)
            .map(|(output, rate)| ((output.clone(), json!(rate.value())), (output.clone(), json!(rate.interval()))))
            .unzip();
        json!({ "playouts": forecast.playouts, "shares": shares, "intervals": intervals, "too_close": forecast::is_too_close(forecast) })
    });
    json!({ "format": JSON_FORMAT, "output": played.machine.observer.output, "warnings": warnings, "forecasts": forecasts.collect::<Vec<_>>() })
}
